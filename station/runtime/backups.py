"""A backup: one zip file with the history, the profile and the settings, and no password, token or key."""

import contextlib
import json
import os
import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import IO, Literal

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from firmware.cameras import is_stream, source_name
from station.errors import StationError
from station.history import copies
from station.history.database import FILE_NAME, lock_folder
from station.settings import Settings

VERSION = 1
MANIFEST, SETTINGS = "backup.json", "settings.toml"
PROFILE_PATTERNS = ("*.json", "*.npz", "dice/*.json", "spheres/*.npz")
PROFILE_MEMBER = re.compile(r"(?i)profile/((?:(?:dice|spheres)/)?(?!access\.|gm-key\.)\w[^/\\:]*\.(?:json|npz))")
LARGEST_TEXT_BYTES = 2**20
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValidationError, UnicodeError, sqlite3.DatabaseError)


class Manifest(BaseModel):
    format: Literal["dicestation-backup"] = "dicestation-backup"
    version: int = VERSION
    made: AwareDatetime
    station: str
    rolls: int
    newest_recording: int = Field(ge=0, lt=10**15)


@dataclass(frozen=True)
class Restored:
    rolls: int
    kept_in: Path | None  # where the history and the profile that were there before are now


def suggested_name(settings: Settings) -> str:
    return f"dicestation-{settings.id}-{datetime.now():%Y-%m-%d-%H%M%S}.zip"


def write_backup(settings: Settings, file: IO[bytes]) -> Manifest:
    """Safe while the station runs, in its process or another."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
    ):
        copy = Path(scratch) / FILE_NAME
        rolls = copies.copy_history(settings.data, copy)
        numbers = [int(each.name) for each in settings.data.glob("recordings/[0-9]*") if each.name.isdecimal()]
        made = datetime.now().astimezone()
        manifest = Manifest(made=made, station=settings.id, rolls=rolls, newest_recording=max(numbers, default=0))
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
        archive.writestr(SETTINGS, _settings_text(settings))
        archive.write(copy, FILE_NAME)
        for name in _profile_files(settings.profile_folder):
            with contextlib.suppress(FileNotFoundError):  # a lesson that has just been forgotten
                archive.write(settings.profile_folder / name, f"profile/{name}")
    return manifest


def read_backup(path: Path) -> tuple[Manifest, str]:
    """Its manifest, and its settings as TOML."""
    with _opened(path) as archive:
        if max(archive.getinfo(name).file_size for name in (MANIFEST, SETTINGS)) > LARGEST_TEXT_BYTES:
            raise zipfile.BadZipFile
        fields = json.loads(archive.read(MANIFEST))
        if isinstance(fields, dict) and isinstance(fields.get("version"), int) and fields["version"] > VERSION:
            raise StationError(f"{path} was made by a newer release of Dice Station; upgrade this one")
        return Manifest.model_validate(fields), archive.read(SETTINGS).decode()


def restore_backup(path: Path, settings: Settings) -> Restored:
    """Nothing is touched until the whole backup has been unpacked and checked, and nothing is deleted."""
    manifest, folder = read_backup(path)[0], settings.data
    with lock_folder(folder), tempfile.TemporaryDirectory(prefix=".restoring-", dir=folder) as name:
        staged = Path(name)
        with _opened(path) as archive:
            taught = [found[1] for each in archive.namelist() if (found := PROFILE_MEMBER.fullmatch(each))]
            members = [archive.getinfo(each) for each in (FILE_NAME, *(f"profile/{each}" for each in taught))]
            if sum(each.file_size for each in members) > shutil.disk_usage(folder).free:
                raise StationError(f"the disk of {folder} has no room to unpack {path}; free some space")
            archive.extractall(staged, members)
            age_s = (datetime.now().astimezone() - manifest.made).total_seconds()
            news = f"The history is from a backup of {manifest.made:%Y-%m-%d %H:%M}, so any later rolls are missing."
            rolls = copies.prepare_to_restore(staged / FILE_NAME, folder, age_s, news)

        kept_in = next(each for n in count(1) if not (each := folder / f"before-restore-{n}").exists())
        for file in _profile_files(settings.profile_folder):
            _move(settings.profile_folder / file, kept_in / "profile" / file)
        for file in dict.fromkeys(taught):
            _move(staged / "profile" / file, settings.profile_folder / file)
        if manifest.newest_recording:  # new photos are numbered on from here, so that no old roll shows one of them
            (folder / "recordings" / f"{manifest.newest_recording:06}").mkdir(parents=True, exist_ok=True)
        copies.replace_history(staged / FILE_NAME, folder, kept_in)
    return Restored(rolls, kept_in if kept_in.exists() else None)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (*DAMAGE, json.JSONDecodeError, RuntimeError) as error:  # the last is for a zip with a password
        raise StationError(
            f"{path} is not a Dice Station backup, or is damaged; copy it again, as it was made. Nothing was changed"
        ) from error


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
    with target.open("rb+") as file:
        os.fsync(file.fileno())


def _profile_files(folder: Path) -> list[str]:
    """A profile may share its folder with other things, such as the access token."""
    paths = (path for pattern in PROFILE_PATTERNS for path in folder.glob(pattern) if path.is_file())
    names = (path.relative_to(folder).as_posix() for path in paths)
    return sorted(name for name in names if PROFILE_MEMBER.fullmatch(f"profile/{name}") and _is_ours(folder, name))


def _is_ours(folder: Path, name: str) -> bool:
    return "/" in name or name in ("profile.json", "bowl.npz") or b'"dicestation-' in (folder / name).read_bytes()


def _settings_text(settings: Settings) -> str:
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
