"""Putting a backup in place, all or nothing.

It is unpacked and checked in a draft folder, which touches nothing else and so can be done beside a running station.
Renaming that folder commits the restore. From then on `finish` does the rest, however often it is cut short; the
folder's name says how far it has got. Nothing is deleted: what was there goes to `before-restore-N`.
"""

import os
import shutil
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from pydantic import BaseModel

from calibration.storage import sync_folder, write_atomically
from station.errors import StationError, describe
from station.history import copies
from station.history.database import FILE_NAME, lock_folder
from station.recordings.store import AFTER
from station.runtime import backups
from station.runtime.backup_files import Backup
from station.runtime.backups import KEPT, PROFILE, RECORDINGS
from station.settings import Settings

DRAFT, READY, CLEARED = ".restoring", ".restore-ready", ".restore-cleared"
PLAN, RESTORED_SETTINGS = "plan.json", "settings-from-backup.toml"


class _Plan(BaseModel):
    kept_in: str
    profile: Path | None  # unless it is in the data folder


@dataclass(frozen=True)
class Restored:
    rolls: int
    photos: int
    kept_in: Path  # where whatever was there before goes


def restore(backup: Backup, settings: Settings) -> Restored:
    """The station must be stopped."""
    with lock_folder(settings.data):
        _finish(settings.data)
        restored = prepare(backup, settings)
        _finish(settings.data)
    return restored


def prepare(backup: Backup, settings: Settings) -> Restored:
    """Unpack, check and commit. Only for the process that holds the data folder."""
    folder, draft = settings.data, settings.data / DRAFT
    if (folder / READY).exists():
        raise StationError("another backup is being restored; wait until the station has started again")
    names = [FILE_NAME, *filter(backups.is_member, backup.members)]
    if sum(backup.members[name].size_bytes for name in names) > shutil.disk_usage(folder).free:
        raise StationError(f"the disk of {folder} has no room to unpack the backup; free some space")
    if not os.access(next(filter(Path.exists, (settings.profile_folder, *settings.profile_folder.parents))), os.W_OK):
        raise StationError(f"cannot write in {settings.profile_folder}; check who owns it")
    try:
        for name in names:
            _unpack(backup, name, draft)
        # New photos are numbered on from here, so that no old roll and no browser's cache shows one for another.
        if newest := max(backup.manifest.newest_recording, backups.newest_recording(folder)):
            (draft / RECORDINGS / f"{newest:06}").mkdir(parents=True, exist_ok=True)
        made = backup.manifest.made
        news = f"The history is from a backup of {made:%Y-%m-%d %H:%M}, so any later rolls are missing."
        age_s = (datetime.now().astimezone() - made).total_seconds()
        rolls = copies.prepare_to_restore(draft / FILE_NAME, folder, age_s, news)
        write_atomically(draft / RESTORED_SETTINGS, backup.settings_toml.encode())
        kept_in = next(each for n in count(1) if not (each := folder / f"before-restore-{n}").exists())
        plan = _Plan(kept_in=kept_in.name, profile=settings.profile and settings.profile.resolve())
        write_atomically(draft / PLAN, plan.model_dump_json().encode())
        draft.rename(folder / READY)
        sync_folder(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return Restored(rolls, sum(name.endswith(f"/{AFTER}") for name in names), kept_in)


def finish(folder: Path) -> None:
    """Before the data folder is used: complete a restore that was committed, and clear away one that was not."""
    if any(folder.glob(".restor*")):
        with lock_folder(folder):
            _finish(folder)


def is_unfinished(folder: Path) -> bool:
    return (folder / READY / PLAN).exists() or (folder / CLEARED / PLAN).exists()


def _finish(folder: Path) -> None:
    try:
        if (folder / READY / PLAN).exists():
            _clear_the_way(folder, folder / READY)
            (folder / READY).rename(folder / CLEARED)
            sync_folder(folder)
        if (folder / CLEARED / PLAN).exists():
            _put_in_place(folder, folder / CLEARED)
    except OSError as error:
        raise StationError(
            f"the restore cannot be finished ({describe(error)}); mend that, and start the station to go on"
        ) from error
    for leftover in (*folder.glob(f"{DRAFT}*"), folder / CLEARED):
        shutil.rmtree(leftover, ignore_errors=True)


def _clear_the_way(folder: Path, unpacked: Path) -> None:
    kept_in, profile = _places(folder, unpacked)
    for name in backups.PROFILE_ENTRIES:
        _move(profile / name, kept_in / PROFILE / name)
    seats = [KEPT] if (unpacked / KEPT).exists() else []
    for name in (*copies.file_names(folder), RECORDINGS, *seats):
        _move(folder / name, kept_in / name)


def _put_in_place(folder: Path, unpacked: Path) -> None:
    profile = _places(folder, unpacked)[1]
    for path in [*unpacked.glob(f"{PROFILE}/*")]:
        _move(path, profile / path.name)
    for name in (RECORDINGS, KEPT, RESTORED_SETTINGS, FILE_NAME):
        _move(unpacked / name, folder / name)


def _places(folder: Path, unpacked: Path) -> tuple[Path, Path]:
    plan = _Plan.model_validate_json((unpacked / PLAN).read_bytes())
    return folder / plan.kept_in, plan.profile or folder / PROFILE


def _unpack(backup: Backup, name: str, draft: Path) -> None:
    (draft / name).parent.mkdir(parents=True, exist_ok=True)
    with backup.members[name].open() as source, (draft / name).open("wb") as target:
        shutil.copyfileobj(source, target)
        if not name.startswith(RECORDINGS):  # a card would take minutes, and rolls outlive their photos anyway
            target.flush()
            os.fsync(target.fileno())


def _move(source: Path, target: Path) -> None:
    """It can be repeated. To another disk it is a copy, which is whole before the source goes."""
    if not source.exists():
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir() and target.is_dir():  # such a copy was cut short
        shutil.copytree(source, target, dirs_exist_ok=True)
        shutil.rmtree(source)
    else:
        shutil.move(source, target)
    sync_folder(target.parent)
