"""Learning the camera, on d20 whose leans are worked out and not seen, so that no network is needed."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from vision.dice.cameras import MOST_PAST_THROWS, past_throws_from_json, with_throw
from vision.dice.upright import tops
from vision.dice.values import DiceHints, Die
from vision.scenes.dice.solids import resting, rotation, solid_of

FRAME = (1280, 720)
D20 = solid_of("d20", "numerals", 0).ups


def d20(rng, slant_deg, towards_deg=0.0):
    """A die near the middle whose first face is its top one, under a camera slanted by this much."""
    turn = np.radians(towards_deg)
    tipped = rotation(np.array([np.sin(turn), -np.cos(turn), 0]), np.radians(slant_deg))
    ups = D20 @ (tipped @ resting(D20[0], rng.uniform(0, 360))).T
    leans = tuple((*(up[:2] + rng.normal(0, 0.03, 2)).round(3).tolist(), 0.9) for up in ups if up[2] < -0.5)
    left, top = rng.uniform((540, 260), (660, 380)).astype(int).tolist()
    return Die("d20", 1, "red", (left, top, 80, 80), 1.0, leans=leans)


def top_of(die, hints):
    return tops([SimpleNamespace(centre_px=np.array(die.centre), leans=die.leans)], FRAME, hints)[0]


def play(dice, past=()):
    """The chance given to each die's true top face, as the dice are thrown one by one, and what was learned."""
    chances = []
    for die in dice:
        chances.append(top_of(die, DiceHints(past_throws=past)).chances[0])
        past = with_throw(past, [die], FRAME)
    return np.array(chances), past


@pytest.mark.parametrize("towards_deg", [0, 90, 200])
def test_a_steep_camera_is_learned_from_single_d20_within_a_dozen_throws(towards_deg):
    rng = np.random.default_rng(towards_deg)
    dice = [d20(rng, 38, towards_deg) for _ in range(24)]
    assert np.median([top_of(die, DiceHints()).chances[0] for die in dice]) < 0.7
    assert play(dice)[0][12:].min() > 0.92


def test_a_camera_in_the_hand_is_asked_about_no_more_and_seldom_wrong_while_sure():
    rng = np.random.default_rng(1)
    dice = [d20(rng, abs(rng.normal(0, 12)), rng.uniform(0, 360)) for _ in range(150)]
    alone, learned = np.array([top_of(die, DiceHints()).chances[0] for die in dice]), play(dice)[0]
    assert np.mean(learned < 0.08) < 0.01
    assert np.sum(learned > 0.92) >= np.sum(alone > 0.92)


def test_the_old_camera_is_given_up_soon_after_a_move_and_only_the_last_throws_are_kept():
    rng = np.random.default_rng(2)
    _, past = play([d20(rng, 38) for _ in range(MOST_PAST_THROWS)])
    chances, past = play([d20(rng, 0) for _ in range(12)], past)
    assert chances[5:].min() > 0.92
    assert len(past) == MOST_PAST_THROWS


@pytest.mark.parametrize(("tilt_deg", "cocked"), [(11, False), (21, True)])
def test_a_calibrated_camera_allows_for_its_own_error(tilt_deg, cocked):
    die = Die("d6", 1, "red", (600, 320, 80, 80), 1.0, leans=((np.sin(np.radians(tilt_deg)), 0, 0.9),))
    assert (top_of(die, DiceHints(nadir_px=(640, 360), lens_height_px=1200)).tilt > 1) == cocked


def test_past_throws_come_back_from_json_and_nonsense_is_refused():
    rng = np.random.default_rng(3)
    past = with_throw((), [d20(rng, 10) for _ in range(9)], FRAME)
    assert past_throws_from_json(json.loads(json.dumps(past))) == past
    with pytest.raises(ValueError, match="no camera"):
        past_throws_from_json([[[[0, 0], [[float("nan"), 0, 1]]]]])


@pytest.mark.parametrize(("flat_dice", "cocked"), [(0, False), (5, True)])
def test_with_no_profile_a_leaning_die_is_cocked_once_others_show_which_way_is_up(flat_dice, cocked):
    def cube(x_px, lean):
        return SimpleNamespace(centre_px=np.array([x_px, 360]), leans=(((x_px - 640) / 1200, lean, 0.9),))

    dice = [cube(640, -np.sin(np.radians(22))), *(cube(340 + 140 * n, 0) for n in range(flat_dice))]
    assert [top.tilt > 1 for top in tops(dice, FRAME, DiceHints())] == [cocked] + [False] * flat_dice
