"""Anything that dice might be thrown on, and much that is wilder: finding fails on floors never drawn."""

import string
from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from vision.pixels import Array, Image
from vision.scenes.common.textures import any_colour, hsv, log_uniform, noise_field


def paint(rng: Generator) -> list[float]:
    return [float(channel) for channel in any_colour(rng) * 255]


def _tinted(first: Array, second: Array, share: Array) -> Image:
    ramp = np.clip(np.linspace(first, second, 256) * 255, 0, 255).astype(np.uint8)
    return cv2.LUT(cv2.merge([np.clip(share * 255, 0, 255).astype(np.uint8)] * 3), ramp[None])


def _pair(rng: Generator) -> tuple[Array, Array]:
    first = any_colour(rng)
    return first, any_colour(rng) if rng.random() < 0.5 else first * rng.uniform(0.1, 0.8)


def _cloth(rng: Generator, side: int) -> Image:
    colour, shape = any_colour(rng), (side, side)
    grain = log_uniform(rng, 0.004, 0.16) * noise_field(rng, shape, log_uniform(rng, 0.4, 3), int(rng.integers(2)))
    return _tinted(colour * 0, colour * 2, 0.5 + grain + rng.uniform(0, 0.05) * noise_field(rng, shape, 4, 3))


def _wood(rng: Generator, side: int) -> Image:
    colour = hsv(rng.uniform(0.02, 0.12), rng.uniform(0.1, 0.85), rng.uniform(0.25, 0.95))
    grain = noise_field(rng, (side, side), log_uniform(rng, 0.5, 4), int(rng.integers(4)), log_uniform(rng, 3, 30))
    rings = np.sin(grain * rng.uniform(0.5, 6))
    return _tinted(colour * rng.uniform(0.3, 0.9), colour, 0.6 + 0.2 * grain + rng.uniform(0, 0.4) * rings)


def _blotches(rng: Generator, side: int) -> Image:
    field = noise_field(rng, (side, side), log_uniform(rng, 0.6, 6), int(rng.integers(4)), log_uniform(rng, 1, 2.5))
    if rng.random() < 0.4:
        field = np.sin(field * rng.uniform(1, 6))
    return _tinted(*_pair(rng), 0.5 + (field - rng.uniform(-1, 1) ** 3 * 2) * log_uniform(rng, 0.15, 3))


def _lumps(rng: Generator, side: int) -> Image:
    """Carpet, knitting, gravel and crumpled cloth: a rough surface lit from one side."""
    height = noise_field(rng, (side, side), log_uniform(rng, 1, 6), int(rng.integers(3)), log_uniform(rng, 1, 2))
    height = np.abs(height) if rng.random() < 0.5 else height
    slope = cv2.Sobel(height, -1, 1, 1 if rng.random() < 0.2 else 0)
    fibres = noise_field(rng, (side, side), rng.uniform(0.5, 1.5), 0, rng.uniform(1, 6))
    share = (
        rng.uniform(0.05, 0.25) * slope / slope.std() + rng.uniform(0, 0.25) * height + rng.uniform(0, 0.12) * fibres
    )
    colour = any_colour(rng)
    return _tinted(colour * rng.uniform(0, 0.4), colour * 1.3, 0.5 + share)


