"""The blank face of a Fate die. Any faded face looks much the same, so only the table's other dice can vouch for it."""

from collections.abc import Iterable

from vision.dice.faces import BLANK, SHAPE_FACES
from vision.dice.inspection import Inspection
from vision.dice.values import DiceHints

BLANK_ODDS = 50.0  # where blanks are expected
_SIGNS = [SHAPE_FACES.index(("dF", value)) for value in (-1, 1)]
_PLAIN, _MAYBE_BLANK = 0.9, 0.1


def blanks_expected(things: Iterable[Inspection], hints: DiceHints) -> bool:
    """Whether Fate dice are awaited, are among the table's dice, or plainly show a sign in this picture."""
    return (
        "dF" in hints.kinds
        or any(face.kind == "dF" for face in hints.known.faces)
        or any(seen.plainness > _PLAIN and seen.tops[0].reading.chances[_SIGNS].max() > _PLAIN for seen in things)
    )


def looks_blank(seen: Inspection) -> bool:
    return bool(seen.tops[0].reading.chances[BLANK] > _MAYBE_BLANK)
