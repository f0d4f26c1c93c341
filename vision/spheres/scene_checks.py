"""Looks over the bowl before any paint is read: finds the spheres, and says what else is wrong."""

import statistics
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from vision.pixels import Array, Box, Image, Point
from vision.spheres.finding import Found, Scene, find_spheres, look_at
from vision.spheres.geometry import Ball
from vision.spheres.outlines import Fit, sharpness
from vision.spheres.surface import TO_LINEAR
from vision.spheres.values import BowlHints, EmptyBowl, Problem, Trouble

SMALLEST_FRAME_PX = 64
SMALLEST_RADIUS_PX = 22
LEAST_SHARPNESS = 0.1
STRONG_EDGE = 6.0  # grey levels a pixel of the reduced picture

MOVED = Problem(Trouble.MOVED, "The bowl has moved since it was calibrated. Put it back, or calibrate the bowl again.")
LIGHT = Problem(
    Trouble.LIGHT,
    "The light, or the bowl's colour, is too far from the calibrated one to trust the paint. "
    "Put it back, or calibrate the bowl again.",
)


@dataclass(frozen=True, eq=False)
class Survey:
    fit: Fit = field(default_factory=lambda: Fit([], {}, []))
    gain: Array = field(default_factory=lambda: np.ones(3))  # brings each linear channel to the calibrated light
    problems: tuple[Problem, ...] = ()


def survey(image: Image, hints: BowlHints, radius_px: float | None = None) -> Survey:
    """`radius_px` is the spheres' likely size; by default, that of the taught ones."""
    height, width = image.shape[:2]
    if min(height, width) < SMALLEST_FRAME_PX:
        return Survey()
    empty, scale = hints.empty, 1.0
    if empty is not None:
        scale = width / empty.frame_size[0]
        if abs(scale * empty.frame_size[1] / height - 1) > 0.01:  # another camera's picture: nothing carries over
            return survey(image, BowlHints())
    outline = tuple((x * scale, y * scale) for x, y in hints.outline_px or (empty.outline_px if empty else ()))
    notices: tuple[Problem, ...] = ()
    if empty is not None and _has_moved(image, empty, outline):
        notices, empty, outline = (MOVED,), None, ()
    scene, focal_px = look_at(image, outline), hints.focal_px and hints.focal_px * scale
    before = None if empty is None else _as_scene(empty, scene, width)
    if radius_px is None and hints.taught:
        radius_px = statistics.median_low(sphere.radius_px for sphere in hints.taught) * scale
    if radius_px:  # a quick look at one size will do, unless anything at all is amiss
        found = find_spheres(image, scene, focal_px, radius_px)
        balls, quick = found.fit.balls, _judged(image, scene, before, found, bool(outline))
        counted = balls and hints.count in (None, len(balls))
        if counted and not found.faint and not quick.problems and abs(balls[0].radius_px / radius_px - 1) < 0.04:
            return replace(quick, problems=notices)
    thorough = _judged(image, scene, before, find_spheres(image, scene, focal_px), bool(outline))
    return replace(thorough, problems=(*notices, *thorough.problems))


def _judged(image: Image, scene: Scene, before: Image | None, found: Found, outlined: bool) -> Survey:
    balls, gain, problems = found.fit.balls, np.ones(3), []
    if before is not None:
        gain = _gain(scene, before, balls)
        if gain.max() / gain.min() > 2 or not 1 / 3 < np.median(gain) < 8:
            problems.append(LIGHT)
    if found.odd:
        message = "The spheres are not all one size. Use equal ones, since they must meet at their widest."
        problems.append(Problem(Trouble.UNEQUAL, message, _box_of(found.odd[0])))
    elif box := _foreign_thing(scene, before, balls, whole_bowl=outlined and before is not None):
        message = "Something that is not a sphere, such as a die, lies in the bowl. Take it out."
        problems.append(Problem(Trouble.FOREIGN, message, box))
    if balls and balls[0].radius_px < SMALLEST_RADIUS_PX:
        message = f"The spheres are only {2 * balls[0].radius_px:.0f} pixels wide. Bring the camera closer."
        problems.append(Problem(Trouble.BLURRED, message))
    elif balls and all(sharpness(image, ball) < LEAST_SHARPNESS for ball in balls):
        problems.append(Problem(Trouble.BLURRED, "The spheres are blurred. Let them stop, or check the focus."))
    return Survey(found.fit, gain, tuple(problems))


def _box_of(ball: Ball) -> Box:
    reach = round(ball.seen_radius_px)
    return round(ball.centre[0]) - reach, round(ball.centre[1]) - reach, 2 * reach, 2 * reach


