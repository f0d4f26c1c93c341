"""From an inspection to a die: its likeliest value, how likely that is, and any reason to doubt it."""

import numpy as np

from vision.dice.census import overhang
from vision.dice.colour import colour_word
from vision.dice.exemplars import Likeness
from vision.dice.faces import LOGO, NO_SHAPE, RESULTS, SHAPE_FACES, SHAPES, kind_of
from vision.dice.inspection import Inspection, PossibleTop
from vision.dice.values import DiceHints, Die, Doubt, Guess
from vision.network import softmax
from vision.pixels import Array, Box

SURE_CONFIDENCE = 0.92
_RESULT_OF = np.array([RESULTS.index((kind_of(shape), value)) for shape, value in SHAPE_FACES] + [len(RESULTS)])
_SHAPE_OF = np.array([SHAPES.index(shape) for shape, _ in SHAPE_FACES])
_UNAWAITED = -3.0  # log odds against a kind that was not asked for: enough to settle a doubt, never to force a fit
_REPEATED = -1.5  # against a value that another face of the die seems to bear
_COCKED_DEG = {True: 9.0, False: 24.0}  # by whether the camera is calibrated
_OVERHANG = 0.1  # of its size, beyond the frame


def result_logits(inspection: Inspection, top: PossibleTop) -> Array:
    """The networks' log chances of each result, and last of a logo, if this face is the top one."""
    shapes = np.log(inspection.sighting.shapes[:NO_SHAPE] + 1e-4)
    faces = softmax(top.reading.logits[: LOGO + 1] + 0.5 * np.append(shapes[_SHAPE_OF], shapes.max()))
    return np.asarray(np.log(np.bincount(_RESULT_OF, faces) + 1e-12))


def _chances(inspection: Inspection, hints: DiceHints, likeness: Likeness) -> Array:
    awaited = np.array([0 if not hints.kinds or kind in hints.kinds else _UNAWAITED for kind, _ in RESULTS] + [0])
    chances = np.zeros(len(awaited))
    for top in inspection.tops:
        repeats = np.array([value in top.neighbours for _, value in RESULTS] + [False])
        logits = result_logits(inspection, top) + awaited + _REPEATED * repeats
        chances += top.chance * likeness.revised(softmax(logits), top, inspection.rgb)
    return chances


def box_of(inspection: Inspection, frame_size: tuple[int, int]) -> Box:
    left, top, right, bottom = np.clip(np.round(inspection.sighting.corners_px), 0, frame_size * 2).astype(int).tolist()
    return left, top, max(right - left, 1), max(bottom - top, 1)


def verdict(
    inspection: Inspection,
    frame_size: tuple[int, int],
    hints: DiceHints,
    likeness: Likeness,
    *,
    presence: float,
    piled: bool,
) -> Die:
    """`presence` is the chance that it is a die at all."""
    sighting, chances = inspection.sighting, _chances(inspection, hints, likeness) * presence
    likeliest: list[int] = np.argsort(-chances[:-1])[:4].tolist()
    guesses = tuple(Guess(*RESULTS[index], float(chances[index])) for index in likeliest)
    best = guesses[0]
    doubts = {
        Doubt.AT_EDGE: overhang(sighting, frame_size) > _OVERHANG,
        Doubt.STACKED: piled,
        Doubt.BLURRED: sighting.blurred > 0.5,
        Doubt.COCKED: inspection.tilt_deg > _COCKED_DEG[hints.calibrated],
        Doubt.LOGO: chances[-1] > max(best.confidence, 0.3),
        Doubt.UNCLEAR: best.confidence < SURE_CONFIDENCE,
        Doubt.OTHER_KIND: bool(hints.kinds) and best.kind not in hints.kinds,
    }
    return Die(
        best.kind,
        best.value,
        colour_word(sighting, inspection.tops[0].face, inspection.rgb),
        box_of(inspection, frame_size),
        best.confidence,
        next((doubt for doubt, holds in doubts.items() if holds), None),
        guesses,
        inspection.rgb,
    )
