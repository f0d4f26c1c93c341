"""A tray on a wooden table, seen by a pinhole camera whose height and tilt are known."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from calibration.sheet import card_grey

PX = 6  # to the millimetre, in the table's plan
TABLE_MM = (480, 320)
TRAY_MM = (220, 150)
PAPER = 205


@cache
def _plan(card, round_tray):
    width, height = TABLE_MM
    grain = cv2.resize(
        np.random.default_rng(0).normal(1, 0.04, (80, 6)), (width, height), interpolation=cv2.INTER_CUBIC
    )
    plan = cv2.resize((grain[..., None] * (90, 125, 165)).astype(np.uint8), None, fx=PX, fy=PX)
    centre, half = np.array(TABLE_MM) * PX // 2, np.array(TRAY_MM) * PX // 2
    for margin, colour in ((8 * PX, (35, 45, 70)), (0, (66, 84, 34))):
        if round_tray:
            cv2.circle(plan, centre.tolist(), int(half[1] + margin), colour, -1)
        else:
            cv2.rectangle(plan, (centre - half - margin).tolist(), (centre + half + margin).tolist(), colour, -1)
    if card:
        printed = (25 + card_grey(PX) * ((PAPER - 25) / 255)).astype(np.uint8)
        left, top = centre - np.array(printed.shape[::-1]) // 2
        plan[top : top + printed.shape[0], left : left + printed.shape[1]] = printed[..., None]
    return plan


@dataclass(frozen=True)
class Rig:
    size_px: tuple[int, int] = (1152, 648)
    height_mm: float = 250
    view_deg: float = 66
    tilt_deg: tuple[float, float] = (0, 0)  # about the picture's two axes
    turn_deg: float = 0
    over_mm: tuple[float, float] = (0, 0)  # where the lens hangs, from the tray's middle
    round_tray: bool = False

    @property
    def focal_px(self):
        return self.size_px[0] / 2 / math.tan(math.radians(self.view_deg / 2))

    def _from_mm(self):
        width, height = self.size_px
        lens = np.array([(self.focal_px, 0, (width - 1) / 2), (0, self.focal_px, (height - 1) / 2), (0, 0, 1)])
        turn = cv2.Rodrigues(np.radians([*self.tilt_deg, 0.0]))[0] @ cv2.Rodrigues(np.radians([0, 0, self.turn_deg]))[0]
        return lens @ turn @ np.array([(1, 0, -self.over_mm[0]), (0, 1, -self.over_mm[1]), (0, 0, self.height_mm)])

    def to_px(self, x_mm, y_mm):
        x, y, depth = self._from_mm() @ (x_mm, y_mm, 1)
        return x / depth, y / depth

    @property
    def tray_px(self):
        return tuple(
            self.to_px(x * TRAY_MM[0] / 2, y * TRAY_MM[1] / 2) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
        )

    def view(self, card=False, dice=0, blur_mm=0.0, seed=0):
        """`dice` plain white squares stand in for a throw."""
        left, top = (0.5 / PX - side / 2 for side in TABLE_MM)
        to_mm = np.array([(1 / PX, 0, left), (0, 1 / PX, top), (0, 0, 1)])
        image = cv2.warpPerspective(
            _plan(card, self.round_tray), self._from_mm() @ to_mm, self.size_px, borderMode=cv2.BORDER_REFLECT
        )
        for x, y in np.random.default_rng(seed).uniform((-100, -65), (84, 49), (dice, 2)):
            corners = [self.to_px(x + dx, y + dy) for dx, dy in ((0, 0), (16, 0), (16, 16), (0, 16))]
            cv2.fillPoly(image, [np.array(corners, np.int32)], (215, 215, 215))
        return cv2.GaussianBlur(image, (0, 0), max(0.6, blur_mm * self.focal_px / self.height_mm))


def relit(image, red=1.0, green=1.0, blue=1.0):
    """The picture with each colour of light multiplied."""
    curves = np.arange(256)[:, None] * np.array([blue, green, red]) ** (1 / 2.2)
    return cv2.LUT(image, np.clip(curves, 0, 255).round().astype(np.uint8).reshape(256, 1, 3))


def grainy(image, sigma=3, seed=0):
    noise = np.random.default_rng(seed).standard_normal(image.shape, np.float32) * sigma
    return np.clip(image + noise, 0, 255).astype(np.uint8)
