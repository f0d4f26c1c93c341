"""Many drawn throws through the whole station: watcher, real reader, table, SQLite, recordings, web server, Mosquitto.

The throws come in a seeded order from a pool drawn beforehand, by the film's own clock. One to three pipped dice
roll in and rest; a hand takes them in one throw of four, and otherwise the film cuts to the empty tray.
Every throw must give exactly one roll, or else a question, which is counted and cancelled.
Each roll must be in the history, and reach `mosquitto_sub`, in order.
"""

import argparse
import contextlib
import json
import subprocess
import tempfile
import threading
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from firmware.frames import Frame, small_grey
from station.runtime.assembly import Parts
from station.runtime.capture import Source
from station.tracking.watcher import Task
from tests.support.mosquitto import Mosquitto, wait_until
from tests.support.sites import serving
from tests.support.stations import last_id
from tests.support.videos import calibrate_as_drawn, pictures_of
from vision.scenes.dice.tray import Tray
from vision.scenes.films.film import Film

FPS = 10
TRAY = Tray(0, (320, 180), width_mm=170)
POOL = 24
RECORDINGS_MB = 5  # so that old recordings are being deleted for most of the run
SAMPLES = 20
MOST_MB, MOST_GROWTH_MB = 300, 10
FAULTS = ("missed", "doubled", "phantom")


@dataclass(frozen=True)
class DrawnThrow:
    values: list[int]
    landing: list  # each frame's full and small picture, until the dice have rested
    clearing: list


