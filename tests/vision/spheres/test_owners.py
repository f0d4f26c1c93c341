"""Whose each untaught sphere is, from bases as the labeller might report them."""

import numpy as np
import pytest

from vision.scenes.bowls.paint import linear_bgr
from vision.spheres.maps.identifying import identify
from vision.spheres.paint.labelling import Paints
from vision.spheres.paint.owners import UNKNOWN, find_owners

WHITE, CREAM, BLUE = (228, 230, 232), (236, 226, 200), (50, 100, 200)


def seen(rgb, error=0.03, clear_odds=-6.0):
    return Paints(None, None, np.array([linear_bgr(rgb)] * 3), error, 9.0, clear_odds)


def identities(*paints):
    return identify(list(paints), find_owners(list(paints), ()), chart_of=None)


def likeliest(*paints):
    return [(owner.name, one.owners[owner]) for one in identities(*paints) for owner in list(one.owners)[:1]]


def test_two_pale_owners_keep_their_names_whichever_shows_more_plainly():
    one, other = (likeliest(seen(WHITE, a), seen(CREAM, b)) for a, b in ((0.02, 0.04), (0.04, 0.02)))
    assert [name for name, _ in one] == [name for name, _ in other] and one[0][0] == "white" != one[1][0]


def test_a_sphere_that_hides_its_base_is_the_other_sides():
    assert [name for name, _ in likeliest(seen(WHITE), seen(WHITE, error=0.25))] == ["white", UNKNOWN]


def test_among_both_sides_it_is_in_doubt():
    *_, (_, chance) = likeliest(seen(WHITE), seen(BLUE), seen((150, 160, 200), error=0.25))
    assert chance < 0.8


def test_a_bowl_of_one_colour_is_in_doubt():
    assert all(name == "blue" and chance < 0.86 for name, chance in likeliest(seen(BLUE), seen(BLUE)))


def test_clear_glass_goes_with_clear_glass_and_its_paint_is_never_sure():
    milky, green, dark = identities(seen(WHITE), seen((150, 235, 190), 0.1, 5.0), seen((190, 180, 180), 0.27, 3.0))
    assert next(iter(dark.owners)) is next(iter(green.owners))
    contact, red = [(np.array([1.0, 0, 0]), 1.0)], np.array([[0.0, 1, 0]])
    assert milky.paints_at(contact, None, lambda: red) == pytest.approx(red, abs=0.01)
    assert dark.paints_at(contact, None, lambda: red).max() < 0.75
