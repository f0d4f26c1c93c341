"""From the last movement of five dice to the result painted in Chromium, with 20 more streams connected.

Drawn frames play at 30 a second through the whole station: the real watcher and reader, SQLite and Mosquitto.
The last movement is the last frame that differs from the one before it.
Dice are painted first as settling, and then as the result; with `--check`, a check awaits them and they count at once.
It ends by timing how long a page that slept through five rolls takes to catch up.
"""

import argparse
import contextlib
import multiprocessing
import tempfile
import time
from pathlib import Path

import numpy as np

from firmware.frames import Frame, small_grey
from station.runtime.assembly import Parts
from station.runtime.capture import Source
from tests.support.browser import SCREEN, Visitor, chromium
from tests.support.events import EventStream
from tests.support.mosquitto import Mosquitto, wait_until
from tests.support.sites import serving
from tests.support.stations import last_id
from vision.scenes.dice.tray import Tray
from vision.scenes.films.film import Film, draw_shot

FPS = 30
DICE = 5
DIFFERENT_THROWS = 6
EMPTY_S, LYING_S = 0.6, 1.2
TARGET_MS = 250

# A callback posted from an animation frame runs once that frame has been painted.
TIME_PAINTS = """
  window.painted = {};
  window.settling = [];
  const seen = new Set();
  new MutationObserver(() => {
    const early = document.querySelector("#settling");
    if (early && !seen.has(early)) {
      seen.add(early);
      const dice = early.querySelectorAll(".die:not(.unsure)").length;
      requestAnimationFrame(() => setTimeout(() => settling.push([Date.now(), dice])));
    }
    const id = document.querySelector("#result [data-roll]")?.dataset.roll;
    if (!id || seen.has(id)) return;
    seen.add(id);
    requestAnimationFrame(() => setTimeout(() => (painted[id] = Date.now())));
  }).observe(document, { childList: true, subtree: true });
"""


def draw_throws(size_px):
    """The empty tray, and for each throw its frames, of which the last has the dice at rest."""
    tray, rng, throws = Tray(0, size_px), np.random.default_rng(0), []
    for seed in range(DIFFERENT_THROWS):
        film = Film(tray, seed=seed, fps=FPS).throw(*tray.scatter(rng, [("d6", "red")] * DICE))
        film.add()
        throws.append([draw_shot(tray, shot).image for shot in film.shots])
    return tray.floor, throws


class Projector:
    """A camera that shows queued frames on a fixed beat, and like a real one drops those not fetched in time."""

    def __init__(self, floor):
        self.frames = [floor]
        self._index, self._began_s = -1, time.time()

    def time_of(self, index):
        return self._began_s + index / FPS

    def queue(self, frames):
        """Play these next, and return the index of the first."""
        first = max(len(self.frames), int((time.time() - self._began_s) * FPS) + 2)
        self.frames += [self.frames[-1]] * (first - len(self.frames)) + frames
        return first

    def read(self, timeout_s=2.0):
        self._index = max(self._index + 1, int((time.time() - self._began_s) * FPS))
        time.sleep(max(0.0, self.time_of(self._index) - time.time()))
        image = self.frames[min(self._index, len(self.frames) - 1)]
        return Frame(self._index, self._index / FPS, lambda: image, lambda: small_grey(image))

    def close(self):
        pass


def hold_streams(url, count, pipe):
    with contextlib.ExitStack() as stack:
        streams = [stack.enter_context(EventStream(url)) for _ in range(count)]
        pipe.send("connected")
        pipe.recv()
        pipe.send([{roll["id"]: at for name, roll, at in stream.events if name == "roll"} for stream in streams])


def catch_up_ms(site, screen):
    debugger = screen.context.new_cdp_session(screen.page)
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")
    time.sleep(4)
    last = [site.send("answer", answer=[value])[0]["id"] for value in range(1, 6)][-1]
    woke_s = time.time()
    debugger.send("Debugger.disable")
    screen.page.wait_for_function(f"painted[{last}] && document.querySelector('#recent [data-roll=\"{last - 4}\"]')")
    return 1000 * (time.time() - woke_s)


def report(name, delays_ms):
    median, most = np.percentile(delays_ms, [50, 95])
    print(f"{name}: median {median:.0f} ms, 95% within {most:.0f} ms, slowest {max(delays_ms):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--throws", type=int, default=30)
    parser.add_argument("--streams", type=int, default=20)
    parser.add_argument("--size", type=int, nargs=2, default=(1280, 720), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    floor, throws = draw_throws(tuple(options.size))
    camera = Projector(floor)
    parts = Parts(source=Source("drawn", lambda: camera, noisy=False))

    with (
        tempfile.TemporaryDirectory() as folder,
        Mosquitto(folder) as broker,
        serving(Path(folder), broker.url, parts) as site,
        chromium() as browser,
        Visitor(browser, site.url, SCREEN) as screen,
    ):
        screen.page.add_init_script(TIME_PAINTS)
        screen.open("/")
        pipe, far_end = multiprocessing.Pipe()
        others = multiprocessing.get_context("spawn").Process(
            target=hold_streams, args=(site.url, options.streams, far_end), daemon=True
        )
        others.start()
        pipe.recv()
        wait_until(lambda: site.station.state()["broker"]["connected"])

        if options.check:
            site.start("dice", "roll", notation=f"{DICE}d6")
        moved_s = {}
        for number in range(options.throws):
            frames = [floor] * round(EMPTY_S * FPS) + throws[number % len(throws)]
            before = last_id(site.station.state())
            at_rest = camera.queue(frames) + len(frames) - 1
            time.sleep(max(0.0, camera.time_of(at_rest) + LYING_S - time.time()))
            last = site.station.state()["last"]
            if last and last["id"] != before and len(last["dice"]) == DICE:
                moved_s[last["id"]] = camera.time_of(at_rest)
            else:
                site.send("cancel")

        painted, settling = screen.page.evaluate("[painted, settling]")
        site.send("cancel")
        pipe.send("done")
        heard = pipe.recv()
        others.join()
        print(f"{len(moved_s)} of {options.throws} throws gave all {DICE} dice within {LYING_S} s, with no question")
        if not moved_s:
            raise SystemExit("there is nothing to time; the machine may be too busy")
        on_screen_ms = [painted.get(str(roll), np.inf) - 1000 * at for roll, at in moved_s.items()]
        first_ms = [
            min([result_ms, *(ms - 1000 * at for ms, dice in settling if dice == DICE and ms > 1000 * at)])
            for at, result_ms in zip(moved_s.values(), on_screen_ms, strict=True)
        ]
        report("Dice painted in Chromium", first_ms)
        report("Result painted in Chromium", on_screen_ms)
        last_ms = [1000 * (max(each.get(roll, np.inf) for each in heard) - at) for roll, at in moved_s.items()]
        report(f"Heard by the last of {options.streams} streams", last_ms)
        in_time = sum(0 < delay <= TARGET_MS for delay in first_ms) / options.throws
        print(f"Painted within {TARGET_MS} ms: {in_time:.0%} of all throws (target 95%)")
        print(f"A page that slept through five rolls caught up in {catch_up_ms(site, screen):.0f} ms (target 2000)")


if __name__ == "__main__":
    main()
