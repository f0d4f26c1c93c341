"""The odds, against playing the check itself on every throw. The enumeration here shares no code with them."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product
from math import factorial, prod
from random import Random

import pytest

from station import games
from station.games.engine import chances
from station.games.precious_fluid import CLUSTER_CONTACTS
from tests.support.rolls import ALL_CHECKS, check_id, colour_for, some_params
from vision.pieces import FACES

SMALL = {
    "d20 test": ["modifier=5 target=15 mode=advantage", "modifier=-2", "target=12 bonus=-1d4", "bonus=1d4+1"],
    "d20 attack": ["modifier=20 target=5 crit_on=19 mode=disadvantage", "target=30", "bonus=d4", "target=9 bonus=d4"],
    "d20 damage": [
        "notation=1d4-3 critical=1",
        "notation=2d4kh-3 critical=1",
        "notation=2d4kh-3 critical=1 one_pool=1",
        "notation=d4[fire]-3[Fire]+d4[cold]-d4+d4[fire]",
    ],
    "d20 death-save": ["successes=2 failures=1", "failures=2 mode=advantage bonus=1d4"],
    "percentile skill": ["skill=49 bonus=-1", "skill=63 bonus=1", "skill=100"],
    "forged action": ["dice=0", "dice=1", "dice=3"],
    "forged resist": ["dice=0", "dice=3"],
    "pbta move": ["modifier=1"],
    "savage trait": [
        "die=4 modifier=3",
        "die=6 target=8 modifier=-1",
        "die=4 wild=0 modifier=3",
        "die=8 wild=0",
        "die=8 wild=0 bonus=-1d4",
    ],
    "hits test": ["dice=4 threshold=2", "dice=0"],
    "wargame attack": [
        "attacks=2 hit=3 wound=5 save=4",
        "attacks=2 hit=6 wound=2",
        "attacks=d3-1 hit=5 wound=4",
        "attacks=2 hit=4 wound=5 reroll_hits=ones lethal=1 save=3",
        "attacks=1 hit=3 wound=4 reroll_hits=failed reroll_wounds=failed sustained=1",
        "attacks=1 hit=3 wound=3 reroll_wounds=ones sustained=1 lethal=1 save=5",
    ],
    "blood-songs task": ["dice=3 against=2", "dice=0 against=1"],
    "blood-songs attack": ["sphere=1 talent=1 weapon=1 against=2", "sphere=3 sphere_loss=2 against=1"],
    "blood-songs spell": ["blood=1 song=1 affinity=1 blood_points=1 against=1"],
    "blood-songs actions": ["sphere=2 spirit=4", "sphere=2 spirit=4 spirit_loss=3"],
    "blood-songs light": ["periods=2 light=no"],
    "tooth-and-claw challenge": ["dice=4 target_bonus=1", "dice=0", "dice=1 spend=1 kept=1"],
    "tooth-and-claw opposed": [
        "dice=3 against=2 target_bonus=3 against_bonus=1",
        "dice=1 against=1 spend=1 against_kept=1",
    ],
    "tooth-and-claw display": ["dice=2 kept=1 attackers=[0,1]"],
    "tooth-and-claw combat": ["dice=3 against=2 defence=survive learn_dice=1", "dice=2 against=2 defence=fight"],
    "tooth-and-claw feeding": ["dice=5 carrion=1 advantage=2", "dice=3"],
    "sign-in-stranger task": ["skill=2 bonus=1"],
    "sign-in-stranger smell": ["song=2", "song=0"],
    "sign-in-stranger interpret": ["song=4"],
    "sign-in-stranger encounter": ["song=2 skill=1 bonus=1", "song=0", "song=6"],
    "sign-in-stranger insight": ["insight=2 traits=3 carried=1"],
    "politiks exposure": ["volcano=7"],
    "distant-spheres skill": ["level=expert modifier=-1"],
    "distant-spheres song": ["level=master modifier=5"],
    "distant-spheres initiative": ["physique=2 intellect=5"],
    "ubel-they action": ["dice=3 difficulty=9", "dice=0 difficulty=0"],
    "ubel-they trait": ["score=2"],
    "ubel-they hero": [""],
    "ubel-they hero-points": ["points=4"],
    "daemons conflict": ["ability=7 strife_boost=3", "ability=9 dice=2 wounds=2"],
    "daemons opposed": [
        "ability=12 dice=4 against_ability=3 against=1",
        "ability=9 dice=3 against_ability=7 against=2",
        "ability=7 dice=2 wounds=1 strife_boost=4 against_ability=9 against=2 chase=1 trailing=a",
        "ability=9 dice=2 against_ability=5 against=1 against_wounds=1 against_strife_boost=3 chase=1 trailing=b",
    ],
    "daemons damage": ["blood=8 dice=2 wounds=1", "blood=8 dice=3"],
    "daemons heal": ["ability=14 wounds=4", "ability=5 wounds=0"],
    "daemons strife": ["victim_strife=11"],
    "daemons life-event": ["score=6"],
    "daemons rebirth": ["strife=12 rung=aerial"],
    "precious-fluid self-control": ["temptation=17", "temptation=2"],
    "supercity opposed": ["dice=3 against=4 weakness=1", "dice=1 against=1 weakness=1"],
    "supercity unopposed": ["dice=3 difficulty=10", "dice=3 difficulty=10 meet=1"],
    "supercity countdown": ["action=2"],
    "supercity spot": ["mind=3"],
    "foul-blood blood": [""],
    "foul-blood psyche": [""],
    "foul-blood outburst": ["blood=4"],
    "foul-blood eruption": ["psyche=4"],
    "scattershot action": ["rating=11 modifier=2 epic_threshold=4"],
    "scattershot contest": ["rating=11 against_rating=9 modifier=2 against_modifier=1"],
    "scattershot experience": ["mib=4 dice=2 direction=subtract"],
    "elfworld action": ["life=1 skill=1 unkept=1 target=23", "unkept=1 target=0", "skill=1 large=1 target=9"],
    "elfworld contest": ["keep=1 unkept=1 against_keep=1", "keep=2 against_keep=1", "keep=0 against_keep=1"],
    "elfworld host": [""],
    "elfworld spy": ["questions=4"],
    "elfworld hostless": ["life=6"],
    "fivefold action": ["dice=2 difficulty=2 bonus=1", "dice=2 difficulty=2 meet=1", "dice=0 difficulty=0"],
    "fivefold opposed": ["dice=2 against=1 against_bonus=1", "dice=1 against=0", "dice=0 against=1 bonus=2"],
    "fivefold spell": ["dice=2 base=1 damage=3"],
    "fivefold resist": ["dice=2 damage=1"],
    "excelsior action": ["dice=3 mag=1 edge=1", "dice=2 mag=2", "dice=0 mag=3", "dice=0"],
    "excelsior opposed": ["dice=2 mag=1 against=1 against_mag=1", "dice=1 edge=1 against=1 against_edge=1"],
    "dice roll": [
        f"notation={notation}"
        for notation in (
            "2d20kh+5",
            "4d4dldh",
            "3d6kh2cs>=4",
            "2d6ro<=2",
            "2d4rr1kl",
            "d4ro1!",
            "2d4!kh2",
            "2d4!dl",
            "2d4x1dh",
            "2d4kh!",
            "2d4khro1",
            "2d6!cs>4",
            "3dF",
            "d100",
            "-(d4-d4)*d4/2",
            "2d6dl2+0d4",
            "2d4!!kh",
            "d8!!>=7min4crit>=9",
            "d4min3!!max6ro3",
            "2d4kl!!",
            "d4!min2dl",
            "2d4!cs>=3df1",
            "{d4,d6!crit}kh+2vs6",
            "d66+d5",
        )
    ],
}
TESTED_APART = {"precious-fluid conflict", "vesuvius ranks"}
ANY_DICE_WILL_DO = {"dice extra-tens"}
UNFOLLOWED = Fraction(1, 1_000_000)


def every_throw(need):
    groups = need.dice
    if need.ordered:
        groups = [games.Dice(1, group.kind) for group in groups for _ in range(group.count)]
    for fall in product(*(combinations_with_replacement(FACES[group.kind], group.count) for group in groups)):
        dice, chance = [], Fraction(1)
        for group, faces in zip(groups, fall, strict=True):
            orders = factorial(len(faces)) // prod(map(factorial, Counter(faces).values()))
            chance *= Fraction(orders, len(FACES[group.kind]) ** len(faces))
            dice += [{"value": face, "kind": group.kind, "colour": colour_for(group)} for face in faces]
        yield dice, chance


def endings(name, params, answers=(), chance=Fraction(1)):
    """Each outcome with its chance; None for chains of re-throws too unlikely to follow."""
    roll = games.resolve(*name.split(), params, answers)
    if roll.outcome:
        yield roll.outcome.values, chance
    elif isinstance(roll.needs, games.Choice):
        yield from endings(name, params, (*answers, roll.needs.options[0]), chance)
    elif chance < UNFOLLOWED and roll.needs.again:
        yield None, chance
    else:
        for dice, share in every_throw(roll.needs):
            yield from endings(name, params, (*answers, dice), chance * share)


def table_of(table):
    return {row["value"]: Fraction(row["fraction"]) for row in table["chances"] if row["chance"]}


def test_every_check_with_dice_has_odds_and_a_case_here():
    random = Random(1)
    with_dice = {
        check_id(check)
        for check in ALL_CHECKS
        if any(games.resolve(check.game, check.name, some_params(check, random)).needs for _ in range(30))
    }
    with_dice -= ANY_DICE_WILL_DO
    assert with_dice == set(SMALL) | TESTED_APART == {check_id(check) for check in ALL_CHECKS if check.odds_of}


@pytest.mark.parametrize(("name", "typed"), [(name, typed) for name, cases in SMALL.items() for typed in cases])
def test_odds_match_playing_every_throw(name, typed):
    params = dict(word.split("=", 1) for word in typed.split())
    odds = games.odds(*name.split(), params)
    played = list(endings(name, params))
    unfollowed = sum(chance for outcome, chance in played if outcome is None)
    assert unfollowed < Fraction(1, 500)
    assert odds["exact"] or (name == "dice roll" and unfollowed and odds["left_out"] < 1e-6)
    for table in (odds, *odds["also"]):
        counted, stated = defaultdict(Fraction), table_of(table)
        for outcome, chance in played:
            if outcome is not None:
                counted[outcome[table["of"]]] += chance
        if not unfollowed:
            assert stated == counted
        # What was not followed can only add to a value's chance, and all of it must be accounted for.
        assert all(stated.get(value, 0) >= chance - Fraction(odds["left_out"]) for value, chance in counted.items())
        assert float(sum(stated.values())) + odds["left_out"] == pytest.approx(1, abs=1e-12)


def test_odds_worked_out_by_hand():
    assert table_of(games.odds("tooth-and-claw", "challenge", {"dice": 2}))[True] == Fraction(11, 36)
    # One die beats difficulty 1 only by a 6 and then a 5 or a 6.
    assert table_of(games.odds("fivefold", "action", {"dice": 1, "difficulty": 1}))[True] == Fraction(1, 18)
    # They tie at 0 with chance (2/3)², and at k with (5/18 × 6^(1-k))², which sums to 11/21; a wins half the rest.
    assert table_of(games.odds("fivefold", "opposed", {"dice": 1, "against": 1}))["a"] == Fraction(5, 21)
    # Against no dice, one die wins outright half the time and half of the tie-breaks.
    tie_break = {"dice": 1, "against": 0, "break_tie": True}
    assert table_of(games.odds("blood-songs", "task", tie_break)) == {"a": Fraction(3, 4), "b": Fraction(1, 4)}
    assert table_of(games.odds("vesuvius", "ranks", {"dice": 3})) == dict.fromkeys(range(1, 11), Fraction(1, 10))
    advantage = table_of(games.odds("dice", "roll", {"notation": "2d20kh+5"}))
    assert sum(chance for total, chance in advantage.items() if total >= 15) == Fraction(319, 400)


@pytest.mark.parametrize(("dice_a", "dice_b", "cap"), [(3, 2, 4), (2, 5, 3), (4, 4, 1), (0, 2, 2)])
def test_the_exact_lead_in_explosions_is_the_limit_of_following_them(dice_a, dice_b, cap):
    deep = (chances.extra_throws(dice_a, 6, 40) - chances.extra_throws(dice_b, 6, 40)).clip(-cap, cap)
    exact = chances.fractions(chances.lead_in_extra_throws(dice_a, dice_b, 6, cap))
    assert {lead: float(chance) for lead, chance in exact.items()} == pytest.approx(
        {lead: float(chance) for lead, chance in chances.fractions(deep).items()}, abs=1e-15
    )


def test_the_bowls_odds_match_playing_every_colouring_of_three_spheres():
    shares = {"a": {"red": 0.5, "black": 0.25, "neutral": 0.25}, "b": {"red": 0.2, "black": 0.8, "neutral": 0}}
    pairs = list(combinations(range(3), 2))
    assert sorted(contact for contact in CLUSTER_CONTACTS if contact[1] < 3) == pairs
    winners = defaultdict(float)
    for paints in product(product(shares["a"], repeat=2), repeat=3):
        contacts = [
            {"a": a, "b": b, "a_colour": mine, "b_colour": theirs}
            for (a, b), (mine, theirs) in zip(pairs, paints, strict=True)
        ]
        chance = prod(shares["aab"[c["a"]]][c["a_colour"]] * shares["aab"[c["b"]]][c["b_colour"]] for c in contacts)
        bowl = {"spheres": [{"owner": owner} for owner in "aab"], "contacts": contacts}
        outcome = games.resolve("precious-fluid", "conflict", {"skill": 2, "against": 1}, [bowl]).outcome
        winners[outcome.values["winner"] if outcome else None] += chance
    odds = games.odds("precious-fluid", "conflict", {"skill": 2, "against": 1}, shares)
    assert {row["value"]: row["chance"] for row in odds["chances"]} == pytest.approx(winners)
    assert "Nobody raises" in odds["policy"]


def test_a_check_with_nothing_to_throw_has_no_odds():
    assert games.odds("blood-songs", "spell-cost")["status"] == "none"
    assert games.odds("dice", "roll", {"notation": games.ANY_DICE})["status"] == "none"
