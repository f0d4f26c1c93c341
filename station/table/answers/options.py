"""A question of the table's, and the options that answer it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from station.table.model.audience import Audience
from station.table.model.transaction import Transaction
from station.table.model.wanted import Landed
from station.table.records import BowlDraft, Box, Photo


@dataclass(frozen=True)
class Option:
    label: str
    reply: str
    act: Callable[[Transaction], None]


@dataclass(frozen=True)
class OpenQuestion:
    id: int
    type: str
    text: str
    options: Sequence[Option]
    more: Sequence[Option] = ()
    by: int | None = None
    reason: str | None = None
    photo: Photo | None = None
    box: Box | None = None
    dice: Sequence[Landed] = ()
    point: tuple[float, float] | None = None
    sphere: dict[str, Any] | None = None
    audience: Audience = Audience.PUBLIC
    draft: BowlDraft | None = None
    otherwise: Callable[[dict[str, Any], Transaction], None] | None = None  # for a reply that is an object
