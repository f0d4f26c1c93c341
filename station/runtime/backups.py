"""A backup: one zip file with the history, the photos, the profile and the settings, and no password, code or key.

It holds only what is listed here, so a file that something else adds to the data folder is never given away.
"""

import contextlib
import io
import json
import re
import tempfile
import zipfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, Field

from calibration.bowl import BOWL_FILE_NAME, SPHERES_FOLDER_NAME
from calibration.learned_camera import CAMERA_FILE_NAME
from calibration.profile import PROFILE_FILE_NAME
from firmware.cameras import is_stream, source_name
from station.history import copies
from station.history.database import FILE_NAME
from station.settings import Settings

VERSION = 1
MANIFEST, SETTINGS, KEPT, PROFILE, RECORDINGS = "backup.json", "settings.toml", "kept.json", "profile", "recordings"
# By name, since a profile may share its folder with other things, such as the access token.
PROFILE_FILES, PROFILE_FOLDERS = (PROFILE_FILE_NAME, BOWL_FILE_NAME, CAMERA_FILE_NAME), ("dice", SPHERES_FOLDER_NAME)
PROFILE_ENTRIES = (*PROFILE_FILES, *PROFILE_FOLDERS)
_FILE = r"\w[^/\\:]*\.(json|npz|jpg)"
_IN_PROFILE = "|".join([*map(re.escape, PROFILE_FILES), *(f"{folder}/{_FILE}" for folder in PROFILE_FOLDERS)])
_IN_RECORDINGS = rf"\d{{6,18}}/{_FILE}|profiles/\d{{6,18}}/({_IN_PROFILE})"
_MEMBER = re.compile(f"{re.escape(KEPT)}|{PROFILE}/({_IN_PROFILE})|{RECORDINGS}/({_IN_RECORDINGS})")
CHUNK_BYTES = 2**18


class Manifest(BaseModel):
    format: Literal["dicestation-backup"] = "dicestation-backup"
    version: int = VERSION
    made: AwareDatetime
    station: str
    rolls: int
    newest_recording: int = Field(ge=0, lt=10**15)


def suggested_name(settings: Settings) -> str:
    return f"dicestation-{settings.id}-{datetime.now():%Y-%m-%d-%H%M%S}.zip"


def is_member(name: str) -> bool:
    """Whether a backup may hold this, beside its manifest, its settings and the history."""
    return _MEMBER.fullmatch(name) is not None


def newest_recording(folder: Path) -> int:
    return max((int(each.name) for each in folder.glob(f"{RECORDINGS}/*") if each.name.isdecimal()), default=0)


@contextlib.contextmanager
def snapshot(settings: Settings, photos: bool = True) -> Iterator[tuple[Manifest, Iterator[bytes]]]:
    """The zip file comes in pieces, so it needs no room on a card that is full. Safe while the station runs."""
    with tempfile.TemporaryDirectory() as scratch:
        files = {FILE_NAME: Path(scratch) / FILE_NAME}
        rolls = copies.copy_history(settings.data, files[FILE_NAME])
        made, newest = datetime.now().astimezone(), newest_recording(settings.data)
        manifest = Manifest(made=made, station=settings.id, rolls=rolls, newest_recording=newest)
        profile = settings.profile_folder
        taught = [path for name in PROFILE_ENTRIES for path in (profile / name, *profile.glob(f"{name}/*"))]
        recorded = sorted(settings.data.glob(f"{RECORDINGS}/**/*.*")) if photos else []
        found = {f"{PROFILE}/{path.relative_to(profile).as_posix()}": path for path in taught}
        found |= {path.relative_to(settings.data).as_posix(): path for path in (settings.data / KEPT, *recorded)}
        files |= {name: path for name, path in found.items() if is_member(name)}
        yield (
            manifest,
            _zipped({MANIFEST: manifest.model_dump_json(indent=1), SETTINGS: settings_text(settings)}, files),
        )


class _Pieces(io.RawIOBase):
    """A file that is only written, and gives up what it has been given."""

    def __init__(self) -> None:
        self.waiting = bytearray()

    def write(self, data: Any) -> int:
        self.waiting += data
        return len(data)

    def take(self) -> bytes:
        piece, self.waiting = bytes(self.waiting), bytearray()
        return piece


def _zipped(texts: dict[str, str], files: dict[str, Path]) -> Iterator[bytes]:
    pieces = _Pieces()
    with zipfile.ZipFile(pieces, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for name, text in texts.items():
            archive.writestr(name, text)
        for name, path in files.items():
            with contextlib.suppress(FileNotFoundError):  # a lesson just forgotten, or a photo that has made room
                archive.write(path, name, compresslevel=0 if path.suffix == ".jpg" else 1)
            if len(pieces.waiting) >= CHUNK_BYTES:
                yield pieces.take()
    yield pieces.take()


def settings_text(settings: Settings) -> str:
    """Those that are not the default. The folders are left out, since a backup may be restored anywhere."""
    lines = ["# Dice Station's settings, from a backup."]
    for name, value in settings.model_dump(mode="json", exclude_defaults=True, exclude={"data", "profile"}).items():
        if name == "mqtt" and (broker := settings.broker()):
            lines.append(f"mqtt = {json.dumps(broker.url)}  # without any login")
        elif name == "source" and is_stream(value):
            lines.append(f"# source was a stream at {source_name(value)}; give its whole address again")
        elif name != "source" and not Settings.model_fields[name].repr:
            lines.append(f"# {name} is secret, so it was left out; set it again")
        else:
            lines.append(f"{name} = {json.dumps(value, ensure_ascii=False)}")
    return "\n".join(lines) + "\n"
