"""What a roll does to the counters."""

from collections.abc import Iterable, Mapping
from typing import Any

from station.games import Change, Check, Resolution
from station.table.model.characters import TABLE
from station.table.model.counters import Operation, declared
from station.table.model.state import TableState
from station.table.model.wanted import Purpose
from station.table.records import Roll
from station.table.rolls import plays

Operations = dict[int, list[Operation]]  # by holder


def counted(roll: Roll) -> Resolution | None:
    """A secret roll waits until it is revealed, since everyone can see the counters."""
    return None if roll.secret else plays.result_of(roll)


def of_roll(state: TableState, roll: Roll) -> Operations:
    """What it does with no tap. Everyone whose counters it reads is listed, to be looked at again when they change."""
    result, operations = counted(roll), Operations()
    if result is None or result.outcome is None:
        return {}
    for name in dict.fromkeys([*result.check.from_counters, *result.check.carries]):
        counter, holder = plays.kept_in(result.check, name, result.params, roll.by, roll.opponent_id)
        if holder is not None:
            steps = _carried(roll, result, name) if name in result.carried else []
            operations.setdefault(holder, []).extend(made(roll.game, counter, steps))
    holders = {"a": roll.by or TABLE, "b": roll.opponent_id}
    return add_changes(operations, state, roll.game, result.outcome.changes, holders)


def of_start(check: Check, play: Purpose) -> Operations:
    """The values that a check carries are its characters' counters from the moment that it is started."""
    params, operations = check.read(play.params), Operations()
    for name in (name for name in check.carries if name in params):
        counter, holder = plays.kept_in(check, name, params, play.by, play.against)
        if holder is not None:
            operations.setdefault(holder, []).extend(made(check.game, counter, [_first(play, name, params[name])]))
    return operations


def made(game: str, counter: str, steps: Iterable[tuple[Any, Any]], then: tuple[str, ...] = ()) -> list[Operation]:
    return [Operation(kind=kind, game=game, counter=counter, value=value, then=then) for kind, value in steps]


def follows_counter(roll: Roll | Purpose, name: str) -> bool:
    """Whether a parameter came from a counter, or was left to its default, rather than being typed."""
    return name in roll.inherited or name not in roll.params


def _first(roll: Roll | Purpose, name: str, value: Any) -> tuple[str, Any]:
    return "start" if follows_counter(roll, name) else "set", value


def _carried(roll: Roll, result: Resolution, name: str) -> list[tuple[Any, Any]]:
    """A number moves by its difference, so that a roll which cannot be run again still counts for what it did."""
    after = result.carried[name]
    if name not in result.params:
        return [("set", after)]
    before = result.params[name]
    move = ("add", after - before) if type(after) is type(before) is int else ("set", after)
    return [_first(roll, name, before), *([] if after == before else [move])]


def add_changes(
    operations: Operations, state: TableState, game: str, changes: Iterable[Change], holders: Mapping[str, int | None]
) -> Operations:
    """`holders` says who each `who` is."""
    for change in changes:
        holder = TABLE if declared(game, change.counter).shared else holders.get(change.who)
        if change.player is not None:
            holder = named.id if (named := state.called(change.player)) else None
        if holder is not None:
            steps: list[tuple[Any, Any]] = [("maximum", change.maximum)] if change.maximum is not None else []
            steps.append(("add", change.by) if change.to is None else ("set", change.to))
            operations.setdefault(holder, []).extend(made(game, change.counter, steps, change.then))
    return operations
