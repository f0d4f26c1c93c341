"""A map of a whole sphere's paint.

An *atlas* holds the northern and southern halves one above the other, each stereographic and with a margin past the
equator, so that ordinary image filters work on it. Its channels are the chance of each paint and how well it was seen.
"""

import math
from functools import cached_property

import cv2
import numpy as np

from vision.pixels import Array
from vision.spheres.paint.labelling import Paints
from vision.spheres.surface import FACING, cells_of, unflatten
from vision.spheres.values import Chances

SIZE = 144
REACH = 1.2
ATLAS_SHAPE = (2 * SIZE, SIZE, 4)
FAR_DEG = 20.0  # distances to a paint's edge are cut off here
WELL_SEEN = 0.12  # the weight of one sight at about 70 degrees from the lens

_NORTH = unflatten(*np.meshgrid(*[np.linspace(-REACH, REACH, SIZE)] * 2))
DIRECTIONS = np.concatenate([_NORTH, _NORTH * np.array([1, 1, -1], np.float32)])
_DEGREES_A_CELL = np.tile(np.degrees(2 * REACH / (SIZE - 1)) * (1 + _NORTH[..., 2]), (2, 1)).astype(np.float32)
AREA = _DEGREES_A_CELL**2 * np.tile(_NORTH[..., 2] > 0, (2, 1))
AREA /= AREA.sum()


def places_of(directions: Array) -> tuple[Array, Array]:
    """The atlas's column and row for each direction."""
    height = directions[..., 2]
    scale = np.float32((SIZE - 1) / (2 * REACH)) / (1 + np.abs(height))
    middle = np.float32((SIZE - 1) / 2)
    return directions[..., 0] * scale + middle, directions[..., 1] * scale + middle + np.float32(SIZE) * (height < 0)


def look_up(atlas: Array, directions: Array) -> Array:
    """`directions` is rows x columns x 3."""
    return cv2.remap(atlas, *places_of(np.asarray(directions, np.float32)), cv2.INTER_LINEAR)


def outward(points: Array) -> Array:
    """How points of a view move for each radian of *swell*: a nearer camera than supposed magnifies the middle."""
    return np.asarray(points * points[..., 2:] - np.array([0, 0, 1], np.float32))


def layer_of(paints: Paints, rotation: Array, swell_deg: float) -> Array:
    """One sight as an atlas of weighted chances and their weight; layers add up. `rotation` takes view to globe."""
    weight = (paints.trust * np.clip(FACING, 0, 1) ** 2)[..., None]
    flat = np.dstack([paints.chances * weight, weight])
    points = DIRECTIONS @ rotation.astype(np.float32)
    return cv2.remap(flat, *cells_of(points - math.radians(swell_deg) * outward(points)), cv2.INTER_LINEAR)


def _each_half(atlas: Array) -> tuple[Array, Array]:
    return atlas[:SIZE], atlas[SIZE:]


class Globe:
    def __init__(self, atlas: Array) -> None:
        self.atlas = atlas

    @classmethod
    def of_layers(cls, total: Array) -> "Globe":
        """From a sum of layers. What was not seen takes the nearest paint, with no weight."""
        halves = []
        for half in _each_half(np.maximum(total, 0)):
            around = cv2.blur(cv2.blur(cv2.resize(half, (36, 36), interpolation=cv2.INTER_AREA), (3, 3)), (3, 3))
            around = cv2.addWeighted(around, 1, cv2.blur(around, (15, 15)), 1e-3, 0)
            halves.append(half + 0.01 * cv2.resize(around, (SIZE, SIZE)))
        filled = np.concatenate(halves)
        filled[..., 0] += 1e-12
        atlas = filled / (filled[..., :3] @ np.ones(3, np.float32))[..., None]
        atlas[..., 3] = np.clip(total[..., 3] / WELL_SEEN, 0, 1)
        return cls(atlas)

    @classmethod
    def unpacked(cls, packed: Array) -> "Globe":
        return cls(packed.astype(np.float32) / 255)

    def packed(self) -> Array:
        return np.round(self.atlas * 255).astype(np.uint8)

    @property
    def coverage(self) -> float:
        return float(np.sum(AREA * np.clip(3 * self.atlas[..., 3], 0, 1)))

    @property
    def shares(self) -> Chances:
        neutral, red, black = np.bincount(self.atlas[..., :3].argmax(axis=2).ravel(), AREA.ravel(), 3).tolist()
        return neutral, red, black

    @cached_property
    def depths(self) -> Array:
        """An atlas of how many degrees each place lies inside each paint (negative outside), and how well seen."""
        channels = cv2.split(self.atlas)
        paints = self.atlas[..., :3].argmax(axis=2)
        depths = []
        for paint in range(3):
            within = (paints == paint).astype(np.uint8)
            cells = np.concatenate([_signed_distance(half) for half in _each_half(within)])
            # Whole cells are too coarse at the edge itself, where the blurred chance places it better.
            fine = (cv2.GaussianBlur(channels[paint], (5, 5), 1.0) - 0.5) * 3.4
            cells += np.clip(2 - np.abs(cells), 0, 1) * (fine - cells)
            depths.append(np.clip(cells * _DEGREES_A_CELL, -FAR_DEG, FAR_DEG))
        return cv2.merge([*depths, channels[3]])


def _signed_distance(within: Array) -> Array:
    inward = np.minimum(cv2.distanceTransform(within, cv2.DIST_L2, 3), SIZE)
    outward = np.minimum(cv2.distanceTransform(1 - within, cv2.DIST_L2, 3), SIZE)
    return np.asarray(inward - outward + 0.5 - within, np.float32)
