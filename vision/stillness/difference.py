"""How a rest differs from the one before, in colour: what has arrived.

Grey cannot tell a thing from its shadow. Colour can, since a shadow only darkens what it falls on.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.pixels import Array, Box, Image
from vision.stillness import change
from vision.stillness.change import Glimpse
from vision.stillness.masks import Blob, Region, blobs, disc, meet, scaled, share_within, within

DEEPEST_SHADOW = 0.3  # of the light
WHOLE_VIEW = 0.55  # with more than this changed, nothing stands out
SMALLEST_DIE_PX = 5


def light_between(before: Image, now: Image) -> Array:
    """By how much blue, green and red were multiplied."""
    ratios = (now[::6, ::6] + np.float32(4)) / (before[::6, ::6] + np.float32(4))
    return np.asarray(np.median(ratios.reshape(-1, 3), axis=0))


class Difference:
    """Between two small colour pictures. Boxes and masks are in their pixels."""

    def __init__(self, before: Image, now: Image, camera: Array, region: Region, hands: Array | None = None) -> None:
        before, now = (cv2.GaussianBlur(picture, (3, 3), 0) for picture in (change.warped(before, camera), now))
        self.light = light_between(before, now)
        before = cv2.transform(before, np.diag(self.light))
        self._contrast_before, self._contrast_now = _colour_contrast(before), _colour_contrast(now)
        changed = _not_shadow(before, now, cv2.min(self._contrast_before, self._contrast_now))
        self.whole_view = cv2.countNonZero(changed) > WHOLE_VIEW * changed.size
        if self.whole_view:
            changed[:] = 0
        changed = cv2.morphologyEx(change.without_unseen(changed, camera), cv2.MORPH_CLOSE, disc(3))
        self._changed: Array = cv2.morphologyEx(changed, cv2.MORPH_OPEN, disc(3))
        self._watched: Array = region.whole if hands is None else cv2.subtract(region.whole, cv2.dilate(hands, disc(7)))
        greys = [cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in (before, now)]
        self._darkened = cv2.compare(greys[1], greys[0] // 2, cv2.CMP_LT)
        then, glimpse = map(Glimpse, greys)
        self._new_edges = change.new_edges(then.contrast, glimpse)

    def share_changed(self, box: Box) -> float:
        return share_within(self._changed, box)

    def arrivals(self, dice: Sequence[Box] = (), die_px: float | None = None) -> list[Box]:
        """The things that are new, are no hand, could be a die, and are not among these dice."""
        changed: Array = _without(self._changed, dice) & self._watched
        thinnest_px = max(SMALLEST_DIE_PX, 0.45 * (die_px or 0))
        solid = cv2.morphologyEx(cv2.morphologyEx(changed, cv2.MORPH_CLOSE, disc(5)), cv2.MORPH_OPEN, disc(thinnest_px))
        return [
            blob.box
            for blob in blobs(solid)
            if blob.arrived(self._contrast_before, self._contrast_now, 2) and not self._is_shadow(blob, dice)
        ]

    def reaches_in(self, box: Box) -> bool:
        """Whether what is new in a box goes on to the picture's edge, as a finger does."""
        return any(
            blob.at_border and share_within(blob.mask, box) for blob in blobs(cv2.dilate(self._changed, disc(7)))
        )

    def gained_edges(self, emptied: Sequence[Box], die_px: float | None) -> bool:
        """Whether there are new edges enough for a die, even one of the floor's own colour, but for in these boxes."""
        return meet(_without(self._new_edges, emptied), self._watched) >= (die_px or SMALLEST_DIE_PX)

    def anything_wider_than(self, width_px: float) -> bool:
        changed = cv2.bitwise_and(self._changed, self._watched)
        return self.whole_view or cv2.countNonZero(cv2.erode(changed, disc(width_px))) > 0

    def _is_shadow(self, blob: Blob, dice: Sequence[Box]) -> bool:
        """A hand's shadow is soft. A low lamp gives a die a hard one, but a black die beside it would have marks."""
        if cv2.countNonZero(within(self._new_edges, blob.box)) < sum(blob.box[2:]) / 2:
            return True
        beside = any(share_within(blob.mask, scaled(box, 1, grown=0.3)) > 0 for box in dice)
        return beside and meet(blob.mask, self._darkened) > 0.97 * blob.area_px


def _without(mask: Array, dice: Sequence[Box]) -> Array:
    mask = mask.copy()
    for box in dice:
        within(mask, scaled(box, 1, grown=0.12))[:] = 0
    return mask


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
