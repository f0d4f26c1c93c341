"""The training set on disk, in numbered shards. Each depends only on the seed, its number and the materials."""

from pathlib import Path

import numpy as np

from vision.dice.finder import Finder
from vision.pixels import Array
from vision.training.closeups import CLOSEUP, draw_closeup, draw_decoy
from vision.training.contacts import draw_contacts
from vision.training.materials import Materials
from vision.training.mining import mine
from vision.training.props import Props
from vision.training.sphere_pictures import PORTRAITS_A_SHARD, draw_bowls
from vision.training.spreads import SPREAD, draw_spread

DICE_A_SHARD, CONTACTS_A_SHARD = 4000, 5000


def draw_shard(folder: Path, seed: int, number: int, materials: Materials, dice: int = DICE_A_SHARD) -> None:
    """Does nothing if the shard is already there, which is what lets drawing resume."""
    if (folder / f"closeups-{number:03}.npy").exists():
        return
    rng = np.random.default_rng([seed, number])
    props = Props(rng, materials)
    closeups, spreads = np.zeros(dice + dice // 2, CLOSEUP), np.zeros(dice // 2, SPREAD)
    for index in range(dice // 4):
        for record in closeups[6 * index : 6 * index + 4]:
            draw_closeup(rng, props, record)
        draw_decoy(rng, props, closeups[6 * index + 4])
        draw_closeup(rng, props, closeups[6 * index + 5], stacked=True)
        for record in spreads[2 * index : 2 * index + 2]:
            draw_spread(rng, props, record)
    _save(folder, f"{number:03}", spreads=spreads, closeups=closeups)


def contact_shard(folder: Path, seed: int, number: int, contacts: int = CONTACTS_A_SHARD) -> None:
    """A shard for the paint guesser. It too is skipped if it is there."""
    if not (folder / f"contacts-{number:03}.npy").exists():
        _save(folder, f"{number:03}", contacts=draw_contacts(np.random.default_rng([seed, number, 3]), contacts))


def bowl_shard(folder: Path, seed: int, number: int, portraits: int = PORTRAITS_A_SHARD) -> None:
    """A shard for the sphere finder, the outliner and the labeller. It too is skipped if it is there."""
    if not (folder / f"portraits-{number:03}.npy").exists():
        rng = np.random.default_rng([seed, number, 4])
        views, closeups = draw_bowls(rng, Props(rng, Materials()), portraits)
        _save(folder, f"{number:03}", views=views, portraits=closeups)


def mine_shard(folder: Path, seed: int, number: int, materials: Materials, finder: Finder, decoys: int = 3000) -> None:
    """A shard of this finder's mistakes. It too is skipped if it is there."""
    if not (folder / f"closeups-mined-{number:03}.npy").exists():
        rng = np.random.default_rng([seed, number, 1])
        spreads, closeups = mine(rng, Props(rng, materials), finder, decoys)
        _save(folder, f"mined-{number:03}", spreads=spreads, closeups=closeups)


def _save(folder: Path, shard: str, **parts: Array) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, records in parts.items():
        unfinished = folder / f"unfinished-{shard}.npy"
        np.save(unfinished, records)
        unfinished.replace(folder / f"{name}-{shard}.npy")


def open_shards(folder: Path, name: str) -> list[Array]:
    return [np.asarray(np.load(path, mmap_mode="r")) for path in sorted(folder.glob(f"{name}-*.npy"))]
