import pytest

from station.table.refusal import Refusal


@pytest.fixture
def table(table):
    for name in ("Ann", "Bo", "Cy"):
        table.send("add-player", player=name)
    return table


def ask(table, request="r", notation="1d20", **fields):
    fields = {"game": "dice", "check": "roll", "params": {"notation": notation}, **fields}
    table.send("request", request=request, **fields)


def rows(table):
    return [(row.name, row.score) for row in table.view.boards[0].rows]


def test_a_label_names_the_prompt_and_the_roll_until_another_check_is_put_on_it(table):
    table.send("start", game="dice", check="roll", params={"notation": "d20+7"}, player="Bo", label="Perception")
    assert table.view.prompt == "Bo: Perception. Throw one d20"
    (roll,) = table.answer([11])
    assert (roll.label, roll.title, roll.request) == ("Perception", "Perception", None)
    assert table.send("correct", roll=roll.id, answers=[[12]])[0].label == "Perception"
    assert table.send("apply", modifier=1)[0].label == "Perception"
    assert table.send("apply", game="d20", check="test")[0].label is None
    assert table.send("undo", scope="table")[0].title == "Perception"


def test_requests_are_answered_in_order_ahead_of_the_armed_check_and_replace_nothing(table):
    table.roll("1d20+100", "Bo")
    ask(table, "first", "1d20+1", players=["bo"], label="Stealth")
    ask(table, 2, "1d20+2", players=["Ann", {"name": "Bo", "params": {"notation": "1d20+3"}}])
    table.roll("1d20+200", "Bo")
    table.send("cancel", player="Ann")
    assert [(each.request, each.waiting) for each in table.view.requests] == [("first", ["Bo"]), (2, ["Ann", "Bo"])]
    made = [table.answer([10], player="Bo")[0] for _ in range(3)]
    assert [(roll.request, roll.label, roll.outcome["total"]) for roll in made] == [
        ("first", "Stealth", 11),
        (2, None, 13),
        (None, None, 210),
    ]
    table.send("cancel")
    assert [(each.waiting, each.rolls) for each in table.view.requests] == [([], [1]), (["Ann"], [2])]
    table.send("cancel", request=2)
    assert ([each.request for each in table.view.requests], table.view.awaiting) == (["first"], [])


def test_a_start_leaves_a_requests_dice_and_a_request_lets_a_begun_roll_finish(table):
    table.roll("1d6!", "Ann")
    table.answer([6], player="Ann")
    ask(table, notation="1d8!", players=["Ann"])
    assert table.answer([2], player="Ann")[0].outcome["total"] == 8
    table.answer([8], player="Ann")
    table.roll("1d4")
    assert table.answer([3], player="Ann")[0].outcome["total"] == 11


def test_anyones_request_takes_one_roll_even_from_a_player_with_a_check(table):
    table.claim(Ann="red", Bo="blue")
    table.roll("1d20+100", "Ann")
    ask(table)
    assert table.view.requests[0].waiting == [None]
    made = table.throw(("d20", 5, "red"), ("d20", 6, "blue"))
    assert [(roll.player, roll.request, roll.outcome["total"]) for roll in made] == [("Ann", "r", 5), ("Bo", None, 6)]


def test_each_player_has_their_own_modifier_and_the_asker_says_what_to_beat(table):
    saved = {"modifier": 7, "target": 5, "mode": "normal"}
    table.send("save-preset", player="Ann", name="perception", game="d20", check="test", params=saved)
    table.send("save-preset", player="Bo", name="Perception", game="dice", check="roll", params={"notation": "d20+2"})
    asked = {"game": "d20", "check": "test", "params": {"modifier": 0, "target": 15, "mode": "advantage"}}
    ask(table, label="Perception", players="everyone", **asked)
    for dice in ([3, 7], [20], [15, 2]):
        table.answer(dice)
    board = [(row.name, row.score, row.passed) for row in table.view.boards[0].rows]
    assert board == [("Bo", 22, True), ("Cy", 15, True), ("Ann", 14, False)]
    ask(table, "vs", "d20 vs 15", label="Perception", players=["Bo"])
    assert table.answer([13])[0].outcome == {"total": 15, "success": True}
    ask(table, "tool", label="Perception", players=["Bo"], presets=False)
    assert table.answer([4])[0].outcome["total"] == 4


def test_the_board_follows_corrections_undo_a_change_of_hands_and_a_rename(table):
    ask(table, players=["Ann", {"name": "Bo", "params": {"notation": "1d20+5"}}, "Cy"], difficulty=10)
    (roll,) = table.throw(("d20", 8))
    assert (rows(table), table.view.boards[0].rows[0].passed) == ([("Ann", 8), ("Bo", None), ("Cy", None)], False)
    table.send("apply", player="Bo")
    assert (rows(table)[0], table.view.requests[0].waiting) == (("Bo", 13), ["Ann", "Cy"])
    table.throw(("d20", 15))
    table.send("correct", roll=roll.id, answers=[[18]])
    table.send("rename-player", player="Bo", name="Bob")
    assert rows(table) == [("Bob", 23), ("Ann", 15), ("Cy", None)]
    table.send("undo", roll=roll.id)
    assert table.view.prompt == "Bob: Throw one d20 (plus 5, against 10)"
    table.send("restore", roll=roll.id)
    table.send("remove-player", player="Cy")
    assert (rows(table), table.view.awaiting) == ([("Bob", 23), ("Ann", 15)], [])
    table.send("restore")
    assert table.view.prompt == "Cy: Throw one d20 (against 10)"


