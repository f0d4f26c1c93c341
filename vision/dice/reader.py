"""The dice reader: find each die, aim at its top face, read that face, and say how sure that is."""

import time
from pathlib import Path

import numpy as np

from vision.dice.aimer import Aimer
from vision.dice.blanks import blanks_expected, looks_blank
from vision.dice.exemplars import Likeness
from vision.dice.face_reader import FaceReader
from vision.dice.finder import Finder
from vision.dice.inspection import Inspection, inspect
from vision.dice.known_dice import Familiarity
from vision.dice.mirrors import either_way_round
from vision.dice.presence import Presence
from vision.dice.search import CUBE_SIZES, Search, holds, in_tray
from vision.dice.values import DiceHints, DiceReading
from vision.dice.verdict import Judge, box_of
from vision.network import SHIPPED_MODELS
from vision.pixels import Box, Image

NO_HINTS = DiceHints()
# Chances that a thing is a die. Between a die's and a hint's it is not counted, but it makes the throw unsure.
DIE_CHANCE, _HINT = 0.7, 0.25
# A picture of a throw seldom holds no die at all, or another number than the last few did.
_DIE_IF_ALONE, _HINT_IF_TOO_FEW, _HINT_IF_ALL_THERE = 0.2, 0.015, 0.55
_WORTH_A_CLOSER_LOOK = 0.01


def size_of(image: Image) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


class DiceReader:
    """Loads the models once. Use it from one thread at a time."""

    def __init__(self, models: Path = SHIPPED_MODELS) -> None:
        self.finder, self.aimer, self.face_reader = Finder(models), Aimer(models), FaceReader(models)
        self._presence = Presence(models)

    def read(self, image: Image, hints: DiceHints = NO_HINTS) -> DiceReading:
        started, frame_size, likeness = time.perf_counter(), size_of(image), Likeness(hints.taught)
        counted = self.weigh(image, hints, likeness)
        found = {inspection: chance for inspection, chance in counted if chance > DIE_CHANCE}
        found = found or {inspection: chance for inspection, chance in counted[:1] if chance > _DIE_IF_ALONE}
        unexplained = [box_of(inspection, frame_size) for inspection, _ in counted if inspection not in found]
        unexplained += _empty_changes([inspection for inspection, _ in counted], hints)
        read, mirrored = either_way_round(self.face_reader, [*found], hints.known)
        dice = Judge(dict(zip(read, found.values(), strict=True)), frame_size, hints, likeness).dice()
        dice.sort(key=lambda die: die.centre)
        return DiceReading(tuple(dice), tuple(unexplained), 1000 * (time.perf_counter() - started), mirrored)

    def weigh(self, image: Image, hints: DiceHints, likeness: Likeness) -> list[tuple[Inspection, float]]:
        """Everything that may be a die, with the chance that it is, likeliest first."""
        frame_size, familiar = size_of(image), Familiarity(hints.known.faces)
        glimpses = Search(self.finder, self.aimer, self.face_reader, image, hints).run()
        blanks = blanks_expected(glimpses, hints)

        def is_known(seen: Inspection) -> bool:
            return likeness.knows(seen) or familiar.knows(seen.rgb, seen.features) or (blanks and looks_blank(seen))

        hopeful = [seen for seen, _ in self._presence.count(glimpses, frame_size, _WORTH_A_CLOSER_LOOK, is_known)]
        things = inspect(self.aimer, self.face_reader, hopeful, frame_size, hints)
        counted = self._presence.count(things, frame_size, _HINT_IF_TOO_FEW, is_known)
        found, usual = sum(chance > DIE_CHANCE for _, chance in counted), hints.known.usual_count
        missing = max((usual or 1) - found, 0)
        least = _HINT_IF_ALL_THERE if usual and found == usual else _HINT
        return [
            (seen, chance) for rank, (seen, chance) in enumerate(counted) if chance > least or rank < found + missing
        ]


def _empty_changes(inspections: list[Inspection], hints: DiceHints) -> list[Box]:
    """The changes in the tray that are large enough to be a die, and where none was found."""
    sizes_px = [inspection.sighting.size_px for inspection in inspections] or [CUBE_SIZES * (hints.die_size_px or 0)]
    return [
        box
        for box in hints.changed
        if min(box[2:]) > 0.45 * min(sizes_px)
        and in_tray(np.array(box[:2]) + np.array(box[2:]) / 2, hints)
        and not any(holds(box, inspection.sighting) for inspection in inspections)
    ]
