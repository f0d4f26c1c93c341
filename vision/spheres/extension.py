"""The paint at a hidden contact of an untaught sphere, from the boundaries that run towards it.

Near the contact, the paint is taken to be one colour, or two on either side of an arc. Thousands of arcs are weighed
by how well they fit the cells that show, and each votes for the colour that it puts at the contact.
"""

from functools import cache

import cv2
import numpy as np

from vision.pixels import Array
from vision.spheres.paints import Paints
from vision.spheres.surface import cells_of

REACH_DEG = 42.0
FADE_DEG = 20.0  # how far a painted edge keeps to one arc
WEIGHT = 0.012  # of a square degree's evidence
ONE_COLOUR = 0.25  # the chance that no boundary comes near
SURPRISE = 0.02


@cache
def _arcs() -> tuple[Array, Array, Array, Array, Array]:
    """Sample points (in, along, at the contact), their weights, and each arc's inside, its vote and its prior."""
    inward, along = np.meshgrid(np.arange(2, REACH_DEG, 2.5), np.arange(-REACH_DEG, REACH_DEG + 1, 3.0))
    away = np.hypot(inward, along)
    inward, along, away = (array[away < REACH_DEG] for array in (inward, along, away))
    sideways = np.sin(np.radians(away)) / away
    points = np.stack([inward * sideways, along * sideways, np.cos(np.radians(away))], axis=1)
    turn, offset, bend = (
        grid.ravel()
        for grid in np.meshgrid(np.radians(np.arange(0, 180, 7.5)), np.arange(-39, 40, 2.0), np.arange(-3, 4))
    )
    across = np.outer(np.cos(turn), inward) + np.outer(np.sin(turn), along) - offset[:, None]
    beside = np.outer(-np.sin(turn), inward) + np.outer(np.cos(turn), along)
    curvature = (np.sign(bend) * np.array([0, 1 / 90, 1 / 42, 1 / 22])[abs(bend)])[:, None]
    inside = np.clip(0.5 + (across + curvature / 2 * (across**2 + beside**2)) / 4, 0, 1)
    vote = np.clip(0.5 + (-offset + curvature[:, 0] / 2 * offset**2) / 6, 0, 1)
    prior = np.array([1, 0.7, 0.35, 0.12])[abs(bend)]
    weights = 7.5 * WEIGHT * np.exp(-0.5 * (away / FADE_DEG) ** 2)
    return points, weights, inside.astype(np.float32), vote, prior / prior.sum()


def extend_to(paints: Paints, contact: Array) -> Array:
    """The chance of each paint at a point on or near the rim."""
    points, weights, inside, vote, prior = _arcs()
    along = np.cross(contact, (0, 0, 1))
    along /= np.linalg.norm(along)
    columns, rows = cells_of((points @ np.array([np.cross(along, contact), along, contact]))[None])
    evidence = cv2.remap(paints.evidence, columns, rows, cv2.INTER_LINEAR)[0]
    trust = cv2.remap(paints.trust, columns, rows, cv2.INTER_LINEAR)[0]
    evidence = (evidence * (weights * trust)[:, None]).astype(np.float32)
    whole, within = evidence.sum(axis=0), inside @ evidence
    fits = within[:, :, None] + (whole - within)[:, None, :]  # arc, paint inside, paint outside
    best = fits.max()
    odds = np.exp(fits - best) * prior[:, None, None] * (1 - np.eye(3)) * (1 - ONE_COLOUR) / 6
    chances = vote @ odds.sum(axis=2) + (1 - vote) @ odds.sum(axis=1) + np.exp(whole - best) * ONE_COLOUR / 3
    return np.asarray((1 - 3 * SURPRISE) * chances / chances.sum() + SURPRISE)
