"""Throws meet checks, with no taps unless something is in doubt."""

from itertools import product

import pytest

from station.table.inputs import Knock, Place
from station.table.refusal import Refusal
from station.views import awaiting
from tests.support.tables import as_die


def totals(rolls):
    return [roll.outcome["total"] for roll in rolls]


def test_with_no_check_a_throw_is_a_roll_of_dice(table):
    (roll,) = table.throw(4, 1, 3, 1, 2)
    assert (roll.id, roll.revision, roll.status, roll.game, roll.outcome) == (1, 1, "resolved", "dice", {"total": 11})
    assert roll.answers == ([4, 1, 3, 1, 2],)
    assert [(die.value, die.source, die.photo) for die in roll.dice] == [(v, "read", "000001") for v in (4, 1, 3, 1, 2)]
    assert table.view.prompt == "Throw any dice"


def test_the_same_face_thrown_twice_is_two_rolls(table):
    assert [roll.id for _ in range(2) for roll in table.throw(("d20", 14))] == [1, 2]


def test_a_rethrown_die_that_knocks_another_leaves_it_locked(table):
    table.roll("3d6ro1")
    assert table.throw(1, 4, 5) == []
    (roll,) = table.throw(3, knocked=(Knock(3, as_die("d6", 5), as_die("d6", 2)),))
    assert roll.outcome["total"] == 12
    assert roll.notes == ("A d6 was knocked from 5 to 2. It counts as it first fell.",)


@pytest.mark.parametrize("notation", [None, "d100"])
def test_the_hundred_percentile_pairs_give_each_number_once(table, notation):
    if notation:
        table.roll(notation)
    pairs = list(product(range(0, 100, 10), range(1, 11)))
    made = {pair: totals(table.throw(("d10", pair[1]), ("d%", pair[0])))[0] for pair in pairs}
    assert sorted(made.values()) == list(range(1, 101))
    assert [made[pair] for pair in ((0, 10), (0, 3), (10, 10), (90, 10))] == [100, 3, 10, 90]


def test_d10s_without_a_tens_die_count_ten_for_zero(table):
    assert totals(table.throw(("d10", 10)) + table.throw(("d10", 10), ("d10", 4))) == [10, 14]


@pytest.mark.parametrize("notation", [None, "3d6"])
@pytest.mark.parametrize("doubt", ["cocked", "stacked", "at the edge", "blurred"])
def test_a_bad_die_is_marked_and_asked_for_again(table, notation, doubt):
    if notation:
        table.roll(notation)
    assert table.throw(2, ("d6", 6, "white", doubt), 5) == []
    assert table.view.prompt == "One more d6"
    assert (table.question.reason, table.question.box) == (doubt, (50, 0, 40, 40))
    assert [die.doubt for die in table.view.awaiting[0].dice] == [None, doubt, None]
    assert totals(table.throw(1, lying=(2, 5))) == [8]
    assert table.view.questions == []
    assert table.lessons == []


def test_a_die_that_left_the_tray_is_asked_for(table):
    table.roll("3d6")
    assert table.throw(2, 5) == []
    assert table.view.prompt == "One more d6"
    assert totals(table.throw(4)) == [11]


def test_an_unsure_plain_throw_is_not_mixed_into_the_next(table):
    table.throw(2, 5, ("d6", 6, "white", "cocked"))
    assert totals(table.throw(3)) == [3]  # the tray was cleared first
    assert "not counted" in table.view.notices[0]


@pytest.mark.parametrize("throws", [[[7, 16]], [[7], [16]], [[16, 16]]])
def test_advantage_together_or_as_one_die_twice(table, throws):
    table.roll("2d20kh1+5")
    (roll,) = [roll for dice in throws for roll in table.throw(*[("d20", value) for value in dice])]
    assert roll.outcome["total"] == 21
    assert sorted(die.counted for die in roll.dice) == [False, True]
    assert [die.value for die in roll.dice if die.counted] == [16]


def test_an_explosion_prompts_for_each_die_and_gives_one_result(table):
    table.roll("d6!")
    for _ in range(2):
        assert table.throw(6) == []
        assert "one d6" in table.view.prompt
    (roll,) = table.throw(2)
    assert (roll.outcome["total"], roll.answers) == (14, ([6], [6], [2]))


def test_one_tap_cancels_the_wait(table):
    table.roll("d6!")
    table.throw(6)
    assert table.send("cancel") == []
    assert table.view.awaiting == []
    assert table.throw(6)[0].plain


@pytest.mark.parametrize("armed", [False, True])
def test_a_d20_and_then_a_d6_are_two_rolls(table, armed):
    if armed:
        table.roll("d20")
    assert totals(table.throw(("d20", 17)) + table.throw(5, lying=(1,))) == [17, 5]
    assert bool(table.view.awaiting) == armed


