"""How a hand lay over a place. Closed fingertips set a die down, and an open hand drops one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.pixels import Array, Point
from vision.stillness.masks import blobs

FINGERS = 4.5  # their length, in die sizes


@dataclass(frozen=True, eq=False)
class Arm:
    points_px: Array  # all over it, as rows of x and y
    on_outline: Array
    heading_px: Array  # from where it enters the picture to its middle
    grain_px: int


@dataclass(frozen=True, eq=False)
class Grip:
    """A value for each of some moments. Lengths are in die sizes."""

    beyond: Array  # how far the fingers reached past the place
    aside: Array  # from the place to the middle line of the fingers
    width: Array  # across them
    splay: Array  # the length of their outline, over that of a fist
    gaps: Array  # the share of their convex hull that they leave open


def find_arms(coarse_mask: Array, grain_px: int) -> list[Arm]:
    depths = cv2.distanceTransform(coarse_mask, cv2.DIST_L2, 3)
    at_border = np.ones(depths.shape, bool)
    at_border[1:-1, 1:-1] = False
    arms = []
    for blob in blobs(coarse_mask):
        rows, columns = np.nonzero(blob.mask)
        points_px, depth = np.column_stack([columns, rows]).astype(np.float32) * grain_px, depths[rows, columns]
        entry_px = points_px[np.argmax(depth * at_border[rows, columns])]  # a wrist is thicker than fingers that leave
        heading_px = (points_px.mean(axis=0) - entry_px) * blob.at_border
        arms.append(Arm(points_px, depth < 1.1, heading_px, grain_px))
    return arms


def grip_of(sightings: Sequence[tuple[Sequence[Arm], Point]], die_px: float) -> Grip:
    """From the arms in view at each moment, and where the place then was."""
    nearest = [
        (min(arms, key=lambda arm: np.abs(arm.points_px - place).sum(axis=1).min()), place) for arms, place in sightings
    ]
    x, y = sum((arm.heading_px for arm, _ in nearest), np.array([1e-3, 0]))
    axes = np.array([[x, -y], [y, x]]) / (math.hypot(x, y) * die_px)
    rows = []
    for arm, place in nearest:
        points, grain = ((arm.points_px - place) @ axes).astype(np.float32), arm.grain_px / die_px
        beyond = points[:, 0].max()
        in_fingers = points[:, 0] > beyond - FINGERS
        fingers = points[in_fingers]
        width = np.ptp(fingers[:, 1])
        splay = np.sum(in_fingers & arm.on_outline) * grain / (width + 2 * FINGERS)
        filled = len(fingers) * grain**2 / (cv2.contourArea(cv2.convexHull(fingers)) + (width + FINGERS) * grain)
        rows.append((beyond, abs(fingers[:, 1].mean()), width, splay, max(1 - filled, 0)))
    return Grip(*np.reshape(rows, (-1, 5)).T)
