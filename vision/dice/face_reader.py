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
    logits: Array  # for each face of each shape, then a logo, then no face
    features: Array  # of unit length

    @cached_property
    def chances(self) -> Array:
        return softmax(self.logits)

    @property
    def plain(self) -> bool:
        return bool(self.chances.max() > _PLAIN)


class FaceReader:
    def __init__(self, models: Path) -> None:
        self._network = Network(models / "reader.onnx", ("scores", "features"))

    def glimpse(self, sighting: Sighting, face: Face) -> FaceReading:
        return self.read(sighting, face, most_looks=1)

    def read(
        self, sighting: Sighting, face: Face, *, most_looks: int = len(_LOOKS), thorough: bool = False
    ) -> FaceReading:
        """Stops looking once the face is plain, unless told to be thorough."""
        looks = []
        for turn_rad, zoom, shift in _LOOKS[:most_looks]:
            axes = polar_axes(sighting.size_px * zoom, face.lean, turn_rad)
            crop = sighting.closeup.polar_crop(face.aim_px + np.array(shift) * sighting.size_px, axes)
            looks.append(self._network(standardised(crop)))
            logits, features = (np.asarray(sum(outputs)) / len(looks) for outputs in zip(*looks, strict=True))
            reading = FaceReading(logits, features / (np.linalg.norm(features) + 1e-9))
            if reading.plain and not thorough:
                break
        return reading
