import pytest

from station.table.refusal import Refusal


def d6(colour, *values):
    return [("d6", value, colour) for value in values]


def results(rolls):
    return {roll.player: roll.outcome["total"] for roll in rolls}


def test_a_claiming_throw_makes_no_roll(table):
    table.send("claim", player="Ann")
    assert table.view.prompt == "Ann, throw your dice to claim their colour"
    assert table.throw(*d6("red", 1, 2)) == []
    assert [each.colour for each in table.view.players[0].colours] == ["red"]
    assert results(table.throw(*d6("red", 3))) == {"Ann": 3}


def test_sets_too_alike_are_pointed_out_and_then_asked_about(table):
    table.claim(Ann="red", Bo="blue")
    assert len(table.view.notices) == 1
    table.claim(Cy="crimson")
    table.tap("Cy has such dice too")
    assert "too like Ann's red" in table.view.notices[1]
    assert table.throw(*d6("red", 3)) == []
    assert results(table.tap("Cy")) == {"Cy": 3}


@pytest.mark.parametrize("notation", [None, "d20+2"])
def test_players_who_throw_at_once_get_one_result_each(table, notation):
    table.claim(Ann="red", Bo="blue")
    if notation:
        table.roll(notation)
    bonus = 2 if notation else 0
    rolls = table.throw(("d20", 11, "red"), ("d20", 4, "blue"), lying=(3,))
    assert results(rolls) == {"Ann": 11 + bonus, "Bo": 4 + bonus}
    assert [roll.id for roll in rolls] == [1, 2]


def test_an_unknown_owner_is_asked_about_once(table):
    table.claim(Ann="red", Bo="blue")
    assert results(table.throw(("d20", 11, "red"), ("d20", 4, "green"))) == {"Ann": 11}
    assert table.question.text == "Whose is the green die?"
    assert results(table.tap("Bo")) == {"Bo": 4}
    assert results(table.throw(("d20", 9, "green"))) == {"Bo": 9}


def test_dice_can_be_anyones(table):
    table.claim(Ann="red")
    table.throw(*d6("white", 2))
    assert results(table.tap("Anyone's")) == {None: 2}
    assert results(table.throw(*d6("white", 5))) == {None: 5}


def test_each_player_can_have_a_check_of_their_own(table):
    table.claim(Ann="red", Bo="blue")
    table.roll("d20+1", "Ann")
    table.roll("2d6!", "Bo")
    assert results(table.throw(("d20", 10, "red"), *d6("blue", 6, 1))) == {"Ann": 11}
    assert results(table.throw(("d20", 2, "red"))) == {"Ann": 3}
    assert results(table.throw(*d6("blue", 2))) == {"Bo": 9}


def test_a_start_for_nobody_replaces_every_check(table):
    table.roll("d20", "Ann")
    table.roll("d8", "Bo")
    table.roll("d4")
    assert [waiting.title for waiting in table.view.awaiting] == ["d4"]


def test_borrowed_dice_fill_a_pool(table):
    table.claim(Ann="red", Bo="blue")
    table.roll("3d6", "Ann")
    assert results(table.throw(*d6("red", 1, 2), *d6("blue", 3))) == {"Ann": 6}


def test_a_player_with_no_colour_throws_any_unclaimed_dice(table):
    table.claim(Ann="red")
    table.roll("d6", "Bo")
    assert results(table.throw(*d6("green", 4))) == {"Bo": 4}


def test_colours_that_the_rules_name_do_not_split_a_throw(table):
    table.claim(Ann="red", Bo="white")
    table.start("foul-blood", "blood", "Bo")
    (roll,) = table.throw(*d6("red", 5), *d6("white", 2))
    assert (roll.player, roll.outcome["success"]) == ("Bo", True)


def sums(rolls):
    (roll,) = rolls
    return roll.player, roll.outcome["total_a"], roll.opponent, roll.outcome["total_b"]


ANN, BO = d6("red", 1, 2), d6("blue", 5, 6)


@pytest.mark.parametrize("opponent", ["Bo", None])
@pytest.mark.parametrize("throws", [[BO + ANN], [ANN, BO], [BO, ANN], [BO[:1], ANN[:1] + BO[1:], ANN[1:]]])
def test_opposed_sides_throw_together_or_in_any_order(table, throws, opponent):
    table.claim(Ann="red", Bo="blue")
    table.start("supercity", "opposed", "Ann", opponent, dice=2, against=2)
    assert sums([roll for dice in throws for roll in table.throw(*dice)]) == ("Ann", 3, "Bo", 11)


