"""Looking rolls up. Every query runs on an index or a running count, so none slows as the history grows."""

import json
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from station.history import counter_entries
from station.history.journal import Journal
from station.history.revisions import NEWEST
from station.table.counter_log import Entry, Position
from station.table.records import Roll

MAX_PAGE = 1000
LARGEST_ID = 2**63 - 1

Json = dict[str, Any]
ReadRoll = Callable[[str], Json]
Result = TypeVar("Result")


class History(Journal):
    # What the table asks

    def has_seen(self, command_id: str) -> bool:
        return bool(self._rows("SELECT 1 FROM commands WHERE id = ?", command_id))

    def find(self, roll_id: int) -> Roll | None:
        return next(iter(self._read(Roll.model_validate_json, f"{NEWEST} WHERE id = ?", _bounded(roll_id))), None)

    def latest(self) -> Roll | None:
        """The newest roll that has not been undone."""
        return next(
            iter(self._read(Roll.model_validate_json, f"{NEWEST} WHERE status != 'void' ORDER BY id DESC LIMIT 1")),
            None,
        )

    def next_entry(self, holder: int, start: Position) -> Entry | None:
        self._require_writable()
        return self._guarded(lambda: counter_entries.next_entry(self._database, holder, start))

    def entries_of(self, roll_id: int) -> list[Entry]:
        self._require_writable()
        return self._guarded(lambda: counter_entries.entries_of(self._database, roll_id))

    def _require_writable(self) -> None:
        """The stand-in for a file that cannot be opened has no log, and nothing may be derived from that."""
        self._reopen_if_faulty()
        if self.fault:
            raise self.fault

    # What the projection asks. `read` turns a stored revision into what its viewer sees.

    def roll(self, roll_id: int) -> Json | None:
        return next(iter(self._read(json.loads, f"{NEWEST} WHERE id = ?", _bounded(roll_id))), None)

    def revisions(self, roll_id: int, read: ReadRoll = json.loads) -> list[Json]:
        """Oldest first, so the first is the original."""
        return self._read(read, "SELECT json FROM revisions WHERE roll = ? ORDER BY revision", _bounded(roll_id))

    def rolls(
        self,
        limit: int = 50,
        before: int | None = None,
        after: int | None = None,
        evening: str | None = None,
        player: str | None = None,
        game: str | None = None,
        *,
        read: ReadRoll = json.loads,
    ) -> list[Json]:
        """Newest first. For the next page, pass the last one's id as `before`."""
        return self._page(read, "DESC", limit, before, after, evening, player, game)

    def each_roll(
        self,
        evening: str | None = None,
        player: str | None = None,
        game: str | None = None,
        *,
        read: ReadRoll = json.loads,
    ) -> Iterator[Json]:
        """Oldest first, a page at a time, so that a long export does not hold up play."""
        after = 0
        while page := self._page(read, "ASC", 200, None, after, evening, player, game):
            yield from page
            after = page[-1]["id"]

    def evenings(self) -> list[Json]:
        return [{"evening": name, "rolls": rolls} for name, rolls in reversed(self._labels("evening"))]

    def players(self) -> list[str]:
        return [name for name, _ in self._labels("player") if name]

    def games(self) -> list[str]:
        return [name for name, _ in self._labels("game")]

    def face_counts(self, evening: str | None = None, player: str | None = None, game: str | None = None) -> list[Json]:
        """How often the camera read each face. Typed and corrected dice, and undone rolls, are left out."""
        where, values = _where({"evening =": evening, "player =": player, "game =": game})
        query = f"SELECT player, kind, colour, value, SUM(count) FROM faces {where} GROUP BY 1, 2, 3, 4"
        return [
            {"player": who or None, "kind": kind, "colour": colour or None, "value": value, "count": count}
            for who, kind, colour, value, count in self._rows(query, *values)
            if count
        ]

    def _page(
        self, read: ReadRoll, order: str, limit: int, before: int | None, after: int | None, *labels: str | None
    ) -> list[Json]:
        bounds = [None if bound is None else _bounded(bound) for bound in (before, after)]
        # An evening is always few rolls, but SQLite cannot know that; the plus keeps it off the other indexes.
        unindexed = "" if labels[0] is None else "+"
        tests = ("id <", "id >", "evening =", f"{unindexed}player =", f"{unindexed}game =")
        where, values = _where(dict(zip(tests, [*bounds, *labels], strict=True)))
        return self._read(read, f"{NEWEST} {where} ORDER BY id {order} LIMIT ?", *values, max(0, min(limit, MAX_PAGE)))

    def _labels(self, kind: str) -> list[Any]:
        return self._rows("SELECT name, rolls FROM labels WHERE kind = ? AND rolls > 0 ORDER BY name", kind)

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._guarded(lambda: self._database.execute(query, values).fetchall())

    def _read(self, read: Callable[[str], Result], query: str, *values: object) -> list[Result]:
        """Under the guard, since a revision that cannot be parsed is damage."""
        return self._guarded(lambda: [read(text) for (text,) in self._database.execute(query, values)])


def _where(tests: dict[str, Any]) -> tuple[str, list[Any]]:
    given = {test: value for test, value in tests.items() if value is not None}
    return ("WHERE " + " AND ".join(f"{test} ?" for test in given) if given else ""), list(given.values())


def _bounded(number: int) -> int:
    return max(-1, min(number, LARGEST_ID))
