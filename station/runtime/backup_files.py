"""The files of a backup, however it was kept: as it was made, unzipped, or zipped again inside folders."""

import contextlib
import json
import sqlite3
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from pydantic import ValidationError

from station.errors import StationError
from station.runtime.backups import MANIFEST, SETTINGS, VERSION, Manifest

LARGEST_TEXT_BYTES = 2**20
DEEPEST_FOLDER = 3
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),  # the last is for a zip with a password
    *(KeyError, json.JSONDecodeError, ValidationError, UnicodeError, sqlite3.DatabaseError),
)


@dataclass(frozen=True)
class Member:
    size_bytes: int
    open: Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Backup:
    manifest: Manifest
    settings_toml: str
    members: dict[str, Member]  # by the names that they were saved under


@contextlib.contextmanager
def opened(source: Path | IO[bytes], name: str) -> Iterator[Backup]:
    """Damage that shows only as the members are read is reported in the same words."""
    try:
        with contextlib.ExitStack() as archives:
            if isinstance(source, Path) and (source.is_dir() or source.name == MANIFEST):
                members = _in_folder(source if source.is_dir() else source.parent)
            else:
                members = _in_zip(source, archives)
            yield _checked(members, name)
    except DAMAGE as error:
        raise StationError(
            f"{name} is not a Dice Station backup, or is damaged; copy it again, as it was made. Nothing was changed"
        ) from error


def _in_folder(folder: Path) -> dict[str, Member]:
    found = ([*folder.glob("*/" * depth + MANIFEST)] for depth in range(DEEPEST_FOLDER + 1))
    files = (
        path for manifest in next(filter(None, found), []) for path in manifest.parent.rglob("*") if path.is_file()
    )
    return {path.relative_to(folder).as_posix(): Member(path.stat().st_size, partial(_reading, path)) for path in files}


def _reading(path: Path) -> IO[bytes]:
    return path.open("rb")


def _in_zip(file: Path | IO[bytes], archives: contextlib.ExitStack) -> dict[str, Member]:
    archive = archives.enter_context(zipfile.ZipFile(file))
    return {
        each.filename.replace("\\", "/"): Member(each.file_size, partial(archive.open, each))  # as Windows may write it
        for each in archive.infolist()
        if not each.is_dir()
    }


def _checked(members: dict[str, Member], name: str) -> Backup:
    folders = [each.removesuffix(MANIFEST) for each in members if each.rpartition("/")[2] == MANIFEST]
    if len(folders) > 1:
        raise StationError(f"{name} holds {len(folders)} backups; restore one of them")
    if not folders:
        if any(each.lower().endswith(".zip") for each in members):
            raise StationError(f"{name} holds another zip file; take that out, and restore it")
        raise zipfile.BadZipFile
    members = {each.removeprefix(folders[0]): member for each, member in members.items() if each.startswith(folders[0])}
    fields = json.loads(_text(members[MANIFEST]))
    if isinstance(fields, dict) and isinstance(fields.get("version"), int) and fields["version"] > VERSION:
        raise StationError(f"{name} was made by a newer release of Dice Station; upgrade this one")
    return Backup(Manifest.model_validate(fields), _text(members[SETTINGS]), members)


def _text(member: Member) -> str:
    if member.size_bytes > LARGEST_TEXT_BYTES:
        raise zipfile.BadZipFile
    with member.open() as file:
        return file.read().decode("utf-8-sig")
