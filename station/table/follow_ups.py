"""A roll that calls for another, as a hit does for its damage. That check is armed at once, for one roll."""

from station.games import Offer, RuleError
from station.table import discards, plays
from station.table.records import Roll
from station.table.state import Armed, PendingRoll, TableState
from station.table.transaction import Transaction

ROLLS_BETWEEN = 20  # how many other rolls may come between a roll and its follow-up, for it still to be found


def cause(state: TableState, play: PendingRoll) -> int | None:
    """The roll that called for this one."""
    armed = state.armed_for(play)
    return armed.follows if armed else None


def update(tx: Transaction) -> None:
    """Arm and drop follow-ups to suit the revisions made so far. Doing it again changes nothing."""
    for roll in {roll.id: roll for roll in tx.rolls}.values():
        if roll.follows is not None:
            _disarm(tx.state, roll.follows)
            if roll.status == "void" and (earlier := tx.newest(roll.follows)) and not _made_after(tx, earlier):
                _arm(tx.state, earlier)  # undone, so it is to be thrown again
        before = tx.history.find(roll.id) if roll.revision > 1 else None
        before = before and tx.state.names.on(before)
        if _due(roll) == _due(before) and (before is None or before.player == roll.player):
            continue
        _disarm(tx.state, roll.id)
        if before and (made := _made_after(tx, roll)):
            tx.say(f"Roll {made.id} followed from roll {roll.id}, and stands. Undo it if it is now wrong.")
        elif roll.change != "revealed" or roll.id == tx.next_id() - 1:
            _arm(tx.state, roll)


def _due(roll: Roll | None) -> Offer | None:
    """A secret roll calls for nothing, since everyone would see from that how it fell."""
    if roll is None or roll.status != "resolved" or roll.secret or roll.creature:
        return None
    try:
        outcome = plays.resolved(roll.game, roll.check, roll.params, roll.answers).outcome
    except RuleError:  # its game is no longer installed
        return None
    return outcome.then if outcome else None


def _arm(state: TableState, roll: Roll) -> None:
    if due := _due(roll):
        player = state.player(roll.player)
        name = player.name if player else None
        armed = Armed(number=state.number(), game=roll.game, check=due.check, params=dict(due.params), player=name)
        armed.follows, armed.opponent = roll.id, roll.opponent
        armed.label = roll.label and f"{roll.label}: {due.label}"
        state.armed.append(armed)


def _disarm(state: TableState, roll_id: int) -> None:
    for play in [play for play in state.plays if cause(state, play) == roll_id]:
        state.plays.remove(play)
        discards.keep(state, f"dice that followed roll {roll_id}", play.player, plays=[play])
    state.armed = [armed for armed in state.armed if armed.follows != roll_id]


def _made_after(tx: Transaction, roll: Roll) -> Roll | None:
    """The follow-up that has been rolled, and not undone."""
    later = (tx.newest(roll.id + step) for step in range(1, ROLLS_BETWEEN + 2))
    return next((each for each in later if each and each.follows == roll.id and each.status != "void"), None)
