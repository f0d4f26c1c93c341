"""Finds the cluster of equal spheres in a frame. Only edges are used, so no colour is assumed of bowl or base."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.pixels import Array, Image, Point
from vision.spheres.geometry import USUAL_HEIGHT_RADII, Ball, Lens, gap_radii
from vision.spheres.outlines import Fit, fit_together, snap

WORKING_PX = 560  # the long side of the picture that is searched
SMALLEST_RADIUS_PX = 9  # in that picture
CLEAR_OUTLINE = 0.5  # the share of an outline that must show for a circle to count alone
FAINT_OUTLINE = 0.3  # and for one of the same size that touches it
EQUAL_WITHIN = 0.045


@dataclass(frozen=True, eq=False)
class Scene:
    """The part of a frame that may hold spheres, reduced, with its edges."""

    picture: Image
    corner_px: Point
    scale: float
    inside: Array  # uint8 mask of the bowl
    edges: Array  # uint8 mask, a pixel thin
    slope: Array  # x and y, of the channel that changes most, in grey levels a pixel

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
    slope = np.zeros((rows, columns, 2), np.float32)
    where = np.nonzero(edges)
    by_channel = np.stack([across[where], down[where]], axis=2).astype(np.float32) / 8
    slope[where] = by_channel[np.arange(len(by_channel)), (by_channel**2).sum(axis=2).argmax(axis=1)]
    return Scene(picture, (float(left), float(top)), 1 / step, inside, edges, slope)


def round_places(scene: Scene, radii_px: Array) -> list[tuple[float, Point, float]]:
    """Votes, centre and radius in the frame, best first. Each edge votes for the two centres that it could have."""
    rows, columns = np.nonzero(scene.edges)
    slope = scene.slope[rows, columns]
    steepness = np.linalg.norm(slope, axis=1)
    keep = np.argsort(-steepness)[:20000]
    points = np.stack([columns, rows], axis=1)[keep].astype(np.float32)
    normals = slope[keep] / np.maximum(steepness[keep], 1e-3)[:, None]
    weight = np.tile(steepness[keep] / (steepness[keep] + 1), 2)
    points, normals = np.concatenate([points, points]), np.concatenate([normals, -normals])
    places = []
    for radius in radii_px * scene.scale:
        cell = max(1.0, radius / 12)
        shape = int(scene.edges.shape[0] / cell) + 3, int(scene.edges.shape[1] / cell) + 3
        x, y = ((points + np.float32(radius) * normals) / np.float32(cell) + 1.5).astype(np.int32).T
        cells = np.clip(y, 0, shape[0] - 1) * shape[1] + np.clip(x, 0, shape[1] - 1)
        votes = np.bincount(cells, weight, shape[0] * shape[1]).reshape(shape).astype(np.float32)[1:-1, 1:-1]
        votes = cv2.GaussianBlur(votes, (5, 5), 1.0) / np.float32(radius)  # a whole circle gives about 0.7
        for row, column in np.argwhere((votes > 0.14) & (votes >= cv2.dilate(votes, np.ones((7, 7), np.uint8)))):
            x_px, y_px = scene.to_frame(np.array([column, row]) * cell)
            places.append((float(votes[row, column]), (float(x_px), float(y_px)), float(radius / scene.scale)))
    return sorted(places, reverse=True)


@dataclass(frozen=True)
class Found:
    fit: Fit  # of equal spheres near each other
    odd: list[Ball]  # beside them, but of another size


def find_spheres(image: Image, scene: Scene, focal_px: float | None = None) -> Found:
    axis_px = ((image.shape[1] - 1) / 2, (image.shape[0] - 1) / 2)

    def rough(centre: Point, radius_px: float) -> Ball:
        lens = Lens(axis_px, focal_px or max(USUAL_HEIGHT_RADII * radius_px, 0.4 * max(image.shape)))
        return Ball(lens, centre, radius_px**2 / Ball(lens, centre, radius_px).seen_radius_px)

    largest = min(scene.edges.shape) / 3.5
    radii_px = np.exp(np.arange(np.log(SMALLEST_RADIUS_PX), np.log(max(largest, 1)), 0.07)) / scene.scale
    places = round_places(scene, radii_px)
    clear = _clear_circles(image, [rough(centre, radius_px) for _, centre, radius_px in _distinct(places)])
    clusters = [_cluster_around(ball, clear) for ball in clear]
    clusters = [
        cluster for cluster in clusters if any(is_painted(image, ball) for ball in cluster) or len(cluster) == 1
    ]
    if not clusters:
        return Found(Fit([], {}, []), [])
    balls = max(clusters, key=lambda cluster: _merit(image, cluster, clear))
    known_lens = focal_px is not None
    radius_px = float(np.median([ball.radius_px for ball in balls]))
    balls = [Ball(balls[0].lens, ball.centre, radius_px) for ball in balls]
    balls = fit_together(image, balls, known_lens=known_lens).balls
    balls += _faint_neighbours(image, scene, balls)
    for index, ball in enumerate(balls):  # a rim of paint may have been taken for the outline
        balls[index] = snap(image, ball, balls[:index] + balls[index + 1 :])[0]
    fit = fit_together(image, sorted(balls, key=lambda ball: ball.centre[::-1]), known_lens=known_lens)
    odd = [
        ball
        for ball in clear
        if 0.5 < ball.radius_px / balls[0].radius_px < 2 and -0.2 < min(_rough_gap(ball, other) for other in balls) < 1
    ]
    return Found(fit, odd)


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


def _clear_circles(image: Image, rough: list[Ball]) -> list[Ball]:
    """The circles whose outlines show, less those inside a sphere: a round patch of paint or a glint."""
    fits: list[tuple[Ball, float]] = []
    for start in rough:
        if any(shown > 0.7 and _rivals(start, ball) and start.radius_px < 1.1 * ball.radius_px for ball, shown in fits):
            continue
        ball, shown = snap(image, start)
        if FAINT_OUTLINE < shown < 0.7:
            ball, shown = max((ball, shown), snap(image, ball), key=lambda fit: fit[1])
        fits.append((ball, shown))
    fits = [(ball, shown) for ball, shown in fits if shown >= CLEAR_OUTLINE]
    circles = [ball for ball, _ in fits]
    clear: list[Ball] = []
    # Of two circles on one sphere, the smaller may be a patch of paint, so size counts beside clearness.
    fits.sort(key=lambda fit: (_touches_its_like(fit[0], circles), fit[1] + np.log(fit[0].radius_px)), reverse=True)
    for ball, _ in fits:
        if not any(_rivals(ball, other) for other in clear):
            clear.append(ball)
    rims = [big for big in clear if sum(_within(b, big) and _touches_its_like(b, clear) for b in clear) > 1]
    clear = [ball for ball in clear if ball not in rims]
    return [ball for ball in clear if not any(_within(ball, other) and is_painted(image, other) for other in clear)]


def _rivals(a: Ball, b: Ball) -> bool:
    """Whether two circles overlap too far for both to be spheres."""
    nested = (_within(a, b) or _within(b, a)) and not 1 / 2.5 < a.radius_px / b.radius_px < 2.5
    return _rough_gap(a, b) < -0.3 and not nested


def _within(ball: Ball, other: Ball) -> bool:
    apart_px = float(np.hypot(*np.subtract(ball.centre, other.centre)))
    return ball is not other and apart_px + ball.seen_radius_px < 1.15 * other.seen_radius_px


def _rough_gap(a: Ball, b: Ball) -> float:
    return 2 * float(np.hypot(*np.subtract(a.centre, b.centre))) / (a.seen_radius_px + b.seen_radius_px) - 2


def _equal(a: Ball, b: Ball) -> bool:
    return abs(np.log(a.radius_px / b.radius_px)) < EQUAL_WITHIN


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


def _faint_neighbours(image: Image, scene: Scene, balls: list[Ball]) -> list[Ball]:
    """Look again at the known size, for spheres that hardly show: white on white, or black in shadow."""
    radius_px = float(np.median([ball.radius_px for ball in balls]))
    seen_px = np.array([np.median([ball.seen_radius_px for ball in balls])])
    waiting = [Ball(balls[0].lens, centre, radius_px) for _, centre, _ in round_places(scene, seen_px)[:30]]
    fitted = [
        snap(image, start, balls) for start in waiting if -0.25 < min(gap_radii(start, ball) for ball in balls) < 4.5
    ]
    faint: list[Ball] = []
    for ball, shown in sorted(fitted, key=lambda fit: -fit[1]) * 2:  # twice, as one may touch only another faint one
        if shown > FAINT_OUTLINE and _equal(ball, Ball(ball.lens, ball.centre, radius_px)):
            nearest = min(gap_radii(ball, other) for other in balls + faint)
            if -0.08 < nearest < 0.1 or (nearest > 0 and shown > CLEAR_OUTLINE):
                faint.append(ball)
    return faint
