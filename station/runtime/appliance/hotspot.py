"""The name and the password of the station's own Wi-Fi. They are made once, and kept in the data folder."""

import contextlib
import logging
import secrets
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError

from calibration.errors import ProfileError
from calibration.storage import write_atomically

FILE_NAME = "hotspot.json"
# None is mistaken for another, needs escaping in a QR code, or is hexadecimal, which a phone would take for bytes.
LETTERS = "ghjkmnpqrstuvwxyz"

log = logging.getLogger(__name__)


class Hotspot(BaseModel, frozen=True):
    format: Literal[1] = 1
    name: str = Field(pattern=r"^[\w -]{1,32}$")
    password: str = Field(pattern=r"^[A-Za-z0-9]{8,63}$", repr=False)

    @classmethod
    def kept_in(cls, folder: Path) -> Self:
        path = folder / FILE_NAME
        with contextlib.suppress(OSError, ValidationError):
            return cls.model_validate_json(path.read_bytes())
        hotspot = cls(name=f"DiceStation-{_letters(4)}", password=_letters(12))
        try:
            write_atomically(path, hotspot.model_dump_json().encode(), private=True)
        except ProfileError as error:
            log.warning("the hotspot's password lasts only until the next start: %s", error)
        return hotspot

    @property
    def code(self) -> str:
        """The text of the QR code by which a phone's camera joins it."""
        return f"WIFI:T:WPA;S:{self.name};P:{self.password};;"


def _letters(count: int) -> str:
    return "".join(secrets.choice(LETTERS) for _ in range(count))
