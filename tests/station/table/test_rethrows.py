"""Keeping what lies, and throwing the rest again."""

from dataclasses import replace
from random import Random

import pytest

from station.table.answers import tray
from station.table.refusal import Refusal
from tests.support.tables import LyingDice


def start(table, notation="5d6", throws=3, player="Ann", **more):
    table.send("start", game="dice", check="roll", params={"notation": notation}, player=player, throws=throws, **more)
    return LyingDice(table)


def faces(roll):
    return [die.value for die in roll.dice]


@pytest.mark.parametrize("notation", ["5d6", "any"])
def test_three_throws_are_one_roll_and_the_fourth_begins_another(table, notation):
    dice = start(table, notation)
    dice.throw(6, 2, 6, 1, 6)
    assert (table.view.keeping, table.rolls[0].throws_left) == (1, 2)
    assert table.view.prompt == table.turn_of("Ann").prompt == "Ann: Leave the dice that you keep, and throw the rest"
    (roll,) = dice.throw(6, 3, picked_up=[2, 1])
    assert (roll.id, roll.revision, roll.change, faces(roll)) == (1, 2, "rethrown", [6, 6, 6, 3, 6])
    assert len(roll.photos) == 1  # the newest, which shows them all
    (roll,) = dice.throw(5, picked_up=[3])
    assert (roll.outcome["total"], roll.throws_left, table.view.keeping) == (29, 0, None)
    assert [face.value for face in roll.dice[3].earlier] == [1, 3]
    dice.throw(1, picked_up=[5])
    assert table.rolls[0] == roll and table.lessons == []


@pytest.mark.parametrize(
    "ending",
    [
        lambda table, dice: table.turn(lambda tx: tray.take_out(tx, (), ())),
        lambda table, dice: table.send("keep", roll=1),
        lambda table, dice: table.send("cancel", player="Ann", scope="own"),
        lambda table, dice: dice.throw(("d6", 4, "blue")),
        lambda table, dice: table.answer([4], player="Bo"),
        lambda table, dice: table.send("request", game="pbta", check="move", players=["Ann"]),
        lambda table, dice: table.start("pbta", "move", "Ann"),
    ],
)
def test_what_ends_it(table, ending):
    table.claim(Ann="white", Bo="blue")
    dice = start(table, "3d6")
    (roll,) = dice.throw(6, 2, 1)
    ending(table, dice)
    assert table.view.keeping is None
    dice.throw(5, 5, picked_up=[2, 1])
    assert table.rolls[0] == roll


def test_the_next_in_line_is_not_called_while_there_are_throws_left(table):
    for player in ("Ann", "Bo"):
        table.send("add-player", player=player)
    table.send("request", game="dice", check="roll", params={"notation": "2d6"}, players="everyone", throws=2)
    dice = LyingDice(table)
    dice.throw(6, 1)
    assert table.view.prompt == "Ann: Leave the dice that you keep, and throw the rest"
    dice.throw(5, picked_up=[1])
    assert table.view.prompt == "Bo: Throw two d6"


def test_anyone_may_throw_again_for_a_player_who_is_away(table):
    table.play("d20 test", "Ann", [3])
    table.send("set-away", player="Ann", away=True)
    table.send("rethrow", roll=1, dice=[0])
    assert [(roll.id, roll.player, faces(roll)) for roll in table.throw(("d20", 9))] == [(1, "Ann", [9])]


def test_scooping_up_all_the_dice_begins_a_new_roll(table):
    dice = start(table, "2d6")
    dice.throw(1, 2)
    (roll,) = dice.throw(3, 4, picked_up=[1, 2])
    assert (roll.id, roll.throws_left, table.view.keeping) == (2, 2, 2)


