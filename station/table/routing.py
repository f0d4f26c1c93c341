"""Dice have landed: give them to the rolls that they belong to, or hold them for a question."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any, Literal

from station.games import RuleError, Throw
from station.table import discards, owners, plays, rolls, sides
from station.table.owners import DiceOwner
from station.table.records import Photo
from station.table.state import Held, Landed, PendingRoll, TableState
from station.table.transaction import Transaction
from station.table.turns import Turn, Turns

MAX_HELD = 8


def route(tx: Transaction, dice: Sequence[Landed], photos: Sequence[Photo]) -> None:
    state, turns = tx.state, Turns(tx.state)
    if _give_in_secret(tx, turns, dice, photos) or _give_by_colour(tx, turns, dice, photos):
        return
    front = turns.first(None).play
    need = plays.awaited_throw(front)
    groups = owners.by_owner(state, dice)
    if need and _is_borrowed_pool(front, need, groups):
        give(tx, front, dice, photos)
        return
    if need and sides.is_opposed(front, need):
        playing = {owner: group for owner, group in groups.items() if _takes_part(state, turns, owner, group)}
        groups = {owner: group for owner, group in groups.items() if owner not in playing}
        if playing:
            _oppose(tx, front, need, playing, photos)

    # One who is awaited and has claimed no colour is taken to be throwing the dice that nobody has claimed.
    awaited = front.player if state.insists(front) and not front.plain else None
    taker = _asked_without_colours(state, turns)
    unclaimed_is_theirs = taker is not None or (awaited is not None and not owners.has_colours(state, awaited))
    shares: dict[str | None, list[Landed]] = {}
    for owner, group in groups.items():
        if owner.known or (unclaimed_is_theirs and not owners.claimed_by(state, group)):
            shares.setdefault(owner.player, []).extend(group)
        else:
            hold(tx, "owner", group, photos)
    for player in sorted(shares, key=lambda player: player is not None):
        if player is None and taker is not None and taker.key != front.key:
            give(tx, taker, shares[None], photos)
        else:
            give_to(tx, player, shares[player], photos)


def _give_in_secret(tx: Transaction, turns: Turns, dice: Sequence[Landed], photos: Sequence[Photo]) -> bool:
    """The game master may have borrowed a die. A throw taken by mistake can be undone, and one made public cannot."""
    front = turns.first(None).play
    if not (front.secret and front.creature):
        return False
    throwers = {owner.player for owner in owners.by_owner(tx.state, dice) if owner.player}
    if throwers and all(turns.first(player).play.secret for player in throwers):
        return False
    give(tx, front, dice, photos)
    return True


def _asked_without_colours(state: TableState, turns: Turns) -> PendingRoll | None:
    """Of the requests and secret rolls that are foremost, the first whose thrower has no colours to be known by."""
    for play in takewhile(lambda play: play.request is not None or play.secret, turns.waiting):
        has_a_thrower = play.player or play.creature or play.secret
        if has_a_thrower and not owners.has_colours(state, play.player or play.thrower):
            return play
    return None


def _is_borrowed_pool(front: PendingRoll, need: Throw, groups: sides.Groups) -> bool:
    """A player's own dice, with others that make up exactly their pool."""
    dice = [die for group in groups.values() for die in group]
    borrowed = front.player is not None and DiceOwner(front.player) in groups and len(groups) > 1
    whole = need.count is not None and plays.lacking(need, [*plays.sure(front.gathered), *dice]) == ()
    return borrowed and need.then is None and whole


def _takes_part(state: TableState, turns: Turns, owner: DiceOwner, dice: Sequence[Landed]) -> bool:
    """Whether these dice go to the foremost roll, which is opposed."""
    front = turns.first(None).play
    if owner.player is None:
        return owner.known or not (
            owners.has_colours(state, front.player) and owners.has_colours(state, front.opponent)
        )
    play = turns.for_dice(owner.player, dice).play
    return play is front or (play.key == front.key and not play.begun and not front.begun)


def named_by_rules(state: TableState, dice: Sequence[Landed]) -> list[Landed]:
    """Those whose colour an awaited check asks for, such as white Action dice. It says nothing of whose they are."""
    named = set()
    for play in plays.waiting(state):
        need, armed = plays.awaited_throw(play), state.armed_for(play)
        for group in (*need.dice, *(need.then.dice if need.then else ())) if need else ():
            stand_ins = armed.stand_ins.items() if armed else ()
            colours = [group.colour, *(seen for seen, meant in stand_ins if meant == group.colour)]
            named |= {(group.kind, colour) for colour in colours if colour}
    return [die for die in dice if (die.kind, die.colour) in named]


