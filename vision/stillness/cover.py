"""The one answer to what is covered: a small network that tells hands from shadows, from light and from rolling dice.

It is shown the small picture, the backdrop, and the last picture in which something moved.
`python -m station.tracking.fitting` trains it.
"""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from vision.network import SHIPPED_MODELS, Network
from vision.pixels import Array, Image
from vision.stillness.change import Glimpse, new_edges
from vision.stillness.masks import blobs, meet

SHRINK = 2  # from the small picture to the network's
STRIDE = 16  # of its coarsest layer
LONE_HAND = 0.03  # of the picture. Anything smaller is a hand only if it reaches in over the edge.
FAINTEST_CHANGE = 0.06  # as a share of a pixel's level
PLAIN_ODDS = 0.7  # as a logarithm. A shadow that passes for a hand seldom has as much.
_FINGERTIP = np.ones((7, 7), np.uint8)
_LEVELS = np.log(np.arange(256, dtype=np.float32) + 30)  # lifted, since the darkest levels are mostly noise


def network_input(now: Image, backdrop: Image, earlier: Image) -> Array:
    """From three shrunken pictures. Levels are logarithms less their usual value, so the lamp makes no difference."""
    rows, columns = now.shape[:2]
    padding = 0, -rows % STRIDE, 0, -columns % STRIDE, cv2.BORDER_REPLICATE
    levels, *others = (cv2.LUT(cv2.copyMakeBorder(picture, *padding), _LEVELS) for picture in (now, backdrop, earlier))
    planes = cv2.merge([levels, *(levels - other for other in others)])
    usual = np.median(planes[::7, ::7].reshape(-1, 9), axis=0)
    return np.asarray(planes.reshape(len(planes), -1) - np.tile(usual, planes.shape[1])).reshape(planes.shape)


def shrunk(picture: Image) -> Image:
    rows, columns = picture.shape[:2]
    return cv2.resize(picture, (-(-columns // SHRINK), -(-rows // SHRINK)), interpolation=cv2.INTER_AREA)


@dataclass(frozen=True, eq=False)
class Cover:
    """Masks of the small picture."""

    hands: Array | None  # with all that they hold
    plain: Array | None  # the part of them that is beyond doubt
    rolling: Array  # things that have moved by themselves


def find_cover(now: Image, backdrop: Image, earlier: Image, plain_earlier: Array | None) -> Cover:
    """A hand of the floor's colour shows best as it moves, so what was plainly one stays so until it moves again."""
    planes = network_input(*map(shrunk, (now, backdrop, earlier)))
    (odds,) = _network()(planes)
    size, (rows, columns) = (SHRINK * planes.shape[1], SHRINK * planes.shape[0]), now.shape[:2]

    def mask(values: Array) -> Array:
        return cv2.compare(cv2.resize(values, size)[:rows, :columns], np.zeros((rows, columns), np.float32), cv2.CMP_GT)

    def changed_since(first_plane: int) -> Array:
        return mask(np.maximum.reduce([np.abs(planes[..., first_plane + n]) for n in range(3)]) - FAINTEST_CHANGE)

    plain = mask(odds[0] - PLAIN_ODDS)
    if plain_earlier is not None and any(blob.at_border for blob in blobs(cv2.dilate(plain_earlier, _FINGERTIP))):
        still = cv2.morphologyEx(cv2.subtract(plain_earlier, changed_since(6)), cv2.MORPH_OPEN, _FINGERTIP)
        plain |= _with_new_edges(still, now, backdrop)
    found = [b for b in blobs(mask(odds[0]) | plain, 12) if b.at_border or b.area_px > LONE_HAND * rows * columns]
    if found:  # what the backdrop shows too is scenery, however like a hand it looks
        changed = changed_since(3)
        found = [blob for blob in found if meet(blob.mask, changed) > 0.25 * blob.area_px]
    if not found:
        return Cover(None, None, mask(odds[1]))
    hands = np.bitwise_or.reduce([blob.mask for blob in found])
    return Cover(hands, plain & hands, mask(odds[1]))


def _with_new_edges(still: Array, now: Image, backdrop: Image) -> Array:
    """Those parts of a mask that are things. The bare floor that a hand or a bowl has left is new too, but plain."""
    if not cv2.countNonZero(still):
        return still
    before, glimpse = (Glimpse(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)) for picture in (backdrop, now))
    edges, kept = new_edges(before.contrast, glimpse), np.zeros_like(still)
    for blob in blobs(still):
        if meet(cv2.dilate(blob.mask, _FINGERTIP), edges) > math.sqrt(blob.area_px):
            kept |= blob.mask
    return kept


@cache
def _network() -> Network:
    return Network(SHIPPED_MODELS / "cover.onnx", ("odds",))
