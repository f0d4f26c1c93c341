"""Who may make, change and reveal a secret roll. `public_view` says what everyone else sees of one."""

from station.games import RuleError
from station.table import commands, manual_entry, request_commands, rolls
from station.table.refusal import UNTIMELY, Refusal
from station.table.transaction import Transaction
from station.table.turns import Turns


def answer(tx: Transaction, command: commands.Answer) -> None:
    """A player may type the first throw of a secret roll. What it needs after that would tell how those dice fell."""
    state = tx.state
    if not (tx.public and state.awaits_a_secret):
        manual_entry.answer(tx, command)
        return
    player = state.player(command.player)
    name, turns = player.name if player else command.player, Turns(state)
    play = (turns.with_key(name, command.to) if command.to else turns.taking(name, command.answer)).play
    tx.guard(play.secret and (play.begun or play.creature is not None), "type the dice of this secret roll")
    try:
        manual_entry.answer(tx, command)
    except (Refusal, RuleError) as error:
        if play.secret:
            raise Refusal("that does not fit the secret roll; ask the game master what to throw") from error
        raise


def reveal(tx: Transaction, command: commands.Reveal) -> None:
    tx.guard(True, "reveal a roll")
    if command.request is not None:
        asked = request_commands.require(tx, command.request).asked
        hidden = [roll for each in asked if each.roll and (roll := tx.roll(each.roll)).secret]
        if not hidden:
            raise Refusal(f"request {command.request!r} has no secret roll", UNTIMELY)
    elif command.roll is None:
        raise Refusal("reveal: roll is missing")
    elif not (hidden := [tx.roll(command.roll)])[0].secret:
        raise Refusal(f"roll {command.roll} is not secret", UNTIMELY)
    for roll in sorted(hidden, key=lambda roll: roll.id):
        rolls.make_public(tx, roll)
    if (
        command.request is None and (roll := tx.state.names.shown(hidden[0])).id < tx.next_id() - 1
    ):  # no screen shows it
        tx.say(f"Revealed, roll {roll.id}: {', '.join(filter(None, [roll.player, roll.title]))}: {roll.summary}")
