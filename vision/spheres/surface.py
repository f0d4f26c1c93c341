"""The half of a sphere that shows, laid flat, with what is known of the light that falls on it.

The layout is stereographic, so shapes keep their angles right up to the rim.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.pixels import Array, Image
from vision.spheres.geometry import Ball

SIZE = 96
REACH = 0.93  # the tangent of half the widest angle from the lens, 86 degrees
TO_LINEAR = ((np.arange(256) / 255) ** 2.2).astype(np.float32)
GLOSS = 0.65  # of a perfect varnish's reflection; the paint model allows for half as much again, or for matt


def unflatten(across: Array, down: Array) -> Array:
    squared = across**2 + down**2
    return np.asarray(
        (np.stack([2 * across, 2 * down, 1 - squared], axis=-1) / (1 + squared)[..., None]).astype(np.float32)
    )


NORMALS = unflatten(*np.meshgrid(*[np.linspace(-REACH, REACH, SIZE)] * 2))
ACROSS, DOWN, FACING = cv2.split(NORMALS)
DEGREES_A_CELL = np.degrees(2 * REACH / (SIZE - 1)) * (1 + FACING)
AREA = (DEGREES_A_CELL**2 / 41253).astype(np.float32)  # each cell's share of the whole sphere
GLINTING = np.s_[SIZE // 5 : -SIZE // 5, SIZE // 5 : -SIZE // 5]  # where lamps above the table are mirrored


def cells_of(normals: Array) -> tuple[Array, Array]:
    """The column and row that show each direction."""
    scale = (SIZE - 1) / (2 * REACH) / np.maximum(1 + normals[..., 2], 0.5)
    middle = (SIZE - 1) / 2
    columns = np.where(
        normals[..., 2] > -0.5, normals[..., 0] * scale + middle, -SIZE
    )  # the far side is off the layout
    return columns.astype(np.float32), (normals[..., 1] * scale + middle).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Surface:
    """Arrays over the layout. Colours are linear blue, green and red."""

    blur_radii: float  # how far the lens smears an edge
    colour: Array
    veil: Array  # the part of the colour that is a reflection of the bowl and the neighbours
    body: Array  # the share of the paint's own colour that gets past that reflection
    murk: Array  # the share of the colour that is a reflection of a neighbour's underside, which cannot be seen
    crowding: Array  # the share of the sky that neighbours hide
    trust: Array  # 0 at a glint and beyond the rim, up to 1


def surface_of(image: Image, ball: Ball, others: list[Ball], gain: Array) -> Surface:
    """`gain` brings each linear channel to the light in which the bowl was calibrated."""
    table = (TO_LINEAR[:, None] * gain).astype(np.float32).reshape(256, 1, 3)

    def light_at(across: Array, down: Array) -> Array:
        return cv2.LUT(ball.sample(image, across, down), table)

    across, down = ball.offsets_of(NORMALS)
    colour = light_at(across, down)
    outward = np.maximum(np.hypot(across, down), 1e-3)
    inside_px = np.where(ball.spread < FACING, 1 - outward, 0) * ball.radius_px
    blur_px = max(1.0, ball.radius_px / 80)

    # A ray from the lens bounces off the rim onto a neighbour, or onto the floor a radius below the centre.
    falling = 1 - 2 * FACING**2
    travel = np.minimum((1 + FACING) / np.maximum(falling, 1e-3), 3)
    dimmed = np.clip(0.6 + 1.5 * falling, 0.25, 1)
    crowding, neighbour = np.zeros_like(FACING), np.zeros(FACING.shape, bool)
    for other in others:
        offset = ball.offset_to(other)
        if np.hypot(*offset) < 3:
            x, y = offset.tolist()
            towards = x * ACROSS + y * DOWN
            squared = x * x + y * y + 1 - 2 * towards  # of the way from each cell to the other's centre
            crowding += np.clip((towards - 1) / (squared * np.sqrt(squared)), 0, 1)
            along = FACING * (2 * towards - 1)
            depth = 1 - squared + along**2
            hit = (depth > 0) & (along > 0)
            travel = np.where(hit, along - np.sqrt(np.abs(depth)), travel)
            neighbour |= hit
    dimmed[neighbour] = 0.7
    surround = light_at(across + 2 * travel * FACING * ACROSS, down + 2 * travel * FACING * DOWN) * dimmed[..., None]
    mirror = GLOSS * (0.04 + 0.96 * cv2.pow(1 - np.clip(FACING - ball.spread, 0, 1), 5))
    veil = cv2.blur(surround, (5, 5)) * mirror[..., None]

    # The lens's blur mixes in what lies just beyond the outline.
    spill = 1 / (1 + np.exp(np.minimum(1.9 * inside_px / blur_px, 30)))
    beyond = (1 + 2 * blur_px / ball.radius_px) / outward
    veil += spill[..., None] * (light_at(across * beyond, down * beyond) - veil)
    trust = np.clip((inside_px / blur_px - 0.8) / 2.5, 0, 1) * ~_glints(colour)
    murk = cv2.blur(neighbour.astype(np.float32), (7, 7)) * mirror
    arrays = colour, veil, (1 - mirror) * (1 - spill), murk, np.minimum(crowding, 1), trust
    return Surface(blur_px / ball.radius_px, *(np.asarray(array, np.float32) for array in arrays))


def _glints(colour: Array) -> Array:
    """Small spots that are brighter than their surroundings by about as much in every channel."""
    middle = colour[GLINTING]
    around = cv2.morphologyEx(middle, cv2.MORPH_OPEN, np.ones((11, 11), np.uint8))
    for _ in range(4):  # grow it back into the corners of a white patch, which are no glints
        around = np.minimum(cv2.dilate(around, np.ones((3, 3), np.uint8)), middle)
    blue, green, red = cv2.split(middle - around)
    least, most = np.minimum(np.minimum(blue, green), red), np.maximum(np.maximum(blue, green), red)
    bright = float(np.percentile(colour[::6, ::6], 95))
    spots = np.zeros(FACING.shape, bool)
    spots[GLINTING] = (least > 0.03 + 0.04 * bright) & (least > 0.45 * most) & (FACING[GLINTING] > 0.72)
    return np.asarray(cv2.dilate(spots.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0)
