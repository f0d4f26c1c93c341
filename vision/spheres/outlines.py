"""Fits spheres' outlines to a fraction of a pixel.

Paint against the bowl gives a sharp edge. White on white gives only a soft dark line, the sphere's shaded
rim; that places a sphere less well, and the spheres that it touches make up for that.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import cv2
import numpy as np

from vision.pixels import Array, Image
from vision.spheres.geometry import USUAL_HEIGHT_RADII, USUAL_TILT, Ball, Lens, further_radii, gap_radii, nearness

RAYS = 120
TURNS = np.arange(RAYS) * 2 * np.pi / RAYS
COS, SIN = np.cos(TURNS).astype(np.float32), np.sin(TURNS).astype(np.float32)
SHIFTS = np.stack([COS, SIN, np.ones_like(COS)], axis=1)  # how each ray's edge moves with x, y and the radius
_AROUND = np.pad([COS, SIN], ((0, 0), (1, 1)), "wrap")[..., None]  # a ray more at each end, to smooth across
_EACH_RAY = np.full(RAYS, 1 / RAYS, np.float32)
SHARP_EDGE = 6.0  # grey levels a step, where a step is a pixel or a seventieth of the radius
FAINT_LINE = 1.5  # grey levels
INSET_STEPS = 0.45  # a glossy rim mirrors the bowl, so the edge is seen about this far inside the true outline
NEAR_MISS_RADII = 0.024  # 0.3 mm on a 25 mm sphere


def _step_px(ball: Ball) -> float:
    return max(1.0, ball.radius_px / 70)


def _profiles(image: Image, ball: Ball, offsets_px: Array) -> tuple[Array, Array]:
    """Rays by evenly spaced offsets: how fast the colour changes outwards, and how deep a dark line lies there."""
    reach = (1 + offsets_px / ball.radius_px).astype(np.float32)
    strip = ball.sample(image, _AROUND[0] * reach, _AROUND[1] * reach)
    strip = cv2.filter2D(strip.astype(np.float32), -1, np.array([[0.25], [0.5], [0.25]]))[1:-1]
    spacing = float(offsets_px[1] - offsets_px[0]) / _step_px(ball)
    change = cv2.Sobel(cv2.GaussianBlur(strip, (5, 1), 0.45 / spacing), -1, 1, 0, ksize=1, scale=0.5 / spacing)
    slopes = np.sqrt(cv2.transform(change * change, np.full((1, 3), 1 / 3)))
    grey = cv2.transform(strip, np.full((1, 3), 1 / 3))
    grey = cv2.GaussianBlur(grey, (2 * int(3 / spacing) + 1, 1), 1.2 / spacing)
    side = round(4 / spacing)
    padded = cv2.copyMakeBorder(grey, 0, 0, side, side, cv2.BORDER_REPLICATE)
    inner, outer = padded[:, : -2 * side], padded[:, 2 * side :]
    beside_an_edge = cv2.dilate(slopes, np.ones((1, 2 * side + 1), np.uint8)) > 1.5 * SHARP_EDGE
    return slopes, np.where(beside_an_edge, 0, np.maximum((inner + outer) / 2 - grey, 0))


def _peaks(slopes: Array, offsets_px: Array, within_px: float) -> tuple[Array, Array]:
    """The place and height of the steepest point on each ray, favouring the near ones."""
    near = np.exp(-0.5 * (offsets_px / within_px) ** 2) * (abs(offsets_px) < 1.6 * within_px)
    peaks = slopes * (slopes >= cv2.dilate(slopes, np.ones((1, 3), np.uint8))) * near.astype(np.float32)
    columns = peaks[:, 1:-1].argmax(axis=1) + 1
    best = np.arange(0, slopes.size, slopes.shape[1]) + columns
    inner, middle, outer = slopes.take(best - 1), slopes.take(best), slopes.take(best + 1)
    found = peaks.take(best) > 0
    between = found * (outer - inner) / (2 * np.maximum(2 * middle - inner - outer, 1e-6))
    return offsets_px[columns] + (offsets_px[1] - offsets_px[0]) * between, middle * found


def _edges(image: Image, ball: Ball) -> tuple[Array, Array, Array]:
    """Each ray's edge: its offset in pixels, how plainly it shows (0 to 1), and how sharp it is (0 to 1)."""
    step_px = _step_px(ball)
    offsets_px = np.arange(-16, 17) * step_px / 2
    slopes, lines = _profiles(image, ball, offsets_px)
    edge_px, edge = _peaks(slopes, offsets_px, 2 * step_px)
    line_px, line = _peaks(lines, offsets_px, 3 * step_px)
    sharp = (edge > SHARP_EDGE) | (edge > line + 1.5)
    shown = np.where(sharp, _plain(edge, SHARP_EDGE / 2), _plain(line, FAINT_LINE))
    return np.where(sharp, edge_px, line_px), shown, sharp.astype(float)


