"""What extra dice can mean."""

from collections import Counter
from random import Random

import pytest

from station import games
from tests.support.rolls import ALL_CHECKS, some_params
from vision.pieces import FACES


def check_of(typed):
    game, check, *params = typed.split()
    return games.find_check(game, check), dict(param.split("=", 1) for param in params)


@pytest.mark.parametrize(
    ("typed", "kinds", "labels"),
    [
        ("d20 test", "d20", []),
        ("d20 test", "d20 d20", ["Advantage", "Disadvantage"]),
        ("d20 test", "d20 d20 d20", []),
        ("d20 test", "d6 d6", []),
        ("d20 test mode=advantage", "d20 d20 d20", []),
        ("d20 test mode=advantage", "d20 d4", ["Add the d4", "Take away the d4"]),
        ("d20 test", "d20 d%", []),
        ("d20 attack damage=2d6+3", "d20 d6 d6", ["Damage dice"]),
        ("d20 attack damage=1d4+3", "d20 d4", ["Damage dice"]),
        ("d20 attack damage=any", "d20 d4 d8", ["Damage dice"]),
        ("d20 attack damage=2d6+3", "d20 d6", ["Damage dice", "Add the d6", "Take away the d6"]),
        ("d20 attack damage=1d8+3", "d20 d20 d8", ["Advantage", "Disadvantage"]),
        ("d20 attack damage=1d8+3", "d20 d8 d4", ["Add the d4", "Take away the d4", "Extra damage"]),
        ("d20 damage notation=1d8+3", "d8 d8", ["Critical hit", "Add the d8", "Take away the d8"]),
        ("dice roll notation=1d20+5", "d20 d20", ["Advantage", "Disadvantage"]),
        ("dice roll notation=2d20kh+5", "d20 d20 d20", []),
        ("dice roll notation=3d6", "d6 d6 d6 d6", []),
        ("dice roll notation=any", "d20 d20", []),
        ("percentile skill skill=50", "d% d% d10", ["Bonus die", "Penalty die"]),
        ("percentile skill skill=50 bonus=-1", "d% d% d% d10", ["Two penalty dice"]),
        ("percentile skill skill=50", "d% d10 d6", []),
        ("savage trait die=8 wild=no", "d8 d6", ["Wild die", "Add the d6", "Take away the d6"]),
        ("savage trait die=8", "d8 d6 d4", ["Add the d4", "Take away the d4"]),
    ],
)
def test_the_answers_that_are_offered(typed, kinds, labels):
    assert [each.label for each in games.meanings(*check_of(typed), kinds.split())] == labels


def test_a_second_d20_and_a_d4_are_settled_by_one_answer():
    found = {each.label: each.params for each in games.meanings(*check_of("d20 test bonus=1"), ["d20", "d4", "d20"])}
    assert len(found) == 4
    assert found["Disadvantage, take away the d4"] == {"mode": "disadvantage", "bonus": "1-1d4"}


@pytest.mark.parametrize(
    ("typed", "changed"),
    [
        ("d20 attack mode=disadvantage", {"mode": "normal"}),
        ("percentile skill skill=50 bonus=-2", {"bonus": -1}),
        ("d20 attack damage=1d20", {"mode": "advantage"}),
        ("dice roll notation=d4+D20ro1crit>=19+5#d20", {"notation": "d4+2d20ro1kh1crit>=19+5#d20"}),
        ("percentile skill skill=50", {"bonus": 1}),
        ("d20 damage notation=1d8", None),
        ("pbta move", None),
    ],
)
def test_advantage_set_beforehand(typed, changed):
    check, params = check_of(typed)
    assert games.with_advantage(check, params, "advantage") == (changed and params | changed)


@pytest.mark.parametrize("check", [check for check in ALL_CHECKS if check.meanings], ids=lambda check: check.name)
def test_every_meaning_finds_a_place_for_every_die(check):
    random, offered = Random(3), 0
    for _ in range(150):
        params = some_params(check, random)
        asked = games.resolve(check.game, check.name, params).needs.by_kind
        kinds = [*asked.elements(), *random.choices([*FACES, *asked, *asked], k=random.randint(1, 2))]
        found = games.meanings(check, params, kinds)
        assert len({each.name for each in found}) == len({each.label for each in found}) == len(found)
        for meaning in found:
            need = games.resolve(check.game, check.name, params | meaning.params).needs
            lacking = need.by_kind + Counter(meaning.kept) - Counter(kinds)
            assert need.by_kind + Counter(meaning.kept) >= Counter(kinds)
            assert not lacking or params["critical"]  # which doubles a die that is added
        offered += len(found)
    assert offered
