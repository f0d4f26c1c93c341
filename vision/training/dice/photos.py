"""Lessons from labelled photographs. The labels name only top faces, so earlier models say where the faces lie."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from vision.dice.aimer import Aimer, Face, Sighting
from vision.dice.cameras import directions
from vision.dice.crops import CLOSEUP_PX, DIE_PX, patch_round, resized, turning
from vision.dice.face_reader import FaceReader, FaceReading
from vision.dice.faces import NO_SHAPE, PIPS, SHAPE_FACES, SHAPES
from vision.dice.finder import Finder
from vision.pixels import Array, Image
from vision.scenes.common.camera import photographed
from vision.scenes.common.textures import log_uniform
from vision.training.dice.closeups import CLOSEUP, MIDDLE, MOST_RESULTS
from vision.training.dice.mining import Placed, is_false
from vision.training.dice.spreads import MOST_DICE, SPREAD, SPREAD_PX

_KEPT_OUT_EVERY, _RUN = 5, 20  # every fifth clip, or run of photographs, is never trained on
_USUAL_UP = directions(np.array([0, -0.45]))  # people photograph dice from in front
_D4_LEAN = 2.05  # from the way to a d4's tip, in die sizes
_HARD = 0.9  # dice read with less confidence are shown twice as often


@dataclass(frozen=True)
class Photo:
    path: Path
    labels: dict[str, Any]  # its line of labels.jsonl
    kept_out: bool


def find_photos(folder: Path) -> list[Photo]:
    """Each source is a folder with a labels.jsonl. The frames of one video share a tag such as clip-012."""
    photos = []
    for path in sorted(folder.glob("*/labels.jsonl")):
        for index, line in enumerate(path.read_text().splitlines()):
            labels = json.loads(line)
            clip = re.search(r"clip-(\d+)", " ".join(labels.get("tags", ())))
            run = int(clip[1]) if clip else index // _RUN
            photos.append(Photo(path.parent / labels["image"], labels, run % _KEPT_OUT_EVERY == 0))
    return photos


def _top(faces: FaceReader, sighting: Sighting, die: dict[str, Any]) -> tuple[Face, int, float] | None:
    """The labelled face, its class, and the chance that the face reader gives that. None if it was not seen."""
    shapes = (PIPS, "d6") if die["kind"] == "d6" else (die["kind"],)
    shape = max(shapes, key=lambda shape: sighting.shapes[SHAPES.index(shape)])
    named, seen = SHAPE_FACES.index((shape, die["value"])), list(sighting.faces)
    if "top_px" in die and shape == "d4":
        way = (np.array(die["top_px"]) - sighting.centre_px) / sighting.size_px * _D4_LEAN
        seen = [Face(np.array(die["top_px"]), way / max(np.hypot(*way) / 0.9, 1), 1.0)]
    elif "top_px" in die:
        seen = [face for face in seen if np.hypot(*(face.aim_px - die["top_px"])) < 0.1 * sighting.size_px]
    elif shape == "d4":
        return None
    readings = faces.read([FaceReading(sighting, face) for face in seen], most_looks=2)
    fits = [(reading.face, named, float(reading.chances[named])) for reading in readings]
    return max(fits, key=lambda fit: np.log(fit[2] + 0.003) + 6 * directions(fit[0].lean) @ _USUAL_UP, default=None)


def _closeup(image: Image, centre_px: Array, size_px: float) -> Array:
    record = np.zeros((), CLOSEUP)
    record["image"] = patch_round(image, centre_px, size_px, CLOSEUP_PX, DIE_PX)
    record["shape"], record["real"] = NO_SHAPE, True
    return record


def _die_closeups(rng: Generator, image: Image, sighting: Sighting, top: Face, named: int, copies: int) -> list[Array]:
    """As it was taken, and as worse cameras would have."""
    record, shape = _closeup(image, sighting.centre_px, sighting.size_px), SHAPE_FACES[named][0]
    others = [face for face in sighting.faces if face is not top and face.score > 0.45 and shape != "d4"]
    faces = [top, *others][:MOST_RESULTS]
    record["shape"], record["faces"][0] = SHAPES.index(shape), named
    record["aims"][: len(faces)] = [MIDDLE + (f.aim_px - sighting.centre_px) * DIE_PX / sighting.size_px for f in faces]
    record["leans"][: len(faces)] = [directions(face.lean) for face in faces]
    records = [record.copy() for _ in range(copies)]
    for worse in records[1:]:
        worse["image"] = photographed(rng, record["image"], log_uniform(rng, 0.6, 1), log_uniform(rng, 0.2, 0.9))
    return records


def _spread(rng: Generator, image: Image, placed: Placed) -> Array:
    """The part round one of the dice, at a scale that the finder knows."""
    dice = np.array(placed)
    scale = log_uniform(rng, 12, 52) / np.median(dice[:, 2])
    axes = turning(rng.uniform(0, 7) if rng.random() < 0.4 else 0)
    shift = rng.uniform(24, SPREAD_PX - 24, 2) - axes @ dice[rng.integers(len(dice)), :2] * scale
    place, size = np.column_stack([axes, shift]), (SPREAD_PX, SPREAD_PX)
    small = cv2.warpAffine(resized(image, scale), place, size, borderMode=cv2.BORDER_REPLICATE)
    record = np.zeros((), SPREAD)
    record["image"], record["real"] = photographed(rng, small, 1, 0) if rng.random() < 0.5 else small, True
    moved = np.column_stack([((dice[:, :2] + 0.5) * scale - 0.5) @ axes.T + shift, dice[:, 2] * scale])
    record["dice"][: len(dice)] = moved[:MOST_DICE]
    return record


def _boxed(photo: Photo, image: Image) -> Iterator[tuple[dict[str, Any], Array, float]]:
    """Each die with its rough centre and size. A die with no box is of use only if it fills its photograph."""
    for die in photo.labels["dice"]:
        if "box" in die or "tight-crop" in photo.labels.get("tags", ()):
            left, top, width, height = die.get("box", (0, 0, *image.shape[1::-1]))
            yield die, np.array([left + width / 2, top + height / 2]), 1.06 * max(width, height)


def cut_photos(rng: Generator, photos: Sequence[Photo], models: Path) -> tuple[Array, Array]:
    """Spreads and close-ups. What the finder takes for a die beside the labelled ones is a decoy."""
    finder, aimer, faces = Finder(models), Aimer(models), FaceReader(models)
    spreads, closeups = list[Array](), list[Array]()
    for photo in photos:
        image, placed = np.asarray(cv2.imread(str(photo.path))), Placed()
        for die, centre_px, size_px in _boxed(photo, image):
            (sighting,) = aimer.closer(aimer.sight(image, [(centre_px, size_px)]), [6])
            if sighting.apart(centre_px) < 0.15 and 0.8 < sighting.size_px / size_px < 1.3:
                centre_px, size_px = sighting.centre_px, sighting.size_px
                if top := _top(faces, sighting, die):
                    closeups += _die_closeups(rng, image, sighting, *top[:2], 2 if top[2] > _HARD else 4)
            placed.append((centre_px[0], centre_px[1], size_px))
        if not placed or len(placed) < len(photo.labels["dice"]):
            continue
        for left, upper, width, height in photo.labels.get("ignore", ()):  # dice that cannot be read
            image[max(upper, 0) : upper + height, max(left, 0) : left + width] = cv2.mean(image)[:3]
        spreads += [_spread(rng, image, placed) for _ in range(2 * len(placed) - 1)]
        finds = finder.at_any_size(image) + (finder.at_size(image, 0.7 * placed[0][2]) if len(placed) > 1 else [])
        decoys = [find for find in finds if is_false(find, placed)][: len(placed)]
        closeups += [_closeup(image, find.centre_px, find.size_px) for find in decoys]
    return np.array(spreads), np.array(closeups)
