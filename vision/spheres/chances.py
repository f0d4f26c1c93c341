"""Carries every doubt through to the winner, by counting many bowls drawn from the reading's chances."""

from collections.abc import Mapping, Sequence

import numpy as np

from vision.pixels import Array

# BEATS[a, b], by neutral, red, black: red beats neutral, black beats red, neutral beats black.
BEATS = np.array([[False, False, True], [True, False, False], [False, True, False]])
TRIALS = 2000
TIE = -1

Pair = tuple[int, int, Sequence[float], Sequence[float], float]  # two spheres, their paints' chances, touching


class Trials:
    """The draws are seeded, so that one reading always gives one verdict."""

    def __init__(self, pairs: Sequence[Pair], owners: Sequence[Mapping[str, float]], sides: Mapping[str, str]) -> None:
        self._random = np.random.default_rng(0)
        self._sides = sorted({sides.get(owner, owner) for chances in owners for owner in chances})
        self._draws: dict[tuple[str, int], Array] = {}
        won = np.zeros((len(owners), TRIALS), bool)
        for index, (a, b, a_chances, b_chances, touching) in enumerate(pairs):
            a_paint = self._draws["a", index] = self._draw(a_chances)
            b_paint = self._draws["b", index] = self._draw(b_chances)
            touches = self._draws["touching", index] = self._draw((1 - touching, touching))
            won[a] |= BEATS[a_paint, b_paint] & (touches == 1)
            won[b] |= BEATS[b_paint, a_paint] & (touches == 1)
        successes = np.zeros((len(self._sides), TRIALS), int)
        for index, chances in enumerate(owners):
            side_of_option = np.array([self._sides.index(sides.get(owner, owner)) for owner in chances])
            side = self._draws["owner", index] = side_of_option[self._draw(list(chances.values()))]
            successes[side, np.arange(TRIALS)] += won[index]
        most = successes.max(axis=0)
        alone = ((successes == most).sum(axis=0) == 1) & (most > 0)
        self._winners = np.where(alone, successes.argmax(axis=0), TIE)

    def _draw(self, chances: Sequence[float]) -> Array:
        steps = np.cumsum(chances)
        return np.asarray(np.searchsorted(steps[:-1], self._random.random(TRIALS) * steps[-1], side="right"))

    def chance_of(self, winner: str | None) -> float:
        return float(np.mean(self._winners == (TIE if winner is None else self._sides.index(winner))))

    def telling_doubts(self) -> list[tuple[str, int]]:
        """The doubts, by how much their answer would say of the winner: ("a" | "b" | "touching" | "owner", index)."""
        outcomes = len(self._sides) + 1
        before = float(np.sum((np.bincount(self._winners + 1) / TRIALS) ** 2))
        gains = {}
        for doubt, draw in self._draws.items():
            if draw.min() == draw.max():
                continue
            joint = np.bincount(draw * outcomes + self._winners + 1, minlength=(draw.max() + 1) * outcomes)
            joint = joint.reshape(-1, outcomes)
            agreement = np.sum(joint**2 / np.maximum(joint.sum(axis=1, keepdims=True), 1)) / TRIALS
            gains[doubt] = float(agreement) - before
        ranked = sorted(gains, key=lambda doubt: -gains[doubt])
        return ranked[:1] + [doubt for doubt in ranked[1:] if gains[doubt] > 0.005]
