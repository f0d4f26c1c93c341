"""One player's counters, and the operations that change them. Values in, values out."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Literal

from station.games import Counter, RuleError, find_game
from station.games.engine.parameters import slug
from station.table.records import Frozen
from station.table.state import TABLE_ID, Carried, Maxima, Player, TableState

ANY_GAME = "dice"  # counters that people make for themselves are kept under this game
LIMIT = 1_000_000


class Sheet(Frozen):
    """All the counters of one holder: a player, or the table itself."""

    values: Carried
    maxima: Maxima

    def locate(self, game: str, name: str) -> tuple[str, str]:
        """Where a game's counter is. One that a person made under its name or label stands in for it."""
        if name not in self.values.get(game, {}):
            spellings = (slug(name), slug(declared(game, name).label))
            for own in self.values.get(ANY_GAME, {}):
                if slug(own) in spellings:
                    return ANY_GAME, own
        return game, name

    def get(self, game: str, name: str) -> Any:
        game, name = self.locate(game, name)
        return self.values.get(game, {}).get(name)

    def maximum(self, game: str, name: str) -> int | None:
        kept_game, kept_name = self.locate(game, name)
        return self.maxima.get(kept_game, {}).get(kept_name, declared(game, name).maximum)


class Operation(Frozen):
    """`start` gives a counter its value only if it has none. `typed` is a `set` made by a roll's parameter."""

    kind: Literal["start", "typed", "set", "add", "maximum", "remove"]
    game: str
    counter: str
    value: Any = None
    then: tuple[str, ...] = ()  # where the rest of a loss goes


def declared(game: str, name: str) -> Counter:
    if game == ANY_GAME:
        return Counter(name, low=-LIMIT)
    with suppress(RuleError):  # a plug-in may have been removed
        if found := find_game(game).counters.get(name):
            return found
    return Counter(name)


def holder_of(state: TableState, holder_id: int) -> Player | TableState | None:
    """A player who has left still has counters, for as long as they can be brought back."""
    if holder_id == TABLE_ID:
        return state
    left = (item.seat for item in state.discarded if item.seat and item.seat.id == holder_id)
    return state.player_by_id(holder_id) or next(left, None)


def store(state: TableState, holder_id: int, sheet: Sheet) -> None:
    if holder := state if holder_id == TABLE_ID else state.player_by_id(holder_id):
        holder.carried, holder.maxima = sheet.values, sheet.maxima
        return
    values = {"carried": sheet.values, "maxima": sheet.maxima}
    state.discarded = tuple(
        item.model_copy(update={"seat": item.seat.model_copy(update=values)})
        if item.seat and item.seat.id == holder_id
        else item
        for item in state.discarded
    )


def sheet_of(state: TableState, holder_id: int) -> Sheet:
    holder = holder_of(state, holder_id)
    return Sheet.model_construct(values=holder.carried, maxima=holder.maxima) if holder else Sheet(values={}, maxima={})


def readable(game: str, own: Sheet, table: Sheet) -> dict[str, Any]:
    """The values that a player's checks in this game may read, by counter."""
    counters = find_game(game).counters
    values = dict(own.values.get(game, {}))
    for name, counter in counters.items():
        if (value := (table if counter.shared else own).get(game, name)) is not None:
            values[name] = value
    return values


def applied(sheet: Sheet, operations: Iterable[Operation]) -> Sheet:
    after = Sheet(values=_copied(sheet.values), maxima=_copied(sheet.maxima))
    for operation in operations:
        _apply(after, operation)
    return Sheet(values=_copied(after.values), maxima=_copied(after.maxima))


def _copied(by_game: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {game: dict(values) for game, values in by_game.items() if values}


def _apply(sheet: Sheet, operation: Operation) -> None:
    kind, value = operation.kind, operation.value
    game, name = operation.game, operation.counter
    if kind in ("maximum", "remove") or type(value) is int:
        game, name = sheet.locate(game, name)
    values, maxima = sheet.values.setdefault(game, {}), sheet.maxima.setdefault(game, {})
    if kind == "add":
        for counter in (operation.counter, *operation.then):
            value -= _add(sheet, operation.game, counter, value)
    elif kind == "start":
        values.setdefault(name, value)
    elif kind == "remove":
        values.pop(name, None)
        maxima.pop(name, None)
    elif kind != "maximum":
        values[name] = value
    elif value is None:
        maxima.pop(name, None)
    else:
        maxima[name] = value
        if type(values.get(name)) is int:
            values[name] = min(values[name], value)


def _add(sheet: Sheet, game: str, name: str, amount: int) -> int:
    """Move a counter as far as its bounds allow, and say how far that was."""
    counter, value, maximum = declared(game, name), sheet.get(game, name), sheet.maximum(game, name)
    value = counter.start if value is None else value
    if type(value) is not int:
        return 0
    after = max(min(value + amount, max(LIMIT if maximum is None else maximum, value)), min(counter.low, value))
    game, name = sheet.locate(game, name)
    sheet.values.setdefault(game, {})[name] = after
    return after - value
