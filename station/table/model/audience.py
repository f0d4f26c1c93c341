"""Who may know of a thing. Whatever comes of a secret thing has its audience, until a reveal."""

from enum import StrEnum
from typing import ClassVar

from station.table.records import Frozen


class Audience(StrEnum):
    PUBLIC = "public"  # the table's screen, phones, pins and MQTT
    GAME_MASTER = "game master"

    @classmethod
    def of(cls, secret: bool) -> "Audience":
        return cls.GAME_MASTER if secret else cls.PUBLIC

    def sees(self, audience: "Audience") -> bool:
        return self is Audience.GAME_MASTER or audience is Audience.PUBLIC


class Record(Frozen):
    """One thing on the table. `kind` names the field of the state that holds it, by its id."""

    kind: ClassVar[str]
    sets: ClassVar[tuple[str, ...]] = ()  # fields whose items different steps add and remove independently

    id: int
    audience: Audience = Audience.PUBLIC

    @property
    def secret(self) -> bool:
        return self.audience is Audience.GAME_MASTER
