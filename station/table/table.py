"""The table's way in: a command is obeyed, and whatever follows from a throw or a command is brought up to date."""

from collections.abc import Callable, Collection
from typing import Any

from station.games import RuleError
from station.table import commands
from station.table.answers import questions, rethrows, secret_dice, tray, typed
from station.table.characters import colours, presets, seats
from station.table.counters import editing, log, offers
from station.table.model.audience import Audience
from station.table.model.counters import Position
from station.table.model.state import TableState
from station.table.model.transaction import Transaction
from station.table.refusal import Refusal
from station.table.steps import bowl_corrections, corrections, undoing
from station.table.wanted import boards, queue, requests, starting

HANDLERS: dict[str, Callable[[Transaction, Any], None]] = {
    "start": starting.start,
    "follow-up": starting.follow_up,
    "throw-next": starting.throw_next,
    "cancel": starting.cancel,
    "request": requests.ask,
    "next-turn": boards.next_turn,
    "move-row": boards.move_row,
    "remove-row": boards.remove_row,
    "answer": typed.answer,
    "reply": questions.reply,
    "tray-is-clear": secret_dice.declare_clear,
    "rethrow": rethrows.rethrow,
    "keep": rethrows.keep,
    "set-advantage": starting.set_advantage,
    "correct": corrections.correct,
    "correct-die": corrections.correct_die,
    "correct-contact": bowl_corrections.correct_contact,
    "set-bowl": bowl_corrections.set_bowl,
    "apply": corrections.apply,
    "reveal": corrections.reveal,
    "undo": undoing.undo,
    "restore": undoing.restore,
    "revert": undoing.revert,
    "resume": undoing.resume,
    "add-player": seats.add_player,
    "add-creature": seats.add_creature,
    "remove-player": seats.remove,
    "rename-player": seats.rename,
    "set-away": seats.set_away,
    "claim": colours.ask_to_claim,
    "release": colours.release,
    "save-preset": presets.save,
    "set-presets": presets.set_all,
    "delete-preset": presets.delete,
    "set-carried": editing.set_carried,
    "adjust": editing.adjust,
    "set-counter": editing.set_counter,
    "remove-counter": editing.remove_counter,
    "take-offer": offers.take,
}


def obey(tx: Transaction, command: commands.TableCommand) -> None:
    """Raises Refusal, after which the transaction must be thrown away."""
    tx.guard(Audience.of(vars(command).get("secret", False)), "roll in secret")
    try:
        HANDLERS[command.type](tx, command)
    except RuleError as error:
        raise Refusal(str(error)) from error


def finish(tx: Transaction) -> None:
    """Call it once, after the throw or command."""
    _follow(tx, tx.backlog)
    tx.end_step()


def catch_up(tx: Transaction, before: TableState) -> None:
    """Carry the counters further forward, while the state is `behind`. It is no step, and what was said stays."""
    _follow(tx)
    tx.settle_quietly(before.notices)
    tx.state.changed_from = before.changed_from


def _follow(tx: Transaction, backlog: Collection[tuple[Position, int]] = ()) -> None:
    for roll in log.follow(tx, backlog):
        queue.place(tx, roll)
    tray.follow(tx)
    secret_dice.follow(tx)
