"""`python -m vision.training`: draw the training set, train the three networks, and export them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import cv2
import typer
from rich.progress import Progress, TaskID

from vision.training.shards import DICE_A_SHARD, draw_shard, find_fonts

SHARDS = 44


def _show(progress: Progress, task: TaskID, name: str, step: int, losses: dict[str, float]) -> None:
    progress.update(task, completed=step)
    progress.console.print(f"{name}, step {step}: " + ", ".join(f"{part} {loss:.3f}" for part, loss in losses.items()))


def main(
    folder: Annotated[Path, typer.Option(help="Holds the drawn set and the checkpoints. Run again to resume.")] = Path(
        "training-run"
    ),
    models: Annotated[Path | None, typer.Option(help="Where the ONNX files go; FOLDER/models if not given.")] = None,
    only: Annotated[str | None, typer.Option(help="One stage: draw, finder, aimer or reader.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    shards: Annotated[int, typer.Option(min=1, help=f"Each holds {DICE_A_SHARD} dice and takes 270 MB.")] = SHARDS,
    steps: Annotated[int | None, typer.Option(min=1, help="For each network, in place of its usual number.")] = None,
    fonts: Annotated[Path, typer.Option(help="The folder to look for fonts in.")] = Path("/usr/share/fonts"),
    half: Annotated[bool, typer.Option(help="Compute in bfloat16: faster where the processor has it.")] = False,
) -> None:
    try:
        from vision.training.courses import COURSES
        from vision.training.train import export, train
    except ImportError as error:
        raise SystemExit(f"training needs {error.name}: run pip install '.[training]' in the checkout") from error
    if only not in (None, "draw", *COURSES):
        raise SystemExit(f"there is no stage {only!r}: choose draw, {', '.join(COURSES)}")
    cv2.setNumThreads(1)  # the pictures are too small to share out
    with Progress() as progress:
        typefaces = find_fonts(fonts)
        progress.console.print(f"Numerals come from {len(typefaces)} fonts in {fonts} and from drawn strokes.")
        for number in progress.track(range(shards), description="Drawing"):
            draw_shard(folder / "shards", seed, number, typefaces)
        for name in (name for name in COURSES if only in (None, name)):
            total = steps or COURSES[name].steps
            report: Callable[[int, dict[str, float]], None] = partial(
                _show, progress, progress.add_task(name, total=total), name
            )
            train(name, folder, seed, total, report, half=half)
            export(name, folder, models or folder / "models")


if __name__ == "__main__":
    typer.run(main)
