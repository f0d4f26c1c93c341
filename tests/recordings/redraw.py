"""Draw the `drawn-*` cases again: `python -m tests.recordings.redraw [NAME...]`.

Each case's truth is what was drawn. No reader runs here.
"""

import argparse
import itertools
import math
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from calibration.bowl import calibrate_bowl, save_sphere
from station.recordings.cases import gist
from station.recordings.marking import jpeg
from station.recordings.store import AFTER, AFTER_QUALITY, NOTES, hints_json, notes_text
from station.tracking.events import Place
from tests.support.videos import pictures_of, write_video
from vision.dice.values import DiceHints
from vision.scenes.bowls.bowl import DrawnBowl
from vision.scenes.bowls.demo import taught_as_drawn
from vision.scenes.bowls.paint import PaintedSphere
from vision.scenes.dice.tray import DrawnDie, Tray
from vision.scenes.films.film import Film

FILM = "film.mp4"
FELT = Tray(0, (800, 450), width_mm=200)
WOOD = Tray(1, (800, 450), width_mm=200, cloth=(170, 135, 95))
FILMED = Tray(0, (640, 360), width_mm=240)
BOWL = DrawnBowl(0, (720, 720))
CASES = {}


def case(draw):
    CASES["drawn-" + draw.__name__.replace("_", "-")] = draw


def die(kind, value, x_mm, y_mm, colour="white", **more):
    return DrawnDie(kind, value, x_mm, y_mm, colour, yaw_deg=(7 * x_mm + 3 * y_mm + 20) % 360, **more)


def faces(*dice):
    return gist({"dice": [{"kind": each.kind, "value": each.value} for each in dice]})


def still(folder, tray, *thrown, lying=(), hints=None):
    scene = tray.draw([*lying, *thrown])
    (folder / AFTER).write_bytes(jpeg(scene.image, None, AFTER_QUALITY))
    old = [{"box": each.box} for each in scene.dice[: len(lying)]]
    hints = hints_json(hints or tray.hints)
    return {"place": Place.TRAY, "hints": hints, "reading": {"lying": old}, "truth": [faces(*thrown)]}


def filmed(folder, film, *throws):
    write_video(folder / FILM, pictures_of(film))
    hints = hints_json(film.tray.hints)
    return {"place": Place.TRAY, "film": FILM, "hints": hints, "truth": [faces(*dice) for dice in throws]}


def plain_spheres(owner, count):
    """With enough of each paint that every side of them shows how they lie."""
    spheres = (PaintedSphere(owner, seed, patches=6) for seed in itertools.count())
    return list(itertools.islice((sphere for sphere in spheres if min(sphere.shares) > 0.22), count))


def plain_roll(yellow, blue):
    """The first roll with a winner, all three paints in view on each sphere, and no contact at a paint's border."""
    spheres, rng = plain_spheres("yellow", yellow) + plain_spheres("blue", blue), np.random.default_rng(0)

    def turned(one):
        return replace(one, rotation=np.float32(cv2.Rodrigues(rng.normal(0, 0.08, 3))[0]) @ one.rotation)

    def shows_every_paint(one):
        return np.bincount(one.sphere.paints_at(facing @ one.rotation), minlength=3).min() > 0.08 * len(facing)

    facing = rng.normal(size=(1000, 3))
    facing /= np.linalg.norm(facing, axis=1, keepdims=True)
    facing = facing[facing[:, 2] < -0.35]
    rolls = (BOWL.roll(spheres, seed) for seed in itertools.count())
    won = (lying for lying in rolls if all(map(shows_every_paint, lying)) and score(lying)["winner"])
    return next(lying for lying in won if all(score(list(map(turned, lying))) == score(lying) for _ in range(40)))


def score(lying):
    return gist(BOWL.truth(lying).to_json())


def in_bowl(folder, lying):
    calibrate_bowl(folder / "profile", BOWL.draw(), BOWL.outline_px)
    for one in lying:
        save_sphere(folder / "profile", taught_as_drawn(one.sphere))
    return {"place": Place.BOWL, "profile": "profile", "truth": [score(lying)]}


