"""Reads the bowl: find the spheres, tell their paints and owners, turn each onto its map, and look up the contacts."""

import time
from dataclasses import replace
from functools import lru_cache

import numpy as np

from vision.pixels import Array, Image
from vision.spheres.maps.globe import ATLAS_SHAPE, Globe
from vision.spheres.maps.identifying import Identity, identify
from vision.spheres.maps.orienting import Chart
from vision.spheres.networks import SphereNetworks
from vision.spheres.paint.guesser import guess_paint
from vision.spheres.paint.owners import UNKNOWN, Ownership, find_owners, rgb_of
from vision.spheres.placing.geometry import Ball
from vision.spheres.survey import survey
from vision.spheres.values import (
    MAX_SPHERES,
    BowlHints,
    BowlReading,
    Chances,
    Problem,
    SeenContact,
    Sphere,
    TaughtSphere,
    Trouble,
)

NO_HINTS = BowlHints()
MOST_CHARTS = 16  # each takes 4 MB


class BowlReader:
    """Keeps the taught spheres' maps ready between reads. Use it from one thread at a time."""

    def __init__(self) -> None:
        self._networks = SphereNetworks()
        self._charts = lru_cache(MOST_CHARTS)(_chart)

    def read(self, image: Image, hints: BowlHints = NO_HINTS) -> BowlReading:
        """Whatever its problems, the reading holds the best guess of the spheres and their contacts."""
        started = time.perf_counter()
        return replace(self._read(image, hints), ms=1000 * (time.perf_counter() - started))

    def _chart_of(self, sphere: TaughtSphere) -> Chart:
        return self._charts(sphere.paint.tobytes())  # by the paint, so that a profile loaded again costs nothing

    def _read(self, image: Image, hints: BowlHints) -> BowlReading:
        seen = survey(self._networks, image, hints)
        balls, paints, problems = seen.cluster.balls, seen.paints, list(seen.problems)
        if not any(problem.blocking for problem in problems):
            problems += _miscount(len(balls), hints.count)
        if not balls:
            return BowlReading(problems=tuple(problems))
        ownerships = find_owners(paints, hints.taught)
        identities = identify(paints, ownerships, self._chart_of)

        def paint_at(own: int, other: int, point: Array, error_deg: float) -> Chances:
            def guess() -> Array:
                network = self._networks.guesser
                return guess_paint(network, image, seen.gain, balls[own], point, paints[own], paints[other])

            neutral, red, black = identities[own].paint_at(point, error_deg, self._chart_of, guess).tolist()
            return neutral, red, black

        pairs = tuple(
            SeenContact(
                a,
                b,
                paint_at(a, b, gap.points[0], gap.error_deg),
                paint_at(b, a, gap.points[1], gap.error_deg),
                _midway(balls[a], balls[b]),
                gap.touching,
            )
            for (a, b), gap in seen.cluster.gaps.items()
            if gap.touching > 0.002
        )
        spheres = tuple(map(_sphere, balls, identities, ownerships))
        reading = BowlReading(spheres, pairs, tuple(problems))
        return replace(reading, problems=(*problems, *_oddities(reading, identities, hints)))


def _chart(paint: bytes) -> Chart:
    return Chart(Globe.unpacked(np.frombuffer(paint, np.uint8).reshape(ATLAS_SHAPE)))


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
