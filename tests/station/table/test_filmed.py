"""Drawn films of real tables' mishaps, through the watcher and on to rolls."""

import pytest

from station.views import awaiting
from tests.support.films import TRAY, Screening, d6, d20
from vision.scenes.films.film import Film, tumble


@pytest.fixture
def show(table):
    screening = Screening()

    def show(film):
        screening.watcher.expect(awaiting.awaited(table.state))
        landed = screening.play(film)
        return [roll for throw in landed for roll in table.land(throw)]

    return show


def totals(rolls):
    return [roll.outcome["total"] for roll in rolls]


def test_handling_a_die_makes_no_roll_and_throwing_it_again_does(show):
    die, film = d20(14, 10), Film(TRAY).rest()
    film.throw(die).rest().reach(10, 60).rest(0.3).withdraw()
    slid = film.slide(die, -30, 10)
    film.rest().jolt(6).rest().pick_up(slid).rest().throw(die).rest()
    assert totals(show(film)) == [14, 14]


def test_a_die_that_hangs_before_it_falls_gives_one_result(table, show):
    table.roll("2d20")
    hanging, film = d20(8, 40, tilt_deg=20), Film(TRAY).rest()  # on its edge
    film.throw(d20(5, -30), hanging).rest(0.3).dice.remove(hanging)
    fallen = d20(17, 46)
    film.move([tumble(fallen, (40, 0), 3, film.rng)], [fallen]).rest()
    (roll,) = show(film)
    assert sorted(die.value for die in roll.dice) == [5, 17]


def test_two_players_throw_beside_an_old_die_and_scoop_up(table, show):
    table.claim(Ann="red", Bo="blue")
    film = Film(TRAY, [d6(3, 70, -30, "green")]).rest()
    film.throw(d20(11, -40, 20), d20(4, 20, -10, "blue"), apart_s=0.2).rest()
    film.pick_up(*film.dice).rest()
    assert sorted((roll.player, roll.outcome["total"]) for roll in show(film)) == [("Ann", 11), ("Bo", 4)]
    assert table.view.questions == []


def test_a_leaning_die_is_thrown_again_and_the_others_stand(table, show):
    leaning, film = d6(6, 60, tilt_deg=30), Film(TRAY).rest()
    assert show(film.throw(d6(2, -60, 30), d6(5, -10, -30), leaning).rest(1.2)) == []
    assert table.view.prompt == "One more d6"
    assert totals(show(film.pick_up(leaning).rest().throw(d6(1, 50, 30)).rest())) == [8]


@pytest.mark.parametrize("same_die", [True, False])
def test_a_die_explodes_by_itself_or_by_fresh_ones(table, show, same_die):
    table.roll("d6!")
    film, rolls = Film(TRAY).rest(), []
    for place, value in enumerate((6, 6, 2)):
        if same_die and film.dice:
            film.pick_up(*film.dice).rest()
        rolls.append(totals(show(film.throw(d6(value, 60 - 40 * place, 40 - 40 * place)).rest())))
    assert rolls == [[], [], [14]]
