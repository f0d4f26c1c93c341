"""What counters add to a roll's cost, with a short and a long log and with few and many players, in CPU time."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.support.stations import running_station

TIMED_ROLLS = 100


def cpu_ms(station, type_, **fields):
    began_s = time.thread_time()
    station.submit({"type": type_, **fields})
    return 1000 * (time.thread_time() - began_s)


def measure(folder, players, earlier_rolls):
    with running_station(folder) as station:
        for number in range(players):
            cpu_ms(station, "start", game="tooth-and-claw", check="dinosaur", player=f"Player {number}")
        cpu_ms(station, "set-counter", player="Player 0", game="elfworld", counter="life", value=1_000_000)
        cpu_ms(station, "start", game="elfworld", check="action", params={"target": 5, "life": 1}, player="Player 0")
        times = [cpu_ms(station, "answer", answer=[3], player="Player 0") for _ in range(earlier_rolls + TIMED_ROLLS)]
        undo_ms = cpu_ms(station, "undo", roll=players + 1)
    print(f"| {players} | {earlier_rolls:,} | {median(times[-TIMED_ROLLS:]):.1f} ms | {undo_ms:,.0f} ms |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rolls", type=int, default=5000)
    rolls = parser.parse_args().rolls
    print("| Players | Earlier rolls | A new roll | Undoing the first roll |\n|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for at, (players, earlier_rolls) in enumerate([(2, 0), (40, 0), (2, rolls)]):
            measure(Path(folder, str(at)), players, earlier_rolls)


if __name__ == "__main__":
    main()
