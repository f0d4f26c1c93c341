"""Taking up training from an exported model, so that the work in the shipped ones need never be done again."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from vision.training.dice.networks import FaceReader

_USUAL_WEIGHT = 0.05  # normalisation hides a kernel's scale from the output, but not from the learning rate


def _unfold(norm: nn.BatchNorm2d, scale: Tensor, shift: Tensor, inputs: Tensor) -> None:
    """Export folded the normalisation into a scale and a shift. Make it do just those, on inputs like these."""
    variance, mean = torch.var_mean(inputs, dim=(0, 2, 3))
    norm.weight.copy_(scale * (variance + norm.eps).sqrt())
    norm.bias.copy_(scale * mean + shift)
    norm.running_mean, norm.running_var = mean, variance


def adopt(network: nn.Module, model: Path, inputs: Tensor) -> None:
    """Give the network the weights of the ONNX file that one like it was exported to."""
    graph = onnx.load(model).graph
    stored = {item.name: torch.tensor(onnx.numpy_helper.to_array(item)).to(inputs.device) for item in graph.initializer}
    network.load_state_dict(stored, strict=False)  # layers with no normalisation keep their names
    if isinstance(network, FaceReader):
        network.unfold(stored["folded.weight"], stored["folded.bias"])
    folded = iter(
        [node.input[1:] for node in graph.node if node.op_type == "Conv" and node.input[1].startswith("onnx")]
    )

    def fill(block: nn.Sequential, arguments: tuple[Tensor]) -> None:
        convolution, norm, _ = block
        assert isinstance(convolution, nn.Conv2d)
        assert isinstance(norm, nn.BatchNorm2d)
        kernels, shift = (stored[name] for name in next(folded))
        scale = kernels.square().mean(dim=(1, 2, 3)).sqrt() / _USUAL_WEIGHT + 1e-9
        convolution.weight.copy_(kernels / scale[:, None, None, None])
        _unfold(norm, scale, shift, convolution(*arguments))

    blocks = [part for part in network.modules() if isinstance(part, nn.Sequential) and isinstance(part[0], nn.Conv2d)]
    hooks = [block.register_forward_pre_hook(fill) for block in blocks]
    with torch.no_grad():
        network.eval()(inputs)  # the blocks run in the order of the file's convolutions
    network.train()
    for hook in hooks:
        hook.remove()


def blend(trained: Path, first: Path, earlier: Path, share: float) -> None:
    """Keep only this share of the way that training went from `first`, which is `earlier` in today's form.

    A short run forgets some of what long ones learned, and the weights between are better than those at either end.
    Layers that `earlier` lacked began at random, and are kept as trained.
    """
    model, inherited = onnx.load(trained), {item.name for item in onnx.load(earlier).graph.initializer}
    before = {item.name: onnx.numpy_helper.to_array(item) for item in onnx.load(first).graph.initializer}
    for item in model.graph.initializer:
        if item.name in inherited or item.name.startswith("onnx"):
            weights = share * onnx.numpy_helper.to_array(item) + (1 - share) * before[item.name]
            item.CopyFrom(onnx.numpy_helper.from_array(weights, item.name))
    onnx.save(model, trained)
