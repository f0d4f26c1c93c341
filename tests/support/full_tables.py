"""A data folder with many players and presets, and how much a station writes to its history."""

import sqlite3
from contextlib import closing

from station.history.store import History
from station.history.table import notes
from station.table.model.characters import Character, Preset, Presets
from station.table.model.state import TableState


def seat_players(folder, players, presets):
    saved = [
        Preset(name=f"Longsword attack {n}", game="dice", check="roll", params={"notation": f"2d20kh1+{n}"})
        for n in range(presets)
    ]
    state, ids = TableState(clock=players), range(1, players + 1)
    state.characters |= {key: Character(id=key, name=f"Player {key - 1}") for key in ids}
    state.presets = {key: Presets(id=key, saved=saved) for key in ids}
    with closing(History(folder / "data")) as history:
        history.commit([], notes.head(state), parts=notes.parts(state, notes.everything(state)))


def logged_bytes(station, act):
    """Every page that a commit changes goes to the write-ahead log first."""
    path = station.history.path
    with closing(sqlite3.connect(path, timeout=10)) as database:
        assert database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
    act()
    return path.with_name(f"{path.name}-wal").stat().st_size
