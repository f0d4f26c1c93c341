"""The edges of the seven widely played dice systems. Their odds are checked in test_odds.py."""

import json
from pathlib import Path

import pytest

from station.games import RuleError, correct, find_check, odds, resolve
from station.games.upgrades import params_of_old_roll

SHARED = Path(__file__).parents[4] / "shared"


def play(typed, *answers):
    game, check, *params = typed.split()
    return resolve(game, check, dict(param.split("=", 1) for param in params), answers)


@pytest.mark.parametrize(
    ("typed", "answers", "expected"),
    [
        ("d20 test target=25", [[20]], {"success": False}),
        ("d20 test modifier=9 target=10", [[1]], {"success": True}),
        ("d20 test modifier=9", [[12]], {"total": 21, "success": None}),
        ("d20 test target=15 bonus=1d4 mode=advantage", [[3, 12, 3]], {"total": 15, "natural": 12, "success": True}),
        ("d20 test bonus=-1d4+1", [[12, 3]], {"total": 10}),
        ("d20 attack modifier=5", [[12]], {"total": 17, "hit": None, "critical": False}),
        ("d20 attack crit_on=19", [[19]], {"hit": True, "critical": True}),
        ("d20 damage notation=2d8kh1+3 critical=1", [[8, 7, 6, 5]], {"total": 17}),
        ("d20 damage notation=1d4[fire]-5[fire]+1d6[cold]", [[1, 5]], {"total": 5}),
        ("d20 damage notation=(1d4-5)[fire]+1d6[cold]-2", [[1, 5]], {"total": 3}),
        ("d20 damage notation=1d4[fire]-5[Fire]+1d6[cold] critical=1", [[4, 3, 1, 1]], {"total": 4}),
        ("savage trait die=8 bonus=1d6!", [[8, 2, 6], [1, 3]], {"total": 18}),
        ("wargame attack attacks=2d6+1 hit=4 wound=4", [[1, 1], [4, 5, 1], [6, 1]], {"hits": 2, "unsaved": 1}),
        ("wargame attack attacks=3 hit=4 wound=4 reroll_hits=ones", [[1, 3, 4], [1], [4]], {"hits": 1, "wounds": 1}),
        ("wargame attack attacks=2 hit=4 wound=4 reroll_wounds=failed", [[4, 4], [3, 1], [4, 3]], {"wounds": 1}),
        ("wargame attack attacks=2 hit=4 wound=4 sustained=2", [[6, 4], [4, 4, 4, 1]], {"hits": 4, "wounds": 3}),
        ("wargame attack attacks=2 hit=4 wound=4 sustained=1 lethal=1", [[6, 1], [1]], {"hits": 2, "wounds": 1}),
        ("d20 attack modifier=30", [[1]], {"hit": False, "critical": False}),
        ("d20 attack target=40 crit_on=19", [[19]], {"hit": True, "critical": True}),
        ("d20 attack target=10 mode=disadvantage", [[20, 10]], {"natural": 10, "hit": True, "critical": False}),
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
        ("d20 death-save failures=3", "is dead"),
        ("d20 test bonus=any", "bonus needs the dice to be named"),
        ("wargame attack attacks=101 hit=2 wound=2", "from 0 to 100"),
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
    assert play("d20 attack target=10 damage=d8+3", [9]).outcome.then is None
    assert play("d20 attack damage=d8+3", [9]).outcome.then.optional
    assert play("d20 attack damage=d8+3", [20]).outcome.then.params == {"notation": "d8+3", "critical": True}


def test_each_stage_of_a_volley_marks_its_hits_before_the_roll_ends():
    dice = play("wargame attack attacks=3 hit=4 wound=5 reroll_hits=ones", [1, 3, 4], [6]).dice_to_json()
    assert [(die["stage"], die["counted"]) for die in dice] == [
        *[("To hit on 4+", False)] * 2,
        ("To hit on 4+", True),
        ("Re-rolled to hit on 4+", True),
    ]


def test_a_correction_never_takes_a_re_rolled_die_for_a_wound_die():
    params = {"attacks": 1, "hit": 4, "wound": 4, "reroll_hits": "ones"}
    assert correct("wargame", "attack", params, [[5], [2]], [[1], [2]]).needs.prompt() == "Throw one d6 to wound on 4+"


@pytest.mark.parametrize(
    ("check", "params", "answers", "outcome"),
    [
        ("test", {"modifier": 2}, [[8]], {"total": 10, "natural": 8, "success": True}),
        ("attack", {}, [[9]], {"total": 9, "natural": 9, "hit": False, "critical": False}),
        ("damage", {"notation": "2d8kh1+3", "critical": True}, [[8, 7, 6, 5]], {"total": 11}),
        ("damage", {"notation": "1d4[fire]-5[fire]+1d6[cold]"}, [[1, 5]], {"total": 1}),
    ],
)
def test_a_roll_of_the_last_release_runs_to_the_result_that_it_had(check, params, answers, outcome):
    assert resolve("d20", check, params_of_old_roll("d20", check, params), answers).outcome.values == outcome


def test_a_modifier_and_a_pass_mark_go_where_the_check_says():
    assert find_check("d20", "test").with_pass_mark({"Modifier": "2"}, 15) == {"modifier": 2, "target": 15}
    assert find_check("hits", "test").with_pass_mark({"dice": 5}, 3) == {"dice": 5, "threshold": 3}
    notation = find_check("dice", "roll")
    assert notation.with_pass_mark({"notation": "d20 vs 5 # Hide"}, 15) == {"notation": "d20 vs 15 # Hide"}
    assert notation.with_modifier({"notation": "d20 vs 5"}, -1) == {"notation": "d20-1 vs 5"}
    with pytest.raises(RuleError, match="takes no modifier"):
        find_check("percentile", "skill").with_modifier({"skill": 50}, 2)
    with pytest.raises(RuleError, match="takes no pass mark"):
        find_check("percentile", "skill").with_pass_mark({"skill": 50}, 2)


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
