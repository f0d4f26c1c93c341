"""`python -m vision.training`: draw the bowl's training set, train its networks, and export them."""

from functools import partial
from pathlib import Path
from typing import Annotated

import cv2
import typer
from rich.progress import Progress, TaskID

from vision.network import SHIPPED_MODELS
from vision.training.shards import bowl_shard, contact_shard

SHARDS = {"contacts": 18, "bowls": 15}
BOWL_NETWORKS = ("sphere_finder", "outliner", "labeller")
NETWORKS = ("guesser", *BOWL_NETWORKS)


def _show(progress: Progress, task: TaskID, name: str, step: int, losses: dict[str, float]) -> None:
    progress.update(task, completed=step)
    progress.console.print(f"{name}, step {step}: " + ", ".join(f"{part} {loss:.3f}" for part, loss in losses.items()))


def _draw_contacts(progress: Progress, folder: Path, seed: int, shards: int) -> None:
    for number in progress.track(range(shards), description="Drawing spheres"):
        contact_shard(folder, seed, number)


def main(
    folder: Annotated[
        Path, typer.Option(help="For the drawn set, checkpoints and models. Run again to resume.")
    ] = Path("training-run"),
    only: Annotated[str | None, typer.Option(help="One stage: draw, or a model's name, such as guesser.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    shards: Annotated[int | None, typer.Option(min=1, help="In place of the usual numbers.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="For each network, in place of its usual number.")] = None,
    afresh: Annotated[bool, typer.Option("--afresh", help="Start from random weights, not the shipped ones.")] = False,
    half: Annotated[
        bool, typer.Option("--half", help="Compute in bfloat16: faster where the processor has it.")
    ] = False,
) -> None:
    try:
        from vision.training.tasks import COURSES
        from vision.training.train import export, train
    except ImportError as error:
        raise SystemExit(f"training needs {error.name}: run pip install '.[training]' in the checkout") from error
    if only not in (None, "draw", *NETWORKS):
        raise SystemExit(f"there is no stage {only!r}: choose draw, {', '.join(NETWORKS)}")
    cv2.setNumThreads(1)  # the pictures are too small to share out
    with Progress() as progress:
        if only in (None, "draw", "guesser"):
            _draw_contacts(progress, folder / "shards", seed, shards or SHARDS["contacts"])
        if only in (None, "draw", *BOWL_NETWORKS):
            for number in progress.track(range(shards or SHARDS["bowls"]), description="Drawing bowls"):
                bowl_shard(folder / "shards", seed, number)
        for name in (name for name in NETWORKS if only in (None, name)):
            total = steps or COURSES[name].steps
            report = partial(_show, progress, progress.add_task(name, total=total), name)
            train(name, folder, seed, total, report, half=half, start_from=None if afresh else SHIPPED_MODELS)
            export(name, folder, folder / "models")
            progress.console.print(f"Wrote {folder / 'models' / name}.onnx; copy it to vision/models to use it.")


if __name__ == "__main__":
    typer.run(main)
