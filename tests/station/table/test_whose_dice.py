"""Dice go where the pages said, and a roll reads the counters of whoever turns out to throw it."""

import pytest

from station.table.refusal import Refusal

FOUL = (("d6", 1, "red"), ("d6", 5, "white"))
D20 = {"game": "dice", "check": "roll", "params": {"notation": "1d20"}}
DUEL = {"ability": 9, "dice": 3, "against_ability": 9, "against": 3}


def told(table):
    """Who is told to throw, and who is offered "I'm next"."""
    turns = table.public.turns[:-1]
    return [turn.player for turn in turns if turn.yours], [turn.player for turn in turns if turn.me_next]


@pytest.mark.parametrize("way", ["typed", "own colour", "together", "next"])
def test_an_opponent_who_was_not_named_has_their_wounds_counted(table, way):
    table.send("set-carried", player="Bo", game="daemons", values={"wounds": 1})
    table.claim(**({"Ann": "red", "Bo": "blue"} if way in ("own colour", "together") else {}))
    table.start("daemons", "opposed", "Ann", **DUEL)
    hers, his = [("d6", 1, "red")] * 3, [("d6", 2, "blue")] * 4
    assert table.turn_of("Bo").needs["count"] == 4
    if way == "together":
        table.throw(*hers, *his)
    elif way == "typed":
        table.throw(*hers) + table.answer([2] * 4, player="Bo")
    else:
        table.throw(*hers) + table.send("throw-next", player="Bo") + table.throw(*his)
    assert (table.rolls[0].opponent, len(table.rolls[0].dice), table.value("Bo", "experience")) == ("Bo", 7, 4)


def test_an_opponent_who_was_not_named_is_offered_their_momentum(table):
    table.send("set-carried", player="Bo", game="excelsior", values={"pool": {"face": 4, "count": 2}})
    table.start("excelsior", "opposed", "Ann", dice=1, against=2)
    table.answer([1], player="Ann")
    assert table.answer([4, 2], player="Bo") == []
    assert table.turn_of("Bo").options


def test_a_preset_keeps_its_opponent(table):
    table.send("save-preset", player="Ann", name="Duel", game="daemons", check="opposed", params=DUEL, opponent="Bo")
    table.send("rename-player", player="Bo", name="Bob")
    assert table.view.players[0].presets[0].opponent == "Bob"


@pytest.mark.parametrize("claims", [{}, {"Ann": "red", "Bo": "blue"}])
def test_two_who_throw_the_colours_that_the_rules_name_take_turns(table, claims):
    table.claim(**claims)
    for name in ("Ann", "Bo"):
        table.start("foul-blood", "blood", name)
    for name, other in [("Bo", "Ann"), ("Ann", "Bo")] * 2:
        assert (table.public.next, told(table), table.turn_of(other).prompt) == (
            name,
            ([name], [other]),
            f"{name} is next",
        )
        assert table.throw(*FOUL)[0].player == name
    table.press(table.turn_of("Ann").me_next)
    assert table.throw(*FOUL)[0].player == "Ann"


def test_when_everyone_is_asked_one_is_next_and_any_other_may_go_first(table):
    for name in ("Ann", "Bo", "Cy"):
        table.send("add-player", player=name)
    table.claim(Di="green")
    table.send("request", players="everyone", **D20)
    assert told(table) == (["Ann", "Di"], ["Bo", "Cy"])
    table.press(table.turn_of("Cy").me_next)
    assert [table.throw(("d20", value))[0].player for value in (1, 2, 3)] == ["Cy", "Ann", "Bo"]


def test_dice_that_are_not_the_next_ones_go_to_the_check_that_they_fit(table):
    for name, notation in (("Bo", "2d6"), ("Ann", "d20")):
        table.roll(notation, name)
        table.answer([1] * (1 + (name == "Bo")), player=name)
    assert [(roll.player, roll.plain) for roll in table.throw(3, 4)] == [("Bo", False)]


def test_one_who_is_away_is_not_asked_or_waited_for(table):
    for name in ("Ann", "Bo"):
        table.send("add-player", player=name)
    table.send("request", request=1, players="everyone", **D20)
    table.send("set-away", player="Ann")
    table.send("request", request=2, players="everyone", **D20)
    assert (table.view.next, [each.waiting for each in table.view.requests]) == ("Bo", [["Bo"], ["Bo"]])
    table.send("set-away", player="Ann", away=False)
    assert [each.waiting for each in table.view.requests] == [["Ann", "Bo"], ["Bo"]]


@pytest.mark.parametrize("way", ["typed", "photographed"])
def test_the_game_masters_die_is_the_creatures_while_players_owe_theirs(table, way):
    table.send("add-player", player="Ann")
    table.send("request", players=["Ann"], creatures=["Ogre"], **D20)
    rolls = table.answer([7], keyed=True) if way == "typed" else table.photograph(None, ("d20", 7), keyed=True)
    assert [(roll.creature, roll.player) for roll in rolls] == [("Ogre", None)]


def test_damage_that_is_due_outlasts_the_next_attack(table):
    attack = {"game": "d20", "check": "attack", "params": {"target": 5, "damage": "1d8"}, "player": "Ann"}
    table.send("start", scope="own", **attack)
    table.throw(("d20", 12))
    table.send("start", scope="own", **attack)
    assert [(roll.check, roll.follows) for roll in table.throw(("d8", 4))] == [("damage", 1)]
    table.throw(("d20", 12))
    table.send("start", **attack)  # which replaces any running check
    table.send("restore")
    assert [(roll.check, roll.follows) for roll in table.throw(("d8", 4))] == [("damage", 3)]


def test_the_dead_stay_dead_until_healing_resets_their_saves(table):
    table.send("add-player", player="Bo")
    table.send("set-counter", player="Bo", counter="HP", value=0, maximum=9)
    assert table.play("d20 death-save", "Bo", [2], [3], [4]).outcome["state"] == "dead"
    with pytest.raises(Refusal, match=r"[Dd]ead"):
        table.answer([12])
    assert table.throw(("d20", 12))[0].plain and "dead" in table.view.notices[0].lower()
    assert table.value("Bo", "failures") == 3
    table.send("adjust", player="Bo", counter="HP", by=1)
    table.send("adjust", player="Bo", counter="HP", by=-1)
    assert table.answer([2])[0].outcome["failures"] == 1
    table.answer([20])
    assert (table.value("Bo", "failures"), table.value("Bo", "HP")) == (0, 1)


def test_hit_points_that_are_first_given_to_the_dying_reset_their_saves(table):
    table.play("d20 death-save", "Bo", [2], [12])
    table.send("set-counter", player="Bo", counter="Hit points", value=5)
    assert (table.value("Bo", "successes"), table.value("Bo", "failures")) == (0, 0)


def test_several_creatures_are_next(table):
    table.send("add-player", player="Bo")
    table.send("request", game="dice", check="roll", params={"notation": "1d20"}, creatures=["Rat", "Bat"])
    assert table.turn_of("Bo").prompt == "Next: Rat and Bat"
