"""Hands, sleeves and cups: whatever is large, was not there at the last rest, and reaches in from outside."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.pixels import Array, Box, Point

SMALLEST_HAND = 0.012  # of the picture, for something that reaches in over its edge
SMALLEST_CUP = 0.07  # for something that stands free
WHOLE_VIEW = 0.55  # with more than this changed, there is nothing left to tell a hand from
# How far fingertips may reach in and hide no die, as a share of the picture's short side.
PICTURE_MARGIN, OUTLINE_MARGIN = 0.16, 0.06


class Region:
    """The part of the small picture that is watched: inside an outline, or with none all of it."""

    def __init__(self, shape: tuple[int, ...], outline: Sequence[Point] = ()) -> None:
        self.whole: Array = np.full(shape, 0 if outline else 255, np.uint8)
        if outline:
            cv2.fillPoly(self.whole, [np.round(outline).astype(np.int32)], (255,))
        side = 2 * round((OUTLINE_MARGIN if outline else PICTURE_MARGIN) * min(shape)) + 1
        square = np.ones((side, side), np.uint8)
        self.inner: Array = cv2.erode(self.whole, square, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))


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
    if mask is None:
        return
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    rows, columns = mask.shape
    for label in range(1, count):
        left, top, width, height, area = (int(number) for number in stats[label])
        if area >= smallest_px:
            at_border = min(left, top, columns - left - width, rows - top - height) <= 1
            yield Blob((left, top, width, height), area, at_border, label, labels)


def find_hands(
    changed: Array, contrast_before: Array, contrast_now: Array, trusted: bool = False
) -> tuple[Array | None, Array | None]:
    """The parts of a mask of changed pixels that are hands, and the same with all that is small and at the border.

    Unless the earlier picture is `trusted` to have had no hand in it, a change may well be the place that one left.
    """
    hands = reaching = None
    for blob in blobs(changed, 6):
        large = blob.area_px >= (SMALLEST_HAND if blob.at_border else SMALLEST_CUP) * changed.size
        hand = large and blob.arrived(contrast_before, contrast_now, 0.15 if trusted else 0.8)
        if hand:
            hands = blob.mask if hands is None else hands | blob.mask
        if hand or (blob.at_border and not large):
            reaching = blob.mask if reaching is None else reaching | blob.mask
    return hands, reaching


def meet(one: Array, other: Array) -> int:
    """How many pixels two masks share."""
    return cv2.countNonZero(cv2.bitwise_and(one, other))


def area_px(mask: Array | None) -> int:
    return 0 if mask is None else cv2.countNonZero(mask)


def boxes_meet(one: Box, other: Box) -> bool:
    return all(one[i] < other[i] + other[i + 2] and other[i] < one[i] + one[i + 2] for i in (0, 1))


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
