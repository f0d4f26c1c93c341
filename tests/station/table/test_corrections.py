"""Typed answers, corrections, undo, and the values that carry on through them."""

import pytest

from station.table.refusal import Refusal

FAIL = (("d6", 1, "red"), ("d6", 5, "white"))  # in Foul Blood's blood check
PASS = (("d6", 6, "red"), ("d6", 5, "white"))


def blood(table, player=None):
    return table.value(player, "blood")


def test_typed_dice_are_marked_so(table):
    (roll,) = table.answer([3, {"value": 17, "kind": "d20"}], player="Remote")
    assert (roll.player, roll.outcome["total"]) == ("Remote", 20)
    assert [(die.kind, die.source) for die in roll.dice] == [("d6", "typed"), ("d20", "typed")]


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        ([1, 2], "too few"),
        ([1, 2, 3, 4], "too many"),
        ([1, 2, 7], "cannot show 7"),
        ([1, 2, "x"], "whole number"),
        ([1, 2, {"value": 3, "kind": "d8"}], "wrong kind"),
        ([], "too few"),
        ("raise", "list of dice"),
        (None, "list of dice"),
    ],
)
def test_a_bad_answer_is_refused_by_name(table, answer, complaint):
    table.roll("3d6")
    with pytest.raises(Refusal, match=complaint):
        table.answer(answer)


def test_typed_dice_come_in_parts_and_complete_read_ones(table):
    table.roll("3d6+d20")
    table.answer([{"value": 15, "kind": "d20"}, 1], part=True)
    table.throw(2)
    with pytest.raises(Refusal, match="too many"):
        table.answer([3, 3])
    (roll,) = table.answer([3])
    assert (roll.outcome["total"], [die.source for die in roll.dice]) == (21, ["typed", "typed", "read", "typed"])


def test_a_choice_is_offered_as_buttons(table):
    table.start("elfworld", "contest", keep=1, against_keep=1)
    table.answer([10])
    table.answer([4])
    spend_one = table.view.awaiting[0].options[1].command
    assert table.answer(spend_one["answer"])[0].outcome["total_b"] == 0


def test_a_check_with_no_throw_is_a_roll_at_once_and_is_not_left_armed(table):
    (roll,) = table.start("volcanoes-and-glaciers", "effect", successes=2)
    assert (roll.outcome["blow"], table.view.awaiting) == ("wounded", [])


def test_two_bad_corrections_change_nothing_and_a_good_one_is_the_next_revision(table):
    table.roll("2d10+3")
    table.throw(("d10", 6), ("d10", 2))
    for bad in ("x", 11):
        with pytest.raises(Refusal):
            table.send("correct", roll=1, answers=[[bad, 2]])
    (roll,) = table.send("correct", roll=1, answers=[[9, 2]])
    assert (roll.id, roll.revision, roll.outcome["total"], roll.change) == (1, 2, 14, "corrected")
    assert [(die.source, die.was, die.box[0]) for die in roll.dice] == [("typed", 6, 0), ("read", None, 50)]
    assert [each.outcome["total"] for each in table.revisions] == [11, 14]
    assert [(lesson.value, lesson.source) for lesson in table.lessons] == [(9, "correction")]


def test_dice_listed_in_another_order_stay_read_and_teach_nothing(table):
    table.throw(4, 1, 3)
    (roll,) = table.send("correct", roll=1, answers=[[1, 3, 5]])
    assert [(die.source, die.box) for die in roll.dice] == [
        ("read", (50, 0, 40, 40)),
        ("read", (100, 0, 40, 40)),
        ("typed", None),
    ]
    assert table.lessons == []


def test_several_dice_changed_at_once_teach_nothing(table):
    table.throw(1, 2, 3)
    table.send("correct", roll=1, answers=[[6, 5, 3]])
    assert table.lessons == []
    table.send("correct", roll=1, answers=[[6, 5, 4]])
    assert [(lesson.value, lesson.box[0]) for lesson in table.lessons] == [(4, 100)]


def test_one_die_is_corrected_in_value_or_kind(table):
    table.throw(("d20", 6), 2)
    assert table.send("correct-die", roll=1, die=0, value=19)[0].outcome["total"] == 21
    (roll,) = table.send("correct-die", roll=1, die=1, value=7, kind="d8")
    assert [(die.kind, die.value, die.was) for die in roll.dice] == [("d20", 19, 6), ("d8", 7, 2)]


def test_a_correction_drops_a_rethrow_that_is_no_longer_due(table):
    table.start("fivefold", "action", dice=3, difficulty=1)
    table.throw(6, 5, 2)
    table.throw(5)
    (roll,) = table.send("correct-die", roll=1, die=0, value=1)
    assert (roll.answers, roll.outcome["successes"], len(roll.dice)) == (([1, 5, 2],), 1, 3)


