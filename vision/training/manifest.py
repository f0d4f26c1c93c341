"""`manifest.json`, which lies beside the models and says how they were made."""

import hashlib
import json
import platform
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

MANIFEST = "manifest.json"
_PACKAGES = ("numpy", "onnx", "onnxruntime", "opencv-python-headless", "pillow", "torch")


def hashes(folder: Path, names: Iterable[str]) -> dict[str, str]:
    return {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in names}


def entry(models: Path, part: str) -> Any:
    """None for models that have no manifest."""
    path = models / MANIFEST
    return json.loads(path.read_text()).get(part) if path.exists() else None


def record(models: Path, part: str, files: Iterable[str], facts: dict[str, Any]) -> None:
    """Write one part's entry, such as the dice's, with the hashes of its files and the versions that made them."""
    path = models / MANIFEST
    manifest = json.loads(path.read_text()) if path.exists() else {}
    versions = {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
    manifest[part] = {"sha256": hashes(models, files), **facts, "versions": versions}
    path.write_text(json.dumps(manifest, indent=1) + "\n")
