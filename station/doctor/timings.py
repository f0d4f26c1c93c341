"""How long each stage takes on this machine, on drawn pictures, so that any two machines can be compared."""

import itertools
import time
from collections.abc import Callable
from statistics import median

import cv2

from firmware.frames import Frame
from station.recordings.marking import jpeg
from station.runtime.readers import Readers
from vision.scenes.bowls.bowl import DrawnBowl
from vision.scenes.bowls.paint import PaintedSphere
from vision.scenes.dice.tray import DrawnDie, Tray

FIVE_DICE = [DrawnDie("d6", n + 1, x_mm=40 * n - 80, y_mm=25 * (-1) ** n, yaw_deg=20 * n) for n in range(5)]
CAMERA_PX = (2304, 1296)  # a Camera Module 3's
FPS = 30


def median_ms(stage: Callable[[], object], runs: int = 5) -> float:
    """After a first run, which loads what it needs."""
    stage()
    times_s = []
    for _ in range(runs):
        began_s = time.perf_counter()
        stage()
        times_s.append(time.perf_counter() - began_s)
    return round(1000 * median(times_s), 2)


def time_vision() -> dict[str, float]:
    readers, tray, bowl = Readers(), Tray(), DrawnBowl()
    dice = tray.draw(FIVE_DICE).image
    spheres = bowl.draw(bowl.roll([PaintedSphere(owner, seed) for owner in ("yellow", "blue") for seed in (0, 1)], 0))
    full, watcher, numbers = cv2.resize(dice, CAMERA_PX), readers.watcher(), itertools.count()
    return {
        "watch a still frame": median_ms(lambda: watcher.follow(Frame.of(full, n := next(numbers), n / FPS)), 2 * FPS),
        "read five dice": median_ms(lambda: readers.read_dice(dice, tray.hints)),
        "read four spheres": median_ms(lambda: readers.read_bowl(spheres), 3),
        "encode the photo": median_ms(lambda: jpeg(full, None)),
    }
