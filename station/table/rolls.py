"""Making a Roll of a play, and revising it."""

from typing import Any

from station.games import Resolution, RuleError, Throw, find_game
from station.table import creatures, discards, follow_ups, plays, requests
from station.table.records import Roll
from station.table.refusal import UNTIMELY, Refusal
from station.table.state import Correction, PendingRoll
from station.table.transaction import Transaction

MAX_PLAYS = 64
CORRECTIONS_KEPT = 200  # for undo to find; `revert` takes back any other
# What a correction may change. The rest, such as its time and what it follows, is the roll's whatever its revision.
CONTENT = (
    *("player", "opponent", "player_id", "opponent_id", "game", "check", "title", "plain", "params", "inherited"),
    *("status", "answers", "dice", "outcome", "natural", "summary", "working", "notes", "odds", "photos", "bowl"),
    *("carried", "carried_before", "label", "creature", "photographed", "earlier_bowls"),
)


def settle(tx: Transaction, play: PendingRoll, change: str | None = None) -> None:
    """Record a play that has resolved, and keep one that has not. A `change` revises its roll either way."""
    state = tx.state
    result = plays.fill(play)
    replaced = [other for other in state.plays if other is not play and play.roll and other.roll == play.roll]
    state.plays = [other for other in state.plays if other is not play and other not in replaced]
    discards.keep_progress(state, replaced)
    if result.outcome and (armed := state.armed_for(play)) and len(armed.places) > 1:
        dealt = creatures.deal(state, play, armed)
        state.plays += dealt
        for share in dealt:
            settle(tx, share)
        return
    if result.outcome or (change and play.roll):
        _record(tx, play, result, change)
    if result.outcome:
        state.rolled_at = state.number()
        if armed := state.armed_for(play):
            armed.fresh = False
            armed.sides |= play.sides
            armed.last_opponent = play.opponent
    elif play.begun:
        if len(state.plays) >= MAX_PLAYS:
            raise Refusal(f"{MAX_PLAYS} rolls are waiting already; finish or cancel them first", UNTIMELY)
        play.touched = state.number()
        play.revision = tx.roll(play.roll).revision if play.roll else None
        state.plays.append(play)
    follow_ups.update(tx)
    requests.update(tx)


def make_public(tx: Transaction, roll: Roll) -> None:
    revealed = _revise(tx, roll, {"secret": False, "change": "revealed"})
    for play in tx.state.plays:
        if play.roll == roll.id:
            play.secret, play.revision = False, revealed.revision
    follow_ups.update(tx)


def make_void(tx: Transaction, roll: Roll) -> None:
    reopened = _close(tx, roll)
    tx.state.corrections = tuple(each for each in tx.state.corrections if each.roll != roll.id)
    _revise(tx, roll, {"status": "void", "change": "undone"})
    discards.keep(tx.state, f"roll {roll.id}", roll.player, roll=roll.id, revision=roll.revision, plays=reopened)
    follow_ups.update(tx)


def note_correction(tx: Transaction, roll: Roll, new_player: str | None = None) -> None:
    """Call it before a person's change to this revision. Changes to a reopened roll are one with what reopened it."""
    if roll.status == "resolved":
        seated = filter(None, map(tx.state.player, dict.fromkeys([roll.player, roll.opponent, new_player])))
        ids = tuple(player.id for player in seated)
        correction = Correction(roll=roll.id, before=roll.revision, after_roll=tx.next_id() - 1, players=ids)
        tx.state.corrections = (*tx.state.corrections, correction)[-CORRECTIONS_KEPT:]


def take_back(tx: Transaction, roll: Roll, before: Roll, reopened: PendingRoll | None = None) -> None:
    """Undo what has been done to a roll since that revision."""
    state = tx.state
    kept = [reopened] if reopened else _close(tx, roll)
    state.corrections = tuple(
        each for each in state.corrections if each.roll != roll.id or each.before < before.revision
    )
    reinstate(tx, roll, before, "reverted")
    discards.keep(state, f"change to roll {roll.id}", roll.player, roll=roll.id, revision=roll.revision, plays=kept)
    tx.say(f"Roll {roll.id} is back as it was.")


def reinstate(tx: Transaction, roll: Roll, earlier: Roll, change: str) -> None:
    """Give a roll the content of an earlier revision, as its next."""
    discards.keep_progress(tx.state, _close(tx, roll))
    earlier = tx.state.names.on(earlier)
    again = _revise(tx, roll, {name: getattr(earlier, name) for name in CONTENT} | {"change": change})
    faces = {(die.photo, die.box): (die.kind, die.value) for die in roll.dice}
    changed = [
        die for die in again.dice if die.box and faces.get((die.photo, die.box)) not in (None, (die.kind, die.value))
    ]
    if len(changed) == 1:  # the correction taught the reader that face, and this takes the lesson's place
        tx.confirm(changed[0], changed[0].kind, changed[0].value, "correction")
    if again.status == "waiting":
        settle(tx, plays.from_roll(again))
    follow_ups.update(tx)


