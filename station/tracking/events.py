"""What the watcher is told to expect, and what it reports. Importing this loads no OpenCV."""

from dataclasses import dataclass, field
from typing import Any

from station.table.inputs import Awaited, Knock, Place, ThrownDice, WantedDice
from vision.dice.values import DiceHints, Die
from vision.pixels import Image

__all__ = ["Awaited", "Knock", "Place", "WantedDice"]  # the table's, passed on


@dataclass(frozen=True, eq=False)
class TrayThrow(ThrownDice):
    """A throw as the table takes it, with the pictures and hints that it was read from."""

    frame: int  # at which it was decided
    time_s: float  # of that frame, by the source's clock
    image: Image = field(repr=False)  # what was read; every box is in its pixels
    gone: tuple[int, ...] = ()  # ids of dice that were taken out since the last event, perhaps to be thrown again
    hints: DiceHints = field(default_factory=DiceHints, repr=False)
    before: Image | None = field(default=None, repr=False)  # the tray at its previous rest
    ms: float = 0.0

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
            "left_tray": self.left_tray,
            "tumbled": self.tumbled,
            "rival": None if self.rival is None else [die.to_json() for die in self.rival],
        }


@dataclass(frozen=True)
class Taken:
    """Dice have left the tray, and none has landed."""

    gone: tuple[int, ...]


@dataclass(frozen=True)
class Settling:
    """New dice have been read, and count if they keep still. It stands until the next, which may have none."""

    dice: tuple[Die, ...]
    tumbled: bool = False


@dataclass(frozen=True)
class SetDown:
    """Dice were set down or turned over by hand, and count only if someone says so. It stands as `Settling` does."""

    ids: tuple[int, ...]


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


Event = TrayThrow | Settling | SetDown | Taken | BowlRest | Notice
