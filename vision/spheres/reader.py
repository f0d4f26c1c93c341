"""Reads the bowl: find the spheres, tell their paints and owners, turn each onto its map, and look up the contacts."""

import time
from dataclasses import replace
from functools import cache, lru_cache, partial

import numpy as np

from vision.pixels import Array, Image
from vision.spheres.maps.globe import ATLAS_SHAPE, Globe
from vision.spheres.maps.identifying import Identity, identify
from vision.spheres.maps.orienting import Chart
from vision.spheres.networks import SphereNetworks
from vision.spheres.paint.guesser import guess_paint
from vision.spheres.paint.owners import UNKNOWN, find_owners, rgb_of
from vision.spheres.placing.cluster import Gap
from vision.spheres.placing.geometry import Ball
from vision.spheres.survey import Survey, survey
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
        identities = identify(paints, find_owners(paints, hints.taught), self._chart_of)

        gaps = {pair: gap for pair, gap in seen.cluster.gaps.items() if gap.touching > 0.002}
        sides: dict[tuple[int, int], Chances] = {}
        for own, identity in enumerate(identities):
            sides |= self._sides_of(own, identity, gaps, image, seen)
        pairs = tuple(
            SeenContact(a, b, sides[a, b], sides[b, a], _midway(balls[a], balls[b]), gap.touching)
            for (a, b), gap in gaps.items()
        )
        spheres = tuple(map(_sphere, balls, identities))
        reading = BowlReading(spheres, pairs, tuple(problems))
        return replace(reading, problems=(*problems, *_oddities(reading, identities, hints)))

    def _sides_of(
        self, own: int, identity: Identity, gaps: dict[tuple[int, int], Gap], image: Image, seen: Survey
    ) -> dict[tuple[int, int], Chances]:
        """The paint of one sphere where it meets each other, by the indices of the two."""
        contacts = {
            pair[1 - pair.index(own)]: (gap.points[pair.index(own)], gap.error_deg)
            for pair, gap in gaps.items()
            if own in pair
        }
        if not contacts:
            return {}

        @cache
        def guess() -> Array:
            view = partial(guess_paint, self._networks.guesser, image, seen.gain, seen.cluster.balls[own])
            return np.array([view(at, seen.paints[own], seen.paints[other]) for other, (at, _) in contacts.items()])

        chances = identity.paints_at(list(contacts.values()), self._chart_of, guess).tolist()
        return {(own, other): tuple(each) for other, each in zip(contacts, chances, strict=True)}


def _chart(paint: bytes) -> Chart:
    return Chart(Globe.unpacked(np.frombuffer(paint, np.uint8).reshape(ATLAS_SHAPE)))


def _midway(a: Ball, b: Ball) -> tuple[float, float]:
    return (a.centre[0] + b.centre[0]) / 2, (a.centre[1] + b.centre[1]) / 2


def _sphere(ball: Ball, identity: Identity) -> Sphere:
    owner, *others = identity.owners
    doubts = tuple((other.name, identity.owners[other]) for other in others if identity.owners[other] > 0.005)
    taught = identity.taught.name if identity.taught else None
    return Sphere(owner.name, ball.centre, ball.seen_radius_px, rgb_of(owner.base), taught, doubts)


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
    if any(identity.clear > 0.8 for identity in identities):
        message = "A sphere is see-through, so its paint is asked about. Give it an opaque undercoat, and teach it."
        return [Problem(Trouble.CLEAR, message)]
    taught_owners = {sphere.owner for sphere in hints.taught}
    strangers = [s.owner for s, identity in zip(reading.spheres, identities, strict=True) if identity.stranger > 0.9]
    if strangers and hints.taught:
        whose = f"One of {strangers[0]}'s spheres" if strangers[0] in taught_owners else f"A {strangers[0]} sphere"
        whose = "A sphere" if strangers[0] == UNKNOWN else whose
        return [
            Problem(Trouble.UNTAUGHT, f"{whose} matches no taught sphere. Teach it, and it will be asked about less.")
        ]
    return []
