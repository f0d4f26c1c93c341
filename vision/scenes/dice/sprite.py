"""One die, drawn in true perspective on a clear ground, with the truth about what shows."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.pixels import Array
from vision.scenes.dice.marks import Marks
from vision.scenes.dice.raycast import cast
from vision.scenes.dice.shading import Light, shade
from vision.scenes.dice.solids import resting, solid_of, unit
from vision.scenes.dice.styles import DieStyle


@dataclass(frozen=True)
class Pose:
    value: int
    yaw_deg: float = 0.0
    tilt_deg: float = 0.0
    tilt_towards_deg: float = 0.0
    logo_value: int | None = None


@dataclass(frozen=True, eq=False)
class View:
    """In face distances from the die's centre: x right, y down the picture, z into the floor."""

    eye: Array
    rays: Array  # 3 x 3: from (column, row, 1) to the direction of that pixel's ray
    side_px: int


@dataclass(frozen=True, eq=False)
class Sprite:
    bgra: Array  # uint8, with the colour already multiplied by the alpha
    outline_px: Array  # points x 2
    values: Array  # of every result
    aims_px: Array  # results x 2
    leans: Array  # results x 3: each one's up direction as the lens sees it (x right, y down, z towards the lens)
    top: int  # the result that points most nearly up
    tilt_deg: float  # how far from up it points


def draw_die(style: DieStyle, pose: Pose, view: View, light: Light) -> Sprite:
    solid = solid_of(style.kind, style.build, style.variant)
    marks = Marks(style, solid, pose.logo_value)
    up = solid.ups[list(marks.values).index(pose.value)]
    to_world = resting(up, pose.yaw_deg, pose.tilt_deg, pose.tilt_towards_deg)
    side = view.side_px
    steps, rays = np.arange(side, dtype=np.float32), (to_world.T @ view.rays).astype(np.float32)[:, :, None, None]
    directions = (rays[:, 0] * steps + (rays[:, 1] * steps[:, None] + rays[:, 2])).reshape(3, -1)
    lengths = np.sqrt(np.einsum("in,in->n", directions, directions))
    hits = cast(solid, style.edge_radius, style.corner_cut, to_world.T @ view.eye, directions / lengths)
    pixel_size = float(np.linalg.norm(view.eye) * np.linalg.norm(view.rays[:, 0]) / lengths.mean())
    local_light = replace(light, directions=light.directions @ to_world)
    bgra = np.zeros((4, side * side), np.uint8)
    bgra[:3, hits.rays] = np.clip(shade(style, solid, marks, hits, local_light, pixel_size) * 255, 0, 255)
    bgra[3, hits.rays] = 255
    contours, _ = cv2.findContours(bgra[3].reshape(side, side), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)

    aims = (solid.aims @ to_world.T - view.eye) @ np.linalg.inv(view.rays).T
    ups = solid.ups @ to_world.T
    towards_lens = unit(view.eye)
    # The picture's axes, turned by the least angle that makes them square to the line of sight.
    right, down = unit(view.rays[:, 0]), unit(view.rays[:, 1])
    axis = np.cross(down, right)
    halfway = (axis + towards_lens) / (1 + axis @ towards_lens)
    seen_axes = np.array(
        [right - halfway * (right @ towards_lens), down - halfway * (down @ towards_lens), towards_lens]
    )
    top = int(np.argmin(ups[:, 2]))
    return Sprite(
        cv2.merge(list(bgra.reshape(4, side, side))),
        cv2.convexHull(np.vstack(contours)).reshape(-1, 2).astype(np.float32),
        marks.values,
        aims[:, :2] / aims[:, 2:],
        ups @ seen_axes.T,
        top,
        float(np.degrees(np.arccos(min(-ups[top, 2], 1)))),
    )
