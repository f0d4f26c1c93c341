"""What a batch is, and the paint guesser's."""

import numpy as np
from numpy.random import Generator

from vision.pixels import Array
from vision.spheres.paint import gaps

Batch = dict[str, Array]


def guesser_batch(rng: Generator, shards: list[Array]) -> Batch:
    shard = shards[rng.integers(len(shards))]
    records = shard[rng.integers(len(shard), size=64)]
    for name in ("image", "paints"):  # paint may be mirrored
        records[name][::2] = records[name][::2, :, ::-1]
    return {
        "input": gaps.as_input(records["image"], records["bases"]),
        "paints": records["paints"].reshape(len(records), -1, 3).transpose(0, 2, 1) / np.float32(255),
    }