def test_a_late_die_a_doubt_and_a_knock_all_belong_to_one_throw(table):
    dice = start(table)
    dice.throw(6, 2, 5, 1, 6)
    assert dice.throw(("d6", 4, "white", "cocked"), picked_up=[2, 1], knocked={5: 3}) == []
    table.tap("4")
    assert table.view.prompt == "One more d6"
    (roll,) = dice.throw(2)
    assert (sorted(faces(roll)), roll.throws_left) == ([2, 4, 5, 6, 6], 1)
    assert roll.notes == ("A d6 was knocked from 5 to 3. It counts as it first fell.",)


def test_a_restart_and_a_correction_do_not_lose_the_kept_dice(table):
    dice = start(table)
    dice.throw(6, 2, 6, 1, 6)
    table.restart()
    dice.renumber()
    dice.throw(4, 4, picked_up=[2, 1])
    table.send("correct-die", roll=1, die=0, value=5)
    assert faces(dice.throw(3, picked_up=[4])[0]) == [5, 3, 6, 4, 6]


def test_undo_gives_the_throw_back(table):
    dice = start(table, "3d6", throws=2)
    dice.throw(6, 2, 1)
    dice.throw(3, picked_up=[1])
    table.send("undo")
    assert (faces(table.rolls[0]), table.view.keeping, table.lessons) == ([6, 2, 1], 1, [])
    assert faces(dice.throw(4, picked_up=[3])[0]) == [6, 2, 4]


def test_a_secret_rolls_later_throws_are_secret_too(table):
    dice = start(table, "3d6", player=None, secret=True)
    dice.throw(6, 2, 1)
    before = table.public
    dice.throw(2, picked_up=[2, 1])
    assert (table.public.keeping, table.public.awaiting) == (None, before.awaiting)
    (roll,) = dice.throw(3, tumbled=False)
    assert roll.secret and sorted(faces(roll)) == [2, 3, 6] and table.snapshot.hides_photo(roll.photos[0].name)
    with pytest.raises(Refusal, match="only the game master"):
        table.send("rethrow", roll=1, dice=[0], answer=[1])


def test_a_secret_rolls_named_dice_come_before_its_check_that_was_left_armed(table):
    start(table, "3d6", secret=True)
    table.master("answer", player="Ann", answer=[1, 2, 3])
    table.master("rethrow", roll=1, dice=[0, 1])
    assert table.public.prompt == "Ann: Secret roll. Throw two d6"
    (roll,) = table.master("answer", player="Ann", answer=[6, 6])
    assert (roll.id, roll.secret, faces(roll)) == (1, True, [6, 6, 3])
    with pytest.raises(Refusal, match="cannot be started"):
        table.start("dice", "again", kinds=["d6"])


def test_a_new_photo_of_all_the_dice_replaces_the_last(table):
    start(table)
    table.photograph("Ann", 6, 2, 6, 1, 6)
    with pytest.raises(Refusal, match="photograph all five dice"):
        table.photograph("Ann", 3, 4)
    (roll,) = table.photograph("Ann", 3, 6, 6, 6, 4)
    assert (roll.id, faces(roll), [len(die.earlier) for die in roll.dice]) == (1, [6, 3, 6, 4, 6], [0, 1, 0, 1, 0])
    assert [photo.name for photo in roll.photos] == ["000003"]


def test_a_photo_after_naming_dice_may_show_them_alone_or_with_the_rest(table):
    table.play("dice roll", "Ann", [1, 2, 3, 4], notation="4d6")
    for photo, now in [((6, 5), [6, 5, 3, 4]), ((4, 1, 3, 2), [1, 2, 3, 4])]:
        table.send("rethrow", roll=1, dice=[0, 1])
        assert faces(table.photograph("Ann", *photo)[0]) == now


def test_the_opponent_throws_their_own_dice_again(table):
    table.play("wargame attack", "Ann", [4], [4], [3], attacks=1, hit=4, wound=4, save=4, opponent="Bo")
    table.send("rethrow", roll=1, dice=[2])
    (roll,) = table.answer([6], player="Bo")
    assert (roll.id, roll.player, roll.outcome["unsaved"]) == (1, "Ann", 0)


