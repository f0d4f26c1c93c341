import queue
import struct
import sys
from contextlib import closing

import cv2
import numpy as np
import pytest

from firmware.cameras import CameraError, open_camera
from firmware.threaded import AUTOMATIC_FRAMES, MAX_FAILED_READS
from firmware.usb import MJPG
from tests.support.mosquitto import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the fake webcam speaks Video4Linux")


def picture(level):
    return np.full((72, 1280, 3), level, np.uint8)


class Webcam:
    """Stands in for cv2.VideoCapture. It blocks until the test sends a frame."""

    def __init__(self):
        self.frames = queue.Queue()
        self.properties = {cv2.CAP_PROP_EXPOSURE: 156, cv2.CAP_PROP_WB_TEMPERATURE: 4000, cv2.CAP_PROP_FOCUS: 35}
        self.order, self.offers_jpeg, self.released, self.reads = [], True, False, 0
        self.exposure_modes = (1, 3)

    def isOpened(self):
        return True

    def set(self, name, value):
        self.order.append(name)
        taken = {cv2.CAP_PROP_FOURCC: self.offers_jpeg, cv2.CAP_PROP_AUTO_EXPOSURE: value in self.exposure_modes}
        if taken.get(name, True):
            self.properties[name] = value
        return taken.get(name, True)

    def get(self, name):
        return {cv2.CAP_PROP_FRAME_WIDTH: 1280, cv2.CAP_PROP_FRAME_HEIGHT: 72}.get(name, self.properties.get(name, -1))

    def send(self, *images, cut=False):
        """Returns once the camera's thread has dealt with them all."""
        wait_until(lambda: self.reads)
        before = self.reads
        for image in images:
            if image is not None and self.properties.get(cv2.CAP_PROP_CONVERT_RGB) == 0:
                image = cv2.imencode(".jpg", image)[1].reshape(1, -1)[:, : -20 if cut else None]
            self.frames.put(image)
        wait_until(lambda: self.reads == before + len(images) or self.released)

    def read(self):
        self.reads += 1
        image = self.frames.get()
        return image is not None, image

    def release(self):
        self.released = True


@pytest.fixture
def webcam(tmp_path, monkeypatch):
    webcam = Webcam()
    (tmp_path / "webcam").touch()
    webcam.name = f"usb:{tmp_path}/webcam"
    monkeypatch.setattr(cv2, "VideoCapture", lambda _path, backend: backend == cv2.CAP_V4L2 and webcam)
    monkeypatch.setattr("firmware.threaded.CLOSE_WAIT_S", 0)
    yield webcam
    webcam.frames.put(None)
    wait_until(lambda: webcam.released)


@pytest.mark.parametrize("offers_jpeg", [True, False])
def test_a_slow_reader_gets_the_newest_frame(webcam, offers_jpeg):
    webcam.offers_jpeg = offers_jpeg
    with closing(open_camera(webcam.name)) as camera:
        webcam.send(picture(10), picture(50), picture(90))
        frame = camera.read()
        assert frame.full.shape == (72, 1280, 3) and frame.grey.shape == (18, 320)
        assert (frame.index, frame.full.max(), frame.grey.max()) == (2, 90, 90)
        assert camera.description.endswith("1280x72")
    assert webcam.order[:4] == [
        cv2.CAP_PROP_FOURCC,
        cv2.CAP_PROP_FRAME_WIDTH,
        cv2.CAP_PROP_FRAME_HEIGHT,
        cv2.CAP_PROP_FPS,
    ]
    assert (webcam.get(cv2.CAP_PROP_FOURCC) == MJPG) is offers_jpeg


def test_a_frozen_camera_times_out_and_never_repeats_a_frame(webcam):
    with closing(open_camera(webcam.name)) as camera:
        webcam.send(picture(10))
        camera.read()
        with pytest.raises(CameraError, match="USB cable"):
            camera.read(0.01)
        webcam.send(picture(50))
        assert camera.read().full.max() == 50


def test_an_unplugged_camera_stops_and_lets_go_of_its_device(webcam):
    with closing(open_camera(webcam.name)) as camera:
        webcam.send(*[None] * MAX_FAILED_READS)
        assert webcam.released
        with pytest.raises(CameraError, match="USB cable"):
            camera.read(600)


