"""Where the spheres lie, which of them touch, and what else can be wrong with the bowl."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.support.bowls import BOWL, calibrated, knowing, matched, rolled, spheres_of, with_die
from vision.scenes.bowls.bowl import DrawnBowl
from vision.scenes.bowls.paint import PaintedSphere
from vision.spheres.finding.rim import empty_bowl
from vision.spheres.reader import BowlReader
from vision.spheres.values import BowlHints, Trouble

FOUR = spheres_of("yellow", "blue")
BESIDE_THE_TRAY = DrawnBowl(3, (1600, 800), centre_px=(1180, 400))
read = BowlReader().read


def troubles(reading):
    return [problem.trouble for problem in reading.problems]


def touching(reading, truth):
    index = matched(reading, truth)
    return {frozenset((index[contact.a], index[contact.b])) for contact in reading.contacts}


@pytest.mark.parametrize(
    ("bowl", "spheres"),
    [
        pytest.param(BOWL, FOUR[:2], id="two"),
        pytest.param(BOWL, spheres_of("green", "pink", "orange", each=4, diameter_mm=19), id="twelve"),
        pytest.param(replace(BOWL, rgb=(232, 232, 228)), spheres_of("white", "purple"), id="white on white"),
        pytest.param(replace(BOWL, rgb=(60, 62, 66)), spheres_of("yellow", "light blue"), id="a dark bowl"),
        pytest.param(replace(BOWL, rgb=(70, 130, 190)), FOUR, id="a blue bowl"),
        pytest.param(replace(BOWL, seed=2, ring_light=False), FOUR, id="room light"),
        pytest.param(BESIDE_THE_TRAY, FOUR, id="off the lens's axis"),
        pytest.param(DrawnBowl(1, (640, 480)), FOUR, id="a small camera"),
        pytest.param(DrawnBowl(1, (900, 900), px_per_mm=9.5), FOUR, id="the bowl fills the view"),
    ],
)
def test_spheres_are_placed_within_a_pixel_and_their_contacts_found(bowl, spheres):
    image, truth = rolled(spheres, 1, bowl)
    reading = read(image, calibrated(bowl))
    index = matched(reading, truth)
    assert troubles(reading) == [] and len(reading.spheres) == len(index) == len(spheres)
    assert max(math.dist(reading.spheres[i].centre, truth.spheres[j].centre) for i, j in index.items()) < 1
    assert touching(reading, truth) == touching(truth, truth)


def test_a_photo_needs_no_profile():
    image, truth = rolled(FOUR, 2)
    reading = read(image)
    assert troubles(reading) == [] and touching(reading, truth) == touching(truth, truth)


@pytest.mark.parametrize("tilt_deg", [8, 15, 22])
@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_tilted_phone_loses_no_contact(tilt_deg, count):
    image, truth = rolled(FOUR[:count], count, replace(BOWL, tilt_deg=tilt_deg))
    reading = read(image)
    assert troubles(reading) == [] and touching(reading, truth) == touching(truth, truth)


def test_a_hung_camera_that_is_far_from_plumb_loses_no_contact():
    bowl = replace(BOWL, tilt_deg=15)
    image, truth = rolled(FOUR, 4, bowl)
    assert touching(read(image, calibrated(bowl)), truth) == touching(truth, truth)


@pytest.mark.parametrize(
    "bowl", [DrawnBowl(1, (1000, 1000)), BESIDE_THE_TRAY], ids=["under the lens", "beside the tray"]
)
@pytest.mark.parametrize("gap_mm", [0.0, 0.31])
def test_a_third_of_a_millimetre_is_a_near_miss(bowl, gap_mm):
    """Three in a bent row on the bowl's slope, with the outer two touching or just apart."""
    half_mm = (22 + gap_mm) / 2
    places = [(-half_mm, 0.0), (half_mm, 0.0), (0.0, math.sqrt(22**2 - half_mm**2) - 0.01)]
    lying = [replace(one, x_mm=x, y_mm=y) for one, (x, y) in zip(bowl.roll(FOUR[:3], 1), places, strict=True)]
    truth = bowl.truth(lying)
    assert len(truth.contacts) == (2 if gap_mm else 3)
    assert touching(read(bowl.draw(lying), calibrated(bowl)), truth) == touching(truth, truth)


@pytest.mark.parametrize(
    ("present", "expected", "trouble", "words"),
    [
        (0, None, Trouble.EMPTY, "No spheres"),
        (1, None, Trouble.MISSING, "one sphere"),
        (3, 4, Trouble.MISSING, "holds 3 spheres, and this roll takes 4"),
        (4, 3, Trouble.EXTRA, "holds 4 spheres, and this roll takes 3"),
    ],
)
def test_a_wrong_count_is_said(present, expected, trouble, words):
    reading = read(rolled(FOUR[:present])[0], replace(calibrated(), count=expected))
    assert troubles(reading) == [trouble] and words in reading.problems[0].message and not reading.sure


