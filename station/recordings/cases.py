"""Reading a recording again, and turning one into a test case by adding the truth.

A case is a recording's folder whose notes also hold `truth`: one entry for each throw that it must give. In place of
the two pictures it may name a `film`, which is then watched from end to end.
"""

import dataclasses
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from firmware.files import open_files
from firmware.frames import FrameSource
from station.errors import StationError
from station.recordings.store import AFTER, BEFORE, FORMAT, NOTES, VERSION, copy_profile, notes_text
from station.textfiles import read_text
from station.tracking.events import Awaited, BowlRest, Place, TrayThrow
from station.tracking.watcher import Watcher
from vision.dice.cameras import past_throws_from_json
from vision.dice.known_dice import known_from_json
from vision.dice.values import DiceHints, DiceReading, KnownDice, TaughtFace
from vision.images import load_image
from vision.pixels import Box, Image, Point
from vision.spheres.values import BowlReading

Reading = dict[str, Any]  # as `replay --json` prints it


class Rereaders(Protocol):
    """What it takes to read a recording again."""

    @property
    def taught_faces(self) -> tuple[TaughtFace, ...]: ...

    def read_photographed_bowl(self, image: Image) -> BowlReading: ...

    def read_dice(self, image: Image, hints: DiceHints) -> DiceReading: ...

    def read_bowl(self, image: Image) -> BowlReading: ...

    def learn_camera(self, throw: TrayThrow) -> None: ...

    def watcher(self) -> Watcher: ...


@dataclass(frozen=True)
class Recording:
    folder: Path
    notes: dict[str, Any]
    place: Place
    hints: DiceHints
    old_boxes: tuple[Box, ...]  # of the dice that were no part of the throw
    profile_dir: Path | None

    @staticmethod
    def is_at(folder: Path) -> bool:
        return (folder / NOTES).is_file()

    @classmethod
    def load(cls, folder: Path) -> "Recording":
        path = folder / NOTES
        text = read_text(path)
        try:
            notes = json.loads(text)
            if notes["format"] != FORMAT:
                raise ValueError("it is of another format")
            newer = notes["version"] > VERSION
            recording = None if newer else cls._parsed(folder, notes)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:120]
            raise StationError(f"{path} is damaged ({cause}); restore it from a copy") from error
        if recording is None:
            raise StationError(f"{path} is version {notes['version']}, from a later release; upgrade Dice Station")
        return recording

    @classmethod
    def _parsed(cls, folder: Path, notes: dict[str, Any]) -> "Recording":
        reading = notes.get("reading") or {}
        old = [*reading.get("lying", ()), *(knock["now"] for knock in reading.get("knocked", ()))]
        profile_dir = folder / notes["profile"] if notes.get("profile") else None
        boxes = tuple(_box(die["box"]) for die in old)
        return cls(folder, notes, Place(notes["place"]), _hints(notes.get("hints") or {}), boxes, profile_dir)

    def read_again(self, readers: Rereaders) -> list[Reading]:
        """`readers` hold the recording's own `profile_dir`, or another profile to try."""
        hints = replace(self.hints, taught=readers.taught_faces if self.place is Place.TRAY else ())
        if film := self.notes.get("film"):
            watcher = readers.watcher()
            watcher.use(lambda size_px: hints)
            watcher.expect(Awaited(self.place))
            with closing(open_files(self.folder / film, load=load_image)) as source:
                return list(readings(source, watcher, readers))
        image, frame = load_image(self.folder / AFTER), self.notes.get("frame", 0)
        if self.place is Place.BOWL:
            read = readers.read_photographed_bowl if self.notes.get("photographed") else readers.read_bowl
            return [{"frame": frame, **read(image).to_json()}]
        reading = readers.read_dice(image, hints)
        thrown = tuple(die for die in reading.dice if not self._was_lying(die.centre))
        unexplained = [
            (x, y, w, h) for x, y, w, h in reading.unexplained if not self._was_lying((x + w / 2, y + h / 2))
        ]
        lying = [die.to_json() for die in reading.dice if die not in thrown]
        return [
            {"frame": frame, **replace(reading, dice=thrown, unexplained=tuple(unexplained)).to_json(), "lying": lying}
        ]

    def keep_as_case(self, folder: Path, truth: Sequence[Reading], labelled_by: str) -> None:
        """Copy the recording, with its profile, to a new folder."""
        if folder.exists():
            raise StationError(f"{folder} already exists; give the case another name")
        if not (self.folder / AFTER).is_file():
            raise StationError(f"{self.folder} has lost its picture; keep another throw")
        folder.mkdir(parents=True)
        for name in (AFTER, BEFORE):
            if (self.folder / name).is_file():
                shutil.copyfile(self.folder / name, folder / name)
        if self.profile_dir is not None:
            copy_profile(self.profile_dir, folder / "profile")
        profile = "profile" if (folder / "profile").is_dir() else None
        notes = {**self.notes, "profile": profile, "truth": list(truth), "labelled_by": labelled_by}
        (folder / NOTES).write_text(notes_text(notes), encoding="utf-8")

    def _was_lying(self, point: Point) -> bool:
        return any(0 <= point[0] - left <= w and 0 <= point[1] - top <= h for left, top, w, h in self.old_boxes)


def cases_in(folder: Path) -> list[Path]:
    """Every folder counts, so that one that has lost its notes fails instead of being passed over."""
    cases = sorted(path for path in folder.iterdir() if path.is_dir() and not path.name.startswith((".", "__")))
    if not cases:
        raise StationError(f"{folder} holds no recordings; add one with `dicestation keep`")
    return cases


def readings(source: FrameSource, watcher: Watcher, readers: Rereaders) -> Iterator[Reading]:
    """One for each throw of a video or folder. An emptied bowl is no throw."""
    for event in watcher.watch(source):
        if isinstance(event, TrayThrow):
            readers.learn_camera(event)
            yield event.to_json()
        elif isinstance(event, BowlRest) and (reading := readers.read_bowl(event.image)).spheres:
            yield {"frame": event.frame, "time_s": round(event.time_s, 3), **reading.to_json()}


def gist(reading: Reading) -> Reading:
    """What must match between a reading and the truth: the faces, or the successes and the winner."""
    if "dice" in reading:
        return {"dice": sorted([die["kind"], die["value"]] for die in reading["dice"])}
    return {"successes": reading["successes"], "winner": reading["winner"]}


def _hints(fields: dict[str, Any]) -> DiceHints:
    numbers = {field.name for field in dataclasses.fields(DiceHints) if field.default is None} - {"count", "nadir_px"}
    return replace(
        DiceHints(),
        **{name: float(fields[name]) for name in numbers if fields.get(name)},  # type: ignore[arg-type]
        kinds=frozenset(map(str, fields.get("kinds", ()))),
        count=int(fields["count"]) if fields.get("count") else None,
        nadir_px=_point(fields["nadir_px"]) if fields.get("nadir_px") else None,
        tray_px=tuple(map(_point, fields.get("tray_px", ()))),
        changed=tuple(map(_box, fields.get("changed", ()))),
        past_throws=past_throws_from_json(fields.get("past_throws", [])),
        known=known_from_json(fields["known"]) if "known" in fields else KnownDice(),
    )


def _point(numbers: Sequence[float]) -> Point:
    x, y = map(float, numbers)
    return x, y


def _box(numbers: Sequence[int]) -> Box:
    left, top, width, height = map(int, numbers)
    return left, top, width, height
