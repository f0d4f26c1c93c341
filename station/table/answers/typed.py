"""Answers that a person types."""

from dataclasses import replace
from typing import Any

from station.games import Bowl, Die, Throw, throw
from station.table import commands
from station.table.answers import extra_dice, routing, secret_dice
from station.table.characters import seats
from station.table.model.audience import Audience
from station.table.model.names import naming_sides, with_names
from station.table.model.transaction import Transaction
from station.table.model.wanted import Landed, Pile, Play
from station.table.refusal import UNTIMELY, Refusal
from station.table.rolls import bowls, plays
from station.table.wanted import queue
from station.table.wanted.turns import Turn, Turns, turns_at


def sender(turns: Turns, character: int | None, actor: Audience) -> int | None:
    """Dice that the game master sends under no name are the creatures', if any is awaited."""
    creatures = turns.of_creatures if character is None and actor is Audience.GAME_MASTER else None
    return (
        creatures.thrower if creatures and (creatures.play.secret or not turns.first(None).play.secret) else character
    )


def guard_turn(tx: Transaction, turn: Turn, action: str) -> None:
    """A player may give a secret roll its first throw. What it needs after that would tell how those dice fell."""
    if turn.play.begun or tx.state.is_creature(turn.play.by):
        tx.guard(turn.play.audience, f"{action} the dice of this secret roll")


def answer(tx: Transaction, command: commands.Answer) -> None:
    state, character = tx.state, seats.seat(tx, command.player)
    turns = turns_at(state)
    if command.to:
        turn = turns.with_key(character, command.to)
    else:
        turn = turns.taking(sender(turns, character, tx.actor), command.answer)
    play, need = turn.play, turn.need
    guard_turn(tx, turn, "type")
    if play.plain and not command.to and (objection := turns.objection(character)):
        raise Refusal(objection)
    if command.secret and play.roll and not play.secret:
        raise Refusal(f"roll {play.roll} is public already, so it cannot be finished in secret", UNTIMELY)
    # Typing answers the questions about this roll's dice. Those of nobody in particular are the foremost roll's.
    about = (play.by, turn.thrower, None) if play.key == turns.first(None).play.key else (play.by, turn.thrower)
    with tx.blind(play.secret):
        audience = Audience.of(play.secret or command.secret)
        tx.describe("last throw" if isinstance(need, Throw) else "last answer", turn.thrower or play.by)
        routing.drop_held(
            tx,
            [each for each in state.held.values() if not each.lasts and each.by in about and each.audience is audience],
        )
        if isinstance(command.answer, list) and (extra := extra_dice.typed(turn, command.answer, tx.number())):
            turn = replace(turn, play=play.but(audience=audience))
            routing.misfit(tx, turn, extra, "there are more than it asked for")
            return
        dice: Pile = ()
        with naming_sides(state, play):
            if isinstance(need, Throw):
                play, dice = _with_dice(tx, turn, command)
            elif isinstance(need, Bowl):
                play = bowls.answered(play, bowls.typed(need, command.answer, len(play.answers)))
                play = play.but(answers=(*play.answers[:-1], command.answer))
            else:
                play = play.but(answers=(*play.answers, need.accept(command.answer)))
        queue.settle(tx, play.but(audience=audience))
        if dice and audience is Audience.GAME_MASTER:  # they may lie in the tray, where the camera missed them
            secret_dice.note_throw(tx, dice)
        elif isinstance(need, Bowl) and audience is Audience.GAME_MASTER:
            secret_dice.note_bowl(tx, None)


def _with_dice(tx: Transaction, turn: Turn, command: commands.Answer) -> tuple[Play, Pile]:
    given, due = command.answer, plays.awaited_throw(turn.play)
    assert due is not None
    if not isinstance(given, list) or not given:
        turn.need.accept(given)  # which says what is wrong with it
    if command.side not in (None, turn.side):
        if command.side != due.side and (command.side == "a" or due.then is None):
            raise Refusal(
                with_names(tx.state, turn.play, f"it is side {due.side.upper()}'s turn: {due.prompt()}"), UNTIMELY
            )
        turn = Turn(turn.play, command.side or turn.side, turn.thrower)
    need, good = turn.need, plays.sure(turn.pile)
    assert isinstance(need, Throw)
    if need.count is None and len(given) > len(turn.pile) - len(good):  # more than an unsure plain throw lacks
        turn, good = Turn(plays.plain(turn.thrower).but(audience=turn.play.audience), "a") if turn.pile else turn, ()
    elif len(given) == need.count and not command.part and turn.pile:  # a whole throw, in place of any part of one
        turn, good = start_over(tx, turn, "dice that were typed over"), ()
    if need.count is not None and not command.part and len(good) + len(given) != need.count:
        if not good:
            need.accept(given)
        lacking = need.prompt(plays.entries(good)) if need.lacking(plays.entries(good)) else "That side has thrown"
        raise Refusal(f"too {'few' if len(good) + len(given) < need.count else 'many'} dice. {lacking}")
    number = tx.number()
    dice = tuple(
        Landed(kind=die.kind, value=die.value, face=die.face, colour=_colour(entry), throw=number, typed=entry)
        for die, entry in zip(_identify(need, plays.entries(good), given), given, strict=True)
    )
    return turn.with_pile(plays.added(turn.pile, dice, need)), dice


def start_over(tx: Transaction, turn: Turn, what: str) -> Turn:
    """The turn with an empty pile. The roll as it was can be put back."""
    if stored := tx.state.plays.get(turn.play.id):
        tx.drop(what, turn.thrower or stored.by, stored)
    return Turn(turn.with_pile(()), turn.side, turn.thrower)


def _identify(need: Throw, before: list[Any], given: list[Any]) -> list[Die]:
    """The kind and value that each typed die has in this throw."""
    missing = need.lacking([*before, *given])
    if not missing:
        return list(need.accept([*before, *given])[len(before) :])
    stand_ins = [
        {"value": 10 if group.kind == "d%" else 1, "kind": group.kind, "colour": group.colour}
        for group in missing
        for _ in range(group.count)
    ]
    kinds = [die.kind for die in need.accept([*before, *given, *stand_ins])[len(before) :]]
    return [throw(1, kind).accept([entry])[0] for kind, entry in zip(kinds, given, strict=False)]


def _colour(entry: Any) -> str | None:
    colour = entry.get("colour", entry.get("color")) if isinstance(entry, dict) else None
    return colour.strip().lower() or None if colour else None
