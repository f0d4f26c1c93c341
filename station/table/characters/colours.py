"""Whose dice are these? Players claim colours, and each die goes to the nearest claim."""

import math
from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

from station.table import commands
from station.table.characters import seats
from station.table.model.characters import TABLE, Character, DiceSet
from station.table.model.state import TableState
from station.table.model.transaction import Transaction
from station.table.model.wanted import Landed

# Distances are in `_distance`'s units, in which black to white, or red to orange, is about 100.
SAME_SET = 25  # nearer than this, a die belongs to a set even if its colour is given another name
CLEAR_LEAD = 30  # of two sets, a die must be this much nearer to one
TOO_ALIKE = 45
MAX_SETS = 12
GREY = (128, 128, 128)


class Owner(NamedTuple):
    """A player; or nobody in particular; or, if not `known`, someone whose dice have this colour."""

    player: int | None = None
    colour: str | None = None
    known: bool = True

    def label(self, state: TableState) -> str:
        return state.name(self.player) or self.colour or "other"


Groups = dict[Owner, list[Landed]]


def by_owner(state: TableState, dice: Iterable[Landed]) -> Groups:
    groups, claims = Groups(), [each for each in state.players if each.colours]
    for die in dice:
        owner = _owner([*claims, state.characters[TABLE]], die) if claims and die.colour else Owner(colour=die.colour)
        groups.setdefault(owner, []).append(die)
    return groups


def throwers(state: TableState, dice: Iterable[Landed]) -> set[int | None]:
    return {owner.player for owner in by_owner(state, dice)}


def _owner(claims: Sequence[Character], die: Landed) -> Owner:
    near = sorted((distance, each.id) for each in claims if (distance := _nearest(each.colours, die)) is not None)
    if not near or (len(near) > 1 and near[1][0] - near[0][0] < CLEAR_LEAD):
        return Owner(colour=die.colour, known=False)
    return Owner(colour=die.colour) if near[0][1] == TABLE else Owner(near[0][1])


def _nearest(sets: Sequence[DiceSet], die: Landed) -> float | None:
    distances = [(_distance(each.rgb, die.rgb or each.rgb), each.colour) for each in sets]
    fitting = [far for far, colour in distances if colour == die.colour != "other" or (die.rgb and far < SAME_SET)]
    return min(fitting, default=None)


def _distance(first: Sequence[int], second: Sequence[int]) -> float:
    """Brightness counts half, since it changes across the tray and hue does not."""
    red, green, blue = (one - other for one, other in zip(first, second, strict=True))
    return math.hypot((red + green + blue) / 6, red - green, (red + green) / 2 - blue)


def _sets_of(dice: Sequence[Landed]) -> list[DiceSet]:
    sets = []
    for colour in dict.fromkeys(die.colour for die in dice if die.colour):
        samples = [die.rgb or GREY for die in dice if die.colour == colour]
        red, green, blue = (round(median(channel)) for channel in zip(*samples, strict=True))
        sets.append(DiceSet(colour=colour, rgb=(red, green, blue)))
    return sets


def _sets_like(player: Character, dice: Sequence[Landed]) -> list[DiceSet]:
    return [each for each in player.colours if any(_nearest([each], die) is not None for die in dice)]


def claimed_by(state: TableState, dice: Sequence[Landed], but: int | None = None) -> list[Character]:
    """The players who have claimed any of these dice's colours."""
    return [player for player in state.players if player.id != but and _sets_like(player, dice)]


def claim(tx: Transaction, owner: int, dice: Sequence[Landed]) -> None:
    """Add these dice's colours to a player's or the table's, and point out another's that are too like them."""
    state, claimed = tx.state, _sets_of(dice)
    names = [each.colour for each in claimed]
    for holder in dict.fromkeys((TABLE, owner)):
        character = state.characters[holder]
        kept = [each for each in character.colours if each.colour not in names]
        tx.put(character.but(colours=(*kept, *(claimed if holder == owner else ()))[-MAX_SETS:], claiming=0))
    if name := state.name(owner):
        tx.describe("claim of dice", owner)
        tx.say(f"The {' and '.join(names)} dice are {name}'s.")
        others = [(other.name, theirs) for other in state.players if other.id != owner for theirs in other.colours]
        for mine, (other, theirs) in ((mine, each) for mine in claimed for each in others):
            if _distance(mine.rgb, theirs.rgb) < (2 * TOO_ALIKE if mine.colour == theirs.colour else TOO_ALIKE):
                tx.say(
                    f"{name}'s {mine.colour} dice are too like {other}'s {theirs.colour} ones, "
                    "so the station may have to ask whose they are. Another set would be better."
                )


def take_over(tx: Transaction, owner: int, dice: Sequence[Landed]) -> None:
    for other in claimed_by(tx.state, dice, but=owner):
        _give_up(tx, other, _sets_like(other, dice))
    claim(tx, owner, dice)


def _give_up(tx: Transaction, player: Character, sets: Sequence[DiceSet]) -> None:
    with tx.losing("dice colours", player.id):
        tx.put(player.but(colours=tuple(each for each in player.colours if each not in sets)))


def ask_to_claim(tx: Transaction, command: commands.Seat) -> None:
    state, key = tx.state, seats.seat(tx, command.player) or TABLE
    player = state.characters[key]
    tx.describe("wish to claim dice", player.id)
    tx.put(player.but(claiming=player.claiming or tx.number()))
    if state.claiming is None:
        tx.say(f"A secret roll comes first. {player.name}, wait until you are asked.")
    elif state.claiming.id != player.id:
        tx.say(f"{state.claiming.name} is claiming dice first. {player.name}, wait until you are asked.")


def release(tx: Transaction, command: commands.Seat) -> None:
    player = seats.find(tx, command.player)
    tx.describe("release of their colours", player.id)
    _give_up(tx, player, player.colours)
    seats.forget_shared_colours(tx)
