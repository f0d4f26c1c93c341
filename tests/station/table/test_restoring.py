"""One person's tap leaves another's work alone, and whatever is dropped can be had back."""

import pytest

from station.errors import StationError
from station.table.refusal import Refusal


def totals(rolls):
    return [roll.outcome["total"] for roll in rolls]


def start_own(table, notation, player=None):
    return table.send("start", game="dice", check="roll", params={"notation": notation}, player=player, scope="own")


def put_back(table):
    return table.press(table.view.recoverable[0])


@pytest.mark.parametrize("whose", ["Ann", None])
def test_a_phones_cancel_and_start_leave_the_others_dice(table, whose):
    table.send("add-player", player="Bo")
    table.roll("3d6", whose)
    table.answer([1, 2], player=whose, part=True)
    table.send("cancel", player="Bo", scope="own")
    start_own(table, "d20", "Bo")
    table.send("cancel", player="Bo", scope="own")
    assert totals(table.answer([3], player=whose)) == [6]


def test_a_new_check_for_anyone_comes_after_dice_in_progress_and_before_an_old_check(table):
    start_own(table, "2d6", "Ann")
    table.answer([1], player="Ann", part=True)
    start_own(table, "d6+10")
    assert [totals(table.answer([2], player="Ann")) for _ in range(2)] == [[3], [12]]


def test_picking_a_check_leaves_a_roll_in_which_the_opponent_has_thrown(table):
    table.start("supercity", "opposed", "Ann", "Bo", dice=1, against=2)
    table.answer([5, 6], player="Bo")
    key = table.turn_of("Ann").key
    start_own(table, "d20", "Ann")
    assert table.answer([1], player="Ann", to=key)[0].outcome["total_b"] == 11


@pytest.mark.parametrize(
    "drop",
    [
        lambda table: table.send("cancel"),
        lambda table: table.send("cancel", player="Ann", scope="own"),
        lambda table: table.roll("d4"),
        lambda table: start_own(table, "d4", "Ann"),
        lambda table: table.send("undo"),
        lambda table: table.send("remove-player", player="Ann"),
    ],
)
def test_dice_in_progress_can_be_had_back(table, drop):
    table.roll("3d6+1", "Ann")
    table.throw(1, 2)
    drop(table)
    assert [(each.player, each.recent) for each in table.view.recoverable] == [("Ann", True)]
    stale = table.view.recoverable[0]
    put_back(table)
    assert totals(table.throw(3)) == [7]
    assert [each.title for each in table.view.awaiting if each.player == "Ann"] == ["3d6+1"]
    with pytest.raises(Refusal, match="put back already"):
        table.press(stale)


def test_an_unanswered_throw_can_be_had_back(table):
    table.roll("d20")
    table.throw(3, 4)
    table.throw(("d20", 9))
    put_back(table)
    assert totals(table.tap("Just add them up")) == [7]


def test_another_players_throw_or_typing_leaves_a_question_open(table):
    table.claim(Ann="red", Bo="blue")
    table.roll("d20", "Ann")
    table.throw(("d6", 3, "red"))
    table.throw(("d6", 4, "blue"))
    table.answer([5], player="Bo")
    assert totals(table.tap("Just add them up")) == [3]


def test_presets_colours_and_players_can_be_had_back(table):
    def save(notation, **more):
        params = {"notation": notation}
        table.send("save-preset", player="Ann", name="Sword", game="dice", check="roll", params=params, **more)

    table.claim(Ann="red")
    save("d20+1")
    table.send("set-counter", player="Ann", counter="Gold", value=7)
    before = table.view.players
    with pytest.raises(Refusal, match="has a preset 'Sword' already"):
        save("d20+2", replace=False)
    for drop in (
        lambda: save("d20+2"),
        lambda: table.send("delete-preset", player="Ann", name="Sword"),
        lambda: table.send("release", player="Ann"),
        lambda: table.send("remove-player", player="Ann"),
    ):
        drop()
        assert table.view.players != before
        table.send("restore")
        assert table.view.players == before


def test_what_was_dropped_follows_a_rename(table):
    table.roll("d6+1", "Ann")
    table.send("cancel")
    table.send("rename-player", player="Ann", name="Anna")
    table.send("add-player", player="Ann")
    assert table.view.recoverable[0].label == "Anna's check “d6+1”"
    put_back(table)
    assert table.view.awaiting[0].player == "Anna"


