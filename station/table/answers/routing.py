"""Dice have landed: give them to the turns that they belong to, or hold them for a question."""

from collections.abc import Sequence
from typing import Any

from station.games import RuleError, Throw, words
from station.table.answers import extra_dice, sides
from station.table.characters import colours
from station.table.characters.colours import Groups, Owner
from station.table.model.audience import Audience
from station.table.model.names import with_names
from station.table.model.state import TableState
from station.table.model.transaction import Transaction
from station.table.model.wanted import Doubt, Held, Landed, Play
from station.table.rolls import plays
from station.table.wanted import queue
from station.table.wanted.turns import Turn, Turns, turns_at

MAX_HELD = 8


def route(tx: Transaction, dice: Sequence[Landed]) -> None:
    """A throw in the tray. Each player's share of it is a step of their own."""
    state, turns = tx.state, turns_at(tx.state)
    groups = colours.by_owner(state, [die for die in dice if (die.kind, die.colour) not in turns.rules_colours])
    if turn := _sole_turn(state, turns, groups, dice):
        give(tx, turn, dice)
        return
    unmarked = [die for die in dice if (die.kind, die.colour) in turns.rules_colours]
    players = [owner.player for owner in groups if owner.player]
    if unmarked and len(players) > 1 and all(_by_colour(turns.first(player)) for player in players):
        problem = f"the {unmarked[0].colour} dice could be either player's, so they must throw in turn"
        hold(tx, "misfit", dice, by=players[0], problem=problem)
        return
    for owner in [owner for owner in groups if not owner.known and not _is_taken_as_next(state, turns, groups[owner])]:
        hold(tx, "owner", groups.pop(owner))
        tx.end_step()
    if contest := _contest(turns, groups):
        share_out(tx, contest[0], {owner: groups.pop(owner) for owner in contest[1]})
        tx.end_step()
    unmarked += [die for owner in groups if not owner.player for die in groups[owner]]
    for owner in [owner for owner in groups if owner.player]:
        give_to(tx, owner.player, groups[owner])
        tx.end_step()
    if unmarked:
        give(tx, turns_at(state).for_unmarked(unmarked), sorted(unmarked, key=dice.index))


def _sole_turn(state: TableState, turns: Turns, groups: Groups, dice: Sequence[Landed]) -> Turn | None:
    """The one turn that takes the whole throw, whatever its colours, if there is one."""
    players, first = [owner.player for owner in groups if owner.player], next(iter(turns.untold), None)
    own = [turns.taking(player, plays.entries(plays.sure(dice))) for player in players]
    # A throw that is taken in secret by mistake can be undone, and one made public cannot.
    if first and turns.takes_any_throw(first) and not (own and all(turn.play.secret for turn in own)):
        return first
    if len(own) == 1 and _by_colour(own[0]) and len(groups[Owner(players[0])]) < len(dice):
        return own[0]
    if len(own) == 1 and _has_unclaimed_extras(state, turns, groups, own[0], dice):
        return own[0]
    front = turns.first(None)
    for turn in [*([front] if front.thrower in players else []), *([first] if first and _by_colour(first) else [])]:
        need, exposed = turn.need, any(each.play.secret for each in own) and not turn.play.secret
        if not isinstance(need, Throw) or not need.count or (need.then and not need.by_colour) or exposed:
            continue
        if plays.lacking(need, [*plays.sure(turn.pile), *dice]) == ():  # borrowed dice make up exactly its pool
            return turn
    return None


def _has_unclaimed_extras(state: TableState, turns: Turns, groups: Groups, turn: Turn, dice: Sequence[Landed]) -> bool:
    """A second d20 is often from another set. It is the thrower's, unless someone with no colour is awaited."""
    if (
        len(groups) < 2
        or not isinstance(turn.need, Throw)
        or turn.play.secret
        or any(each.play.key != turn.play.key and state.insists(each.play) for each in turns.untold)
    ):
        return False
    return bool(extra_dice.meanings(turn, dice)) or (turn.play.advantaged and plays.lacking(turn.need, dice) == ())


def _by_colour(turn: Turn) -> bool:
    return isinstance(turn.need, Throw) and turn.need.by_colour


def _is_taken_as_next(state: TableState, turns: Turns, dice: Sequence[Landed]) -> bool:
    """One who is next and has no colour to be known by is throwing the dice that nobody has claimed."""
    first = next(iter(turns.untold), None)
    expected = first is not None and bool(first.thrower or first.play.by or first.play.secret or _by_colour(first))
    return expected and not colours.claimed_by(state, dice)


def _contest(turns: Turns, groups: Groups) -> tuple[Play, list[Owner]] | None:
    """An opposed roll for which several colours have landed at once, and those colours."""
    found: dict[str, list[Owner]] = {}
    for owner, dice in groups.items():
        turn = turns.taking(owner.player, plays.entries(plays.sure(dice))) if owner.player else turns.for_unmarked(dice)
        found.setdefault(turn.play.key, []).append(owner)
    for play in turns.waiting:
        need = plays.awaited_throw(play)
        if need and need.then and not need.by_colour and len(found.get(play.key, ())) > 1:
            return play, found[play.key]
    return None


def share_out(tx: Transaction, play: Play, groups: Groups, split: sides.Split | None = None) -> None:
    splits = [split] if split else sides.possible_splits(tx.state, play, groups)
    if len(splits) > 1:
        hold(tx, "sides", [die for group in groups.values() for die in group], by=play.by)
        return
    play = sides.seated(tx.state, play, splits[0])
    a, b = ([die for owner, group in groups.items() if splits[0][owner] == side for die in group] for side in "ab")
    if b:
        play = _with_dice(tx, Turn(play, "b", play.against), b) or play
    if a:
        play = _with_dice(tx, Turn(play, "a", play.by), a) or play
    proceed(tx, play)


