"""Which face is the top one, and whether the die lies flat.

A flat die's top face leans away from the point beneath the lens, by an angle that the camera's place fixes. With a
calibrated camera that lean is known. Without, every likely camera is weighed by how well it explains all the dice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from vision.dice.aimer import Sighting
from vision.dice.values import DiceHints
from vision.pixels import Array

_LEAN_ERROR = {True: 0.08, False: 0.1}  # as a sine, by whether the camera is known
_COCKED_WEIGHT = 0.001  # of a face that no camera explains, against one that fits exactly
_FAINT_FACE = 0.45  # of the clearest face's score
_FOCAL_LENGTHS = ((0.55, 0.22), (0.8, 0.38), (1.2, 0.25), (3.0, 0.15))  # in long sides, and how common


@dataclass(frozen=True, eq=False)
class Top:
    chances: Array  # that each of the sighting's faces is the top one
    tilt_deg: float  # of the likeliest, from where the rig or the other dice say that it should point


@cache
def _slants() -> tuple[Array, Array]:
    """The tangents of the leans that a die in the middle of a photo may have, and how common each is."""
    grid = np.mgrid[-0.78:0.8:0.13, -0.78:0.8:0.13].reshape(2, -1).T
    grid = grid[np.hypot(*grid.T) < 0.82]
    x, y = grid.T
    from_above = np.exp(-(x**2 + y**2) / (2 * 0.11**2))
    from_in_front = np.exp(-(x**2) / (2 * 0.13**2) - (y + 0.36) ** 2 / (2 * 0.22**2))  # tops lean up the picture
    from_aside = np.exp(-(x**2 + y**2) / (2 * 0.25**2))
    parts = ((0.55, from_above), (0.37, from_in_front), (0.08, from_aside))
    priors = np.asarray(sum(share * part / part.sum() for share, part in parts))
    return (grid / _lifted(grid)[:, 2:]).T.astype(np.float32), priors


def _lifted(leans: Array) -> Array:
    depth = np.sqrt(np.maximum(1 - np.sum(leans**2, axis=-1, keepdims=True), 0.01))
    return np.concatenate([leans, depth], axis=-1).astype(np.float32)


def _expected(centres_px: Array, frame_size: Array, hints: DiceHints) -> tuple[Array, Array]:
    """The up direction of a flat die at each centre, for each camera (dice x 3 x cameras), and the cameras' priors."""
    offsets = centres_px - (frame_size / 2 if hints.nadir_px is None else np.array(hints.nadir_px))
    slants, slant_priors = _slants() if hints.nadir_px is None else (np.zeros((2, 1), np.float32), np.ones(1))
    focals = [(sides * frame_size.max(), prior) for sides, prior in _FOCAL_LENGTHS]
    focals_px, focal_priors = np.array([(hints.lens_height_px, 1.0)] if hints.lens_height_px else focals).T
    ups = np.ones((len(offsets), 3, len(focals_px), len(slant_priors)), np.float32)
    ups[:, :2] = (offsets[:, :, None] / focals_px)[..., None].astype(np.float32) + slants[:, None]
    ups /= np.sqrt(ups[:, :1] ** 2 + ups[:, 1:2] ** 2 + 1)
    return ups.reshape(len(offsets), 3, -1), np.outer(focal_priors, slant_priors).ravel()


def tops(sightings: Sequence[Sighting], frame_size: tuple[int, int], hints: DiceHints) -> list[Top]:
    if not sightings:
        return []
    expected, priors = _expected(np.array([s.centre_px for s in sightings]), np.array(frame_size), hints)
    error = _LEAN_ERROR[hints.calibrated]
    cosines, fits = [], []
    for sighting, ups in zip(sightings, expected, strict=True):
        cosines.append(_lifted(np.array([face.lean for face in sighting.faces])) @ ups)
        misses = (1 - cosines[-1]) / error**2
        scores = np.array([[face.score] for face in sighting.faces], np.float32)
        # On a die that leans far, the edge between two faces draws a faint vote, and points straight up.
        clarity = np.minimum(scores / 0.6, 1) ** 3 * np.where(scores > _FAINT_FACE * scores.max(), 1, np.float32(1e-5))
        fits.append(clarity * (np.exp(-np.minimum(misses, 40)) + _COCKED_WEIGHT * np.exp(-misses / 6)) + 1e-12)
    evidence = np.log([fit.sum(axis=0) for fit in fits])
    found = []
    for fit, cosine, own in zip(fits, cosines, evidence, strict=True):
        others = evidence.sum(axis=0) - own
        joint = fit * (priors * np.exp(others - others.max()))
        chances = joint.sum(axis=1) / joint.sum()
        best = int(np.argmax(chances))
        tilt_deg = np.degrees(np.arccos(np.clip(cosine[best, np.argmax(joint[best])], -1, 1)))
        found.append(Top(chances, float(tilt_deg)))
    return found
