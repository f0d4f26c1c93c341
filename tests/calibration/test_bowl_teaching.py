from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.bowl import BowlError, bowl_hints, calibrate_bowl, save_sphere
from calibration.bowl_teaching import SphereTeaching
from firmware.frames import small_grey
from tests.support.bowls import BOWL, alone, files_in, rocking, rolled, sides_right, with_die
from vision.scenes.bowls.demo import taught_as_drawn
from vision.scenes.bowls.paint import PaintedSphere
from vision.spheres.maps.rocking import Pauses
from vision.spheres.reader import BowlReader

YELLOW, BLUE = PaintedSphere("yellow", 1), PaintedSphere("blue", 2)


@pytest.fixture
def profile(tmp_path):
    calibrate_bowl(tmp_path, BOWL.draw())
    return tmp_path


def collected(profile, stills, owner="Ada"):
    teaching = SphereTeaching(profile, owner)
    assert [fault for still in stills if (fault := teaching.collect(still))] == []
    return teaching


def warnings_of(teaching):
    teaching.finish()
    return " ".join(teaching.status.warnings)


def test_the_map_fills_in_until_it_is_enough_and_then_reads_contacts(profile):
    teaching, stills = SphereTeaching(profile, "Ada"), alone(YELLOW, 13)
    blank, before = teaching.picture(), files_in(profile)
    first = teaching.add(stills[0])
    assert first.accepted and not first.enough and 0.25 < first.coverage < 0.5
    assert not np.array_equal(teaching.picture(), blank)
    for still in stills[1:-1]:
        teaching.collect(still)
    last = teaching.add(stills[-1])
    assert last.enough and last.warnings == () and list(last.to_json()["shares"]) == ["force", "focus", "finesse"]
    assert files_in(profile) == before
    assert teaching.finish().shares == pytest.approx(YELLOW.shares, abs=0.02)

    save_sphere(profile, taught_as_drawn(BLUE))
    reader, hints = BowlReader(), bowl_hints(profile)
    rolls = [(reader.read(image, hints), truth) for image, truth in (rolled([YELLOW, BLUE], n) for n in range(6))]
    assert all({sphere.taught for sphere in reading.spheres} == {"Ada-1", "blue-1"} for reading, _ in rolls)
    assert sum(sides_right(*roll)[0] for roll in rolls) >= 11


def test_four_rolls_teach_a_sphere_that_is_seen_rocking(profile):
    teaching, pauses = SphereTeaching(profile, "Ada"), Pauses()
    for roll in range(4):
        for frame in rocking(YELLOW, roll):
            pauses.see(small_grey(frame), frame)
        teaching.collect(frame, pauses.take())
    taught = teaching.finish()
    assert (teaching.status.rolls, teaching.status.enough, teaching.status.warnings) == (4, True, ())
    assert taught.shares == pytest.approx(YELLOW.shares, abs=0.02)


def test_a_smeared_pause_is_left_out(profile):
    lying = BOWL.roll([replace(YELLOW, patches=9)], 1)
    sharp, rest = BOWL.draw(BOWL.rocked(lying, 10)), BOWL.draw(lying)
    for pause, placed in ((sharp, 2), (cv2.blur(sharp, (12, 1)), 1)):
        assert SphereTeaching(profile, "Ada").add(rest, [pause]).placed == placed


@pytest.mark.parametrize("calibrated", [False, True], ids=["no rig", "beside a rig"])
def test_photos_from_any_distance_teach_with_no_word_of_size(tmp_path, calibrated):
    if calibrated:
        calibrate_bowl(tmp_path, BOWL.draw())
    save_sphere(tmp_path, replace(taught_as_drawn(BLUE), radius_px=70))
    teaching = SphereTeaching(tmp_path, "Ada")
    for roll in range(2):
        (photo,) = alone(YELLOW, roll + 1, replace(BOWL, px_per_mm=4 + roll, tilt_deg=12))[roll:]
        status = teaching.add(photo, photographed=calibrated)
        assert status.accepted and status.warnings == ()


def test_an_unusable_roll_is_refused_with_its_reason(profile):
    teaching, (still,) = SphereTeaching(profile, "Ada"), alone(YELLOW, 1)
    teaching.add(still)
    for image, reason in (
        (BOWL.draw(), "no sphere"),
        (rolled([YELLOW, BLUE])[0], "one at a time"),
        (with_die(still, (480, 360)), "such as a die"),
        (still, "same side as before"),
    ):
        status = teaching.add(image)
        assert (status.accepted, status.rolls) == (False, 1) and reason in status.message


@pytest.mark.parametrize(
    ("stills", "complaint"),
    [
        (lambda: [], "no image shows one sphere"),
        (lambda: alone(YELLOW, 1), "show only"),
        (lambda: [alone(PaintedSphere("yellow", seed, patches=6), 1)[0] for seed in range(8)], "same sphere"),
        (lambda: alone(PaintedSphere("red", 1, rgb=(190, 30, 36)), 4), "nothing but red and black"),
    ],
    ids=["no rolls", "one roll", "different spheres", "a red base"],
)
def test_a_failed_teaching_leaves_the_profile_as_it_was(profile, stills, complaint):
    before, teaching = files_in(profile), collected(profile, stills())
    with pytest.raises(BowlError, match=complaint):
        teaching.finish()
    assert files_in(profile) == before


def test_a_stray_roll_of_another_players_sphere_is_left_out_of_the_map(profile):
    stills = alone(YELLOW, 10)
    teaching = SphereTeaching(profile, "Ada")
    for still in (*stills[:3], *alone(PaintedSphere("blue", 5, patches=2), 1), *stills[3:]):
        teaching.collect(still)
    taught = teaching.finish()
    assert taught.shares == pytest.approx(YELLOW.shares, abs=0.03) and taught.rgb[2] < 100
    assert teaching.status.placed == 10


def test_a_symmetric_pattern_is_warned_of(profile):
    assert "too symmetric" in warnings_of(collected(profile, alone(PaintedSphere("green", 1, patches=0), 6)))


@pytest.mark.parametrize(("rgb", "paint"), [((205, 85, 60), "red"), ((80, 85, 100), "black")])
@pytest.mark.parametrize("seed", [1, 3, 4])
def test_a_base_close_to_a_paint_is_warned_of(profile, rgb, paint, seed):
    *stills, last = alone(replace(YELLOW, rgb=rgb, seed=seed), 4)
    status = collected(profile, stills).add(last)
    assert any(f"close to {paint}" in each or "close to red or black" in each for each in status.warnings)


def test_a_base_like_another_players_and_another_size_are_warned_of(profile):
    save_sphere(profile, replace(taught_as_drawn(PaintedSphere("Ben", 1, rgb=(232, 200, 70))), radius_px=60))
    warnings = " ".join(SphereTeaching(profile, "Ada").add(alone(YELLOW, 1)[0]).warnings)
    assert "close to Ben's" in warnings and "not the size" in warnings
    own = SphereTeaching(profile, " ben ").add(alone(YELLOW, 1)[0])
    assert own.owner == "Ben" and "close to" not in " ".join(own.warnings)


def test_a_sphere_taught_twice_is_noticed(profile):
    save_sphere(profile, replace(taught_as_drawn(YELLOW), owner="Ada"))
    assert "looks like Ada-1" in warnings_of(collected(profile, alone(YELLOW, 9)))


@pytest.mark.parametrize("owner", ["", "  ", "x" * 41, "A\x1b[2J"])
def test_an_owner_needs_a_plain_name(tmp_path, owner):
    with pytest.raises(BowlError, match="name the sphere's owner"):
        SphereTeaching(tmp_path, owner)
