import json
from random import Random

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from station import games
from station.games import Dice, RuleError, correct, find_check, resolve
from tests.support.rolls import ALL_CHECKS, check_id, some_answer, some_params, some_roll

RED_AND_WHITE = [{"value": 5, "colour": "red"}, {"value": 2, "colour": "white"}]


def test_there_are_25_games_with_79_checks_besides_plain_dice():
    listed = [game for game in games.catalogue()["games"] if game["name"] != "dice"]
    assert (len(listed), sum(len(game["checks"]) for game in listed)) == (25, 79)
    assert all(game["author"] or "no connection" in game["about"] for game in listed)


@pytest.mark.parametrize("check", ALL_CHECKS, ids=check_id)
def test_a_check_keeps_to_its_declaration(check):
    schema = jsonschema.Draft202012Validator(json.loads(json.dumps(check.to_json()))["schema"])
    random = Random(check_id(check))
    for largest in [3, 8, 40] * 10:
        roll = some_roll(check, random, largest)
        reply = json.loads(json.dumps(roll.to_json()))
        schema.validate(roll.params)
        assert set(reply["outcome"]) == set(check.gives)
        assert set(check.odds_of) <= set(check.gives)
        assert reply["summary"] and "\n" not in reply["summary"]
        assert reply["working"] and all(reply["working"])
        assert all(need.count != 0 for need in roll.asked if isinstance(need, games.Throw))
        assert check.opposed or all(need.side == "a" for need in roll.asked)
        for at, need in enumerate(roll.asked):
            if isinstance(need, games.Throw) and need.then:
                assert next(later for later in roll.asked[at:] if later.side == "b") == need.then


def test_working_is_in_the_games_words_and_marks_the_dice_that_counted():
    reply = resolve("tooth-and-claw", "challenge", {"dice": 5}, [[1, 3, 1, 2, 6]]).to_json()
    assert reply["working"] == ["Run 1-2-3: three successes; the second 1 does not count"]
    assert [die["counted"] for die in reply["dice"]] == [True, True, False, True, False]


def test_a_rethrow_names_its_dice_and_the_opponents_throw():
    needs = resolve("fivefold", "opposed", {"dice": 3, "against": 2}, [[6, 1, 6]]).needs.to_json()
    assert (needs["side"], needs["count"], needs["kind"]) == ("a", 2, "d6")
    assert needs["again"] == [{"answer": 0, "position": 0}, {"answer": 0, "position": 2}]
    assert (needs["then"]["side"], needs["then"]["count"]) == ("b", 2)


def test_a_throw_in_parts_says_what_is_still_to_come():
    need = resolve("excelsior", "action", {"dice": 3, "mag": 1}).needs
    assert need.prompt() == "Throw three white d6 and one non-white d6"
    assert need.lacking(RED_AND_WHITE) == (Dice(2, "d6", "white"),)
    assert need.prompt(RED_AND_WHITE) == "Two more white d6"
    with pytest.raises(RuleError, match="one red die too many"):
        need.lacking(RED_AND_WHITE * 2)


def test_names_may_be_in_any_letter_case():
    roll = resolve("Tooth and Claw", "Combat", {"Dice": "1", "against": 0, "DEFENCE": "Fight", "learn-dice": 0}, [[1]])
    assert (roll.check.game, roll.outcome.values["wounds_b"]) == ("tooth-and-claw", 1)


def test_values_carry_on_to_the_next_roll():
    carried = resolve("foul-blood", "psyche", {"volcano": 1}, [RED_AND_WHITE]).carried
    assert find_check("foul-blood", "psyche").remembered(carried) == {"psyche": 9, "volcano": 2}
    assert find_check("foul-blood", "blood").remembered(carried) == {}


def test_a_carried_value_that_ends_the_game_is_not_offered_again():
    carried = resolve("daemons", "rebirth", {"strife": 0, "rung": "fiery"}, [[6, 6, 6, 6]]).carried
    assert carried == {"rung": "godhood"}
    assert find_check("daemons", "rebirth").remembered(carried) == {}


