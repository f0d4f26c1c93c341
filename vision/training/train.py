"""The training loop, with checkpoints, and the export to ONNX."""

import copy
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn

from vision.training.batches import Batch
from vision.training.dice.networks import FaceReader
from vision.training.optimiser import Optimiser
from vision.training.shards import open_shards
from vision.training.tasks import COURSES, Truth
from vision.training.warm_start import adopt

CHECKPOINT_STEPS = 250
WARM_UP_STEPS, DECAY_SHARE = 60, 0.6
Report = Callable[[int, dict[str, float]], None]


def _tensors(batch: Batch, device: str) -> Truth:
    truth = {
        name: torch.from_numpy(values if values.dtype == np.int64 else values.astype(np.float32, copy=False)).to(device)
        for name, values in batch.items()
    }
    return truth | {"input": truth["input"].permute(0, 3, 1, 2)}


def _share_of_rate(step: int, steps: int) -> float:
    return min((step + 1) / WARM_UP_STEPS, 1, (steps - step) / (DECAY_SHARE * steps))


def _follow(average: nn.Module, network: nn.Module, share: float) -> None:
    """The shipped weights are a running average, which is steadier than the last step's."""
    for kept, new in zip(average.state_dict().values(), network.state_dict().values(), strict=True):
        if kept.is_floating_point():
            kept.lerp_(new, share)


def _settle(network: nn.Module, average: nn.Module, settled_at: tuple[float, float], share_done: float) -> None:
    """The first layers learn their edges early, and being the largest they take a third of each step."""
    for depth, share in enumerate(settled_at):
        if share_done >= share:
            layer = network.get_submodule(f"fine.{depth}")
            layer.load_state_dict(average.get_submodule(f"fine.{depth}").state_dict())
            layer.requires_grad_(False).eval()


def _first_network(name: str, folder: Path, seed: int, start_from: Path | None, device: str) -> nn.Module:
    course = COURSES[name]
    torch.manual_seed(seed)
    network = course.network().to(device, memory_format=torch.channels_last)
    if start_from:
        shards = open_shards(folder / "shards", course.shards)
        samples = [_tensors(course.batch(np.random.default_rng([seed, n]), shards), device) for n in range(4)]
        adopt(network, start_from / f"{name}.onnx", torch.cat([sample["input"] for sample in samples]))
    return network


def train(
    name: str,
    folder: Path,
    seed: int,
    steps: int,
    report: Report,
    *,
    half: bool = False,
    start_from: Path | None = None,
) -> None:
    """Go on from the checkpoint in `folder`, or else from the models in `start_from`, or else from nothing.

    A batch depends only on the seed and the step.
    """
    course, device = COURSES[name], "cuda" if torch.cuda.is_available() else "cpu"
    checkpoint, first = folder / f"{name}.pt", 0
    network = _first_network(name, folder, seed, None if checkpoint.exists() else start_from, device)
    average, optimiser = copy.deepcopy(network), Optimiser(network)
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        network.load_state_dict(saved["network"])
        average.load_state_dict(saved["average"])
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["step"]
    for start in range(first, steps, CHECKPOINT_STEPS):
        shards, end = open_shards(folder / "shards", course.shards), min(start + CHECKPOINT_STEPS, steps)
        means: dict[str, float] = {}
        _settle(network, average, course.settled_at, start / steps)
        for step in range(start, end):
            truth = _tensors(course.batch(np.random.default_rng([seed, step]), shards), device)
            with torch.autocast(device, torch.bfloat16, enabled=half):
                output = network(truth["input"])
            losses = course.losses(output, truth)
            network.zero_grad()
            torch.stack(list(losses.values())).sum().backward()
            optimiser.step(course.peak_rate * _share_of_rate(step, steps))
            if step % 10 == 9:
                _follow(average, network, max(0.03, 40 / (step + 31)))
            means = {part: means.get(part, 0) + loss.item() / (end - start) for part, loss in losses.items()}
        state = {"network": network.state_dict(), "average": average.state_dict(), "optimiser": optimiser.state_dict()}
        torch.save(state | {"step": end}, checkpoint.with_suffix(".unfinished"))
        checkpoint.with_suffix(".unfinished").replace(checkpoint)
        report(end, means)


def export(name: str, folder: Path, models: Path) -> None:
    """The checkpoint's network, as one self-contained file."""
    network = COURSES[name].network()
    network.load_state_dict(torch.load(folder / f"{name}.pt", map_location="cpu")["average"])
    _write(name, network, folder, models)


def export_start(name: str, folder: Path, seed: int, start_from: Path, models: Path) -> None:
    """The network as training will first have it: an earlier release's weights, with today's inputs and outputs."""
    _write(name, _first_network(name, folder, seed, start_from, "cpu"), folder, models)


def _write(name: str, network: nn.Module, folder: Path, models: Path) -> None:
    course = COURSES[name]
    if isinstance(network, FaceReader):
        network.fold()
    example = course.batch(np.random.default_rng(0), open_shards(folder / "shards", course.shards))
    unfinished = models / f"{name}.unfinished"
    models.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore"):  # the older exporter is the one that writes opset 13
        torch.onnx.export(
            network.eval(),
            (_tensors(example, "cpu")["input"][:1].contiguous(),),
            unfinished,
            input_names=["input"],
            output_names=list(course.outputs),
            dynamic_axes={"input": {0: "batch", 2: "rows", 3: "columns"}},
            opset_version=13,
            dynamo=False,
        )
    unfinished.replace(models / f"{name}.onnx")
