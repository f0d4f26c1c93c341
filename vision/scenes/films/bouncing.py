"""Dice that bounce off the tray's walls and off each other. Each is a disc that slows, and tumbles while fast."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from vision.dice.values import FACES
from vision.pixels import Array, Point
from vision.scenes.dice.tray import DrawnDie

RADIUS_MM = 11.5
SLOWING_MM_S2 = 900.0
TUMBLING_MM_S = 170.0  # below this a die slides on the face that it shows
SPRING = 0.6  # of the speed, kept in a bounce
TURN_DEG_MM = 3.0
STEPS_A_FRAME = 8

AnyDie = TypeVar("AnyDie", bound=DrawnDie)


def bounce(
    lying: Sequence[AnyDie],
    thrown: Sequence[AnyDie],
    start_mm: Point,
    walls_mm: Point,
    fps: float,
    rng: np.random.Generator,
    vigour: float = 1.0,
    slowing_mm_s2: float = SLOWING_MM_S2,
    tumbling_mm_s: float = TUMBLING_MM_S,
    grip: float = 1.0,
) -> list[list[AnyDie]]:
    """Every frame's dice, the lying before the thrown, until all have stopped.

    The thrown dice leave `start_mm` side by side. Each would stop at its own place if it met nothing and `vigour` were
    1, and does stop on its own face. A lying die that is hit hard enough turns to another. It starts flat on the
    floor, so it slows `grip` times as fast, and needs that much more speed to tumble. The walls are `walls_mm` from the
    middle, and let dice in.
    """
    dice = [*lying, *thrown]
    places = np.array([(die.x_mm, die.y_mm) for die in dice], float)
    aims = places.copy()
    for number in range(len(thrown)):
        offset = np.array([number // 3, (number + 1) % 3 - 1]) * 2.1 * RADIUS_MM
        places[len(lying) + number] = start_mm + offset
    ways = aims - places
    speeds = vigour * ways * np.sqrt(2 * slowing_mm_s2 / np.maximum(np.linalg.norm(ways, axis=1, keepdims=True), 1e-9))
    frames, grips = [], np.array([grip] * len(lying) + [1.0] * len(thrown))
    while speeds.any():
        earlier = places.copy()
        for _ in range(STEPS_A_FRAME):
            _step(places, speeds, np.array(walls_mm) - RADIUS_MM, 1 / fps / STEPS_A_FRAME, slowing_mm_s2 * grips)
        frame = []
        for index, (x_mm, y_mm) in enumerate(places.tolist()):
            die, went_mm = dice[index], float(np.linalg.norm(places[index] - earlier[index]))
            die = dice[index] = replace(die, x_mm=x_mm, y_mm=y_mm, yaw_deg=die.yaw_deg + TURN_DEG_MM * went_mm)
            if np.linalg.norm(speeds[index]) > tumbling_mm_s * grips[index]:
                value = int(rng.choice(FACES[die.kind]))
                dice[index] = replace(die, value=value) if index < len(lying) else die
                die = replace(die, value=value, tilt_deg=rng.uniform(18, 40), tilt_towards_deg=rng.uniform(0, 360))
            frame.append(die)
        frames.append(frame)
    return frames


def _step(places: Array, speeds: Array, reach_mm: Array, step_s: float, slowing_mm_s2: Array) -> None:
    places += speeds * step_s
    speeds[(np.abs(places) > reach_mm) & (places * speeds > 0)] *= -SPRING
    distances_mm = np.linalg.norm(places[:, None] - places, axis=2)
    for one, other in np.argwhere(np.triu((distances_mm > 0) & (distances_mm < 2 * RADIUS_MM))):
        apart, distance_mm = places[other] - places[one], distances_mm[one, other]
        if (closing := (speeds[one] - speeds[other]) @ apart / distance_mm) > 0:
            push = (1 + SPRING) / 2 * closing * apart / distance_mm
            speeds[one] -= push
            speeds[other] += push
    pace = np.linalg.norm(speeds, axis=1, keepdims=True)
    speeds *= np.maximum(pace - slowing_mm_s2[:, None] * step_s, 0) / np.maximum(pace, 1e-9)
