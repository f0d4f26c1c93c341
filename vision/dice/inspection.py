"""All that the networks made of one die, before any verdict: first at a glimpse, and then as closely as it needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vision.dice.aimer import Aimer, Face, Sighting
from vision.dice.colour import body_rgb
from vision.dice.face_reader import UNREAD, FaceReader, FaceReading
from vision.dice.faces import NO_FACE, NO_SHAPE, PIPS
from vision.dice.finder import Find
from vision.dice.neighbours import read_neighbours
from vision.dice.upright import COCKED_DEG, Top, tops
from vision.dice.values import DiceHints
from vision.pixels import Rgb

_LIKELY_TOP, _CLEAR_ENOUGH = 0.02, 0.95
_SAME_AIM = 0.02  # in die sizes


@dataclass(frozen=True, eq=False)
class PossibleTop:
    face: Face
    chance: float
    reading: FaceReading
    neighbours: tuple[int, ...] = ()  # only read if the face itself is in doubt


@dataclass(frozen=True, eq=False)
class Inspection:
    find: Find
    sighting: Sighting
    tops: tuple[PossibleTop, ...]  # likeliest first
    tilt_deg: float = 0.0

    @cached_property
    def rgb(self) -> Rgb:
        return body_rgb(self.sighting, self.tops[0].face)

    @cached_property
    def plainness(self) -> float:
        """The chance, by the aimer and the face reader alone, that this is a die and shows one certain face."""
        return float((1 - self.sighting.shapes[NO_SHAPE]) * self.tops[0].reading.chances[:NO_FACE].max())


def glimpse(faces: FaceReader, find: Find, sighting: Sighting) -> Inspection:
    """One look at the face that is seen most squarely, which is enough to tell most dice from most other things."""
    face = max(sighting.faces, key=lambda face: face.score - face.lean @ face.lean)
    return Inspection(find, sighting, (PossibleTop(face, 1.0, faces.read(sighting, face, most_looks=1)),))


def _glances_needed(glimpsed: Inspection, top: Top, hints: DiceHints) -> int:
    """A plain pipped die takes one glance, which is what keeps a large pool quick."""
    sighting = glimpsed.sighting
    leaning = top.tilt_deg > 0.5 * COCKED_DEG[hints.calibrated]
    if top.chances.max() < 0.98 or leaning or 0.4 < sighting.stacked < 0.95:
        return 4
    if not glimpsed.tops[0].reading.plain or sighting.shapes[NO_SHAPE] > 0.05:
        return 3
    return 1 if sighting.shape == PIPS else 2


def _read_tops(faces: FaceReader, glimpsed: Inspection, sighting: Sighting, top: Top) -> Inspection:
    possible, first = list[PossibleTop](), glimpsed.tops[0]
    for index in np.argsort(-top.chances)[:3]:
        face, chance = sighting.faces[index], float(top.chances[index])
        if chance > _LIKELY_TOP or not possible:
            glimpsed_here = np.hypot(*(face.aim_px - first.face.aim_px)) < _SAME_AIM * sighting.size_px
            reading = faces.read(sighting, face, first.reading if glimpsed_here else UNREAD)
            in_doubt = reading.chances.max() < _CLEAR_ENOUGH
            possible.append(
                PossibleTop(face, chance, reading, read_neighbours(faces, sighting, face) if in_doubt else ())
            )
    return Inspection(glimpsed.find, sighting, tuple(possible), top.tilt_deg)


def inspect(
    aimer: Aimer, faces: FaceReader, glimpses: Sequence[Inspection], frame_size: tuple[int, int], hints: DiceHints
) -> list[Inspection]:
    """The dice of one frame go together, since they share a camera and so agree on which way is up."""
    first = [glimpsed.sighting for glimpsed in glimpses]
    ups = tops(first, frame_size, hints)
    closer = [aimer.closer(g.sighting, _glances_needed(g, top, hints)) for g, top in zip(glimpses, ups, strict=True)]
    if closer != first:
        ups = tops(closer, frame_size, hints)
    return [_read_tops(faces, *seen) for seen in zip(glimpses, closer, ups, strict=True)]
