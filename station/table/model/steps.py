"""A step is one thing that a person did, kept as what it changed. Undo and putting back replay it, either way."""

from typing import Any

from pydantic import Field, SerializeAsAny, ValidationInfo, field_validator

from station.games import words
from station.table.model.audience import Record
from station.table.model.characters import Character, Precedence, Presets
from station.table.model.counters import Edit
from station.table.model.wanted import Held, Play, Request, Wanted
from station.table.records import Frozen, Roll

RECORDS = {model.kind: model for model in (Character, Precedence, Presets, Wanted, Play, Held, Request)}


def called(*rolls: Roll) -> str:
    """As a step names them. A plain roll has only its total to be known by."""
    first = rolls[0]
    if len(rolls) > 1:
        return f"rolls {words.listed(roll.id for roll in rolls)}" + (f" ({first.label})" if first.label else "")
    about = first.summary if first.plain else first.title.removeprefix(f"{first.creature}: ")
    return f"roll {first.id} ({first.label or about})"


class Change(Frozen):
    kind: str
    id: int
    before: SerializeAsAny[Record] | None
    after: SerializeAsAny[Record] | None

    @field_validator("before", "after", mode="before")
    @classmethod
    def _of_its_kind(cls, value: Any, info: ValidationInfo) -> Any:
        return RECORDS[info.data["kind"]].model_validate(value) if isinstance(value, dict) else value


class Step(Record):
    """One that is `undone` can be put back. So can whatever a step dropped, which is kept as an undone step too."""

    kind = "steps"

    what: str  # it follows "Ann's" or "The"
    whose: tuple[int, ...] = ()
    at: int = 0  # when it was last done or undone
    time: str = ""
    undone: bool = False
    cause: int | None = None  # the step that dropped this
    changes: tuple[Change, ...] = ()
    rolls: dict[int, tuple[int, int]] = Field(default={})  # revisions before and after; 0 is none yet
    edits_made: tuple[Edit, ...] = ()
    edits_withdrawn: tuple[Edit, ...] = ()
    taught: str | None = None  # a forgotten file of the profile, which the teaching service holds until a restart

    def inverted(self) -> "Step":
        return self.but(
            changes=tuple(each.but(before=each.after, after=each.before) for each in self.changes),
            rolls={roll: (after, before) for roll, (before, after) in self.rolls.items()},
            edits_made=self.edits_withdrawn,
            edits_withdrawn=self.edits_made,
        )
