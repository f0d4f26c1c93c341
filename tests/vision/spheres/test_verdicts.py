"""From contacts and their chances to a winner, and to the questions worth asking."""

import json
from dataclasses import replace
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from station import games
from vision.spheres.values import PAINTS, BowlReading, Problem, SeenContact, Sphere, Trouble, certainly

RED_OR_BLACK = (0.0, 0.6, 0.4)


def bowl(owners, *contacts):
    """A contact is (a, b, paint or chances, paint or chances), and perhaps the chance that they touch."""
    spheres = tuple(Sphere(owner, (100.0 * (1 + index), 100.0), 50.0) for index, owner in enumerate(owners))
    pairs = tuple(
        SeenContact(a, b, *(certainly(p) if isinstance(p, str) else p for p in (one, other)), (150.0, 100.0), *touching)
        for a, b, one, other, *touching in contacts
    )
    return BowlReading(spheres, pairs)


def test_red_beats_neutral_beats_black_beats_red():
    winners = {paints: bowl("ab", (0, 1, *paints)).verdict().winner for paints in product(PAINTS, repeat=2)}
    beating = [("red", "neutral"), ("neutral", "black"), ("black", "red")]
    assert winners == (
        {(paint, paint): None for paint in PAINTS} | dict.fromkeys(beating, "a") | {p[::-1]: "b" for p in beating}
    )


def test_a_sphere_scores_once_and_may_score_against_its_own_side():
    reading = bowl("aab", (0, 1, "red", "neutral"), (0, 2, "black", "red"), (1, 2, "red", "red"))
    assert reading.verdict().successes == {"a": 1, "b": 0}


def test_owners_on_one_side_pool_their_successes():
    reading = bowl("xyz", (0, 1, "red", "neutral"), (1, 2, "red", "neutral"), (2, 0, "red", "neutral"))
    assert reading.verdict().winner is None
    assert reading.verdict({"x": "a", "y": "a", "z": "b"}).successes == {"a": 2, "b": 1}


def test_a_doubt_that_cannot_change_the_winner_is_not_asked():
    reading = bowl("abb", (0, 1, "red", "neutral"), (0, 2, (0.0, 0.6, 0.4), "red"))
    assert [contact.sure for contact in reading.contacts] == [True, False]
    assert reading.sure and reading.verdict().confidence == 1


def test_the_doubt_that_decides_is_asked_and_one_answer_settles_it():
    reading = bowl("ab", (0, 1, "neutral", RED_OR_BLACK))
    verdict = reading.verdict()
    assert not reading.sure and verdict.winner == "b" and verdict.confidence == pytest.approx(0.6, abs=0.04)
    (question,) = verdict.questions
    assert (question.about, question.sphere, question.other) == ("colour", 1, 0)
    assert question.options == ("red", "black", "neutral")
    settled = reading.answered(question, "black")
    assert settled.sure and settled.verdict().winner == "a"
    with pytest.raises(ValueError, match="red or black or neutral"):
        reading.answered(question, "green")


def test_a_possible_contact_is_asked_about_though_it_is_not_listed():
    reading = bowl("ab", (0, 1, "red", "neutral", 0.3))
    (question,) = reading.verdict().questions
    assert reading.contacts == () and (question.about, question.options) == ("touching", ("apart", "touching"))
    assert reading.answered(question, "touching").verdict().winner == "a"


def test_a_doubtful_owner_is_asked_about_only_if_the_sphere_scores():
    def doubting(index):
        reading = bowl("aab", (0, 2, "red", "neutral"))
        spheres = list(reading.spheres)
        spheres[index] = replace(spheres[index], other_owners=(("b", 0.4),))
        return replace(reading, spheres=tuple(spheres))

    assert doubting(1).sure
    (question,) = doubting(0).verdict().questions
    assert (question.about, question.options) == ("owner", ("a", "b"))
    assert doubting(0).answered(question, "b").verdict().winner == "b"


def test_a_blocking_problem_is_never_sure_but_a_notice_may_be():
    reading = bowl("ab", (0, 1, "red", "neutral"))
    sure = {trouble: replace(reading, problems=(Problem(trouble, "."),)).to_json()["sure"] for trouble in Trouble}
    assert {trouble for trouble in Trouble if sure[trouble]} == {Trouble.MOVED, Trouble.UNTAUGHT, Trouble.CLEAR}


@st.composite
def bowls(draw, paints):
    owners = ["a", "b", *draw(st.lists(st.sampled_from("ab"), max_size=2))]
    pairs = draw(st.lists(st.sampled_from(list(combinations(range(len(owners)), 2))), unique=True))
    return bowl(owners, *((a, b, draw(paints), draw(paints)) for a, b in pairs))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(bowls(st.sampled_from(PAINTS)))
def test_the_count_agrees_with_the_games_own(reading):
    answer, owners = json.loads(json.dumps(reading.to_json())), [sphere.owner for sphere in reading.spheres]
    params = {"skill": owners.count("a"), "against": owners.count("b")}
    seen = {
        "spheres": [{"owner": owner} for owner in owners],
        "contacts": [{key: c[key] for key in ("a", "b", "a_colour", "b_colour")} for c in answer["contacts"]],
    }
    passes = ["pass", "pass"] if answer["winner"] is None else []
    outcome = games.resolve("precious-fluid", "conflict", params, [seen, *passes]).to_json()["outcome"]
    assert answer["sure"] and answer["successes"] == {"a": outcome["successes_a"], "b": outcome["successes_b"]}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(bowls(st.sampled_from([*PAINTS, RED_OR_BLACK, (0.5, 0.3, 0.2)])))
def test_answering_ends_with_no_side_asked_twice(reading):
    asked = []
    while questions := reading.verdict().questions:
        assert (questions[0].sphere, questions[0].other) not in asked
        asked.append((questions[0].sphere, questions[0].other))
        reading = reading.answered(questions[0], questions[0].options[-1])
    assert reading.verdict().confidence >= 0.8
