"""What webcams and network streams share: an OpenCV capture that a thread keeps drained, and gains applied by us."""

import threading
import time
from collections.abc import Mapping

import cv2
import numpy as np

from firmware.frames import Frame, Pixels
from firmware.lockable import CameraError, LockableCamera, Settings

AUTOMATIC_FRAMES, LOCKED_FRAMES = 60, 12  # such a camera does not say when a change has taken hold
FIRST_FRAME_S = 5.0
CLOSE_WAIT_S = 0.5
MAX_FAILED_READS = 5
GAMMA = 2.2


class ThreadedCamera(LockableCamera):
    """A thread takes every frame, since the driver or the network would otherwise queue old ones, and keeps the newest.

    Undecoded JPEG frames stay so until they are looked at. No colour gains are on offer, so they are applied here.
    """

    _gain_range = (1.0, 4.0)

    def __init__(self, capture: cv2.VideoCapture, name: str, stopped: str, locked: Mapping[str, float], mains_hz: int):
        """`stopped` is what to say when the frames cease."""
        super().__init__(mains_hz)
        self._capture, self._stopped = capture, stopped
        self._width_px = round(capture.get(cv2.CAP_PROP_FRAME_WIDTH))
        self.description = f"{name}, {self._width_px}x{round(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))}"
        self._arrived = threading.Condition(self._mutex)
        self._newest: tuple[Pixels, float] | None = None
        self._taken = self._given = 0
        self._running = True
        self._present: Settings = {}
        self._curves: Pixels | None = None
        self.lock(locked)
        self._thread = threading.Thread(target=self._take_frames, name="camera-frames", daemon=True)
        self._thread.start()

    def _ask_device(self) -> Settings:
        """Where the device's own controls stand, if it has any."""
        return {}

    def _set_device(self, settings: Settings) -> None:
        """Lock the device's own controls that are in `settings`, and make the rest automatic."""

    def _take_frames(self) -> None:
        failures = 0
        try:
            while self._running and failures < MAX_FAILED_READS:
                if (settings := self._take_change()) is not None:
                    self._curves = _gain_curves(settings)
                    self._set_device(settings)
                if not self._wanted and self._frames_since_change % AUTOMATIC_FRAMES == AUTOMATIC_FRAMES - 1:
                    self._present = {"red_gain": 1.0, "blue_gain": 1.0} | self._ask_device()
                ok, raw = self._capture.read()
                failures = 0 if ok and _is_whole(raw) else failures + 1
                if not failures:
                    with self._arrived:
                        self._newest = raw, time.monotonic()
                        self._taken += 1
                        self._frames_since_change += 1
                        self._arrived.notify_all()
        except cv2.error:
            pass  # read() reports it
        finally:
            with self._arrived:
                self._running = False
                self._arrived.notify_all()
            self._capture.release()  # here, since releasing under a blocked read can crash

    def read(self, timeout_s: float = 2.0) -> Frame:
        with self._arrived:
            patience_s = timeout_s if self._taken else max(timeout_s, FIRST_FRAME_S)  # cameras are slow to wake
            self._arrived.wait_for(lambda: self._taken > self._given or not self._running, patience_s)
            if self._newest is None or self._taken == self._given:
                raise CameraError(self._stopped)
            self._given, (raw, time_s), curves = self._taken, self._newest, self._curves
        grey_mode = cv2.IMREAD_REDUCED_GRAYSCALE_4 if self._width_px >= 1280 else cv2.IMREAD_GRAYSCALE
        colour_mode = cv2.IMREAD_REDUCED_COLOR_4 if self._width_px >= 1280 else cv2.IMREAD_COLOR
        return Frame(
            self._given - 1,
            time_s,
            lambda: _picture(raw, cv2.IMREAD_COLOR, curves),
            lambda: _picture(raw, grey_mode, curves),
            lambda: _picture(raw, colour_mode, curves),
        )

    def _has_settled(self) -> bool:
        return self._frames_since_change >= (LOCKED_FRAMES if self._wanted else AUTOMATIC_FRAMES)

    def _present_settings(self) -> Settings:
        return dict(self._present)

    def close(self) -> None:
        self._running = False
        self._thread.join(CLOSE_WAIT_S)


def _is_whole(raw: Pixels) -> bool:
    """A busy USB bus now and then cuts a JPEG short, and its missing half would look like movement."""
    if raw.ndim == 3:
        return True
    data = raw.tobytes()
    return data.startswith(b"\xff\xd8") and b"\xff\xd9" in data


def _gain_curves(settings: Settings) -> Pixels | None:
    gains = np.array([settings.get("blue_gain", 1.0), 1.0, settings.get("red_gain", 1.0)])
    gains = np.clip(gains * settings.get("digital_gain", 1.0), 0.01, None)
    if np.allclose(gains, 1.0):
        return None
    curves: Pixels = np.clip(np.arange(256)[:, None] * gains ** (1 / GAMMA), 0, 255).round().astype(np.uint8)
    return curves.reshape(256, 1, 3)


def _picture(raw: Pixels, mode: int, curves: Pixels | None) -> Pixels:
    picture = raw if raw.ndim == 3 else cv2.imdecode(raw.reshape(-1), mode)
    if picture is None:
        raise CameraError("The camera sent a broken picture. Check its connection; for USB, try another port or cable.")
    if curves is None:
        return picture
    return cv2.LUT(picture, curves if picture.ndim == 3 else curves[..., 1].copy())
