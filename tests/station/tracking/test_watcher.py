"""The throw cycle on other rigs and films: cups, cuts, short rests, shaky cameras, and a reader that errs."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from firmware.frames import Frame
from station.tracking.events import Awaited, TrayThrow, WantedDice
from station.tracking.watcher import Watcher
from tests.support.evenings import random_evening
from tests.support.films import TRAY, Screening, d6, d20, faces
from vision.dice.values import DiceHints, DiceReading
from vision.scenes.dice.tray import Tray
from vision.scenes.films.film import Film, draw_shot, tumble

PAIR = (d6(3, -40, -10), d6(5, 45, 20))


@pytest.mark.parametrize("fps", [10, 24, 30, 60])
def test_the_result_comes_a_third_of_a_second_after_the_dice_stop_and_takes_one_reading(fps):
    screening, film = Screening(fps=fps), Film(TRAY, fps=fps).rest(0.3)
    screening.play(film)
    screening.hints_given.clear()
    stop = screening.index + 1 + len(film.throw(*PAIR).shots)
    (throw,) = screening.play(film.rest(1.0))
    assert 0.3 < (throw.frame - stop) / fps <= 0.4
    assert len(screening.hints_given) == 1


def test_a_still_tray_fetches_half_of_the_small_pictures_and_hardly_a_full_one():
    fetched = {"grey": 0, "full": 0}

    def fetch(name, picture):
        fetched[name] += 1
        return picture

    watcher, grey = Watcher(lambda image, hints: DiceReading(())), cv2.cvtColor(TRAY.floor, cv2.COLOR_BGR2GRAY)
    for index in range(300):
        frame = Frame(
            index, index / 30, lambda: fetch("full", TRAY.floor), lambda: fetch("grey", grey), TRAY.floor.copy
        )
        assert watcher.see(frame) == []
    assert fetched["grey"] <= 155 and fetched["full"] <= 7


def test_a_rest_of_a_quarter_second_counts_when_a_hand_ends_it():
    film = Film(TRAY).rest(0.2).throw(*PAIR).rest(0.2).reach(-40, 0, 0.1)
    film.dice.clear()
    assert faces(Screening().play(film.withdraw().rest())) == [[3, 5]]


def test_a_rest_of_a_quarter_second_counts_when_a_cut_ends_it():
    film = Film(TRAY).rest(0.2).throw(*PAIR).rest(0.25)
    film.dice.clear()
    assert faces(Screening().play(film.rest())) == [[3, 5]]


def test_a_film_that_freezes_in_mid_tumble_gives_only_the_faces_at_rest():
    film = Film(TRAY).rest(0.2).throw(*PAIR).rest()
    film.shots[12:12] = [film.shots[12]] * 8
    assert faces(Screening().play(film)) == [[3, 5]]


def test_cuts_from_rest_to_rest_are_throws_even_of_the_same_faces():
    film = Film(TRAY).rest(0.2)
    for dice in (PAIR, (d6(3, 70, -30), d6(1, 0, 30)), (d6(1, -80, 10), d6(3, 20, -25))):
        film.dice = list(dice)
        film.rest(0.5)
    assert faces(Screening().play(film)) == [[3, 5], [1, 3], [1, 3]]


def test_dice_uncovered_by_a_cup_are_one_throw_though_some_faces_repeat():
    film = Film(TRAY).rest(0.2).throw(d6(3, -20, -10), d6(5, 15, 20), d6(2, 15, -25)).rest().reach(0, 10)
    film.dice = [d6(5, -15, 10), d6(3, 12, -20, yaw_deg=70), d6(6, 10, 28)]
    assert faces(Screening().play(film.rest(0.3).withdraw(0.6).rest())) == [[2, 3, 5], [3, 5, 6]]


def test_a_cut_from_a_short_rest_into_the_next_tumble_gives_both_throws():
    film = Film(TRAY).rest(0.2).throw(*PAIR).rest(0.4)
    film.dice.clear()
    cut = len(film.shots)
    film.throw(d6(3, 20, 25), d6(1, -20, -20)).rest()
    del film.shots[cut : cut + 6]
    assert faces(Screening().play(film)) == [[3, 5], [1, 3]]


def test_a_shaken_tray_throws_all_its_dice_though_one_stays_near_its_place():
    film = Film(TRAY).rest(0.2).throw(*PAIR).rest()
    far, near = d6(2, 100, -35), d6(6, 30, 30)
    film.dice.clear()
    paths = [tumble(far, (-40, -10), 12, film.rng), [PAIR[1]] * 3 + tumble(near, (45, 20), 8, film.rng)]
    assert faces(Screening().play(film.move(paths, [far, near]).rest())) == [[3, 5], [2, 6]]


def test_clearing_the_tray_takes_no_reading_and_a_die_left_behind_is_still_known():
    screening, film = Screening(), Film(TRAY).rest(0.2).throw(*PAIR).rest()
    (throw,) = screening.play(film)
    screening.play(film.pick_up(PAIR[0]).rest())
    screening.hints_given.clear()
    screening.play(film.pick_up(PAIR[1]).rest())
    assert [event.gone for event in screening.events[1:]] == [throw.ids[:1], throw.ids[1:]]
    assert screening.hints_given == []


def test_a_film_that_starts_in_mid_throw_counts_the_die_that_had_already_stopped():
    film = Film(TRAY).throw(*PAIR, apart_s=0.3).rest()
    del film.shots[:12]
    assert faces(Screening().play(film)) == [[3, 5]]


def test_a_film_that_ends_just_after_the_dice_stop_still_gives_them():
    screening = Screening()
    assert screening.play(Film(TRAY).rest(0.2).throw(*PAIR).rest(0.17)) == []
    throw, no_longer_settling = screening.watcher.finish()
    assert faces([throw, no_longer_settling]) == [[3, 5], []]


def test_a_film_that_ends_in_mid_throw_gives_nothing():
    screening = Screening()
    assert screening.play(Film(TRAY).rest(0.2).throw(*PAIR)) == screening.watcher.finish() == []


def test_the_reader_is_told_the_kinds_the_count_and_where_dice_landed():
    screening = Screening()
    screening.watcher.expect(Awaited(dice=(WantedDice("d6", 2),)))
    (throw,) = screening.play(Film(TRAY, [d20(4, 0, -45)]).rest(0.3).throw(*PAIR).rest())
    assert (throw.hints.kinds, throw.hints.count) == ({"d6"}, 3)
    for die, (left, top, width, height) in zip(throw.dice, sorted(throw.hints.changed), strict=True):
        assert left < die.centre[0] < left + width and top < die.centre[1] < top + height


def overlooking(value):
    return lambda reading, frame: replace(reading, dice=tuple(die for die in reading.dice if die.value != value))


@pytest.mark.parametrize("apart_mm", [18, 70])
def test_a_die_that_the_reader_overlooks_makes_the_throw_unsure(apart_mm):
    film = Film(TRAY).rest(0.2).throw(d6(3, 0, yaw_deg=0), d6(5, apart_mm, yaw_deg=0)).rest()
    (throw,) = Screening(misread=overlooking(5)).play(film)
    ((left, _, width, _),) = throw.unexplained
    assert not throw.sure and left < TRAY.nadir_px[0] + apart_mm * TRAY.px_per_mm < left + width


def test_something_that_is_no_die_gives_a_notice_and_does_not_spoil_the_next_throw():
    screening, film = Screening(misread=overlooking(5)), Film(TRAY).rest(0.2)
    assert screening.play(film.throw(d6(5, 40)).rest()) == []
    (throw,) = screening.play(film.throw(d6(2, -40)).rest())
    told, cleared = screening.notices("unreadable")
    assert throw.sure and "cannot be read" in told and cleared is None


def test_a_lying_die_that_the_reader_finds_late_or_reads_anew_is_no_throw():
    def fickle(reading, frame):
        if frame < 30:
            return overlooking(5)(reading, frame)
        return replace(reading, dice=tuple(replace(die, value=6) if die.value == 3 else die for die in reading.dice))

    film = Film(TRAY, [PAIR[1]]).rest(0.2).throw(PAIR[0]).rest().throw(d6(1, 0, 45)).rest()
    assert faces(Screening(misread=fickle).play(film)) == [[3], [1]]


def test_read_again_gives_the_last_throw_or_else_all_that_lies_there():
    screening, film = Screening(), Film(TRAY, PAIR).rest(0.3)
    screening.play(film)
    screening.watcher.read_again()
    (everything,) = screening.play(film.rest(0.3))
    (last,) = screening.play(film.throw(d6(1, 0, 45)).rest())
    screening.watcher.read_again()
    (again,) = screening.play(film.rest(0.3))
    assert faces([everything, last, again]) == [[3, 5], [1], [1]]
    assert (everything.again, last.again, again.again, again.ids) == (True, False, True, last.ids)


def test_movement_outside_the_marked_tray_holds_nothing_up():
    screening = Screening(misread=overlooking(19))
    screening.watcher.use(lambda size_px: DiceHints(tray_px=((0, 0), (360, 0), (360, 270), (0, 270))))
    film = Film(TRAY).rest(0.2).throw(*PAIR)
    for step in range(13):
        film.add([d20(19, 105, 4 * step, yaw_deg=40 * step)])
    assert faces(screening.play(film)) == [[3, 5]]


def test_a_screen_that_flickers_in_view_is_soon_ignored():
    screening, rng = Screening(), np.random.default_rng(0)
    show = screening.show

    def with_screen(image):
        image = image.copy()
        image[20:60, 400:450] = cv2.resize(rng.integers(0, 255, (4, 5, 3), np.uint8), (50, 40))
        show(image)

    screening.show = with_screen
    assert faces(screening.play(Film(TRAY).rest(5).throw(*PAIR).rest(1.0))) == [[3, 5]]


def test_each_separate_photograph_is_a_throw():
    watcher = Watcher(lambda image, hints: DiceReading(dice))
    (dice,) = [throw.dice for throw in Screening().play(Film(TRAY).rest(0.2).throw(*PAIR).rest())]
    events = [event for index in range(3) for event in watcher.see(Frame(index, index, lambda: TRAY.floor, photo=True))]
    assert [(event.frame, event.dice) for event in events] == [(0, dice), (1, dice), (2, dice)]


@pytest.mark.parametrize("size_px", [(1, 1), (3, 900), (900, 2), (17, 13)])
def test_frames_of_any_shape_and_a_change_of_shape_raise_nothing(size_px):
    watcher, rng = Watcher(lambda image, hints: DiceReading(())), np.random.default_rng(0)
    noise = [rng.integers(0, 255, (*size_px[::-1], 3), np.uint8) for _ in range(4)]
    images = [*noise, *[noise[0]] * 30, *[draw_shot(TRAY, Film(TRAY).rest().shots[0]).image] * 5]
    events = [event for index, image in enumerate(images) for event in watcher.see(Frame.of(image, index, index / 30))]
    assert not any(isinstance(event, TrayThrow) for event in events)


SMALL_DICE = Tray(2, (480, 360), width_mm=480, cloth=(120, 30, 40), lens_height_mm=450)
WOOD = Tray(3, (480, 270), cloth=(150, 115, 80))


@pytest.mark.parametrize("seed", range(9))
def test_a_random_evening_gives_exactly_its_throws(seed):
    tray, tremor_px = (TRAY, SMALL_DICE, WOOD)[seed % 3], (0, 0, 1.0)[seed // 3]
    film, expected, story = random_evening(tray, seed, tremor_px=tremor_px)
    assert faces(Screening(tray).play(film)) == expected, story
