"""Which face of each die is the top one, and whether the die lies flat."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from vision.dice.aimer import Sighting
from vision.dice.cameras import cameras_for, fits, place_of
from vision.dice.values import DiceHints
from vision.pixels import Array

_COCKED_DEG = {True: 12.0, False: 24.0}  # under every plausible camera, by whether it is calibrated
# Among dice that agree on which way is up, less will do: this much more than they seem to lean. It takes three of them.
_BEYOND_OTHERS_DEG, _UNWITNESSED_DEG = 14.0, (20.0, 20.0)
_PASSED_OVER = (0.004, 0.15, 0.5)  # shares of the cameras, for a die's least tilt, its likely tilt and its middle one


@dataclass(frozen=True, eq=False)
class Top:
    chances: Array  # that each of the sighting's faces is the top one
    tilt: float  # as a share of the most that a flat die can seem to have


def tops(sightings: Sequence[Sighting], frame_size: tuple[int, int], hints: DiceHints) -> list[Top]:
    """The dice of one frame share a camera, so each is judged by what the rig and the others say of it."""
    if not sightings:
        return []
    cameras, prior = cameras_for(hints, frame_size)
    fitted = [fits(cameras, place_of(seen.centre_px, frame_size), seen.leans) for seen in sightings]
    evidence = np.log([fit.sum(axis=0) for fit, _ in fitted])
    all_chances, all_tilts_deg = [], []
    for (fit, cosines), others in zip(fitted, evidence.sum(axis=0) - evidence, strict=True):
        belief = prior * np.exp(others - others.max())
        chances = fit @ belief
        tilts_deg = np.degrees(np.arccos(np.minimum(cosines[np.argmax(chances)], 1)))
        within = np.cumsum(np.bincount((2 * tilts_deg + 0.5).astype(int), belief))  # by half degrees
        all_chances.append(chances / chances.sum())
        all_tilts_deg.append((np.searchsorted(within / within[-1], _PASSED_OVER) / 2).tolist())
    middles_deg, found = [middle for *_, middle in all_tilts_deg], []
    for index, (least_deg, likely_deg, _) in enumerate(all_tilts_deg):
        usual_deg = median([*middles_deg[:index], *middles_deg[index + 1 :], *_UNWITNESSED_DEG])
        tilt = max(least_deg / _COCKED_DEG[hints.calibrated], likely_deg / (usual_deg + _BEYOND_OTHERS_DEG))
        found.append(Top(all_chances[index], tilt))
    return found
