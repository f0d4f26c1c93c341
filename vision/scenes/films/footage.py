"""Films a play quickly: flat sprites, with shadows, motion blur, grain, and a camera that may be held in the hand."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from vision.pixels import Array, Box, Image, Point
from vision.scenes.common.floors import random_floor
from vision.scenes.common.hands import Hand, hand_layer, hand_masks
from vision.scenes.common.layers import over, paste, shadowed
from vision.scenes.common.textures import any_colour, log_uniform, noise_field
from vision.scenes.dice.shading import SOFT_LIGHT
from vision.scenes.dice.sprite import Pose, View, draw_die
from vision.scenes.dice.styles import plain_style
from vision.scenes.dice.tray import FACE_DISTANCE_MM
from vision.scenes.films.stage import Instant, Piece, Stage, place_of

SMALL_PX, FULL_PX = 320, 640  # the pictures' widths
SPRITE_MM, SPRITE_PX = 32.0, 96
FLOOR_PX = 720  # across one and a half pictures
PARALLAX = 0.04  # a die's top is this much nearer to the lens than the floor is
IVORY = (0.55, 0.75, 0.93)  # blue, green and red: a die that is as like skin as any
CLOTHS = (
    (34, 84, 66),
    (120, 30, 40),
    (30, 50, 110),
    (40, 40, 44),
    (200, 160, 105),
    (150, 115, 80),
    (215, 170, 110),
    (80, 52, 36),
    (205, 205, 200),
    (10, 170, 110),
)


@dataclass(frozen=True, eq=False)
class Exposure:
    """An instant, with the one before it, from which things have moved while the shutter was open."""

    index: int
    now: Instant
    before: Instant


class Footage:
    def __init__(self, rng: Generator, stage: Stage, width_mm: float, hand_held: bool) -> None:
        self._rng, self._stage, self._width_mm, self._hand_held = rng, stage, width_mm, hand_held
        self.floor = _floor(rng, stage.walls_mm * FLOOR_PX / (1.5 * width_mm))
        self._floors = {FULL_PX: self.floor, SMALL_PX: cv2.GaussianBlur(self.floor, (0, 0), 0.6)}
        self._lamp, self._shade = rng.normal(0, rng.choice([0.4, 0.4, 1.2]), 2), rng.uniform(0.15, 0.9) ** 1.3
        self._softness = log_uniform(rng, 0.2, 1.5)
        self._shutter = min(1.0, stage.fps / log_uniform(rng, 25, 200))  # as a share of a frame's time
        self._cup = [*rng.integers(20, 220, 3).tolist(), 255]
        grain = rng.normal(0, rng.uniform(0.4, 1.6), (3, 9 * SMALL_PX // 16, SMALL_PX, 1))
        self._grain = np.repeat(grain.round().astype(np.int8), 3, axis=3)
        self._grey_floor = cv2.cvtColor(self._floors[SMALL_PX], cv2.COLOR_BGR2GRAY)
        self._grey_grain = self._grain[..., 0].copy()
        self._sketched: tuple[object, Image] = None, self._grey_floor
        self._last: tuple[tuple[Instant, Instant], Image] | None = None

    def exposures(self) -> Iterator[Exposure]:
        sway, speed, before = np.zeros(4), np.zeros(4), None
        vigour = np.array([1, 1, 0.003, 0.002]) * log_uniform(self._rng, 4, 25) * self._hand_held
        step_s = 1 / self._stage.fps
        for index, instant in enumerate(self._stage.instants):
            speed += self._rng.normal(0, vigour) * math.sqrt(step_s) - (3 * speed + 2 * sway) * step_s
            sway += speed * step_s
            if instant:
                x, y, turn, zoom = (instant.view + sway).tolist()
                now = replace(instant, view=(x, y, turn, zoom))
                yield Exposure(index, now, before or now)
                before = now

    def small(self, exposure: Exposure) -> Image:
        if self._last is None or self._last[0] != (exposure.now, exposure.before):
            self._last = (exposure.now, exposure.before), self.draw(exposure, SMALL_PX)
        return cv2.add(self._last[1], self._grain[exposure.index % 3], dtype=cv2.CV_8U)

    def draw(self, exposure: Exposure, width_px: int = FULL_PX) -> Image:
        now, before = exposure.now, exposure.before
        size, camera = (width_px, 9 * width_px // 16), self.camera(now, width_px)
        scale = math.hypot(*camera[0, :2])
        image = cv2.warpAffine(self._floors[width_px], self._from_floor(camera), size, borderMode=cv2.BORDER_REFLECT)
        dice = np.zeros((*size[::-1], 4), np.uint8)
        were = {die.serial: place_of(die) for die in (*before.dice, *before.held)}
        for die in (*now.dice, *now.held):
            way_mm = place_of(die) - were.get(die.serial, place_of(die))
            self._lay(dice, die, camera, self._top(die, now), way_mm * scale)
        shift_x, shift_y = self._lamp * scale
        image = over(
            shadowed(image, dice, (13 * shift_x, 13 * shift_y), (0.3 + self._softness) * scale, self._shade), dice
        )
        if (above := self.hand_and_cup(exposure, width_px)) is not None:
            image = over(
                shadowed(image, above, (55 * shift_x, 55 * shift_y), 8 * self._softness * scale, self._shade), above
            )
        image = self._smeared(image, np.subtract(now.view[:2], before.view[:2]) * scale)
        if now.blur_px > 0.2:
            image = cv2.GaussianBlur(image, (0, 0), now.blur_px * width_px / SMALL_PX)
        if now.shadow_mm is not None:
            across_mm = np.linspace(-0.5, 0.5, width_px, dtype=np.float32) * self._width_mm - now.shadow_mm
            image = cv2.convertScaleAbs(image * (1 - 0.35 * np.exp(-((across_mm / 120) ** 4)))[:, None])
        return cv2.convertScaleAbs(image, alpha=now.light)

    def sketch(self, exposure: Exposure, cover: Array | None, width_px: int = SMALL_PX) -> Image:
        """In grey and with no shadows, at a tenth of the cost. `cover` is the small mask of the hand and cup."""
        now, before = exposure.now, exposure.before
        size, camera = (width_px, 9 * width_px // 16), self.camera(now, width_px)
        earlier = set(before.dice)
        moving, lying = ([die for die in now.dice if (die in earlier) is still] for still in (False, True))
        if self._sketched[0] != (lying, now.view, width_px):
            image = cv2.warpAffine(self._grey_floor, self._from_floor(camera), size, borderMode=cv2.BORDER_REFLECT)
            for die in lying:
                self._lay(image, die, camera, self._top(die, now), np.zeros(2))
            self._sketched = (lying, now.view, width_px), image
        image, scale = self._sketched[1].copy(), math.hypot(*camera[0, :2])
        were = {die.serial: place_of(die) for die in (*before.dice, *before.held)}
        for die in (*moving, *now.held):
            way_mm = place_of(die) - were.get(die.serial, place_of(die))
            self._lay(image, die, camera, self._top(die, now), way_mm * scale)
        if cover is not None:
            cv2.copyTo(
                np.full_like(image, now.hand.skin[1] if now.hand else self._cup[1]), cv2.resize(cover, size), image
            )
        image = self._smeared(image, np.subtract(now.view[:2], before.view[:2]) * scale)
        if now.blur_px > 0.2:
            image = cv2.GaussianBlur(image, (0, 0), now.blur_px * width_px / SMALL_PX)
        grain = cv2.resize(self._grey_grain[exposure.index % 3].view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
        return cv2.addWeighted(image, now.light, grain.view(np.int8), 1, 0, dtype=cv2.CV_8U)

    def cover(self, instant: Instant) -> Array | None:
        """The small mask of the hand and the cup, or None if neither shows."""
        camera, shape = self.camera(instant), (9 * SMALL_PX // 16, SMALL_PX)
        mask: Array = np.zeros(shape, np.uint8)
        if instant.hand:
            mask = cv2.max(*hand_masks(*self._seen_hand(instant.hand, instant, SMALL_PX))[:2])
        if cup := instant.cup_mm:
            x, y, _ = np.round(camera @ (*cup[:2], 1)).astype(int).tolist()
            cv2.circle(mask, (x, y), round(cup[2] * math.hypot(*camera[0, :2])), (255,), -1)
        return mask if cv2.countNonZero(mask) else None

    def box(self, die: Piece, instant: Instant, width_px: int = SMALL_PX) -> Box:
        (cos, _, left), (sin, _, top), _ = self.camera(instant, width_px).tolist()
        x_mm, y_mm = self._top(die, instant)
        x, y = cos * x_mm - sin * y_mm + left, sin * x_mm + cos * y_mm + top
        side = round(2.5 * FACE_DISTANCE_MM[die.kind] * math.hypot(cos, sin))
        return round(x - side / 2), round(y - side / 2), side, side

    def rolling(self, exposure: Exposure) -> Array:
        """In the small picture: the places, now and before, of the dice that have moved and are in no hand."""
        now, before = exposure.now, exposure.before
        layer, camera = np.zeros((9 * SMALL_PX // 16, SMALL_PX, 4), np.uint8), self.camera(now, SMALL_PX)
        in_hand = {die.serial for die in (*now.held, *before.held)}
        for die in set(now.dice) ^ set(before.dice):
            if die.serial not in in_hand:
                self._lay(layer, die, camera, self._top(die, now), np.zeros(2))
        return layer[..., 3]

    def camera(self, instant: Instant, width_px: int = SMALL_PX) -> Array:
        """From millimetres on the floor to pixels."""
        return _camera(instant.view, width_px, self._width_mm)

    def _from_floor(self, camera: Array) -> Array:
        return np.asarray(camera @ _placing(-0.75 * self._width_mm * np.ones(2), 0, 1.5 * self._width_mm / FLOOR_PX))[
            :2
        ]

    def _seen_hand(self, hand: Hand, instant: Instant, width_px: int) -> tuple[Hand, tuple[int, int], Point, float]:
        camera = self.camera(instant, width_px)
        x, y, _ = (camera @ (hand.x_mm, hand.y_mm, 1)).tolist()
        turned = replace(hand, x_mm=0, y_mm=0, heading_deg=hand.heading_deg + math.degrees(instant.view[2]))
        return turned, (9 * width_px // 16, width_px), (x, y), math.hypot(*camera[0, :2]) * self._stage.hand_scale

    @staticmethod
    def _top(die: Piece, instant: Instant) -> Point:
        return die.x_mm - PARALLAX * instant.view[0], die.y_mm - PARALLAX * instant.view[1]

    def _lay(self, layer: Array, die: Piece, camera: Array, place_mm: Point, way_px: Array) -> None:
        scale = math.hypot(*camera[0, :2])
        sprite = _sprite(die.kind, die.colour, die.value, die.tilt_deg > 0, round(SPRITE_MM * scale / 8) * 8)
        matrix = camera @ _placing(place_mm, math.radians(die.yaw_deg), SPRITE_MM / len(sprite))
        side = round(SPRITE_MM * scale + self._shutter * np.abs(way_px).max())
        left, top = np.round(matrix[:2, 2] - side / 2).astype(int).tolist()
        matrix[:2, 2] -= matrix[:2, :2].sum(axis=1) * (len(sprite) - 1) / 2 + (left, top)
        paste(layer, self._smeared(cv2.warpAffine(sprite, matrix[:2], (side, side)), way_px), left, top)

    def hand_and_cup(self, exposure: Exposure, width_px: int = SMALL_PX) -> Array | None:
        """As a layer, or None if neither is near."""
        hand, cup = exposure.now.hand, exposure.now.cup_mm
        if hand is None and cup is None:
            return None
        camera, shape = self.camera(exposure.now, width_px), (9 * width_px // 16, width_px)
        scale, layer = math.hypot(*camera[0, :2]), np.zeros((*shape, 4), np.uint8)
        if cup:
            x, y, _ = np.round(camera @ (*cup[:2], 1)).astype(int).tolist()
            cv2.circle(layer, (x, y), round(cup[2] * scale), self._cup, -1, cv2.LINE_AA)
        if hand is None:
            return layer
        drawn, was = hand_layer(*self._seen_hand(hand, exposure.now, width_px)), exposure.before.hand or hand
        way_px = np.array([hand.x_mm - was.x_mm, hand.y_mm - was.y_mm]) * scale
        return self._smeared(over(layer, drawn) if cup else drawn, way_px)

    def _smeared(self, picture: Array, way_px: Array) -> Array:
        across, down = (round(abs(length) * self._shutter) | 1 for length in way_px.tolist())
        return picture if across == down == 1 else cv2.blur(picture, (across, down))


@lru_cache(8)
def _camera(view: tuple[float, float, float, float], width_px: int, width_mm: float) -> Array:
    x, y, turn, zoom = view
    middle = np.array([width_px - 1, 9 * width_px / 16 - 1]) / 2
    lens = _placing(middle, turn, math.exp(zoom) * width_px / width_mm)
    return np.asarray(lens @ _placing(np.array([-x, -y]), 0, 1))


def _placing(place: Array | Point, turn: float, scale: float) -> Array:
    cos, sin = scale * math.cos(turn), scale * math.sin(turn)
    return np.array([[cos, -sin, place[0]], [sin, cos, place[1]], [0, 0, 1]])


def _floor(rng: Generator, walls_px: Array) -> Image:
    """A plain cloth or any pattern, and most often a tray's walls round it."""
    shape = FLOOR_PX, FLOOR_PX

    def surface() -> Image:
        colour = 255 * any_colour(rng) if rng.random() < 0.3 else np.array(CLOTHS[rng.integers(len(CLOTHS))][::-1])
        grain = noise_field(rng, shape, log_uniform(rng, 0.7, 4), 1, rng.choice([1, 1, 12]))
        plain = cv2.convertScaleAbs((1 + log_uniform(rng, 0.003, 0.08) * grain)[..., None] * np.float32(colour))
        return cv2.addWeighted(plain, 0.4, random_floor(rng, FLOOR_PX), 0.6, 0) if rng.random() < 0.25 else plain

    floor = surface()
    if rng.random() < 0.65:
        (left, top), (right, bottom) = (np.round(FLOOR_PX / 2 + way * walls_px).astype(int).tolist() for way in (-1, 1))
        inside, floor = floor[top:bottom, left:right], surface()
        wood = np.array([40, 65, 100]) * rng.uniform(0.5, 2.1)
        for thickness_px, shade in ((rng.integers(30, 70), 1), (rng.integers(6, 28), rng.uniform(0.4, 0.9))):
            cv2.rectangle(floor, (left, top), (right, bottom), (wood * shade).tolist(), int(thickness_px))
        floor[top:bottom, left:right] = inside
    return floor


@cache
def _sprite(kind: str, colour: str, value: int, tumbling: bool, side_px: int) -> Array:
    if side_px != SPRITE_PX:
        whole = _sprite(kind, colour, value, tumbling, SPRITE_PX)
        return cv2.resize(whole, (side_px, side_px), interpolation=cv2.INTER_AREA)
    eye = np.array([-0.15, 0, -1]) * 300 / FACE_DISTANCE_MM[kind]
    focal_px = 300 * SPRITE_PX / SPRITE_MM
    rays = np.array([[1, 0, 0.15 * focal_px - SPRITE_PX / 2], [0, 1, -SPRITE_PX / 2], [0, 0, focal_px]])
    pose = Pose(value, 0, 32 * tumbling, 67 * value)
    style = (
        replace(plain_style(kind, "white"), body=np.array(IVORY, np.float32))
        if colour == "ivory"
        else plain_style(kind, colour)
    )
    return draw_die(style, pose, View(eye, rays, SPRITE_PX), SOFT_LIGHT).bgra