def test_undo_and_restore_have_no_depth_limit(table):
    table.start("foul-blood", "blood", "Ann", blood=6)
    table.throw(("d6", 1, "red"), ("d6", 5, "white"))
    for value in range(40):
        table.answer([value % 6 + 1], player="Ann", to="plain")
    before = [(roll.status, roll.dice, roll.outcome) for roll in table.rolls]
    assert [table.send("undo", player="Ann", scope="own")[0].id for _ in before] == list(range(41, 0, -1))
    assert table.counters("Ann") == {"Blood": "6/10"}
    assert {table.send("restore", roll=roll.id)[0].change for roll in table.rolls} == {"restored"}
    assert [(roll.status, roll.dice, roll.outcome) for roll in table.rolls] == before
    assert (table.counters("Ann"), table.view.recoverable) == ({"Blood": "5/10"}, [])
    with pytest.raises(Refusal, match="has not been undone"):
        table.send("restore", roll=1)


def test_a_phones_undo_reaches_only_its_own_rolls_and_steps(table):
    table.answer([1], player="Ann")
    table.answer([2], player="Bo")
    table.start("supercity", "opposed", "Bo", "Cy", dice=2, against=2)
    table.answer([1], player="Bo", part=True)
    table.answer([6], player="Cy", part=True)
    assert (table.view.undoable.label, table.view.undoable.players) == ("Cy's last throw", ["Cy"])
    assert [roll.id for roll in table.send("undo", player="Ann", scope="own")] == [1]
    with pytest.raises(Refusal, match="Ann has nothing to undo"):
        table.send("undo", player="Ann", scope="own")
    table.send("undo", player="Bo", scope="own")
    assert [(die.side, die.value) for die in table.view.awaiting[0].dice] == [("b", 6)]


@pytest.mark.parametrize("scope", ["own", "table", None])
def test_undo_takes_back_corrections_and_rolls_in_the_order_they_were_made(table, scope):
    table.answer([1], player="Ann")
    table.send("correct", roll=1, answers=[[2]])
    table.answer([6], player="Ann")
    table.send("correct", roll=1, answers=[[3]])
    table.send("apply", roll=1, modifier=10)
    undone = [table.send("undo", player="Ann", scope=scope)[0] for _ in range(5)]
    assert [(roll.id, roll.status, roll.outcome["total"]) for roll in undone] == [
        (1, "resolved", 3),
        (1, "resolved", 2),
        (2, "void", 6),
        (1, "resolved", 1),
        (1, "void", 1),
    ]


def test_a_mistaken_correction_is_taken_back_with_its_lesson_and_can_be_restored(table):
    (original,) = table.throw(3, 4)
    table.send("correct-die", roll=1, die=0, value=6)
    undo = table.view.undoable
    assert (undo.label, table.press(undo)[0].dice) == ("The change to roll 1 (Total 10)", original.dice)
    assert [lesson.value for lesson in table.lessons] == [6, 3]
    with pytest.raises(Refusal, match="has changed"):
        table.press(undo)  # a double tap
    assert totals(table.send("restore", roll=1) + table.send("revert", roll=1, revision=1)) == [10, 7]


def test_a_check_put_on_a_past_roll_shows_its_dice_and_comes_off_when_cancelled(table):
    (original,) = table.throw(3, 4)
    (reopened,) = table.send("apply", params={"notation": "3d6"})
    assert (reopened.status, [die.value for die in reopened.dice]) == ("waiting", [3, 4])
    assert (reopened.photos, reopened.summary) == (original.photos, "Reopened. One more d6")
    (back,) = table.send("cancel")
    assert back.model_dump(exclude={"revision", "change"}) == original.model_dump(exclude={"revision", "change"})
    put_back(table)
    assert [(roll.id, roll.outcome["total"]) for roll in table.throw(5)] == [(1, 12)]


@pytest.mark.parametrize(("command", "total"), [("resume", 6 + 6 + 2), ("revert", 5)])
def test_a_roll_left_unfinished_is_resumed_or_put_back(table, command, total):
    table.roll("d6!")
    table.throw(5)
    table.send("correct-die", roll=1, die=0, value=6)
    table.throw(6)
    table.roll("d20")
    assert table.send(command, roll=1) or table.throw(2)
    assert totals(table.rolls) == [total]


