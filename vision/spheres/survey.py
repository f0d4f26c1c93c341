"""Looks over the bowl: finds the spheres, places them and labels their paint, and says what else is wrong."""

import math
import statistics
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from vision.pixels import Array, Box, Image
from vision.spheres.finding.backdrop import Backdrop, radius_of
from vision.spheres.finding.sightings import Sighting, look_for
from vision.spheres.finding.sorting import Expectation, sort_out
from vision.spheres.networks import SphereNetworks
from vision.spheres.paint.labelling import Paints, read_paints
from vision.spheres.placing.cluster import HAND_HELD, HUNG, MEASURED, Cluster, Mounting, fit_cluster
from vision.spheres.placing.geometry import Ball, Lens, box_around
from vision.spheres.placing.outlines import EQUAL_WITHIN, VAGUE, clearest, of_size, sharpness, trace, usual_radius_px
from vision.spheres.values import MAX_SPHERES, BowlHints, Problem, Trouble

USUAL_HEIGHT = 24.0  # in sphere radii, of a camera that frames a bowl, whatever the lens
SMALLEST_FRAME_PX = 64
SMALLEST_RADIUS_PX = 22
SHARPEST_RADIUS_PX = 70  # the networks learned from no finer pictures than this
LEAST_SHARPNESS = 0.11
NUDGE = 0.09  # of the bowl's radius: a shift that is not worth a word

MOVED = Problem(Trouble.MOVED, "The bowl has moved since it was calibrated. Put it back, or calibrate the bowl again.")
LIGHT = Problem(
    Trouble.LIGHT,
    "The light, or the bowl's colour, is too far from the calibrated one to trust the paint. "
    "Put it back, or calibrate the bowl again.",
)


@dataclass(frozen=True, eq=False)
class Survey:
    cluster: Cluster = field(default_factory=lambda: Cluster([], {}, []))
    paints: list[Paints] = field(default_factory=list)
    gain: Array = field(default_factory=lambda: np.ones(3))  # brings each linear channel to the calibrated light
    problems: tuple[Problem, ...] = ()
    under_rig: bool = False  # whether the calibrated camera took it, so that sizes and colours can be compared


def survey(networks: SphereNetworks, image: Image, hints: BowlHints) -> Survey:
    height, width = image.shape[:2]
    if min(height, width) < SMALLEST_FRAME_PX:
        return Survey()
    scale = width / hints.empty.frame_size[0] if hints.empty else 1.0
    if hints.empty and abs(scale * hints.empty.frame_size[1] / height - 1) > 0.01:
        return survey(networks, image, BowlHints(count=hints.count))  # another camera's picture: nothing carries over
    expected, problems = _expectation(image, hints, scale)
    focal_px = hints.focal_px and hints.focal_px * scale

    def second_opinion(sighting: Sighting) -> float:
        outline = clearest(networks.outliner, image, _rough_balls(image, [sighting], focal_px)[0])
        by_paint = read_paints(networks.labeller, image, outline.ball, np.ones(3)).sphere_odds
        return min(by_paint, 3) + float(np.clip(6 * math.log(VAGUE / outline.vagueness), -9, 1))

    spheres, stray = sort_out(*look_for(networks.finder, image, _search_box(image, expected)), expected, second_opinion)
    if stray:
        message = "Something that is not a sphere, such as a die, lies in the bowl. Take it out."
        problems.append(Problem(Trouble.FOREIGN, message, box_around(stray.centre, 1.2 * stray.radius_px)))
    if not spheres:
        return Survey(problems=tuple(problems))
    balls = _rough_balls(image, spheres[: MAX_SPHERES + 1], focal_px)
    picture, gain = _softened(image, balls), np.ones(3)
    under_rig = expected.backdrop is not None or expected.outline_px is not None
    cluster = _placed(networks, picture, balls, (MEASURED if focal_px else HUNG) if under_rig else HAND_HELD)
    balls = cluster.balls
    if expected.backdrop:
        gain = expected.backdrop.gain(np.array([ball.centre for ball in balls]), balls[0].seen_radius_px)
    paints = [
        read_paints(networks.labeller, picture, ball, gain, cluster.contacts_of(at)) for at, ball in enumerate(balls)
    ]
    return Survey(cluster, paints, gain, (*problems, *_faults(image, cluster, gain)), under_rig)


