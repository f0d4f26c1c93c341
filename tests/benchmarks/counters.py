"""What it costs to correct the second roll of a long history, when every later roll moves the same counter."""

import argparse
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from station.runtime.events import EventBus
from tests.support.stations import running_station

CHECKS = {
    "Adds to Hero Points": ("ubel-they", "hero-points", {}, {"type": "correct", "roll": 2, "answers": [[6]]}),
}


def measure(folder, rolls, game, check, params, change):
    with running_station(folder) as station:
        service, held_s = station.pipeline.table, []
        station.submit({"type": "start", "game": game, "check": check, "params": params, "player": "Ann"})
        with patch.object(service, "_events", EventBus()):  # the history is made without showing or publishing it
            for _ in range(rolls):
                station.submit({"type": "answer", "answer": [3], "player": "Ann"})
        station.history.mark_published(rolls)
        commit = service._commit

        def timed(*arguments):
            began_s = time.thread_time()
            result = commit(*arguments)
            held_s.append(time.thread_time() - began_s)
            return result

        service._commit = timed
        station.submit(change)
        while service.snapshot.state.behind:
            time.sleep(0.1)
    return held_s


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rolls", type=int, default=25_000)
    rolls = parser.parse_args().rolls
    print(f"| Each of {rolls:,} rolls | Until the reply | The table is held for at most | Until all have followed |")
    print("|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, case in CHECKS.items():
            held_s = measure(Path(folder, name), rolls, *case)
            print(f"| {name} | {1000 * held_s[0]:.0f} ms | {1000 * max(held_s):.0f} ms | {sum(held_s):.1f} s |")


if __name__ == "__main__":
    main()
