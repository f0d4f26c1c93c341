"""Each throw's recording: the pictures before and after, the hints, the profile, and what was read.

    000123/recording.json, after.jpg, before.jpg
    profiles/000120/    the profile as it was from recording 120 on

The oldest go first when the folder outgrows its cap. Nothing here is synced to disk: the history is the truth.
"""

import contextlib
import dataclasses
import json
import os
import re
import shutil
import threading
from collections import deque
from pathlib import Path
from typing import Any

from station.recordings.marking import jpeg
from station.tracking.events import BowlRest, Place, TrayThrow
from vision.dice.known_dice import known_to_json
from vision.dice.values import DiceHints

FORMAT, VERSION = "dicestation-recording", 1
NOTES, AFTER, BEFORE, PROFILES = "recording.json", "after.jpg", "before.jpg", "profiles"
PROFILE_FILES = ("profile.json", "bowl.npz", "spheres/*.npz", "dice/*.json")
DEFAULT_CAP_BYTES = 500_000_000
BEFORE_LONG_SIDE_PX = 640  # it is only compared, at half of this
AFTER_QUALITY = 92  # it must read as the frame itself did


class Recordings:
    """Safe to use from several threads."""

    def __init__(self, folder: Path, cap_bytes: int = DEFAULT_CAP_BYTES, profile_dir: Path | None = None) -> None:
        self.folder, self._cap_bytes, self._profile_dir = folder, cap_bytes, profile_dir
        self._lock = threading.Lock()
        self._kept = deque((number, _bytes_in(folder / _name(number))) for number in _numbers_in(folder))
        self._profiles = deque((n, _bytes_in(folder / PROFILES / _name(n))) for n in _numbers_in(folder / PROFILES))
        self._bytes = sum(size for _, size in (*self._kept, *self._profiles))
        self._newest = max((number for number, _ in (*self._kept, *self._profiles)), default=0)
        self._profile_stamp: object = None

    def save(
        self, event: TrayThrow | BowlRest, reading_json: dict[str, Any] | None = None, photographed: bool = False
    ) -> str:
        """Returns the recording's name, which is never used again. Raises OSError if the disk will not take it."""
        files = {AFTER: jpeg(event.image, None, AFTER_QUALITY)}
        if event.before is not None:
            files[BEFORE] = jpeg(event.before, BEFORE_LONG_SIDE_PX)
        notes = notes_of(event, reading_json) | ({"photographed": True} if photographed else {})
        with self._lock:
            self._newest += 1
            folder = self.folder / _name(self._newest)
            try:
                folder.mkdir(parents=True, exist_ok=True)
                files[NOTES] = notes_text({**notes, "profile": self._copy_profile()}).encode()
                for name, data in files.items():
                    (folder / name).write_bytes(data)
            except OSError:
                shutil.rmtree(folder, ignore_errors=True)
                raise
            size = sum(map(len, files.values()))
            self._kept.append((self._newest, size))
            self._bytes += size
            while self._bytes > self._cap_bytes and len(self._kept) > 1:
                self._drop_oldest()
            return folder.name

    def photo(self, name: str) -> bytes | None:
        """The picture that was read, unmarked, or None if it is no longer kept."""
        if re.fullmatch(r"[0-9]{1,18}", name):
            with contextlib.suppress(OSError):
                return (self.folder / name / AFTER).read_bytes() or None
        return None

    def discard(self, name: str) -> None:
        """Its empty folder stays, so that the name is not used again."""
        with self._lock:
            _empty(self.folder / name)
            if size := dict(self._kept).get(int(name)):
                self._kept[self._kept.index((int(name), size))] = (int(name), 0)
                self._bytes -= size

    def make_room(self, bytes_needed: int = 10_000_000) -> bool:
        """Delete the oldest recordings until this much is freed. Returns whether anything was."""
        with self._lock:
            before = self._bytes
            while self._kept and before - self._bytes < bytes_needed:
                self._drop_oldest()
            return self._bytes < before

    def _drop_oldest(self) -> None:
        number, size = self._kept.popleft()
        self._bytes -= size
        folder = self.folder / _name(number)
        if self._kept:
            shutil.rmtree(folder, ignore_errors=True)
        else:  # the empty folder stays, so that after a restart the numbers still go on from it
            _empty(folder)
        while len(self._profiles) > 1 and self._profiles[1][0] <= number + 1:
            first, size = self._profiles.popleft()
            self._bytes -= size
            shutil.rmtree(self.folder / PROFILES / _name(first), ignore_errors=True)

    def _copy_profile(self) -> str | None:
        """Where the profile's copy is, as seen from a recording. It is copied only when it has changed."""
        if self._profile_dir is None or not (stamp := _profile_stamp(self._profile_dir)):
            return None
        if stamp != self._profile_stamp:
            copy = self.folder / PROFILES / _name(self._newest)
            try:
                copy_profile(self._profile_dir, copy, link=True)
            except OSError:
                shutil.rmtree(copy, ignore_errors=True)
                raise
            self._profiles.append((self._newest, _bytes_in(copy)))
            self._bytes += self._profiles[-1][1]
            self._profile_stamp = stamp
        return f"../{PROFILES}/{_name(self._profiles[-1][0])}"


