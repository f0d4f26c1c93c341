"""The Pi's ribbon cameras, through picamera2."""

import contextlib
import logging
import math
import os
import time
import traceback
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2

from firmware.focus import FocusRetry
from firmware.frames import Frame, Pixels
from firmware.lockable import CameraError, LockableCamera, Settings, flicker_period_us

log = logging.getLogger(__name__)

SMALL_WIDTH_PX = 384  # a multiple of 128 needs no padding on either Pi
BUFFERS = 4
STEADY_FRAMES = 8
CONTROL_DELAY_FRAMES = 12  # no change can show sooner than the buffers and the sensor allow
FOCUS_START_FRAMES = 45
REFOCUS_FRAMES = 55  # are held back at most, which is under the two seconds that mean a stopped camera
GIVE_UP_FRAMES = 240  # flickering light can keep the automatics hunting for ever

# libcamera's enumerations
AF_MODE_MANUAL, AF_MODE_AUTO, AF_RANGE_FULL, AF_TRIGGER_START = 0, 1, 2, 0
AF_STATE_SCANNING, AF_STATE_FAILED = 1, 3
FLICKER_MODE_MANUAL = 1

STOPPED = "Camera stopped. Check its ribbon cable with the power off; if it stays stopped, unplug the Pi for a moment."


@dataclass(frozen=True)
class Mode:
    """A sensor mode that shows the lens's whole view. Left to choose, libcamera often takes a cropped one."""

    name: str
    size_px: tuple[int, int]
    bit_depth: int | None
    field_of_view_deg: float | None = None


MODES = {
    "imx219": Mode("Camera Module 2", (1640, 1232), 10, 62),
    "imx708": Mode("Camera Module 3", (2304, 1296), 10, 66),
    "imx708_wide": Mode("Camera Module 3 Wide", (2304, 1296), 10, 102),
    "imx477": Mode("High Quality Camera", (2028, 1520), 12),
}