def _plain(height: Array, half: float) -> Array:
    return np.asarray(height**2 / (height**2 + half**2))


def _robust_fit(
    design: Array, measured: Array, weight: Array, tolerance: Array, prior: Array, pull: Array
) -> tuple[Array, Array, Array]:
    """Least squares that forgets outliers. Gives the unknowns, their precision, and how well each row agrees."""
    change = np.zeros(design.shape[1])
    for widening in (3.0, 2.0, 1.3, 1.0, 1.0):
        agreement = np.exp(-0.5 * ((measured - design @ change) / (widening * tolerance)) ** 2)
        weighted = design.T * (weight * agreement / tolerance**2)
        precision = weighted @ design + prior
        change = np.linalg.solve(precision, weighted @ measured + pull)
    return change, precision, agreement


@cache
def _circles() -> tuple[Array, Array]:
    """Shifts of a centre, and the cells of a 41-column profile that each one's smallest circle runs through."""
    shifts = np.mgrid[-7:8, -7:8].reshape(2, -1).T
    return shifts, 15 + np.round(shifts @ SHIFTS[:, :2].T).astype(int) + 41 * np.arange(RAYS)


def snap(image: Image, ball: Ball, beside: list[Ball] | None = None) -> tuple[Ball, float]:
    """Move a rough circle onto the outline near it. Also gives the share of the outline that shows as an edge.

    With spheres `beside` it, the size is taken as known, and overlapping them is ruled out.
    """
    slopes, lines = _profiles(image, ball, np.arange(-20, 21) * ball.radius_px / 50)
    edges = _plain(np.maximum(slopes - cv2.blur(slopes, (9, 1)), 0), 2.0)  # a shadow's slope is no edge
    further_out = cv2.dilate(edges, np.array([[0, 0, 0, 1, 1, 1, 1, 1]], np.uint8), anchor=(0, 0))
    votes = np.maximum(edges, 0.8 * _plain(lines, 2 * FAINT_LINE))
    votes *= 1 - 0.7 * further_out  # paint ends at the outline
    shifts, circles = _circles()
    growths = np.arange(-5, 6) if beside is None else np.zeros(1, int)
    scores = np.array([votes.ravel()[5 + growth :].take(circles) @ _EACH_RAY for growth in growths])
    for other in beside or ():
        further = further_radii(ball, other, [ball, *(beside or ())])
        gap = np.hypot(np.linalg.norm(ball.offset_to(other) - shifts / 50, axis=1), further) - 2
        scores = scores + 0.05 * np.exp(-((gap / 0.03) ** 2)) - 4 * np.clip(-gap - 0.02, 0, 1)
    growth, shift = np.unravel_index(scores.argmax(), scores.shape)
    ball = ball.moved(shifts[shift, 0] / 50, shifts[shift, 1] / 50, float(growths[growth]) / 50)
    offset_px, shown, sharp = _edges(image, ball)
    prior = np.diag([0.5, 0.5, 0.5 if beside is None else 1e4])
    tolerance_px = _step_px(ball) * (2.2 - 1.3 * sharp)
    change, _, agreement = _robust_fit(SHIFTS, offset_px, shown, tolerance_px, prior, np.zeros(3))
    return ball.moved(*(change / ball.radius_px).tolist()), float(np.mean(shown * agreement))


