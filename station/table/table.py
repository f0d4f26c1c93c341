"""The table's way in: a stored state is opened, and a command is obeyed."""

from collections.abc import Callable, Mapping
from typing import Any

from station.errors import StationError
from station.games import RuleError
from station.table import (
    bowl_corrections,
    cancelling,
    commands,
    corrections,
    counter_commands,
    counters,
    manual_entry,
    players,
    plays,
    questions,
    request_commands,
    requests,
    restoring,
    secret_photos,
    secret_rolls,
    stored,
    undoing,
)
from station.table.refusal import Refusal
from station.table.state import PendingRoll, TableState
from station.table.transaction import Transaction

HANDLERS: dict[type, Callable[[Transaction, Any], None]] = {
    commands.Start: manual_entry.start,
    commands.Ask: request_commands.request,
    commands.NextTurn: request_commands.next_turn,
    commands.Reveal: secret_rolls.reveal,
    commands.TrayIsClear: secret_photos.declare_clear,
    commands.Answer: secret_rolls.answer,
    commands.Cancel: cancelling.cancel,
    commands.Correct: corrections.correct,
    commands.CorrectDie: corrections.correct_die,
    commands.CorrectContact: bowl_corrections.correct_contact,
    commands.SetBowl: bowl_corrections.set_bowl,
    commands.Apply: corrections.apply,
    commands.Undo: undoing.undo,
    commands.Revert: undoing.revert,
    commands.Restore: restoring.restore,
    commands.Resume: restoring.resume,
    commands.Reply: questions.reply,
    commands.Seat: players.change_seat,
    commands.RenamePlayer: players.rename,
    commands.SavePreset: players.save_preset,
    commands.DeletePreset: players.delete_preset,
    commands.SetCarried: counter_commands.set_carried,
    commands.Adjust: counter_commands.adjust,
    commands.SetCounter: counter_commands.set_counter,
    commands.RemoveCounter: counter_commands.remove_counter,
    commands.TakeOffer: counter_commands.take_offer,
}


def obey(tx: Transaction, command: commands.TableCommand) -> None:
    """Raises Refusal, after which the transaction must be thrown away."""
    tx.guard(isinstance(command, commands.Start | commands.Ask | commands.Answer) and command.secret, "roll in secret")
    try:
        HANDLERS[type(command)](tx, command)
    except RuleError as error:
        raise Refusal(str(error)) from error


def finish(tx: Transaction) -> None:
    """Call it once, after the throw or command, to bring up to date whatever follows from the rolls."""
    counters.follow_through(tx)
    requests.update(tx)
    secret_photos.update(tx)
    state = tx.state
    secret = tx.secret_dice or any(each.secret for holders in (tx.rolls, state.plays, state.held) for each in holders)
    state.notices_are_secret = secret and not tx.public


def reopen(note: str | None, parts: Mapping[str, str] | None = None) -> TableState:
    """The table as a restart finds it, less whatever can no longer run, such as a removed plug-in's check."""
    if note is None:
        return TableState()
    try:
        state = stored.read(note, parts or {})
    except StationError:
        raise
    except (ValueError, LookupError, TypeError):
        return TableState(notices=["The players and the roll in progress could not be restored."])
    state.last_throw, state.bowl_photo = None, None  # what happened meanwhile was not seen
    state.changed_from = state.counter
    state.discarded = tuple(item for item in state.discarded if not item.taught)
    secret_photos.after_restart(state)
    state.armed = [
        armed
        for armed in state.armed
        if _runs(state, PendingRoll(game=armed.game, check=armed.check, params=armed.params))
    ]
    state.plays = [play for play in state.plays if _runs(state, play)]
    return state


def _runs(state: TableState, play: PendingRoll) -> bool:
    try:
        return plays.run(play).needs is not None
    except RuleError as error:
        state.notices.append(f"A running check was dropped: {error}.")
        return False
