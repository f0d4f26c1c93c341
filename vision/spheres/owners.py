"""Whose each sphere is, by its base colour."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.pixels import Array, Rgb
from vision.spheres.paints import base_evidence, exposure_of, first_colours, fitted_colours
from vision.spheres.surface import TO_LINEAR, Surface
from vision.spheres.values import BLACK, NEUTRAL, RED, TaughtSphere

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
PLAINLY_SEEN = 0.022  # of a sphere's surface: enough base to take its colour from
GLIMPSED = 0.0005
UNKNOWN = "unknown"


@dataclass(frozen=True, eq=False)
class Owner:
    name: str
    base: Array  # linear blue, green and red
    taught: tuple[TaughtSphere, ...] = ()


@dataclass(frozen=True, eq=False)
class Ownership:
    odds: dict[Owner, float]  # logarithms, 0 for the likeliest
    colours: Array  # the sphere's three colours, with the likeliest owner's base

    @property
    def likeliest(self) -> Owner:
        return max(self.odds, key=lambda owner: self.odds[owner])


def rgb_of(linear_bgr: Array) -> Rgb:
    blue, green, red = (np.clip(linear_bgr / max(1.0, float(linear_bgr.max())), 0, 1) ** (1 / 2.2) * 255).round()
    return int(red), int(green), int(blue)


def colour_distance(a: Rgb, b: Rgb) -> float:
    """CIE76, with lightness halved, since light and shade change it most."""
    first, second = cv2.cvtColor(np.array([[a, b]], np.float32) / 255, cv2.COLOR_RGB2Lab)[0]
    return float(np.linalg.norm((first - second) * (0.5, 1, 1)))


def _distance(a: Array, b: Array) -> float:
    """Between two sights of a base, forgiving one that is up to a quarter brighter."""
    level = np.clip(np.sum(b) / np.sum(a), 0.8, 1.25)
    return colour_distance(rgb_of(a * level), rgb_of(b))


def find_owners(surfaces: list[Surface], taught: Sequence[TaughtSphere]) -> list[Ownership]:
    exposure = exposure_of(surfaces)
    sights = [first_colours(surface, exposure) for surface in surfaces]
    sights = [
        (fitted_colours(surface, colours) if area > PLAINLY_SEEN else colours, area)
        for surface, (colours, area) in zip(surfaces, sights, strict=True)
    ]
    owners = []
    for name in dict.fromkeys(sphere.owner for sphere in taught):
        own = tuple(sphere for sphere in taught if sphere.owner == name)
        owners.append(Owner(name, np.mean([sphere.colours[NEUTRAL] for sphere in own], axis=0), own))
    for index in sorted(range(len(sights)), key=lambda index: -sights[index][1]):
        colours, area = sights[index]
        if area > PLAINLY_SEEN:
            leeway = 1.0 if area > 2 * PLAINLY_SEEN else 1.4
            if all(_distance(colours[NEUTRAL], owner.base) > SAME_COLOUR * leeway for owner in owners):
                owners.append(Owner(_name(colours[NEUTRAL] / exposure, owners), colours[NEUTRAL]))
        elif not taught and area > GLIMPSED and (new := _glimpsed(surfaces[index], colours, owners, exposure)):
            owners.append(new)
    hidden = min(area for _, area in sights) <= PLAINLY_SEEN
    if not owners or (hidden and len(owners) < min(2, len(surfaces))):
        owners.append(Owner(UNKNOWN, np.full(3, 0.7 * exposure, np.float32)))
    return [_ownership(surface, *sight, owners) for surface, sight in zip(surfaces, sights, strict=True)]


def _glimpsed(surface: Surface, colours: Array, owners: list[Owner], exposure: float) -> Owner | None:
    """A new owner, if a sliver of base fits some usual colour far better than any that is known to be in the bowl."""
    usual = [Owner(name, 0.85 * exposure * TO_LINEAR[list(rgb[::-1])]) for name, rgb in COLOUR_NAMES.items()]
    usual = [new for new in usual if new.name not in ("grey", "brown", *(owner.name for owner in owners))]
    usual = sorted(usual, key=lambda new: _distance(colours[NEUTRAL], new.base))[:5]
    odds = {owner: _sliver_odds(surface, colours, owner) for owner in owners + usual}
    best = max(usual, key=lambda owner: odds[owner], default=None)
    needed = 2 if len(owners) < 2 else 8  # a conflict has two sides, and seldom a third player
    return best if best and odds[best] > max((odds[owner] for owner in owners), default=0) + needed else None


def _with_base(colours: Array, owner: Owner) -> Array:
    return np.array([owner.base, colours[RED], colours[BLACK]], np.float32)


def _sliver_odds(surface: Surface, colours: Array, owner: Owner) -> float:
    if owner.name == UNKNOWN:
        return 0.0
    return 400 * base_evidence(surface, _with_base(colours, owner)) + _tint(colours, owner)


def _name(base: Array, others: list[Owner]) -> str:
    free = [name for name in COLOUR_NAMES if name not in {owner.name for owner in others}]
    return min(free, key=lambda name: colour_distance(rgb_of(base), COLOUR_NAMES[name]), default=UNKNOWN)


def _ownership(surface: Surface, colours: Array, area: float, owners: list[Owner]) -> Ownership:
    if area > PLAINLY_SEEN:
        odds = [-0.5 * (_distance(colours[NEUTRAL], owner.base) / 5) ** 2 for owner in owners]
    else:
        odds = [_sliver_odds(surface, colours, owner) for owner in owners]
    best = int(np.argmax(odds))
    relative = {owner: odd - odds[best] for owner, odd in zip(owners, odds, strict=True)}
    return Ownership(relative, _with_base(colours, owners[best]))


def _tint(colours: Array, owner: Owner) -> float:
    """Log odds from the base showing through the paint: black over yellow is olive, and red over blue is plum."""
    hue = owner.base / owner.base.max()
    black, red = colours[BLACK] / colours[BLACK].max(), colours[RED, :2] / colours[RED, :2].max()
    black_off = np.linalg.norm(black - (0.4 + 0.6 * hue)) * (np.ptp(colours[BLACK]) > 0)
    red_off = np.linalg.norm(red - (0.3 + hue[:2]) / (0.3 + hue[:2].max())) * (np.ptp(colours[RED, :2]) > 0)
    return float(1.5 - 4 * min(black_off, 0.7) - 3 * min(red_off, 0.7))
