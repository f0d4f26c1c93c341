"""The dice reader: find each die, aim at its top face, read that face, and say how sure that is."""

import time
from pathlib import Path

import numpy as np

from vision.dice.aimer import Aimer
from vision.dice.exemplars import Likeness
from vision.dice.face_reader import FaceReader
from vision.dice.faces import BLANK
from vision.dice.finder import Finder
from vision.dice.inspection import Inspection, inspect
from vision.dice.piles import lies_in_pile
from vision.dice.presence import Presence
from vision.dice.search import CUBE_SIZES, Search, holds, in_tray
from vision.dice.values import DiceHints, DiceReading
from vision.dice.verdict import box_of, fate_in_play, verdict
from vision.network import SHIPPED_MODELS
from vision.pixels import Box, Image

NO_HINTS = DiceHints()
# Chances that a thing is a die. Between a die's and a hint's it is not counted, but it makes the throw unsure.
DIE_CHANCE, _HINT = 0.7, 0.25
_DIE_IF_ALONE, _HINT_IF_ALONE = 0.2, 0.015  # a picture of a throw seldom holds no die at all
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
        counted = self.weigh(image, hints)
        found = {inspection: chance for inspection, chance in counted if chance > DIE_CHANCE}
        found = found or {inspection: chance for inspection, chance in counted[:1] if chance > _DIE_IF_ALONE}
        fate = fate_in_play(found, hints)
        sightings = [inspection.sighting for inspection in found]
        dice = [
            verdict(
                inspection,
                frame_size,
                hints,
                likeness,
                presence=chance,
                piled=lies_in_pile(inspection.sighting, sightings, calibrated=hints.calibrated),
                fate=fate,
            )
            for inspection, chance in found.items()
        ]
        unexplained = [box_of(inspection, frame_size) for inspection, _ in counted if inspection not in found]
        unexplained += _empty_changes([inspection for inspection, _ in counted], hints)
        dice.sort(key=lambda die: die.centre)
        return DiceReading(tuple(dice), tuple(unexplained), 1000 * (time.perf_counter() - started))

    def weigh(self, image: Image, hints: DiceHints) -> list[tuple[Inspection, float]]:
        """Everything that may be a die, with the chance that it is, likeliest first."""
        frame_size, likeness = size_of(image), Likeness(hints.taught)
        glimpses = Search(self.finder, self.aimer, self.face_reader, image, hints).run()
        fate = fate_in_play(glimpses, hints)

        def count(things: list[Inspection], least: float) -> list[tuple[Inspection, float]]:
            expected = [likeness.knows(seen) or (fate and _looks_blank(seen)) for seen in things]
            return self._presence.count(things, frame_size, least, expected)

        hopeful = [seen for seen, _ in count(glimpses, _WORTH_A_CLOSER_LOOK)]
        counted = count(inspect(self.aimer, self.face_reader, hopeful, frame_size, hints), _HINT_IF_ALONE)
        if any(chance > DIE_CHANCE for _, chance in counted):
            return [(seen, chance) for seen, chance in counted if chance > _HINT]
        return counted


def _looks_blank(seen: Inspection) -> bool:
    """A faded face of any die looks much the same, so a blank one is at best the likeliest of many."""
    return bool(seen.tops[0].reading.chances.argmax() == BLANK)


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
