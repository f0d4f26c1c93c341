"""Batches for the sphere networks: drawn pictures, turned, mirrored and misplaced, with what each should say."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from vision.dice.crops import turning
from vision.pixels import Array, Image
from vision.scenes.common.textures import log_uniform
from vision.spheres import crops
from vision.spheres.surface import FACING, NORMALS, SIZE, TO_LINEAR
from vision.training.sphere_pictures import PORTRAIT_REACH, SPHERE, THING, VIEW_PX

Batch = dict[str, Array]
_PATCH_PX, _ARC_RAYS = 128, 48
_CELLS = (np.mgrid[: _PATCH_PX // crops.CELL_PX, : _PATCH_PX // crops.CELL_PX][::-1] + 0.5).astype(np.float32)
_FACE = cv2.merge(crops.face_offsets(0.0))
_COUNTS = (np.clip(FACING / 0.5, 0.4, 1) * (FACING > 0.08) / 255).astype(np.float32)  # the rim is mostly guesswork
_CLEAR_COUNTS = 0.2  # and so is clear glass, which is never taught


def _batch(rng: Generator, shards: list[Array], size: int, sample: Callable[[Generator, np.void], Batch]) -> Batch:
    samples: list[Batch] = []
    while len(samples) < size:
        shard = shards[rng.integers(len(shards))]
        samples += filter(None, [sample(rng, shard[rng.integers(len(shard))])])
    return {name: np.stack([one[name] for one in samples]) for name in samples[0]}


def _turning(rng: Generator) -> Array:
    """Any turn, mirrored half the time."""
    return np.asarray(turning(rng.uniform(0, 2 * np.pi)) * (1, rng.choice([-1, 1])))


def _tint(rng: Generator) -> Array:
    saturation = rng.uniform(0.8, 1.15)
    return np.asarray((saturation * np.eye(3) + (1 - saturation) / 3) * np.exp(rng.normal(0, 0.035, (3, 1))))


def _view(rng: Generator, record: np.void) -> Batch:
    zoom = log_uniform(rng, 0.9, 1.15)
    axes = zoom * _turning(rng) @ np.diag(np.exp(rng.normal(0, 0.025, 2)))
    shift = (_PATCH_PX - 1) / 2 - axes @ (rng.normal(0, 6, 2) + VIEW_PX / 2)
    image = cv2.warpAffine(record["image"], np.column_stack([axes, shift]), (_PATCH_PX, _PATCH_PX))
    heat, place = np.zeros((2, *_CELLS.shape[1:]), np.float32), np.zeros((3, *_CELLS.shape[1:]), np.float32)
    for x, y, radius_px, kind in record["pieces"].tolist():
        if kind in (SPHERE, THING) and 0 < min(x, y) <= max(x, y) < VIEW_PX:
            way = ((axes @ (x, y) + shift + 0.5) / crops.CELL_PX)[:, None, None] - _CELLS
            near = np.minimum(1.5 * np.exp(-(way[0] ** 2 + way[1] ** 2) * crops.USUAL_RADIUS_PX / radius_px), 1)
            own = near > heat.max(axis=0)
            place[:2, own], place[2, own] = way[:, own], np.log(zoom * radius_px / crops.USUAL_RADIUS_PX)
            heat[int(kind == THING)] = np.maximum(heat[int(kind == THING)], near)
    image = cv2.transform(image, _tint(rng) * log_uniform(rng, 0.7, 1.2))
    return {"input": crops.view_input(image), "heat": heat, "place": place}


def _cut(record: np.void, offsets: Array, axes: Array, shift: Array) -> Image:
    side_px = int(record["side_px"])
    radius_px = side_px / (2 * PORTRAIT_REACH)
    places = cv2.transform(offsets, np.column_stack([axes * radius_px, shift * radius_px + (side_px - 1) / 2]))
    return cv2.remap(record["image"][:side_px, :side_px], places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def _strip(rng: Generator, record: np.void) -> Batch:
    if not record["is_sphere"]:
        return {}
    error = 0.05 if rng.random() < 0.35 else 0.012  # as the finder leaves it, or a first fit
    axes = _turning(rng) @ np.diag(1 + rng.normal(0, error * 0.7) + rng.normal(0, error * 0.4, 2))
    shift, turns = rng.normal(0, error, 2), np.arange(_ARC_RAYS) * 2 * np.pi / crops.RAYS
    image = cv2.transform(_cut(record, cv2.merge(crops.strip_offsets(turns)), axes, shift), _tint(rng))
    between = (turns[::2] + turns[1::2]) / 2
    rays = np.column_stack([np.cos(between), np.sin(between)]) @ axes.T
    square, along = np.sum(rays**2, axis=1), rays @ shift
    reach = (np.sqrt(along**2 + square * (1 - shift @ shift)) - along) / square
    return {"input": crops.as_input(image), "offset": reach - 1}


def _relit(rng: Generator, face: Image) -> Image:
    """With one side in deeper shade, and the surroundings veiling the rim as they do on satin paint."""
    slant = rng.uniform(0.4, 1.1)
    towards = NORMALS @ np.array([*np.sin(slant) * _turning(rng)[0], np.cos(slant)], np.float32)
    least = log_uniform(rng, 0.15, 1)
    light = cv2.LUT(face, TO_LINEAR)
    shade = cv2.merge([least + (1 - least) * np.clip(1.3 * towards, 0, 1)] * 3)
    around = cv2.resize(cv2.blur(cv2.resize(light, (12, 12), interpolation=cv2.INTER_AREA), (3, 3)), (SIZE, SIZE))
    floor = np.median(light[:: SIZE - 1, :: SIZE // 4], axis=(0, 1))
    sheen = log_uniform(rng, 0.04, 0.35) * (1 - np.clip(FACING, 0, 1)) ** rng.uniform(1.5, 3.5) + rng.uniform(0, 0.015)
    veil = cv2.transform(around, np.column_stack([0.3 * np.eye(3), 0.7 * floor])) * cv2.merge([sheen] * 3)
    face = cv2.convertScaleAbs(cv2.pow(light * shade + veil, 1 / 2.2), alpha=255)
    grain = cv2.resize(rng.integers(0, 256, (SIZE // 2, SIZE // 2, 3), np.uint8), (SIZE, SIZE))
    amount = rng.uniform(0, 0.04)
    return cv2.addWeighted(face, 1, grain, amount, -127.5 * amount)


def _face(rng: Generator, record: np.void) -> Batch:
    axes, tint, error = _turning(rng), _tint(rng), 0.012 if rng.random() < 0.1 else 0.003
    face = cv2.transform(_cut(record, _FACE, axes * (1 + rng.normal(0, error)), rng.normal(0, error, 2)), tint)
    face = _relit(rng, face) if rng.random() < 0.5 else face
    middle = np.full(2, (SIZE - 1) / 2)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    placing = np.column_stack([axes, middle - axes @ middle])
    red, black = cv2.split(cv2.warpAffine(record["paints"], placing, (SIZE, SIZE), flags=flags))
    paints = np.array([cv2.subtract(255 - red, black), red, black]) * (_COUNTS * record["is_sphere"])
    paints *= _CLEAR_COUNTS if record["is_clear"] else 1
    return {
        "input": crops.face_input(face),
        "paints": paints.reshape(3, SIZE // 2, 2, -1, 2).transpose(0, 2, 4, 1, 3).reshape(3, 4, SIZE // 2, -1),
        "base": np.clip(tint @ record["base"], 0, 255) / crops.brightness_of(face),
        "is_sphere": np.array(record["is_sphere"]),
        "is_clear": np.array(record["is_clear"]),
    }


def sphere_finder_batch(rng: Generator, shards: list[Array]) -> Batch:
    return _batch(rng, shards, 16, _view)


def outliner_batch(rng: Generator, shards: list[Array]) -> Batch:
    return _batch(rng, shards, 48, _strip)


def labeller_batch(rng: Generator, shards: list[Array]) -> Batch:
    return _batch(rng, shards, 16, _face)
