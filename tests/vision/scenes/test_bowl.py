"""The drawn bowl's truth must be right, since every other bowl test leans on it."""

import math
from itertools import combinations

import numpy as np
import pytest

from tests.support.bowls import BOWL, rolled, spheres_of
from vision.scenes.bowls.demo import taught_as_drawn
from vision.scenes.bowls.paint import PaintedSphere


@pytest.mark.parametrize("count", [2, 5, 12])
def test_spheres_come_to_rest_touching_and_never_overlap(count):
    truth = BOWL.truth(BOWL.roll(spheres_of("yellow", "blue", each=6)[:count], seed=count))
    contacts = {(contact.a, contact.b) for contact in truth.contacts}
    assert {index for pair in contacts for index in pair} == set(range(count))
    for (a, one), (b, other) in combinations(enumerate(truth.spheres), 2):
        gap_px = math.dist(one.centre, other.centre) - one.radius - other.radius
        assert abs(gap_px) < 0.5 if (a, b) in contacts else gap_px > 1


def test_the_paint_drawn_beside_a_contact_is_mostly_the_paint_at_it():
    agree = []
    for seed in range(4):
        image, truth = rolled(spheres_of("green", "blue"), seed)
        for contact in truth.contacts:
            for index, paint in ((contact.a, contact.a_colour), (contact.b, contact.b_colour)):
                x, y = np.round(0.9 * np.array(contact.point) + 0.1 * np.array(truth.spheres[index].centre))
                blue, green, red = image[int(y), int(x)].tolist()
                seen = "red" if red > 1.5 * max(green, blue) else "neutral" if max(green, blue) > 1.3 * red else "black"
                agree.append(seen == paint)
    assert 0.6 < np.mean(agree) < 1


def test_a_seed_gives_one_picture():
    spheres = spheres_of("yellow", "blue")
    assert np.array_equal(rolled(spheres, 1)[0], rolled(spheres, 1)[0])
    assert not np.array_equal(rolled(spheres, 1)[0], rolled(spheres, 2)[0])


def test_shares_agree_on_the_texture_and_on_the_atlas():
    sphere = PaintedSphere("pink", 4)
    assert taught_as_drawn(sphere).shares == pytest.approx(sphere.shares, abs=0.005)
    assert PaintedSphere("pink", 4, patches=0).shares == pytest.approx((1, 0, 0))
