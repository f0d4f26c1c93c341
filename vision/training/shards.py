"""The training set on disk, in numbered shards. Each depends only on the seed, its number and the materials."""

from pathlib import Path

import numpy as np

from vision.pixels import Array
from vision.training.contacts import draw_contacts
from vision.training.materials import Materials
from vision.training.props import Props
from vision.training.sphere_pictures import PORTRAITS_A_SHARD, draw_bowls

CONTACTS_A_SHARD = 5000


def contact_shard(folder: Path, seed: int, number: int, contacts: int = CONTACTS_A_SHARD) -> None:
    """A shard for the paint guesser. It is skipped if it is there, which is what lets drawing resume."""
    if not (folder / f"contacts-{number:03}.npy").exists():
        save_shard(folder, f"{number:03}", contacts=draw_contacts(np.random.default_rng([seed, number, 3]), contacts))


def bowl_shard(folder: Path, seed: int, number: int, portraits: int = PORTRAITS_A_SHARD) -> None:
    """A shard for the sphere finder, the outliner and the labeller. It too is skipped if it is there."""
    if not (folder / f"portraits-{number:03}.npy").exists():
        rng = np.random.default_rng([seed, number, 4])
        views, closeups = draw_bowls(rng, Props(rng, Materials()), portraits)
        save_shard(folder, f"{number:03}", views=views, portraits=closeups)


def save_shard(folder: Path, shard: str, **parts: Array) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, records in parts.items():
        unfinished = folder / f"unfinished-{shard}.npy"
        np.save(unfinished, records)
        unfinished.replace(folder / f"{name}-{shard}.npy")


def open_shards(folder: Path, name: str) -> list[Array]:
    return [np.asarray(np.load(path, mmap_mode="r")) for path in sorted(folder.glob(f"{name}-*.npy"))]
