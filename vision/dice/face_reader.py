"""Reading faces, each from a polar crop round it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from vision.dice.aimer import Face, Sighting
from vision.dice.crops import MIRROR, d4_base, polar_axes, standardised
from vision.dice.faces import LOGO, MIRRORED_SHARE, NO_FACE
from vision.network import Network, softmax
from vision.pixels import Array

# Further looks, for a face that the first left in doubt: a turn, a zoom, and a shift in die sizes.
_LOOKS = ((0.0, 1.0, (0, 0)), (1.3, 0.93, (0.012, 0.008)), (2.75, 1.07, (-0.012, 0.008)), (4.1, 1.0, (0, -0.014)))
_PLAIN = 0.99
_TRAINED_MIRROR_ODDS = math.log(MIRRORED_SHARE / (1 - MIRRORED_SHARE))


@dataclass(frozen=True, eq=False)
class FaceReading:
    """One face, and the looks at it so far, averaged. With `mirrored`, it is read as if seen in a mirror."""

    sighting: Sighting
    face: Face
    mirrored: bool = False
    looks: tuple[tuple[Array, ...], ...] = ()  # the network's outputs

    @cached_property
    def logits(self) -> Array:
        """For each face of each shape, then a logo, then no face."""
        weight = 1.0
        if self.sighting.shape == "d4" and len(self.looks) > 1:  # at a slant, its tip and its base are two witnesses
            weight += min(math.hypot(*self.face.lean), 0.6)
        return np.asarray(sum(look[0] for look in self.looks) * (weight / len(self.looks)))

    @cached_property
    def features(self) -> Array:
        """Of unit length."""
        total = np.asarray(sum(look[1] for look in self.looks))
        return np.asarray(total / (math.sqrt(total @ total) + 1e-9))

    @property
    def backwards(self) -> float:
        """The log odds that the numeral, as it was read, is a mirror image. An 8 gives about 0."""
        return sum(float(look[2][0]) for look in self.looks) / len(self.looks) - _TRAINED_MIRROR_ODDS

    @cached_property
    def chances(self) -> Array:
        return softmax(self.logits)

    @cached_property
    def legibility(self) -> float:
        """The chance of the likeliest face or emblem."""
        return float(self.chances[:NO_FACE].max())

    @property
    def plain(self) -> bool:
        """An emblem never is, since it takes every look to know it again."""
        whole = len(self.looks) % 2 == 0 or self.sighting.shape != "d4"
        return bool(self.looks) and whole and max(self.chances[:LOGO].max(), self.chances[NO_FACE]) > _PLAIN

    def next_crop(self) -> Array:
        """Every other look at a d4 is at its base."""
        (turn_rad, zoom, shift), size_px, lean = _LOOKS[len(self.looks)], self.sighting.size_px, self.face.lean
        aim_px = self.face.aim_px + np.array(shift) * size_px
        if self.sighting.shape == "d4" and len(self.looks) % 2:
            aim_px = d4_base(aim_px, size_px, lean)
        axes = polar_axes(size_px * zoom, lean, turn_rad)
        return standardised(self.sighting.closeup.polar_crop(aim_px, axes * MIRROR if self.mirrored else axes))


class FaceReader:
    def __init__(self, models: Path) -> None:
        self._network = Network(models / "reader.onnx", ("scores", "features", "mirrored"))

    def read(
        self, readings: Sequence[FaceReading], *, most_looks: int = len(_LOOKS), thorough: bool = False
    ) -> list[FaceReading]:
        """Goes on with each reading, all together, and leaves one once it is plain, unless told to be thorough."""
        done = list(readings)
        while due := [n for n, one in enumerate(done) if len(one.looks) < most_looks and (thorough or not one.plain)]:
            outputs = self._network.batch([done[index].next_crop() for index in due])
            for index, look in zip(due, zip(*outputs, strict=True), strict=True):
                one = done[index]
                done[index] = FaceReading(one.sighting, one.face, one.mirrored, (*one.looks, look))
        return done
