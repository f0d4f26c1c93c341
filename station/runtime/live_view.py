"""What the camera sees now. Full frames are fetched only while someone is looking."""

import math
import time

from firmware.frames import Frame
from station.recordings.marking import jpeg
from station.runtime.calibration_service import CalibrationService
from vision.pixels import Image

LONG_SIDE_PX = 960
EVERY_S, KEPT_UP_S = 0.2, 3.0


class LiveView:
    def __init__(self, calibration: CalibrationService) -> None:
        self._calibration = calibration
        self._image: Image | None = None
        self._taken_s = self._wanted_s = -math.inf

    def see(self, frame: Frame) -> None:
        now_s = time.monotonic()
        if now_s - self._wanted_s > KEPT_UP_S:
            self._image = None
        elif now_s - self._taken_s >= EVERY_S:
            self._image, self._taken_s = frame.full, now_s

    def jpeg(self) -> bytes | None:
        """The first call may find no picture."""
        self._wanted_s = time.monotonic()
        if session := self._calibration.session:
            return session.live_jpeg()
        image = self._image
        return jpeg(image, LONG_SIDE_PX) if image is not None and self._wanted_s - self._taken_s < KEPT_UP_S else None
