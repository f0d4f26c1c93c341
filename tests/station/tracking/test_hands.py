"""Hands that linger, cover and pick up, and dice that bounce and collide."""

from dataclasses import replace

import pytest

from station.tracking.events import Awaited, WantedDice
from tests.support.evenings import bouncing_evening
from tests.support.films import TRAY, Screening, d6, d20, faces
from vision.scenes.films.film import Film, tumble

SEEN, UNDER_THE_HAND = d6(2, -90, -30), d6(5, 45, 45)


@pytest.fixture
def screening():
    return Screening()


@pytest.fixture
def half_hidden():
    film = Film(TRAY).rest(0.2).reach(45, 60).linger(0.2)
    film.dice.append(UNDER_THE_HAND)
    return film.move([tumble(SEEN, (20, 40), 12, film.rng)], [SEEN])


def test_a_throw_that_a_lingering_hand_uncovers_is_one_throw(screening, half_hidden):
    assert screening.play(half_hidden.linger(1.1)) == []
    (throw,) = screening.play(half_hidden.withdraw().rest())
    assert faces([throw]) == [[2, 5]] and throw.sure


def test_a_hand_that_stays_is_asked_to_go_and_then_the_throw_is_unsure(screening, half_hidden):
    (throw,) = screening.play(half_hidden.rest(3.3))
    told, cleared = screening.notices("unreadable")
    assert faces([throw]) == [[2]] and not throw.sure and "hand away" in told and cleared is None


def test_a_hand_is_not_waited_for_once_all_the_awaited_dice_show(screening, half_hidden):
    half_hidden.dice.remove(UNDER_THE_HAND)
    screening.watcher.expect(Awaited(dice=(WantedDice("d6", 1),)))
    (throw,) = screening.play(half_hidden.linger(0.8))
    assert faces([throw]) == [[2]] and throw.sure


def test_dice_that_are_scooped_before_the_tray_was_ever_clear_are_an_unsure_throw(screening, half_hidden):
    (throw,) = screening.play(half_hidden.linger(0.7).pick_up(SEEN, UNDER_THE_HAND).rest())
    assert 2 in faces([throw])[0] and not throw.sure


@pytest.mark.parametrize("skin", [(214, 164, 134), (92, 58, 44)], ids=["pale", "as grey as the cloth"])
def test_dice_that_a_hand_covers_while_it_takes_another_stay_old(screening, skin):
    taken, film = d6(1, 0, 10), Film(TRAY).rest(0.2)
    film.throw(taken, d6(3, 25, 45), d6(4, -25, 40)).rest().reach(0, 30, skin=skin).rest(0.5)
    film.dice.remove(taken)
    throws = screening.play(film.withdraw().throw(d6(6, 80, -30)).rest())
    assert faces(throws) == [[1, 3, 4], [6]] and len(throws[1].lying) == 2


@pytest.mark.parametrize("rests_empty", [True, False])
def test_a_die_that_lands_by_the_place_where_its_face_lay_before_the_scoop_counts(screening, rests_empty):
    film = Film(TRAY).rest(0.2).throw(d6(3, 40, 10), d6(5, -50, -20)).rest()
    film.pick_up(*film.dice).rest(0.4 if rests_empty else 0)
    throws = screening.play(film.throw(d6(3, 46, 14, yaw_deg=60), d6(1, -10, 30)).rest())
    assert faces(throws) == [[3, 5], [1, 3]] and throws[1].sure


def test_a_film_that_starts_with_the_hand_in_view_counts_the_die_that_lands_where_it_was(screening):
    film = Film(TRAY).reach(0, 50)
    del film.shots[:]
    film.linger(0.3).withdraw().throw(d6(4, 0, 40), d6(1, -80, -20)).rest()
    (throw,) = screening.play(film)
    assert faces([throw]) == [[1, 4]] and throw.sure


