"""Noticing from the numerals that a picture is a mirror image, as front cameras give, and reading through it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vision.dice.face_reader import FaceReader, FaceReading
from vision.dice.faces import LOGO, NUMERAL_FACES
from vision.dice.inspection import Inspection, PossibleTop, read_tops
from vision.dice.values import KnownDice
from vision.network import sigmoid

_SETTLED = 3.5  # beyond these log odds, the picture is not read the other way round
_MOST_FROM_ONE, _MAYBE_A_NUMERAL = 8.0, 0.05


def _is_numeral(reading: FaceReading) -> float:
    return float(reading.chances[:LOGO] @ NUMERAL_FACES)


def _evidence(*readings: FaceReading) -> float:
    """The log odds of a mirrored picture by one face, which was read one way round or both."""
    odds = sum(-one.backwards if one.mirrored else one.backwards for one in readings) / len(readings)
    return max(map(_is_numeral, readings)) * min(max(odds, -_MOST_FROM_ONE), _MOST_FROM_ONE)


def either_way_round(faces: FaceReader, dice: Sequence[Inspection], known: KnownDice) -> tuple[list[Inspection], bool]:
    """The dice, and whether the picture is mirrored. While that is in doubt, each numeral has both its readings."""
    before, assumed = known.mirror_odds, known.mirrored
    numerals = [die for die in dice if _is_numeral(die.tops[0].reading) > _MAYBE_A_NUMERAL]
    evidence = {die: _evidence(die.tops[0].reading) for die in numerals}
    turned: dict[Inspection, tuple[PossibleTop, ...]] = {}
    if (before + sum(evidence.values())) * (1 if assumed else -1) < _SETTLED:
        unread = [[_turned(top) for top in die.tops] for die in numerals]
        turned = dict(zip(numerals, read_tops(faces, unread), strict=True))
        evidence = {die: _evidence(die.tops[0].reading, tops[0].reading) for die, tops in turned.items()}
    chance = float(sigmoid(np.array(before + sum(evidence.values()))))

    def weighed(die: Inspection) -> Inspection:
        tops = die.tops
        if die in turned:
            both = (
                replace(t, chance=t.chance * (chance if t.reading.mirrored else 1 - chance)) for t in tops + turned[die]
            )
            tops = tuple(sorted(both, key=lambda top: -top.chance))
        return replace(die, tops=tops, backwards=evidence[die])

    return [weighed(die) if die in evidence else die for die in dice], chance > 0.5


def _turned(top: PossibleTop) -> PossibleTop:
    return PossibleTop(FaceReading(top.reading.sighting, top.reading.face, not top.reading.mirrored), top.chance)
