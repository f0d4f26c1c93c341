"""How well a camera that someone has propped up is aimed: its light, its steadiness, and how the dice look from it."""

import math
from collections import deque
from collections.abc import Sequence
from enum import StrEnum
from functools import reduce
from statistics import median

import numpy as np

from vision.dice.cameras import cameras_for, with_throw
from vision.dice.values import DiceHints, Die
from vision.pixels import Array, Image
from vision.stillness import change
from vision.stillness.camera_motion import Bearings

SMALLEST_DIE_PX = 40  # below it, numerals are doubted and then misread
STEEPEST_SLANT_DEG = 30
DARKEST_LEVEL = 50  # of the picture's brightest parts
RELIT_TONES = 30  # about half as bright again
SWAY_PX = 1.0  # in the small picture
TRAVEL_S = 1.0
CARRIED_SHARE = 0.25  # of the picture, in that time; a pushed tray goes a tenth, and one tossed in the hand a fifth


class Flaw(StrEnum):
    DARK = "dark"
    SHAKING = "shaking"
    SMALL = "small"
    SLANTED = "slanted"


def is_dark(grey: Image) -> bool:
    """A black cloth is not darkness, so it goes by the brightest hundredth of the picture."""
    return bool(np.mean(grey[::3, ::3] >= DARKEST_LEVEL) < 0.01)


def light_changed(before: change.Glimpse, now: change.Glimpse) -> bool:
    return abs(change.median(now.tone) - change.median(before.tone)) > RELIT_TONES


def changed_pixels(before: change.Glimpse, now: change.Glimpse) -> Array | None:
    """None if the view looks the same, but for its light and a tremor."""
    if before.grey.shape != now.grey.shape:
        return np.ones_like(now.grey)
    moved = change.moved_between(before, now)
    return None if moved is None else change.beyond_a_tremor(before, now, moved)


def camera_moved(before: change.Glimpse, now: change.Glimpse) -> bool:
    """As opposed to a hand or a die in its view."""
    return change.shift_px(_camera_move(before, now), now.grey.shape) > SWAY_PX


class Travel:
    """Tells a camera that is carried about from one that shakes or is jogged, by how far it gets in a second."""

    def __init__(self) -> None:
        self._last: change.Glimpse | None = None
        self._moves: deque[tuple[float, Array]] = deque()

    def is_carried(self, now: change.Glimpse, time_s: float) -> bool:
        last, self._last = self._last, now
        if last is not None and last.grey.shape == now.grey.shape:
            self._moves.append((time_s, _camera_move(last, now)))
        while self._moves and time_s - self._moves[0][0] > TRAVEL_S:
            self._moves.popleft()
        whole = reduce(lambda so_far, step: step[1] @ so_far, self._moves, change.NO_MOVE)
        carried = change.shift_px(whole, now.grey.shape) > CARRIED_SHARE * max(now.grey.shape)
        if carried:  # or it would be said for a second after the camera had stopped
            self._moves.clear()
        return bool(carried)


def _camera_move(before: change.Glimpse, now: change.Glimpse) -> Array:
    fix = Bearings(before.tone).fix(now.tone) if change.many_edges_changed(before, now) else None
    return fix.camera if fix is not None and fix.wide else change.NO_MOVE


def slant_deg(dice: Sequence[Die], size_px: tuple[int, int]) -> float:
    """From straight down. It is the median of what these dice allow, so a doubtful one gives a small angle."""
    cameras, chances = cameras_for(DiceHints(past_throws=with_throw((), dice, size_px)), size_px)
    tangents = np.hypot(*cameras.slants.T)
    order = np.argsort(tangents)
    within = np.cumsum(chances.reshape(cameras.prior.shape).sum(axis=0)[order])
    return math.degrees(math.atan(tangents[order][np.searchsorted(within, within[-1] / 2)]))


def dice_flaws(dice: Sequence[Die], size_px: tuple[int, int]) -> list[Flaw]:
    if not dice:
        return []
    small = median(min(die.box[2:]) for die in dice) < SMALLEST_DIE_PX
    return [Flaw.SMALL] * small + [Flaw.SLANTED] * (slant_deg(dice, size_px) > STEEPEST_SLANT_DEG)