class PiCamera(LockableCamera):
    """Two streams of one view: a small one to watch, and the full one, copied only when it is asked for."""

    _gain_name = "analogue_gain"

    def __init__(self, number: int, locked: Mapping[str, float], mains_hz: int):
        super().__init__(mains_hz)
        self._request: Any = None
        self._index = -1
        self._recent: deque[Settings] = deque(maxlen=STEADY_FRAMES)
        self._scanning = self._has_scanned = False
        self._frames_since_trigger = 0
        self._focus_retry: FocusRetry | None = None  # while the last search for focus has failed
        self.lock(locked)
        self._camera, model = _acquire(number)
        try:
            self._start(model)
        except Exception as error:
            self.close()
            raise CameraError(f"The camera ({model}) would not start: {error}. Check its cable, and reboot.") from error

    def _start(self, model: str) -> None:
        camera = self._camera
        mode = MODES.get(model.removesuffix("_noir")) or _widest_mode(camera, model)
        width, height = mode.size_px
        configuration = camera.create_video_configuration(
            main={"size": mode.size_px, "format": "RGB888"},  # which is B, G, R in memory, as OpenCV wants
            lores={"size": (SMALL_WIDTH_PX, 2 * round(SMALL_WIDTH_PX * height / width / 2)), "format": "YUV420"},
            sensor={"output_size": mode.size_px, "bit_depth": mode.bit_depth},
            buffer_count=BUFFERS,
        )
        camera.configure(configuration)
        self._streams = {name: dict(camera.camera_configuration()[name]) for name in ("main", "lores")}
        self._limits = dict(camera.camera_controls)
        least_gain, most_gain, _ = self._limits.get("AnalogueGain", (1.0, 16.0, None))
        self._gain_range = float(least_gain), float(most_gain)
        self.field_of_view_deg = mode.field_of_view_deg
        self.description = "{}, {}x{}".format(mode.name, *self._streams["main"]["size"])
        self._apply_change()  # only now: configuring discards controls
        camera.start()

    def read(self, timeout_s: float = 2.0) -> Frame:
        if self._camera is None:
            raise CameraError("The camera is closed.")
        try:
            self._apply_change()
            self._capture(timeout_s)
            if self._focus_retry and self._focus_retry.is_due(self._grey(self._request)):
                self._refocus(timeout_s)
        except Exception as error:
            with contextlib.suppress(Exception):
                self._camera.cancel_all_and_flush()  # or the waiting job swallows the next frame, and blocks stop()
            raise CameraError(STOPPED) from error
        self._index += 1
        request = self._request
        full, grey, colour = (partial(fetch, request) for fetch in (self._full, self._grey, self._colour))
        return Frame(self._index, time.monotonic(), full, grey, colour)

    def modes(self) -> list[str]:
        # Not `sensor_modes`, which reconfigures the camera, and so cannot be read while it runs.
        return [f"{mode['format']} {mode['size']}" for mode in getattr(self._camera, "_raw_modes", ())]

    def _capture(self, timeout_s: float) -> None:
        self._release()
        # A loose cable raises nothing, it only stops the frames. And a wait of 0 would return a job.
        self._request = self._camera.capture_request(wait=max(float(timeout_s), 0.001))
        self._observe(self._request.get_metadata())

    def _refocus(self, timeout_s: float) -> None:
        """The frames meanwhile are held back, so that the dice which set it off are read sharp."""
        self._camera.set_controls({"AfTrigger": AF_TRIGGER_START})
        self._begin_search()
        for _ in range(REFOCUS_FRAMES):
            self._capture(timeout_s)
            if self._has_scanned and not self._scanning:
                return

    def _begin_search(self) -> None:
        self._has_scanned, self._frames_since_trigger, self._focus_retry = False, 0, None

    def _array(self, request: Any, stream: str) -> Pixels:
        if request is not self._request:
            raise CameraError("The frame's buffer has gone back to the camera; use a frame before reading the next.")
        array: Pixels = request.make_array(stream)
        return array

    def _grey(self, request: Any) -> Pixels:
        width, height = self._streams["lores"]["size"]
        return self._array(request, "lores")[:height, :width]  # YUV keeps its rows' padding

    def _colour(self, request: Any) -> Pixels:
        width = self._streams["lores"]["size"][0]
        return cv2.cvtColor(self._array(request, "lores"), cv2.COLOR_YUV2BGR_I420)[:, :width]

    def _full(self, request: Any) -> Pixels:
        array, stream = self._array(request, "main"), self._streams["main"]
        if stream["format"] == "RGB888":
            return array
        conversions = {"YUV420": cv2.COLOR_YUV2BGR_I420, "NV12": cv2.COLOR_YUV2BGR_NV12}
        if stream["format"] not in conversions:
            raise CameraError(f"The camera gives {stream['format']}, which cannot be read. Try --source usb:0.")
        return cv2.cvtColor(array, conversions[stream["format"]])[:, : stream["size"][0]].copy()

    def _apply_change(self) -> None:
        settings = self._take_change()
        if settings is None:
            return
        self._begin_search()
        controls = _controls_for(settings, self._mains_hz)
        # Focus controls exist only with a motor, and colour controls only on a colour sensor.
        self._camera.set_controls({name: value for name, value in controls.items() if name in self._limits})

    def _observe(self, metadata: Mapping[str, Any]) -> None:
        names = {"ExposureTime": "exposure_us", "AnalogueGain": "analogue_gain", "LensPosition": "lens_dioptres"}
        seen = {name: float(metadata[key]) for key, name in names.items() if key in metadata and key in self._limits}
        if "ColourGains" in metadata:
            seen["red_gain"], seen["blue_gain"] = map(float, metadata["ColourGains"])
        with self._mutex:
            self._recent.append(seen)
            self._frames_since_change += 1
            self._frames_since_trigger += 1
            self._scanning = metadata.get("AfState") == AF_STATE_SCANNING
            self._has_scanned |= self._scanning
            # Until a new search has begun, the state is still that of the one before.
            searched = self._has_scanned or self._frames_since_trigger >= FOCUS_START_FRAMES
            if searched and metadata.get("AfState") == AF_STATE_FAILED and "lens_dioptres" not in self._wanted:
                self._focus_retry = self._focus_retry or FocusRetry()

    def _has_settled(self) -> bool:
        frames = self._frames_since_change
        if not CONTROL_DELAY_FRAMES <= frames < GIVE_UP_FRAMES:
            return frames >= GIVE_UP_FRAMES
        searches = "AfTrigger" in self._limits and "lens_dioptres" not in self._wanted
        if searches and (self._scanning or not (self._has_scanned or frames >= FOCUS_START_FRAMES)):
            return False
        if self._wanted:
            return _close(self._recent[-1], self._wanted)
        return all(_close(seen, self._recent[-1]) for seen in self._recent)

    def _present_settings(self) -> Settings:
        settings = dict(self._recent[-1]) if self._recent else {}
        if self._focus_retry:  # wherever a failed search left the lens, it is no focus to keep
            settings.pop("lens_dioptres", None)
        return settings

    def _release(self) -> None:
        request, self._request = self._request, None
        if request is not None:
            request.release()

    def close(self) -> None:
        camera, self._camera = self._camera, None
        if camera is None:
            return
        for step in (self._release, camera.cancel_all_and_flush, camera.stop, camera.close):
            try:
                step()
            except Exception as error:  # a failed camera must still be given back, or it cannot be opened again
                log.warning("While closing the camera: %s", error)


