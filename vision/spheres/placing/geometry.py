"""Where a sphere lies before the camera, and which pixel shows which point of its surface.

Directions on a sphere are given in its *view frame*: x right, y down the picture, z towards the lens.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.pixels import Array, Box, Point


def rays_through(offsets_px: Array, focal_px: Array | float, barrel: Array | float) -> Array:
    """The rays of pixels (... x 2, from the lens's axis), each scaled to a depth of 1."""
    flat = offsets_px / focal_px
    flat = flat / (1 - barrel * np.sum(flat**2, axis=-1, keepdims=True))
    return np.concatenate([flat, np.ones_like(flat[..., :1])], axis=-1)


@dataclass(frozen=True)
class Lens:
    axis_px: Point
    focal_px: float
    barrel: float = 0.0  # by the division model, with distances in focal lengths

    def pixels(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Where the rays (x, y, 1) are seen."""
        scale = 2 * self.focal_px / (1 + np.sqrt(np.maximum(1 + 4 * self.barrel * (x * x + y * y), 0)))
        return x * scale + self.axis_px[0], y * scale + self.axis_px[1]


@dataclass(frozen=True)
class Ball:
    """A sphere's outline. Away from the lens's axis it is an oval."""

    lens: Lens
    centre: Point
    radius_px: float  # as it would look on the axis

    @cached_property
    def frame(self) -> Array:
        """Rows: the view frame's x and y, and the ray from the lens to the centre, in the camera's frame."""
        ray = rays_through(np.subtract(self.centre, self.lens.axis_px), self.lens.focal_px, self.lens.barrel)
        x, y, z = (ray / np.linalg.norm(ray)).tolist()
        return np.array(
            [[1 - x * x / (1 + z), -x * y / (1 + z), -x], [-x * y / (1 + z), 1 - y * y / (1 + z), -y], [x, y, z]]
        )

    @property
    def spread(self) -> float:
        """The tangent of the angular radius."""
        return self.radius_px / self.lens.focal_px

    @cached_property
    def seen_radius_px(self) -> float:
        """That of a circle as large as the oval."""
        x, y = self.pixels(np.array([1.0, -1, 0, 0]), np.array([0.0, 0, 1, -1]))
        return math.sqrt(abs((x[0] - x[1]) * (y[2] - y[3]) - (y[0] - y[1]) * (x[2] - x[3]))) / 2

    def pixels(self, across: Array, down: Array) -> tuple[Array, Array]:
        """The pixels at offsets from the centre, measured in outline radii."""
        to_rays = self.frame.T * (self.spread, self.spread, 1)
        x, y, depth = (a * across + b * down + c for a, b, c in to_rays.tolist())
        return self.lens.pixels(x / depth, y / depth)

    def sample(self, image: Array, across: Array, down: Array) -> Array:
        """The colours at a grid of offsets."""
        columns, rows = (place.astype(np.float32) for place in self.pixels(across, down))
        return cv2.remap(image, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def box_around(centre: Point, reach_px: float) -> Box:
    reach = round(reach_px)
    return max(0, round(centre[0]) - reach), max(0, round(centre[1]) - reach), 2 * reach, 2 * reach
