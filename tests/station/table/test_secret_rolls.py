"""Where secret dice go, and that no evening of taps by players without the key brings them out."""

import random
from contextlib import suppress

import pytest

from station.table import public_view, secret_photos, view
from station.table.command_parsing import parse_command
from station.table.records import Photo
from station.table.refusal import Refusal
from station.table.state import TableSnapshot
from station.table.table import obey
from tests.station.table.test_any_evening import CHECKS, COLOURS
from tests.support.tables import BLACK, RED, reading

D20 = {"game": "dice", "check": "roll", "params": {"notation": "1d20"}}


def public(table):
    shown = public_view.table(TableSnapshot(table.state, table.latest()))
    return view.view(shown.state, shown.last, lambda play: None)


def hides(table, photo):
    return TableSnapshot(table.state, None).hides_photo(photo)


def test_the_game_masters_roll_goes_ahead_of_requests_and_claims_even_with_a_borrowed_die(table):
    table.claim(Ann="red")
    table.send("request", players=["Ann"], creatures=["Ogre"], **D20)
    table.send("claim", player="Bo")
    table.send("request", creatures=["Spy"], secret=True, **D20)
    assert public(table).prompt == "The game master is rolling in secret"
    (roll,) = table.throw(("d20", 17, "red"))
    assert (roll.creature, roll.secret, public(table).claiming) == ("Spy", True, "Bo")


def test_dice_that_do_not_fit_a_secret_check_stay_secret(table):
    table.send("start", secret=True, **D20)
    table.throw(("d20", 3))
    assert table.throw(("d20", 17), ("d20", 18)) == []
    assert (public(table).questions, public(table).notices, hides(table, "000002")) == ([], [], True)
    assert [roll.secret for roll in table.tap("Just add them up")] == [True]


def test_a_secret_hit_arms_no_damage_but_offers_it_for_one_secret_roll(table):
    attack = {"game": "d20", "check": "attack", "params": {"modifier": 3, "target": 12, "damage": "1d6"}}
    table.send("request", creatures=["Spy"], secret=True, keep=False, **attack)
    table.answer([15])
    assert (table.view.awaiting, public(table).offers) == ([], [])
    table.press(table.view.offers[0])
    assert "damage" not in public(table).model_dump_json().lower()
    assert [(roll.check, roll.secret) for roll in table.answer([4]) + table.answer([4])] == [
        ("damage", True),
        ("roll", False),
    ]


def test_a_secret_bowl_is_hidden_and_not_read_again_for_a_public_check(table):
    def rest(number, again=False):
        seen, photo = reading("yellow green", (0, 1, RED, BLACK)), Photo(name=f"{number:06}", width=9, height=9)
        return table.turn(lambda tx: secret_photos.rest(tx, seen, photo, again))

    conflict = {"game": "precious-fluid", "check": "conflict", "params": {"skill": 1, "against": 1}}
    table.send("start", secret=True, **conflict)
    rest(1)
    assert public(table).questions == []
    assert [roll.secret for roll in table.tap("yellow")] == [True]
    table.send("start", **conflict)
    assert (rest(2, again=True), table.view.questions) == ([], [])
    rest(3)
    assert [hides(table, f"{number:06}") for number in (1, 2, 3)] == [True, True, False]


def random_command(rng, table, keyed):
    names = [player.name for player in table.state.players]
    player, roll = rng.choice([None, *names]), rng.randint(max(1, table.next_id() - 3), table.next_id())
    check = dict(zip(("game", "check", "params"), rng.choice(CHECKS[:5]), strict=True))
    secret = {"secret": True, "label": "Assassin"} if keyed else {}
    request = {"request": rng.randint(1, 4)}
    asked = {"players": rng.sample(names, rng.randint(0, len(names))), "creatures": ["Rat", "Bat"][: rng.randint(0, 2)]}
    buttons = [each.command for question in table.view.questions for each in question.options]
    buttons += [each.command for each in table.view.recoverable[:2]]
    return rng.choice(
        [
            {"type": "start", "player": player, **check, **secret},
            *[{"type": "request", **request, **check, **asked, **secret}] * 2,
            {"type": rng.choice(["cancel", "next-turn"]), **request},
            *[{"type": "answer", "player": player, "answer": rng.choices([1, 3, 6], k=rng.randint(1, 2))}] * 3,
            {"type": rng.choice(["undo", "cancel"]), "player": player, "scope": rng.choice([None, "own"])},
            {"type": rng.choice(["undo", "restore", "revert", "resume", "apply"]), "roll": roll, "player": player},
            {"type": "correct-die", "roll": roll, "die": 0, "value": rng.choice([1, 6])},
            {"type": rng.choice(["add-player", "remove-player"]), "player": "Cy"},
            *buttons[:4],
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_tapped_no_secret_die_reaches_the_public_and_no_request_gets_a_roll_twice(table, seed):
    rng, secret_dice = random.Random(seed), set()
    table.claim(Ann="red", Bo="blue")
    for _ in range(120):
        keyed, before = rng.random() < 0.4, len(table.revisions)

        def act(tx, keyed=keyed):
            tx.public = not keyed
            obey(tx, parse_command(random_command(rng, table, keyed)))

        with suppress(Refusal):
            if rng.random() < 0.35:
                doubts = [None] * 5 + ["unclear"]
                colour, keyed = rng.choice(COLOURS), True
                table.throw(
                    *[("d6", rng.choice([2, 5, 6]), colour, rng.choice(doubts)) for _ in range(rng.randint(1, 4))]
                )
            else:
                table.turn(act)
        assert keyed or not [roll for roll in table.revisions[before:] if roll.secret and roll.revision > 1]

        state, shown = table.state, public(table)
        piles = [each.dice for each in table.rolls if each.secret]
        piles += [[*play.dice, *play.gathered, *play.early] for play in state.plays if play.secret]
        secret_dice |= {(die.photo, die.box) for pile in piles for die in pile if die.photo}
        seen = [*shown.awaiting, *shown.questions, *(roll for roll in table.rolls if not roll.secret)]
        assert not secret_dice & {(die.photo, die.box) for each in seen for die in each.dice}
        assert all(hides(table, photo) for photo, _ in secret_dice)
        assert "Assassin" not in shown.model_dump_json()
        for request, listed in zip(state.requests, table.view.requests, strict=True):
            answers = [table.find(roll) for roll in listed.rolls]
            assert len(set(listed.rolls)) == len(answers)
            assert all(roll.request == request.id and roll.status != "void" for roll in answers)
            resolved = all(roll.status == "resolved" for roll in answers)
            assert not (listed.waiting and resolved) or any(armed.request is not None for armed in state.armed)
    assert secret_dice