def test_a_finished_check_stays_armed(table):
    table.start("fivefold", "action", dice=2, difficulty=1)
    rolls = table.throw(5, 5) + table.throw(1, 5)
    assert [(roll.id, roll.check, roll.outcome["successes"]) for roll in rolls] == [(1, "action", 2), (2, "action", 1)]


def test_a_large_pool_comes_in_parts_and_the_check_sees_one_answer(table):
    table.roll("12d6")
    table.throw(1, 2, 3, 4, 5)
    table.throw(6, 6, 6, 6, ("d6", 1, "white", "cocked"))
    assert table.view.prompt == "Three more d6"
    assert table.view.awaiting[0].missing == [{"kind": "d6", "colour": None, "count": 3}]
    (roll,) = table.throw(2, 2, 2)
    assert roll.answers == ([1, 2, 3, 4, 5, 6, 6, 6, 6, 2, 2, 2],)
    assert len(roll.photos) == 3


def test_like_dice_of_different_terms_are_taken_from_left_to_right(table):
    table.roll("1d6-1d6")
    assert totals(table.throw(1, 6, boxes=[(500, 0, 40, 40), (20, 0, 40, 40)])) == [5]


def test_too_many_dice_leave_the_roll_unharmed(table):
    table.roll("3d6")
    table.throw(1, 2)
    assert table.throw(3, 4) == []
    assert "too many" in table.question.text
    assert totals(table.throw(6)) == [9]
    assert table.view.questions == []


def test_a_whole_new_throw_can_replace_a_part(table):
    table.roll("3d6")
    table.throw(1, 2)
    table.throw(4, 5, 6)
    assert totals(table.tap("Use these instead")) == [15]


def test_dice_that_do_not_fit_can_be_added_up_instead(table):
    table.roll("d20+5")
    table.throw(3, 4)
    assert totals(table.tap("Just add them up")) == [7]
    assert totals(table.throw(("d20", 10))) == [15]


def test_other_colours_can_stand_in_for_red_and_white(table):
    table.start("foul-blood", "blood")
    table.throw(("d6", 2, "white"), ("d6", 5, "orange"))
    assert table.tap("Orange is red")[0].outcome["success"]
    assert not table.throw(("d6", 4, "white"), ("d6", 1, "orange"))[0].outcome["success"]


def test_an_unsure_die_offers_its_likeliest_values_and_the_reply_teaches(table):
    table.throw(3, ("d10", 6, "blue", "unclear"))
    assert [button.label for button in table.question.options] == ["6", "1"]
    (roll,) = table.tap("9")
    assert (roll.outcome["total"], roll.dice[1].source, roll.dice[1].was) == (12, "typed", 6)
    assert [(lesson.kind, lesson.value, lesson.box) for lesson in table.lessons] == [("d10", 9, (50, 0, 40, 40))]


def test_a_confirmed_guess_still_counts_as_read(table):
    table.throw(("d20", 6, "blue", "unclear"))
    assert table.tap("6")[0].dice[0].source == "read"


def test_an_unsure_thing_that_is_no_die_can_be_dismissed(table):
    table.roll("2d6")
    table.throw(3, 4, ("d6", 1, "yellow", "unclear"))
    assert totals(table.tap("Not a die")) == [7]


def test_a_question_can_be_answered_only_once(table):
    table.throw(("d6", 6, "white", "unclear"))
    question = table.question
    table.tap("6")
    with pytest.raises(Refusal, match="no longer open"):
        table.tap("1", question)


@pytest.mark.parametrize(
    ("settle", "total"),
    [(lambda t: t.tap("Not a die"), 7), (lambda t: t.tap("5"), 12), (lambda t: t.throw(2, lying=(3, 4)), 9)],
)
def test_something_unexplained_holds_the_throw(table, settle, total):
    assert table.throw(3, 4, unexplained=((300, 300, 40, 40),)) == []
    assert (table.question.type, table.question.box) == ("unexplained", (300, 300, 40, 40))
    assert totals(settle(table)) == [total]


def test_reading_again_revises_the_roll_and_never_doubles_it(table):
    table.throw(3, 4, ids=(1, 2))
    assert table.throw(3, 4, ids=(1, 2), again=True) == []
    (roll,) = table.throw(3, 5, ids=(1, 2), again=True)
    assert (roll.id, roll.revision, roll.outcome["total"]) == (1, 2, 8)


def test_reading_again_can_settle_a_doubt(table):
    table.roll("2d6+1")
    table.throw(3, ("d6", 4, "white", "blurred"), ids=(1, 2))
    assert totals(table.throw(3, 5, ids=(1, 2), again=True)) == [9]


def test_the_watcher_is_told_what_is_still_awaited(table):
    table.roll("3d6+d20")
    table.throw(1, ("d20", 2))
    awaited = awaiting.awaited(table.state)
    assert (awaited.place, awaited.count, awaited.kinds) == (Place.TRAY, 2, {"d6", "d20"})


def test_a_day_turns_at_six_in_the_morning(table):
    table.now = table.now.replace(day=25, hour=1)
    assert table.throw(1)[0].evening == "2026-12-24"
