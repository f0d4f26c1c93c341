"""Finds the cluster of equal spheres in a frame. Only edges are used, so no colour is assumed of bowl or base."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.pixels import Array, Image, Point
from vision.spheres.geometry import USUAL_HEIGHT_RADII, Ball, Lens, gap_radii, nearness
from vision.spheres.outlines import Fit, fit_together, settled, snap

WORKING_PX = 560  # the long side of the picture that is searched
SMALLEST_RADIUS_PX = 9  # in that picture
CLEAR_OUTLINE = 0.5  # the share of an outline that must show for a circle to count alone
FAINT_OUTLINE = 0.3  # and for one of the same size that touches it
PLAIN_OUTLINE = 0.7  # and for one that needs no second look
EQUAL_WITHIN = 0.045


@dataclass(frozen=True, eq=False)
class Scene:
    """The part of a frame that may hold spheres, reduced, with its edges."""

    picture: Image
    corner_px: Point
    scale: float
    inside: Array  # uint8 mask of the bowl
    points: Array  # the column and row of each pixel on an edge
    slopes: Array  # at each of those, by x and y, of the channel that changes most, in grey levels a pixel

    @cached_property
    def steepness(self) -> Array:
        return np.asarray(np.hypot(self.slopes[:, 0], self.slopes[:, 1]))

    def to_frame(self, points: Array) -> Array:
        return np.asarray((points + 0.5) / self.scale - 0.5 + self.corner_px)

    def from_frame(self, points: Array) -> Array:
        return np.asarray((points - self.corner_px + 0.5) * self.scale - 0.5)


def look_at(image: Image, outline_px: tuple[Point, ...] = ()) -> Scene:
    height, width = image.shape[:2]
    outline = np.array(outline_px or [(0, 0), (width, 0), (width, height), (0, height)], float)
    left, top = np.clip(outline.min(axis=0), 0, (max(0, width - 8), max(0, height - 8))).astype(int)
    right, bottom = np.clip(outline.max(axis=0), (left + 8, top + 8), None).astype(int)
    crop = image[top:bottom, left:right]
    # Whole steps are much the quickest to reduce by.
    step = max(1, round(max(crop.shape[:2]) / WORKING_PX + 0.2))
    step = min(step, *crop.shape[:2])
    rows, columns = crop.shape[0] // step, crop.shape[1] // step
    picture = cv2.resize(crop[: rows * step, : columns * step], (columns, rows), interpolation=cv2.INTER_AREA)
    inside = np.zeros((rows, columns), np.uint8)
    cv2.fillPoly(inside, [np.round((outline - (left, top)) / step).astype(np.int32)], 255)
    soft = cv2.GaussianBlur(picture, (5, 5), 0.9)
    across, down = cv2.Sobel(soft, cv2.CV_16S, 1, 0), cv2.Sobel(soft, cv2.CV_16S, 0, 1)
    edges = cv2.Canny(across, down, 9, 16, L2gradient=True) & inside
    where = np.divmod(np.flatnonzero(edges > 0), columns)
    by_channel = np.stack([across[where], down[where]], axis=2).astype(np.float32) / 8
    slopes = by_channel[np.arange(len(by_channel)), np.einsum("pck,pck->pc", by_channel, by_channel).argmax(axis=1)]
    return Scene(picture, (float(left), float(top)), 1 / step, inside, np.stack(where[::-1], axis=1), slopes)


def round_places(scene: Scene, radii_px: Array) -> list[tuple[float, Point, float]]:
    """Votes, centre and radius in the frame, best first. Each edge votes for the two centres that it could have."""
    keep = np.argsort(-scene.steepness)[:20000]
    points, steepness = scene.points[keep].astype(np.float32), scene.steepness[keep]
    normals = scene.slopes[keep] / np.maximum(steepness, 1e-3)[:, None]
    weight = np.tile(steepness / (steepness + 1), 2)
    points, normals = np.concatenate([points, points]), np.concatenate([normals, -normals])
    places = []
    for radius in radii_px * scene.scale:
        cell = max(1.0, radius / 12)
        shape = int(scene.inside.shape[0] / cell) + 3, int(scene.inside.shape[1] / cell) + 3
        x, y = ((points + np.float32(radius) * normals) / np.float32(cell) + 1.5).astype(np.int32).T
        cells = np.clip(y, 0, shape[0] - 1) * shape[1] + np.clip(x, 0, shape[1] - 1)
        votes = np.bincount(cells, weight, shape[0] * shape[1]).reshape(shape).astype(np.float32)[1:-1, 1:-1]
        votes = cv2.GaussianBlur(votes, (5, 5), 1.0) / np.float32(radius)  # a whole circle gives about 0.7
        peaks = np.flatnonzero((votes > 0.14) & (votes >= cv2.dilate(votes, np.ones((7, 7), np.uint8))))
        centres = scene.to_frame(np.stack(np.divmod(peaks, votes.shape[1])[::-1], axis=1) * cell).tolist()
        for height, (x_px, y_px) in zip(votes.ravel()[peaks].tolist(), centres, strict=True):
            places.append((height, (x_px, y_px), float(radius / scene.scale)))
    return sorted(places, reverse=True)


@dataclass(frozen=True)
class Found:
    fit: Fit  # of equal spheres near each other
    odd: list[Ball]  # beside them, but of another size
    faint: int = 0  # how many of the equal ones were found only because their size was known


def find_spheres(image: Image, scene: Scene, focal_px: float | None = None, size_px: float | None = None) -> Found:
    """With a radius as `size_px`, only circles of about that size are looked for, which is far quicker."""
    axis_px = ((image.shape[1] - 1) / 2, (image.shape[0] - 1) / 2)

    def rough(centre: Point, radius_px: float) -> Ball:
        lens = Lens(axis_px, focal_px or max(USUAL_HEIGHT_RADII * radius_px, 0.4 * max(image.shape)))
        return Ball(lens, centre, radius_px**2 / Ball(lens, centre, radius_px).seen_radius_px)

    largest = min(scene.inside.shape) / 3.5
    radii_px = np.exp(np.arange(np.log(SMALLEST_RADIUS_PX), np.log(max(largest, 1)), 0.07)) / scene.scale
    places = round_places(scene, np.array([size_px]) if size_px else radii_px)
    shown = _clear_circles(image, [rough(centre, radius_px) for _, centre, radius_px in _distinct(places)])
    clear = list(shown)
    clusters = [_cluster_around(ball, clear) for ball in clear]
    clusters = [
        cluster for cluster in clusters if any(is_painted(image, ball) for ball in cluster) or len(cluster) == 1
    ]
    if not clusters:
        return Found(Fit([], {}, []), [])
    balls = max(clusters, key=lambda cluster: _merit(image, cluster, clear))
    odd = [
        ball
        for ball in clear
        if 0.5 < ball.radius_px / balls[0].radius_px < 2 and -0.2 < min(_rough_gap(ball, other) for other in balls) < 1
    ]
    known_lens = focal_px is not None
    radius_px = float(np.median([ball.radius_px for ball in balls]))
    equal = [Ball(balls[0].lens, b.centre, radius_px * n) for b, n in zip(balls, nearness(balls).tolist(), strict=True)]
    plain = {
        index
        for index, ball in enumerate(balls)
        if shown[ball] > PLAIN_OUTLINE and abs(ball.radius_px / equal[index].radius_px - 1) < 0.01
    }
    balls = settled(image, equal, known_lens=known_lens)
    if not size_px:
        places = round_places(scene, np.array([np.median([ball.seen_radius_px for ball in balls])]))
    faint = _faint_neighbours(image, [centre for _, centre, _ in places[:30]], balls)
    faint = [ball for ball in faint if not any(_rivals(ball, other) for other in odd)]
    balls += faint
    for index, ball in enumerate(balls):
        if index not in plain:  # a rim of paint may have been taken for the outline
            balls[index] = snap(image, ball, balls[:index] + balls[index + 1 :])[0]
    fit = fit_together(image, sorted(balls, key=lambda ball: ball.centre[::-1]), known_lens=known_lens)
    return Found(fit, odd, len(faint))


def _distinct(places: list[tuple[float, Point, float]], most: int = 36) -> list[tuple[float, Point, float]]:
    kept: list[tuple[float, Point, float]] = []
    for place in places[:600]:
        votes, (x, y), radius = place
        if votes < 0.2 or len(kept) == most:
            break
        if not any(
            abs(x - at[0]) + abs(y - at[1]) < 0.45 * size and 0.75 < radius / size < 1.33 for _, at, size in kept
        ):
            kept.append(place)
    return kept


def _clear_circles(image: Image, rough: list[Ball]) -> dict[Ball, float]:
    """The circles whose outlines show, and how much, less those inside a sphere: a round patch of paint or a glint."""
    fits: list[tuple[Ball, float]] = []
    for start in rough:
        plain = [ball for ball, shown in fits if shown > PLAIN_OUTLINE]
        if any(_rivals(start, ball) and start.radius_px < 1.1 * ball.radius_px for ball in plain):
            continue
        ball, shown = snap(image, start)
        if FAINT_OUTLINE < shown < PLAIN_OUTLINE:
            ball, shown = max((ball, shown), snap(image, ball), key=lambda fit: fit[1])
        fits.append((ball, shown))
    fits = [(ball, shown) for ball, shown in fits if shown >= CLEAR_OUTLINE]
    circles = [ball for ball, _ in fits]
    merits = {ball: shown + 0.15 * _touches_its_like(ball, circles) for ball, shown in fits}
    clear: list[Ball] = []
    for ball in sorted(merits, key=lambda ball: -merits[ball]):
        rivals = [other for other in clear if _rivals(ball, other)]
        # A round patch of paint may show more clearly than the pale sphere that bears it.
        if all(_is_patch_on(other, ball) and merits[other] < merits[ball] + 0.3 for other in rivals):
            clear = [other for other in clear if other not in rivals] + [ball]
    # Spheres rest well inside a bowl's rim, but a streak of paint runs to a sphere's.
    rims = [big for big in clear if sum(_within(b, big, 0.85) and _touches_its_like(b, clear) for b in clear) > 1]
    clear = [ball for ball in clear if ball not in rims]
    patches = [ball for ball in clear if any(_within(ball, other) and is_painted(image, other) for other in clear)]
    return {ball: shown for ball, shown in fits if ball in clear and ball not in patches}


def _is_patch_on(patch: Ball, ball: Ball) -> bool:
    return _within(patch, ball) and patch.radius_px < 0.96 * ball.radius_px


def _rivals(a: Ball, b: Ball) -> bool:
    """Whether two circles overlap too far for both to be spheres."""
    nested = (_within(a, b) or _within(b, a)) and not 1 / 2.5 < a.radius_px / b.radius_px < 2.5
    return _rough_gap(a, b) < -0.3 and not nested


def _within(ball: Ball, other: Ball, radii: float = 1.15) -> bool:
    reach_px = math.dist(ball.centre, other.centre) + ball.seen_radius_px
    return ball is not other and reach_px < radii * other.seen_radius_px


def _rough_gap(a: Ball, b: Ball) -> float:
    return 2 * math.dist(a.centre, b.centre) / (a.seen_radius_px + b.seen_radius_px) - 2


def _equal(a: Ball, b: Ball) -> bool:
    return abs(math.log(a.radius_px / b.radius_px)) < EQUAL_WITHIN


def _touches_its_like(ball: Ball, others: list[Ball]) -> bool:
    return any(other is not ball and _equal(ball, other) and abs(_rough_gap(ball, other)) < 0.15 for other in others)


def _cluster_around(first: Ball, clear: list[Ball]) -> list[Ball]:
    cluster = [first]
    for member in cluster:
        for ball in clear:
            apart = all(_rough_gap(ball, other) > -0.3 for other in cluster)
            if apart and _equal(ball, member) and _rough_gap(ball, member) < 4:
                cluster.append(ball)
    return cluster


def is_painted(image: Image, ball: Ball) -> bool:
    """Whether a fair part of a circle is red, black or of any strong colour, as no bowl's floor or coin is."""
    across, down = (np.mgrid[-10:11, -10:11] / 11).astype(np.float32)
    colours = ball.sample(image, across, down)[np.hypot(across, down) < 0.93].astype(np.float32)
    brightest = colours.max(axis=1)
    painted = (colours[:, 2] > 2 * colours[:, 1]) | (brightest < 0.5 * np.percentile(brightest, 90)) | (brightest < 60)
    return bool(painted.mean() > 0.12)