def _panels(rng: Generator, side: int) -> Image:
    """Keys, labels, bar codes and the corners of furniture: oblongs that share their directions."""
    image, size = _cloth(rng, side), log_uniform(rng, 14, 110)
    palette = [paint(rng) for _ in range(rng.integers(2, 6))] + [[235.0] * 3, [15.0] * 3]
    for _ in range(int(log_uniform(rng, 4, 50))):
        colour, ink = (palette[index] for index in rng.integers(len(palette), size=2))
        x, y, wide, high = (
            np.append(rng.uniform(-20, side, 2), size * np.exp(rng.normal(0, 0.6, 2)) + 2).astype(int).tolist()
        )
        pick = rng.random()
        for repeat in range(int(rng.integers(2, 6)) if pick < 0.2 else 1):
            left = x + repeat * (wide + 1 + wide // 6)
            cv2.rectangle(image, (left, y), (left + wide, y + high), colour, -1)
        if 0.2 < pick < 0.4:
            for bar in np.flatnonzero(rng.random(wide) < 0.3).tolist():
                cv2.line(image, (x + bar, y + high // 6), (x + bar, y + high * 5 // 6), ink, 1)
        elif pick > 0.65:
            for line in range(rng.integers(1, 4)):
                _write(rng, image, size / rng.uniform(1.5, 4), ink, (x, y + high * (line + 1) // 3))
    turn = cv2.getRotationMatrix2D((side / 2, side / 2), rng.uniform(0, 360), 1) + rng.normal(0, 0.1, (2, 3))
    return cv2.warpAffine(image, turn, (side, side), borderMode=cv2.BORDER_WRAP)


def _keys(rng: Generator, side: int) -> Image:
    """A keyboard, a calculator, or a board of holes and pegs: rows of die-sized things with a mark or none."""
    image, pitch = _cloth(rng, side), int(log_uniform(rng, 16, 90))
    colour = np.array(paint(rng) if rng.random() < 0.4 else [rng.choice([25.0, 50, 225])] * 3)
    ink, round_keys = [235.0 if colour.mean() < 128 else 20.0] * 3, rng.random() < 0.35
    half, stagger = int(pitch * rng.uniform(0.3, 0.46)), int(rng.choice([0, pitch // 3]))
    for y in range(0, side + pitch, pitch):
        for x in range(y // pitch * stagger % pitch, side + pitch, pitch):
            for shrink, shade in ((1, rng.uniform(0.5, 0.8)), (0.82, rng.uniform(0.9, 1.1))):
                reach, tone = int(half * shrink), (colour * shade).tolist()
                if round_keys:
                    cv2.circle(image, (x, y), reach, paint(rng) if rng.random() < 0.1 else tone, -1, cv2.LINE_AA)
                else:
                    cv2.rectangle(image, (x - reach, y - reach), (x + reach, y + reach), tone, -1)
            if rng.random() < (0.2 if round_keys else 0.9):
                mark = chr(rng.integers(33, 91))
                cv2.putText(image, mark, (x - half // 2, y), 0, pitch / 85, ink, 1 + pitch // 45, cv2.LINE_AA)
    return image


def _write(rng: Generator, image: Array, size_px: float, colour: list[float], at: tuple[int, int]) -> None:
    word = "".join(rng.choice(list(string.ascii_letters + string.digits * 3), rng.integers(1, 9)))
    cv2.putText(image, word, at, int(rng.integers(5)), size_px / 40, colour, 1 + int(size_px / 25), cv2.LINE_AA)


def scribble(rng: Generator, image: Array, size_px: float, colour: list[float], at: Array) -> None:
    """One small shape, line or word."""
    x, y = int(at[0]), int(at[1])
    thickness, pick = -1 if rng.random() < 0.7 else max(1, int(size_px / 8)), rng.random()
    if pick < 0.3:
        axes = (int(size_px / 2) + 1, int(size_px / 2 * rng.choice([1, rng.uniform(0.2, 1)])) + 1)
        cv2.ellipse(image, (x, y), axes, rng.uniform(0, 180), 0, 360, colour, thickness, cv2.LINE_AA)
    elif pick < 0.7:
        corners = int(rng.integers(3, 9))
        angles = np.linspace(0, 2 * np.pi, corners, endpoint=False) + rng.uniform(0, 7)
        radii = size_px / 2 * (1 if rng.random() < 0.4 else rng.uniform(0.3, 1.3, corners))
        outline = (np.column_stack([np.cos(angles) * radii, np.sin(angles) * radii]) + at).astype(np.int32)
        cv2.drawContours(image, [outline], 0, colour, thickness, cv2.LINE_AA)
    elif pick < 0.88:
        path = (at + np.cumsum(rng.normal(rng.normal(0, size_px / 3, 2), size_px / 5, (5, 2)), axis=0)).astype(np.int32)
        cv2.polylines(image, [path], False, colour, max(1, int(size_px / rng.uniform(5, 20))), cv2.LINE_AA)
    else:
        _write(rng, image, size_px, colour, (x, y))


def _litter(rng: Generator, side: int) -> Image:
    image, palette = _cloth(rng, side), [paint(rng) for _ in range(rng.integers(1, 9))]
    size = log_uniform(rng, 4, 60)
    for _ in range(int(log_uniform(rng, 15, 260))):
        colour = palette[rng.integers(len(palette))]
        scribble(rng, image, size * log_uniform(rng, 0.4, 2), colour, rng.uniform(0, side, 2))
    return image


def _repeated(rng: Generator, side: int) -> Image:
    """Weave, polka dots, checks, ruled paper, tiles and prints: one motif, over and over."""
    cell, pick = 48, rng.random()
    first, second = _pair(rng)
    motif = np.full((cell, cell, 3), first * 255, np.uint8)
    ink = [float(channel) for channel in second * 255]
    if pick < 0.25:
        for centre in [(12, 12), (36, 36)][: rng.integers(1, 3)]:
            cv2.circle(motif, centre, int(rng.integers(4, 12)), ink, -1, cv2.LINE_AA)
    elif pick < 0.5:
        motif[: rng.integers(1, 24)], motif[:, : rng.integers(0, 12)] = ink, ink
    elif pick < 0.6:
        motif[:24, :24], motif[24:, 24:] = ink, ink
    else:
        for _ in range(rng.integers(2, 10)):
            scribble(rng, motif, rng.uniform(5, 36), ink if rng.random() < 0.4 else paint(rng), rng.uniform(0, cell, 2))
        if rng.random() < 0.6:
            motif[24:] = motif[:24][::-1]
            motif[:, 24:] = motif[:, :24][:, ::-1]
    period = int(log_uniform(rng, 4, 110))
    tile = cv2.resize(motif, (period, period), interpolation=cv2.INTER_AREA if period < cell else cv2.INTER_LINEAR)
    turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1) * np.array([[1], [rng.uniform(0.7, 1)]])
    return cv2.warpAffine(tile, turn, (side, side), borderMode=cv2.BORDER_WRAP)


_SURFACES: tuple[Callable[[Generator, int], Image], ...] = (
    _cloth,
    _wood,
    _blotches,
    _litter,
    _repeated,
    _lumps,
    _panels,
    _keys,
)
_SHARES = (0.27, 0.11, 0.1, 0.1, 0.14, 0.09, 0.1, 0.09)


def random_floor(rng: Generator, side_px: int) -> Image:
    """A surface, often with the edges of a tray, a sheet or a table across it, under uneven light."""

    def surface() -> Image:
        return _SURFACES[rng.choice(len(_SURFACES), p=_SHARES)](rng, side_px)

    image = surface()
    for _ in range(rng.choice(4, p=[0.45, 0.3, 0.15, 0.1])):
        mask = np.zeros((side_px, side_px), np.uint8)
        scribble(rng, mask, side_px * log_uniform(rng, 0.3, 2), [255.0], rng.uniform(0, side_px, 2))
        cv2.copyTo(surface(), mask, image)
        if rng.random() < 0.4:
            rims, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
            cv2.drawContours(image, rims, -1, paint(rng), int(log_uniform(rng, 1, 14)), cv2.LINE_AA)
    if rng.random() < 0.3:  # crumbs, lint and glints
        colour = paint(rng) if rng.random() < 0.6 else [255.0] * 3
        for x, y in rng.integers(0, side_px, (int(log_uniform(rng, 3, 150)), 2)).tolist():
            cv2.circle(image, (x, y), int(log_uniform(rng, 0.5, 5)), colour, -1, cv2.LINE_AA)
    light = 1 + rng.uniform(0, 0.2) * noise_field(rng, image.shape[:2], log_uniform(rng, 2, 14), 3)
    light += log_uniform(rng, 0.004, 0.1) * noise_field(rng, image.shape[:2], log_uniform(rng, 0.5, 2), 0)
    return cv2.multiply(image, cv2.merge([cv2.convertScaleAbs(light, alpha=128)] * 3), scale=1 / 128)
