"""Rolls that lead on with no tap, natural 20s, and a plain throw that could mean three things."""

import json

import pytest

from station.feed.home_assistant import brief
from tests.support.tables import Table


@pytest.fixture
def table():
    table = Table()
    table.start("d20", "attack", modifier=5, target=15, damage="1d8+3")
    return table


def awaited(table):
    return [(each.player, each.check, each.needs["count"]) for each in table.view.awaiting]


ATTACK = (None, "attack", 1)


def test_a_hit_asks_for_its_damage_once_and_a_miss_does_not(table):
    table.throw(("d20", 9))
    assert awaited(table) == [ATTACK]
    table.throw(("d20", 20))
    assert table.view.prompt == "Throw two d8 for critical damage (plus 3)"
    table.throw(("d8", 2))
    (damage,) = table.throw(("d8", 7))
    assert (damage.check, damage.outcome, damage.follows) == ("damage", {"total": 12}, 2)
    assert awaited(table) == [ATTACK]


def test_each_player_owes_their_own_damage(table):
    table.claim(Ann="red", Bo="blue")
    table.throw(("d20", 20, "red"), ("d20", 12, "blue"))
    table.throw(("d8", 4, "blue"))
    assert (table.rolls[-1].player, table.rolls[-1].outcome) == ("Bo", {"total": 7})
    assert awaited(table) == [("Ann", "damage", 2), ATTACK]


def test_the_damage_follows_corrections_and_undo(table):
    table.throw(("d20", 2))
    for natural, due in (
        (12, [(None, "damage", 1)]),
        (20, [(None, "damage", 2)]),
        (3, []),
        (12, [(None, "damage", 1)]),
    ):
        table.send("correct", roll=1, answers=[[natural]])
        assert awaited(table) == [*due, ATTACK]
    table.throw(("d8", 5))
    table.send("correct", roll=1, answers=[[20]])
    assert awaited(table) == [ATTACK] and "Roll 2 followed from roll 1" in table.view.notices[0]
    table.send("undo", roll=2)
    assert awaited(table) == [(None, "damage", 2), ATTACK]
    table.send("undo", roll=1)
    assert awaited(table) == [ATTACK]


def test_a_volley_goes_from_hits_to_wounds_to_the_defenders_saves():
    table = Table()
    table.claim(Ann="red", Bo="blue")
    table.start("wargame", "attack", "Ann", "Bo", attacks=3, hit=3, wound=4, save=5)
    table.throw(*[("d6", value, "red") for value in (3, 6, 2)])
    table.throw(("d6", 4, "red"), ("d6", 1, "red"))
    assert table.view.prompt == "Bo: Throw one d6 to save on 5+"
    (roll,) = table.throw(("d6", 4, "blue"))
    assert roll.outcome == {"hits": 2, "wounds": 1, "unsaved": 1}


def test_the_event_carries_the_natural_and_the_dice():
    table = Table()
    table.roll("2d20kh+5")
    (roll,) = table.throw(("d20", 20), ("d20", 1))
    event = json.loads(brief(roll.model_dump(mode="json")))
    assert (event["event_type"], event["natural"]) == ("roll", 20)
    assert event["dice"] == [
        {"kind": "d20", "value": 20, "counted": True},
        {"kind": "d20", "value": 1, "counted": False},
    ]
    assert table.send("correct", roll=1, answers=[[19, 1]])[0].natural is None


def test_two_tens_with_one_d10_are_asked_about():
    table = Table()
    assert table.throw(("d%", 70), ("d%", 50), ("d10", 2)) == []
    assert [option.label for option in table.view.awaiting[0].options] == [
        "Bonus die: 52",
        "Penalty die: 72",
        "A sum: 122",
    ]
    (roll,) = table.answer("bonus")
    assert (roll.game, roll.plain, roll.outcome) == ("dice", True, {"total": 52})
    assert [die.counted for die in roll.dice] == [False, True, True]
    (roll,) = table.send("apply", roll=1, game="percentile", check="skill", params={"skill": 60, "bonus": 1})
    assert roll.outcome["level"] == "regular"
    assert table.throw(("d%", 70), ("d10", 2))[0].outcome == {"total": 72}


def test_fate_dice_are_typed_in_place_of_d6():
    table = Table()
    table.roll("2dF+1")
    table.answer([{"kind": "dF", "value": 1}], part=True)
    assert table.throw(("d6", 6))[0].outcome == {"total": 3}


def test_a_throw_past_the_limit_of_dice_is_asked_about_and_harms_nothing():
    table = Table()
    table.roll("100d6!")
    for _ in range(11):
        table.throw(*[6] * 100)
    assert "at most 1000 dice" in table.question.text
    assert len(table.view.awaiting[0].dice) == 1000


def test_damage_is_offered_to_hit_points_and_death_saves_carry_on(table):
    table.send("add-player", player="Bo")
    table.send("set-counter", player="Bo", counter="Hit points", value=20)
    table.throw(("d20", 15))
    table.throw(("d8", 4))
    (offer,) = table.view.change_offers
    assert offer.label == "7 damage"
    table.send("take-offer", roll=offer.roll, offer=offer.command["offer"], player="Bo")
    assert [counter.value for counter in table.view.counters if counter.label == "Hit points"] == [13]
    table.start("d20", "death-save", "Bo")
    states = [table.throw(("d20", natural))[-1].outcome["state"] for natural in (12, 1, 9)]
    assert states == ["dying", "dying", "dead"]
