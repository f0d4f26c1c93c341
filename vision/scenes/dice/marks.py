"""Where the ink lies on a die: its pips, numerals and ornament, as distances from points on its faces."""

from functools import cached_property

import cv2
import numpy as np

from vision.dice.values import FACES
from vision.pixels import Array
from vision.scenes.common.textures import sample
from vision.scenes.dice.glyphs import FATE_SIGNS, FILIGREES, LABELS, LOGOS, NUMERAL_PX, TILE_PX
from vision.scenes.dice.solids import BARRELS, Solid, unit
from vision.scenes.dice.styles import DieStyle, Ornament

_WIDEST_NUMERAL = {"d20": 0.6, "d12": 0.92, "d%": 0.92, "d10": 0.85}  # in face distances


def numbering(style: DieStyle) -> list[int]:
    """The value of each result. Numerals are shuffled, so that no maker's layout is learned."""
    rng = np.random.default_rng(style.seed)
    if style.build == "pips":
        low = [int(value) for value in rng.permutation([1, 2, 3])]
        return low + [7 - value for value in low]
    return [int(value) for value in rng.permutation(FACES[style.kind] * (2 if style.kind == "dF" else 1))]


def logo_on(style: DieStyle, value: int, logo_value: int | None) -> int | None:
    """Which of the sheet's logos stands in place of this value, if any does."""
    if style.symbols:
        return (style.seed + FACES[style.kind].index(value)) % len(LOGOS)
    return style.seed % len(LOGOS) if value == logo_value else None


def _label(style: DieStyle, value: int, logo_value: int | None) -> str:
    if (logo := logo_on(style, value, logo_value)) is not None:
        return LOGOS[logo]
    if style.kind == "dF":
        return FATE_SIGNS[value]
    if value == 0:
        return "00"
    if value == 10 and style.kind == "d10" and style.ten_as_zero:
        return "0"
    return f"{value}{style.six_mark}" if value in (6, 9) else str(value)


