"""One die as this rest shows it, and one as the last rest showed it, each with its place through the trail."""

import math
from functools import cached_property

from station.tracking.known import KnownDie
from station.tracking.snapshots import Snapshot
from vision.dice.values import Die
from vision.stillness.template_match import Look, middle
from vision.stillness.trail import Place, Trail

SAME_LOOK = 0.85
IDENTICAL_LOOK = 0.96  # overrules a reader that is sure of two different faces
SAME_PLACE, NUDGE = 0.13, 1.0  # in die sizes


class SeenDie:
    """A die that was read at this rest."""

    def __init__(self, die: Die, now: Snapshot, before: Snapshot, trail: Trail) -> None:
        self.die, self.small = die, now.small(die.box)
        self._now, self._before, self._trail = now, before, trail

    @cached_property
    def place(self) -> Place:
        return self._trail.place(self.small, self._trail.last)

    @property
    def came_s(self) -> float:
        return float(self._trail.times_s[self.place.came])

    @cached_property
    def stirred(self) -> bool:
        return self._trail.stirred(self.small)

    @cached_property
    def rolled(self) -> bool:
        return self.stirred and self.place.rolled

    @cached_property
    def likeness_before(self) -> float:
        """High if the last rest's picture shows it just as it lies now, read or not."""
        look, places = (
            Look.of(self._now.image, self.die.box),
            {self._before.carry(self.die.box, self._now), self.die.box},
        )
        return max(look.likeness(self._before.image, middle(place)) for place in places)


class EarlierDie:
    """A die that was known at the last rest."""

    def __init__(self, known: KnownDie, now: Snapshot, before: Snapshot, trail: Trail) -> None:
        self.known, self.die, self.small = known, known.die, before.small(known.die.box)
        self._now, self._trail = now, trail
        # A camera's move is not always told rightly from a lone die's, so either place will do.
        self._places = self.die.centre, middle(now.carry(self.die.box, before))

    @cached_property
    def place(self) -> Place:
        return self._trail.place(self.small, self._trail.first)

    def distance(self, seen: SeenDie) -> float:
        """In die sizes."""
        return min(math.dist(place, seen.die.centre) for place in self._places) / max(*self.die.box[2:], 1)

    def likeness(self, seen: SeenDie) -> float:
        """High only if it shows the same face, turned the same way."""
        return self.known.look.likeness(self._now.image, seen.die.centre)

    def is_unmoved(self, seen: SeenDie) -> bool:
        distance = self.distance(seen)
        if distance > 3 * SAME_PLACE:
            return distance < NUDGE and self._was_nudged(seen)
        if not seen.stirred and not self.known.hidden:
            return True
        sure = seen.die.sure and self.die.sure
        if distance > SAME_PLACE and sure:  # the box of a die that is half hidden or blurred is less exact
            return False
        if seen.rolled and seen.place.last_empty:  # its place was seen bare, and then it was seen to roll there
            return False
        return self.likeness(seen) >= (IDENTICAL_LOOK if sure and not same_face(seen.die, self.die) else SAME_LOOK)

    def _was_nudged(self, seen: SeenDie) -> bool:
        """It has kept its face and its very turn, and was never seen to be away."""
        alike = same_face(seen.die, self.die) and self.likeness(seen) >= IDENTICAL_LOOK
        return alike and not self.known.hidden and not (self.place.empty & seen.place.empty).any()


def same_face(one: Die, other: Die) -> bool:
    return (one.kind, one.value) == (other.kind, other.value)