def _acquire(number: int) -> tuple[Any, str]:
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:ERROR")
    try:
        from picamera2 import Picamera2
    except ModuleNotFoundError as error:
        raise CameraError(
            f"No Pi camera: {error.name} is not installed. On a Pi, run deploy/install.sh; "
            "elsewhere, use --source usb:0, a video, or --demo."
        ) from error
    except Exception as error:  # such as a ValueError from a module built for another numpy
        raise CameraError(
            f"picamera2 cannot be loaded ({error}). Run deploy/install.sh again: it keeps the system's numpy."
        ) from error
    try:
        ribbon = [(n, info) for n, info in enumerate(Picamera2.global_camera_info()) if "/usb" not in info["Id"]]
        if number < len(ribbon):
            position, info = ribbon[number]
            return Picamera2(position), str(info.get("Model", "unknown"))
    except Exception as error:
        _close_leaked_pipe(error)
        if "busy" in f"{error} {error.__cause__}".lower():
            raise CameraError(
                "The camera is in use. Stop the other program first (sudo systemctl stop dicestation)."
            ) from error
        raise CameraError(
            f"The camera would not open: {error.__cause__ or error}. Check its cable, and reboot."
        ) from error
    raise CameraError(
        "No Pi camera found. Power off and check both ends of its ribbon cable; for a webcam, use --source usb:0."
    )


def _close_leaked_pipe(error: Exception) -> None:
    """Picamera2 makes a pipe before it tries the camera, and never closes it if that fails.

    Retrying a busy camera would use up the station's file descriptors in an hour. Only the traceback holds the object.
    """
    for frame, _ in traceback.walk_tb(error.__traceback__):
        unopened: Any = frame.f_locals.get("self")
        if hasattr(unopened, "notifymeread") and not unopened.notifymeread.closed and not unopened.is_open:
            unopened.notifymeread.close()
            os.close(unopened.notifyme_w)


def _widest_mode(camera: Any, model: str) -> Mode:
    """For a sensor that is not in the table: of the modes that crop least, the largest that is fast enough."""
    modes = [mode for mode in camera.sensor_modes if "crop_limits" in mode]
    if not modes:
        return Mode(model, tuple(camera.sensor_resolution), None)
    widest = max(math.prod(mode["crop_limits"][2:]) for mode in modes)
    whole = [mode for mode in modes if math.prod(mode["crop_limits"][2:]) > 0.97 * widest]
    best = max(whole, key=lambda mode: (min(mode["fps"], 29), math.prod(mode["size"])))
    return Mode(model, tuple(best["size"]), best["bit_depth"])


def _controls_for(settings: Settings, mains_hz: int) -> dict[str, Any]:
    controls: dict[str, Any] = {
        "AeEnable": "exposure_us" not in settings,
        "ExposureTime": round(settings.get("exposure_us", 0)),  # zero means automatic
        "AnalogueGain": settings.get("analogue_gain", 0.0),
        "AeFlickerMode": FLICKER_MODE_MANUAL,
        "AeFlickerPeriod": flicker_period_us(mains_hz),
        "AwbEnable": True,
    }
    if "red_gain" in settings and "blue_gain" in settings:
        controls |= {"AwbEnable": False, "ColourGains": (settings["red_gain"], settings["blue_gain"])}
    if "lens_dioptres" in settings:
        return controls | {"AfMode": AF_MODE_MANUAL, "LensPosition": settings["lens_dioptres"]}
    # Once, never continuously: a passing hand must not pull the focus away from the tray.
    return controls | {"AfMode": AF_MODE_AUTO, "AfRange": AF_RANGE_FULL, "AfTrigger": AF_TRIGGER_START}


def _close(seen: Settings, wanted: Settings) -> bool:
    return all(math.isclose(seen[name], wanted[name], rel_tol=0.04, abs_tol=0.02) for name in seen.keys() & wanted)
