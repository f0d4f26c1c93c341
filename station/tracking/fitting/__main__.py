"""`python -m station.tracking.fitting`: draw films of random play, and fit the watcher's two models to them."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import cv2
import typer
from rich.progress import track

from station.tracking.fitting import network
from station.tracking.fitting.examples import examples
from vision.network import SHIPPED_MODELS
from vision.training import cover
from vision.training.manifest import hashes, record


class Model(StrEnum):
    COVER = "cover"
    IDENTITY = "identity"


def main(
    folder: Annotated[Path, typer.Option(help="For the drawn pictures, and the models.")] = Path("training-run"),
    only: Annotated[Model | None, typer.Option(help="One of the two models.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    plays: Annotated[int, typer.Option(min=1, help="From which the cover network's pictures are drawn.")] = 900,
    steps: Annotated[int, typer.Option(min=20, help="Of the cover network's training.")] = 5000,
    afresh: Annotated[bool, typer.Option("--afresh", help="Start it from random weights, not the shipped.")] = False,
    films: Annotated[int, typer.Option(min=1, help="For the identity model.")] = 1400,
    epochs: Annotated[int, typer.Option(min=1, help="Of the identity model's fitting.")] = 25,
) -> None:
    cv2.setNumThreads(1)
    models = folder / "models"
    models.mkdir(parents=True, exist_ok=True)
    if only is not Model.IDENTITY:
        start = None if afresh else SHIPPED_MODELS / "cover.onnx"
        began = start and hashes(SHIPPED_MODELS, [start.name])
        facts = {"started_from_sha256": began, "seed": seed, "plays": plays, "steps": steps}
        cover.export(cover.train(cover.drawn_examples(folder, seed, plays), seed, steps, start), models / "cover.onnx")
        record(models, "cover", ["cover.onnx"], facts)
    if only is not Model.COVER:
        found = [each for number in track(range(films), "Watching") for each in examples(seed, number)]
        network.export(network.fit(found, seed, epochs), found[0][0].shape[2], models / "identity.onnx")
        record(models, "identity", ["identity.onnx"], {"seed": seed, "films": films, "epochs": epochs})
    typer.echo(f"Wrote {models}. To use a model, copy it and its entry in the manifest to vision/models.")


if __name__ == "__main__":
    typer.run(main)
