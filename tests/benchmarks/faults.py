"""How soon a camera's fault is shown and mended; and, if asked, what a full disk does, or what a rescue costs."""

import argparse
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from station.history.store import History
from station.table.refusal import Refusal
from tests.benchmarks.long_history import fill
from tests.support.cameras import FaultyCamera
from tests.support.mosquitto import wait_until
from tests.support.stations import land, last_id, running_station, warning, watching

LARGEST_DISK_MB = 64


def seconds_until(condition):
    began_s = time.monotonic()
    wait_until(condition)
    return time.monotonic() - began_s


def camera_fault(folder, fault, from_the_start=False):
    camera = FaultyCamera(fault if from_the_start else None)
    with running_station(folder, parts=camera.parts()) as station:
        if not from_the_start:
            watching(station)
        camera.fault = fault
        shown_s = seconds_until(lambda: warning(station, "camera"))
        time.sleep(8)  # until the retries are at their slowest
        camera.fault = None
        back_s = seconds_until(lambda: station.state()["camera"]["status"] == "watching")
    name = "absent at the start" if from_the_start else fault
    print(f"Camera {name}: a warning after {shown_s:.1f} s; watching again {back_s:.1f} s after it was back.")


def full_disk(folder):
    ballast = folder / "ballast"
    with running_station(folder) as station:
        for _ in range(20):
            land(station, [("d6", 6, "red")])
        with suppress(OSError), ballast.open("wb", buffering=0) as file:
            for _ in range(LARGEST_DISK_MB * 256):
                file.write(bytes(4096))
            raise SystemExit(f"the file system has over {LARGEST_DISK_MB} MB free; name a smaller one")
        stored = 20
        try:
            while True:
                station.submit({"type": "answer", "answer": [1]})
                stored += 1
        except Refusal as refusal:
            photos = len(list((folder / "data" / "recordings").glob("*/after.jpg")))
            print(f"Disk full: {stored - 20} more rolls were stored, leaving {photos} of 20 photos; then: {refusal}")
    with running_station(folder) as station:
        assert last_id(station.state()) == stored
        ballast.unlink()
        assert station.submit({"type": "answer", "answer": [1]})["rolls"][0]["id"] == stored + 1
    with closing(History(folder / "data")) as history:
        assert [roll["id"] for roll in history.each_roll()] == list(range(1, stored + 2))
    print("It restarted on the full disk, and went on once there was room, with no roll lost.")


def rescue(folder, count):
    fill(folder, count)
    with (folder / "history.sqlite3").open("r+b") as file:
        file.write(b"X")
    began_s = time.process_time()
    History(folder, print).close()
    print(f"That took {time.process_time() - began_s:.1f} s of CPU time.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small-disk", type=Path, help="a folder on a file system of about 8 MB, such as a tmpfs")
    parser.add_argument("--rescue", type=int, metavar="ROLLS", help="time the rescue of a history of so many rolls")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.small_disk) as folder:
        if arguments.rescue:
            rescue(Path(folder), arguments.rescue)
            return
        if arguments.small_disk:
            full_disk(Path(folder))
            return
        for fault in ("unplugged", "frozen", "hung"):
            camera_fault(Path(folder), fault)
        camera_fault(Path(folder), "unplugged", from_the_start=True)


if __name__ == "__main__":
    main()
