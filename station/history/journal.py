"""Committing revisions, handing them to the feed, and surviving damage. One connection serves every thread in turn."""

import contextlib
import json
import logging
import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from calibration.storage import write_atomically
from station.history import database as db
from station.table.records import Roll

COMMAND_IDS_KEPT = 20_000
IDS_RESERVED_AT_ONCE = 1000
LARGEST_ID = 2**63 - 1
NEWEST = "SELECT json FROM rolls JOIN revisions USING (sequence)"

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Journal:
    _database: sqlite3.Connection
    _outbox_of: sqlite3.Connection | None
    _highest_id: int
    _published: int
    newest_sequence: int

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

        try:
            self._guarded(write)
        except db.DiskFullError:  # folding the write-ahead log into the file frees most of the log's room
            # From now on after every commit, or the log would take all the room that deleted photos leave.
            self._guarded(lambda: self._database.execute("PRAGMA wal_autocheckpoint = 1").fetchall())
            self._guarded(lambda: self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall())
            self._guarded(write)

    def mark_published(self, sequence: int) -> None:
        with self._lock, contextlib.suppress(db.HistoryError):  # at worst they are sent again after a restart
            if self._outbox_of is self._database:
                self._published = sequence
                self._guarded(lambda: self._set_note("published", self._published))

    def next_id(self) -> int:
        return self._highest_id + 1

    def table_json(self) -> str | None:
        return self._table_json

    def unpublished(self, limit: int) -> list[tuple[int, str]]:
        """The oldest revisions that the broker has not confirmed: each one's sequence and its JSON."""

        def read() -> list[tuple[int, str]]:
            query = "SELECT sequence, json FROM revisions WHERE sequence > ? ORDER BY sequence LIMIT ?"
            rows = self._database.execute(query, (self._published, limit)).fetchall()
            for _, text in rows:
                json.loads(text)  # damage is dealt with here, and never published
            return rows

        with self._lock:
            rows = self._guarded(read)
            self._outbox_of = self._database  # sequences of a file that is set aside meanwhile mean nothing
            return rows

    def _guarded(self, action: Callable[[], Result]) -> Result:
        with self._lock:
            try:
                try:
                    return action()
                except (sqlite3.Error, *db.BAD_CONTENT) as error:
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
            if db.looks_damaged(self.path, had_rolls=self._reserved > 0):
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
        self.newest_sequence = self._database.execute("SELECT MAX(sequence) FROM revisions").fetchone()[0] or 0
        newest = self._database.execute("SELECT MAX(id) FROM rolls").fetchone()[0]
        self._highest_id = max(self._highest_id, notes.get("highest_id", 0), newest or self._reserved)

    def _start_afresh(self, database: sqlite3.Connection | None) -> None:
        """Keep the damaged file as it is, and carry whatever can still be read of it into a new one."""
        kept = db.set_aside(self.path, database)
        table_json, published = self._table_json, self._published
        self._database = db.connect(self.path)
        self._load()
        with contextlib.closing(db.Wreck(kept)) as wreck, self._transaction():
            self._table_json = table_json or wreck.note("table")
            published = published or wreck.note("published") or LARGEST_ID  # if unknown, old rolls are not news
            for sequence, text in wreck.revisions():
                with contextlib.suppress(ValueError, sqlite3.IntegrityError):
                    self._add(Roll.model_validate_json(text))
                    self._published += sequence <= published
            rescued, newest = self._database.execute("SELECT COUNT(*), MAX(id) FROM rolls").fetchone()
            self._highest_id = max(self._highest_id, self._reserved, newest or 0)
            self._set_note("highest_id", self._highest_id)
            self._set_note("published", self._published)
            if self._table_json:
                self._set_note("table", self._table_json)
        self._on_damage(f"The history was damaged. It is kept as {kept}; {rescued} rolls were rescued into a new one.")

    def _reserve_ids(self) -> None:
        if self._highest_id > self._reserved:
            with contextlib.suppress(ValueError):  # the roll itself is stored; the next one tries again
                write_atomically(self._reserve_path, b"%d\n" % (self._highest_id + IDS_RESERVED_AT_ONCE))
                self._reserved = self._highest_id + IDS_RESERVED_AT_ONCE

    def _set_note(self, name: str, value: str | int) -> None:
        self._database.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, value))

    def _add(self, roll: Roll) -> None:
        execute = self._database.execute
        row = (roll.id, roll.revision, roll.model_dump_json())
        sequence = execute("INSERT INTO revisions (roll, revision, json) VALUES (?, ?, ?)", row).lastrowid
        self.newest_sequence = sequence or 0
        for (text,) in execute(f"{NEWEST} WHERE id = ?", (roll.id,)).fetchall():
            self._count(Roll.model_validate_json(text), -1)
        self._count(roll, +1)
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


def _read_number(path: Path) -> int:
    try:
        return max(0, min(int(path.read_bytes()), 2**52))
    except (OSError, ValueError):
        return 0