def test_giving_an_opposed_roll_to_its_opponent_erases_nobody(table):
    table.start("supercity", "opposed", "Ann", "Bo", dice=2, against=2)
    table.throw(*ANN)
    table.throw(*BO)
    assert sums(table.send("apply", player="Bo")) == ("Bo", 3, "Ann", 11)


def test_the_prompt_names_the_side_that_is_awaited(table):
    table.start("supercity", "opposed", "Ann", "Bo", dice=2, against=3)
    table.throw(1, 2)
    assert table.view.prompt.startswith("Bo: Throw three d6")


def test_unclaimed_colours_are_told_apart_by_their_numbers(table):
    table.start("supercity", "opposed", dice=3, against=2)
    assert sums(table.throw(*BO, *d6("red", 1, 1, 1))) == (None, 3, None, 11)


def test_equal_pools_are_asked_about_once(table):
    table.start("supercity", "opposed", dice=2, against=2)
    assert table.throw(*ANN, *BO) == []
    assert sums(table.tap("Blue")) == (None, 11, None, 3)
    assert sums(table.throw(*ANN, *BO)) == (None, 11, None, 3)


def test_a_pool_of_odd_dice_is_one_sides(table):
    table.start("supercity", "opposed", dice=4, against=2)
    assert table.throw(*ANN, *BO) == []
    assert sums(table.throw(1, 1)) == (None, 14, None, 2)


def test_an_early_side_waits_through_the_others_rethrows(table):
    table.claim(Ann="red", Bo="blue")
    table.start("fivefold", "opposed", "Ann", dice=2, against=2)
    assert table.throw(*d6("red", 6, 1), *d6("blue", 5, 2)) == []
    (roll,) = table.throw(*d6("red", 5))
    assert roll.answers == ([6, 1], [5], [5, 2])
    assert [die.side for die in roll.dice] == ["a", "a", "a", "b", "b"]


def test_a_third_player_rolls_beside_an_opposed_check(table):
    table.claim(Ann="red", Bo="blue", Cy="green")
    table.start("supercity", "opposed", "Ann", "Bo", dice=2, against=2)
    opposed, plain = table.throw(*ANN, *BO, *d6("green", 4))
    assert (sums([opposed]), results([plain])) == (("Ann", 3, "Bo", 11), {"Cy": 4})


def test_dice_of_neither_side_and_a_side_out_of_turn_are_asked_about(table):
    table.claim(Ann="red", Bo="blue")
    table.start("supercity", "opposed", "Ann", "Bo", dice=2, against=2)
    table.throw(*d6("green", 5))
    assert table.tap("Bo") == []
    table.throw(*ANN)
    assert table.throw(*d6("red", 1)) == []
    assert "it is Bo's turn" in table.question.text
    assert sums(table.throw(*d6("blue", 6))) == ("Ann", 3, "Bo", 11)


def test_a_remote_opponent_types_before_the_other_side_throws(table):
    table.start("supercity", "opposed", "Ann", "Bo", dice=2, against=2)
    assert table.answer([5, 6], player="bo") == []
    rolls = table.throw(1, 2)
    assert sums(rolls) == ("Ann", 3, "Bo", 11)
    assert [die.source for die in rolls[0].dice] == ["read", "read", "typed", "typed"]


def test_presets_are_saved_replaced_and_deleted(table):
    for notation in ("d20+1", "d20+2"):
        table.send("save-preset", player="Ann", name="Sword", game="dice", check="roll", params={"notation": notation})
    assert [preset.params for preset in table.view.players[0].presets] == [{"notation": "d20+2"}]
    with pytest.raises(Refusal):
        table.send("save-preset", player="Ann", name="Bad", game="dice", check="roll", params={"notation": "d7"})
    table.send("delete-preset", player="Ann", name="sword")
    assert table.view.players[0].presets == []


def test_renaming_and_removing_follow_through_to_the_checks(table):
    table.roll("d6", "Ann")
    table.send("rename-player", player="Ann", name="Anna")
    assert results(table.throw(3)) == {"Anna": 3}
    table.send("remove-player", player="anna")
    assert (table.view.players, table.view.awaiting) == ([], [])
