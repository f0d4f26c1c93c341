"""The counters' log in the history's file. The values themselves are in the table's note, and outlive it."""

import sqlite3
from collections.abc import Iterable

from station.table.model.counters import Entry, Position

SCHEMA = """
CREATE TABLE IF NOT EXISTS counter_entries (
    holder INTEGER, after_roll INTEGER, step INTEGER, roll INTEGER, json TEXT NOT NULL,
    PRIMARY KEY (holder, after_roll, step)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS counter_entries_by_roll ON counter_entries (roll) WHERE roll IS NOT NULL;
"""


def write(database: sqlite3.Connection, entries: Iterable[Entry]) -> None:
    rows = [(entry.holder, *entry.position, entry.roll, entry.model_dump_json()) for entry in entries]
    database.executemany("INSERT OR REPLACE INTO counter_entries VALUES (?, ?, ?, ?, ?)", rows)


def next_entry(database: sqlite3.Connection, holder: int, start: Position) -> Entry | None:
    query = """SELECT json FROM counter_entries WHERE holder = ? AND (after_roll, step) >= (?, ?)
               ORDER BY after_roll, step LIMIT 1"""
    row = database.execute(query, (holder, *start)).fetchone()
    return Entry.model_validate_json(row[0]) if row else None


def entries_of(database: sqlite3.Connection, roll_id: int) -> list[Entry]:
    rows = database.execute("SELECT json FROM counter_entries WHERE roll = ?", (roll_id,)).fetchall()
    return [Entry.model_validate_json(text) for (text,) in rows]
