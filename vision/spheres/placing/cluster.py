"""Places the spheres in space, from all their outlines at once, and weighs each gap as a contact or a near miss.

The spheres are equal, and rest on one curved floor. The lens is fitted with them: off its axis, how oval they look and
how far those that touch overlap tell the slant from which they are seen, and so where on each the contact lies.
Lengths are in sphere radii.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from vision.pixels import Array
from vision.spheres.placing.geometry import Ball, Lens, rays_through
from vision.spheres.placing.outlines import EQUAL_WITHIN, Outline

USUAL_HEIGHT = 26.0  # of a camera that frames a bowl, whatever the lens
NEAR_MISS = 0.024  # 0.3 mm on a 25 mm sphere
CLOSE = 0.15
ALIKE_RAYS = 4.0  # this many neighbouring points of an outline err together, and count as one
GAP_ERROR = 0.004  # beyond what the outlines' scatter shows

# The unknowns that all share, before each sphere's own x, y and size.
_RADIUS, _FOCAL, _BARREL, _CURVATURE, _SLOPE_X, _SLOPE_Y, _INSET, _SHARED = range(8)
_USUAL = {  # each one's usual value, and how far it may stray
    _RADIUS: (0, 1),  # this and the next are logarithms, against the first guess
    _FOCAL: (0, 0.2),
    _BARREL: (math.log(0.02), 0.8),  # a logarithm too, since small lenses err only that way
    _CURVATURE: (0.07, 0.03),
    _SLOPE_X: (0, 0.015),  # a camera is never quite plumb
    _SLOPE_Y: (0, 0.015),
    _INSET: (0.002, 0.003),  # a glossy rim mirrors the bowl, so the outline is seen a little inside the true one
}
_STEP = 1e-5


@dataclass(frozen=True, eq=False)
class Gap:
    touching: float  # the chance that it is a contact
    points: tuple[Array, Array]  # on each of the two spheres, in its view frame, the one nearest to the other
    error_deg: float  # of those points, up or down


@dataclass(frozen=True, eq=False)
class Cluster:
    balls: list[Ball]
    gaps: dict[tuple[int, int], Gap]  # of the pairs that are close
    odd: list[int]  # the spheres of another size

    def contacts_of(self, sphere: int) -> list[Array]:
        """The points of one sphere that touch another, or nearly."""
        return [gap.points[pair.index(sphere)] for pair, gap in self.gaps.items() if sphere in pair]


class _Fit:
    """Least squares by Gauss-Newton. The methods take many sets of unknowns at once, for the derivatives."""

    def __init__(self, outlines: list[Outline], known_lens: bool) -> None:
        lens = outlines[0].ball.lens
        self._axis_px, self._focal_px = np.array(lens.axis_px), lens.focal_px
        self._radius_px = float(np.median([one.ball.radius_px / one.ball.frame[2, 2] for one in outlines]))
        self._centres_px = np.array([one.ball.centre for one in outlines]) - self._axis_px
        self._points_px = np.array([one.points_px for one in outlines]) - self._axis_px
        self._errors = np.hypot([one.errors for one in outlines], 0.002)
        self.pairs = np.array(list(combinations(range(len(outlines)), 2)), int).reshape(-1, 2)
        self._usual, self._leeway = np.array([*_USUAL.values(), *[(0, 1)] * 3 * len(outlines)]).T
        if known_lens:
            self._leeway[_FOCAL] = 0.08
        self.unknowns, self.doubt = self._usual.copy(), np.diag(self._leeway**2)

    @property
    def sizes(self) -> Array:
        """The logarithm of each sphere's radius, against the others'."""
        return np.asarray(self.unknowns[_SHARED + 2 :: 3])

    def solve(self, size_leeway: Array, contacts: Array, rounds: int) -> None:
        """`contacts` marks the pairs that touch."""
        self._leeway[_SHARED + 2 :: 3] = size_leeway
        furthest = 4 * self._leeway
        for _ in range(rounds):
            misses = self._misses(self._nudged())
            misses /= np.sqrt(1 + (misses[0] / 3) ** 2)  # a point far off the outline has mistaken something for it
            rows = np.hstack([misses / math.sqrt(ALIKE_RAYS), self._gaps(self._nudged())[:, contacts] / GAP_ERROR])
            slopes = (rows[1:] - rows[0]) / _STEP
            self.doubt = np.linalg.inv(slopes @ slopes.T + np.diag(self._leeway**-2))
            step = self.doubt @ (slopes @ rows[0] + (self.unknowns - self._usual) / self._leeway**2)
            self.unknowns = self._usual + np.clip(self.unknowns - step - self._usual, -furthest, furthest)

    def gaps(self) -> tuple[Array, Array]:
        """Every pair's, and their covariance."""
        return self._with_covariance(self._gaps(self._nudged()))

    def ways(self) -> tuple[Array, Array]:
        """For every pair: the direction from the first to the second, and the error of its slant, in degrees."""
        centres = self._centres(self._nudged())
        ways = _unit(centres[:, self.pairs[:, 1]] - centres[:, self.pairs[:, 0]])
        slants = np.sum(ways * _unit(centres[:, self.pairs[:, 0]]), axis=2)
        return ways[0], np.degrees(np.sqrt(np.diag(self._with_covariance(slants)[1])))

    def balls(self) -> list[Ball]:
        (x, y), unknowns = self._axis_px.tolist(), self.unknowns
        lens = Lens((x, y), self._focal_px * math.exp(unknowns[_FOCAL]), math.exp(unknowns[_BARREL]))
        centres = self._centres(unknowns[None])[0]
        radii_px = lens.focal_px / np.sqrt(np.sum(centres**2, axis=1) * np.exp(-2 * self.sizes) - 1)
        seen = np.column_stack([*lens.pixels(*(centres[:, :2] / centres[:, 2:]).T), radii_px])
        return [Ball(lens, (x, y), radius_px) for x, y, radius_px in seen.tolist()]

    def _nudged(self) -> Array:
        return np.asarray(self.unknowns + _STEP * np.eye(len(self.unknowns) + 1, len(self.unknowns), -1))

    def _with_covariance(self, values: Array) -> tuple[Array, Array]:
        slopes = (values[1:] - values[0]) / _STEP
        return values[0], slopes.T @ self.doubt @ slopes

    def _centres(self, unknowns: Array) -> Array:
        """Sets x spheres x 3, in the camera's frame. Spheres settle round the bottom of the bowl."""
        shared, own = unknowns.T[:_SHARED, :, None, None], unknowns[:, _SHARED:].reshape(len(unknowns), -1, 3)
        focal_px = self._focal_px * np.exp(shared[_FOCAL])
        rays = rays_through(self._centres_px + self._radius_px * own[..., :2], focal_px, np.exp(shared[_BARREL]))
        height = focal_px / (self._radius_px * np.exp(shared[_RADIUS]))
        depth = np.broadcast_to(height, rays[..., :1].shape)
        for _ in range(3):
            places = rays[..., :2] * depth
            x, y = np.split(places - places.mean(axis=1, keepdims=True), 2, axis=2)
            rise = shared[_CURVATURE] * (x * x + y * y) / 2 + shared[_SLOPE_X] * x + shared[_SLOPE_Y] * y
            depth = height - np.minimum(rise, height / 4)
        return np.asarray(rays * depth)

    def _misses(self, unknowns: Array) -> Array:
        """How far each point's ray passes from its sphere's surface, in that point's own errors."""
        shared, centres = unknowns.T[:_SHARED, :, None, None, None], self._centres(unknowns)
        rays = _unit(rays_through(self._points_px, self._focal_px * np.exp(shared[_FOCAL]), np.exp(shared[_BARREL])))
        passing = np.sqrt(np.sum(centres**2, axis=2)[..., None] - (rays @ centres[..., None])[..., 0] ** 2)
        radii = np.exp(unknowns[:, _SHARED + 2 :: 3] - unknowns[:, _INSET, None])
        return np.asarray(((passing - radii[..., None]) / self._errors).reshape(len(unknowns), -1))

    def _gaps(self, unknowns: Array) -> Array:
        centres, radii = self._centres(unknowns), np.exp(unknowns[:, _SHARED + 2 :: 3])
        apart = np.linalg.norm(centres[:, self.pairs[:, 0]] - centres[:, self.pairs[:, 1]], axis=2)
        return np.asarray(apart - radii[:, self.pairs].sum(axis=2))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None])


