"""Learns the empty bowl: its picture, and its rim if that is in view."""

import math

import cv2
import numpy as np

from vision.pixels import Array, Image, Point
from vision.spheres.values import EmptyBowl

PICTURE_PX = 640
RIM_SHOWN = 0.55  # the share of a circle that must lie on edges

Circle = tuple[float, float, float]


def empty_bowl(image: Image, outline_px: tuple[Point, ...] = ()) -> EmptyBowl:
    height, width = image.shape[:2]
    scale = min(1.0, PICTURE_PX / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    picture = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return EmptyBowl(picture, (width, height), outline_px or _find_rim(picture, scale))


def _find_rim(picture: Image, scale: float) -> tuple[Point, ...]:
    """The one large circle in view. With two, such as a round tray beside the bowl, neither is assumed."""
    points, normals = _edges(picture)
    radii_px = min(picture.shape[:2]) * np.exp(np.arange(np.log(0.15), np.log(0.62), 0.03))
    fits = (_fitted(points, normals, _likeliest_centre(points, normals, radius, picture.shape)) for radius in radii_px)
    rims = {circle: shown for circle, shown in fits if shown > RIM_SHOWN}
    if not rims:
        return ()
    widest_px = max(circle[2] for circle in rims)
    x, y, radius = max((circle for circle in rims if circle[2] > 0.85 * widest_px), key=lambda circle: rims[circle])
    if any(math.dist(other[:2], (x, y)) > radius for other in rims):
        return ()
    turns = np.arange(32) * np.pi / 16
    outline = (np.column_stack([x + radius * np.cos(turns), y + radius * np.sin(turns)]) + 0.5) / scale - 0.5
    return tuple((x, y) for x, y in outline.round(1).tolist())


def _edges(picture: Image) -> tuple[Array, Array]:
    """The steepest edges' pixels, and the direction across each in the channel that changes most."""
    soft = cv2.GaussianBlur(picture, (0, 0), 1.2)
    across, down = cv2.Sobel(soft, cv2.CV_16S, 1, 0), cv2.Sobel(soft, cv2.CV_16S, 0, 1)
    rows, columns = np.nonzero(cv2.Canny(across, down, 12, 24, L2gradient=True))
    slopes = np.stack([across[rows, columns], down[rows, columns]], axis=2).astype(np.float32)
    slopes = slopes[np.arange(len(slopes)), np.linalg.norm(slopes, axis=2).argmax(axis=1)]
    steepness = np.linalg.norm(slopes, axis=1)
    keep = np.argsort(-steepness)[:10000]
    return np.column_stack([columns, rows])[keep], slopes[keep] / steepness[keep, None]


def _likeliest_centre(points: Array, normals: Array, radius: float, shape: tuple[int, ...]) -> Circle:
    """Each edge votes for the two centres that it could have."""
    cell = radius / 20
    rows, columns = int(shape[0] / cell) + 1, int(shape[1] / cell) + 1
    x, y = (np.vstack([points + radius * normals, points - radius * normals]) // cell).astype(int).T
    within = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    votes = np.bincount((y * columns + x)[within], minlength=rows * columns).reshape(rows, columns)
    column, row = cv2.minMaxLoc(cv2.GaussianBlur(votes.astype(np.float32), (0, 0), 1))[3]
    return (column + 0.5) * cell, (row + 0.5) * cell, radius


def _fitted(points: Array, normals: Array, circle: Circle) -> tuple[Circle, float]:
    """The circle moved onto the edges near it, and the share of it that shows."""
    x, y, radius = circle
    for reach in (0.06, 0.04, 0.025, 0.025):
        away = points - (x, y)
        distance = np.hypot(*away.T) + 1e-6
        near = (np.abs(distance / radius - 1) < reach) & (np.abs(np.sum(away * normals, axis=1)) > 0.98 * distance)
        if near.sum() < radius:
            return circle, 0.0
        shifts = np.column_stack([away[near] / distance[near, None], np.ones(near.sum())])
        x, y, radius = ((x, y, radius) + np.linalg.lstsq(shifts, distance[near] - radius, rcond=None)[0]).tolist()
    return (x, y, radius), len(np.unique(np.degrees(np.arctan2(*away[near].T)) // 3)) / 120
