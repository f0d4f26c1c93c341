"""What browsers keep at the station, since Safari clears their own storage after a week with no visit."""

import logging
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, JsonValue, ValidationError

from calibration.storage import set_aside, write_atomically
from station.errors import describe
from station.runtime.backups import KEPT

SEATS_KEPT = 500  # the devices that chose longest ago go first

Name = Annotated[str, Field(max_length=200)]

log = logging.getLogger(__name__)


class Saved(BaseModel):
    """The same on every device, so that the game master may change phones."""

    asks: list[dict[str, JsonValue]] | None = Field(default=None, max_length=50, description="The saved requests.")
    thrower: Name | None = Field(default=None, description="The player whose dice the game master throws.")


class Kept(Saved):
    player: Name | None = Field(default=None, description="This device's seat.")


class _Stored(BaseModel):
    format: Literal[1] = 1
    saved: Saved = Saved()
    seats: dict[str, str | None] = {}  # by device


class KeptStore:
    """One thread at a time."""

    def __init__(self, folder: Path) -> None:
        self._path, self._stored = folder / KEPT, _Stored()
        try:
            self._stored = _Stored.model_validate_json(self._path.read_bytes())
        except FileNotFoundError:
            pass
        except (OSError, ValidationError):
            log.warning("seats and saved requests cannot be read; their file is kept as %s", set_aside(self._path))

    def of(self, device: str) -> Kept:
        return Kept(**dict(self._stored.saved), player=self._stored.seats.get(device))

    def change(self, device: str, changes: Kept) -> None:
        """Only the fields that were given."""
        given, seats = changes.model_dump(exclude_unset=True), self._stored.seats
        if "player" in given:
            others = [each for each in seats.items() if each[0] != device]
            seats = dict([*others, (device, given.pop("player"))][-SEATS_KEPT:])
        stored = _Stored(saved=self._stored.saved.model_copy(update=given), seats=seats)
        if stored == self._stored:
            return
        self._stored = stored
        try:
            write_atomically(self._path, stored.model_dump_json().encode())
        except ValueError as error:
            log.warning("seats and saved requests last only until the next start: %s", describe(error))
