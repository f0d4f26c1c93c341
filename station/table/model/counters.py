"""A character's counters, the operations that change them, and the log from which they are derived.

A counter's value is the result of its holder's entries, in order. Each entry also keeps the sheet that it found, so a
new roll costs one step however long the log is, and a change to an old entry is carried forward only from there.
"""

from bisect import bisect_left, insort
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Literal, Protocol

from pydantic import Field

from station.games import Counter, RuleError, find_game
from station.table.records import Frozen

ANY_GAME = "dice"  # counters that people make for themselves are kept under this game
HALF = "/half"  # after an offer's name, where it was taken halved
LIMIT = 1_000_000

# (roll, step). Step 0 is that roll itself; a higher step is something done by hand before the next roll.
Position = tuple[int, int]


def declared(game: str, name: str) -> Counter:
    if game == ANY_GAME:
        return Counter(name, low=-LIMIT)
    with suppress(RuleError):  # a plug-in may have been removed
        if found := find_game(game).counters.get(name):
            return found
    return Counter(name)


class Operation(Frozen):
    """`start` gives a counter its value only if it has none."""

    kind: Literal["start", "set", "add", "maximum", "remove"]
    game: str
    counter: str
    value: Any = None
    then: tuple[str, ...] = ()  # where the rest of a loss goes


class Sheet(Frozen):
    """All the counters of one character, by game and then by name."""

    values: dict[str, dict[str, Any]] = Field(default={})
    maxima: dict[str, dict[str, int]] = Field(default={})

    def locate(self, game: str, name: str) -> tuple[str, str]:
        """Where a game's counter is. One that a person made under any of its names stands in for it."""
        if name not in self.values.get(game, ()):
            for own in self.values.get(ANY_GAME, ()):
                if declared(game, name).is_called(name, own):
                    return ANY_GAME, own
        return game, name

    def get(self, game: str, name: str) -> Any:
        game, name = self.locate(game, name)
        return self.values.get(game, {}).get(name)

    def maximum(self, game: str, name: str) -> int | None:
        kept_game, kept_name = self.locate(game, name)
        return self.maxima.get(kept_game, {}).get(kept_name, declared(game, name).maximum)

    def after(self, operations: Iterable[Operation]) -> "Sheet":
        draft = self._copied()
        for operation in operations:
            draft._apply(operation)
        for game, values in draft.values.items():
            for name in [name for name in values if draft._has_been_reset(self, game, name)]:
                values[name] = declared(game, name).start
        return draft._copied()

    def _copied(self) -> "Sheet":
        parts = ({game: dict(each) for game, each in part.items() if each} for part in (self.values, self.maxima))
        return Sheet.model_construct(values=next(parts), maxima=next(parts))

    def _has_been_reset(self, before: "Sheet", game: str, name: str) -> bool:
        with suppress(RuleError):
            for cause, counter in find_game(game).counters.items():
                if name in counter.resets:
                    return bool((self.get(game, cause) or 0) > (before.get(game, cause) or 0))
        return False

    def _apply(self, operation: Operation) -> None:
        kind, value, game, name = operation.kind, operation.value, operation.game, operation.counter
        if kind in ("maximum", "remove") or type(value) is int:
            game, name = self.locate(game, name)
        values, maxima = self.values.setdefault(game, {}), self.maxima.setdefault(game, {})
        if kind == "add":
            for counter in (operation.counter, *operation.then):
                value -= self._add(operation.game, counter, value)
        elif kind == "start":
            values.setdefault(name, value)
        elif kind == "set":
            values[name] = value
        elif kind == "remove":
            values.pop(name, None)
            maxima.pop(name, None)
        elif value is None:
            maxima.pop(name, None)
        else:
            maxima[name] = value
            if type(values.get(name)) is int:
                values[name] = min(values[name], value)

    def _add(self, game: str, name: str, amount: int) -> int:
        """Move a counter as far as its bounds allow, and say how far that was."""
        counter, value, maximum = declared(game, name), self.get(game, name), self.maximum(game, name)
        value = counter.start if value is None else value
        if type(value) is not int:
            return 0
        after = max(min(value + amount, max(LIMIT if maximum is None else maximum, value)), min(counter.low, value))
        game, name = self.locate(game, name)
        self.values.setdefault(game, {})[name] = after
        return after - value


NO_COUNTERS = Sheet()


class Edit(Frozen):
    """What a person did to the counters: some operations, or the taking of a roll's offer."""

    position: Position
    holder: int | None  # None for an offer whose roll says whom it is for
    operations: tuple[Operation, ...] = ()
    roll: int | None = None
    offer: str | None = None

    @property
    def offer_name(self) -> str:
        return (self.offer or "").removesuffix(HALF)

    @property
    def half(self) -> bool:
        return (self.offer or "").endswith(HALF)


class Entry(Frozen):
    """What one roll or edit does to one holder."""

    holder: int
    position: Position
    before: Sheet
    operations: tuple[Operation, ...] = ()
    roll: int | None = None  # that it comes from
    offer: str | None = None  # of that roll, that was taken
    chosen: int | None = None  # the holder picked for an offer that names none


class OpenOffer(Frozen):
    """What a recent roll offers to do to a counter."""

    name: str
    label: str
    game: str
    counter: str
    side: str
    holder: int | None  # None if the roll does not say who that side is
    taken: tuple[int | None, ...]  # each time, with the holder who was picked for it
    halved: tuple[int | None, ...] = ()  # those of them who take half
    amount: int | None = None  # that it takes off, if it is a plain loss


class EntryLookup(Protocol):
    """What counters ask of the history."""

    def next_entry(self, holder: int, start: Position) -> Entry | None:
        """The holder's first entry at or after `start`."""

    def entries_of(self, roll_id: int) -> list[Entry]: ...


class CounterLog:
    """The stored log, with the entries that one transaction has `written` laid over it."""

    def __init__(self, stored: EntryLookup) -> None:
        self._stored = stored
        self._by_holder: dict[int, dict[Position, Entry]] = {}
        self._by_roll: dict[int | None, dict[tuple[int, Position], Entry]] = {}
        self._added: dict[int, list[Position]] = {}  # the few that the stored log does not have

    @property
    def written(self) -> list[Entry]:
        return [entry for entries in self._by_holder.values() for entry in entries.values()]

    def write(self, entry: Entry, new: bool = False) -> None:
        self._by_holder.setdefault(entry.holder, {})[entry.position] = entry
        self._by_roll.setdefault(entry.roll, {})[entry.holder, entry.position] = entry
        if new:
            insort(self._added.setdefault(entry.holder, []), entry.position)

    def next_entry(self, holder: int, start: Position) -> Entry | None:
        written = self._by_holder.get(holder, {})
        if start in written:
            return written[start]
        stored, added = self._stored.next_entry(holder, start), self._added.get(holder, [])
        at = bisect_left(added, start)
        position = min([*added[at : at + 1], *([stored.position] if stored else [])], default=None)
        return None if position is None else written.get(position, stored)

    def entries_of(self, roll_id: int) -> list[Entry]:
        stored = {(entry.holder, entry.position): entry for entry in self._stored.entries_of(roll_id)}
        return list((stored | self._by_roll.get(roll_id, {})).values())
