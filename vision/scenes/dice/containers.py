"""Cups, bowls, boxes and domes: things that hold dice, and that look like one large die with the dice for pips."""

import cv2
import numpy as np
from numpy.random import Generator

from vision.pixels import Array, Image
from vision.scenes.common.floors import paint
from vision.scenes.common.textures import log_uniform, noise_field


def _outline(rng: Generator) -> Array:
    """Round, square, oblong or many-sided, and clear of a circle of radius 1."""
    corners = int(rng.choice([48, 48, 48, 48, 4, 4, 4, 5, 6, 8]))
    turns = np.linspace(0, 2 * np.pi, corners, endpoint=False) + np.pi / corners
    points = np.column_stack([np.cos(turns) * (1 + 0.4 * rng.random() ** 3), np.sin(turns)]) / np.cos(np.pi / corners)
    turn = rng.uniform(0, 7)
    return np.asarray(points @ np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]))


def with_container(rng: Generator, floor: Image, centre_px: Array, radius_px: float) -> Image:
    """The floor with a vessel on it whose bottom has this radius. Its wall is a few bands of light and shade."""
    outline, colour = _outline(rng) * radius_px, np.array(paint(rng))
    if rng.random() < 0.4:
        colour = np.array(cv2.mean(floor)[:3])
    vessel, lean = floor.copy(), rng.normal(0, 0.25, 2) * radius_px
    for growth in (*sorted(rng.uniform(0, log_uniform(rng, 0.08, 0.9), rng.integers(1, 7)), reverse=True), 0):
        band = np.round(8 * (centre_px + lean * growth + outline * (1 + growth))).astype(np.int32)
        shade = paint(rng) if rng.random() < 0.15 else (colour * np.exp(rng.normal(0, 0.35))).tolist()
        cv2.fillPoly(vessel, [band], shade, cv2.LINE_AA, 3)
        if rng.random() < 0.3:
            edge = (colour * rng.choice([0.3, 1.8])).tolist()
            cv2.polylines(vessel, [band], True, edge, 1 + int(radius_px * rng.uniform(0, 0.05)), cv2.LINE_AA, 3)
    if rng.random() < 0.5:
        vessel = cv2.GaussianBlur(vessel, (0, 0), min(radius_px * rng.uniform(0.01, 0.06), 3) + 0.1)
    solid = 1 if rng.random() < 0.5 else rng.uniform(0.35, 0.95)  # the rest are glass, or have a grain
    return cv2.addWeighted(vessel, solid, floor, 1 - solid, 0)


def under_glass(rng: Generator, image: Image, centre_px: Array, radius_px: float) -> Image:
    """As seen through a dome or a lid: hazy, with glints and the arcs of mirrored lamps."""
    light, middle = np.zeros(image.shape[:2], np.uint8), centre_px.astype(int).tolist()
    cv2.circle(light, middle, int(radius_px * 1.15), (int(rng.integers(0, 80)),), -1)
    for _ in range(rng.integers(1, 6)):
        shine, reach = (int(rng.integers(50, 256)),), int(radius_px * rng.uniform(0.55, 1.15))
        if rng.random() < 0.6:
            width = 1 + int(radius_px * log_uniform(rng, 0.01, 0.09))
            cv2.ellipse(light, middle, (reach, reach), rng.uniform(0, 360), 0, rng.uniform(10, 120), shine, width)
        else:
            spot = (centre_px + rng.normal(0, 0.55 * radius_px, 2)).astype(int).tolist()
            axes = (1 + radius_px * rng.uniform(0.01, 0.09, 2)).astype(int).tolist()
            cv2.ellipse(light, spot, axes, rng.uniform(0, 180), 0, 360, shine, -1)
    uneven = np.clip(0.8 + 0.25 * noise_field(rng, image.shape[:2], rng.uniform(0.5, 3), 3), 0, 1)
    light = (cv2.GaussianBlur(light, (0, 0), rng.uniform(0.5, 1.6)) * uneven).astype(np.uint8)
    return cv2.add(image, cv2.multiply(cv2.bitwise_not(image), cv2.merge([light] * 3), scale=1 / 255))
