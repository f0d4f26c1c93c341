"""Fits all the outlines at once, as equal spheres on one curved floor, along with the lens and the camera's tilt.

How oval the spheres look, and how their sizes fall with distance, tell the slant from which they are seen. Lengths are
in sphere radii.
"""

import math
from itertools import combinations

import numpy as np

from vision.pixels import Array
from vision.spheres.placing.geometry import Ball, Lens, rays_through
from vision.spheres.placing.outlines import Outline

ALIKE_RAYS = 4.0  # this many neighbouring points of an outline err together, and count as one
GAP_ERROR = 0.0025  # beyond what the outlines' scatter shows
PLUMB, TILTED = 0.03, 0.16  # the usual slope of the floor in the picture, each way, for a hung camera and a held one

# The unknowns that all share, before each sphere's own x, y and size.
_RADIUS, _FOCAL, _BARREL, _CURVATURE, _SLOPE_X, _SLOPE_Y, _INSET, SHARED = range(8)
SLOPES = [_SLOPE_X, _SLOPE_Y]
_USUAL = {  # each one's usual value, and how far it may stray
    _RADIUS: (0, 1),  # this and the next are logarithms, against the first guess
    _FOCAL: (0, 1),
    _BARREL: (math.log(0.02), 0.8),  # a logarithm too, since small lenses err only that way
    _CURVATURE: (math.log(0.1), 0.4),  # a logarithm: the floor's radius is 5 to 20 of the spheres'
    _SLOPE_X: (0, TILTED),
    _SLOPE_Y: (0, TILTED),
    _INSET: (0.002, 0.003),  # a glossy rim mirrors the bowl, so the outline is seen a little inside the true one
}
_STEP = 1e-5


