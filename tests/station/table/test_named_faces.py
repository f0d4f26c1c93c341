"""Emblems are asked about once, and faces with names are counted."""

from dataclasses import replace

import pytest

from station import games
from station.table.refusal import Refusal
from tests.support.tables import Table, as_throw

EAGLE, SKULL = (0, 0, 1, 1), (9, 9, 1, 1)


def throw(table, *changes):
    """A die for each dict of changes to a white d6 that shows 1."""
    plain = as_throw([("d6", 1, "white", "logo" if "emblem" in each else None) for each in changes])
    dice = tuple(replace(die, **each) for die, each in zip(plain.dice, changes, strict=True))
    return table.land(replace(plain, dice=dice), table._photo())


def test_one_answer_settles_every_like_emblem_and_teaches_only_the_die_that_was_shown():
    table = Table()
    throw(table, {"emblem": EAGLE}, {"emblem": SKULL}, {"value": 3}, {"emblem": EAGLE}, {"emblem": EAGLE})
    eagles, _ = table.view.questions
    assert "2 more" in eagles.text
    table.tap("6", eagles)
    table.tap("1")
    assert [die.value for die in table.rolls[0].dice] == [6, 1, 3, 6, 6]
    assert [(face.box, face.value) for face in table.lessons] == [((0, 0, 40, 40), 6), ((50, 0, 40, 40), 1)]


def test_not_a_die_is_said_of_one_thing_only():
    table = Table()
    throw(table, {"emblem": EAGLE}, {"emblem": EAGLE})
    table.tap("Not a die")
    table.tap("6")
    assert table.rolls[0].outcome == {"total": 6}


def test_an_emblem_can_be_named_in_place_of_a_number():
    table = Table()
    throw(table, {"emblem": SKULL}, {"emblem": SKULL}, {"value": 0, "face": "success+advantage"})
    with pytest.raises(Refusal, match="name must be"):
        table.send("reply", question=table.question.id, reply={"face": " + "})
    with pytest.raises(Refusal, match="a d6 cannot show 9"):
        table.send("reply", question=table.question.id, reply={"face": "skull", "value": 9})
    table.send("reply", question=table.question.id, reply={"face": " Skull "})
    (roll,) = table.rolls
    assert roll.outcome == {"total": 0, "faces": {"skull": 2, "success": 1, "advantage": 1}}
    assert roll.summary == "2 skull, 1 success, 1 advantage"
    assert [(face.name, face.value) for face in table.lessons] == [("skull", 0)]


def test_a_symbol_that_was_taken_for_a_number_is_corrected_to_a_name_and_back():
    table = Table()
    throw(table, {"kind": "d10", "value": 7}, {"value": 2, "face": "hit"})
    table.send("correct-die", roll=1, die=0, kind="d6", value=0, face="push")
    assert table.rolls[0].outcome == {"total": 2, "faces": {"push": 1, "hit": 1}}
    assert table.rolls[0].summary == "Total 2, with 1 push, 1 hit"
    assert [(face.kind, face.name) for face in table.lessons] == [("d6", "push")]
    table.send("undo")
    assert [(die.value, die.face) for die in table.rolls[0].dice] == [(7, None), (2, "hit")]


def test_rules_that_need_a_number_refuse_a_face_without_one():
    skull = {"kind": "d6", "face": "skull"}
    assert games.resolve("dice", "roll", {"notation": "2d6"}, [[skull, 4]]).outcome.values["faces"] == {"skull": 1}
    with pytest.raises(games.RuleError, match="skull has no number"):
        games.resolve("fivefold", "action", {"dice": 2, "difficulty": 1}, [[skull, 4]])
