"""Spheres in a matt, glazed or steel bowl under random lamps, with shadows, bounced colour and one reflection.

Lengths are in sphere radii. The lens is far away along z, and a bowl off its axis is a tilted one. The light is
traced once, after which any paint on the spheres and any pattern on the bowl cost only look-ups.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from vision.pixels import Array
from vision.scenes.bowls.bowl import cluster_spots
from vision.scenes.bowls.coats import codes_at
from vision.scenes.bowls.marbles import Glass
from vision.scenes.common.textures import log_uniform

TEXTURE_PX = 288
FLOOR = -1
_TOWARDS_LENS = np.array([[0], [0], [1]], np.float32)


@dataclass(frozen=True, eq=False)
class CoatedSphere:
    coat: Array
    palette: Array
    rotation: Array
    glass: Glass | None = None  # of a marble


@dataclass(frozen=True, eq=False)
class _Lamp:
    direction: Array
    width_rad: float
    power: float
    hollow: float = 0.0  # a ring light's inner radius, as a share of its outer


def _dot(one: Array, other: Array) -> Array:
    return np.asarray(one[0] * other[0] + one[1] * other[1] + one[2] * other[2])


def _slanted(rng: Generator, slant_rad: float) -> Array:
    turn = rng.uniform(0, 7)
    return np.array([np.sin(slant_rad) * np.cos(turn), np.sin(slant_rad) * np.sin(turn), np.cos(slant_rad)], np.float32)


class TracedBowl:
    """A square view `reach` radii to each side of the first sphere, or of a point `aside` from it."""

    def __init__(self, rng: Generator, spheres: int, side_px: int, reach: float, aside: Array) -> None:
        self._side_px, self._up = side_px, _slanted(rng, rng.uniform(0, 0.08 if rng.random() < 0.5 else 0.5))
        self._curve = log_uniform(rng, 6, 24)
        self._rim = min(rng.uniform(4.5, 10), 0.88 * self._curve)
        self._level = cv2.Rodrigues(np.cross((0, 0, 1), self._up))[0].astype(np.float32)  # from the bowl's frame
        self.centres = self._resting(rng, max(spheres, 1))
        shift = np.append(self.centres[0, :2] + aside, 0).astype(np.float32)
        self.centres, self._focus = (self.centres - shift)[:spheres], self._up * (self._curve - 1) - shift
        self._choose_lamps(rng)
        self._floor_share = rng.uniform(0.5, 1)
        self._steel = rng.random() < 0.3
        self._glaze = rng.uniform(0.4, 0.75) if self._steel else rng.uniform(0.02, 0.07) * (rng.random() < 0.55)
        self._glaze_blur_px = log_uniform(rng, 0.01, 0.25) * side_px / (2 * reach)
        self._satin_blur_px = log_uniform(rng, 0.03, 0.25) * side_px / (2 * reach)  # of paint on glass
        self._varnish_blur_px = log_uniform(rng, 0.008, 0.06) * side_px / (2 * reach)

        steps = ((np.arange(side_px) + 0.5) * (2 * reach / side_px) - reach).astype(np.float32)
        points, normals = self._look(np.tile(steps, side_px), np.repeat(steps, side_px))
        self._prepare_light(rng, points, normals)
        self._prepare_mirror(rng, points, normals)

    def draw(self, spheres: Sequence[CoatedSphere], bowl: Array, table: Array) -> Array:
        """Linear light. `bowl` and `table` are square textures of linear colours; the bowl's just spans its rim."""
        floor = cv2.remap(np.vstack([bowl, table]), self._floor_texels, None, cv2.INTER_LINEAR).reshape(-1, 3)
        tone = bowl[TEXTURE_PX // 3 : -TEXTURE_PX // 3 : 8, TEXTURE_PX // 3 : -TEXTURE_PX // 3 : 8].mean(axis=(0, 1))
        colour, mirrored, bounced = floor, self._mirrored_floor * tone, np.zeros_like(floor)
        satin, clear = np.zeros(len(floor), np.uint8), np.zeros(len(floor), bool)
        for index, sphere in enumerate(spheres):
            for target, (pixels, normals) in zip((colour, mirrored, bounced), self._sights[index], strict=True):
                target[pixels] = sphere.palette.take(codes_at(sphere.coat, sphere.rotation @ normals), axis=0)
            if sphere.glass:
                pixels, normals = self._sights[index][0]
                bare = codes_at(sphere.coat, sphere.rotation @ normals) == 0
                colour[pixels[bare]] = sphere.glass.bare_colours(
                    sphere.coat, sphere.palette, sphere.rotation, normals[:, bare], tone
                )
                satin[pixels[~bare]], clear[pixels[bare]] = 1, sphere.glass.clear
        reflection = self._square(mirrored * self._far_light + self._glow)
        soft = [_blurred(reflection, blur_px) for blur_px in (self._varnish_blur_px, self._glaze_blur_px)]
        cv2.copyTo(soft[1], self._on_floor, soft[0])
        if satin.any():
            on_spheres = reflection * (1 - self._on_floor)
            cv2.copyTo(_blurred(on_spheres, self._satin_blur_px), self._square(satin), soft[0])
        spread = 2 * int(4 * self._varnish_blur_px + self._side_px / 40) + 1
        light = self._square(self._direct + self._from_floor * tone)
        light += self._square(self._bounce) * cv2.blur(self._square(bounced), (spread, spread))
        light.reshape(-1, 3)[clear] = self.top_light * (1 - self._mirror[clear])  # what shines through is not shaded
        return np.asarray(self._square(colour) * light + self._square(self._mirror) * soft[0])

    def _square(self, pixels: Array) -> Array:
        return pixels.reshape(self._side_px, self._side_px, -1)

    def _resting(self, rng: Generator, count: int) -> Array:
        spots = cluster_spots([11.0] * count, rng)[0] / 11
        spots -= spots.mean(axis=0)
        if rng.random() < 0.15:  # still rolling, or in a flat dish
            spots = spots * rng.uniform(1.05, 1.5) + rng.normal(0, 0.5, 2)
        spots = rng.permutation(spots + rng.normal(0, 0.15, 2))
        self._curve = max(self._curve, 1.6 * float(np.abs(spots).max()) + 2)
        rise = self._curve - 1 - np.sqrt((self._curve - 1) ** 2 - np.sum(spots**2, axis=1))
        return np.asarray(np.column_stack([spots, rise]) @ self._level.T, np.float32)

    def _choose_lamps(self, rng: Generator) -> None:
        ring, room, second, sky = rng.dirichlet([0.01 if rng.random() < 0.45 else 3, 2.4, 0.3, 1.2]).tolist()
        lamps = [
            _Lamp(_slanted(rng, rng.uniform(0, 0.04)), log_uniform(rng, 0.08, 0.3), ring, rng.uniform(0.4, 0.85)),
            _Lamp(_slanted(rng, rng.uniform(0.15, 0.95)), log_uniform(rng, 0.06, 0.4), room),
            _Lamp(_slanted(rng, rng.uniform(0.1, 1.1)), log_uniform(rng, 0.05, 0.4), second),
        ]
        self._lamps, self._sky = [lamp for lamp in lamps if lamp.power > 0.03], sky
        self.top_light = float(sky + sum(lamp.power * lamp.direction[2] for lamp in self._lamps))

    def _look(self, x: Array, y: Array) -> tuple[Array, Array]:
        """The point that each pixel sees, and the normal there."""
        focus, up = self._focus[:, None], self._up
        depth = np.sqrt(self._curve**2 - self._rim**2)  # of the rim's plane below the centre of the bowl's curve
        x, y = x - focus[0], y - focus[1]
        at_rim = np.array([x, y, -(depth + x * up[0] + y * up[1]) / up[2]], np.float32)
        out = np.sqrt(np.maximum(_dot(at_rim, at_rim) - depth**2, 0)) / self._rim
        inside = np.array([x, y, -np.sqrt(np.maximum(self._curve**2 - x * x - y * y, 0))], np.float32)
        self._in_bowl = out < 0.95
        points = np.where(self._in_bowl, inside, at_rim)
        normals = np.where(self._in_bowl, -inside / self._curve, up[:, None]).astype(np.float32)
        columns, rows = (self._level.T @ points)[:2] * np.where(out < 1, 0.5, 0.2) / self._rim * TEXTURE_PX
        columns, rows = (np.clip(place + TEXTURE_PX / 2, 0, TEXTURE_PX - 1) for place in (columns, rows))
        self._floor_texels = self._square(np.column_stack([columns, rows + TEXTURE_PX * (out >= 1)]).astype(np.float32))
        self._beside_bowl = np.where(out < 1, 1, np.clip(0.4 + 3 * (out - 1), 0, 1)).astype(np.float32)
        points += focus
        self.seen = np.full(len(x), FLOOR)
        for index in np.argsort(self.centres[:, 2]):
            across, down = points[:2] - self.centres[index, :2, None]
            hit = np.flatnonzero(across * across + down * down < 1)
            normals[:, hit] = across[hit], down[hit], np.sqrt(np.maximum(1 - across[hit] ** 2 - down[hit] ** 2, 0))
            points[2, hit], self.seen[hit] = self.centres[index, 2] + normals[2, hit], index
        self._on_floor = self._square((self.seen == FLOOR).astype(np.uint8))
        return points, normals

    def _light(self, points: Array, normals: Array, sphere: Array) -> tuple[Array, Array, Array, Array]:
        """The light from above, and from a white floor; the share of the view that spheres hide; which hides most."""
        hidden, most, nearest = np.zeros_like(points[0]), np.zeros_like(points[0]), np.full(len(sphere), FLOOR)
        facings = [lamp.direction @ normals for lamp in self._lamps]
        lit = [(f + np.hypot(f, 0.5 * lamp.width_rad)) / 2 for f, lamp in zip(facings, self._lamps, strict=True)]
        for index, centre in enumerate(self.centres):
            way, other = centre[:, None] - points, sphere != index
            square = _dot(way, way)
            share = np.clip(_dot(way, normals) / (square * np.sqrt(square)), 0, 1) * other
            nearest[share > most] = index
            hidden, most = hidden + share, np.maximum(most, share)
            for lamp, light in zip(self._lamps, lit, strict=True):
                along = lamp.direction @ way
                miss = (np.sqrt(np.abs(square - along * along)) - 1) / (2 * lamp.width_rad * np.abs(along) + 0.01)
                light *= 1 - np.clip(0.5 - miss, 0, 1) * ((along > 0) & other)
        hidden, upward = np.minimum(hidden, 1), (1 + self._up @ normals) / 2
        direct = (1 - hidden) * self._sky * upward
        direct += sum(lamp.power * light for lamp, light in zip(self._lamps, lit, strict=True))
        floor = np.full_like(hidden, self.top_light)
        for lamp in self._lamps:  # the side away from a lamp faces the sphere's own shadow
            floor -= lamp.power * lamp.direction[2] * np.clip(0.3 - 1.5 * lamp.direction[:2] @ normals[:2], 0, 0.9)
        return direct, (1 - hidden) * self._floor_share * floor * (1.08 - upward), hidden, nearest

    def _prepare_light(self, rng: Generator, points: Array, normals: Array) -> None:
        direct, from_floor, hidden, nearest = self._light(points, normals, self.seen)
        on_floor = self.seen == FLOOR
        varnish = rng.uniform(0.15, 1.2) if rng.random() < 0.4 else 1.0
        grazing = 1 - np.clip(normals[2] + rng.uniform(0, 0.15), 0, 1)
        mirror = np.where(on_floor, self._glaze * self._in_bowl, np.minimum(varnish * (0.04 + 0.96 * grazing**5), 1))
        metal = self._steel * rng.uniform(0.4, 1)
        body = (1 - mirror) * np.where(on_floor, self._beside_bowl * (1 - metal * self._in_bowl), 1)
        bounce = hidden * self.top_light * np.where(on_floor, rng.uniform(0.15, 0.6), rng.uniform(0.15, 0.5))
        self._mirror, self._direct, self._from_floor, self._bounce = (
            _in_colour(part) for part in (mirror, direct * body, from_floor * body, bounce * body)
        )
        self._sights: list[list[tuple[Array, Array]]] = []
        for index, centre in enumerate(self.centres):
            own, lit = np.flatnonzero(self.seen == index), np.flatnonzero(nearest == index)
            towards = points[:, lit] - centre[:, None]
            self._sights.append([(own, normals[:, own]), (lit, towards / np.sqrt(_dot(towards, towards)))])

    def _prepare_mirror(self, rng: Generator, points: Array, normals: Array) -> None:
        rays = 2 * normals[2] * normals - _TOWARDS_LENS
        way = self._focus[:, None] - points
        along = _dot(way, rays)
        travel = along + np.sqrt(np.maximum(self._curve**2 - _dot(way, way) + along * along, 0))
        skyward = self._up @ (travel * rays - way) > -np.sqrt(self._curve**2 - self._rim**2)
        met = np.full(len(travel), FLOOR)
        for index, centre in enumerate(self.centres):
            way = centre[:, None] - points
            along = _dot(way, rays)
            depth = 1 - _dot(way, way) + along * along
            reach = along - np.sqrt(np.abs(depth))
            hit = (depth > 0) & (along > 0) & (reach < travel) & (self.seen != index)
            travel, met[hit] = np.where(hit, reach, travel), index
        skyward &= met == FLOOR
        far_points = points + travel * rays
        far_normals = (self._focus[:, None] - far_points) / np.float32(self._curve)
        for index, centre in enumerate(self.centres):
            pixels = np.flatnonzero(met == index)
            far_normals[:, pixels] = far_points[:, pixels] - centre[:, None]
            self._sights[index].insert(1, (pixels, far_normals[:, pixels]))
        near, far_light = np.flatnonzero(~skyward), np.zeros_like(travel)
        direct, from_floor, _, _ = self._light(far_points[:, near], far_normals[:, near], met[near])
        far_light[near] = direct + 0.5 * from_floor + 0.04 * self.top_light
        far_light += self._steel * (met != FLOOR) * rng.uniform(0, 0.6) * self.top_light  # steel lights the undersides
        windows = np.sin(log_uniform(rng, 2, 14) * _slanted(rng, 1.5) @ rays + rng.uniform(0, 7))
        walls = self._sky + self._steel * rng.uniform(0, 0.4)
        glow = walls * (1 + rng.uniform(0, 0.9) * np.tanh(log_uniform(rng, 1, 8) * windows))
        for lamp in self._lamps:
            off = np.sqrt(np.abs(2 - 2 * lamp.direction @ rays)) / lamp.width_rad
            brightness = np.float32(lamp.power / lamp.width_rad**2 / (1 - lamp.hollow**2))
            glow += ((off < 1) & (off >= lamp.hollow)) * brightness
        self._far_light, self._glow = _in_colour(far_light), _in_colour(glow * skyward)
        self._mirrored_floor = _in_colour(met == FLOOR)


def _blurred(light: Array, blur_px: float) -> Array:
    """A wide blur is much quicker on a small copy."""
    if blur_px < 3:
        return cv2.GaussianBlur(light, (0, 0), blur_px)
    small = cv2.resize(light, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), blur_px / 4), light.shape[1::-1])


def _in_colour(light: Array) -> Array:
    return np.repeat(light.astype(np.float32)[:, None], 3, axis=1)
