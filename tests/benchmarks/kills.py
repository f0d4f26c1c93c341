"""Kill the station at random moments while rolls pour in, and check what each restart finds.

Each roll takes two commands, so a kill may find one half done. One kill in five comes during start-up.
"""

import argparse
import contextlib
import io
import multiprocessing
import random
import sqlite3
import tempfile
import threading
import time
from pathlib import Path

import httpx

from station.cli.main import main as dicestation
from station.odds import OddsDesk
from tests.support.mosquitto import Mosquitto, Subscriber, wait_until
from tests.support.processes import StationProcess

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["__main__", "station.runtime.assembly", "station.cli.run", "station.web.server", "typer"])


class Fork(FORKS.Process):
    """Starts without the seconds of imports, and answers to the names that a Popen has."""

    def poll(self):
        return self.exitcode

    def wait(self, timeout=None):
        self.join(timeout)


def run_quietly(arguments):
    OddsDesk.ask = lambda *_, **__: None  # starting the odds' process in every life would double the time
    with contextlib.redirect_stdout(io.StringIO()):
        dicestation(arguments)


class ForkedStation(StationProcess):
    def launch(self):
        self.process = Fork(target=run_quietly, args=(self.arguments,))
        self.process.start()


def answer(step):
    """Even steps explode, and odd ones finish the roll."""
    return [step // 2 % 5 + 1] if step % 2 else [6]


def play_until_killed(station, step, rng):
    """Returns the first step that was not acknowledged. The next life sends it again, with the same id.

    The moment is drawn in commands' lengths and not in seconds, so that a slow machine plays as much as a fast one.
    """
    killer, last_safe_step = None, step + rng.randrange(12)
    with contextlib.suppress(httpx.TransportError):
        while True:
            reply = station.send("answer", answer=answer(step), id=step).raise_for_status()
            if step == last_safe_step:
                killer = threading.Timer(rng.uniform(0, 3) * reply.elapsed.total_seconds(), station.kill)
                killer.start()
            step += 1
    assert killer, "the station died before it was killed"
    killer.join()
    return step


def check_database(station, acknowledged):
    with contextlib.closing(sqlite3.connect(f"file:{station.data}/history.sqlite3?mode=ro", uri=True)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        count, newest = database.execute("SELECT COUNT(*), MAX(id) FROM rolls").fetchone()
    assert acknowledged // 2 <= count == (newest or 0) <= (acknowledged + 1) // 2, (acknowledged, count, newest)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    kills, rng = parser.parse_args().kills, random.Random(0)
    with (
        tempfile.TemporaryDirectory() as folder,
        Mosquitto(folder) as broker,
        Subscriber(broker.port, "dicestation/table/roll") as heard,
        ForkedStation(Path(folder), "--mqtt", broker.url) as station,
    ):
        station.send("start", game="dice", check="roll", params={"notation": "d6!"}).raise_for_status()
        step = half_done = 0
        start_up_s = 1.0
        for kill in range(kills):
            if kill % 5 == 4:
                station.launch()
                time.sleep(rng.uniform(0, start_up_s))
                station.kill()
            else:
                if kill:
                    began_s = time.monotonic()
                    station.start()
                    start_up_s = time.monotonic() - began_s
                half_done += station.state()["awaiting"][0]["begun"]
                step = play_until_killed(station, step, rng)
            check_database(station, step)

        station.start()
        station.send("answer", answer=answer(step), id=step).raise_for_status()
        count = (step + 1) // 2
        wait_until(lambda: len({roll["id"] for roll in heard.rolls()}) == count)
        first_heard = list({roll["id"]: (roll["revision"], roll["answers"]) for roll in heard.rolls()}.items())
        assert first_heard == [(n + 1, (1, [answer(2 * n), answer(2 * n + 1)])) for n in range(count)]
        print(f"{kills} kills, {half_done} of them with a roll half done: the database was sound after each.")
        print(f"All {count} rolls were kept and published in order, with {len(heard.rolls()) - count} repeats.")


if __name__ == "__main__":
    main()