def _as_scene(empty: EmptyBowl, scene: Scene, frame_width: int) -> Image:
    """The empty bowl's picture, laid over the scene's."""
    scale = empty.picture.shape[1] / frame_width
    x, y = (scene.to_frame(np.zeros(2)) + 0.5) * scale - 0.5
    to_empty = np.array([[scale / scene.scale, 0, x], [0, scale / scene.scale, y]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(empty.picture, to_empty, scene.inside.shape[::-1], None, flags, cv2.BORDER_REPLICATE)


def _near(scene: Scene, balls: list[Ball], radii: float) -> Array:
    mask = np.zeros_like(scene.inside)
    turns = np.linspace(0, 2 * np.pi, 32)
    for ball in balls:
        outline = np.stack(ball.pixels(radii * np.cos(turns), radii * np.sin(turns)), axis=1)
        cv2.fillConvexPoly(mask, np.round(scene.from_frame(outline)).astype(np.int32), 1)
    return mask > 0


def _gain(scene: Scene, before: Image, balls: list[Ball]) -> Array:
    """Compare the bowl's floor, beyond the spheres' shadows, with how it was."""
    floor = (scene.inside > 0) & ~_near(scene, balls, 2.0)
    around = floor & _near(scene, balls, 4.0)
    use = (around if around[::6, ::6].sum() > 50 else floor)[::6, ::6]
    if not use.any():
        return np.ones(3)
    then, now = TO_LINEAR[before[::6, ::6][use]], TO_LINEAR[scene.picture[::6, ::6][use]]
    return np.asarray(np.median((then + 0.003) / (now + 0.003), axis=0))


def _slopes(picture: Image) -> Array:
    grey = cv2.GaussianBlur(cv2.transform(picture.astype(np.float32), np.full((1, 3), 1 / 3)), (0, 0), 1.2)
    return np.dstack([cv2.Sobel(grey, -1, 1, 0), cv2.Sobel(grey, -1, 0, 1)]) / 8


def _has_moved(image: Image, empty: EmptyBowl, outline: tuple[Point, ...]) -> bool:
    """Whether the rim's edges are no longer where they were. A bowl that fills the view may move unnoticed."""
    size = 240, max(1, round(240 * image.shape[0] / image.shape[1]))
    doubled = (cv2.resize(picture, (2 * size[0], 2 * size[1])) for picture in (empty.picture, image))
    then, now = (_slopes(cv2.resize(picture, size, interpolation=cv2.INTER_AREA)) for picture in doubled)
    rim = then[..., 0] ** 2 + then[..., 1] ** 2 > 9
    if outline:
        band = np.zeros(rim.shape, np.uint8)
        cv2.polylines(band, [np.round(np.array(outline) * 240 / image.shape[1]).astype(np.int32)], True, 1, 9)
        rim &= band > 0
    if rim.sum() < 60:
        return False
    alike = np.sum(then[rim] * now[rim]) / (np.linalg.norm(then[rim]) * np.linalg.norm(now[rim]) + 1e-6)
    return bool(alike < 0.5)


def _foreign_thing(scene: Scene, before: Image | None, balls: list[Ball], whole_bowl: bool) -> Box | None:
    """A clump of sharp edges that no sphere, shadow or mark on the bowl explains. Dice slide down to the spheres."""
    radius = balls[0].seen_radius_px * scene.scale if balls else min(scene.inside.shape) / 14
    columns, rows = scene.points.T
    stray = (scene.steepness > STRONG_EDGE) & ~_near(scene, balls, 1.07 + 2 / radius)[rows, columns]
    if balls:
        stray[stray] = ~_are_shadows(scene, scene.points[stray], scene.slopes[stray], balls)
    if before is not None and stray.sum() > 1.5 * radius:
        marks = cv2.Canny(cv2.GaussianBlur(before, (5, 5), 0.9), 16, 24, L2gradient=True)
        stray &= cv2.dilate(marks, np.ones((7, 7), np.uint8))[rows, columns] == 0
    if stray.sum() <= 1.5 * radius:
        return None
    edges = np.zeros(scene.inside.shape, bool)
    edges[rows[stray], columns[stray]] = True
    reach = max(3, round(radius / 2.5))
    _, clumps, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(edges.astype(np.uint8), np.ones((reach, reach))))
    lengths = np.bincount(clumps[edges], minlength=len(boxes))
    beside = np.bincount(clumps[edges & _near(scene, balls, 2.2)], minlength=len(boxes))
    for length, near, (left, top, width, height, _) in zip(lengths, beside, boxes, strict=True):
        placed = whole_bowl or near > 0.3 * length or (not balls and before is not None)
        if placed and length > 1.5 * radius and min(width, height) > 0.8 * radius and length > 0.6 * (width + height):
            if before is None and max(width, height) > 6 * radius:  # the rim of a bowl that was not calibrated
                continue
            x, y = scene.to_frame(np.array([left, top]))
            return round(x), round(y), round(width / scene.scale), round(height / scene.scale)
    return None


def _are_shadows(scene: Scene, points: Array, slopes: Array, balls: list[Ball]) -> Array:
    """At which points of an edge the floor grows lighter away from a sphere and keeps its hue."""
    lighter = slopes / np.linalg.norm(slopes, axis=1, keepdims=True)
    away = points[:, None] - scene.from_frame(np.array([ball.centre for ball in balls]))
    distance = np.linalg.norm(away, axis=2)
    outward = (np.einsum("pbk,pk->pb", away, lighter) > 0.3 * distance) & (
        distance < 2.6 * balls[0].radius_px * scene.scale
    )
    limit = np.array(scene.inside.shape[::-1]) - 1
    dark, light = (
        scene.picture[tuple(np.clip(np.round(points + side * lighter), 0, limit).astype(int).T[::-1])] + 8.0
        for side in (-3, 3)
    )
    ratio = dark / light
    return np.asarray(outward.any(axis=1) & (np.ptp(ratio, axis=1) < 0.12) & (ratio.min(axis=1) > 0.35))
