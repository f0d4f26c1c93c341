"""Dice have landed: give them to the rolls that they belong to, or hold them for a question."""

from collections.abc import Sequence
from typing import Any, Literal

from station.games import RuleError, Throw
from station.table import owners, plays, rolls, sides
from station.table.owners import DiceOwner
from station.table.records import Photo
from station.table.state import Held, Landed, PendingRoll
from station.table.transaction import Transaction

MAX_HELD = 8


def route(tx: Transaction, dice: Sequence[Landed], photos: Sequence[Photo]) -> None:
    state = tx.state
    front = plays.play_for(state, None)
    need = plays.awaited_throw(front)
    groups = owners.by_owner(state, dice)
    if need and _takes_all(tx, front, need, groups):
        give(tx, front, dice, photos)
        return
    if need and sides.is_opposed(front, need):
        playing = {owner: group for owner, group in groups.items() if sides.takes_part(state, front, owner)}
        groups = {owner: group for owner, group in groups.items() if owner not in playing}
        if playing:
            _oppose(tx, front, need, playing, photos)

    # One who is awaited and has claimed no colour is taken to be throwing the dice that nobody has claimed.
    awaited = front.player if state.insists(front) and not front.plain else None
    unclaimed_is_theirs = awaited is not None and not owners.has_colours(state, awaited)
    shares: dict[str | None, list[Landed]] = {}
    for owner, group in groups.items():
        if owner.known or (unclaimed_is_theirs and not owners.is_claimed(state, group)):
            shares.setdefault(owner.player, []).extend(group)
        else:
            hold(tx, "owner", group, photos)
    for player in sorted(shares, key=lambda player: player is not None):
        give_to(tx, player, shares[player], photos)


def _takes_all(tx: Transaction, front: PendingRoll, need: Throw, groups: sides.Groups) -> bool:
    """Whether the foremost roll gets every die, whatever their colours."""
    dice = [die for group in groups.values() for die in group]
    missing = plays.lacking(need, [*plays.sure(front.gathered), *dice])
    if need.by_colour:
        return need.then is None and (tx.state.insists(front) or missing == () or not any(o.player for o in groups))
    borrowed = front.player is not None and DiceOwner(front.player) in groups and len(groups) > 1
    return borrowed and need.count is not None and need.then is None and missing == ()


def _oppose(tx: Transaction, play: PendingRoll, need: Throw, groups: sides.Groups, photos: Sequence[Photo]) -> None:
    dice = [die for group in groups.values() for die in group]
    splits = sides.possible_splits(tx.state, play, need, groups)
    if need.side == "b" and list(groups) == [DiceOwner(play.player)] and owners.has_colours(tx.state, play.opponent):
        hold(tx, "misfit", dice, photos, player=play.player, problem=f"it is {play.opponent}'s turn")
    elif len(splits) > 1:
        hold(tx, "sides", dice, photos)
    else:
        give_sides(tx, play, groups, splits[0], photos)


def give_sides(
    tx: Transaction, play: PendingRoll, groups: sides.Groups, split: sides.Split, photos: Sequence[Photo]
) -> None:
    if play.player is None and (name := sides.first_player(split)):
        armed = tx.state.armed_for(play)
        play = plays.from_armed(tx.state, armed, name) if armed and not play.begun else play
        play.player = name
    need = plays.awaited_throw(play)
    if need is None:
        give(tx, play, [die for group in groups.values() for die in group], photos)
        return
    sides.share(play, need, groups, split)
    plays.keep_photos(play, photos)
    proceed(tx, play)


def give_to(tx: Transaction, player: str | None, dice: Sequence[Landed], photos: Sequence[Photo]) -> None:
    play = plays.play_for(tx.state, player)
    need = plays.awaited_throw(play)
    if player and need and sides.is_opposed(play, need):
        _oppose(tx, play, need, {DiceOwner(player): list(dice)}, photos)
    else:
        give(tx, play, dice, photos)


def give(tx: Transaction, play: PendingRoll, dice: Sequence[Landed], photos: Sequence[Photo]) -> None:
    need = plays.awaited_throw(play)
    if need is None:
        problem = "the roll is waiting for something other than dice"
        hold(tx, "misfit", dice, photos, player=play.player, problem=problem)
        return
    armed = tx.state.armed_for(play)
    if armed and need.by_colour:
        dice = [die.but(colour=armed.stand_ins.get(die.colour or "", die.colour)) for die in dice]
    plays.add(play.gathered, dice, need)
    plays.keep_photos(play, photos)
    proceed(tx, play)


def proceed(tx: Transaction, play: PendingRoll) -> None:
    """Go on with a roll whose dice have changed. If the newest do not fit, take them out and leave it unharmed."""
    try:
        plays.fill(play)
    except RuleError as error:
        newest = max((die.throw for die in play.gathered), default=0)
        misfits = [die for die in play.gathered if die.throw == newest]
        play.gathered = [die for die in play.gathered if die.throw != newest]
        need = plays.awaited_throw(play)
        proceed(tx, play)
        if play.plain:
            tx.say(f"That throw was not counted: {error}.")
        elif tx.state.insists(play) or (need and need.by_colour and len(misfits) == need.count):
            hold(tx, "misfit", misfits, play.photos, player=play.player, problem=str(error))
        else:  # the check was only left armed, and this is some other throw
            roll_plainly(tx, play.player, misfits, play.photos, f"Not the armed check's dice: {error}.")
    else:
        rolls.settle(tx, play)


def roll_plainly(
    tx: Transaction, player: str | None, dice: Sequence[Landed], photos: Sequence[Photo], *notes: str
) -> None:
    play = plays.plain_play(player)
    play.notes = list(notes)
    give(tx, play, dice, photos)


def hold(
    tx: Transaction,
    reason: Literal["unexplained", "moved", "owner", "sides", "misfit"],
    dice: Sequence[Landed],
    photos: Sequence[Photo],
    **details: Any,
) -> None:
    state = tx.state
    shown = [photo for photo in photos if photo.name in {die.photo for die in dice}]
    state.held.append(Held(question=state.number(), reason=reason, dice=list(dice), photos=shown, **details))
    if len(state.held) > MAX_HELD:
        state.held.pop(0)
        tx.say("The oldest unanswered question was dropped, with its dice.")
