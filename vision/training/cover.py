"""The cover network, and its training on pictures of random play."""

import warnings
from pathlib import Path

import numpy as np
import torch
from rich.progress import track
from torch import Tensor, nn
from torch.nn import functional

from vision.pixels import Array
from vision.training.cover_pictures import examples, lit
from vision.training.warm_start import adopt

BATCH = 16
WEIGHTS = (1.0, 3.0)  # of cover and of rolling dice, which fill few pixels
MISS_WEIGHT = 1.6  # a thin finger that is missed does more harm than a fringe


def _layer(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class CoverNetwork(nn.Module):
    """A small U-Net. It gives the log odds of cover and of rolling, at half the size of its input."""

    def __init__(self) -> None:
        super().__init__()
        deepest = nn.Sequential(_layer(32, 32, 2), _layer(32, 32), _layer(32, 32))
        middle = nn.Sequential(_layer(16, 32, 2), _layer(32, 32))
        self.down = nn.ModuleList(
            [_layer(16, 16, 2), nn.Sequential(_layer(16, 16, 2), _layer(16, 16)), middle, deepest]
        )
        self.up = nn.ModuleList([_layer(32, 16), _layer(16, 16), _layer(16, 16, size=1)])
        self.odds = nn.Conv2d(16, 2, 1)

    def forward(self, planes: Tensor) -> Tensor:
        changes = planes[:, 3:]
        recoloured = (changes[:, :1] - changes[:, 2:3]).abs() + (changes[:, 1:2] - changes[:, 2:3]).abs()
        levels = [torch.cat([planes, changes.abs(), 2 * recoloured], 1)]
        for layer in self.down:
            levels.append(layer(levels[-1]))
        merged = levels.pop()
        for layer in self.up:
            merged = layer(levels.pop() + functional.interpolate(merged, scale_factor=2.0, mode="bilinear"))
        return self.odds(merged)


def drawn_examples(folder: Path, seed: int, plays: int) -> Array:
    """They are kept in the folder, for the next run."""
    path = folder / f"cover-{seed}-{plays}.npy"
    if not path.exists():
        rngs = (np.random.default_rng([seed, number]) for number in track(range(plays), "Drawing"))
        np.save(path, [example for rng in rngs for example in examples(rng)])
    return np.asarray(np.load(path, mmap_mode="r"))


def train(drawn: Array, seed: int, steps: int, start: Path | None) -> CoverNetwork:
    """From the weights of the model `start`, or with none from random ones."""
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), CoverNetwork()
    network.to(memory_format=torch.channels_last)

    def batch(size: int) -> list[Tensor]:
        chosen = [lit(rng, drawn[index]) for index in rng.integers(len(drawn), size=size)]
        return [torch.from_numpy(np.array(part)).permute(0, 3, 1, 2) for part in zip(*chosen, strict=True)]

    if start:
        adopt(network, start, batch(8 * BATCH)[0])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3 if start else 8e-3, steps, pct_start=0.1)
    weights, for_a_miss = torch.tensor(WEIGHTS)[:, None, None], torch.tensor(MISS_WEIGHT)
    for _ in track(range(steps), "Training"):
        planes, masks = batch(BATCH)
        loss = functional.binary_cross_entropy_with_logits(network(planes), masks, weights, pos_weight=for_a_miss)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    network.eval()
    return network


def export(network: CoverNetwork, path: Path) -> None:
    with warnings.catch_warnings(action="ignore"):  # the older exporter needs no further package
        torch.onnx.export(
            network,
            (torch.zeros(1, 9, 96, 160),),
            path,
            input_names=["input"],
            output_names=["odds"],
            dynamic_axes={"input": {0: "batch", 2: "rows", 3: "columns"}},
            opset_version=13,
            dynamo=False,
        )
