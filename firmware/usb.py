"""USB webcams, through OpenCV."""

import os
import sys
import threading
import time
from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from firmware.frames import Frame, Pixels
from firmware.lockable import CameraError, LockableCamera, Settings

WANTED_SIZE_PX = (1920, 1080)
WANTED_FPS = 30
MJPG = cv2.VideoWriter.fourcc(*"MJPG")
EXPOSURE_UNIT_US = 100
# In Video4Linux's terms: a setting's switch, that switch's automatic and manual values, its control, its unit.
CONTROLS = {
    "exposure_us": (cv2.CAP_PROP_AUTO_EXPOSURE, 3, 1, cv2.CAP_PROP_EXPOSURE, EXPOSURE_UNIT_US),
    "white_kelvin": (cv2.CAP_PROP_AUTO_WB, 1, 0, cv2.CAP_PROP_WB_TEMPERATURE, 1),
    "focus_steps": (cv2.CAP_PROP_AUTOFOCUS, 1, 0, cv2.CAP_PROP_FOCUS, 1),
}
AUTOMATIC_FRAMES, LOCKED_FRAMES = 60, 12  # a webcam does not say when a change has taken hold
FIRST_FRAME_S = 5.0
CLOSE_WAIT_S = 0.5
MAX_FAILED_READS = 5
GAMMA = 2.2

STOPPED = "Camera stopped. Check its USB cable."


class UsbCamera(LockableCamera):
    """A thread takes every frame, since the driver would otherwise queue old ones, and keeps the newest.

    JPEG frames stay undecoded until they are looked at. Webcams offer no colour gains, so those are applied here.
    """

    _gain_name = "digital_gain"
    _gain_range = (1.0, 4.0)

    def __init__(self, device: int | str, locked: Mapping[str, float], mains_hz: int):
        super().__init__(mains_hz)
        self._capture = _open(device)
        self._width_px, height_px = _choose_format(self._capture)
        self.description = f"USB camera {device}, {self._width_px}x{height_px}"
        self._arrived = threading.Condition(self._mutex)
        self._newest: tuple[Pixels, float] | None = None
        self._taken = self._given = 0
        self._running = True
        self._present: Settings = {}
        self._curves: Pixels | None = None
        self.lock(locked)
        self._thread = threading.Thread(target=self._take_frames, name="usb-camera", daemon=True)
        self._thread.start()

    def _take_frames(self) -> None:
        failures = 0
        try:
            while self._running and failures < MAX_FAILED_READS:
                if (settings := self._take_change()) is not None:
                    self._apply(settings)
                if not self._wanted and self._frames_since_change % AUTOMATIC_FRAMES == AUTOMATIC_FRAMES - 1:
                    self._present = self._ask_settings()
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
            patience_s = timeout_s if self._taken else max(timeout_s, FIRST_FRAME_S)  # webcams are slow to wake
            self._arrived.wait_for(lambda: self._taken > self._given or not self._running, patience_s)
            if self._newest is None or self._taken == self._given:
                raise CameraError(STOPPED)
            self._given, (raw, time_s), curves = self._taken, self._newest, self._curves
        grey_mode = cv2.IMREAD_REDUCED_GRAYSCALE_4 if self._width_px >= 1280 else cv2.IMREAD_GRAYSCALE
        return Frame(
            self._given - 1,
            time_s,
            lambda: _picture(raw, cv2.IMREAD_COLOR, curves),
            lambda: _picture(raw, grey_mode, curves),
        )

    def _ask_settings(self) -> Settings:
        settings = {"red_gain": 1.0, "blue_gain": 1.0}
        if sys.platform != "linux":  # elsewhere the properties have other units, or do nothing
            return settings
        if (exposure := self._capture.get(cv2.CAP_PROP_EXPOSURE)) > 0:
            settings |= {"exposure_us": exposure * EXPOSURE_UNIT_US, "digital_gain": 1.0}
        if (kelvin := self._capture.get(cv2.CAP_PROP_WB_TEMPERATURE)) > 0:
            settings["white_kelvin"] = kelvin
        if (focus := self._capture.get(cv2.CAP_PROP_FOCUS)) >= 0:
            settings["focus_steps"] = focus
        return settings

    def _apply(self, settings: Settings) -> None:
        self._curves = _gain_curves(settings)
        if sys.platform != "linux":
            return
        for name, (switch, automatic, manual, control, unit) in CONTROLS.items():
            self._capture.set(switch, manual if name in settings else automatic)
            if name in settings:
                self._capture.set(control, round(settings[name] / unit))

    def _has_settled(self) -> bool:
        return self._frames_since_change >= (LOCKED_FRAMES if self._wanted else AUTOMATIC_FRAMES)

    def _present_settings(self) -> Settings:
        return dict(self._present)

    def close(self) -> None:
        self._running = False
        self._thread.join(CLOSE_WAIT_S)


def _open(device: int | str) -> cv2.VideoCapture:
    os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "3")  # seconds that a dead camera holds its device
    path = Path(f"/dev/video{device}" if isinstance(device, int) else device)
    if sys.platform == "linux":
        if not os.access(path, os.F_OK):
            others = [f"usb:{other}" for other in sorted(Path("/dev/v4l/by-id").glob("*index0"))]
            remedy = f"Plug it in, or use --source {others[0]}" if others else "Plug it in, or try --demo"
            raise CameraError(f"No USB camera at {path}. {remedy}.")
        if not os.access(path, os.R_OK | os.W_OK):
            raise CameraError(f"This user may not open {path}. Add it to the video group, and log in again.")
    opencv_log = getattr(cv2.utils, "logging", cv2)  # moved after 4.11
    level = opencv_log.setLogLevel(0)  # our one line says it better
    try:
        capture = cv2.VideoCapture(str(path), cv2.CAP_V4L2) if sys.platform == "linux" else cv2.VideoCapture(device)
    finally:
        opencv_log.setLogLevel(level)
    if not capture.isOpened():
        raise CameraError(f"USB camera {device} would not open. Close whatever else uses it, or try another number.")
    return capture


def _choose_format(capture: cv2.VideoCapture) -> tuple[int, int]:
    """In this order, since the sizes on offer depend on the format. Returns the size that the camera chose."""
    capture.set(cv2.CAP_PROP_FOURCC, MJPG)
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, WANTED_SIZE_PX[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, WANTED_SIZE_PX[1])
    capture.set(cv2.CAP_PROP_FPS, WANTED_FPS)
    if sys.platform == "linux" and capture.get(cv2.CAP_PROP_FOURCC) == MJPG:
        capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
    return round(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), round(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))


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
        raise CameraError("The camera sent a broken picture. Try another USB port or a shorter cable.")
    if curves is None:
        return picture
    return cv2.LUT(picture, curves if picture.ndim == 3 else curves[..., 1].copy())
