"""Masks and boxes in the small picture, and the part of it that is watched."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.pixels import Array, Box, Point

# How far fingertips may reach in and hide no die, as a share of the picture's short side.
PICTURE_MARGIN, OUTLINE_MARGIN = 0.12, 0.05
SMALLEST_HIDING_PLACE = 0.003  # of the short side's square: about half of a small die


class Region:
    """The part of the small picture that is watched: inside an outline, or with none all of it."""

    def __init__(self, shape: tuple[int, ...], outline: Sequence[Point] = ()) -> None:
        self.whole: Array = np.full(shape, 0 if outline else 255, np.uint8)
        if outline:
            cv2.fillPoly(self.whole, [np.round(outline).astype(np.int32)], (255,))
        side = 2 * round((OUTLINE_MARGIN if outline else PICTURE_MARGIN) * min(shape)) + 1
        square = np.ones((side, side), np.uint8)
        self.inner: Array = cv2.erode(self.whole, square, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))

    def is_covered_by(self, hands: Array | None) -> bool:
        """Whether hands reach far enough in to hide a die."""
        return hands is not None and meet(hands, self.inner) > SMALLEST_HIDING_PLACE * min(hands.shape) ** 2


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
        left, top, width, height = self.box
        window = np.s_[max(0, top - 2) : top + height + 2, max(0, left - 2) : left + width + 2]
        outline = cv2.morphologyEx((self.labels[window] == self.label).view(np.uint8), cv2.MORPH_GRADIENT, disc(5))
        before, now = contrast_before[window], contrast_now[window]
        gained, lost = (cv2.mean(cv2.subtract(*pair), outline)[0] for pair in ((now, before), (before, now)))
        return bool(gained > margin * lost)


def blobs(mask: Array | None, smallest_px: float = 1) -> Iterator[Blob]:
    if mask is None or not cv2.countNonZero(mask):
        return
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    rows, columns = mask.shape
    for label in range(1, count):
        left, top, width, height, area = (int(number) for number in stats[label])
        if area >= smallest_px:
            at_border = min(left, top, columns - left - width, rows - top - height) <= 1
            yield Blob((left, top, width, height), area, at_border, label, labels)


def meet(one: Array, other: Array) -> int:
    """How many pixels two masks share."""
    return cv2.countNonZero(cv2.bitwise_and(one, other))


def area_px(mask: Array | None) -> int:
    return 0 if mask is None else cv2.countNonZero(mask)


def bounds(mask: Array) -> Box:
    left, top, width, height = cv2.boundingRect(mask)
    return left, top, width, height


def boxes_meet(one: Box, other: Box) -> bool:
    return all(one[i] < other[i] + other[i + 2] and other[i] < one[i] + one[i + 2] for i in (0, 1))


def gap_px(one: Box, other: Box) -> int:
    """Between their nearest sides; 0 if they meet."""
    return max(0, *(max(one[i] - other[i] - other[i + 2], other[i] - one[i] - one[i + 2]) for i in (0, 1)))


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