def test_a_correction_reopens_a_roll_ahead_of_the_one_in_progress(table):
    table.start("fivefold", "action", dice=2, difficulty=1)
    table.answer([5, 2])
    table.answer([6, 6])
    (reopened,) = table.send("correct", roll=1, answers=[[6, 2]])
    assert (reopened.status, reopened.revision, reopened.outcome) == ("waiting", 2, None)
    (first,) = table.answer([5])
    assert (first.id, first.revision, first.status, first.outcome["successes"]) == (1, 3, "resolved", 2)
    assert table.answer([1, 1])[0].id == 2


def test_the_opponents_read_dice_outlast_a_reopening(table):
    table.start("fivefold", "opposed", dice=2, against=2)
    table.throw(5, 2)
    table.throw(1, 5)
    table.send("correct-die", roll=1, die=0, value=6)
    assert table.throw(3)[0].answers == ([6, 2], [3], [1, 5])


def test_undo_voids_rolls_from_the_newest_and_their_ids_are_not_reused(table):
    table.throw(1)
    table.throw(2)
    undone = table.send("undo") + table.send("undo")
    assert [(roll.id, roll.revision, roll.status) for roll in undone] == [(2, 2, "void"), (1, 2, "void")]
    with pytest.raises(Refusal, match="nothing to undo"):
        table.send("undo")
    with pytest.raises(Refusal, match="was undone"):
        table.send("correct", roll=1, answers=[[3]])
    assert table.throw(3)[0].id == 3


def test_undo_first_takes_back_the_steps_of_a_roll_in_progress(table):
    table.start("fivefold", "action", dice=2, difficulty=1)
    table.throw(1, 1)
    table.throw(6, 6)
    table.throw(4)
    for prompt in ("Throw two d6 for the sixes", "Throw two d6"):
        assert table.send("undo") == []
        assert table.view.prompt == prompt
    assert table.send("undo")[0].status == "void"


def test_undo_takes_back_the_correction_that_reopened_a_roll(table):
    table.roll("d6!")
    table.throw(5)
    table.send("correct-die", roll=1, die=0, value=6)
    assert table.send("undo")[0].outcome == {"total": 5}
    assert not table.view.awaiting[0].begun


def test_a_check_is_put_on_a_throw_that_has_landed(table):
    table.throw(6, 5, 2)
    (roll,) = table.send("apply", game="fivefold", check="action", params={"dice": 3, "difficulty": 1})
    assert (roll.id, roll.revision, roll.status, roll.game) == (1, 2, "waiting", "fivefold")
    (roll,) = table.throw(5)
    assert (roll.id, roll.outcome["successes"], {die.source for die in roll.dice}) == (1, 3, {"read"})


def test_a_check_that_does_not_fit_the_landed_throw_is_refused(table):
    table.throw(6, 5, 2)
    with pytest.raises(Refusal, match="too many"):
        table.send("apply", game="fivefold", check="action", params={"dice": 2, "difficulty": 1})


def test_an_opposed_check_is_put_on_two_colours(table):
    table.throw(("d6", 6, "blue"), ("d6", 1, "red"), ("d6", 2, "red"))
    (roll,) = table.send("apply", game="supercity", check="opposed", params={"dice": 2, "against": 1})
    assert (roll.outcome["total_a"], roll.outcome["total_b"]) == (3, 6)


@pytest.mark.parametrize(
    ("dice", "total"),
    [([("d20", 12)], 15), ([("d20", 12), 3, 4], 22), ([("d10", 10), ("d%", 0)], 103)],
)
def test_a_modifier_is_put_on_a_plain_throw(table, dice, total):
    table.throw(*dice)
    table.send("apply", modifier=5)
    assert table.send("apply", modifier=-2)[0].outcome["total"] == total


def test_a_modifier_goes_to_the_checks_own_parameter(table):
    table.start("distant-spheres", "skill", level="trained", modifier=1)
    table.throw(("d20", 12))
    assert table.send("apply", modifier=2)[0].outcome == {"total": 15, "success": True}


def test_values_carry_on_for_each_player(table):
    for player in ("Ann", "Bo", "Ann"):
        table.start("foul-blood", "blood", player)
        table.throw(*FAIL)
    table.throw(*FAIL)  # still armed
    assert (blood(table, "Ann"), blood(table, "Bo")) == (7, 9)


