"""How the mistakes of the dice reader's networks are weighed."""

import torch
from torch import Tensor
from torch.nn import functional

from vision.dice.faces import LOGO, NO_SHAPE, SHAPE_OF_FACE
from vision.dice.resemblance import SAME_FACE_COSINE, SAME_FACE_SLOPE
from vision.training.dice.batches import SETS_A_BATCH, UNNAMED


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / (weights.sum() + 1)


def _heat_loss(logits: Tensor, truth: dict[str, Tensor]) -> Tensor:
    """Cells that are already right count for little, since nearly all of them are empty."""
    errors = functional.binary_cross_entropy_with_logits(logits, truth["heat"], reduction="none")
    focus = (torch.sigmoid(logits) - truth["heat"]) ** 2
    return (errors * focus * truth["counts"]).sum() / (truth["heat"].sum() + 10)


def finder(output: Tensor, truth: dict[str, Tensor]) -> dict[str, Tensor]:
    cells = output.float().flatten(2)
    errors, near = (cells[:, 1:] - truth["place"]).abs(), truth["heat"] * (truth["heat"] > 0.2)
    return {
        "heat": 3 * _heat_loss(cells[:, 0], truth),
        "way": 0.5 * _mean(errors[:, :2].sum(1), near),
        "size": 1.5 * _mean(errors[:, 2], near),
    }


def aimer(output: tuple[Tensor, Tensor], truth: dict[str, Tensor]) -> dict[str, Tensor]:
    cells, verdict = output[0].float().flatten(2), output[1].float()
    shape, faults, extent = verdict.split([NO_SHAPE + 1, 2, 7], dim=1)
    is_die = (truth["shape"] != NO_SHAPE).float()
    near = truth["heat"] * (truth["heat"] > 0.2) * (1.2 - truth["lean"].square().sum(1))  # a top face rarely leans far
    fault_errors = functional.binary_cross_entropy_with_logits(faults, truth["faults"], reduction="none")
    misses = (extent / 4 - truth["extent"]).abs()
    return {
        "heat": 3 * _heat_loss(cells[:, 0], truth),
        "way": _mean((cells[:, 1:3] - truth["way"]).abs().sum(1), near),
        "lean": 6 * _mean((cells[:, 3:] - truth["lean"]).abs().sum(1), near),
        "shape": functional.cross_entropy(shape, truth["shape"]),
        "faults": 2.5 * _mean(fault_errors.sum(1), is_die),
        "extent": 2 * (_mean(misses[:, :3].sum(1), is_die) + _mean(misses[:, 3:].sum(1), is_die * (1 - truth["real"]))),
    }


def _likeness_loss(features: Tensor, faces: Tensor) -> Tensor:
    """The like faces of each set must match. They must not match its third, nor any other face or emblem."""
    features = functional.normalize(features, dim=1)
    odds = SAME_FACE_SLOPE * (features @ features.T - SAME_FACE_COSINE)
    first = torch.arange(SETS_A_BATCH) * 3
    unlike = ((faces[:, None] != faces) | (faces == LOGO)) & (faces != UNNAMED) & (faces != UNNAMED)[:, None]
    unlike.fill_diagonal_(False)
    unlike[first, first + 1] = unlike[first + 1, first] = False
    emblems = (faces == LOGO) & (faces == LOGO)[:, None]
    third = functional.softplus(odds[first, first + 2]) + functional.softplus(odds[first + 1, first + 2])
    others = _mean(functional.softplus(odds), unlike * (1.0 + 30 * emblems))
    return functional.softplus(-odds[first, first + 1]).mean() + third.mean() + 6 * others


def reader(output: tuple[Tensor, Tensor, Tensor], truth: dict[str, Tensor]) -> dict[str, Tensor]:
    scores, features, mirror = (part.float() for part in output)
    mirror_errors = functional.binary_cross_entropy_with_logits(mirror[:, 0], truth["mirrored"], reduction="none")
    # Of a mirrored numeral, only the shape of its die is taught.
    others = truth["shape"][:, None] != torch.as_tensor(SHAPE_OF_FACE, device=scores.device)
    shape_errors = -scores.log_softmax(1)[:, :LOGO].masked_fill(others, -50).logsumexp(1)
    return {
        "face": functional.cross_entropy(scores, truth["face"], ignore_index=UNNAMED),
        "shape": 0.05 * _mean(shape_errors, truth["face"] == UNNAMED),
        "likeness": 0.12 * _likeness_loss(features, truth["face"]),
        "mirror": 0.4 * _mean(mirror_errors, truth["numeral"]),
    }
