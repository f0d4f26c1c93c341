"""How fast `dicestation resolve --batch` starts and runs, and how long odds take.

python -m tests.benchmarks.rules [--cases 30000]
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import time
from random import Random

from station import games
from tests.support.rolls import ALL_CHECKS, check_id, some_params, some_roll


def run_batch(lines):
    """Seconds on the wall and on the processor, from starting the command to its last line."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [sys.executable, "-m", "station", "resolve", "--batch", "-"]
    replies = subprocess.run(command, input="".join(lines).encode(), capture_output=True, check=True).stdout
    wall_s, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert replies.count(b'"status": "resolved"') == len(lines)
    return wall_s, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=30_000)
    cases, random = parser.parse_args().cases, Random(1)
    rolls = [some_roll(ALL_CHECKS[at % len(ALL_CHECKS)], random) for at in range(cases)]
    lines = [
        json.dumps({"game": r.check.game, "check": r.check.name, "params": r.params, "answers": r.answers}) + "\n"
        for r in rolls
    ]
    wall_s, cpu_s = map(statistics.median, zip(*(run_batch(lines[1:2]) for _ in range(5)), strict=True))
    print(f"start and one case: {wall_s:.2f} s ({cpu_s:.2f} s of CPU), median of 5")
    rates = sorted(round(cases / run_batch(lines)[0]) for _ in range(9))
    print(f"{cases} cases, start included: {rates[4]} a second, median of 9 ({rates[0]} to {rates[-1]})")

    timings = []
    for check in (check for check in ALL_CHECKS if check.odds_of for _ in range(5)):
        params, started = some_params(check, random), time.thread_time()
        games.odds(check.game, check.name, params)
        timings.append((1000 * (time.thread_time() - started), check_id(check)))
    slowest_ms, slowest = max(timings[1:])  # the first also loads icepool
    median_ms = statistics.median(timing[0] for timing in timings)
    print(
        f"odds, {len(timings)} checks with parameters up to 8: median {median_ms:.1f} ms "
        f"of CPU, slowest {slowest_ms:.0f} ms ({slowest})"
    )


if __name__ == "__main__":
    main()
