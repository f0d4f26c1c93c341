"""Running one of the shipped ONNX models, in ONNX Runtime."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from vision.pixels import Array

SHIPPED_MODELS = Path(__file__).parent / "models"


class ModelError(ValueError):
    """A model file is missing or damaged."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"the model {path} is missing or damaged; install Dice Station again")


class Network:
    def __init__(self, path: Path, outputs: tuple[str, ...]) -> None:
        import onnxruntime  # here, since it is slow to load, and much that imports this module runs no network

        self._outputs = list(outputs)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the networks are too small to share out, and idle threads spin
        options.log_severity_level = 4  # its errors are raised as well as logged
        try:
            self._session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors share no other base
            raise ModelError(path) from error

    def __call__(self, picture: Array) -> list[Array]:
        """The outputs for one rows x columns x channels picture of floats."""
        return [output[0] for output in self.batch([picture])]

    def batch(self, pictures: Sequence[Array]) -> list[Array]:
        """The same for several pictures of one size, in one pass. Each output has a row for each."""
        planes = np.array([picture.transpose(2, 0, 1) for picture in pictures], np.float32)
        return list(self._session.run(self._outputs, {"input": planes}))


def sigmoid(logits: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))


def softmax(logits: Array) -> Array:
    weights = np.exp(logits - logits.max(), dtype=np.float64)
    return np.asarray(weights / weights.sum())


@cache
def fingerprint() -> str:
    """Changes whenever the models that study a taught die do, and with them the meaning of its stored features."""
    models = b"".join((SHIPPED_MODELS / name).read_bytes() for name in ("aimer.onnx", "reader.onnx"))
    return hashlib.sha256(models).hexdigest()[:16]
