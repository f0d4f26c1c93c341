"""The networks that find spheres, trace their outlines and label their paint, and how their mistakes are weighed."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vision.spheres.crops import OUTLINE_UNIT
from vision.training.networks import block, doubled, spanning_block

Tensors = dict[str, Tensor]


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / (weights.sum() + 1)


def _laplace(error: Tensor, log_spread: Tensor) -> Tensor:
    """The loss that teaches a network its own error. Weighing it by the spread keeps the hard cases in play."""
    return (error.abs() * (-log_spread).exp() + log_spread) * (0.5 * log_spread.detach()).exp()


class SphereFinder(nn.Module):
    """For each cell: whether a sphere's middle is near, or another thing's; the way to it; and its radius."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(block(3, 16, 2, 4), block(16, 32, 2), block(32, 48, 2), block(48, 48))
        self.coarse = nn.Sequential(block(48, 64, 2), block(64, 64), block(64, 48, kernel=1, padding=0))
        self.merge = block(48, 48)
        self.head = nn.Conv2d(48, 5, 1)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, -4.0, 0, 0, 0]))

    def forward(self, pictures: Tensor) -> Tensor:
        fine = self.fine(pictures)
        cells: Tensor = self.head(self.merge(fine + doubled(self.coarse(fine))))
        return cells


def sphere_finder_losses(output: Tensor, truth: Tensors) -> Tensors:
    logits, place = output.float().split([2, 3], dim=1)
    errors = functional.binary_cross_entropy_with_logits(logits, truth["heat"], reduction="none")
    errors = errors * (torch.sigmoid(logits) - truth["heat"]) ** 2  # nearly all cells are empty, and already right
    near = (truth["heat"] * (truth["heat"] > 0.25)).amax(dim=1)
    misses = (place - truth["place"]).abs()
    return {
        "spheres": 4 * errors[:, 0].sum() / (truth["heat"][:, 0].sum() + 10),
        "things": 1.5 * errors[:, 1].sum() / (truth["heat"][:, 1].sum() + 10),
        "way": _mean(misses[:, :2].sum(1), near),
        "size": 2 * _mean(misses[:, 2], near),
    }


class Outliner(nn.Module):
    """For every second ray of a strip round a sphere: how far out the outline lies, and the logarithm of the error."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(block(3, 16, (2, 1), (4, 3)), block(16, 32, (1, 2)), block(32, 32, (1, 2)))
        self.across = spanning_block(32, 96, (1, 8))
        self.along = nn.Sequential(block(96, 64, 1, (5, 1), (2, 0)), block(64, 64, 1, (5, 1), (2, 0)))
        self.near = block(96, 64, kernel=1, padding=0)
        self.head = nn.Conv2d(64, 2, 1)

    def forward(self, strips: Tensor) -> Tensor:
        rays = self.across(self.fine(strips))
        outline: Tensor = self.head(self.along(rays) + self.near(rays))
        return outline


def outliner_losses(output: Tensor, truth: Tensors) -> Tensors:
    offset, log_spread = output.float()[..., 0].unbind(1)
    error = offset - truth["offset"] / OUTLINE_UNIT
    return {"outline": _laplace(error, log_spread).mean(), "radii": OUTLINE_UNIT * error.detach().abs().mean()}


class Labeller(nn.Module):
    """From a sphere's face: each paint's score at every cell, four cells to a place; and facts about the whole.

    Those are the base colour, the logarithm of that colour's error, a score for being a sphere at all, and one for
    being of clear glass.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(block(4, 24, 2, 4), block(24, 32, 2))
        self.middle = nn.Sequential(block(32, 48, 2), block(48, 48))
        self.coarse = nn.Sequential(block(48, 64, 2), block(64, 96))
        self.whole = block(96, 96, kernel=1, padding=0)
        self.to_middle = block(96, 48, kernel=1, padding=0)
        self.to_quarter = block(48, 32)
        self.to_half = block(32, 24)
        self.merge = block(24, 16)
        self.head = nn.Conv2d(16, 12, 1)
        self.facts = nn.Conv2d(96, 5, 1)
        self.clear = nn.Conv2d(96, 1, 1)
        self.clear.bias = nn.Parameter(torch.tensor([-2.0]))

    def forward(self, faces: Tensor) -> tuple[Tensor, Tensor]:
        half = self.fine[0](faces)
        quarter = self.fine[1](half)
        middle = self.middle(quarter)
        coarse = self.coarse(middle)
        whole = self.whole(functional.max_pool2d(coarse, 6) + functional.avg_pool2d(coarse, 6))
        middle = middle + doubled(self.to_middle(coarse + whole))
        half = half + doubled(self.to_half(quarter + doubled(self.to_quarter(middle))))
        return self.head(self.merge(half)), torch.cat([self.facts(whole), self.clear(whole)], 1).flatten(1)


def labeller_losses(output: tuple[Tensor, Tensor], truth: Tensors) -> Tensors:
    scores, facts = output[0].float().contiguous(), output[1].float()
    errors = -(scores.unflatten(1, (3, 4)).log_softmax(1) * truth["paints"]).sum()
    base = _laplace(4 * (facts[:, :3] / 4 + 0.5 - truth["base"]), facts[:, 3:4]).mean(1)
    return {
        "paints": 4 * errors / (truth["paints"].sum() + 1),
        "base": 0.25 * _mean(base, truth["is_sphere"]),
        "sphere": 0.2 * functional.binary_cross_entropy_with_logits(facts[:, 4], truth["is_sphere"]),
        "clear": 0.4 * functional.binary_cross_entropy_with_logits(facts[:, 5], truth["is_clear"]),
    }
