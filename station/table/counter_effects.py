"""What a roll reads from the counters, and what it does to them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from station.games import Change, Check, Resolution
from station.table.counter_values import Operation, Sheet, declared, readable
from station.table.records import Roll
from station.table.state import TABLE_ID, TableState

Operations = dict[int, list[Operation]]  # by holder


class Holders(NamedTuple):
    """Whose counters each side uses. Side a's are the table's if the roll is nobody's; side b may have none."""

    a: int | None
    b: int | None

    def of(self, side: str, game: str, counter: str) -> int | None:
        return TABLE_ID if declared(game, counter).shared else {"a": self.a, "b": self.b}.get(side)


def holders_named(state: TableState, player: str | None, opponent: str | None) -> Holders:
    a, b = state.player(player), state.player(opponent)
    return Holders(a.id if a else None if player else TABLE_ID, b.id if b else None)


def holders_of(state: TableState, roll: Roll) -> Holders:
    """A roll from before players had ids goes by their names."""
    roll = state.names.on(roll)
    named = holders_named(state, roll.player, roll.opponent)
    return Holders(roll.player_id or named.a, roll.opponent_id or named.b)


def remembered(
    check: Check, given: Mapping[str, Any], holders: Holders, sheet: Callable[[int], Sheet]
) -> dict[str, Any]:
    """The parameters that the counters can fill in. One that nobody has yet is at its start.

    A given value is never displaced by a start, nor by a counter that the check only reads.
    """
    if not check.from_counters:
        return {}
    table = sheet(TABLE_ID)
    a, b = (None if holder is None else readable(check.game, sheet(holder), table) for holder in holders)
    for name in check.from_counters:
        counter, side = check.kept_in(name, given, b is not None)
        start, values = declared(check.game, counter).start, a if side == "a" else b
        if values is not None and name not in given and start not in (None, check.parameters[name].default):
            values.setdefault(counter, start)
    found = check.remembered(a or {}, given, b)
    return {name: value for name, value in found.items() if check.parameters[name].carried or name not in given}


def follows_counter(roll: Roll, name: str) -> bool:
    """Whether a parameter came from a counter, or was left to its default, rather than being typed."""
    return name in roll.inherited or name not in roll.params


def carried_operations(roll: Roll, result: Resolution, holders: Holders) -> Operations:
    """Every holder whose counters the roll reads is listed, so that it is looked at again when they change."""
    check, operations = result.check, Operations()
    for name in dict.fromkeys([*check.from_counters, *check.carries]):
        counter, side = check.kept_in(name, result.params, holders.b is not None)
        if (holder := holders.of(side, roll.game, counter)) is not None:
            steps = _carried_steps(roll, result, name) if name in result.carried else []
            made = [Operation(kind=kind, game=roll.game, counter=counter, value=value) for kind, value in steps]
            operations.setdefault(holder, []).extend(made)
    return operations


def _carried_steps(roll: Roll, result: Resolution, name: str) -> list[tuple[Any, Any]]:
    """A number moves by its difference, so that a roll which cannot be run again still counts for what it did."""
    after = result.carried[name]
    if name not in result.params:
        return [("set", after)]
    before = result.params[name]
    first = ("start" if follows_counter(roll, name) else "typed", before)
    if after == before:
        return [first]
    return [first, ("add", after - before) if type(after) is type(before) is int else ("set", after)]


def add_changes(
    operations: Operations, state: TableState, game: str, changes: Iterable[Change], holders: Holders
) -> Operations:
    for change in changes:
        holder = holders.of(change.who, game, change.counter)
        if change.player is not None:
            holder = holders_named(state, None, change.player).b
        if holder is None:
            continue
        steps: list[tuple[Any, Any]] = [("maximum", change.maximum)] if change.maximum is not None else []
        steps.append(("add", change.by) if change.to is None else ("set", change.to))
        operations.setdefault(holder, []).extend(
            Operation(kind=kind, game=game, counter=change.counter, value=value, then=change.then)
            for kind, value in steps
        )
    return operations
