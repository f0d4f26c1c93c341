"""More dice than were asked for, and advantage that is set beforehand."""

import pytest

from station.table.refusal import Refusal

ENTRIES = {
    "thrown": lambda table, *dice: table.throw(*dice),
    "typed": lambda table, *dice: table.answer([{"kind": kind, "value": value} for kind, value in dice], player="Ann"),
    "photographed": lambda table, *dice: table.photograph("Ann", *dice),
}


@pytest.fixture(params=ENTRIES)
def enter(request, table):
    return lambda *dice: ENTRIES[request.param](table, *dice)


def labels(table):
    return [option.label for option in table.question.options]


def totals(rolls):
    return [(roll.check, roll.outcome.get("total", roll.outcome.get("roll"))) for roll in rolls]


@pytest.mark.parametrize(
    ("check", "params", "dice", "answer", "total"),
    [
        ("d20 test", {"modifier": 5}, [("d20", 4), ("d20", 15)], "Advantage", 20),
        ("d20 test", {"modifier": 5}, [("d20", 4), ("d20", 15)], "Disadvantage", 9),
        ("d20 test", {"modifier": 5}, [("d4", 3), ("d20", 15)], "Add the d4", 23),
        ("d20 attack", {}, [("d20", 2), ("d4", 3), ("d20", 15)], "Advantage, take away the d4", 12),
        ("dice roll", {"notation": "1d20+2"}, [("d20", 4), ("d20", 15)], "Advantage", 17),
        ("percentile skill", {"skill": 50}, [("d%", 70), ("d10", 3), ("d%", 20)], "Bonus die", 23),
        ("savage trait", {"die": 8, "wild": False}, [("d8", 2), ("d6", 5)], "Wild die", 5),
    ],
)
def test_one_tap_says_what_they_mean_for_that_roll_only(table, enter, check, params, dice, answer, total):
    table.start(*check.split(), "Ann", **params)
    asked = table.view.awaiting[0].needs
    for _ in range(2):  # the second time, the check is only left armed
        assert enter(*dice) == []
        assert totals(table.tap(answer)) == [(check.split()[1], total)]
        assert table.view.awaiting[0].needs == asked


def test_typed_numbers_need_no_kinds_for_a_second_d20_and_junk_is_still_refused(table):
    table.start("d20", "test", "Ann")
    for junk in ([4, 21], [1, 2, 3], [4, None], [4, {"kind": ["d4"], "value": 1}]):
        with pytest.raises(Refusal):
            table.answer(junk)
    table.answer([4, 15])
    assert labels(table) == ["Advantage", "Disadvantage", "Just add them up", "Ignore these dice"]


@pytest.mark.parametrize("target", [None, 10])
def test_damage_dice_are_kept_for_the_hit_with_no_question_and_one_undo_takes_both_back(table, enter, target):
    table.start("d20", "attack", "Ann", modifier=5, target=target, damage="2d6+3")
    assert totals(enter(("d6", 2), ("d20", 12), ("d6", 5))) == [("attack", 17), ("damage", 10)]
    assert table.rolls[1].follows == 1
    table.send("undo")
    assert [roll.status for roll in table.rolls] == ["void", "void"]


def test_a_critical_asks_for_the_rest_of_its_dice_and_a_miss_notes_them(table, enter):
    table.start("d20", "attack", "Ann", target=10, damage="1d8+3")
    enter(("d20", 20), ("d8", 5))
    assert table.view.prompt == "One more d8"
    assert totals(enter(("d8", 2))) == [("damage", 10)]
    (miss,) = enter(("d20", 3), ("d8", 5))
    assert miss.notes == ("Thrown with it, and not used: 5 on a d8.",)


def test_of_two_d4_the_left_is_the_bonus_and_the_right_the_daggers(table, enter):
    table.start("d20", "attack", "Ann", damage="1d4")
    enter(("d4", 1), ("d20", 10), ("d4", 4))
    assert totals(table.tap("Add the d4")) == [("attack", 11), ("damage", 4)]


def test_damage_that_was_not_thrown_after_an_attack_with_no_verdict_lapses(table):
    table.start("d20", "attack", "Ann", damage="1d8")
    table.throw(("d20", 5))
    table.throw(("d20", 6), ("d20", 17))
    table.tap("Advantage")
    assert table.throw(("d8", 3))[0].follows == 2
    assert table.throw(("d8", 4))[0].plain


def test_damage_that_may_be_thrown_takes_extra_dice_and_so_does_the_next_attack(table, enter):
    table.start("d20", "attack", "Ann", damage="1d8+3")
    enter(("d20", 5))
    enter(("d8", 2), ("d6", 5))
    assert totals(table.tap("Add the d6")) == [("damage", 10)]
    enter(("d20", 6))
    assert totals(enter(("d20", 12), ("d8", 4))) == [("attack", 12), ("damage", 7)]


def test_a_sneak_attacks_dice_can_be_extra_damage(table, enter):
    table.start("d20", "attack", "Ann", damage="1d6+3")
    enter(("d20", 5), ("d20", 14), ("d6", 1), ("d6", 2), ("d6", 6))
    assert totals(table.tap("Advantage, extra damage")) == [("attack", 14), ("damage", 12)]


def test_advantage_set_beforehand_holds_with_no_check_started(table, enter):
    table.send("add-player", player="Ann")
    table.claim(Ann="white")
    table.send("set-advantage", player="Ann")
    assert totals(enter(("d8", 4), ("d8", 5))) == [("roll", 9)]
    assert totals(enter(("d20", 4), ("d4", 2), ("d20", 15))) == [("roll", 17)]
    assert totals(enter(("d20", 4), ("d20", 15))) == [("roll", 19)]


def test_a_secret_attack_does_not_show_its_hit_by_a_second_roll(table):
    table.send("start", game="d20", check="attack", params={"target": 5, "damage": "1d8"}, secret=True)
    (roll,) = table.throw(("d20", 15), ("d8", 5))
    assert roll.secret and "5 on a d8" in roll.notes[0]
    table.throw(("d20", 15), ("d20", 5))
    assert table.public.questions == []
    assert table.tap("Advantage")[0].secret


def test_advantage_set_beforehand_asks_nothing_and_lasts_for_one_roll(table, enter):
    table.start("d20", "damage", "Ann", notation="1d8")
    table.send("set-advantage", player="Ann", advantage="disadvantage")
    enter(("d8", 3))
    table.start("d20", "test", "Ann")
    assert table.turn_of("Ann").prompt == "Throw two d20 with disadvantage"
    assert totals(enter(("d20", 4), ("d20", 15))) == [("test", 4)]
    assert (table.turn_of("Ann").prompt, table.view.players[0].advantage) == ("Throw one d20", None)
    table.send("undo")
    assert table.view.players[0].advantage == "disadvantage"


def test_a_second_d20_from_an_unclaimed_set_is_the_throwers_unless_another_is_awaited(table):
    table.claim(Ann="red")
    table.start("d20", "test", "Ann")
    table.throw(("d20", 4, "red"), ("d20", 15, "green"))
    assert table.tap("Advantage")[0].player == "Ann"
    table.send("add-player", player="Bo")
    table.send("request", game="d20", check="test", players="everyone")
    rolls = table.throw(("d20", 4, "red"), ("d20", 15, "green"))
    assert [(roll.player, roll.outcome["total"]) for roll in rolls] == [("Ann", 4), ("Bo", 15)]