def _expectation(image: Image, hints: BowlHints, scale: float) -> tuple[Expectation, list[Problem]]:
    """`scale` is this frame's size against the calibrated one."""
    sizes_px = [sphere.radius_px * scale for sphere in hints.taught if sphere.radius_px and hints.empty]
    backdrop = Backdrop(hints.empty, image) if hints.empty else None
    expected = Expectation(None, backdrop, statistics.median_low(sizes_px) if sizes_px else None, hints.count)
    outline_px = scale * np.array(hints.outline_px or (hints.empty.outline_px if hints.empty else ()), np.float32)
    if len(outline_px) < 3:
        return expected, []
    if backdrop is None:
        return replace(expected, outline_px=outline_px), []
    backdrop = backdrop.followed(outline_px)
    if backdrop is None:
        return replace(expected, backdrop=None), [MOVED]
    expected = replace(expected, outline_px=outline_px + np.array(backdrop.shift_px, np.float32), backdrop=backdrop)
    return expected, [MOVED] * (math.hypot(*backdrop.shift_px) > NUDGE * radius_of(outline_px))


def _search_box(image: Image, expected: Expectation) -> Box:
    height, width = image.shape[:2]
    if expected.outline_px is None:
        return 0, 0, width, height
    corners = np.array([expected.outline_px.min(axis=0), expected.outline_px.max(axis=0)])
    (left, top), (right, bottom) = np.clip(corners, 0, (width, height)).astype(int).tolist()
    return left, top, max(right - left, 1), max(bottom - top, 1)


def _rough_balls(image: Image, spheres: list[Sighting], focal_px: float | None) -> list[Ball]:
    height, width = image.shape[:2]
    usual_px = max(USUAL_HEIGHT * statistics.median(one.radius_px for one in spheres), 0.4 * max(height, width))
    lens = Lens(((width - 1) / 2, (height - 1) / 2), focal_px or usual_px)
    balls = [Ball(lens, one.centre, one.radius_px) for one in spheres]
    return [replace(ball, radius_px=ball.radius_px**2 / ball.seen_radius_px) for ball in balls]


def _softened(image: Image, balls: list[Ball]) -> Image:
    """The networks sample large spheres sparsely, and would see their grain as detail."""
    fineness = balls[0].radius_px / SHARPEST_RADIUS_PX
    if fineness < 1.3:
        return image
    centres, reach_px = np.array([ball.centre for ball in balls]), 2 * max(ball.seen_radius_px for ball in balls)
    left, top = np.maximum(centres.min(axis=0) - reach_px, 0).astype(int)
    right, bottom = (centres.max(axis=0) + reach_px).astype(int)
    image, part = image.copy(), np.s_[top:bottom, left:right]
    image[part] = cv2.GaussianBlur(image[part], (0, 0), 0.45 * math.sqrt(fineness**2 - 1))
    return image


def _placed(networks: SphereNetworks, image: Image, rough: list[Ball], mounting: Mounting) -> Cluster:
    outlines = [clearest(networks.outliner, image, ball) for ball in rough]
    usual_px = usual_radius_px(outlines)
    for index, outline in enumerate(outlines):
        if outline.vagueness > VAGUE or abs(outline.ball.radius_px / usual_px - 1) > EQUAL_WITHIN:
            outlines[index] = of_size(networks.outliner, image, replace(rough[index], radius_px=usual_px)) or outline
    outlines = [one for one in outlines if not any(other.displaces(one) for other in outlines)]
    # The outliner is at its best from where equal spheres that touch must lie.
    closer = fit_cluster(outlines, mounting).balls
    traced = [trace(networks.outliner, image, ball) for ball in closer]
    outlines = [replace(new, ball=old.ball) for new, old in zip(traced, outlines, strict=True)]
    return fit_cluster(outlines, mounting)


def _faults(image: Image, cluster: Cluster, gain: Array) -> list[Problem]:
    balls, problems = cluster.balls, []
    if gain.max() / gain.min() > 2 or not 1 / 3 < np.median(gain) < 8:
        problems.append(LIGHT)
    if cluster.odd:
        message = "The spheres are not all one size. Use equal ones, since they must meet at their widest."
        odd = balls[cluster.odd[0]]
        problems.append(Problem(Trouble.UNEQUAL, message, box_around(odd.centre, odd.seen_radius_px)))
    if balls[0].radius_px < SMALLEST_RADIUS_PX:
        message = f"The spheres are only {2 * balls[0].radius_px:.0f} pixels wide. Bring the camera closer."
        problems.append(Problem(Trouble.BLURRED, message))
    elif all(sharpness(image, ball) < LEAST_SHARPNESS for ball in balls):
        problems.append(Problem(Trouble.BLURRED, "The spheres are blurred. Let them stop, or check the focus."))
    return problems
