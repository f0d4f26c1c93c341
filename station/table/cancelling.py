"""Dropping checks, rolls in progress and questions: by `cancel`, or because another check is started."""

from collections.abc import Sequence

from station.table import commands, discards, players, plays, request_commands, rolls
from station.table.state import Armed, Held, PendingRoll
from station.table.transaction import Transaction


def cancel(tx: Transaction, command: commands.Cancel) -> None:
    if command.request is not None:
        request_commands.close(tx, command.request)
        return
    name = command.player and players.find(tx.state, command.player).name
    drop(tx, *_in_scope(tx, name, command.scope))
    _end_claims(tx, name, command.scope)


def make_way(tx: Transaction, name: str | None, scope: str | None) -> None:
    """For a check that this player starts."""
    armed, begun, held = _in_scope(tx, name, scope)
    begun = [play for play in begun if play.request is None]
    if scope == "own":  # a roll goes on without its check, and another player's dice are not this one's to drop
        begun = [play for play in begun if not _has_the_opponents_dice(play)]
    else:
        _end_claims(tx, name, scope)
    if not (begun or held or any(each.player != name for each in armed)):
        tx.state.armed = [each for each in tx.state.armed if each not in armed]
        return
    drop(tx, armed, begun, held)
    if held or any(not play.roll for play in begun):
        tx.say("Dice in progress were dropped for the new check. They can be put back.")


def drop(tx: Transaction, armed: Sequence[Armed], begun: Sequence[PendingRoll], held: Sequence[Held]) -> None:
    state = tx.state
    state.armed = [each for each in state.armed if each not in armed]
    state.plays = [each for each in state.plays if each not in begun]
    state.held = [each for each in state.held if each not in held]
    for play in begun:
        if play.roll:
            _leave_reopened(tx, play)
    begun = [play for play in begun if not play.roll]
    if armed or begun or held:
        dropped: list[Armed | PendingRoll | Held] = [*armed, *begun, *held]
        owners = {each.player for each in dropped}
        owner = owners.pop() if len(owners) == 1 else None
        discards.keep(state, _what(armed, begun), owner, armed=armed, plays=begun, held=held)


def _in_scope(
    tx: Transaction, name: str | None, scope: str | None
) -> tuple[list[Armed], list[PendingRoll], list[Held]]:
    """With no scope: everything, or one player's and whatever is nobody's."""

    def goes(player: str | None) -> bool:
        return player == name if scope == "own" else name is None or player in (name, None)

    state = tx.state
    front = plays.foremost(state)
    # Dice whose owner is not known may be anybody's, and the other questions of nobody's are about the foremost roll.
    held = [
        each
        for each in state.held
        if (each.reason != "owner" or (name is None and scope is None))
        and goes(front.player if each.reason == "sides" and scope else each.player)
    ]
    return (
        [each for each in state.armed if goes(each.player) and each.request is None],
        [each for each in state.plays if goes(each.player) and not (tx.public and each.secret and each.roll)],
        held,
    )


def _end_claims(tx: Transaction, name: str | None, scope: str | None) -> None:
    everyone = name is None and scope is None
    tx.state.claimants = [each for each in tx.state.claimants if not everyone and each != name]


def _has_the_opponents_dice(play: PendingRoll) -> bool:
    need = plays.awaited_throw(play)
    thrown = play.early or (play.gathered and need and need.side == "b") or any(die.side == "b" for die in play.dice)
    return bool(play.opponent and thrown)


def _leave_reopened(tx: Transaction, play: PendingRoll) -> None:
    """A check that was put on a roll is taken off again. A correction stands, since it says what the dice showed."""
    roll = tx.roll(play.roll)
    before = tx.last_resolved(roll)
    if before and (before.game, before.check, before.params) != (roll.game, roll.check, roll.params):
        rolls.take_back(tx, roll, before, play)
    else:
        discards.keep(tx.state, f"reopened roll {roll.id}", roll.player, roll=roll.id, plays=[play])
        tx.say(f"Roll {roll.id} is left unfinished. It can be resumed, or put back as it was.")


def _what(armed: Sequence[Armed], begun: Sequence[PendingRoll]) -> str:
    if len(begun) > 1 or len({each.number for each in armed} | {play.armed for play in begun}) > 1:
        return "checks and rolls in progress" if begun else "checks"
    if begun:
        return "dice in progress" if begun[0].plain else f"{rolls.title(begun[0], plays.run(begun[0]))}, in progress"
    if armed:
        play = PendingRoll(game=armed[0].game, check=armed[0].check, params=armed[0].params, label=armed[0].label)
        return f"check {rolls.title(play, plays.run(play))}"
    return "unanswered throw"
