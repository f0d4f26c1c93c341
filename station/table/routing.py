"""Dice have landed: give them to the rolls that they belong to, or hold them for a question."""

from collections.abc import Sequence
from typing import Any, Literal

from station.games import RuleError, Throw
from station.table import owners, plays, rolls, sides
from station.table.owners import Owner
from station.table.records import Photo
from station.table.state import Held, Landed, Play
from station.table.transaction import Turn

MAX_HELD = 8


def route(turn: Turn, dice: Sequence[Landed], photos: Sequence[Photo]) -> None:
    state = turn.state
    front = plays.play_for(state, None)
    need = plays.awaited_throw(front)
    groups = owners.by_owner(state, dice)
    if need and _takes_all(turn, front, need, groups):
        give(turn, front, dice, photos)
        return
    if need and sides.is_opposed(front, need):
        playing = {owner: group for owner, group in groups.items() if sides.takes_part(state, front, owner)}
        groups = {owner: group for owner, group in groups.items() if owner not in playing}
        if playing:
            _oppose(turn, front, need, playing, photos)

    # One who is awaited and has claimed no colour is taken to be throwing the dice that nobody has claimed.
    awaited = front.player if state.insists(front) and not front.plain else None
    unclaimed_is_theirs = awaited is not None and not owners.has_colours(state, awaited)
    shares: dict[str | None, list[Landed]] = {}
    for owner, group in groups.items():
        if owner.known or (unclaimed_is_theirs and not owners.is_claimed(state, group)):
            shares.setdefault(owner.player, []).extend(group)
        else:
            hold(turn, "owner", group, photos)
    for player in sorted(shares, key=lambda player: player is not None):
        give_to(turn, player, shares[player], photos)


def _takes_all(turn: Turn, front: Play, need: Throw, groups: sides.Groups) -> bool:
    """Whether the foremost roll gets every die, whatever their colours."""
    dice = [die for group in groups.values() for die in group]
    missing = plays.lacking(need, [*plays.sure(front.gathered), *dice])
    if need.by_colour:
        return need.then is None and (turn.state.insists(front) or missing == () or not any(o.player for o in groups))
    borrowed = front.player is not None and Owner(front.player) in groups and len(groups) > 1
    return borrowed and need.count is not None and need.then is None and missing == ()


def _oppose(turn: Turn, play: Play, need: Throw, groups: sides.Groups, photos: Sequence[Photo]) -> None:
    dice = [die for group in groups.values() for die in group]
    splits = sides.possible_splits(turn.state, play, need, groups)
    if need.side == "b" and list(groups) == [Owner(play.player)] and owners.has_colours(turn.state, play.opponent):
        hold(turn, "misfit", dice, photos, player=play.player, problem=f"it is {play.opponent}'s turn")
    elif len(splits) > 1:
        hold(turn, "sides", dice, photos)
    else:
        give_sides(turn, play, groups, splits[0], photos)


def give_sides(turn: Turn, play: Play, groups: sides.Groups, split: sides.Split, photos: Sequence[Photo]) -> None:
    if play.player is None and (name := sides.first_player(split)):
        armed = turn.state.armed_for(play)
        play = plays.from_armed(turn.state, armed, name) if armed and not play.begun else play
        play.player = name
    need = plays.awaited_throw(play)
    if need is None:
        give(turn, play, [die for group in groups.values() for die in group], photos)
        return
    sides.share(play, need, groups, split)
    plays.keep_photos(play, photos)
    proceed(turn, play)


def give_to(turn: Turn, player: str | None, dice: Sequence[Landed], photos: Sequence[Photo]) -> None:
    play = plays.play_for(turn.state, player)
    need = plays.awaited_throw(play)
    if player and need and sides.is_opposed(play, need):
        _oppose(turn, play, need, {Owner(player): list(dice)}, photos)
    else:
        give(turn, play, dice, photos)


def give(turn: Turn, play: Play, dice: Sequence[Landed], photos: Sequence[Photo]) -> None:
    need = plays.awaited_throw(play)
    if need is None:
        problem = "the roll is waiting for something other than dice"
        hold(turn, "misfit", dice, photos, player=play.player, problem=problem)
        return
    armed = turn.state.armed_for(play)
    if armed and need.by_colour:
        dice = [die.but(colour=armed.stand_ins.get(die.colour or "", die.colour)) for die in dice]
    plays.add(play.gathered, dice, need)
    plays.keep_photos(play, photos)
    proceed(turn, play)


def proceed(turn: Turn, play: Play) -> None:
    """Go on with a roll whose dice have changed. If the newest do not fit, take them out and leave it unharmed."""
    try:
        plays.fill(play)
    except RuleError as error:
        newest = max((die.throw for die in play.gathered), default=0)
        misfits = [die for die in play.gathered if die.throw == newest]
        play.gathered = [die for die in play.gathered if die.throw != newest]
        need = plays.awaited_throw(play)
        proceed(turn, play)
        if play.plain:
            turn.say(f"That throw was not counted: {error}.")
        elif turn.state.insists(play) or (need and need.by_colour and len(misfits) == need.count):
            hold(turn, "misfit", misfits, play.photos, player=play.player, problem=str(error))
        else:  # the check was only left armed, and this is some other throw
            roll_plainly(turn, play.player, misfits, play.photos, f"Not the armed check's dice: {error}.")
    else:
        rolls.settle(turn, play)


def roll_plainly(turn: Turn, player: str | None, dice: Sequence[Landed], photos: Sequence[Photo], *notes: str) -> None:
    play = plays.plain_play(player)
    play.notes = list(notes)
    give(turn, play, dice, photos)


def hold(
    turn: Turn,
    reason: Literal["unexplained", "owner", "sides", "misfit"],
    dice: Sequence[Landed],
    photos: Sequence[Photo],
    **details: Any,
) -> None:
    state = turn.state
    shown = [photo for photo in photos if photo.name in {die.photo for die in dice}]
    state.held.append(Held(question=state.number(), reason=reason, dice=list(dice), photos=shown, **details))
    if len(state.held) > MAX_HELD:
        state.held.pop(0)
        turn.say("The oldest unanswered question was dropped, with its dice.")
