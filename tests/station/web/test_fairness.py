import random
from collections import Counter

import pytest

from station.web.fairness import chi_squared_p, judge, wilson_interval


@pytest.mark.parametrize(
    ("statistic", "degrees", "p"),
    [(3.841, 1, 0.05), (7.815, 3, 0.05), (15.086, 5, 0.01), (18.307, 10, 0.05), (43.820, 19, 0.001), (0, 5, 1)],
)
def test_p_matches_the_printed_tables(statistic, degrees, p):
    assert chi_squared_p(statistic, degrees) == pytest.approx(p, rel=2e-3)


def test_wilson_intervals():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


def test_it_says_when_there_are_too_few_however_uneven_they_look():
    report = judge("d20", {20: 99})
    assert (report["verdict"], report["needed"], report["p"]) == ("too few", 100, None)
    assert judge("d20", {20: 100})["verdict"] == "uneven"


def test_a_worked_example_counts_faces_that_never_came_up():
    report = judge("d6", {1: 5, 2: 8, 3: 9, 4: 8, 5: 30})
    assert [face["count"] for face in report["faces"]] == [5, 8, 9, 8, 30, 0]
    assert report["chi_squared"] == pytest.approx((25 + 4 + 1 + 4 + 400 + 100) / 10)


def test_fair_dice_are_seldom_accused_and_loaded_ones_are_caught():
    chance = random.Random(1)

    def accused(weights):
        throws = (Counter(chance.choices(range(1, 7), weights, k=300)) for _ in range(300))
        return sum(judge("d6", counts)["verdict"] == "uneven" for counts in throws)

    assert accused([1] * 6) <= 9
    assert accused([1, 1, 1, 1, 1, 2.5]) >= 290
