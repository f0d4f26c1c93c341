"""Where the camera may be, as a chance for each of a grid of cameras, and what the dice say about that.

A flat die's top face leans away from the point beneath the lens. So a camera is a slant, which is the lean in the
middle of the picture, and a focal length, which sets how fast the lean grows towards the edges. Calibration narrows
the grid, and so does every past throw: the one lean that all its dice share is their top faces'.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from vision.dice.values import DiceHints, Die, FaceLean, PastDie, PastThrows
from vision.pixels import Array, Point

MOST_PAST_THROWS, _MOST_DICE_A_THROW = 30, 4
_LEAN_ERROR = 0.09  # the aimer's, as a sine
_ODD_LEAN = 0.004  # the weight of a face that no camera explains, against one that fits exactly
_FAINT_FACE = 0.45  # of the clearest face's score
_FOCAL_LENGTHS = ((0.55, 0.2), (0.75, 0.3), (1.05, 0.25), (1.6, 0.13), (4.0, 0.12))  # in long sides, and how common
_CALIBRATED_ERROR = 0.035  # as a tangent
_DISTORTIONS = ((0.7, 0.1), (0.85, 0.25), (1.0, 0.4), (1.2, 0.2), (1.5, 0.05))  # each passes for another focal length
# Ways to hold a camera: on a stand, in a steady hand, or anyhow. For each, how much its slant varies between throws,
# how often it is somewhere else altogether, and how common the way is.
_HOLDS = ((0.02, 0.005, 0.6), (0.14, 0.3, 0.2), (1.0, 1.0, 0.2))
_MOVED = 0.01  # the chance, at each throw, that the camera is somewhere new


@dataclass(frozen=True, eq=False)
class Cameras:
    """Places are in long sides of the picture, from its middle."""

    slants: Array  # slants x 2, as tangents
    origin: Array  # the place at which a slant is the whole lean
    focals: Array
    prior: Array  # focals x slants

    def ups(self, place: Array) -> Array:
        """The direction in which a flat die's top face points there, for each camera: 3 x cameras."""
        (x, y), (slants, spreads) = (place - self.origin).tolist(), self._each
        ups = slants + np.array([[x], [y], [0]], np.float32) * spreads
        return np.asarray(ups / np.sqrt(ups[0] * ups[0] + ups[1] * ups[1] + 1))

    @cached_property
    def _each(self) -> tuple[Array, Array]:
        """For each camera, the way up at the origin, and how fast it leans away from there."""
        slants = np.tile(np.vstack([self.slants.T, np.ones(len(self.slants))]), len(self.focals))
        return slants.astype(np.float32), np.repeat(1 / self.focals, len(self.slants)).astype(np.float32)

    @cached_property
    def wobbles(self) -> Array:
        """For each way of holding a camera, the chance of each slant at a throw, given its usual one."""
        apart = np.sum((self.slants[:, None] - self.slants) ** 2, axis=2)
        anywhere, wobbles = self.prior.sum(axis=0), []
        for spread, stray, _ in _HOLDS:
            near = np.exp(-apart / (2 * spread**2)) * anywhere
            wobbles.append((1 - stray) * near / near.sum(axis=1, keepdims=True) + stray * anywhere)
        return np.array(wobbles, np.float32)


def place_of(point_px: Point | Array, frame_size: tuple[int, int]) -> Array:
    return np.asarray((np.asarray(point_px) - np.array(frame_size) / 2) / max(frame_size))


def directions(leans: Array) -> Array:
    depth = np.sqrt(np.maximum(1 - np.sum(leans**2, axis=-1, keepdims=True), 0.01))
    return np.concatenate([leans, depth], axis=-1).astype(np.float32)


def _disc(radius: float, step: float) -> Array:
    steps = round(radius / step)
    grid = np.mgrid[-steps : steps + 1, -steps : steps + 1].reshape(2, -1).T * step
    return np.asarray(grid[np.hypot(*grid.T) < radius + 0.3 * step])


def _any_slant() -> tuple[Array, Array]:
    grid = _disc(0.8, 0.1)
    x, y = grid.T
    from_above = np.exp(-(x**2 + y**2) / (2 * 0.11**2))
    from_in_front = np.exp(-(x**2) / (2 * 0.13**2) - (y + 0.36) ** 2 / (2 * 0.22**2))  # tops lean up the picture
    from_aside = np.exp(-(x**2 + y**2) / (2 * 0.3**2))
    parts = ((0.55, from_above), (0.37, from_in_front), (0.08, from_aside))
    return grid / directions(grid)[:, 2:], np.asarray(sum(share * part / part.sum() for share, part in parts))


