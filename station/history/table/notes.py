"""The table as notes in the history: one for each record, so that a roll writes only what it touches."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import TypeAdapter

from station.errors import StationError
from station.table.model.counters import OpenOffer, Position, Sheet
from station.table.model.state import Notice, TableState
from station.table.model.steps import RECORDS, Step
from station.table.model.tray import SecretThrow, Tray
from station.table.records import Frozen

FORMAT = 3
_MODELS = {**RECORDS, "steps": Step, "sheets": Sheet, "offers": tuple[OpenOffer, ...], "secrets": SecretThrow}
KINDS: dict[str, TypeAdapter[Any]] = {kind: TypeAdapter(model) for kind, model in _MODELS.items()}


class Head(Frozen):
    """The note `table`."""

    format: int = FORMAT
    clock: int = 0
    parts: int = 0  # how many there should be
    tray: Tray = Tray()
    behind: tuple[tuple[Position, int], ...] = ()


def head(state: TableState) -> str:
    count = sum(len(getattr(state, kind)) for kind in KINDS)
    tray = state.tray.but(last_throw=None, bowl_photo=None)  # what happens until the next start will not be seen
    return Head(clock=state.clock, parts=count, tray=tray, behind=state.behind).model_dump_json()


def parts(state: TableState, written: Iterable[tuple[str, int]]) -> dict[str, str | None]:
    """By name. None is for one that has gone."""
    values = ((kind, key, getattr(state, kind).get(key)) for kind, key in written)
    return {
        f"{kind} {key}": value and KINDS[kind].dump_json(value, exclude_defaults=True).decode()
        for kind, key, value in values
    }


def everything(state: TableState) -> set[tuple[str, int]]:
    return {(kind, key) for kind in KINDS for key in getattr(state, kind)}


def format_of(note: str) -> int:
    """Raises ValueError, LookupError or TypeError if the note cannot be read."""
    found = int(json.loads(note)["format"])
    if found > FORMAT:
        raise StationError("the history was written by a newer release of Dice Station; upgrade this one")
    return found


def read(note: str | None, stored: Mapping[str, str]) -> TableState:
    """Whatever can be read of a table of this format, even without its note."""
    top = Head.model_validate_json(note) if note else Head()
    found: dict[str, dict[int, Any]] = {kind: dict(getattr(TableState(), kind)) for kind in KINDS}
    for name, text in stored.items():
        try:
            kind, key = name.split()
            found[kind][int(key)] = KINDS[kind].validate_json(text)
        except (ValueError, KeyError):
            continue
    lost = sum(map(len, found.values())) < top.parts
    in_order: dict[str, Any] = {kind: dict(sorted(values.items())) for kind, values in found.items()}
    return TableState(
        **in_order,
        tray=top.tray,
        behind=top.behind,
        clock=max(top.clock, *(key for values in found.values() for key in values)),
        notices=(Notice("Some of the table's details could not be restored."),) if lost else (),
    )
