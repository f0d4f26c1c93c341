"""One throw's or one command's work on a copy of the table. If it is refused, the copy is thrown away.

Every change to a record, a roll or the counters passes through here. So this is the one place that keeps the public
from what is secret, and that notes each step for undo.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple, Protocol, TypeVar

from station.table.model.audience import Audience, Record
from station.table.model.characters import Character
from station.table.model.counters import CounterLog, Edit, EntryLookup
from station.table.model.state import Notice, TableState
from station.table.model.steps import Change, Step, called
from station.table.model.wanted import Play
from station.table.records import Box, Roll, RolledDie
from station.table.refusal import FORBIDDEN, UNKNOWN, UNTIMELY, Refusal

EVENING_ENDS = timedelta(hours=6)
TEACHING_DOUBTS = (None, "unclear", "logo", "another kind")  # a tilted, cut or blurred face would teach the wrong look
STEPS_KEPT, UNDONE_KEPT = 200, 30
IDS_PER_STEP = 1000  # each step begins a new block, or the gaps between ids would tell what a secret roll called for

Kept = TypeVar("Kept", bound=Record)


class RollLookup(EntryLookup, Protocol):
    """What the table asks of the history."""

    def next_id(self) -> int: ...

    def next_revision(self, roll: Roll) -> int: ...

    def find(self, roll_id: int, revision: int | None = None) -> Roll | None: ...

    def before(self, roll: Roll) -> Roll | None:
        """The revision before this one."""

    def latest(self) -> Roll | None: ...

    def latest_of(self, character_id: int | None) -> Roll | None: ...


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
    name: str | None = None


class Revised(NamedTuple):
    before: Roll | None
    after: Roll


class Edited(NamedTuple):
    edit: Edit
    made: bool  # or else withdrawn


@dataclass
class Transaction:
    state: TableState
    history: RollLookup
    stamp: Stamp
    odds: Callable[[Play], dict[str, Any] | None] = lambda play: None
    actor: Audience = Audience.GAME_MASTER  # the camera's throws are as trusted
    rolls: list[Roll] = field(default_factory=list)  # the revisions that it has made
    written: set[tuple[str, int]] = field(default_factory=set)  # what must be stored, by kind and id
    confirmed: list[ConfirmedFace] = field(default_factory=list)
    relearned: list[str] = field(default_factory=list)
    step: Step = field(init=False)  # the one under way

    def __post_init__(self) -> None:
        self.state = replace(self.state, notices=(), changed_from=self.state.clock)
        self.backlog = self.state.behind
        self.counter_log = CounterLog(self.history)
        self._journal: list[Change | Revised | Edited] = []
        self._said: list[str] = []
        self._begin("throw")

    # The audience

    def guard(self, audience: Audience, action: str = "change a secret roll") -> None:
        """Refuse the public what is secret. The step that is under way inherits the audience."""
        if not self.actor.sees(audience):
            raise Refusal(f"only the game master may {action}; that needs the key from the Setup page", FORBIDDEN)
        if audience is Audience.GAME_MASTER:
            self.step = self.step.but(audience=audience)

    def sees(self, record: Record) -> bool:
        return self.actor.sees(record.audience)

    @contextmanager
    def blind(self, secret: bool) -> Iterator[None]:
        """A player's throw for a secret roll is taken as the camera's would be, and no refusal gives a reason."""
        actor = self.actor
        if not secret or actor is Audience.GAME_MASTER:
            yield
            return
        self.actor = Audience.GAME_MASTER
        try:
            yield
        except ValueError as error:
            raise Refusal("that does not fit the secret roll; ask the game master what to throw") from error
        finally:
            self.actor = actor

    # Records

    def number(self) -> int:
        self.state.clock += 1
        return self.state.clock

    def put(self, record: Kept) -> Kept:
        self._change(record.kind, record.id, record)
        return record

    def remove(self, *records: Record) -> None:
        for record in records:
            self._change(record.kind, record.id, None)

    def drop(self, what: str, whose: int | None, *records: Record) -> None:
        """Remove them, and offer to put them back."""
        with self.losing(what, whose):
            self.remove(*records)

    def store(self, kind: str, key: int, value: Any) -> None:
        """Outside any step. None removes it."""
        old = getattr(self.state, kind)
        new = {**old, key: value}
        if value is None:
            del new[key]
        elif key not in old and old and key < next(reversed(old)):
            new = dict(sorted(new.items()))
        setattr(self.state, kind, new)
        self.written.add((kind, key))

    def _change(self, kind: str, key: int, after: Record | None) -> None:
        before = getattr(self.state, kind).get(key)
        if before != after:
            for record in filter(None, (before, after)):
                self.guard(record.audience)
            if isinstance(before, Character) and isinstance(after, Character) and before.present > after.present:
                for wanted in self.state.wanted.values():  # whose dice would be taken for a public roll
                    if wanted.owed and wanted.by == key:
                        self.guard(wanted.audience, f"excuse {before.name} from a secret roll")
            self._journal.append(Change.model_construct(kind=kind, id=key, before=before, after=after))
            self.store(kind, key, after)

    def edited(self, edit: Edit, made: bool) -> None:
        self._journal.append(Edited(edit, made))

    # Rolls

    def next_id(self) -> int:
        return max([self.history.next_id(), *(roll.id + 1 for roll in self.rolls)])

    def add(self, roll: Roll, before: Roll | None = None) -> Roll:
        """A new roll, or the next revision of one. What only follows from the counters is no part of the step."""
        self.guard(Audience.of(roll.secret or bool(before and before.secret)))
        self.rolls.append(roll := roll.but(revision=self.history.next_revision(before)) if before else roll)
        if roll.change != "followed":
            self._journal.append(Revised(before, roll))
        return roll

    def newest(self, roll_id: int) -> Roll | None:
        """That roll's newest revision, whatever its status and audience."""
        return next((roll for roll in reversed(self.rolls) if roll.id == roll_id), None) or self.history.find(roll_id)

    def roll(self, roll_id: int | None, or_void: bool = False) -> Roll:
        """One that is to be changed: by default the last."""
        found = self.history.latest() if roll_id is None else self.newest(roll_id)
        if found is None and roll_id is None:
            raise Refusal("there is no roll yet", UNTIMELY)
        if found is None:
            raise Refusal(f"there is no roll {roll_id}", UNKNOWN)
        self.guard(Audience.of(found.secret), f"change roll {found.id}, which is secret")
        if found.status == "void" and not or_void:
            raise Refusal(f"roll {roll_id} was undone; restore it first", UNTIMELY)
        return found

    def earlier(self, roll: Roll) -> Iterator[Roll]:
        """The revisions before this one, newest first."""
        while found := self.history.before(roll):
            yield (roll := found)

    def say(self, notice: str) -> None:
        """To the audience of the step that is under way."""
        self._said.append(notice)

    def confirm(self, die: RolledDie, source: str) -> None:
        if die.photo and die.box and die.doubt in TEACHING_DOUBTS:
            self.confirmed.append(ConfirmedFace(die.photo, die.box, die.kind, die.value, source, die.face))

    # Steps

    def describe(self, what: str | None = None, *whose: int | None) -> None:
        """Say what the step under way is, or whose. A step that makes or changes a roll is named for it."""
        everyone = dict.fromkeys(filter(None, (*self.step.whose, *whose)))
        self.step = self.step.but(what=what or self.step.what, whose=tuple(everyone))

    def replay(self, step: Step, undone: bool) -> None:
        """What follows takes back this step, or does it again, and takes its place in the log."""
        self.guard(step.audience, "undo a secret roll" if undone else "put back something secret")
        self.store("steps", step.id, None)
        self.step, self.replaying = step.but(undone=undone, cause=None, taught=None), True

    @contextmanager
    def losing(self, what: str, whose: int | None, audience: Audience = Audience.PUBLIC) -> Iterator[None]:
        """What is changed in here can be put back by itself, without undoing the rest of the step."""
        start = len(self._journal)
        yield
        lost = Step(
            id=0, audience=audience, what=what, whose=(whose,) if whose else (), undone=True, cause=self.step.id
        )
        if found := self._summed(lost, self._journal[start:]):
            self.log(found.but(id=self.number()))

    def end_step(self) -> None:
        """And begin the next."""
        step = self.step
        revised = [each for each in self._journal if isinstance(each, Revised)]
        if revised and not self.replaying:
            made = [each.after for each in revised if each.before is None]
            sides = [side for each in revised for roll in each if roll for side in (roll.by, roll.opponent_id)]
            what = called(*made) if made else f"change to {called(revised[0].after)}"
            step = step.but(what=what, whose=tuple(dict.fromkeys(filter(None, sides))))
        if found := self._summed(step, self._journal):
            self.log(found)
        said = (Notice(text, step.audience) for text in self._said)
        self.state.notices = tuple(dict.fromkeys([*self.state.notices, *said]))
        self._journal, self._said = [], []
        self._begin(self.step.what)

    def settle_quietly(self, notices: Iterable[Notice]) -> None:
        """End what no person did, and no undo is to take back."""
        self.state.notices = tuple(dict.fromkeys([*notices, *map(Notice, self._said)]))
        self.state.changed_from = self.state.clock
        self._journal, self._said = [], []

    def log(self, step: Step) -> None:
        self.store("steps", step.id, step.but(at=self.number(), time=self.stamp.time.isoformat(timespec="seconds")))
        alike = [each for each in self.state.steps.values() if each.undone == step.undone]
        if len(alike) > (UNDONE_KEPT if step.undone else STEPS_KEPT):
            self.store("steps", min(alike, key=lambda each: each.at).id, None)

    def _begin(self, what: str) -> None:
        self.state.clock += IDS_PER_STEP - self.state.clock % IDS_PER_STEP
        self.step, self.replaying = Step(id=self.state.clock, what=what), False

    @staticmethod
    def _summed(step: Step, journal: list[Change | Revised | Edited]) -> Step | None:
        """The step with the net effect of these changes; turned round if it is undone, since they took it back."""
        changes: dict[tuple[str, int], Change] = {}
        rolls: dict[int, tuple[int, int]] = {}
        secret = step.secret
        for each in journal:
            if isinstance(each, Change):
                changes[each.kind, each.id] = changes.get((each.kind, each.id), each).but(after=each.after)
                secret |= any(record.secret for record in (each.before, each.after) if record)
            elif isinstance(each, Revised):
                first = rolls.get(each.after.id, (each.before.revision if each.before else 0,))[0]
                rolls[each.after.id], secret = (first, each.after.revision), secret or each.after.secret
        edits = [each for each in journal if isinstance(each, Edited)]
        step = step.but(
            audience=Audience.of(secret),
            changes=tuple(each for each in changes.values() if each.before != each.after),
            rolls=rolls,
            edits_made=tuple(each.edit for each in edits if each.made),
            edits_withdrawn=tuple(each.edit for each in edits if not each.made),
        )
        return (step.inverted() if step.undone else step) if step.changes or rolls or edits else None
