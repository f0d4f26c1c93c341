"""The paint at a hidden contact of an untaught sphere, guessed by a network from the edges that run towards it."""

import math
from pathlib import Path

import numpy as np

from vision.network import Network, softmax
from vision.pixels import Array, Image
from vision.spheres.gaps import AT_CONTACT, as_input, gap_offsets
from vision.spheres.geometry import Ball
from vision.spheres.paints import Paints, level_of
from vision.spheres.values import NEUTRAL

CAUTION = 1.08  # other bowls and other painters are less like its lessons than it supposes
_USUAL_LEVEL = 0.86  # of the pictures that it learned from


class PaintGuesser:
    def __init__(self, models: Path) -> None:
        self._network = Network(models / "guesser.onnx", ("scores",))

    def guess(self, image: Image, gain: Array, ball: Ball, contact: Array, own: Paints, other: Paints) -> Array:
        """The chance of each paint. `gain` brings each linear channel to the light of the calibration."""
        exposure = _USUAL_LEVEL / level_of(own.colours)
        gap = ball.sample(image, *gap_offsets(math.atan2(contact[1], contact[0]))) * (gain * exposure) ** (1 / 2.2)
        bases = 255 * (exposure * np.array([own.colours[NEUTRAL], other.colours[NEUTRAL]])) ** (1 / 2.2)
        gap, bases = np.minimum(gap, 255).astype(np.float32), np.minimum(bases, 255)
        scores = [self._network(as_input(view, bases))[0].reshape(3, -1) for view in (gap, gap[:, ::-1])]
        return softmax(np.mean(scores, axis=0)[:, AT_CONTACT] / CAUTION)
