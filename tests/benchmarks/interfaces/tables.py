"""The two running stations that are timed, each with the inputs of its size."""

from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.long_history import fill
from tests.support.fight import set_up_fight
from tests.support.mosquitto import Mosquitto
from tests.support.phone_photos import as_from_a_phone, drawn_throw
from tests.support.processes import StationProcess

PLAYER = "Rogue"


@dataclass
class Table:
    station: StationProcess
    broker: Mosquitto
    folder: Path
    large: bool
    rolls: int

    def pick(self, small, large):
        return large if self.large else small

    @property
    def description(self):
        return self.pick("one player", "full table")

    @property
    def faces(self):
        return [1 + (5 * die) % 6 for die in range(self.pick(2, 30))]

    def photo(self, seed=0):
        """What it shows, in words, and the JPEG."""
        faces = self.faces[:20]
        jpeg = as_from_a_phone(
            drawn_throw(*faces, seed=seed, size_px=(1600, 1200)), self.pick((1024, 768), (4032, 3024))
        )
        return f"{len(faces)} dice, {self.pick('0.8', '12')} MP", jpeg

    def send(self, type_, /, **fields):
        return self.station.send(type_, **fields).raise_for_status().json()["rolls"]


@contextmanager
def _running(folder, broker, large, rolls):
    with StationProcess(folder, "--mqtt", broker.url, "--id", folder.name) as station:
        yield Table(station, broker, folder, large, rolls)


@contextmanager
def small_table(folder, broker):
    folder.mkdir()
    with _running(folder, broker, False, 1) as table:
        table.send("answer", player=PLAYER, answer=table.faces)
        table.send("set-counter", player=PLAYER, counter="HP", value=20, maximum=20)
        yield table


@contextmanager
def large_table(folder, broker, rolls):
    folder.mkdir()
    fill(folder / "data", rolls)
    with _running(folder, broker, True, rolls) as table:
        set_up_fight(table.station.http)
        yield table
