"""Pictures for the cover network, from drawn films of random play, with odd hands, clutter and bad light added."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from vision.pixels import Array, Image
from vision.scenes.common.floors import paint, scribble
from vision.scenes.common.textures import any_colour, log_uniform, noise_field
from vision.scenes.films.footage import SMALL_PX, Exposure, Footage
from vision.scenes.films.play import Play
from vision.scenes.films.stage import Instant, placed
from vision.stillness.cover import network_input, shrunk

EXAMPLES_A_PLAY = 14
_GRAIN = np.random.default_rng(0).standard_normal((300, 300, 1), np.float32).repeat(3, axis=2)
_BLOTCHES = cv2.resize(np.random.default_rng(1).standard_normal((40, 40, 3), np.float32), (300, 300))  # of compression


def examples(rng: Generator) -> Iterator[Array]:
    """Each has eleven planes: the picture, the backdrop and the earlier picture in colour, then cover and rolling."""
    width_mm = rng.uniform(280, 450) if rng.random() < 0.55 else log_uniform(rng, 100, 620)
    play = Play(rng, rng.choice([12, 15, 30]), width_mm).perform(2)
    play.hand_scale *= rng.uniform(1, 1.35)  # under a low camera
    footage = Footage(rng, play, width_mm, hand_held=False)
    exposures = list(footage.exposures())
    interest = np.array([1 + bool(each.now.hand) + _rolls(each) * (8 if each.now.hand else 12) for each in exposures])
    for index in rng.choice(len(exposures), EXAMPLES_A_PLAY, p=interest / interest.sum()):
        with_hand = rng.random() < 0.1
        earlier = [each for each in exposures[:index] if with_hand or each.now.hand is None] or exposures[:1]
        yield _example(rng, play, footage, exposures[index], earlier[rng.integers(len(earlier))].now)


def lit(rng: Generator, example: Array) -> tuple[Array, Array]:
    """The network's input and the two masks, mirrored at random, under any light and through any camera."""
    example = cv2.flip(example, int(rng.integers(-1, 2))) if rng.random() < 0.75 else example
    shape = example.shape[0], example.shape[1]
    gain = np.diag(log_uniform(rng, 0.4, 1.4) * np.exp(rng.normal(0, 0.12, 3)))
    grain, blotches, pictures = log_uniform(rng, 0.3, 2.5), log_uniform(rng, 0.3, 3.5), []
    for first, chance_relit in ((0, 0.1), (3, 0.35), (6, 0.08)):
        top, left = rng.integers(140, size=2)
        window = np.s_[top : top + shape[0], left : left + shape[1]]
        picture = cv2.transform(np.ascontiguousarray(example[..., first : first + 3]), gain)
        if rng.random() < chance_relit:
            picture = cv2.multiply(picture, _light(rng, shape), dtype=cv2.CV_8U)
        noise = cv2.addWeighted(_GRAIN[window], grain, _BLOTCHES[window], blotches, 0)
        pictures.append(cv2.add(picture, noise, dtype=cv2.CV_8U))
    if rng.random() < 0.12:  # the focus hunts
        blurred = rng.integers(3)
        pictures[blurred] = cv2.GaussianBlur(pictures[blurred], (0, 0), rng.uniform(0.4, 1.1))
    planes = network_input(*pictures)
    masks = np.pad(example[..., 9:], ((0, len(planes) - shape[0]), (0, 0), (0, 0)), "edge")
    return planes, cv2.resize(masks, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) / np.float32(255)


def _rolls(exposure: Exposure) -> bool:
    return any(die.tilt_deg for die in (*exposure.now.dice, *exposure.before.dice))


def _example(rng: Generator, play: Play, footage: Footage, exposure: Exposure, backdrop: Instant) -> Array:
    now, before, view = exposure.now, exposure.before, np.array(exposure.now.view)
    if rng.random() < 0.15 and now.dice:  # a pool, in a heap
        middle = play.vacancy()
        die = replace(now.dice[0], tilt_deg=0)
        heap = [placed(die, middle + rng.normal(0, 35, 2), yaw_deg=9.0 * n, serial=-n) for n in range(1, 19)]
        if rng.random() < 0.6:
            now, before = (replace(each, dice=(*each.dice, *heap)) for each in (now, before))
        else:
            backdrop = replace(backdrop, dice=tuple(heap))
    skin = _skin(rng, footage.floor)
    red, green, blue = (round(level + (235 - level) * rng.uniform(0.3, 0.5)) for level in skin)
    pose: dict[str, Any] = {
        "skin": skin,
        "splay": rng.random(),
        "nails": (red, green, blue) if rng.random() < 0.7 else None,
    }
    grasp = rng.uniform(0.2, 1.5)

    def dressed(instant: Instant, error_mm: float) -> Instant:
        hand = instant.hand and replace(instant.hand, **pose, spread=grasp * instant.hand.spread)
        x, y, turn, zoom = (view + error_mm * rng.normal(0, (1, 1, 0.004, 0.004))).tolist()
        return replace(instant, hand=hand, view=(x, y, turn, zoom), cup_mm=instant.cup_mm if hand else None)

    now, before = dressed(now, 0), dressed(before, rng.choice([0, 0, 0.4]))
    backdrop = dressed(backdrop, rng.choice([0, 0, 0.5, 1.5]))
    shots = [Exposure(0, now, before), Exposure(0, backdrop, backdrop), Exposure(0, before, now)]
    pictures = [footage.draw(shot, SMALL_PX) for shot in shots]
    layers = [footage.hand_and_cup(shot) for shot in shots]
    covers = [np.zeros(pictures[0].shape[:2], np.uint8) if layer is None else layer[..., 3] for layer in layers]
    rolling = cv2.subtract(footage.rolling(shots[0]), cv2.min(covers[0], covers[2]))
    _mark_hands(rng, pictures, covers)
    if rng.random() < 0.3:
        changed = [0, 2] if rng.random() < 0.7 else [1]
        _add_thing(rng, [pictures[index] for index in changed], [covers[index] for index in changed])
    return np.dstack([shrunk(picture) for picture in (*pictures, covers[0], rolling)])