def _merit(image: Image, cluster: list[Ball], clear: list[Ball]) -> tuple[bool, int, bool, float]:
    """Spheres in a bowl touch, are painted, and are larger than any pip. A bowl holds circles, and a sphere none."""
    holds_more = any(_within(other, ball) for ball in cluster for other in clear)
    touching = sum(_touches_its_like(ball, cluster) for ball in cluster)
    return not holds_more, touching, any(is_painted(image, ball) for ball in cluster), cluster[0].radius_px


def _faint_neighbours(image: Image, centres: list[Point], balls: list[Ball]) -> list[Ball]:
    """Look again at the known size, for spheres that hardly show: white on white, or black in shadow."""
    radius_px = float(np.median([ball.radius_px for ball in balls]))
    waiting = [Ball(balls[0].lens, centre, radius_px) for centre in centres]
    fitted = [
        snap(image, start, balls)
        for start in waiting
        if -0.25 < min(gap_radii(start, ball, balls) for ball in balls) < 4.5
    ]
    faint: list[Ball] = []
    for ball, shown in sorted(fitted, key=lambda fit: -fit[1]) * 2:  # twice, as one may touch only another faint one
        if shown > FAINT_OUTLINE:
            nearest = min(gap_radii(ball, other, balls) for other in balls + faint)
            if -0.08 < nearest < 0.1 or (nearest > 0 and shown > CLEAR_OUTLINE):
                faint.append(ball)
    return faint
