"""Which pixels moved between two small grey pictures, once light and camera shake are allowed for."""

from functools import cached_property

import cv2
import numpy as np

from vision.pixels import Array, Image

# Tone is the logarithm of grey, so that a change of light adds the same to every pixel. One step is about 1%.
TONES_PER_DOUBLING = 62
_TONE = np.round(TONES_PER_DOUBLING * np.log2(1 + np.arange(256) / 24)).astype(np.uint8)
_SQUARE = np.ones((3, 3), np.uint8)

FAINTEST_TONES = 7  # above the noise and the compression of any usable camera, after smoothing
CRISP_TONES = 11  # over three pixels; the edge of a hand's shadow is softer, the edge of a thing is not
DIE_TONES = 24  # the outline or the marks of a die have this contrast, and the edge of a shadow has less
EDGE_SLACK = 0.3  # of an edge's contrast: what a tremor of half a pixel changes
NO_MOVE = np.eye(3)


class Glimpse:
    """A small grey picture, with what is worked out from it."""

    def __init__(self, grey: Image) -> None:
        self.grey = grey
        self.tone: Array = cv2.LUT(cv2.GaussianBlur(grey, (3, 3), 0), _TONE)

    @cached_property
    def contrast(self) -> Array:
        return contrast_of(self.tone)


def moved_between(before: Glimpse, now: Glimpse, slack: float = EDGE_SLACK, camera: Array = NO_MOVE) -> Array | None:
    """255 where something moved, or None if nothing did. `camera` takes points of `before` to `now`."""
    moved: Array
    if camera is not NO_MOVE:
        steadied = warped(before.tone, camera)
        contrast = cv2.max(contrast_of(steadied), now.contrast)  # a moving camera also smears edges
        moved = cv2.bitwise_and(moved_pixels(steadied, now.tone, contrast, 1.5 * slack), seen(steadied, camera))
    elif cv2.norm(before.tone, now.tone, cv2.NORM_INF) > FAINTEST_TONES:
        moved = moved_pixels(before.tone, now.tone, cv2.min(before.contrast, now.contrast), slack)
    else:
        return None
    return moved if cv2.countNonZero(moved) >= 3 else None


def beyond_a_tremor(before: Glimpse, now: Glimpse, moved: Array, camera: Array = NO_MOVE) -> Array | None:
    """Those of the `moved` pixels that no shift of one pixel accounts for, or None."""
    then = warped(before.tone, camera)
    then = cv2.add(then, np.array([median(signed_difference(then, now.tone)) - 128.0]))
    excess = np.zeros_like(then)
    for one, other in ((then, now.tone), (now.tone, then)):
        above, below = cv2.subtract(one, cv2.dilate(other, _SQUARE)), cv2.subtract(cv2.erode(other, _SQUARE), one)
        excess = cv2.max(excess, cv2.max(above, below))
    beyond = cv2.threshold(excess, FAINTEST_TONES, 255, cv2.THRESH_BINARY)[1]
    return moved & cv2.dilate(beyond, _SQUARE) if cv2.countNonZero(moved & beyond) >= 3 else None


def moved_pixels(before: Array, now: Array, contrast: Array, slack: float) -> Array:
    """Where two tone pictures differ by more than light, noise and a tremor account for."""
    difference = signed_difference(before, now)
    rows, columns = difference.shape
    coarse = cv2.resize(difference, (max(1, columns // 8), max(1, rows // 8)), interpolation=cv2.INTER_AREA)
    # Flicker bands and soft shadows are broad, and a median keeps them while it ignores anything the size of a die.
    local_light = cv2.resize(cv2.medianBlur(coarse, 5), (columns, rows), interpolation=cv2.INTER_LINEAR)
    residue = cv2.min(cv2.absdiff(difference, local_light), distance_from_median(difference))
    noise = median(residue)
    excess = cv2.addWeighted(residue, 1, contrast, -slack, 0)
    moved: Array = cv2.threshold(excess, max(FAINTEST_TONES, 6 * noise + 2), 255, cv2.THRESH_BINARY)[1]
    moved &= cv2.threshold(contrast_of(difference), CRISP_TONES, 255, cv2.THRESH_BINARY)[1]
    moved[:2] = moved[-2:] = moved[:, :2] = moved[:, -2:] = 0  # a tremor brings unseen things into the outermost pixels
    return moved


def signed_difference(before: Array, now: Array) -> Array:
    """128 where they are equal."""
    return cv2.addWeighted(now, 1, before, -1, 128)


def distance_from_median(picture: Array) -> Array:
    return cv2.absdiff(picture, np.full_like(picture, median(picture)))


def median(picture: Array) -> int:
    counts = np.bincount(picture[::3, ::3].ravel()).cumsum()
    return int(np.searchsorted(counts, counts[-1] / 2))


def contrast_of(picture: Array) -> Array:
    return cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, _SQUARE)


def new_edges(contrast_before: Array, now: Glimpse) -> Array:
    """255 where there is an edge, and was none close by."""
    gained = cv2.addWeighted(now.contrast, 1, cv2.dilate(contrast_before, np.ones((5, 5), np.uint8)), -1.5, 0)
    return cv2.threshold(gained, FAINTEST_TONES, 255, cv2.THRESH_BINARY)[1]


def warped(picture: Array, camera: Array) -> Array:
    if np.array_equal(camera, NO_MOVE):
        return picture
    return cv2.warpAffine(picture, camera[:2], picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def seen(picture: Array, camera: Array) -> Array:
    """255 where a picture of this size was already in view before the camera moved."""
    whole = np.full(picture.shape[:2], 255, np.uint8)
    inside = cv2.warpAffine(whole, camera[:2], picture.shape[1::-1], flags=cv2.INTER_NEAREST)
    return cv2.erode(inside, _SQUARE, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))


def without_unseen(changed: Array, camera: Array) -> Array:
    """Drop the strip that a move of the camera has brought into view, except where something reaches in across it."""
    if np.array_equal(camera, NO_MOVE):
        return changed
    known = seen(changed, camera)
    side = 2 * min(round(shift_px(camera, changed.shape)), 40) + 5
    inside = cv2.bitwise_and(changed, known)
    return cv2.bitwise_or(inside, cv2.subtract(cv2.dilate(inside, np.ones((side, side), np.uint8)), known))


def shift_px(camera: Array, shape: tuple[int, ...]) -> float:
    """The furthest that any corner of the picture was carried."""
    rows, columns = shape[:2]
    corners = np.array([[0, 0, 1], [columns, 0, 1], [0, rows, 1], [columns, rows, 1]], float)
    return float(np.linalg.norm(corners @ (camera - NO_MOVE).T, axis=1).max())


def many_edges_changed(before: Glimpse, now: Glimpse) -> bool:
    """A cheap sign that the camera moved, which saves tracking corners on a steady rig."""
    edges = cv2.threshold(before.contrast, 2 * FAINTEST_TONES, 255, cv2.THRESH_BINARY)[1]
    residue = distance_from_median(signed_difference(before.tone, now.tone))
    changed = cv2.bitwise_and(cv2.compare(residue, before.contrast // 6 + 2, cv2.CMP_GT), edges)
    return cv2.countNonZero(changed) > 0.2 * cv2.countNonZero(edges)
