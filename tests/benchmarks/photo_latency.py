"""From the last byte of a 12-megapixel photo's upload to its result painted on the table's screen, in Chromium.

The photos are drawn, with a sensor's grain, and sent unshrunk to a station in a process of its own. The first also
loads the photo reader's models.
"""

import argparse
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from tests.benchmarks.screen_latency import TIME_PAINTS
from tests.support.browser import SCREEN, Visitor, chromium
from tests.support.phone_photos import as_from_a_phone, drawn_throw
from tests.support.processes import StationProcess

SIZE_PX = (4032, 3024)
DICE = 5
GRAIN_LEVELS = 20  # which makes the file some 3 MB, as a phone's is
TARGET_MS = 1000


def draw_photo(seed):
    rng = np.random.default_rng(seed)
    values = rng.integers(1, 7, DICE).tolist()
    image = cv2.resize(drawn_throw(*values, seed=seed, size_px=(1600, 1200)), SIZE_PX)
    grain = rng.integers(0, GRAIN_LEVELS, image.shape, np.uint8)
    return as_from_a_phone(cv2.add(image, grain)), sum(values)


def latency_ms(station, page, photo, total):
    ended_s = []

    def body():
        yield photo
        ended_s.append(time.time())

    reply = station.http.post("/api/photos?player=Ann", content=body(), headers={"Content-Length": str(len(photo))})
    (roll,) = reply.raise_for_status().json()["rolls"]
    assert roll["outcome"]["total"] == total, roll["dice"]
    return page.wait_for_function(f"painted[{roll['id']}]").json_value() - 1000 * ended_s[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=20)
    photos = [draw_photo(seed) for seed in range(1 + parser.parse_args().photos)]
    with (
        tempfile.TemporaryDirectory() as folder,
        StationProcess(Path(folder)) as station,
        chromium() as browser,
        Visitor(browser, f"http://127.0.0.1:{station.port}/", SCREEN) as screen,
    ):
        screen.page.add_init_script(TIME_PAINTS)
        page = screen.open("/")
        first_ms, *rest_ms = (latency_ms(station, page, *photo) for photo in photos)
    worst_ms = max(first_ms, *rest_ms)
    print(f"{len(photos)} photos of about {np.mean([len(photo) for photo, _ in photos]) / 1e6:.1f} MB")
    print(f"first {first_ms:.0f} ms; then median {np.median(rest_ms):.0f} ms, slowest {max(rest_ms):.0f} ms")
    print(f"target {TARGET_MS} ms: {'met' if worst_ms <= TARGET_MS else 'missed'}")


if __name__ == "__main__":
    main()
