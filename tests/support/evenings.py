"""A random evening at a drawn tray: throws among every kind of handling, with the throws that it must give."""

from dataclasses import replace

import numpy as np

from vision.scenes.films.film import Film

KINDS = ("d6", "d6", "d6", "d20", "d10")
COLOURS = ("white", "red", "blue")


def random_evening(tray, seed, steps=6, fps=30.0, tremor_px=0.0):
    """Returns the film, the sorted faces of each throw, and the steps in words."""
    film, expected, story = Film(tray, seed=seed, fps=fps).rest(0.2), [], []
    rng = film.rng
    kind, colour = rng.choice(KINDS), rng.choice(COLOURS)

    def throw(count):
        dice = tray.scatter(rng, [(str(kind), str(colour))] * count, film.dice)
        film.throw(*dice, seconds=rng.uniform(0.25, 0.5), apart_s=rng.uniform(0, 0.08)).rest(rng.uniform(0.5, 0.8))
        expected.append(sorted(die.value for die in dice))

    def some():
        return [die for die in film.dice if rng.random() < 0.6] or film.dice[:1]

    for _ in range(steps):
        step = (
            str(rng.choice(["throw", "rethrow", "scoop", "slide", "hover", "jolt", "light"])) if film.dice else "throw"
        )
        story.append(f"{step} at {len(film.shots)}")
        if step == "throw" and len(film.dice) < 6:
            throw(int(rng.integers(1, 4)))
        elif step == "rethrow":
            taken = some()
            film.pick_up(*taken)
            del film.shots[-2:]
            throw(len(taken))
        elif step == "scoop":
            film.pick_up(*some()).rest(0.3)
        elif step == "slide":
            die = film.dice[rng.integers(len(film.dice))]
            (end,) = tray.scatter(rng, [(die.kind, die.colour)], film.dice)
            if _way_is_clear(die, end, film.dice):
                film.slide(die, end.x_mm - die.x_mm, end.y_mm - die.y_mm, rng.uniform(-40, 40), seconds=0.5)
            film.rest(0.3)
        elif step == "hover":
            film.reach(*rng.uniform(-50, 70, 2).tolist()).rest(rng.uniform(0.1, 0.7)).withdraw().rest(0.3)
        elif step == "jolt":
            film.jolt(rng.uniform(2, 12), tuple(rng.uniform(-3, 3, 2).tolist())).rest(0.4)
        elif step == "light":
            film.look["light"] = (rng.uniform(0.6, 1.15),) * 3
            film.rest(0.3)
    if tremor_px:
        film.shots = _hand_held(film.shots, tremor_px, rng)
    return film, expected, story


def bouncing_evening(tray, seed, throws=4):
    """Dice bounce out of a hand that lingers, among old dice of which it has taken some. Gives the film and faces."""
    film, expected = Film(tray, seed=seed).rest(0.2), []
    rng = film.rng
    for _ in range(throws):
        taken = [die for die in film.dice if rng.random() < (0.3 if len(film.dice) < 5 else 0.9)]
        film.pick_up(*taken)
        sets = [("d6", str(rng.choice(COLOURS))) for _ in range(rng.integers(1, 4))]
        film.reach(rng.uniform(-70, 70), rng.uniform(75, 110), spread=0.4).linger(rng.uniform(0.2, 0.5))
        thrown = film.toss(*tray.scatter(rng, sets), vigour=rng.uniform(1, 1.4))
        film.linger(rng.uniform(0, 0.8)).withdraw().rest(0.5)
        expected.append(sorted(die.value for die in thrown))
    return film, expected


def _hand_held(shots, tremor_px, rng):
    drift, shaken = np.zeros(2), []
    for shot in shots:
        drift = 0.95 * drift + rng.normal(0, tremor_px, 2)
        shaken.append(replace(shot, shift_px=tuple((drift + shot.shift_px).tolist())))
    return shaken


def _way_is_clear(die, end, lying):
    way = np.linspace((die.x_mm, die.y_mm), (end.x_mm, end.y_mm), 30)
    return all(np.hypot(*(way - (other.x_mm, other.y_mm)).T).min() > 24 for other in lying if other is not die)
