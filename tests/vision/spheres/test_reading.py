"""Owners, orientations and the paint at hidden contacts."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.support.bowls import BOWL, calibrated, knowing, matched, rolled, sides_of, sides_right, spheres_of
from vision.scenes.bowls.paint import PaintedSphere
from vision.spheres.marks import mark_bowl
from vision.spheres.reader import BowlReader
from vision.spheres.values import PAINTS, Trouble, certainly

SIX = spheres_of("orange", "white", each=3)
read = BowlReader().read


def owners_right(reading, truth):
    index = matched(reading, truth)
    return [reading.spheres[i].owner for i in sorted(index, key=index.get)] == [s.owner for s in truth.spheres]


@pytest.mark.parametrize(("taught", "least_share"), [(True, 0.95), (False, 0.68)], ids=["taught", "untaught"])
def test_contacts_are_read_and_no_wrong_winner_is_sure(taught, least_share):
    counts = np.zeros(2)
    for seed in range(8):
        bowl = replace(BOWL, ring_light=bool(seed % 2))
        image, truth = rolled(SIX[: 3 + seed % 4], seed, bowl)
        reading = read(image, knowing(SIX, bowl) if taught else calibrated(bowl))
        counts += sides_right(reading, truth)
        assert not reading.sure or reading.verdict().winner == truth.verdict().winner
        assert owners_right(reading, truth) or not taught
    assert counts[0] / counts[1] >= least_share


def test_each_taught_sphere_is_told_from_its_owners_others():
    image, truth = rolled(SIX, 3)
    reading = read(image, knowing(SIX))
    names = {j: reading.spheres[i].taught for i, j in matched(reading, truth).items()}
    assert names == {j: f"{sphere.owner}-{sphere.seed}" for j, sphere in enumerate(SIX)}


@pytest.mark.parametrize("owners", [("yellow", "green", "purple"), ("blue", "light blue", "pink")])
def test_untaught_owners_go_by_their_colours(owners):
    image, truth = rolled(spheres_of(*owners, patches=2), 1)
    assert owners_right(read(image, calibrated()), truth)


def test_a_sphere_that_was_not_taught_is_read_beside_those_that_were():
    image, truth = rolled([*SIX[:2], PaintedSphere("blue", 1, patches=3)], 1)
    reading = read(image, knowing(SIX))
    assert owners_right(reading, truth) and reading.playable
    assert [(p.trouble, "A blue sphere" in p.message) for p in reading.problems] == [(Trouble.UNTAUGHT, True)]


def test_a_repainted_sphere_is_not_looked_up_on_anothers_map():
    for seed in range(3):
        image, _ = rolled([SIX[1], PaintedSphere("orange", 20 + seed, patches=6)], seed)
        assert {sphere.taught for sphere in read(image, knowing(SIX)).spheres} == {"white-1", None}


@pytest.mark.parametrize("gain", [(0.7, 0.7, 0.7), (0.85, 0.95, 1.03)], ids=["dimmer", "warmer"])
def test_the_light_may_shift_after_teaching(gain):
    image, truth = rolled(SIX[:4], 2)
    before, after = (read(each, knowing(SIX)) for each in (image, cv2.transform(image, np.diag(gain))))
    assert after.problems == () and owners_right(after, truth)
    assert sides_of(after, truth) == sides_of(before, truth)


def test_a_profile_serves_the_same_view_at_another_resolution():
    image, truth = rolled(SIX[:4], 2, replace(BOWL, size_px=(1080, 1080)))
    reading = read(image, knowing(SIX))
    assert reading.problems == () and owners_right(reading, truth)
    assert reading.verdict().winner == truth.verdict().winner


def test_marks_tell_the_paints_and_the_winner_apart_without_colour():
    image, truth = rolled(SIX[:2])
    (contact,) = truth.contacts
    outlines = set()
    for one in PAINTS:
        for other in PAINTS:
            reading = replace(truth, pairs=(replace(contact, a_chances=certainly(one), b_chances=certainly(other)),))
            grey = cv2.cvtColor(mark_bowl(np.full_like(image, 128), reading), cv2.COLOR_BGR2GRAY)
            outlines.add(cv2.Canny(grey, 40, 80).tobytes())
    assert len(outlines) == 9
