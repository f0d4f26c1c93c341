"""Batches for each network: drawn pictures, shifted, turned and recoloured, with what the network should say."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from vision.dice import crops
from vision.dice.crops import AIM_PX, AIM_STRIDE, DIE_PX
from vision.dice.faces import NO_FACE, NO_SHAPE, SHAPES
from vision.dice.finder import CELL_PX, USUAL_PX, as_input
from vision.pixels import Array, Image
from vision.scenes.dice.glyphs import NO_SYMBOL
from vision.spheres.paint import gaps
from vision.training.closeups import MIDDLE
from vision.training.spreads import SPREAD_PX

Batch = dict[str, Array]
_PATCH_PX, _TINTS = 128, 4096
_LEVELS = np.arange(256) / 255
_MOST_IN_VIEW = 10  # half of a d20
_D4 = SHAPES.index("d4")


def _picked(rng: Generator, shards: list[Array]) -> np.void:
    shard = shards[rng.integers(len(shards))]
    record: np.void = shard[rng.integers(len(shard))]
    return record


@cache
def _tint(number: int) -> tuple[Array, Array]:
    """A mix of the channels and a tone curve. Making one takes longer than using it, so they are kept."""
    rng = np.random.default_rng(number)
    saturation = 0.0 if rng.random() < 0.06 else rng.uniform(0.55, 1.35)
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    if rng.random() < 0.4:
        mix = mix[rng.permutation(3)]
    mix = mix * np.exp(rng.normal(0, 0.08, (3, 1)) + rng.uniform(-0.4, 0.2))
    return mix, (255 * _LEVELS ** np.exp(rng.normal(0, 0.25))).astype(np.uint8)


def _recoloured(rng: Generator, image: Image) -> Image:
    mix, curve = _tint(int(rng.integers(_TINTS)))
    return cv2.LUT(cv2.transform(image, mix), curve)


def _stacked(samples: list[Batch]) -> Batch:
    return {name: np.stack([sample[name] for sample in samples]) for name in samples[0]}


def _spread(rng: Generator, usual: float, rare: float) -> float:
    return rare if rng.random() < 0.15 else usual


def _finder_sample(rng: Generator, record: np.void) -> Batch:
    left, top = rng.integers(0, SPREAD_PX - _PATCH_PX + 1, 2)
    image = record["image"][top : top + _PATCH_PX, left : left + _PATCH_PX]
    dice = np.vstack([record["dice"][record["dice"][:, 2] > 0], (-999, -999, 1)]) - (left, top, 0)
    # Numerals are too small to read here, so the finder alone may see mirror images.
    for axis in (0, 1):
        if rng.random() < 0.5:
            image, dice[:, axis] = cv2.flip(image, 1 - axis), _PATCH_PX - 1 - dice[:, axis]
    if rng.random() < 0.5:
        image, dice = cv2.transpose(image), dice[:, [1, 0, 2]]
    cells = np.mgrid[0:_PATCH_PX:CELL_PX, 0:_PATCH_PX:CELL_PX][::-1].reshape(2, 1, -1) + (CELL_PX - 1) / 2
    ways, sizes = dice[:, :2].T[:, :, None] - cells, dice[:, 2:]
    nearness = np.minimum(1.7 * np.exp(-0.5 * np.sum(ways**2, axis=0) / np.maximum(0.17 * sizes, 4.2) ** 2), 1)
    inside = np.all(np.abs(dice[:, :2] - _PATCH_PX / 2) < _PATCH_PX / 2, axis=1, keepdims=True)
    wanted = (sizes > 10.5) & (sizes < 54) & inside
    borderline = (sizes > 7.5) & (sizes < 70) & ~wanted
    nearest = np.argmin(np.sum(ways**2, axis=0) + 1e6 * ~wanted, axis=0)
    heat = (nearness * wanted).max(axis=0)
    way = ways[:, nearest, np.arange(len(nearest))] / CELL_PX
    return {
        "input": as_input(_recoloured(rng, image)),
        "heat": heat,
        "counts": ((nearness * borderline).max(axis=0) < 0.05) | (heat > 0.5),
        "place": np.vstack([way, np.log(sizes[nearest].T / USUAL_PX)]),
    }


def finder_batch(rng: Generator, shards: list[Array]) -> Batch:
    return _stacked([_finder_sample(rng, _picked(rng, shards)) for _ in range(16)])


def _cut(rng: Generator, image: Image) -> Image:
    """Now and then the frame ends part of the way across the die."""
    if rng.random() > 0.05:
        return image
    rows = int(rng.integers(22, 54))
    return cv2.copyMakeBorder(image[rows:], rows, 0, 0, 0, cv2.BORDER_REPLICATE)


def _pile(rng: Generator, shards: list[Array]) -> np.void:
    """A die on another, if one turns up. They are too few to learn from at their natural rate."""
    records = (_picked(rng, shards) for _ in range(100))
    return next((record for record in records if record["stacked"]), _picked(rng, shards))


def aimer_batch(rng: Generator, shards: list[Array]) -> Batch:
    records = [_picked(rng, shards) for _ in range(62)] + [_pile(rng, shards) for _ in range(2)]
    centres = np.array(
        [MIDDLE + np.clip(rng.normal(0, _spread(rng, 0.04, 0.1), 2), -0.2, 0.2) * DIE_PX for _ in records]
    )
    growths = np.clip([rng.normal(0, _spread(rng, 0.08, 0.2)) for _ in records], -0.38, 0.38)
    axes = np.array([crops.aim_axes(DIE_PX * np.exp(growth), rng.uniform(0, 7)) for growth in growths])
    images = [
        crops.aim_crop(_cut(rng, r["image"]), centre, a) for r, centre, a in zip(records, centres, axes, strict=True)
    ]
    truth = {
        name: np.array([record[name] for record in records])
        for name in ("aims", "leans", "outline", "shape", "stacked", "blurred")
    }

    def in_crop(points: Array) -> Array:  # from the crop's middle, in its pixels; a row times `axes` undoes the turn
        return np.asarray((points - centres[:, None]) @ axes / np.linalg.det(axes)[:, None, None])

    cells = np.mgrid[0:AIM_PX:AIM_STRIDE, 0:AIM_PX:AIM_STRIDE][::-1].reshape(2, 1, -1) + (AIM_STRIDE - AIM_PX) / 2
    in_view = np.argsort(-truth["leans"][..., 2:], axis=1)[:, :_MOST_IN_VIEW]
    truth |= {name: np.take_along_axis(truth[name], in_view, axis=1) for name in ("aims", "leans")}
    aims = (in_crop(truth["aims"]).transpose(0, 2, 1)[..., None] / AIM_STRIDE).astype(np.float32)
    ways = aims - (cells / AIM_STRIDE).astype(np.float32)
    facing, squared = truth["leans"][..., 2:], ways[:, 0] ** 2 + ways[:, 1] ** 2
    nearness = np.minimum(1.5 * np.exp(-np.minimum(squared / 0.9, 30)), 1)
    nearest = np.argmin(squared + np.float32(1e6) * (facing < 0.5), axis=1)[:, None]
    leans = truth["leans"][..., :2] @ axes / np.sqrt(np.linalg.det(axes))[:, None, None]
    heat, outline = (nearness * (facing >= 0.5)).max(axis=1), in_crop(truth["outline"])
    circle = np.column_stack([in_crop(MIDDLE)[:, 0] / AIM_PX, -growths / 2])
    return {
        "input": np.stack([crops.standardised(_recoloured(rng, image)) for image in images]),
        "heat": heat,
        "counts": ((nearness * (facing > 0.3) * (facing < 0.5)).max(axis=1) < 0.1) | (heat > 0.5),
        "way": np.take_along_axis(ways, nearest[:, None], axis=2)[:, :, 0],
        "lean": np.take_along_axis(leans.transpose(0, 2, 1), nearest, axis=2),
        "shape": truth["shape"],
        "faults": np.column_stack([truth["stacked"], truth["blurred"]]),
        "extent": np.hstack([circle, outline.min(axis=1) / AIM_PX + 0.35, outline.max(axis=1) / AIM_PX - 0.35]),
    }


def _reader_sample(rng: Generator, shards: list[Array]) -> Batch:
    record, symbol = _picked(rng, shards), NO_SYMBOL
    while record["stacked"] or ((record["shape"] == NO_SHAPE or record["blurred"]) and rng.random() < 0.5):
        record = _picked(rng, shards)
    if record["shape"] == NO_SHAPE:
        face, aim, lean = NO_FACE, MIDDLE + rng.normal(0, 0.08 * DIE_PX, 2), rng.normal(0, 0.25, 2)
    else:
        result, plain = record["top"], np.flatnonzero(record["leans"][:, 2] > 0.75)
        if len(plain) and record["shape"] != _D4 and rng.random() < 0.4:  # any face in plain view is a lesson
            result = plain[rng.integers(len(plain))]
        face, lean = record["faces"][result], record["leans"][result, :2] + rng.normal(0, 0.06, 2)
        symbol = record["symbols"][result]
        aim = record["aims"][result] + rng.normal(0, _spread(rng, 0.016, 0.034) * DIE_PX, 2)
    axes = crops.polar_axes(DIE_PX * np.exp(rng.normal(0, 0.06)), lean, rng.uniform(0, 7))
    image = _recoloured(rng, crops.polar_crop(record["image"], aim, axes))
    return {"input": crops.standardised(image), "face": np.array(face), "symbol": np.array(symbol)}


def reader_batch(rng: Generator, shards: list[Array]) -> Batch:
    return _stacked([_reader_sample(rng, shards) for _ in range(64)])


def guesser_batch(rng: Generator, shards: list[Array]) -> Batch:
    shard = shards[rng.integers(len(shards))]
    records = shard[rng.integers(len(shard), size=64)]
    for name in ("image", "paints"):  # paint may be mirrored
        records[name][::2] = records[name][::2, :, ::-1]
    return {
        "input": gaps.as_input(records["image"], records["bases"]),
        "paints": records["paints"].reshape(len(records), -1, 3).transpose(0, 2, 1) / np.float32(255),
    }
