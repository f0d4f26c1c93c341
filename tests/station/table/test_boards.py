"""A board has one verdict for each roll, takes newcomers, and keeps its order and marker through any change."""

import pytest

from station.table.refusal import Refusal

D20 = {"game": "dice", "check": "roll", "params": {"notation": "1d20"}}


@pytest.fixture
def table(table):
    for name in ("Ann", "Bo", "Cy"):
        table.send("add-player", player=name)
    return table


@pytest.fixture
def fight(table):
    table.send("request", request="order", label="Initiative", players="everyone", **D20)
    for value in (15, 10, 5):
        table.answer([value])
    return table


def names(table):
    return [row.name for row in table.view.boards[0].rows]


def row_of(table, name):
    return next(row for row in table.view.boards[0].rows if row.name == name)


def next_turn(table):
    table.send("next-turn", request="order")
    (board,) = table.view.boards
    return board.round, next(row.name for row in board.rows if row.turn)


@pytest.mark.parametrize("players", [["Ann"], ["Ann", "Bo"]])
@pytest.mark.parametrize("check", [{"game": "d20", "check": "test", "params": {"target": 10}}, D20])
def test_the_pass_mark_is_the_checks_target(table, check, players):
    table.send("request", players=players, difficulty=15, **check)
    (roll,) = table.answer([12])
    assert (roll.outcome["success"], "15" in roll.summary) == (False, True)
    assert [board.rows[0].passed for board in table.view.boards] == [False] * (len(players) - 1)


def test_a_check_with_no_target_takes_no_pass_mark(table):
    with pytest.raises(Refusal, match="takes no pass mark"):
        table.send("request", game="percentile", check="skill", params={"skill": 50}, difficulty=15)


def test_creatures_and_others_join_a_board_with_a_roll_or_a_score(fight):
    assert next_turn(fight) == (1, "Ann")
    fight.send("add-player", player="Di")
    for count in (2, 1):
        fight.send("request", request="order", join=True, creatures=[{"name": "Goblin", "count": count}], **D20)
    fight.send("request", request="order", join=True, players=["Ann", {"name": "Di", "score": 7}], **D20)
    fight.answer([12, 1, 20])
    assert names(fight) == ["Goblin 3", "Ann", "Goblin 1", "Bo", "Di", "Cy", "Goblin 2"]
    assert next_turn(fight) == (1, "Goblin 1")
    with pytest.raises(Refusal, match="on that board already"):
        fight.send("request", request="order", join=True, players="everyone", **D20)


def test_rows_are_moved_and_removed_and_the_marker_goes_on(fight):
    def move(name, before):
        fight.send(
            "move-row", request="order", row=row_of(fight, name).row, before=before and row_of(fight, before).row
        )
        return names(fight)

    assert [move("Cy", "Bo"), move("Ann", "Bo"), move("Cy", None)] == [
        ["Ann", "Cy", "Bo"],
        ["Cy", "Ann", "Bo"],
        ["Ann", "Bo", "Cy"],
    ]
    assert [next_turn(fight), next_turn(fight)] == [(1, "Ann"), (1, "Bo")]
    fight.send("remove-row", request="order", row=row_of(fight, "Bo").row)
    assert next_turn(fight) == (1, "Cy")
    fight.send("restore")
    assert names(fight) == ["Ann", "Bo", "Cy"]


def test_two_rolls_change_hands_and_nobody_is_asked_again(fight):
    fight.send("apply", roll=1, player="Bo")
    fight.send("apply", roll=2, player="Ann")
    assert (names(fight), fight.view.awaiting) == (["Bo", "Ann", "Cy"], [])


def test_next_goes_on_from_a_marked_row_that_was_undone_and_a_double_tap_moves_once(fight):
    assert [next_turn(fight) for _ in range(5)][-1] == (2, "Bo")
    marked = row_of(fight, "Bo").row
    fight.send("undo", roll=2)
    fight.send("next-turn", request="order", row=marked)
    with pytest.raises(Refusal, match="moved on"):
        fight.send("next-turn", request="order", row=marked)
    assert (fight.view.boards[0].round, row_of(fight, "Cy").turn) == (2, True)


def test_a_creatures_counters_are_the_game_masters_and_it_leaves_with_its_board(fight):
    ogre = {"name": "Ogre", "score": 12, "hit_points": 7, "armour_class": 11}
    fight.send("request", request="order", join=True, creatures=[ogre], **D20)
    assert ([each.role for each in fight.view.counters], fight.public.counters) == (["hit_points", "armour_class"], [])
    with pytest.raises(Refusal, match="only the game master"):
        fight.send("adjust", player="Ogre", counter="HP", by=-1)
    assert fight.play("d20 attack", "Ann", [11], [8], opponent="Ogre", damage="1d8").follows == 4
    fight.take("8 damage", player="Ogre")
    assert [row.fallen for row in fight.public.boards[0].rows] == [False, True, False, False]
    assert [next_turn(fight), next_turn(fight)] == [(1, "Ann"), (1, "Bo")]
    fight.send("request", request="all", players="everyone", **D20)
    assert fight.view.requests[-1].waiting == ["Ann", "Bo", "Cy"]
    fight.send("cancel", request="order")
    assert fight.view.creatures == []
    fight.send("undo")
    assert fight.value("Ogre", "hit_points") == 0


def test_a_creature_is_listed_only_while_its_request_is_open(table):
    table.send("request", game="dice", check="roll", params={"notation": "1d20"}, creatures=["Rat"], keep=False)
    assert [each.name for each in table.view.creatures] == ["Rat"]
    table.answer([4], keyed=True)
    assert table.view.creatures == []
    table.send("undo")
    assert [each.name for each in table.view.creatures] == ["Rat"]
