"""Where secret dice go, and the ways by which they once got out."""

import pytest

from station.table.answers import secret_dice
from station.table.refusal import Refusal
from tests.support.tables import BLACK, RED, reading

D20 = {"game": "dice", "check": "roll", "params": {"notation": "1d20"}}
ANY = D20 | {"params": {"notation": "any"}}


def hides(table, photo):
    return table.snapshot.hides_photo(photo)


def in_view(table):
    return secret_dice.lie_in_view(table.state, ())


def roll_in_secret(table, check=D20):
    table.send("request", creatures=["Game master"], secret=True, keep=False, **check)


def test_the_game_masters_roll_goes_ahead_of_requests_and_claims_even_with_a_borrowed_die(table):
    table.claim(Ann="red")
    table.send("request", players=["Ann"], creatures=["Ogre"], **D20)
    table.send("claim", player="Bo")
    table.send("request", creatures=["Spy"], secret=True, **D20)
    assert table.public.prompt == "The game master is rolling in secret"
    (roll,) = table.throw(("d20", 17, "red"))
    assert (roll.creature, roll.secret, table.public.claiming) == ("Spy", True, "Bo")


def test_dice_that_do_not_fit_a_secret_check_stay_secret(table):
    table.send("start", secret=True, **D20)
    table.throw(("d20", 3))
    assert table.throw(("d20", 17), ("d20", 18)) == []
    assert (table.public.questions, table.public.notices, hides(table, "000002")) == ([], [], True)
    assert [roll.secret for roll in table.tap("Just add them up")] == [True]


def test_a_secret_hit_arms_no_damage_but_offers_it_for_one_secret_roll(table):
    attack = {"game": "d20", "check": "attack", "params": {"modifier": 3, "target": 12, "damage": "1d6"}}
    table.send("request", creatures=["Spy"], secret=True, keep=False, **attack)
    table.answer([15], keyed=True)
    assert (table.view.awaiting, table.public.offers) == ([], [])
    table.press(table.view.offers[0], keyed=True)
    assert "damage" not in table.public.model_dump_json().lower()
    assert [(roll.check, roll.secret) for roll in table.answer([4], keyed=True) + table.answer([4])] == [
        ("damage", True),
        ("roll", False),
    ]


def test_a_secret_bowl_is_hidden_and_not_read_again_for_a_public_check(table):
    def rest(again=False):
        return table.bowl(reading("yellow green", (0, 1, RED, BLACK)), again)

    conflict = {"game": "precious-fluid", "check": "conflict", "params": {"skill": 1, "against": 1}}
    table.send("start", secret=True, **conflict)
    rest()
    assert table.public.questions == []
    assert [roll.secret for roll in table.tap("yellow")] == [True]
    table.master("start", **conflict)
    assert (rest(again=True), table.view.questions) == ([], [])
    rest()
    assert [hides(table, f"{number:06}") for number in (1, 2, 3)] == [True, True, False]


@pytest.mark.parametrize("whose", [None, "Ann"])
@pytest.mark.parametrize(
    "tap",
    [
        {"type": "cancel"},
        {"type": "cancel", "player": "Ann", "scope": "own"},
        {"type": "start", **D20},
        {"type": "start", "player": "Ann", **D20},
        {"type": "request", "players": ["Ann"], **D20},
        {"type": "claim", "player": "Bo"},
    ],
)
def test_no_players_tap_drops_a_secret_start_or_takes_its_throw(table, tap, whose):
    table.send("add-player", player="Ann")
    table.send("start", secret=True, player=whose, **D20)
    table.throw(("d20", 3))
    table.send(tap["type"], **tap)
    (roll,) = table.throw(("d20", 17))
    assert (roll.secret, hides(table, roll.photos[0].name)) == (True, True)


@pytest.mark.parametrize("command", ["remove-player", "set-away", "throw-next"])
def test_no_player_is_excused_from_a_secret_roll_or_goes_ahead_of_it(table, command):
    for name in ("Ann", "Bo"):
        table.send("add-player", player=name)
    table.send("request", players=["Ann"], secret=True, **D20)
    with pytest.raises(Refusal, match="secret roll"):
        table.send(command, player="Bo" if command == "throw-next" else "Ann")


@pytest.mark.parametrize("undo", [{}, {"roll": 1}])
def test_a_one_off_secret_roll_that_is_undone_is_thrown_again_in_secret(table, undo):
    roll_in_secret(table)
    table.throw(("d20", 3))
    table.master("undo", **undo)
    assert [roll.secret for roll in table.throw(("d20", 17))] == [True]


