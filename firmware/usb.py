"""USB webcams, through OpenCV."""

import contextlib
import os
import struct
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import cv2

from firmware import opencv_log
from firmware.lockable import CameraError, Settings
from firmware.threaded import ThreadedCamera

WANTED_SIZE_PX = (1920, 1080)
WANTED_FPS = 30
MJPG = cv2.VideoWriter.fourcc(*"MJPG")
EXPOSURE_UNIT_US = 100
# In Video4Linux's terms: a setting's switch, that switch's automatic and manual values, its control, its unit.
# A camera takes only some of the values: for exposure, most take 3 (aperture priority) and 1, but others 0 or 2.
CONTROLS = {
    "exposure_us": (cv2.CAP_PROP_AUTO_EXPOSURE, (3, 0), (1, 2), cv2.CAP_PROP_EXPOSURE, EXPOSURE_UNIT_US),
    "white_kelvin": (cv2.CAP_PROP_AUTO_WB, (1,), (0,), cv2.CAP_PROP_WB_TEMPERATURE, 1),
    "focus_steps": (cv2.CAP_PROP_AUTOFOCUS, (1,), (0,), cv2.CAP_PROP_FOCUS, 1),
}
VIDIOC_S_CTRL, POWER_LINE_FREQUENCY = 0xC008561C, 0x00980918
POWER_LINE_CHOICES = {50: 1, 60: 2}

STOPPED = "Camera stopped. Check its USB cable."
# These systems answer a program without permission just as they do for a busy camera.
PERMISSIONS = {
    "darwin": "macOS may have denied it: allow your terminal under System Settings > Privacy & Security > Camera, "
    "and start the terminal again.",
    "win32": "Windows may have denied it: allow desktop apps under Settings > Privacy & security > Camera.",
}


class UsbCamera(ThreadedCamera):
    """Its controls are locked on Linux only: elsewhere OpenCV's properties have other units, or do nothing."""

    _gain_name = "digital_gain"

    def __init__(self, device: int | str, locked: Mapping[str, float], mains_hz: int):
        self._path = path = Path(f"/dev/video{device}" if isinstance(device, int) else device)
        if sys.platform == "linux":
            _require_access(path)
            _set_power_line(path, mains_hz)
            os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "3")  # seconds for which a dead camera is held
            with opencv_log.silenced():
                capture = cv2.VideoCapture(str(path), cv2.CAP_V4L2)
        else:
            with opencv_log.silenced():
                capture = cv2.VideoCapture(device)
        if not capture.isOpened():
            remedy = "close whatever else uses it, or try another number."
            permission = PERMISSIONS.get(sys.platform)
            remedy = f"{permission} If it is allowed, {remedy}" if permission else remedy.capitalize()
            raise CameraError(f"USB camera {device} would not open. {remedy}")
        _choose_format(capture)
        super().__init__(capture, f"USB camera {device}", STOPPED, locked, mains_hz)

    def modes(self) -> list[str]:
        """OpenCV cannot list them. The install script brings v4l2-ctl, which can while the camera runs."""
        try:
            command = ["v4l2-ctl", "--device", str(self._path), "--list-formats-ext"]
            listed = subprocess.check_output(command, text=True, errors="replace", timeout=5)
        except (OSError, subprocess.SubprocessError):
            return []
        return [line.strip() for line in listed.splitlines() if line.strip()]

    def _ask_device(self) -> Settings:
        settings: Settings = {}
        if sys.platform != "linux":
            return settings
        if (exposure := self._capture.get(cv2.CAP_PROP_EXPOSURE)) > 0:
            settings |= {"exposure_us": exposure * EXPOSURE_UNIT_US, "digital_gain": 1.0}
            if (gain := self._capture.get(cv2.CAP_PROP_GAIN)) >= 0:
                settings["gain_steps"] = gain
        if (kelvin := self._capture.get(cv2.CAP_PROP_WB_TEMPERATURE)) > 0:
            settings["white_kelvin"] = kelvin
        if (focus := self._capture.get(cv2.CAP_PROP_FOCUS)) >= 0:
            settings["focus_steps"] = focus
        return settings

    def _set_device(self, settings: Settings) -> None:
        if sys.platform != "linux":
            return
        for name, (switch, automatic, manual, control, unit) in CONTROLS.items():
            for value in manual if name in settings else automatic:
                if self._capture.set(switch, value):
                    break
            if name in settings:
                self._capture.set(control, round(settings[name] / unit))
        if "gain_steps" in settings:  # it has no switch: manual exposure leaves it wherever it last was
            self._capture.set(cv2.CAP_PROP_GAIN, round(settings["gain_steps"]))


def plugged_in() -> list[str]:
    """The webcams on Linux, as sources whose names stay the same across reboots."""
    return [f"usb:{path}" for path in sorted(Path("/dev/v4l/by-id").glob("*index0"))]


def _require_access(path: Path) -> None:
    if not os.access(path, os.F_OK):
        others = plugged_in()
        remedy = f"Plug it in, or use --source {others[0]}" if others else "Plug it in, or try --demo"
        raise CameraError(f"No USB camera at {path}. {remedy}.")
    if not os.access(path, os.R_OK | os.W_OK):
        raise CameraError(f"This user may not open {path}. Add it to the video group, and log in again.")


def _set_power_line(path: Path, mains_hz: int) -> None:
    """OpenCV has no property for this, and a webcam forgets it when it loses power. Some have no such control."""
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(OSError), path.open("rb+", buffering=0) as device:
            fcntl.ioctl(device, VIDIOC_S_CTRL, struct.pack("Ii", POWER_LINE_FREQUENCY, POWER_LINE_CHOICES[mains_hz]))


def _choose_format(capture: cv2.VideoCapture) -> None:
    """In this order, since the sizes on offer depend on the format."""
    capture.set(cv2.CAP_PROP_FOURCC, MJPG)
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, WANTED_SIZE_PX[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, WANTED_SIZE_PX[1])
    capture.set(cv2.CAP_PROP_FPS, WANTED_FPS)
    if sys.platform == "linux" and capture.get(cv2.CAP_PROP_FOURCC) == MJPG:
        capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