class Fit:
    """Least squares by Gauss-Newton. The methods take many sets of unknowns at once, for the derivatives."""

    def __init__(self, outlines: list[Outline], focal_error: float) -> None:
        lens = outlines[0].ball.lens
        self._axis_px, self._focal_px = np.array(lens.axis_px), lens.focal_px
        self._radius_px = float(np.median([one.ball.radius_px / one.ball.frame[2, 2] for one in outlines]))
        self._centres_px = np.array([one.ball.centre for one in outlines]) - self._axis_px
        self._points_px = np.array([one.points_px for one in outlines]) - self._axis_px
        self._errors = np.hypot([one.errors for one in outlines], 0.002)
        self.pairs = np.array(list(combinations(range(len(outlines)), 2)), int).reshape(-1, 2)
        self._usual, self._leeway = np.array([*_USUAL.values(), *[(0, 1)] * 3 * len(outlines)]).T
        self._leeway[_FOCAL] = focal_error
        self.unknowns, self.doubt = self._usual.copy(), np.diag(self._leeway**2)

    @property
    def sizes(self) -> Array:
        """The logarithm of each sphere's radius, against the others'."""
        return np.asarray(self.unknowns[SHARED + 2 :: 3])

    def solve(self, size_leeway: Array, contacts: Array, rounds: int, slope_leeway: float = TILTED) -> None:
        """`contacts` marks the pairs that touch."""
        self._leeway[SHARED + 2 :: 3], self._leeway[SLOPES] = size_leeway, slope_leeway
        furthest = 4 * self._leeway
        for _ in range(rounds):
            nudged = self._nudged()
            centres = self._centres(nudged)
            misses = self._misses(nudged, centres)
            misses /= np.sqrt(1 + (misses[0] / 3) ** 2)  # a point far off the outline has mistaken something for it
            rows = np.hstack([misses / math.sqrt(ALIKE_RAYS), self._gaps(nudged, centres)[:, contacts] / GAP_ERROR])
            slopes = (rows[1:] - rows[0]) / _STEP
            self.doubt = np.linalg.inv(slopes @ slopes.T + np.diag(self._leeway**-2))
            step = self.doubt @ (slopes @ rows[0] + (self.unknowns - self._usual) / self._leeway**2)
            self.unknowns = self._usual + np.clip(self.unknowns - step - self._usual, -furthest, furthest)

    def given(self, shared: Array) -> Array:
        """The likeliest whole set of unknowns for each set of the shared ones."""
        return np.asarray(self.unknowns + (shared - self.unknowns[:SHARED]) @ self._sway())

    def gap_errors(self) -> Array:
        """Of every pair's gap, were the shared unknowns known."""
        nudged = self._nudged()
        gaps = self._gaps(nudged, self._centres(nudged))
        slopes, own_doubt = (gaps[1:] - gaps[0]) / _STEP, self.doubt - self.doubt[:, :SHARED] @ self._sway()
        return np.asarray(np.sqrt(np.sum(slopes * (own_doubt @ slopes), axis=0) + GAP_ERROR**2))

    def between(self, unknowns: Array, pairs: Array) -> tuple[Array, Array]:
        """For each set of unknowns and each of the marked pairs: the gap, and the direction from first to second."""
        centres, (first, second) = self._centres(unknowns), self.pairs[pairs].T
        return self._gaps(unknowns, centres, pairs), _unit(centres[:, second] - centres[:, first])

    def balls(self) -> list[Ball]:
        (x, y), unknowns = self._axis_px.tolist(), self.unknowns
        lens = Lens((x, y), self._focal_px * math.exp(unknowns[_FOCAL]), math.exp(unknowns[_BARREL]))
        centres = self._centres(unknowns[None])[0]
        radii_px = lens.focal_px / np.sqrt(np.sum(centres**2, axis=1) * np.exp(-2 * self.sizes) - 1)
        seen = np.column_stack([*lens.pixels(*(centres[:, :2] / centres[:, 2:]).T), radii_px])
        return [Ball(lens, (x, y), radius_px) for x, y, radius_px in seen.tolist()]

    def _nudged(self) -> Array:
        return np.asarray(self.unknowns + _STEP * np.eye(len(self.unknowns) + 1, len(self.unknowns), -1))

    def _sway(self) -> Array:
        return np.linalg.solve(self.doubt[:SHARED, :SHARED], self.doubt[:SHARED])

    def _centres(self, unknowns: Array) -> Array:
        """Sets x spheres x 3, in the camera's frame. Spheres settle round the bottom of the bowl."""
        shared, own = unknowns.T[:SHARED, :, None, None], unknowns[:, SHARED:].reshape(len(unknowns), -1, 3)
        focal_px = self._focal_px * np.exp(shared[_FOCAL])
        rays = rays_through(self._centres_px + self._radius_px * own[..., :2], focal_px, np.exp(shared[_BARREL]))
        height = focal_px / (self._radius_px * np.exp(shared[_RADIUS]))
        depth = np.broadcast_to(height, rays[..., :1].shape)
        curvature = np.exp(shared[_CURVATURE]) * np.sqrt(1 + shared[_SLOPE_X] ** 2 + shared[_SLOPE_Y] ** 2)
        for _ in range(3):
            places = rays * depth
            x, y, z = np.split(places - places.mean(axis=1, keepdims=True), 3, axis=2)
            rise = curvature * (x * x + y * y + z * z) / 2 + shared[_SLOPE_X] * x + shared[_SLOPE_Y] * y
            depth = height - np.minimum(rise, height / 4)
        return np.asarray(rays * depth)

    def _misses(self, unknowns: Array, centres: Array) -> Array:
        """How far each point's ray passes from its sphere's surface, in that point's own errors."""
        lenses, lens_of_set = np.unique(unknowns[:, [_FOCAL, _BARREL]], axis=0, return_inverse=True)
        focal, barrel = np.exp(lenses.T)[..., None, None, None]
        rays = _unit(rays_through(self._points_px, self._focal_px * focal, barrel))[lens_of_set.ravel()]
        passing = np.sqrt(np.sum(centres**2, axis=2)[..., None] - (rays @ centres[..., None])[..., 0] ** 2)
        radii = np.exp(unknowns[:, SHARED + 2 :: 3] - unknowns[:, _INSET, None])
        return np.asarray(((passing - radii[..., None]) / self._errors).reshape(len(unknowns), -1))

    def _gaps(self, unknowns: Array, centres: Array, pairs: Array | slice = np.s_[:]) -> Array:
        (first, second), radii = self.pairs[pairs].T, np.exp(unknowns[:, SHARED + 2 :: 3])
        apart = np.linalg.norm(centres[:, first] - centres[:, second], axis=2)
        return np.asarray(apart - radii[:, first] - radii[:, second])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None])