def test_a_frame_cut_short_is_passed_over(webcam):
    with closing(open_camera(webcam.name)) as camera:
        webcam.send(picture(10))
        webcam.send(picture(200), cut=True)
        assert camera.read().full.max() == 10


def test_freezing_locks_the_device_and_trimming_colours_the_picture(webcam):
    with closing(open_camera(webcam.name)) as camera:
        assert not camera.settled()
        webcam.send(*[picture(100)] * AUTOMATIC_FRAMES)
        assert camera.settled() and webcam.properties[cv2.CAP_PROP_AUTO_EXPOSURE] == 3
        camera.freeze()
        camera.trim(1.0, 2.0, 0.5)
        webcam.send(picture(100), picture(100))
        switches = (cv2.CAP_PROP_AUTO_EXPOSURE, cv2.CAP_PROP_AUTO_WB, cv2.CAP_PROP_AUTOFOCUS)
        assert [webcam.properties[name] for name in switches] == [1, 0, 0]
        assert (webcam.properties[cv2.CAP_PROP_EXPOSURE], webcam.properties[cv2.CAP_PROP_FOCUS]) == (100, 35)
        frame = camera.read()  # 15.6 ms became one flicker of 10 ms, and gain makes up the rest
        assert tuple(frame.full[0, 0]) == tuple(round(100 * (1.56 * gain) ** (1 / 2.2)) for gain in (0.5, 1, 2))
        assert frame.grey[0, 0] == frame.full[0, 0, 1]


@pytest.mark.parametrize(("automatic", "manual"), [(3, 1), (0, 1), (0, 2)])
def test_a_calibrated_webcam_comes_back_from_a_reboot_as_it_was(webcam, automatic, manual):
    webcam.exposure_modes, webcam.properties[cv2.CAP_PROP_GAIN] = (automatic, manual), 57
    with closing(open_camera(webcam.name)) as camera:
        webcam.send(*[picture(100)] * AUTOMATIC_FRAMES)
        assert webcam.properties[cv2.CAP_PROP_AUTO_EXPOSURE] == automatic
        camera.freeze()
        profile = camera.locked_settings()
    webcam.send(None)
    webcam.__init__()
    webcam.exposure_modes, webcam.properties[cv2.CAP_PROP_GAIN] = (automatic, manual), 255
    with closing(open_camera(webcam.name, profile)):
        webcam.send(picture(100))
        assert (webcam.properties[cv2.CAP_PROP_AUTO_EXPOSURE], webcam.properties[cv2.CAP_PROP_GAIN]) == (manual, 57)


@pytest.mark.parametrize(("mains_hz", "choice"), [(50, 1), (60, 2)])
def test_the_mains_frequency_is_set_on_opening(webcam, monkeypatch, mains_hz, choice):
    calls = []
    monkeypatch.setattr("fcntl.ioctl", lambda device, request, data: calls.append((device.name, request, data)))
    open_camera(webcam.name, mains_hz=mains_hz).close()
    set_control = 3 << 30 | 8 << 16 | ord("V") << 8 | 28  # as linux/videodev2.h makes it
    assert calls == [(webcam.name[4:], set_control, struct.pack("Ii", 0x980900 + 24, choice))]


def test_on_macos_a_camera_that_will_not_open_names_the_permission(monkeypatch):
    unopened = cv2.VideoCapture()
    monkeypatch.setattr(cv2, "VideoCapture", lambda number: unopened)
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(CameraError, match="System Settings > Privacy & Security > Camera"):
        open_camera("usb:0")


def test_no_camera_is_one_line_and_opencv_adds_none(tmp_path, capfd):
    with pytest.raises(CameraError, match=r"^No USB camera at .*absent\. Plug it in"):
        open_camera(f"usb:{tmp_path}/absent")
    (tmp_path / "plain").touch()
    with pytest.raises(CameraError, match="would not open"):
        open_camera(f"usb:{tmp_path}/plain")
    assert capfd.readouterr().err == ""
