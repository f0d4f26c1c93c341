"""Noise and colour helpers that dice, floors and clutter share."""

import colorsys
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from vision.pixels import Array

NOISE_PX = 256
_NOISE_SLOPES = (1.0, 1.5, 2.0, 2.6)  # from gritty to cloudy
_ROW = 256  # cv2.remap refuses very long rows, so lists of points are folded


@cache
def _noise_tile(roughness: int) -> Array:
    rng = np.random.default_rng(roughness)
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(NOISE_PX), np.fft.fftfreq(NOISE_PX)))
    spectrum = np.fft.rfft2(rng.normal(size=(NOISE_PX, NOISE_PX)))
    tile = np.fft.irfft2(spectrum / (frequency + 0.015) ** _NOISE_SLOPES[roughness] * np.exp(-((frequency * 4) ** 2)))
    return np.asarray((tile - tile.mean()) / tile.std(), np.float32)


def sample(texture: Array, x: Array, y: Array, border: int = cv2.BORDER_WRAP) -> Array:
    """The texture at a flat list of points."""
    maps = np.zeros((2, (len(x) // _ROW + 1) * _ROW), np.float32)
    maps[0, : len(x)], maps[1, : len(x)] = x, y
    folded = maps.reshape(2, -1, _ROW)
    return cv2.remap(texture, folded[0], folded[1], cv2.INTER_LINEAR, borderMode=border).ravel()[: len(x)]


def noise_at(x: Array, y: Array, smoothness: int) -> Array:
    """Noise of unit spread at a flat list of points; smoothness runs from 0 to 3."""
    return sample(_noise_tile(smoothness), x, y)


def noise_field(rng: Generator, shape: tuple[int, int], zoom: float, smoothness: int, stretch: float = 1.0) -> Array:
    """A sheet of noise of unit spread, turned at random and drawn out along one direction."""
    angle = rng.uniform(0, 2 * np.pi)
    cos, sin = np.cos(angle) / zoom, np.sin(angle) / zoom
    left, top = rng.uniform(0, NOISE_PX, 2)
    to_tile = np.array([[cos / stretch, sin / stretch, left], [-sin, cos, top]])
    # Repeating the tile first is ten times faster than letting OpenCV wrap round it.
    corners = to_tile @ np.array([[0, shape[1], 0, shape[1]], [0, 0, shape[0], shape[0]], [1, 1, 1, 1]])
    first, last = corners.min(axis=1) // NOISE_PX, (corners.max(axis=1) + 1) // NOISE_PX
    to_tile[:, 2] -= first * NOISE_PX
    tiles = np.tile(_noise_tile(smoothness), (last - first + 1).astype(int)[::-1])
    return cv2.warpAffine(tiles, to_tile, shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def hsv(hue: float, saturation: float, brightness: float) -> Array:
    """Blue, green and red from 0 to 1."""
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, brightness)[::-1], np.float32)


def any_colour(rng: Generator) -> Array:
    saturation = rng.uniform(0, 0.2) if rng.random() < 0.35 else rng.uniform(0.2, 1)
    return hsv(rng.random(), saturation, rng.uniform(0.04, 1))


def luma(bgr: Array) -> float:
    return float(0.11 * bgr[0] + 0.59 * bgr[1] + 0.3 * bgr[2])
