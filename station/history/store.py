"""Writing and reading rolls. One connection serves every thread, one at a time."""

import contextlib
import json
import logging
import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from calibration.storage import write_atomically
from station.history import database as db
from station.table.records import Roll

MAX_PAGE = 1000
COMMAND_IDS_KEPT = 20_000
IDS_RESERVED_AT_ONCE = 1000
LARGEST_ID = 2**63 - 1

Json = dict[str, Any]
Result = TypeVar("Result")

log = logging.getLogger(__name__)

_NEWEST = "SELECT json FROM rolls JOIN revisions USING (sequence)"


class History:
    _database: sqlite3.Connection
    _outbox_of: sqlite3.Connection | None
    _highest_id: int
    _published: int

    def __init__(self, folder: Path, on_damage: Callable[[str], None] = log.warning) -> None:
        """`on_damage` hears, in one line, that a damaged file was set aside and a new one begun."""
        self.path = folder / db.FILE_NAME
        self._on_damage = on_damage
        self._lock = threading.RLock()
        self._folder_lock = db.lock_folder(folder)
        # Should the database be lost, this small file still says which ids may have been published.
        self._reserve_path = folder / "history.ids"
        self._reserved = _read_number(self._reserve_path)
        self._table_json: str | None = None
        try:
            self._open()
        except BaseException:
            self._folder_lock.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._database.close()
            self._folder_lock.close()

    # Writing

    def commit(self, rolls: Sequence[Roll], table_json: str | None = None, command_id: str | None = None) -> None:
        """Store new revisions, the table that they leave behind and the command's id: all of it or none."""

        def write() -> None:
            with self._transaction():
                for roll in rolls:
                    self._add(roll)
                if table_json is not None:
                    self._set_note("table", table_json)
                if command_id is not None:
                    row = self._database.execute("INSERT INTO commands (id) VALUES (?)", (command_id,)).lastrowid or 0
                    self._database.execute("DELETE FROM commands WHERE sequence <= ?", (row - COMMAND_IDS_KEPT,))
            self._table_json = table_json or self._table_json
            self._highest_id = max([self._highest_id, *(roll.id for roll in rolls)])
            self._reserve_ids()

        self._guarded(write)

    def mark_published(self, sequence: int) -> None:
        with self._lock, contextlib.suppress(db.HistoryError):  # at worst they are sent again after a restart
            if self._outbox_of is self._database:
                self._published = sequence
                self._guarded(lambda: self._set_note("published", self._published))

    # What the table and the feed ask

    def next_id(self) -> int:
        return self._highest_id + 1

    def table_json(self) -> str | None:
        return self._table_json

    def has_seen(self, command_id: str) -> bool:
        return bool(self._rows("SELECT 1 FROM commands WHERE id = ?", command_id))

    def find(self, roll_id: int) -> Roll | None:
        found = self.roll(roll_id)
        return None if found is None else Roll.model_validate(found)

    def latest(self) -> Roll | None:
        """The newest roll that has not been undone."""
        found = self._objects(f"{_NEWEST} WHERE status != 'void' ORDER BY id DESC LIMIT 1")
        return Roll.model_validate(found[0]) if found else None

    def following(self, roll: Roll, limit: int) -> list[Roll]:
        """The same player's later rolls in the same game, oldest first."""
        query = f"{_NEWEST} WHERE id > ? AND player IS ? AND game = ? AND status != 'void' ORDER BY id LIMIT ?"
        return [Roll.model_validate(each) for each in self._objects(query, roll.id, roll.player, roll.game, limit)]

    def unpublished(self, limit: int) -> list[tuple[int, str]]:
        """The oldest revisions that the broker has not confirmed: each one's sequence and its JSON."""
        with self._lock:
            query = "SELECT sequence, json FROM revisions WHERE sequence > ? ORDER BY sequence LIMIT ?"
            rows = self._guarded(lambda: self._database.execute(query, (self._published, limit)).fetchall())
            self._outbox_of = self._database  # sequences of a file that is set aside meanwhile mean nothing
            return rows

    # What the pages ask

    def roll(self, roll_id: int) -> Json | None:
        return next(iter(self._objects(f"{_NEWEST} WHERE id = ?", _bounded(roll_id))), None)

    def revisions(self, roll_id: int) -> list[Json]:
        """Oldest first, so the first is the original."""
        return self._objects("SELECT json FROM revisions WHERE roll = ? ORDER BY revision", _bounded(roll_id))

    def rolls(
        self,
        limit: int = 50,
        before: int | None = None,
        after: int | None = None,
        evening: str | None = None,
        player: str | None = None,
        game: str | None = None,
    ) -> list[Json]:
        """Newest first. For the next page, pass the last one's id as `before`."""
        return self._page("DESC", limit, before, after, evening, player, game)

    def each_roll(
        self, evening: str | None = None, player: str | None = None, game: str | None = None
    ) -> Iterator[Json]:
        """Oldest first, a page at a time, so that a long export does not hold up play."""
        after = 0
        while page := self._page("ASC", 200, None, after, evening, player, game):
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

    def _page(self, order: str, limit: int, before: int | None, after: int | None, *labels: str | None) -> list[Json]:
        bounds = [None if bound is None else _bounded(bound) for bound in (before, after)]
        tests = ("id <", "id >", "evening =", "player =", "game =")
        where, values = _where(dict(zip(tests, [*bounds, *labels], strict=True)))
        return self._objects(f"{_NEWEST} {where} ORDER BY id {order} LIMIT ?", *values, max(0, min(limit, MAX_PAGE)))

    def _labels(self, kind: str) -> list[Any]:
        return self._rows("SELECT name, rolls FROM labels WHERE kind = ? AND rolls > 0 ORDER BY name", kind)

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._guarded(lambda: self._database.execute(query, values).fetchall())

    def _objects(self, query: str, *values: object) -> list[Json]:
        return self._guarded(lambda: [json.loads(text) for (text,) in self._database.execute(query, values)])

    # The file

    def _guarded(self, action: Callable[[], Result]) -> Result:
        with self._lock:
            try:
                try:
                    return action()
                except (sqlite3.Error, json.JSONDecodeError) as error:
                    if not db.is_damage(error):
                        raise
                    self._start_afresh(self._database)
                    return action()
            except sqlite3.Error as error:
                raise db.explain(error, self.path) from error

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        self._database.execute("BEGIN IMMEDIATE")
        with self._database:
            yield

    def _open(self) -> None:
        self._highest_id = self._published = 0
        self._outbox_of = None
        try:
            if db.looks_damaged(self.path):
                self._start_afresh(None)
                return
            self._database = db.connect(self.path)
        except sqlite3.Error as error:
            raise db.explain(error, self.path) from error
        try:
            self._guarded(self._load)
        except BaseException:
            self._database.close()
            raise

    def _load(self) -> None:
        db.prepare(self._database, self.path)
        notes = dict(self._database.execute("SELECT name, value FROM notes"))
        self.identity: str = notes["identity"]
        self._published = notes.get("published", 0)
        self._table_json = notes.get("table")
        newest = self._database.execute("SELECT MAX(id) FROM rolls").fetchone()[0]
        self._highest_id = max(self._highest_id, notes.get("highest_id", 0), newest or self._reserved)

    def _start_afresh(self, database: sqlite3.Connection | None) -> None:
        """Keep the damaged file as it is, and carry whatever can still be read of it into a new one."""
        kept = db.set_aside(self.path, database)
        notes = dict(db.readable_rows(kept, "SELECT name, value FROM notes"))
        table_json = self._table_json or notes.get("table")
        published = self._published or notes.get("published", LARGEST_ID)
        self._database = db.connect(self.path)
        self._load()
        rescued: dict[int, Roll] = {}
        for order in ("ASC", "DESC"):  # from both ends, as far as the damage
            for sequence, text in db.readable_rows(kept, f"SELECT sequence, json FROM revisions ORDER BY 1 {order}"):
                if sequence in rescued:
                    break
                with contextlib.suppress(ValueError):
                    rescued[sequence] = Roll.model_validate_json(text)
        self._highest_id = max([self._highest_id, self._reserved, *(roll.id for roll in rescued.values())])
        self._published = sum(sequence <= published for sequence in rescued)
        with self._transaction():
            for sequence in sorted(rescued):
                self._add(rescued[sequence])
            self._set_note("highest_id", self._highest_id)
            self._set_note("published", self._published)
            if table_json:
                self._set_note("table", table_json)
        self._table_json = table_json
        saved = len({roll.id for roll in rescued.values()})
        self._on_damage(f"The history was damaged. It is kept as {kept}; {saved} rolls were rescued into a new one.")

    def _reserve_ids(self) -> None:
        if self._highest_id > self._reserved:
            with contextlib.suppress(ValueError):  # the roll itself is stored; the next one tries again
                write_atomically(self._reserve_path, b"%d\n" % (self._highest_id + IDS_RESERVED_AT_ONCE))
                self._reserved = self._highest_id + IDS_RESERVED_AT_ONCE

    def _set_note(self, name: str, value: str | int) -> None:
        self._database.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, value))

    def _add(self, roll: Roll) -> None:
        execute = self._database.execute
        for (text,) in execute(f"{_NEWEST} WHERE id = ?", (roll.id,)).fetchall():
            self._count(Roll.model_validate(json.loads(text)), -1)
        self._count(roll, +1)
        row = (roll.id, roll.revision, roll.model_dump_json())
        sequence = execute("INSERT INTO revisions (roll, revision, json) VALUES (?, ?, ?)", row).lastrowid
        listing = (roll.id, sequence, roll.status, roll.evening, roll.player, roll.game)
        execute("INSERT OR REPLACE INTO rolls VALUES (?, ?, ?, ?, ?, ?)", listing)

    def _count(self, roll: Roll, sign: int) -> None:
        labels = {"evening": roll.evening, "player": roll.player or "", "game": roll.game}
        self._database.executemany(
            "INSERT INTO labels VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET rolls = rolls + excluded.rolls",
            [(kind, name, sign) for kind, name in labels.items()],
        )
        faces = Counter(
            (
                (roll.player if die.side == "a" else roll.opponent) or "",
                roll.game,
                die.kind,
                die.colour or "",
                die.value,
            )
            for die in roll.dice
            if die.source == "read" and roll.status != "void"
        )
        self._database.executemany(
            "INSERT INTO faces VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count",
            [(roll.evening, *face, sign * count) for face, count in faces.items()],
        )


def _where(tests: dict[str, Any]) -> tuple[str, list[Any]]:
    given = {test: value for test, value in tests.items() if value is not None}
    return ("WHERE " + " AND ".join(f"{test} ?" for test in given) if given else ""), list(given.values())


def _bounded(number: int) -> int:
    return max(-1, min(number, LARGEST_ID))


def _read_number(path: Path) -> int:
    try:
        return max(0, min(int(path.read_bytes()), 2**52))
    except (OSError, ValueError):
        return 0
