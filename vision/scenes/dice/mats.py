"""Floors whose holes and print are the size of pips and numerals: grilles, and the felt of casinos and war games."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from vision.pixels import Image
from vision.scenes.common.floors import paint
from vision.scenes.common.textures import log_uniform, noise_field


def _grille(rng: Generator, image: Image) -> None:
    """Round holes, slots or mesh, each with a lit lip."""
    side, pitch = len(image), log_uniform(rng, 5, 26)
    half, long = pitch * rng.uniform(0.2, 0.44), 1 if rng.random() < 0.7 else rng.uniform(1.5, 5)
    stagger, square, lip = rng.choice([0, 0.5]), rng.random() < 0.35, rng.normal(0, 0.12 * half, 2)
    rows, columns = np.mgrid[:side, :side].astype(np.float32)
    across = (columns / (pitch * long) + stagger * (rows // pitch)) % 1 - 0.5
    x, y = across * pitch * long, (rows / pitch % 1 - 0.5) * pitch
    hole = np.array(paint(rng)) * (0.2 if rng.random() < 0.75 else 1)
    for (dx, dy), colour in ((lip, np.minimum(image[0, 0] * 1.5 + 30, 255)), (-lip, hole)):
        ways = np.maximum(np.abs(x - dx) - pitch * (long - 1) / 2, 0), np.abs(y - dy)
        image[(np.maximum(*ways) if square else np.hypot(*ways)) < half] = colour


def _print(rng: Generator, image: Image) -> None:
    """Boxes, arcs, a grid of squares or hexagons, and large words and numbers."""
    side, inks = len(image), [[235.0] * 3, [15.0] * 3, paint(rng), paint(rng)]
    if rng.random() < 0.4:
        corners, reach, ink = int(rng.choice([4, 6])), log_uniform(rng, 14, 60), inks[rng.integers(4)]
        turns = (np.arange(corners) + 0.5) * 2 * np.pi / corners
        cell = np.column_stack([np.cos(turns), np.sin(turns)]) * reach
        steps = np.array([(2**0.5, 0), (0, 2**0.5)] if corners == 4 else [(3**0.5, 0), (3**0.5 / 2, 1.5)]) * reach
        middles = np.mgrid[-side // 20 : side // 14, : side // 14].reshape(2, -1).T @ steps
        cv2.polylines(image, list((middles[:, None] + cell).astype(np.int32)), True, ink, 1, cv2.LINE_AA)
    for _ in range(rng.integers(3, 16)):
        (x, y), ink, pick = rng.integers(-20, side, 2).tolist(), inks[rng.integers(4)], rng.random()
        size, stroke = int(log_uniform(rng, 14, 130)), int(log_uniform(rng, 1, 7))
        if pick < 0.25:
            cv2.rectangle(image, (x, y), (x + size, y + int(size * rng.uniform(0.5, 2))), ink, stroke)
        elif pick < 0.45:
            cv2.circle(image, (x, y), size, ink, stroke, cv2.LINE_AA)
        else:
            letters = list(string.digits if pick < 0.75 else string.ascii_uppercase)
            word = "".join(rng.choice(letters, rng.integers(1, 3 if pick < 0.75 else 8)))
            cv2.putText(image, word, (x, y), int(rng.integers(5)), size / 50, ink, 1 + size // 25, cv2.LINE_AA)


def random_mat(rng: Generator, side_px: int) -> Image:
    image = np.full((side_px, side_px, 3), paint(rng), np.uint8)
    (_grille if rng.random() < 0.45 else _print)(rng, image)
    light = 1 + 0.15 * noise_field(rng, image.shape[:2], 8, 3) + 0.05 * noise_field(rng, image.shape[:2], 1, 0)
    return cv2.convertScaleAbs(cv2.GaussianBlur(image, (3, 3), 0.7) * np.maximum(light, 0)[..., None])