def test_a_given_value_beats_the_carried_one_only_for_the_first_roll(table):
    table.send("set-carried", game="foul-blood", values={"blood": 8})
    table.start("foul-blood", "blood", blood=4)
    assert [table.throw(*FAIL)[0].params for _ in range(2)] == [{"blood": 4}, {"blood": 3}]


def test_undo_gives_carried_values_back(table):
    table.start("foul-blood", "blood", "Ann", blood=6)
    table.throw(*FAIL)
    table.throw(*FAIL)
    table.send("undo")
    assert blood(table, "Ann") == 5
    table.send("undo")
    assert blood(table, "Ann") == 6


def test_correcting_an_old_roll_runs_those_that_built_on_it_again(table):
    table.start("foul-blood", "blood", "Ann", blood=5)
    for dice in (FAIL, FAIL, PASS):
        table.throw(*dice)
    revised = table.send("correct-die", roll=1, die=0, value=6)
    assert [(roll.id, roll.change, roll.outcome["blood"]) for roll in revised] == [
        (1, "corrected", 6),
        (2, "followed", 5),
        (3, "followed", 6),
    ]
    assert blood(table, "Ann") == 6


def test_a_value_set_by_hand_outlasts_a_correction(table):
    table.start("foul-blood", "blood", "Ann", blood=5)
    table.throw(*FAIL)
    table.send("set-carried", player="Ann", game="foul-blood", values={"blood": 9})
    table.send("correct-die", roll=1, die=0, value=6)
    assert blood(table, "Ann") == 9
    with pytest.raises(Refusal, match="blood"):
        table.send("set-carried", player="Ann", game="foul-blood", values={"blood": 11})


def test_giving_a_roll_to_another_player_moves_its_cost(table):
    table.send("set-carried", player="Bo", game="foul-blood", values={"blood": 3})
    table.start("foul-blood", "blood", "Ann")
    table.throw(*FAIL)
    table.send("apply", player="Bo")
    assert (blood(table, "Ann"), blood(table, "Bo")) == (10, 2)


def test_experience_dice_apply_to_the_last_result_any_number_of_times(table):
    table.start("scattershot", "action", "Ann", rating=10)
    table.throw(("d10", 9), ("d10", 7))
    offer = table.view.offers[0].command
    table.send(offer["type"], **{name: value for name, value in offer.items() if name != "type"})
    assert [table.throw(value)[0].outcome["mib"] for value in (4, 3)] == [-2, 1]


@pytest.mark.parametrize(
    "correction", [("correct-die", {"die": 0, "value": 4}), ("correct", {"answers": [[4, 6], [6, 5], [1]]})]
)
def test_each_rethrow_stays_with_its_die_and_correcting_back_restores_them_all(table, correction):
    table.roll("2d6!")
    (original,) = table.throw(6, 6) + table.throw(6, 5) + table.throw(1)
    (roll,) = table.send(correction[0], roll=1, **correction[1])
    assert (roll.answers, roll.outcome["total"], roll.dice[2].box) == (([4, 6], [5]), 15, original.dice[3].box)
    assert "no longer uses two dice" in table.view.notices[0]
    (back,) = table.send("correct-die", roll=1, die=0, value=6)
    assert (back.dice, back.photos, back.outcome) == (original.dice, original.photos, original.outcome)


def test_only_the_new_rethrow_is_asked_for_and_it_goes_to_its_own_die(table):
    table.roll("2d6!!kh1")
    table.throw(5, 6)
    table.throw(6)
    table.throw(4)
    table.send("correct-die", roll=1, die=0, value=6)
    assert table.view.prompt == "One more d6"
    (roll,) = table.throw(1)
    assert (roll.answers, roll.outcome["total"]) == (([6, 6], [1, 6], [4]), 16)


def test_rethrows_of_different_kinds_keep_their_dice(table):
    table.roll("d8!+d6!")
    table.answer([8, 6])
    table.answer([{"value": 2, "kind": "d6"}, {"value": 5, "kind": "d8"}])
    assert table.send("correct-die", roll=1, die=1, value=1)[0].outcome["total"] == 8 + 5 + 1


def test_all_of_the_other_sides_throws_outlast_a_reopening(table):
    table.start("fivefold", "opposed", dice=2, against=2)
    for dice in ([5, 2], [6, 1], [5]):
        table.answer(dice)
    table.send("correct-die", roll=1, die=0, value=6)
    assert table.answer([3])[0].answers == ([6, 2], [3], [6, 1], [5])


def test_answers_left_out_of_a_correction_are_thrown_again(table):
    table.roll("d6!")
    table.throw(6)
    table.throw(2)
    assert table.send("correct", roll=1, answers=[[6]])[0].status == "waiting"
    assert table.throw(3)[0].outcome["total"] == 9
