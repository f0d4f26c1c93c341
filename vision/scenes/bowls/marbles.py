"""The bare parts of a glass marble: swirls in opaque glass, and the far side's paint seen through clear glass."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from vision.pixels import Array
from vision.scenes.bowls.coats import codes_at
from vision.scenes.common.textures import hsv, log_uniform

REFRACTIVE_INDEX = 1.5


@dataclass(frozen=True, eq=False)
class Glass:
    clear: bool
    vein: Array  # the linear colour of the swirl
    vein_share: float
    waves: Array  # 3 x 3: the swirl's direction, and two that bend it
    floor_light: float  # clear glass gathers the light onto the floor beneath it
    inner_light: float  # on the back of the paint

    def bare_colours(self, coat: Array, palette: Array, rotation: Array, normals: Array, floor: Array) -> Array:
        """For points of the surface (3 x points, z towards the lens), were they unpainted."""
        along, first, second = self.waves @ (rotation @ normals)
        vein = self.vein_share * np.clip(0.3 + 0.9 * np.sin(along + 2.5 * np.sin(first) + np.sin(second)), 0, 1)
        colours = palette[0] + vein[:, None] * (self.vein - palette[0])
        if not self.clear:
            return np.asarray(colours)
        behind = codes_at(coat, rotation @ _exits(normals))
        caustic = self.floor_light * (1 + 0.3 * np.sin(first / 2)) * (0.8 + 0.6 * (1 - normals[2]) ** 2)
        lit = np.where(behind[:, None] > 0, self.inner_light * palette[behind], caustic[:, None] * floor)
        return np.asarray(colours * lit)


def _exits(normals: Array) -> Array:
    """Where the rays from the lens leave a ball of glass. All do within 12 degrees of its far pole."""
    sine = np.clip(np.hypot(normals[0], normals[1]), 1e-6, 1)
    aside = 2 * np.arcsin(sine / REFRACTIVE_INDEX) - np.arcsin(sine)
    return np.vstack([normals[:2] * np.sin(aside) / sine, -np.cos(aside)])


def random_tint(rng: Generator) -> Array:
    """What clear glass lets through."""
    return np.asarray(hsv(rng.uniform(0.08, 0.9), rng.uniform(0, 0.55), rng.uniform(0.85, 1)) ** 2.2, np.float32)


def random_glass(rng: Generator, base: Array, clear: bool) -> Glass:
    vein = hsv(rng.uniform(0.08, 0.85), rng.uniform(0, 0.6), rng.uniform(0.55, 1)) ** 2.2
    vein = vein if rng.random() < 0.6 else base * rng.uniform(0.4, 0.8)
    share = rng.uniform(0.2, 0.9) * (rng.random() < (0.25 if clear else 0.8))
    waves = rng.normal(size=(3, 3)) * np.array([[log_uniform(rng, 2, 12)], [1.5], [3]])
    light = log_uniform(rng, 0.6, 2.8), log_uniform(rng, 0.05, 0.4)
    return Glass(clear, vein.astype(np.float32), share, waves.astype(np.float32), *light)
