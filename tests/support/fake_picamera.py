"""A stand-in for picamera2 with the habits that a mock lacks: padded rows, late controls, few buffers, and hangs.

Where the real library would block for ever, this raises Hang, which no `except Exception` can swallow.
"""

import sys
import time
from collections import deque
from dataclasses import dataclass, field
from types import SimpleNamespace

import cv2
import numpy as np

from tests.support.drawn_rig import relit

CONTROL_DELAY_FRAMES = 7
SCAN_FRAMES = 20
PADDING = 255
EXPOSURE_CONTROLS = {"AeEnable", "ExposureTime", "AnalogueGain", "AeFlickerMode", "AeFlickerPeriod"}
COLOUR_CONTROLS = {"AwbEnable", "ColourGains"}
FOCUS_CONTROLS = {"AfMode", "AfRange", "AfTrigger", "LensPosition"}


class Hang(BaseException):
    pass


@dataclass
class World:
    """What is plugged in, and what it sees. Tests change it as they go."""

    model: str = "imx708"
    picture: np.ndarray = field(default_factory=lambda: np.full((36, 64, 3), (200, 100, 50), np.uint8))
    controls: set = field(default_factory=lambda: EXPOSURE_CONTROLS | COLOUR_CONTROLS | FOCUS_CONTROLS)
    sensor_modes: list = field(default_factory=list)
    ids: list = field(default_factory=lambda: ["/base/axi/i2c@88000/sensor@1a"])
    right_light_us: float = 40_000  # exposure times gain at which `picture` comes out as it is
    right_gains: tuple = (2.0, 1.6)
    right_dioptres: float = 4.0
    needs_detail: bool = False  # a search for focus fails on a plain picture
    automatic_error: tuple = (1.0, 1.0, 1.0)  # how far off the automatics settle: light, red, blue
    main_format: str | None = None  # in place of the one asked for
    small_size: tuple | None = None
    frozen: bool = False
    frame_s: float = 0.0
    cameras: list = field(default_factory=list)

    def plug_in(self, monkeypatch):
        world = self

        class Picamera2(FakePicamera2):
            def __init__(self, camera_num=0):
                super().__init__(world, camera_num)

            @staticmethod
            def global_camera_info():
                return [{"Id": name, "Model": world.model, "Num": n} for n, name in enumerate(world.ids)]

        monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=Picamera2))
        return self


class FakePicamera2:
    def __init__(self, world, number):
        if any(camera.is_open for camera in world.cameras):
            raise RuntimeError("Camera __init__ sequence did not complete.") from OSError("Device or resource busy")
        world.cameras.append(self)
        self.world, self.number = world, number
        self.is_open, self.started, self.job_waits = True, False, False
        self.camera_controls = dict.fromkeys(world.controls, (1.12, 16.0, None))
        self.sensor_modes, self.sensor_resolution = world.sensor_modes, world.picture.shape[1::-1]
        self._raw_modes = [{"format": "SRGGB10_CSI2P", "size": (2304, 1296)}]
        self.configuration, self.controls, self.on_the_way = None, {}, deque()
        self.frames = self.held = self.scan_left = self.copies_of_main = 0
        self.dioptres, self.focused, self.scans = 1.0, True, 0

    def create_video_configuration(self, main, lores, sensor, buffer_count):
        return {"main": main, "lores": lores, "sensor": sensor, "buffer_count": buffer_count}

    def configure(self, configuration):
        assert configuration["lores"]["format"] == "YUV420", "a Pi 4 takes nothing else"
        main = configuration["main"] | {"format": self.world.main_format or configuration["main"]["format"]}
        lores = configuration["lores"] | {"size": self.world.small_size or configuration["lores"]["size"]}
        self.configuration = configuration | {"main": main, "lores": lores}
        self.on_the_way.clear()

    def camera_configuration(self):
        return self.configuration

    def set_controls(self, controls):
        for name in controls.keys() - self.world.controls:
            raise RuntimeError(f"Control {name} is not advertised by libcamera")
        self.on_the_way.append((self.frames + (CONTROL_DELAY_FRAMES if self.started else 0), controls))

    def start(self):
        self.started = True

    def capture_request(self, wait=None):
        if wait is not None and not wait:
            return SimpleNamespace()  # a job, not a frame
        if self.world.frozen or self.held >= self.configuration["buffer_count"]:
            if wait is None or wait is True:
                raise Hang("a capture without a timeout")
            self.job_waits = True
            raise TimeoutError
        if self.job_waits:
            raise Hang("the job that timed out has swallowed this frame")
        while self.on_the_way and self.on_the_way[0][0] <= self.frames:
            controls = self.on_the_way.popleft()[1]
            self.controls |= controls
            if controls.get("AfTrigger") == 0 and self.controls.get("AfMode") == 1:
                self.scan_left, self.scans = SCAN_FRAMES, self.scans + 1
        time.sleep(self.world.frame_s)
        self.frames += 1
        self.held += 1
        return FakeRequest(self, self._metadata())

    def _metadata(self):
        world, controls = self.world, self.controls
        light, red, blue = world.automatic_error
        metadata = {
            "ExposureTime": controls.get("ExposureTime") or 16_500,
            "AnalogueGain": controls.get("AnalogueGain") or world.right_light_us * light / 16_500,
        }
        if "ColourGains" in world.controls:
            automatic = world.right_gains[0] * red, world.right_gains[1] * blue
            metadata["ColourGains"] = automatic if controls.get("AwbEnable", True) else controls["ColourGains"]
        if "LensPosition" in world.controls:
            if self.scan_left:
                self.scan_left -= 1
                self.focused = not world.needs_detail or np.ptp(world.picture[..., 1]) > 0
                self.dioptres = 9.0 if self.scan_left else world.right_dioptres if self.focused else 1.0
            elif controls.get("AfMode", 0) == 0:
                self.dioptres = controls.get("LensPosition", self.dioptres)
            metadata |= {"LensPosition": self.dioptres, "AfState": 1 if self.scan_left else 2 if self.focused else 3}
        return metadata

    def cancel_all_and_flush(self):
        self.job_waits = False

    def stop(self):
        if self.job_waits:
            raise Hang("stop() waits behind the job that timed out")
        self.started = False

    def close(self):
        self.stop()
        self.is_open = False


class FakeRequest:
    def __init__(self, camera, metadata):
        self._camera, self._metadata, self._released = camera, metadata, False

    def get_metadata(self):
        return self._metadata

    def make_array(self, name):
        assert not self._released
        stream, world, metadata = self._camera.configuration[name], self._camera.world, self._metadata
        self._camera.copies_of_main += name == "main"
        light = metadata["ExposureTime"] * metadata["AnalogueGain"] / world.right_light_us
        red, blue = np.divide(metadata.get("ColourGains", world.right_gains), world.right_gains)
        picture = relit(cv2.resize(world.picture, stream["size"]), light * red, light, light * blue)
        if abs(metadata.get("LensPosition", world.right_dioptres) - world.right_dioptres) > 0.5:
            picture = cv2.blur(picture, (7, 7))
        if world.frame_s:  # a live sensor never gives the same picture twice
            picture[0, : self._camera.frames % 97] ^= 3
        if stream["format"] == "RGB888":
            return picture
        padded = cv2.copyMakeBorder(
            picture, 0, 0, 0, -picture.shape[1] % 128, cv2.BORDER_CONSTANT, value=(PADDING,) * 3
        )
        return cv2.cvtColor(padded, cv2.COLOR_BGR2YUV_I420)

    def release(self):
        if self._released:
            raise Hang("a request was released twice")
        self._released = True
        self._camera.held -= 1