def notes_of(event: TrayThrow | BowlRest, reading_json: dict[str, Any] | None = None) -> dict[str, Any]:
    if isinstance(event, BowlRest):
        return {"place": Place.BOWL, "frame": event.frame, "reading": reading_json}
    return {"place": Place.TRAY, "frame": event.frame, "hints": hints_json(event.hints), "reading": event.to_json()}


def notes_text(notes: dict[str, Any]) -> str:
    """One field a line: short, and a change still shows where it is."""
    fields = {"format": FORMAT, "version": VERSION, **notes}
    return "{\n" + ",\n".join(f" {json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items()) + "\n}\n"


def copy_profile(profile_dir: Path, copy: Path, link: bool = False) -> None:
    """Only what reading needs, and nothing else that may share the folder, such as the access token.

    A profile's files are replaced and never rewritten, so a hard link is as good as a copy.
    """
    copy.mkdir(parents=True, exist_ok=True)
    for path in (path for pattern in PROFILE_FILES for path in profile_dir.glob(pattern)):
        target = copy / path.relative_to(profile_dir)
        target.parent.mkdir(exist_ok=True)
        with contextlib.suppress(OSError):
            if link:
                target.hardlink_to(path)
        if not target.exists():
            shutil.copyfile(path, target)


def _profile_stamp(profile_dir: Path) -> list[tuple[int, int]]:
    """Changes whenever the profile does: replacing a file touches its folder."""
    paths = (profile_dir / Path(pattern).parts[0] for pattern in PROFILE_FILES)
    return [((status := path.stat()).st_mtime_ns, status.st_ino) for path in paths if path.exists()]


def hints_json(hints: DiceHints) -> dict[str, Any]:
    """Taught faces are left out: they are in the profile."""
    fields = {field.name: getattr(hints, field.name) for field in dataclasses.fields(hints) if field.name != "taught"}
    return {**fields, "kinds": sorted(hints.kinds), "known": known_to_json(hints.known)}


def _empty(folder: Path) -> None:
    for name in (AFTER, BEFORE, NOTES):
        with contextlib.suppress(OSError):
            (folder / name).unlink()


def _name(number: int) -> str:
    return f"{number:06}"


def _numbers_in(folder: Path) -> list[int]:
    try:
        return sorted(int(path.name) for path in folder.iterdir() if re.fullmatch(r"[0-9]{6,18}", path.name))
    except OSError:
        return []


def _bytes_in(folder: Path) -> int:
    try:
        with os.scandir(folder) as entries:
            return sum(_bytes_in(Path(entry)) if entry.is_dir() else entry.stat().st_size for entry in entries)
    except OSError:
        return 0