@lru_cache(maxsize=4)
def _grid(nadir: Point | None, focal: float | None) -> Cameras:
    if nadir is None:
        slants, chances = _any_slant()
    else:
        slants = _disc(3 * _CALIBRATED_ERROR, _CALIBRATED_ERROR)
        chances = np.exp(-np.sum(slants**2, axis=1) / (2 * _CALIBRATED_ERROR**2))
    focals, shares = np.array(_FOCAL_LENGTHS if focal is None else _DISTORTIONS).T
    return Cameras(slants, np.array(nadir or (0, 0)), focals * (focal or 1), np.outer(shares, chances / chances.sum()))


def cameras_for(hints: DiceHints, frame_size: tuple[int, int]) -> tuple[Cameras, Array]:
    """The grid, and the chance of each camera at the next throw."""
    nadir = hints.nadir_px and tuple(place_of(hints.nadir_px, frame_size).tolist())
    cameras = _grid(nadir, hints.lens_height_px and hints.lens_height_px / max(frame_size))
    return cameras, _expected(cameras, hints.past_throws)


def fits(cameras: Cameras, place: Array, faces: Sequence[FaceLean]) -> tuple[Array, Array]:
    """How well each face would do as the top one, and the cosine of its tilt, for each camera: faces x cameras."""
    ways = np.array([(x, y, math.sqrt(max(1 - x * x - y * y, 0.01))) for x, y, _ in faces], np.float32)
    cosines, faint = ways @ cameras.ups(place), _FAINT_FACE * max(score for _, _, score in faces)
    # On a die that leans far, the edge between two faces draws a faint vote, and points straight up.
    clarity = np.array([[min(score / 0.6, 1) ** 3 * (1 if score > faint else 1e-5)] for _, _, score in faces], "f4")
    broad = np.exp(np.maximum(cosines - 1, -0.5) / (6 * _LEAN_ERROR**2))
    return clarity * (np.square(broad * broad * broad) + _ODD_LEAN * broad) + np.float32(1e-12), cosines


@lru_cache(maxsize=2 * MOST_PAST_THROWS)
def _likelihood(cameras: Cameras, throw: tuple[PastDie, ...]) -> Array:
    """Of one throw, for each way of holding a camera and each usual camera."""
    logs = sum(np.log(fits(cameras, np.array(place), faces)[0].sum(axis=0)) for place, faces in throw)
    each = np.exp(logs - np.max(logs)).reshape(cameras.prior.shape)
    return np.asarray(each @ cameras.wobbles.transpose(0, 2, 1) + 1e-30)


@lru_cache(maxsize=4)
def _expected(cameras: Cameras, past: PastThrows) -> Array:
    if not past:
        return cameras.prior.ravel()
    belief = fresh = np.array([share * cameras.prior for *_, share in _HOLDS])
    for throw in past:
        belief = belief * _likelihood(cameras, throw)
        belief = (1 - _MOVED) * belief / belief.sum() + _MOVED * fresh
    return np.ravel(np.sum(belief @ cameras.wobbles, axis=0))


def with_throw(past: PastThrows, dice: Sequence[Die], frame_size: tuple[int, int]) -> PastThrows:
    """The past throws and this one. Of a large pool, a few dice from across the tray are enough."""
    usable = sorted((die for die in dice if die.leans), key=lambda die: die.centre)
    throw = []
    for index in np.linspace(0, len(usable) - 1, min(len(usable), _MOST_DICE_A_THROW)).round().astype(int):
        x, y = place_of(usable[index].centre, frame_size).round(3).tolist()
        throw.append(((x, y), usable[index].leans))
    return (*past, tuple(throw))[-MOST_PAST_THROWS:] if throw else past


def past_throws_from_json(throws: Any) -> PastThrows:
    """Raises ValueError or TypeError over lists that `with_throw` cannot have made."""

    def die(place: Any, faces: Any) -> PastDie:
        x, y = map(float, place)
        leans = tuple((float(across), float(down), float(score)) for across, down, score in faces)
        if not leans or not np.all(np.abs([x, y, *np.ravel(leans)]) <= 1):
            raise ValueError("a past throw holds a die that no camera can have seen")
        return (x, y), leans

    return tuple(tuple(die(*fields) for fields in throw) for throw in throws[-MOST_PAST_THROWS:] if throw)
