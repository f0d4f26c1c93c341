"""The paint at a hidden contact of an untaught sphere, from the boundaries that run towards it.

Near the contact, the paint is taken to be one colour, or two on either side of a circle drawn on the sphere. Thousands
of circles are weighed by how well they fit what shows, and each votes for the colour that it puts at the contact. The
last 15 degrees before the rim are two or three pixels wide, so each circle is blurred as the lens would blur it.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from vision.pixels import Array
from vision.spheres.paints import BLENDS, Paints, blend_evidence

INWARD_DEG = np.array([9.5, 12, 14.5, 17, 19.5, 22.5, 25.5, 29, 33, 37, 42, 47, 53])  # from the contact, up the sphere
ALONG_DEG = np.arange(-50, 51, 4.0)
FADE_DEG = 18.0  # how far a painted edge keeps to one circle
WEIGHT = 0.03  # of a square degree's evidence; twice this at the rim, which tells the most
BLUR_RADII = 0.008
BLEND_TRUST = 0.7  # a wrong guess at the rim's reflection can pass for a blend
ONE_COLOUR = 0.02  # the chance that no boundary comes near
SURPRISE = 0.04  # for each paint: the chance of a patch of it that lies wholly out of sight


@dataclass(frozen=True, eq=False)
class _Circles:
    points: Array  # where the sphere is looked at: up, along the rim, and towards the contact
    weights: Array
    inside: Array  # points by circles: the share of the colour there that comes from within the circle
    blended: Array  # the same: 1 for an even blend, 0 for none
    votes: Array  # by circle: its prior chance, split by whether it holds the contact or not


def _directions(inward_deg: Array) -> Array:
    inward, along = np.meshgrid(np.radians(inward_deg), np.radians(ALONG_DEG), indexing="ij")
    directions = np.dstack([np.sin(inward), np.cos(inward) * np.sin(along), np.cos(inward) * np.cos(along)])
    return directions.reshape(-1, 3).astype(np.float32)


@cache
def _circles() -> _Circles:
    offsets_deg = np.r_[-48:-24:6, -24:25:3, 30:49:6]  # of the contact, outside the circle
    grids = np.meshgrid(np.radians(np.arange(0, 180, 11.25)), offsets_deg, np.arange(-60, 61, 15))
    turn, offset_deg, bend_deg = (grid.ravel() for grid in grids)
    away = np.radians(90 - bend_deg + offset_deg)
    centres = np.array([np.sin(away) * np.cos(turn), np.sin(away) * np.sin(turn), np.cos(away)], np.float32)
    fine_deg = np.r_[1:20:2, INWARD_DEG[INWARD_DEG > 20]]
    from_centre_deg = np.degrees(np.arccos(np.clip(_directions(fine_deg) @ centres, -1, 1)))
    sharp = np.clip(0.5 + (90 - bend_deg.astype(np.float32) - from_centre_deg) / 4, 0, 1)

    apart_radii = np.cos(np.radians(INWARD_DEG))[:, None] - np.cos(np.radians(fine_deg))
    facing = np.sin(np.radians(fine_deg))
    blur = np.exp(-0.5 * (apart_radii / BLUR_RADII) ** 2) * facing * np.gradient(fine_deg) * (1 - (1 - facing) ** 5)
    blur = np.round(blur / blur.sum(axis=1, keepdims=True), 4).astype(np.float32)
    inside = (blur @ sharp.reshape(len(fine_deg), -1)).reshape(-1, len(turn))

    points = _directions(INWARD_DEG)
    square_deg = 4 * np.gradient(INWARD_DEG) * np.cos(np.radians(INWARD_DEG))
    weights = np.repeat(WEIGHT * square_deg * np.where(INWARD_DEG < 16, 2, 1), len(ALONG_DEG))
    weights *= np.exp(-0.5 * (np.degrees(np.arccos(points[:, 2])) / FADE_DEG) ** 2)
    prior = np.exp(-0.5 * (bend_deg / 35) ** 2) * np.where(abs(offset_deg) > 25, 2, 1)
    holds = 1 / (1 + np.exp(offset_deg / 2))
    votes = np.stack([holds, 1 - holds], axis=1) * (prior / prior.sum())[:, None]
    return _Circles(points, weights, inside, 4 * inside * (1 - inside), votes)


def extend_to(paints: Paints, contact: Array) -> Array:
    """The chance of each paint at a point on or near the rim."""
    circles, (x, y, _) = _circles(), contact
    along = np.array([y, -x, 0]) / np.hypot(x, y)
    evidence, trust = blend_evidence(paints, circles.points @ np.array([np.cross(along, contact), along, contact]))
    evidence = (evidence * circles.weights * trust**0.25).astype(np.float32)
    one, other = np.transpose(BLENDS)
    whole, within = evidence[:3].sum(axis=1), evidence[:3] @ circles.inside
    # A point's evidence is a parabola through that of one paint, of the even blend, and of the other paint.
    blends = BLEND_TRUST * (evidence[3:] - (evidence[one] + evidence[other]) / 2) @ circles.blended
    inner, outer = np.r_[one, other], np.r_[other, one]
    fits = whole[outer, None] + within[inner] - within[outer] + np.tile(blends, (2, 1))
    best = float(fits.max())
    caution = 1 + 0.05 * max(0.0, -best)  # where no circle fits well, none is believed much
    votes = np.exp(np.maximum((fits - best) / caution, -60)) @ circles.votes * (1 - ONE_COLOUR) / 6
    chances = np.bincount(inner, votes[:, 0]) + np.bincount(outer, votes[:, 1])
    chances += np.exp((whole - best) / caution) * ONE_COLOUR / 3
    return np.asarray((1 - 3 * SURPRISE) * chances / chances.sum() + SURPRISE)
