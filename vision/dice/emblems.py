"""Which dice of one throw show the same untaught emblem, so that one answer can settle them all."""

from dataclasses import replace

import numpy as np

from vision.dice.inspection import Inspection
from vision.dice.resemblance import KNOWN_ODDS, same_face_odds, same_plastic
from vision.dice.values import Die, Doubt


def with_emblems(dice: dict[Inspection, Die]) -> list[Die]:
    """The dice, each with its emblem. An unclear face may join an emblem, but is not taken for one alone."""
    groups = list[list[Inspection]]()
    for doubt in (Doubt.LOGO, Doubt.UNCLEAR):
        for seen in (seen for seen, die in dice.items() if die.doubt is doubt):
            odds = [_odds(seen, group) for group in groups]
            if max(odds, default=0) > KNOWN_ODDS:
                groups[odds.index(max(odds))].append(seen)
            elif doubt is Doubt.LOGO:
                groups.append([seen])
    firsts = {seen: dice[group[0]].box for group in groups for seen in group}
    return [replace(die, emblem=firsts[seen]) if seen in firsts else die for seen, die in dice.items()]


def _odds(seen: Inspection, group: list[Inspection]) -> float:
    cosine = np.mean([other.features @ seen.features for other in group])
    return float(same_plastic(np.array([other.rgb for other in group]), seen.rgb).mean() * same_face_odds(cosine))
