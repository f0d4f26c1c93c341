"""A felt tray under a camera that looks straight down, with any dice in it and the truth about them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from vision.dice.values import FACES, DiceHints
from vision.pixels import Array, Box, Image, Rgb
from vision.scenes.common.hands import Hand, hand_layer
from vision.scenes.common.layers import over, paste, shadowed
from vision.scenes.common.textures import noise_field
from vision.scenes.dice.shading import SOFT_LIGHT
from vision.scenes.dice.solids import BARRELS, solid_of
from vision.scenes.dice.sprite import Pose, Sprite, View, draw_die
from vision.scenes.dice.styles import DieStyle, plain_style

FACE_DISTANCE_MM = {"d4": 4.2, "d6": 8.0, "d8": 7.5, "d10": 8.0, "d%": 8.0, "d12": 9.0, "d20": 10.0, "dF": 8.0}
_CLEAR_MM = 29.0  # centres this far apart cannot touch


@dataclass(frozen=True)
class DrawnDie:
    kind: str
    value: int
    x_mm: float = 0.0  # from the point beneath the lens, which is the middle of the picture
    y_mm: float = 0.0
    colour: str = "white"
    yaw_deg: float = 0.0
    tilt_deg: float = 0.0
    tilt_towards_deg: float = 0.0
    lift_mm: float = 0.0  # in the air, or lying on another die
    pipped: bool | None = None  # a d6 has pips unless this is False
    logo: bool = False  # an emblem in place of this value
    style: DieStyle | None = None  # in place of the plain die of that colour


@dataclass(frozen=True)
class TrueDie:
    kind: str
    value: int  # of the face nearest to up, which a large tilt changes
    colour: str
    box: Box
    tilt_deg: float


@dataclass(frozen=True, eq=False)
class Scene:
    image: Image
    dice: tuple[TrueDie, ...]  # in the order given


class Tray:
    """Draws without camera noise, so the same dice give the same pixels. Dice that have not moved are not redrawn."""

    def __init__(
        self,
        seed: int = 0,
        size_px: tuple[int, int] = (1280, 720),
        width_mm: float = 280.0,
        cloth: Rgb = (34, 84, 66),
        lens_height_mm: float = 260.0,
    ) -> None:
        self.size_px, self.px_per_mm, self.lens_height_mm = size_px, size_px[0] / width_mm, lens_height_mm
        self.size_mm = (width_mm, size_px[1] / self.px_per_mm)
        self.nadir_px = ((size_px[0] - 1) / 2, (size_px[1] - 1) / 2)
        rng, shape = np.random.default_rng(seed), (size_px[1], size_px[0])
        nap = 0.03 * noise_field(rng, shape, 0.7, 0) + 0.025 * noise_field(rng, shape, size_px[0] / 200, 3)
        rows, columns = np.ogrid[-1 : 1 : shape[0] * 1j, -1 : 1 : shape[1] * 1j]
        lit = 1.06 + nap - 0.12 * columns**2 - 0.08 * rows**2
        self.floor: Image = np.clip(lit[..., None] * np.array(cloth[::-1]), 0, 255).astype(np.uint8)
        self._drawn = lru_cache(maxsize=64)(self._draw_one)

    @property
    def hints(self) -> DiceHints:
        """What calibrating this rig would learn."""
        return DiceHints(
            nadir_px=self.nadir_px, lens_height_px=self.lens_height_mm * self.px_per_mm, die_size_px=16 * self.px_per_mm
        )

    def scatter(
        self, rng: np.random.Generator, dice: Sequence[tuple[str, str]], lying: Sequence[DrawnDie] = ()
    ) -> list[DrawnDie]:
        """A fair throw of these (kind, colour) dice, each clear of the edges, the others and those `lying`."""
        reach = np.array(self.size_mm) / 2 * 0.93 - 17
        taken = [(die.x_mm, die.y_mm) for die in lying]
        thrown = []
        for kind, colour in dice:
            spots = rng.uniform(-reach, reach, (300, 2))
            room = np.linalg.norm(spots[:, None] - np.array([*taken, (1e6, 1e6)]), axis=2).min(axis=1)
            x_mm, y_mm = spots[np.argmax(np.minimum(room, _CLEAR_MM))].tolist()
            taken.append((x_mm, y_mm))
            thrown.append(DrawnDie(kind, int(rng.choice(FACES[kind])), x_mm, y_mm, colour, rng.uniform(0, 360)))
        return thrown

    def draw(self, dice: Sequence[DrawnDie] = (), hand: Hand | None = None) -> Scene:
        image, scale = self.floor.copy(), self.px_per_mm
        # Lower dice first; of two side by side, the one nearer the lens's axis leans over the other.
        order = sorted(dice, key=lambda die: (die.lift_mm, -np.hypot(die.x_mm, die.y_mm)))
        for lift_mm in sorted({die.lift_mm for die in dice}):
            for part in (1, 0):
                for die in (die for die in order if die.lift_mm == lift_mm):
                    layers, left, top, _ = self._drawn(die)
                    paste(image, layers[part], left, top)
        if hand:
            layer = hand_layer(hand, image.shape[:2], self.nadir_px, scale * 1.15)
            image = over(shadowed(image, layer, (14 * scale, 16 * scale), 6 * scale, 0.4), layer)
        return Scene(image, tuple(self._drawn(die)[3] for die in dice))

    def _draw_one(self, die: DrawnDie) -> tuple[tuple[Array, Array], int, int, TrueDie]:
        """The die's layer and its shadow's, and where they go."""
        style = die.style or plain_style(die.kind, die.colour, pipped=die.pipped)
        unit_mm = 5.5 if style.build in BARRELS else FACE_DISTANCE_MM[die.kind]
        height_mm = unit_mm * (1 + 0.5 * np.sin(np.radians(min(die.tilt_deg, 45)))) + die.lift_mm
        eye_mm = np.array([-die.x_mm, -die.y_mm, height_mm - self.lens_height_mm])
        nearer = self.lens_height_mm / -eye_mm[2]
        reach_mm = solid_of(style.kind, style.build, style.variant).reach * unit_mm
        side = round(2 * (reach_mm * np.linalg.norm(eye_mm) / -eye_mm[2] + 1) * nearer * self.px_per_mm)
        left, top = np.round(-eye_mm[:2] * nearer * self.px_per_mm + self.nadir_px - side / 2).astype(int).tolist()
        fine = 2 if side < 110 else 1
        corner = np.array([left, top]) - self.nadir_px - 0.5 + 0.5 / fine
        rays = np.array(
            [[1 / fine, 0, corner[0]], [0, 1 / fine, corner[1]], [0, 0, self.lens_height_mm * self.px_per_mm]]
        )
        pose = Pose(die.value, die.yaw_deg, die.tilt_deg, die.tilt_towards_deg, die.value if die.logo else None)
        sprite = draw_die(style, pose, View(eye_mm / unit_mm, rays, side * fine), SOFT_LIGHT)
        margin = round(8 * self.px_per_mm)
        layer = cv2.resize(sprite.bgra, (side, side), interpolation=cv2.INTER_AREA)
        layer = cv2.GaussianBlur(cv2.copyMakeBorder(layer, *(margin,) * 4, cv2.BORDER_CONSTANT), (3, 3), 0.55)
        return (layer, self._shadow(layer)), left - margin, top - margin, _truth(die, sprite, fine, left, top)

    def _shadow(self, layer: Array) -> Array:
        white, scale = np.full((*layer.shape[:2], 3), 255, np.uint8), self.px_per_mm
        shadow = np.zeros_like(layer)
        shadow[..., 3] = 255 - shadowed(white, layer, (3 * scale, 3.6 * scale), 1.3 * scale, 0.5)[..., 0]
        return shadow


def _truth(die: DrawnDie, sprite: Sprite, fine: int, left: int, top: int) -> TrueDie:
    x, y, width, height = cv2.boundingRect(sprite.outline_px / fine)
    box = (x + left, y + top, width, height)
    return TrueDie(die.kind, int(sprite.values[sprite.top]), die.colour, box, sprite.tilt_deg)
