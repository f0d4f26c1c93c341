"""The bowl's four networks, each loaded when it is first needed. Use one set from one thread at a time."""

from functools import cached_property
from pathlib import Path

from vision.network import SHIPPED_MODELS, Network


class SphereNetworks:
    def __init__(self, models: Path = SHIPPED_MODELS) -> None:
        self._models = models

    @cached_property
    def finder(self) -> Network:
        return Network(self._models / "sphere_finder.onnx", ("cells",))

    @cached_property
    def outliner(self) -> Network:
        return Network(self._models / "outliner.onnx", ("outline",))

    @cached_property
    def labeller(self) -> Network:
        return Network(self._models / "labeller.onnx", ("scores", "facts"))

    @cached_property
    def guesser(self) -> Network:
        return Network(self._models / "guesser.onnx", ("scores",))

    def load(self) -> tuple[Network, ...]:
        """Raises `ModelError` if any is missing or damaged."""
        return self.finder, self.outliner, self.labeller, self.guesser
