"""From an inspection to a die: its likeliest value, how likely that is, and any reason to doubt it."""

from collections.abc import Iterable

import numpy as np

from vision.dice.colour import colour_word
from vision.dice.exemplars import Likeness
from vision.dice.faces import LOGO, NO_SHAPE, PIPS, RESULTS, SHAPE_FACES, SHAPE_OF_FACE, kind_of
from vision.dice.inspection import Inspection, PossibleTop
from vision.dice.upright import COCKED_DEG
from vision.dice.values import DiceHints, Die, Doubt, Guess
from vision.network import softmax
from vision.pixels import Array, Box

SURE_CONFIDENCE = 0.92
_RESULT_OF = np.array([RESULTS.index((kind_of(shape), value)) for shape, value in SHAPE_FACES] + [len(RESULTS)])
_KINDS = np.array([kind for kind, _ in RESULTS] + ["logo"])
_VALUES = np.array([value for _, value in RESULTS] + [np.nan])
_UNAWAITED = -3.0  # log odds against a kind that was not asked for: enough to settle a doubt, never to force a fit
_REPEATED = -1.5  # against a value that another face of the die seems to bear
# For a Fate die, once they are in play. Alone, its minus is a bar as many a 1 is, and its blank might be a faded sign.
_FATE, _BLANK = 4.0, 2.3
# How much of a die's size may lie beyond the frame: if it is unclear, usually, and if its top numeral is all in view.
_OVERHANG_IF_UNCLEAR, _OVERHANG, _OVERHANG_IF_IN_VIEW = 0.03, 0.1, 0.25
_NUMERAL_REACH = 0.24  # from the middle of its face, in die sizes


def result_logits(inspection: Inspection, top: PossibleTop) -> Array:
    """The networks' log chances of each result, and last of a logo, if this face is the top one."""
    shapes = np.log(inspection.sighting.shapes[:NO_SHAPE] + 1e-4)
    faces = softmax(top.reading.logits[: LOGO + 1] + 0.5 * np.append(shapes[SHAPE_OF_FACE], shapes.max()))
    return np.asarray(np.log(np.bincount(_RESULT_OF, faces) + 1e-12))


def kind_logits(hints: DiceHints, *, fate: bool) -> Array:
    """What is expected of each result, and last of a logo, before the die is seen."""
    unawaited = ~np.isin(_KINDS, [*hints.kinds, "logo"]) if hints.kinds else False
    return np.asarray(_UNAWAITED * unawaited + fate * (_KINDS == "dF") * (_FATE + _BLANK * (_VALUES == 0)))


def fate_in_play(dice: Iterable[Inspection], hints: DiceHints) -> bool:
    """Whether Fate dice are awaited, or one plainly shows a sign."""
    signs = [SHAPE_FACES.index(("dF", value)) for value in (-1, 1)]
    return "dF" in hints.kinds or any(
        die.plainness > 0.9 and die.tops[0].reading.chances[signs].max() > 0.9 for die in dice
    )


def _chances(inspection: Inspection, expected: Array, likeness: Likeness) -> Array:
    chances = np.zeros(len(expected))
    for top in inspection.tops:
        logits = result_logits(inspection, top) + expected
        for value in top.neighbours:
            logits[value == _VALUES] += _REPEATED
        chances += top.chance * likeness.revised(softmax(logits), top, inspection.rgb)
    return chances


def box_of(inspection: Inspection, frame_size: tuple[int, int]) -> Box:
    left, top, right, bottom = np.clip(np.round(inspection.sighting.corners_px), 0, frame_size * 2).astype(int).tolist()
    return left, top, max(right - left, 1), max(bottom - top, 1)


def _at_edge(inspection: Inspection, frame_size: tuple[int, int], *, unclear: bool) -> bool:
    sighting, aim_px = inspection.sighting, inspection.tops[0].face.aim_px
    in_view = sighting.shape != PIPS and min(*aim_px, *(frame_size - aim_px)) > _NUMERAL_REACH * sighting.size_px
    allowed = _OVERHANG_IF_UNCLEAR if unclear else _OVERHANG_IF_IN_VIEW if in_view else _OVERHANG
    return sighting.overhang(frame_size) > allowed


def verdict(
    inspection: Inspection,
    frame_size: tuple[int, int],
    hints: DiceHints,
    likeness: Likeness,
    *,
    presence: float,
    piled: bool,
    fate: bool,
) -> Die:
    """`presence` is the chance that it is a die at all, and `fate` says that Fate dice are in play."""
    sighting = inspection.sighting
    chances = _chances(inspection, kind_logits(hints, fate=fate), likeness) * presence
    likeliest: list[int] = np.argsort(-chances[:-1])[:4].tolist()
    guesses = tuple(Guess(*RESULTS[index], float(chances[index])) for index in likeliest)
    best = guesses[0]
    is_blank = (best.kind, best.value) == ("dF", 0)  # many a die of symbols has blank faces too
    unclear = best.confidence < SURE_CONFIDENCE
    doubts = {
        Doubt.AT_EDGE: _at_edge(inspection, frame_size, unclear=unclear),
        Doubt.STACKED: piled,
        Doubt.BLURRED: sighting.blurred > 0.5,
        Doubt.COCKED: inspection.tilt_deg > COCKED_DEG[hints.calibrated],
        Doubt.LOGO: chances[-1] > max(best.confidence, 0.3),
        Doubt.UNCLEAR: unclear or (is_blank and not fate and not likeness.knows(inspection)),
        Doubt.OTHER_KIND: bool(hints.kinds) and best.kind not in hints.kinds,
    }
    doubt = next((doubt for doubt, holds in doubts.items() if holds), None)
    return Die(
        best.kind,
        best.value,
        colour_word(sighting, inspection.tops[0].face, inspection.rgb),
        box_of(inspection, frame_size),
        best.confidence,
        doubt,
        guesses,
        inspection.rgb,
        () if doubt in (Doubt.AT_EDGE, Doubt.STACKED, Doubt.BLURRED) or presence < SURE_CONFIDENCE else sighting.leans,
    )
