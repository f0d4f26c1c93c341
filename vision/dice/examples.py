"""Turning photos of known dice into examples, and examples into taught faces."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.dice.aimer import Face, Sighting
from vision.dice.colour import body_rgb
from vision.dice.crops import resized
from vision.dice.faces import RESULTS
from vision.dice.finder import Find
from vision.dice.inspection import Inspection, PossibleTop, glimpse, inspect
from vision.dice.neighbours import read_neighbours
from vision.dice.reader import DIE_CHANCE, DiceReader, size_of
from vision.dice.values import DiceHints, TaughtFace
from vision.dice.verdict import result_logits
from vision.pixels import Array, Box, Image, Point

PATCH_PX, PATCH_DIE_PX = 192, 120
_MIDDLE = np.full(2, (PATCH_PX - 1) / 2)
_UNLIKELY = -9.0  # below this log chance, the networks' opinion no longer helps to tell which die a label means


class LabelError(ValueError):
    """A photo does not show the dice that its labels name."""


@dataclass(frozen=True)
class Label:
    kind: str
    value: int
    box: Box | None = None


@dataclass(frozen=True, eq=False)
class Example:
    """A picture of one die, which outlives the models that first read it."""

    kind: str
    value: int
    patch: Image
    aim_px: Point  # the middle of the named face, in the patch


def _fit(reader: DiceReader, inspection: Inspection, label: Label) -> tuple[float, Face]:
    """How well the die bears the label out, and on which face.

    If a neighbour of the supposed top face plainly shows the value, the mistake was in choosing the face.
    Learning the supposed top face under that value would spoil later readings.
    """
    sighting, chances = inspection.sighting, {top.face: top.chance for top in inspection.tops}
    fits = []
    for face in sighting.faces:
        if face in chances or np.hypot(*face.lean) < 0.75:
            top = PossibleTop(face, chances.get(face, 0.0), reader.face_reader.read(sighting, face))
            logit = result_logits(inspection, top)[RESULTS.index((label.kind, label.value))]
            fits.append((max(float(logit), _UNLIKELY) + float(np.log(top.chance + 0.002)), face))
    return max(fits, key=lambda fit: fit[0])


def _example(image: Image, sighting: Sighting, face: Face, label: Label) -> Example:
    side, centre = round(sighting.size_px * PATCH_PX / PATCH_DIE_PX), sighting.centre_px.tolist()
    patch = resized(cv2.getRectSubPix(image, (side, side), centre), PATCH_PX / side)
    x, y = (_MIDDLE + (face.aim_px - centre) * PATCH_PX / side).tolist()
    return Example(label.kind, label.value, patch, (x, y))


def _in_box(reader: DiceReader, image: Image, label: Label, box: Box, hints: DiceHints) -> Example:
    left, top, width, height = box
    centre: Array = np.array([left + width / 2, top + height / 2])
    if min(width, height) < 8 or np.any(centre < 0) or np.any(centre > size_of(image)):
        raise LabelError(
            f"the box {list(box)} is tiny or outside the photo; give it as [left, top, width, height] in pixels"
        )
    find = Find(centre, 1.1 * max(width, height), 1.0)
    glimpsed = glimpse(reader.face_reader, find, reader.aimer.sight(image, centre, find.size_px))
    (inspection,) = inspect(reader.aimer, reader.face_reader, [glimpsed], size_of(image), hints)
    if inspection.plainness < 0.003:
        raise LabelError(f"there is no die in the box {list(box)}; check it, or leave it out")
    return _example(image, inspection.sighting, _fit(reader, inspection, label)[1], label)


def cut_examples(reader: DiceReader, image: Image, labels: Sequence[Label], hints: DiceHints) -> list[Example]:
    """An example for each label that can be pinned on one die. Labels without boxes are matched by what is read."""
    if all(label.box for label in labels):
        return [_in_box(reader, image, label, label.box, hints) for label in labels if label.box]
    counted = reader.weigh(image, replace(hints, count=len(labels), tray_px=(), die_size_px=None))
    dice = [seen for rank, (seen, chance) in enumerate(counted) if chance > DIE_CHANCE or rank < len(labels)]
    if not dice:
        raise LabelError("no die was found in it; take it again from above, nearer and in focus")
    kinds = {(label.kind, label.value): label for label in labels}
    fits = {(index, key): _fit(reader, die, label) for index, die in enumerate(dice) for key, label in kinds.items()}
    waiting, free, examples = list(labels), set(range(len(dice))), []
    while waiting and free:
        index, label = max(
            ((i, label) for i in free for label in waiting),
            key=lambda pair: fits[pair[0], (pair[1].kind, pair[1].value)][0],
        )
        fit, face = fits[index, (label.kind, label.value)]
        if fit < -5 and (len(free) != len(waiting) or len({(other.kind, other.value) for other in waiting}) > 1):
            break  # nothing says which die is which, and a wrong lesson is worse than none
        examples.append(_example(image, dice[index].sighting, face, label))
        waiting.remove(label)
        free.remove(index)
    if not examples:
        raise LabelError(
            f"its {len(dice)} dice could not be matched to its {len(labels)} labels; add a box to each label"
        )
    return examples


def study(reader: DiceReader, example: Example) -> TaughtFace:
    sighting = reader.aimer.closer(reader.aimer.sight(example.patch, _MIDDLE, PATCH_DIE_PX), 2)
    face = min(sighting.faces, key=lambda face: float(np.hypot(*(face.aim_px - example.aim_px))))
    features = reader.face_reader.read(sighting, face, thorough=True).features
    neighbours = read_neighbours(reader.face_reader, sighting, face) if sighting.shape == example.kind else ()
    return TaughtFace(example.kind, example.value, features, body_rgb(sighting, face), neighbours)
