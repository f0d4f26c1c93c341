"""The dice that lie in the tray, each with the id that it keeps until it is taken out."""

import itertools
import statistics
from dataclasses import replace

from station.tracking.rests import Rest
from station.tracking.sorting import Lying
from vision.stillness.template_match import UNCHANGED_LOOK, Look, overlap

MAX_HIDDEN_DICE = 100


class KnownDice:
    def __init__(self) -> None:
        self.dice: list[Lying] = []
        self.size_px: float | None = None  # of those last seen, in the full picture
        self._ids = itertools.count(1)

    def new_id(self) -> int:
        return next(self._ids)

    def remember(self, rest: Rest) -> tuple[dict[int, int], tuple[int, ...]]:
        """Make this rest's dice the known ones. Gives each die's id by its place in the reading, and the ids gone."""
        sorting = rest.sorted
        earlier = {**dict.fromkeys(sorting.thrown), **sorting.lying, **sorting.knocked}
        ids = {index: self.new_id() if old is None else old.id for index, old in earlier.items()}
        seen = []
        for index, old in earlier.items():
            die = sorting.dice[index]
            if old is not None and index in sorting.lying and old.die.sure:  # a later, poorer look changes nothing
                die = replace(old.die, box=die.box)
            seen.append(Lying(ids[index], die, Look.of(rest.image, die.box)))
        hidden, gone = [], []
        for old in sorting.missing:
            taken_over = any(overlap(old.die.box, other.die.box) for other in seen)
            there = not taken_over and old.look.likeness(rest.image, old.die.centre) > UNCHANGED_LOOK
            bare = not there and not rest.hand_in_view and old.look.left_bare_floor(rest.image, old.die.centre)
            if not old.hidden and not there and (bare or rest.thrown):
                gone.append(old.id)
            if not bare and not taken_over:
                hidden.append(replace(old, hidden=old.hidden or old.id in gone))
        self.dice = seen + hidden[:MAX_HIDDEN_DICE]
        if seen:
            self.size_px = statistics.median(max(each.die.box[2:]) for each in seen)
        return ids, tuple(gone)