@pytest.mark.parametrize("bgr", [(235, 235, 235), (40, 35, 190), (25, 25, 25)], ids=["white", "red", "black"])
@pytest.mark.parametrize("count", [0, 3])
def test_a_die_in_the_bowl_is_pointed_out(bgr, count):
    image, truth = rolled(FOUR[:count])
    x, y = max((sphere.centre for sphere in truth.spheres), default=(260, 360))
    reading = read(with_die(image, (x + 100, y), bgr=bgr), calibrated())
    assert troubles(reading) == [Trouble.FOREIGN] and not reading.sure
    left, top, width, height = reading.problems[0].box
    assert left < x + 100 < left + width and top < y < top + height


@pytest.mark.parametrize("diameter_mm", [16, 19, 25])
@pytest.mark.parametrize("equal", [1, 3])
def test_a_sphere_of_another_size_is_refused(diameter_mm, equal):
    image, _ = rolled([*FOUR[:equal], PaintedSphere("green", 1, diameter_mm=diameter_mm)])
    reading = read(image, calibrated())
    assert troubles(reading) == [Trouble.UNEQUAL] and not reading.sure


def test_a_moved_bowl_is_said_and_still_read():
    image, truth = rolled(FOUR, 1, replace(BOWL, centre_px=(400, 345)))
    reading = read(image, calibrated())
    assert troubles(reading) == [Trouble.MOVED] and touching(reading, truth) == touching(truth, truth)


@pytest.mark.parametrize("shift_mm", [(4, 0), (-2, 3)])
def test_a_nudged_bowl_is_followed_without_a_word(shift_mm):
    image, truth = rolled(FOUR, 1, replace(BOWL, centre_px=tuple(359.5 + BOWL.scale * np.array(shift_mm))))
    reading = read(image, calibrated())
    assert troubles(reading) == [] and touching(reading, truth) == touching(truth, truth)


def glazed(image):
    """With a ring light's image and a round, red and black motif on the bowl's floor, each as large as a sphere."""
    image = cv2.circle(image.copy(), (230, 360), 48, (255, 255, 255), 14, cv2.LINE_AA)
    cv2.circle(image, (480, 360), 52, (40, 35, 190), -1, cv2.LINE_AA)
    return cv2.ellipse(image, (480, 360), (52, 52), 0, 20, 150, (25, 25, 25), -1, cv2.LINE_AA)


def test_a_lamps_image_and_a_motif_are_neither_spheres_nor_in_the_way():
    image, truth = rolled(FOUR[:1])
    reading = read(glazed(image), BowlHints(empty_bowl(glazed(BOWL.draw())), count=1))
    assert troubles(reading) == [] and len(reading.spheres) == len(matched(reading, truth)) == 1


def test_a_lone_sphere_amid_a_ring_lights_image_is_not_the_empty_bowl():
    sphere = PaintedSphere("grey", 1, rgb=(150, 150, 155), patches=0)
    lying = [replace(BOWL.roll([sphere], 0)[0], x_mm=0, y_mm=0)]
    empty, image = (cv2.circle(BOWL.draw(each), (360, 360), 75, (255, 255, 255), 40) for each in ((), lying))
    assert len(read(image, BowlHints(empty_bowl(empty), count=1)).spheres) == 1


def test_spare_spheres_beside_the_bowl_are_not_counted():
    image, truth = rolled(FOUR[:2], 1, BESIDE_THE_TRAY)
    image[150:650, 100:600] = rolled(FOUR, 2, BESIDE_THE_TRAY)[0][150:650, 930:1430]
    reading = read(image, calibrated(BESIDE_THE_TRAY))
    assert troubles(reading) == [] and len(reading.spheres) == len(matched(reading, truth)) == 2


def test_a_reading_that_cannot_be_played_still_holds_its_best_guess():
    image, truth = rolled(FOUR[:3])
    x, y = max(sphere.centre for sphere in truth.spheres)
    for reading in (read(with_die(image, (x + 100, y)), calibrated()), read(image, replace(calibrated(), count=4))):
        assert not reading.playable and touching(reading, truth) == touching(truth, truth)


def test_spheres_that_do_not_touch_are_not_a_tie():
    lying = [replace(one, x_mm=x, y_mm=0) for one, x in zip(BOWL.roll(FOUR[:2], 1), (-16, 16), strict=True)]
    assert troubles(read(BOWL.draw(lying), calibrated())) == [Trouble.APART]


def test_a_little_softness_is_read_and_a_blur_is_refused():
    image, _ = rolled(FOUR, 1)
    assert troubles(read(cv2.GaussianBlur(image, (0, 0), 1.2), calibrated())) == []
    assert troubles(read(cv2.GaussianBlur(image, (0, 0), 4), calibrated()))[-1] in (Trouble.BLURRED, Trouble.EMPTY)


def test_a_coloured_light_is_refused():
    image, _ = rolled(FOUR, 1)
    reading = read((image * np.array([0.45, 0.7, 1.0])).astype(np.uint8), knowing(FOUR))
    assert Trouble.LIGHT in troubles(reading) and not reading.sure


@pytest.mark.parametrize("shape", [(1, 1), (70, 2000), (300, 300)])
@pytest.mark.parametrize("noise", [0, 255])
def test_a_picture_of_nothing_is_never_sure(shape, noise):
    image = np.random.default_rng(0).integers(0, noise + 1, (*shape, 3), dtype=np.uint8)
    for hints in (BowlHints(), knowing(FOUR)):
        reading = read(image, hints)
        assert not reading.playable and not reading.to_json()["sure"]