@pytest.mark.parametrize("vigour", [1.0, 1.3])
def test_an_old_die_that_is_struck_is_no_part_of_the_throw(screening, vigour):
    film = Film(TRAY).rest(0.2).throw(d6(5, 0, 2, "red"), d6(2, 90, -40)).rest()
    film.toss(d6(3, 15, 0), vigour=vigour)
    struck = film.dice[0]
    first, second = screening.play(film.rest())
    assert struck.x_mm > 5 and faces([second]) == [[3]] and second.sure and second.gone == ()
    assert [(knock.id, knock.now.value) for knock in second.knocked] == [(first.ids[0], struck.value)] * (
        struck.value != 5
    )


def test_twins_that_end_equally_far_from_the_collision_are_asked_about(screening):
    old, film = d6(5, 10, -10), Film(TRAY).rest(0.2)
    film.throw(old).rest().move([tumble(d6(6, -7, -8), (-150, 0), 7, film.rng)], []).dice.clear()
    three, two = d6(3, 22, 12), d6(2, 24, -31)
    film.move([tumble(three, (-7, -8), 6, film.rng), tumble(two, (14, -10), 5, film.rng)], [three, two])
    _, throw = screening.play(film.rest())
    assert not throw.sure and sorted(die.value for die in (*throw.dice, *throw.rival)) == [2, 3]


def test_a_die_that_rolls_through_the_tray_and_out_gives_a_notice_until_the_next_throw(screening):
    film = Film(TRAY).rest(0.2).throw(d6(4, 260), seconds=0.9).rest(1.0)
    assert screening.play(film) == []
    assert "before they could be read" in screening.notices("unreadable")[-1]
    screening.play(film.throw(d6(2, 0)).rest())
    assert screening.notices("unreadable")[-1] is None


def test_dice_that_are_snatched_as_they_stop_give_a_notice(screening):
    film = Film(TRAY).rest(0.2).throw(d6(4, 0, 20)).rest(0.14).reach(0, 40, 0.03)
    film.dice.clear()
    assert screening.play(film.withdraw().rest()) == []
    assert "before they could be read" in screening.notices("unreadable")[-1]


def test_a_die_that_is_long_out_of_sight_in_the_hand_and_is_set_down_on_its_face_is_no_throw(screening):
    film = Film(TRAY).rest(0.2).throw(d6(4, -60, 20)).rest().reach(-60, 40)
    film.dice.clear()
    film.reach(40, 40).linger(1.0).set_down(d6(4, 40, 20))
    assert faces(screening.play(film.rest())) == [[4]]


def test_a_slow_slide_right_across_the_tray_is_no_throw(screening):
    die, film = d20(14, -80, -20), Film(TRAY).rest(0.2)
    film.throw(die).rest().slide(die, 140, 10, turn_deg=20, seconds=1.4)
    assert faces(screening.play(film.rest())) == [[14]]


def test_a_camera_that_is_carried_round_the_dice_makes_no_throw(screening):
    dice = [d20(3, -50, -20), d20(18, 40, 25), d6(5, 10, -35), d6(2, -20, 30)]
    film = Film(TRAY, dice).rest(0.4)
    for _ in range(8):  # over a bare cloth, that is the same as the dice all turning about one point
        film.dice = [
            replace(die, x_mm=die.x_mm - 0.09 * die.y_mm + 4, y_mm=die.y_mm + 0.09 * die.x_mm, yaw_deg=die.yaw_deg + 5)
            for die in film.dice
        ]
        film.add()
    screening.play(film.rest())
    assert screening.events == []


@pytest.mark.parametrize("seed", range(2))
def test_an_evening_of_bouncing_dice_and_lingering_hands_gives_its_throws_or_asks(screening, seed):
    """In the first, a die is struck and turned over out of sight, under the hand."""
    film, expected = bouncing_evening(TRAY, seed, throws=3)
    throws = screening.play(film)
    for throw, thrown in zip(throws, expected, strict=True):
        assert thrown in (*faces([throw]), sorted(die.value for die in throw.rival or ()))
    assert sum(not throw.sure for throw in throws) == (seed == 0)
