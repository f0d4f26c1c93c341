"""The colour of a die's body, and the plain word for it."""

import colorsys

import cv2
import numpy as np

from vision.dice.aimer import Face, Sighting
from vision.dice.crops import polar_axes
from vision.pixels import Rgb

_HUES = (
    (17, "red"),
    (38, "orange"),
    (70, "yellow"),
    (172, "green"),
    (255, "blue"),
    (305, "purple"),
    (338, "pink"),
    (360, "red"),
)


def body_rgb(sighting: Sighting, top: Face) -> Rgb:
    """The commonest colour on and near the top face, which is the plastic's: ink covers less than half."""
    centre, size_px = (2 * top.aim_px + sighting.centre_px) / 3, sighting.size_px
    if sighting.shape == "d4":  # it fills little of its circle, and its top is a point
        centre, size_px = sighting.centre_px, 0.7 * size_px
    rings = sighting.closeup.polar_crop(centre, polar_axes(size_px, top.lean, 0), np.s_[:48:2, 12:24:2])
    pixels = rings.reshape(-1, 3).astype(np.float32)
    trials = pixels[::5]
    gaps = np.abs(trials.T[:, :, None] - pixels.T[:, None].copy())
    alike = gaps[0] + gaps[1] + gaps[2] < trials @ np.full((3, 1), 0.15, np.float32) + 30
    blue, green, red = cv2.mean(pixels[alike[np.argmax(alike.sum(axis=1))]][:, None])[:3]
    return round(red), round(green), round(blue)


def colour_word(sighting: Sighting, top: Face, rgb: Rgb) -> str:
    """Exposure is unknown, so a grey die is white if its ink is darker than it, and black if not."""
    hue, saturation, brightness = colorsys.rgb_to_hsv(*(channel / 255 for channel in rgb))
    hue_deg = 360 * hue
    warm, cool = 18 < hue_deg < 70, 170 < hue_deg < 260
    # Lamps and shade tint white towards amber or blue, and ivory is white too.
    most_tint = 0.52 if warm else 0.35 if cool else 0.25
    if warm and saturation > 0.34 and _light_is_white(sighting):
        most_tint = 0.34
    if saturation < most_tint and _ink_is_darker(sighting, top, rgb):
        return "white"
    if saturation * brightness < 0.11 or saturation < 0.2:
        return "white" if brightness > 0.62 else "black"
    word = next(word for limit, word in _HUES if hue_deg <= limit)
    if word == "red" and saturation < 0.45 and brightness > 0.75:
        return "pink"
    if word == "orange" and hue_deg > 28 and saturation < 0.55:
        return "yellow"
    if word == "purple" and hue_deg > 290 and brightness > 0.85:
        return "pink"
    if word == "pink" and brightness < 0.55:
        return "purple"
    return "other" if word == "orange" and brightness < 0.42 else word


def _light_is_white(sighting: Sighting) -> bool:
    """A floor that looks grey shows that the lamp adds no tint."""
    floor = np.median(sighting.closeup.image[[0, -1], ::8].reshape(-1, 3), axis=0)
    return bool(floor.max() > 90 and floor.min() > 0.86 * floor.max())


def _ink_is_darker(sighting: Sighting, top: Face, rgb: Rgb) -> bool:
    middle = sighting.closeup.polar_crop(top.aim_px, polar_axes(sighting.size_px, top.lean, 0), np.s_[:, :20])
    contrast = cv2.transform(middle, np.full((1, 3), 1 / 3)) - np.float32(sum(rgb) / 3)
    return bool(np.vdot(contrast * contrast, contrast) < 0)
