"""Reading one face from a polar crop round it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from vision.dice.aimer import Face, Sighting
from vision.dice.crops import polar_axes, standardised
from vision.network import Network, softmax
from vision.pixels import Array

# Further looks, for a face that the first left in doubt: a turn, a zoom, and a shift in die sizes.
_LOOKS = ((0.0, 1.0, (0, 0)), (1.3, 0.93, (0.012, 0.008)), (2.75, 1.07, (-0.012, 0.008)), (4.1, 1.0, (0, -0.014)))
_PLAIN = 0.99


@dataclass(frozen=True, eq=False)
class FaceReading:
    """The looks at one face, averaged."""

    looks: tuple[list[Array], ...]  # the network's scores and features

    @cached_property
    def logits(self) -> Array:
        """For each face of each shape, then a logo, then no face."""
        return np.asarray(sum(scores for scores, _ in self.looks) / len(self.looks))

    @cached_property
    def features(self) -> Array:
        """Of unit length."""
        total = np.asarray(sum(features for _, features in self.looks))
        return np.asarray(total / (np.linalg.norm(total) + 1e-9))

    @cached_property
    def chances(self) -> Array:
        return softmax(self.logits)

    @cached_property
    def plain(self) -> bool:
        return bool(self.looks) and bool(self.chances.max() > _PLAIN)


UNREAD = FaceReading(())


class FaceReader:
    def __init__(self, models: Path) -> None:
        self._network = Network(models / "reader.onnx", ("scores", "features"))

    def read(
        self,
        sighting: Sighting,
        face: Face,
        reading: FaceReading = UNREAD,
        *,
        most_looks: int = len(_LOOKS),
        thorough: bool = False,
    ) -> FaceReading:
        """Goes on from `reading`, and stops looking once the face is plain, unless told to be thorough."""
        for turn_rad, zoom, shift in _LOOKS[len(reading.looks) : most_looks]:
            if reading.plain and not thorough:
                break
            axes = polar_axes(sighting.size_px * zoom, face.lean, turn_rad)
            crop = sighting.closeup.polar_crop(face.aim_px + np.array(shift) * sighting.size_px, axes)
            reading = FaceReading((*reading.looks, self._network(standardised(crop))))
        return reading
