"""Where a player's own photo goes, and what it leaves alone."""

import pytest

from station.table.answers import photos
from station.table.records import Photo
from station.table.refusal import Refusal
from tests.support.tables import BLACK, NEUTRAL, RED, Table, reading
from vision.spheres.values import Problem, Trouble

UNSURE = ("d6", 2, "white", "unclear")


def photograph_bowl(table, player, seen):
    photo = Photo(name=f"{5000 + len(table.state.steps):06}", width=2000, height=1500, photographed=True)
    return table.turn(lambda tx: photos.rest(tx, player, seen, photo), keyed=False)


def told(rolls):
    return [(roll.player, roll.outcome["total"], roll.photographed) for roll in rolls]


def test_it_is_its_senders_whatever_the_colours_and_whoever_is_claiming():
    table = Table()
    table.claim(Ann="red", Bo="blue")
    table.send("request", game="dice", check="roll", params={"notation": "2d6+1"}, players=["Bo", "Ann"], label="Climb")
    table.send("claim", player="Cy")
    last_throw = table.state.tray.last_throw
    rolls = table.photograph("ann", ("d6", 3, "blue"), ("d6", 4, "green"))
    assert (told(rolls), rolls[0].label) == ([("Ann", 8, True)], "Climb")
    assert (table.view.claiming, table.state.tray.last_throw, table.view.questions) == ("Cy", last_throw, [])
    assert told(table.send("correct", roll=1, answers=[[3, 5]])) == [("Ann", 9, True)]
    assert told(table.answer([1, 1], player="Bo")) == [("Bo", 3, False)]


@pytest.mark.parametrize("notation", [None, "3d6"])
def test_a_doubt_is_answered_by_a_tap_by_the_one_die_or_by_the_whole_throw(notation):
    table = Table()
    if notation:
        table.roll(notation, "Ann")
    assert table.photograph("Ann", 1, 1, UNSURE) == []
    assert told(table.tap("2")) == [("Ann", 4, True)]
    table.photograph("Ann", 1, 1, UNSURE)
    assert told(table.photograph("Ann", 3)) == [("Ann", 5, True)]
    table.photograph("Ann", 1, 1, UNSURE)
    assert told(table.photograph("Ann", 1, 1, 4)) == [("Ann", 6, True)]
    assert (table.view.questions, table.state.plays) == ([], {})


def test_questions_about_a_photo_and_throws_in_the_tray_leave_each_other_alone():
    table = Table()
    table.throw(6, unexplained=((300, 0, 40, 40),))
    table.photograph("Ann", 1, UNSURE)
    table.photograph("Bo", 5, unexplained=((300, 0, 40, 40), (400, 0, 40, 40)))
    assert [question.player for question in table.view.questions] == [None, "Ann", "Bo"]
    assert told(table.throw(3)) == [(None, 3, False)]
    assert told(table.tap("2", table.view.questions[0])) == [("Ann", 3, True)]
    table.tap("Not a die")
    assert told(table.tap("4")) == [("Bo", 9, True)]


def test_each_side_of_an_opposed_check_sends_its_own():
    table = Table()
    table.start("tooth-and-claw", "opposed", "Ann", "Bo", dice=2, against=2)
    table.photograph("Ann", 1, 2)
    with pytest.raises(Refusal, match="Bo's turn"):
        table.photograph("Ann", 6, 6)
    (roll,) = table.photograph("Bo", 5, 5)
    assert [(die.side, die.value) for die in roll.dice] == [("a", 1), ("a", 2), ("b", 5), ("b", 5)]


def test_only_the_key_photographs_a_secret_rolls_later_throws():
    table = Table()
    table.send("start", game="dice", check="roll", params={"notation": "1d6!"}, player="Ann", secret=True)
    table.photograph("Bo", 3, unexplained=((300, 0, 40, 40),))
    assert [question.secret for question in table.view.questions] == [False]
    with pytest.raises(Refusal, match="ask the game master"):
        table.photograph("Ann")
    assert table.photograph("Ann", 6) == []
    with pytest.raises(Refusal, match="only the game master"):
        table.photograph("Ann", 1)
    (roll,) = table.photograph("Ann", 2, keyed=True)
    assert (roll.secret, roll.outcome["total"]) == (True, 8)


def test_the_bowl_is_played_or_asked_about_with_the_reason():
    table = Table()
    table.start("precious-fluid", "conflict", "Ann", "Bo", skill=1, against=1)
    photograph_bowl(table, "Ann", reading("Ann Bo", problems=(Problem(Trouble.LIGHT, "Use a white light."),)))
    assert (table.question.text, table.question.photo.photographed) == ("Use a white light.", True)
    photograph_bowl(table, "Ann", reading("Ann Ann", (0, 1, RED, BLACK)))
    assert ("2 of Ann's" in table.question.text, len(table.question.draft.bowl.spheres)) == (True, 2)
    (roll,) = photograph_bowl(table, "Bo", reading("Ann Bo", (0, 1, RED, NEUTRAL)))
    assert (roll.outcome["winner"], roll.photographed, table.state.tray.bowl_photo) == ("a", True, None)
