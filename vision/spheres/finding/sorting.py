"""Decides which of the finder's sightings are the spheres in the bowl, and what else lies among them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from vision.network import sigmoid
from vision.pixels import Array
from vision.spheres.finding.backdrop import Backdrop, radius_of
from vision.spheres.finding.sightings import LIKE_SIZES, Sighting

SURE_SCORE = 0.6  # of a sighting that needs no second opinion
THING_SCORE = 0.5
IN_ONE_BOWL = 4.0  # radii between two spheres, at most
AMONG = 1.2  # radii from a sphere to a thing, at most: whatever is dropped in a bowl slides down to the spheres


@dataclass(frozen=True, eq=False)
class Expectation:
    """What is known before looking. All of it is optional."""

    outline_px: Array | None
    backdrop: Backdrop | None
    radius_px: float | None
    count: int | None

    def admits(self, sighting: Sighting) -> bool:
        """Whether it lies in the bowl, and is no part of the bowl."""
        if self.outline_px is not None and cv2.pointPolygonTest(self.outline_px, sighting.centre, False) < 0:
            return False
        return self.backdrop is None or not self.backdrop.shows(sighting.centre, sighting.radius_px)


def sort_out(
    spheres: list[Sighting], things: list[Sighting], expected: Expectation, second_opinion: Callable[[Sighting], float]
) -> tuple[list[Sighting], Sighting | None]:
    """The spheres, and a thing that should not be there. `second_opinion` gives the log odds of a sphere."""
    chances = {}
    for one in filter(expected.admits, spheres):
        odds = math.log(one.score / (1.001 - one.score))
        rivalled = any(thing.score > 0.3 and one.overlaps(thing) and one.is_as_large_as(thing) for thing in things)
        settled = one.score > SURE_SCORE and not rivalled
        chances[one] = float(sigmoid(np.array(odds + (4 if settled else np.clip(second_opinion(one), -6, 4)))))
    likely = [one for one in chances if chances[one] > 0.5]
    chosen = max(
        (_group_of(one, likely) for one in likely), key=lambda group: _merit(group, expected.radius_px), default=[]
    )
    doubtful = [one for one in chances if one not in chosen and chances[one] > 0.1 and _among(one, chosen)]
    if expected.count is not None:
        ranked, doubtful = sorted(chosen + doubtful, key=lambda one: -chances[one]), []
        chosen = [one for place, one in enumerate(ranked) if place < expected.count or chances[one] > 0.9]
    refused = [one for one in chances if one not in chosen]
    things = [one for one in things + refused if one.score > THING_SCORE]
    things = [one for one in things if (_among(one, chosen) if chosen else _at_the_bottom(one, expected.outline_px))]
    strays = [*filter(expected.admits, things), *doubtful]
    return sorted(chosen, key=lambda one: one.centre[::-1]), next(iter(strays), None)


def _group_of(first: Sighting, sightings: list[Sighting]) -> list[Sighting]:
    group = [first]
    for member in group:
        near = (one for one in sightings if one not in group and one.gap_to(member) < IN_ONE_BOWL)
        group += [one for one in near if one.is_as_large_as(first)]
    return group


def _merit(group: list[Sighting], radius_px: float | None) -> tuple[bool, float]:
    """Spheres in a bowl are of the taught size, and touch; spare ones on the table seldom do."""
    touching = sum(any(one is not other and one.gap_to(other) < 0.2 for other in group) for one in group)
    return radius_px is None or 1 / LIKE_SIZES < group[0].radius_px / radius_px < LIKE_SIZES, touching + sum(
        one.score for one in group
    )


def _among(one: Sighting, spheres: list[Sighting]) -> bool:
    """Whether it lies against the spheres, and is about their size."""
    near = [sphere for sphere in spheres if one.gap_to(sphere) < AMONG and 0.5 < one.radius_px / sphere.radius_px < 2]
    return bool(near) and not any(map(one.overlaps, spheres))


def _at_the_bottom(one: Sighting, outline_px: Array | None) -> bool:
    return outline_px is not None and math.dist(one.centre, outline_px.mean(axis=0)) < 0.5 * radius_of(outline_px)