def test_reading_again_keeps_what_a_person_has_said(table):
    table.claim(Ann="white")
    table.throw(3, 4, ("d6", 1, "white", "unclear"), ids=(1, 2, 3))
    table.tap("2")
    table.send("correct-die", roll=1, die=0, value=6)
    table.send("apply", player="Bo", modifier=10)
    assert table.throw(2, 4, ("d6", 1, "white", "unclear"), ids=(1, 2, 3), again=True) == []
    assert "corrected by hand stands" in table.view.notices[0]
    (roll,) = table.throw(5, 3, 1, ids=(2, 1, 3), again=True)
    assert (roll.id, roll.player, roll.outcome["total"]) == (1, "Bo", 6 + 5 + 2 + 10)


def test_reading_again_does_not_bring_back_what_a_person_took_out(table):
    table.throw(3, 4, ids=(1, 2))
    table.send("correct", roll=1, answers=[[6]])
    assert table.throw(3, 5, ids=(1, 2), again=True) == []
    assert totals(table.rolls) == [6]


def test_reading_again_finds_its_roll_behind_a_typed_one_and_keeps_a_typed_rethrow(table):
    table.roll("2d6!", "Ann")
    table.throw(6, 4, ids=(1, 2))
    table.answer([2])
    table.answer([1], player="Bo")
    (roll,) = table.throw(6, 5, ids=(1, 2), again=True)
    assert (roll.id, roll.answers) == (1, ([6, 5], [2]))


def test_undo_after_a_tap_on_a_counter_takes_back_the_tap_and_no_roll(table):
    table.play("foul-blood blood", "Ann", [{"value": 1, "colour": "red"}, {"value": 2, "colour": "white"}])
    table.send("adjust", player="Ann", counter="Blood", by=-1)
    assert table.view.undoable.label == "Ann's change to Blood"
    assert (table.send("undo"), table.value("Ann", "blood")) == ([], 9)


def test_each_of_two_who_threw_at_once_undoes_only_their_own(table):
    table.claim(Ann="red", Bo="blue")
    table.throw(("d6", 1, "red"), ("d6", 2, "blue"))
    assert [roll.player for roll in table.send("undo", player="Ann", scope="own")] == ["Ann"]
    assert table.view.undoable.label == "Bo's roll 2 (Total 2)"


def test_undo_goes_on_through_the_rolls_past_the_end_of_its_log(table, monkeypatch):
    monkeypatch.setattr("station.table.model.transaction.STEPS_KEPT", 2)
    for value in range(1, 6):
        table.throw(value)
    assert [table.press(table.view.undoable)[0].id for _ in range(5)] == [5, 4, 3, 2, 1]


def test_a_restart_drops_a_check_that_is_gone_and_refuses_a_newer_format(table):
    table.start("fivefold", "action", "Ann", dice=2, difficulty=1)
    table.throw(6, 1)
    table.parts = {name: text.replace("fivefold", "uninstalled") for name, text in table.parts.items()}
    table.restart()
    assert (table.view.awaiting, table.view.players[0].name) == ([], "Ann")
    assert "uninstalled" in table.view.notices[0]
    table.note = '{"format": 4}'
    with pytest.raises(StationError, match="newer release"):
        table.restart()


def test_each_of_several_corrections_that_were_undone_is_restored_by_its_roll(table):
    table.answer([3])
    for face in (4, 5):
        table.send("correct", roll=1, answers=[[face]])
    table.send("undo")
    table.send("undo")
    assert [table.send("restore", roll=1)[0].outcome["total"] for _ in range(2)] == [4, 5]
    with pytest.raises(Refusal, match="has not been undone"):
        table.send("restore", roll=1)


def test_what_can_be_put_back_says_what_it_was(table):
    table.answer([3])
    table.send("undo")
    table.send("start", player="Ann", label="Axe", game="d20", check="attack", params={"target": 5, "damage": "1d8"})
    table.answer([15], player="Ann")
    assert table.view.undoable.label == "Ann's roll 2 (Axe)"
    table.roll("2d6", "Ann")
    assert [each.label for each in table.view.recoverable] == [
        "Ann's checks “Axe” and “Axe (damage)”",
        "Roll 1 (Total 3)",
    ]
