"""How the files of a profile folder are read and written.

Every file names its kind and version. A write lands whole or not at all, a file from a later release is refused,
and a damaged file is renamed to NAME.damaged-N before anything takes its place.
"""

import contextlib
import io
import json
import os
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

import numpy as np

from calibration.errors import DamagedFileError, NewerFileError, ProfileError

MAX_FILE_BYTES = 256 * 2**20

Content = TypeVar("Content")

_SIGNS_OF_DAMAGE = (
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


@contextlib.contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[IO[bytes]]:
    """A file that takes the path's place once it is whole, so that a power cut leaves either the old or the new.

    Its folder is made if need be. Only this user may read a `private` one.
    """
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise ProfileError(
            f"cannot write {path}: {error.strerror or error}; free some space or choose a folder that you may write to"
        ) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
    sync_folder(path.parent)


def write_atomically(path: Path, data: bytes, private: bool = False) -> None:
    with replacing(path, private) as file:
        file.write(data)


def sync_folder(folder: Path) -> None:
    with contextlib.suppress(OSError):  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def set_aside(path: Path) -> Path:
    """Rename a damaged file to a name that is not taken, and return that name."""
    kept = next(name for n in count(1) if not (name := path.with_name(f"{path.name}.damaged-{n}")).exists())
    try:
        path.rename(kept)
    except OSError as error:
        raise ProfileError(f"cannot set the damaged {path} aside: {error.strerror}; move it yourself") from error
    return kept


@dataclass(frozen=True)
class JsonFile(Generic[Content]):
    """A kind of JSON file in a profile folder.

    `parse` turns the stored fields into a value; whatever it raises over bad fields is reported as damage.
    """

    kind: str
    version: int
    parse: Callable[[dict[str, Any]], Content]
    remedy: str = "calibrate again"

    def read(self, path: Path) -> Content | None:
        """The file's content, or None if there is no such file yet."""
        data = _read_bytes(path)
        if data is None:
            return None
        try:
            fields = self._decode(data)
            if fields["format"] != self.kind:
                raise ValueError(f"it holds {str(fields['format'])[:40]!r}, not {self.kind!r}")
            if int(fields["version"]) > self.version:
                raise NewerFileError(
                    f"{path} is version {int(fields['version'])}, and this release reads up to {self.version}; "
                    "upgrade Dice Station or use another profile folder"
                )
            return self.parse(fields)
        except NewerFileError:
            raise
        except _SIGNS_OF_DAMAGE as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else " ".join(str(error).split())[:120]
            raise DamagedFileError(
                f"{path} is damaged ({cause}) and was left as it is; restore it from a copy, or {self.remedy}"
            ) from error

    def write(self, path: Path, fields: Mapping[str, Any]) -> Path | None:
        """Store the fields. If a damaged file was in the way, returns where it is now kept."""
        data = self._encode({**fields, "format": self.kind, "version": self.version})
        kept = None
        try:
            self.read(path)
        except DamagedFileError:
            kept = set_aside(path)
        write_atomically(path, data)
        return kept

    def _decode(self, data: bytes) -> dict[str, Any]:
        return dict(json.loads(data))  # from bytes, json copes with a byte-order mark and UTF-16

    def _encode(self, fields: dict[str, Any]) -> bytes:
        return json.dumps(fields, indent=1, allow_nan=False).encode() + b"\n"


class ArrayFile(JsonFile[Content]):
    """The same for an .npz file: fields may be numpy arrays as well as anything that JSON can hold."""

    def _decode(self, data: bytes) -> dict[str, Any]:
        if not data.startswith(b"PK"):
            raise ValueError("it is not an .npz archive")
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            arrays = {name: archive[name] for name in archive.files}
        return {**json.loads(arrays.pop("_json").tobytes()), **arrays}

    def _encode(self, fields: dict[str, Any]) -> bytes:
        arrays: dict[str, Any] = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
        rest = super()._encode({name: value for name, value in fields.items() if name not in arrays})
        buffer = io.BytesIO()
        np.savez_compressed(buffer, _json=np.frombuffer(rest, np.uint8), **arrays)
        return buffer.getvalue()


def _read_bytes(path: Path) -> bytes | None:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise DamagedFileError(f"{path} is over {MAX_FILE_BYTES >> 20} MB, so it is no profile's; move it away")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except NotADirectoryError as error:
        raise ProfileError(f"{path.parent} is not a folder; a profile is a folder, so name one") from error
    except OSError as error:
        raise ProfileError(f"cannot read {path}: {error.strerror}; check who owns it") from error