@dataclass(frozen=True)
class Fit:
    balls: list[Ball]
    touching: dict[tuple[int, int], float]  # for each pair that is close, the chance that it is a contact
    crisp: list[float]  # for each sphere, the share of its free outline that is a sharp edge


def fit_together(image: Image, balls: list[Ball], *, known_lens: bool, known_size: bool = False) -> Fit:
    """Refit equal spheres at once, so that a faint outline borrows from the clear ones and from its contacts."""
    start = settled(image, balls, known_lens=known_lens, known_size=known_size)
    edges = [_edges(image, ball) for ball in start]
    balls, doubt, crisp = _refit(start, edges, {}, known_lens, known_size)
    touching = _touching(balls, doubt, crisp)
    if touching:
        balls, _, _ = _refit(start, edges, touching, known_lens, known_size)
    return Fit(balls, touching, crisp.tolist())


def settled(image: Image, balls: list[Ball], *, known_lens: bool, known_size: bool = False) -> list[Ball]:
    """Equal spheres after one round of fitting."""
    return _refit(balls, [_edges(image, ball) for ball in balls], {}, known_lens, known_size)[0]


def _refit(
    balls: list[Ball],
    edges: list[tuple[Array, Array, Array]],
    touching: dict[tuple[int, int], float],
    known_lens: bool,
    known_size: bool,
) -> tuple[list[Ball], Array, Array]:
    """One round. Gives the spheres, the covariance of the unknowns, and how crisp each outline is."""
    shared_radius, stretch, line_offset, inset = range(3 * len(balls), 3 * len(balls) + 4)
    unknowns = inset + 1  # before those four come each sphere's x, y and radius
    radius_px = float(np.median([ball.radius_px for ball in balls]))
    step_px, lens = _step_px(balls[0]), balls[0].lens
    prior, pull = 0.02 * np.eye(unknowns), np.zeros(unknowns)

    def believe(terms: dict[int, float], value: float, within: float) -> None:
        row = np.zeros(unknowns)
        row[list(terms)] = list(terms.values())
        prior[:] += np.outer(row, row) / within**2
        pull[:] += row * value / within**2

    design, rays = np.zeros((len(balls), RAYS, unknowns)), []
    for index, (ball, larger) in enumerate(zip(balls, nearness(balls), strict=True)):
        offset_px, shown, sharp = edges[index]
        offsets = np.array([ball.offset_to(other) for other in balls])
        to_others = np.delete(np.hypot(COS[:, None] - offsets[:, 0], SIN[:, None] - offsets[:, 1]), index, 1)
        clear = to_others.min(axis=1, initial=9) > 1 + (7 - 3 * sharp) * step_px / radius_px
        rays.append((offset_px, shown * clear, sharp))
        outward = ball.frame[2, :2]
        design[index, :, 3 * index : 3 * index + 3] = SHIFTS
        design[index, :, stretch] = radius_px / 2 * (COS * outward[0] + SIN * outward[1]) ** 2
        design[index, :, line_offset], design[index, :, inset] = 1 - sharp, -1
        lift = USUAL_TILT / 2 * float(np.sum(offsets.mean(axis=0) ** 2)) * ball.spread  # the slope brings it nearer
        believe({3 * index + 2: 1, shared_radius: -1}, radius_px * (larger + lift) - ball.radius_px, 0.12 * step_px)
    for (a, b), chance in touching.items():
        believe(
            _gap_terms(balls, a, b),
            -gap_radii(balls[a], balls[b], balls) * radius_px,
            0.25 * step_px / (chance**4 + 1e-6),
        )
    usual_stretch = (lens.focal_px / (USUAL_HEIGHT_RADII * radius_px)) ** 2 - 1
    believe({stretch: 1}, 0 if known_lens else usual_stretch, 1e-3 if known_lens else 0.35)
    believe({line_offset: 1}, 0, 0.5 * step_px)
    believe({inset: 1}, INSET_STEPS * step_px, 0.13 * step_px)
    believe({shared_radius: 1}, 0, 1e-3 if known_size else 10)
    offset_px, weight, sharp = (np.concatenate(column) for column in zip(*rays, strict=True))
    # Neighbouring rays err together, so each counts as a fraction of one measurement.
    change, precision, agreement = _robust_fit(
        design.reshape(-1, unknowns), offset_px, 0.4 * weight, step_px * (2.0 - 1.4 * sharp), prior, pull
    )
    lens = Lens(lens.axis_px, lens.focal_px / float(np.sqrt(1 + np.clip(change[stretch], -0.6, 1.5))))
    moved = [ball.moved(*(change[3 * i : 3 * i + 3] / ball.radius_px).tolist()) for i, ball in enumerate(balls)]
    free = (weight > 0).reshape(-1, RAYS).sum(axis=1)
    crisp = (sharp * agreement * weight).reshape(-1, RAYS).sum(axis=1) / np.maximum(free, 1)
    return [_through(ball, lens) for ball in moved], np.linalg.inv(precision), crisp


