-- Every revision of every roll, in the order in which they were made. This is also the feed's outbox.
CREATE TABLE revisions (
    sequence INTEGER PRIMARY KEY,
    roll INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    json TEXT NOT NULL,
    UNIQUE (roll, revision)
);

-- Each roll's newest revision, and what it can be looked up by.
-- Here and in the counts, a player is a signature: the name at the time, and after a line break the id, if there was one.
CREATE TABLE rolls (
    id INTEGER PRIMARY KEY,
    sequence INTEGER NOT NULL REFERENCES revisions,
    status TEXT NOT NULL,
    evening TEXT NOT NULL,
    player TEXT,
    game TEXT NOT NULL,
    opponent TEXT
);
CREATE INDEX rolls_by_evening ON rolls (evening);
CREATE INDEX rolls_by_player ON rolls (player);
CREATE INDEX rolls_by_opponent ON rolls (opponent) WHERE opponent IS NOT NULL;
CREATE INDEX rolls_by_game ON rolls (game);

-- Running counts, so that no page has to read every roll. An empty player or colour stands for none.
CREATE TABLE labels (
    kind TEXT, name TEXT, rolls INTEGER NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;
CREATE TABLE faces (
    evening TEXT, player TEXT, game TEXT, kind TEXT, colour TEXT, value INTEGER, count INTEGER NOT NULL,
    PRIMARY KEY (evening, player, game, kind, colour, value)
) WITHOUT ROWID;

-- The ids of the latest commands, to know a repeat.
CREATE TABLE commands (sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);

-- `table`: the table's format and clock. `table: KIND ID`: each of its records, such as a character or a step.
-- `published`: the last sequence that the broker has confirmed. `published_discord`: the same for Discord, while it is on.
-- `discord: ID`: which webhook's message shows that roll.
-- `highest_id`: no roll had a higher id before the last loss. `highest_revision`: nor a higher revision.
-- `identity`: tells this history from another station's.
-- `announcement`: news of a rescue or a loss, kept until a station that has shown it stops cleanly.
CREATE TABLE notes (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
