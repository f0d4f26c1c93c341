"""What each network is taught from, and how its mistakes are weighed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from vision.dice.faces import NO_SHAPE
from vision.pixels import Array
from vision.scenes.dice.glyphs import NO_SYMBOL
from vision.spheres.paint.gaps import AT_CONTACT
from vision.training import sphere_batches, sphere_networks
from vision.training.batches import Batch, aimer_batch, finder_batch, guesser_batch, reader_batch
from vision.training.networks import Aimer, FaceReader, Finder, PaintGuesser

Truth = dict[str, Tensor]
Losses = dict[str, Tensor]


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / (weights.sum() + 1)


def _heat_loss(logits: Tensor, truth: Truth) -> Tensor:
    """Cells that are already right count for little, since nearly all of them are empty."""
    errors = functional.binary_cross_entropy_with_logits(logits, truth["heat"], reduction="none")
    focus = (torch.sigmoid(logits) - truth["heat"]) ** 2
    return (errors * focus * truth["counts"]).sum() / (truth["heat"].sum() + 10)


def _finder_losses(output: Tensor, truth: Truth) -> Losses:
    cells = output.float().flatten(2)
    errors, near = (cells[:, 1:] - truth["place"]).abs(), truth["heat"] * (truth["heat"] > 0.2)
    return {
        "heat": 3 * _heat_loss(cells[:, 0], truth),
        "way": 0.5 * _mean(errors[:, :2].sum(1), near),
        "size": 1.5 * _mean(errors[:, 2], near),
    }


def _aimer_losses(output: tuple[Tensor, Tensor], truth: Truth) -> Losses:
    cells, verdict = output[0].float().flatten(2), output[1].float()
    shape, faults, extent = verdict.split([NO_SHAPE + 1, 2, 7], dim=1)
    is_die = (truth["shape"] != NO_SHAPE).float()
    near = truth["heat"] * (truth["heat"] > 0.2) * (1.2 - truth["lean"].square().sum(1))  # a top face rarely leans far
    fault_errors = functional.binary_cross_entropy_with_logits(faults, truth["faults"], reduction="none")
    return {
        "heat": 3 * _heat_loss(cells[:, 0], truth),
        "way": _mean((cells[:, 1:3] - truth["way"]).abs().sum(1), near),
        "lean": 5 * _mean((cells[:, 3:] - truth["lean"]).abs().sum(1), near),
        "shape": functional.cross_entropy(shape, truth["shape"]),
        "faults": 2.5 * _mean(fault_errors.sum(1), is_die),
        "extent": 2 * _mean((extent / 4 - truth["extent"]).abs().sum(1), is_die),
    }


def _reader_losses(output: tuple[Tensor, Tensor], truth: Truth) -> Losses:
    symbols = functional.cross_entropy(output[1].float(), truth["symbol"], ignore_index=NO_SYMBOL, reduction="none")
    return {"face": functional.cross_entropy(output[0].float(), truth["face"]), "symbol": 0.5 * symbols.mean()}


def _guesser_losses(output: Tensor, truth: Truth) -> Losses:
    errors = functional.cross_entropy(output.float().view_as(truth["paints"]), truth["paints"], reduction="none")
    return {"contact": errors[:, AT_CONTACT].mean(), "around": 3 * errors.mean()}


@dataclass(frozen=True)
class Course:
    network: Callable[[], nn.Module]
    shards: str
    batch: Callable[[Generator, list[Array]], Batch]
    losses: Callable[[Any, Truth], Losses]
    outputs: tuple[str, ...]
    steps: int


COURSES = {
    "finder": Course(Finder, "spreads", finder_batch, _finder_losses, ("cells",), 16_000),
    "aimer": Course(Aimer, "closeups", aimer_batch, _aimer_losses, ("cells", "verdict"), 19_000),
    "reader": Course(FaceReader, "closeups", reader_batch, _reader_losses, ("scores", "features"), 28_000),
    "guesser": Course(PaintGuesser, "contacts", guesser_batch, _guesser_losses, ("scores",), 14_500),
    "sphere_finder": Course(
        sphere_networks.SphereFinder,
        "views",
        sphere_batches.sphere_finder_batch,
        sphere_networks.sphere_finder_losses,
        ("cells",),
        5_500,
    ),
    "outliner": Course(
        sphere_networks.Outliner,
        "portraits",
        sphere_batches.outliner_batch,
        sphere_networks.outliner_losses,
        ("outline",),
        5_000,
    ),
    "labeller": Course(
        sphere_networks.Labeller,
        "portraits",
        sphere_batches.labeller_batch,
        sphere_networks.labeller_losses,
        ("scores", "facts"),
        10_750,
    ),
}
