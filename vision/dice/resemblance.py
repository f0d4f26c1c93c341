"""Whether two sights are of the same face, and of the same plastic."""

import numpy as np

from vision.pixels import Array, Rgb

SAME_FACE_COSINE, SAME_FACE_SLOPE = 0.6, 16  # from the features of two faces to the log odds that they are alike
_SHARPER = 1.5  # than in training, where many faces are too soft to be known again
KNOWN_ODDS = 12.0  # above which two faces are taken for the same
_COLOUR_REACH = 0.3


def same_face_odds(cosines: Array) -> Array:
    """From the products of two faces' features to the odds that they are the same face of the same set of dice."""
    return np.asarray(np.exp(_SHARPER * SAME_FACE_SLOPE * (cosines - SAME_FACE_COSINE)))


def _tints(rgb: Array) -> Array:
    """Colours in a space where a change of exposure is a small step and a change of hue a large one."""
    total = rgb.sum(axis=-1, keepdims=True) + 60
    return np.concatenate([(rgb + 20) / total, 0.15 * np.log(total)], axis=-1)


def same_plastic(others: Array, rgb: Rgb) -> Array:
    """For each row of `others`, from 0 to 1, how well it could be this colour in another light."""
    gaps = _tints(others) - _tints(np.array(rgb))
    return np.asarray(np.exp(-((np.sum(gaps**2, axis=1) / _COLOUR_REACH**2) ** 2)))
