"""One throw's or one command's work on a copy of the table. If it is refused, the copy is thrown away."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Protocol

from station.table.counter_log import CounterLog, EntryLookup
from station.table.names import Names
from station.table.records import Box, Roll, RolledDie
from station.table.refusal import FORBIDDEN, UNKNOWN, UNTIMELY, Refusal
from station.table.state import PendingRoll, TableState

EVENING_ENDS = timedelta(hours=6)
TEACHING_DOUBTS = (None, "unclear", "logo", "another kind")  # a tilted, cut or blurred face would teach the wrong look


class RollLookup(EntryLookup, Protocol):
    """What the table asks of the history."""

    def next_id(self) -> int: ...

    def find(self, roll_id: int, revision: int | None = None) -> Roll | None: ...

    def latest(self) -> Roll | None: ...

    def latest_of(self, player: str | None, names: Names) -> Roll | None: ...


@dataclass(frozen=True)
class Stamp:
    """Where and when. `time` is local, with its offset."""

    station: str
    time: datetime
    clock_synced: bool | None = None

    @property
    def evening(self) -> str:
        return (self.time - EVENING_ENDS).date().isoformat()


@dataclass(frozen=True)
class ConfirmedFace:
    """A person has said what a die in a photo shows."""

    photo: str
    box: Box
    kind: str
    value: int
    source: str  # "correction" or "question"


@dataclass
class Transaction:
    state: TableState
    history: RollLookup
    stamp: Stamp
    odds: Callable[[PendingRoll], dict[str, Any] | None] = lambda play: None
    rolls: list[Roll] = field(default_factory=list)  # the revisions that it has made
    confirmed: list[ConfirmedFace] = field(default_factory=list)
    relearned: list[str] = field(default_factory=list)
    public: bool = False  # it is a command from someone without the game master's key
    secret_dice: bool = False  # it releases dice that were held in secret

    def __post_init__(self) -> None:
        self.counter_log = CounterLog(self.history)
        self.state.changed_from = self.state.counter

    def guard(self, secret: bool, action: str = "change a secret roll") -> None:
        if secret and self.public:
            raise Refusal(f"only the game master may {action}; that needs the key from the Setup page", FORBIDDEN)

    def next_id(self) -> int:
        return max([self.history.next_id(), *(roll.id + 1 for roll in self.rolls)])

    def roll(self, roll_id: int | None) -> Roll:
        """That roll's newest revision, or with no id the last roll's. It must not have been undone."""
        if roll_id is None:
            last = self.history.latest()
            if last is None:
                raise Refusal("there is no roll yet", UNTIMELY)
            self.guard(last.secret)
            return self.state.names.on(last)
        found = self.newest(roll_id)
        if found is None:
            raise Refusal(f"there is no roll {roll_id}", UNKNOWN)
        self.guard(found.secret, f"change roll {roll_id}, which is secret")
        if found.status == "void":
            raise Refusal(f"roll {roll_id} was undone; restore it first", UNTIMELY)
        return found

    def newest(self, roll_id: int) -> Roll | None:
        """That roll's newest revision, whatever its status, with today's names."""
        found = next((roll for roll in reversed(self.rolls) if roll.id == roll_id), None) or self.history.find(roll_id)
        return found and self.state.names.on(found)

    def revision(self, roll_id: int, number: int) -> Roll:
        found = self.history.find(roll_id, number)
        if found is None:
            raise Refusal(f"roll {roll_id} has no revision {number}", UNKNOWN)
        return self.state.names.on(found)

    def earlier(self, roll: Roll) -> Iterator[Roll]:
        """The revisions before this one, newest first."""
        return filter(None, (self.history.find(roll.id, number) for number in range(roll.revision - 1, 0, -1)))

    def last_resolved(self, roll: Roll) -> Roll | None:
        return next((each for each in self.earlier(roll) if each.status == "resolved"), None)

    def say(self, notice: str) -> None:
        if notice not in self.state.notices:
            self.state.notices.append(notice)

    def confirm(self, die: RolledDie, kind: str, value: int, source: str) -> None:
        if die.photo and die.box and die.doubt in TEACHING_DOUBTS:
            self.confirmed.append(ConfirmedFace(die.photo, die.box, kind, value, source))
