"""Whose each sphere is, by its base colour."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.pixels import Array, Rgb
from vision.spheres.paint.labelling import Paints
from vision.spheres.surface import TO_LINEAR
from vision.spheres.values import NEUTRAL, TaughtSphere

COLOUR_NAMES: dict[str, Rgb] = {
    "white": (230, 230, 230),
    "grey": (135, 135, 135),
    "yellow": (235, 205, 50),
    "orange": (235, 125, 30),
    "brown": (130, 85, 45),
    "green": (50, 155, 75),
    "light green": (160, 215, 90),
    "teal": (35, 160, 160),
    "light blue": (125, 190, 228),
    "blue": (45, 90, 195),
    "purple": (125, 70, 172),
    "pink": (238, 135, 180),
}
SAME_COLOUR = 17.0  # by `colour_distance`
USUAL_DIFFERENCE = 4.0  # by the same measure, between two plain sights of one base
NAMED_WITHIN = 0.15  # the error of a base's colour, beyond which it is not worth a name
UNKNOWN = "unknown"


@dataclass(frozen=True, eq=False)
class Owner:
    name: str
    base: Array  # linear blue, green and red
    taught: tuple[TaughtSphere, ...] = ()


@dataclass(frozen=True, eq=False)
class Ownership:
    odds: dict[Owner, float]  # logarithms, 0 for the likeliest


def rgb_of(linear_bgr: Array) -> Rgb:
    blue, green, red = (np.clip(linear_bgr / max(1.0, float(linear_bgr.max())), 0, 1) ** (1 / 2.2) * 255).round()
    return int(red), int(green), int(blue)


def colour_distance(a: Rgb, b: Rgb) -> float:
    """CIE76, with lightness halved, since light and shade change it most."""
    first, second = cv2.cvtColor(np.array([[a, b]], np.float32) / 255, cv2.COLOR_RGB2Lab)[0]
    return float(np.linalg.norm((first - second) * (0.5, 1, 1)))


def _distance(a: Array, b: Array) -> float:
    """Between two sights of a base, forgiving one that is up to half as bright again."""
    level = np.clip(np.sum(b) / np.sum(a), 1 / 1.5, 1.5)
    return colour_distance(rgb_of(a * level), rgb_of(b))


def find_owners(paints: list[Paints], taught: Sequence[TaughtSphere]) -> list[Ownership]:
    """The plainest bases come first: each is a known owner's, or makes a new owner."""
    owners = []
    for name in dict.fromkeys(sphere.owner for sphere in taught):
        own = tuple(sphere for sphere in taught if sphere.owner == name)
        owners.append(Owner(name, np.mean([sphere.colours[NEUTRAL] for sphere in own], axis=0), own))
    for one in sorted(paints, key=lambda one: one.base_error):
        # A conflict has two sides, and seldom a third player.
        if max((_fit(one, owner) for owner in owners), default=-np.inf) < (-1.5 if len(owners) < 2 else -5):
            base = one.colours[NEUTRAL]
            owners.append(Owner(_name(base, owners) if one.base_error < NAMED_WITHIN else UNKNOWN, base))
    owners = list({owner.name: owner for owner in reversed(owners)}.values())[::-1]
    fits = [{owner: _fit(one, owner) for owner in owners} for one in paints]
    return [Ownership({owner: fit - max(own.values()) for owner, fit in own.items()}) for own in fits]


def _fit(paints: Paints, owner: Owner) -> float:
    """The log-likelihood of a sphere's base, were it this owner's: 0 at best."""
    error = math.hypot(USUAL_DIFFERENCE, 800 * paints.base_error**2)  # fitted, as the scales differ
    return -6 * math.log1p((_distance(paints.colours[NEUTRAL], owner.base) / error) ** 2 / 8)


def _name(base: Array, others: list[Owner]) -> str:
    free = [name for name in COLOUR_NAMES if name not in {owner.name for owner in others}]
    tones = {name: TO_LINEAR[list(COLOUR_NAMES[name][::-1])] for name in free}
    return min(free, key=lambda name: _distance(base, tones[name]), default=UNKNOWN)