def test_any_roll_can_be_thrown_again_and_what_follows_it_follows(table):
    table.send("add-player", player="Ann")
    table.play("d20 attack", "Ann", [3], target=10, damage="1d8")
    table.send("request", game="pbta", check="move", players=["Ann"])
    table.send("rethrow", roll=1, dice=[0])
    assert table.turn_of("Ann").prompt == "Throw one d20 again"
    (roll,) = table.throw(("d20", 15))
    assert (roll.id, roll.change, roll.outcome["hit"], roll.dice[0].source) == (1, "rethrown", True, "read")
    assert table.throw(("d8", 4))[0].follows == 1


def test_typed_faces_go_to_the_places_named_and_a_new_six_explodes(table):
    table.play("dice roll", "Ann", [{"kind": "d8", "value": 1}, 2, 3], notation="1d8+2d6!")
    (roll,) = table.send("rethrow", roll=1, dice=[2, 0], answer=[6, 7])
    assert (faces(roll), roll.status) == ([7, 2, 6], "waiting")
    assert table.answer([1])[0].outcome["total"] == 16


def test_faces_with_names_are_thrown_again_too(table):
    table.answer([{"face": "claw"}, {"face": "heart"}, 2])
    (roll,) = table.send("rethrow", roll=1, dice=[1, 2], answer=[3, {"face": "claw"}])
    assert (roll.outcome, roll.dice[1].earlier[0].face) == ({"total": 3, "faces": {"claw": 2}}, "heart")


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"dice": [2], "answer": [1]}, "has two dice, numbered from 0, so no die 2"),
        ({"dice": [-1]}, "no die -1"),
        ({"dice": [0, 0]}, "die 0 is named twice"),
        ({"dice": []}, "dice"),
        ({"dice": [0], "answer": [{"kind": "d8", "value": 3}]}, "die 0 of roll 1 is a d6: .*no d8"),
        ({"dice": [0, 1], "answer": [3, 7]}, "die 1 of roll 1 is a d6: .*cannot show 7"),
        ({"dice": [0, 1], "answer": [3]}, "one face for two dice"),
    ],
)
def test_a_bad_rethrow_is_refused_by_name_and_changes_nothing(table, fields, complaint):
    start(table, "2d6").throw(1, 2)
    before = table.view
    with pytest.raises(Refusal, match=complaint):
        table.send("rethrow", roll=1, **fields)
    assert table.view == before


def test_throws_are_at_most_twenty(table):
    with pytest.raises(Refusal, match=r"throws.*20"):
        start(table, throws=21)


@pytest.mark.parametrize("seed", range(5))
def test_the_roll_is_always_the_dice_as_they_lie(table, seed):
    random = Random(seed)

    def fall(kinds):
        return [(kind, random.randint(1, int(kind[1:]))) for kind in kinds]

    table.send("request", game="dice", check="roll", params={"notation": "any"}, throws=20)
    dice = LyingDice(table)
    dice.throw(*fall(random.choices(["d4", "d6", "d8"], k=6)))
    for _ in range(19):
        taken = random.sample(list(dice.lying), random.randint(1, 5))
        (roll,) = dice.throw(*fall([dice.lying.pop(each).kind for each in taken]))
        assert sorted((die.kind, die.value) for die in roll.dice) == sorted(
            (die.kind, die.value) for die in dice.lying.values()
        )
    assert (roll.id, roll.revision, table.view.keeping) == (1, 20, None)


@pytest.mark.parametrize(("landed", "asked"), [(2, False), (3, True)])
def test_a_die_that_may_have_been_kept_or_thrown_is_asked_about_only_if_its_face_is_new(table, landed, asked):
    dice = start(table)
    dice.throw(6, 2, 6, 1, 6)
    dice.table = lambda throw: table.land(replace(throw, rival=throw.dice[:1]), table._photo())
    rolls = dice.throw(5, landed, picked_up=[1, 2])
    assert bool(table.view.questions) == asked
    assert [sorted(faces(roll)) for roll in rolls] == ([] if asked else [[2, 5, 6, 6, 6]])
