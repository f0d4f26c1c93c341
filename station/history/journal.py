"""Committing revisions, handing them to the feed, and surviving damage. One connection serves every thread in turn."""

import contextlib
import logging
import sqlite3
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from station.history import counter_entries, opening, rescue
from station.history import database as db
from station.history.ledger import Ledger
from station.history.rescue import Onlooker, RescueStoppedError
from station.history.revisions import add_revision, newest_sequence, read_notes, set_note
from station.table.model.counters import Entry
from station.table.records import Roll

COMMAND_IDS_KEPT = 20_000
BROKER_CURSOR, DISCORD_CURSOR = "published", "published_discord"  # a rescue renumbers the notes that begin so
PART = "table: "  # begins the name of each note that is a part of the table

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Journal:
    _database: sqlite3.Connection
    newest_sequence: int

    def __init__(
        self, folder: Path, on_damage: Callable[[str], None] = log.warning, onlooker: Onlooker | None = None
    ) -> None:
        """`on_damage` hears, in one line, that the history was rescued, or that rolls are missing from it."""
        self.path = folder / db.FILE_NAME
        self.fault: db.HistoryError | None = None  # why it can only be read; each commit tries to open it again
        self._on_damage, self._onlooker = on_damage, onlooker or Onlooker(log.warning)
        self._lock = threading.RLock()
        self._folder_lock = db.lock_folder(folder)
        self._ledger = Ledger(folder)
        self._notes: dict[str, int | str] = {}  # as they were last read or written, for a rescue to carry over
        self._outbox_of: dict[str, sqlite3.Connection] = {}  # by cursor
        self._highest_id = 0
        try:
            self._open()
            if isinstance(self.fault, RescueStoppedError):
                self._database.close()
                raise self.fault
        except BaseException:
            self._folder_lock.close()
            raise

    def close(self) -> None:
        with self._lock:
            if "announcement" in self._notes:
                with contextlib.suppress(sqlite3.Error):
                    self._database.execute("DELETE FROM notes WHERE name = 'announcement'")
            self._database.close()
            self._folder_lock.close()

    def commit(
        self,
        rolls: Sequence[Roll],
        table_json: str | None = None,
        command_id: str | None = None,
        entries: Sequence[Entry] = (),
        parts: Mapping[str, str | None] | None = None,
    ) -> None:
        """Store new revisions, the table that they leave, the command's id and the counters' log: all or none.

        `parts` are those of the table's parts that have changed, with None for one that has gone.
        """
        wanted = {} if table_json is None else {"table": table_json}
        wanted |= {PART + name: text for name, text in (parts or {}).items() if text is not None}

        def write() -> None:
            if self.fault:
                raise self.fault
            notes = {name: text for name, text in wanted.items() if self._notes.get(name) != text}
            gone = [PART + name for name, text in (parts or {}).items() if text is None]
            with db.transaction(self._database):
                sequences = [add_revision(self._database, roll) for roll in rolls]
                counter_entries.write(self._database, entries)
                for name, value in notes.items():
                    set_note(self._database, name, value)
                self._database.executemany("DELETE FROM notes WHERE name = ?", [(name,) for name in gone])
                if command_id is not None:
                    row = self._database.execute("INSERT INTO commands (id) VALUES (?)", (command_id,)).lastrowid or 0
                    self._database.execute("DELETE FROM commands WHERE sequence <= ?", (row - COMMAND_IDS_KEPT,))
            self._notes |= notes
            for name in gone:
                self._notes.pop(name, None)
            self.newest_sequence = max([self.newest_sequence, *sequences])
            self._highest_id = max([self._highest_id, *(roll.id for roll in rolls)])
            self._ledger.record(self.newest_sequence, self._highest_id)

        self._reopen_if_faulty()
        try:
            self._guarded(write)
        except db.DiskFullError:  # folding the write-ahead log into the file frees most of the log's room
            if self.fault:
                raise
            # From now on after every commit, or the log would take all the room that deleted photos leave.
            self._guarded(lambda: self._database.execute("PRAGMA wal_autocheckpoint = 1").fetchall())
            self._guarded(lambda: self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall())
            self._guarded(write)

    def mark_published(
        self, sequence: int, cursor: str = BROKER_CURSOR, notes: Mapping[str, str | None] | None = None
    ) -> None:
        """`notes` are the sender's own, in JSON, and are stored with its cursor. None deletes one."""
        with self._lock:
            moved = {cursor: sequence} if self._outbox_of.get(cursor) is self._database else {}
            self._keep({**(notes or {}), **moved})

    def keep_cursor(self, cursor: str, wanted: bool) -> None:
        """A sender that has just been switched on begins with the next revision."""
        with self._lock:
            if wanted != (cursor in self._notes):
                self._keep({cursor: self.newest_sequence if wanted else None})

    def notes_named(self, prefix: str) -> dict[str, str]:
        with self._lock:
            return {
                name.removeprefix(prefix): str(text) for name, text in self._notes.items() if name.startswith(prefix)
            }

    def _keep(self, notes: Mapping[str, int | str | None]) -> None:
        """Change some notes, if only in memory: at worst, revisions are sent again after a restart."""

        def write() -> None:
            with db.transaction(self._database):
                for name in notes:
                    if name in self._notes:  # and not `notes`, since a rescue may just have renumbered a cursor
                        set_note(self._database, name, self._notes[name])
                    else:
                        self._database.execute("DELETE FROM notes WHERE name = ?", (name,))

        for name, value in notes.items():
            if value is None:
                self._notes.pop(name, None)
            else:
                self._notes[name] = value
        with contextlib.suppress(db.HistoryError):
            self._guarded(write)

    def next_id(self) -> int:
        return self._highest_id + 1

    def next_revision(self, roll: Roll) -> int:
        """A roll from before a loss skips every revision that it may have had."""
        floor = self._notes.get("highest_revision", 0) if roll.id <= int(self._notes.get("highest_id", 0)) else 0
        return max(roll.revision, int(floor)) + 1

    def table_json(self) -> str | None:
        return str(self._notes["table"]) if "table" in self._notes else None

    def table_parts(self) -> dict[str, str]:
        return self.notes_named(PART)

    def unpublished(self, limit: int, cursor: str = BROKER_CURSOR) -> list[tuple[int, str]]:
        """The oldest revisions that this cursor's sender has not had confirmed: each one's sequence and its JSON."""

        def read() -> list[tuple[int, str]]:
            query = "SELECT sequence, json FROM revisions WHERE sequence > ? ORDER BY sequence LIMIT ?"
            sent = self._notes.setdefault(cursor, self.newest_sequence)
            rows = self._database.execute(query, (sent, limit)).fetchall()
            for _, text in rows:
                Roll.model_validate_json(text)  # damage is dealt with here, and never published
            return rows

        with self._lock:
            rows = self._guarded(read)
            self._outbox_of[cursor] = self._database  # sequences of a file that is set aside meanwhile mean nothing
            return rows

    def _guarded(self, action: Callable[[], Result]) -> Result:
        with self._lock:
            try:
                try:
                    return action()
                except (sqlite3.Error, *db.BAD_CONTENT) as error:
                    if not db.is_damage(error):
                        raise
                    rescue.begin(self.path, self._database)
                    self._open()
                    return action()
            except sqlite3.Error as error:
                raise db.explain(error, self.path) from error

    def _reopen_if_faulty(self) -> None:
        with self._lock:
            if self.fault:
                self._database.close()
                self._open()

    def _open(self) -> None:
        try:
            self._database, self.fault = (
                opening.open_history(self.path, self._ledger, self._notes, self._onlooker),
                None,
            )
            self._highest_id = max(self._highest_id, opening.highest_id(self._database))
        except (db.DiskFullError, RescueStoppedError) as fault:
            self._database, self.fault = opening.stand_in(self.path, self._notes, self._onlooker), fault
            if isinstance(fault, db.DiskFullError) and rescue.unfinished(self.path):
                self.fault = db.DiskFullError(f"the history is damaged, and its rescue waits for room: {fault}")
            # A roll is numbered before its commit opens the file, and finds out whether rolls were lost.
            self._highest_id = max(self._highest_id, opening.highest_id(self._database), self._ledger.last_id)
        self._notes = {BROKER_CURSOR: 0} | read_notes(self._database)
        self.identity = str(self._notes["identity"])
        self.newest_sequence = newest_sequence(self._database)
        if "announcement" in self._notes:
            self._on_damage(str(self._notes["announcement"]))
