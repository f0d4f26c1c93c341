import random
from collections import Counter

import pytest

from station.web.fairness import judge


def test_p_and_the_intervals_match_the_printed_tables():
    report = judge("dF", {-1: 81, 0: 182})
    assert report["faces"][0]["interval"] == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert judge("d4", {1: 20})["faces"][1]["interval"] == pytest.approx((0, 0.1611), abs=1e-4)
    report = judge("d4", {1: 37, 2: 19, 3: 24, 4: 20})  # 7.815 is the 5% point for three degrees, and 9.348 the 2.5%
    assert report["chi_squared"] == pytest.approx(8.24) and 0.025 < report["p"] < 0.05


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
