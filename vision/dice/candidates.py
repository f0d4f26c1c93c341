"""Which of the finder's finds deserve a reading. A glance from the aimer rules most of the false ones out."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from vision.dice.aimer import Aimer, Sighting
from vision.dice.faces import NO_SHAPE
from vision.dice.finder import Find
from vision.pixels import Array, Image

# Evidence for a die is in log odds.
PLAIN_EVIDENCE = 2.0
_WORTH_READING = -2.5
_CLEAR_FIND, _SMALLEST_PX = 0.55, 13
_CLEARER = 0.1  # a place that was ruled out gets another glance if a later look scores it this much higher


def log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-4), 1 - 1e-3)
    return math.log(chance / (1 - chance))


@dataclass(frozen=True, eq=False)
class Candidate:
    sighting: Sighting
    find_score: float

    @cached_property
    def evidence(self) -> float:
        """The finder's and the aimer's."""
        return 2 * log_odds(min(self.find_score, 0.9)) + 0.6 * log_odds(1 - self.sighting.shapes[NO_SHAPE]) - 0.5


def apart(die: Sighting | Find, point_px: Array) -> float:
    """From the die's centre, in its own size."""
    return math.dist(die.centre_px.tolist(), point_px.tolist()) / die.size_px


def usual_size_px(candidates: Iterable[Candidate]) -> float | None:
    plain = sorted(c.sighting.size_px for c in candidates if c.evidence > PLAIN_EVIDENCE)
    return plain[len(plain) // 2] if plain else None


def size_penalty(size_px: float, usual_px: float | None) -> float:
    """Dice in one throw are rarely less than half, or more than twice, the size of the rest."""
    return 0.0 if usual_px is None else min(5 * max(abs(math.log(size_px / usual_px)) - 0.4, 0), 5)


class Gathering:
    """One frame's candidates, over all the looks at it. It remembers what it has ruled out."""

    def __init__(self, aimer: Aimer, frame: Image) -> None:
        self.candidates: list[Candidate] = []
        self._aimer, self._frame = aimer, frame
        self._ruled_out: list[Find] = []

    def add(self, finds: Iterable[Find]) -> None:
        """Keep the finds that the aimer does not rule out. The likeliest must come first."""
        usual_px = usual_size_px(self.candidates)
        for find in finds:
            if find.size_px < _SMALLEST_PX or find.score < _least_score(find, usual_px) or self._knows(find):
                continue
            new = _sighted(self._aimer, self._frame, find)
            if new.evidence < _WORTH_READING:
                self._ruled_out.append(find)
                continue
            twins = [c for c in self.candidates if _same(c.sighting, new.sighting)]
            if all(new.evidence > twin.evidence for twin in twins):
                self.candidates = [old for old in self.candidates if old not in twins] + [new]
                usual_px = usual_size_px(self.candidates)

    def _knows(self, find: Find) -> bool:
        return any(_covers(candidate, find) for candidate in self.candidates) or any(
            _same(old, find) and find.score < old.score + _CLEARER for old in self._ruled_out
        )


def _sighted(aimer: Aimer, frame: Image, find: Find) -> Candidate:
    """A die of the floor's colour is found by its marks, and so too small; the aimer then sees only part of a die."""
    first = Candidate(aimer.sight(frame, find.centre_px, find.size_px), find.score)
    if find.score < _CLEAR_FIND or first.sighting.shapes[NO_SHAPE] < 0.05:
        return first
    wider = Candidate(aimer.sight(frame, find.centre_px, 1.38 * find.size_px), find.score)
    return wider if wider.sighting.shapes[NO_SHAPE] < 0.03 else first


def _same(first: Sighting | Find, second: Sighting | Find) -> bool:
    return 0.75 < second.size_px / first.size_px < 1.33 and apart(first, second.centre_px) < 0.2


def _least_score(find: Find, usual_px: float | None) -> float:
    """A faint find is worth a glance if it is as large as the dice found so far. Many smaller ones are only pips."""
    return 0.28 if usual_px is None else 0.2 + 0.08 * size_penalty(find.size_px, usual_px)


def _covers(candidate: Candidate, find: Find) -> bool:
    """Whether the find is this die again, or one of its pips or numerals."""
    sighting = candidate.sighting
    if candidate.evidence < 1.5 * PLAIN_EVIDENCE or apart(sighting, find.centre_px) > 0.42:
        return False
    inside = find.size_px < 1.5 * sighting.size_px
    return _same(sighting, find) or (inside and find.score < _CLEAR_FIND)
