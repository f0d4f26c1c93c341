"""A roll is stored with its characters' ids and their names at the time, and is shown with the names of today."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from station.games import RuleError
from station.table.model.state import TableState
from station.table.model.wanted import Purpose
from station.table.records import Roll

SIDE = re.compile(r"\b([Ss])ide ([AB])( and B)?\b")


def shown(state: TableState, roll: Roll) -> Roll:
    """The roll as it leaves the station: the rules' words have the names too."""
    player, opponent = state.name(roll.player_id) or roll.player, state.name(roll.opponent_id) or roll.opponent
    creature = state.name(roll.creature_id) or roll.creature
    if not (player or opponent or creature):
        return roll
    lines = [roll.summary, *roll.working]
    if roll.game != "dice":  # a notation's labels are its author's text
        lines = [named(line, player or creature, opponent) for line in lines]
    return roll.but(player=player, opponent=opponent, creature=creature, summary=lines[0], working=tuple(lines[1:]))


def named(text: str, player: str | None, opponent: str | None) -> str:
    """The rules speak of sides A and B; the table knows who they are."""

    def name(found: re.Match[str]) -> str:
        other = "The other side" if found[1] == "S" else "the other side"
        first = (player if found[2] == "A" else opponent) or other
        return f"{first} and {opponent or 'the other side'}" if found[3] else first

    return SIDE.sub(name, text) if player or opponent else text


def with_names(state: TableState, sides: Purpose, text: str) -> str:
    return text if sides.game == "dice" else named(text, state.name(sides.by), state.name(sides.against))


@contextmanager
def naming_sides(state: TableState, sides: Purpose) -> Iterator[None]:
    """Whatever the rules refuse in here, they refuse with the characters' names."""
    try:
        yield
    except RuleError as error:
        raise RuleError(with_names(state, sides, str(error))) from error
