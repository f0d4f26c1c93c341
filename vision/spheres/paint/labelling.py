"""Tells base, red and black apart on one sphere. A network does it, through shading, glints, streaks and thin ink."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.network import Network, sigmoid
from vision.pixels import Array, Image
from vision.spheres.crops import brightness_of, face_input, face_offsets
from vision.spheres.placing.geometry import Ball
from vision.spheres.surface import AREA, FACING, NORMALS, SIZE, TO_LINEAR
from vision.spheres.values import NEUTRAL

PLAINLY_SEEN = 0.01  # of a sphere's surface: enough of a paint to take its colour from
SHADED_DEG = 24.0
_USUAL_COLOURS = np.array([[0.7, 0.7, 0.7], [0.02, 0.02, 0.5], [0.018, 0.018, 0.018]], np.float32)
_SHADING = np.exp(0.6 * (FACING - 1))[..., None]  # the usual fall of the light towards the rim
_TURNS = np.linspace(-np.pi, np.pi, 24, endpoint=False)
_TURN_OF_CELL = np.arctan2(NORMALS[..., 1], NORMALS[..., 0])


@dataclass(frozen=True, eq=False)
class Paints:
    """Over the layout of `surface`."""

    chances: Array
    trust: Array  # 0 beyond the rim and where the paint cannot be told, up to 1
    colours: Array  # 3 x 3: each paint's linear blue, green and red, as seen at the top of the sphere
    base_error: float  # how far out the base's colour is likely to be, as a share of white
    sphere_odds: float  # the logarithm of the odds that this is a sphere at all
    clear_odds: float  # and that it is of clear glass, where the far side's paint shows through the bare parts

    @property
    def clear(self) -> float:
        return float(sigmoid(np.array(self.clear_odds)))

    @property
    def areas(self) -> Array:
        """The share of the whole sphere that is seen to bear each paint."""
        return np.asarray((self.trust * AREA).ravel() @ self.chances.reshape(-1, 3))


def read_paints(network: Network, image: Image, ball: Ball, gain: Array, contacts: Sequence[Array] = ()) -> Paints:
    """`gain` brings each linear channel to the light in which the bowl was calibrated.

    Round each of the `contacts` a neighbour hides, shades or tints the paint, so that part is not trusted.
    """
    face = ball.sample(image, *face_offsets(ball.spread))
    scores, facts = network(face_input(face))
    scores = scores.reshape(3, 2, 2, SIZE // 2, SIZE // 2).transpose(0, 3, 1, 4, 2).reshape(3, SIZE, SIZE)
    weights = np.exp(scores - scores.max(axis=0))
    weights /= weights.sum(axis=0)
    # At a crisp edge only a line of cells is undecided, which the blur forgives.
    trust = _clear_of_rim(image, ball) * np.clip((cv2.GaussianBlur(weights.max(axis=0), (0, 0), 2) - 0.6) / 0.25, 0, 1)
    for contact in contacts:
        trust *= np.clip((np.degrees(np.arccos(np.clip(NORMALS @ contact, -1, 1))) - SHADED_DEG) / 12, 0, 1)
    colours = _USUAL_COLOURS.copy()
    # Where little base shows, the network tells it from chips, from the rim and from the tint of the paint.
    colours[NEUTRAL] = (np.clip(facts[:3] / 4 + 0.5, 0.02, 2) * brightness_of(face) / 255) ** 2.2
    base_error = float(np.exp(facts[3])) / 4
    for paint, cells in enumerate((weights > 0.9) & (FACING > 0.5) & (trust > 0.5)):
        if AREA[cells].sum() > PLAINLY_SEEN and not (paint == NEUTRAL and facts[5] > 0):
            colours[paint] = np.median(TO_LINEAR[face[cells]] / _SHADING[cells], axis=0)
    colours = np.maximum(colours * gain, 1e-3).astype(np.float32)
    return Paints(cv2.merge(list(weights)), trust.astype(np.float32), colours, base_error, *facts[4:].tolist())


def _clear_of_rim(image: Image, ball: Ball) -> Array:
    """The rim mirrors the bowl, and on the side of the sphere's shadow that hides the paint much further in."""
    reaches = np.array([[1.1], [1.2], [2.6]])
    around = ball.sample(image, reaches * np.cos(_TURNS), reaches * np.sin(_TURNS)).mean(axis=2)
    lit = around[:2].mean(axis=0) / (np.percentile(around[2], 75) + 1)
    least_facing = np.interp((lit + np.roll(lit, 1) + np.roll(lit, -1)) / 3, (0.55, 0.8), (0.45, 0.12))
    return np.asarray(np.clip((FACING - np.interp(_TURN_OF_CELL, _TURNS, least_facing, period=2 * np.pi)) / 0.2, 0, 1))
