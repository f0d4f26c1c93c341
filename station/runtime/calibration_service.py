"""Calibrating and teaching on the running station. Slow work is done on a thread of its own, so play never waits."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import RLock

from calibration.bowl import calibrate_bowl, forget_sphere
from calibration.bowl_teaching import SphereTeaching
from calibration.controls import CameraControls
from calibration.session import CalibrationSession
from firmware.frames import Frame
from station.errors import describe
from station.recordings.marking import jpeg
from station.recordings.store import Recordings
from station.runtime.rig import Rig
from station.runtime.table_service import Keeper
from station.table import commands
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.transaction import ConfirmedFace
from vision.images import decode_image
from vision.pixels import Image
from vision.spheres.values import METHODS, PAINTS

OFFER_EVERY_S = 0.25
ABANDONED_AFTER_S = 600

log = logging.getLogger(__name__)


class Workshop:
    def __init__(self, rig: Rig, keeper: Keeper, recordings: Recordings) -> None:
        self.camera: CameraControls | None = None
        self.calibration: CalibrationSession | None = None
        self.teaching: SphereTeaching | None = None
        self.sphere_map: bytes | None = None
        self._rig, self._keeper, self._recordings = rig, keeper, recordings
        self._lock = RLock()
        self._chores = ThreadPoolExecutor(1, "workshop")
        self._offered_s = self._attended_s = 0.0

    def close(self) -> None:
        if self.calibration:
            self.calibration.cancel()
        self._chores.shutdown(cancel_futures=True)

    def attend(self) -> None:
        """Someone is still at it."""
        self._attended_s = time.monotonic()

    def see(self, frame: Frame) -> bool:
        """Whether calibration has taken this frame, so that it must make no roll."""
        now_s = time.monotonic()
        if (self.calibration or self.teaching) and now_s - self._attended_s > ABANDONED_AFTER_S:
            self.abandon()
        session = self.calibration
        if session and now_s - self._offered_s >= OFFER_EVERY_S:
            self._offered_s = now_s
            session.offer(frame.full)
            self._show_calibration(session)
        return session is not None

    def abandon(self) -> None:
        with self._lock:
            if session := self.calibration:
                session.cancel()
                self._show_calibration(session)
            self._end_teaching()

    # Calibration

    def calibrate(self, command: commands.Calibrate) -> None:
        with self._lock:
            self.attend()
            if command.action == "start":
                self._require_camera()
                self.abandon()
                self.calibration = CalibrationSession(
                    self._rig.folder, read_dice=self._rig.read_dice, camera=self.camera, calibrate_bowl=calibrate_bowl
                )
            elif self.calibration:
                self.calibration.act(command.model_dump())
            elif command.action != "cancel":
                raise Refusal("no calibration is under way; start one first", UNTIMELY)
            if self.calibration:
                self._show_calibration(self.calibration)

    def _show_calibration(self, session: CalibrationSession) -> None:
        with self._lock:
            if session is not self.calibration:
                return
            if not session.finished:
                self._keeper.show(calibration=session.state())
                return
            if session.saved:
                self._rig.reload()
            self.calibration = None
            self._keeper.say(session.state()["instruction"])
            self._keeper.show(calibration=None)

    def _require_camera(self) -> None:
        if self._keeper.state()["camera"]["status"] not in ("watching", "starting"):
            raise Refusal("this needs the camera, and there is no picture from it", UNTIMELY)

    # Spheres

    def teach_sphere(self, command: commands.TeachSphere) -> None:
        with self._lock:
            self.attend()
            if command.action == "start":
                if command.owner is None:
                    raise Refusal("say whose sphere it is, as the owner")
                self._require_camera()
                begun = SphereTeaching(self._rig.folder, command.owner)
                self.abandon()
                self.teaching = begun
                self._keeper.show(teaching=begun.status.to_json())
                return
            if command.action == "cancel":
                self._end_teaching()
                return
            teaching = self.teaching
        if teaching is None:
            raise Refusal("no sphere is being taught; start first", UNTIMELY)
        self._chores.submit(self._save_sphere, teaching).result()

    def _save_sphere(self, teaching: SphereTeaching) -> None:
        if teaching is not self.teaching:  # two taps on Save must not make two spheres
            raise Refusal("that teaching has ended already", UNTIMELY)
        sphere = teaching.finish()
        self._rig.reload()
        self._end_teaching()
        shares = ", ".join(f"{METHODS[paint]} {share:.0%}" for paint, share in zip(PAINTS, sphere.shares, strict=True))
        self._keeper.say(f"Sphere {sphere.name} is taught: {shares}.")

    def show_sphere(self, image: Image) -> None:
        """The sphere that is being taught has come to rest."""
        teaching = self.teaching

        def add() -> None:
            if teaching and teaching is self.teaching:
                status, picture = teaching.add(image), jpeg(teaching.picture())
                with self._lock:
                    if teaching is self.teaching:
                        self.sphere_map = picture
                        self._keeper.show(teaching=status.to_json())

        self.attend()
        self._later(add)

    def _end_teaching(self) -> None:
        with self._lock:
            self.teaching = self.sphere_map = None
            self._keeper.show(teaching=None)

    def forget_sphere(self, name: str) -> None:
        forget_sphere(self._rig.folder, name)
        self._rig.reload()

    # Dice

    def learn(self, lesson: ConfirmedFace) -> None:
        def teach() -> None:
            photo, taught = self._recordings.photo(lesson.photo), self._rig.taught_dice
            if photo is None or taught is None:
                return
            image = decode_image(photo, f"photo {lesson.photo}")
            with self._rig.reader_lock:
                taught.teach(self._rig.dice_reader, image, lesson.box, lesson.kind, lesson.value, lesson.source)

        self._later(teach)

    def forget_lesson(self, lesson: str) -> None:
        with self._rig.reader_lock:
            taught = self._rig.taught_dice
            if taught is None or lesson not in (each.id for each in taught.lessons()):
                raise Refusal(f"there is no lesson {lesson!r}", UNKNOWN)
            taught.forget(lesson)

    def _later(self, chore: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                chore()
            except (ValueError, OSError) as error:
                log.warning("Nothing was learned: %s", describe(error))
            except Exception:
                log.exception("teaching failed")

        self._chores.submit(guarded)
