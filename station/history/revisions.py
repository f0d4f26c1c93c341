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


def skip_revisions(database: sqlite3.Connection, lost: int) -> None:
    """After a loss, and once `highest_id` is set. That grows with every loss, so two never skip to the same number."""
    known, notes = database.execute("SELECT MAX(revision) FROM revisions").fetchone()[0] or 0, read_notes(database)
    set_note(
        database, "highest_revision", max(known, notes.get("highest_revision", 0)) + max(lost, 0) + notes["highest_id"]
    )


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
    player, opponent = _signatures(roll)
    listing = (roll.id, sequence, roll.status, roll.evening, player, roll.game, opponent)
    database.execute("INSERT OR REPLACE INTO rolls VALUES (?, ?, ?, ?, ?, ?, ?)", listing)
    return sequence or 0


def signer(signature: str) -> tuple[str, int | None]:
    """The name and the id that a signature is made of."""
    name, _, player_id = signature.partition("\n")
    return name, int(player_id) if player_id.isdecimal() else None


def _signatures(roll: Roll) -> list[str | None]:
    sides = ((roll.player, roll.player_id), (roll.opponent, roll.opponent_id))
    return [f"{name}\n{player_id}" if name and player_id else name for name, player_id in sides]


def _count(database: sqlite3.Connection, roll: Roll, sign: int) -> None:
    player, opponent = _signatures(roll)
    labels = [("evening", roll.evening), ("player", player or ""), ("game", roll.game)]
    labels += [("player", opponent)] if opponent else []
    database.executemany(
        "INSERT INTO labels VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET rolls = rolls + excluded.rolls",
        [(kind, name, sign) for kind, name in labels],
    )
    faces = Counter(
        (
            (player if die.side == "a" else opponent) or "",
            roll.game,
            die.kind,
            face.colour or "",
            face.value,
        )
        for die in roll.dice
        for face in die.faces
        if face.source == "read" and not face.face and roll.status != "void" and not roll.secret
    )
    database.executemany(
        "INSERT INTO faces VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count",
        [(roll.evening, *face, sign * count) for face, count in faces.items()],
    )
