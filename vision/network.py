"""Running one of the shipped ONNX models."""

import hashlib
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from vision.pixels import Array

SHIPPED_MODELS = Path(__file__).parent / "models"


class ModelError(ValueError):
    """A model file is missing or damaged."""


class Network:
    def __init__(self, path: Path, outputs: tuple[str, ...]) -> None:
        self._outputs = outputs
        try:
            # From bytes, since OpenCV cannot open every path that Python can.
            self._net = cv2.dnn.readNetFromONNX(np.frombuffer(path.read_bytes(), np.uint8))
        except (OSError, cv2.error) as error:
            raise ModelError(f"the model {path} is missing or damaged; install Dice Station again") from error

    def __call__(self, picture: Array) -> list[Array]:
        """The outputs for one rows x columns x channels picture of floats."""
        self._net.setInput(np.ascontiguousarray(picture.transpose(2, 0, 1))[None])
        return [output[0] for output in self._net.forward(self._outputs)]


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
