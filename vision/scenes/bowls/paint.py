"""Hand-painted spheres to draw: patches, bands and wedges of red and black over a base colour."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from vision.pixels import Array, Rgb

BASE_COLOURS: dict[str, Rgb] = {
    "yellow": (238, 205, 50),
    "blue": (50, 100, 200),
    "green": (55, 160, 85),
    "white": (235, 235, 230),
    "purple": (130, 75, 175),
    "orange": (240, 130, 35),
    "pink": (240, 150, 185),
    "light blue": (125, 190, 230),
}
RED_PAINT: Rgb = (190, 30, 36)
BLACK_PAINT: Rgb = (26, 26, 28)
ROWS, COLUMNS = 256, 512  # of the latitude-longitude texture


def linear_bgr(rgb: Rgb) -> Array:
    return np.asarray(((np.array(rgb[::-1]) / 255) ** 2.2).astype(np.float32))


@dataclass(frozen=True)
class PaintedSphere:
    """The same owner and seed always give the same paint."""

    owner: str
    seed: int
    rgb: Rgb | None = None  # the base colour; by default the owner's name must be one of BASE_COLOURS
    diameter_mm: float = 22.0
    patches: int | None = None  # how many patches of paint; by default 3 to 6

    @property
    def base(self) -> Rgb:
        return self.rgb or BASE_COLOURS[self.owner]

    @property
    def shares(self) -> tuple[float, float, float]:
        """The true parts of the surface that are neutral, red and black."""
        area = np.broadcast_to(np.sin((np.arange(ROWS) + 0.5) * np.pi / ROWS)[:, None], (ROWS, COLUMNS))
        neutral, red, black = np.bincount(_textures(self)[0].ravel(), area.ravel(), 3) / area.sum()
        return float(neutral), float(red), float(black)

    def paints_at(self, directions: Array) -> Array:
        """0, 1 or 2 for neutral, red or black, in directions of the sphere's own frame."""
        column, row = (np.round(place).astype(int) for place in _texel(directions))
        return np.asarray(_textures(self)[0][np.clip(row, 0, ROWS - 1), column % COLUMNS])

    def albedo(self, directions: Array) -> Array:
        column, row = _texel(directions)
        row = np.clip(row, 0, ROWS - 1)
        return cv2.remap(_textures(self)[1], column, row, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP) / np.float32(
            255
        )


def _texel(directions: Array) -> tuple[Array, Array]:
    column = (np.arctan2(directions[..., 1], directions[..., 0]) + np.pi) * (COLUMNS / (2 * np.pi)) - 0.5
    row = np.arccos(np.clip(directions[..., 2], -1, 1)) * (ROWS / np.pi) - 0.5
    return column.astype(np.float32), row.astype(np.float32)


def random_rotation(random: np.random.Generator) -> Array:
    basis, triangle = np.linalg.qr(random.normal(size=(3, 3)))
    basis = basis * np.sign(np.diag(triangle))
    return np.asarray(basis * np.linalg.det(basis), np.float32)


def waves(points: Array, random: np.random.Generator, frequency: float) -> Array:
    """Smooth noise of about unit size."""
    phases = points @ (frequency * random.normal(size=(3, 5))).astype(np.float32)
    return np.asarray(np.sin(phases + random.uniform(0, 7, 5).astype(np.float32)) @ np.full(5, 0.6, np.float32))


def random_patch(points: Array, random: np.random.Generator) -> Array:
    local = points @ random_rotation(random)
    shape = random.choice(["cap", "polygon", "band"], p=[0.4, 0.45, 0.15])
    if shape == "cap":
        return np.asarray(local[..., 2] + 0.07 * waves(points, random, 1.5) > np.cos(random.uniform(0.45, 1.35)))
    if shape == "band":
        return np.asarray(
            (abs(local[..., 2] - random.uniform(0, 0.4)) < random.uniform(0.15, 0.3)) & (local[..., 0] > -0.5)
        )
    corners = int(random.integers(3, 6))
    inside = local[..., 2] > 0
    for turn in (np.arange(corners) + random.uniform(-0.2, 0.2, corners)) * 2 * np.pi / corners:
        inside &= local[..., 0] * np.cos(turn) + local[..., 1] * np.sin(turn) < local[..., 2] * random.uniform(0.4, 1.4)
    return np.asarray(inside)


@lru_cache(maxsize=16)
def _textures(sphere: PaintedSphere) -> tuple[Array, Array]:
    """Each texel's paint, and its linear colour."""
    random = np.random.default_rng([sphere.seed, *sphere.owner.encode()])
    down = ((np.arange(ROWS, dtype=np.float32) + 0.5) * np.float32(np.pi / ROWS))[:, None]
    around = ((np.arange(COLUMNS, dtype=np.float32) + 0.5) * np.float32(2 * np.pi / COLUMNS) - np.float32(np.pi))[None]
    points = np.dstack(np.broadcast_arrays(np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)))
    shaky = points + 0.012 * np.dstack([waves(points, random, 5) for _ in range(3)])
    paints = np.zeros((ROWS, COLUMNS), np.uint8)
    for number in range(int(random.integers(3, 7)) if sphere.patches is None else sphere.patches):
        paints[random_patch(shaky, random)] = 1 + number % 2
    colours = np.array([linear_bgr(sphere.base), linear_bgr(RED_PAINT), linear_bgr(BLACK_PAINT)])
    streaks = waves(points @ random_rotation(random) * np.array([1, 0.15, 0.15], np.float32), random, 18)
    thin = np.clip(0.025 + 0.015 * streaks, 0, 1)[..., None]  # the base shows through the brush strokes
    albedo = colours[paints] * (1 - thin) + colours[0] * thin
    return paints, np.round(albedo * 255).astype(np.uint8)
