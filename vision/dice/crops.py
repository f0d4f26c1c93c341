"""The pictures that the aimer and the face reader are shown. Training cuts them with the same code."""

import math

import cv2
import numpy as np

from vision.pixels import Array, Image

CLOSEUP_PX = 112
DIE_PX = 76  # a die's size in its close-up; a size is always the diameter of the smallest circle round the die
AIM_PX, AIM_SPAN, AIM_STRIDE = 48, 1.25, 4  # the span is in die sizes
ANGLES, RADII = 48, 32
MIRROR = np.array([1, -1])  # axes times this give the mirror image of their crop
_D4_HEIGHT = 0.58  # in die sizes
_OVERLAP = 9  # the rows that the face reader's first layers use up

_steps = (np.arange(RADII) + 0.5) / RADII
_radii = 0.54 * (0.55 * _steps + 0.45 * _steps**2)  # finer near the middle, where a d20's small numeral is
_angles = np.arange(ANGLES + _OVERLAP) * 2 * np.pi / ANGLES
_POLAR = np.dstack([np.outer(np.cos(_angles), _radii), np.outer(np.sin(_angles), _radii)]).astype(np.float32)
Part = tuple[slice, slice]  # of a polar crop
_WHOLE: Part = (slice(None), slice(None))
_ROUND = (np.hypot(*np.mgrid[:AIM_PX, :AIM_PX] - (AIM_PX - 1) / 2) <= AIM_PX / 2 + 1).astype(np.uint8)


def turning(angle_rad: float) -> Array:
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    return np.array([[cos, -sin], [sin, cos]])


def aim_axes(size_px: float, angle_rad: float) -> Array:
    """From a step in the aimer's crop to a step in the picture."""
    return turning(angle_rad) * (size_px * AIM_SPAN / AIM_PX)


def aim_crop(closeup: Image, centre: Array, axes: Array) -> Image:
    ((a, b), (c, d)), (x, y), half = axes.tolist(), centre.tolist(), (AIM_PX - 1) / 2
    to_closeup = np.array([[a, b, x - (a + b) * half], [c, d, y - (c + d) * half]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(closeup, to_closeup, (AIM_PX, AIM_PX), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def polar_axes(size_px: float, lean: Array, angle_rad: float) -> Array:
    """From die sizes on a face to pixels.

    A lens aimed at a leaning face shortens it, and a lens parallel to it does not; this splits the difference.
    """
    x, y = lean.tolist()
    squeeze = np.array([[1 - 0.27 * x * x, -0.27 * x * y], [-0.27 * x * y, 1 - 0.27 * y * y]]) * size_px
    return np.asarray(squeeze @ turning(angle_rad))


def d4_base(tip_px: Array, size_px: float, lean: Array) -> Array:
    """The middle of the face that a d4 stands on. Numerals at its base are too far from its tip to be read there."""
    return np.asarray(tip_px - _D4_HEIGHT * size_px * lean)


def polar_crop(closeup: Image, aim: Array, axes: Array, part: Part = _WHOLE) -> Image:
    """Rows run round the face and columns away from its middle, so that turning the die only shifts the rows."""
    places = cv2.transform(_POLAR[part], np.concatenate([axes, aim[:, None]], axis=1))
    return cv2.remap(closeup, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def standardised(crop: Image) -> Array:
    """The crop as floats without its mean colour and contrast; a square one also loses its corners."""
    mask = _ROUND if crop.shape[:2] == _ROUND.shape else None
    mean, spread = cv2.meanStdDev(crop, mask=mask)
    gain = 1 / (math.hypot(*spread.ravel()) / 3**0.5 + 4)
    blue, green, red = (-gain * mean.ravel()).tolist()
    shift = np.array([[gain, 0, 0, blue], [0, gain, 0, green], [0, 0, gain, red]])
    values = cv2.transform(crop.astype(np.float32), shift)
    return values if mask is None else cv2.copyTo(values, mask)


def resized(image: Image, scale: float) -> Image:
    """Nearly as smooth as area averaging, which is several times slower at uneven scales."""
    size = (max(round(image.shape[1] * scale), 1), max(round(image.shape[0] * scale), 1))
    for times in (4, 2):  # each step averages four pixels; a sample of 16 or 64 stands for the rest
        if scale * times < 1 and (times == 2 or scale < 0.15):
            image = cv2.resize(image, (times * size[0], times * size[1]))
    return cv2.resize(image, size)


def patch_round(image: Image, centre_px: Array, size_px: float, side_px: int, die_px: int) -> Image:
    """A square of `side_px`, in the middle of which the die is `die_px` across."""
    side = round(size_px * side_px / die_px)
    return resized(cv2.getRectSubPix(image, (side, side), centre_px.tolist()), side_px / side)


def _span(middle: float, reach: float, limit: int) -> tuple[int, int]:
    low = min(max(math.floor(middle - reach), 0), limit - 1)
    return low, min(max(math.ceil(middle + reach), low + 1), limit)


class Closeup:
    """The part of a frame round one die, at the scale that the networks were trained on."""

    def __init__(self, frame: Image, centre_px: Array, size_px: float) -> None:
        (x, y), reach_px = centre_px.tolist(), 0.8 * size_px
        (left, right), (top, bottom) = _span(x, reach_px, frame.shape[1]), _span(y, reach_px, frame.shape[0])
        self.image = resized(frame[top:bottom, left:right], DIE_PX / size_px)
        across, down = self.image.shape[1] / (right - left), self.image.shape[0] / (bottom - top)
        self._zoom = np.array([across, down])
        self._corner = np.array([left - 0.5 + 0.5 / across, top - 0.5 + 0.5 / down])

    def aim_crop(self, centre_px: Array, axes: Array) -> Image:
        """Places and axes are the frame's."""
        return aim_crop(self.image, (centre_px - self._corner) * self._zoom, axes * self._zoom[:, None])

    def polar_crop(self, aim_px: Array, axes: Array, part: Part = _WHOLE) -> Image:
        return polar_crop(self.image, (aim_px - self._corner) * self._zoom, axes * self._zoom[:, None], part)
