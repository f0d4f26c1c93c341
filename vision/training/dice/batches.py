"""Batches for each network: pictures, shifted, turned and recoloured, with what the network should say."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from vision.dice import crops
from vision.dice.crops import AIM_PX, AIM_STRIDE, DIE_PX, MIRROR
from vision.dice.faces import LOGO, MIRRORED_SHARE, NO_FACE, NO_SHAPE, NUMERAL_FACES, SHAPES
from vision.dice.finder import CELL_PX, USUAL_PX, as_input
from vision.pixels import Array, Image
from vision.training.batches import Batch
from vision.training.dice.closeups import MIDDLE
from vision.training.dice.spreads import SPREAD_PX

SETS_A_BATCH = 7  # the face reader's batch opens with this many sets of three
UNNAMED = -100  # the face of a mirrored numeral, which torch's loss passes over
_REAL_SHARE = 0.2
_PATCH_PX, _TINTS = 128, 4096
_LEVELS = np.arange(256) / 255
_MOST_IN_VIEW = 10  # half of a d20
_D4 = SHAPES.index("d4")


def _picked(rng: Generator, shards: list[Array], *, real: bool = False) -> np.void:
    """A drawn record, or a real one if there are any. The real shard is the last."""
    has_real = bool(shards[-1][0]["real"])
    shard = shards[-1 if real and has_real else rng.integers(len(shards) - has_real)]
    record: np.void = shard[rng.integers(len(shard))]
    return record


def _any(rng: Generator, shards: list[Array]) -> np.void:
    return _picked(rng, shards, real=rng.random() < _REAL_SHARE)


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


def _tinted(image: Image, tint: int) -> Image:
    mix, curve = _tint(tint)
    return cv2.LUT(cv2.transform(image, mix), curve)


def _recoloured(rng: Generator, image: Image) -> Image:
    return _tinted(image, int(rng.integers(_TINTS)))


def _stacked(samples: list[Batch]) -> Batch:
    return {name: np.stack([sample[name] for sample in samples]) for name in samples[0]}


def _spread(rng: Generator, usual: float, rare: float) -> float:
    return rare if rng.random() < 0.15 else usual


def _finder_sample(rng: Generator, record: np.void) -> Batch:
    left, top = rng.integers(0, SPREAD_PX - _PATCH_PX + 1, 2)
    image = record["image"][top : top + _PATCH_PX, left : left + _PATCH_PX]
    dice = np.vstack([record["dice"][record["dice"][:, 2] > 0], (-999, -999, 1)]) - (left, top, 0)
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
    return _stacked([_finder_sample(rng, _any(rng, shards)) for _ in range(16)])


def _cut(rng: Generator, image: Image) -> Image:
    """Now and then the frame ends part of the way across the die."""
    if rng.random() > 0.05:
        return image
    rows = int(rng.integers(22, 54))
    return cv2.copyMakeBorder(image[rows:], rows, 0, 0, 0, cv2.BORDER_REPLICATE)


def aimer_batch(rng: Generator, shards: list[Array]) -> Batch:
    records = [_any(rng, shards) for _ in range(64)]
    centres = np.array(
        [MIDDLE + np.clip(rng.normal(0, _spread(rng, 0.04, 0.1), 2), -0.2, 0.2) * DIE_PX for _ in records]
    )
    growths = np.clip([rng.normal(0, _spread(rng, 0.08, 0.2)) for _ in records], -0.38, 0.38)
    axes = np.array([crops.aim_axes(DIE_PX * np.exp(growth), rng.uniform(0, 7)) for growth in growths])
    axes[::3] *= MIRROR  # the aimer reads no numerals
    areas = np.abs(np.linalg.det(axes))[:, None, None]
    images = [
        crops.aim_crop(_cut(rng, r["image"]), centre, a) for r, centre, a in zip(records, centres, axes, strict=True)
    ]
    truth = {
        name: np.array([record[name] for record in records])
        for name in ("aims", "leans", "outline", "shape", "stacked", "blurred", "real")
    }

    def in_crop(points: Array) -> Array:  # from the crop's middle, in its pixels; a row times `axes` undoes the turn
        return np.asarray((points - centres[:, None]) @ axes / areas)

    cells = np.mgrid[0:AIM_PX:AIM_STRIDE, 0:AIM_PX:AIM_STRIDE][::-1].reshape(2, 1, -1) + (AIM_STRIDE - AIM_PX) / 2
    in_view = np.argsort(-truth["leans"][..., 2:], axis=1)[:, :_MOST_IN_VIEW]
    truth |= {name: np.take_along_axis(truth[name], in_view, axis=1) for name in ("aims", "leans")}
    aims = (in_crop(truth["aims"]).transpose(0, 2, 1)[..., None] / AIM_STRIDE).astype(np.float32)
    ways = aims - (cells / AIM_STRIDE).astype(np.float32)
    facing, squared = truth["leans"][..., 2:], ways[:, 0] ** 2 + ways[:, 1] ** 2
    nearness = np.minimum(1.5 * np.exp(-np.minimum(squared / 0.9, 30)), 1)
    facing = facing + 0.14 * (truth["shape"] == _D4)[:, None, None]  # its tip shows even from the side
    nearest = np.argmin(squared + np.float32(1e6) * (facing < 0.5), axis=1)[:, None]
    leans = truth["leans"][..., :2] @ axes / np.sqrt(areas)
    heat, outline = (nearness * (facing >= 0.5)).max(axis=1), in_crop(truth["outline"])
    borderline = (nearness * (facing > 0.3) * (facing < 0.5)).max(axis=1) > 0.1
    unknown = (truth["real"] & (truth["shape"] != NO_SHAPE))[:, None] & (heat < 0.05)  # faces may have been missed
    circle = np.column_stack([in_crop(MIDDLE)[:, 0] / AIM_PX, -growths / 2])
    return {
        "input": np.stack([crops.standardised(_recoloured(rng, image)) for image in images]),
        "heat": heat,
        "counts": ~(borderline | unknown) | (heat > 0.5),
        "way": np.take_along_axis(ways, nearest[:, None], axis=2)[:, :, 0],
        "lean": np.take_along_axis(leans.transpose(0, 2, 1), nearest, axis=2),
        "shape": truth["shape"],
        "real": truth["real"],
        "faults": np.column_stack([truth["stacked"], truth["blurred"]]),
        "extent": np.hstack([circle, outline.min(axis=1) / AIM_PX + 0.35, outline.max(axis=1) / AIM_PX - 0.35]),
    }


def _reader_sample(rng: Generator, record: np.void, tint: int, *, as_it_lies: bool = False) -> Batch:
    if record["shape"] == NO_SHAPE:
        face, aim, lean = NO_FACE, MIDDLE + rng.normal(0, 0.08 * DIE_PX, 2), rng.normal(0, 0.25, 2)
    else:
        result, plain = record["top"], np.flatnonzero(record["leans"][:, 2] > 0.75)
        if len(plain) and not (as_it_lies or record["real"] or record["shape"] == _D4) and rng.random() < 0.4:
            result = plain[rng.integers(len(plain))]  # any face in plain view is a lesson
        face, lean = record["faces"][result], record["leans"][result, :2] + rng.normal(0, 0.06, 2)
        aim = record["aims"][result] + rng.normal(0, _spread(rng, 0.016, 0.034) * DIE_PX, 2)
        if record["shape"] == _D4 and not as_it_lies and rng.random() < 0.55:
            aim = crops.d4_base(aim, DIE_PX, lean)
    is_numeral = face < LOGO and NUMERAL_FACES[face]
    mirrored = not as_it_lies and rng.random() < (MIRRORED_SHARE if is_numeral else 0.5)
    axes = crops.polar_axes(DIE_PX * np.exp(rng.normal(0, 0.06)), lean, rng.uniform(0, 7))
    image = _tinted(crops.polar_crop(record["image"], aim, axes * MIRROR if mirrored else axes), tint)
    return {
        "input": crops.standardised(image),
        "face": np.array(UNNAMED if mirrored and is_numeral else face, np.int64),
        "shape": np.array(record["shape"]),
        "numeral": np.array(is_numeral),
        "mirrored": np.array(mirrored),
    }


def _set(rng: Generator, shards: list[Array]) -> list[Batch]:
    while True:
        shard = shards[rng.integers(len(shards))]
        index, tint = int(rng.integers(len(shard))), int(rng.integers(_TINTS))
        if shard[index]["leads"]:
            return [_reader_sample(rng, record, tint, as_it_lies=True) for record in shard[index : index + 3]]


def reader_batch(rng: Generator, shards: list[Array]) -> Batch:
    samples = [sample for _ in range(SETS_A_BATCH) for sample in _set(rng, shards)]
    while len(samples) < 64:
        record = _picked(rng, shards, real=len(samples) >= 64 * (1 - _REAL_SHARE))
        if not record["stacked"] and not ((record["shape"] == NO_SHAPE or record["blurred"]) and rng.random() < 0.4):
            samples.append(_reader_sample(rng, record, int(rng.integers(_TINTS))))
    return _stacked(samples)