def _gap_terms(balls: list[Ball], a: int, b: int) -> dict[int, float]:
    """How the gap between two spheres grows with their unknowns."""
    x, y = balls[a].offset_to(balls[b]) / (np.linalg.norm(balls[a].offset_to(balls[b])) + 1e-9)
    return {3 * a: -x, 3 * a + 1: -y, 3 * a + 2: -1, 3 * b: x, 3 * b + 1: y, 3 * b + 2: -1}


def _touching(balls: list[Ball], doubt: Array, crisp: Array) -> dict[tuple[int, int], float]:
    """Weigh a gap of nothing against a near miss. Spheres that settle in a bowl leave few small gaps."""
    near_misses = NEAR_MISS_RADII + np.arange(40) * 0.004
    how_common = 0.005 * np.exp(-np.arange(40) / 40)
    gaps = {(a, b): gap_radii(balls[a], balls[b], balls) for a, b in combinations(range(len(balls)), 2)}
    if not gaps:
        return {}
    # Each sphere touches its nearest, so those gaps show how far this camera's blur draws all the outlines in.
    nearest = [min(gap for pair, gap in gaps.items() if index in pair) for index in range(len(balls))]
    shrinkage = float(np.clip(np.median(nearest), 0, _step_px(balls[0]) / balls[0].radius_px))
    chances = {}
    for (a, b), gap in gaps.items():
        if gap < 0.12:
            terms = _gap_terms(balls, a, b)
            row = np.array(list(terms.values()))
            # A soft outline errs as a whole, which the scatter of its rays does not show.
            bias_px = _step_px(balls[a]) * (0.15 + 1.2 * max(0.0, 0.65 - float(min(crisp[a], crisp[b]))))
            variance_px = row @ doubt[np.ix_(list(terms), list(terms))] @ row + bias_px**2
            errors = (max(gap - shrinkage, 0) - np.append(0, near_misses)) * balls[a].radius_px
            fits = (1 + errors**2 / (12 * variance_px)) ** -6.5
            chances[a, b] = float(fits[0] / (fits[0] + fits[1:] @ how_common))
    # Nothing holds a sphere off the others on a slope: each must lean on one.
    for index in range(len(balls)):
        own = [pair for pair in chances if index in pair]
        any_touches = 1 - 0.98 * np.prod([1 - chances[pair] for pair in own])
        chances.update({pair: min(1.0, float(chances[pair] / any_touches)) for pair in own})
    return chances


def _through(ball: Ball, lens: Lens) -> Ball:
    """The same outline, as wide across, seen through another lens."""
    other = replace(ball, lens=lens)
    return replace(other, radius_px=float(ball.radius_px * other.frame[2, 2] / ball.frame[2, 2]))


def sharpness(image: Image, ball: Ball) -> float:
    """The part of the outline's whole contrast that falls within one step: 0.12 to 0.35 in focus."""
    slopes, _ = _profiles(image, ball, np.arange(-10, 11) * _step_px(ball))
    contrast = slopes.sum(axis=1)
    plain = contrast >= np.percentile(contrast, 60)
    return float(np.percentile(slopes[plain].max(axis=1) / (contrast[plain] + 1), 75))
