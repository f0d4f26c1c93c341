from fractions import Fraction
from itertools import product
from random import Random

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from station.games import ANY_DICE, RuleError, odds, resolve
from station.games.dice.notation import parse, with_modifier
from station.games.dice.terms import dice_terms
from station.games.engine.odds import by_playing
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
        ("1d20 + 5 # 2 3 [vs 9] d6", [[12]], 17),
        ("2d6[Fire #1 2]+3[STR]#", [[2, 5]], 10),
        ("(1+2)d8", [[1, 2, 8]], 11),
        ("(floor(3/2))d8 + floor(7/2)d4", [[8, 1, 2, 3]], 14),
        ("(3-3)d6", [], 0),
        ("floor((3/2*2)d4/3*3)", [[1, 1]], 2),
        ("ceil(1d4/2)", [[1]], 1),
        ("floor(1d4/2+1/2)", [[1]], 1),
        ("ceil(-1d4/2)", [[3]], -1),
        ("ceil(1d4/2)+1/2", [[1]], 1),
        ("floor(d4/(1/2))", [[3]], 6),
        ("6d2", [[1, 2, 3, 4, 5, 6]], 9),
        ("3d3", [[2, 3, 5]], 6),
        ("3d5", [[2, 3, 0]], 8),
        ("d3!", [[5], [4]], 5),
        ("14d1+d1ro", [], 15),
        ("2d66-d6", [[3, 5, 6, 1, 4]], 92),
        ("2d6min3", [[1, 5]], 8),
        ("4d6max4dl", [[1, 5, 6, 3]], 11),
        ("5d10!!kh3", [[10, 8, 7, 2, 1], [3]], 28),
        ("5d10!kh3", [[10, 8, 7, 2, 1], [3]], 25),
        ("2d10!!>=9kl", [[10, 9], [1, 9], [5]], 11),
        ("3d6!!cs>=8", [[6, 6, 5], [2, 1]], 1),
        ("{1d8!, 1d6!}kh+2", [[5, 6], [4]], 12),
        ("{d6+4, 2d4, 7}dl", [[1, 4, 4]], 15),
        ("{d6, d8}", [[1, 4]], 5),
        ("max(1, d4-2) + min(d6, 3, d8)", [[1, 6, 5]], 4),
        ("6d10cs>=8df=1", [[8, 10, 9, 1, 4, 7]], 2),
        ("3d10df1cs>=8", [[1, 1, 9]], -1),
        ("1d20cs>19+5", [[19]], 5),
        ("4dF", [kinds(("dF", 1), ("DF", 1), ("df", -1), ("dF", 0))], 1),
        ("d6-2dF+3*dF", [kinds(("dF", -1), ("d6", 4), ("d6", 1), ("dF", 1))], 9),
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
        ("2d6r<3", "ro<=2 to re-throw once, or rr<=3"),
        ("3d6!!>4", "!!>=4 or !!>=5"),
        ("3d6!p", "no spelling"),
        ("3d6xo", "no spelling"),
        ("1d8x3=8", "no spelling"),
        ("d20+5>15", "write vs 16"),
        ("4d6pl1", "write dl1"),
        ("6d10cs>=8f<2", "write df<=2"),
        ("6d10df=1", "add cs"),
        ("4d6cs>3kh2", "before cs"),
        ("2d6[fire", "never closed"),
        ("(3-4)d4", "comes to -1"),
        ("(d4)d6", "numbers alone"),
        ("d20 vs d20", "numbers alone"),
        ("(10*10+1)d6", "101 dice"),
        ("101d1", "101 dice"),
        ("51d66", "102 dice"),
        ("d1!", "never end"),
        ("floor(d6/(1/2-1/2))", "divides by zero"),
        ("{max(floor(" * 7 + "1" + "))}" * 7, "over 20 deep"),
        ("3d6x10", "write *10"),
        ("d6rr<=6", "never end"),
        ("d6x>=1", "never end"),
        ("d7", "no d7"),
        ("1 2d6", "side by side"),
        ("d6/(2-2)", "divides by zero"),
        ("2d6+", "but it ends there"),
        ("(2d6", "closing bracket"),
        ("2d6 fire", "write 2d6 # fire"),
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
    assert roll("4dF").needs.prompt() == "Throw four Fate dice or d6"
    assert roll("3d6").needs.prompt() == "Throw three d6"
    reply = roll("2d20kh+5", [7, 16]).to_json()
    assert reply["working"] == ["Two d20, keeping the highest, plus 5", "2d20: 7 (dropped), 16 → 16", "16 + 5 = 21"]
    assert [die["counted"] for die in reply["dice"]] == [False, True]


@pytest.mark.parametrize(
    ("typed", "answers", "total"),
    [
        ("d20+5 with advantage", [[3, 15]], 20),
        ("/roll 1d20+4", [[3]], 7),
        ("[[2d6]]", [[3, 4]], 7),
        ("1.5*1d6", [[5]], 7),
        ("2d6[fire]kh+1", [[5, 2]], 6),
        ("1d8 + 2 radiant damage", [[5]], 7),
    ],
)
def test_an_offered_spelling_means_what_was_typed(typed, answers, total):
    with pytest.raises(RuleError) as refusal:
        roll(typed)
    assert roll(str(refusal.value).split(" write ")[1], *answers).outcome.values == {"total": total}


@pytest.mark.parametrize("sides", [7, 14, 30])
def test_the_spelling_offered_for_an_unknown_die_has_its_odds(sides):
    with pytest.raises(RuleError) as refusal:
        roll(f"d{sides}")
    offered = str(refusal.value).split("write ")[1].split(",")[0]
    rows = odds("dice", "roll", {"notation": offered})["chances"]
    assert [(row["value"], row["fraction"]) for row in rows] == [(face + 1, f"1/{sides}") for face in range(sides)]


