"""What goes wrong at real tables, as the camera sees it."""

from dataclasses import replace

import pytest

from station.tracking.events import Taken
from tests.support.films import TRAY, Screening, d6, d20, faces
from vision.dice.values import Doubt
from vision.scenes.common.hands import Hand
from vision.scenes.films.film import Film, tumble


@pytest.fixture
def screening():
    return Screening()


@pytest.fixture
def film():
    return Film(TRAY).rest(0.2)


def test_handling_makes_no_roll_but_the_same_face_thrown_to_the_same_spot_does(screening, film):
    die = d20(14, 20, -10)
    assert faces(screening.play(film.throw(die).rest())) == [[14]]

    assert screening.play(film.reach(20, 40).rest(0.5).withdraw().rest()) == []
    slid = film.slide(die, -45, 12, turn_deg=25)
    assert screening.play(film.rest()) == []
    assert screening.play(film.jolt(9).rest()) == []

    film.reach(slid.x_mm, slid.y_mm + 20)
    film.dice.clear()
    film.reach(0, 30)
    held = d20(3, 0, -50, lift_mm=8)
    for _ in range(30):
        film.add([held])
    assert screening.play(film.withdraw()) == []
    assert faces(screening.play(film.throw(die).rest())) == [[14]]


def test_a_die_thrown_straight_back_to_its_spot_counts_though_the_tray_never_rested_empty(screening, film):
    die = d20(14, 20, -10)
    film.throw(die).rest().pick_up(die)
    del film.shots[-3:]
    film.throw(die).rest()
    first, second = screening.play(film)
    assert faces([first, second]) == [[14], [14]]
    assert second.gone == first.ids != second.ids


@pytest.mark.parametrize("moved_mm", [0, 60])
def test_a_die_lifted_and_set_down_on_the_same_face_is_no_throw(screening, film, moved_mm):
    die = d20(14, 20, -10)
    film.throw(die).rest().reach(20, 10)
    film.dice.clear()
    film.reach(-90, 40).set_down(replace(die, x_mm=20 - moved_mm, yaw_deg=50)).rest()
    assert faces(screening.play(film)) == [[14]]


@pytest.mark.parametrize("seen_to_lean", [True, False])
def test_a_die_that_hangs_for_300_ms_gives_only_the_face_that_it_falls_to(film, seen_to_lean):
    def level(reading, frame):
        return replace(reading, dice=tuple(replace(die, doubt=None) for die in reading.dice))

    hanging, fallen = d20(8, 40, 10, tilt_deg=17), d20(17, 45, 14, yaw_deg=40)
    film.throw(d20(5, -30, -20), hanging).rest(0.3).add()
    film.dice[1] = fallen
    assert faces(Screening(misread=None if seen_to_lean else level).play(film.rest())) == [[5, 17]]


def test_a_die_that_spins_in_place_is_waited_for(screening, film):
    spinner = d20(8, 40, 10)
    spin = [replace(spinner, yaw_deg=47 * step) for step in range(45)]
    film.throw(d20(5, -30, -20), seconds=0.2).move([spin], [d20(17, 40, 10)]).rest()
    assert faces(screening.play(film)) == [[5, 17]]


def knocked_over_by_a_rethrow(screening, film, colour):
    one, four, five = d6(1, -70, 30), d6(4, 90, -35), d6(5, 10, -10, colour)
    (first,) = screening.play(film.throw(one, four, five).rest())
    film.pick_up(one)
    three, two = d6(3, -22, 22), d6(2, 32, -14, colour)
    film.move([tumble(d6(6, -7, -8), (-150, 0), 7, film.rng)], [])
    film.dice.remove(five)
    film.move([tumble(three, (-7, -8), 6, film.rng), tumble(two, (14, -10), 5, film.rng)], [three, two]).rest()
    (second,) = screening.play(film)
    return first, second


def test_a_die_knocked_over_by_its_twin_is_the_first_guess_of_a_question(screening, film):
    """Nothing follows either through the collision, so the other account has a true chance."""
    _, second = knocked_over_by_a_rethrow(screening, film, "white")
    assert faces([second]) == [[3]] and [die.value for die in second.rival] == [2]


def test_a_die_knocked_over_by_a_rethrow_is_told_from_the_rethrown_one(screening, film):
    first, second = knocked_over_by_a_rethrow(screening, film, "red")
    assert faces([second]) == [[3]] and second.sure
    assert [(knock.id, knock.was.value, knock.now.value) for knock in second.knocked] == [(first.ids[2], 5, 2)]
    assert [die.value for die in second.lying] == [4]
    assert second.gone == first.ids[:1]


