"""Learns the empty bowl: its picture, and its rim if that is in view."""

import cv2
import numpy as np

from vision.pixels import Image, Point
from vision.spheres.finding import look_at, round_places
from vision.spheres.geometry import Ball, Lens
from vision.spheres.outlines import snap
from vision.spheres.values import EmptyBowl

PICTURE_PX = 640
RIM_SHOWN = 0.55


def empty_bowl(image: Image, outline_px: tuple[Point, ...] = ()) -> EmptyBowl:
    height, width = image.shape[:2]
    scale = min(1.0, PICTURE_PX / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    picture = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return EmptyBowl(picture, (width, height), outline_px or _find_rim(image))


def _find_rim(image: Image) -> tuple[Point, ...]:
    """The one large circle in view. With two, such as a round tray beside the bowl, neither is assumed."""
    short_side = min(image.shape[:2])
    places = round_places(look_at(image), short_side * np.exp(np.arange(np.log(0.15), np.log(0.62), 0.05)))
    flat = Lens((0.0, 0.0), 1e7)
    fits = [snap(image, Ball(flat, centre, radius_px)) for _, centre, radius_px in places[:12]]
    rims = {ball: shown for ball, shown in fits if shown > RIM_SHOWN}
    if not rims:
        return ()
    widest_px = max(ball.radius_px for ball in rims)
    rim = max((ball for ball in rims if ball.radius_px > 0.85 * widest_px), key=lambda ball: rims[ball])
    if any(np.hypot(*np.subtract(other.centre, rim.centre)) > rim.radius_px for other in rims):
        return ()
    turns = np.arange(32) * np.pi / 16
    across, down = rim.pixels(np.cos(turns), np.sin(turns))
    return tuple((round(x, 1), round(y, 1)) for x, y in zip(across.tolist(), down.tolist(), strict=True))
