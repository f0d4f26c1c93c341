"""Drawn throws for the reader's tests and benchmarks."""

import math
from dataclasses import replace

import cv2
import numpy as np

from vision.dice.values import FACES
from vision.scenes.dice.styles import NAMED_RGB

NUMBERED = [kind for kind in FACES if kind != "dF"]


def any_dice(rng, tray, count):
    """Plain dice of any numbered kind and colour; half the d6 have numerals."""
    kinds, colours = rng.choice([*NUMBERED, "d6"], count).tolist(), rng.choice(list(NAMED_RGB), count).tolist()
    dice = tray.scatter(rng, list(zip(kinds, colours, strict=True)))
    return [replace(die, pipped=bool(rng.integers(2))) for die in dice]


def noisy(rng, image):
    grain = np.frombuffer(rng.bytes(image.size), np.uint8).reshape(image.shape)
    return cv2.addWeighted(image, 1, grain, 0.03, -3.8)


def nearest(reading, truth):
    """The die read at the true die's place, if there is one."""
    left, top, width, height = truth.box
    centre = (left + width / 2, top + height / 2)
    near = [die for die in reading.dice if math.dist(die.centre, centre) < 0.6 * max(width, height)]
    return min(near, key=lambda die: math.dist(die.centre, centre), default=None)


def faces(dice):
    return sorted((die.kind, die.value) for die in dice)