def test_a_die_only_shoved_by_a_rethrow_is_still_lying(screening, film):
    five, three = d6(5, 10, -10), d6(3, -25, 25)
    film.throw(five).rest().move([tumble(d6(6, -7, -8), (-150, 0), 7, film.rng)], [])
    film.dice.clear()
    shoved = replace(five, x_mm=40, yaw_deg=five.yaw_deg + 40)
    film.move([tumble(three, (-7, -8), 6, film.rng), [replace(shoved, x_mm=33)]], [three, shoved]).rest()
    throws = screening.play(film)
    assert faces(throws) == [[5], [3]]
    assert throws[1].knocked == ()


def test_two_dice_200_ms_apart_beside_an_old_one_and_then_a_scoop(screening):
    green, red, blue = d6(3, 0, 40, "green"), d20(12, -50, -20), d20(7, 60, -15, "blue")
    film = Film(TRAY, [green]).rest(0.3).throw(red, blue, apart_s=0.2).rest().pick_up(red, green, blue).rest()
    (throw,) = screening.play(film)
    assert [(die.colour, die.value) for die in throw.dice] == [("red", 12), ("blue", 7)]
    assert [die.colour for die in throw.lying] == ["green"]
    assert isinstance(screening.events[-1], Taken) and len(screening.events[-1].gone) == 3


@pytest.mark.parametrize(("pose", "doubt"), [({"tilt_deg": 25}, Doubt.COCKED), ({"lift_mm": 16}, Doubt.STACKED)])
def test_a_leaning_or_stacked_die_is_marked_and_its_rethrow_comes_alone(screening, film, pose, doubt):
    bad = d6(6, 100, 20, **pose)
    (throw,) = screening.play(film.throw(d6(2, -60, -30), d6(4, 0, -30), bad).rest(1.0))
    assert [die.doubt for die in throw.dice] == [None, None, doubt]
    (again,) = screening.play(film.pick_up(bad).throw(d6(4, 50, 30)).rest())
    assert faces([again]) == [[4]] and again.gone == throw.ids[2:]


def test_a_die_that_leaves_the_tray_is_not_in_the_throw(screening, film):
    assert faces(screening.play(film.throw(d6(2, -60, -30), d6(4, 0, 30), d6(6, 190, 0)).rest())) == [[2, 4]]


def test_an_exploding_die_thrown_again_and_again(screening, film):
    for die in (d6(6, -40, 10), d6(6, -25, 15), d6(2, 50, -20)):
        film.pick_up(*film.dice).throw(die).rest()
    assert faces(screening.play(film)) == [[6], [6], [2]]


def test_advantage_thrown_with_one_die_counts_the_same_face_twice(screening, film):
    for die in (d20(16, -40, 10), d20(16, 30, -15)):
        film.pick_up(*film.dice).throw(die).rest()
    assert faces(screening.play(film)) == [[16], [16]]


def test_fresh_dice_while_the_old_ones_stay(screening, film):
    for die in (d6(6, -40, 10), d6(6, 0, 25), d6(2, 50, -20)):
        film.throw(die).rest()
    throws = screening.play(film)
    assert faces(throws) == [[6], [6], [2]]
    assert [len(throw.lying) for throw in throws] == [0, 1, 2]


def test_a_d6_beside_a_d20_that_still_lies_there(screening, film):
    assert faces(screening.play(film.throw(d20(17, 30)).rest().throw(d6(5, -30)).rest())) == [[17], [5]]


def test_a_die_lying_at_start_up_is_no_roll_and_the_next_with_that_face_is(screening):
    old = d20(20, 30)
    film = Film(TRAY, [old]).rest(1.0)
    assert screening.play(film) == []
    assert faces(screening.play(film.pick_up(old).throw(d20(20, -20, 20)).rest())) == [[20]]


def test_a_camera_that_starts_dark_makes_no_roll_of_what_appears(screening):
    film = Film(TRAY, [d20(20, 30)]).rest(0.4, light=(0.02,) * 3)
    for level in (0.2, 0.5, 0.8):
        film.rest(0.07, light=(level,) * 3)
    assert screening.play(film.rest(1.0)) == []


