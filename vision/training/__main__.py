"""`python -m vision.training`: draw the training set, train the networks, and export them."""

import shutil
from functools import partial
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from rich.progress import Progress, TaskID

from vision.dice.finder import Finder
from vision.network import SHIPPED_MODELS
from vision.training import presence
from vision.training.materials import Materials, find_materials
from vision.training.props import Props
from vision.training.shards import DICE_A_SHARD, bowl_shard, contact_shard, draw_shard, mine_shard

SHARDS = {"dice": 24, "contacts": 18, "bowls": 15}
BOWL_NETWORKS = ("sphere_finder", "outliner", "labeller")
SHARDS_A_MINED_ONE = 8


def _show(progress: Progress, task: TaskID, name: str, step: int, losses: dict[str, float]) -> None:
    progress.update(task, completed=step)
    progress.console.print(f"{name}, step {step}: " + ", ".join(f"{part} {loss:.3f}" for part, loss in losses.items()))


def _draw_dice(progress: Progress, folder: Path, seed: int, shards: int, materials: Materials) -> None:
    fonts, pictures = materials.text_fonts + materials.fancy_fonts, materials.floors + materials.cut_outs
    progress.console.print(
        f"Drawing with {len(fonts)} fonts and {len(pictures)} pictures; docs/develop/training.md names them."
    )
    for number in progress.track(range(shards), description="Drawing dice"):
        draw_shard(folder, seed, number, materials)
    for number in progress.track(range(shards // SHARDS_A_MINED_ONE), description="Collecting mistakes"):
        mine_shard(folder, seed, number, materials, Finder(SHIPPED_MODELS))


def _draw_contacts(progress: Progress, folder: Path, seed: int, shards: int) -> None:
    for number in progress.track(range(shards), description="Drawing spheres"):
        contact_shard(folder, seed, number)


def _fit_presence(progress: Progress, models: Path, seed: int, materials: Materials) -> None:
    """For the networks in `models`, and the shipped ones where it has none."""
    models.mkdir(parents=True, exist_ok=True)
    for name in ("finder.onnx", "aimer.onnx", "reader.onnx"):
        if not (models / name).exists():
            shutil.copy(SHIPPED_MODELS / name, models)
    rng, scenes = np.random.default_rng([seed, 0, 2]), progress.track(range(presence.SCENES), description="presence")
    presence.export(presence.fit(presence.collect(rng, Props(rng, materials), models, scenes)), models)
    progress.console.print(f"Wrote {models / 'presence.json'}; copy it to vision/models with the networks.")


def main(
    folder: Annotated[
        Path, typer.Option(help="For the drawn set, checkpoints and models. Run again to resume.")
    ] = Path("training-run"),
    only: Annotated[str | None, typer.Option(help="One stage: draw, or a model's name, such as finder.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    shards: Annotated[
        int | None, typer.Option(min=1, help=f"In place of the usual numbers. {DICE_A_SHARD} dice take 380 MB.")
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="For each network, in place of its usual number.")] = None,
    afresh: Annotated[bool, typer.Option("--afresh", help="Start from random weights, not the shipped ones.")] = False,
    fonts: Annotated[Path, typer.Option(help="The folder to look for fonts in.")] = Path("/usr/share/fonts"),
    pictures: Annotated[Path, typer.Option(help="Where Debian's packages keep their pictures.")] = Path("/usr/share"),
    half: Annotated[
        bool, typer.Option("--half", help="Compute in bfloat16: faster where the processor has it.")
    ] = False,
) -> None:
    try:
        from vision.training.tasks import COURSES
        from vision.training.train import export, train
    except ImportError as error:
        raise SystemExit(f"training needs {error.name}: run pip install '.[training]' in the checkout") from error
    if only not in (None, "draw", *COURSES, "presence"):
        raise SystemExit(f"there is no stage {only!r}: choose draw, {', '.join(COURSES)}, presence")
    cv2.setNumThreads(1)  # the pictures are too small to share out
    materials = find_materials(fonts, pictures)
    with Progress() as progress:
        if only not in ("guesser", "presence", *BOWL_NETWORKS):
            _draw_dice(progress, folder / "shards", seed, shards or SHARDS["dice"], materials)
        if only in (None, "draw", "guesser"):
            _draw_contacts(progress, folder / "shards", seed, shards or SHARDS["contacts"])
        if only in (None, "draw", *BOWL_NETWORKS):
            for number in progress.track(range(shards or SHARDS["bowls"]), description="Drawing bowls"):
                bowl_shard(folder / "shards", seed, number)
        for name in (name for name in COURSES if only in (None, name)):
            total = steps or COURSES[name].steps
            report = partial(_show, progress, progress.add_task(name, total=total), name)
            train(name, folder, seed, total, report, half=half, start_from=None if afresh else SHIPPED_MODELS)
            export(name, folder, folder / "models")
            progress.console.print(f"Wrote {folder / 'models' / name}.onnx; copy it to vision/models to use it.")
        if only in (None, "presence"):
            _fit_presence(progress, folder / "models", seed, materials)


if __name__ == "__main__":
    typer.run(main)