@pytest.mark.parametrize("face", [17, 4])
@pytest.mark.parametrize("under_a_cup", [True, False])
def test_a_die_that_may_be_a_secret_one_come_back_is_the_game_masters_question(table, face, under_a_cup):
    roll_in_secret(table)
    table.throw(("d20", 17), ids=(901,))
    assert table.throw(("d6", 2), gone=(901,), lying=(1,), tumbled=False)[0].secret is False
    assert table.throw(("d20", face), ids=(901 if under_a_cup else 902,), tumbled=False) == []
    assert (table.public.questions, hides(table, "000003"), table.question.secret) == ([], True, True)
    assert "game master is asked" in table.public.notices[0]
    assert table.tap("Secret dice, come back") == []
    assert table.public.secret_dice_in_view


def test_the_game_master_lets_a_new_throw_through_and_is_not_asked_again(table):
    roll_in_secret(table)
    table.throw(("d20", 17))
    table.throw(("d20", 4), tumbled=False)
    (roll,) = table.tap("A new throw, for everyone to see")
    assert (roll.secret, hides(table, roll.photos[0].name), table.public.undoable.rolls) == (False, False, [2])
    assert table.throw(("d20", 5), tumbled=False)[0].secret is False


def test_a_die_that_a_hand_puts_back_hides_the_tray(table):
    roll_in_secret(table)
    table.throw(("d20", 17), ids=(901,))
    table.throw(("d6", 2), gone=(901,))
    assert not table.public.secret_dice_in_view
    table.turn(lambda tx: secret_dice.note_set_down(tx, (950,)))
    assert table.public.secret_dice_in_view


def test_the_second_die_of_a_secret_throw_that_lands_late_is_no_public_roll(table):
    table.claim(Ann="red")
    roll_in_secret(table, ANY)
    table.throw(("d20", 17, "black"), time_s=1.0)
    assert table.throw(("d6", 4, "white"), lying=(1,), time_s=1.5) == []
    assert [roll.player for roll in table.throw(("d6", 1, "red"), lying=(1, 4), time_s=2.0)] == ["Ann"]
    table.send("undo")
    (roll,) = table.tap("More dice of the secret roll")
    assert (roll.id, roll.secret, roll.outcome["total"], table.public.questions) == (1, True, 21, [])


def test_a_secret_die_that_was_typed_is_taken_to_lie_in_view_until_the_game_master_says(table):
    roll_in_secret(table)
    table.answer([17], keyed=True)
    table.throw(4)
    assert in_view(table) and hides(table, "000001")
    table.send("tray-is-clear")
    table.throw(5)
    assert not (in_view(table) or hides(table, "000002"))


def test_typed_secret_dice_hide_the_tray_until_every_one_is_revealed(table):
    for face in (17, 3):
        roll_in_secret(table)
        table.answer([face], keyed=True)
    table.send("reveal", roll=1)
    assert in_view(table)
    table.send("reveal", roll=2)
    assert not in_view(table)


def test_undoing_a_reveal_hides_the_roll_and_its_photo_again(table):
    roll_in_secret(table)
    table.throw(("d20", 17))
    table.send("reveal", roll=1)
    assert (hides(table, "000001"), table.public.last.creature) == (False, "Game master")
    table.master("undo")
    assert (hides(table, "000001"), table.public.last.summary, table.public.creatures) == (True, "Secret roll", [])


def test_a_secret_bowl_or_rethrow_that_was_typed_is_taken_to_lie_in_view(table):
    table.send("start", game="precious-fluid", check="conflict", params={"skill": 1, "against": 1}, secret=True)
    contact = {"a": 0, "b": 1, "a_colour": "red", "b_colour": "neutral"}
    table.answer({"spheres": [{"owner": "a"}, {"owner": "b"}], "contacts": [contact]}, keyed=True)
    table.master("cancel")
    assert in_view(table)
    table.send("reveal", roll=1)
    assert not in_view(table)
    roll_in_secret(table)
    table.throw(("d20", 17))
    table.send("tray-is-clear")
    table.master("rethrow", roll=2, dice=[0], answer=[4])
    assert in_view(table)
    table.send("reveal", roll=2)
    assert not in_view(table)


def test_no_phone_says_to_throw_while_the_game_masters_secret_start_is_next(table):
    table.claim(Ann="red")
    table.send("add-player", player="Bo")
    table.send("start", secret=True, **D20)
    for page in (table.public, table.view):
        assert {(turn.yours, turn.prompt) for turn in page.turns[:2]} == {
            (False, "The game master is rolling in secret")
        }


def test_anyone_may_undo_a_revealed_roll_and_it_is_then_owed_in_secret_again(table):
    table.send("add-player", player="Ann")
    table.send("request", players=["Ann"], secret=True, **D20)
    table.answer([17], player="Ann")
    table.send("reveal", roll=1)
    assert table.send("undo", roll=1)[0].status == "void"
    assert table.throw(("d20", 4))[0].secret
