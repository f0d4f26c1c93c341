"""Making a Roll of a play, revising it, and keeping the values that carry on true to every revision."""

from typing import Any

from station.games import Resolution, RuleError, find_game
from station.table import follow_ups, plays
from station.table.records import Roll
from station.table.refusal import UNTIMELY, Refusal
from station.table.state import PendingRoll
from station.table.transaction import Transaction

MAX_PLAYS = 64
MAX_FOLLOWED = 200  # later rolls that one correction may run again

_UNSET: Any = object()


def settle(tx: Transaction, play: PendingRoll, change: str | None = None) -> None:
    """Record a play that has resolved, and keep one that has not. A `change` revises its roll either way."""
    state = tx.state
    result = plays.fill(play)
    state.plays = [other for other in state.plays if other is not play and not (play.roll and other.roll == play.roll)]
    if result.outcome or (change and play.roll):
        _record(tx, play, result, change)
    if result.outcome:
        state.rolled_at = state.number()
        if armed := state.armed_for(play):
            armed.fresh = False
            armed.sides |= play.sides
    elif play.begun:
        if len(state.plays) >= MAX_PLAYS:
            raise Refusal(f"{MAX_PLAYS} rolls are waiting already; finish or cancel them first", UNTIMELY)
        play.touched = state.number()
        state.plays.append(play)
    follow_ups.update(tx)


def make_void(tx: Transaction, roll: Roll) -> None:
    tx.state.plays = [play for play in tx.state.plays if play.roll != roll.id]
    _revise(tx, roll, {"status": "void", "change": "undone"})
    withdraw(tx, roll)
    follow_ups.update(tx)


def withdraw(tx: Transaction, roll: Roll) -> None:
    """Carry on as if this roll had not been made."""
    _hand_on(tx, roll, _handed_on(roll), roll.carried_before)


def _record(tx: Transaction, play: PendingRoll, result: Resolution, change: str | None) -> None:
    fields = _fields(play, result)
    old = tx.roll(play.roll) if play.roll else None
    same = old is not None and (old.game, old.check, old.player) == (play.game, play.check, play.player)
    store = tx.state.carried_by(play.player).setdefault(play.game, {}) if result.check.carries else {}
    before = (old.carried_before if old and same else store) | result.params
    fields["carried_before"] = {name: before[name] for name in result.check.carries if name in before}
    if old is None:
        stamp = tx.stamp
        roll = Roll(
            id=tx.next_id(),
            revision=1,
            time=stamp.time.isoformat(timespec="milliseconds"),
            clock_synced=stamp.clock_synced,
            evening=stamp.evening,
            station=stamp.station,
            odds=tx.odds(play),
            follows=follow_ups.cause(tx.state, play),
            **fields,
        )
        tx.rolls.append(roll)
        store.update(roll.carried)
        return
    odds = old.odds if same and old.params == play.params else None
    roll = _revise(tx, old, fields | {"change": change or "completed", "odds": odds or tx.odds(play)})
    _hand_on(tx, roll, _handed_on(old) if same else dict(store), _handed_on(roll))


def _fields(play: PendingRoll, result: Resolution) -> dict[str, Any]:
    outcome = result.outcome
    marks = result.dice_to_json()
    dice = [die.model_copy(update={"counted": marks[at]["counted"] is not False}) for at, die in enumerate(play.dice)]
    shown = {die.photo for die in dice} | {play.bowl.photo if play.bowl else None}
    return {
        **{name: getattr(play, name) for name in ("player", "opponent", "game", "check", "params", "plain", "bowl")},
        "status": result.status,
        "title": title(play, result),
        "answers": tuple(play.answers),
        "dice": tuple(dice),
        "outcome": outcome.values if outcome else None,
        "natural": result.natural,
        "summary": outcome.summary if outcome else f"Reopened. {result.needs.prompt() if result.needs else ''}",
        "working": tuple(outcome.working) if outcome else (),
        "notes": tuple(play.notes),
        "photos": tuple(photo for photo in play.photos if photo.name in shown),
        "inherited": play.inherited,
        "carried": result.carried,
    }


def title(play: PendingRoll, result: Resolution) -> str:
    if play.game == "dice":
        return "Dice" if play.plain else str(play.params.get("notation", result.check.title))
    return f"{find_game(play.game).title}: {result.check.title}"


def _revise(tx: Transaction, roll: Roll, changes: dict[str, Any]) -> Roll:
    tx.rolls.append(roll.model_copy(update=changes | {"revision": roll.revision + 1}))
    return tx.rolls[-1]


def _handed_on(roll: Roll) -> dict[str, Any]:
    return roll.carried_before | roll.carried


def _hand_on(tx: Transaction, roll: Roll, was: dict[str, Any], now: dict[str, Any]) -> None:
    """This roll used to hand on `was`, and hands on `now`. Later rolls that took those values are run again."""
    changed = _differences(was, now)
    for later in tx.history.following(roll, MAX_FOLLOWED) if changed else ():
        taken = {name: now[name] for name in changed if name in later.inherited and name in now}
        again = _follow(tx, later, taken) if taken and later.status == "resolved" else later
        was, now = was | later.carried, now | again.carried
        if not (changed := _differences(was, now)):
            return
    store = tx.state.carried_by(roll.player).setdefault(roll.game, {}) if changed else {}
    for name in changed:
        if store.get(name, _UNSET) == was.get(name, _UNSET):  # else someone has set it by hand since
            store.pop(name, None)
            store.update({name: now[name]} if name in now else {})


def _follow(tx: Transaction, roll: Roll, taken: dict[str, Any]) -> Roll:
    play = plays.from_roll(roll)
    play.params = play.params | taken
    try:
        result = plays.run(play)
    except RuleError:
        result = None
    if result is None or result.outcome is None:
        tx.say(f"Roll {roll.id} would have needed other dice, so it stands. Check the {', '.join(taken)} by hand.")
        return roll
    changes = {"change": "followed", "carried_before": roll.carried_before | taken, "odds": tx.odds(play)}
    return _revise(tx, roll, _fields(play, result) | changes)


def _differences(was: dict[str, Any], now: dict[str, Any]) -> list[str]:
    return [name for name in was | now if was.get(name, _UNSET) != now.get(name, _UNSET)]