def test_next_goes_down_the_board_and_round_again(table):
    ask(table, players="everyone")
    with pytest.raises(Refusal, match="nobody has rolled"):
        table.send("next-turn", request="r")
    for value in (4, 19, 11):
        table.answer([value])
    seen = []
    for by in (1, 1, 1, 1, -1):
        table.send("next-turn", request="r", by=by)
        seen += [(table.view.boards[0].round, row.name) for row in table.view.boards[0].rows if row.turn]
    assert seen == [(1, "Bo"), (1, "Cy"), (1, "Ann"), (2, "Bo"), (1, "Ann")]


def test_creatures_share_one_throw_from_left_to_right_while_players_throw_their_own(table):
    table.claim(Ann="red", Cy="green")
    goblins = {"name": "Goblin", "count": 2, "modifier": 2}
    ask(table, label="Initiative", players=["Ann"], creatures=[goblins, "Ogre"])
    assert table.view.awaiting[1].prompt == "Goblin 1, Goblin 2 and Ogre: Initiative. Throw three d20"
    assert table.throw(("d20", 1, "green"))[0].request is None
    dice = [("d20", 3, "black"), ("d20", 9, "red"), ("d20", 17, "black"), ("d20", 12, "black", "unclear")]
    table.throw(*dice, boxes=[(x, 0, 40, 40) for x in (300, 0, 100, 200)])
    made = table.tap("12")
    assert (made[0].title, made[0].player) == ("Goblin 1: Initiative", None)
    assert rows(table) == [("Goblin 1", 19), ("Goblin 2", 14), ("Ann", 9), ("Ogre", 3)]


def test_reading_again_revises_only_the_creature_whose_die_has_changed(table):
    ask(table, creatures=["Rat", "Bat"])
    table.throw(("d20", 6), ("d20", 2), ids=(1, 2))
    assert table.throw(("d20", 9), ("d20", 2), ids=(1, 2), again=True)[0].creature == "Rat"
    assert (rows(table), table.view.questions) == ([("Rat", 9), ("Bat", 2)], [])


def test_a_creature_whose_die_explodes_goes_on_by_itself_with_the_game_masters_claimed_dice(table):
    table.claim(Cy="green")
    ask(table, notation="1d6!", creatures=["Rat", "Bat"], thrower="Cy")
    assert [roll.creature for roll in table.throw(("d6", 6, "green"), ("d6", 2, "green"))] == ["Bat"]
    assert table.view.prompt.startswith("Rat: ")
    table.throw(("d6", 3, "green"))
    assert (rows(table), table.view.awaiting) == ([("Rat", 9), ("Bat", 2)], [])


def test_newer_boards_push_off_neither_the_turn_order_nor_the_one_being_answered(table):
    ask(table, "order", players=["Ann", "Bo"])
    table.answer([1])
    table.answer([2])
    table.send("next-turn", request="order")
    for number in range(5):
        ask(table, number, players="everyone")
    assert [board.request for board in table.view.boards] == ["order", 0, 4, 3]


def test_a_request_that_is_not_kept_closes_once_it_is_answered(table):
    ask(table, players=["Ann"], keep=False)
    assert (table.answer([4])[0].request, table.view.requests) == ("r", [])


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"players": ["Ann", "Zed"]}, "no player 'Zed'"),
        ({"players": ["Ann", "ann"]}, "Ann is named twice"),
        ({"players": [{"name": "Bo", "params": {"notaton": "d4"}}]}, "for Bo: .*notaton"),
        ({"creatures": [{"name": "Rat", "count": 21}]}, "20 creatures"),
        ({"request": "open"}, "'open' is open already"),
        ({"label": "x" * 101}, "label"),
        ({"game": "fivefold", "check": "nothing"}, "nothing"),
    ],
)
def test_a_bad_request_is_refused_by_name(table, fields, complaint):
    ask(table, "open")
    with pytest.raises(Refusal, match=complaint):
        ask(table, **fields)


def test_an_unknown_request_is_refused_by_name(table):
    for command in ("cancel", "next-turn", "reveal"):
        with pytest.raises(Refusal, match="no open request 'gone'"):
            table.send(command, request="gone")


def test_a_table_holds_200_open_requests(table):
    for number in range(200):
        ask(table, number, players=["Ann"])
    with pytest.raises(Refusal, match="200 open requests"):
        ask(table, 200)
    assert [table.answer([9], player="Ann")[0].request for _ in range(3)] == [0, 1, 2]
    ask(table, 200)
    assert len(table.view.requests) == 201
