"""A character is a player or a creature. Everything else on the table refers to one by its id."""

from typing import Any

from station.games.presets import name_key
from station.table.model.audience import Record
from station.table.records import Frozen

TABLE = 0  # the character that holds the dice and counters which are nobody's


class DiceSet(Frozen):
    colour: str
    rgb: tuple[int, int, int]


class Character(Record):
    """One who leaves is only unseated, since their rolls stay in the history and they may be put back."""

    kind = "characters"
    sets = ("colours", "former_names")

    name: str
    former_names: tuple[str, ...] = ()  # which still mean this character, until someone else takes one
    creature: bool = False
    seated: bool = True
    passing: bool = False  # a creature that came with a request, and leaves with its last board
    away: bool = False
    colours: tuple[DiceSet, ...] = ()
    advantage: str | None = None  # or disadvantage, for their next roll that can have it
    claiming: int = 0  # when they asked to claim the colours of a throw
    game: str | None = None  # the table's: the game being played, whose counters are shown

    @property
    def present(self) -> bool:
        return self.seated and not self.away


class Precedence(Record):
    """What orders a character among those whose dice cannot be told apart."""

    kind = "precedence"

    next_at: int = 0  # when they said "I'm next"
    rolled_at: int = 0


class Preset(Frozen):
    name: str
    game: str
    check: str
    params: dict[str, Any]
    against: int | None = None
    throws: int = 1


class Presets(Record):
    """One character's."""

    kind = "presets"
    sets = ("saved",)

    saved: tuple[Preset, ...] = ()

    def called(self, name: str) -> Preset | None:
        return next((each for each in reversed(self.saved) if name_key(each.name) == name_key(name)), None)
