"""Each feature through each interface, on a small input and a large one, as one table of medians.

The small table is one player with one roll. The large one is `tests.support.fight`, with a long history behind it.
"""

import argparse
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks.interfaces import command_line, pages, requests
from tests.benchmarks.interfaces.tables import large_table, small_table
from tests.support.mosquitto import Mosquitto

INTERFACES = {
    "command line": command_line.times,
    "HTTP": requests.over_http,
    "MQTT": requests.over_mqtt,
    "page": pages.times,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=INTERFACES, action="append")
    parser.add_argument("--rolls", type=int, default=10_000, help="in the large table's history")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        broker = stack.enter_context(Mosquitto(folder))
        small = stack.enter_context(small_table(Path(folder, "small"), broker))
        large = stack.enter_context(large_table(Path(folder, "large"), broker, options.rolls))
        print("| Interface | Feature | Small | ms | Large | ms |\n|---|---|---|--:|---|--:|")
        for interface in options.only or INTERFACES:
            for row in zip(INTERFACES[interface](small), INTERFACES[interface](large), strict=True):
                cells = " | ".join(f"{each.input} | {each.ms:,.{0 if each.ms >= 10 else 1}f}" for each in row)
                print(f"| {interface} | {row[0].feature} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
