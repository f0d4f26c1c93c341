"""Where to look for dice, and where to look again when the count seems short."""

import cv2
import numpy as np

from vision.dice.aimer import Aimer
from vision.dice.candidates import PLAIN_EVIDENCE, Candidate, Gathering, usual_size_px
from vision.dice.finder import USUAL_PX, Find, Finder, first_scale
from vision.dice.values import DiceHints
from vision.pixels import Array, Box, Image

CUBE_SIZES = 1.5  # a die's usual size, in edges of a 16 mm cube
# Shares of the size that a look suits best. Small dice are easily missed when they touch, and too small ones anyway.
_TOO_SMALL, _SMALL, _NEARLY_SUITED = 0.45, 0.66, 0.85
_CLOSER, _FARTHER = 0.9, 1.28  # the size that a further look is made to suit
_BETWEEN_LEVELS = 0.6
_BARELY = 0.5  # if the finder scored a plain die below this, it may have missed another: look at a different scale


def in_tray(point_px: Array, hints: DiceHints) -> bool:
    outline = np.array(hints.tray_px, np.float32)
    return not hints.tray_px or cv2.pointPolygonTest(outline, (float(point_px[0]), float(point_px[1])), False) >= 0


def holds(box: Box, candidate: Candidate) -> bool:
    """Whether the die reaches into the box."""
    left, top, width, height = box
    gaps = np.abs(candidate.sighting.centre_px - (left + width / 2, top + height / 2)) - (width / 2, height / 2)
    return bool(gaps.max() < 0.5 * candidate.sighting.size_px)


class Search:
    """One frame's search."""

    def __init__(self, finder: Finder, aimer: Aimer, frame: Image, hints: DiceHints) -> None:
        self._finder, self._frame, self._hints = finder, frame, hints
        self._gathering = Gathering(aimer, frame)

    @property
    def _candidates(self) -> list[Candidate]:
        return self._gathering.candidates

    def run(self) -> list[Candidate]:
        hints, (height, width) = self._hints, self._frame.shape[:2]
        tray: Box = (0, 0, width, height)
        if hints.tray_px:
            left, top, wide, high = cv2.boundingRect(np.array(hints.tray_px, np.float32))
            tray = (left, top, wide, high)
        known_px = CUBE_SIZES * hints.die_size_px if hints.die_size_px else None
        if known_px:
            self._look(tray, known_px)
        if not known_px or self._short():  # the dice may not be of the size that the rig was calibrated for
            self._look(tray, None)
            if not self._plain_sizes_px():
                self._look(tray, None, _BETWEEN_LEVELS)
            suited_px = USUAL_PX / first_scale(tray[2:])
            self._look_at_another_scale(tray, suited_px)
            self._look_closer(tray, suited_px)
        usual_px = usual_size_px(self._candidates)
        for box in hints.changed:
            if not any(holds(box, c) and c.evidence > PLAIN_EVIDENCE for c in self._candidates):
                self._look(box, usual_px or known_px or max(min(box[2:]), 8))
        return [candidate for candidate in self._candidates if in_tray(candidate.sighting.centre_px, hints)]

    def _plain_sizes_px(self) -> list[float]:
        return [candidate.sighting.size_px for candidate in self._candidates if candidate.evidence > PLAIN_EVIDENCE]

    def _short(self) -> bool:
        return len(self._plain_sizes_px()) < (self._hints.count or 1)

    def _look_at_another_scale(self, tray: Box, suited_px: float) -> None:
        """A die that one scale misses, the next often finds."""
        usual_px = usual_size_px(self._candidates)
        barely_found = any(c.evidence > PLAIN_EVIDENCE and c.find_score < _BARELY for c in self._candidates)
        if usual_px and usual_px > _SMALL * suited_px and (barely_found or self._short()):
            large = usual_px > _NEARLY_SUITED * suited_px
            self._look(tray, max(usual_px, _FARTHER * suited_px) if large else _CLOSER * usual_px)

    def _look_closer(self, tray: Box, suited_px: float) -> None:
        """For as long as nothing is found, or the smallest die found is only just large enough to be."""
        for _ in range(2):
            sizes_px = self._plain_sizes_px()
            # One thing that fills the picture may be a tray, with dice in it for pips.
            dice_seen = sizes_px and min(sizes_px) < 0.5 * min(tray[2:])
            smallest_px = min(sizes_px) if dice_seen else _TOO_SMALL * suited_px
            if smallest_px > _SMALL * suited_px:
                return
            suited_px = _FARTHER * smallest_px
            self._look(tray, suited_px)
            if sizes_px and len(self._plain_sizes_px()) == len(sizes_px):
                return

    def _look(self, box: Box, size_px: float | None, zoom: float = 1.0) -> None:
        margin = round(size_px or 0.03 * max(box[2:]))
        left, top = max(box[0] - margin, 0), max(box[1] - margin, 0)
        part = self._frame[top : max(box[1] + box[3] + margin, 0), left : max(box[0] + box[2] + margin, 0)]
        if min(part.shape[:2]) < 8:
            return
        finds = self._finder.at_size(part, size_px) if size_px else self._finder.at_any_size(part, zoom)
        self._gathering.add(Find(find.centre_px + np.array([left, top]), find.size_px, find.score) for find in finds)
