"""Drawn frame sequences: throws, slides, hands, jolts and bad light, one shot a frame, with the truth about each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from vision.dice.values import FACES
from vision.pixels import Image, Point
from vision.scenes.common.hands import Hand
from vision.scenes.dice.tray import DrawnDie, Scene, Tray
from vision.scenes.films.bouncing import bounce

FINGERTIP_MM = 146.0  # from the palm to the middle of a die that the longest finger touches
PALM_MM, PINCH_MM = 20.0, 72.0
HAND_SCALE = 1.15  # as the tray draws it


@dataclass(frozen=True)
class Shot:
    dice: tuple[DrawnDie, ...] = ()
    hand: Hand | None = None
    shift_px: Point = (0.0, 0.0)  # of the whole picture
    light: tuple[float, float, float] = (1.0, 1.0, 1.0)  # on red, green and blue
    flicker_phase: float | None = None  # of the bands that mains light makes on a rolling shutter
    blur_px: float = 0.0


def draw_shot(tray: Tray, shot: Shot) -> Scene:
    scene = tray.draw(shot.dice, shot.hand)
    image, (shift_x, shift_y) = scene.image, shot.shift_px
    if shift_x or shift_y:
        matrix = np.array([[1, 0, shift_x], [0, 1, shift_y]], float)
        image = cv2.warpAffine(image, matrix, tray.size_px, borderMode=cv2.BORDER_REFLECT)
    if shot.blur_px:
        image = cv2.GaussianBlur(image, (0, 0), shot.blur_px)
    boxes = [(d.box[0] + round(shift_x), d.box[1] + round(shift_y), d.box[2], d.box[3]) for d in scene.dice]
    dice = tuple(replace(die, box=box) for die, box in zip(scene.dice, boxes, strict=True))
    return Scene(relit(image, shot.light, shot.flicker_phase), dice)


def relit(image: Image, light: tuple[float, float, float], flicker_phase: float | None = None) -> Image:
    if light != (1, 1, 1):
        image = cv2.transform(image, np.diag(light[::-1]))
    if flicker_phase is not None:
        bands = 1 + 0.15 * np.sin(np.linspace(0, 5 * np.pi, len(image), dtype=np.float32) + flicker_phase)
        image = cv2.convertScaleAbs(image * bands[:, None, None])
    return image


def tumble(die: DrawnDie, start_mm: Point, frames: int, rng: np.random.Generator) -> list[DrawnDie]:
    """A die rolling over from `start_mm`, slower and slower. The frame after the last has it at rest."""
    poses = []
    for left in np.linspace(1, 0, frames, endpoint=False).tolist():
        way = 0.15 * left + 0.85 * left**2
        poses.append(
            replace(
                die,
                value=int(rng.choice([face for face in FACES[die.kind] if face != die.value])),
                x_mm=die.x_mm + (start_mm[0] - die.x_mm) * way,
                y_mm=die.y_mm + (start_mm[1] - die.y_mm) * way,
                yaw_deg=die.yaw_deg + 400 * left,
                tilt_deg=rng.uniform(18, 40),
                tilt_towards_deg=rng.uniform(0, 360),
                lift_mm=6 * left * rng.random(),
            )
        )
    return poses


class Film:
    """A script: each method adds shots, and `dice` is what lies in the tray afterwards. Hands come from below."""

    def __init__(self, tray: Tray, dice: Iterable[DrawnDie] = (), seed: int = 0, fps: float = 30.0) -> None:
        self.tray, self.dice, self.fps = tray, list(dice), fps
        self.rng = np.random.default_rng(seed)
        self.shots: list[Shot] = []
        self.hand: Hand | None = None
        self.look: dict[str, Any] = {}  # fields of `Shot` that hold until changed
        self._away_mm = tray.size_mm[1] / 2 + 150

    def frames(self, seconds: float) -> int:
        return max(1, round(seconds * self.fps))

    def add(self, moving: Iterable[DrawnDie] = (), **look: Any) -> None:
        """One frame, with these dice as well as those lying."""
        self.shots.append(Shot((*self.dice, *moving), self.hand, **{**self.look, **look}))

    def rest(self, seconds: float = 0.6, **look: Any) -> "Film":
        for _ in range(self.frames(seconds)):
            self.add(**look)
        return self

    def throw(self, *dice: DrawnDie, seconds: float = 0.35, apart_s: float = 0.0) -> "Film":
        """Dice roll in over the left edge, and stop `apart_s` after one another."""
        paths = []
        for place, die in enumerate(dice):
            start_mm = -self.tray.size_mm[0] / 2 - 10, 0.6 * die.y_mm + self.rng.uniform(-15, 15)
            paths.append(tumble(die, start_mm, self.frames(seconds + place * apart_s), self.rng))
        return self.move(paths, dice)

    def toss(self, *dice: DrawnDie, vigour: float = 1.0) -> list[DrawnDie]:
        """Dice bounce in from under the palm, or with no hand over the left edge. Returns them as they then lie."""
        width_mm, height_mm = self.tray.size_mm
        start_mm = (self.hand.x_mm, self.hand.y_mm) if self.hand else (-width_mm / 2 - 25, 0.0)
        walls_mm, old = (0.46 * width_mm, 0.44 * height_mm), len(self.dice)
        for frame in bounce(self.dice, dice, start_mm, walls_mm, self.fps, self.rng, vigour):
            self.dice = frame
            self.add()
        return self.dice[old:]

    def linger(self, seconds: float) -> "Film":
        """The hand stays where it is, as nearly as a hand does."""
        start = self.hand
        for step in range(self.frames(seconds)):
            self.hand = start and replace(start, x_mm=start.x_mm + 1.5 * np.sin(6 * step / self.fps))
            self.add()
        return self

    def move(self, paths: Sequence[Sequence[DrawnDie]], ends: Sequence[DrawnDie]) -> "Film":
        """Each die takes its poses, and then lies at its end. With no ends, a later move takes the dice on."""
        for step in range(max(map(len, paths))):
            self.add(path[step] if step < len(path) else ends[place] for place, path in enumerate(paths))
        self.dice += ends
        return self

    def reach(self, x_mm: float, y_mm: float, seconds: float = 0.2, **hand: Any) -> "Film":
        """Bring the palm to a place."""
        start = replace(self.hand or Hand(x_mm, self._away_mm), **hand)
        for share in np.linspace(0, 1, self.frames(seconds) + 1)[1:].tolist():
            self.hand = replace(
                start, x_mm=start.x_mm + (x_mm - start.x_mm) * share, y_mm=start.y_mm + (y_mm - start.y_mm) * share
            )
            self.add()
        return self

    def withdraw(self, seconds: float = 0.2) -> "Film":
        if self.hand is not None:
            self.reach(self.hand.x_mm, self._away_mm, seconds)
        self.hand = None
        return self

    def pick_up(self, *dice: DrawnDie) -> "Film":
        """The hand covers each die in turn, and leaves with them all."""
        for die in dice:
            self.reach(die.x_mm, die.y_mm + PALM_MM)
            self.dice.remove(die)
        return self.withdraw()

    def set_down(self, die: DrawnDie) -> "Film":
        """The fingertips carry a die in, stop, and let go of it."""
        self._pinch(die)
        self.dice.append(die)
        return self.withdraw()

    def turn_over(self, die: DrawnDie, value: int) -> "Film":
        self._pinch(die)
        self.dice.remove(die)
        return self.set_down(replace(die, value=value, yaw_deg=die.yaw_deg + 25))

    def _pinch(self, die: DrawnDie) -> None:
        self.reach(die.x_mm / HAND_SCALE, die.y_mm / HAND_SCALE + PINCH_MM, 0.3, spread=0.5, splay=0.0).rest(0.3)

    def slide(self, die: DrawnDie, x_mm: float, y_mm: float, turn_deg: float = 0.0, seconds: float = 0.3) -> DrawnDie:
        """A fingertip pushes a die by this much. Returns the die as it then lies."""
        self.reach(die.x_mm + 16, die.y_mm + FINGERTIP_MM)
        self.dice.remove(die)
        pushed = die
        for share in np.linspace(0, 1, self.frames(seconds) + 1)[1:].tolist():
            x, y = die.x_mm + x_mm * share, die.y_mm + y_mm * share
            pushed = replace(die, x_mm=x, y_mm=y, yaw_deg=die.yaw_deg + turn_deg * share)
            self.hand = Hand(x + 16, y + FINGERTIP_MM)
            self.add([pushed])
        self.dice.append(pushed)
        self.withdraw()
        return pushed

    def jolt(self, size_px: float, stays_px: Point = (0.0, 0.0), seconds: float = 0.3) -> "Film":
        """The camera swings, smearing the picture, and may not come back to where it was."""
        x, y = self.look.get("shift_px", (0.0, 0.0))
        x, y = self.look["shift_px"] = x + stays_px[0], y + stays_px[1]
        for step, left in enumerate(np.linspace(1, 0, self.frames(seconds), endpoint=False).tolist()):
            swing_px = size_px * left * (-1) ** step
            self.add(shift_px=(x + swing_px, y + 0.4 * swing_px), blur_px=abs(swing_px) / 5)
        return self
