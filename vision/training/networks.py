"""The layers that the networks share, and the paint guesser."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vision.spheres.paint.gaps import ASIDE_DEG, GUESSED_DEG


class _Spanning(nn.Conv2d):
    """A kernel as wide as its input. As a plain matrix product it trains several times faster on a processor."""

    def forward(self, rows: Tensor) -> Tensor:
        if not self.training:
            return super().forward(rows)
        flat, reach = rows.permute(0, 2, 3, 1).flatten(2), self.kernel_size[0]
        windows = torch.cat([flat[:, first : flat.shape[1] - reach + 1 + first] for first in range(reach)], dim=2)
        return functional.linear(windows, self.weight.permute(0, 2, 3, 1).flatten(1))[:, :, None].permute(0, 3, 1, 2)


def block(
    inputs: int,
    outputs: int,
    stride: int | tuple[int, int] = 1,
    kernel: int | tuple[int, int] = 3,
    padding: int | tuple[int, int] = 1,
) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def spanning_block(inputs: int, outputs: int, kernel: tuple[int, int]) -> nn.Sequential:
    return nn.Sequential(_Spanning(inputs, outputs, kernel, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def doubled(cells: Tensor) -> Tensor:
    return functional.interpolate(cells, scale_factor=2.0, mode="nearest")


class PaintGuesser(nn.Module):
    """From one side of the gap between two spheres: a score for each paint, at the contact and at points round it."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(block(10, 32, (1, 2), (1, 2), 0), block(32, 32, 2), block(32, 48), block(48, 48))
        self.coarse = nn.Sequential(block(48, 64, (2, 1)), block(64, 64, 2), spanning_block(64, 192, (4, 4)))
        self.mix = block(192, 192, kernel=1, padding=0)
        self.head = nn.Conv2d(192, 3 * len(GUESSED_DEG) * len(ASIDE_DEG), 1)

    def forward(self, gaps: Tensor) -> Tensor:
        scores: Tensor = self.head(self.mix(self.coarse(self.fine(gaps))))
        return scores.flatten(1)