def _close(tx: Transaction, roll: Roll) -> list[PendingRoll]:
    """Stop awaiting dice for a reopened roll."""
    reopened = [play for play in tx.state.plays if play.roll == roll.id]
    tx.state.plays = [play for play in tx.state.plays if play.roll != roll.id]
    return reopened


def _record(tx: Transaction, play: PendingRoll, result: Resolution, change: str | None) -> None:
    fields = _fields(play, result)
    old = tx.roll(play.roll) if play.roll else None
    same = old is not None and (old.game, old.check, old.player) == (play.game, play.check, play.player)
    fields |= {f"{role}_id": _id_of(tx, play, old, role) for role in ("player", "opponent")}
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
        return
    odds = old.odds if same and old.params == play.params else None
    _revise(tx, old, fields | {"secret": old.secret, "change": change or "completed", "odds": odds or tx.odds(play)})


def run_again(tx: Transaction, roll: Roll, values: dict[str, Any]) -> Roll | None:
    """Revise a roll whose counters turn out to have had other values. None if its answers would not fit them."""
    play = plays.from_roll(roll)
    play.params, play.inherited = play.params | values, tuple(dict.fromkeys([*play.inherited, *values]))
    try:
        result = plays.run(play)
    except RuleError:
        return None
    if result.outcome is None:
        return None
    changes = _fields(play, result) | {"odds": tx.odds(play)}
    if roll not in tx.rolls:
        return _revise(tx, roll, changes | {"change": "followed"})
    tx.rolls[tx.rolls.index(roll)] = again = roll.model_copy(update=changes)  # nobody has seen that revision yet
    return again


def _id_of(tx: Transaction, play: PendingRoll, old: Roll | None, role: str) -> int | None:
    """A side that keeps its name keeps its player, who may have been renamed since."""
    name = getattr(play, role)
    kept: int | None = getattr(old, f"{role}_id") if old and getattr(old, role) == name else None
    player = tx.state.player(name)
    return kept or (player.id if player else None)


def _fields(play: PendingRoll, result: Resolution) -> dict[str, Any]:
    outcome = result.outcome
    marks = result.dice_to_json()
    dice = [die.model_copy(update={"counted": marks[at]["counted"] is not False}) for at, die in enumerate(play.dice)]
    dice += [] if outcome else [die for die in plays.unanswered(play) if die.doubt is None]
    shown = {die.photo for die in dice} | {each.photo for each in plays.bowls(play)}
    return {
        **{name: getattr(play, name) for name in ("player", "opponent", "game", "check", "params", "plain", "bowl")},
        **{name: getattr(play, name) for name in plays.PURPOSE},
        "earlier_bowls": play.earlier_bowls,
        "status": result.status,
        "title": title(play, result),
        "answers": tuple(play.answers),
        "dice": tuple(dice),
        "outcome": outcome.values if outcome else None,
        "natural": result.natural,
        "summary": outcome.summary if outcome else f"Reopened. {_still_to_come(play, result)}",
        "working": tuple(outcome.working) if outcome else (),
        "notes": tuple(play.notes),
        "photos": tuple(photo for photo in play.photos if photo.name in shown),
        "photographed": any(photo.photographed for photo in play.photos if photo.name in shown),
        "inherited": play.inherited,
        "carried": result.carried,
        "carried_before": {name: result.params[name] for name in result.check.carries if name in result.params},
    }


def _still_to_come(play: PendingRoll, result: Resolution) -> str:
    need, good = result.needs, plays.sure(play.gathered)
    if isinstance(need, Throw) and good and plays.lacking(need, good):
        return need.prompt(plays.entries(good))
    return need.prompt() if need else ""


def title(play: PendingRoll, result: Resolution) -> str:
    named = play.label or _check_title(play, result)
    return f"{play.creature}: {named}" if play.creature else named


def _check_title(play: PendingRoll, result: Resolution) -> str:
    if play.game == "dice":
        return (
            "Dice"
            if play.plain or (play.creature and play.params == plays.ANY)
            else str(play.params.get("notation", result.check.title))
        )
    return f"{find_game(play.game).title}: {result.check.title}"


def _revise(tx: Transaction, roll: Roll, changes: dict[str, Any]) -> Roll:
    tx.guard(roll.secret)
    if changes["change"] != "followed":
        discards.forget_roll(tx.state, roll.id)
    tx.rolls.append(roll.model_copy(update=changes | {"revision": roll.revision + 1}))
    return tx.rolls[-1]
