"""All that the networks made of one die, before any verdict: first at a glimpse, and then as closely as it needs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vision.dice.aimer import Aimer, Face, Sighting
from vision.dice.colour import body_rgb, colour_word
from vision.dice.face_reader import FaceReader, FaceReading
from vision.dice.faces import NO_SHAPE, PIPS
from vision.dice.finder import Find
from vision.dice.neighbours import read_neighbours
from vision.dice.upright import Top, tops
from vision.dice.values import DiceHints
from vision.pixels import Array, Rgb

_LIKELY_TOP, _CLEAR_ENOUGH = 0.02, 0.95
_SAME_AIM = 0.02  # in die sizes


@dataclass(frozen=True, eq=False)
class PossibleTop:
    reading: FaceReading
    chance: float
    neighbours: tuple[int, ...] = ()  # only read if the face itself is in doubt


@dataclass(frozen=True, eq=False)
class Inspection:
    find: Find
    sighting: Sighting
    tops: tuple[PossibleTop, ...]  # likeliest first
    tilt: float = 0.0  # above 1, it is cocked
    backwards: float = 0.0  # its numeral's log odds of a mirrored picture

    @property
    def face(self) -> Face:
        return self.tops[0].reading.face

    @cached_property
    def rgb(self) -> Rgb:
        return body_rgb(self.sighting, self.face)

    @cached_property
    def colour(self) -> str:
        return colour_word(self.sighting, self.face, self.rgb)

    @property
    def features(self) -> Array:
        return self.tops[0].reading.features

    @cached_property
    def plainness(self) -> float:
        """The chance, by the aimer and the face reader alone, that this is a die and shows one certain face."""
        return float(1 - self.sighting.shapes[NO_SHAPE]) * self.tops[0].reading.legibility


def glimpse(
    faces: FaceReader, finds: Sequence[Find], sightings: Sequence[Sighting], *, mirrored: bool
) -> list[Inspection]:
    """One look at the face that is seen most squarely, which is enough to tell most dice from most other things."""
    squarest = [max(seen.faces, key=lambda face: face.score - face.lean @ face.lean) for seen in sightings]
    readings = faces.read([FaceReading(*aim, mirrored) for aim in zip(sightings, squarest, strict=True)], most_looks=1)
    return [Inspection(find, one.sighting, (PossibleTop(one, 1.0),)) for find, one in zip(finds, readings, strict=True)]


def _glances_needed(glimpsed: Inspection, top: Top) -> int:
    """A plain pipped die takes one glance, which is what keeps a large pool quick."""
    sighting = glimpsed.sighting
    if top.chances.max() < 0.98 or top.tilt > 0.55 or 0.4 < sighting.stacked < 0.95:
        return 4
    if not glimpsed.tops[0].reading.plain or sighting.shapes[NO_SHAPE] > 0.05:
        return 3
    return 1 if sighting.shape == PIPS else 2


def _likely_tops(glimpsed: Inspection, sighting: Sighting, top: Top) -> list[PossibleTop]:
    """Each is unread, unless it is the face that was glimpsed."""
    possible, first = list[PossibleTop](), glimpsed.tops[0].reading
    for index in np.argsort(-top.chances)[:3].tolist():
        face, chance = sighting.faces[index], float(top.chances[index])
        if chance > _LIKELY_TOP or not possible:
            glimpsed_here = math.dist(face.aim_px, first.face.aim_px) < _SAME_AIM * sighting.size_px
            reading = FaceReading(sighting, face, first.mirrored, first.looks if glimpsed_here else ())
            possible.append(PossibleTop(first if face is first.face else reading, chance))
    return possible


def read_tops(faces: FaceReader, dice: Sequence[Sequence[PossibleTop]]) -> list[tuple[PossibleTop, ...]]:
    """Each die's possible tops, read as closely as they need."""
    readings = iter(faces.read([top.reading for die in dice for top in die]))

    def read(top: PossibleTop) -> PossibleTop:
        reading = next(readings)
        in_doubt = reading.legibility < _CLEAR_ENOUGH
        return PossibleTop(reading, top.chance, read_neighbours(faces, reading) if in_doubt else ())

    return [tuple(map(read, die)) for die in dice]


def inspect(
    aimer: Aimer, faces: FaceReader, glimpses: Sequence[Inspection], frame_size: tuple[int, int], hints: DiceHints
) -> list[Inspection]:
    """The dice of one frame go together, since they share a camera and so agree on which way is up."""
    first = [glimpsed.sighting for glimpsed in glimpses]
    ups = tops(first, frame_size, hints)
    closer = aimer.closer(first, [_glances_needed(*pair) for pair in zip(glimpses, ups, strict=True)])
    if closer != first:
        ups = tops(closer, frame_size, hints)
    read = read_tops(faces, [_likely_tops(*seen) for seen in zip(glimpses, closer, ups, strict=True)])
    return [
        Inspection(glimpsed.find, sighting, possible, top.tilt)
        for glimpsed, sighting, possible, top in zip(glimpses, closer, read, ups, strict=True)
    ]
