"""The rows that a revision or a note is stored as."""

import sqlite3
from collections import Counter
from collections.abc import Mapping
from typing import Any

from station.table.records import Roll

NEWEST = "SELECT json FROM rolls JOIN revisions USING (sequence)"


def read_notes(database: sqlite3.Connection) -> dict[str, Any]:
    return dict(database.execute("SELECT name, value FROM notes"))


def set_note(database: sqlite3.Connection, name: str, value: str | int) -> None:
    """A note is a number or JSON. A rescue drops any other text as damaged, but for `identity` and `announcement`."""
    database.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, value))


def outbox_cursors(notes: Mapping[str, Any]) -> set[str]:
    """The notes that say up to which sequence a sender has got."""
    return {"published", *(name for name in notes if name.startswith("published"))}


def newest_sequence(database: sqlite3.Connection) -> int:
    """Which is also how many revisions there are."""
    return int(database.execute("SELECT MAX(sequence) FROM revisions").fetchone()[0] or 0)


def add_revision(database: sqlite3.Connection, roll: Roll) -> int:
    """Call inside a transaction. Returns the revision's sequence."""
    row = (roll.id, roll.revision, roll.model_dump_json())
    sequence = database.execute("INSERT INTO revisions (roll, revision, json) VALUES (?, ?, ?)", row).lastrowid
    for (text,) in database.execute(f"{NEWEST} WHERE id = ?", (roll.id,)).fetchall():
        _count(database, Roll.model_validate_json(text), -1)
    _count(database, roll, +1)
    listing = (roll.id, sequence, roll.status, roll.evening, roll.player, roll.game)
    database.execute("INSERT OR REPLACE INTO rolls VALUES (?, ?, ?, ?, ?, ?)", listing)
    return sequence or 0


def _count(database: sqlite3.Connection, roll: Roll, sign: int) -> None:
    labels = {"evening": roll.evening, "player": roll.player or "", "game": roll.game}
    database.executemany(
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
    database.executemany(
        "INSERT INTO faces VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count",
        [(roll.evening, *face, sign * count) for face, count in faces.items()],
    )
