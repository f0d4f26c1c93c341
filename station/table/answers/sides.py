"""Opposed checks: which of the dice that landed together are side a's, and which side b's."""

from itertools import product

from station.games import Throw
from station.table.characters.colours import Groups, Owner
from station.table.model.state import TableState
from station.table.model.wanted import Play
from station.table.records import Side
from station.table.rolls import plays

MAX_UNKNOWN_GROUPS = 6

Split = dict[Owner, Side]


def possible_splits(state: TableState, play: Play, groups: Groups) -> list[Split]:
    """The best ways to share the groups between the sides. More than one calls for a question."""
    known = {owner: side for owner in groups if (side := _named_side(state, play, owner))}
    unknown, named = [owner for owner in groups if owner not in known], [owner for owner in groups if owner.player]
    together: Split = dict.fromkeys(groups, "a")
    odd_dice = "b" not in known.values() and len(named) < 2  # they may all be one side's pool
    if (odd_dice and _left_over(state, play, groups, together) == 0) or len(unknown) > MAX_UNKNOWN_GROUPS:
        return [together]
    both: tuple[Side, Side] = ("a", "b")
    splits = [known | dict(zip(unknown, chosen, strict=True)) for chosen in product(both, repeat=len(unknown))]
    scored = [(left, split) for split in splits if (left := _left_over(state, play, groups, split)) is not None]
    part_of_a_pool = odd_dice and not known and all(left for left, _ in scored) and together in (s for _, s in scored)
    if not scored or part_of_a_pool:
        return [together | known]
    best = [split for left, split in scored if left == min(left for left, _ in scored)]
    wanted = state.wanted.get(play.wanted or 0)
    before = (wanted.sides if wanted else {}) | play.sides
    return [split for split in best if all(before.get(owner.label(state)) == split[owner] for owner in split)] or best


def _named_side(state: TableState, play: Play, owner: Owner) -> Side | None:
    if owner.player and owner.player == play.by:
        return "a"
    if owner.player and (owner.player == play.against or play.by):
        return "b"
    return "b" if not owner.known and (player := state.character(play.by)) and player.colours else None


def _left_over(state: TableState, play: Play, groups: Groups, split: Split) -> int | None:
    """How many dice the sides that threw would still lack, or None if either has wrong ones."""
    play, left = seated(state, play, split), 0
    need = plays.awaited_throw(play)
    for side, wanted, pile in (("a", need, play.gathered), ("b", need.then if need else None, play.early)):
        dice = [die for owner, group in groups.items() if split[owner] == side for die in group]
        if dice and isinstance(wanted, Throw):
            missing = plays.lacking(wanted, [*plays.sure(pile), *dice])
            if missing is None:
                return None
            left += sum(group.count for group in missing)
    return left


def seated(state: TableState, play: Play, split: Split) -> Play:
    """With the players whom the dice show to be its sides, and so with their counters."""
    by, against = (next((each.player for each in split if split[each] == side and each.player), None) for side in "ab")
    play = plays.joined(state, play, by, against if against != (play.by or by) else None)
    both = len(set(split.values())) > 1
    return play.but(sides=play.sides | {owner.label(state): side for owner, side in split.items()}) if both else play
