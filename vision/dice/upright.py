"""Which face of each die is the top one, and whether the die lies flat."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vision.dice.aimer import Sighting
from vision.dice.cameras import cameras_for, fits, place_of
from vision.dice.values import DiceHints
from vision.pixels import Array

COCKED_DEG = {True: 12.0, False: 21.0}  # by whether the camera is calibrated
_IMPLAUSIBLE = 0.004  # the share of the likely cameras that may be passed over


@dataclass(frozen=True, eq=False)
class Top:
    chances: Array  # that each of the sighting's faces is the top one
    tilt_deg: float  # the least that the die can be tilted by, under any plausible camera


def tops(sightings: Sequence[Sighting], frame_size: tuple[int, int], hints: DiceHints) -> list[Top]:
    """The dice of one frame share a camera, so each is judged by what the rig and the others say of it."""
    if not sightings:
        return []
    cameras, prior = cameras_for(hints, frame_size)
    fitted = [fits(cameras, place_of(seen.centre_px, frame_size), seen.leans) for seen in sightings]
    evidence = np.log([fit.sum(axis=0) for fit, _ in fitted])
    found = []
    for (fit, cosines), others in zip(fitted, evidence.sum(axis=0) - evidence, strict=True):
        belief = prior * np.exp(others - others.max())
        chances = fit @ belief
        tilts = np.degrees(np.arccos(np.minimum(cosines[np.argmax(chances)], 1)))
        within = np.cumsum(np.bincount((2 * tilts + 0.5).astype(int), belief))  # by half degrees
        found.append(Top(chances / chances.sum(), float(np.argmax(within > _IMPLAUSIBLE * within[-1]) / 2)))
    return found
