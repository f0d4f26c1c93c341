"""Paint and marker ink of every quality, for the spheres that the networks learn from.

A *coat* is a latitude-longitude texture of codes. 0 is bare; 1 to 127 is red and 128 to 255 black, from a gap between
two strokes to the thickest layer. A *palette* turns the codes into colours, so that one coat serves many spheres.
"""

import numpy as np
from numpy.random import Generator

from vision.pixels import Array
from vision.scenes.bowls.paint import BASE_COLOURS, COLUMNS, ROWS, linear_bgr, random_patch, random_rotation, waves
from vision.scenes.common.textures import hsv, log_uniform, noise_field

PAINT_OF_CODE = np.repeat(np.arange(3, dtype=np.uint8), [1, 127, 128])
_THICKNESS = np.r_[0, np.linspace(0, 2, 127), np.linspace(0, 2, 128)].astype(np.float32)[:, None]  # 1 is one stroke

_DOWN, _AROUND = (np.mgrid[0.5:ROWS, 0.5:COLUMNS] * (np.pi / ROWS)).astype(np.float32)
_POINTS = np.dstack([-np.sin(_DOWN) * np.cos(_AROUND), -np.sin(_DOWN) * np.sin(_AROUND), np.cos(_DOWN)])


def codes_at(coat: Array, directions: Array) -> Array:
    """`directions` is 3 x points."""
    x, y, z = directions
    column = ((np.arctan2(y, x) + np.float32(np.pi)) * np.float32((COLUMNS - 0.01) / (2 * np.pi))).astype(np.int32)
    row = (np.arccos(np.clip(z, -1, 1)) * np.float32((ROWS - 0.01) / np.pi)).astype(np.int32)
    return np.asarray(coat.take(row * COLUMNS + column))


def random_coat(rng: Generator, inked: bool) -> Array:
    coat = np.zeros((ROWS, COLUMNS), np.uint8)
    shaky = _POINTS + log_uniform(rng, 0.004, 0.02) * np.dstack([waves(_POINTS, rng, 6) for _ in range(3)])
    first = int(rng.integers(2))
    for number in range(int(rng.integers(3, 13))):
        thickness, overshoot = _strokes(rng, inked)
        inside = random_patch(shaky + overshoot, rng)
        if number > 1 and rng.random() < 0.15:
            coat[inside] = 0
        else:
            coat[inside] = (1, 128)[(first + number) % 2] + np.clip(63 * thickness[inside], 0, 126).astype(np.uint8)
    if rng.random() < 0.35:
        rough = _POINTS + 0.015 * waves(_POINTS, rng, 25)[..., None] * random_rotation(rng)[0]
        rough /= np.linalg.norm(rough, axis=2, keepdims=True)
        for _ in range(int(rng.integers(5, 30))):  # chips
            coat[rough @ random_rotation(rng)[0] > np.cos(log_uniform(rng, 0.02, 0.12))] = 0
    return coat


def _strokes(rng: Generator, inked: bool) -> tuple[Array, Array]:
    """Side by side round some axis: how thick they lie, and how far each one's end overshoots the patch."""
    axes = random_rotation(rng)
    x, y, z = np.moveaxis(_POINTS @ axes, -1, 0)
    across = (np.arccos(np.clip(z, -1, 1)) + 0.01 * waves(_POINTS, rng, 3)) / log_uniform(rng, 0.05, 0.16) + 1
    stroke, within = np.divmod(across, np.float32(1))
    stroke = stroke.astype(np.int32) % 64
    along = np.arctan2(y, x)
    each = rng.standard_normal((4, 64), np.float32)
    drift = np.sin(along * rng.uniform(2, 7) + 9 * each[0][stroke])
    thickness = 1 + rng.uniform(0.05, 0.3) * (each[1][stroke] + drift)
    thickness += rng.uniform(0, 0.2) * noise_field(rng, (ROWS, COLUMNS), rng.uniform(0.5, 2), 1, 6)
    if not inked:
        return thickness, np.zeros(1, np.float32)
    seam = each[2][stroke] + drift
    thickness += rng.uniform(0.2, 0.9) * (within < 0.3) * (seam < 0)  # where two strokes overlap
    thickness *= 1 - rng.uniform(0.6, 1) * (within < rng.uniform(0.15, 0.4)) * (seam > rng.uniform(0.6, 2.2))
    overshoot = log_uniform(rng, 0.008, 0.05) * (each[3][stroke] + 2 * np.sqrt(within * (1 - within)))
    return thickness, overshoot[..., None] * np.cross(axes[:, 2], _POINTS)


def random_base(rng: Generator, inked: bool) -> Array:
    """Linear blue, green and red. Ink shows only on a fairly pale base."""
    if rng.random() < 0.07:  # white is the hardest to tell from the bowl
        base = rng.uniform(0.7, 0.9) * np.exp(rng.normal(0, 0.03, 3))
    elif not inked and rng.random() < 0.14:  # close to a paint, which teaching can warn of only if it is told apart
        reddish = hsv(rng.uniform(0.025, 0.07), rng.uniform(0.55, 0.85), rng.uniform(0.6, 0.95))
        dark = hsv(rng.uniform(0.08, 0.85), rng.uniform(0.1, 0.7), rng.uniform(0.34, 0.55))
        base = (reddish if rng.random() < 0.6 else dark) ** 2.2
    elif rng.random() < 0.55:
        base = linear_bgr(BASE_COLOURS[rng.choice(list(BASE_COLOURS))]) * np.exp(rng.normal(-0.03, 0.13, 3))
    else:
        base = hsv(rng.uniform(0.07, 0.9), rng.uniform(0.05, 0.9), rng.uniform(0.55, 0.97)) ** 2.2
    if inked and base[2] < 0.15 and rng.random() < 0.7:
        base = base + rng.uniform(0.1, 0.35) * (1 - base)
    return np.minimum(base, 0.92).astype(np.float32)


def random_palette(rng: Generator, base: Array, inked: bool) -> Array:
    """The linear colour of each code. Paint hides the base, while ink only filters it."""
    is_red = PAINT_OF_CODE[:, None] == 1
    if inked:
        green = log_uniform(rng, 0.015, 0.12)
        red = np.array([green * rng.uniform(0.8, 2), green, rng.uniform(0.62, 0.95)])
        black = log_uniform(rng, 0.012, 0.09) * np.exp(rng.normal(0, 0.15, 3) + rng.uniform(0, 0.4) * np.r_[1, 0, 0.5])
        through = np.where(is_red, red, black) ** _THICKNESS
        pigment = np.where(is_red, np.array([0.05, 0.04, 1]) * log_uniform(rng, 0.015, 0.12), rng.uniform(0.001, 0.01))
        return np.asarray(base * through + pigment * (1 - through[:, 1:2]), np.float32)
    red = hsv(rng.normal(0.993, 0.011), rng.uniform(0.74, 0.93), rng.uniform(0.58, 0.88)) ** 2.2
    black = log_uniform(rng, 0.005, 0.035) * np.exp(rng.normal(0, 0.08, 3))
    through = log_uniform(rng, 0.004, 0.1) ** np.sqrt(_THICKNESS)
    return np.asarray(base * through + np.where(is_red, red, black) * (1 - through), np.float32)
