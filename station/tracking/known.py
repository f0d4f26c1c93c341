"""The dice that lie in the tray, and the account that each rest gives of them and of the dice read."""

from dataclasses import dataclass
from enum import Enum

from vision.dice.values import Die
from vision.stillness.template_match import Look


@dataclass(frozen=True, eq=False)
class KnownDie:
    """A die of an earlier rest. It keeps its id until it is taken out."""

    id: int
    die: Die  # its box is in the last rest's picture
    look: Look
    hidden: bool = False  # not seen at the last rest
    gone: bool = False  # and reported as taken; it is remembered in case it was only hidden, until bare floor shows


class Role(Enum):
    """Of a die read at a rest."""

    THROWN = "thrown"
    SET_DOWN = "set down"  # or turned over, by hand
    LYING = "lying"  # an old die, though it may have been slid or lifted
    KNOCKED = "knocked"  # an old die that a thrown one turned over
    HELD = "held"


class Fate(Enum):
    """Of a known die."""

    THERE = "there"
    HIDDEN = "hidden"
    GONE = "gone"


@dataclass(frozen=True)
class AccountedDie:
    die: Die
    role: Role
    earlier: KnownDie | None = None  # None for a new die, and for one that was there but had not been read
    disputed: bool = False  # whether it could nearly as well be thrown as old, so that someone must be asked


@dataclass(frozen=True)
class Account:
    """One entry for each die read, and one fate for each die known."""

    entries: tuple[AccountedDie, ...]
    fates: dict[KnownDie, Fate]

    def dice(self, *roles: Role) -> tuple[Die, ...]:
        return tuple(entry.die for entry in self.entries if entry.role in roles)

    @property
    def rival(self) -> tuple[Die, ...] | None:
        """The dice that were thrown if the disputed ones are the other way round; None if there is no dispute."""
        if not any(entry.disputed for entry in self.entries):
            return None
        return tuple(entry.die for entry in self.entries if (entry.role is Role.THROWN) != entry.disputed)
