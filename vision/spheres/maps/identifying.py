"""Which taught sphere each one is, how it is turned, and so what paint lies at its contacts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vision.pixels import Array
from vision.spheres.maps.orienting import Chart, Poses, Sight
from vision.spheres.paint.labelling import Paints
from vision.spheres.paint.owners import Owner, Ownership
from vision.spheres.values import TaughtSphere

TRIES = 16
MORE_TRIES = 60  # before a sphere is taken for one that was never taught
ROUGHLY_BEHIND = 14.0  # a map whose rough score trails the best by this much is not tried
CAUTION = 1.8  # neighbouring edges err together, so scores overstate their case by about this much
STRANGER_FIT = 0.36  # an untaught sphere fits some pose of some map about this well, against a perfect fit
STRANGER_ODDS = -4.0
MAP_ERROR_DEG = 0.7
SURPRISE = 0.001
POSES_DISAGREE = 0.03  # in the chance of a paint
GUESS_WEIGHT = 0.5
THROUGH_GLASS = 0.6  # the share of a guess that is lost on clear glass
ON_GLASS = np.array([0.6, 0.2, 0.2])  # and where it goes, since bare glass passes for the paint behind it
LEFT_UNTAUGHT = -2.0  # the log odds that an owner who has taught spheres rolls another
ONE_SIDED = 1e-4  # the odds of a bowl whose spheres are all one owner's


@dataclass(frozen=True, eq=False)
class Identity:
    """What one sphere may be. The chances of `poses` and of `stranger` sum to one."""

    poses: dict[TaughtSphere, tuple[float, Poses]]
    stranger: float  # the chance that it was never taught
    owners: dict[Owner, float]  # likeliest first
    looks_clear: float  # the chance of clear glass, by its own face

    @property
    def taught(self) -> TaughtSphere | None:
        best = max(self.poses, key=lambda sphere: self.poses[sphere][0], default=None)
        return best if best and self.stranger < 0.5 else None

    @property
    def clear(self) -> float:
        """The chance that it is of clear glass. One that hides it is known by its owner's others."""
        by_owner = sum(chance * owner.clear for owner, chance in self.owners.items())
        return self.stranger * max(self.looks_clear, by_owner)

    def paints_at(
        self, contacts: list[tuple[Array, float]], chart_of: Callable[[TaughtSphere], Chart], guess: Callable[[], Array]
    ) -> Array:
        """Contacts x paints: the chances by the maps, and as far as they do not tell, by `guess`.

        Each contact is a point of the view and its error in degrees.
        """
        points, errors_deg = (np.array(part) for part in zip(*contacts, strict=True))
        errors_deg = np.hypot(MAP_ERROR_DEG, 0.7 * errors_deg)  # the error is up or down, and edges run any way
        found = [
            (chance * _shares(_odds(poses)), *chart_of(sphere).paints_at(poses, points, errors_deg))
            for sphere, (chance, poses) in self.poses.items()
            if chance > 1e-3
        ]
        total = np.zeros((len(points), 3))
        if found:
            weights, mapped, seen = (np.concatenate(part) for part in zip(*found, strict=True))
            usual = np.average(mapped, 0, weights)
            if np.average(np.abs(mapped - usual), 0, weights).max() > POSES_DISAGREE:
                # The gaps give a hint of what lies in them, which tells poses apart that the face does not.
                hinted = weights * np.sum(mapped * guess(), axis=2).prod(axis=1) ** GUESS_WEIGHT
                weights = hinted * weights.sum() / hinted.sum()
            total = np.einsum("p,pc,pck->ck", weights, np.minimum(2 * seen, 1), mapped)
        unmapped = 1 - total.sum(axis=1, keepdims=True)
        total += unmapped * (guess() if unmapped.max() > 0.005 else 1 / 3)
        total += THROUGH_GLASS * self.clear * (ON_GLASS - total)
        return np.asarray(total + 3 * SURPRISE * (1 / 3 - total))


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
    chances, owners = _each_once(odds), list(ownerships[0].odds)
    by_colour = [
        _shares(np.array([one.odds[o] + LEFT_UNTAUGHT * bool(o.taught) for o in owners])) for one in ownerships
    ]
    owns = np.reshape([sphere in owner.taught for sphere in known for owner in owners], (len(known), len(owners)))
    identities = []
    for row, whose in enumerate(_two_sided(chances[:, :-1] @ owns + chances[:, -1:] * by_colour)):
        likely = {sphere: (float(chances[row, known.index(sphere)]), poses) for sphere, poses in found[row].items()}
        ranked = {owners[at]: float(whose[at]) for at in np.argsort(-whose)}
        identities.append(Identity(likely, float(chances[row, -1]), ranked, paints[row].clear))
    return identities


def _two_sided(chances: Array) -> Array:
    """Each sphere's chance of each owner, given that a conflict has two sides."""
    weights = chances - (1 - ONE_SIDED) * chances.prod(axis=0) * (len(chances) > 1)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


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
