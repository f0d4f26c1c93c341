"""Fitting the model that says whether a thing is a die, on all that the search turns up in drawn scenes."""

import json
from pathlib import Path

import numpy as np
from numpy.random import Generator

from vision.dice.aimer import Aimer
from vision.dice.face_reader import FaceReader
from vision.dice.finder import Finder
from vision.dice.inspection import Inspection
from vision.dice.presence import SIGNS, signs
from vision.dice.reader import NO_HINTS, size_of
from vision.dice.search import Search
from vision.network import sigmoid
from vision.pixels import Array
from vision.training.dice.mining import Placed, busy_scene
from vision.training.materials import Materials
from vision.training.props import Props

SCENES = 900
_RIDGE = 1.0
# The scenes are drawn to be full of decoys and of dice too small or dim to read, and real tables are not.
_DECOY_WEIGHT, _ILLEGIBLE_WEIGHT = 0.3, 0.15
_LEGIBLE = 0.85  # in log odds


def _label(seen: Inspection, placed: Placed) -> float:
    """1 for a die and 0 for anything else. NaN for a poor frame round a die, which the count merges with a better."""
    sighting = seen.sighting
    misses = [
        max(sighting.apart(np.array([x, y])) * sighting.size_px / size, 0.7 * abs(np.log(sighting.size_px / size)))
        for x, y, size in placed
    ]
    least = min(misses, default=1)
    return 1.0 if least < 0.18 else 0.0 if least > 0.45 else np.nan


def collect(rng: Generator, props: Props, models: Path) -> Array:
    """A row for each thing glimpsed: its signs, and last its label."""
    networks, rows = (Finder(models), Aimer(models), FaceReader(models)), []
    for _ in range(SCENES):
        image, placed = busy_scene(rng, props)
        if things := Search(*networks, image, NO_HINTS).run():
            rows.append(np.column_stack([signs(things, size_of(image)), [_label(seen, placed) for seen in things]]))
    table = np.vstack(rows)
    return np.asarray(table[~np.isnan(table[:, -1])])


def fit(table: Array) -> dict[str, float]:
    """Logistic regression, by Newton's method."""
    rows, labels, weights = table[:, :-1], table[:, -1], np.zeros(len(SIGNS))
    counts = np.where(labels, np.where(rows[:, SIGNS.index("legible")] > _LEGIBLE, 1, _ILLEGIBLE_WEIGHT), _DECOY_WEIGHT)
    for _ in range(25):
        chances = sigmoid(rows @ weights)
        curvature = (rows.T * counts * chances * (1 - chances)) @ rows + _RIDGE * np.eye(len(SIGNS))
        weights += np.linalg.solve(curvature, rows.T @ (counts * (labels - chances)) - _RIDGE * weights)
    return dict(zip(SIGNS, weights.round(3).tolist(), strict=True))


def write(seed: int, materials: Materials, models: Path) -> None:
    """For the networks in `models`."""
    rng = np.random.default_rng([seed, 0, 2])
    weights = fit(collect(rng, Props(rng, materials), models))
    (models / "presence.json").write_text(json.dumps(weights, indent=1) + "\n")
