"""Stitches sights of one sphere, turned nobody knows how, into a map of all its paint.

The map grows from the most telling sight, always by the sight whose place is least in doubt. Then each sight is
taken out and placed again among all the others, which closes the loops and throws out early mistakes.

A score grows with the overlap, so the sights of a nearly even band slide along it onto each other. Later attempts are
therefore strict: an overlap counts only as far as it fits nearly as well as the sights usually do.
"""

from dataclasses import dataclass

import numpy as np

from vision.pixels import Array
from vision.spheres.maps.globe import Globe, layer_of
from vision.spheres.maps.orienting import Chart, Poses, Sight, degrees_between

TRIES = 30
STARTS = 4
CLEAR_LEAD = 10.0  # log odds over any other place
FITS = 0.45  # of the score that a perfect overlap would have
HOLDS = 0.6  # the same, once the map is whole
NEARLY_AS_WELL = 0.1  # below the usual fit, in the same shares
WORTH_ANOTHER_START = 1.01  # the gain in support


@dataclass(frozen=True, eq=False)
class Stitched:
    globe: Globe
    rotations: dict[int, Array]  # of the sights that were placed
    clashing: frozenset[int]  # sights that fit nowhere
    ambiguous: int  # sights that fit in several places
    merit: float
    support: float  # the placed sights' scores, each against the others alone
    weakest: float  # the least that one of them scores, of what it could
    usual: float  # the median of the same


def lead(poses: Poses, strictness: float = 0.0) -> float:
    """Log odds of the first place over the best other one."""
    merits = poses.scores - strictness * poses.possible
    elsewhere = degrees_between(poses.rotations, poses.rotations[0]) > 9
    return float(merits[0] - merits[elsewhere].max(initial=0))


def _fits(poses: Poses) -> bool:
    return bool(poses.scores[0] > FITS * poses.possible[0])


class _Patchwork:
    def __init__(self, sights: list[Sight], first: int, strictness: float) -> None:
        self.sights, self._strictness = sights, strictness
        self.rotations: dict[int, Array] = {first: np.eye(3, dtype=np.float32)}
        self.layers = {first: layer_of(sights[first].paints, self.rotations[first], 0)}
        self.support: dict[int, tuple[float, float]] = {}  # each one's score among the others, and its most

    def place(self, index: int, poses: Poses) -> None:
        self.rotations[index] = poses.rotations[0]
        self.layers[index] = poses.best_layer(self.sights[index].paints)

    def remove(self, index: int) -> None:
        del self.rotations[index], self.layers[index]

    def globe(self, without: int | None = None) -> Globe:
        layers = [layer for index, layer in self.layers.items() if index != without]
        return Globe.of_layers(sum(layers[1:], layers[0]))

    def _search(self, chart: Chart, sight: Sight) -> Poses:
        poses = chart.search(sight, 2 * TRIES if self._strictness else TRIES)
        return poses.ordered(np.argsort(self._strictness * poses.possible - poses.scores))

    def grow(self, least_lead: float) -> None:
        while waiting := [index for index in range(len(self.sights)) if index not in self.rotations]:
            chart = Chart(self.globe())
            found = {index: self._search(chart, self.sights[index]) for index in waiting}
            leads = {index: lead(poses, self._strictness) for index, poses in found.items() if _fits(poses)}
            ranked = sorted(leads, key=lambda index: -leads[index] - 0.1 * found[index].scores[0])
            ranked = [index for index in ranked if leads[index] >= least_lead]
            if not ranked:
                return
            for index in ranked[:1] + [index for index in ranked[1:3] if leads[index] > 1.5 * CLEAR_LEAD]:
                self.place(index, found[index])

    def tighten(self) -> None:
        for index in list(self.rotations) if len(self.rotations) > 1 else ():
            poses = Chart(self.globe(without=index)).settle(self.sights[index], self.rotations[index][None], (3, 2, 1))
            self.place(index, poses)
            self.support[index] = float(poses.scores[0]), float(poses.possible[0])

    def review(self) -> None:
        """Place each sight afresh among the others, the latest first."""
        for index in list(self.rotations)[::-1]:
            if len(self.rotations) == 1:
                return
            chart, sight = Chart(self.globe(without=index)), self.sights[index]
            options = chart.settle(sight, self.rotations[index][None]), self._search(chart, sight)
            poses = options[1] if options[1].scores[0] > options[0].scores[0] + 2 else options[0]
            if _fits(poses):
                self.place(index, poses)
            else:
                self.remove(index)

    def result(self) -> Stitched:
        held = {
            index: (score + 3) / (most + 3) for index, (score, most) in self.support.items() if index in self.layers
        }
        for index in sorted(held, key=lambda index: held[index])[:-1]:
            if held[index] < HOLDS:
                self.remove(index)
        support = sum(self.support[index][0] for index in held)
        globe = self.globe()
        chart = Chart(globe)
        found = [chart.search(sight, TRIES) for sight in self.sights]
        merit = sum(float(poses.scores[0]) for poses in found)
        clashing = frozenset(at for at, poses in enumerate(found) if poses.scores[0] < HOLDS * poses.possible[0])
        ambiguous = sum(lead(poses) < CLEAR_LEAD / 2 for poses in found)
        weakest, usual = np.percentile(list(held.values()) or [1.0], (0, 50)).tolist()
        return Stitched(globe, dict(self.rotations), clashing, int(ambiguous), merit, support, weakest, usual)


def _from_start(sights: list[Sight], first: int, strictness: float) -> Stitched:
    work = _Patchwork(sights, first, strictness)
    work.grow(least_lead=2)
    work.tighten()
    work.review()
    work.grow(least_lead=0)
    work.tighten()
    return work.result()


def stitch(sights: list[Sight], starts: int = STARTS) -> Stitched:
    """Start again from another sight while that helps or any fits badly, and keep the best map."""
    first, *others = sorted(range(len(sights)), key=lambda index: -sights[index].perfect_score)[:starts]
    best = _from_start(sights, first, 0.0)
    for first in others:
        earlier, again = best, _from_start(sights, first, best.usual - NEARLY_AS_WELL)
        best = max(earlier, again, key=lambda result: result.support)
        if best.support < WORTH_ANOTHER_START * earlier.support and not best.clashing and best.weakest > HOLDS:
            break
    return best
