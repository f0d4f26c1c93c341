"""A stock of drawn dice, floors and clutter, from which training pictures are put together."""

from collections import deque
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from vision.dice.crops import turning
from vision.dice.faces import PIPS, SHAPES, kind_of
from vision.dice.values import FACES
from vision.pixels import Array, Image
from vision.scenes.common.floors import random_floor
from vision.scenes.common.layers import shadowed
from vision.scenes.common.textures import log_uniform, luma
from vision.scenes.dice.clutter import lettering, random_clutter
from vision.scenes.dice.glyphs import engraved_sheet, font_sheet
from vision.scenes.dice.mats import random_mat
from vision.scenes.dice.shading import random_light
from vision.scenes.dice.solids import solid_of
from vision.scenes.dice.sprite import Pose, Sprite, View, draw_die
from vision.scenes.dice.styles import DieStyle, casino, ornate, random_style
from vision.training.materials import Materials, cut_out, floor_photo

SHAPE_SHARES = (0.22, 0.19, 0.1, 0.07, 0.11, 0.035, 0.07, 0.18, 0.025)  # in the order of SHAPES
_SPRITE_PX, _FLOOR_PX = 96, 288


@dataclass(frozen=True, eq=False)
class DieProp:
    shape: str
    style: DieStyle
    logo_value: int | None
    sprite: Sprite
    centre_px: Array
    size_px: float

    def placing(self, centre_px: Array, size_px: float, angle_rad: float) -> Array:
        """The 2 x 3 matrix that puts the die there."""
        axes = turning(angle_rad) * (size_px / self.size_px)
        return np.column_stack([axes, centre_px - axes @ self.centre_px])


def _view(rng: Generator, kind: str, reach: float, side_px: int) -> View:
    """From above or at a slant, by a lens aimed at the die, aimed straight down, or in between."""
    steepest, shares = (66, [0.36, 0.29, 0.35]) if kind == "d4" else (56, [0.46, 0.39, 0.15])  # a d4 is read sideways
    slant = np.radians(rng.uniform(*((0, 22), (18, 40), (38, steepest))[rng.choice(3, p=shares)]))
    distance = reach * log_uniform(rng, 5.5, 40)
    ahead = np.array([np.sin(slant), 0, np.cos(slant)])
    lens_slant = slant - min(slant * rng.choice([0, 1, rng.random()]), np.radians(38))
    right = np.array([np.cos(lens_slant), 0, -np.sin(lens_slant)])
    half = 1.04 * reach / np.sqrt(distance**2 - reach**2) / np.cos(slant - lens_slant)
    steps = np.column_stack([right, (0, rng.uniform(1, 1.1), 0)]) * (2 * half / side_px)
    return View(-distance * ahead, np.column_stack([steps, ahead - steps.sum(axis=1) * side_px / 2]), side_px)