class Marks:
    """One die's ink. `logo_value` names the face that bears an emblem instead."""

    def __init__(self, style: DieStyle, solid: Solid, logo_value: int | None) -> None:
        self._style, self._solid, self._logo_value = style, solid, logo_value
        self.values = np.array(numbering(style))
        self._cornered = style.kind == "d4" and style.build not in BARRELS
        labels = [_label(style, value, logo_value) for value in self.values]
        tiles = np.array([LABELS.index(label) for label in labels])
        normals = solid.normals[: len(tiles)]
        if self._cornered:  # three numerals a face, each upright when its corner is up
            face, corner = np.nonzero(1 - np.eye(4))
            normals, tiles = normals[face], tiles[corner]
            heads = unit(solid.ups[corner] - normals / 3)
            from_centre = 1.3 - 0.55 * style.numeral_height if style.build == "bottom" else 1.15
            centres = normals + heads * (from_centre * (-1 if style.build == "bottom" else 1) + 2 * style.numeral_shift)
        else:
            heads = solid.heads
            centres = solid.aims + heads * (0 if style.build == "pips" else style.numeral_shift * style.numeral_height)
        rights = heads[:, [1, 2, 0]] * normals[:, [2, 0, 1]] - heads[:, [2, 0, 1]] * normals[:, [1, 2, 0]]
        if style.build != "pips":
            cos, sin = np.cos(np.radians(style.numeral_turn_deg)), np.sin(np.radians(style.numeral_turn_deg))
            heads, rights = heads * cos + rights * sin, rights * cos - heads * sin
        self._centres, self._rights, self._heads = (np.float32(a.T.copy()) for a in (centres, rights, heads))
        self._tiles = tiles
        self._height = style.numeral_height * (0.8 if style.build == "bottom" else 1)
        widest = _WIDEST_NUMERAL.get(style.kind, 9) / style.sheet.widths[tiles]
        if style.kind == "dF":
            widest = np.full(len(tiles), self._height)
        self._widths = np.minimum(self._height * style.numeral_squeeze, widest)

    def distance(self, face: Array, points: Array) -> Array:
        """How far outside the ink each point lies, in face distances. `points` is 3 x N."""
        blank = face >= len(self.values)
        mark = np.where(blank, 0, face)
        if self._cornered:
            nearness = self._centres.T @ points
            mark = mark * 3 + np.argmax(nearness.reshape(4, 3, -1)[mark, :, np.arange(len(mark))], axis=1)
        x, y = self._on_face(mark, points)
        ornament = self._style.ornament
        if ornament and ornament.emblem:
            distance = self._beside_emblem(ornament.emblem, mark, x, y)
        elif self._style.build != "pips":
            distance = self._numerals(mark, x, y)
        elif self._logo_value is None:
            distance = self._pips(self.values[mark], x, y)
        else:
            values = self.values[mark]
            distance = np.where(values == self._logo_value, self._numerals(mark, x, y), self._pips(values, x, y))
        if ornament and not ornament.emblem:
            distance = self._ornamented(ornament, distance, self._to_edge(face, points), x, y)
        return np.where(blank, np.float32(1), distance).astype(np.float32)

    def stamp_distance(self, face: Array, points: Array) -> Array:
        """The same for a casino's stamp on a cube: lettering round the 1, and an emblem or words between the 2."""
        (x, y), values, seed = self._on_face(face, points), self.values[face], self._style.seed
        lettering = self._tile(FILIGREES[seed % len(FILIGREES)], x, y, 1.1)
        ring = np.maximum(lettering, np.abs(np.hypot(x, y) - 0.5 - 0.03 * (seed % 5)) - 0.15)
        emblem = self._tile(LOGOS[seed % len(LOGOS)], x, y, 0.5 + 0.05 * (seed % 7))
        words = np.maximum(lettering, np.maximum(np.abs(x) - 0.8, np.abs(y) - 0.22))
        stamp = np.select([values == 1, values == 2], [ring, emblem if seed % 11 < 7 else words], 1)
        return np.asarray(np.maximum(stamp, 0.06 - self._pips(values, x, y)), np.float32)

    def _on_face(self, mark: Array, points: Array) -> tuple[Array, Array]:
        offset = points - self._centres.take(mark, axis=1)
        x, y = (np.einsum("in,in->n", offset, axis.take(mark, axis=1)) for axis in (self._rights, self._heads))
        return x, y

    def _to_edge(self, face: Array, points: Array) -> Array:
        normals = self._solid.normals.astype(np.float32)
        sines = np.sqrt(np.maximum(1 - (normals @ normals.T) ** 2, 0))
        room = self._solid.distances.astype(np.float32)[:, None] - normals @ points
        return np.asarray(np.where(sines[:, face] > 0.01, room / (sines[:, face] + 1e-6), 9).min(axis=0))

    @cached_property
    def _inradius(self) -> float:
        middle = -self._solid.ups[0] if self._cornered else self._solid.aims[0]
        return float(self._to_edge(np.zeros(1, int), middle[:, None])[0])

    def _tile(self, label: str, x: Array, y: Array, height: float) -> Array:
        middle, scale = (TILE_PX - 1) / 2, NUMERAL_PX / height
        column, row = (np.clip(along * scale, -middle, middle) + middle for along in (x, -y))
        return sample(self._style.sheet.distances, column, row + LABELS.index(label) * TILE_PX) * height

    def _beside_emblem(self, size: float, mark: Array, x: Array, y: Array) -> Array:
        reach, small = self._inradius, 0.52
        if self._style.kind == "d6":  # into a corner
            x, y = (x - y) * 0.5**0.5, (x + y) * 0.5**0.5
        up = reach * (0.7 if self._style.kind == "d12" else 0.88) * (0.5 + 0.6 * size)
        numeral = self._numerals(mark, x / small, (y - up) / small) * small
        return np.minimum(numeral, self._tile(LOGOS[self._style.seed % len(LOGOS)], x, y + 0.15 * reach, size * reach))

    def _ornamented(self, ornament: Ornament, numeral: Array, to_edge: Array, x: Array, y: Array) -> Array:
        reach, out = self._inradius, np.hypot(x, y)
        lines = [np.abs(to_edge - inset * reach) - ornament.half_line * reach for inset in ornament.frames]
        inside = (max(ornament.frames, default=0.0) + ornament.half_line + 0.05) * reach - to_edge
        if ornament.negative:
            field = out - ornament.ring * reach if ornament.ring else inside
            return np.asarray(np.min([np.maximum(field, -numeral), *lines], axis=0))
        if ornament.ring:
            lines.append(np.abs(out - ornament.ring * reach) - min(ornament.half_line, 0.05) * reach)
            inside = np.maximum(inside, (ornament.ring + 0.1) * reach - out)
        if ornament.filigree is not None:
            across = np.abs(x) if self._style.seed % 3 else x
            pattern = self._tile(FILIGREES[ornament.filigree], across, y, 1.5 * reach**0.7 * ornament.filigree_scale)
            lines.append(np.maximum(pattern, inside))
        engraving: Array = np.maximum(np.min(lines, axis=0), ornament.clearance * reach - numeral)
        return np.asarray(np.minimum(numeral, engraving))

    def _numerals(self, mark: Array, x: Array, y: Array) -> Array:
        sheet, middle = self._style.sheet, (TILE_PX - 1) / 2
        column = np.clip(x * (NUMERAL_PX / self._widths)[mark], -middle, middle) + middle
        row = np.clip(y * (-NUMERAL_PX / self._height), -middle, middle) + middle + self._tiles[mark] * TILE_PX
        thinning = float(np.clip(sheet.half_stroke - self._style.half_stroke, -0.04, 0.015))
        return (sample(sheet.distances, column, row, cv2.BORDER_REPLICATE) + thinning) * self._height

    def _pips(self, values: Array, x: Array, y: Array) -> Array:
        pips = self._style.pips
        x = x * (1 if self._style.seed % 2 else -1)
        spread, far = pips.spread, 9.0
        two = (0.0, 0.8 * spread) if pips.upright_two else (spread, spread)
        # Each face is symmetric under a half turn, so these three spots and their opposites make any value.
        layouts = np.zeros((7, 3, 2), np.float32) + far
        layouts[[1, 3, 5], 0] = 0
        layouts[[3, 4, 5], 1], layouts[[4, 5], 2], layouts[2, 1] = spread, (-spread, spread), two
        layouts[6] = (pips.six_columns, 0), (pips.six_columns, pips.six_rows), (-pips.six_columns, pips.six_rows)
        spot_x, spot_y = layouts[:, :, 0].T.take(values, axis=1), layouts[:, :, 1].T.take(values, axis=1)
        squared = x * x + y * y + (spot_x**2 + spot_y**2 - 2 * np.abs(spot_x * x + spot_y * y)).min(axis=0)
        radius = np.where(values == 1, np.float32(pips.one_radius), np.float32(pips.radius))
        distance = np.sqrt(np.maximum(squared, 0)) - radius
        return np.asarray(np.abs(distance + 0.25 * radius) - 0.25 * radius if pips.ringed else distance)
