"""The edges of the seven widely played dice systems. Their odds are checked in test_odds.py."""

import json
from pathlib import Path

import pytest

from station.games import RuleError, odds, resolve

SHARED = Path(__file__).parents[4] / "shared"


def play(typed, *answers):
    game, check, *params = typed.split()
    return resolve(game, check, dict(param.split("=", 1) for param in params), answers)


@pytest.mark.parametrize(
    ("typed", "answers", "expected"),
    [
        ("d20 test target=25", [[20]], {"success": False}),
        ("d20 test modifier=9", [[1]], {"success": True}),
        ("d20 attack modifier=30", [[1]], {"hit": False, "critical": False}),
        ("d20 attack target=40 crit_on=19", [[19]], {"hit": True, "critical": True}),
        ("d20 attack mode=disadvantage", [[20, 10]], {"natural": 10, "hit": True, "critical": False}),
        ("d20 damage notation=d8+d4[fire]+3 critical=1", [[8, 1, 2, 4]], {"total": 18}),
        ("d20 damage notation=d4-3", [[1]], {"total": 0}),
        ("d20 death-save successes=1 failures=2", [[1]], {"successes": 1, "failures": 3, "state": "dead"}),
        ("d20 death-save successes=1", [[1]], {"successes": 1, "failures": 2, "state": "dying"}),
        ("d20 death-save successes=2 failures=2", [[10]], {"successes": 0, "failures": 0, "state": "stable"}),
        ("d20 death-save successes=2 failures=2", [[20]], {"successes": 0, "failures": 0, "state": "awake"}),
        ("percentile skill skill=0", [[0, 1]], {"roll": 1, "level": "critical"}),
        ("percentile skill skill=120", [[0, 0]], {"roll": 100, "level": "fumble"}),
        ("percentile skill skill=49", [[90, 6]], {"level": "fumble"}),
        ("percentile skill skill=50", [[90, 9]], {"level": "failure"}),
        ("percentile skill skill=49", [[0, 9]], {"level": "extreme"}),
        ("percentile skill skill=49", [[10, 0]], {"level": "hard"}),
        ("percentile skill skill=49", [[20, 5]], {"level": "regular"}),
        ("percentile skill skill=50 bonus=1", [[0, 90, 0]], {"roll": 90}),
        ("percentile skill skill=50 bonus=-2", [[30, 0, 90, 0]], {"roll": 100}),
        ("forged action dice=0", [[6, 6]], {"result": "success"}),
        ("forged action dice=3", [[6, 1, 6]], {"result": "critical"}),
        ("forged resist dice=0", [[6, 6]], {"stress": 0}),
        ("forged resist dice=2", [[6, 6]], {"stress": -1}),
        ("pbta move modifier=-1", [[3, 4]], {"total": 6, "result": "miss"}),
        ("pbta move modifier=3", [[3, 4]], {"total": 10, "result": "strong"}),
        ("savage trait die=8 modifier=8", [[1, 1]], {"success": False, "raises": 0, "critical_failure": True}),
        ("savage trait die=8 modifier=3 wild=0", [[1]], {"success": True, "critical_failure": False}),
        ("savage trait die=4", [[4, 6], [1, 1]], {"total": 7, "raises": 0, "critical_failure": False}),
        ("savage trait die=d6", [[6, 6], [2, 6], [4]], {"total": 16, "raises": 3}),
        ("hits test dice=4", [[1, 1, 2, 3]], {"glitch": False}),
        ("hits test dice=3", [[1, 1, 5]], {"success": True, "glitch": True, "critical_glitch": False}),
        ("hits test dice=0", [], {"hits": 0, "success": False, "glitch": False}),
        ("wargame attack attacks=2 hit=4 wound=4 save=3", [[1, 3]], {"hits": 0, "wounds": 0, "unsaved": 0}),
        ("wargame attack attacks=2 hit=4 wound=4", [[4, 6], [4, 3]], {"hits": 2, "wounds": 1, "unsaved": 1}),
    ],
)
def test_outcome(typed, answers, expected):
    assert play(typed, *answers).outcome.values.items() >= expected.items()


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("d20 test mode=lucky", "normal, advantage or disadvantage"),
        ("d20 attack crit_on=21", "from 2 to 20"),
        ("d20 attack damage=d7", "no d7"),
        ("d20 attack damage=51d6", "on a critical, the damage needs 102 dice"),
        ("d20 damage notation=", "notation must be dice notation"),
        ("d20 damage notation=d8vs3", "only a total"),
        ("d20 death-save failures=3", "from 0 to 2"),
        ("percentile skill skill=50 bonus=3", "from -2 to 2"),
        ("savage trait die=7", "4, 6, 8, 10 or 12"),
        ("wargame attack attacks=1 hit=1 wound=2", "from 2 to 6"),
        ("wargame attack attacks=1 hit=2 wound=2 save=8", "from 2 to 7"),
    ],
)
def test_refusal(typed, complaint):
    with pytest.raises(RuleError, match=complaint):
        play(typed)


def test_a_chain_asks_for_exactly_the_next_dice():
    volley = "wargame attack attacks=3 hit=3 wound=4 save=5"
    needs = [play(volley, *[[3, 6, 2], [4, 1]][:thrown]).needs for thrown in range(3)]
    assert [(need.side, need.count) for need in needs] == [("a", 3), ("a", 2), ("b", 1)]
    assert play("savage trait die=8", [3, 6]).needs.prompt() == "Throw one d6 for the ace"
    assert play("d20 attack damage=d8+3", [9]).outcome.then is None
    assert play("d20 attack damage=d8+3", [20]).outcome.then.params == {"notation": "d8+3", "critical": True}


def test_odds_say_what_they_are_of():
    attack = odds("d20", "attack", {"modifier": 5, "target": 15})
    assert [attack["summary"], attack["also"][0]["summary"]] == ["55% to hit", "Critical hit: 5%"]
    assert odds("forged", "action", {"dice": 1})["summary"] == "Likeliest result: Failure, 50%"
    assert "_" not in odds("tooth-and-claw", "combat", {"dice": 2, "against": 2, "defence": "fight"})["name"]
    assert odds("dice", "roll", {"notation": "d20+5 vs 15"})["summary"] == "55% to succeed"


@pytest.mark.skipif(not SHARED.exists(), reason="the reference cases are not in the repository")
def test_the_reference_cases_and_formulas():
    for case in map(json.loads, (SHARED / "popular-cases.jsonl").read_text("utf-8").splitlines()):
        outcome = resolve(case["game"], case["check"], case["params"], case["answers"]).outcome
        assert outcome.values.items() >= case["expect"].items(), case
    refused = []
    for formula in (SHARED / "formulas.txt").read_text("utf-8").splitlines():
        try:
            resolve("dice", "roll", {"notation": formula})
        except RuleError:
            refused.append(formula)
    assert len(refused) <= 4, refused
