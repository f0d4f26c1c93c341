"""Rests in the bowl, alone or beside the tray."""

import math
from functools import cache

import numpy as np
import pytest

from station.tracking.events import Awaited, BowlRest, Place, TrayThrow
from station.tracking.light import DARKER, TINTED
from tests.support.films import TRAY, Screening, d6, faces
from vision.dice.values import DiceHints
from vision.scenes.bowls.bowl import DrawnBowl
from vision.scenes.bowls.paint import PaintedSphere
from vision.scenes.common.hands import Hand, hand_layer
from vision.scenes.common.layers import over
from vision.scenes.films.film import Film, relit

BOWL = DrawnBowl(size_px=TRAY.size_px)
BESIDE = DrawnBowl(size_px=TRAY.size_px, centre_px=(375, 135), px_per_mm=1.35)
SPHERES = [PaintedSphere(owner, seed) for owner in ("yellow", "blue") for seed in (1, 2)]


@cache
def picture(count=4, seed=7, x_mm=0.0, bowl=BOWL):
    return bowl.draw(bowl.rocked(bowl.roll(SPHERES[:count], seed), x_mm), noise_seed=None)


def rocking(period_s=1.0, seconds=2.0):
    """Pictures that die away to nothing, and are nearly still at each turn."""
    times = np.arange(0, seconds, 1 / 30)
    return [picture(x_mm=round(6 * (1 - t / seconds) * math.cos(2 * math.pi * t / period_s) * 4) / 4) for t in times]


def rests(screening, images):
    start = len(screening.events)
    for image in images:
        screening.show(image)
    return [event for event in screening.events[start:] if isinstance(event, BowlRest)]


@pytest.fixture
def screening():
    screening = Screening()
    screening.watcher.expect(Awaited(Place.BOWL))
    assert rests(screening, [picture(0)] * 10) == []
    return screening


@pytest.mark.parametrize("period_s", [0.6, 1.5])
def test_spheres_that_rock_slowly_give_one_rest_once_they_have_stopped(screening, period_s):
    assert rests(screening, rocking(period_s)) == []
    (rest,) = rests(screening, [picture()] * 60)
    assert np.abs(rest.image.astype(int) - picture()).max() < 12


def test_a_bump_and_bad_light_give_no_second_rest_and_one_more_sphere_does(screening):
    assert len(rests(screening, [picture(3)] * 35)) == 1
    assert rests(screening, [picture(3, x_mm=x_mm) for x_mm in (2.0, -1.5, 1.0, *[0.5] * 35)]) == []
    for light in ((0.5, 0.5, 0.5), (1.0, 0.3, 0.25), (1, 1, 1)):
        flickering = [relit(picture(3, x_mm=0.5), light, 2.1 * step) for step in range(3)]
        assert rests(screening, flickering * 25) == []
    assert len(rests(screening, [picture(4, x_mm=x_mm) for x_mm in (6.0, 3.0, -2.0, *[0.0] * 35)])) == 1
    assert screening.notices("light") in ([DARKER, None], [DARKER, TINTED, None])


def test_a_hand_that_lingers_over_the_bowl_is_waited_for(screening):
    covered = over(picture(), hand_layer(Hand(0, 110), picture().shape[:2], TRAY.nadir_px, BOWL.scale))
    assert rests(screening, [covered] * 50) == []
    assert len(rests(screening, [picture()] * 35)) == 1


def test_spheres_lying_there_when_the_check_starts_count_only_when_asked_for():
    screening = Screening()
    screening.watcher.expect(Awaited(Place.BOWL))
    assert rests(screening, [picture()] * 40) == []
    screening.watcher.read_again()
    assert [rest.again for rest in rests(screening, [picture()] * 40)] == [True]


def test_side_by_side_the_check_says_which_is_read():
    screening = Screening()
    screening.watcher.use(
        lambda size: DiceHints(tray_px=((0, 0), (270, 0), (270, 270), (0, 270))), lambda size: BESIDE.outline_px
    )
    show = screening.show
    screening.show = lambda image: show(with_bowl(image))
    in_bowl = BESIDE.draw(onto=np.zeros_like(TRAY.floor), noise_seed=None)

    def with_bowl(image):
        return np.where(in_bowl.any(axis=2, keepdims=True), in_bowl, image)

    def roll(seed):
        nonlocal in_bowl
        in_bowl = BESIDE.draw(BESIDE.roll(SPHERES, seed), onto=np.zeros_like(TRAY.floor), noise_seed=None)
        screening.play(film.rest(1.2))

    film = Film(TRAY).rest(0.2)
    screening.play(film.throw(d6(3, -60)).rest())
    roll(1)
    screening.watcher.expect(Awaited(Place.BOWL))
    screening.play(film.rest(0.2).throw(d6(6, -100, 30)).rest(1.2))
    roll(2)
    screening.watcher.expect(Awaited())
    screening.play(film.rest(0.3).throw(d6(1, -30, -40)).rest())

    assert [type(event) for event in screening.events] == [TrayThrow, BowlRest, TrayThrow]
    assert faces(screening.events[::2]) == [[3], [1]]


def test_spheres_are_not_said_to_be_an_unreadable_die_once_the_bowl_is_wanted():
    screening, film = Screening(misread=lambda reading, frame: type(reading)(())), Film(TRAY).rest(0.2)
    screening.play(film.throw(d6(5, 40)).rest())
    screening.watcher.expect(Awaited(Place.BOWL))
    screening.play(film.rest(0.2))
    told, cleared = screening.notices("unreadable")
    assert "cannot be read as a die" in told and cleared is None


def test_swapped_for_the_bowl_and_back_the_tray_gives_its_old_dice_no_second_roll():
    screening, film = Screening(), Film(TRAY).rest(0.2)
    assert faces(screening.play(film.throw(d6(3, -60), d6(4, 30, 20)).rest())) == [[3, 4]]
    screening.watcher.expect(Awaited(Place.BOWL))
    screening.play(film.rest(0.2))
    rests(screening, [picture(0)] * 40)
    assert len(rests(screening, [picture()] * 40)) == 1
    screening.watcher.expect(Awaited())
    screening.misread = lambda reading, frame: type(reading)(())
    rests(screening, [picture()] * 20)
    screening.misread = None
    film.look["shift_px"] = (12.0, -7.0)
    assert faces(screening.play(film.rest(1.0).throw(d6(6, 90, -30)).rest())) == [[6]]
    assert screening.notices("light") == []


def test_a_bowl_that_takes_the_place_of_the_tray_gives_its_first_roll_though_the_exposure_changes():
    screening = Screening()
    screening.play(Film(TRAY).rest(0.2).throw(d6(3, -60)).rest())
    screening.watcher.expect(Awaited(Place.BOWL))
    screening.play(Film(TRAY, [d6(3, -60)]).rest(0.3))
    assert len(rests(screening, [*[picture(0)] * 8, picture(x_mm=6.0), *[picture()] * 35])) == 1
