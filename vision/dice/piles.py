"""Whether a die lies on another. The aimer sees most piles; where only a corner shows beneath, its colour tells."""

from collections.abc import Sequence
from functools import cache
from statistics import median

import cv2
import numpy as np

from vision.dice.aimer import Sighting
from vision.dice.crops import AIM_PX
from vision.dice.presence import overlap
from vision.pixels import Array

_SPAN = 1.6  # in die sizes, as are the radii
_PLAIN_PILE, _PLAIN_PILE_IF_ALONE = 0.88, 0.62  # dice that only touch look a little like a pile
# Rounded or two-tone dice all look a little like piles. Among five or more that do not, less will do.
_TIMES_THE_OTHERS, _FAINTEST_PILE, _UNWITNESSED = 20, 0.1, (0.1,) * 4
_POSSIBLE_PILE = {True: 0.035, False: 0.25}  # by whether the camera is calibrated: a tray is tidier than any photo
_STRANGE_SHARE = 0.025


@cache
def _zones(core: float) -> tuple[Array, Array]:
    """A mask of the die's rim, and a sample of the pixels that are surely its own or surely its surroundings'."""
    radii = np.hypot(*np.mgrid[:AIM_PX, :AIM_PX] - (AIM_PX - 1) / 2) * _SPAN / AIM_PX
    own, beyond = np.flatnonzero(radii < core), np.flatnonzero((radii > 0.74) & (radii < 0.8))
    return (radii > core + 0.03) & (radii < 0.68), np.concatenate([own[:: len(own) // 40], beyond[::3]])


def strange_share(sighting: Sighting) -> float:
    """How much at the die's rim is of a colour that neither it nor its surroundings show, in any light or shade."""
    in_rim, sample = _zones(0.15 if sighting.shape == "d4" else 0.27)
    crop = sighting.closeup.aim_crop(sighting.centre_px, np.eye(2) * sighting.size_px * _SPAN / AIM_PX)
    rim, known = crop[in_rim].astype(np.float32) + 1, crop.reshape(-1, 3)[sample].astype(np.float32) + 1
    products, lengths = known @ rim.T, np.sum(known**2, axis=1, keepdims=True)
    light = np.clip(products / lengths, 0.3, 1.3)
    misses = np.sum(rim**2, axis=1) + (light * (light * lengths - 2 * products)).min(axis=0)
    strange = np.zeros(in_rim.shape, np.uint8)
    strange[in_rim] = misses > 26**2
    # Glints, and the blend along an edge, are thin.
    return cv2.countNonZero(cv2.erode(strange, np.ones((2, 2), np.uint8))) / len(rim)


def lies_in_pile(sighting: Sighting, dice: Sequence[Sighting], *, calibrated: bool) -> bool:
    others = [other for other in dice if other is not sighting]
    near = [other for other in others if sighting.apart(other.centre_px) < 1.1]
    unusual = max(_TIMES_THE_OTHERS * median([*(other.stacked for other in others), *_UNWITNESSED]), _FAINTEST_PILE)
    possible = min(_POSSIBLE_PILE[calibrated], 0.35 * unusual)
    return (
        any(overlap(sighting, other) for other in near)
        or sighting.stacked > min(_PLAIN_PILE if near else _PLAIN_PILE_IF_ALONE, unusual)
        or (sighting.stacked > possible and strange_share(sighting) > _STRANGE_SHARE)
    )
