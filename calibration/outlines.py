"""The outlines of tray and bowl, from the points that a person marks."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from calibration.errors import ProfileError
from calibration.profile import Outline, Size
from vision.pixels import Array, Point

MAX_POINTS = 64
CIRCLE_POINTS = 48
MIN_SHARE_OF_FRAME = 0.01


def outline_through(points_px: Sequence[Point], size_px: Size) -> Outline:
    """Corners in any order give the shape around them; two points are the ends of a circle's diameter."""
    if not points_px:
        return ()
    width, height = size_px
    if not 2 <= len(points_px) <= MAX_POINTS:
        raise ProfileError(f"mark 3 to {MAX_POINTS} corners, or 2 opposite points of a round rim")
    if not all(0 <= x <= width and 0 <= y <= height for x, y in points_px):
        raise ProfileError(f"a marked point lies outside the picture, which is {width}x{height} pixels")
    points = np.array(points_px, np.float32)
    if len(points) == 2:
        angles = np.linspace(0, math.tau, CIRCLE_POINTS, endpoint=False)
        radius = np.linalg.norm(points[1] - points[0]) / 2
        points = (points.mean(axis=0) + radius * np.column_stack([np.cos(angles), np.sin(angles)])).astype(np.float32)
    hull = cv2.convexHull(points).reshape(-1, 2)
    if cv2.contourArea(hull) < MIN_SHARE_OF_FRAME * width * height:
        raise ProfileError("the marked area is too small to throw into; mark points around its whole rim")
    return tuple((round(float(x), 1), round(float(y), 1)) for x, y in hull)


def mask_of(outline_px: Outline, shape: tuple[int, ...], scale: float = 1.0) -> Array:
    """True inside the outline, or everywhere if there is none."""
    if not outline_px:
        return np.ones(shape, bool)
    mask = np.zeros(shape, np.uint8)
    cv2.fillPoly(mask, [np.round(np.array(outline_px) * scale).astype(np.int32)], (1,))
    return mask > 0


def take_turns(tray_px: Outline, bowl_px: Outline) -> bool:
    """Whether the bowl stands where the tray does, so that only one is in view at a time."""
    if not tray_px or not bowl_px:
        return True
    x, y = np.mean(bowl_px, axis=0)
    return cv2.pointPolygonTest(np.array(tray_px, np.float32), (float(x), float(y)), False) >= 0
