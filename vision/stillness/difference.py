"""How a rest differs from the one before, in colour: what has arrived, and whether a hand is in view.

Grey cannot tell a hand from its shadow. Colour can, since a shadow only darkens what it falls on.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from vision.pixels import Array, Box, Image
from vision.stillness import change
from vision.stillness.hands import SMALLEST_HAND, WHOLE_VIEW, blobs, disc, find_hands, meet, scaled, within

DEEPEST_SHADOW = 0.3  # of the light
SMALLEST_DIE_PX = 5


def small_colour(image: Image, shape: tuple[int, ...]) -> Image:
    """A full picture at the size of the grey stream."""
    rows, columns = shape[:2]
    if image.shape[1] > 2 * columns:
        image = cv2.resize(image, (2 * columns, 2 * rows), interpolation=cv2.INTER_LINEAR)
    return cv2.GaussianBlur(cv2.resize(image, (columns, rows), interpolation=cv2.INTER_AREA), (3, 3), 0)


def light_between(before: Image, now: Image) -> Array:
    """By how much blue, green and red were multiplied."""
    ratios = (now[::6, ::6] + np.float32(4)) / (before[::6, ::6] + np.float32(4))
    return np.asarray(np.median(ratios.reshape(-1, 3), axis=0))


class Difference:
    """Between two results of `small_colour`. Boxes and masks are in their pixels."""

    def __init__(self, before: Image, now: Image, camera: Array, region: Array | None = None) -> None:
        before = change.warped(before, camera)
        self.light = light_between(before, now)
        before = cv2.transform(before, np.diag(self.light))
        self._contrast_before, self._contrast_now = _colour_contrast(before), _colour_contrast(now)
        changed = _not_shadow(before, now, cv2.min(self._contrast_before, self._contrast_now))
        self.whole_view = cv2.countNonZero(changed) > WHOLE_VIEW * changed.size
        if self.whole_view:
            changed[:] = 0
        changed = cv2.morphologyEx(change.without_unseen(changed, camera), cv2.MORPH_CLOSE, disc(3))
        self._changed = cv2.morphologyEx(changed, cv2.MORPH_OPEN, disc(3))
        self._region = region

    def hands(self, dice: Sequence[Box] = (), die_px: float | None = None) -> Array | None:
        """A mask of the hands over the watched region, or None. Known dice are no part of one."""
        if dice and die_px:  # a large die may be a knuckle, and real ones are already left out
            die_px = min(die_px, math.sqrt(SMALLEST_HAND * self._changed.size / 2.5))
        found = find_hands(self._without(dice), self._contrast_before, self._contrast_now, die_px)
        if found is None or (self._region is not None and not meet(found, self._region)):
            return None
        return found

    def arm_in_view(self) -> bool:
        """Whether something reaches into the watched region from outside the picture. A heap of spheres does not."""
        hands = self.hands()
        return hands is not None and any(blob.at_border for blob in blobs(hands))

    def arrivals(self, dice: Sequence[Box] = (), die_px: float | None = None) -> list[Box]:
        """The things that are new, are no hand, could be a die, and are not among these dice."""
        changed = self._without(dice)
        if (hands := self.hands(dice, die_px)) is not None:
            changed &= ~hands
        if self._region is not None:
            changed &= self._region
        thinnest_px = max(SMALLEST_DIE_PX, 0.45 * (die_px or 0))
        solid = cv2.morphologyEx(cv2.morphologyEx(changed, cv2.MORPH_CLOSE, disc(5)), cv2.MORPH_OPEN, disc(thinnest_px))
        return [blob.box for blob in blobs(solid) if blob.arrived(self._contrast_before, self._contrast_now, 1.5)]

    def anything_wider_than(self, width_px: float) -> bool:
        changed = self._changed if self._region is None else self._changed & self._region
        return self.whole_view or cv2.countNonZero(cv2.erode(changed, disc(width_px))) > 0

    def _without(self, dice: Sequence[Box]) -> Array:
        changed = self._changed.copy()
        for box in dice:
            within(changed, scaled(box, 1, grown=0.12))[:] = 0
        return changed


def _colour_contrast(picture: Image) -> Array:
    blue, green, red = cv2.split(change.contrast_of(picture))
    return cv2.max(cv2.max(blue, green), red)


def _not_shadow(before: Image, now: Image, contrast: Array) -> Array:
    """255 where the new colour is not the old one under less light."""
    old, new = before.astype(np.float32) + 1, now.astype(np.float32) + 1
    add_channels = np.ones((1, 3), np.float32)
    old_square, new_square, product = (cv2.transform(terms, add_channels) for terms in (old**2, new**2, old * new))
    shade = np.clip(product / old_square, DEEPEST_SHADOW, 1.12)
    error_square = new_square - 2 * shade * product + shade**2 * old_square
    allowed = 11 + 0.07 * np.sqrt(old_square) + 0.7 * contrast.astype(np.float32)
    return np.asarray((error_square > allowed**2).view(np.uint8) * np.uint8(255))
