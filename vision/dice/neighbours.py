"""The numerals that adjoin a die's top face. When glare or a swirl hides the top one, they say what it must be."""

import math

from vision.dice.aimer import Face
from vision.dice.face_reader import FaceReader, FaceReading
from vision.dice.faces import SHAPE_FACES

# How far from the top face's direction an adjoining one points, with room for error. Other kinds show too little.
_ADJOINING_DEG = {"d8": (50, 90), "d10": (35, 100), "d%": (35, 100), "d12": (45, 85), "d20": (25, 56)}
_LEGIBLE = 0.8


def _between_deg(first: Face, second: Face) -> float:
    depths = [math.sqrt(1 - face.lean @ face.lean) for face in (first, second)]
    return math.degrees(math.acos(min(first.lean @ second.lean + depths[0] * depths[1], 1)))


def read_neighbours(faces: FaceReader, top: FaceReading) -> tuple[int, ...]:
    """The values that can be read plainly."""
    sighting = top.sighting
    if sighting.shape not in _ADJOINING_DEG:
        return ()
    least_deg, most_deg = _ADJOINING_DEG[sighting.shape]
    own = [index for index, (shape, _) in enumerate(SHAPE_FACES) if shape == sighting.shape]
    beside = [
        face for face in sighting.faces if face.score > 0.35 and least_deg < _between_deg(top.face, face) < most_deg
    ]
    readings = faces.read([FaceReading(sighting, face, top.mirrored) for face in beside], most_looks=2)
    rows = [reading.chances[own] for reading in readings]
    return tuple(sorted({SHAPE_FACES[own[chances.argmax()]][1] for chances in rows if chances.max() > _LEGIBLE}))
