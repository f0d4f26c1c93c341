"""All that the networks made of one die, before any verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vision.dice.aimer import Aimer, Face, Sighting
from vision.dice.census import Candidate, log_odds
from vision.dice.colour import body_rgb
from vision.dice.face_reader import FaceReader, FaceReading
from vision.dice.faces import NO_FACE, PIPS, SHAPES
from vision.dice.network import softmax
from vision.dice.upright import Top, tops
from vision.dice.values import DiceHints
from vision.pixels import Rgb

_LIKELY_TOP = 0.02
_PIPS = SHAPES.index(PIPS)


@dataclass(frozen=True, eq=False)
class PossibleTop:
    face: Face
    chance: float
    reading: FaceReading


@dataclass(frozen=True, eq=False)
class Inspection:
    candidate: Candidate
    tops: tuple[PossibleTop, ...]  # likeliest first
    tilt_deg: float

    @property
    def sighting(self) -> Sighting:
        return self.candidate.sighting

    @cached_property
    def rgb(self) -> Rgb:
        return body_rgb(self.sighting, self.tops[0].face)

    @cached_property
    def evidence(self) -> float:
        """That this is a die at all, in log odds."""
        faces = softmax(self.tops[0].reading.logits)
        legible = min(max(log_odds(faces[:NO_FACE].max()), -3), 4)  # a blank block can have a die's very shape
        return self.candidate.evidence + 0.5 * (log_odds(1 - faces[NO_FACE]) - 4) + 0.5 * legible


def _glances_needed(candidate: Candidate, top: Top, hints: DiceHints) -> int:
    """A plain pipped die takes one glance, which is what keeps a large pool quick."""
    sighting = candidate.sighting
    if top.chances.max() < 0.98 or top.tilt_deg > (5 if hints.calibrated else 10) or 0.1 < sighting.stacked < 0.9:
        return 4
    return 1 if sighting.shapes[_PIPS] > 0.9 else 2


def inspect(
    aimer: Aimer,
    faces: FaceReader,
    candidates: Sequence[Candidate],
    frame_size: tuple[int, int],
    hints: DiceHints,
) -> list[Inspection]:
    first = tops([candidate.sighting for candidate in candidates], frame_size, hints)
    closer = [
        Candidate(aimer.closer(candidate.sighting, _glances_needed(candidate, top, hints)), candidate.find_score)
        for candidate, top in zip(candidates, first, strict=True)
    ]
    unchanged = all(new.sighting is old.sighting for new, old in zip(closer, candidates, strict=True))
    inspections = []
    for candidate, top in zip(
        closer, first if unchanged else tops([c.sighting for c in closer], frame_size, hints), strict=True
    ):
        sighting, order = candidate.sighting, np.argsort(-top.chances)[:3]
        possible = [
            PossibleTop(sighting.faces[index], float(top.chances[index]), faces.read(sighting, sighting.faces[index]))
            for index in order
            if top.chances[index] > _LIKELY_TOP or index == order[0]
        ]
        inspections.append(Inspection(candidate, tuple(possible), top.tilt_deg))
    return inspections
