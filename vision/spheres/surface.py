"""The half of a sphere that shows, laid flat. The layout is stereographic, so shapes keep their angles."""

import cv2
import numpy as np

from vision.pixels import Array

SIZE = 96
REACH = 0.93  # the tangent of half the widest angle from the lens, 86 degrees
TO_LINEAR = ((np.arange(256) / 255) ** 2.2).astype(np.float32)


def unflatten(across: Array, down: Array) -> Array:
    squared = across**2 + down**2
    return np.asarray(
        (np.stack([2 * across, 2 * down, 1 - squared], axis=-1) / (1 + squared)[..., None]).astype(np.float32)
    )


NORMALS = unflatten(*np.meshgrid(*[np.linspace(-REACH, REACH, SIZE)] * 2))
FACING = cv2.extractChannel(NORMALS, 2)
DEGREES_A_CELL = np.degrees(2 * REACH / (SIZE - 1)) * (1 + FACING)
AREA = (DEGREES_A_CELL**2 / 41253).astype(np.float32)  # each cell's share of the whole sphere


def cells_of(normals: Array) -> tuple[Array, Array]:
    """The column and row that show each direction. The far side is off the layout."""
    scale = (SIZE - 1) / (2 * REACH) / np.maximum(1 + normals[..., 2], 0.5)
    middle = (SIZE - 1) / 2
    columns = np.where(normals[..., 2] > -0.5, normals[..., 0] * scale + middle, -SIZE)
    return columns.astype(np.float32), (normals[..., 1] * scale + middle).astype(np.float32)
