"""Keep a damaged history as it is, and carry what can be read of it into a new one.

The new one is built as `history.sqlite3.rescue-N`, beside the kept `history.sqlite3.damaged-N`, and takes the history's
name only when it is whole. That draft is made before anything is moved, so a start that finds one goes on with it.
"""

import contextlib
import json
import sqlite3
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from station.history import counter_entries, old_rolls
from station.history import database as db
from station.history.ledger import Ledger
from station.history.revisions import (
    add_revision,
    newest_sequence,
    outbox_cursors,
    read_notes,
    set_note,
    skip_revisions,
)
from station.history.salvage import Wreck
from station.table.model.counters import Entry
from station.table.records import Roll

REVISIONS_AT_ONCE = 500
REPORT_EVERY_S = 2.0

Notes = Mapping[str, int | str]


class RescueStoppedError(db.HistoryError):
    """The station was told to stop during a rescue."""


@dataclass(frozen=True)
class Onlooker:
    """Who waits for a rescue: what they are told of its progress, and whether they want it to stop."""

    tell: Callable[[str], None] = lambda progress: None
    wants_to_stop: Callable[[], bool] = lambda: False

    def pause(self) -> None:
        if self.wants_to_stop():
            raise RescueStoppedError("the rescue of the history was stopped; it goes on at the next start")


def begin(path: Path, database: sqlite3.Connection | None = None) -> None:
    """Set the file and its log aside, and close the connection to them."""
    number = next(n for n in count(1) if not any(Path(f"{path}.damaged-{n}{end}").exists() for end in db.SUFFIXES))
    try:
        if database and sys.platform == "win32":  # where an open file cannot be renamed
            _close_leaving_log(path, database)
        draft = Path(f"{path}.rescue-{number}")
        draft.touch()
        _move_aside(path, _kept_for(draft))
    except OSError as error:
        raise db.explain(error, path) from error
    finally:
        if database:
            database.close()  # only now: SQLite neither writes into a file that has moved nor deletes its log


def unfinished(path: Path) -> Path | None:
    """The draft of a rescue that has begun."""
    return next((each for each in path.parent.glob(f"{path.name}.rescue-*") if each.name[-1].isdigit()), None)


def finish(path: Path, ledger: Ledger, known: Notes, onlooker: Onlooker) -> bool:
    """False if no rescue had begun. `known` are notes that are newer or surer than the damaged file's."""
    if (draft := unfinished(path)) is None:
        return False
    kept = _kept_for(draft)
    try:
        if kept.exists() and path.exists():  # the owner has put another history in place meanwhile
            discard(draft)
            return False
        _move_aside(path, kept)
        onlooker.tell("The history is damaged or missing. Looking for rolls to rescue.")
        with Wreck(kept, onlooker.pause) as wreck:
            notes = _sound_notes(wreck) | dict(known)
            with contextlib.closing(_open_draft(draft)) as database:
                _copy_revisions(wreck, database, notes, onlooker)
                _copy_counter_entries(wreck, database)
                _seal(database, notes, ledger, kept)
        draft.replace(path)
    except (OSError, sqlite3.Error) as error:
        raise db.explain(error, path) from error
    return True


def discard(draft: Path) -> None:
    for name in (Path(f"{draft}-journal"), draft):
        name.unlink(missing_ok=True)


def notes_left(path: Path, onlooker: Onlooker) -> Notes:
    """Of a history that SQLite cannot open, or that awaits its rescue."""
    draft = unfinished(path)
    with Wreck(_kept_for(draft) if draft else path, onlooker.pause) as wreck:
        return _sound_notes(wreck)


def _close_leaving_log(path: Path, database: sqlite3.Connection) -> None:
    """The last connection to close folds the log into the file and deletes it, unless it may only read."""
    with contextlib.suppress(sqlite3.Error), contextlib.closing(db.connect_to_read(path)):
        database.close()
    database.close()


