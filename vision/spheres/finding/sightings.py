"""Finds spheres, and other things such as dice, at any size. A network looks at ever smaller copies of the frame."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vision.network import Network, sigmoid
from vision.pixels import Box, Image, Point
from vision.spheres.crops import CELL_PX, USUAL_RADIUS_PX, view_input

LONGEST_VIEW_PX = 800
FIRST_SCALE = 0.55  # suits spheres from 28 pixels wide
NEXT_SCALE = 0.56  # the network knows a wider range of sizes than this, so each size suits some copy well
LEAST_SCORE = 0.15
MOST_SIGHTINGS = 30
LIKE_SIZES = 1.55


@dataclass(frozen=True)
class Sighting:
    centre: Point
    radius_px: float
    score: float  # from 0 to 1

    def gap_to(self, other: "Sighting") -> float:
        """In radii."""
        return 2 * math.dist(self.centre, other.centre) / (self.radius_px + other.radius_px) - 2

    def overlaps(self, other: "Sighting") -> bool:
        """Whether both cannot be there."""
        return self.gap_to(other) < -0.6

    def is_as_large_as(self, other: "Sighting") -> bool:
        return 1 / LIKE_SIZES < self.radius_px / other.radius_px < LIKE_SIZES


def look_for(network: Network, image: Image, box: Box) -> tuple[list[Sighting], list[Sighting]]:
    """The spheres and the other things within a box, likeliest first."""
    left, top, width, height = box
    view, scale = image[top : top + height, left : left + width], min(FIRST_SCALE, LONGEST_VIEW_PX / max(width, height))
    spheres: list[Sighting] = []
    things: list[Sighting] = []
    while scale * min(width, height) > 3 * USUAL_RADIUS_PX:
        view = _reduced(view, (round(width * scale), round(height * scale)))
        margins = (0, -view.shape[0] % (2 * CELL_PX), 0, -view.shape[1] % (2 * CELL_PX))
        (cells,) = network(view_input(cv2.copyMakeBorder(view, *margins, cv2.BORDER_REPLICATE)))
        places = np.dstack([*(cells[2:4] + np.indices(cells.shape[1:])[::-1] + 0.5), cells[4]])
        for found, heat in zip((spheres, things), sigmoid(cells[:2]), strict=True):
            for row, column in np.argwhere((heat > LEAST_SCORE) & (heat >= cv2.dilate(heat, np.ones((3, 3))))).tolist():
                around = np.s_[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
                across, down, growth = np.average(places[around].reshape(-1, 3), 0, heat[around].ravel() ** 3).tolist()
                x = left + across * CELL_PX * width / view.shape[1] - 0.5
                y = top + down * CELL_PX * height / view.shape[0] - 0.5
                if abs(growth) < 0.45:  # a size at the end of the network's range is better seen in another copy
                    score = float(heat[row, column]) * (1 - 0.5 * growth**2)
                    found.append(Sighting((x, y), USUAL_RADIUS_PX * math.exp(growth) / scale, score))
        scale *= NEXT_SCALE
    return _distinct(spheres), _distinct(things)


def _reduced(image: Image, size: tuple[int, int]) -> Image:
    """Halving is much the quickest way to average pixels."""
    while image.shape[1] >= 1.7 * size[0]:
        rows, columns = image.shape[0] // 2, image.shape[1] // 2
        image = cv2.resize(image, (columns, rows), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def _distinct(sightings: list[Sighting]) -> list[Sighting]:
    kept: list[Sighting] = []
    for one in sorted(sightings, key=lambda one: -one.score):
        if len(kept) < MOST_SIGHTINGS and not any(one.overlaps(other) and one.is_as_large_as(other) for other in kept):
            kept.append(one)
    return kept
