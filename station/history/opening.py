"""Open the history to play on, whatever state it was left in; or, on a full disk, something to read meanwhile."""

import contextlib
import sqlite3
from pathlib import Path

from station.history import counter_entries, photo_index, rescue
from station.history import database as db
from station.history.ledger import Ledger
from station.history.rescue import Notes, Onlooker
from station.history.revisions import newest_sequence, read_notes, set_note, skip_revisions


def open_history(path: Path, ledger: Ledger, known: Notes, onlooker: Onlooker) -> sqlite3.Connection:
    """Rescues it first if it needs that. Raises HistoryError."""
    if not rescue.unfinished(path) and db.looks_damaged(path, ledger.knows_a_history):
        rescue.begin(path)
    while True:
        rescued = rescue.finish(path, ledger, known, onlooker)
        had_log, database = db.has_log(path), None
        try:
            database = db.connect(path)
            _prepare(database, path, ledger, had_log)
            return database
        except BaseException as error:
            if db.is_damage(error) and not rescued:
                rescue.begin(path, database)
                continue
            if database:
                database.close()
            if isinstance(error, sqlite3.Error):
                raise db.explain(error, path) from error
            raise


def stand_in(path: Path, known: Notes, onlooker: Onlooker) -> sqlite3.Connection:
    """The file, read only. Failing that, its notes alone, so that the table shown is the one to play on from."""
    if not rescue.unfinished(path):
        with contextlib.suppress(sqlite3.Error), contextlib.ExitStack() as opened:
            database = opened.enter_context(contextlib.closing(db.connect_to_read(path)))
            read_notes(database)
            opened.pop_all()
            return database
    database = db.connect(":memory:")
    db.create(database)
    for name, value in (known or rescue.notes_left(path, onlooker)).items():
        set_note(database, name, value)
    return database


def highest_id(database: sqlite3.Connection) -> int:
    """That has been used, or skipped."""
    newest = database.execute("SELECT MAX(id) FROM rolls").fetchone()[0]
    return int(max(newest or 0, read_notes(database).get("highest_id", 0)))


def _prepare(database: sqlite3.Connection, path: Path, ledger: Ledger, had_log: bool) -> None:
    if db.check(database, path) == 0:
        if ledger.knows_a_history:
            raise db.damage("its tables are gone")
        db.make_durable(database)
        db.create(database)
    notes, revisions = read_notes(database), newest_sequence(database)
    if "identity" not in notes:
        raise db.damage("its notes are gone")
    made_good = notes.get("highest_id", 0) >= ledger.safe_id  # by a rescue or a restore, which has said so
    set_back = not made_good and ledger.is_ahead_of(revisions, highest_id(database))
    if set_back and had_log:
        raise db.damage("SQLite stops at the first bad page of a log, but there may be rolls after it")
    db.make_durable(database)
    db.upgrade(database)
    database.executescript(counter_entries.SCHEMA)
    photo_index.make(database)
    if set_back:
        lost = f"{ledger.revisions - revisions:,} rolls or corrections" if ledger.revisions > revisions else "rolls"
        with db.transaction(database):
            set_note(database, "highest_id", max(ledger.safe_id, highest_id(database)))
            skip_revisions(database, ledger.revisions - revisions)
            set_note(
                database,
                "announcement",
                f"The history has been set back, by a restored copy or a lost write: its last {lost} are missing. "
                "Their ids will not be used again.",
            )
    ledger.record(revisions, highest_id(database))
