"""The dice that a user has taught: one file a lesson, in the profile's `dice` folder.

A lesson keeps the die's picture as well as its features, so that it still works after the models change.
"""

import base64
import contextlib
import uuid
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from calibration.errors import DamagedFileError, ProfileError
from calibration.storage import JsonFile
from vision.dice.examples import Example, cut_examples, study
from vision.dice.faces import FEATURES
from vision.dice.reader import NO_HINTS, DiceReader
from vision.dice.values import FACES, DiceHints, Label, TaughtFace
from vision.network import fingerprint
from vision.pieces import face_named
from vision.pixels import Image, Point

MOST_LESSONS = 3000


@dataclass(frozen=True, eq=False)
class DieLesson:
    id: str
    source: str  # "photo", "correction" or "question"
    time: str
    jpeg: bytes
    aim_px: Point
    face: TaughtFace
    models: str  # the fingerprint of the models that made the face's features

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "kind": self.face.kind,
            "value": self.face.value,
            "face": self.face.name,
            "source": self.source,
            "time": self.time,
        }


def _check_face(kind: str, value: int, name: str | None = None) -> None:
    if kind not in FACES or not (value in FACES[kind] or (name and value == 0)):
        raise ProfileError(f"a {kind} cannot show {value}; name a face that the die has")


def _parse(fields: dict[str, Any]) -> DieLesson:
    kind, name = fields["kind"], face_named(str(fields["face"])) if fields.get("face") else None
    _check_face(kind, fields["value"], name)
    for value in fields["neighbours"]:
        _check_face(kind, value)
    (red, green, blue), (x, y) = map(int, fields["rgb"]), map(float, fields["aim_px"])
    features = np.frombuffer(base64.b64decode(fields["features"]), "<f4")
    face = TaughtFace(kind, int(fields["value"]), features, (red, green, blue), tuple(fields["neighbours"]), name)
    jpeg = base64.b64decode(fields["jpeg"])
    if fields["models"] == fingerprint() and not (len(features) == FEATURES and np.isfinite(features).all()):
        raise ValueError("its features are not whole")
    return DieLesson(
        str(fields["id"]), str(fields["source"]), str(fields["time"]), jpeg, (x, y), face, str(fields["models"])
    )


_LESSON_FILE = JsonFile("dicestation-taught-die", 1, _parse, remedy="delete it and teach that face again")


class TaughtDice:
    """A lesson that cannot be read is left out, and `warnings` names it."""

    def __init__(self, profile_folder: Path) -> None:
        self._folder = profile_folder / "dice"
        self._lessons: dict[str, DieLesson] = {}
        self._paths: dict[str, Path] = {}
        self._unread: dict[Path, ProfileError] = {}
        reader = cache(DiceReader)
        for path in sorted(self._folder.glob("[!.]*.json")):
            try:
                lesson = _LESSON_FILE.read(path)
                if lesson and lesson.models != fingerprint():
                    lesson = _restudied(reader(), lesson, path)
            except ProfileError as error:
                lesson, self._unread[path] = None, error
            if lesson:
                self._lessons[lesson.id], self._paths[lesson.id] = lesson, path

    @property
    def warnings(self) -> list[str]:
        return [f"One lesson is left out: {error}." for error in self._unread.values()]

    def faces(self) -> tuple[TaughtFace, ...]:
        return tuple(lesson.face for lesson in self.lessons())

    def lessons(self) -> list[DieLesson]:
        """Oldest first."""
        return sorted(self._lessons.values(), key=lambda lesson: lesson.time)

    def picture(self, lesson_id: str) -> bytes | None:
        lesson = self._lessons.get(lesson_id)
        return lesson.jpeg if lesson else None

    def teach(
        self, reader: DiceReader, image: Image, label: Label, source: str = "correction", hints: DiceHints = NO_HINTS
    ) -> DieLesson:
        """Learn that the die in the label's box shows its face. `hints` are those that the picture was read with."""
        _check_face(label.kind, label.value, label.name)
        (example,) = cut_examples(reader, image, [label], hints)
        return self.add(reader, example, source)

    def add(self, reader: DiceReader, example: Example, source: str) -> DieLesson:
        """A new lesson on the very same picture replaces the old one, so that a slip can be put right."""
        jpeg = cv2.imencode(".jpg", example.patch, [cv2.IMWRITE_JPEG_QUALITY, 94])[1].tobytes()
        twin = next((lesson.id for lesson in self.lessons() if lesson.jpeg == jpeg), None)
        if twin is None and len(self._lessons) >= MOST_LESSONS:
            raise ProfileError(f"the profile holds {MOST_LESSONS} lessons, which is the limit; forget some first")
        lesson_id, now = twin or uuid.uuid4().hex[:10], datetime.now(UTC).isoformat(timespec="milliseconds")
        lesson = DieLesson(lesson_id, source, now, jpeg, example.aim_px, study(reader, example), fingerprint())
        path = self._paths.get(lesson_id, self._folder / f"{lesson_id}.json")
        _write(lesson, path)
        self._lessons[lesson_id], self._paths[lesson_id] = lesson, path
        return lesson

    def forget(self, lesson_id: str) -> None:
        if lesson_id not in self._lessons:
            raise ProfileError(f"there is no lesson {lesson_id[:40]!r}; `dicestation teach dice --list` names them")
        self._paths[lesson_id].unlink(missing_ok=True)
        del self._lessons[lesson_id], self._paths[lesson_id]

    def forget_all(self) -> int:
        """Damaged lessons go too, but not those of a later release. Returns how many went."""
        damaged = [path for path, error in self._unread.items() if isinstance(error, DamagedFileError)]
        count = len(self._lessons) + len(damaged)
        for lesson_id in list(self._lessons):
            self.forget(lesson_id)
        for path in damaged:
            path.unlink(missing_ok=True)
            del self._unread[path]
        return count


def _write(lesson: DieLesson, path: Path) -> None:
    fields = {
        "rgb": lesson.face.rgb,
        "neighbours": lesson.face.neighbours,
        "aim_px": lesson.aim_px,
        "models": lesson.models,
        "features": base64.b64encode(lesson.face.features.astype("<f4").tobytes()).decode(),
        "jpeg": base64.b64encode(lesson.jpeg).decode(),
    }
    _LESSON_FILE.write(path, lesson.to_json() | fields)


def _restudied(reader: DiceReader, lesson: DieLesson, path: Path) -> DieLesson:
    patch = cv2.imdecode(np.frombuffer(lesson.jpeg, np.uint8), cv2.IMREAD_COLOR) if lesson.jpeg else None
    if patch is None:
        raise DamagedFileError(f"the picture in {path} is damaged; delete the file and teach that face again")
    face = study(reader, Example(lesson.face.kind, lesson.face.value, patch, lesson.aim_px, lesson.face.name))
    lesson = replace(lesson, face=face, models=fingerprint())
    with contextlib.suppress(ProfileError):  # a read-only profile still works; it is only slower to open
        _write(lesson, path)
    return lesson