def draw_throw(seed):
    film = Film(TRAY, seed=seed, fps=FPS)
    dice = TRAY.scatter(film.rng, [("d6", ("white", "red", "blue")[seed // 3 % 3])] * (1 + seed % 3))
    landed = len(film.throw(*dice, seconds=0.2).rest(1.0).shots)
    if seed % 4 == 0:
        film.reach(0, 10, seconds=0.2)
    film.dice.clear()
    film.withdraw(0.2).rest(0.3)
    greys = {}  # a picture that is held is kept once
    frames = [greys.setdefault(id(picture), (picture, small_grey(picture))) for picture in pictures_of(film)]
    return DrawnThrow(sorted(die.value for die in dice), frames[:landed], frames[landed:])


class Thrower:
    """A film that checks the station after each throw and each clearing, once the reading thread has caught up."""

    def __init__(self, throws):
        self.counts, self.samples, self.begin = Counter(), [], threading.Event()
        self.station = None
        self._throws, self._pool = throws, [draw_throw(seed) for seed in range(min(POOL, throws))]
        self._frames, self._index = self._play(), -1

    def read(self, timeout_s=2.0):
        self._index += 1
        pictures = next(self._frames, None)
        return pictures and Frame(self._index, self._index / FPS, pictures[0].copy, pictures[1].copy)

    def close(self):
        pass

    def _play(self):
        self.begin.wait()
        yield from self._pool[0].clearing[-1:] * 5
        for number, choice in enumerate(np.random.default_rng(0).integers(len(self._pool), size=self._throws), 1):
            throw, before = self._pool[choice], self._last_id()
            yield from self._show(throw.landing)
            self._judge(throw, self._last_id() - before)
            before = self._last_id()
            yield from self._show(throw.clearing)
            self.counts["phantom"] += self._last_id() - before + self._cancel_questions()
            if number % max(1, self._throws // SAMPLES) == 0:
                self._sample(number)

    def _show(self, frames):
        """The last frame brings one task more, which runs after all the others."""
        pipeline, done = self.station.pipeline, threading.Event()
        yield from frames[:-1]
        see = pipeline.see
        pipeline.see = lambda frame: [*see(frame), Task(lambda: done.set() or ())]
        yield frames[-1]
        del pipeline.see
        assert done.wait(60), "the reading thread has stopped"

    def _judge(self, throw, rolls):
        asked = self._cancel_questions()
        self.counts["asked"] += asked
        self.counts["missed"] += rolls + asked == 0
        self.counts["doubled"] += rolls + asked > 1
        if rolls:
            self.counts["misread"] += (
                sorted(die["value"] for die in self.station.state()["last"]["dice"]) != throw.values
            )

    def _cancel_questions(self):
        asked = bool(self.station.state()["questions"])
        if asked:
            self.station.submit({"type": "cancel"})
        return asked

    def _last_id(self):
        return last_id(self.station.state()) or 0

    def _sample(self, number):
        process = psutil.Process()
        self.samples.append((process.memory_info().rss / 1e6, process.num_threads(), process.num_fds()))
        print("{:6} throws: {:.1f} MB, {} threads, {} open files".format(number, *self.samples[-1]), flush=True)


@contextlib.contextmanager
def overhearing(broker, path):
    """In a process of its own, so that what it hears is not counted as the station's memory."""
    command = ["mosquitto_sub", "-h", "127.0.0.1", "-p", str(broker.port), "-q", "1", "-v"]
    with path.open("wb") as file:
        topics = ["-t", "dicestation/table/roll", "-t", "dicestation/table/status"]
        process = subprocess.Popen([*command, *topics], stdout=file)
    try:
        wait_until(lambda: path.stat().st_size)
        yield
    finally:
        process.terminate()
        process.wait()


def ids_heard(path):
    with path.open(encoding="utf-8") as lines:
        rolls = (line.partition(" ")[2] for line in lines if line.startswith("dicestation/table/roll") and "\n" in line)
        return [json.loads(roll)["id"] for roll in rolls]


def soak(folder, throws):
    """Returns the targets that were not met."""
    thrower, heard = Thrower(throws), folder / "heard.txt"
    calibrate_as_drawn(folder / "profile", TRAY)
    parts = Parts(source=Source("soak", lambda: thrower, live=False))
    with (
        Mosquitto(folder) as broker,
        serving(folder, broker.url, parts, recordings_mb=RECORDINGS_MB, profile=folder / "profile") as site,
        overhearing(broker, heard),
    ):
        station = thrower.station = site.station
        cpu_s = time.process_time()
        thrower.begin.set()
        while (status := station.state()["camera"]["status"]) in ("starting", "watching"):
            time.sleep(1)
        cpu_s = time.process_time() - cpu_s
        stored = [roll["id"] for roll in station.history.each_roll()]
        with contextlib.suppress(AssertionError):
            wait_until(lambda: len(ids_heard(heard)) >= len(stored))
        published = ids_heard(heard)

    counts = thrower.counts
    megabytes, threads, files = np.array(thrower.samples[len(thrower.samples) // 4 :]).T
    growth = [np.median(each[-3:]) - np.median(each[:3]) for each in (megabytes, threads, files)]
    print(f"{throws} throws, {len(stored)} rolls stored, {len(published)} published")
    print(f"{1000 * cpu_s / throws:.0f} ms of CPU a throw")
    print(", ".join(f"{counts[name]} {name}" for name in (*FAULTS, "asked", "misread")))
    print("After the first quarter: {:+.1f} MB, {:+.0f} threads, {:+.0f} open files".format(*growth))
    print(f"Most memory, the pool of drawings included: {megabytes.max():.0f} MB")
    met = {
        "the film is watched to its end": status == "finished",
        "no missed, doubled or phantom roll": not any(counts[name] for name in FAULTS),
        "every roll stored and published once, in order": published == stored == list(range(1, len(stored) + 1)),
        "flat after warm-up": growth[0] <= MOST_GROWTH_MB and growth[1] <= 0 and growth[2] <= 0,
        f"at most {MOST_MB} MB": megabytes.max() <= MOST_MB,
    }
    return [target for target, holds in met.items() if not holds]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--throws", type=int, default=200)
    throws = parser.parse_args().throws
    with tempfile.TemporaryDirectory() as folder:
        if unmet := soak(Path(folder), throws):
            raise SystemExit(f"Not met: {'; '.join(unmet)}")


if __name__ == "__main__":
    main()
