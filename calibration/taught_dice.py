"""The dice that a user has taught: one file a lesson, in the profile's `dice` folder.

A lesson keeps the die's picture as well as its features, so that it still works after the models change.
"""

import base64
import contextlib
import uuid
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from calibration.errors import DamagedFileError, ProfileError
from calibration.storage import JsonFile
from vision.dice.examples import Example, Label, cut_examples, study
from vision.dice.reader import NO_HINTS, DiceReader
from vision.dice.values import FACES, TaughtFace
from vision.network import fingerprint
from vision.pixels import Box, Image, Point

MOST_LESSONS = 3000


@dataclass(frozen=True, eq=False)
class Lesson:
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
            "source": self.source,
            "time": self.time,
        }


def _check_face(kind: str, value: int) -> None:
    if value not in FACES.get(kind, ()):
        raise ProfileError(f"a {kind} cannot show {value}; name a face that the die has")


def _parse(fields: dict[str, Any]) -> Lesson:
    for value in (fields["value"], *fields["neighbours"]):
        _check_face(fields["kind"], value)
    (red, green, blue), (x, y) = map(int, fields["rgb"]), map(float, fields["aim_px"])
    features = np.frombuffer(base64.b64decode(fields["features"]), "<f4")
    face = TaughtFace(fields["kind"], int(fields["value"]), features, (red, green, blue), tuple(fields["neighbours"]))
    jpeg = base64.b64decode(fields["jpeg"])
    return Lesson(
        str(fields["id"]), str(fields["source"]), str(fields["time"]), jpeg, (x, y), face, str(fields["models"])
    )


_LESSON_FILE = JsonFile("dicestation-taught-die", 1, _parse, remedy="delete it and teach that face again")


class TaughtDice:
    def __init__(self, profile_folder: Path) -> None:
        self._folder = profile_folder / "dice"
        self._lessons: dict[str, Lesson] = {}
        self._paths: dict[str, Path] = {}
        reader = None
        for path in sorted(self._folder.glob("[!.]*.json")):
            if (lesson := _LESSON_FILE.read(path)) is None:
                continue
            if lesson.models != fingerprint():
                reader = reader or DiceReader()
                lesson = _restudied(reader, lesson, path)
            self._lessons[lesson.id], self._paths[lesson.id] = lesson, path

    def faces(self) -> tuple[TaughtFace, ...]:
        return tuple(lesson.face for lesson in self.lessons())

    def lessons(self) -> list[Lesson]:
        """Oldest first."""
        return sorted(self._lessons.values(), key=lambda lesson: lesson.time)

    def picture(self, lesson_id: str) -> bytes | None:
        lesson = self._lessons.get(lesson_id)
        return lesson.jpeg if lesson else None

    def teach(
        self, reader: DiceReader, image: Image, box: Box, kind: str, value: int, source: str = "correction"
    ) -> Lesson:
        """Learn that the die in this box shows this face."""
        _check_face(kind, value)
        (example,) = cut_examples(reader, image, [Label(kind, value, box)], NO_HINTS)
        return self.add(reader, example, source)

    def add(self, reader: DiceReader, example: Example, source: str) -> Lesson:
        """A new lesson on the very same picture replaces the old one, so that a slip can be put right."""
        jpeg = cv2.imencode(".jpg", example.patch, [cv2.IMWRITE_JPEG_QUALITY, 94])[1].tobytes()
        twin = next((lesson.id for lesson in self.lessons() if lesson.jpeg == jpeg), None)
        if twin is None and len(self._lessons) >= MOST_LESSONS:
            raise ProfileError(f"the profile holds {MOST_LESSONS} lessons, which is the limit; forget some first")
        lesson_id, now = twin or uuid.uuid4().hex[:10], datetime.now(UTC).isoformat(timespec="milliseconds")
        lesson = Lesson(lesson_id, source, now, jpeg, example.aim_px, study(reader, example), fingerprint())
        path = self._paths.get(lesson_id, self._folder / f"{lesson_id}.json")
        _write(lesson, path)
        self._lessons[lesson_id], self._paths[lesson_id] = lesson, path
        return lesson

    def forget(self, lesson_id: str) -> None:
        if lesson_id not in self._lessons:
            raise ProfileError(f"there is no lesson {lesson_id[:40]!r}; `dicestation teach dice --list` names them")
        self._paths[lesson_id].unlink(missing_ok=True)
        del self._lessons[lesson_id], self._paths[lesson_id]


def _write(lesson: Lesson, path: Path) -> None:
    fields = {
        "rgb": lesson.face.rgb,
        "neighbours": lesson.face.neighbours,
        "aim_px": lesson.aim_px,
        "models": lesson.models,
        "features": base64.b64encode(lesson.face.features.astype("<f4").tobytes()).decode(),
        "jpeg": base64.b64encode(lesson.jpeg).decode(),
    }
    _LESSON_FILE.write(path, lesson.to_json() | fields)


def _restudied(reader: DiceReader, lesson: Lesson, path: Path) -> Lesson:
    patch = cv2.imdecode(np.frombuffer(lesson.jpeg, np.uint8), cv2.IMREAD_COLOR) if lesson.jpeg else None
    if patch is None:
        raise DamagedFileError(f"the picture in {path} is damaged; delete the file and teach that face again")
    face = study(reader, Example(lesson.face.kind, lesson.face.value, patch, lesson.aim_px))
    lesson = replace(lesson, face=face, models=fingerprint())
    with contextlib.suppress(ProfileError):  # a read-only profile still works; it is only slower to open
        _write(lesson, path)
    return lesson
