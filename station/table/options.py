"""A question of the table's, and the options that answer it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from station.table.records import BowlDraft, Box, Photo
from station.table.state import Landed
from station.table.transaction import Transaction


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
    player: str | None = None
    reason: str | None = None
    photo: Photo | None = None
    box: Box | None = None
    dice: Sequence[Landed] = ()
    point: tuple[float, float] | None = None
    sphere: dict[str, Any] | None = None
    secret: bool = False
    draft: BowlDraft | None = None