class Props:
    def __init__(self, rng: Generator, materials: Materials) -> None:
        self._rng, self._materials = rng, materials
        self._sheets, self._fancy_sheets = (
            [font_sheet(fonts[index], rng, materials.symbol_font) for index in rng.permutation(len(fonts))[:most]]
            for fonts, most in ((materials.text_fonts, 24), (materials.fancy_fonts, 12))
        )
        self._sheets += [engraved_sheet(int(seed)) for seed in rng.integers(100, 2**31, 14)]
        self._fancy_sheets += self._sheets[:4]
        self._floors = deque((random_floor(rng, _FLOOR_PX) for _ in range(20)), maxlen=60)
        self._clutter = deque((random_clutter(rng) for _ in range(20)), maxlen=60)
        self._dice: deque[DieProp] = deque(maxlen=300)
        for _ in range(20):
            self.new_die()

    def _style(self, shape: str) -> DieStyle:
        rng = self._rng
        is_ornate = rng.random() < {PIPS: 0.03, "d4": 0.1, "dF": 0.35}.get(shape, 0.3)
        sheets = self._fancy_sheets if rng.random() < (0.5 if is_ornate else 0.06) else self._sheets
        style = random_style(rng, kind_of(shape), sheets[rng.integers(len(sheets))], pipped=shape == PIPS)
        if is_ornate:
            return ornate(rng, style)
        if shape == PIPS and rng.random() < 0.28:
            return casino(rng, style) if rng.random() < 0.4 else replace(style, edge_radius=rng.uniform(0.25, 0.55))
        if rng.random() < {"d6": 0.25, "d8": 0.1, "d12": 0.1, "d10": 0.02, "d20": 0.01}.get(shape, 0):
            return replace(style, symbols=True, edge_radius=style.edge_radius * rng.uniform(1, 1.5))
        return style

    def _shape(self) -> str:
        return SHAPES[self._rng.choice(len(SHAPES), p=SHAPE_SHARES)]

    def new_die(self, side_px: int = _SPRITE_PX) -> DieProp:
        rng, shape = self._rng, self._shape()
        values = FACES[kind_of(shape)]
        value = int(rng.choice(values))
        pick = rng.random() if shape not in ("d4", "dF") else 1
        logo_value = value if pick < 0.02 else int(rng.choice(values)) if pick < 0.08 else None
        return self._drawn(shape, self._style(shape), value, logo_value, side_px)

    def new_set(self) -> list[DieProp]:
        """Three dice of one set. The first two show the same face, and the third shows another."""
        rng, shape = self._rng, self._shape()
        style = self._style(shape)
        value, other = rng.choice(FACES[kind_of(shape)][: 8 if style.symbols else None], 2, replace=False).tolist()
        logo_value = value if rng.random() < {PIPS: 0.14, "d4": 0, "dF": 0}.get(shape, 0.04) else None
        return [
            self._drawn(shape, replace(style, casting=casting), shown, logo_value, _SPRITE_PX)
            for casting, shown in enumerate((value, value, other))
        ]

    def new_clear_d4(self) -> DieProp:
        """A tetrahedron with large numerals that stand out. On most other d4, they are too hard to learn from."""
        rng, style = self._rng, self._style("d4")
        while style.ornament or abs(luma(style.ink) - luma(style.body)) < 0.33 or style.pattern == "two-tone":
            style = self._style("d4")
        at_base = rng.random() < 0.62
        style = replace(
            style,
            build="bottom" if at_base else "numerals",
            numeral_height=rng.uniform(1.05, 1.45) if at_base else rng.uniform(0.9, 1.35),
            numeral_shift=rng.normal(-0.1, 0.04) if at_base else style.numeral_shift,
            half_stroke=rng.uniform(0.055, 0.1),
            variant=int(rng.integers(3)),
            second=(style.second + style.body) / 2,
            clearness=style.clearness / 2,
            rim_ink=0.0,
        )
        return self._drawn("d4", style, int(rng.choice(FACES["d4"])), None, _SPRITE_PX + 16)

    def _drawn(self, shape: str, style: DieStyle, value: int, logo_value: int | None, side_px: int) -> DieProp:
        rng = self._rng
        reach = min(solid_of(style.kind, style.build, style.variant).reach, style.corner_cut)
        pose = Pose(value, rng.uniform(0, 360), logo_value=logo_value)
        sprite = draw_die(style, pose, _view(rng, style.kind, reach, side_px), random_light(rng))
        centre, radius = cv2.minEnclosingCircle(sprite.outline_px)
        self._dice.append(DieProp(shape, style, logo_value, sprite, np.array(centre), 2 * radius + 1))
        return self._dice[-1]

    def old_die(self) -> DieProp:
        return self._dice[self._rng.integers(len(self._dice))]

    def old_cube(self) -> DieProp:
        """A pipped die; the more nearly it is seen from above, the likelier."""
        dice = [self.old_die() for _ in range(8)]
        return max(dice, key=lambda die: (die.shape == PIPS) + die.sprite.leans[die.sprite.top, 2])

    def pack(self, count: int) -> list[tuple[DieProp, Array, float]]:
        """Cubes pushed together side to side: each with its place from the first, in die sizes, and its turn."""
        rng, first, turn = self._rng, self.old_cube(), self._rng.uniform(0, 7)
        cells, alike, looseness = [(0, 0)], rng.random() < 0.6, log_uniform(rng, 0.005, 0.06)
        while len(cells) < count:
            free = {(x + dx, y + dy) for x, y in cells for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1))} - set(cells)
            cells.append(
                min(sorted(free), key=lambda cell: np.hypot(cell[0] - 0.4, cell[1] - 0.4) + rng.normal(0, 0.4))
            )
        pitch = np.mean(cv2.minAreaRect(first.sprite.outline_px)[1]) / first.size_px * (0.98 + 2 * looseness)
        packed = []
        for cell in cells:
            die = first if alike or cell == (0, 0) else self.old_cube()
            squared_up = turn - np.radians(cv2.minAreaRect(die.sprite.outline_px)[2]) + rng.integers(4) * np.pi / 2
            place = turning(turn) @ (np.array(cell) * pitch + rng.normal(0, looseness, 2) * any(cell))
            packed.append((die, place, float(squared_up + rng.normal(0, 2 * looseness))))
        return packed

    def clutter(self) -> Array:
        cut_outs, fonts = self._materials.cut_outs, self._materials.text_fonts
        if fonts and self._rng.random() < 0.1:
            return lettering(self._rng, fonts[self._rng.integers(len(fonts))])
        if cut_outs and self._rng.random() < 0.45:
            return cut_out(cut_outs[self._rng.integers(len(cut_outs))])
        if self._rng.random() < 0.35:
            self._clutter.append(random_clutter(self._rng))
        return self._clutter[self._rng.integers(len(self._clutter))]

    def floor(self, side_px: int, zoom: float) -> Image:
        rng = self._rng
        if self._materials.floors and rng.random() < 0.45:
            floor = floor_photo(self._materials.floors[rng.integers(len(self._materials.floors))])
            zoom *= rng.uniform(0.6, 1)
        else:
            if rng.random() < 0.4 * (side_px / _FLOOR_PX) ** 1.5:
                self._floors.append((random_mat if rng.random() < 0.14 else random_floor)(rng, _FLOOR_PX))
            floor = self._floors[rng.integers(len(self._floors))]
        axes = turning(rng.uniform(0, 7)) * zoom
        place = np.column_stack([axes, side_px / 2 - axes @ (rng.uniform(0.2, 0.8, 2) * floor.shape[1::-1])])
        part = cv2.warpAffine(floor, place, (side_px, side_px), borderMode=cv2.BORDER_REFLECT)
        return cv2.transform(part, np.eye(3)[rng.permutation(3)]) if rng.random() < 0.3 else part


