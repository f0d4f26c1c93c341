"""The model: a few layers over the table of signs, in which each cell hears from its row, its column and the whole.

So a die's account can depend on whether others rolled, and on whether another die has a better claim to an old one.
"""

import math
import warnings
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from station.tracking.fitting.examples import Example
from station.tracking.identity import NEW_ACCOUNTS, SET_DOWN, THROWN
from station.tracking.signs import FACE_SIGNS

WIDTH = 48
MEMBERS = 3  # fitted apart and averaged, so that the model is unsure of what its films have not shown it
BATCH = 48
SIGN_NOISE = 0.06
MORE_SET_DOWN = 2.5  # times as many dice are set down in the films as in play, so that there are enough to learn from
CHANCE_FACES = 0.4  # times their true rate, on top of those in the films


class Mixing(nn.Module):
    """What each cell makes of itself, its row, its column, the strongest row and the usual one."""

    def __init__(self) -> None:
        super().__init__()
        self.sources = nn.ModuleList([nn.Linear(WIDTH, WIDTH) for _ in range(5)])

    def forward(self, cells: Tensor, real: Tensor) -> Tensor:
        row, column = cells.amax(2, keepdim=True), cells.amax(1, keepdim=True)
        usual = row.sum(1, keepdim=True) / real[:, :, :1].sum(1, keepdim=True)
        heard = row.amax(1, keepdim=True), usual, row, column, cells
        return reduce(torch.add, (source(part) for source, part in zip(self.sources, heard, strict=True))) / 2


class Member(nn.Module):
    def __init__(self, signs: int) -> None:
        super().__init__()
        self.first = nn.Linear(signs, WIDTH)
        self.mixing = nn.ModuleList([Mixing() for _ in range(2)])
        self.odds = nn.Linear(WIDTH, NEW_ACCOUNTS + 1)

    def forward(self, table: Tensor, real: Tensor) -> Tensor:
        """From batch x dice x columns x signs to each die's log odds. `real` is 0 in the cells that pad a batch."""
        cells = functional.relu(self.first(table)) * real
        for layer in self.mixing:
            cells = functional.relu(cells + layer(cells, real)) * real
        odds = self.odds(cells) - 30 * (1 - real)
        return torch.cat([odds[:, :, 0, :NEW_ACCOUNTS], odds[:, :, 1:, NEW_ACCOUNTS]], 2)


class Ensemble(nn.Module):
    def __init__(self, members: Sequence[Member]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, planes: Tensor) -> Tensor:
        table = planes.permute(0, 2, 3, 1)
        return (
            torch.stack([member(table, torch.ones_like(table[..., :1])) for member in self.members]).mean(0).softmax(2)
        )


def fit(examples: Sequence[Example], seed: int, epochs: int) -> Ensemble:
    torch.manual_seed(seed)
    return Ensemble([_fit_one(_batches(examples, np.random.default_rng([seed, n])), epochs) for n in range(MEMBERS)])


def export(model: Ensemble, signs: int, path: Path) -> None:
    with warnings.catch_warnings(action="ignore"):  # the older exporter needs no further package
        torch.onnx.export(
            model.eval(),
            (torch.zeros(1, signs, 2, 3),),
            path,
            input_names=["input"],
            output_names=["chances"],
            dynamic_axes={"input": {2: "dice", 3: "columns"}},
            opset_version=13,
            dynamo=False,
        )


def _batches(examples: Sequence[Example], rng: np.random.Generator) -> list[tuple[Tensor, Tensor, Tensor]]:
    """Tables of like shape go together, so that there is little padding."""
    shapes = defaultdict(list)
    for index in rng.permutation(len(examples)):
        shapes[tuple((side // 3).bit_length() for side in examples[index][0].shape[:2])].append(examples[index])
    batches = []
    for group in (alike[start : start + BATCH] for alike in shapes.values() for start in range(0, len(alike), BATCH)):
        shape = np.max([signs.shape for signs, _ in group], axis=0)
        table, real = torch.zeros(len(group), *shape), torch.zeros(len(group), *shape[:2], 1)
        labels = torch.full((len(group), shape[0]), -1)
        for place, (signs, accounts) in enumerate(group):
            cells = place, slice(signs.shape[0]), slice(signs.shape[1])
            table[cells], real[cells], labels[cells[:2]] = torch.from_numpy(signs), 1, torch.from_numpy(accounts)
        batches.append((table, real, labels))
    return batches


def _with_chance_faces(table: Tensor, labels: Tensor) -> Tensor:
    """Some thrown dice show an old die's face by chance. That is too rare in the films for the model to learn it."""
    faces = torch.tensor([6.0, 6, 6, 8, 10, 20])[torch.randint(6, (len(table), 1, 1))]
    alike = (labels == THROWN)[..., None] & (torch.rand(table.shape[:3]) < CHANCE_FACES / faces)
    alike[:, :, 0] = False
    signs = torch.stack([*[torch.ones_like(faces)] * 2, faces.log() / 3, torch.zeros_like(faces)], 3)
    return torch.cat([table[..., :-FACE_SIGNS], torch.where(alike[..., None], signs, table[..., -FACE_SIGNS:])], 3)


def _fit_one(batches: list[tuple[Tensor, Tensor, Tensor]], epochs: int) -> Member:
    member = Member(batches[0][0].shape[3])
    optimiser = torch.optim.AdamW(member.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 8e-3, total_steps=epochs * len(batches), pct_start=0.15)
    for index in torch.cat([torch.randperm(len(batches)) for _ in range(epochs)]):
        table, real, labels = batches[index]
        table = _with_chance_faces(table, labels)
        odds = member(table + SIGN_NOISE * torch.randn(len(table), 1, 1, table.shape[3]), real)
        odds[..., SET_DOWN] += math.log(MORE_SET_DOWN)
        loss = functional.cross_entropy(odds.transpose(1, 2), labels, ignore_index=-1)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return member