def _skin(rng: Generator, floor: Image) -> tuple[int, int, int]:
    """Any skin or glove, or one that all but matches the floor."""
    if rng.random() < 0.4:
        bgr = np.median(floor[270:450:9, 270:450:9], axis=(0, 1)) * log_uniform(rng, 0.6, 1.4) + rng.normal(0, 9, 3)
    elif rng.random() < 0.15:
        bgr = 255 * any_colour(rng)
    else:
        bgr = rng.uniform(80, 255) * np.array([0.68, 0.79, 1]) ** rng.uniform(0.5, 2.5)
    blue, green, red = np.clip(bgr, 0, 255).astype(int).tolist()
    return red, green, blue


def _mark_hands(rng: Generator, pictures: list[Image], covers: list[Array]) -> None:
    """Shade, knuckles, creases, nails, a patterned sleeve, and dice in an open palm."""
    shape = covers[0].shape[0], covers[0].shape[1]
    relief = 1 + rng.uniform(0, 0.16) * noise_field(rng, shape, log_uniform(rng, 1, 5), 3, rng.uniform(1, 5))
    relief *= np.exp(log_uniform(rng, 0.02, 0.5) * noise_field(rng, shape, 9, 3))
    for picture, cover in zip(pictures, covers, strict=True):
        inside = np.argwhere(cover[::4, ::4] > 200)[:, ::-1] * 4
        if len(inside):
            marked = cv2.convertScaleAbs(picture * relief[..., None])
            for at in inside[rng.integers(len(inside), size=rng.choice([0, 0, 3, 10]))]:
                scribble(rng, marked, rng.uniform(4, 18), paint(rng), at)
            cv2.copyTo(marked, np.uint8(1) * (cover > 160), picture)


def _add_thing(rng: Generator, pictures: list[Image], covers: list[Array]) -> None:
    """A card, a phone, a pencil, a coin, an upturned cup or a heap of spheres, which lies still."""
    shape = np.zeros(covers[0].shape, np.uint8)
    middle = rng.uniform((0, 0), shape.shape[::-1])
    if rng.random() < 0.5:
        corners = cv2.boxPoints((middle.tolist(), (log_uniform(rng, 5, 65), rng.uniform(20, 130)), rng.uniform(0, 180)))
        cv2.fillConvexPoly(shape, corners.astype(np.int32), (255,))
    else:
        radius_px = rng.uniform(8, 36)
        for place in middle + rng.normal(0, radius_px, (rng.choice([1, 1, 4]), 2)):
            cv2.circle(shape, place.astype(int).tolist(), round(radius_px), (255,), -1)
    thing = np.full_like(pictures[0], paint(rng))
    for _ in range(rng.choice([0, 4, 12])):
        scribble(rng, thing, rng.uniform(5, 30), paint(rng), middle + rng.normal(0, 22, 2))
    for picture, cover in zip(pictures, covers, strict=True):
        cv2.copyTo(thing, np.uint8(1) * (shape > cover), picture)


def _light(rng: Generator, shape: tuple[int, int]) -> Array:
    """Another lamp: of another colour, uneven, and with shadows of its own."""
    light = np.exp(rng.uniform(0, 0.25) * cv2.resize(rng.standard_normal((3, 4), np.float32), shape[::-1]))
    if rng.random() < 0.5:
        shadow = np.zeros(shape, np.uint8)
        scribble(rng, shadow, rng.uniform(40, 220), [255.0], rng.uniform((0, 0), shape[::-1]))
        softness_px = int(log_uniform(rng, 2, 30))
        light *= 1 + np.float32(rng.uniform(-0.45, 0.6) / 255) * cv2.blur(shadow, (softness_px, softness_px))
    return np.asarray(cv2.merge([light * float(tint) for tint in np.exp(rng.normal(0, 0.15, 3))]))
