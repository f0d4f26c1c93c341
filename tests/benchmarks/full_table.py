"""What a typed roll costs at a table of one player, and at a full one: CPU of the whole station, and bytes stored."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

from station.table.characters.presets import MAX_PRESETS
from station.table.characters.seats import MAX_PLAYERS
from tests.support.full_tables import logged_bytes, seat_players
from tests.support.mosquitto import Mosquitto, wait_until
from tests.support.stations import running_station

ROUNDS, ROLLS = 5, 40


def measure(folder, broker, players, presets):
    seat_players(folder, players, presets)
    with running_station(folder, mqtt=broker.url) as station:
        wait_until(lambda: station.state()["broker"]["connected"])
        station.submit({"type": "start", "game": "dice", "check": "roll", "params": {"notation": "2d6+1"}})

        def roll():
            serial = station.state()["serial"]
            station.submit({"type": "answer", "answer": [3, 4], "player": "Player 0"})
            wait_until(lambda: station.state()["serial"] > serial)
            time.sleep(0.02)  # the feed publishes every state, as it does in play

        roll()
        cpu_ms = []
        for _ in range(ROUNDS):
            began_s = time.process_time()
            for _ in range(ROLLS):
                roll()
            cpu_ms.append(1000 * (time.process_time() - began_s) / ROLLS)
        return median(cpu_ms), logged_bytes(station, roll)


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("| Players | Presets each | CPU a roll | Written a roll |\n|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, Mosquitto(Path(folder)) as broker:
        for players, presets in ((1, 0), (6, 10), (MAX_PLAYERS, 0), (MAX_PLAYERS, MAX_PRESETS)):
            cpu_ms, written = measure(Path(folder, f"{players}-{presets}"), broker, players, presets)
            print(f"| {players} | {presets} | {cpu_ms:.1f} ms | {written / 1000:.0f} KB |")


if __name__ == "__main__":
    main()
