"""The dice reader's three networks."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vision.dice.crops import ANGLES, RADII
from vision.dice.faces import FEATURES, NO_FACE, NO_SHAPE, PIPS, SHAPE_FACES, SHAPES
from vision.training.networks import block, doubled, spanning_block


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
    """From a polar crop: a score for each face, the features by which it is known again, and whether it is mirrored."""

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
        self.wheel = spanning_block(128, 192, (7, 1))
        self.mix = block(192, 192, kernel=1, padding=0)
        self.register_buffer("sharing", _sharing())
        self.head = nn.Linear(192, self.sharing.shape[1])
        self.look = nn.Linear(192, FEATURES)
        self.hand, self.mirror = nn.Linear(192, 48), nn.Linear(48, 1)
        self.folded: nn.Linear | None = None

    def fold(self) -> None:
        """Multiply the shared scores out, before export."""
        self.folded = nn.Linear(self.head.in_features, len(self.sharing))
        self.folded.load_state_dict({name: self.sharing @ part for name, part in self.head.state_dict().items()})

    def unfold(self, weight: Tensor, bias: Tensor) -> None:
        parting = torch.linalg.pinv(self.sharing)
        self.head.load_state_dict({"weight": parting @ weight, "bias": parting @ bias})

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        rows = self.shrink(self.fine(crops))
        rows = rows + self.middle(_wrapped(rows))
        rows = self.narrow(_wrapped(rows))
        rows = self.spoke(_wrapped(rows + self.inner(_wrapped(rows))))
        rows = self.wheel(_wrapped(rows + self.sector(_wrapped(rows, 2)), 3))
        rows = rows + self.mix(rows)
        whole = (ANGLES // 4, 1)
        pooled = (functional.max_pool2d(rows, whole) + functional.avg_pool2d(rows, whole)).flatten(1)
        if self.folded is not None:
            scores = self.folded(pooled)
        else:
            scores = functional.linear(pooled, self.sharing @ self.head.weight, self.sharing @ self.head.bias)
        return scores, self.look(pooled), self.mirror(functional.relu(self.hand(pooled)))
