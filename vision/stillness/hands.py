"""Hands, sleeves and cups: whatever is large, was not there at the last rest, and reaches in from outside."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from vision.pixels import Array, Box

SMALLEST_HAND = 0.012  # of the picture, for something that reaches in over its edge
SMALLEST_CUP = 0.07  # for something that stands free
WHOLE_VIEW = 0.55  # with more than this changed, there is nothing left to tell a hand from


@dataclass(frozen=True, eq=False)
class Blob:
    box: Box
    area_px: int
    at_border: bool
    label: int
    labels: Array

    @property
    def mask(self) -> Array:
        return np.asarray((self.labels == self.label).view(np.uint8) * np.uint8(255))

    def arrived(self, contrast_before: Array, contrast_now: Array, margin: float) -> bool:
        """Whether this is a thing, rather than the place that a thing has left: its outline is in the new picture."""
        return self._sharper(cv2.MORPH_GRADIENT, contrast_before, contrast_now, margin)

    def brought_edges(self, contrast_before: Array, contrast_now: Array) -> bool:
        """The same, judged on all of it: the outline of a hand with its shadow is soft, but the fingers are not."""
        return self._sharper(cv2.MORPH_DILATE, contrast_before, contrast_now, 1.2)

    def _sharper(self, operation: int, contrast_before: Array, contrast_now: Array, margin: float) -> bool:
        left, top, width, height = self.box
        window = np.s_[max(0, top - 2) : top + height + 2, max(0, left - 2) : left + width + 2]
        part = cv2.morphologyEx((self.labels[window] == self.label).view(np.uint8), operation, disc(3))
        return bool(cv2.mean(contrast_now[window], part)[0] > margin * cv2.mean(contrast_before[window], part)[0])


def blobs(mask: Array, smallest_px: float = 1) -> Iterator[Blob]:
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    rows, columns = mask.shape
    for label in range(1, count):
        left, top, width, height, area = (int(number) for number in stats[label])
        if area >= smallest_px:
            at_border = min(left, top, columns - left - width, rows - top - height) <= 1
            yield Blob((left, top, width, height), area, at_border, label, labels)


def find_hands(
    changed: Array, contrast_before: Array, contrast_now: Array, die_px: float | None, earlier: Array | None = None
) -> Array | None:
    """The parts of a mask of changed pixels that are hands, or None. What is left of an `earlier` one still is."""
    die_area = (die_px or 0) ** 2
    reaching_px = 2.5 * die_area if die_px else SMALLEST_HAND * changed.size
    standing_px = max(SMALLEST_CUP * changed.size, 6 * die_area)
    hands = None
    for blob in blobs(changed, 6):
        large = blob.area_px >= (min(reaching_px, standing_px) if blob.at_border else standing_px)
        leaving = blob.at_border and earlier is not None and share_within(earlier, blob.box) > 0.5
        contrasts = contrast_before, contrast_now
        if (large or leaving) and (blob.arrived(*contrasts, 0.8) or blob.brought_edges(*contrasts)):
            hands = blob.mask if hands is None else hands | blob.mask
    return hands


def meet(one: Array, other: Array) -> int:
    """How many pixels two masks share."""
    return cv2.countNonZero(cv2.bitwise_and(one, other))


def share_within(mask: Array | None, box: Box) -> float:
    """How much of a box a mask covers."""
    if mask is None:
        return 0.0
    part = within(mask, box)
    return cv2.countNonZero(part) / part.size if part.size else 0.0


def within(picture: Array, box: Box) -> Array:
    left, top, width, height = box
    return picture[max(0, top) : max(0, top + height), max(0, left) : max(0, left + width)]


def scaled(box: Box, scale: float, grown: float = 0.0) -> Box:
    """A box in a picture of another size, grown on each side by a share of its own size."""
    left, top, width, height = box
    margin = grown * max(width, height)
    return (
        round((left - margin) * scale),
        round((top - margin) * scale),
        max(1, round((width + 2 * margin) * scale)),
        max(1, round((height + 2 * margin) * scale)),
    )


def disc(diameter_px: float) -> Array:
    side = max(1, int(diameter_px)) | 1
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
