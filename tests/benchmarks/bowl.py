"""How well, and at what cost on one core, drawn bowls are taught and read. Every table has its own rig and paint."""

import argparse
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from calibration.bowl import bowl_hints, calibrate_bowl
from calibration.bowl_teaching import SphereTeaching
from tests.support.bowls import alone, matched, rolled, sides_right
from vision.scenes.bowls.bowl import DrawnBowl
from vision.scenes.bowls.paint import PaintedSphere
from vision.spheres.reader import BowlReader

TABLES = (  # the owners' colours, the bowl's, and whether there is a ring light
    (("white", "blue"), (225, 225, 222), True),
    (("orange", "green"), (170, 176, 186), False),
    (("pink", "yellow", "purple"), (226, 215, 185), True),
    (("light blue", "white"), (150, 110, 70), False),
    (("green", "yellow"), (70, 72, 78), True),
)


def table(number, each):
    owners, rgb, ring_light = TABLES[number % len(TABLES)]
    random = np.random.default_rng(number)
    bowl = DrawnBowl(number, (1280, 960), rgb=rgb, ring_light=ring_light, camera_height_mm=random.uniform(240, 320))
    diameter_mm = float(random.choice([19, 22, 25]))
    seeds = range(10 * number, 10 * number + each)
    return bowl, [PaintedSphere(owner, seed, diameter_mm=diameter_mm) for owner in owners for seed in seeds]


def teach(folder, sphere, bowl):
    """The CPU seconds taken, and the worst share's error in points."""
    stills, began_s = alone(sphere, 14, bowl), time.process_time()
    teaching = SphereTeaching(folder, sphere.owner)
    for still in stills:
        teaching.collect(still)
    shares = teaching.finish().shares
    return time.process_time() - began_s, 100 * np.abs(np.subtract(shares, sphere.shares)).max()


def conflict(spheres, random):
    """Some spheres of each of two owners."""
    owners = random.choice(sorted({sphere.owner for sphere in spheres}), 2, replace=False)
    sets = [[sphere for sphere in spheres if sphere.owner == owner] for owner in owners]
    chosen = [own[index] for own in sets for index in random.permutation(len(own))[: random.integers(len(own)) + 1]]
    return [chosen[index] for index in random.permutation(len(chosen))]


def graded(readings):
    """For one table, each measure's hits and cases by roll. A name stands for the owner that it most often marks."""
    pairs = [[(r.spheres[i].owner, t.spheres[j].owner) for i, j in matched(r, t).items()] for r, t in readings]
    owner_of = dict(pair for pair, _ in reversed(Counter(pair for roll in pairs for pair in roll).most_common()))
    for (reading, truth), named in zip(readings, pairs, strict=True):
        winner = reading.verdict().winner
        right = owner_of.get(winner, winner) == truth.verdict().winner
        owned = sum(owner_of[name] == owner for name, owner in named)
        yield {
            "spheres": (owned, max(len(reading.spheres), len(truth.spheres))),
            "sides": sides_right(reading, truth),
            "exact": (right, 1),
            "silent": (reading.sure and not right, 1),
            "asked": (not reading.sure, 1),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=2)
    parser.add_argument("--each", type=int, default=3, help="spheres that each owner has")
    parser.add_argument("--rolls", type=int, default=20, help="on each table")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    lessons, grades, times_ms = [], defaultdict(list), defaultdict(list)
    for number in range(options.tables):
        (bowl, spheres), random = table(number, options.each), np.random.default_rng(number)
        with tempfile.TemporaryDirectory() as folder:
            calibrate_bowl(Path(folder), bowl.draw())
            lessons += [teach(Path(folder), sphere, bowl) for sphere in spheres]
            taught = bowl_hints(Path(folder))
        reader, readings = BowlReader(), defaultdict(list)
        for seed in range(options.rolls):
            image, truth = rolled(conflict(spheres, random), seed, bowl)
            for run, hints in (("taught", taught), ("untaught", replace(taught, taught=()))):
                began_s = time.process_time()
                readings[run].append((reader.read(image, hints), truth))
                times_ms[run].append(1000 * (time.process_time() - began_s))
        for run in readings:
            grades[run] += graded(readings[run])
    seconds, errors = zip(*lessons, strict=True)
    print(f"Teaching {len(lessons)} spheres from 14 stills each: median {statistics.median(seconds):.1f} s, ", end="")
    print(f"slowest {max(seconds):.1f} s; worst share off by {max(errors):.1f} points")
    for run, rows in grades.items():
        totals = {name: np.sum([row[name] for row in rows], axis=0) for name in rows[0]}
        shares = "  ".join(f"{name} {100 * hits / cases:.1f}" for name, (hits, cases) in totals.items())
        median_ms, slow_ms = np.percentile(times_ms[run], (50, 95))
        print(f"{run:9}{len(rows)} rolls  {shares}  median {median_ms:.0f} ms  95th percentile {slow_ms:.0f} ms")


if __name__ == "__main__":
    main()
