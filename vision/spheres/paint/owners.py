"""Whose each sphere is, by its base colour."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import lap
import numpy as np

from vision.network import sigmoid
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
ALL_COLOURS = 30.0  # about how far bases differ
SECOND_OWNER_ODDS, THIRD_OWNER_ODDS = -1.5, -5.0  # logarithms: a conflict has two sides, and seldom a third player
UNSEEN_OWNER_ODDS = -3.5  # of one whose spheres show none of their base
UNKNOWN = "unknown"


@dataclass(frozen=True, eq=False)
class Owner:
    name: str
    base: Array  # linear blue, green and red
    clear: float = 0.01  # the chance that their spheres are of clear glass
    taught: tuple[TaughtSphere, ...] = ()


NOBODY_SEEN = Owner(UNKNOWN, np.full(3, 0.2))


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
    known = []
    for name in dict.fromkeys(sphere.owner for sphere in taught):
        own = tuple(sphere for sphere in taught if sphere.owner == name)
        known.append(Owner(name, np.mean([sphere.colours[NEUTRAL] for sphere in own], axis=0), taught=own))
    owners = list(known)
    for one in sorted(paints, key=lambda one: one.base_error):
        least = SECOND_OWNER_ODDS if len(owners) < 2 else THIRD_OWNER_ODDS
        if max((_fit(one, owner) for owner in owners), default=-np.inf) < least:
            owners.append(_owner_of([one]))
    nearest = [max(owners, key=lambda owner: _fit(one, owner)) for one in paints]
    groups = [[one for one, its in zip(paints, nearest, strict=True) if its is owner] for owner in owners[len(known) :]]
    groups = [group for group in groups if group]
    # A third owner who accounts for one sphere alone is more likely a trick of the light.
    priors = [0.0 if len(known) + at < 2 else THIRD_OWNER_ODDS / len(group) ** 2 for at, group in enumerate(groups)]
    odds = dict.fromkeys(known, 0.0) | dict(zip(_named(groups, known), priors, strict=True))
    odds = dict({owner.name: (owner, odd) for owner, odd in reversed(odds.items())}.values())  # one "unknown" at most
    return [_ownership(one, odds) for one in paints]


def _ownership(paints: Paints, priors: dict[Owner, float]) -> Ownership:
    odds = {owner: prior + _fit(paints, owner) for owner, prior in priors.items()}
    if all(owner.name != UNKNOWN for owner in priors):  # the less a base shows, the better any unseen colour fits it
        odds[NOBODY_SEEN] = UNSEEN_OWNER_ODDS + 3 * math.log(min(_error(paints) / ALL_COLOURS, 1))
    return Ownership({owner: odd - max(odds.values()) for owner, odd in odds.items()})


def _owner_of(group: list[Paints]) -> Owner:
    base = np.average([one.colours[NEUTRAL] for one in group], 0, [_error(one) ** -2 for one in group])
    return Owner(UNKNOWN, base, float(sigmoid(np.array(np.mean([one.clear_odds for one in group])))))


def _error(paints: Paints) -> float:
    """Of the base's colour, by `colour_distance`."""
    return math.hypot(USUAL_DIFFERENCE, 800 * paints.base_error**2)  # fitted, as the scales differ


def _fit(paints: Paints, owner: Owner) -> float:
    """The log-likelihood of a sphere's base, were it this owner's: 0 at best."""
    clear = paints.clear
    same_stuff = (clear * owner.clear + (1 - clear) * (1 - owner.clear)) / max(clear, 1 - clear)
    distance = _distance(paints.colours[NEUTRAL], owner.base)
    return math.log(same_stuff) - 6 * math.log1p((distance / _error(paints)) ** 2 / 8)


def _named(groups: list[list[Paints]], known: list[Owner]) -> list[Owner]:
    """The names are shared out together, so that two pale owners keep theirs from one roll to the next."""
    owners = [_owner_of(group) for group in groups]
    plain = [at for at, group in enumerate(groups) if min(one.base_error for one in group) < NAMED_WITHIN]
    free = [name for name in COLOUR_NAMES if name not in {owner.name for owner in known}]
    tones = [TO_LINEAR[list(COLOUR_NAMES[name][::-1])] for name in free]
    costs = np.array([[_distance(owners[at].base, tone) ** 2 for tone in tones] for at in plain])
    for at, column in zip(plain, lap.lapjv(costs, extend_cost=True)[1] if costs.size else (), strict=False):
        owners[at] = replace(owners[at], name=free[column] if column >= 0 else UNKNOWN)
    return owners
