"""The gap between two touching spheres, seen from above, with the light that they bounce and mirror onto each other.

Lengths are in radii. The spheres' centres are near (0, 0, 0) and (2, 0, 0), and z points to the lens. The light is
traced once for a stage, after which any paint on it costs only three look-ups.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from vision.pixels import Array
from vision.scenes.common.textures import hsv, log_uniform

LEFT, RIGHT, HALF_HEIGHT = 0.3, 1.7, 0.92
ROWS, COLUMNS = 128, 256  # of each sphere's latitude-longitude texture
FLOOR = -1
STRAY_SHARE = 0.18
_UP = np.array([0, 0, 1], np.float32)
_RAYS = (104, 252)  # finer across, where the rims crowd the paint together


def texels_of(directions: Array, sphere: Array | int = 0) -> tuple[Array, Array]:
    """The column and row in two textures, laid one under the other. The seam is away from the contact."""
    x, y, z = np.moveaxis(directions, -1, 0)
    column = np.arctan2(x, y) % (2 * np.pi) * (COLUMNS / (2 * np.pi)) - 0.5
    row = np.clip(np.arccos(np.clip(z, -1, 1)) * (ROWS / np.pi) - 0.5, 0, ROWS - 1) + ROWS * (sphere % 2)
    return column.astype(np.float32), row.astype(np.float32)


def _in_colour(light: Array) -> Array:
    return np.ascontiguousarray(np.broadcast_to(light, (*_RAYS, 3)), np.float32)


def _dot(one: Array, other: Array) -> Array:
    return np.asarray(np.einsum("...i,...i", one, other))


@dataclass(frozen=True, eq=False)
class _Lamp:
    direction: Array
    width_rad: float
    power: float


def _lamp(rng: Generator, most_slant_rad: float, power: float) -> _Lamp:
    slant, turn = rng.uniform(0.2, 1) * most_slant_rad, rng.uniform(0, 7)
    direction = np.array([np.sin(slant) * np.cos(turn), np.sin(slant) * np.sin(turn), np.cos(slant)], np.float32)
    return _Lamp(direction, log_uniform(rng, 0.12, 0.6), power)


def _centres(rng: Generator) -> Array:
    """The two that touch, and up to two more beside them."""
    tilt = rng.normal(0, 0.03)
    centres = [np.zeros(3), (2 + abs(rng.normal(0, 0.004))) * np.array([np.cos(tilt), 0, np.sin(tilt)])]
    for side in (side for side in (-1, 1) if rng.random() < 0.5):
        turn = np.radians(60 if rng.random() < 0.75 else rng.uniform(60, 100))
        centres.append(np.array([1 + rng.choice([-1, 1]) * (2 * np.cos(turn) - 1), side * 2 * np.sin(turn), 0]))
    return np.array(centres, np.float32)


class Stage:
    """One arrangement of spheres, bowl and lamps."""

    def __init__(self, rng: Generator) -> None:
        self.centres = _centres(rng)
        ring, room, self._sky = rng.dirichlet([0.01 if rng.random() < 0.4 else 3, 1.8, 2]).astype(np.float32)
        self._lamps = (_lamp(rng, 0.25, ring), _lamp(rng, 1.0, room))
        self._bowl = hsv(rng.random(), 0.4 * rng.random() ** 2, rng.uniform(0.5, 0.97)) ** 2.2
        self.top_light = float(self._sky + sum(lamp.power * lamp.direction[2] for lamp in self._lamps))

        y, x = np.mgrid[-HALF_HEIGHT : HALF_HEIGHT : _RAYS[0] * 1j, LEFT : RIGHT : _RAYS[1] * 1j].astype(np.float32)
        points, normals, sphere = self._trace(np.dstack([x, y, np.full_like(x, 2)]), np.broadcast_to(-_UP, (*_RAYS, 3)))
        self._seen_at = self._look_up(normals, sphere)
        self._prepare_mirror(rng, points, normals, sphere)
        self._prepare_light(rng, points, normals, sphere)

    def draw(self, textures: list[Array]) -> Array:
        """Linear light, given the two spheres' linear colours. Any further spheres bear the same paint."""
        atlas = np.vstack([*textures, np.broadcast_to(self._bowl, (8, COLUMNS, 3))])

        def colours(source: Array, places: tuple[Array, Array]) -> Array:
            return cv2.remap(source, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

        light = self._direct + self._bounced * colours(cv2.blur(atlas, (11, 11)), self._bounced_from)
        reflection = cv2.blur(self._far_light * colours(atlas, self._mirrored_at) + self._glow, self._roughness)
        return np.asarray(colours(atlas, self._seen_at) * light + self._mirror * reflection)

    def _prepare_mirror(self, rng: Generator, points: Array, normals: Array, sphere: Array) -> None:
        """The varnish reflects the bowl, the other spheres and the lamps, most of all at the rim."""
        varnished = (sphere != FLOOR)[..., None]
        rays = 2 * normals[..., 2:] * normals * varnished - _UP
        far_points, far_normals, far_sphere = self._trace(points + 1e-3 * normals, rays)
        gloss, grazing = rng.uniform(0.3, 1), 1 - np.clip(normals[..., 2:] + rng.uniform(0, 0.15), 0, 1)
        self._mirror = _in_colour(gloss * varnished * (0.04 + 0.96 * grazing**5))
        skyward = ((far_sphere == FLOOR) & (rays[..., 2] > 0))[..., None]
        glints = sum(
            lamp.power * 3 / lamp.width_rad**2 * np.exp(8 * (rays @ lamp.direction - 1) / lamp.width_rad**2)
            for lamp in self._lamps
        )
        # Real undersides may be lit in ways that this leaves out, so now and then they are mirrored in any colour.
        stray = (far_sphere != FLOOR)[..., None] & (rng.random() < STRAY_SHARE)
        tint = hsv(rng.normal(0, 0.2), rng.random(), log_uniform(rng, 0.03, 0.3)) * self.top_light
        self._glow = _in_colour(skyward * (self._sky + np.asarray(glints)[..., None]) + stray * tint)
        far_light = self._light(far_points, far_normals, far_sphere)[0] + 0.04 * self.top_light
        self._far_light = _in_colour(far_light * ~(skyward | stray))
        self._mirrored_at = self._look_up(far_normals, far_sphere)
        self._roughness = tuple(2 * int(log_uniform(rng, 0.8, 7)) * np.array([2, 1]) + 1)

    def _prepare_light(self, rng: Generator, points: Array, normals: Array, sphere: Array) -> None:
        """Beneath the varnish, paint is lit directly, and by the nearest sphere in that sphere's colour."""
        direct, hidden, nearest = self._light(points, normals, sphere)
        towards = points - self.centres[nearest]
        towards /= np.linalg.norm(towards, axis=2, keepdims=True)
        opposite = self._light(self.centres[nearest] + towards, towards, nearest)[0]
        # The neighbour is seen over a wide angle, so much of its light comes from better lit parts than the nearest.
        bounced = hidden * (rng.uniform(0.5, 1) * opposite + rng.uniform(0.05, 0.3) * (1 - hidden) * self.top_light)
        on_floor = (sphere == FLOOR)[..., None]  # which many spheres light alike, and so in no one colour
        self._direct = _in_colour((direct + 0.35 * bounced * on_floor) * (1 - self._mirror))
        self._bounced = _in_colour(bounced * ~on_floor * (1 - self._mirror))
        self._bounced_from = self._look_up(towards, nearest)

    def _look_up(self, normals: Array, sphere: Array) -> tuple[Array, Array]:
        columns, rows = texels_of(normals, sphere)
        return columns, np.where(sphere == FLOOR, np.float32(2 * ROWS + 7), rows)

    def _trace(self, starts: Array, rays: Array) -> tuple[Array, Array, Array]:
        """Where each ray ends, the normal there, and on which sphere."""
        travel = np.minimum((starts[..., 2] + 1) / np.maximum(-rays[..., 2], 1e-3), 6)
        sphere = np.full(_RAYS, FLOOR)
        for index, centre in enumerate(self.centres):
            way = centre - starts
            along = _dot(way, rays)
            depth = 1 - _dot(way, way) + along**2
            reach = along - np.sqrt(np.abs(depth))
            hit = (depth > 0) & (reach > 0) & (reach < travel)
            travel, sphere = np.where(hit, reach, travel), np.where(hit, index, sphere)
        points = starts + travel[..., None] * rays
        normals = np.where((sphere == FLOOR)[..., None], _UP, points - self.centres[sphere])
        return points, normals, sphere

    def _light(self, points: Array, normals: Array, sphere: Array) -> tuple[Array, Array, Array]:
        """The light from lamps, sky and bowl; the share of the view that other spheres hide; and which hides most."""
        ways = [centre - points for centre in self.centres]
        squares = [_dot(way, way) for way in ways]
        shares = np.array(
            [
                np.clip(_dot(way, normals) / square**1.5, 1e-3, 1) * (sphere != index)
                for index, (way, square) in enumerate(zip(ways, squares, strict=True))
            ]
        )
        hidden, upward = np.minimum(shares.sum(axis=0), 1)[..., None], (1 + normals[..., 2:]) / 2
        light = (1 - hidden) * (self._sky * upward + 0.65 * self.top_light * self._bowl * (1 - upward))
        for lamp in self._lamps:
            facing = normals @ lamp.direction
            lit = (facing + np.hypot(facing, 0.4 * lamp.width_rad)) / 2
            for index, (way, square) in enumerate(zip(ways, squares, strict=True)):
                along = way @ lamp.direction
                miss = np.sqrt(np.abs(square - along**2)) - 1
                clear = np.clip(0.5 + miss / (lamp.width_rad * np.abs(along) + 0.01), 0, 1)
                lit = lit * np.where((along > 0) & (sphere != index), clear, 1)
            light = light + lamp.power * lit[..., None]
        return light, hidden, shares.argmax(axis=0)
