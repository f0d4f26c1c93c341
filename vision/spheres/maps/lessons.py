"""Learns one sphere from sights of it alone."""

import math
import statistics
from dataclasses import dataclass

import numpy as np

from vision.pixels import Array, Rgb
from vision.spheres.maps.globe import Globe
from vision.spheres.maps.orienting import Chart, Sight
from vision.spheres.maps.stitching import STARTS, TRIES, Stitched, stitch
from vision.spheres.paint.owners import SAME_COLOUR, colour_distance, rgb_of
from vision.spheres.placing.geometry import Ball
from vision.spheres.values import NEUTRAL, TaughtSphere

LEAST_BASE = 0.03  # of the surface; glints and blurred edges can pass for less than this
USUAL_CLASHING = 0.25  # the share of sights that fit nowhere which says nothing for or against clear glass
CLASHING_ODDS = 7.0  # what all of them would add to its log odds


@dataclass(frozen=True, eq=False)
class Still:
    """A lone sphere at rest, or in a pause on its way there."""

    ball: Ball
    sight: Sight
    sharpness: float
    under_rig: bool  # otherwise its size in pixels says only how near the camera was
    at_rest: bool = True

    def repeats(self, other: "Still") -> bool:
        """Whether the sphere was not moved between the two. A face of one colour looks alike however it is turned."""
        here, there = self.sight.paints, other.sight.paints
        changed = np.sum(np.abs(here.chances - there.chances).sum(axis=2) * here.trust) / (here.trust.sum() + 1)
        return math.dist(self.ball.centre, other.ball.centre) < 0.02 * self.ball.radius_px and bool(changed < 0.03)


@dataclass(frozen=True, eq=False)
class StitchedSphere:
    stitched: Stitched
    sights: list[Sight]
    colours: Array
    radius_px: float  # under the calibrated camera, or 0
    shows_base: bool
    rolls: int
    clashing_rolls: int  # whose rest fits none of the other sights

    @property
    def rgb(self) -> Rgb:
        """The base colour."""
        return rgb_of(self.colours[NEUTRAL])

    @property
    def symmetric(self) -> bool:
        """Whether most sights would fit the map in more than one way. A few plain ones prove nothing."""
        return len(self.sights) >= 6 and self.stitched.ambiguous > 0.6 * len(self.sights)

    @property
    def see_through(self) -> bool:
        """A milky marble can look as glassy, but its sights fit each other. Those of clear glass show the far side."""
        looks = statistics.fmean(sight.paints.clear_odds for sight in self.sights)
        clashing = len(self.stitched.clashing) / len(self.sights)
        return len(self.sights) >= 6 and clashing > 0 and looks + CLASHING_ODDS * (clashing - USUAL_CLASHING) > 0

    def is_of(self, sphere: TaughtSphere) -> bool:
        """Whether a sphere taught earlier fits the sights as well as their own map does."""
        if max(np.abs(np.subtract(sphere.shares, self.stitched.globe.shares))) > 0.03 or self.symmetric:
            return False
        if colour_distance(sphere.rgb, self.rgb) > SAME_COLOUR:
            return False
        chart = Chart(Globe.unpacked(sphere.paint))
        return sum(float(chart.search(sight, TRIES).scores[0]) for sight in self.sights) > 0.95 * self.stitched.merit


def learn(stills: list[Still], thorough: bool = True) -> StitchedSphere:
    sights = [still.sight for still in stills]
    stitched = stitch(sights, STARTS if thorough else 1)
    placed = [sights[index].paints for index in stitched.rotations]
    weights = np.array([one.areas for one in placed])[..., None] ** 2 + 1e-9
    colours = np.sum(weights * np.array([one.colours for one in placed]), axis=0) / weights.sum(axis=0)
    rests = {index for index, still in enumerate(stills) if still.at_rest}
    radius_px = statistics.median([stills[index].ball.radius_px for index in rests if stills[index].under_rig] or [0])
    shows_base = stitched.globe.shares[NEUTRAL] > LEAST_BASE
    clashing = len(rests & stitched.clashing)
    return StitchedSphere(stitched, sights, colours.astype(np.float32), radius_px, shows_base, len(rests), clashing)
