"""The empty bowl's picture laid under a later frame, wherever the bowl has been nudged to."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.pixels import Array, Image, Point
from vision.spheres.surface import TO_LINEAR
from vision.spheres.values import EmptyBowl

_MATCHING_RADIUS_PX = 48  # of the bowl, in the small copies that are compared
_FURTHEST_NUDGE = 0.5  # of the bowl's radius


def radius_of(outline_px: Array) -> float:
    return float(np.ptp(outline_px, axis=0).max()) / 2


def _square(picture: Image, centre_px: Array, reach_px: float, side_px: int) -> Array:
    """The square that reaches this far from a point, at this size."""
    step = reach_px / side_px  # sampled twice as finely, and then averaged
    corner = centre_px - reach_px + step / 2
    placing = np.array([[step, 0, corner[0]], [0, step, corner[1]]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(picture, placing, (2 * side_px, 2 * side_px), None, flags, cv2.BORDER_REPLICATE)
    return cv2.resize(fine, (side_px, side_px), interpolation=cv2.INTER_AREA).astype(np.float32)


def _slopes(square: Array) -> Array:
    grey = cv2.GaussianBlur(square.mean(axis=2), (0, 0), 1.0)
    return np.asarray(cv2.merge([cv2.Sobel(grey, -1, 1, 0, scale=1 / 8), cv2.Sobel(grey, -1, 0, 1, scale=1 / 8)]))


def _holds(then: Array, now: Array) -> bool:
    """Whether the larger square holds the smaller. A sphere amid a ring light's image has its shape, but is darker."""
    _, likeness, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(then, now, cv2.TM_CCOEFF_NORMED))
    change = np.log((now + 10) / (then[y : y + len(now), x : x + len(now)] + 10))
    from_middle = np.hypot(*np.mgrid[-1.2 : 1.2 : len(now) * 1j, -1.2 : 1.2 : len(now) * 1j])
    within = change[from_middle < 0.8] - np.median(change[from_middle > 1.1], axis=0)
    return bool(likeness > 0.8 and np.median(np.abs(within)) < 0.2)


@dataclass(frozen=True, eq=False)
class Backdrop:
    """The empty bowl's picture, as it lies under one frame."""

    empty: EmptyBowl
    image: Image
    shift_px: Point = (0.0, 0.0)  # from where the bowl was calibrated

    def followed(self, outline_px: Array) -> "Backdrop | None":
        """Shifted to where the rim now lies, or None if it is nowhere near. A rim that never showed stays put."""
        middle, radius_px = (outline_px.min(axis=0) + outline_px.max(axis=0)) / 2, radius_of(outline_px)
        step_px = max(radius_px, 1) / _MATCHING_RADIUS_PX
        half, slack = round(1.15 * _MATCHING_RADIUS_PX), round(_FURTHEST_NUDGE * _MATCHING_RADIUS_PX)
        band = np.zeros((2 * half, 2 * half), np.uint8)
        cv2.polylines(band, [np.round((outline_px - middle) / step_px + half).astype(np.int32)], True, 1, 7)
        then = _slopes(self._then(middle, half * step_px, 2 * half))
        rim = (band > 0) & (np.linalg.norm(then, axis=2) > 2)
        if rim.sum() < 60:
            return self
        then *= rim[..., None]
        now = _slopes(_square(self.image, middle, (half + slack) * step_px, 2 * (half + slack)))
        x, y = cv2.minMaxLoc(cv2.matchTemplate(now, then, cv2.TM_CCORR))[3]
        now = now[y : y + 2 * half, x : x + 2 * half][rim]
        if np.sum(then[rim] * now) <= 0.5 * np.linalg.norm(then) * np.linalg.norm(now):
            return None
        return Backdrop(self.empty, self.image, ((x - slack) * step_px, (y - slack) * step_px))

    def gain(self, centres_px: Array, radius_px: float) -> Array:
        """What brings each linear channel to the calibrated light, by the floor just beyond the spheres' shadows."""
        middle = centres_px.mean(axis=0)
        reach_px = float(np.abs(centres_px - middle).max()) + 3.2 * radius_px
        places = np.moveaxis(np.mgrid[-1:1:40j, -1:1:40j][::-1], 0, -1) * reach_px + middle
        away = np.linalg.norm(places[:, :, None] - centres_px, axis=3).min(axis=2) / radius_px
        floor = (away > 1.8) & (away < 3.2)
        squares = self._then(middle, reach_px, 40), _square(self.image, middle, reach_px, 40)
        then, now = (TO_LINEAR[square[floor].astype(np.uint8)] + 0.003 for square in squares)
        return np.asarray(np.median(then / now, axis=0))

    def shows(self, centre_px: Point, radius_px: float) -> bool:
        """Whether what lies here was in the empty bowl too, give or take a little: a pattern or a lamp's image."""
        now = _square(self.image, np.array(centre_px), 1.2 * radius_px, 20)
        # A pattern moves with the bowl, and a lamp's image hardly does.
        places = np.array(centre_px), np.add(centre_px, self.shift_px)
        return any(_holds(self._then(place, 1.8 * radius_px, 30), now) for place in places)

    def _then(self, centre_px: Array, reach_px: float, side_px: int) -> Array:
        scale = self.empty.picture.shape[1] / self.image.shape[1]
        return _square(self.empty.picture, (centre_px - self.shift_px + 0.5) * scale - 0.5, reach_px * scale, side_px)
