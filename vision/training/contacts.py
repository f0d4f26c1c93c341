"""Both sides of many contacts, with the paint that lies round each: the paint guesser's lessons."""

import cv2
import numpy as np
from numpy.random import Generator

from vision.pixels import Array, Image
from vision.scenes.bowls.contact import COLUMNS, HALF_HEIGHT, LEFT, RIGHT, ROWS, Stage, texels_of
from vision.scenes.bowls.paint import BASE_COLOURS, PaintedSphere, linear_bgr, random_rotation, waves
from vision.scenes.common.textures import hsv, log_uniform
from vision.spheres.paint.gaps import ASIDE_DEG, GAP_SHAPE, GUESSED_DEG, gap_offsets

CONTACT = np.dtype(
    [
        ("image", np.uint8, (*GAP_SHAPE, 3)),
        ("bases", np.float32, (2, 3)),
        ("paints", np.uint8, (len(GUESSED_DEG), len(ASIDE_DEG), 3)),
    ]
)
_PAIRS_A_STAGE, _PAIRS_A_PATTERN = 24, 80


def _patterns(rng: Generator) -> list[Array]:
    """One sphere's paint, turned three ways: each paint's share, and the base that brush strokes let through."""
    down, around = np.mgrid[0.5:ROWS, 0.5:COLUMNS].astype(np.float32) * np.float32(np.pi / ROWS)
    points = np.dstack([np.sin(down) * np.sin(around), np.sin(down) * np.cos(around), np.cos(down)])
    sphere = PaintedSphere("white", int(rng.integers(2**31)), patches=int(rng.integers(3, 9)))
    patterns = []
    for _ in range(3):
        order = rng.permutation(3) if rng.random() < 0.25 else np.r_[0, 1 + rng.permutation(2)]
        shares = np.eye(3, dtype=np.float32)[order][sphere.paints_at(points @ random_rotation(rng))]
        strokes = waves(points @ random_rotation(rng) * np.array([1, 0.15, 0.15], np.float32), rng, rng.uniform(10, 25))
        blotches = waves(points, rng, 1.5)
        through = np.clip(0.6 + 0.35 * strokes + 0.35 * blotches, 0, None) * (1 - shares[..., 0])
        patterns.append(np.dstack([cv2.GaussianBlur(shares, (3, 3), 0), through]))
    return patterns


def _base(rng: Generator) -> Array:
    if rng.random() < 0.6:
        return np.asarray(linear_bgr(BASE_COLOURS[rng.choice(list(BASE_COLOURS))]) * np.exp(rng.normal(-0.1, 0.15, 3)))
    return np.asarray(hsv(rng.uniform(0.07, 0.88), rng.uniform(0.15, 0.9), rng.uniform(0.5, 0.95)) ** 2.2)


def _palette(rng: Generator, base: Array, red: Array) -> Array:
    """The colour that each of a pattern's four shares adds."""
    black = log_uniform(rng, 0.006, 0.035) * np.exp(rng.normal(0, 0.08, 3))
    return np.array(
        [base, red * np.exp(rng.normal(0, 0.08, 3)), black, base * log_uniform(rng, 0.008, 0.13)], np.float32
    )


def _photographed(rng: Generator, light: Array, gain: Array) -> tuple[Image, Array]:
    """The picture, and its pixels to a radius."""
    radius_px = log_uniform(rng, 44, 60) if rng.random() < 0.15 else rng.uniform(60, 105)
    size = np.round(radius_px * np.array([RIGHT - LEFT, 2 * HALF_HEIGHT])).astype(int)
    blur_radii = rng.uniform(0.35, 1.0) / radius_px
    rays_a_radius = np.array(light.shape[1::-1]) / (RIGHT - LEFT, 2 * HALF_HEIGHT)
    across_rays, down_rays = np.hypot(blur_radii, 0.25 / radius_px) * rays_a_radius
    light = cv2.resize(cv2.GaussianBlur(light, (0, 0), across_rays, sigmaY=down_rays), size.tolist())
    light = cv2.transform(light, np.diag(gain))
    grain = rng.standard_normal(light.shape, np.float32) * np.sqrt(light + 0.01) * log_uniform(rng, 0.004, 0.035)
    image = cv2.convertScaleAbs(cv2.pow(np.clip(light + grain, 0, 1), 1 / 2.2), alpha=255)
    if rng.random() < 0.85:
        left = int(rng.integers(8))  # so that the blocks fall anywhere
        padded = cv2.copyMakeBorder(image, 0, 0, left, 0, cv2.BORDER_REPLICATE)
        _, packed = cv2.imencode(".jpg", padded, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(78, 98))])
        image = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))[:, left:]
    return image, size / (RIGHT - LEFT, 2 * HALF_HEIGHT)


def _around_contact(stage: Stage, side: int) -> Array:
    above, aside = np.meshgrid(np.radians(GUESSED_DEG), np.radians(ASIDE_DEG), indexing="ij")
    facing = 1 - 2 * side
    above = above + facing * np.arcsin(stage.centres[1, 2] / 2)
    return np.dstack([facing * np.cos(above) * np.cos(aside), facing * np.cos(above) * np.sin(aside), np.sin(above)])


def _draw_pair(rng: Generator, stage: Stage, pool: list[Array], records: Array) -> None:
    patterns = [np.roll(pool[rng.integers(len(pool))], rng.integers(COLUMNS), axis=1) for _ in records]
    red = hsv(rng.normal(0.99, 0.012), rng.uniform(0.72, 0.92), rng.uniform(0.62, 0.85))
    bases = np.array([_base(rng), _base(rng)])[[0, int(rng.random() < 0.6)]]
    textures = [pattern @ _palette(rng, base, red**2.2) for pattern, base in zip(patterns, bases, strict=True)]
    exposure = np.exp(rng.normal(-0.15, 0.25) + rng.normal(0, 0.05, 3))
    image, radius_px = _photographed(rng, stage.draw(textures), exposure / stage.top_light)
    for side, record in enumerate(records):
        error = 0.012 if rng.random() < 0.15 else 0.004  # of the outline that the reader will have fitted
        across, down = gap_offsets(np.pi * side + rng.normal(0, 0.01))
        columns = (across + stage.centres[side, 0] + rng.normal(0, error) - LEFT) * radius_px[0] - 0.5
        rows = (down + rng.normal(0, error) + HALF_HEIGHT) * radius_px[1] - 0.5
        record["image"] = cv2.remap(image, columns.astype(np.float32), rows.astype(np.float32), cv2.INTER_LINEAR)
        seen = bases[[side, 1 - side]] * exposure * np.exp(rng.normal(0, 0.15, (2, 1)) + rng.normal(0, 0.08, (2, 3)))
        record["bases"] = 255 * np.minimum(seen + rng.uniform(0, 0.015), 1) ** (1 / 2.2)
        paints = cv2.remap(patterns[side], *texels_of(_around_contact(stage, side)), cv2.INTER_LINEAR)
        record["paints"] = np.round(255 * paints[..., :3])


def draw_contacts(rng: Generator, pairs: int) -> Array:
    records = np.zeros((pairs, 2), CONTACT)
    pool = [pattern for _ in range(1 + pairs // _PAIRS_A_PATTERN) for pattern in _patterns(rng)]
    for first in range(0, pairs, _PAIRS_A_STAGE):
        stage = Stage(rng)
        for pair in records[first : first + _PAIRS_A_STAGE]:
            _draw_pair(rng, stage, pool, pair)
    return records.ravel()
