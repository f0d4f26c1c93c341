"""The shapes of dice, as half-spaces, in units of the distance from the centre to a face."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from vision.pixels import Array

GOLDEN = (1 + 5**0.5) / 2
BARRELS = ("arch", "crystal", "pill")


@dataclass(frozen=True, eq=False)
class Solid:
    """Each result has a direction that points up when it is rolled: a face's normal, or a tetrahedron's corner."""

    normals: Array  # planes x 3; the numbered faces come first
    distances: Array
    ups: Array  # results x 3
    aims: Array  # results x 3: the point to read each result around
    heads: Array  # faces x 3: along each face, towards the top of its numeral
    reach: float  # from the centre to the farthest corner


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def _cycled(rows: list[tuple[float, float, float]]) -> Array:
    return unit(np.array([np.roll(row, shift) for row in rows for shift in range(3)]))


def _towards(normals: Array, corners: Array) -> Array:
    nearest = corners[np.argmax(normals @ corners.T, axis=1)]
    return unit(nearest - normals * np.sum(nearest * normals, axis=1, keepdims=True))


def _face_up(normals: Array, corners: Array, reach: float, drop: float = 0.0) -> Solid:
    heads = _towards(normals, corners)
    return Solid(normals, np.ones(len(normals)), normals, normals - drop * heads, heads, reach)


_SIGNS = list(product((1.0, -1.0), repeat=2))
_AXES = np.vstack([np.eye(3), -np.eye(3)])
_CUBE_CORNERS = unit(np.array(list(product((1.0, -1.0), repeat=3))))
_ICOSAHEDRON_CORNERS = _cycled([(0, a, b * GOLDEN) for a, b in _SIGNS])
_DODECAHEDRON_CORNERS = np.vstack([_CUBE_CORNERS, _cycled([(0, a * GOLDEN, b / GOLDEN) for a, b in _SIGNS])])


def _tetrahedron(blunting: float) -> Solid:
    corners = unit(np.array([[1.0, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]))
    tip = 3 - 0.7 * blunting
    distances = np.repeat([1, tip], 4)
    return Solid(np.vstack([-corners, corners]), distances, corners, corners * 2.6, _towards(-corners, corners), 3)


def _trapezohedron(elevation_deg: float) -> Solid:
    turn, rise = np.radians(36 * np.arange(10)), np.radians(elevation_deg)
    normals = np.stack([np.cos(turn), np.sin(turn), np.tan(rise) * (-1.0) ** np.arange(10)], axis=1) * np.cos(rise)
    return _face_up(normals, _AXES[[2, 5]], max(1 / np.sin(rise), 1.12 / np.cos(rise)), drop=0.25)


def _barrel(ends: str, half_length: float) -> Solid:
    """A square rod along y, with ends that it cannot stand on."""
    sides = _AXES[[0, 2, 3, 5]]
    normals, distances = list(sides), [1.0] * 4
    for sign, curved in ((1, sides[[0, 2]]), (-1, sides[[1, 3]])):
        for side in curved if ends == "arch" else sides:
            for angle in np.radians((45,) if ends == "crystal" else (20, 40, 60, 80)):
                normals.append(side * np.cos(angle) + _AXES[1] * sign * np.sin(angle))
                distances.append(1 + (half_length - 1) * np.sin(angle))
    return Solid(np.array(normals), np.array(distances), sides, sides, _AXES[[1, 4, 1, 4]], half_length + 0.6)


@cache
def solid_of(kind: str, build: str, variant: int) -> Solid:
    """`variant`, from 0 to 4, picks among the proportions that makers use."""
    if build in BARRELS:
        return _barrel(build, 1.35 + 0.12 * variant + (0.4 if build == "crystal" else 0))
    if kind == "d4":
        return _tetrahedron(max(variant - 1, 0) / 3)
    if kind in ("d6", "dF"):
        return Solid(_AXES, np.ones(6), _AXES, _AXES, np.roll(_AXES, 1, axis=1), 3**0.5)
    if kind == "d8":
        return _face_up(_CUBE_CORNERS, _AXES, 3**0.5)
    if kind == "d12":
        return _face_up(_ICOSAHEDRON_CORNERS, _DODECAHEDRON_CORNERS, 1.26)
    if kind == "d20":
        return _face_up(_DODECAHEDRON_CORNERS, _ICOSAHEDRON_CORNERS, 1.26)
    return _trapezohedron(38 + 2 * variant)


def rotation(axis: Array, angle_rad: float) -> Array:
    x, y, z = unit(np.asarray(axis, float))
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.asarray(np.eye(3) + np.sin(angle_rad) * cross + (1 - np.cos(angle_rad)) * cross @ cross)


def resting(up: Array, yaw_deg: float, tilt_deg: float = 0.0, tilt_towards_deg: float = 0.0) -> Array:
    """The rotation from a die's frame to the world's: x right, y down the picture, z into the floor."""
    across = unit(np.array([up[1] + 0.1 * up[2], -up[0], -0.1 * up[0]]))
    flat = np.array([across, [up[j] * across[i] - up[i] * across[j] for i, j in ((1, 2), (2, 0), (0, 1))], -up])
    turned = rotation(_AXES[2], np.radians(yaw_deg)) @ flat
    if not tilt_deg:
        return np.asarray(turned)
    towards = np.radians(tilt_towards_deg)
    return np.asarray(rotation(np.array([np.sin(towards), -np.cos(towards), 0]), np.radians(tilt_deg)) @ turned)
