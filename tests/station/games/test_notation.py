from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from station.games import ANY_DICE, RuleError, resolve
from tests.support.rolls import some_answer


def roll(notation, *answers):
    return resolve("dice", "roll", {"notation": notation}, answers)


def kinds(*dice):
    return [{"kind": kind, "value": value} for kind, value in dice]


@pytest.mark.parametrize(
    ("notation", "answers", "total"),
    [
        ("d20", [[17]], 17),
        (" 2 D 20 K H + 5 ", [[7, 16]], 21),
        ("2d20kh1+5", [[16, 16]], 21),
        ("2d20kl", [[7, 16]], 7),
        ("4d6dl", [[3, 1, 6, 1]], 10),
        ("4d6dh2", [[3, 1, 6, 1]], 2),
        ("4d6dhdl", [[3, 1, 6, 2]], 5),
        ("2d6kh5", [[3, 1]], 4),
        ("2d6dl5", [[3, 1]], 0),
        ("1d6!", [[6], [6], [2]], 14),
        ("3d6x", [[6, 6, 1], [6, 2], [3]], 24),
        ("2d10x>=9", [[9, 3], [0], [1]], 23),
        ("2d6!kh2", [[6, 1], [4]], 10),
        ("2d6kl!", [[6, 1]], 1),
        ("2d6ro1", [[1, 4], [1]], 5),
        ("2d6RO<=2", [[1, 2], [5, 2]], 7),
        ("2d6rr", [[1, 4], [1], [3]], 7),
        ("2d6rr<3", [[2, 3], [6]], 9),
        ("5d10cs>=7", [[7, 6, 10, 1, 8]], 3),
        ("3d6cs>4", [[4, 5, 6]], 2),
        ("3d6cs<4", [[4, 3, 6]], 1),
        ("3d6cs<=4", [[4, 3, 6]], 2),
        ("3d6cs=6+1", [[6, 3, 6]], 3),
        ("2d10!cs>=8", [[10, 3], [8]], 2),
        ("4dF+1", [[1, 2, 4, 5]], 0),
        ("d%", [kinds(("d10", 3), ("d%", 0))], 3),
        ("1d100", [[0, 0]], 100),
        ("d100+d10", [[20, 4, 0]], 34),
        ("d20+2d6", [kinds(("d6", 2), ("d20", 11), ("d6", 5))], 18),
        ("d6-d6", [[2, 5]], -3),
        ("d6!+d8!", [[6, 8], [2, 8], [1]], 25),
        ("2+d6*3", [[4]], 14),
        ("(2+d6)*3", [[4]], 18),
        ("d8/2*2", [[7]], 6),
        ("-d8/2", [[7]], -4),
        ("d6 × 2 − −1", [[4]], 9),
        ("0d6+3", [], 3),
        ("(" * 20 + "d4" + ")" * 20, [[2]], 2),
        ("100d4", [[2] * 100], 200),
        ("+".join("1" * 100), [], 100),
    ],
)
def test_total(notation, answers, total):
    assert roll(notation, *answers).outcome.values == {"total": total}


@pytest.mark.parametrize(
    ("notation", "complaint"),
    [
        ("2d6r1", "ro1 to re-throw once, or rr1"),
        ("5d10>7", "cs>=7 or cs>7"),
        ("5d10>=7", "write cs>=7"),
        ("4d6k3", "kh3 or kl3"),
        ("4d6d1", "dl1"),
        ("2d6ro<3", "ro<=3 or ro<=2"),
        ("2d6!>4", "!>=4 or !>=5"),
        ("3d6!!", "not supported"),
        ("3d6x10", "write *10"),
        ("d6rr<=6", "never end"),
        ("d6x>=1", "never end"),
        ("d7", "no d7"),
        ("1 2d6", "side by side"),
        ("d6/(2-2)", "divides by zero"),
        ("2d6+", "but it ends there"),
        ("(2d6", "closing bracket"),
        ("2d6 fire", "not 'fire'"),
        ("2d6cs", "a comparison"),
        (" ", "notation must be text"),
        ("1+" * 100 + "1", "the limit is 200"),
        ("(" * 21 + "d4" + ")" * 21, "over 20 deep"),
        ("60d6+41d8", "101 dice"),
        ("999999999*999999999", "smaller numbers"),
    ],
)
def test_refusal_offers_the_remedy(notation, complaint):
    with pytest.raises(RuleError) as refusal:
        roll(notation)
    assert complaint in str(refusal.value)


def test_it_says_back_what_it_understood_and_marks_the_dropped_die():
    assert roll("2d20kh+5").needs.prompt() == "Throw two d20 (keeping the highest, plus 5)"
    assert roll("4dF").needs.prompt() == "Throw four d6 for four Fate dice (d6)"
    assert roll("3d6").needs.prompt() == "Throw three d6"
    reply = roll("2d20kh+5", [7, 16]).to_json()
    assert reply["working"] == ["Two d20, keeping the highest, plus 5", "2d20: 7 (dropped), 16 → 16", "16 + 5 = 21"]
    assert [die["counted"] for die in reply["dice"]] == [False, True]


def test_a_mixed_round_is_one_throw():
    needs = roll("d%+2d6").needs.to_json()
    assert [(group["kind"], group["count"]) for group in needs["dice"]] == [("d%", 1), ("d10", 1), ("d6", 2)]
    assert (needs["count"], needs["kind"]) == (4, None)


@pytest.mark.parametrize(
    ("notation", "ordered"),
    [("d6+2d6", False), ("d6-d8", False), ("d6-(1-d6)", False), ("d6-d6", True), ("2*d6+d6", True), ("2d%", True)],
)
def test_it_says_when_the_order_of_like_dice_matters(notation, ordered):
    assert roll(notation).needs.ordered is ordered


@pytest.mark.parametrize("notation", ["d100", ANY_DICE])
def test_the_hundred_percentile_pairs_give_1_to_100_once_each(notation):
    pairs = product(range(0, 100, 10), range(10))
    totals = {(t, u): roll(notation, kinds(("d%", t), ("d10", u))).outcome.values["total"] for t, u in pairs}
    assert sorted(totals.values()) == list(range(1, 101))
    assert [totals[0, 0], totals[0, 3], totals[10, 0], totals[90, 0]] == [100, 3, 10, 90]


@pytest.mark.parametrize(
    ("dice", "total"),
    [
        ([4, 1, 3, 1, 2], 11),
        (kinds(("d10", 0)), 10),
        (kinds(("d10", 10), ("d10", 4)), 14),
        (kinds(("d%", 30)), 30),
        (kinds(("d10", 10), ("d20", 17), ("d%", 30), ("d10", 10)), 57),
    ],
)
def test_any_dice_are_totalled(dice, total):
    assert roll(ANY_DICE, dice).outcome.values == {"total": total}


PIECES = "d d d6 2d10 d% dF 0 1 2 6 20 100 + - * / ( ) kh kl dh dl ! x ro rr r k cs > < = >= ² ٣".split()  # noqa: SIM905


@settings(max_examples=1500, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map(lambda tail: "2d6" + "".join(tail)) | st.text(), st.integers())
def test_no_notation_raises_anything_but_a_rule_error(notation, seed):
    random = Random(seed)
    try:
        state = roll(notation)
        while state.needs and len(state.answers) < 30:
            assert state.needs.to_json()["prompt"]
            state = roll(notation, *state.answers, some_answer(state.needs, random))
        assert state.needs or isinstance(state.outcome.values["total"], int)
    except RuleError as error:
        assert "\n" not in str(error)