def test_a_hand_at_the_lens_and_the_blur_after_it_make_no_roll(screening, film):
    film.throw(d6(3, -30), d6(5, 40, 20)).rest()
    film.look["blur_px"] = 9
    film.reach(0, 10, 0.1).rest(0.4).withdraw(0.1).rest(1.2)
    film.look.clear()
    assert faces(screening.play(film.rest(1.0))) == [[3, 5]]


def test_blur_that_hides_the_dice_altogether_does_not_make_them_new(film):
    def blind(reading, frame):
        return replace(reading, dice=tuple(die for die in reading.dice if die.doubt is None))

    film.throw(d6(3, -30), d6(5, 40, 20)).rest().rest(1.2, blur_px=9).rest(1.0)
    assert faces(Screening(misread=blind).play(film)) == [[3, 5]]


def test_a_throw_is_read_once_a_short_blur_has_passed_and_is_unsure_if_it_lasts(screening, film):
    (sharp,) = screening.play(film.throw(d6(3, -30)).rest(0.5, blur_px=3).rest())
    assert sharp.sure
    (blurred,) = screening.play(film.throw(d6(5, 40, 20)).rest(1.5, blur_px=3))
    assert [die.doubt for die in blurred.dice] == [Doubt.BLURRED]


def test_flicker_half_light_a_white_sleeve_and_a_red_lamp_make_no_roll(screening, film):
    assert faces(screening.play(film.throw(d6(3, -30, colour="red"), d20(11, 40, 20, "blue")).rest())) == [[3, 11]]
    reads = len(screening.hints_given)
    for step in range(30):
        film.add(flicker_phase=2.1 * step, light=(1 - 0.1 * (step % 2),) * 3)
    assert screening.play(film) == []
    assert len(screening.hints_given) == reads and screening.notices("light") == []

    film.rest(2.5, light=(0.5,) * 3).rest(2.5)
    film.reach(0, -150, sleeve=(245, 245, 245)).rest(0.5).withdraw().rest(0.3)
    film.rest(2.5, light=(1.0, 0.3, 0.25)).rest(2.5)
    assert screening.play(film) == []
    darker, cleared, red, cleared_again = screening.notices("light")
    assert "dropped" in darker and "colour" in red and cleared is cleared_again is None


def test_a_throw_under_a_red_lamp_comes_with_the_warning_first(screening, film):
    film.rest(1.5).look["light"] = (1.0, 0.6, 0.5)
    screening.play(film.throw(d6(3, -30)).rest())
    notice, throw = screening.events
    assert "changed colour" in notice.text and faces([throw]) == [[3]]


def test_lights_off_and_on_again_make_no_roll(screening, film):
    film.throw(d6(3, -30)).rest().rest(4.0, light=(0.03,) * 3).rest(1.0)
    assert faces(screening.play(film)) == [[3]]


@pytest.mark.parametrize("told", [True, False])
def test_what_lies_there_after_a_camera_gap_is_not_counted(screening, film, told):
    film.throw(d20(9, 60)).rest().throw(d6(4, -20), d6(1, 0, 40))
    del film.shots[-4:]
    assert faces(screening.play(film)) == [[9]]
    if told:
        screening.watcher.interrupt()
    else:
        screening.lost_s += 30
    assert screening.play(film.rest(1.0)) == []
    assert faces(screening.play(film.throw(d6(6, -70, -30)).rest())) == [[6]]


@pytest.mark.parametrize(("swing_px", "stays_px"), [(4, (0, 0)), (14, (3, -2)), (25, (38, 15))])
def test_a_jolt_of_the_camera_makes_no_roll(screening, film, swing_px, stays_px):
    film.throw(d6(3, -30), d6(3, 40, 20), d20(8, 0, -40)).rest().jolt(swing_px, stays_px).rest(1.0)
    assert faces(screening.play(film)) == [[3, 3, 8]]


def test_a_hand_that_rests_in_the_empty_tray_gives_nothing(screening, film):
    screening.play(film.reach(0, 40).rest(4.0).withdraw().rest())
    assert screening.events == []


def test_a_hand_that_stays_at_the_edge_does_not_hold_up_the_result(screening, film):
    film.reach(100, 205).throw(d6(3, -30), d6(5, -70, 20))
    rest_begins = len(film.shots)
    for step in range(25):
        film.hand = Hand(100 + 3 * (step % 3), 205 + step % 4)
        film.add()
    (throw,) = screening.play(film.withdraw().rest())
    assert throw.sure and throw.frame - rest_begins <= 12
