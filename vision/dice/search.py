"""Where to look for dice, and where to look again when the count seems short."""

import cv2
import numpy as np

from vision.dice.aimer import Aimer
from vision.dice.candidates import PLAIN_EVIDENCE, Candidate, gather, usual_size_px
from vision.dice.finder import Find, Finder, finest_scale
from vision.dice.values import DiceHints
from vision.pixels import Array, Box, Image

CUBE_SIZES = 1.5  # a die's usual size, in edges of a 16 mm cube
_SMALL_PX = 16  # at the finder's finest level, dice smaller than this are easily missed when they touch
_LARGE = 3  # times that; such dice are found on a level so small that a second opinion costs next to nothing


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
        self._finder, self._aimer, self._frame, self._hints = finder, aimer, frame, hints
        self._candidates: list[Candidate] = []

    def run(self) -> list[Candidate]:
        hints, (height, width) = self._hints, self._frame.shape[:2]
        tray: Box = (0, 0, width, height)
        if hints.tray_px:
            left, top, wide, high = cv2.boundingRect(np.array(hints.tray_px, np.float32))
            tray = (left, top, wide, high)
        known_px = CUBE_SIZES * hints.die_size_px if hints.die_size_px else None
        self._look(tray, known_px)
        usual_px = usual_size_px(self._candidates)
        plain = sum(candidate.evidence > PLAIN_EVIDENCE for candidate in self._candidates)
        if known_px and plain < (hints.count or 1):
            self._look(tray, None)  # the dice may not be of the size that the rig was calibrated for
        elif not known_px:
            small_px = _SMALL_PX / finest_scale(tray[2:])
            if usual_px is None or not small_px < usual_px < _LARGE * small_px or plain < (hints.count or 0):
                self._look(tray, usual_px or 0.75 * small_px)
        for box in hints.changed:
            if not any(holds(box, c) and c.evidence > PLAIN_EVIDENCE for c in self._candidates):
                self._look(box, usual_px or known_px or max(min(box[2:]), 8))
        return [candidate for candidate in self._candidates if in_tray(candidate.sighting.centre_px, hints)]

    def _look(self, box: Box, size_px: float | None) -> None:
        margin = round(size_px or 0.03 * max(box[2:]))
        left, top = max(box[0] - margin, 0), max(box[1] - margin, 0)
        part = self._frame[top : max(box[1] + box[3] + margin, 0), left : max(box[0] + box[2] + margin, 0)]
        if min(part.shape[:2]) < 8:
            return
        finds = self._finder.at_size(part, size_px) if size_px else self._finder.at_any_size(part)
        placed = (Find(find.centre_px + np.array([left, top]), find.size_px, find.score) for find in finds)
        self._candidates = gather(self._aimer, self._frame, placed, self._candidates)
