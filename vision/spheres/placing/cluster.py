"""Weighs each gap as a contact or a near miss, and finds where on each sphere it lies.

A tilt, a wider lens or a deeper bowl would each move all the gaps together. So cameras and bowls that fit the outlines
are drawn at random, and each is weighed by how well its gaps fall into contacts and clear misses. Lengths are in radii.
"""

from dataclasses import dataclass

import numpy as np

from vision.network import sigmoid, softmax
from vision.pixels import Array
from vision.spheres.placing.fit import PLUMB, SHARED, SLOPES, TILTED, Fit
from vision.spheres.placing.geometry import Ball
from vision.spheres.placing.outlines import EQUAL_WITHIN, Outline

NEAR_MISS = 0.024  # 0.3 mm on a 25 mm sphere
CLOSE = 0.15
SIZE_ERROR = 0.001  # between equal spheres, as their outlines show them
FEW_DRAWS, MANY_DRAWS = 250, 4000  # under a tilt, few draws suit every gap

_SCATTER = np.random.default_rng(0).standard_normal((MANY_DRAWS // 2, SHARED))
_SCATTER = np.stack([_SCATTER, -_SCATTER], axis=1).reshape(-1, SHARED)


@dataclass(frozen=True)
class Mounting:
    """What is known of the camera."""

    focal_error: float  # of the outlines' lens, as a share
    plumb: float  # the chance that it looks straight down


MEASURED = Mounting(focal_error=0.08, plumb=0.95)
HUNG = Mounting(focal_error=0.2, plumb=0.95)
HAND_HELD = Mounting(focal_error=0.3, plumb=0.1)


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


def fit_cluster(outlines: list[Outline], mounting: Mounting) -> Cluster:
    """The outlines share one lens."""
    fit = Fit(outlines, mounting.focal_error)
    none = np.zeros(len(fit.pairs), bool)
    fit.solve(np.full(len(outlines), 0.1), none, rounds=2, slope_leeway=PLUMB)
    odd = _odd_sizes(outlines, fit.sizes, mounting)
    size_leeway = np.where(odd, 0.3, SIZE_ERROR)
    fit.solve(size_leeway, none, rounds=2)

    drawn, log_weights = _draws(fit, mounting.plumb)
    close = fit.between(fit.unknowns[None], ~none)[0][0] < CLOSE
    gaps, ways = fit.between(drawn, close)
    chances, log_fits = _weighed(gaps, fit.gap_errors()[close], fit.pairs[close])
    weights = softmax(log_weights + log_fits)
    touching = np.zeros(len(fit.pairs))
    touching[close] = weights @ chances

    tilted = weights[FEW_DRAWS:].sum() > 0.5
    fit.unknowns = drawn[FEW_DRAWS + weights[FEW_DRAWS:].argmax() if tilted else weights[:FEW_DRAWS].argmax()]
    fit.solve(size_leeway, touching > 0.5, rounds=2, slope_leeway=TILTED if tilted else PLUMB)
    balls, found = fit.balls(), {}
    for (a, b), chance, each_way in zip(fit.pairs[close].tolist(), touching[close], ways.swapaxes(0, 1), strict=True):
        way = weights @ each_way
        error_deg = np.degrees(np.sqrt(weights @ ((each_way - way) @ balls[a].frame[2]) ** 2))
        way *= 1 / np.linalg.norm(way)
        on_a, on_b = (np.float32(sign * balls[i].frame @ way * (1, 1, -1)) for i, sign in ((a, 1), (b, -1)))
        found[a, b] = Gap(min(float(chance), 1), (np.asarray(on_a), np.asarray(on_b)), float(error_deg))
    return Cluster(balls, found, np.flatnonzero(odd).tolist())


def _odd_sizes(outlines: list[Outline], sizes: Array, mounting: Mounting) -> Array:
    """A vague outline proves nothing, and to a tilted camera the further sphere looks smaller."""
    usual = int(np.argsort(sizes)[len(outlines) // 2])
    rays = np.array([one.ball.frame[2] for one in outlines])
    by_distance = 2 * TILTED * (1 - mounting.plumb) * np.linalg.norm(rays - rays[usual], axis=1)
    allowed = np.maximum(EQUAL_WITHIN, [5 * one.vagueness for one in outlines]) + by_distance
    return np.asarray(np.abs(sizes - sizes[usual]) > allowed)


def _draws(fit: Fit, plumb: float) -> tuple[Array, Array]:
    """Sets of unknowns for a plumb camera and then for a tilted one, and the log odds of each by the outlines alone."""
    mean, firmness = fit.unknowns[:SHARED], np.linalg.inv(fit.doubt[:SHARED, :SHARED])
    drawn, log_weights = [], []
    counts = FEW_DRAWS, FEW_DRAWS if plumb > 0.5 else MANY_DRAWS
    for leeway, chance, count in zip((PLUMB, TILTED), (plumb, 1 - plumb), counts, strict=True):
        held = np.zeros(SHARED)
        held[SLOPES] = leeway**-2 - TILTED**-2
        doubt = np.linalg.inv(firmness + np.diag(held))
        shift = -doubt @ (held * mean)
        drawn.append(mean + shift + _SCATTER[:count] @ np.linalg.cholesky(doubt).T)
        strain = shift @ firmness @ shift + held @ (mean + shift) ** 2
        log_weights.append(np.log(chance / count / leeway**2) + (np.linalg.slogdet(doubt)[1] - strain) / 2)
    return fit.given(np.vstack(drawn)), np.repeat(log_weights, counts)


def _weighed(gaps: Array, errors: Array, pairs: Array) -> tuple[Array, Array]:
    """For each draw: the chance of each contact, and the log-likelihood of all its gaps."""
    contact = 0.39 / errors * (1 + (gaps / errors) ** 2 / 12) ** -6.5  # Student's t
    # Spheres that settle in a bowl leave few small gaps.
    miss = 2 * np.exp(-np.clip(gaps - NEAR_MISS, 0, CLOSE) / 0.12) * sigmoid(1.5 * (gaps - NEAR_MISS) / errors)
    either = contact + miss + 1e-30
    chances, log_fits = contact / either, np.log(either).sum(axis=1)
    for sphere in np.unique(pairs):  # nothing holds a sphere off the others on a slope: each must lean on one
        own = (pairs == sphere).any(axis=1)
        leaning = 1 - 0.98 * np.prod(1 - chances[:, own], axis=1, keepdims=True)
        chances[:, own] = np.minimum(chances[:, own] / leaning, 1)
        log_fits += np.log(leaning[:, 0])
    return chances, log_fits
