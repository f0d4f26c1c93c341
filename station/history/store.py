"""Looking rolls up. Every query runs on an index or a running count, so none slows as the history grows."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from station.history import counter_entries, old_rolls, photo_index
from station.history import database as db
from station.history.journal import Journal
from station.history.revisions import NEWEST, signer
from station.table.model.counters import Entry, Position
from station.table.records import Roll

MAX_PAGE = 1000
LARGEST_ID = 2**63 - 1

Json = dict[str, Any]
Names = Mapping[int, str]  # today's, by id
NO_RENAMES: Names = {}
Tests = dict[str, Any]  # each the start of a condition, and its value; None leaves it out
ReadRoll = Callable[[str], Json]
Result = TypeVar("Result")


class History(Journal):
    # What the table asks

    def has_seen(self, command_id: str) -> bool:
        return bool(self._rows("SELECT 1 FROM commands WHERE id = ?", command_id))

    def find(self, roll_id: int, revision: int | None = None) -> Roll | None:
        if revision is not None:
            query = "SELECT json FROM revisions WHERE roll = ? AND revision = ?"
            return next(iter(self._read(Roll.model_validate_json, query, _bounded(roll_id), revision)), None)
        return next(iter(self._read(Roll.model_validate_json, f"{NEWEST} WHERE id = ?", _bounded(roll_id))), None)

    def latest(self) -> Roll | None:
        """The newest roll that has not been undone."""
        return next(
            iter(self._read(Roll.model_validate_json, f"{NEWEST} WHERE status != 'void' ORDER BY id DESC LIMIT 1")),
            None,
        )

    def before(self, roll: Roll) -> Roll | None:
        query = "SELECT json FROM revisions WHERE roll = ? AND revision < ? ORDER BY revision DESC LIMIT 1"
        return next(iter(self._read(Roll.model_validate_json, query, roll.id, roll.revision)), None)

    def latest_of(self, character_id: int | None) -> Roll | None:
        """The newest that has not been undone and has this player as a side; with no player, that is nobody's."""
        theirs = [each for each, _ in self._labels("player") if signer(each)[1] == character_id]
        whose: list[Tests] = [{f"{side} =": each} for each in theirs for side in ("player", "opponent")]
        ids = self._ids("DESC", 1, {"status !=": "void"}, whose if character_id else [{"player IS NULL AND id >": 0}])
        return self.find(ids[0]) if ids else None

    def signers(self) -> list[tuple[str, int | None]]:
        return [signer(each) for (each,) in self._rows("SELECT name FROM labels WHERE kind = 'player' AND name != ''")]

    def upgrade_rolls(self, ids_by_name: Mapping[str, int], creatures_by_roll: Mapping[int, int] | None) -> None:
        """With no `creatures_by_roll`, the rolls are only signed."""

        def write() -> None:
            with db.transaction(self._database):
                old_rolls.sign(self._database, ids_by_name)
                if creatures_by_roll is not None:
                    old_rolls.upgrade_rolls(self._database, creatures_by_roll)

        self._require_writable()
        self._guarded(write)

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
    # A `player` is today's name, in any letter case, and selects the rolls in which they were either side.

    def roll(self, roll_id: int) -> Json | None:
        return next(iter(self._read(json.loads, f"{NEWEST} WHERE id = ?", _bounded(roll_id))), None)

    def revisions(self, roll_id: int, read: ReadRoll = json.loads) -> list[Json]:
        """Oldest first, so the first is the original."""
        return self._read(read, "SELECT json FROM revisions WHERE roll = ? ORDER BY revision", _bounded(roll_id))

    def naming(self, photo: str) -> list[Roll]:
        """The newest revisions that have this among their photos."""
        indexed = self._guarded(lambda: photo_index.exists(self._database))  # on a full disk, it may not have been made
        return self._read(Roll.model_validate_json, photo_index.NAMING, photo) if indexed else []

    def dismiss_announcement(self) -> None:
        with self._lock:
            self._keep({"announcement": None})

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
        names: Names = NO_RENAMES,
    ) -> list[Json]:
        """Newest first. For the next page, pass the last one's id as `before`."""
        return self._page(read, names, "DESC", limit, before, after, evening, player, game)

    def each_roll(
        self,
        evening: str | None = None,
        player: str | None = None,
        game: str | None = None,
        *,
        read: ReadRoll = json.loads,
        names: Names = NO_RENAMES,
    ) -> Iterator[Json]:
        """Oldest first, a page at a time, so that a long export does not hold up play."""
        after = 0
        while page := self._page(read, names, "ASC", 200, None, after, evening, player, game):
            yield from page
            after = page[-1]["id"]

    def evenings(self) -> list[Json]:
        return [{"evening": name, "rolls": rolls} for name, rolls in reversed(self._labels("evening"))]

    def players(self, names: Names = NO_RENAMES) -> list[str]:
        return sorted({name.casefold(): name for name in self._signatures(names).values()}.values())

    def games(self) -> list[str]:
        return [name for name, _ in self._labels("game")]

    def face_counts(
        self, evening: str | None = None, player: str | None = None, game: str | None = None, names: Names = NO_RENAMES
    ) -> list[Json]:
        """How often the camera read each face. Typed and corrected dice, and undone rolls, are left out."""
        called, counts = self._signatures(names), Counter[tuple[Any, ...]]()
        for signature in [None] if player is None else self._signatures(names, player):
            where, values = _where({"evening =": evening, "player =": signature, "game =": game})
            query = f"SELECT player, kind, colour, value, SUM(count) FROM faces {where} GROUP BY 1, 2, 3, 4"
            for who, kind, colour, value, count in self._rows(query, *values):
                counts[called.get(who), kind, colour or None, value] += count
        fields = ("player", "kind", "colour", "value", "count")
        return [dict(zip(fields, (*face, count), strict=True)) for face, count in counts.items() if count]

    def _page(
        self,
        read: ReadRoll,
        names: Names,
        order: str,
        limit: int,
        before: int | None,
        after: int | None,
        *labels: str | None,
    ) -> list[Json]:
        evening, player, game = labels
        # An evening is always few rolls, but SQLite cannot know that; the plus keeps it off the other indexes.
        unindexed = "" if evening is None else "+"
        bounds = [None if bound is None else _bounded(bound) for bound in (before, after)]
        tests = dict(zip(("id <", "id >", "evening =", f"{unindexed}game ="), [*bounds, evening, game], strict=True))
        with self._lock:
            whose = [{}] if player is None else self._whose(player, names, unindexed)
            ids = self._ids(order, max(0, min(limit, MAX_PAGE)), tests, whose)
            return self._read(read, f"{NEWEST} WHERE id IN ({','.join('?' * len(ids))}) ORDER BY id {order}", *ids)

    def _ids(self, order: str, limit: int, tests: Tests, alternatives: list[Tests]) -> list[int]:
        """One query for each alternative, since an index gives each in order, and would not give their union so."""
        ids = set()
        for alternative in alternatives:
            where, values = _where(tests | alternative)
            ids |= {
                row[0]
                for row in self._rows(f"SELECT id FROM rolls {where} ORDER BY id {order} LIMIT ?", *values, limit)
            }
        return sorted(ids, reverse=order == "DESC")[:limit]

    def _whose(self, player: str, names: Names, unindexed: str = "") -> list[Tests]:
        # On a full disk, a file of format 1 is read as it is.
        sides = ("player", "opponent") if self._guarded(lambda: db.format_of(self._database)) > 1 else ("player",)
        return [{f"{unindexed}{side} =": signature} for signature in self._signatures(names, player) for side in sides]

    def _signatures(self, names: Names, player: str | None = None) -> dict[str, str]:
        """Each that has rolls, or each of one player's, with its signer's name today."""
        called = {each: names.get(signer(each)[1] or -1, signer(each)[0]) for each, _ in self._labels("player")}
        return {
            signature: name
            for signature, name in called.items()
            if name and (player is None or name.casefold() == player.casefold())
        }

    def _labels(self, kind: str) -> list[Any]:
        return self._rows("SELECT name, rolls FROM labels WHERE kind = ? AND rolls > 0 ORDER BY name", kind)

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._guarded(lambda: self._database.execute(query, values).fetchall())

    def _read(self, read: Callable[[str], Result], query: str, *values: object) -> list[Result]:
        """Under the guard, since a revision that cannot be parsed is damage."""
        return self._guarded(lambda: [read(text) for (text,) in self._database.execute(query, values).fetchall()])


def _where(tests: Tests) -> tuple[str, list[Any]]:
    given = {test: value for test, value in tests.items() if value is not None}
    return ("WHERE " + " AND ".join(f"{test} ?" for test in given) if given else ""), list(given.values())


def _bounded(number: int) -> int:
    return max(-1, min(number, LARGEST_ID))
