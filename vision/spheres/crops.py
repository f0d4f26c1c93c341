"""The pictures that the sphere networks are shown. Training cuts them with the same code."""

import cv2
import numpy as np

from vision.pixels import Array, Image
from vision.spheres.surface import NORMALS

CELL_PX = 8  # of the finder's answer
USUAL_RADIUS_PX = 13.0  # the finder knows radii from 0.6 to 1.6 times this

RAYS = 96
RAY_REACH = 0.22  # each ray of the outliner's strip runs this many radii to either side of the supposed outline
OUTLINE_UNIT = 0.05  # radii, of the outliner's answer
_ALONG_RAY = 1 + np.linspace(-RAY_REACH, RAY_REACH, 32)

_LAST_INSIDE = 0.8  # on the stereographic layout; further cells show the surroundings, which the rim mirrors
_FROM_MIDDLE = np.sqrt((1 - NORMALS[..., 2]) / (1 + NORMALS[..., 2]))
_INNER = np.minimum(_FROM_MIDDLE, _LAST_INSIDE)
_OUTWARD = NORMALS[..., :2] / np.linalg.norm(NORMALS[..., :2], axis=2, keepdims=True)


def strip_offsets(turns_rad: Array) -> tuple[Array, Array]:
    """Across and down, in radii from the centre, for the outliner: one row a ray."""
    across, down = (np.outer(part(turns_rad), _ALONG_RAY).astype(np.float32) for part in (np.cos, np.sin))
    return across, down


def face_offsets(spread_rad: float) -> tuple[Array, Array]:
    """The same for the labeller, over the layout of `surface`, for a sphere of this angular radius."""
    reach = 2 * _INNER / (1 + _INNER**2 - spread_rad * (1 - _INNER**2)) + 0.6 * (_FROM_MIDDLE - _INNER)
    return _OUTWARD[..., 0] * reach, _OUTWARD[..., 1] * reach


def brightness_of(picture: Image) -> float:
    """The grey level of the picture's bright parts, glints aside."""
    levels = np.sort(picture[1::4, 1::4], axis=None)
    return max(float(levels[int(0.92 * len(levels))]), 50.0)


def view_input(view: Image) -> Array:
    """A wide view holds bright parts and dark, so the finder takes it as it is."""
    return np.asarray(view * np.float32(1 / 80) - np.float32(1.5))


def as_input(picture: Image) -> Array:
    return np.asarray(picture * np.float32(3 / brightness_of(picture)) - np.float32(1.5))


def face_input(face: Image) -> Array:
    """The labeller is also told how far each cell lies from the middle."""
    return cv2.merge([as_input(face), 3 * _FROM_MIDDLE - 2])
