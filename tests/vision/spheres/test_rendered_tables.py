"""A sample of the path-traced tables, which the project's own drawing did not make. Full figures come from score.py."""

import json
import math
from pathlib import Path

import pytest

from calibration.bowl import BowlError, bowl_hints, calibrate_bowl
from calibration.bowl_teaching import SphereTeaching
from vision.images import load_image
from vision.spheres.reader import BowlReader
from vision.spheres.values import PAINTS, BowlHints, Trouble

TABLES = Path(__file__).parents[4] / "shared/bowl"
KITS = TABLES.with_name("bowl-kit")
MARBLES, PHONE = (TABLES.with_name("bowl-marbles") / name for name in ("table-11", "table-13"))
pytestmark = pytest.mark.skipif(
    not (TABLES.exists() and KITS.exists() and MARBLES.exists()),
    reason="the reference bowl tables are not beside the checkout",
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


def rolled_alone(profile, table, name):
    empty = load_image(table / "empty.jpg")
    calibrate_bowl(profile, empty)
    teaching = SphereTeaching(profile, name.split("-")[0])
    for path in sorted((table / "enrol" / name).glob("*.jpg")):
        frame, still = empty.copy(), load_image(path)
        top, left = ((whole - part) // 2 for whole, part in zip(frame.shape[:2], still.shape[:2], strict=True))
        frame[top : top + still.shape[0], left : left + still.shape[1]] = still
        assert teaching.collect(frame) is None
    return teaching


def test_a_clear_marble_is_told_that_it_needs_an_undercoat(tmp_path):
    with pytest.raises(BowlError, match=r"looks see-through.*undercoat"):
        rolled_alone(tmp_path, MARBLES, "seagreen-1").finish()


def test_a_clear_marble_that_shows_no_colour_is_not_the_other_owners():
    reading = BowlReader().read(load_image(MARBLES / "rolls/04.jpg"))
    assert len({sphere.owner for sphere in reading.spheres}) == 2 and not reading.sure
    assert [problem.trouble for problem in reading.problems] == [Trouble.CLEAR]


@pytest.mark.parametrize("number", [2, 7, 10])
def test_a_phone_over_a_steel_bowl_finds_equal_spheres_and_every_contact(number):
    sides = compared(PHONE, rolls_of(PHONE)[number], BowlReader(), BowlHints())
    assert all(true and read for true, read in sides.values())


def test_untaught_spheres_are_found_and_most_contacts_read(tmp_path):
    sides, reader = [], BowlReader()
    for table in sorted(TABLES.glob("table-*")):
        calibrate_bowl(tmp_path, load_image(table / "empty.jpg"))
        for roll in rolls_of(table)[::8]:
            sides += compared(table, roll, reader, bowl_hints(tmp_path)).values()
    assert sum(true == read for true, read in sides) >= 0.84 * len(sides) > 0


@pytest.mark.parametrize(
    ("table", "name"),
    [(TABLES / "table-3", "white-3"), (KITS / "table-7", "sky-1"), (KITS / "table-8", "green-3"), (MARBLES, "milk-2")],
    ids=["white on white", "marker ink in a glazed bowl", "chipped paint beside the tray", "a milky marble"],
)
def test_a_sphere_is_taught_and_looked_up(tmp_path, table, name):
    teaching = rolled_alone(tmp_path, table, name)
    shares = json.loads((table / "table.json").read_text())["spheres"][name]
    assert teaching.finish().shares == pytest.approx([shares[paint] for paint in PAINTS], abs=0.03)
    reader, hints, sides = BowlReader(), bowl_hints(tmp_path), []
    for roll in [roll for roll in rolls_of(table) if any(sphere["id"] == name for sphere in roll["spheres"])][:14]:
        paints = compared(table, roll, reader, hints)
        sides += [paints[own, other] for own, other in paints if roll["spheres"][own]["id"] == name]
    assert sum(true == read for true, read in sides) >= 0.88 * len(sides) > 0
