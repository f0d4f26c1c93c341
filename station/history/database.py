"""The history's file: opening it, keeping a second station out, and starting afresh beside a damaged one."""

import contextlib
import json
import sqlite3
import sys
import uuid
from collections.abc import Iterator
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import IO, Any

from pydantic import ValidationError

from station.errors import StationError, describe

FILE_NAME = "history.sqlite3"
FORMAT = 1
CHECKED_WHOLE_BELOW_BYTES = 16 * 2**20  # a longer history would slow the start; damage in it is caught on use
LONGEST_GAP = 5000  # of unreadable revisions, after which no more are looked for
SIGNATURE = b"SQLite format 3\0"
BAD_CONTENT = (json.JSONDecodeError, UnicodeDecodeError, ValidationError)  # SQLite checks its pages, not what they hold


class HistoryError(StationError):
    """The history cannot be opened or written."""


class DiskFullError(HistoryError):
    """There is no room for another roll."""


def is_damage(error: BaseException) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or isinstance(error, BAD_CONTENT)


def explain(error: sqlite3.Error, path: Path) -> HistoryError:
    # A full disk also shows as an I/O error, when it is the write-ahead log or its index that cannot grow.
    if _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return DiskFullError(f"the disk of {path.parent} is full or failing, so no roll can be stored; free some space")
    return HistoryError(f"cannot use {path}: {error}; check who owns it and that no other program has it open")


def _code(error: BaseException) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def lock_folder(folder: Path) -> IO[bytes]:
    """Hold the data folder until the returned file is closed or the process dies."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / "station.lock").open("ab")
    except OSError as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror or describe(error)
        raise HistoryError(f"cannot keep data in {folder}: {reason}; name another folder with --data") from error
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        lock.close()
        raise HistoryError(f"another station is using {folder}; stop it, or give this one its own --data") from error
    return lock


def looks_damaged(path: Path, had_rolls: bool) -> bool:
    """Asked before SQLite opens the file, since SQLite would write its log over whatever is there."""
    try:
        with path.open("rb") as file:
            start = file.read(len(SIGNATURE))
    except OSError:
        return False
    return start != SIGNATURE and (had_rolls or start != b"")  # a first start that was cut short leaves it empty


def connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=2)
    database.text_factory = bytes.decode  # whose error, unlike sqlite3's own, can be told from other faults
    return database


def prepare(database: sqlite3.Connection, path: Path) -> None:
    """Make the tables of a new file, or check those of an old one."""
    found = database.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise HistoryError(f"{path} was written by a newer release of Dice Station; upgrade this one")
    if path.stat().st_size < CHECKED_WHOLE_BELOW_BYTES:
        verdict = database.execute("PRAGMA quick_check(1)").fetchone()[0]
        if verdict != "ok":
            raise _damage(verdict)
    if found == 0 and database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise _damage("it is some other program's database")
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = FULL")  # a roll that was shown survives a pulled plug
    if found == 0:
        schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
        identity = f"INSERT INTO notes VALUES ('identity', '{uuid.uuid4().hex}');"
        database.executescript(f"BEGIN; {schema} {identity} PRAGMA user_version = {FORMAT}; COMMIT;")


def _damage(reason: str) -> sqlite3.DatabaseError:
    error = sqlite3.DatabaseError(reason)
    error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
    return error


def set_aside(path: Path, database: sqlite3.Connection | None) -> Path:
    """Give a damaged file, and its log, a name that is not taken."""
    kept = next(name for n in count(1) if not (name := path.with_name(f"{path.name}.damaged-{n}")).exists())
    if database and sys.platform == "win32":
        database.close()
    try:
        for suffix in ("", "-wal", "-shm"):
            with contextlib.suppress(FileNotFoundError):
                Path(f"{path}{suffix}").rename(f"{kept}{suffix}")
    except OSError as error:
        raise HistoryError(f"{path} is damaged and cannot be set aside: {error.strerror}; move it yourself") from error
    if database:
        database.close()  # only now: SQLite does not write into a file that has moved
    return kept


class Wreck:
    """What a damaged file still gives. It is only read."""

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)
        self._value("PRAGMA writable_schema = ON")  # reads on when the file is shorter than its header says

    def note(self, name: str) -> Any:
        return self._value("SELECT value FROM notes WHERE name = ?", name)

    def revisions(self) -> Iterator[tuple[int, str]]:
        """One at a time, since a scan would end at the first bad page."""
        sequence = found = 0
        while (sequence := sequence + 1) <= found + LONGEST_GAP:
            if text := self._value("SELECT json FROM revisions WHERE sequence = ?", sequence):
                found = sequence
                yield sequence, text

    def close(self) -> None:
        self._database.close()

    def _value(self, query: str, *values: object) -> Any:
        try:
            row = self._database.execute(query, values).fetchone()
        except (sqlite3.Error, UnicodeDecodeError):
            return None
        return row[0] if row else None
