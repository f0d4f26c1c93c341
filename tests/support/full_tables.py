"""A data folder with many players and presets, and how much a station writes to its history."""

import sqlite3
from contextlib import closing

from station.history.store import History
from station.table.state import Player, Preset, TableState


def seat_players(folder, players, presets):
    saved = [
        Preset(name=f"Longsword attack {n}", game="dice", check="roll", params={"notation": f"2d20kh1+{n}"})
        for n in range(presets)
    ]
    state = TableState(players=[Player(name=f"Player {n}", presets=saved) for n in range(players)])
    with closing(History(folder / "data")) as history:
        history.commit([], state.model_dump_json())


def logged_bytes(station, act):
    """Every page that a commit changes goes to the write-ahead log first."""
    path = station.history.path
    with closing(sqlite3.connect(path, timeout=10)) as database:
        assert database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
    act()
    return path.with_name(f"{path.name}-wal").stat().st_size
