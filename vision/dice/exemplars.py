"""What a user's taught faces say about a new one: by how it looks, and by which numerals adjoin it."""

from collections.abc import Sequence

import numpy as np

from vision.dice.faces import RESULTS
from vision.dice.inspection import Inspection, PossibleTop
from vision.dice.resemblance import KNOWN_ODDS, same_face_odds, same_plastic
from vision.dice.values import TaughtFace
from vision.pixels import Array, Rgb

Outcome = tuple[str, int, str | None]  # a kind, a value and a taught name
EMBLEM = len(RESULTS)  # the place among the outcomes of an emblem that nobody has taught
_UNTAUGHT: tuple[Outcome, ...] = (*((kind, value, None) for kind, value in RESULTS), ("", 0, None))
_UNLIKE_AN_EMBLEM = 0.04  # a lesson's weight, against the networks', on a face that they take for a number
# One lesson may be a slip, so against a plain number it can only raise a doubt. Two are seldom the same slip.
_PLAIN, _MOST_FROM_ONE = 0.92, 2.5
_LAYOUT_ODDS, _OWN_LAYOUT_ODDS = 3, 7  # makers share their layouts, but only mostly


class Likeness:
    def __init__(self, taught: Sequence[TaughtFace]) -> None:
        self._taught = taught
        self._features, self._rgb = np.array([face.features for face in taught]), np.array([f.rgb for f in taught])
        named = dict.fromkeys((face.kind, face.value, face.name) for face in taught if face.name)
        self.outcomes: tuple[Outcome, ...] = (*_UNTAUGHT, *named)
        self._results = np.array([self.outcomes.index((face.kind, face.value, face.name)) for face in taught])

    def knows(self, seen: Inspection) -> bool:
        """Whether it looks like a taught face."""
        return bool(self._taught) and self._odds(seen.tops[0], same_plastic(self._rgb, seen.rgb)).max() > KNOWN_ODDS

    def _odds(self, top: PossibleTop, plastic: Array) -> Array:
        """For each lesson, the odds that this is its face."""
        return np.asarray(plastic * same_face_odds(self._features @ top.reading.features))

    def revised(self, chances: Array, top: PossibleTop, rgb: Rgb) -> Array:
        """From the networks' chance of each result and of an emblem to the chance of each outcome."""
        if not self._taught:
            return chances
        plastic = same_plastic(self._rgb, rgb)
        votes = self._odds(top, plastic) * (chances[EMBLEM] + _UNLIKE_AN_EMBLEM)
        revised = np.zeros(len(self.outcomes))
        np.maximum.at(revised, self._results, votes)
        agreed = np.sum(votes[self._results == revised.argmax()] > _MOST_FROM_ONE) > 1
        if chances[:EMBLEM].max() > _PLAIN and not agreed:
            revised *= _MOST_FROM_ONE / max(revised.max(), _MOST_FROM_ONE)
        revised[: len(chances)] += chances
        for neighbour in top.neighbours:
            revised[:EMBLEM] *= self._odds_beside(neighbour, plastic)
        return np.asarray(revised / revised.sum())

    def _odds_beside(self, neighbour: int, plastic: Array) -> Array:
        """For each result, how much likelier it is for having been seen next to this numeral in a lesson."""
        odds = np.ones(len(RESULTS))
        for face, own in zip(self._taught, plastic, strict=True):
            for value in face.neighbours if face.value == neighbour else [face.value] * (neighbour in face.neighbours):
                result = RESULTS.index((face.kind, value))
                odds[result] = max(odds[result], 1 + _LAYOUT_ODDS + _OWN_LAYOUT_ODDS * own)
        return odds
