"""What the whole station costs while it watches a still tray at 30 frames a second.

The camera is drawn, with sensor noise, and gives a small and a full stream as a Pi's does; with `--usb` it gives only
full frames. What a real camera's driver costs is not counted. The rig is calibrated, so drift is checked too, and one
throw comes first, so the networks are loaded.
"""

import argparse
import resource
import tempfile
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from station.runtime.assembly import Parts  # before OpenCV, as in a real run: the package sets how its threads wait

# isort: split
import cv2
import numpy as np
import psutil

from firmware.frames import Frame, small_grey
from station.runtime.capture import Source
from tests.support.mosquitto import wait_until
from tests.support.sites import serving
from tests.support.stations import last_id
from tests.support.videos import calibrate_as_drawn
from vision.scenes.dice.tray import DrawnDie, Tray

FPS = 30
NOISE_LEVELS = 3
GRAINS = 7
DICE = [DrawnDie("d6", value, 35 * value - 105, 10 * (-1) ** value, yaw_deg=17 * value) for value in range(1, 6)]


class StillCamera:
    def __init__(self, image, small_stream):
        self.frames_given, self._small_stream, self._due_s = 0, small_stream, None
        self.show(image)

    def show(self, image):
        clean, rng = small_grey(image) if self._small_stream else image, np.random.default_rng(0)
        grains = (rng.integers(-NOISE_LEVELS, NOISE_LEVELS + 1, clean.shape, np.int8) for _ in range(GRAINS))
        small = Frame.of(image, 0, 0.0).colour
        self._pictures = image, small, deque(cv2.add(clean, grain, dtype=cv2.CV_8U) for grain in grains)

    def read(self, timeout_s=2.0):
        self._due_s = max((self._due_s or 0) + 1 / FPS, time.monotonic() - 1)
        time.sleep(max(0.0, self._due_s - time.monotonic()))
        image, small, noisy = self._pictures
        noisy.rotate()
        self.frames_given += 1
        fetchers = (image.copy, noisy[0].copy, small.copy) if self._small_stream else (noisy[0].copy,)
        return Frame(self.frames_given, self.frames_given / FPS, *fetchers)

    def close(self):
        pass


def draw_rig(folder, size_px):
    """Run in another process, since drawing takes more memory than watching."""
    tray = Tray(0, size_px)
    calibrate_as_drawn(folder / "profile", tray)
    np.save(folder / "empty.npy", tray.floor)
    np.save(folder / "dice.npy", tray.draw(DICE).image)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=45)
    parser.add_argument("--usb", action="store_true", help="1280x720 with no small stream, instead of 2304x1296")
    options = parser.parse_args()
    size_px = (1280, 720) if options.usb else (2304, 1296)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with ProcessPoolExecutor(1) as easel:
            easel.submit(draw_rig, folder, size_px).result()
        camera = StillCamera(np.load(folder / "empty.npy"), small_stream=not options.usb)
        with serving(folder, parts=Parts(source=Source("drawn", lambda: camera)), profile=folder / "profile") as site:
            station = site.station
            wait_until(lambda: camera.frames_given > FPS and station.state()["broker"]["connected"], 120)
            camera.show(np.load(folder / "dice.npy"))
            wait_until(lambda: last_id(station.state()) or station.state()["questions"], 120)
            time.sleep(3)
            before, first, cpu_s = last_id(station.state()), camera.frames_given, time.process_time()
            time.sleep(options.seconds)
            frames, cpu_s = camera.frames_given - first, time.process_time() - cpu_s
            state, resident_mb = station.state(), psutil.Process().memory_info().rss / 1e6
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    print(f"{frames} frames of {size_px[0]}x{size_px[1]} in {options.seconds:.0f} s")
    print(f"CPU, all threads: {cpu_s / (frames / FPS):.1%} of a core at {FPS} frames a second (target 3%)")
    print(f"Memory: {resident_mb:.0f} MB while watching (target 250), {peak_mb:.0f} MB at its peak")
    if last_id(state) != before or state["camera"]["status"] != "watching":
        raise SystemExit(f"the tray was not simply watched: {state['camera']}, last roll {last_id(state)}")


if __name__ == "__main__":
    main()
