"""A person's word on a bowl, and a conflict given to its opponent."""

import random

import pytest

from station.table.refusal import Refusal
from tests.support.tables import BLACK, NEUTRAL, RED, Table, reading
from vision.spheres.values import Problem, Trouble

NOTHING = reading("", problems=(Problem(Trouble.EMPTY, "No spheres are to be seen."),))
TWO = [{"side": "a", "centre": [100, 200], "radius": 40}, {"side": "b"}]
A_WINS = [{"a": 0, "b": 1, "a_colour": "red", "b_colour": "neutral"}]


def start(table, skill=1, against=1):
    table.start("precious-fluid", "conflict", "Ann", "Bo", skill=skill, against=against)


def raised_conflict(table):
    """Bo raises a tie, and wins."""
    start(table)
    table.bowl(reading("Ann Bo", (0, 1, RED, RED)))
    table.answer("pass")
    table.answer("raise")
    return table.bowl(reading("Bo Ann Bo", (0, 1, RED, RED), (1, 2, RED, BLACK)))[0]


def test_with_no_sphere_seen_the_bowl_is_set_by_hand_and_is_not_read_again(table):
    start(table)
    table.bowl(NOTHING)
    draft = table.question.draft
    assert (draft.wanted, draft.bowl.photo) == ({"a": 1, "b": 1}, table.question.photo.name)
    with pytest.raises(Refusal, match="one sphere for Ann and one for Bo, not 1 and 0"):
        table.send("set-bowl", to=draft.to, spheres=TWO[:1], contacts=[])
    with pytest.raises(Refusal, match="rolled again since that photo"):
        table.send("set-bowl", to=draft.to, photo="999999", spheres=TWO, contacts=A_WINS)
    (roll,) = table.send("set-bowl", to=draft.to, photo=draft.bowl.photo, spheres=TWO, contacts=A_WINS)
    assert (roll.outcome["winner"], roll.photos[0].name) == ("a", draft.bowl.photo)
    assert [sphere.centre for sphere in roll.bowl.spheres] == [(100, 200), None]
    assert table.bowl(reading("Ann Bo", (0, 1, RED, BLACK)), again=True) == []


def test_a_draft_puts_unknown_owners_on_the_side_that_lacks_most(table):
    start(table, 1, 3)
    table.bowl(reading("yellow blue blue", problems=(Problem(Trouble.MISSING, "Roll in the rest."),)))
    assert [sphere.side for sphere in table.question.draft.bowl.spheres] == ["a", "b", "b"]


def test_a_tie_on_screen_has_its_score_and_can_be_corrected_until_the_next_roll(table):
    start(table, 2, 1)
    table.bowl(reading("Ann Ann Bo", (0, 2, RED, NEUTRAL), (1, 2, RED, BLACK)))
    (tie,) = table.view.awaiting
    assert tie.prompt.startswith("A tie, 1 to 1. Does Ann raise")
    table.answer("raise")
    table.answer("raise")
    assert table.view.prompt == "Roll one more sphere into the bowl for Ann and Bo"
    assert table.send("correct-contact", to=tie.key, contact=0, end="a", colour="red") == []
    assert table.view.prompt == "Roll one more sphere into the bowl for Ann and Bo"
    (roll,) = table.send("correct-contact", to=tie.key, contact=1, end="b", colour="neutral")
    assert (roll.revision, roll.outcome["winner"], len(roll.answers), roll.bowl.photo) == (1, "a", 1, tie.bowl.photo)
    with pytest.raises(Refusal, match="no longer on the table"):
        table.send("correct-contact", to=tie.key, contact=1, end="b", colour="black")


def test_every_bowl_of_a_raised_conflict_keeps_its_photo_and_can_be_corrected(table):
    roll = raised_conflict(table)
    (first,) = roll.earlier_bowls
    assert [photo.name for photo in roll.photos] == [first.photo, roll.bowl.photo]
    (won,) = table.send("correct-contact", roll=1, answer=0, contact=0, end="b", colour="neutral")
    assert (won.outcome["winner"], won.earlier_bowls, won.bowl.spheres) == ("a", (), first.spheres)
    (back,) = table.send("revert", roll=1)
    assert (back.earlier_bowls, back.bowl, back.outcome) == (roll.earlier_bowls, roll.bowl, roll.outcome)

    (reopened,) = table.send("set-bowl", roll=1, spheres=[*TWO, {"side": "b"}], contacts=[])
    assert (reopened.status, reopened.earlier_bowls) == ("waiting", (first,))
    (again,) = table.send("set-bowl", to="roll-1", spheres=[*TWO, {"side": "b"}], contacts=A_WINS)
    assert (again.id, again.outcome["winner"], again.outcome["raises_b"]) == (1, "a", 1)


