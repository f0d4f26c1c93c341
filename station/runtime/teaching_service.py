"""Teaching spheres and dice on the running station. Slow work has a thread of its own, so play never waits."""

import contextlib
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from threading import RLock
from typing import IO, Any

from calibration.bowl import SPHERES_FOLDER_NAME, BowlError, forget_sphere, rename_owner, replace_sphere
from calibration.bowl_refining import MapRefiner
from calibration.bowl_teaching import SphereTeaching, TeachingStatus
from firmware.frames import Frame
from station.errors import describe
from station.recordings.cases import Recording
from station.recordings.marking import jpeg
from station.recordings.store import Recordings
from station.runtime.events import TableChanged
from station.runtime.forgotten import Forgotten
from station.runtime.photo_service import LONG_SIDE_PX
from station.runtime.profile_service import ProfileService, map_id
from station.runtime.status import StatusService
from station.runtime.table_service import TableService
from station.table.model.characters import Character
from station.table.model.transaction import ConfirmedFace
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from vision.dice.values import Label
from vision.images import ImageError, decode_image
from vision.pixels import Image
from vision.spheres.maps.rocking import Pauses
from vision.spheres.survey import MOVED
from vision.spheres.values import METHODS, PAINTS, BowlReading

ABANDONED_AFTER_S = 300  # with no roll that could be used; an open page is no sign that anyone is there
ENDED = "that teaching has ended already"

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
        self._lock, self._sphere_files_lock = RLock(), RLock()
        self._worker = ThreadPoolExecutor(1, "teaching")
        self._attended_s = 0.0
        self._last_lesson: Future[None] | None = None
        self._characters = table.snapshot.state.characters
        self._pauses, self._refiner = Pauses(), MapRefiner()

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
            self._pauses = Pauses()
            self._status.update(teaching=None)

    def watch(self, frame: Frame) -> None:
        """A frame in which the bowl is not yet at rest."""
        if self.sphere:
            with self._lock:
                self._pauses.see(frame.grey, frame.full)

    def add_roll(self, image: Image) -> None:
        """The sphere that is being taught has come to rest."""
        with self._lock:
            if teaching := self.sphere:
                self._later(partial(self._add_roll, teaching, image, self._pauses.take()))

    def add_photo(self, data: IO[bytes]) -> TeachingStatus:
        """One roll, as another camera saw it. Raises Refusal if it cannot be used."""
        teaching = self._under_way()
        try:
            image = decode_image(data, "the photo", LONG_SIDE_PX)
        except ImageError as error:
            raise Refusal(str(error)) from error
        progress = self._worker.submit(self._add_roll, teaching, image, photographed=True).result()
        if progress is None:
            raise Refusal(ENDED, UNTIMELY)
        if not progress.accepted:
            raise Refusal(progress.message)
        return progress

    def save(self) -> None:
        self._attended_s = time.monotonic()
        self._worker.submit(self._save, self._under_way()).result()

    def refine_maps(self, image: Image, reading: BowlReading) -> None:
        """From a roll in play, under the station's own camera."""
        if not self._status.current.demo:
            self._later(partial(self._refine_maps, image, reading))

    def taught_map(self, name: str) -> bytes | None:
        return self._profile.sphere_map(name)

    def forget_sphere(self, name: str) -> None:
        files = (self._profile.folder / SPHERES_FOLDER_NAME).glob("*.npz")
        with self._sphere_files_lock:
            self._forgotten.keep(f"sphere {name}", files, partial(forget_sphere, self._profile.folder, name))
        self._profile.reload()

    def _under_way(self) -> SphereTeaching:
        if (teaching := self.sphere) is None:
            raise Refusal("no sphere is being taught; start first", UNTIMELY)
        return teaching

    def _add_roll(
        self, teaching: SphereTeaching, image: Image, pauses: Sequence[Image] = (), *, photographed: bool = False
    ) -> TeachingStatus | None:
        """None if that teaching has ended."""
        if teaching is not self.sphere:
            return None
        progress, picture = teaching.add(image, pauses, photographed=photographed), jpeg(teaching.picture())
        with self._lock:
            if teaching is not self.sphere:
                return None
            self.sphere_map = picture
            if progress.accepted:
                self._attended_s = time.monotonic()
            self._status.update(teaching=progress.to_json())
        return progress

    def _refine_maps(self, image: Image, reading: BowlReading) -> None:
        if changes := self._refiner.learn(image, reading, self._readers.bowl_hints):
            with self._sphere_files_lock:
                for old, new in changes:
                    replace_sphere(self._profile.folder, old, new)
            self._profile.reload_spheres()

    def _follow_renames(self, characters: Mapping[int, Character]) -> None:
        """An undo renames too. A secret creature's name must not reach the public list of spheres."""
        before, self._characters = self._characters, characters
        for now in () if characters is before else characters.values():
            if (was := before.get(now.id)) and was.name != now.name and not now.secret:
                self._later(partial(self._rename_owner, was.name, now.name))

    def _rename_owner(self, old: str, new: str) -> None:
        with self._lock:
            if (teaching := self.sphere) and teaching.status.owner.casefold() == old.casefold():
                teaching.status = replace(teaching.status, owner=new)
                self._status.update(teaching=teaching.status.to_json())
        with self._sphere_files_lock:
            rename_owner(self._profile.folder, old, new)
        self._profile.reload_spheres()

    def _save(self, teaching: SphereTeaching) -> None:
        if teaching is not self.sphere:  # two taps on Save must not make two spheres
            raise Refusal(ENDED, UNTIMELY)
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
        self._follow_renames(event.table.state.characters)
        for face in event.confirmed:
            self._last_lesson = self._later(partial(self._learn, face))
        for key in event.relearned:
            self._later(partial(self._put_back, key))

    def wait_for_lessons(self) -> None:
        """Until every answer so far has been learned."""
        with contextlib.suppress(CancelledError):
            if self._last_lesson:
                self._last_lesson.result()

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
        if photo is None or taught is None:
            return
        image, hints = (
            decode_image(photo, f"photo {face.photo}"),
            Recording.load(self._recordings.folder / face.photo).hints,
        )
        with self._readers.dice_lock:
            taught.teach(
                self._readers.dice_reader, image, Label(face.kind, face.value, face.box, face.name), face.source, hints
            )

    def _later(self, work: Callable[[], object]) -> Future[None]:
        def guarded() -> None:
            try:
                work()
            except (ValueError, OSError) as error:
                log.warning("Nothing was learned: %s", describe(error))
            except Exception:
                log.exception("teaching failed")

        return self._worker.submit(guarded)
