"""Making a Roll of a play, and its later revisions."""

from typing import Any

from station.games import RuleError, Throw
from station.table.model.state import TableState
from station.table.model.transaction import Transaction
from station.table.model.wanted import Play
from station.table.records import Roll
from station.table.rolls import plays

# What is the roll's whatever its revision
LASTING = {"id", "revision", "change", "time", "clock_synced", "evening", "station", "secret"}


def record(tx: Transaction, play: Play, change: str | None = None) -> Roll:
    fields, stamp = _fields(play) | _sides(tx.state, play), tx.stamp
    old = tx.newest(play.roll) if play.roll else None
    if old is None:
        fields |= {"time": stamp.time.isoformat(timespec="milliseconds"), "evening": stamp.evening}
        fields |= {"station": stamp.station, "clock_synced": stamp.clock_synced}
        return tx.add(Roll(id=tx.next_id(), revision=1, secret=play.secret, odds=tx.odds(play), **fields))
    same = (old.game, old.check, old.by, old.params) == (play.game, play.check, play.by, play.params)
    return revise(tx, old, change or "completed", odds=(old.odds if same else None) or tx.odds(play), **fields)


def revise(tx: Transaction, roll: Roll, change: str, **fields: Any) -> Roll:
    return tx.add(roll.but(change=change, **fields), roll)


def reinstate(tx: Transaction, roll: Roll, earlier: Roll, change: str, **more: Any) -> Roll:
    """Give a roll the content of an earlier revision, as its next."""
    again = revise(tx, roll, change, **{name: value for name, value in earlier if name not in LASTING}, **more)
    teach(tx, roll, again)
    return again


def teach(tx: Transaction, old: Roll, new: Roll) -> None:
    """With several dice changed, which is which is a guess, and a wrong lesson would misread later dice."""
    faces: dict[Any, Any] = {(die.photo, die.box): die.shown for die in old.dice if die.box}
    changed = [die for die in new.dice if faces.get((die.photo, die.box)) not in (None, die.shown)]
    if len(changed) == 1:
        tx.confirm(changed[0], "correction")


def run_again(tx: Transaction, roll: Roll, values: dict[str, Any]) -> Roll | None:
    """Revise a roll whose counters turn out to have had other values. None if its answers would not fit them."""
    play = plays.from_roll(roll)
    play = play.but(params=play.params | values, inherited=tuple(dict.fromkeys([*play.inherited, *values])))
    try:
        if plays.run(play).outcome is None:
            return None
    except RuleError:
        return None
    at = next((at for at, each in enumerate(tx.rolls) if each is roll), None)
    if at is None:
        return revise(tx, roll, "followed", odds=None, **_fields(play))
    tx.rolls[at] = roll.but(odds=tx.odds(play), **_fields(play))  # nobody has seen that revision yet
    return tx.rolls[at]


def title(state: TableState, play: Play) -> str:
    return f"{state.name(play.by)}: {plays.title(play)}" if state.is_creature(play.by) else plays.title(play)


def _sides(state: TableState, play: Play) -> dict[str, Any]:
    player, creature = (None, play.by) if state.is_creature(play.by) else (play.by, None)
    ids = {"player": player, "creature": creature, "opponent": play.against}
    names = {role: state.name(each) for role, each in ids.items()}
    return names | {f"{role}_id": each for role, each in ids.items()} | {"title": title(state, play)}


def _fields(play: Play) -> dict[str, Any]:
    result = plays.run(play)
    outcome, dice = result.outcome, plays.marked(play)
    dice += [] if outcome else [die for die in plays.unanswered(play) if die.doubt is None]
    same = ("game", "check", "params", "inherited", "label", "request", "follows", "plain", "answers", "notes")
    return {name: getattr(play, name) for name in (*same, "photos", "photographed", "throws_left")} | {
        "status": result.status,
        "dice": tuple(dice),
        "bowl": play.bowls[-1] if play.bowls else None,
        "earlier_bowls": play.bowls[:-1],
        "outcome": outcome.values if outcome else None,
        "natural": result.natural,
        "summary": outcome.summary if outcome else f"Reopened. {_still_to_come(play)}",
        "working": tuple(outcome.working) if outcome else (),
        "carried": result.carried,
    }


def _still_to_come(play: Play) -> str:
    need, good = plays.run(play).needs, plays.sure(play.gathered)
    if isinstance(need, Throw) and good and plays.lacking(need, good):
        return need.prompt(plays.entries(good))
    return need.prompt() if need else ""
