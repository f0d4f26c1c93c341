"""Whether a thing is a die: one logistic model over what the three networks made of it, and over its neighbours.

A wrong count is the error that no face's confidence can show. `vision.training.dice.presence` fits the weights.
"""

import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from vision.dice.aimer import Sighting
from vision.dice.faces import BLANK, LOGO, NO_FACE, NO_SHAPE, SHAPE_OF_FACE
from vision.dice.inspection import Inspection
from vision.network import ModelError, sigmoid
from vision.pixels import Array

OWN_SIGNS = (
    *("always", "found", "shaped", "marked", "legible", "agreed", "faced", "misplaced"),
    *("overhang", "tiny", "blank", "logo", "blurred", "plain"),
)
SIGNS = (*OWN_SIGNS, "odd size", "peers", "holds a die", "within a die")
_LEGIBLE_PX = 30
_KNOWN = 3.0  # in log odds
_NO_PIP = 1.0  # in log odds. A tray with two dice in it looks very like a 2, but no pip looks this like a die.


def _log_odds(chance: float, most: float) -> float:
    return min(max(math.log((chance + 1e-9) / (1 - chance + 1e-9)), -most), most)


def own_signs(seen: Inspection, frame_size: tuple[int, int]) -> list[float]:
    sighting, top = seen.sighting, seen.tops[0]
    faces, cut = top.reading.chances, min(sighting.overhang(frame_size), 0.25)
    whole = 1 - 3 * cut  # half a face cannot be read, so the face reader's word counts for less there
    return [
        1.0,
        _log_odds(seen.find.score, 2.5),
        _log_odds(1 - sighting.shapes[NO_SHAPE], 9),
        whole * _log_odds(1 - faces[NO_FACE], 9),
        whole * _log_odds(top.reading.legibility, 5),
        whole * math.log(faces[:LOGO] @ sighting.shapes[SHAPE_OF_FACE] + faces[LOGO] + 0.01),
        seen.face.score,
        sighting.apart(seen.find.centre_px) + abs(math.log(seen.find.size_px / sighting.size_px)),
        cut,
        max(math.log(_LEGIBLE_PX / sighting.size_px), 0),
        faces[BLANK],
        faces[LOGO],
        sighting.blurred,
        max(_log_odds(seen.plainness * (1 - faces[LOGO] - faces[BLANK]), 4), 0),
    ]


def signs(things: Sequence[Inspection], frame_size: tuple[int, int]) -> Array:
    """A row of SIGNS for each thing."""
    centres = np.array([seen.sighting.centre_px for seen in things])
    sizes = np.array([seen.sighting.size_px for seen in things])
    plain = np.array([seen.plainness * min(2 * seen.find.score, 1) for seen in things]) * (
        1 - np.eye(len(things))
    )  # [me, other]
    growth = np.log(sizes / sizes[:, None])
    inside = np.linalg.norm(centres[:, None] - centres, axis=2) < 0.42 * np.maximum(sizes, sizes[:, None])
    peers = plain**2 * ~inside
    odd = np.sum(peers * np.clip(np.abs(growth) - 0.25, 0, 0.8), axis=1) / (peers.sum(axis=1) + 0.2)
    alike = np.log1p(np.sum(peers * (np.abs(growth) < 0.2), axis=1))
    holds, within = ((plain * inside * (way * growth > 0.35)).max(axis=1) for way in (-1, 1))
    return np.column_stack([[own_signs(seen, frame_size) for seen in things], odd, alike, holds, within])


def overlap(first: Sighting, second: Sighting) -> bool:
    """Whether they are closer than two dice lying side by side can be."""
    return first.apart(second.centre_px) * first.size_px < 0.25 * (first.size_px + second.size_px)


def _holds(outer: Sighting, inner: Sighting) -> bool:
    return inner.size_px < 0.4 * outer.size_px and outer.apart(inner.centre_px) < 0.4


def _part_of(weaker: Inspection, chance: float, stronger: Inspection) -> bool:
    """A pip, a side face, a shadow and the cup round a die can each pass for another die."""
    small, large = sorted((weaker.sighting, stronger.sighting), key=lambda sighting: sighting.size_px)
    if large.apart(small.centre_px) < (0.42 if small.size_px < 0.7 * large.size_px else 0.3):
        return True  # too close even for one on top of the other
    return stronger.sighting.apart(weaker.face.aim_px) < 0.38 or (chance < 0.95 and overlap(small, large))


class Presence:
    def __init__(self, models: Path) -> None:
        path = models / "presence.json"
        try:
            weights = json.loads(path.read_bytes())
            self._weights = np.array([float(weights[sign]) for sign in SIGNS])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(path) from error

    def count(
        self,
        things: Sequence[Inspection],
        frame_size: tuple[int, int],
        least: float,
        is_known: Callable[[Inspection], bool],
    ) -> list[tuple[Inspection, float]]:
        """Each thing that is a die of its own with at least this chance, and the chance, likeliest first.

        `is_known` says whether a thing looks like a face of the table's own dice.
        """
        if not things:
            return []
        log_odds = signs(things, frame_size) @ self._weights
        log_odds += [
            _KNOWN * (abs(odds) < 2 * _KNOWN and is_known(s)) for s, odds in zip(things, log_odds, strict=True)
        ]
        plain = [seen.sighting for seen, odds in zip(things, log_odds, strict=True) if odds > _NO_PIP]
        counted: list[tuple[Inspection, float]] = []
        for index, chance in sorted(enumerate(sigmoid(log_odds).tolist()), key=lambda pair: -log_odds[pair[0]]):
            seen = things[index]
            if chance < least or any(_holds(seen.sighting, die) for die in plain):
                continue
            near = (kept for kept, _ in counted if kept.sighting.reaches(seen.sighting))
            if not any(_part_of(seen, chance, kept) for kept in near):
                counted.append((seen, chance))
        return counted
