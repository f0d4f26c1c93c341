"""The paint at a hidden contact of an untaught sphere, guessed by a network from the edges that run towards it."""

import math

import numpy as np

from vision.network import Network, softmax
from vision.pixels import Array, Image
from vision.spheres.paint.gaps import ASIDE_DEG, GUESSED_DEG, as_input, gap_offsets
from vision.spheres.paint.labelling import Paints
from vision.spheres.placing.geometry import Ball
from vision.spheres.surface import cells_of
from vision.spheres.values import NEUTRAL

CAUTION = 1.4  # other bowls and other painters are less like its lessons than it supposes
IN_VIEW_DEG = (4, 16)  # from this far in front of the outline, the labeller's word begins to count; and counts alone
_USUAL_BRIGHTNESS = 190  # of the pictures that it learned from


def guess_paint(
    network: Network, image: Image, gain: Array, ball: Ball, contact: Array, own: Paints, other: Paints
) -> Array:
    """The chance of each paint. `gain` brought the paints' colours from this picture's light to the calibrated one."""
    surroundings = ball.sample(image, *np.mgrid[-2:2:24j, -2:2:24j])
    exposure = float(np.clip(_USUAL_BRIGHTNESS / np.percentile(surroundings, 90).clip(1), 0.8, 2))
    gap = exposure * ball.sample(image, *gap_offsets(math.atan2(contact[1], contact[0])))
    bases = 255 * exposure * (np.array([own.colours[NEUTRAL], other.colours[NEUTRAL]]) / gain) ** (1 / 2.2)
    gap, bases = np.minimum(gap, 255).astype(np.float32), np.minimum(bases, 255)
    scores = np.mean([network(as_input(view, bases))[0] for view in (gap, gap[:, ::-1])], axis=0)
    scores = scores.reshape(3, len(GUESSED_DEG), len(ASIDE_DEG))[..., len(ASIDE_DEG) // 2]
    # Seen at a slant, a contact lies in front of one sphere's outline and behind the other's.
    above_deg = math.degrees(math.asin(contact[2]) - ball.spread)
    guessed = softmax(np.array([np.interp(above_deg, GUESSED_DEG, each) for each in scores]) / CAUTION)
    column, row = (int(np.clip(place.round(), 0, len(own.chances) - 1)) for place in cells_of(contact))
    in_view = float(np.interp(above_deg, IN_VIEW_DEG, (0, 1)))
    return np.asarray(guessed + in_view * (own.chances[row, column] - guessed))
