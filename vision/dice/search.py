"""Where to look for dice: once at every size, again more closely if they may be small, and at each change left."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from vision.dice.aimer import Aimer, Sighting
from vision.dice.face_reader import FaceReader
from vision.dice.faces import NO_SHAPE
from vision.dice.finder import USUAL_PX, Find, Finder, survey_scale
from vision.dice.inspection import Inspection, glimpse
from vision.dice.values import DiceHints
from vision.pixels import Array, Box, Image

CUBE_SIZES = 1.5  # a die's usual size, in edges of a 16 mm cube
_PLAIN, _WELL_FRAMED = 0.6, 0.85  # a thing as plain as these needs no search round it, and no other framing
# The finder frames a die of the floor's colour by its marks, so too tightly, and one in a cup by the cup.
_FRAMINGS, _WORTH_REFRAMING = (1, 1.4, 0.72), 0.4
_CLOSER = 0.85  # the finder sees dice best when they are a little larger than its usual size
_CLEAR_FIND, _UNMISTAKABLE = 0.5, 0.99
_SMALLEST_PX = 13
_HOPELESS = 0.02  # the finder's score times the aimer's, below which the face reader is not asked
_SEEN_WELL_PX, _CLOSEST_ZOOM = 16, 2.8  # in the survey's pixels, and against its scale


def in_tray(point_px: Array, hints: DiceHints) -> bool:
    outline = np.array(hints.tray_px, np.float32)
    return not hints.tray_px or cv2.pointPolygonTest(outline, (float(point_px[0]), float(point_px[1])), False) >= 0


def holds(box: Box, sighting: Sighting) -> bool:
    """Whether the die reaches into the box."""
    left, top, width, height = box
    gaps = np.abs(sighting.centre_px - (left + width / 2, top + height / 2)) - (width / 2, height / 2)
    return bool(gaps.max() < 0.5 * sighting.size_px)


def _is_of(find: Find, dice: list[Inspection]) -> bool:
    return any(seen.sighting.apart(find.centre_px) < 0.5 and find.size_px < 2 * seen.sighting.size_px for seen in dice)


def _touch(first: Find, second: Find) -> bool:
    return math.dist(first.centre_px.tolist(), second.centre_px.tolist()) < 0.45 * max(first.size_px, second.size_px)


class Search:
    """One frame's search."""

    def __init__(self, finder: Finder, aimer: Aimer, faces: FaceReader, frame: Image, hints: DiceHints) -> None:
        self._finder, self._aimer, self._faces, self._frame, self._hints = finder, aimer, faces, frame, hints
        self._expected = hints.count or hints.known.usual_count or 1
        self._things: list[Inspection] = []
        self._tried: list[Find] = []

    def run(self) -> list[Inspection]:
        """A glimpse of everything that may be a die."""
        hints, (height, width) = self._hints, self._frame.shape[:2]
        left, top, wide, high = cv2.boundingRect(np.array(hints.tray_px or [(0, 0), (width - 1, height - 1)], "f4"))
        tray = (left, top, wide, high)
        known_px = CUBE_SIZES * hints.die_size_px if hints.die_size_px else None
        if known_px:
            self._look(tray, known_px)
        if not known_px or len(self._plain()) < self._expected:  # dice need not be of the calibrated size
            self._look(tray, None)
            if closer_px := self._closer_px(tray):
                self._look(tray, closer_px)
        sizes_px = [die.size_px for die in self._plain()]
        for box in hints.changed:
            if not any(holds(box, die) for die in self._plain()):
                self._look(box, float(np.median(sizes_px or known_px or max(min(box[2:]), 8))))
        return self._things

    def _plain(self) -> list[Sighting]:
        return [seen.sighting for seen in self._things if seen.plainness > _PLAIN]

    def _closer_px(self, tray: Box) -> float | None:
        """The size that a second look should suit, unless the survey had a clear view of dice and nothing else."""
        pixel = 1 / survey_scale(tray[2:])
        # A thing that fills the picture may be a board, with its pegs for pips.
        dice = [
            seen
            for seen in self._things
            if seen.plainness > (_PLAIN if seen.sighting.size_px < 0.7 * min(tray[2:]) else _UNMISTAKABLE)
        ]
        smallest_px = min((seen.sighting.size_px for seen in dice), default=0)
        busy = any(find.score > _CLEAR_FIND and not _is_of(find, dice) for find in self._tried)
        clear = not busy and all(seen.find.score > _CLEAR_FIND for seen in dice) and smallest_px > _SEEN_WELL_PX * pixel
        if clear and len(dice) >= self._expected:
            return None
        return max(_CLOSER * smallest_px, USUAL_PX * pixel / _CLOSEST_ZOOM, 18)

    def _look(self, box: Box, size_px: float | None) -> None:
        margin = round(size_px or 0.03 * max(box[2:]))
        left, top = max(box[0] - margin, 0), max(box[1] - margin, 0)
        part = self._frame[top : max(box[1] + box[3] + margin, 0), left : max(box[0] + box[2] + margin, 0)]
        if min(part.shape[:2]) >= 8:
            finds = self._finder.at_size(part, size_px) if size_px else self._finder.at_any_size(part)
            self._glimpse([Find(find.centre_px + np.array([left, top]), find.size_px, find.score) for find in finds])

    def _glimpse(self, finds: Sequence[Find]) -> None:
        """In batches of finds that lie apart, since a plain die saves a look at all that lies on it."""
        while finds := [find for find in finds if find.size_px >= _SMALLEST_PX and not self._knows(find)]:
            batch = list[Find]()
            for find in finds:
                if not any(_touch(find, other) for other in batch):
                    batch.append(find)
            self._tried += batch
            for growth in _FRAMINGS:
                framed = (
                    self._frame_up([Find(f.centre_px, growth * f.size_px, f.score) for f in batch]) if batch else []
                )
                batch = [f for f, well in zip(batch, framed, strict=True) if f.score > _WORTH_REFRAMING and not well]

    def _frame_up(self, finds: list[Find]) -> list[bool]:
        """Whether each was framed well."""
        sightings = self._aimer.sight(self._frame, [(find.centre_px, find.size_px) for find in finds])
        hopeful = {
            find: seen
            for find, seen in zip(finds, sightings, strict=True)
            if find.score * (1 - seen.shapes[NO_SHAPE]) > _HOPELESS and in_tray(seen.centre_px, self._hints)
        }
        things = glimpse(self._faces, [*hopeful], [*hopeful.values()], mirrored=self._hints.known.mirrored)
        self._things += things
        well = {seen.find for seen in things if seen.plainness > _WELL_FRAMED}
        return [find in well for find in finds]

    def _knows(self, find: Find) -> bool:
        """Whether it has been tried already, or is a plain die again, or only one of its marks."""
        point = find.centre_px.tolist()
        for old in self._tried:
            same = 0.8 < find.size_px / old.size_px < 1.25 and math.dist(old.centre_px, point) < 0.15 * old.size_px
            if same and find.score < old.score + 0.15:
                return True
        for die in (seen for seen in self._things if seen.plainness > _PLAIN):
            growth, apart = find.size_px / die.sighting.size_px, die.sighting.apart(find.centre_px)
            # A square tray with one die in it is a fairly plain 1, so what lies in such a thing gets a look.
            is_mark = growth < 1.4 and apart < 0.42 and find.score < _CLEAR_FIND and die.plainness > _UNMISTAKABLE
            if is_mark or (0.7 < growth < 1.25 and apart < 0.25):
                return True
        return False
