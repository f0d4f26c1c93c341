"""What the table tells the watcher, and what the watcher tells the table. Importing this loads no OpenCV."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from vision.dice.values import DiceHints, Die
from vision.pixels import Box, Image


class Place(StrEnum):
    TRAY = "tray"
    BOWL = "bowl"


@dataclass(frozen=True)
class Wanted:
    """Some dice that a check awaits."""

    kind: str
    count: int
    colour: str | None = None


@dataclass(frozen=True)
class Awaited:
    """What the running check needs next. The default is any dice."""

    place: Place = Place.TRAY
    dice: tuple[Wanted, ...] = ()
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


@dataclass(frozen=True, eq=False)
class Throw:
    """One or more dice have come to rest. A die keeps its id for as long as it lies in the tray, even if slid."""

    frame: int  # at which it was decided
    time_s: float  # of that frame, by the source's clock
    image: Image = field(repr=False)  # what was read; every box is in its pixels
    dice: tuple[Die, ...]  # only those just thrown; never empty
    ids: tuple[int, ...] = ()  # one for each of `dice`
    lying: tuple[Die, ...] = ()  # left from before, and no part of this throw
    knocked: tuple[Knock, ...] = ()
    gone: tuple[int, ...] = ()  # ids of dice that were taken out since the last event, perhaps to be thrown again
    unexplained: tuple[Box, ...] = ()  # something landed here, and it was not read as a die
    again: bool = False  # asked for by `read_again`
    hints: DiceHints = field(default_factory=DiceHints, repr=False)
    before: Image | None = field(default=None, repr=False)  # the tray at its previous rest
    ms: float = 0.0

    @property
    def sure(self) -> bool:
        return not self.unexplained and all(die.sure for die in self.dice)

    def to_json(self) -> dict[str, Any]:
        return {
            "frame": self.frame,
            "time_s": round(self.time_s, 3),
            "sure": self.sure,
            "ms": round(self.ms, 2),
            "dice": [die.to_json() for die in self.dice],
            "lying": [die.to_json() for die in self.lying],
            "knocked": [{"was": knock.was.to_json(), "now": knock.now.to_json()} for knock in self.knocked],
            "unexplained": [list(box) for box in self.unexplained],
        }


@dataclass(frozen=True)
class Taken:
    """Dice have left the tray, and none has landed."""

    gone: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class BowlRest:
    """What is in the bowl has changed and come to rest, with no hand in view. The caller reads the spheres."""

    frame: int
    time_s: float
    image: Image = field(repr=False)
    again: bool = False
    before: Image | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Notice:
    """Something for people to know. It stands until a notice of the same code has no text."""

    code: str  # "light" or "unreadable"
    text: str | None


Event = Throw | Taken | BowlRest | Notice
