"""What the table awaits from a camera, and what it takes from one."""

from dataclasses import dataclass
from enum import StrEnum

from vision.dice.values import Die
from vision.pixels import Box


class Place(StrEnum):
    TRAY = "tray"
    BOWL = "bowl"


@dataclass(frozen=True)
class WantedDice:
    """Some dice that a check awaits."""

    kind: str
    count: int
    colour: str | None = None


@dataclass(frozen=True)
class Awaited:
    """What the running check needs next. The default is any dice."""

    place: Place = Place.TRAY
    dice: tuple[WantedDice, ...] = ()
    spheres: tuple[int, ...] = ()  # how many each side rolls; only the demo uses it

    @property
    def kinds(self) -> frozenset[str]:
        return frozenset(wanted.kind for wanted in self.dice)

    @property
    def count(self) -> int:
        return sum(wanted.count for wanted in self.dice)


@dataclass(frozen=True)
class Knock:
    """A die that was lying in the tray until a thrown die turned it over."""

    id: int
    was: Die
    now: Die

    @property
    def note(self) -> str:
        now = f" to {self.now.value}" if self.now.sure else ""
        return f"A {self.was.kind} was knocked from {self.was.value}{now}. It counts as it first fell."


@dataclass(frozen=True, eq=False, kw_only=True)
class ThrownDice:
    """One or more dice have come to rest. A die keeps its id for as long as it lies in the tray, even if slid."""

    dice: tuple[Die, ...]  # only those just thrown; never empty
    ids: tuple[int, ...] = ()  # one for each of `dice`
    lying: tuple[Die, ...] = ()  # left from before, and no part of this throw
    knocked: tuple[Knock, ...] = ()
    unexplained: tuple[Box, ...] = ()  # something landed here, and it was not read as a die
    rival: tuple[Die, ...] | None = None  # what was thrown if an old die has been mistaken, when that is a close call
    again: bool = False  # a second look that someone asked for
    lying_ids: tuple[int, ...] = ()  # one for each of `lying`
    tumbled: bool = False  # every die was seen to tumble, so none can be a secret one come back
    left_tray: int = 0  # how many of the last `unexplained` places are where a die was seen to roll out
    placed: bool = False  # they were set down by hand, and someone asked to count them

    @property
    def sure(self) -> bool:
        return not self.unexplained and self.rival is None and all(die.sure for die in self.dice)
