"""The stage of a film of random play: a hand that moves smoothly, dice that it may hold, a camera and a lamp."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from vision.pixels import Array, Point
from vision.scenes.common.hands import Hand
from vision.scenes.dice.tray import DrawnDie

CUP_AHEAD_MM = 75.0  # of the palm
SKINS = ((236, 188, 160), (214, 164, 134), (190, 140, 100), (140, 95, 66), (92, 58, 44))


@dataclass(frozen=True)
class Piece(DrawnDie):
    """A die with its story. It gets a new `serial` each time that it is thrown, brought in or turned over."""

    serial: int = 0
    thrown: bool = False


@dataclass(frozen=True)
class Instant:
    dice: tuple[Piece, ...]  # on the floor, or rolling
    held: tuple[Piece, ...]
    hand: Hand | None
    cup_mm: tuple[float, float, float] | None  # its middle and its radius
    view: tuple[float, float, float, float]  # the camera's x and y in mm, its turn in radians, and its log zoom
    light: float
    blur_px: float  # in a picture 320 pixels wide
    shadow_mm: float | None  # where a passer-by's shadow falls, from left to right


def eased(steps: int) -> list[float]:
    return [(1 - math.cos(math.pi * (step + 1) / steps)) / 2 for step in range(steps)]


class Stage:
    """`move` plans the hand's way, and `tick` and `wait` let time pass, so that dice can roll while it moves."""

    def __init__(self, rng: Generator, fps: float, width_mm: float) -> None:
        self.rng, self.fps = rng, fps
        self.walls_mm = np.array([0.5, 0.28]) * width_mm * rng.uniform(0.72, 0.98)
        self.hand_scale = rng.uniform(0.95, 1.55)  # it is nearer to the lens than the floor is
        self.instants: list[Instant | None] = []  # None for a frame that was lost
        self.dice: list[Piece] = []
        self.held: dict[Piece, Array] = {}  # each with its place from the palm
        self.view, self.light, self.blur_px = np.zeros(4), 1.0, 0.0
        self.shadow_mm: float | None = None
        self._pace_mm_s = rng.uniform(500, 1300)
        self.cup_radius_mm = 0.0
        self.standing_cup: Point | None = None  # one that the hand has let go of
        self._view_mm = np.array([0.5, 0.28]) * width_mm
        heading_deg = 90 * rng.integers(4) + rng.uniform(-25, 25)
        self.ahead = np.array([math.cos(math.radians(heading_deg)), math.sin(math.radians(heading_deg))])
        red, green, blue = rng.integers(20, 240, 3).tolist()
        x_mm, y_mm = self.outside(290).tolist()
        skin, bare_mm = SKINS[rng.integers(len(SKINS))], rng.uniform(70, 300)
        self.hand = Hand(x_mm, y_mm, heading_deg, skin, (red, green, blue), 0.6, 0.3, bare_mm)
        self._way: deque[Hand] = deque()

    @property
    def palm(self) -> Array:
        return np.array([self.hand.x_mm, self.hand.y_mm])

    def frames(self, low_s: float, high_s: float) -> int:
        return max(1, round(self.rng.uniform(low_s, high_s) * self.fps))

    def outside(self, by_mm: float) -> Array:
        """A place beyond the picture's edge, on the player's side."""
        return np.asarray(-self.ahead * (np.min(self._view_mm / (np.abs(self.ahead) + 1e-6)) + by_mm))

    def fingertips(self, spread: float) -> Array:
        """From the palm to a die that lies more or less under them."""
        reach_mm = self.hand_scale * (60 + 61 * spread) + self.rng.uniform(-48, 8)
        aside = np.array([self.ahead[1], -self.ahead[0]]) * self.rng.uniform(-10, 35)  # towards the thumb
        return np.asarray(self.ahead * reach_mm + aside + self.rng.normal(0, 4, 2))

    def vacancy(self, near: Array | None = None, within_mm: float = 0.0, others: Sequence[Piece] = ()) -> Array:
        """A place clear of every die."""
        reach = self.walls_mm - 14
        spots = self.rng.uniform(-reach, reach, (60, 2))
        if near is not None:
            spots = np.clip(near + self.rng.uniform(-within_mm, within_mm, (60, 2)), -reach, reach)
        taken = np.array([(1e6, 1e6), *((die.x_mm, die.y_mm) for die in (*self.dice, *others))])
        room_mm = np.linalg.norm(spots[:, None] - taken, axis=2).min(axis=1)
        return np.asarray(spots[np.argmax(np.minimum(room_mm, 22))])

    def move(self, palm: Array | None = None, frames: int = 0, **pose: float) -> None:
        """After the moves that are planned already. With no place, the hand stays, and trembles a little."""
        start = self._way[-1] if self._way else self.hand
        here = np.array([start.x_mm, start.y_mm])
        x_mm, y_mm = (here + self.rng.normal(0, self.rng.choice([0.0, 1.5]), 2) if palm is None else palm).tolist()
        seconds = 0.15 + math.dist(here, (x_mm, y_mm)) / self._pace_mm_s
        goal = {"x_mm": x_mm, "y_mm": y_mm, **pose}
        for share in eased(frames or self.frames(0.8 * seconds, 1.5 * seconds)):
            now: dict[str, Any] = {name: (1 - share) * getattr(start, name) + share * end for name, end in goal.items()}
            self._way.append(replace(start, **now))

    def tick(self) -> None:
        if self._way:
            self.hand = self._way.popleft()
        in_view = (self.palm - self.outside(0)) @ self.ahead > -150 * self.hand_scale - 20
        held = tuple(placed(die, self.palm + offset) for die, offset in self.held.items())
        x_mm, y_mm = self.standing_cup or (self.palm + CUP_AHEAD_MM * self.ahead).tolist()
        cup = (x_mm, y_mm, self.cup_radius_mm) if self.cup_radius_mm else None
        x, y, turn, zoom = self.view.tolist()
        look = (x, y, turn, zoom), self.light, self.blur_px, self.shadow_mm
        self.instants.append(Instant(tuple(self.dice), held, self.hand if in_view else None, cup, *look))

    def wait(self, frames: int = 0) -> None:
        """For the hand's moves to end, and then for this many frames."""
        for _ in range(len(self._way) + frames):
            self.tick()

    def take(self, die: Piece) -> None:
        self.dice.remove(die)
        self.held[die] = place_of(die) - self.palm

    def let_go(self) -> None:
        self.dice += [placed(die, self.palm + offset) for die, offset in self.held.items()]
        self.held.clear()

    def withdraw(self, right_away: bool = True) -> None:
        by_mm = 290 if right_away else self.rng.uniform(30, 170)
        self.move(self.outside(by_mm) + self.rng.normal(0, 15, 2), spread=self.rng.uniform(0.3, 0.9), bend=0)


def place_of(die: DrawnDie) -> Array:
    return np.array([die.x_mm, die.y_mm])


def placed(die: Piece, place_mm: Array, **pose: Any) -> Piece:
    return replace(die, x_mm=float(place_mm[0]), y_mm=float(place_mm[1]), **pose)
