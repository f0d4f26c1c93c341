"""Reading doubtful dice again from later frames of one rest. Grain, flicker and focus differ from frame to frame."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from vision.dice.values import DiceHints, DiceReading, Die, Doubt
from vision.pixels import Box
from vision.stillness.masks import scaled
from vision.stillness.template_match import overlap

MOST_READINGS = 3
UNSETTLED = (Doubt.COCKED, Doubt.BLURRED)  # doubts that time may remove


def confined(hints: DiceHints, boxes: Sequence[Box]) -> DiceHints:
    """Hints to read only these places."""
    grown = (scaled(box, 1, grown=0.3) for box in boxes)
    corners = [(x, y) for left, top, wide, high in grown for x in (left, left + wide) for y in (top, top + high)]
    outline = tuple((x, y) for x, y in cv2.convexHull(np.array(corners, np.float32))[:, 0].tolist())
    return replace(hints, tray_px=outline, count=None, changed=tuple(boxes))


def combined(earlier: DiceReading, later: DiceReading, boxes: Sequence[Box]) -> DiceReading:
    """A reading, brought up to date by a later one of these places. Dice that were sure stay as they were."""
    found = [die for die in later.dice if any(overlap(die.box, box) for box in boxes)]
    dice = []
    for die in earlier.dice:
        again = [other for other in found if overlap(other.box, die.box)]
        found = [other for other in found if other not in again]
        dice.append(_agreed(die, again[0]) if again and not die.sure else die)
    unexplained = (box for box in later.unexplained if not any(overlap(box, die.box) for die in dice))
    return DiceReading((*dice, *found), tuple(unexplained), earlier.ms + later.ms)


def _agreed(earlier: Die, later: Die) -> Die:
    """A frame can settle a doubt only in favour of the face that was likeliest before it."""
    if earlier.doubt is Doubt.BLURRED or (earlier.kind, earlier.value) == (later.kind, later.value):
        return later
    likelier = max(earlier, later, key=lambda die: die.confidence)
    return replace(likelier, doubt=likelier.doubt or Doubt.UNCLEAR, confidence=likelier.confidence / 2)
