"""The dice reader: find each die, aim at its top face, read that face, and say how sure that is."""

import time
from pathlib import Path

import numpy as np

from vision.dice import census
from vision.dice.aimer import Aimer
from vision.dice.census import DIE_EVIDENCE
from vision.dice.exemplars import Likeness
from vision.dice.face_reader import FaceReader
from vision.dice.finder import Finder
from vision.dice.inspection import Inspection, glimpse, inspect
from vision.dice.piles import lies_in_pile
from vision.dice.search import CUBE_SIZES, Search, holds, in_tray
from vision.dice.values import DiceHints, DiceReading
from vision.dice.verdict import box_of, verdict
from vision.network import SHIPPED_MODELS, sigmoid
from vision.pixels import Box, Image

NO_HINTS = DiceHints()
_WORTH_A_CLOSER_LOOK = -2.5  # in log odds


def size_of(image: Image) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


class DiceReader:
    """Loads the models once. Use it from one thread at a time."""

    def __init__(self, models: Path = SHIPPED_MODELS) -> None:
        self.finder, self.aimer, self.face_reader = Finder(models), Aimer(models), FaceReader(models)

    def read(self, image: Image, hints: DiceHints = NO_HINTS) -> DiceReading:
        started, frame_size, likeness = time.perf_counter(), size_of(image), Likeness(hints.taught)
        counted = self.count(image, hints)
        found = {inspection: evidence for inspection, evidence in counted if evidence > DIE_EVIDENCE}
        sightings = [inspection.sighting for inspection in found]
        dice = [
            verdict(
                inspection,
                frame_size,
                hints,
                likeness,
                presence=float(sigmoid(np.array(1.1 * evidence))),
                piled=lies_in_pile(inspection.sighting, sightings, calibrated=hints.calibrated),
            )
            for inspection, evidence in found.items()
        ]
        unexplained = [box_of(inspection, frame_size) for inspection, _ in counted if inspection not in found]
        unexplained += _empty_changes([inspection for inspection, _ in counted], hints)
        dice.sort(key=lambda die: die.centre)
        return DiceReading(tuple(dice), tuple(unexplained), 1000 * (time.perf_counter() - started))

    def count(self, image: Image, hints: DiceHints) -> list[tuple[Inspection, float]]:
        """Everything that may be a die, with the log odds that it is, likeliest first."""
        candidates = Search(self.finder, self.aimer, image, hints).run()
        glimpses = [glimpse(self.face_reader, candidate) for candidate in candidates]
        hopeful = [seen for seen, _ in census.count(glimpses, size_of(image), _WORTH_A_CLOSER_LOOK)]
        return census.count(inspect(self.aimer, self.face_reader, hopeful, size_of(image), hints), size_of(image))


def _empty_changes(inspections: list[Inspection], hints: DiceHints) -> list[Box]:
    """The changes in the tray that are large enough to be a die, and where none was found."""
    sizes_px = [inspection.sighting.size_px for inspection in inspections] or [CUBE_SIZES * (hints.die_size_px or 0)]
    return [
        box
        for box in hints.changed
        if min(box[2:]) > 0.45 * min(sizes_px)
        and in_tray(np.array(box[:2]) + np.array(box[2:]) / 2, hints)
        and not any(holds(box, inspection.candidate) for inspection in inspections)
    ]
