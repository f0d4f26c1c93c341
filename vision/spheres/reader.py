"""Reads the bowl: find the spheres, tell their paints and owners, turn each onto its map, and look up the contacts."""

import time
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from vision.network import SHIPPED_MODELS
from vision.pixels import Array, Image
from vision.spheres.geometry import Ball, contact_direction
from vision.spheres.globe import Globe
from vision.spheres.guesser import PaintGuesser
from vision.spheres.identifying import Identity, identify
from vision.spheres.orienting import Chart
from vision.spheres.owners import UNKNOWN, Ownership, find_owners, rgb_of
from vision.spheres.paints import read_paints
from vision.spheres.scene_checks import survey
from vision.spheres.surface import surface_of
from vision.spheres.values import (
    MAX_SPHERES,
    BowlHints,
    BowlReading,
    Chances,
    Contact,
    Problem,
    Sphere,
    TaughtSphere,
    Trouble,
)

NO_HINTS = BowlHints()
MOST_CHARTS = 16  # each takes 4 MB


class BowlReader:
    """Keeps the taught spheres' maps ready between reads. Use it from one thread at a time."""

    def __init__(self) -> None:
        self._charts: dict[TaughtSphere, Chart] = {}

    @cached_property
    def _guesser(self) -> PaintGuesser:
        return PaintGuesser(SHIPPED_MODELS)

    def read(self, image: Image, hints: BowlHints = NO_HINTS) -> BowlReading:
        started = time.perf_counter()
        return replace(self._read(image, hints), ms=1000 * (time.perf_counter() - started))

    def _read(self, image: Image, hints: BowlHints) -> BowlReading:
        seen = survey(image, hints)
        balls, problems = seen.fit.balls, list(seen.problems)
        if not any(problem.blocking for problem in problems):
            problems += _miscount(len(balls), hints.count)
        if not balls:
            return BowlReading(problems=tuple(problems))
        surfaces = [surface_of(image, ball, [b for b in balls if b is not ball], seen.gain) for ball in balls]
        ownerships = find_owners(surfaces, hints.taught)
        paints = [read_paints(surface, own.colours) for surface, own in zip(surfaces, ownerships, strict=True)]
        identities = identify(paints, ownerships, self._chart_of)

        def paint_towards(own: int, other: int) -> Chances:
            contact = contact_direction(balls[own], balls[other], balls)
            guess = partial(self._guesser.guess, image, seen.gain, balls[own], contact, paints[own], paints[other])
            neutral, red, black = identities[own].paint_at(contact, self._chart_of, guess).tolist()
            return neutral, red, black

        pairs = tuple(
            Contact(a, b, paint_towards(a, b), paint_towards(b, a), _midway(balls[a], balls[b]), touching)
            for (a, b), touching in seen.fit.touching.items()
            if touching > 0.002
        )
        spheres = tuple(map(_sphere, balls, identities, ownerships))
        reading = BowlReading(spheres, pairs, tuple(problems))
        return replace(reading, problems=(*problems, *_oddities(reading, identities, hints)))

    def _chart_of(self, sphere: TaughtSphere) -> Chart:
        ready = self._charts.pop(sphere, None)
        self._charts[sphere] = ready or Chart(Globe.unpacked(sphere.paint))
        if len(self._charts) > MOST_CHARTS:
            del self._charts[next(iter(self._charts))]
        return self._charts[sphere]


def _midway(a: Ball, b: Ball) -> tuple[float, float]:
    return (a.centre[0] + b.centre[0]) / 2, (a.centre[1] + b.centre[1]) / 2


def _sphere(ball: Ball, identity: Identity, ownership: Ownership) -> Sphere:
    owner, *others = identity.owners
    base: Array = next(option.base for option in ownership.odds if option.name == owner)
    doubts = tuple((name, identity.owners[name]) for name in others if identity.owners[name] > 0.005)
    taught = identity.taught.name if identity.taught else None
    return Sphere(owner, ball.centre, ball.seen_radius_px, rgb_of(np.asarray(base)), taught, doubts)


def _miscount(found: int, expected: int | None) -> list[Problem]:
    if not found:
        return [Problem(Trouble.EMPTY, "No spheres are to be seen. Roll them into the bowl, in the camera's view.")]
    holds = "The bowl holds " + ("one sphere" if found == 1 else f"{found} spheres")
    if expected is None and found == 1:
        return [Problem(Trouble.MISSING, f"{holds}, and it takes two to touch. Roll in the rest.")]
    if expected is not None and found < expected:
        return [Problem(Trouble.MISSING, f"{holds}, and this roll takes {expected}. Roll in the rest.")]
    if found > (most := MAX_SPHERES if expected is None else expected):
        limit = f"at most {most} can be read" if expected is None else f"this roll takes {most}"
        return [Problem(Trouble.EXTRA, f"{holds}, and {limit}. Take them out and roll again.")]
    return []


def _oddities(reading: BowlReading, identities: list[Identity], hints: BowlHints) -> list[Problem]:
    if not reading.playable or len(reading.spheres) < 2:
        return []
    if not reading.pairs:
        return [Problem(Trouble.APART, "No two spheres touch. Roll again, in a bowl with a rounded bottom.")]
    if all(sphere.owner == UNKNOWN for sphere in reading.spheres):
        message = "No sphere shows any colour but red and black. Use a white light, and roll again."
        return [Problem(Trouble.LIGHT, message)]
    taught_owners = {sphere.owner for sphere in hints.taught}
    strangers = [s.owner for s, identity in zip(reading.spheres, identities, strict=True) if identity.stranger > 0.9]
    if strangers and hints.taught:
        whose = f"One of {strangers[0]}'s spheres" if strangers[0] in taught_owners else f"A {strangers[0]} sphere"
        return [
            Problem(Trouble.UNTAUGHT, f"{whose} matches no taught sphere. Teach it, and it will be asked about less.")
        ]
    return []
