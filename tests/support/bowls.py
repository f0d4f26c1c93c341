"""Drawn bowls for tests, and how a reading of one compares with its truth."""

import math
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from vision.scenes.bowls.bowl import DrawnBowl
from vision.scenes.bowls.demo import taught_as_drawn
from vision.scenes.bowls.paint import PaintedSphere
from vision.spheres.finding.rim import empty_bowl
from vision.spheres.maps.globe import DIRECTIONS
from vision.spheres.values import BowlHints

BOWL = DrawnBowl(size_px=(720, 720))


def spheres_of(*owners, each=2, **fields):
    """Owners take turns, so that any first few make a conflict."""
    return [PaintedSphere(owner, seed, **fields) for seed in range(1, each + 1) for owner in owners]


@cache
def calibrated(bowl=BOWL):
    return BowlHints(empty_bowl(bowl.draw()))


def knowing(spheres, bowl=BOWL):
    """The hints of a rig that was taught these spheres perfectly."""
    radius_px = bowl.truth(bowl.roll(spheres[:1], 0)).spheres[0].radius
    return replace(calibrated(bowl), taught=tuple(replace(taught_as_drawn(s), radius_px=radius_px) for s in spheres))


def with_a_gap(sphere):
    """A fifth of it was never seen."""
    paint = sphere.paint.copy()
    paint[DIRECTIONS[..., 0] > 0.6] = (255, 0, 0, 0)
    return replace(sphere, paint=paint)


def rolled(spheres, seed=0, bowl=BOWL):
    """A picture and its truth."""
    lying = bowl.roll(spheres, seed)
    return bowl.draw(lying, noise_seed=seed), bowl.truth(lying)


def alone(sphere, rolls=12, bowl=BOWL):
    return [rolled([sphere], 1000 * sphere.seed + roll, bowl)[0] for roll in range(rolls)]


def rocking(sphere, seed, bowl=BOWL, fps=20, exposure_s=0.01):
    """The frames of a lone sphere that swings to and fro, smeared by its speed, and ends at rest."""
    random, lying = np.random.default_rng(seed), bowl.roll([sphere], 1000 * sphere.seed + seed)
    way, period_s = random.normal(size=2), random.uniform(0.7, 0.9)
    way *= random.uniform(22, 32) / np.linalg.norm(way)
    for time_s in np.arange(0, 2.5, 1 / fps):
        moments_s = time_s + exposure_s * np.array([-1 / 3, 0, 1 / 3])
        swings = np.exp(-moments_s / 1.5) * np.cos(2 * np.pi * moments_s / period_s)
        yield np.mean([bowl.draw(bowl.rocked(lying, *(swing * way))) for swing in swings], axis=0).astype(np.uint8)
    yield bowl.draw(lying)


def with_die(image, centre_px, side_px=70, bgr=(235, 235, 235)):
    """A d6 showing 5, seen from above."""
    image, turn = image.copy(), np.array([[0.94, 0.34], [-0.34, 0.94]]) * side_px / 2
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    cv2.fillConvexPoly(image, np.int32(corners @ turn + centre_px), bgr, cv2.LINE_AA)
    ink = (20, 20, 20) if sum(bgr) > 400 else (240, 240, 240)
    for x, y in np.vstack([0.52 * corners, (0, 0)]) @ turn + centre_px:
        cv2.circle(image, (round(x), round(y)), round(side_px / 11), ink, -1, cv2.LINE_AA)
    return image


def matched(reading, truth):
    """The index in the truth of each sphere read that lies on a true one."""
    return {
        index: true_index
        for index, sphere in enumerate(reading.spheres)
        for true_index, true in enumerate(truth.spheres)
        if math.dist(sphere.centre, true.centre) < true.radius / 2
    }


def sides_of(reading, truth):
    """The paint at each side of each contact, keyed by the truth's indices of that sphere and the other."""
    index = matched(reading, truth)
    return {
        (index.get(own, -1 - own), index.get(other, -1 - other)): paint
        for contact in reading.contacts
        for own, other, paint in ((contact.a, contact.b, contact.a_colour), (contact.b, contact.a, contact.b_colour))
    }


def sides_right(reading, truth):
    """How many are right, and of how many: a contact that was missed or invented counts as wrong."""
    read, true = sides_of(reading, truth), sides_of(truth, truth)
    return len(read.items() & true.items()), len(read | true)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