def sometimes_matching(rng: Generator, floor: Image, layer: Array) -> Image:
    """Ivory dice on a pale table, or black on black: only the marks and the shadow give them away."""
    if rng.random() < 0.04:  # a light box, or paper that the exposure burns out
        return cv2.convertScaleAbs(floor, alpha=0.05, beta=rng.uniform(225, 255))
    things = layer[::2, ::2][layer[::2, ::2, 3] > 250]
    if rng.random() > 0.17 or not len(things):
        return floor
    colour = np.median(things[:, :3], axis=0) * np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.06, 3))
    texture = rng.uniform(0.03, 0.35)
    return cv2.transform(
        floor, np.column_stack([np.eye(3) * texture, colour - texture * np.array(cv2.mean(floor)[:3])])
    )


def with_shadows(rng: Generator, floor: Image, layer: Array, size_px: float) -> Image:
    for _ in range(rng.choice(3, p=[0.1, 0.65, 0.25])):
        shift = turning(rng.uniform(0, 7))[0] * size_px * log_uniform(rng, 0.04, 0.9)
        softness = max(size_px * log_uniform(rng, 0.015, 0.16), 0.6)
        floor = shadowed(floor, layer, (shift[0], shift[1]), softness, rng.uniform(0.15, 0.88))
    return floor
