"""Whether a film gives the same throws through a live camera and a reader as slow as a Pi 4's, as it does in `replay`.

Each film plays in real time through the station's own two threads. The camera keeps only its newest frame and loses
one in ten besides, and every reading is made to last 0.9 s. With no videos named, it draws a film of its own.
"""

import argparse
import random
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from station.runtime.backlog import Backlog  # before OpenCV, as in a real run: the package sets how its threads wait

# isort: split
from firmware.files import VideoSource
from station.tracking.events import TrayThrow
from station.tracking.watcher import Watcher
from tests.support.evenings import bouncing_evening
from tests.support.videos import pictures_of, write_video
from vision.dice.reader import DiceReader
from vision.scenes.dice.tray import Tray

LATE_S = 0.04  # a frame that has waited this long has been overwritten by the next


def faces(throw):
    return sorted((die.kind, die.value) for die in throw.dice)


def replayed(path, reader):
    with closing(VideoSource(path)) as source:
        return [faces(event) for event in Watcher(reader.read).watch(source) if isinstance(event, TrayThrow)]


def live(path, reader, read_s, lost, stretch):
    """Each throw's faces, its delay after the deciding frame, the share of frames dropped, and the most MB held."""

    def now_s():
        return time.monotonic() / stretch

    def read_slowly(image, hints):
        done_s = now_s() + read_s
        reading = reader.read(image, hints)
        time.sleep(stretch * max(0.0, done_s - now_s()))
        return reading

    def complete(task):
        for event in task.run():
            if isinstance(event, TrayThrow):
                throws.append(faces(event))
                delays_s.append(now_s() - start_s - event.time_s)

    def hand_over(tasks):
        for task in tasks:
            backlog.add(lambda task=task: complete(task), task.held_bytes)
            held_bytes.append(backlog.held_bytes)

    watcher, backlog, rng = Watcher(read_slowly), Backlog(), random.Random(0)
    throws, delays_s, held_bytes, dropped = [], [], [], []
    with closing(VideoSource(path)) as source, closing(backlog):
        start_s = now_s()
        while (frame := source.read()) is not None:
            wait_s = start_s + frame.time_s - now_s()
            dropped.append(wait_s < -LATE_S or rng.random() < lost)
            if not dropped[-1]:
                time.sleep(stretch * max(0.0, wait_s))
                hand_over(watcher.follow(frame))
        hand_over(watcher.conclude())
        backlog.drain()
    return throws, delays_s, statistics.mean(dropped), max(held_bytes) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="*", type=Path, metavar="VIDEO")
    parser.add_argument("--read-s", type=float, default=0.9)
    parser.add_argument("--lost", type=float, default=0.1, help="the share of frames that the camera loses")
    parser.add_argument("--stretch", type=float, default=1, help="slow all time by this much, on a busy machine")
    options, reader = parser.parse_args(), DiceReader()
    total, same, all_delays_s = 0, 0, []
    with tempfile.TemporaryDirectory() as folder:
        paths = options.videos
        if not paths:
            film = bouncing_evening(Tray(0, (960, 540)), seed=1, throws=8)[0]
            paths = [write_video(Path(folder) / "drawn.mp4", pictures_of(film))]
        for path in paths:
            expected = replayed(path, reader)
            throws, delays_s, dropped, held_mb = live(path, reader, options.read_s, options.lost, options.stretch)
            total += max(len(expected), len(throws))
            same += sum(throw in throws for throw in expected)
            all_delays_s += delays_s
            verdict = "the same" if throws == expected else f"DIFFERENT: {throws}, and in replay {expected}"
            print(
                f"{path.name}: {len(throws)} throws, {dropped:.0%} of frames dropped, {held_mb:.0f} MB held; {verdict}"
            )
    print(f"{same} of {total} throws the same")
    if all_delays_s:
        print(f"Later by {statistics.median(all_delays_s):.2f} s (median), {max(all_delays_s):.2f} s at most")
    if same < total:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
