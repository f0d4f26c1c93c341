"""Whether a die looks exactly as it did, down to the way it is turned. Judged on the full picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.pixels import Array, Box, Image, Point

SIDE_PX = 28  # to which a die's box is reduced
SURROUND = 1.6  # of the box
UNCHANGED_LOOK = 0.9


@dataclass(frozen=True, eq=False)
class Look:
    """A small picture of a die and the floor around it."""

    picture: Image
    size_px: float  # of the die in the full picture

    @classmethod
    def of(cls, image: Image, box: Box) -> "Look":
        size_px = float(max(*box[2:], 4))
        return cls(_cut(image, middle(box), size_px, SURROUND), size_px)

    def likeness(self, image: Image, centre: Point, reach: float = 0.2) -> float:
        """The best correlation, at most 1, within `reach` of its own size from a point. Light makes no difference."""
        own = cv2.cvtColor(_core(self.picture, 0.9), cv2.COLOR_BGR2GRAY)
        window = cv2.cvtColor(_cut(image, centre, self.size_px, 0.9 + 2 * reach), cv2.COLOR_BGR2GRAY)
        return float(cv2.matchTemplate(window, own, cv2.TM_CCOEFF_NORMED).max()) if own.std() > 1 else 0.0

    def left_bare_floor(self, image: Image, centre: Point) -> bool:
        """Whether the floor that lay around the die now shows in its place, rather than a cover or a blur."""
        floor = np.median(np.concatenate([self.picture[[0, -1]], self.picture[:, [0, -1]].swapaxes(0, 1)]), axis=(0, 1))
        place = _cut(image, centre, self.size_px, 0.6).reshape(-1, 3)
        die = _core(self.picture, 0.6).reshape(-1, 3)
        return bool(np.abs(place - floor).mean() < min(30, 0.4 * np.abs(die - floor).mean()))


def likeness_between(one: Image, other: Image, box: Box, place: Box | None = None) -> float:
    """Of what is in a box of one picture to what is in the other, there or at another place."""
    return Look.of(one, box).likeness(other, middle(place or box), reach=0.4)


def overlap(one: Box, other: Box) -> bool:
    """Whether the middle of either lies in the other."""
    return any(
        0 <= a[0] + a[2] / 2 - b[0] <= b[2] and 0 <= a[1] + a[3] / 2 - b[1] <= b[3]
        for a, b in ((one, other), (other, one))
    )


def middle(box: Box) -> Point:
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def _core(picture: Image, share: float) -> Array:
    margin = (len(picture) - round(share * SIDE_PX)) // 2
    return picture[margin:-margin, margin:-margin]


def _cut(image: Image, centre: Point, size_px: float, share: float) -> Image:
    side = 2 * round(share * SIDE_PX / 2)
    full_side = max(1, round(side * size_px / SIDE_PX))
    x, y = min(max(centre[0], 0), image.shape[1] - 1), min(max(centre[1], 0), image.shape[0] - 1)
    part = cv2.getRectSubPix(image, (full_side, full_side), (x, y))
    return cv2.GaussianBlur(cv2.resize(part, (side, side), interpolation=cv2.INTER_AREA), (3, 3), 0)
