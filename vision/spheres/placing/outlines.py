"""Traces a sphere's outline to a fraction of a pixel. A network looks along rays across it, and says how sure it is."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.network import Network
from vision.pixels import Array, Image
from vision.spheres.crops import OUTLINE_UNIT, RAYS, as_input, strip_offsets
from vision.spheres.placing.geometry import Ball

EQUAL_WITHIN = 0.045  # of two spheres' radii
VAGUE = 0.012  # an outline's vagueness at which it is as likely as not a sphere's
CLEAR = 0.008  # and below which it needs no second try
MOST_TRACINGS = 4
SETTLED = 0.03  # radii
_OVERLAP = 6  # answers at each end of the strip that repeat the other end, so that every ray has its neighbours
_STRIP = strip_offsets(np.arange(-2 * _OVERLAP, RAYS + 2 * _OVERLAP) * 2 * np.pi / RAYS)
_TURNS = (np.arange(0, RAYS, 2) + 0.5) * 2 * np.pi / RAYS
_COS, _SIN = np.cos(_TURNS), np.sin(_TURNS)


@dataclass(frozen=True, eq=False)
class Outline:
    ball: Ball  # the one of its lens that fits the points best
    points_px: Array  # points x 2
    errors: Array  # how far each is likely to be out, in radii

    @property
    def vagueness(self) -> float:
        """The usual error: about 0.004 on a sphere, and several times that where there is none."""
        return float(np.exp(np.log(self.errors).mean()))

    def displaces(self, other: "Outline") -> bool:
        """Whether the two overlap too far for both to be spheres, and this is the clearer."""
        apart_px = math.dist(self.ball.centre, other.ball.centre)
        return apart_px < 0.7 * (self.ball.radius_px + other.ball.radius_px) and self.vagueness < other.vagueness


def settle(network: Network, image: Image, rough: Ball) -> Outline:
    """Trace again from each answer, until the outline stays where it is."""
    for _ in range(MOST_TRACINGS):
        outline = trace(network, image, rough)
        moved_px = math.dist(outline.ball.centre, rough.centre) + abs(outline.ball.radius_px - rough.radius_px)
        if moved_px < SETTLED * rough.radius_px:
            break
        rough = outline.ball
    return outline


def clearest(network: Network, image: Image, rough: Ball) -> Outline:
    """The finder takes a sphere that melts into the bowl for too small, and one that steel mirrors for too large."""
    first = settle(network, image, rough)
    if first.vagueness < CLEAR:
        return first
    others = [settle(network, image, replace(rough, radius_px=size * rough.radius_px)) for size in (1.15, 0.85)]
    return min(first, *others, key=lambda one: one.vagueness)


def usual_radius_px(outlines: list[Outline]) -> float:
    """The median, with the clearer outlines counting for more."""
    radii_px, weights = np.array(sorted((one.ball.radius_px, one.vagueness**-2) for one in outlines)).T
    return float(radii_px[np.searchsorted(np.cumsum(weights), weights.sum() / 2)])


def of_size(network: Network, image: Image, rough: Ball) -> Outline | None:
    """A clear outline of just this size nearby, if there is one. A patch of paint can draw a sighting astray."""
    for reach, starts in ((0, 1), (0.1, 4), (0.45, 6)):
        turns = np.arange(starts) * 2 * np.pi / starts
        places = np.column_stack(rough.pixels(reach * np.cos(turns), reach * np.sin(turns))).tolist()
        found = [settle(network, image, replace(rough, centre=(x, y))) for x, y in places]
        equal = [
            one
            for one in found
            if abs(one.ball.radius_px / rough.radius_px - 1) < EQUAL_WITHIN and one.vagueness < VAGUE
            if math.dist(one.ball.centre, rough.centre) < 0.8 * rough.radius_px
        ]
        if equal:
            return min(equal, key=lambda one: one.vagueness)
    return None


def trace(network: Network, image: Image, rough: Ball) -> Outline:
    (answer,) = network(as_input(rough.sample(image, *_STRIP)))
    offsets, log_errors = answer[:, _OVERLAP:-_OVERLAP, 0].astype(float)
    offsets, errors = OUTLINE_UNIT * offsets, OUTLINE_UNIT * np.exp(log_errors)
    shifts = np.column_stack([_COS, _SIN, np.ones_like(_COS)]) / np.hypot(errors, 0.01)[:, None]
    across, down, growth = np.linalg.lstsq(shifts, offsets / np.hypot(errors, 0.01), rcond=None)[0]
    x, y = rough.pixels(across, down)
    ball = replace(rough, centre=(float(x), float(y)), radius_px=rough.radius_px * float(1 + growth))
    return Outline(ball, np.column_stack(rough.pixels((1 + offsets) * _COS, (1 + offsets) * _SIN)), errors)


def sharpness(image: Image, ball: Ball, percentile: float = 75) -> float:
    """The part of the outline's whole contrast that falls within a pixel, or within a seventieth of a large radius.

    Poor focus softens even the sharpest rays. Movement softens only those along it, which a low `percentile` shows.
    """
    reach = 1 + np.arange(-10, 11) * max(1 / ball.radius_px, 1 / 70)
    strip = ball.sample(image, np.outer(_COS, reach), np.outer(_SIN, reach)).astype(np.float32)
    slopes = np.linalg.norm(cv2.Sobel(strip, -1, 1, 0, ksize=1), axis=2)
    contrast = slopes.sum(axis=1)
    plain = contrast >= np.percentile(contrast, 60)
    return float(np.percentile(slopes[plain].max(axis=1) / (contrast[plain] + 1), percentile))
