"""Bringing back what was undone, cancelled, replaced or deleted, and resuming a reopened roll."""

from station.table import cancelling, commands, counter_commands, discards, players, plays, rolls
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.state import Discarded, PendingRoll
from station.table.transaction import Transaction


def restore(tx: Transaction, command: commands.Restore) -> None:
    kept = tx.state.discarded
    if command.roll is not None:
        _restore_roll(tx, command.roll)
    elif item := next((each for each in reversed(kept) if command.item in (None, each.id)), None):
        _restore_item(tx, item)
    elif command.item is None:
        raise Refusal("there is nothing to put back", UNTIMELY)
    else:
        raise Refusal(f"item {command.item} has been put back already, or is no longer kept", UNTIMELY)


def resume(tx: Transaction, command: commands.Resume) -> None:
    roll = tx.roll(command.roll)
    if roll.status != "waiting":
        raise Refusal(f"roll {roll.id} is finished; correct it to change it", UNTIMELY)
    live = next((play for play in tx.state.plays if play.roll == roll.id), None)
    left = [
        each
        for each in tx.state.discarded
        for play in each.plays
        if (play.roll, play.revision) == (roll.id, roll.revision)
    ]
    if live is None and left:  # which also has the dice that were thrown after it was reopened
        _restore_item(tx, left[-1])
    else:
        rolls.settle(tx, live or plays.from_roll(roll))


def _restore_roll(tx: Transaction, roll_id: int) -> None:
    roll = tx.newest(roll_id)
    if roll is None:
        raise Refusal(f"there is no roll {roll_id}", UNKNOWN)
    tx.guard(roll.secret)
    if roll.status != "void" and roll.change != "reverted":
        raise Refusal(f"roll {roll_id} has not been undone", UNTIMELY)
    item = next(
        (each for each in tx.state.discarded if (each.roll, each.revision) == (roll_id, roll.revision - 1)), None
    )
    _restore_item(tx, item or Discarded(id=0, what="", roll=roll_id, revision=roll.revision - 1))


def _restore_item(tx: Transaction, kept: Discarded) -> None:
    tx.guard(kept.secret)
    state, item = tx.state, kept.model_copy(deep=True)  # earlier snapshots share what was kept
    discards.forget(state, kept)
    if item.seat:
        players.bring_back(state, item.seat)
    name = players.seated_name(state, item.player) if item.preset or item.colours else None
    if item.preset and name:
        players.put_preset(tx, players.find(state, name), item.preset)
    if item.colours and name:
        player = players.find(state, name)
        player.colours = [*(each for each in item.colours if each not in player.colours), *player.colours]
    if item.taught:
        tx.relearned.append(item.taught)
    if item.counter:
        counter_commands.put_back(tx, item.counter)
    if item.roll and item.revision:
        _reinstate(tx, item.roll, item.revision)
    players.seat_those_in(state, [*item.armed, *item.plays, *item.held])
    owners = {armed.player for armed in item.armed if armed.is_own_check}
    in_the_way = [armed for armed in state.armed if armed.player in owners and armed.is_own_check]
    cancelling.drop(tx, in_the_way, [play for play in state.plays if any(_same(play, each) for each in item.plays)], [])
    state.armed += item.armed
    for play in sorted(item.plays, key=lambda play: play.touched):
        if play.roll and play.revision and not item.revision:
            _reinstate(tx, play.roll, play.revision)
        rolls.settle(tx, play)
    state.held += [held.model_copy(update={"question": state.number()}) for held in item.held]


def _same(live: PendingRoll, kept: PendingRoll) -> bool:
    """A reopened roll is left out, since settling one takes the place of the other."""
    return not live.roll and (live.key, live.player) == (kept.key, kept.player)


def _reinstate(tx: Transaction, roll_id: int, revision: int) -> None:
    earlier = tx.revision(roll_id, revision)
    roll = tx.newest(roll_id) or earlier
    if roll.revision == revision:
        return
    if roll.status != "void":
        rolls.note_correction(tx, roll, earlier.player)
    rolls.reinstate(tx, roll, earlier, "restored")
