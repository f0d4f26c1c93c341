"""Teaching spheres and dice on the running station. Slow work has a thread of its own, so play never waits."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import RLock
from typing import Any

from calibration.bowl import SPHERES_FOLDER_NAME, BowlError, forget_sphere
from calibration.bowl_teaching import SphereTeaching
from station.errors import describe
from station.recordings.marking import jpeg
from station.recordings.store import Recordings
from station.runtime.events import TableChanged
from station.runtime.forgotten import Forgotten
from station.runtime.profile_service import ProfileService, map_id
from station.runtime.status import StatusService
from station.runtime.table_service import TableService
from station.table.model.transaction import ConfirmedFace
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from vision.images import decode_image
from vision.pixels import Image
from vision.spheres.survey import MOVED
from vision.spheres.values import METHODS, PAINTS

ABANDONED_AFTER_S = 300  # with no roll that could be used; an open page is no sign that anyone is there

log = logging.getLogger(__name__)


class TeachingService:
    def __init__(
        self, profile: ProfileService, recordings: Recordings, table: TableService, status: StatusService
    ) -> None:
        self.sphere: SphereTeaching | None = None  # the one that is being taught
        self.sphere_map: bytes | None = None
        self._left: SphereTeaching | None = None  # one that timed out, kept so that its rolls are not lost
        self._profile, self._readers, self._recordings = profile, profile.readers, recordings
        self._table, self._status = table, status
        self._forgotten = Forgotten(table)
        self._lock = RLock()
        self._worker = ThreadPoolExecutor(1, "teaching")
        self._attended_s = 0.0

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    # Spheres

    def cancel_if_abandoned(self) -> None:
        if (teaching := self.sphere) and time.monotonic() - self._attended_s > ABANDONED_AFTER_S:
            self._left = teaching
            self.cancel()
            self._table.say(
                f"Teaching {teaching.status.owner}'s sphere was left half way, so throws are read again. "
                "Start it again under that name to carry on."
            )

    def start(self, owner: str) -> None:
        with self._lock:
            self._attended_s = time.monotonic()
            left, self._left = self._left, None
            if left and left.status.rolls and left.status.owner.casefold() == owner.casefold():
                self.sphere, self.sphere_map = left, jpeg(left.picture())
            else:
                self.sphere, self.sphere_map = SphereTeaching(self._profile.folder, owner), None
            self._status.update(teaching=self.sphere.status.to_json())

    def cancel(self) -> None:
        with self._lock:
            self.sphere = self.sphere_map = None
            self._status.update(teaching=None)

    def add_roll(self, image: Image) -> None:
        """The sphere that is being taught has come to rest."""
        self._later(partial(self._add_roll, self.sphere, image))

    def save(self) -> None:
        self._attended_s = time.monotonic()
        if (teaching := self.sphere) is None:
            raise Refusal("no sphere is being taught; start first", UNTIMELY)
        self._worker.submit(self._save, teaching).result()

    def taught_map(self, name: str) -> bytes | None:
        return self._profile.sphere_map(name)

    def forget_sphere(self, name: str) -> None:
        files = (self._profile.folder / SPHERES_FOLDER_NAME).glob("*.npz")
        self._forgotten.keep(f"sphere {name}", files, partial(forget_sphere, self._profile.folder, name))
        self._profile.reload()

    def _add_roll(self, teaching: SphereTeaching | None, image: Image) -> None:
        if teaching and teaching is self.sphere:
            progress, picture = teaching.add(image), jpeg(teaching.picture())
            with self._lock:
                if teaching is self.sphere:
                    self.sphere_map = picture
                    if progress.accepted:
                        self._attended_s = time.monotonic()
                    self._status.update(teaching=progress.to_json())

    def _save(self, teaching: SphereTeaching) -> None:
        if teaching is not self.sphere:  # two taps on Save must not make two spheres
            raise Refusal("that teaching has ended already", UNTIMELY)
        try:
            sphere = teaching.finish()
        except BowlError as error:  # the remedy stays on the page until the next roll
            with self._lock:
                if teaching is self.sphere:
                    self._status.update(teaching=teaching.status.to_json() | {"message": f"Not saved: {error}."})
            raise
        warnings = teaching.status.warnings
        # A moved bowl is no fault of the sphere's, and would stay on its card after it had been put back.
        self._profile.sphere_warnings[map_id(sphere)] = [each for each in warnings if each != MOVED.message]
        self._profile.reload()
        self.cancel()
        shares = ", ".join(f"{METHODS[paint]} {share:.0%}" for paint, share in zip(PAINTS, sphere.shares, strict=True))
        self._table.say(" ".join([f"Sphere {sphere.name} is taught: {shares}.", *warnings]))

    # Dice

    def table_changed(self, event: TableChanged) -> None:
        for face in event.confirmed:
            self._later(partial(self._learn, face))
        for key in event.relearned:
            self._later(partial(self._put_back, key))

    def lessons(self) -> list[dict[str, Any]]:
        taught = self._readers.taught_dice
        return [lesson.to_json() for lesson in taught.lessons()] if taught else []

    def lesson_picture(self, lesson: str) -> bytes | None:
        taught = self._readers.taught_dice
        return taught.picture(lesson) if taught else None

    def forget_lesson(self, lesson: str) -> None:
        files = (path for path in (self._profile.folder / "dice").glob("*.json") if path.stem == lesson)
        self._forgotten.keep("lesson", files, partial(self._forget_lesson, lesson))

    def _put_back(self, key: str) -> None:
        self._forgotten.put_back(key)
        self._profile.reload()

    def _forget_lesson(self, lesson: str) -> None:
        with self._readers.dice_lock:
            taught = self._readers.taught_dice
            if taught is None or lesson not in (each.id for each in taught.lessons()):
                raise Refusal(f"there is no lesson {lesson!r}", UNKNOWN)
            taught.forget(lesson)

    def _learn(self, face: ConfirmedFace) -> None:
        photo, taught = self._recordings.photo(face.photo), self._readers.taught_dice
        # A player's own photo may be of other dice, and is in another light.
        if photo is None or taught is None or self._recordings.is_photographed(face.photo):
            return
        image = decode_image(photo, f"photo {face.photo}")
        with self._readers.dice_lock:
            taught.teach(self._readers.dice_reader, image, face.box, face.kind, face.value, face.source)

    def _later(self, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                work()
            except (ValueError, OSError) as error:
                log.warning("Nothing was learned: %s", describe(error))
            except Exception:
                log.exception("teaching failed")

        self._worker.submit(guarded)
