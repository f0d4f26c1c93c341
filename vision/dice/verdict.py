"""From inspections to dice: each one's likeliest value, how likely that is, and any reason to doubt it."""

from dataclasses import replace

import numpy as np

from vision.dice.blanks import BLANK_ODDS, blanks_expected
from vision.dice.emblems import with_emblems
from vision.dice.exemplars import EMBLEM, Likeness
from vision.dice.faces import LOGO, NO_SHAPE, PIPS, RESULTS, SHAPE_FACES, SHAPE_OF_FACE, kind_of
from vision.dice.inspection import Inspection, PossibleTop
from vision.dice.known_dice import Familiarity, packed
from vision.dice.piles import lies_in_pile
from vision.dice.values import DiceHints, Die, Doubt, Guess, KnownFace
from vision.network import softmax
from vision.pixels import Array, Box

SURE_CONFIDENCE = 0.92
_BEYOND_DOUBT = 0.999  # nothing that is known of the table's dice could make such a die unsure
_RESULT_OF = np.array([RESULTS.index((kind_of(shape), value)) for shape, value in SHAPE_FACES] + [EMBLEM])
_VALUES = np.array([value for _, value in RESULTS] + [np.nan])
_UNAWAITED = 0.05  # the odds of a kind that was not asked for: enough to settle a doubt, never to force a fit
_REPEATED = 0.22  # of a value that another face of the die seems to bear
_BLANK = RESULTS.index(("dF", 0))
# How much of a die's size may lie beyond the frame: if it is unclear, usually, and if its top numeral is all in view.
_OVERHANG_IF_UNCLEAR, _OVERHANG, _OVERHANG_IF_IN_VIEW = 0.03, 0.08, 0.25
_NUMERAL_REACH = 0.24  # from the middle of its face, in die sizes


def result_chances(top: PossibleTop) -> Array:
    """The networks' chance of each result, and last of an emblem, if this face is the top one."""
    shapes = np.log(top.reading.sighting.shapes[:NO_SHAPE] + 1e-4)
    faces = softmax(top.reading.logits[: LOGO + 1] + 0.5 * np.append(shapes[SHAPE_OF_FACE], shapes.max()))
    chances = np.bincount(_RESULT_OF, faces) + 1e-12
    for value in top.neighbours:
        chances[value == _VALUES] *= _REPEATED
    return np.asarray(chances)


def box_of(inspection: Inspection, frame_size: tuple[int, int]) -> Box:
    corners = zip(inspection.sighting.corners_px, frame_size * 2, strict=True)
    left, top, right, bottom = (min(max(round(corner), 0), limit) for corner, limit in corners)
    return left, top, max(right - left, 1), max(bottom - top, 1)


def _at_edge(inspection: Inspection, frame_size: tuple[int, int], *, unclear: bool) -> bool:
    sighting, aim_px = inspection.sighting, inspection.face.aim_px
    in_view = sighting.shape != PIPS and min(*aim_px, *(frame_size - aim_px)) > _NUMERAL_REACH * sighting.size_px
    allowed = _OVERHANG_IF_UNCLEAR if unclear else _OVERHANG_IF_IN_VIEW if in_view else _OVERHANG
    return sighting.overhang(frame_size) > allowed


class Judge:
    """Of the dice in one frame. `found` gives each with the chance that it is a die at all."""

    def __init__(
        self, found: dict[Inspection, float], frame_size: tuple[int, int], hints: DiceHints, likeness: Likeness
    ) -> None:
        self._found, self._frame_size, self._hints, self._likeness = found, frame_size, hints, likeness
        sightings = [seen.sighting for seen in found]
        self._piled = {seen: lies_in_pile(seen.sighting, sightings, calibrated=hints.calibrated) for seen in found}
        self._awaited = np.ones(len(RESULTS) + 1)
        if hints.kinds:
            self._awaited[:EMBLEM] = [1 if kind in hints.kinds else _UNAWAITED for kind, _ in RESULTS]
        self._blanks = blanks_expected(found, hints)
        self._awaited[_BLANK] *= BLANK_ODDS if self._blanks else 1

    def dice(self) -> list[Die]:
        """Each is judged alone, and then by the dice that were sure alone, in this throw and in earlier ones."""
        dice = {seen: self._die(seen, np.ones(len(RESULTS) + 1)) for seen in self._found}
        proofs = {
            seen: KnownFace(die.kind, die.value, die.colour, die.rgb, self._size(seen), packed(seen.features))
            for seen, die in dice.items()
            if die.sure and not die.face and (die.kind, die.value) != RESULTS[_BLANK]
        }
        doubtful = [seen for seen, die in dice.items() if die.confidence < _BEYOND_DOUBT or not die.sure]
        if doubtful and (proofs or self._hints.known.faces or self._hints.taught):
            familiar = Familiarity([*proofs.values(), *self._hints.known.faces], self._hints.taught)
            places = {seen: place for place, seen in enumerate(proofs)}
            for seen in doubtful:
                dice[seen] = self._die(seen, familiar.odds(seen.rgb, self._size(seen), seen.features, places.get(seen)))
        proven = {seen: replace(die, proof=proofs.get(seen) if die.sure else None) for seen, die in dice.items()}
        return with_emblems(proven)

    def _size(self, seen: Inspection) -> float:
        return round(seen.sighting.size_px / max(self._frame_size), 4)

    def _die(self, seen: Inspection, familiar: Array) -> Die:
        """`familiar` gives the odds of each result, and last of an emblem, by the table's known dice."""
        hints, likeness, presence = self._hints, self._likeness, self._found[seen]
        chances = np.zeros(len(likeness.outcomes))
        for top in seen.tops:
            weights = result_chances(top) * self._awaited * familiar
            chances += presence * top.chance * likeness.revised(weights / weights.sum(), top, seen.rgb)
        emblem, chances[EMBLEM] = chances[EMBLEM], -1
        likeliest = {likeness.outcomes[index]: float(chances[index]) for index in np.argsort(-chances)[:4].tolist()}
        guesses = tuple(Guess(kind, value, chance, name) for (kind, value, name), chance in likeliest.items())
        best, unclear = guesses[0], guesses[0].confidence < SURE_CONFIDENCE
        doubts = {
            Doubt.AT_EDGE: _at_edge(seen, self._frame_size, unclear=unclear),
            Doubt.STACKED: self._piled[seen],
            Doubt.BLURRED: seen.sighting.blurred > 0.5,
            Doubt.COCKED: seen.tilt > 1,
            Doubt.LOGO: emblem > 0.3 and (emblem > best.confidence or bool(hints.taught)),
            Doubt.UNCLEAR: unclear or (chances.argmax() == _BLANK and not self._blanks and not likeness.knows(seen)),
            Doubt.OTHER_KIND: bool(hints.kinds) and best.kind not in hints.kinds,
        }
        doubt = next((doubt for doubt, holds in doubts.items() if holds), None)
        whole = doubt not in (Doubt.AT_EDGE, Doubt.STACKED, Doubt.BLURRED) and presence >= SURE_CONFIDENCE
        return Die(
            best.kind,
            best.value,
            seen.colour,
            box_of(seen, self._frame_size),
            best.confidence,
            doubt,
            guesses,
            seen.rgb,
            leans=seen.sighting.leans if whole else (),
            face=best.face,
            backwards=seen.backwards if whole else 0.0,
        )
