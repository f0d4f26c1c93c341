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
    bend: float = 0.0  # the fingers curl sideways, as those of a hand on its edge do; from -1 to 1
    nails: Rgb | None = None


def hand_masks(hand: Hand, shape: tuple[int, int], origin_px: Point, px_per_mm: float) -> tuple[Array, Array, Array]:
    """Of the skin, the sleeve and the nails."""
    cos, sin = np.cos(np.radians(hand.heading_deg)), np.sin(np.radians(hand.heading_deg))

    def to_px(ahead: float, beside: float) -> tuple[int, int]:
        x_mm, y_mm = ahead * cos - beside * sin + hand.x_mm, ahead * sin + beside * cos + hand.y_mm
        return round(x_mm * px_per_mm + origin_px[0]), round(y_mm * px_per_mm + origin_px[1])

    def limb(mask: Array, start_mm: Point, end_mm: Point, width_mm: float) -> None:
        cv2.line(mask, to_px(*start_mm), to_px(*end_mm), (255,), max(round(width_mm * px_per_mm), 1), cv2.LINE_AA)

    skin, sleeve, nails = (np.zeros(shape, np.uint8) for _ in range(3))
    limb(skin, (-10, 0), (8, 0), 80 - 25 * abs(hand.bend))
    limb(skin, (-hand.bare_mm, 0), (-20, 0), 58)
    reach, narrowed = 0.25 + 0.75 * hand.spread, 1 - 0.45 * abs(hand.bend)
    for (ahead, beside), (tip_ahead, tip_beside) in _FINGERS_MM:
        aside = (tip_beside - beside) * reach * (0.2 + 0.8 * hand.splay) + 45 * hand.bend * reach
        tip = ahead + (tip_ahead - ahead) * reach, beside * narrowed + aside
        limb(skin, (ahead, beside * narrowed), tip, 17)
        if hand.nails:
            limb(nails, (tip[0] - 4, tip[1]), tip, 12)
    limb(sleeve, (-900, 0), (-hand.bare_mm, 0), 78)
    return skin, sleeve, nails


def hand_layer(hand: Hand, shape: tuple[int, int], origin_px: Point, px_per_mm: float) -> Array:
    skin, sleeve, nails = hand_masks(hand, shape, origin_px, px_per_mm)
    mask = cv2.max(skin, sleeve)
    roundness = np.minimum(cv2.distanceTransform(mask, cv2.DIST_L2, 3) / (9 * px_per_mm), 1)
    lit = cv2.convertScaleAbs(0.6 + 0.4 * np.sqrt(roundness), alpha=255)
    colours = np.empty((*shape, 3), np.uint8)
    colours[:], colours[sleeve > 127] = hand.skin[::-1], hand.sleeve[::-1]
    if hand.nails:
        colours[nails > 127] = hand.nails[::-1]
    return filled(mask, cv2.multiply(colours, cv2.merge([lit] * 3), scale=1 / 255))