def _kept_for(draft: Path) -> Path:
    return draft.with_suffix(draft.suffix.replace("rescue", "damaged"))


def _move_aside(path: Path, kept: Path) -> None:
    for suffix in db.SUFFIXES:
        with contextlib.suppress(FileNotFoundError):
            Path(f"{path}{suffix}").rename(f"{kept}{suffix}")


def _sound_notes(wreck: Wreck) -> dict[str, int | str]:
    notes = dict(wreck.notes)
    for name, value in wreck.notes.items():
        try:
            if isinstance(value, str) and name not in ("identity", "announcement"):
                json.loads(value)
        except ValueError:
            del notes[name]
    return notes


def _open_draft(draft: Path) -> sqlite3.Connection:
    """With no write-ahead log, so that all of it is in the one file that is renamed."""
    database = db.connect(draft)
    try:
        if db.check(database, draft) == 0:
            db.create(database)
    except BaseException as error:
        database.close()
        if not db.is_damage(error):
            raise
        draft.write_bytes(b"")  # whatever ended the last try has spoiled the draft too
        return _open_draft(draft)
    return database


def _copy_revisions(wreck: Wreck, database: sqlite3.Connection, notes: Notes, onlooker: Onlooker) -> None:
    unknown = 0 if "identity" in notes else None  # with the notes lost, old rolls are not news
    cursors = {name: notes.get(name, unknown) for name in outbox_cursors(notes)}
    reported_s = -REPORT_EVERY_S
    for start in range(read_notes(database).get("rescue_next", 0), len(wreck.revisions), REVISIONS_AT_ONCE):
        onlooker.pause()
        if time.monotonic() - reported_s >= REPORT_EVERY_S:
            reported_s = time.monotonic()
            onlooker.tell(f"Rescuing the damaged history: {start:,} of {len(wreck.revisions):,} rolls and corrections.")
        with db.transaction(database):
            for sequence, page, at in wreck.revisions[start : start + REVISIONS_AT_ONCE]:
                with contextlib.suppress(ValueError, OverflowError, sqlite3.IntegrityError):
                    added = add_revision(database, Roll.model_validate_json(wreck.revision(page, at) or ""))
                    for name, sent in cursors.items():
                        if not isinstance(sent, int) or sequence <= sent:
                            set_note(database, name, added)
            set_note(database, "rescue_next", start + REVISIONS_AT_ONCE)


def _copy_counter_entries(wreck: Wreck, database: sqlite3.Connection) -> None:
    database.executescript(counter_entries.SCHEMA)
    with db.transaction(database):
        for text in wreck.counter_entries:
            with contextlib.suppress(ValueError, OverflowError):
                counter_entries.write(database, [Entry.model_validate_json(old_rolls.entry(text))])


def _seal(database: sqlite3.Connection, notes: Notes, ledger: Ledger, kept: Path) -> None:
    rescued, newest = database.execute("SELECT COUNT(*), MAX(id) FROM rolls").fetchone()
    was = f"was damaged, and is kept as {kept}" if kept.exists() else "was missing"
    text = f"The history {was}. {rescued:,} rolls were rescued into a new one."
    if (lost := ledger.revisions - newest_sequence(database)) > 0:
        text += f" {lost:,} rolls or corrections are lost; `dicestation restore` puts a backup in its place."
    skipped_to = notes.get("highest_id")
    highest_id = max(ledger.safe_id, newest or 0, skipped_to if isinstance(skipped_to, int) else 0)
    with db.transaction(database):
        database.execute("DELETE FROM notes WHERE name = 'rescue_next'")
        for name, value in {**notes, "highest_id": highest_id, "announcement": text}.items():
            if name not in outbox_cursors(notes):  # the revisions have been numbered afresh
                set_note(database, name, value)
        if lost != 0:  # less than none, if the ledger is lost too
            skip_revisions(database, lost)