def test_experience_dice_are_offered_on_the_last_result_again_and_again():
    roll = resolve("scattershot", "action", {"rating": 10, "epic_threshold": 3}, [[6, 6]])
    assert find_check("scattershot", "experience").remembered(roll.carried) == {"mib": -2, "epic_threshold": 3}
    for die in (2, 3):
        offer = roll.to_json()["offers"][0]
        roll = resolve(offer["game"], offer["check"], offer["params"], [[die]])
    assert (roll.outcome.values["mib"], roll.outcome.values["result"]) == (3, "telling-blow")


ONE_EACH = ("fivefold", "opposed", {"dice": 1, "against": 1})


def test_a_correction_drops_a_rethrow_but_keeps_the_opponents_throw():
    roll = correct(*ONE_EACH, [[2], [5], [4]], previous=[[6], [5], [4]])
    assert roll.answers == ([2], [4])
    assert [answer for _, answer in roll.dropped] == [[5]]


def test_a_correction_reopens_the_roll_without_taking_the_opponents_dice():
    roll = correct(*ONE_EACH, [[6], [5]], previous=[[2], [5]])
    assert (roll.status, roll.answers, roll.needs.side) == ("waiting", ([6],), "a")
    assert [(need.side, answer) for need, answer in roll.dropped] == [("b", [5])]


def test_a_correction_that_is_a_whole_roll_is_taken_as_given():
    assert correct(*ONE_EACH, [[2], [5]], previous=[[6], [5], [4]]).outcome.values["successes_b"] == 1


@pytest.mark.parametrize("answers", [[[7], [5]], [["x"], [5]], [[2], [5, 5]], [[2], [5], [1]], "2 5"])
def test_a_changed_answer_must_fit(answers):
    with pytest.raises(RuleError):
        correct(*ONE_EACH, answers, previous=[[2], [5]])


def test_a_bare_number_corrects_a_die_and_keeps_its_kind_and_colour():
    free_throw, was = ("dice", "roll", {"notation": "any"}), [[{"value": 7, "kind": "d10", "colour": "red"}]]
    assert correct(*free_throw, [[9]], was).answers == ([{"value": 9, "kind": "d10", "colour": "red"}],)
    with pytest.raises(RuleError, match="a d10 cannot show 11"):
        correct(*free_throw, [[11]], was)


WORDS = st.sampled_from("value kind colour spheres contacts owner a b a_colour d6 d% red white raise bank 1".split())  # noqa: SIM905
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 11) | st.integers() | st.floats() | st.text(max_size=3) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


def spoiled(value, junk, random):
    """The same value with one part of it, at any depth, replaced."""
    if not isinstance(value, list | dict) or not value or random.random() < 0.15:
        return junk
    copy = value.copy()
    key = random.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    copy[key] = spoiled(copy[key], junk, random)
    return copy


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(JUNK, st.integers())
def test_no_parameters_or_answers_raise_anything_but_a_rule_error(junk, seed):
    random = Random(seed)
    for check in ALL_CHECKS:
        roll = some_roll(check, random, largest=3)
        answers = list(roll.answers)
        attempts = [
            (resolve, spoiled(roll.params, junk, random), answers),
            (resolve, roll.params, spoiled(answers, junk, random)),
            (correct, roll.params, spoiled(answers, junk, random), answers),
            (resolve, some_params(check, random, 2), answers),
        ]
        for function, *arguments in attempts:
            try:
                assert json.dumps(function(check.game, check.name, *arguments).to_json())
            except RuleError as error:
                assert "\n" not in str(error) and len(str(error)) < 400


@pytest.mark.parametrize("check", ALL_CHECKS, ids=check_id)
def test_any_legal_correction_is_accepted_and_can_be_stored(check):
    random = Random(check_id(check))
    for _ in range(20):
        roll = some_roll(check, random, largest=3)
        answers = list(roll.answers)
        if answers:
            at = random.randrange(len(answers))
            answers[at] = some_answer(roll.asked[at], random)
        corrected = correct(check.game, check.name, roll.params, answers, roll.answers)
        assert len(corrected.answers) + len(corrected.dropped) == len(answers)
        assert resolve(check.game, check.name, roll.params, corrected.answers).to_json() == corrected.to_json()