def _give_by_colour(tx: Transaction, turns: Turns, dice: Sequence[Landed], photos: Sequence[Photo]) -> bool:
    """Where the rules give colours a meaning, a throw is one person's, and only its other colours can say whose."""
    if not any((need := plays.awaited_throw(play)) and need.by_colour for play in turns.waiting):
        return False
    state, named = tx.state, named_by_rules(tx.state, dice)
    telling = owners.by_owner(state, [die for die in dice if die not in named])
    throwers = [owner.player for owner in telling if owner.player]
    thrower = throwers[0] if len(throwers) == 1 else None
    turn = turns.for_dice(thrower, dice)
    if not _by_colour(turn) and named:  # so the other colours are borrowed
        thrower, turn = None, turns.first(None)
    play, need = turn.play, plays.awaited_throw(turn.play)
    if need is None or not _by_colour(turn):
        return False
    whole = plays.lacking(need, [*plays.sure(play.gathered), *dice]) == ()
    if not sides.is_opposed(play, need):
        if state.insists(play) or whole or not any(owner.player for owner in owners.by_owner(state, dice)):
            give(tx, play, dice, photos)
            return True
        return False
    if len(throwers) > 1 and need.then and not whole:
        if not named:
            return False
        problem = f"the {named[0].colour} dice could be either side's, so the sides must throw in turn"
        hold(tx, "misfit", dice, photos, player=play.player, problem=problem)
    elif not throwers and need.then and _may_be_side_b(state, play, need.then, telling, dice):
        hold(tx, "owner", sorted(dice, key=lambda die: die in named), photos)
    else:
        _oppose(tx, play, need, {DiceOwner(thrower): list(dice)}, photos)
    return True


def _by_colour(turn: Turn) -> bool:
    return isinstance(turn.need, Throw) and turn.need.by_colour


def _may_be_side_b(
    state: TableState, play: PendingRoll, then: Throw, telling: sides.Groups, dice: Sequence[Landed]
) -> bool:
    """Side a has a colour of its own that it did not throw, and side b has none to be known by."""
    player = state.player(play.player)
    has_own = player and any(each.colour not in {group.colour for group in then.dice} for each in player.colours)
    unknown = any(not owner.known for owner in telling) and not owners.has_colours(state, play.opponent)
    return bool(has_own and unknown and plays.lacking(then, [*plays.sure(play.early), *dice]) is not None)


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
    early = [die for owner, group in groups.items() if split[owner] == "b" for die in group]
    if need.then and early and plays.lacking(need.then, [*plays.sure(play.early), *plays.sure(early)]) is None:
        thrower = next((owner.player for owner in groups if split[owner] == "b"), None) or play.opponent
        if not tx.state.insists(play):
            roll_plainly(tx, thrower, early, photos)
        else:
            hold(tx, "misfit", early, photos, player=thrower, problem="they are not what side B has left to throw")
        groups = {owner: group for owner, group in groups.items() if split[owner] == "a"}
        split = dict.fromkeys(groups, "a")
    sides.share(play, need, groups, split)
    plays.keep_photos(play, photos)
    proceed(tx, play)


def give_to(tx: Transaction, player: str | None, dice: Sequence[Landed], photos: Sequence[Photo]) -> None:
    play = Turns(tx.state).for_dice(player, dice).play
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
    play.secret |= tx.secret_dice and play.plain and play.player is None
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
    play.notes, play.secret = list(notes), tx.secret_dice
    give(tx, play, dice, photos)


def hold(
    tx: Transaction,
    reason: Literal["unexplained", "moved", "owner", "sides", "misfit", "claim"],
    dice: Sequence[Landed],
    photos: Sequence[Photo],
    **details: Any,
) -> None:
    state = tx.state
    shown = [photo for photo in photos if photo.name in {die.photo for die in dice}]
    state.held.append(Held(question=state.number(), reason=reason, dice=list(dice), photos=shown, **details))
    state.held[-1].secret = tx.secret_dice or _may_be_secret(state, state.held[-1])
    if len(state.held) > MAX_HELD:
        discards.drop_held(state, state.held[:1])
        tx.say("The oldest unanswered question was dropped, with its dice.")


def _may_be_secret(state: TableState, held: Held) -> bool:
    if held.reason == "moved" and any(each.lying for each in state.secret_throws):
        return True
    if (held.photographed or (held.reason == "misfit" and held.player)) and state.awaits_a_secret:
        return Turns(state).first(held.player).play.secret
    return any(play.secret for play in plays.waiting(state)) if state.awaits_a_secret else False
