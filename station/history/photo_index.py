"""Which revisions name each photo. SQLite keeps this by a trigger, so it holds whatever adds a revision."""

import sqlite3

_NAMED = "SELECT json_extract(value, '$.name'), {0}.sequence FROM {1} json_each({0}.json, '$.photos')"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS photos (name TEXT, sequence INTEGER, PRIMARY KEY (name, sequence)) WITHOUT ROWID;
CREATE TRIGGER index_photos AFTER INSERT ON revisions BEGIN
    INSERT OR IGNORE INTO photos {_NAMED.format("new", "")};
END;
INSERT OR IGNORE INTO photos {_NAMED.format("revisions", "revisions,")} WHERE json_valid(revisions.json);
COMMIT;
"""
NAMING = "SELECT json FROM photos JOIN revisions USING (sequence) WHERE name = ? ORDER BY sequence DESC LIMIT 100"


def exists(database: sqlite3.Connection) -> bool:
    return database.execute("SELECT 1 FROM sqlite_master WHERE name = 'index_photos'").fetchone() is not None


def make(database: sqlite3.Connection) -> None:
    """For a file that is new, rescued or from an earlier release."""
    if not exists(database):
        database.executescript(_SCHEMA)
