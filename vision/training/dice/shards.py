"""The dice's training set on disk. A shard that is there is not made again, which is what lets drawing resume."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vision.dice.finder import Finder
from vision.training.dice.closeups import CLOSEUP, draw_closeup, draw_decoy
from vision.training.dice.mining import mine
from vision.training.dice.photos import Photo, cut_photos
from vision.training.dice.spreads import SPREAD, draw_spread
from vision.training.materials import Materials
from vision.training.props import Props
from vision.training.shards import save_shard

DICE_A_SHARD = 4000


def draw_shard(folder: Path, seed: int, number: int, materials: Materials, dice: int = DICE_A_SHARD) -> None:
    if (folder / f"closeups-{number:03}.npy").exists():
        return
    rng = np.random.default_rng([seed, number])
    props = Props(rng, materials)
    closeups, spreads = np.zeros((dice // 6, 9), CLOSEUP), np.zeros((dice // 6, 2), SPREAD)
    for records, scenes in zip(closeups, spreads, strict=True):
        for die, record in zip(props.new_set(), records[:3], strict=True):
            draw_closeup(rng, props, die, record)
        records[0]["leads"] = True
        for record in records[3:6]:
            draw_closeup(rng, props, props.new_die(), record, blurred=rng.random() < 0.05)
        draw_decoy(rng, props, records[6])
        for record in records[7:]:
            if rng.random() < 0.7:  # of old dice, which are far quicker to draw
                draw_closeup(rng, props, props.old_die(), record, stacked=True)
            else:
                draw_decoy(rng, props, record)
        for record in scenes:
            draw_spread(rng, props, record)
    save_shard(folder, f"{number:03}", spreads=spreads.ravel(), closeups=closeups.ravel())


def d4_shard(folder: Path, seed: int, number: int, materials: Materials, dice: int = DICE_A_SHARD) -> None:
    """A shard of clear d4, which are the slowest kind to learn."""
    if not (folder / f"closeups-d4-{number:03}.npy").exists():
        rng, closeups = np.random.default_rng([seed, number, 6]), np.zeros(dice, CLOSEUP)
        props = Props(rng, materials)
        for record in closeups:
            draw_closeup(rng, props, props.new_clear_d4(), record, sharp=True)
        save_shard(folder, f"d4-{number:03}", closeups=closeups)


def mine_shard(folder: Path, seed: int, number: int, materials: Materials, finder: Finder, decoys: int = 2000) -> None:
    """A shard of this finder's mistakes."""
    if not (folder / f"closeups-mined-{number:03}.npy").exists():
        rng = np.random.default_rng([seed, number, 1])
        spreads, closeups = mine(rng, Props(rng, materials), finder, decoys)
        save_shard(folder, f"mined-{number:03}", spreads=spreads, closeups=closeups)


def photo_shard(folder: Path, seed: int, photos: Sequence[Photo], models: Path) -> None:
    """The one shard of real dice. `models` say where the faces of each labelled die lie."""
    if photos and not (folder / "closeups-real.npy").exists():
        spreads, closeups = cut_photos(np.random.default_rng([seed, 0, 5]), photos, models)
        save_shard(folder, "real", spreads=spreads, closeups=closeups)