def give_to(tx: Transaction, character: int | None, dice: Sequence[Landed]) -> None:
    give(tx, turns_at(tx.state).taking(character, plays.entries(plays.sure(dice))), dice)


def give(tx: Transaction, turn: Turn, dice: Sequence[Landed]) -> None:
    owners = colours.throwers(tx.state, dice) - {None} if turn.thrower is None and turn.play.secret else set()
    play = plays.joined(tx.state, turn.play, by=owners.pop()) if len(owners) == 1 and turn.side == "a" else turn.play
    if play.plain and (objection := turns_at(tx.state).objection(turn.thrower)):
        tx.say(f"{words.sentence(objection)}.")
    if with_dice := _with_dice(tx, Turn(play, turn.side, turn.thrower), dice):
        proceed(tx, with_dice)


def _with_dice(tx: Transaction, turn: Turn, dice: Sequence[Landed]) -> Play | None:
    """None if they cannot be this turn's, and have been dealt with otherwise."""
    state, play, need = tx.state, turn.play, turn.need
    opponent = state.character(play.against)
    tx.describe("last throw", turn.thrower or play.by)
    if not isinstance(need, Throw):
        misfit(tx, turn, dice, "the roll is waiting for something other than dice")
    elif turn.side == "b" and turn.thrower == play.by and opponent and opponent.colours:
        misfit(tx, turn, dice, f"it is {opponent.name}'s turn")
    elif turn.early and plays.lacking(need, [*plays.sure(turn.pile), *plays.sure(dice)]) is None:
        misfit(tx, turn, dice, "they are not what side B has left to throw")
    else:
        wanted = state.wanted.get(play.wanted or 0)
        if wanted and need.by_colour:
            dice = recoloured(dice, wanted.stand_ins)
        play = turn.with_pile(plays.added(turn.pile, dice, need))
        return play.but(audience=dice[0].audience) if play.plain and not (play.by or play.secret) else play
    return None


def recoloured(dice: Sequence[Landed], stand_ins: dict[str, str]) -> list[Landed]:
    return [die.but(colour=stand_ins.get(die.colour or "", die.colour)) for die in dice]


def proceed(tx: Transaction, play: Play) -> None:
    """Go on with a roll whose dice have changed. If the newest do not fit, take them out and leave it unharmed."""
    try:
        play = plays.filled(play)
    except RuleError as error:
        newest = max((die.throw for die in play.gathered), default=0)
        misfits = [die for die in play.gathered if die.throw == newest]
        if not misfits:
            raise
        play = play.but(gathered=tuple(die for die in play.gathered if die.throw != newest))
        if play != tx.state.plays.get(play.id):
            proceed(tx, play)
        misfit(
            tx, Turn(play, misfits[0].side, play.against if misfits[0].side == "b" else play.by), misfits, str(error)
        )
    else:
        queue.settle(tx, play)


def misfit(tx: Transaction, turn: Turn, dice: Sequence[Landed], problem: str) -> None:
    """Dice that do not fit their turn are asked about, unless its check was only left armed."""
    play, need = turn.play, plays.awaited_throw(turn.play)
    dice = [die.but(audience=play.audience) if play.secret else die for die in dice]
    meanings = extra_dice.meanings(turn, dice)
    if len(meanings) == 1 and not meanings[0].params:
        proceed(tx, extra_dice.taken_as(meanings[0], turn, dice))
    elif play.plain:
        tx.guard(play.audience)
        tx.say(f"That throw was not counted: {problem}.")
    elif meanings or tx.state.insists(play) or (need and need.by_colour and len(dice) == need.count):
        hold(tx, "misfit", dice, by=turn.thrower or play.by, problem=problem)
    else:
        roll_plainly(
            tx, turn.thrower, dice, with_names(tx.state, play, f"Added up, not taken as the check: {problem}.")
        )


def roll_plainly(tx: Transaction, by: int | None, dice: Sequence[Landed], *notes: str) -> None:
    give(tx, Turn(plays.plain(by).but(notes=notes, audience=dice[0].audience), "a", by), dice)


def hold(tx: Transaction, reason: Doubt, dice: Sequence[Landed], by: int | None = None, **details: Any) -> None:
    """Dice that may be a secret roll's are the game master's to be asked about."""
    state = tx.state
    held = Held(id=tx.number(), reason=reason, dice=tuple(dice), by=by, **details)
    theirs = held.photographed or reason == "misfit"  # so whose they are is known
    awaited = turns_at(state).first(by).play.secret if theirs else state.awaits_a_secret
    inherited = any(die.audience is Audience.GAME_MASTER for die in dice)
    audience = Audience.of(
        awaited or inherited or reason == "back" or (reason == "moved" and state.secret_dice_in_view)
    )
    tx.describe("unanswered throw", by)
    tx.put(held.but(audience=audience, dice=tuple(die.but(audience=audience) for die in dice)))
    if len(alike := [each for each in state.held.values() if each.audience is audience]) > MAX_HELD:
        drop_held(tx, alike[:1])
        tx.say("The oldest unanswered question was dropped, with its dice.")


def drop_held(tx: Transaction, dropped: Sequence[Held]) -> None:
    for held in dropped:
        tx.drop("unanswered throw", held.by, held)
