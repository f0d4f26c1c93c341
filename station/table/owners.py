"""Whose dice are these? Players claim colours, and each die goes to the nearest claim."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from station.table.state import DiceSet, Landed, Player, TableState
from station.table.transaction import Transaction

# Distances are in `_distance`'s units, in which black to white, or red to orange, is about 100.
SAME_SET = 25  # nearer than this, a die belongs to a set even if its colour is given another name
CLEAR_LEAD = 30  # of two sets, a die must be this much nearer to one
TOO_ALIKE = 45
MAX_SETS = 12
GREY = (128, 128, 128)


@dataclass(frozen=True)
class DiceOwner:
    """A player; or nobody in particular; or, if not `known`, someone whose dice have this colour."""

    player: str | None = None
    colour: str | None = None
    known: bool = True

    @property
    def label(self) -> str:
        return self.player or self.colour or "other"


def by_owner(state: TableState, dice: Sequence[Landed]) -> dict[DiceOwner, list[Landed]]:
    groups: dict[DiceOwner, list[Landed]] = {}
    for die in dice:
        groups.setdefault(_owner(state, die), []).append(die)
    return groups


def _owner(state: TableState, die: Landed) -> DiceOwner:
    if die.colour is None or not any(player.colours for player in state.players):
        return DiceOwner(colour=die.colour)
    claims = {player.name: player.colours for player in state.players} | {None: state.shared_colours}
    near = sorted(
        ((distance, name) for name, sets in claims.items() if (distance := _nearest(sets, die)) is not None),
        key=lambda pair: pair[0],
    )
    if not near or (len(near) > 1 and near[1][0] - near[0][0] < CLEAR_LEAD):
        return DiceOwner(colour=die.colour, known=False)
    return DiceOwner(near[0][1], None if near[0][1] else die.colour)


def _nearest(sets: Sequence[DiceSet], die: Landed) -> float | None:
    distances = [(_distance(each.rgb, die.rgb or each.rgb), each.colour) for each in sets]
    fitting = [far for far, colour in distances if colour == die.colour != "other" or (die.rgb and far < SAME_SET)]
    return min(fitting, default=None)


def _distance(first: Sequence[int], second: Sequence[int]) -> float:
    """Brightness counts half, since it changes across the tray and hue does not."""
    red, green, blue = (one - other for one, other in zip(first, second, strict=True))
    return math.hypot((red + green + blue) / 6, red - green, (red + green) / 2 - blue)


def sets_of(dice: Sequence[Landed]) -> list[DiceSet]:
    sets = []
    for colour in dict.fromkeys(die.colour for die in dice if die.colour):
        samples = [die.rgb or GREY for die in dice if die.colour == colour]
        red, green, blue = (round(median(channel)) for channel in zip(*samples, strict=True))
        sets.append(DiceSet(colour=colour, rgb=(red, green, blue)))
    return sets


def claim(tx: Transaction, player: Player, dice: Sequence[Landed]) -> None:
    """Add these dice's colours to a player's, and point out another player's that are too like them."""
    state, claimed = tx.state, sets_of(dice)
    names = [each.colour for each in claimed]
    player.colours = [*(each for each in player.colours if each.colour not in names), *claimed][-MAX_SETS:]
    state.shared_colours = [each for each in state.shared_colours if each.colour not in names]
    tx.say(f"The {' and '.join(names)} dice are {player.name}'s.")
    for mine in claimed:
        for other in state.players:
            for theirs in other.colours if other is not player else ():
                if _distance(mine.rgb, theirs.rgb) < (2 * TOO_ALIKE if mine.colour == theirs.colour else TOO_ALIKE):
                    tx.say(
                        f"{player.name}'s {mine.colour} dice are too like {other.name}'s {theirs.colour} ones, "
                        "so the station may have to ask whose they are. Another set would be better."
                    )


def has_colours(state: TableState, name: str | None) -> bool:
    player = state.player(name)
    return bool(player and player.colours)


def claimed_by(state: TableState, dice: Sequence[Landed], but: Player | None = None) -> list[Player]:
    """The players who have claimed any of these dice's colours."""
    return [player for player in state.players if player is not but and sets_like(player, dice)]


def sets_like(player: Player, dice: Sequence[Landed]) -> list[DiceSet]:
    return [each for each in player.colours if any(_nearest([each], die) is not None for die in dice)]
