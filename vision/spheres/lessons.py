"""Learns one sphere from stills of it alone."""

from dataclasses import dataclass, replace

import numpy as np

from vision.pixels import Array, Image
from vision.spheres.geometry import Ball, Lens
from vision.spheres.globe import Globe
from vision.spheres.orienting import Chart, Sight
from vision.spheres.outlines import fit_together, snap
from vision.spheres.owners import SAME_COLOUR, colour_distance, rgb_of
from vision.spheres.paints import exposure_of, first_colours, fitted_colours, read_paints
from vision.spheres.stitching import STARTS, TRIES, Stitched, stitch
from vision.spheres.surface import surface_of
from vision.spheres.values import NEUTRAL, TaughtSphere


@dataclass(frozen=True, eq=False)
class Still:
    """The part of a frame around a lone sphere."""

    picture: Image
    ball: Ball
    crisp: float
    gain: Array

    @classmethod
    def cut_from(cls, image: Image, ball: Ball, crisp: float, gain: Array) -> "Still":
        reach = 3 * ball.seen_radius_px
        corner = np.maximum(np.subtract(ball.centre, reach), 0).astype(int)
        right, bottom = np.add(ball.centre, reach).astype(int)
        (x, y), (axis_x, axis_y) = (ball.centre - corner).tolist(), (ball.lens.axis_px - corner).tolist()
        moved = Ball(Lens((axis_x, axis_y), ball.lens.focal_px), (x, y), ball.radius_px)
        return cls(image[corner[1] : bottom, corner[0] : right].copy(), moved, crisp, gain)

    def repeats(self, other: "Still") -> bool:
        """Whether the sphere was not moved between the two. A face of one colour looks alike however it is turned."""
        across, down = (np.mgrid[-12:13, -12:13] / 18).astype(np.float32)
        here, there = (still.ball.sample(still.picture, across, down).astype(np.float32) for still in (self, other))
        places = [np.subtract(still.ball.centre, still.ball.lens.axis_px) for still in (self, other)]
        return bool(
            np.linalg.norm(places[0] - places[1]) < 0.02 * self.ball.radius_px and np.abs(here - there).mean() < 3
        )


@dataclass(frozen=True, eq=False)
class Lesson:
    stitched: Stitched
    sights: list[Sight]
    colours: Array
    radius_px: float
    shows_base: bool

    @property
    def symmetric(self) -> bool:
        """Whether most sights would fit the map in more than one way."""
        return self.stitched.ambiguous > 0.6 * len(self.sights)

    def is_of(self, sphere: TaughtSphere) -> bool:
        """Whether a sphere taught earlier fits the sights as well as their own map does."""
        if max(np.abs(np.subtract(sphere.shares, self.stitched.globe.shares))) > 0.03 or self.symmetric:
            return False
        if colour_distance(sphere.rgb, rgb_of(self.colours[NEUTRAL])) > SAME_COLOUR:
            return False
        chart = Chart(Globe.unpacked(sphere.paint))
        return sum(float(chart.search(sight, TRIES).scores[0]) for sight in self.sights) > 0.95 * self.stitched.merit


def learn(stills: list[Still], thorough: bool = True) -> Lesson:
    sights, colours, base_area = sights_of(stills)
    stitched = stitch(sights, STARTS if thorough else 1)
    return Lesson(stitched, sights, colours, usual_radius_px(stills), base_area > 0.01)


def usual_radius_px(stills: list[Still]) -> float:
    """The size that the crisper half of the stills agree on."""
    crispest = sorted(stills, key=lambda still: -still.crisp)[: (len(stills) + 1) // 2]
    return float(np.median([still.ball.radius_px for still in crispest]))


def sights_of(stills: list[Still]) -> tuple[list[Sight], Array, float]:
    """The sights, the sphere's three colours, and the most that any still shows of its base."""
    radius_px = usual_radius_px(stills)
    surfaces = []
    for still in stills:
        ball = snap(still.picture, replace(still.ball, radius_px=radius_px), beside=[])[0]
        ball = fit_together(still.picture, [ball], known_lens=True, known_size=True).balls[0]
        surfaces.append(surface_of(still.picture, ball, [], still.gain))
    exposure = exposure_of(surfaces)
    firsts = [first_colours(surface, exposure) for surface in surfaces]
    widest = sorted(range(len(stills)), key=lambda index: -firsts[index][1])[:3]
    widest = [index for index in widest if firsts[index][1] >= 0.5 * firsts[widest[0]][1]]
    base = np.median([fitted_colours(surfaces[index], firsts[index][0])[NEUTRAL] for index in widest], axis=0)
    paints = [
        read_paints(surface, np.array([base, *colours[1:]], np.float32))
        for surface, (colours, _) in zip(surfaces, firsts, strict=True)
    ]
    weights = np.array([one.areas for one in paints])[..., None] ** 2 + 1e-9
    colours = np.sum(weights * np.array([one.colours for one in paints]), axis=0) / weights.sum(axis=0)
    return [Sight(one) for one in paints], colours.astype(np.float32), firsts[widest[0]][1]
