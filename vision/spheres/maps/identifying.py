"""Which taught sphere each one is, how it is turned, and so what paint lies at its contacts."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vision.pixels import Array
from vision.spheres.maps.orienting import Chart, Poses, Sight
from vision.spheres.paint.labelling import Paints
from vision.spheres.paint.owners import Ownership
from vision.spheres.values import TaughtSphere

TRIES = 16
MORE_TRIES = 60  # before a sphere is taken for one that was never taught
ROUGHLY_BEHIND = 14.0  # a map whose rough score trails the best by this much is not tried
CAUTION = 1.8  # neighbouring edges err together, so scores overstate their case by about this much
STRANGER_FIT = 0.36  # an untaught sphere fits some pose of some map about this well, against a perfect fit
STRANGER_ODDS = -4.0
MAP_ERROR_DEG = 0.7
SURPRISE = 0.001


@dataclass(frozen=True, eq=False)
class Identity:
    """What one sphere may be. The chances of `poses` and of `stranger` sum to one."""

    poses: dict[TaughtSphere, tuple[float, Poses]]
    stranger: float  # the chance that it was never taught
    owners: dict[str, float]  # likeliest first

    @property
    def taught(self) -> TaughtSphere | None:
        best = max(self.poses, key=lambda sphere: self.poses[sphere][0], default=None)
        return best if best and self.stranger < 0.5 else None

    def paint_at(
        self, contact: Array, error_deg: float, chart_of: Callable[[TaughtSphere], Chart], guess: Callable[[], Array]
    ) -> Array:
        """The chance of each paint: from the maps, and as far as they do not tell, from `guess`."""
        total, unmapped = np.zeros(3), self.stranger
        for sphere, (chance, poses) in self.poses.items():
            if chance > 1e-3:
                mapped, seen = chart_of(sphere).paint_at(poses, contact, math.hypot(MAP_ERROR_DEG, 0.7 * error_deg))
                known = chance * _shares(_odds(poses)) * np.minimum(2 * seen, 1)
                total, unmapped = total + known @ mapped, unmapped + chance - known.sum()
        total += unmapped * (guess() if unmapped > 0.005 else 1 / 3)
        return np.asarray((1 - 3 * SURPRISE) * total / total.sum() + SURPRISE)


def _odds(poses: Poses) -> Array:
    return np.asarray(poses.scores / CAUTION + poses.log_room)


def _shares(log_odds: Array) -> Array:
    odds = np.exp(log_odds - log_odds.max())
    return np.asarray(odds / odds.sum())


def identify(
    paints: list[Paints], ownerships: list[Ownership], chart_of: Callable[[TaughtSphere], Chart]
) -> list[Identity]:
    known = list(dict.fromkeys(sphere for owner in ownerships[0].odds for sphere in owner.taught))
    odds = np.full((len(paints), len(known) + 1), -1e3)  # the last column is for a sphere that was not taught
    found: list[dict[TaughtSphere, Poses]] = [{} for _ in paints]
    for row, (own_paints, ownership) in enumerate(zip(paints, ownerships, strict=True)):
        options = {sphere: odd for owner, odd in ownership.odds.items() if odd > -15 for sphere in owner.taught}
        odds[row, -1] = 0
        if not options:
            continue
        sight = Sight(own_paints)
        found[row] = _likely_poses(sight, {sphere: chart_of(sphere) for sphere in options})
        for sphere, poses in found[row].items():
            odds[row, known.index(sphere)] = np.logaddexp.reduce(_odds(poses)) + options[sphere] / 2
        # The less its colour is any taught owner's, the better a map must fit to be believed.
        fit = np.interp(max(options.values()), (-12, -4), (0.8, STRANGER_FIT))
        odds[row, -1] = STRANGER_ODDS + fit * sight.perfect_score / CAUTION
    identities = []
    for row, chances in enumerate(_each_once(odds)):
        by_colour = _shares(np.array(list(ownerships[row].odds.values())))
        owners = {owner.name: float(chances[-1] * c) for owner, c in zip(ownerships[row].odds, by_colour, strict=True)}
        for sphere, chance in zip(known, chances, strict=False):
            owners[sphere.owner] += float(chance)
        likely = {sphere: (float(chances[known.index(sphere)]), poses) for sphere, poses in found[row].items()}
        ranked = dict(sorted(owners.items(), key=lambda item: -item[1]))
        identities.append(Identity(likely, float(chances[-1]), ranked))
    return identities


def _likely_poses(sight: Sight, charts: dict[TaughtSphere, Chart]) -> dict[TaughtSphere, Poses]:
    rough = {sphere: chart.rough_scores(sight) for sphere, chart in charts.items()}
    least = max(scores.max() for scores in rough.values()) - ROUGHLY_BEHIND
    likely = [sphere for sphere in charts if rough[sphere].max() > least]
    found = {sphere: charts[sphere].search(sight, TRIES, rough[sphere]) for sphere in likely}
    if max(poses.scores[0] for poses in found.values()) > 0.65 * sight.perfect_score - 2:
        return found
    return {sphere: chart.search(sight, MORE_TRIES, rough[sphere]) for sphere, chart in charts.items()}


def _each_once(log_odds: Array) -> Array:
    """Each row's chances, given that no taught sphere is in the bowl twice (belief propagation on the matching)."""
    odds = np.exp(np.maximum(log_odds - log_odds.max(axis=1, keepdims=True), -25))
    free = np.ones_like(odds)
    others_in_row, others_in_column = 1 - np.eye(odds.shape[1]), 1 - np.eye(odds.shape[0])
    for _ in range(20):
        claims = odds / ((odds * free) @ others_in_row + 1e-30)
        free[:, :-1] = 1 / (1 + others_in_column @ claims[:, :-1])
    chances = odds * free * (log_odds > -1e3)
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))
