"""Dice go to the roll that the player's screen says it awaits, and no colour is claimed by accident."""

from itertools import permutations

import pytest

from station.table.refusal import Refusal


def d6(colour, *values):
    return [("d6", value, colour) for value in values]


def sums(rolls):
    (roll,) = rolls
    return roll.player, roll.outcome["total_a"], roll.opponent, roll.outcome["total_b"]


def colours(table):
    return {player.name: [each.colour for each in player.colours] for player in table.view.players}


@pytest.mark.parametrize("opponent", ["Bo", None])
@pytest.mark.parametrize("bo_has_a_check", [False, True])
def test_the_second_side_types_first_or_last_in_every_round(table, opponent, bo_has_a_check):
    table.send("add-player", player="Bo")
    if bo_has_a_check:
        table.roll("2d6+9", "Bo")
        table.answer([1, 1], player="Bo")
    table.start("supercity", "opposed", "Ann", opponent, dice=1, against=2)
    for order in [("Ann", "Bo"), ("Bo", "Ann")] * 2:
        rolls = []
        for name in order:
            turn = table.turn_of(name)
            assert (turn.own_prompt.partition(":")[0], turn.side) == (name, "ab"[name == "Bo"])
            rolls += table.answer([3] * turn.needs["count"], player=name)
        assert sums(rolls) == ("Ann", 3, "Bo", 6)


def test_a_side_that_has_thrown_is_told_whom_it_waits_for(table):
    table.start("supercity", "opposed", "Ann", "Bo", dice=1, against=2)
    table.answer([5, 6], player="Bo")
    turn = table.turn_of("Bo")
    assert (turn.yours, turn.needs, turn.prompt) == (False, None, "Ann: Throw one d6")


def test_a_bystanders_other_dice_pass_an_open_side_by(table):
    table.claim(Ann="red", Cy="green")
    table.roll("d20+2", "Cy")
    table.throw(("d20", 1, "green"))
    table.start("supercity", "opposed", "Ann", dice=1, against=2)
    rolls = table.throw(("d20", 15, "green")) + table.answer([17], player="Cy")
    assert [(roll.player, roll.outcome["total"]) for roll in rolls] == [("Cy", 17), ("Cy", 19)]


def test_between_rounds_the_open_side_is_kept_for_whoever_had_it(table):
    table.start("supercity", "opposed", "Ann", dice=1, against=1)
    table.answer([1], player="Ann")
    table.answer([2], player="Bo")
    assert table.answer([4], player="Cy")[0].plain
    assert (table.turn_of("Cy").awaiting, table.turn_of("Bo").awaiting) == (None, 0)


def test_a_patient_is_not_asked_for_the_healers_dice(table):
    table.start("daemons", "heal", "Ann", "Bo", ability=9)
    assert table.turn_of("Bo").awaiting is None
    assert table.answer([1, 2], player="Bo")[0].plain


def test_dice_typed_for_a_roll_that_has_gone_are_refused(table):
    table.roll("2d6+1", "Ann")
    seen = table.turn_of("Ann").key
    table.roll("2d6-1", "Ann")
    with pytest.raises(Refusal, match="no longer waiting"):
        table.answer([3, 3], player="Ann", to=seen)
    assert table.answer([3, 3], player="Ann", to="plain")[0].outcome["total"] == 6


def test_an_early_side_with_the_wrong_dice_is_asked_at_once(table):
    table.claim(Ann="red", Bo="blue")
    table.start("supercity", "opposed", "Ann", "Bo", dice=1, against=2)
    table.throw(*d6("blue", 1))
    table.throw(*d6("blue", 5, 6))
    assert "Bo has left to throw" in table.question.text
    table.tap("Use these instead")
    assert sums(table.throw(*d6("red", 2))) == ("Ann", 2, "Bo", 11)


HERS, HIS = d6("white", 6, 6) + d6("red", 6), d6("white", 1, 3) + d6("blue", 5)


def excelsior(table, opponent="Bo", **claims):
    table.claim(**claims)
    table.start("excelsior", "opposed", "Ann", opponent, dice=2, mag=1, against=2, against_mag=1)


def styles(rolls):
    (roll,) = rolls
    return roll.outcome["style_a"], roll.outcome["style_b"]


@pytest.mark.parametrize("opponent", ["Bo", None])
@pytest.mark.parametrize("claims", [{}, {"Ann": "red"}, {"Bo": "blue"}, {"Ann": "red", "Bo": "blue"}, {"Bo": "white"}])
def test_white_action_dice_say_nothing_of_whose_throw_it_is(table, claims, opponent):
    excelsior(table, opponent, **claims)
    before = colours(table)
    for hers in permutations(HERS):
        assert styles(table.throw(*hers) + table.throw(*HIS)) == (3, 0)
    assert colours(table) == before


def test_mag_dice_say_whose_throw_it_is_out_of_turn(table):
    excelsior(table, Ann="red", Bo="blue")
    assert styles(table.throw(*HIS) + table.throw(*HERS)) == (3, 0)
    assert table.throw(*HERS, *HIS) == []
    assert "must throw in turn" in table.question.text


def test_a_side_with_no_colour_has_the_dice_that_are_not_the_others(table):
    excelsior(table, Ann="red")
    table.throw(*HIS)
    assert styles(table.throw(*HERS)) == (3, 0)
    assert colours(table) == {"Ann": ["red"], "Bo": []}


def test_two_checks_by_colour_each_get_their_own_players_throw(table):
    table.claim(Ann="red", Bo="blue")
    for name in ("Bo", "Ann"):
        table.start("excelsior", "action", name, dice=2, mag=1)
    assert [roll.player for dice in (HIS, HERS) for roll in table.throw(*dice)] == ["Bo", "Ann"]


def test_claims_wait_their_turn(table):
    table.send("claim", player="Ann")
    table.send("claim", player="Bo")
    assert (table.view.claiming, table.view.claims_waiting) == ("Ann", ["Bo"])
    assert table.throw(*d6("red", 1)) + table.throw(*d6("blue", 1)) == []
    assert (colours(table), table.view.claiming) == ({"Ann": ["red"], "Bo": ["blue"]}, None)


def test_anothers_roll_during_a_claim_stays_theirs(table):
    table.claim(Ann="red", Bo="red")
    assert colours(table) == {"Ann": ["red"], "Bo": []}
    assert [roll.player for roll in table.tap("It is Ann's roll")] == ["Ann"]
    table.throw(*d6("blue", 1))
    assert colours(table) == {"Ann": ["red"], "Bo": ["blue"]}


def test_a_colour_can_change_hands(table):
    table.claim(Ann="red", Bo="red")
    table.tap("They are Bo's now")
    assert (colours(table), table.view.recoverable[0].label) == ({"Ann": [], "Bo": ["red"]}, "Ann's dice colours")
