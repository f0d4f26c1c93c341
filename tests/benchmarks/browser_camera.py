"""A phone as the camera, over HTTPS at 15 frames a second: the throws of some films, or the cost of a still tray.

Each film is played in real time twice: as a local camera at its own rate, and as a phone would send it. The throws
should be those of `replay`, and the phone's stored at most 150 ms later; on a busy machine, only the time at
which they are decided, by the film's clock, means much. With no films named, a still tray with a phone's grain
is sent to a station in another process, whose CPU time is measured.
"""

import argparse
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from station.runtime.readers import Readers  # before OpenCV, as in a real run: the package sets how its threads wait

# isort: split
import cv2
import numpy as np
import psutil

from firmware.browser import LONGEST_GAP_S
from firmware.files import VideoSource
from station.tracking.events import TrayThrow
from tests.support.mosquitto import free_port, wait_until
from tests.support.phone_camera import FPS, as_frame, over_https, send_live
from tests.support.processes import StationProcess
from tests.support.sites import serving
from vision.scenes.dice.tray import DrawnDie, Tray

LATER_BY_MS, CORE_SHARE = 150, 0.10
GRAIN_LEVELS = 3


def faces(throw):
    return sorted((die.kind, die.value) for die in throw.dice)


def replayed(film):
    with closing(VideoSource(film)) as source:
        return [faces(event) for event in Readers().watcher().watch(source) if isinstance(event, TrayThrow)]


def as_a_phone_films_it(film):
    with closing(VideoSource(film)) as source:
        frames, due_s = [], 0.0
        while (frame := source.read()) is not None:
            if frame.time_s >= due_s - 0.001:
                frames.append((frame.time_s, as_frame(frame.full)))
                due_s += 1 / FPS
    return frames


def played(film, by_phone):
    """Each throw's faces; and when each was decided by the film's clock, and stored by the wall's."""
    throws, times_s, began_s = [], [], []
    source, first_frame_s = ("browser", LONGEST_GAP_S) if by_phone else (str(film), 0)
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder), source=source, https_port=0) as site:
        pipeline = site.station.pipeline
        see, handle = pipeline.see, pipeline.handle

        def see_timed(frame):
            began_s.append(time.monotonic() - frame.time_s)
            return see(frame)

        def handle_timed(event):
            handle(event)
            if isinstance(event, TrayThrow):
                throws.append(faces(event))
                times_s.append((event.time_s - first_frame_s, time.monotonic() - min(began_s)))

        pipeline.handle = handle_timed
        if by_phone:
            frames = as_a_phone_films_it(film)
            with over_https(site.server.https_port, site.station.settings.data) as http:
                began_s.append(time.monotonic())
                send_live(http, frames)
        else:
            pipeline.see = see_timed
        wait_until(lambda: site.station.state()["camera"]["status"] in ("finished", "stopped"), 600)
    return throws, np.reshape(times_s, (-1, 2))


def compare(films):
    delays_ms, different = [], 0
    for film in films:
        expected, (local, local_s), (sent, sent_s) = replayed(film), played(film, False), played(film, True)
        if expected == sent == local:
            later_ms = (1000 * (sent_s - local_s)).round().astype(int)
            delays_ms += later_ms.tolist()
            print(f"{film.name}: the same {len(sent)} throws, decided and stored later by {later_ms.T.tolist()} ms")
        else:
            different += 1
            print(f"{film.name}: DIFFERENT. Replay: {expected}. Local: {local}. Phone: {sent}")
    for what, each in zip(("Decided", "Stored"), zip(*delays_ms, strict=True), strict=False):
        print(f"{what} later by {statistics.median(each):.0f} ms (median), {max(each)} ms at most (target 150)")
    return not different and all(stored_ms <= LATER_BY_MS for _, stored_ms in delays_ms)


def watch_a_still_tray(seconds):
    picture = Tray(0).draw([DrawnDie("d6", value, 35 * value - 105, yaw_deg=17 * value) for value in range(1, 6)]).image
    rng = np.random.default_rng(0)
    grains = (rng.normal(0, GRAIN_LEVELS, (*picture.shape[:2], 1)).repeat(3, 2).astype(np.int8) for _ in range(7))
    jpegs = [as_frame(cv2.add(picture, grain, dtype=cv2.CV_8U)) for grain in grains]
    port, warm_up, cpu_s = free_port(), 8 * FPS, []

    def frames():
        for index in range(warm_up + round(seconds * FPS) + 1):
            if index >= warm_up:
                cpu_s.append(sum(process.cpu_times()[:2]))
            yield index / FPS, jpegs[index % len(jpegs)]

    with (
        tempfile.TemporaryDirectory() as folder,
        StationProcess(Path(folder), "--source", "browser", "--https-port", port) as station,
        over_https(port, station.data) as http,
    ):
        process = psutil.Process(station.process.pid)
        sent = send_live(http, frames())
        if station.state()["camera"]["status"] != "watching" or station.rolls():
            raise SystemExit(f"the tray was not simply watched: {station.state()['camera']}, {station.rolls()}")
    share = (cpu_s[-1] - cpu_s[0]) / seconds / sent
    print(f"1280x720, {len(jpegs[0]) / 1000:.0f} kB a frame, {sent:.0%} sent: {share:.1%} of a core (target 10%)")
    return share <= CORE_SHARE


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("films", nargs="*", type=Path, metavar="VIDEO")
    parser.add_argument("--seconds", type=float, default=30, help="for which the still tray is watched")
    options = parser.parse_args()
    raise SystemExit(not (compare(options.films) if options.films else watch_a_still_tray(options.seconds)))


if __name__ == "__main__":
    main()
