"""A sample of the path-traced tables, which the project's own drawing did not make. Full figures come from score.py."""

import json
import math
from pathlib import Path

import pytest

from calibration.bowl import bowl_hints, calibrate_bowl
from calibration.bowl_teaching import SphereTeaching
from vision.images import load_image
from vision.spheres.reader import BowlReader
from vision.spheres.values import PAINTS

TABLES = Path(__file__).parents[4] / "shared/bowl"
KITS = TABLES.with_name("bowl-kit")
pytestmark = pytest.mark.skipif(
    not (TABLES.exists() and KITS.exists()), reason="the reference bowl tables are not beside the checkout"
)


def rolls_of(table):
    return [json.loads(line) for line in (table / "labels.jsonl").read_text().splitlines()]


def compared(table, roll, reader, hints):
    """The true index of each sphere read, and each contact side's true and read paint."""
    reading = reader.read(load_image(table / roll["image"]), hints)
    index = [
        at
        for sphere in reading.spheres
        for at, true in enumerate(roll["spheres"])
        if math.dist(sphere.centre, true["centre"]) < 1.5
    ]
    assert reading.playable and len(index) == len(reading.spheres) == len(roll["spheres"]), roll["image"]
    turns = ("ab", "ba")
    true = {(c[own], c[other]): c[f"{own}_colour"] for c in roll["contacts"] for own, other in turns}
    read = {
        (index[c[own]], index[c[other]]): c[f"{own}_colour"]
        for c in reading.to_json()["contacts"]
        for own, other in turns
    }
    return {side: (true.get(side), read.get(side)) for side in true | read}


def test_untaught_spheres_are_found_and_most_contacts_read(tmp_path):
    sides, reader = [], BowlReader()
    for table in sorted(TABLES.glob("table-*")):
        calibrate_bowl(tmp_path, load_image(table / "empty.jpg"))
        for roll in rolls_of(table)[::8]:
            sides += compared(table, roll, reader, bowl_hints(tmp_path)).values()
    assert sum(true == read for true, read in sides) >= 0.84 * len(sides) > 0


@pytest.mark.parametrize(
    ("table", "name"),
    [(TABLES / "table-3", "white-3"), (KITS / "table-7", "sky-1"), (KITS / "table-8", "green-3")],
    ids=["white on white", "marker ink in a glazed bowl", "chipped paint beside the tray"],
)
def test_a_sphere_is_taught_and_looked_up(tmp_path, table, name):
    empty = load_image(table / "empty.jpg")
    calibrate_bowl(tmp_path, empty)
    teaching = SphereTeaching(tmp_path, name.split("-")[0])
    for path in sorted((table / "enrol" / name).glob("*.jpg")):
        frame, still = empty.copy(), load_image(path)
        top, left = ((whole - part) // 2 for whole, part in zip(frame.shape[:2], still.shape[:2], strict=True))
        frame[top : top + still.shape[0], left : left + still.shape[1]] = still
        assert teaching.collect(frame) is None
    shares = json.loads((table / "table.json").read_text())["spheres"][name]
    assert teaching.finish().shares == pytest.approx([shares[paint] for paint in PAINTS], abs=0.03)
    reader, hints, sides = BowlReader(), bowl_hints(tmp_path), []
    for roll in [roll for roll in rolls_of(table) if any(sphere["id"] == name for sphere in roll["spheres"])][:8]:
        paints = compared(table, roll, reader, hints)
        sides += [paints[own, other] for own, other in paints if roll["spheres"][own]["id"] == name]
    assert sum(true == read for true, read in sides) >= 0.88 * len(sides) > 0
