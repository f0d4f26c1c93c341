"""Where a sphere lies before a pinhole camera, and which pixel shows which point of its surface.

Directions on a sphere are given in its *view frame*: x right, y down the picture, z towards the lens.
"""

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
        ray = np.array([*np.subtract(self.centre, self.lens.axis_px), self.lens.focal_px])
        x, y, z = ray / np.linalg.norm(ray)
        return np.array(
            [[1 - x * x / (1 + z), -x * y / (1 + z), -x], [-x * y / (1 + z), 1 - y * y / (1 + z), -y], [x, y, z]]
        )

    @property
    def spread(self) -> float:
        """The angular radius, in radians."""
        return self.radius_px / self.lens.focal_px

    @property
    def seen_radius_px(self) -> float:
        return float(self.radius_px / self.frame[2, 2] ** 1.5)

    def pixels(self, across: Array, down: Array) -> tuple[Array, Array]:
        """The pixels at offsets from the centre, measured in outline radii."""
        right, below, ray = self.frame.tolist()
        x, y, z = (ray[i] + self.spread * (across * right[i] + down * below[i]) for i in range(3))
        reach = self.lens.focal_px / z
        return (
            np.asarray(self.lens.axis_px[0] + x * reach, np.float32),
            np.asarray(self.lens.axis_px[1] + y * reach, np.float32),
        )

    def sample(self, image: Array, across: Array, down: Array) -> Array:
        return cv2.remap(image, *self.pixels(across, down), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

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


def contact_direction(ball: Ball, other: Ball, cluster: list[Ball]) -> Array:
    """The point of `ball` that is nearest to `other`. A cluster's middle marks the bottom of the bowl."""
    towards = ball.offset_to(other)
    midway_from_bottom = towards / 2 - np.mean([ball.offset_to(one) for one in cluster], axis=0)
    towards = towards / np.linalg.norm(towards)
    # At one distance from the lens, two spheres meet on their outlines, which lie `spread` above their equators.
    elevation = ball.spread + USUAL_TILT * float(midway_from_bottom @ towards)
    return np.array([*(towards * np.cos(elevation)), np.sin(elevation)], np.float32)


def gap_radii(a: Ball, b: Ball) -> float:
    """The space between two outlines, in radii."""
    apart = float(np.linalg.norm(a.frame[2] - b.frame[2]))
    return 2 * apart / (a.spread + b.spread) - 2
