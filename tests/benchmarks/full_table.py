"""What a typed roll costs at an empty table and at full ones: CPU of the whole station, and bytes stored."""

import argparse
import tempfile
import time
from pathlib import Path

from station.table.characters.presets import MAX_PRESETS
from station.table.characters.seats import MAX_PLAYERS
from station.table.wanted.requests import MAX_OPEN
from tests.support.full_tables import logged_bytes, seat_players
from tests.support.mosquitto import Mosquitto, wait_until
from tests.support.stations import running_station

ROUNDS, ROLLS = 5, 30
CHECK = {"game": "dice", "check": "roll", "params": {"notation": "2d6+1"}}


def empty(send):
    send("start", **CHECK)


def with_counters(send):
    for number in range(MAX_PLAYERS):
        send("start", game="tooth-and-claw", check="dinosaur", player=f"Player {number}")
    empty(send)


def each_with_a_check(send):
    for number in range(MAX_PLAYERS):
        send("start", player=f"Player {number}", **CHECK)


def with_creatures(send):
    for name in ("Goblin", "Orc"):
        creatures = [{"name": name, "count": 17, "score": 9, "hit_points": 7, "armour_class": 12}]
        send("request", request="order", join=name == "Orc", creatures=creatures, **CHECK)
    empty(send)


def with_requests(send):
    for number in range(MAX_OPEN):
        send("request", request=number, players="everyone", **CHECK)


TABLES = {
    "One player": (1, 0, empty),
    "40 players, each with 4 counters": (MAX_PLAYERS, 0, with_counters),
    "The same with 100 presets each": (MAX_PLAYERS, MAX_PRESETS, with_counters),
    "40 players, each with a check of their own": (MAX_PLAYERS, 0, each_with_a_check),
    "6 players, and a board of 34 creatures with counters": (6, 0, with_creatures),
    "200 requests, each to 5 players": (5, 0, with_requests),
}


def measure(folder, broker, players, presets, prepare):
    seat_players(folder, players, presets)
    with running_station(folder, mqtt=broker.url) as station:
        wait_until(lambda: station.state()["broker"]["connected"])
        prepare(lambda type_, **fields: station.submit({"type": type_, **fields}))

        def roll(number=0):
            station.submit({"type": "answer", "answer": [3, 4], "player": f"Player {number % players}"})
            time.sleep(0.03)  # the feed publishes every state, as it does in play

        roll()
        cpu_ms = []
        for _ in range(ROUNDS):
            began_s = time.process_time()
            for number in range(ROLLS):
                roll(number)
            cpu_ms.append(1000 * (time.process_time() - began_s) / ROLLS)
        return min(cpu_ms), logged_bytes(station, roll)


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("| Table | CPU a roll | Written a roll |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, Mosquitto(Path(folder)) as broker:
        for at, (name, table) in enumerate(TABLES.items()):
            cpu_ms, written = measure(Path(folder, str(at)), broker, *table)
            print(f"| {name} | {cpu_ms:.1f} ms | {written / 1000:.0f} KB |")


if __name__ == "__main__":
    main()
