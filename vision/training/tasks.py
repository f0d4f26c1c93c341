"""What each network is taught from, and how its mistakes are weighed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from vision.pixels import Array
from vision.spheres.paint.gaps import AT_CONTACT
from vision.training import sphere_batches, sphere_networks
from vision.training.batches import Batch, guesser_batch
from vision.training.dice import losses
from vision.training.dice.batches import aimer_batch, finder_batch, reader_batch
from vision.training.dice.networks import Aimer, FaceReader, Finder
from vision.training.networks import PaintGuesser

Truth = dict[str, Tensor]
Losses = dict[str, Tensor]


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
    peak_rate: float = 3e-3
    settled_at: tuple[float, float] = (0.15, 0.6)  # the shares of the steps after which the first two layers are fixed


COURSES = {
    "finder": Course(Finder, "spreads", finder_batch, losses.finder, ("cells",), 6_000, 5e-4, (0, 0)),
    "aimer": Course(Aimer, "closeups", aimer_batch, losses.aimer, ("cells", "verdict"), 6_000, 1e-3, (0, 0)),
    "reader": Course(
        FaceReader, "closeups", reader_batch, losses.reader, ("scores", "features", "mirrored"), 7_000, 1e-3, (0, 0)
    ),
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
