"""Muon (Jordan et al., 2024) for the inner kernels, and AdamW for the rest.

PyTorch's own Muon takes only matrices, and computes in bfloat16, which most processors have to emulate.
"""

from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM, _WEIGHT_DECAY = 0.92, 0.06
_ADAM_SIZE = 0.2  # the usual size of an AdamW update, so that one learning rate serves both


def _evened(update: Tensor) -> Tensor:
    """The matrix with all its singular values brought near 1, by Newton-Schulz steps on its small side."""
    if update.shape[0] > update.shape[1]:
        return _evened(update.T).T
    gram = update @ update.T
    size = gram.norm() + 1e-20
    gram, identity = gram / size, torch.eye(len(gram), device=gram.device)
    mixing = identity / size.sqrt()
    for remaining in reversed(range(4)):
        step = 3.4445 * identity + torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        mixing = step @ mixing
        if remaining:
            gram = step @ gram @ step
    return mixing @ update


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        inner = {name: weights for name, weights in network.named_parameters() if name.endswith(".0.weight")}
        rest = [weights for name, weights in network.named_parameters() if name not in inner]
        groups = [
            {"params": [weights for weights in rest if weights.ndim > 1], "weight_decay": _WEIGHT_DECAY},
            {"params": [weights for weights in rest if weights.ndim <= 1], "weight_decay": 0.0},
        ]
        self._adam = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
        self._kernels = list(inner.values())
        self._momenta = [torch.zeros_like(kernel) for kernel in self._kernels]

    def step(self, rate: float) -> None:
        for group in self._adam.param_groups:
            group["lr"] = rate
        self._adam.step()
        with torch.no_grad():
            self._step_kernels(rate)

    def _step_kernels(self, rate: float) -> None:
        for kernel, momentum in zip(self._kernels, self._momenta, strict=True):
            if kernel.grad is None:  # settled
                continue
            momentum.lerp_(kernel.grad, 1 - _MOMENTUM)
            ahead = kernel.grad.lerp(momentum, _MOMENTUM).permute(0, 2, 3, 1)
            update = _evened(ahead.flatten(1))
            kernel.mul_(1 - rate * _WEIGHT_DECAY)
            kernel.sub_(
                update.reshape(ahead.shape).permute(0, 3, 1, 2), alpha=rate * _ADAM_SIZE * max(update.shape) ** 0.5
            )

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "momenta": self._momenta}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        self._momenta = state["momenta"]
