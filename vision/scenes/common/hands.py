"""A hand and its sleeve, seen from above."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.pixels import Array, Point, Rgb
from vision.scenes.common.layers import filled

# Knuckle and tip of each finger, then the thumb, in millimetres ahead of and beside the palm's centre.
_FINGERS_MM = (
    ((35, -28), (105, -44)),
    ((40, -9), (122, -14)),
    ((39, 10), (116, 18)),
    ((32, 28), (92, 48)),
    ((-15, -32), (35, -82)),
)


@dataclass(frozen=True)
class Hand:
    x_mm: float  # of the palm, from the middle of the picture
    y_mm: float
    heading_deg: float = -90.0  # where the fingers point: 0 is right, -90 up the picture
    skin: Rgb = (214, 164, 134)
    sleeve: Rgb = (60, 70, 96)
    spread: float = 1.0  # 0 is a fist
    splay: float = 1.0  # 0 has the fingers together, and the thumb against them
    bare_mm: float = 150.0  # from the palm to the sleeve


def hand_layer(hand: Hand, shape: tuple[int, int], origin_px: Point, px_per_mm: float) -> Array:
    cos, sin = np.cos(np.radians(hand.heading_deg)), np.sin(np.radians(hand.heading_deg))

    def limb(mask: Array, start_mm: Point, end_mm: Point, width_mm: float) -> None:
        ends = np.array([start_mm, end_mm]) @ np.array([[cos, sin], [-sin, cos]]) + (hand.x_mm, hand.y_mm)
        start, end = np.round(ends * px_per_mm + origin_px).astype(int).tolist()
        cv2.line(mask, start, end, (255,), max(round(width_mm * px_per_mm), 1), cv2.LINE_AA)

    skin, sleeve = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
    limb(skin, (-10, 0), (8, 0), 80)
    limb(skin, (-hand.bare_mm, 0), (-20, 0), 58)
    for (ahead, beside), (tip_ahead, tip_beside) in _FINGERS_MM:
        reach = 0.25 + 0.75 * hand.spread
        aside = (tip_beside - beside) * reach * (0.2 + 0.8 * hand.splay)
        limb(skin, (ahead, beside), (ahead + (tip_ahead - ahead) * reach, beside + aside), 17)
    limb(sleeve, (-900, 0), (-hand.bare_mm, 0), 78)
    mask = cv2.max(skin, sleeve)
    roundness = np.minimum(cv2.distanceTransform(mask, cv2.DIST_L2, 3) / (9 * px_per_mm), 1)
    lit = cv2.convertScaleAbs(0.6 + 0.4 * np.sqrt(roundness), alpha=255)
    colours = np.empty((*shape, 3), np.uint8)
    colours[:], colours[sleeve > 127] = hand.skin[::-1], hand.sleeve[::-1]
    return filled(mask, cv2.multiply(colours, cv2.merge([lit] * 3), scale=1 / 255))
