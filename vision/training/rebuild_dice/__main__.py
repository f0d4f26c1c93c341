"""`python -m vision.training.rebuild_dice`: the recipe of the dice reader's models. Run it again to resume."""

import hashlib
import shutil
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import cv2
import typer

from vision.dice.finder import Finder
from vision.network import SHIPPED_MODELS
from vision.training import manifest
from vision.training.dice import presence
from vision.training.dice.photos import Photo, find_photos
from vision.training.dice.scores import score
from vision.training.dice.shards import DICE_A_SHARD, d4_shard, draw_shard, mine_shard, photo_shard
from vision.training.materials import find_materials
from vision.training.tasks import COURSES
from vision.training.train import export, export_start, train
from vision.training.warm_start import blend

KEPT_SHARES = {"reader": 0.5, "aimer": 0.15, "finder": 0.3}  # of the way that training takes each network
NETWORKS = tuple(KEPT_SHARES)
SHARDS = 10


def _report(name: str, step: int, losses: dict[str, float]) -> None:
    print(f"{name}, step {step}:", ", ".join(f"{part} {loss:.3f}" for part, loss in losses.items()), flush=True)


def _sources(photos: list[Photo]) -> dict[str, Any]:
    sources = {}
    for folder in sorted({photo.path.parent for photo in photos}):
        own = [photo for photo in photos if photo.path.parent == folder]
        origins = [photo.labels["origin"] for photo in own if "origin" in photo.labels]
        sources[folder.name] = {
            "from": sorted({f"{origin['repo']} at {origin['commit']}" for origin in origins}),
            "labels_sha256": hashlib.sha256((folder / "labels.jsonl").read_bytes()).hexdigest(),
            "trained_on": sum(not photo.kept_out for photo in own),
            "kept_out": sum(photo.kept_out for photo in own),
        }
    return sources


def main(
    photos: Annotated[Path, typer.Option(exists=True, help="Real photographs: folders, each with a labels.jsonl.")],
    start: Annotated[Path, typer.Option(exists=True, help="The models to go on from.")] = SHIPPED_MODELS,
    folder: Annotated[Path, typer.Option(help="For the drawn set, checkpoints and models.")] = Path("training-run"),
    share: Annotated[Path, typer.Option(help="Where Debian's fonts and pictures lie.")] = Path("/usr/share"),
    seed: Annotated[int, typer.Option(min=0)] = 1,
    shards: Annotated[int, typer.Option(min=1, help=f"Of {DICE_A_SHARD} dice and 330 MB each.")] = SHARDS,
    length: Annotated[float, typer.Option(min=0.001, help="Times the usual steps.")] = 1,
    half: Annotated[bool, typer.Option("--half", help="Compute in bfloat16, where the processor has it.")] = False,
    fit_presence: Annotated[bool, typer.Option("--fit-presence", help="For networks that changed much.")] = False,
) -> None:
    cv2.setNumThreads(1)  # the pictures are too small to share out
    materials, real = find_materials(share / "fonts", share), find_photos(photos)
    if not real:
        raise SystemExit(f"no folder in {photos} has a labels.jsonl; docs/develop/training.md gives the format")
    data, first, models = folder / "shards", folder / "start", folder / "models"
    for number in range(shards):
        print(f"Drawing shard {number + 1} of {shards}", flush=True)
        draw_shard(data, seed, number, materials)
    d4_shard(data, seed, 0, materials)
    for name in NETWORKS:
        if not (first / f"{name}.onnx").exists():
            export_start(name, folder, seed, start, first)
    photo_shard(data, seed, [photo for photo in real if not photo.kept_out], first)
    mine_shard(data, seed, 0, materials, Finder(first))
    steps = {name: round(length * COURSES[name].steps) for name in NETWORKS}
    for name in NETWORKS:
        train(name, folder, seed, steps[name], partial(_report, name), half=half, start_from=start)
        export(name, folder, models)
        blend(models / f"{name}.onnx", first / f"{name}.onnx", start / f"{name}.onnx", KEPT_SHARES[name])
    if fit_presence:
        presence.write(seed, materials, models)
    else:
        shutil.copy(start / "presence.json", models)
    files = [f"{name}.onnx" for name in NETWORKS]
    facts = {
        "started_from_sha256": manifest.hashes(start, files),
        "earlier_round": manifest.entry(start, "dice"),
        "seed": seed,
        "drawn_dice": shards * DICE_A_SHARD,
        "drawn_clear_d4": DICE_A_SHARD,
        "materials": {kind: len(paths) for kind, paths in vars(materials).items() if isinstance(paths, tuple)},
        "photos": _sources(real),
        "steps": steps,
        "bfloat16": half,
        "kept_shares": KEPT_SHARES,
        "presence_scenes": presence.SCENES if fit_presence else "as at the start",
        "scores_on_photos_kept_out": score([photo for photo in real if photo.kept_out], models),
    }
    manifest.record(models, "dice", [*files, "presence.json"], facts)
    print(f"Wrote {models}; copy its files to vision/models to use them.")


if __name__ == "__main__":
    typer.run(main)