def fit_cluster(outlines: list[Outline], *, known_lens: bool) -> Cluster:
    """The outlines share one lens, which is a first guess unless `known_lens`."""
    fit = _Fit(outlines, known_lens)
    none = np.zeros(len(fit.pairs), bool)
    fit.solve(np.full(len(outlines), 0.1), none, rounds=2)
    allowed = [max(EQUAL_WITHIN, 5 * one.vagueness) for one in outlines]  # a vague outline proves nothing
    odd = np.abs(fit.sizes - np.sort(fit.sizes)[len(outlines) // 2]) > allowed
    size_leeway = np.where(odd, 0.3, 0.002)
    fit.solve(size_leeway, none, rounds=2)
    gaps, covariance = fit.gaps()
    touching = _touching(gaps, covariance, fit.pairs)
    fit.solve(size_leeway, touching > 0.5, rounds=2)
    balls, (ways, errors_deg), close = fit.balls(), fit.ways(), {}
    for index in np.flatnonzero(gaps < CLOSE):
        a, b = fit.pairs[index].tolist()
        on_a, on_b = (np.float32(sign * balls[i].frame @ ways[index] * (1, 1, -1)) for i, sign in ((a, 1), (b, -1)))
        close[a, b] = Gap(float(touching[index]), (np.asarray(on_a), np.asarray(on_b)), float(errors_deg[index]))
    return Cluster(balls, close, np.flatnonzero(odd).tolist())


def _touching(gaps: Array, covariance: Array, pairs: Array) -> Array:
    """The chance of each contact. Gaps err together, so each is weighed given the contacts that are plainer."""
    covariance = covariance + GAP_ERROR**2 * np.eye(len(gaps))
    close = np.flatnonzero(gaps < CLOSE).tolist()

    def chances_given(contacts: list[int]) -> Array:
        sway = np.linalg.solve(covariance[np.ix_(contacts, contacts)], covariance[contacts]).T
        variances = np.diag(covariance - sway @ covariance[contacts])
        return _contact_chances(gaps - sway @ gaps[contacts], np.maximum(variances, GAP_ERROR**2))

    contacts: list[int] = []
    while waiting := [index for index in close if index not in contacts]:
        chances = chances_given(contacts)
        if chances[waiting].max() < 0.5:
            break
        contacts.append(max(waiting, key=lambda index: chances[index]))
    touching = np.zeros(len(gaps))
    touching[close] = [chances_given([other for other in contacts if other != index])[index] for index in close]
    for sphere in np.unique(pairs):  # nothing holds a sphere off the others on a slope: each must lean on one
        own = (pairs == sphere).any(axis=1)
        touching[own] = np.minimum(touching[own] / (1 - 0.98 * np.prod(1 - touching[own])), 1)
    return touching


def _contact_chances(gaps: Array, variances: Array) -> Array:
    """Weigh a gap of nothing against a near miss. Spheres that settle in a bowl leave few small gaps."""
    steps = np.arange(50)
    errors = np.maximum(gaps, 0)[:, None] - np.append(0, NEAR_MISS + 0.004 * steps)
    fits = (1 + errors**2 / (12 * variances[:, None])) ** -6.5
    return np.asarray(fits[:, 0] / (fits[:, 0] + fits[:, 1:] @ (0.005 * np.exp(-steps / 30))))
