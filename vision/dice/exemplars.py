"""What a user's taught faces say about a new one: by how it looks, and by which numerals adjoin it."""

from collections.abc import Sequence

import numpy as np

from vision.dice.faces import RESULTS
from vision.dice.inspection import Inspection, PossibleTop
from vision.dice.values import TaughtFace
from vision.pixels import Array, Rgb

_FULL_VOTE, _FALL_OFF = 0.91, 0.012  # the cosine between features at which a lesson equals the network, and its fading
_MOST_VOTES = 2.5  # from one lesson, which may be a slip: against a plain reading it can only raise a doubt
# Two lessons are seldom the same slip, but they must match closely: the faces of one ornate die can be much alike.
_AGREEMENT, _CLOSE_VOTE = 3, 0.95
_COLOUR_REACH = 0.3
_LAYOUT_ODDS, _OWN_LAYOUT_ODDS = 3, 7  # makers share their layouts, but only mostly


def _tints(rgb: Array) -> Array:
    """Colours in a space where a change of exposure is a small step and a change of hue a large one."""
    total = rgb.sum(axis=-1, keepdims=True) + 60
    return np.concatenate([(rgb + 20) / total, 0.15 * np.log(total)], axis=-1)


class Likeness:
    def __init__(self, taught: Sequence[TaughtFace]) -> None:
        self._taught = taught
        self._features = np.array([face.features for face in taught])
        self._tints = _tints(np.array([face.rgb for face in taught]).reshape(-1, 3))
        self._results = np.array([RESULTS.index((face.kind, face.value)) for face in taught])

    def knows(self, seen: Inspection) -> bool:
        """Whether it looks like a taught face."""
        return bool(self._taught) and self._votes(seen.tops[0], seen.rgb).sum() > 1

    def _same_plastic(self, rgb: Rgb) -> Array:
        return np.asarray(np.exp(-((np.linalg.norm(self._tints - _tints(np.array(rgb)), axis=1) / _COLOUR_REACH) ** 4)))

    def _votes(self, top: PossibleTop, rgb: Rgb, full_vote: float = _FULL_VOTE) -> Array:
        alike = np.exp((self._features @ top.reading.features - full_vote) / _FALL_OFF)
        return np.asarray(self._same_plastic(rgb) * np.minimum(alike, _MOST_VOTES))

    def revised(self, chances: Array, top: PossibleTop, rgb: Rgb) -> Array:
        """The chances of each result, and last of a logo, after the taught faces have had their say."""
        if not self._taught:
            return chances
        same_plastic, votes = self._same_plastic(rgb), self._votes(top, rgb)
        close = self._votes(top, rgb, _CLOSE_VOTE)
        singly, sums, squares = (np.bincount(self._results, each, len(chances)) for each in (votes, close, close**2))
        revised = chances + singly + _AGREEMENT * (sums**2 - squares)  # the products of every pair
        revised[-1] /= 1 + 10 * votes.sum()  # a taught logo is still a logo, so the network does not disagree
        for neighbour in top.neighbours:
            revised *= self._odds_beside(neighbour, same_plastic)
        return np.asarray(revised / revised.sum())

    def _odds_beside(self, neighbour: int, same_plastic: Array) -> Array:
        """For each result, how much likelier it is for having been seen next to this numeral in a lesson."""
        odds = np.ones(len(RESULTS) + 1)
        for face, own in zip(self._taught, same_plastic, strict=True):
            for value in face.neighbours if face.value == neighbour else [face.value] * (neighbour in face.neighbours):
                result = RESULTS.index((face.kind, value))
                odds[result] = max(odds[result], 1 + _LAYOUT_ODDS + _OWN_LAYOUT_ODDS * own)
        return odds
