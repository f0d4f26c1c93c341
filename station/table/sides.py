"""Opposed checks: which of the dice that landed are side a's, and which side b's."""

from collections.abc import Mapping
from itertools import product

from station.games import Throw
from station.table import plays
from station.table.owners import DiceOwner, has_colours
from station.table.records import Side
from station.table.state import Landed, PendingRoll, TableState

MAX_UNKNOWN_GROUPS = 6

Groups = Mapping[DiceOwner, list[Landed]]
Split = dict[DiceOwner, Side]


def is_opposed(play: PendingRoll, need: Throw) -> bool:
    return need.then is not None or need.side == "b" or any(die.side == "b" for die in play.dice)


def possible_splits(state: TableState, play: PendingRoll, need: Throw, groups: Groups) -> list[Split]:
    """The best ways to share the groups between the sides. More than one calls for a question."""
    turn: Side = "b" if need.side == "b" else "a"
    together: Split = dict.fromkeys(groups, turn)
    if need.then is None:
        return [together]
    known = {owner: side for owner in groups if (side := _named_side(state, play, owner))}
    if len(groups) == 1:
        return [together | known]
    named = [owner for owner in groups if owner.player]
    if "b" not in known.values() and len(named) < 2 and _left_over(play, need, groups, together) == 0:
        return [together]  # one side's pool of odd dice
    unknown = [owner for owner in groups if owner not in known]
    if len(unknown) > MAX_UNKNOWN_GROUPS:
        return [together]
    both: tuple[Side, Side] = ("a", "b")
    splits = [known | dict(zip(unknown, chosen, strict=True)) for chosen in product(both, repeat=len(unknown))]
    scored = [(left, split) for split in splits if (left := _left_over(play, need, groups, split)) is not None]
    if not scored:
        return [together]  # which the caller will find not to fit
    if not known and len(named) < 2 and all(left for left, _ in scored) and together in (s for _, s in scored):
        return [together]  # part of such a pool
    fewest = min(left for left, _ in scored)
    best = [split for left, split in scored if left == fewest]
    armed = state.armed_for(play)
    before = (armed.sides if armed else {}) | play.sides
    return [split for split in best if all(before.get(owner.label) == side for owner, side in split.items())] or best


def _named_side(state: TableState, play: PendingRoll, owner: DiceOwner) -> Side | None:
    if owner.player and owner.player == play.player:
        return "a"
    if owner.player and (owner.player == play.opponent or play.player):
        return "b"
    return "b" if not owner.known and has_colours(state, play.player) else None


def _left_over(play: PendingRoll, need: Throw, groups: Groups, split: Split) -> int | None:
    """How many dice the sides that threw would still lack, or None if either has wrong ones."""
    left = 0
    for side, wanted, pile in (("a", need, play.gathered), ("b", need.then, play.early)):
        dice = [die for owner, group in groups.items() if split[owner] == side for die in group]
        if dice and wanted:
            missing = plays.lacking(wanted, [*plays.sure(pile), *dice])
            if missing is None:
                return None
            left += sum(group.count for group in missing)
    return left


def share(play: PendingRoll, need: Throw, groups: Groups, split: Split) -> None:
    for side in ("a", "b"):
        owners = [owner for owner in groups if split[owner] == side]
        dice = [die.but(side=side) for owner in owners for die in groups[owner]]
        if not dice:
            continue
        if side == need.side or need.then is None:
            plays.add(play.gathered, dice, need)
        else:
            plays.add(play.early, dice, need.then)
        name = next((owner.player for owner in owners if owner.player not in (None, play.player)), None)
        if side == "b" and play.opponent is None:
            play.opponent = name
    if len(set(split.values())) > 1:
        play.sides |= {owner.label: side for owner, side in split.items()}


def first_player(split: Split) -> str | None:
    return next((owner.player for owner, side in split.items() if side == "a" and owner.player), None)
