"""Sheets of numerals as distance fields, from engraver's strokes of our own or from installed fonts."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from vision.pixels import Array
from vision.scenes.dice.ornaments import emblem, fate_signs, filigree, rosette

TILE_PX, NUMERAL_PX = 96, 40
LOGOS = tuple(f"logo{number}" for number in range(8))
FILIGREES = tuple(f"filigree{number}" for number in range(3))
FATE_SIGNS = {-1: "minus", 0: "blank", 1: "plus"}
_NUMERALS = (*map(str, range(21)), "00", *map(str, range(30, 100, 10)), "6.", "9.", "6_", "9_")
LABELS = (*_NUMERALS, *LOGOS, *FATE_SIGNS.values(), *FILIGREES)
_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ?!&#@aefhkmrt"  # an I or an O cannot be told from a numeral
# Weather, stars, weapons, chess men, suits, arrows and skulls; no dots, bars or crosses, which dice use for numbers.
_ICON_RANGES = (
    *((0x2600, 0x2607), (0x260E, 0x2627), (0x262A, 0x2630), (0x2638, 0x2668), (0x2690, 0x26A2)),
    *((0x2726, 0x274C), (0x1F400, 0x1F420), (0x1F525, 0x1F52F), (0x1F5E1, 0x1F5E2), (0x1F6E1, 0x1F6E2)),
    *((0x2794, 0x2795), (0x2798, 0x27AF), (0x27B1, 0x27BF), (0x1F479, 0x1F481), (0x1F4A2, 0x1F4AC)),
)
_ICONS = "".join(chr(code) for first, last in _ICON_RANGES for code in range(first, last))
_DRAWN_PX = 2 * NUMERAL_PX  # numerals are drawn large, so that their fields are smooth
_LOGO_PX = int(1.25 * _DRAWN_PX)


@dataclass(frozen=True, eq=False)
class Sheet:
    """A column of tiles, one for each label. A pixel holds its distance outside the ink, in numeral heights."""

    distances: Array
    widths: Array  # of each label, in numeral heights
    half_stroke: float


def _arc(x: float, y: float, across: float, down: float, start_deg: float, end_deg: float) -> list[tuple[float, float]]:
    return [(x + across * np.cos(a), y - down * np.sin(a)) for a in np.radians(np.linspace(start_deg, end_deg, 20))]


def _strokes(rng: Generator) -> list[list[list[tuple[float, float]]]]:
    """The ten digits as lines in a unit square, in one of the many hands that engravers have."""
    waist, bowl, bar = rng.uniform(0.42, 0.5), rng.uniform(0.28, 0.35), rng.uniform(0.66, 0.78)
    stem = [(0.5, 0.0), (0.5, 1.0)]
    flag = [(rng.uniform(0.05, 0.25), rng.uniform(0.08, 0.28)), *stem]
    upper, lower = (0.5, waist / 2, rng.uniform(0.38, 0.46), waist / 2), (0.5, (1 + waist) / 2, 0.5, (1 - waist) / 2)
    belly = _arc(0.48, 1 - bowl, 0.52, bowl, rng.uniform(125, 145), rng.uniform(-165, -135))
    curl = rng.uniform(50, 85)
    curled = _arc(0.58, 0.55, 0.58, 0.55, curl, 190)
    if curl > 76:  # a hook so long that the 6 is nearly an 8
        curled = [*_arc(0.5, 0.25, 0.47, 0.25, 4 * (curl - 75), 180), (0.0, 1 - bowl)]
    straight = [(rng.uniform(0.55, 0.75), 0.0), (0.07, 1 - 1.5 * bowl)]
    six = [_arc(0.5, 1 - bowl, 0.5, bowl, 0, 360), curled if rng.random() < 0.65 else straight]
    round_zero = _arc(0.5, 0.5, 0.5, 0.5, 0, 360)
    tall_zero = [*_arc(0.5, 0.3, 0.5, 0.3, 0, 180), *_arc(0.5, 0.7, 0.5, 0.3, 180, 360), (1.0, 0.3)]
    choices = [
        [[round_zero], [tall_zero]],
        [[stem], [stem], [flag], [flag], [flag, [(0.12, 1.0), (0.88, 1.0)]]],
        [[[*_arc(0.5, 0.27, 0.47, 0.27, rng.uniform(150, 185), rng.uniform(-50, -25)), (0.0, 1.0), (1.0, 1.0)]]],
        [[_arc(*upper, 160, -100), _arc(*lower, 100, -160)]] * 2
        + [[[(0.08, 0.0), (0.92, 0.0), (0.4, 1 - 2 * bowl)], _arc(0.48, 1 - bowl, 0.52, bowl, 100, -155)]],
        [[[(0.78, 1.0), (0.78, 0.0), (-0.05, bar), (1.05, bar)]]] * 3
        + [[[(rng.uniform(0.05, 0.5), 0.0), (0.0, bar), (1.05, bar)], [(0.76, rng.uniform(0, 0.4)), (0.76, 1.0)]]],
        [[[(0.9, 0.0), (0.2, 0.0), *belly]]],
        [six],
        [
            [[(0.0, 0.0), (1.0, 0.0), (rng.uniform(0.2, 0.45), 1.0)]],
            [[(0.0, 0.0), *_arc(1.7, 1, 1.35, 1.17, 121, 180)]],
        ],
        [[_arc(*upper, 0, 360), _arc(*lower, 0, 360)]],
        [[[(1 - x, 1 - y) for x, y in line] for line in six]],
    ]
    return [forms[rng.integers(len(forms))] for forms in choices]


def _engraved_digits(rng: Generator) -> list[Array]:
    thickness = int(rng.integers(7, 13))
    size = np.array([rng.uniform(0.48, 0.68), 1]) * (_DRAWN_PX - thickness)
    digits = []
    for lines in _strokes(rng):
        ink = np.zeros((2 * _DRAWN_PX, 2 * _DRAWN_PX), np.uint8)
        cv2.polylines(
            ink, [np.round(np.array(line) * size + 30).astype(np.int32) for line in lines], False, (255,), thickness
        )
        digits.append(ink)
    return digits


def _printed(font: Path, characters: str) -> list[Array]:
    face, inks = ImageFont.truetype(str(font), 110), []
    for character in characters:
        page = Image.new("L", (200, 220))
        ImageDraw.Draw(page).text((30, 160), character, fill=255, font=face, anchor="ls")
        inks.append(np.asarray(page))
    return inks


def _trimmed(ink: Array) -> Array:
    left, top, width, height = cv2.boundingRect((ink > 127).astype(np.uint8))
    wide = int(np.clip(round(width * _DRAWN_PX / height), 4, 0.95 * _DRAWN_PX))
    return cv2.resize(ink[top : top + height, left : left + width], (wide, _DRAWN_PX), interpolation=cv2.INTER_AREA)


def letter_ink(font: Path, letter: str) -> Array:
    return _trimmed(_printed(font, letter)[0])


def _icon(rng: Generator, font: Path, side_px: int) -> Array:
    ink = _printed(font, _ICONS[rng.integers(len(_ICONS))])[0]
    ink = cv2.dilate(ink, np.ones((rng.integers(2, 5),) * 2, np.uint8))
    left, top, width, height = cv2.boundingRect(ink)
    scale = side_px / max(width, height)
    return cv2.resize(ink[top : top + height, left : left + width], None, fx=scale, fy=scale)


def _logo(rng: Generator, letters: Path | None, icons: Path | None) -> Array:
    """A letter, an icon, a pair of icons or an invented emblem."""
    if letters and rng.random() < 0.22:
        return letter_ink(letters, _LETTERS[rng.integers(len(_LETTERS))])
    if icons and rng.random() < 0.2:
        ink, side = np.zeros((_LOGO_PX + 20,) * 2, np.uint8), int(rng.integers(54, 68))
        first = _icon(rng, icons, side)
        second = first if rng.random() < 0.4 else _icon(rng, icons, side)
        ink[: len(first), : first.shape[1]] = first
        ink[-len(second) :, -second.shape[1] :] |= second
        return ink
    if icons and rng.random() < 0.65:
        return _icon(rng, icons, int(_LOGO_PX * rng.uniform(0.85, 1.25)))
    return (rosette if letters and rng.random() < 0.5 else emblem)(rng, _LOGO_PX)


def _sheet(digits: list[Array], rng: Generator, letters: Path | None = None, icons: Path | None = None) -> Sheet:
    digits = [_trimmed(digit) for digit in digits]
    gap = np.zeros((_DRAWN_PX, int(rng.integers(5, 17))), np.uint8)
    half_stroke_px = float(np.percentile(cv2.distanceTransform(np.pad(digits[7], 1) // 128, cv2.DIST_L2, 3), 98))
    dot_px, dot_beneath, tiles, widths = int(rng.integers(6, 10)), rng.random() < 0.12, [], []
    signs = dict[str, Array]()
    for label in LABELS:
        if label in LOGOS:
            ink = _logo(rng, letters, icons)
        elif label in FILIGREES:
            ink = filigree(rng, 2 * TILE_PX)
        elif label in FATE_SIGNS.values():
            signs = signs or dict(zip(("minus", "plus"), fate_signs(rng, _DRAWN_PX), strict=True))
            ink = signs.get(label, gap)
        else:
            parts = [digits[int(digit)] for digit in label.rstrip("._")]
            ink = parts[0] if len(parts) == 1 else np.hstack([parts[0], gap, parts[1]])
        tile = np.zeros((2 * TILE_PX, 2 * TILE_PX), np.uint8)
        top, left = TILE_PX - ink.shape[0] // 2, TILE_PX - ink.shape[1] // 2
        bottom, right = top + ink.shape[0], left + ink.shape[1]
        tile[top:bottom, left:right] = ink
        if label.endswith("."):
            spot = (TILE_PX, bottom + 15) if dot_beneath else (right + dot_px + 3, bottom - dot_px + 2)
            cv2.circle(tile, spot, dot_px, (255,), -1)
        if label.endswith("_"):
            inset, line = int(rng.integers(0, 12)), bottom + int(rng.integers(10, 17))
            cv2.line(tile, (left + inset, line), (right - inset, line), (255,), dot_px + 1)
        inked = (tile > 127).astype(np.uint8)
        field = cv2.distanceTransform(1 - inked, cv2.DIST_L2, 3) - cv2.distanceTransform(inked, cv2.DIST_L2, 3)
        tiles.append(cv2.resize(np.minimum(field / _DRAWN_PX, 1), (TILE_PX, TILE_PX), interpolation=cv2.INTER_AREA))
        widths.append(ink.shape[1] / _DRAWN_PX)
    return Sheet(np.vstack(tiles), np.array(widths), half_stroke_px / _DRAWN_PX)


@lru_cache(maxsize=4)
def engraved_sheet(seed: int) -> Sheet:
    rng = np.random.default_rng(seed)
    return _sheet(_engraved_digits(rng), rng)


def font_sheet(path: Path, rng: Generator, icons: Path | None = None) -> Sheet:
    """A font's numerals and letters. Dice often swap its 1 for a plain bar, so this does too."""
    digits = _printed(path, "0123456789")
    if rng.random() < 0.25:
        digits[1] = np.full((_DRAWN_PX, int(rng.integers(9, 14))), 255, np.uint8)
    return _sheet(digits, rng, path, icons)
