"""Undo: of a step in a roll, of a correction, or of a whole roll. What it takes back is kept for `restore`."""

from collections.abc import Sequence

from station.table import commands, discards, players, plays, rolls
from station.table.records import Roll
from station.table.refusal import UNTIMELY, Refusal
from station.table.state import Correction, Held, Landed, PendingRoll, TableState
from station.table.transaction import Transaction

Target = Held | PendingRoll | Correction | Roll  # of a roll in progress, its last step
CORRECTING = ("corrected", "applied", "completed")


def undo(tx: Transaction, command: commands.Undo) -> None:
    state, name = tx.state, None
    target: Target | None
    if command.roll is not None:
        target = tx.roll(command.roll)
    elif command.scope == "own":
        name = command.player and players.find(state, command.player).name
        target = _newest_of(tx, name)
    elif command.scope == "table":
        target = newest(state, tx.history.latest())
    else:
        target = _newest_step(state) or _just_reopened(tx) or tx.history.latest()
    if target is None:
        raise Refusal(f"{name} has nothing to undo" if name else "there is nothing to undo", UNTIMELY)
    tx.guard(not isinstance(target, Correction) and target.secret, "undo a secret roll")
    if command.only not in (None, key_of(target)):
        raise Refusal("the table has changed since, so nothing was undone; look again", UNTIMELY)
    if isinstance(target, Held):
        discards.drop_held(state, [target])
    elif isinstance(target, PendingRoll):
        _step_back(tx, target, _sides_of(target, name) if command.scope == "own" else "ab")
    elif isinstance(target, Correction):
        rolls.take_back(tx, tx.roll(target.roll), tx.revision(target.roll, target.before))
    else:
        rolls.make_void(tx, tx.roll(target.id))
        state.rolled_at = 0


def newest(state: TableState, last: Roll | None) -> Target | None:
    """What an undo for the whole table takes back. `last` is the newest roll that stands."""
    return _newest_step(state) or _corrected_since(state.corrections, last) or last


def key_of(target: Target) -> str:
    if isinstance(target, Held | PendingRoll):
        return f"step-{target.question if isinstance(target, Held) else target.touched}"
    return f"roll-{target.id}" if isinstance(target, Roll) else f"change-{target.roll}-{target.before}"


def revert(tx: Transaction, command: commands.Revert) -> None:
    roll = tx.roll(command.roll)
    if command.revision is not None:
        wanted = tx.revision(roll.id, command.revision)
        if wanted.status != "resolved":
            raise Refusal(f"revision {wanted.revision} of roll {roll.id} has no result; name one that has", UNTIMELY)
        rolls.note_correction(tx, roll, wanted.player)
        rolls.reinstate(tx, roll, wanted, "reverted")
    elif corrected := [each.before for each in tx.state.corrections if each.roll == roll.id]:
        rolls.take_back(tx, roll, tx.revision(roll.id, corrected[-1]))
    elif (roll.status == "waiting" or roll.change in CORRECTING) and (before := tx.last_resolved(roll)):
        rolls.take_back(tx, roll, before)
    else:
        raise Refusal(f"roll {roll.id} has no correction to take back; name a revision", UNTIMELY)


def _newest_step(state: TableState) -> Held | PendingRoll | None:
    """Since the last roll."""
    held = [each for each in state.held if each.question > state.rolled_at]
    return _newest_among(held, [play for play in state.plays if play.touched > state.rolled_at])


def _newest_among(held: Sequence[Held], begun: Sequence[PendingRoll]) -> Held | PendingRoll | None:
    play = max((play for play in begun if play.has_a_step), key=lambda play: play.touched, default=None)
    return held[-1] if held and held[-1].question > (play.touched if play else 0) else play


def _just_reopened(tx: Transaction) -> Roll | None:
    reopened = max((play for play in tx.state.plays if play.roll), key=lambda play: play.touched, default=None)
    return tx.roll(reopened.roll) if reopened and reopened.touched > tx.state.rolled_at else None


def _newest_of(tx: Transaction, name: str | None) -> Target | None:
    state, player = tx.state, tx.state.player(name)
    held = [each for each in state.held if each.player == name and each.reason != "owner"]
    if step := _newest_among(held, [play for play in state.plays if _sides_of(play, name)]):
        return step
    theirs = [each for each in state.corrections if (player.id in each.players if player else not each.players)]
    last = tx.history.latest_of(name, state.names)
    return _corrected_since(theirs, last) or last


def _corrected_since(corrections: Sequence[Correction], last: Roll | None) -> Correction | None:
    return corrections[-1] if corrections and (last is None or corrections[-1].after_roll >= last.id) else None


def last_to_act(play: PendingRoll) -> str | None:
    """The player whose step an undo for the whole table would take back."""
    result, loose = plays.run(play), [die for die in [*play.gathered, *play.early] if die.throw]
    if loose:
        newest = max(loose, key=lambda die: die.throw)
        side = "b" if newest in play.early or result.needs is None else result.needs.side
    else:
        side = result.asked[-1].side if result.asked and not play.open_bowl else "a"
    return (play.opponent if side == "b" else None) or play.player


def _sides_of(play: PendingRoll, name: str | None) -> str:
    """A side that has no name is thrown for by the roll's own player."""
    if name == play.player:
        return "a" if play.opponent else "ab"
    return "b" if name and name == play.opponent else ""


def _step_back(tx: Transaction, play: PendingRoll, sides: str) -> None:
    """Only a step of these sides may go."""
    whose = last_to_act(play) if sides == "ab" else play.opponent if sides == "b" else play.player
    kept, result = play.model_copy(deep=True), plays.run(play)
    turn = result.needs.side if result.needs else "a"
    piles: list[list[Landed]] = [pile for side, pile in ((turn, play.gathered), ("b", play.early)) if side in sides]
    newest = max((die.throw for pile in piles for die in pile), default=0)
    if play.open_bowl:
        play.open_bowl = None
    elif newest:
        for pile in piles:
            pile[:] = [die for die in pile if die.throw != newest]
    elif len(play.answers) > play.kept and result.asked[-1].side in sides:
        waiting, play.gathered = play.gathered, []
        plays.unlock(play)
        if turn == "b" and (need := plays.awaited_throw(play)) and need.then:
            play.early += waiting
    else:
        raise Refusal("the last dice in that roll are the other side's, so only they can take them back", UNTIMELY)
    discards.keep(
        tx.state, "last throw" if newest or kept.dice != play.dice else "last step", whose, roll=kept.roll, plays=[kept]
    )
    rolls.settle(tx, play)
