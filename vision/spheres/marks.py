"""Pictures for the players. Every paint has a shape as well as a colour: ring for neutral, triangle for red, square
for black. A star is on the side that won the contact, and an equals sign on a contact that nobody won."""

import cv2
import numpy as np

from vision.pixels import Array, Image, Rgb
from vision.spheres.maps.globe import Globe, look_up
from vision.spheres.values import BowlReading, SeenContact

INK, PAPER, GOLD, ASKING = (20, 20, 20), (250, 250, 250), (60, 215, 255), (255, 220, 90)
PAINT_BGR = {"neutral": (235, 235, 235), "red": (40, 35, 215), "black": (15, 15, 15)}
CORNERS = {"neutral": 20, "red": 3, "black": 4}
UNSEEN_BGR = (105, 95, 90)

Bgr = tuple[int, int, int]


def mark_bowl(image: Image, reading: BowlReading) -> Image:
    picture = image.copy()
    for index in {contact.won_by for contact in reading.contacts if contact.won_by is not None}:
        sphere = reading.spheres[index]
        _polygon(picture, np.array(sphere.centre), 0.27 * sphere.radius, 5, GOLD, star=True)
    for contact in reading.contacts:
        _mark_contact(picture, reading, contact)
    for problem in reading.problems:
        if problem.box:
            cv2.rectangle(picture, problem.box, ASKING, max(2, image.shape[0] // 250))
    return picture


def globe_picture(globe: Globe, base: Rgb, height_px: int = 240) -> Image:
    """The whole paint map on an equal-area oval, hatched where nothing has been seen."""
    across, down = np.meshgrid(np.linspace(-1.02, 1.02, 2 * height_px), np.linspace(-1.02, 1.02, height_px))
    within = across**2 + down**2 < 1
    depth = np.sqrt(np.clip(1 - (across**2 + down**2) / 2, 0.5, 1))  # Hammer's projection
    longitude = 2 * np.arctan2(2**0.5 * depth * across, 2 * depth**2 - 1)
    height = np.clip(2**0.5 * depth * down, -1, 1)
    ring = np.sqrt(1 - height**2)
    found = look_up(globe.atlas, np.dstack([ring * np.sin(longitude), height, ring * np.cos(longitude)]))
    paint = found[..., :3] @ np.array([base[::-1], PAINT_BGR["red"], PAINT_BGR["black"]], np.float32)
    hatching = np.array(UNSEEN_BGR) * (1 - 0.25 * (np.indices(within.shape).sum(axis=0) // 6 % 2))[..., None]
    seen = np.clip(3 * found[..., 3:], 0, 1)
    picture = np.where(within[..., None], seen * paint + (1 - seen) * hatching, (38, 32, 30)).astype(np.uint8)
    axes = round(height_px / 1.02), round(height_px / 2.04)
    cv2.ellipse(picture, (height_px, height_px // 2), axes, 0, 0, 360, (170, 165, 160), 1, cv2.LINE_AA)
    return picture


def _mark_contact(picture: Image, reading: BowlReading, contact: SeenContact) -> None:
    point, radius = np.array(contact.point), reading.spheres[contact.a].radius
    for index, paint, chances in (
        (contact.a, contact.a_colour, contact.a_chances),
        (contact.b, contact.b_colour, contact.b_chances),
    ):
        inward = np.array(reading.spheres[index].centre) - point
        spot = point + 0.3 * inward
        if contact.won_by == index:
            _line(picture, spot, point + 0.8 * inward, GOLD, 0.05 * radius)
        _polygon(picture, spot, 0.2 * radius, 20, GOLD if contact.won_by == index else (150, 150, 150))
        _polygon(picture, spot, (0.12 if paint == "neutral" else 0.16) * radius, CORNERS[paint], PAINT_BGR[paint])
        if max(chances) < 0.75:
            _write(picture, "?", spot, 0.15 * radius, INK if paint == "neutral" else PAPER)
    if contact.won_by is None:
        _polygon(picture, point, 0.11 * radius, 20, PAPER)
        for down in (-0.03, 0.03):
            ends = point + radius * np.array([(-0.06, down), (0.06, down)])
            cv2.line(picture, _whole(ends[0]), _whole(ends[1]), INK, max(1, round(radius / 45)))


def _whole(point: Array) -> tuple[int, int]:
    return round(float(point[0])), round(float(point[1]))


def _line(picture: Image, start: Array, end: Array, colour: Bgr, width: float) -> None:
    cv2.line(picture, _whole(start), _whole(end), colour, max(1, round(width)), cv2.LINE_AA)


def _polygon(picture: Image, centre: Array, reach: float, corners: int, colour: Bgr, star: bool = False) -> None:
    steps = np.arange(2 * corners if star else corners)
    turns = 2 * np.pi * (steps + (0.5 if corners == 4 else 0)) / len(steps)
    reaches = reach * np.where(star & (steps % 2 == 1), 0.45, 1)
    points = np.round(16 * (centre + np.stack([reaches * np.sin(turns), -reaches * np.cos(turns)], axis=1)))
    cv2.fillPoly(picture, [points.astype(np.int32)], colour, cv2.LINE_AA, 4)
    cv2.polylines(picture, [points.astype(np.int32)], True, INK, 1, cv2.LINE_AA, 4)


def _write(picture: Image, text: str, centre: Array, height_px: float, colour: Bgr) -> None:
    scale = height_px / 22
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    corner = _whole(centre + np.array([-width / 2, height / 2]))
    cv2.putText(picture, text, corner, cv2.FONT_HERSHEY_SIMPLEX, scale, colour, 1, cv2.LINE_AA)
