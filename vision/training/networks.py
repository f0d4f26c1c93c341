"""The networks. They use only layers that cv2.dnn runs quickly on both OpenCV 4 and 5."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vision.dice.crops import ANGLES, RADII
from vision.dice.faces import FEATURES, NO_FACE, NO_SHAPE, PIPS, SHAPE_FACES, SHAPES
from vision.scenes.dice.glyphs import SYMBOLS
from vision.spheres.paint.gaps import ASIDE_DEG, GUESSED_DEG


class _Spanning(nn.Conv2d):
    """A kernel as wide as its input. As a plain matrix product it trains several times faster on a processor."""

    def forward(self, rows: Tensor) -> Tensor:
        if not self.training:
            return super().forward(rows)
        windows = rows.permute(0, 2, 3, 1).flatten(2).unfold(1, self.kernel_size[0], 1).transpose(2, 3).flatten(2)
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


class Finder(nn.Module):
    """For each 8-pixel cell: whether a die's middle is near, the way to it, and the die's size."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(block(3, 16, 2, 4), block(16, 32, 2), block(32, 48, 2), block(48, 48))
        self.shrink = block(48, 64, 2)
        self.coarse = nn.Sequential(block(64, 64), block(64, 64))
        self.widen = block(64, 48, kernel=1, padding=0)
        self.merge = block(48, 32)
        self.head = nn.Conv2d(32, 4, 1)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 0]))

    def forward(self, pictures: Tensor) -> Tensor:
        fine = self.fine(pictures)
        coarse = self.shrink(fine)
        cells: Tensor = self.head(self.merge(fine + doubled(self.widen(coarse + self.coarse(coarse)))))
        return cells


class Aimer(nn.Module):
    """For each 4-pixel cell: whether a face's middle is there, the way to it, and that face's lean.

    For the whole crop: the die's shape or none, whether it is stacked or blurred, its circle and its box.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(block(3, 32, 2, 4), block(32, 48, 2), block(48, 48))
        self.middle = nn.Sequential(block(48, 96, 2), block(96, 96))
        self.whole = nn.Sequential(block(96, 96, 2), spanning_block(96, 192, (3, 3)))
        self.verdict = nn.Conv2d(192, NO_SHAPE + 1 + 2 + 3 + 4, 1)
        self.unfold = nn.Conv2d(192, 24 * 6 * 6, 1)
        self.mix = block(96 + 24, 64, kernel=1, padding=0)
        self.widen = block(64, 48)
        self.merge = block(48, 48)
        self.head = nn.Conv2d(48, 5, 1)
        self.head.bias = nn.Parameter(torch.tensor([-3.0, 0, 0, 0, 0]))

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.fine(crops)
        middle = self.middle(fine)
        whole = self.whole(middle)
        mixed = self.mix(torch.cat([middle, self.unfold(whole).reshape(-1, 24, 6, 6)], dim=1))
        return self.head(self.merge(fine + doubled(self.widen(mixed)))), self.verdict(whole).flatten(1)


def _wrapped(rows: Tensor, overlap: int = 1) -> Tensor:
    return torch.cat([rows[:, :, -overlap:], rows, rows[:, :, :overlap]], dim=2)


def _sharing() -> Tensor:
    """Each face's score is its own plus its shape's and its numeral's, so that a 7 on any die teaches them all."""
    scripts = {PIPS: "pips", "dF": "signs"}
    marks = sorted({(scripts.get(shape, "numerals"), value) for shape, value in SHAPE_FACES})
    shared = torch.zeros(NO_FACE + 1, len(SHAPES) + len(marks))
    for face, (shape, value) in enumerate(SHAPE_FACES):
        mark = marks.index((scripts.get(shape, "numerals"), value))
        shared[face, SHAPES.index(shape)] = shared[face, len(SHAPES) + mark] = 1
    return torch.cat([torch.eye(NO_FACE + 1) * 0.5, shared], dim=1)


class FaceReader(nn.Module):
    """From a polar crop: a score for each face, and the features behind it, which teaching keeps."""

    sharing: Tensor

    def __init__(self) -> None:
        super().__init__()
        across = (0, 1)  # the rows wrap round instead of being padded
        self.fine = nn.Sequential(block(3, 32, 2, 5, (0, 2)), block(32, 32, padding=across))
        self.shrink = block(32, 64, 2, padding=across)
        self.middle = block(64, 64, padding=across)
        self.narrow = block(64, 96, (1, 2), padding=across)
        self.inner = block(96, 96, padding=across)
        self.spoke = spanning_block(96, 128, (3, RADII // 8))
        self.sector = spanning_block(128, 128, (5, 1))
        self.wheel = spanning_block(128, FEATURES, (7, 1))
        self.mix = block(FEATURES, FEATURES, kernel=1, padding=0)
        self.register_buffer("sharing", _sharing())
        self.head = nn.Linear(FEATURES, self.sharing.shape[1])
        # Never exported. Having to name each symbol keeps their features apart, so that users can teach them.
        self.symbols = nn.Linear(FEATURES, len(SYMBOLS))
        self.folded: nn.Linear | None = None

    def fold(self) -> None:
        """Multiply the shared scores out before export, since OpenCV 4 cannot load a product of two constants."""
        self.folded = nn.Linear(FEATURES, len(self.sharing))
        self.folded.load_state_dict({name: self.sharing @ part for name, part in self.head.state_dict().items()})

    def unfold(self, weight: Tensor, bias: Tensor) -> None:
        parting = torch.linalg.pinv(self.sharing)
        self.head.load_state_dict({"weight": parting @ weight, "bias": parting @ bias})

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """The scores and the features; before `fold`, the scores and those of the symbols."""
        rows = self.shrink(self.fine(crops))
        rows = rows + self.middle(_wrapped(rows))
        rows = self.narrow(_wrapped(rows))
        rows = self.spoke(_wrapped(rows + self.inner(_wrapped(rows))))
        rows = self.wheel(_wrapped(rows + self.sector(_wrapped(rows, 2)), 3))
        rows = rows + self.mix(rows)
        whole = (ANGLES // 4, 1)
        features = (functional.max_pool2d(rows, whole) + functional.avg_pool2d(rows, whole)).flatten(1)
        if self.folded is not None:
            return self.folded(features), features
        scores = functional.linear(features, self.sharing @ self.head.weight, self.sharing @ self.head.bias)
        return scores, self.symbols(features)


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
