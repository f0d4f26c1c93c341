"""Only a die that tumbled was thrown, or one that a cup uncovered."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from station.tracking.events import Awaited, SetDown, WantedDice
from station.tracking.fitting.examples import labelled_changes
from station.tracking.fitting.sketches import RandomFilm
from station.tracking.identity import THROWN, explain
from tests.support.films import TRAY, Screening, d6, d20, faces
from vision.dice.values import Doubt
from vision.scenes.films.film import Film, tumble

PAIR = (d6(3, -40, -10), d6(5, 45, 20))


@pytest.fixture
def screening():
    return Screening()


@pytest.fixture
def film():
    return Film(TRAY).rest(0.2)


def offers(screening):
    return [len(event.ids) for event in screening.events if isinstance(event, SetDown)]


def test_a_twenty_that_is_set_down_is_no_throw_until_someone_counts_it_and_counts_once(screening, film):
    film.throw(d6(2, -80, -30)).rest().set_down(d20(20, 30, -10)).rest()
    assert faces(screening.play(film)) == [[2]] and offers(screening) == [1]

    screening.watcher.count_set_down()
    (counted,) = screening.play(film.rest(0.3))
    assert faces([counted]) == [[20]] and counted.placed and not (counted.again or counted.tumbled)
    screening.watcher.count_set_down()
    assert screening.play(film.rest(0.3)) == [] and offers(screening) == [1, 0]


def test_a_die_that_is_turned_over_by_hand_is_no_throw(screening, film):
    film.throw(*PAIR).rest().turn_over(PAIR[0], 6).rest()
    assert faces(screening.play(film)) == [[3, 5]] and offers(screening) == [1]


@pytest.mark.parametrize("then", ["thrown", "taken"])
def test_the_offer_to_count_a_die_ends_with_the_next_throw_or_when_it_is_taken(screening, film, then):
    die = d20(20, 30, -10)
    film.set_down(die).rest()
    film.throw(d6(4, -70, 20)) if then == "thrown" else film.pick_up(die)
    throws = screening.play(film.rest())
    assert offers(screening) == [1, 0] and faces(throws) == [[4]] * (then == "thrown")
    assert all(throw.tumbled and len(throw.lying_ids) == 1 for throw in throws)


def test_a_lone_die_that_is_picked_up_and_thrown_to_the_same_face_within_a_second_is_a_throw(screening, film):
    film.throw(d6(4, -30, 20)).rest().reach(-30, 40)
    film.dice.clear()
    film.reach(-60, 70, 0.15, spread=0.3).toss(d6(4, 50, -25))
    throws = screening.play(film.withdraw().rest())
    assert faces(throws) == [[4], [4]] and throws[1].sure


@pytest.mark.parametrize("awaited", [0, 3])
def test_a_die_that_is_seen_to_leave_makes_the_throw_unsure(screening, film, awaited):
    screening.watcher.expect(Awaited(dice=(WantedDice("d6", awaited),)))
    (throw,) = screening.play(film.throw(d6(2, -60, -30), d6(4, 0, 30), d6(6, 210, -10), seconds=0.6).rest())
    assert faces([throw]) == [[2, 4]] and throw.left_tray == 1 and not throw.sure


def test_a_die_that_bounces_out_of_the_picture_and_back_has_not_left(screening, film):
    back = d6(6, 60, -10)
    film.move([tumble(d6(1, 175, -10), (-100, 0), 10, film.rng)], []).move(
        [tumble(back, (150, -10), 8, film.rng)], [back]
    )
    (throw,) = screening.play(film.rest())
    assert faces([throw]) == [[6]] and throw.sure


@pytest.mark.parametrize("seed", range(3))
def test_a_pool_that_lands_in_the_pattern_of_the_last_one_is_a_throw(screening, film, seed):
    pool = TRAY.scatter(film.rng, [("d6", "white")] * (5 + seed))
    pool = [replace(die, x_mm=0.8 * die.x_mm - 12) for die in pool]
    film.throw(*pool).rest().pick_up(*pool)
    film.throw(*(replace(die, x_mm=die.x_mm + 25) for die in pool)).rest()
    assert faces(screening.play(film)) == [sorted(die.value for die in pool)] * 2


def test_a_pale_hand_that_keeps_still_over_dice_on_wood_loses_none():
    wood = type(TRAY)(3, (480, 270), cloth=(205, 160, 120))
    screening, film = Screening(wood), Film(wood).rest(0.2)
    (throw,) = screening.play(film.throw(d6(3, 0, 20, "red"), d6(5, 25, 45, "red"), d6(1, -90, -30, "red")).rest())
    assert screening.play(film.reach(10, 40).rest(4.0).withdraw().rest()) == []
    assert screening.watcher.ids_in_tray == set(throw.ids) and offers(screening) == []


def test_the_next_players_hand_does_not_hold_up_a_throw_or_join_its_dice_to_it(screening, film):
    film.throw(d6(3, -60, -45), d6(5, 10, -50)).rest(0.05).reach(70, 100, 0.15, spread=0.2).linger(0.35)
    film.toss(d6(1, 80, 0, "red"), d6(2, 20, 10, "red"))
    throws = screening.play(film.withdraw().rest())
    assert faces(throws) == [[3, 5], [1, 2]] and all(throw.sure for throw in throws)


def test_a_die_that_is_under_the_next_hand_before_it_is_read_is_waited_for(screening, film):
    film.throw(d6(3, -60, -45), d6(5, 60, 40)).reach(60, 70, 0.1).linger(0.8)
    assert screening.play(film) == []
    assert faces(screening.play(film.withdraw().rest())) == [[3, 5]]


def test_a_card_that_is_read_as_a_huge_doubtful_die_is_no_part_of_a_throw(film):
    def with_a_card(reading, frame):
        cards = [replace(die, box=(190, 10, 110, 90), doubt=Doubt.UNCLEAR) for die in reading.dice[:1]]
        return replace(reading, dice=(*reading.dice, *cards))

    screening = Screening(misread=with_a_card)
    (throw,) = screening.play(film.throw(*PAIR).rest())
    assert faces([throw]) == [[3, 5]] and throw.sure and throw.lying == () and offers(screening) == []


def test_a_throw_waits_for_a_die_that_spins_on_the_spot_and_cannot_be_read(film):
    def too_blurred(reading, frame):
        return replace(reading, dice=tuple(die for die in reading.dice if die.colour != "red" or frame > 60))

    film.throw(*PAIR, d6(1, 0, 40, "red")).dice.pop()
    film.move([[d6(1, 0.15 * step, 40, "red", yaw_deg=50) for step in range(45)]], [d6(6, 7, 40, "red")])
    (throw,) = Screening(misread=too_blurred).play(film.rest(1.2))
    assert faces([throw]) == [[3, 5, 6]] and throw.sure


def test_dice_show_as_settling_at_the_first_reading_and_no_longer_once_they_count(screening, film):
    assert screening.play(film.throw(*PAIR).rest(0.15)) == []
    assert faces(screening.settling) == [[3, 5]]
    assert faces(screening.play(film.rest())) == [[3, 5]] and faces(screening.settling) == [[3, 5], []]


@pytest.mark.parametrize(
    ("wanted", "tilt_deg", "at_once"),
    [(("d6", 2), 0, True), (("d6", 2), 25, False), (("d6", 3), 0, False), (("d6", 1), 0, False), (("d8", 2), 0, False)],
)
def test_dice_count_at_once_only_if_they_are_just_those_awaited_and_flat(screening, film, wanted, tilt_deg, at_once):
    screening.watcher.expect(Awaited(dice=(WantedDice(*wanted),)))
    film.throw(PAIR[0], replace(PAIR[1], tilt_deg=tilt_deg))
    assert len(screening.play(film.rest(0.15))) == at_once
    assert len(screening.play(film.rest(1.0))) == (not at_once)


@pytest.mark.parametrize(
    ("looks", "sure"),
    [([(5, False), (5, True)], True), ([(5, False), (5, False), (5, True)], True), ([(6, False), (5, True)], False)],
    ids=["the second frame", "the third frame", "frames that disagree"],
)
def test_a_doubtful_die_alone_is_read_again_from_later_frames(film, looks, sure):
    left = list(looks)

    def doubting(reading, frame):
        if not reading.dice:
            return reading
        value, clear = left.pop(0) if left else (5, False)
        doubted = replace(
            reading.dice[1], value=value, confidence=0.9 if clear else 0.6, doubt=None if clear else Doubt.UNCLEAR
        )
        return replace(reading, dice=(reading.dice[0], doubted))

    screening = Screening(misread=doubting)
    (throw,) = screening.play(film.throw(*PAIR).rest(0.4))
    assert faces([throw]) == [[3, 5]] and throw.sure == sure
    assert all(x > throw.dice[0].centre[0] for x, _ in screening.hints_given[-1].tray_px or [(0, 0)])


def test_the_model_accounts_for_random_play_that_it_was_not_fitted_on():
    """With room for some faults, since the films hide much and a network's last digits differ between processors."""
    verdicts = []
    for number in range(4):
        rng = np.random.default_rng([99, number])
        for change, accounts in labelled_changes(RandomFilm(rng, acts=6), rng):
            found = explain(change)
            verdicts += [
                (die in found.thrown, account == THROWN) for die, account in zip(change.seen, accounts, strict=True)
            ]
    counts = Counter(verdicts)
    assert min(counts[True, True], counts[False, False]) >= 10
    assert counts[True, False] + counts[False, True] <= 0.1 * len(verdicts), counts
