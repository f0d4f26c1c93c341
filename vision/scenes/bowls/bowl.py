"""Draws a bowl of painted spheres in perspective, with the truth taken from the geometry."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import cv2
import numpy as np

from vision.pixels import Array, Image, Point, Rgb
from vision.scenes.bowls.paint import PaintedSphere, linear_bgr, random_rotation
from vision.spheres.values import PAINTS, BowlReading, SeenContact, Sphere, certainly

BOWL_COLOURS: tuple[Rgb, ...] = ((226, 215, 185), (205, 208, 212), (165, 172, 185), (190, 205, 190))
TOUCH_MM = 0.02
NEAR_MISS_MM = (0.3, 3.0)
GAMMA = np.round(255 * np.linspace(0, 1, 4096) ** (1 / 2.2)).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class LyingSphere:
    sphere: PaintedSphere
    x_mm: float  # from the bottom of the bowl
    y_mm: float
    rotation: Array  # takes the sphere's own directions to the camera's


@dataclass(frozen=True)
class DrawnBowl:
    """One rig: a bowl, its light and a camera above it. The seed picks what is not given."""

    seed: int = 0
    size_px: tuple[int, int] = (1280, 720)
    centre_px: Point | None = None  # where the bowl's bottom is seen; by default the frame's centre
    px_per_mm: float | None = None  # by default the bowl's rim just fits the frame
    rgb: Rgb | None = None
    ring_light: bool = True  # otherwise the room's light alone, from one side
    camera_height_mm: float = 280.0
    rim_radius_mm: float = 72.0
    curvature_radius_mm: float = 170.0
    tilt_deg: float = 0.0  # of the camera, so that the top of the picture is further away

    @property
    def scale(self) -> float:
        return self.px_per_mm or 0.47 * min(self.size_px) / self.rim_radius_mm

    @property
    def focal_px(self) -> float:
        return self.scale * self.camera_height_mm

    @property
    def outline_px(self) -> tuple[Point, ...]:
        x, y = self._bottom_px
        reach = self.rim_radius_mm * self.scale
        return tuple((float(x + reach * np.cos(t)), float(y + reach * np.sin(t))) for t in np.arange(24) * np.pi / 12)

    def roll(self, spheres: Sequence[PaintedSphere], seed: int) -> list[LyingSphere]:
        """Let spheres come to rest. Each touches another, and every gap is at least 0.3 mm."""
        random = np.random.default_rng([self.seed, seed])
        while True:
            spots, links = cluster_spots([sphere.diameter_mm / 2 for sphere in spheres], random)
            spots += random.normal(0, 1.5, 2) - spots.mean(axis=0) if len(spots) else 0
            for _ in range(40):  # the slope lifts the outer spheres: restore each link's length in space
                for a, b, length_mm in links:
                    step = self._place(spheres[b], *spots[b]) - self._place(spheres[a], *spots[a])
                    pull = (spots[b] - spots[a]) * (1 - length_mm / np.linalg.norm(step)) / 2
                    spots[a] += pull
                    spots[b] -= pull
            lying = [LyingSphere(s, x, y, random_rotation(random)) for s, (x, y) in zip(spheres, spots, strict=True)]
            gaps = [self._gap_mm(a, b) for a, b in combinations(lying, 2)]
            if all(abs(gap) < TOUCH_MM or gap >= NEAR_MISS_MM[0] for gap in gaps):
                return lying

    def rocked(self, lying: Sequence[LyingSphere], x_mm: float, y_mm: float = 0.0) -> list[LyingSphere]:
        """The same spheres, rolled a little way up the bowl."""
        turns = [cv2.Rodrigues(np.array([y_mm, -x_mm, 0.0]) * 2 / one.sphere.diameter_mm)[0] for one in lying]
        return [
            replace(one, x_mm=one.x_mm + x_mm, y_mm=one.y_mm + y_mm, rotation=np.float32(turn) @ one.rotation)
            for one, turn in zip(lying, turns, strict=True)
        ]

    def truth(self, lying: Sequence[LyingSphere]) -> BowlReading:
        """What a perfect reader would say."""
        places = [self._place_of(one) for one in lying]
        spheres = tuple(
            Sphere(one.sphere.owner, self._seen_at(place), self._radius_px(one), one.sphere.base)
            for one, place in zip(lying, places, strict=True)
        )
        pairs = []
        for a, b in combinations(range(len(lying)), 2):
            gap_mm = self._gap_mm(lying[a], lying[b])
            if gap_mm < NEAR_MISS_MM[1]:
                towards = (places[b] - places[a]) / np.linalg.norm(places[b] - places[a])
                a_paint = certainly(PAINTS[int(lying[a].sphere.paints_at(towards @ lying[a].rotation))])
                b_paint = certainly(PAINTS[int(lying[b].sphere.paints_at(-towards @ lying[b].rotation))])
                point = self._seen_at((places[a] + places[b]) / 2)
                pairs.append(SeenContact(a, b, a_paint, b_paint, point, float(gap_mm < NEAR_MISS_MM[0] / 2)))
        return BowlReading(spheres, tuple(pairs))

    def draw(
        self, lying: Sequence[LyingSphere] = (), *, onto: Image | None = None, noise_seed: int | None = 0
    ) -> Image:
        """The camera's frame. `onto` is a frame of the same size, such as the tray's, to stand the bowl in."""
        frame = self._empty.copy()
        if onto is not None:
            cv2.copyTo(onto, (self._from_bottom > 1).astype(np.uint8), frame)
        if lying:
            seen = np.array([self._seen_at(self._place_of(one)) for one in lying])
            reach = 2.6 * max(map(self._radius_px, lying))
            left, top = np.clip(seen.min(axis=0) - reach, 0, self.size_px).astype(int)
            right, bottom = np.clip(seen.max(axis=0) + reach, 0, self.size_px).astype(int)
            if right > left and bottom > top:
                frame[top:bottom, left:right] = self._with_spheres(frame[top:bottom, left:right], left, top, lying)
        if noise_seed is None:
            return frame
        grain = np.roll(self._grain, int(np.random.default_rng(noise_seed).integers(self._grain.size)))
        return cv2.add(frame, grain, dtype=cv2.CV_8U)

    @property
    def _axis_px(self) -> Array:
        return np.asarray((np.array(self.size_px) - 1) / 2)

    @property
    def _bottom_px(self) -> Array:
        return self._axis_px if self.centre_px is None else np.array(self.centre_px)

    def _place(self, sphere: PaintedSphere, x_mm: float, y_mm: float) -> Array:
        """A centre in the camera's frame: x right, y down the picture, z away from the lens."""
        height_mm = sphere.diameter_mm / 2 + (x_mm**2 + y_mm**2) / (2 * self.curvature_radius_mm)
        x, y = (self._bottom_px - self._axis_px) / self.scale
        sine, cosine = np.sin(np.radians(self.tilt_deg)), np.cos(np.radians(self.tilt_deg))
        down_mm, nearer_mm = cosine * y_mm - sine * height_mm, sine * y_mm + cosine * height_mm
        return np.array([x + x_mm, y + down_mm, self.camera_height_mm - nearer_mm])

    def _place_of(self, one: LyingSphere) -> Array:
        return self._place(one.sphere, one.x_mm, one.y_mm)

    def _gap_mm(self, a: LyingSphere, b: LyingSphere) -> float:
        between = float(np.linalg.norm(self._place_of(a) - self._place_of(b)))
        return between - (a.sphere.diameter_mm + b.sphere.diameter_mm) / 2

    def _seen_at(self, place: Array) -> Point:
        x, y = self._axis_px + self.focal_px * place[:2] / place[2]
        return float(x), float(y)

    def _radius_px(self, one: LyingSphere) -> float:
        return float(self.focal_px * one.sphere.diameter_mm / 2 / self._place_of(one)[2])

    @cached_property
    def _colour(self) -> Array:
        return linear_bgr(self.rgb or BOWL_COLOURS[self.seed % len(BOWL_COLOURS)])

    @cached_property
    def _lamp(self) -> Array:
        """The direction to the room's light."""
        turn = np.random.default_rng(self.seed).uniform(0, 2 * np.pi)
        return np.array([0.55 * np.cos(turn), 0.55 * np.sin(turn), -0.835], np.float32)

    @cached_property
    def _from_bottom(self) -> Array:
        x, y = self._bottom_px
        rows, columns = np.ogrid[: self.size_px[1], : self.size_px[0]]
        down = (rows - y) / np.cos(np.radians(self.tilt_deg))
        return np.asarray((np.hypot(columns - x, down) / (self.rim_radius_mm * self.scale)).astype(np.float32))

    @cached_property
    def _empty(self) -> Image:
        out = self._from_bottom[..., None]
        bowl = self._colour * np.where(out > 0.96, 1.04, 1 - 0.22 * out**2)
        table = linear_bgr((112, 80, 54)) * np.clip(0.5 + 4 * (out - 1), 0.5, 1)
        return cv2.GaussianBlur(_encoded(np.where(out > 1, table, bowl)), (0, 0), 0.8)

    @cached_property
    def _grain(self) -> Array:
        return np.random.default_rng(self.seed).integers(-2, 3, (*self.size_px[::-1], 3), dtype=np.int8)

    def _with_spheres(self, floor: Image, left: int, top: int, lying: Sequence[LyingSphere]) -> Image:
        light: Array = cv2.LUT(floor, (np.arange(256, dtype=np.float32) / 255) ** 2.2)
        shade = np.ones((light.shape[0] // 4 + 1, light.shape[1] // 4 + 1), np.float32)
        rows, columns = np.ogrid[: shade.shape[0], : shade.shape[1]]
        for one in lying:
            x, y = self._seen_at(self._place_of(one))
            across, down = (4 * columns + left - x) / self._radius_px(one), (4 * rows + top - y) / self._radius_px(one)
            cast = np.hypot(across + self._lamp[0], down + self._lamp[1])
            shade *= 1 - (0.2 if self.ring_light else 0.6) * np.clip((1.3 - cast) / 0.5, 0, 1)
            shade *= 1 - 0.5 * np.clip(1 - np.hypot(across, down) / 2.4, 0, 1) ** 2
        light *= cv2.resize(shade, light.shape[1::-1])[..., None]
        for one in sorted(lying, key=lambda one: -np.linalg.norm(self._place_of(one))):
            self._add_sphere(light, left, top, one, [other for other in lying if other is not one])
        return _encoded(cv2.GaussianBlur(light, (0, 0), 0.6))

    def _add_sphere(self, light: Array, left: int, top: int, one: LyingSphere, others: list[LyingSphere]) -> None:
        place, radius_mm = self._place_of(one).astype(np.float32), one.sphere.diameter_mm / 2
        x, y = np.array(self._seen_at(place)) - (left, top)
        reach = self._radius_px(one) * float(np.linalg.norm(place) / place[2]) * 1.05 + 2
        window = np.s_[max(0, int(y - reach)) : max(0, int(y + reach)), max(0, int(x - reach)) : max(0, int(x + reach))]
        if not light[window].size:
            return
        rows, columns = np.indices(light[window].shape[:2], np.float32)
        across, down = (
            columns + window[1].start + left - self._axis_px[0],
            rows + window[0].start + top - self._axis_px[1],
        )
        rays = np.dstack([across, down, np.full_like(across, self.focal_px)]).astype(np.float32)
        rays /= np.linalg.norm(rays, axis=2, keepdims=True)
        passing = ((rays @ place)[..., None] * rays - place) / radius_mm
        off_centre = np.linalg.norm(passing, axis=2)
        cover = np.clip(0.5 + (1 - off_centre) * self._radius_px(one), 0, 1)[..., None]
        facing = np.sqrt(np.clip(1 - off_centre**2, 0, 1))
        normals = passing / np.maximum(off_centre, 1)[..., None] - facing[..., None] * rays
        mirrored = rays + 2 * facing[..., None] * normals
        ring, room = (0.45, 0.2) if self.ring_light else (0.0, 0.65)
        ambient = 0.25 + self._colour * (0.15 + 0.3 * (1 + normals[..., 2:]))
        surround = np.where(mirrored[..., 2:] > 0, 0.55 * self._colour, np.float32(0.2))
        for other in others:
            if self._gap_mm(one, other) < radius_mm:
                to_other = (self._place_of(other).astype(np.float32) - place) / radius_mm - normals
                distance = np.linalg.norm(to_other, axis=2)
                hidden = np.clip(np.sum(to_other * normals, axis=2) / distance**3, 0, 1)[..., None]
                tint = 0.5 * (linear_bgr(other.sphere.base) + linear_bgr((150, 30, 30))) / 2
                ambient = ambient * (1 - hidden * (1 - tint))
                blocked = np.sum(to_other * mirrored, axis=2) > np.sqrt(np.maximum(distance**2 - 1, 0))
                surround = np.where(blocked[..., None], 0.4 * tint, surround)
        direct = ring * facing + room * np.maximum(normals @ self._lamp, 0)
        glints = 2 * ring * np.exp(-(((np.sqrt(1 - facing**2) - 0.07) / 0.04) ** 2))
        glints += 3 * room * np.exp((mirrored @ self._lamp - 1) * 60)
        fresnel = (0.04 + 0.96 * (1 - facing) ** 5)[..., None]
        body = one.sphere.albedo(normals @ one.rotation) * (0.8 * ambient + direct[..., None])
        light[window] += cover * (body * (1 - fresnel) + fresnel * surround + glints[..., None] - light[window])


def _encoded(light: Array) -> Image:
    return np.asarray(GAMMA[(np.clip(light, 0, 1) * 4095).astype(np.int32)])


def cluster_spots(radii_mm: list[float], random: np.random.Generator) -> tuple[Array, list[tuple[int, int, float]]]:
    """Lay each sphere against two others, or against one and just short of another. Links are (a, b, length)."""
    spots, links = np.zeros((len(radii_mm), 2)), []
    for new in range(1, len(radii_mm)):
        reach = np.array(radii_mm[:new]) + radii_mm[new]
        gap_mm = random.uniform(0.32, 2.5) if random.random() < 0.25 else 0.0
        turn = random.uniform(0, 2 * np.pi)
        options = [(reach[0] * np.array([np.cos(turn), np.sin(turn)]), [(0, new, reach[0])])] if new == 1 else []
        for a, b in np.ndindex(new, new):
            step = spots[b] - spots[a]
            apart = float(np.linalg.norm(step))
            if a == b or apart >= reach[a] + reach[b]:
                continue
            along = (apart**2 + reach[a] ** 2 - (reach[b] + gap_mm) ** 2) / (2 * apart)
            aside = np.sqrt(max(reach[a] ** 2 - along**2, 0))
            spot = spots[a] + (along * step + aside * np.array([-step[1], step[0]])) / apart
            if np.all(np.linalg.norm(spots[:new] - spot, axis=1) > reach - 1e-6):
                options.append((spot, [(a, new, reach[a]), (b, new, reach[b] + gap_mm)]))
        middle = spots[:new].mean(axis=0)
        spots[new], chosen = min(options, key=lambda option: np.linalg.norm(option[0] - middle) + random.normal(0, 2))
        links += chosen
    return spots, links