@case
def six_pipped_faces_with_no_profile(folder):
    dice = [die("d6", value, 45 * (value % 3 - 1), 22 if value > 3 else -22) for value in range(1, 7)]
    return still(folder, FELT, *dice, hints=DiceHints())


@case
def three_colours_on_wood(folder):
    return still(
        folder, WOOD, die("d6", 5, -45, 10, "red"), die("d6", 2, 0, -20, "black"), die("d6", 4, 40, 15, "blue")
    )


@case
def touching_pips(folder):
    dice = [DrawnDie("d6", value, x_mm, 0, "white") for value, x_mm in ((3, -16.3), (5, 0), (2, 16.3))]
    return still(folder, FELT, *dice)


@case
def two_d20(folder):
    return still(folder, FELT, die("d20", 14, -25, 5, "red"), die("d20", 3, 25, -8, "blue"))


@case
def percentile(folder):
    hints = replace(FELT.hints, kinds=frozenset({"d%", "d10"}))
    return still(folder, FELT, die("d%", 40, -22, -6, "blue"), die("d10", 7, 24, 8, "blue"), hints=hints)


@case
def mixed_pool(folder):
    dice = die("d8", 5, -40, -15, "red"), die("d12", 10, 0, 15, "blue"), die("d6", 4, 40, -15)
    return still(folder, FELT, *dice, die("d6", 2, -45, 22, "black", pipped=False))


@case
def beside_dice_left_lying(folder):
    lying = die("d20", 17, 40, 10, "red"), die("d6", 1, 0, -25)
    return still(folder, FELT, die("d6", 5, -35, 12), lying=lying)


@case
def film_of_a_throw_and_a_scoop(folder):
    dice = die("d6", 4, -40, -10), die("d6", 1, 10, 20), die("d6", 5, 50, -20)
    return filmed(folder, Film(FILMED).rest(0.2).throw(*dice).rest(0.5).pick_up(*dice).rest(0.3), dice)


@case
def film_of_a_nudge_and_a_jolt(folder):
    thrown = die("d6", 3, 20, -10)
    film = Film(FILMED).rest(0.2).throw(thrown).rest(0.5)
    film.slide(thrown, -40, 10, turn_deg=25)
    return filmed(folder, film.rest(0.4).jolt(9).rest(0.5), [thrown])


@case
def film_of_a_hand_over_lying_dice(folder):
    film = Film(FILMED, [die("d6", 2, -30, 0), die("d6", 6, 60, -20)]).rest(0.3)
    return filmed(folder, film.reach(0, 50).rest(0.5).withdraw().rest(0.5))


@case
def film_of_a_fresh_die_beside_an_old_one(folder):
    first, second = die("d6", 6, 40, 10), die("d6", 6, -30, -15)
    return filmed(folder, Film(FILMED).rest(0.2).throw(first).rest(0.5).throw(second).rest(0.5), [first], [second])


@case
def bowl_of_four(folder):
    lying = plain_roll(2, 2)
    (folder / AFTER).write_bytes(jpeg(BOWL.draw(lying), None, AFTER_QUALITY))
    return in_bowl(folder, lying)


@case
def film_of_a_bowl_that_rocks(folder):
    lying = plain_roll(1, 2)
    swings_mm = [8 * (1 - step / 20) * math.cos(step / 2.5) for step in range(20)]
    rocking = [BOWL.draw(BOWL.rocked(lying, x_mm), noise_seed=None) for x_mm in swings_mm]
    empty, resting = BOWL.draw(noise_seed=None), BOWL.draw(lying, noise_seed=None)
    write_video(folder / FILM, [empty] * 6 + rocking + [resting] * 34)
    return {**in_bowl(folder, lying), "film": FILM}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="all of them unless named")
    names = parser.parse_args().names or CASES
    if unknown := set(names) - CASES.keys():
        parser.error(f"there is no case {min(unknown)}; the cases are {', '.join(CASES)}")
    for name in names:
        folder = Path(__file__).parent / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        notes = {**CASES[name](folder), "labelled_by": "the drawing"}
        (folder / NOTES).write_text(notes_text(notes), encoding="utf-8")
        print(name, notes["truth"])


if __name__ == "__main__":
    main()
