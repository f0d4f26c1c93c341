"""The shipped models on drawn trays."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.support.drawn_dice import faces, nearest, noisy
from vision.dice.reader import DiceReader
from vision.dice.values import FACES, Doubt
from vision.network import SHIPPED_MODELS, ModelError
from vision.scenes.common.hands import Hand
from vision.scenes.common.layers import paste
from vision.scenes.dice.clutter import random_clutter
from vision.scenes.dice.containers import with_container
from vision.scenes.dice.styles import NAMED_RGB, Ornament, plain_style
from vision.scenes.dice.tray import DrawnDie, Tray

TRAY = Tray(size_px=(1120, 630), width_mm=200)
FLAT = (DrawnDie("d6", 3, -55, -22, yaw_deg=20), DrawnDie("d6", 5, 58, 25, "red", yaw_deg=50))


@pytest.fixture(scope="module")
def reader():
    return DiceReader()


def photo(dice, tray=TRAY, **extras):
    scene = tray.draw(dice, **extras)
    return noisy(np.random.default_rng(0), scene.image), scene.dice


@pytest.mark.parametrize("kind", FACES)
def test_every_face_of_every_kind_is_read_anywhere_in_the_tray(reader, kind):
    rng, read, truths = np.random.default_rng(4), [], []
    for first in range(0, len(FACES[kind]), 8):
        values = FACES[kind][first : first + 8]
        thrown = TRAY.scatter(rng, [(kind, "blue")] * len(values))
        image, dice = photo([replace(d, value=v, pipped=False) for d, v in zip(thrown, values, strict=True)])
        reading = reader.read(image, TRAY.hints)
        assert len(reading.dice) == len(dice)
        read, truths = read + [nearest(reading, die) for die in dice], truths + list(dice)
    assert [(die.kind, die.value) for die in read] == [(die.kind, die.value) for die in truths]


def test_a_die_gets_its_value_colour_and_box_with_no_profile(reader):
    colours = [colour for colour in NAMED_RGB if colour != "other"]
    image, truths = photo(TRAY.scatter(np.random.default_rng(1), [("d6", colour) for colour in colours]))
    reading = reader.read(image)
    assert reading.sure
    assert len(reading.dice) == len(truths)
    for truth in truths:
        die = nearest(reading, truth)
        assert (die.value, die.colour) == (truth.value, truth.colour)
        assert die.box == pytest.approx(truth.box, abs=0.15 * truth.box[2])


def test_forty_touching_dice_are_counted_and_read(reader):
    tray, rng = Tray(size_px=(1280, 720), width_mm=280), np.random.default_rng(2)
    spots = [(16.6 * (column - 3.5), 16.6 * (row - 2)) for column in range(8) for row in range(5)]
    image, truths = photo([DrawnDie("d6", int(rng.integers(1, 7)), x, y) for x, y in spots], tray)
    assert faces(reader.read(image).dice) == faces(truths)


@pytest.mark.parametrize("width_mm", [36, 90, 700])
def test_dice_are_found_at_any_size(reader, width_mm):
    image, truths = photo([DrawnDie("d6", 4, yaw_deg=25)], Tray(size_px=(960, 720), width_mm=width_mm))
    assert faces(reader.read(image).dice) == faces(truths)


def test_a_die_in_a_cup_or_a_box_is_read_and_the_vessel_is_not(reader):
    rng = np.random.default_rng(6)
    for value, radius_px in enumerate((75, 90, 110, 140, 170, 200), 1):
        tray = Tray(size_px=(480, 480), width_mm=85)
        tray.floor = with_container(rng, tray.floor, np.array([240.0, 240.0]), radius_px)
        image, truths = photo([DrawnDie("d6", value, 2, -1, yaw_deg=13 * value)], tray)
        assert faces(reader.read(image).dice) == faces(truths)


def test_a_blank_face_is_a_sure_0_only_among_fate_dice(reader):
    blank, plus = DrawnDie("dF", 0, 50, 20, yaw_deg=20), DrawnDie("dF", 1, -40, yaw_deg=50)
    assert [(die.value, die.sure) for die in reader.read(photo([blank, plus])[0]).dice] == [(1, True), (0, True)]
    assert not reader.read(photo([blank])[0]).sure


def test_a_die_of_symbols_is_never_a_sure_number(reader):
    style = replace(plain_style("d6", "yellow", pipped=False), symbols=True)
    image, _ = photo([DrawnDie("d6", v, 30 * v - 105, yaw_deg=50 * v, style=style) for v in FACES["d6"]])
    reading = reader.read(image, TRAY.hints)
    assert [die for die in reading.dice if die.sure] == []
    assert len(reading.dice) + len(reading.unexplained) == 6


def test_numerals_are_read_within_frames_and_foliage(reader):
    ornament, dice = (
        Ornament(frames=(0.12,), filigree=0, clearance=0.2),
        [("d6", 5), ("d10", 7), ("d12", 11), ("d8", 3)],
    )
    styles = [replace(plain_style(kind, "black", pipped=False), ornament=ornament) for kind, _ in dice]
    image, truths = photo([DrawnDie(*die, 36 * n - 54, yaw_deg=70 * n, style=styles[n]) for n, die in enumerate(dice)])
    assert faces(reader.read(image, TRAY.hints).dice) == faces(truths)


@pytest.mark.parametrize("build", ["numerals", "arch", "crystal"])
def test_each_build_of_d4_is_read(reader, build):
    style = replace(plain_style("d4", "red"), build=build)
    image, truths = photo([DrawnDie("d4", v, 36 * v - 90, 10, yaw_deg=70 * v, style=style) for v in FACES["d4"]])
    assert faces(reader.read(image, TRAY.hints).dice) == faces(truths)


def test_a_d4_that_is_read_at_its_base_is_mostly_right_and_seldom_wrong_while_sure(reader):
    """The hardest build: nine small numerals, all seen at a slant."""
    rng, style, readings = np.random.default_rng(3), replace(plain_style("d4", "red"), build="bottom"), []
    for _ in range(3):
        image, truths = photo([replace(die, style=style) for die in TRAY.scatter(rng, [("d4", "red")] * 8)])
        reading = reader.read(image, TRAY.hints)
        readings += [(nearest(reading, truth), truth) for truth in truths]
    wrong = [die for die, truth in readings if (die.kind, die.value) != ("d4", truth.value)]
    assert len(wrong) <= 8
    assert sum(die.sure for die in wrong) <= 1


@pytest.mark.parametrize(("kind", "mark"), [("d10", "."), ("d20", "_"), ("d12", "."), ("d10", "")])
def test_six_and_nine_are_told_apart_however_they_are_turned(reader, kind, mark):
    style = replace(plain_style(kind, "white"), six_mark=mark)
    image, truths = photo([DrawnDie(kind, (6, 9)[n % 2], 34 * n - 51, yaw_deg=100 * n, style=style) for n in range(4)])
    assert [die.value for die in reader.read(image, TRAY.hints).dice] == [die.value for die in truths]


@pytest.mark.parametrize(
    ("odd", "doubt"),
    [
        ([DrawnDie("d6", 2, yaw_deg=10, tilt_deg=25)], Doubt.COCKED),
        ([DrawnDie("d12", 7, colour="blue", tilt_deg=22, tilt_towards_deg=100)], Doubt.COCKED),
        ([DrawnDie("d6", 4, 5, 4, "blue", 35, lift_mm=16), DrawnDie("d6", 2)], Doubt.STACKED),
        ([DrawnDie("d6", 4, 0, 48, yaw_deg=15)], Doubt.AT_EDGE),
        ([DrawnDie("d6", 6, colour="blue", logo=True)], Doubt.LOGO),
    ],
)
def test_a_die_that_cannot_be_trusted_says_why_and_leaves_the_others_sure(reader, odd, doubt):
    image, truths = photo([*FLAT, *odd])
    reading = reader.read(image, TRAY.hints)
    assert not reading.sure
    assert [nearest(reading, truth).doubt for truth in truths[:3]] == [None, None, doubt]


@pytest.mark.parametrize(("kind", "value"), [("d6", 1), ("d6", 4), ("d20", 7)])
@pytest.mark.parametrize("y_mm", [48, 49, 50])
def test_a_die_up_to_a_quarter_outside_the_frame_makes_the_throw_unsure(reader, kind, value, y_mm):
    image, _ = photo([*FLAT, DrawnDie(kind, value, 0, y_mm, yaw_deg=15)])
    assert not reader.read(image, TRAY.hints).sure


def test_a_blurred_die_is_unsure(reader):
    image, truths = photo([*FLAT, DrawnDie("d6", 5)])
    image[215:415, 460:660] = cv2.GaussianBlur(image[215:415, 460:660], (0, 0), 11)
    assert nearest(reader.read(image, TRAY.hints), truths[2]).doubt == Doubt.BLURRED


def test_a_die_of_another_kind_is_reported_and_not_forced_to_fit(reader):
    image, truths = photo([*FLAT, DrawnDie("d12", 4, colour="blue")])
    reading = reader.read(image, replace(TRAY.hints, kinds=frozenset({"d6"})))
    assert faces(reading.dice) == faces(truths)
    assert [die.doubt for die in reading.dice] == [None, Doubt.OTHER_KIND, None]


def test_coins_tokens_pencils_and_fingers_are_not_dice(reader):
    """Of 48 such things, some drawn to look very like dice, a few may be asked about, but none is ever sure."""
    rng, asked_about = np.random.default_rng(5), 0
    for _ in range(8):
        image, truths = photo(FLAT, hand=Hand(0, 140, -90))
        for left, top in [(40, 400), (180, 440), (400, 40), (560, 60), (720, 40), (900, 90)]:
            paste(image, random_clutter(rng), left, top)
        dice = reader.read(image).dice
        assert faces(die for die in dice if die.sure) == faces(truths)
        asked_about += len(dice) - len(truths)
    assert asked_about <= 3


def test_a_change_in_the_tray_that_holds_no_die_makes_the_throw_unsure(reader):
    image, truths = photo(FLAT)
    boxes = tuple(die.box for die in truths)
    assert reader.read(image, replace(TRAY.hints, changed=boxes)).sure
    reading = reader.read(image, replace(TRAY.hints, changed=(*boxes, (500, 270, 90, 90))))
    assert (reading.sure, reading.unexplained) == (False, ((500, 270, 90, 90),))


def test_dice_outside_the_tray_are_ignored(reader):
    image, truths = photo(FLAT)
    left_half = ((0, 0), (560, 0), (560, 630), (0, 630))
    assert faces(reader.read(image, replace(TRAY.hints, tray_px=left_half)).dice) == faces(truths[:1])


@pytest.mark.parametrize("shape", [(1, 1), (3, 4000), (4000, 9), (40, 40), (480, 640)])
def test_a_blank_picture_of_any_shape_has_no_dice(reader, shape):
    reading = reader.read(np.full((*shape, 3), 90, np.uint8))
    assert (reading.dice, reading.sure) == ((), True)


def test_a_damaged_model_is_named(tmp_path):
    (tmp_path / "finder.onnx").write_bytes((SHIPPED_MODELS / "finder.onnx").read_bytes()[:5000])
    with pytest.raises(ModelError, match=r"finder\.onnx is missing or damaged"):
        DiceReader(tmp_path)
