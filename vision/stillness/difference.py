"""How a rest differs from the one before, in colour: what has arrived, and whether a hand is in view.

Grey cannot tell a hand from its shadow. Colour can, since a shadow only darkens what it falls on.
"""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from vision.pixels import Array, Box, Image
from vision.stillness import change
from vision.stillness.change import Glimpse
from vision.stillness.hands import (
    SMALLEST_CUP,
    WHOLE_VIEW,
    Blob,
    Region,
    blobs,
    disc,
    find_hands,
    meet,
    scaled,
    share_within,
    within,
)

DEEPEST_SHADOW = 0.3  # of the light
LONGEST_SHADOW = 2.5  # in the area of the dice that cast it
SMALLEST_DIE_PX = 5
USUAL_DIE, FINGER = 0.1, 0.08  # of the picture's short side


def light_between(before: Image, now: Image) -> Array:
    """By how much blue, green and red were multiplied."""
    ratios = (now[::6, ::6] + np.float32(4)) / (before[::6, ::6] + np.float32(4))
    return np.asarray(np.median(ratios.reshape(-1, 3), axis=0))


class Difference:
    """Between two small colour pictures. Boxes and masks are in their pixels."""

    def __init__(self, before: Image, now: Image, camera: Array, region: Region, reaching: Array | None = None) -> None:
        """`reaching` is what was seen to reach in, shadows and all."""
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
        self._region = region
        greys = [cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in (before, now)]
        self._darkened = cv2.compare(greys[1], greys[0] // 2, cv2.CMP_LT)
        self._reaching: Array = np.zeros_like(changed) if reaching is None or self.whole_view else reaching
        # Skin on wood has the colour of a shadow, but a shadow has no fingers.
        then, glimpse = map(Glimpse, greys)
        self._new_edges = change.new_edges(then.contrast, glimpse)
        edges = self._new_edges & self._reaching
        self._outlined: Array = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, disc(FINGER * min(edges.shape)))

    def hands(self, dice: Sequence[Box] = ()) -> Array | None:
        """What reaches in, without its shadow, or None. These dice are no part of it, and nor are their shadows."""
        hands = None
        for blob in blobs(_without(self._intruding, dice), 6):
            beside = [box for box in dice if share_within(blob.mask, scaled(box, 1, grown=0.3)) > 0]
            short = blob.area_px < LONGEST_SHADOW * sum(width * height for _, _, width, height in beside)
            shadow = short and meet(blob.mask, self._darkened) > 0.5 * blob.area_px
            large = blob.at_border or blob.area_px > SMALLEST_CUP * self._changed.size / 2
            if large and not shadow:
                hands = blob.mask if hands is None else hands | blob.mask
        return hands

    def hides_floor(self, hands: Array | None, die_px: float | None) -> bool:
        """Whether hands reach far enough in, and are broad enough, to hide a die."""
        if hands is None:
            return False
        die_px = die_px or USUAL_DIE * min(hands.shape)
        broad = cv2.morphologyEx(hands, cv2.MORPH_OPEN, disc(0.45 * die_px))
        return meet(broad, self._region.inner) > 0.3 * die_px**2

    def arm_in_view(self) -> bool:
        """Whether something reaches into the watched region from outside the picture. A heap of spheres does not."""
        hands = find_hands(self._changed, self._contrast_before, self._contrast_now)[0]
        return any(blob.at_border and meet(blob.mask, self._region.whole) for blob in blobs(hands))

    def arrivals(self, hands: Array | None, dice: Sequence[Box] = (), die_px: float | None = None) -> list[Box]:
        """The things that are new, are no hand, could be a die, and are not among these dice."""
        changed: Array = _without(self._changed, dice) & self._region.whole
        changed &= ~self._reaching | self._region.inner
        if hands is not None:
            changed &= ~hands
        thinnest_px = max(SMALLEST_DIE_PX, 0.45 * (die_px or 0))
        solid = cv2.morphologyEx(cv2.morphologyEx(changed, cv2.MORPH_CLOSE, disc(5)), cv2.MORPH_OPEN, disc(thinnest_px))
        return [
            blob.box
            for blob in blobs(solid)
            if blob.arrived(self._contrast_before, self._contrast_now, 2) and not self._is_shadow(blob, dice)
        ]

    def gained_edges(self, emptied: Sequence[Box], die_px: float | None) -> bool:
        """Whether there are new edges enough for a die, even one of the floor's own colour, but for in these boxes."""
        edges: Array = _without(self._new_edges, emptied) & (~self._reaching | self._region.inner)
        return self.whole_view or meet(edges, self._region.whole) >= (die_px or SMALLEST_DIE_PX)

    def anything_wider_than(self, width_px: float) -> bool:
        changed = cv2.bitwise_and(self._changed, self._region.whole)
        return self.whole_view or cv2.countNonZero(cv2.erode(changed, disc(width_px))) > 0

    @cached_property
    def _intruding(self) -> Array:
        """What has changed of all that reaches in, but for any place that a hand in the earlier picture has left."""
        mask: Array = (self._changed | self._outlined) & self._reaching
        finger = disc(FINGER * min(mask.shape))
        for core in blobs(cv2.morphologyEx(mask, cv2.MORPH_OPEN, finger)):
            if not core.arrived(self._contrast_before, self._contrast_now, 0.5):
                mask = cv2.subtract(mask, cv2.dilate(core.mask, finger))
        return mask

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
