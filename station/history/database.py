"""The history's file: opening it, telling damage from a full disk, and keeping a second station out."""

import contextlib
import errno
import json
import sqlite3
import uuid
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import filelock
from pydantic import ValidationError

from station.errors import StationError, describe

FILE_NAME = "history.sqlite3"
FORMAT = 2
CHECKED_WHOLE_BELOW_BYTES = 16 * 2**20  # a longer history would slow the start; damage in it is caught on use
SUFFIXES = ("-wal", "-shm", "")  # of its files, in the order to move them in: a log must never be left without its file
SIGNATURE = b"SQLite format 3\0"
BAD_CONTENT = (json.JSONDecodeError, UnicodeDecodeError, ValidationError)  # SQLite checks its pages, not what they hold


class HistoryError(StationError):
    """The history cannot be opened or written."""


class DiskFullError(HistoryError):
    """There is no room for another roll."""


def is_damage(error: BaseException) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or isinstance(error, BAD_CONTENT)


def explain(error: sqlite3.Error | OSError, path: Path) -> HistoryError:
    # A full disk also shows as an I/O error, when it is the write-ahead log or its index that cannot grow.
    no_room = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO)
    if no_room or _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return DiskFullError(f"the disk of {path.parent} is full or failing, so no roll can be stored; free some space")
    return HistoryError(
        f"cannot use {path}: {describe(error)}; check who owns it and that no other program has it open"
    )


def _code(error: BaseException) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def lock_folder(folder: Path) -> contextlib.ExitStack:
    """Hold the data folder until what is returned is closed, or the process dies."""
    held = contextlib.ExitStack()
    try:
        held.enter_context(filelock.FileLock(folder / "station.lock", blocking=False, thread_local=False))
    except filelock.Timeout as error:
        raise HistoryError(f"another station is using {folder}; stop it, or give this one its own --data") from error
    except OSError as error:
        reason = "it is a file" if folder.is_file() else error.strerror or describe(error)
        raise HistoryError(f"cannot keep data in {folder}: {reason}; name another folder with --data") from error
    return held


def has_log(path: Path) -> bool:
    """Whether there is a write-ahead log with anything in it, as a station that was killed leaves."""
    log = Path(f"{path}-wal")
    return log.exists() and log.stat().st_size > 0


def looks_damaged(path: Path, existed: bool) -> bool:
    """Asked before SQLite opens the file, since SQLite would write its log over whatever is there, or delete it."""
    try:
        with path.open("rb") as file:
            start = file.read(len(SIGNATURE))
    except FileNotFoundError:
        start = b""
    except OSError:
        return False
    # A first start that was cut short leaves it empty.
    return start != SIGNATURE and (existed or start != b"" or has_log(path))


def connect(path: Path | str, uri: bool = False) -> sqlite3.Connection:
    database = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=2, uri=uri)
    database.text_factory = bytes.decode  # whose error, unlike sqlite3's own, can be told from other faults
    return database


def connect_to_read(path: Path) -> sqlite3.Connection:
    """Works beside a running station. On a full disk, with no room for the log's index, it does if there is no log."""
    address = f"{path.resolve().as_uri()}?mode=ro"
    database = connect(address, uri=True)
    try:
        database.execute("PRAGMA user_version")
    except sqlite3.Error as error:
        database.close()
        if is_damage(error) or has_log(path):
            raise
        return connect(f"{address}&immutable=1", uri=True)
    return database


@contextlib.contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def check(database: sqlite3.Connection, path: Path, whole: bool = False) -> int:
    """The file's format, which is 0 while it has no tables. Raises if it is damaged, or too new. Writes nothing."""
    found = format_of(database)
    if found > FORMAT:
        raise HistoryError(f"{path} was written by a newer release of Dice Station; upgrade this one")
    if whole or path.stat().st_size < CHECKED_WHOLE_BELOW_BYTES:
        verdict = database.execute("PRAGMA quick_check(1)").fetchone()[0]
        if verdict != "ok":
            raise damage(verdict)
    if found == 0 and database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise damage("it is some other program's database")
    return found


def make_durable(database: sqlite3.Connection) -> None:
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = FULL")  # a roll that was shown survives a pulled plug
    database.execute("PRAGMA secure_delete = ON")  # or a rescue could find an old note on a freed page


def create(database: sqlite3.Connection) -> None:
    schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
    identity = f"INSERT INTO notes VALUES ('identity', '{uuid.uuid4().hex}');"
    database.executescript(f"BEGIN; {schema} {identity} PRAGMA user_version = {FORMAT}; COMMIT;")


def upgrade(database: sqlite3.Connection) -> None:
    """Bring an earlier release's file to this format. Each step is all or nothing."""
    for version in range(format_of(database) + 1, FORMAT + 1):
        steps = files(__package__).joinpath(f"upgrade-{version}.sql").read_text(encoding="utf-8")
        database.executescript(f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {version}; COMMIT;")


def format_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def damage(reason: str) -> sqlite3.DatabaseError:
    error = sqlite3.DatabaseError(reason)
    error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
    return error
