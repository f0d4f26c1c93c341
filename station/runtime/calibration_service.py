"""The guided calibration on the running station. While it runs it takes every frame, so no roll is read."""

import time
from threading import RLock

from calibration.bowl import calibrate_bowl
from calibration.controls import CameraControls
from calibration.session import CalibrationSession
from firmware.cameras import LockableCamera
from firmware.frames import Frame, FrameSource
from station.feed.state import CalibratedView
from station.runtime.profile_service import ProfileService
from station.runtime.status import StatusService
from station.runtime.table_service import TableService
from station.table import commands
from station.table.refusal import UNTIMELY, Refusal

OFFER_EVERY_S = 0.25
ABANDONED_AFTER_S = 300  # with no step taken; an open page is no sign that anyone is there


class CalibrationService:
    def __init__(self, profile: ProfileService, table: TableService, status: StatusService) -> None:
        self.session: CalibrationSession | None = None
        self._profile, self._table, self._status = profile, table, status
        self._camera: CameraControls | None = None
        self._lock = RLock()
        self._offered_s = self._attended_s = 0.0
        self._report_profile()

    def close(self) -> None:
        if session := self.session:
            session.cancel()

    def use_camera(self, source: FrameSource) -> None:
        self._camera = source if isinstance(source, LockableCamera) else None
        if self._camera:
            self.cancel()  # its locked settings were those of the camera that was lost

    def start(self) -> None:
        with self._lock:
            self._attended_s = time.monotonic()
            self.cancel()
            folder, read_dice = self._profile.folder, self._profile.readers.read_dice
            self.session = CalibrationSession(
                folder, read_dice=read_dice, camera=self._camera, calibrate_bowl=calibrate_bowl
            )
            self._show(self.session)

    def act(self, command: commands.Calibrate) -> None:
        with self._lock:
            self._attended_s = time.monotonic()
            if session := self.session:
                session.act(command.model_dump())
                self._show(session)
            elif command.action != "cancel":
                raise Refusal("no calibration is under way; start one first", UNTIMELY)

    def cancel(self) -> None:
        with self._lock:
            if session := self.session:
                session.cancel()
                self._show(session)

    def takes(self, frame: Frame) -> bool:
        now_s = time.monotonic()
        if self.session and now_s - self._attended_s > ABANDONED_AFTER_S:
            self.cancel()
            self._table.say("The calibration was left half way, so it has ended unsaved. Throws are read again.")
        session = self.session
        if session and now_s - self._offered_s >= OFFER_EVERY_S:
            self._offered_s = now_s
            session.offer(frame.full)
            self._show(session)
        return session is not None

    def _show(self, session: CalibrationSession) -> None:
        with self._lock:
            if session is not self.session:
                return
            if not session.finished:
                self._status.update(calibration=session.state())
                return
            if session.saved:
                self._profile.reload()
                self._report_profile()
            self.session = None
            self._table.say(session.state()["instruction"])
            self._status.update(calibration=None)

    def _report_profile(self) -> None:
        profile = self._profile.readers.profile
        known = CalibratedView(tray=bool(profile.tray_px), bowl=bool(profile.bowl_px), scale=bool(profile.px_per_mm))
        self._status.update(calibrated=known if profile.frame_size_px else None)
