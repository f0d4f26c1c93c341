"""The log from which counters are derived: one entry for each roll, taken offer or edit that concerns a holder.

A counter's value is the result of its holder's entries, in order. Each entry also keeps the sheet that it found, so a
new roll costs one step however long the log is, and a change to an old entry is carried forward only from there.
"""

from bisect import bisect_left, insort
from typing import Protocol

from station.table.counter_values import Operation, Sheet
from station.table.records import Frozen

# (roll, step). Step 0 is that roll itself; a higher step is something done by hand before the next roll.
Position = tuple[int, int]


class Entry(Frozen):
    holder: int
    position: Position
    before: Sheet
    operations: tuple[Operation, ...] = ()
    roll: int | None = None  # the roll that it comes from, unless it is an edit
    offer: str | None = None  # the offer of that roll that was taken
    chosen: int | None = None  # the holder picked for an offer that names none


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
        stored, added = self._stored.next_entry(holder, start), self._added.get(holder, [])
        at = bisect_left(added, start)
        position = min([*added[at : at + 1], *([stored.position] if stored else [])], default=None)
        return None if position is None else self._by_holder.get(holder, {}).get(position, stored)

    def entries_of(self, roll_id: int) -> list[Entry]:
        stored = {(entry.holder, entry.position): entry for entry in self._stored.entries_of(roll_id)}
        return list((stored | self._by_roll.get(roll_id, {})).values())
