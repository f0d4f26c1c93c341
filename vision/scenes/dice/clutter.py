"""Things that lie among dice and are not dice: coins, tokens, buttons, beads, pencils, plugs, print and fingers."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from vision.pixels import Array
from vision.scenes.common.floors import paint, random_floor, scribble
from vision.scenes.common.hands import Hand, hand_layer
from vision.scenes.common.layers import filled
from vision.scenes.common.textures import hsv, noise_field
from vision.scenes.dice.glyphs import letter_ink

SIDE_PX = 96
_MIDDLE = (SIDE_PX // 2, SIDE_PX // 2)


def _blank(colour: list[float]) -> tuple[Array, Array]:
    return np.zeros((SIDE_PX, SIDE_PX), np.uint8), np.full((SIDE_PX, SIDE_PX, 3), colour, np.uint8)


def _disc(rng: Generator) -> tuple[Array, Array]:
    metal = hsv(rng.uniform(0.04, 0.15), rng.uniform(0, 0.7), rng.uniform(0.35, 0.95)) * 255
    is_coin = rng.random() < 0.55
    colour = metal.tolist() if is_coin else paint(rng)
    mask, face = _blank(colour)
    ink = (metal * rng.uniform(0.4, 1.4)).tolist() if is_coin else paint(rng)
    cv2.circle(mask, _MIDDLE, 44, (255,), -1, cv2.LINE_AA)
    if rng.random() < 0.3:
        cv2.circle(face, _MIDDLE, int(rng.integers(22, 36)), paint(rng), -1, cv2.LINE_AA)
    if rng.random() < 0.75:
        cv2.circle(face, _MIDDLE, int(rng.integers(34, 44)), ink, int(rng.integers(1, 5)), cv2.LINE_AA)
    if rng.random() < 0.4:  # lettering or notches round the rim
        for angle in np.linspace(0, 2 * np.pi, rng.integers(6, 26), endpoint=False):
            scribble(rng, face, 7, ink, 48 + 35 * np.array([np.cos(angle), np.sin(angle)]))
    pick = rng.random()
    if pick < 0.4:
        number = str(rng.choice([1, 2, 3, 5, 10, 20, 25, 50]))
        cv2.putText(face, number, (48 - 13 * len(number), 62), int(rng.integers(4)), 1.3, ink, 3, cv2.LINE_AA)
    elif pick < 0.8:
        for _ in range(rng.integers(1, 14)):
            scribble(rng, face, rng.uniform(6, 34), ink, rng.normal(48, 11, 2))
    elif pick < 0.88:  # a button's holes
        for hole in [(40, 40), (56, 56), (40, 56), (56, 40)][: rng.choice([2, 4])]:
            cv2.circle(face, hole, 3, (20, 20, 20), -1, cv2.LINE_AA)
    return mask, face


def _bead(rng: Generator) -> tuple[Array, Array]:
    mask, face = _blank(paint(rng))
    cv2.ellipse(mask, _MIDDLE, (44, int(rng.integers(30, 45))), 0, 0, 360, (255,), -1, cv2.LINE_AA)
    for _ in range(rng.integers(0, 3)):
        scribble(rng, face, rng.uniform(30, 90), paint(rng), rng.uniform(10, 86, 2))
    if rng.random() < 0.7:
        cv2.circle(face, rng.integers(28, 68, 2).tolist(), int(rng.integers(2, 7)), (255, 255, 255), -1, cv2.LINE_AA)
    return mask, face


def _pencil(rng: Generator) -> tuple[Array, Array]:
    mask, face = _blank(paint(rng))
    half = int(rng.integers(2, 9))
    outline = [(2, 48 - half), (78, 48 - half), (94, 48), (78, 48 + half), (2, 48 + half)]
    cv2.fillPoly(mask, [np.array(outline)], (255,), cv2.LINE_AA)
    face[:, 78:], face[:, 90:], face[:, : rng.integers(3, 16)] = (130, 180, 215), (30, 30, 30), paint(rng)
    cv2.putText(face, f"HB {rng.integers(1000)}", (22, 51), 0, 0.3, paint(rng), 1, cv2.LINE_AA)
    return mask, face


def _plug(rng: Generator) -> tuple[Array, Array]:
    """A metal tongue with square holes, on a handle."""
    mask, face = _blank([rng.uniform(110, 255)] * 3)
    half, handle, hole = (int(rng.integers(*span)) for span in ((18, 34), (10, 40), (3, 7)))
    cv2.rectangle(mask, (0, 48 - half), (88, 48 + half), (255,), -1)
    cv2.rectangle(mask, (0, 40 - half), (handle, 56 + half), (255,), -1)
    face[:, :handle] = paint(rng)
    for x in rng.integers(handle + 8, 80, rng.integers(1, 3)).tolist():
        for y in (48 - half // 2, 48 + half // 2):
            cv2.rectangle(face, (x - hole, y - hole), (x + hole, y + hole), [rng.uniform(0, 70)] * 3, -1)
    return mask, face


def lettering(rng: Generator, font: Path) -> Array:
    """A layer of heavy print, as on a board or a box. The holes of a bold B make it look like a 2."""
    letters = [letter_ink(font, str(letter)) for letter in rng.choice(list("ABBDEGMOPQRS4689"), rng.integers(1, 4))]
    ink = np.hstack([np.pad(letter, 7) for letter in letters])
    ink = cv2.dilate(ink, np.ones((rng.integers(1, 11),) * 2, np.uint8))
    ink = cv2.resize(ink, None, fx=0.8, fy=0.8, interpolation=cv2.INTER_AREA)
    to_middle = np.column_stack([np.eye(2), (SIDE_PX - np.array(ink.shape[::-1])) / 2])
    _, face = _blank(paint(rng) if rng.random() < 0.5 else [rng.uniform(190, 255)] * 3)
    return filled(cv2.warpAffine(ink, to_middle, (SIDE_PX, SIDE_PX)), face)


def _oddment(rng: Generator) -> tuple[Array, Array]:
    mask, _ = _blank([0.0] * 3)
    if rng.random() < 0.5:  # a card, a box, a key or a blank block
        short = int(rng.integers(16, 42))
        cv2.rectangle(mask, (6, 48 - short), (90, 48 + short), (255,), -1)
    else:
        cv2.circle(mask, _MIDDLE, 12, (255,), -1)
        for _ in range(rng.integers(2, 7)):
            scribble(rng, mask, rng.uniform(25, 50), [255.0], rng.uniform(30, 66, 2))
    return mask, random_floor(rng, SIDE_PX)


def _any_hand(rng: Generator, palm_mm: Array, heading_rad: float) -> Hand:
    skin = hsv(rng.uniform(0.01, 0.09), rng.uniform(0.2, 0.6), rng.uniform(0.3, 1))
    blue, green, red = (skin * 255).astype(int).tolist()
    return Hand(palm_mm[0], palm_mm[1], float(np.degrees(heading_rad)), (red, green, blue), spread=rng.uniform(0, 1))


def random_clutter(rng: Generator) -> Array:
    """A layer that one such thing roughly fills."""
    if rng.random() < 0.07:
        return hand_layer(_any_hand(rng, np.array([-25.0, 0]), 0), (SIDE_PX, SIDE_PX), _MIDDLE, rng.uniform(0.4, 0.55))
    mask, face = (_disc, _bead, _pencil, _plug, _oddment)[rng.choice(5, p=[0.45, 0.14, 0.08, 0.08, 0.25])](rng)
    height = np.minimum(cv2.distanceTransform(mask, cv2.DIST_L2, 3) / rng.uniform(2, 24), 1)
    light = 1 - rng.uniform(0, 0.5) * (1 - height) ** 2 + rng.uniform(0, 0.5) * cv2.Sobel(height, -1, 1, 0)
    light += rng.uniform(0, 0.2) * noise_field(rng, mask.shape, rng.uniform(0.7, 4), int(rng.integers(4)))
    return filled(mask, np.clip(face * light[..., None], 0, 255).astype(np.uint8))


def random_hand(rng: Generator, side_px: int, px_per_mm: float) -> Array:
    """A layer with fingers reaching towards some point of it."""
    heading = rng.uniform(0, 2 * np.pi)
    palm = rng.uniform(0, side_px / px_per_mm, 2) - rng.uniform(60, 130) * np.array([np.cos(heading), np.sin(heading)])
    return hand_layer(_any_hand(rng, palm, heading), (side_px, side_px), (0, 0), px_per_mm)
