"""Ink that is not a numeral: emblems, Fate signs, and the foliage and knotwork of ornate dice. Each is a uint8 mask."""

import cv2
import numpy as np
from numpy.random import Generator

from vision.pixels import Array
from vision.scenes.common.textures import log_uniform, noise_field


def emblem(rng: Generator, side: int) -> Array:
    """Overlapping spikes and blobs with holes cut out, often with a mirror line."""
    ink = np.zeros((side, side), np.uint8)
    for shade in (255,) * int(rng.integers(3, 7)) + (0,) * int(rng.integers(2, 6)):
        x, y = rng.uniform(0.25, 0.75, 2) * side
        if rng.random() < 0.5:
            cv2.fillPoly(ink, [rng.normal((x, y), side * (0.22 if shade else 0.1), (4, 2)).astype(np.int32)], (shade,))
        else:
            axes = rng.uniform(0.04, 0.3 if shade else 0.13, 2) * side
            cv2.ellipse(ink, (int(x), int(y)), (int(axes[0]), int(axes[1])), rng.uniform(0, 180), 0, 360, (shade,), -1)
    if rng.random() < 0.6:
        ink[:, side // 2 :] = ink[:, : side // 2][:, ::-1]
    if rng.random() < 0.25:
        cv2.circle(ink, (side // 2, side // 2), side // 2 - 4, (255,), 5)
    return ink


def rosette(rng: Generator, side: int) -> Array:
    """A star, a wheel or a burst: one arm repeated round the middle, sometimes within rings."""
    ink, arms = np.zeros((side, side), np.uint8), int(rng.choice([3, 3, 5, 6, 7, 8]))
    radii = [rng.uniform(0.36, 0.5), *rng.uniform(0.08, 0.34, rng.choice([1, 3]))] * arms
    turns = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    points = (side * (0.5 + np.column_stack([np.sin(turns), np.cos(turns)]) * np.c_[radii])).astype(np.int32)
    cv2.drawContours(ink, [points], 0, (255,), -1 if rng.random() < 0.6 else int(rng.integers(4, 8)))
    for _ in range(rng.integers(3)):
        radius, shade = int(side * rng.uniform(0.08, 0.46)), 255 * int(rng.random() < 0.65)
        cv2.circle(ink, (side // 2, side // 2), radius, (shade,), int(rng.integers(4, 9)))
    return ink


def fate_signs(rng: Generator, length: int) -> tuple[Array, Array]:
    """A minus and its plus, with square, round, flared or pointed ends."""
    along, across = np.abs(np.mgrid[-1 : 1 : length * 1j, -1 : 1 : length * 1j])[::-1]
    half, pick = rng.uniform(0.11, 0.27), rng.random()
    if pick < 0.5:
        minus = across < half
    elif pick < 0.7:
        minus = np.hypot(np.maximum(along - 1 + half, 0), across) < half
    elif pick < 0.9:
        minus = across < half * (0.35 + along ** rng.uniform(1, 3))
    else:
        minus = across < np.minimum(half, (1 - along) * rng.uniform(0.4, 1))
    signs = [sign.astype(np.uint8) * 255 for sign in (minus, minus | minus.T)]
    if rng.random() < 0.12:  # only outlined
        signs = [sign - cv2.erode(sign, np.ones((9, 9), np.uint8), borderValue=(0,)) for sign in signs]
    return signs[0], signs[1]


def filigree(rng: Generator, side: int) -> Array:
    """A sheet of leaves, curls, runes, cracks or knotwork."""
    ink, pick = np.zeros((side, side), np.uint8), rng.random()
    if pick < 0.25:
        field = noise_field(rng, ink.shape, rng.uniform(0.8, 2.2), 3)
        return (np.sin(field * rng.uniform(3, 7)) > rng.uniform(-0.2, 0.6)).astype(np.uint8) * 255
    size, stroke = side * log_uniform(rng, 0.05, 0.13), int(rng.integers(2, 7))
    for _ in range(int((side / size) ** 2 * log_uniform(rng, 0.12, 0.7))):
        at, turn = rng.uniform(0, side, 2), rng.uniform(0, 360)
        middle, long = at.astype(int).tolist(), int(size * rng.uniform(0.6, 1.3))
        if pick < 0.5:
            cv2.ellipse(ink, middle, (long, long // 2), turn, 0, 360, (0,), 5)
            cv2.ellipse(ink, middle, (long, long // 2), turn, 0, 360, (255,), -1)
            cv2.ellipse(ink, middle, (long, 0), turn, 0, 360, (0,), 2)
        elif pick < 0.75:
            cv2.ellipse(ink, middle, (long, long), turn, 0, rng.uniform(90, 300), (0,), 3 * stroke)
            cv2.ellipse(ink, middle, (long, long), turn, 0, rng.uniform(90, 300), (255,), stroke)
        else:
            path = at + np.cumsum(rng.normal(rng.normal(0, size / 3, 2), size / 2, (4, 2)), axis=0)
            cv2.polylines(ink, [path.astype(np.int32)], False, (255,), max(stroke - 1, 2))
    return ink
