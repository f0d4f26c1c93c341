"""A roll is stored with its players' ids and their names at the time, and is shown with the names of today."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from pydantic import Field

from station.games import RuleError
from station.table.records import Frozen, Roll

SIDE = re.compile(r"\b([Ss])ide ([AB])( and B)?\b")


class Names(Frozen):
    """What renames have done. It outlasts the players, whose rolls stay in the history."""

    today: dict[int, str] = Field(default={})  # of each player who has been renamed
    first_bearers: dict[str, int] = Field(default={})  # who first gave up each name, for rolls that have no ids

    def renamed(self, player_id: int, old: str, new: str) -> "Names":
        return Names(
            today=self.today | {player_id: new}, first_bearers={old.casefold(): player_id} | self.first_bearers
        )

    def of(self, name: str | None, player_id: int | None) -> tuple[str | None, int | None]:
        """Today's name, and the id if it is known, of one who was stored so."""
        if name is None:
            return None, None
        player_id = player_id or self.first_bearers.get(name.casefold())
        return self.today.get(player_id or 0, name), player_id

    def on(self, roll: Roll) -> Roll:
        """The roll with today's `player` and `opponent`."""
        stored = (roll.player, roll.player_id, roll.opponent, roll.opponent_id)
        now = (*self.of(*stored[:2]), *self.of(*stored[2:]))
        fields = ("player", "player_id", "opponent", "opponent_id")
        return roll if now == stored else roll.model_copy(update=dict(zip(fields, now, strict=True)))

    def shown(self, roll: Roll) -> Roll:
        """The roll as it leaves the station: the rules' words have the names too."""
        roll = self.on(roll)
        if roll.game == "dice" or not (roll.player or roll.opponent):  # a notation's labels are its author's text
            return roll
        summary, *working = (named(line, roll.player, roll.opponent) for line in (roll.summary, *roll.working))
        return roll.model_copy(update={"summary": summary, "working": tuple(working)})


def named(text: str, player: str | None, opponent: str | None) -> str:
    """The rules speak of sides A and B; the table knows who they are."""

    def name(found: re.Match[str]) -> str:
        other = "The other side" if found[1] == "S" else "the other side"
        first = (player if found[2] == "A" else opponent) or other
        return f"{first} and {opponent or 'the other side'}" if found[3] else first

    return SIDE.sub(name, text) if player or opponent else text


class Sided(Protocol):
    @property
    def player(self) -> str | None: ...

    @property
    def opponent(self) -> str | None: ...


@contextmanager
def naming_sides(roll: Sided) -> Iterator[None]:
    """Whatever the rules refuse in here, they refuse with the players' names."""
    try:
        yield
    except RuleError as error:
        if not SIDE.search(str(error)):
            raise
        raise RuleError(named(str(error), roll.player, roll.opponent)) from error
