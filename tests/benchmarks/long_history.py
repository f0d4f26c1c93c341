"""Start-up, a new roll and a page of history, with 1,000 stored rolls and with 100,000. The two are timed in turn."""

import argparse
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from station.history.store import History
from tests.support.processes import StationProcess
from tests.support.tables import Table

ROLLS_AN_EVENING = 200
STARTS, REQUESTS = 5, 60


def fill(folder, count):
    table = Table()
    table.claim(Ann="red", Bo="blue", Cy="green")
    for game in range(2):
        if game:
            table.start("tooth-and-claw", "challenge", dice=5)
        for colour in ("red", "blue", "green"):
            for first in range(1, 7):
                table.throw(*[("d6", value, colour) for value in (first, 2, 3, 5, 6)])
    samples = table.revisions
    with closing(History(folder)) as history:
        for first in range(0, count, ROLLS_AN_EVENING):
            evening = str(date(2017, 1, 5) + timedelta(weeks=first // ROLLS_AN_EVENING))
            ids = range(first + 1, min(first + ROLLS_AN_EVENING, count) + 1)
            history.commit([samples[n % len(samples)].model_copy(update={"id": n, "evening": evening}) for n in ids])
        history.unpublished(1)
        history.mark_published(count)


def timed_ms(action):
    began_s = time.perf_counter()
    reply = action()
    elapsed_ms = 1000 * (time.perf_counter() - began_s)
    assert reply is None or reply.is_success, reply.text
    return elapsed_ms


def requests(station, count):
    def page(**query):
        return lambda: station.http.get("/api/rolls", params={"limit": 50, **query})

    return {
        "a new roll": lambda: station.send("answer", answer=[1, 2, 3, 4, 5]),
        "the newest page": page(),
        "a page from the middle": page(before=count // 2),
        "a page of one player's game": page(player="Bo", game="tooth-and-claw", before=count),
        "a page of one player's evening": page(player="Bo", evening="2017-01-12"),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rolls", type=int, default=100_000)
    sizes = (1000, parser.parse_args().rolls)
    times = defaultdict(lambda: ([], []))
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        folders = [Path(folder, name) for name in ("short", "long")]
        for each, count in zip(folders, sizes, strict=True):
            fill(each / "data", count)
        stations = [stack.enter_context(StationProcess(each)) for each in folders]
        for _ in range(STARTS):
            for which, station in enumerate(stations):
                station.stop()
                times["start-up"][which].append(timed_ms(station.start))
        for _ in range(REQUESTS):
            for which, station in enumerate(stations):
                for name, request in requests(station, sizes[which]).items():
                    times[name][which].append(timed_ms(request))
        megabytes = (folders[1] / "data" / "history.sqlite3").stat().st_size / 1e6
    print(f"| Median | {sizes[0]:,} rolls | {sizes[1]:,} rolls | Ratio |\n|---|---|---|---|")
    for name, (short, long) in times.items():
        print(f"| {name} | {median(short):.1f} ms | {median(long):.1f} ms | {median(long) / median(short):.2f} |")
    print(f"The long history takes {megabytes:.0f} MB.")


if __name__ == "__main__":
    main()
