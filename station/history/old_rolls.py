"""Bringing the rolls of an earlier release into today's terms. Doing it twice changes nothing."""

import json
import sqlite3
from collections.abc import Mapping

from station.games.upgrades import params_of_old_roll

_FIELD = "CASE WHEN json_valid(json) THEN json_extract(json, '$.{}') END"


def sign(database: sqlite3.Connection, ids_by_name: Mapping[str, int]) -> None:
    """Give ids to the players whom rolls have only by name."""
    for name, key in ids_by_name.items():
        signature = f"{name}\n{key}"
        for side in ("player", "opponent"):
            unsigned = f"{_FIELD.format(side)} = ? AND {_FIELD.format(f'{side}_id')} IS NULL"
            database.execute(
                f"UPDATE revisions SET json = json_set(json, '$.{side}_id', ?) WHERE {unsigned}", (key, name)
            )
            database.execute(f"UPDATE rolls SET {side} = ? WHERE {side} = ?", (signature, name))
        database.execute(
            """INSERT INTO labels SELECT kind, ?, rolls FROM labels WHERE kind = 'player' AND name = ?
               ON CONFLICT DO UPDATE SET rolls = rolls + excluded.rolls""",
            (signature, name),
        )
        database.execute(
            """INSERT INTO faces SELECT evening, ?, game, kind, colour, value, count FROM faces WHERE player = ?
               ON CONFLICT DO UPDATE SET count = count + excluded.count""",
            (signature, name),
        )
        database.execute("DELETE FROM labels WHERE kind = 'player' AND name = ?", (name,))
        database.execute("DELETE FROM faces WHERE player = ?", (name,))


def upgrade_rolls(database: sqlite3.Connection, creatures_by_roll: Mapping[int, int]) -> None:
    """Give ids to the creatures on open boards, and spell out the parameters whose defaults have changed."""
    for roll, creature in creatures_by_roll.items():
        query = "UPDATE revisions SET json = json_set(json, '$.creature_id', ?) WHERE roll = ? AND json_valid(json)"
        database.execute(query, (creature, roll))
    database.create_function("upgraded", 1, entry)
    database.execute("UPDATE counter_entries SET json = upgraded(json) WHERE json != upgraded(json)")
    fields = ", ".join(map(_FIELD.format, ("game", "check", "params")))
    for sequence, game, check, text in database.execute(f"SELECT sequence, {fields} FROM revisions").fetchall():
        if text and (params := params_of_old_roll(game, check, old := json.loads(text))) != old:
            query = "UPDATE revisions SET json = json_set(json, '$.params', json(?)) WHERE sequence = ?"
            database.execute(query, (json.dumps(params), sequence))


def entry(text: str) -> str:
    """The counters' log had a kind of operation of its own for a value that was typed."""
    return text.replace('"kind":"typed"', '"kind":"set"')
