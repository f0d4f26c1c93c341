"""Processor time to read a picture on one core, beside the blob recipe's on the same pictures in the same run.

python -m tests.benchmarks.reading_speed [SHARED_FOLDER]
"""

import runpy
import statistics
import sys
import time
from pathlib import Path

import cv2
import numpy as np

from tests.support.drawn_dice import faces, noisy
from vision.dice.reader import DiceReader
from vision.network import SHIPPED_MODELS
from vision.scenes.dice.tray import Tray

MIXED = ("d4", "d6", "d6", "d8", "d10", "d%", "d12", "d20", "d20", "d6")
COLOURS = ("red", "white", "blue", "yellow", "black", "black", "orange", "purple", "white", "red")


def cpu_ms(read, image):
    started = time.process_time()
    read(image)
    return 1000 * (time.process_time() - started)


def compare(title, images, read, blobs):
    ours, theirs = zip(*((cpu_ms(read, image), cpu_ms(blobs, image)) for image in images), strict=True)
    for average in (statistics.median, statistics.mean):
        print(
            f"{title}, {average.__name__} of {len(ours)}: {average(ours):.1f} ms, blobs {average(theirs):.1f} ms,"
            f" {average(ours) / average(theirs):.2f} times"
        )


def main(shared="../shared"):
    yardstick = Path(shared, "tools/blob_baseline.py")
    if not yardstick.exists():
        sys.exit(f"{yardstick} is missing; name the folder of reference material")
    cv2.setNumThreads(1)
    baseline, reader = runpy.run_path(str(yardstick)), DiceReader()
    detector = baseline["detector"]()

    def blobs(image):
        return baseline["read"](image, detector)

    photos = sorted(path for path in Path(shared, "photos/pips").rglob("*") if path.suffix in (".jpg", ".png"))
    compare("Pip photos", (cv2.imread(str(path)) for path in photos), reader.read, blobs)

    tray, rng = Tray(size_px=(2304, 1296)), np.random.default_rng(1)
    scenes = [tray.draw(tray.scatter(rng, list(zip(MIXED, COLOURS, strict=True)))) for _ in range(12)]
    frames = [noisy(rng, scene.image) for scene in scenes]
    right = sum(
        faces(reader.read(frame).dice) == faces(scene.dice) for frame, scene in zip(frames, scenes, strict=True)
    )
    print(f"Ten mixed dice drawn at 2304x1296: {right} of {len(scenes)} throws read exactly")
    compare("With no profile", frames, reader.read, blobs)
    compare("Calibrated", frames, lambda frame: reader.read(frame, tray.hints), blobs)
    print(f"Models: {sum(path.stat().st_size for path in SHIPPED_MODELS.glob('*.onnx')) / 1e6:.1f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
