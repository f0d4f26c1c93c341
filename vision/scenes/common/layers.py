"""Laying things on a floor, with their shadows. A layer is uint8 BGRA, its colour multiplied by its alpha."""

import cv2
import numpy as np

from vision.pixels import Array, Image, Point


def over(below: Array, layer: Array) -> Array:
    """`below` is a picture, in colour or grey, or another layer."""
    clear = cv2.bitwise_not(cv2.extractChannel(layer, 3))
    if below.ndim == 2:
        return cv2.add(cv2.multiply(below, clear, scale=1 / 255), cv2.cvtColor(layer, cv2.COLOR_BGRA2GRAY))
    if below.shape[2] == 3:
        layer = cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR)
    return cv2.add(cv2.multiply(below, cv2.merge([clear] * below.shape[2]), scale=1 / 255), layer)


def paste(canvas: Array, layer: Array, left: int, top: int) -> None:
    """Lay `layer` on `canvas` in place, cut to its edges."""
    x0, y0 = max(left, 0), max(top, 0)
    x1, y1 = min(left + layer.shape[1], canvas.shape[1]), min(top + layer.shape[0], canvas.shape[0])
    if x1 > x0 and y1 > y0:
        canvas[y0:y1, x0:x1] = over(canvas[y0:y1, x0:x1], layer[y0 - top : y1 - top, x0 - left : x1 - left])


def shadowed(floor: Image, layer: Array, shift_px: Point, softness_px: float, depth: float) -> Image:
    """The floor, darkened by the layer's outline smeared away from a lamp."""
    height, width = floor.shape[:2]
    shrink = float(np.clip(softness_px, 1, 6))  # a soft shadow needs few pixels
    small_size = (max(round(width / shrink), 1), max(round(height / shrink), 1))
    shadow = cv2.resize(cv2.extractChannel(layer, 3), small_size, interpolation=cv2.INTER_LINEAR)
    for share in (1 / 7, 2 / 7, 4 / 7):
        move = np.array([[1, 0, shift_px[0] * share / shrink], [0, 1, shift_px[1] * share / shrink]])
        shadow = cv2.max(shadow, cv2.warpAffine(shadow, move, small_size))
    shadow = cv2.resize(cv2.GaussianBlur(shadow, (0, 0), softness_px / shrink), (width, height))
    lit = cv2.convertScaleAbs(shadow, alpha=-depth, beta=255)
    return cv2.multiply(floor, cv2.merge([lit] * 3), scale=1 / 255)


def filled(mask: Array, colours: Image) -> Array:
    """A layer that shows `colours` through a uint8 mask."""
    return cv2.merge([*cv2.split(cv2.multiply(colours, cv2.merge([mask] * 3), scale=1 / 255)), mask])
