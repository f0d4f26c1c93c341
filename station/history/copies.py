"""Copying the history out while a station runs, and readying such a copy to take its place."""

import contextlib
import sqlite3
from pathlib import Path

from station.history import database as db
from station.history.ledger import IDS_RESERVED_AT_ONCE, Ledger
from station.history.opening import highest_id
from station.history.revisions import newest_sequence, outbox_cursors, read_notes, set_note, skip_revisions

SECONDS_PER_ID = 10  # no table keeps up a roll every ten seconds, day and night


def copy_history(folder: Path, copy: Path) -> int:
    """Writes one whole file as of one moment, and returns how many rolls it has. Raises HistoryError."""
    path = folder / db.FILE_NAME
    if not path.is_file():
        raise db.HistoryError(f"there is no history in {folder}; name the station's folder with --data, or its --id")
    try:
        with contextlib.closing(db.connect_to_read(path)) as source, contextlib.closing(db.connect(copy)) as target:
            source.backup(target)
            target.execute("PRAGMA journal_mode = DELETE")
            if db.check(target, copy, whole=True) == 0:
                raise db.damage("it has no tables")
            set_note(target, "highest_id", max(highest_id(target), Ledger(folder).safe_id))
            return _count_rolls(target)
    except sqlite3.Error as error:
        if db.is_damage(error):
            raise db.HistoryError(f"{path} is damaged; start the station, which rescues it, and try again") from error
        raise db.explain(error, copy) from error


def prepare_to_restore(copy: Path, folder: Path, age_s: float, announcement: str) -> int:
    """Make the copy go on from an id that the folder's station cannot have used. Returns how many rolls it has."""
    with contextlib.closing(db.connect(copy)) as database:
        if db.check(database, copy, whole=True) == 0:
            raise db.damage("it has no tables")
        notes, used = read_notes(database), highest_id(database)
        if _identity_in(folder) != notes["identity"]:  # its card is gone, and with it all record of later rolls
            used += IDS_RESERVED_AT_ONCE + int(max(0, age_s) / SECONDS_PER_ID)
        with db.transaction(database):
            set_note(database, "highest_id", max(used, Ledger(folder).safe_id))
            skip_revisions(database, Ledger(folder).revisions - newest_sequence(database))
            set_note(database, "announcement", announcement)
            for cursor in outbox_cursors(notes):  # old rolls are not news
                set_note(database, cursor, newest_sequence(database))
        return _count_rolls(database)


def file_names(folder: Path) -> list[str]:
    """Of the history and any rescue of it that is under way, in the order to move them in."""
    rescues = sorted((path.name for path in folder.glob(f"{db.FILE_NAME}.rescue-*")), reverse=True)
    return [*rescues, *(db.FILE_NAME + suffix for suffix in db.SUFFIXES)]


def _identity_in(folder: Path) -> str | None:
    path = folder / db.FILE_NAME
    if db.looks_damaged(path, existed=True):
        return None
    with contextlib.suppress(sqlite3.Error, ValueError), contextlib.closing(db.connect_to_read(path)) as database:
        return read_notes(database).get("identity")
    return None


def _count_rolls(database: sqlite3.Connection) -> int:
    return int(database.execute("SELECT COUNT(*) FROM rolls").fetchone()[0])