def test_undoing_the_second_bowl_shows_the_first_again(table):
    start(table)
    table.bowl(reading("Ann Bo", (0, 1, RED, RED)))
    first = table.view.awaiting[0].bowl
    table.answer("raise")
    table.answer("pass")
    table.bowl(reading("Ann Ann Bo", (1, 2, RED, RED)))
    table.send("undo")
    assert table.view.awaiting[0].bowl == first


@pytest.mark.parametrize("seed", range(12))
def test_a_conflict_given_to_its_opponent_has_the_same_winner_and_can_be_given_back(seed):
    rng, table = random.Random(seed), Table()
    start(table, rng.randint(1, 4), rng.randint(1, 4))
    while not table.rolls:
        need = table.view.awaiting[0].needs
        if need["type"] == "choice":
            table.answer(rng.choice(["raise", "raise", "pass"]))
        else:
            owners = ["Ann"] * need["spheres"]["a"] + ["Bo"] * need["spheres"]["b"]
            table.bowl(reading(" ".join(owners), (0, len(owners) - 1, RED, rng.choice([RED, RED, BLACK, NEUTRAL]))))
    (roll,) = table.rolls
    (given,) = table.send("apply", roll=1, player="Bo")
    assert (given.player, given.opponent, given.player_id) == ("Bo", "Ann", roll.opponent_id)
    assert given.outcome["winner"] == {"a": "b", "b": "a", None: None}[roll.outcome["winner"]]
    assert (given.params["skill"], given.outcome["raises_a"]) == (roll.params["against"], roll.outcome["raises_b"])
    assert {(sphere.owner, sphere.side) for sphere in given.bowl.spheres} == {("Bo", "a"), ("Ann", "b")}
    (back,) = table.send("apply", roll=1, player="Ann")
    same = ("params", "answers", "bowl", "earlier_bowls", "photos", "outcome", "opponent")
    assert [getattr(back, name) for name in same] == [getattr(roll, name) for name in same]


def test_nothing_says_side_a_once_either_player_is_named(table):
    table.send("start", game="precious-fluid", check="conflict", params={"skill": 1, "against": 1}, opponent="Bo")
    table.bowl(reading("yellow blue", (0, 1, RED, NEUTRAL)))
    assert table.question.text == "Which spheres are Bo's?"
    table.tap("yellow")
    assert table.view.last.summary == "Bo wins, 1 to 0"
    with pytest.raises(Refusal, match="for the other side and one for Bo"):
        table.send("correct", roll=1, answers=[{"spheres": ["a"], "contacts": []}])


def test_a_secret_bowl_that_cannot_be_read_or_has_tied_gives_the_public_nothing(table):
    def refusal():
        with pytest.raises(Refusal) as refused:
            table.send("set-bowl", to=key, spheres=TWO, contacts=A_WINS)
        return str(refused.value), refused.value.status

    conflict = {"game": "precious-fluid", "check": "conflict", "params": {"skill": 1, "against": 1}}
    table.send("start", secret=True, **conflict)
    key = table.view.awaiting[0].key
    before = table.public.model_dump(exclude={"secret_dice_in_view"}), refusal()
    for seen in (NOTHING, reading("yellow yellow", (0, 1, RED, BLACK))):
        table.bowl(seen)
        assert table.question.draft
        assert (table.public.model_dump(exclude={"secret_dice_in_view"}), refusal()) == before
    table.master("set-bowl", to=key, spheres=TWO, contacts=[])
    assert (table.public.model_dump(exclude={"secret_dice_in_view"}), refusal()) == before

    table.master("start", **conflict)  # and a third sphere joins the secret ones
    table.bowl(reading("yellow yellow blue", (0, 1, RED, BLACK), problems=(Problem(Trouble.EXTRA, "Too many."),)))
    assert table.public.questions == []
    assert all(table.snapshot.hides_photo(f"{number:06}") for number in (1, 2, 3))


def test_undo_takes_back_one_of_two_corrected_contacts_of_a_tie(table):
    start(table, 2, 2)
    table.bowl(reading("Ann Ann Bo Bo", (0, 2, RED, RED), (1, 3, RED, RED)))
    for contact, end in ((0, "a"), (1, "b")):
        named = {"roll": 1} if table.rolls else {"to": table.view.awaiting[0].key}
        table.send("correct-contact", contact=contact, end=end, colour="neutral", **named)
    (roll,) = table.send("undo")
    assert [(each.a_colour, each.b_colour) for each in roll.bowl.contacts] == [("neutral", "red"), ("red", "red")]
