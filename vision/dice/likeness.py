"""What a user's taught faces say about a new one. A die that resembles none of them is read as if untaught."""

from collections.abc import Sequence

import numpy as np

from vision.dice.faces import RESULTS
from vision.dice.values import TaughtFace
from vision.pixels import Array, Rgb

_HALF_VOTE, _FALL_OFF = 0.9, 0.02  # the cosine between features at which a taught face counts half, and its fading
_COLOUR_REACH = 0.3


def _tints(rgb: Array) -> Array:
    """Colours in a space where a change of exposure is a small step and a change of hue a large one."""
    total = rgb.sum(axis=-1, keepdims=True) + 60
    return np.concatenate([(rgb + 20) / total, 0.15 * np.log(total)], axis=-1)


class Likeness:
    def __init__(self, taught: Sequence[TaughtFace]) -> None:
        self._features = np.array([face.features for face in taught])
        self._tints = _tints(np.array([face.rgb for face in taught]).reshape(-1, 3))
        self._results = np.array([RESULTS.index((face.kind, face.value)) for face in taught])

    def revised(self, chances: Array, features: Array, rgb: Rgb) -> Array:
        """The chances of each result, and last of a logo, after the taught faces have voted."""
        if not len(self._results):
            return chances
        same_plastic = np.exp(-((np.linalg.norm(self._tints - _tints(np.array(rgb)), axis=1) / _COLOUR_REACH) ** 4))
        votes = same_plastic * np.exp((self._features @ features - _HALF_VOTE) / _FALL_OFF)
        revised = chances + np.bincount(self._results, votes, len(chances))
        return np.asarray(revised / revised.sum())