@pytest.mark.parametrize(
    ("notation", "dice", "more"),
    [
        ("1d20+5 vs 15", [10], {"success": True}),
        ("1d20+5 vs. DC 15 # Stealth", [9], {"success": False}),
        ("1d20crit>=19+5", [19], {"critical": True}),
        ("1d20crit>=19+5 vs 30", [19], {"success": False, "critical": True}),
        ("2d20crit>=19kl", [20, 18], {"critical": False}),
        ("max(1d20crit, 25)", [20], {"critical": False}),
    ],
)
def test_vs_and_crit_add_their_keys(notation, dice, more):
    values = roll(notation, dice).outcome.values
    assert values == {"total": values["total"]} | more


@pytest.mark.parametrize(
    ("notation", "dice", "natural"),
    [
        ("d20+5", [20], 20),
        ("d20+d4", [1, 4], 1),
        ("d20+1", [19], None),
        ("2d20kh", [1, 20], 20),
        ("2d20kl", [20, 7], None),
        ("min(d20+1, d20+30)", [1, 20], 1),
        ("max(d20, 5)", [1], None),
        ("2d20", [20, 3], None),
        ("3d20cs>15", [20, 3, 4], None),
        (ANY_DICE, kinds(("d20", 20), ("d6", 1)), 20),
        (ANY_DICE, kinds(("d%", 20), ("d6", 1)), None),
    ],
)
def test_a_natural_is_a_lone_or_kept_d20(notation, dice, natural):
    assert roll(notation, dice).natural == natural


def test_a_modifier_goes_on_the_total():
    assert with_modifier("d20[vs #1] VS 15 # Hide", -2) == "d20[vs #1]-2 VS 15 # Hide"
    assert with_modifier("d20#vs", 2) == "d20+2#vs"


def test_labels_are_shown_as_typed():
    outcome = roll("2d6[Fire]+3 # Flame Blade", [2, 5]).outcome
    assert (outcome.summary, outcome.working[-1]) == ("Flame Blade: total 10", "7 [Fire] + 3 = 10")


def test_cs_on_a_single_d20_offers_the_critical_range():
    for said in (roll("1d20cs>19+5").needs.prompt(), roll("1d20cs>19+5", [19]).outcome.working[-1]):
        assert "write 1d20crit>=19+5" in said
    assert all("crit" not in roll(other).needs.prompt() for other in ("1d20cs>1", "3d20cs>19+5", "1d20cs<5+1"))


def test_fate_dice_and_d6_share_a_throw():
    need = roll("4dF+d6").needs
    assert (need.to_json()["kind"], need.kinds) == ("d6", {"d6", "dF"})
    assert need.prompt(kinds(("d6", 3), ("dF", 0))) == "Three more Fate dice or d6"
    with pytest.raises(RuleError, match="too many dF"):
        need.accept(kinds(*[("dF", 1)] * 5))
    with pytest.raises(RuleError, match="give its kind"):
        roll("4dF", [1, 1, 0, -1])
    with pytest.raises(RuleError, match="with no dF"):
        roll("d6", kinds(("dF", 1)))


@pytest.mark.parametrize(("reading", "total"), [("bonus", 40), ("penalty", 100), ("sum", 140)])
def test_extra_tens_are_asked_about(reading, total):
    dice = kinds(("d%", 0), ("d%", 40), ("d10", 0))
    assert resolve("dice", "extra-tens", {}, [dice]).needs.labels[reading].endswith(f": {total}")
    assert resolve("dice", "extra-tens", {}, [dice, reading]).outcome.values == {"total": total}


def test_a_roll_past_the_limits_is_refused_before_it_is_played():
    with pytest.raises(RuleError, match="at most 200 answers"):
        roll("d6!", *[["not a die"]] * 201)
    with pytest.raises(RuleError, match="at most 1000 dice"):
        roll("100d6!", *[["not a die"] * 100] * 11)
    assert roll("100d6!", *[[6] * 100] * 9, [1] * 100).outcome.values == {"total": 5500}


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
PIECES += "d1 d3 d66 !! min max( floor( ceil( { } , [a] [ # vs df crit . f e".split()  # noqa: SIM905


STEPS = st.lists(st.sampled_from(["kh", "dl", "!", "!!", "!!>=3", "ro", "rr", "min2", "max3", "crit"]), max_size=3)
TERMS = st.tuples(
    st.sampled_from(["d4", "2d3", "2d2", "(1+1)dF", "d1", "0d6"]),
    STEPS.map("".join),
    st.sampled_from(["", "", "cs>=2", "cs>2df1", "[x]"]),
).map("".join)
FORMS = ["{}+{}", "{}-{}/2", "ceil({}/3*{})", "max({},{})", "{{{},{},2}}dhdl", "{{{},{}}}kl"]
SUMS = st.recursive(
    TERMS | st.sampled_from(["1", "3"]),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=3,
)


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(SUMS.filter(lambda text: "!" not in text and "rr" not in text))
def test_the_odds_of_any_notation_are_those_of_playing_it(text):
    params = {"notation": f"{text} vs 3"}
    try:
        check = roll(params["notation"]).check
    except RuleError:
        assume(False)
    assume(sum(term.count * (1 + len(term.steps)) for term in dice_terms(parse(text))) <= 3)
    stated = odds("dice", "roll", params)
    for table in (stated, *stated["also"]):
        played = by_playing(check, params, (table["of"],))
        assert {row["value"]: Fraction(row["fraction"]) for row in table["chances"] if row["chance"]} == played


@settings(max_examples=1500, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=8).map(lambda tail: "2d6" + "".join(tail)) | st.text() | SUMS,
    st.integers(),
)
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
