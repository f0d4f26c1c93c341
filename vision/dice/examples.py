"""Turning photos of known dice into examples, and examples into taught faces."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vision.dice.aimer import Face
from vision.dice.colour import body_rgb
from vision.dice.crops import patch_round
from vision.dice.exemplars import EMBLEM, Likeness
from vision.dice.face_reader import FaceReading
from vision.dice.faces import RESULTS
from vision.dice.finder import Find
from vision.dice.inspection import Inspection, PossibleTop, glimpse, inspect
from vision.dice.neighbours import read_neighbours
from vision.dice.reader import DIE_CHANCE, DiceReader, size_of
from vision.dice.values import DiceHints, Label, TaughtFace
from vision.dice.verdict import result_chances
from vision.pixels import Array, Box, Image, Point

PATCH_PX, PATCH_DIE_PX = 192, 120
_MIDDLE = np.full(2, (PATCH_PX - 1) / 2)
_AS_AN_EMBLEM = 0.005  # an emblem may stand for any number, but says little of which
_UNLIKELY = -9.0  # below this log chance, the networks' opinion no longer helps to tell which die a label means


class LabelError(ValueError):
    """A photo does not show the dice that its labels name."""


@dataclass(frozen=True, eq=False)
class Example:
    """A picture of one die, which outlives the models that first read it."""

    kind: str
    value: int
    patch: Image
    aim_px: Point  # the middle of the named face, in the patch
    name: str | None = None


def _fit(reader: DiceReader, inspection: Inspection, label: Label) -> tuple[float, Face]:
    """How well the die bears the label out, and on which face.

    If a neighbour of the supposed top face plainly shows the value, the mistake was in choosing the face.
    Learning the supposed top face under that value would spoil later readings.
    """
    if label.name:  # the networks know no names
        return _UNLIKELY, inspection.face
    sighting, mirrored = inspection.sighting, inspection.tops[0].reading.mirrored
    chances = {top.reading.face: top.chance for top in inspection.tops}
    faces, fits = [face for face in sighting.faces if face in chances or np.hypot(*face.lean) < 0.75], []
    for reading in reader.face_reader.read([FaceReading(sighting, face, mirrored) for face in faces]):
        top = PossibleTop(reading, chances.get(reading.face, 0.0))
        results = result_chances(top)
        shown = results[RESULTS.index((label.kind, label.value))] + _AS_AN_EMBLEM * results[EMBLEM]
        fits.append((max(float(np.log(shown)), _UNLIKELY) + float(np.log(top.chance + 0.002)), reading.face))
    return max(fits, key=lambda fit: fit[0])


def _example(image: Image, inspection: Inspection, face: Face, label: Label) -> Example:
    """A mirrored picture is turned the right way round."""
    sighting = inspection.sighting
    patch = patch_round(image, sighting.centre_px, sighting.size_px, PATCH_PX, PATCH_DIE_PX)
    x, y = (_MIDDLE + (face.aim_px - sighting.centre_px) * PATCH_DIE_PX / sighting.size_px).tolist()
    if inspection.tops[0].reading.mirrored:
        patch, x = np.ascontiguousarray(patch[:, ::-1]), PATCH_PX - 1 - x
    return Example(label.kind, label.value, patch, (x, y), label.name)


def _in_box(reader: DiceReader, image: Image, label: Label, box: Box, hints: DiceHints) -> Example:
    left, top, width, height = box
    centre: Array = np.array([left + width / 2, top + height / 2])
    if min(width, height) < 8 or np.any(centre < 0) or np.any(centre > size_of(image)):
        raise LabelError(
            f"the box {list(box)} is tiny or outside the photo; give it as [left, top, width, height] in pixels"
        )
    find = Find(centre, 1.1 * max(width, height), 1.0)
    sightings = reader.aimer.sight(image, [(centre, find.size_px)])
    glimpsed = glimpse(reader.face_reader, [find], sightings, mirrored=hints.known.mirrored)
    (inspection,) = inspect(reader.aimer, reader.face_reader, glimpsed, size_of(image), hints)
    if inspection.plainness < 0.003:
        raise LabelError(f"there is no die in the box {list(box)}; check it, or leave it out")
    return _example(image, inspection, _fit(reader, inspection, label)[1], label)


def cut_examples(reader: DiceReader, image: Image, labels: Sequence[Label], hints: DiceHints) -> list[Example]:
    """An example for each label that can be pinned on one die. Labels without boxes are matched by what is read."""
    if all(label.box for label in labels):
        return [_in_box(reader, image, label, label.box, hints) for label in labels if label.box]
    counted = reader.weigh(image, replace(hints, count=len(labels), tray_px=(), die_size_px=None), Likeness(()))
    dice = [seen for rank, (seen, chance) in enumerate(counted) if chance > DIE_CHANCE or rank < len(labels)]
    if not dice:
        raise LabelError("no die was found in it; take it again from above, nearer and in focus")
    waiting, free, examples = [replace(label, box=None) for label in labels], set(range(len(dice))), []
    fits = {(index, label): _fit(reader, die, label) for index, die in enumerate(dice) for label in set(waiting)}
    while waiting and free:
        index, label = max(((i, label) for i in free for label in waiting), key=lambda pair: fits[pair][0])
        fit, face = fits[index, label]
        if fit < -5 and (len(free) != len(waiting) or len(set(waiting)) > 1):
            break  # nothing says which die is which, and a wrong lesson is worse than none
        examples.append(_example(image, dice[index], face, label))
        waiting.remove(label)
        free.remove(index)
    if not examples:
        raise LabelError(
            f"its {len(dice)} dice could not be matched to its {len(labels)} labels; add a box to each label"
        )
    return examples


def study(reader: DiceReader, example: Example) -> TaughtFace:
    (sighting,) = reader.aimer.closer(reader.aimer.sight(example.patch, [(_MIDDLE, PATCH_DIE_PX)]), [2])
    face = min(sighting.faces, key=lambda face: float(np.hypot(*(face.aim_px - example.aim_px))))
    (top,) = reader.face_reader.read([FaceReading(sighting, face)], thorough=True)
    numbered = sighting.shape == example.kind and not example.name
    neighbours = read_neighbours(reader.face_reader, top) if numbered else ()
    return TaughtFace(example.kind, example.value, top.features, body_rgb(sighting, face), neighbours, example.name)
