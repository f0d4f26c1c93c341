"""Where a sphere lies before a pinhole camera, and which pixel shows which point of its surface.

Directions on a sphere are given in its *view frame*: x right, y down the picture, z towards the lens.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.pixels import Array, Point

# A camera that frames a bowl hangs about 26 sphere radii above it, whatever the lens.
USUAL_HEIGHT_RADII = 26.0
# A bowl curves more tightly than a shell around the lens, so a sphere that lies further out is also nearer the
# camera. This is the tilt of a contact, in radians for each radius from the bottom, in a 170 mm curve.
USUAL_TILT = 0.025


@dataclass(frozen=True)
class Lens:
    axis_px: Point
    focal_px: float


@dataclass(frozen=True)
class Ball:
    """A sphere's outline. Away from the lens's axis it is an ellipse."""

    lens: Lens
    centre: Point
    radius_px: float  # as it would look on the axis

    @cached_property
    def frame(self) -> Array:
        """Rows: the view frame's x and y, and the ray from the lens to the centre, in the camera's frame."""
        x, y, z = self.centre[0] - self.lens.axis_px[0], self.centre[1] - self.lens.axis_px[1], self.lens.focal_px
        length = math.hypot(x, y, z)
        x, y, z = x / length, y / length, z / length
        return np.array(
            [[1 - x * x / (1 + z), -x * y / (1 + z), -x], [-x * y / (1 + z), 1 - y * y / (1 + z), -y], [x, y, z]]
        )

    @property
    def spread(self) -> float:
        """The angular radius, in radians."""
        return self.radius_px / self.lens.focal_px

    @cached_property
    def seen_radius_px(self) -> float:
        return float(self.radius_px / self.frame[2, 2] ** 1.5)

    @cached_property
    def _to_pixels(self) -> Array:
        (x, y), focal_px = self.lens.axis_px, self.lens.focal_px
        camera = np.array([[focal_px, 0, x], [0, focal_px, y], [0, 0, 1]])
        return np.asarray(camera @ self.frame.T * (self.spread, self.spread, 1))

    def pixels(self, across: Array, down: Array) -> tuple[Array, Array]:
        """The pixels at offsets from the centre, measured in outline radii."""
        x, y, depth = (a * across + b * down + c for a, b, c in self._to_pixels.tolist())
        return x / depth, y / depth

    def sample(self, image: Array, across: Array, down: Array) -> Array:
        """The colours at a grid of offsets."""
        places = cv2.perspectiveTransform(cv2.merge([across, down]), self._to_pixels)
        columns, rows = cv2.split(np.asarray(places, np.float32))
        return cv2.remap(image, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def offsets_of(self, normals: Array) -> tuple[Array, Array]:
        """Where points of the surface are seen, in outline radii from the centre."""
        nearer = 1 / (1 - self.spread * normals[..., 2])
        return normals[..., 0] * nearer, normals[..., 1] * nearer

    def offset_to(self, other: "Ball") -> Array:
        """Where another's centre is seen, in outline radii."""
        return np.asarray(self.frame[:2] @ other.frame[2] / self.spread)

    def moved(self, across: float, down: float, growth: float = 0.0) -> "Ball":
        x, y = self.pixels(np.array(across), np.array(down))
        return Ball(self.lens, (float(x), float(y)), self.radius_px * (1 + growth))


def nearness(balls: list[Ball]) -> Array:
    """How much larger each looks for being nearer the lens: a level bowl off to one side is seen at a slant."""
    rays = np.array([ball.frame[2] for ball in balls])
    middle = rays.sum(axis=0)
    return np.asarray(rays[:, 2] / (rays @ middle) * (middle @ middle) / middle[2])


def further_radii(ball: Ball, other: Ball, cluster: list[Ball]) -> float:
    """How much further from the lens `other` lies than `ball`, by that slant."""
    middle = sum((one.frame[2] for one in cluster[1:]), cluster[0].frame[2])
    own, others = (float(one.frame[2] @ middle / one.frame[2, 2]) for one in (ball, other))
    return 4 * (others - own) / (others + own) / (ball.spread + other.spread)


def contact_direction(ball: Ball, other: Ball, cluster: list[Ball]) -> Array:
    """The point of `ball` that is nearest to `other`. A cluster's middle marks the bottom of the bowl."""
    towards = ball.offset_to(other)
    midway_from_bottom = towards / 2 - np.mean([ball.offset_to(one) for one in cluster], axis=0)
    towards = towards / np.linalg.norm(towards)
    # At one distance from the lens, two spheres meet on their outlines, which lie `spread` above their equators.
    elevation = ball.spread + USUAL_TILT * float(midway_from_bottom @ towards)
    elevation -= math.asin(np.clip(further_radii(ball, other, cluster) / 2, -1, 1))
    return np.array([*(towards * np.cos(elevation)), np.sin(elevation)], np.float32)


def gap_radii(a: Ball, b: Ball, cluster: list[Ball]) -> float:
    """The space between two spheres, in radii. Seen at a slant, the outlines of two that touch overlap."""
    apart = math.dist(a.frame[2].tolist(), b.frame[2].tolist())
    return math.hypot(2 * apart / (a.spread + b.spread), further_radii(a, b, cluster)) - 2
