"""The camera code on the real picamera2 and libcamera. Run by virtual-camera.sh, in its chroot.

The virtual camera gives real requests, buffers, timeouts and locking of the device. It has no RGB output, no
sensor modes, and no exposure, colour or focus controls: the fake in tests/support stands in for those.
"""

import gc
import mmap
import os
import sys
import threading
from contextlib import closing, nullcontext
from pathlib import Path
from unittest.mock import MagicMock

import cv2
import libcamera
import numpy as np
import pytest

from calibration.session import CalibrationSession
from calibration.sheet import card_grey
from firmware import picamera
from firmware.cameras import CameraError, open_camera

SIZE_PX = (1280, 720)
PX_PER_MM = 6
PICTURE = np.full((720, 1280, 3), (60, 90, 30), np.uint8)
PICTURE[120:600, 250:1030] = card_grey(PX_PER_MM)[..., None] * 0.8
PICTURE[:100, :100] = (30, 30, 200)

cv2.imwrite("/tmp/tray.jpg", PICTURE)
Path("/usr/share/libcamera/pipeline/virtual/virtual.yaml").write_text(
    "Tray:\n  supported_formats: [{width: 1280, height: 720, frame_rates: [30]}]\n"
    "  frames: {path: /tmp/tray.jpg}\n  location: Front\n  model: virtual\n"
)


class SharedMemoryAllocator:
    """Takes the place of the Pi's DMA heap. The virtual camera wants a plane for each YUV plane."""

    needs_sync = True

    def __init__(self):
        self.mapped_buffers, self._buffers = {}, {}

    def allocate(self, configuration, _use_case):
        for stream in configuration:
            luma = stream.stride * stream.size.height
            lengths = [luma, luma // 2] if str(stream.pixel_format) == "NV12" else [luma, luma // 4, luma // 4]
            self._buffers[stream.stream] = [self._new_buffer(lengths) for _ in range(stream.buffer_count)]

    def _new_buffer(self, lengths):
        descriptor = os.memfd_create("frame")
        os.ftruncate(descriptor, sum(lengths))
        planes = [libcamera.FrameBuffer.Plane() for _ in lengths]
        for index, plane in enumerate(planes):
            plane.fd, plane.offset, plane.length = descriptor, sum(lengths[:index]), lengths[index]
        buffer = libcamera.FrameBuffer(planes)
        self.mapped_buffers[buffer] = mmap.mmap(descriptor, sum(lengths))
        os.close(descriptor)
        return buffer

    def sync(self, _allocator, buffer, _write):
        return nullcontext(self.mapped_buffers[buffer])

    def buffers(self, stream):
        return self._buffers[stream]

    def acquire(self, _buffers):
        pass

    release = acquire


@pytest.fixture(autouse=True, scope="module")
def picamera2_off_a_pi():
    for absent in ("kms", "pidng", "pidng.camdefs", "pidng.core"):
        sys.modules[absent] = MagicMock()
    import picamera2.picamera2 as library

    library.DmaAllocator = SharedMemoryAllocator
    library.Picamera2.sensor_modes = ()
    library.Picamera2._get_raw_modes = lambda _: [{"format": "NV12", "size": SIZE_PX}]


def test_both_streams_show_the_picture():
    with closing(open_camera("picamera")) as camera:
        for _ in range(30):  # far more than there are buffers
            frame = camera.read(10)
        assert (
            np.abs(frame.full.astype(int) - PICTURE).mean() < 12
        )  # it passes the JPEG's full range off as video range
        blue, _, red = frame.full[50, 50]
        assert red > 180 and blue < 60
        small = cv2.resize(cv2.cvtColor(PICTURE, cv2.COLOR_BGR2GRAY), (320, 180), interpolation=cv2.INTER_AREA)
        assert np.corrcoef(frame.grey.ravel(), small.ravel())[0, 1] > 0.95


def test_settings_that_the_camera_lacks_are_left_out():
    locked = {"exposure_us": 20000, "analogue_gain": 2, "red_gain": 2, "blue_gain": 2, "lens_dioptres": 4}
    with closing(open_camera("picamera", locked)) as camera:
        assert camera.read(10).index == 0


def test_a_stalled_camera_times_out_closes_and_opens_again():
    camera = open_camera("picamera")
    hoarded = []
    with pytest.raises(TimeoutError):
        while True:  # with every buffer held no frame can come, as with a loose cable
            hoarded.append(camera._camera.capture_request(wait=2.0))
    with pytest.raises(CameraError, match="Camera stopped"):
        camera.read(0.5)
    closer = threading.Thread(target=camera.close, daemon=True)
    closer.start()
    closer.join(20)
    assert not closer.is_alive()
    with closing(open_camera("picamera")) as again:
        assert again.read(10).full.shape == PICTURE.shape


def test_a_camera_in_use_says_so():
    with closing(open_camera("picamera")), pytest.raises(CameraError, match="in use"):
        open_camera("picamera")


def test_an_absent_camera_says_so():
    with pytest.raises(CameraError, match="No Pi camera found"):
        open_camera("picamera:1")


def test_reopening_leaks_no_thread_or_file():
    def counts_after(times):
        for _ in range(times):
            with closing(open_camera("picamera")) as camera:
                camera.read(10)
        gc.collect()  # picamera2 leaves two files to the collector
        return threading.active_count(), len(list(Path("/proc/self/fd").iterdir()))

    threads, files = counts_after(2)
    later_threads, later_files = counts_after(10)
    assert later_threads <= threads and later_files <= files


def test_calibration_measures_the_card(tmp_path):
    with closing(open_camera("picamera")) as camera:
        session = CalibrationSession(tmp_path, read_dice=None, camera=camera)
        for _ in range(40):
            for _ in range(6):
                frame = camera.read(10)
            session.offer(frame.full)
        assert "next" in session.state()["actions"]
        assert session.draft.profile.px_per_mm == pytest.approx(PX_PER_MM, rel=0.01)


def test_control_names_and_numbers_are_libcameras():
    locked = {"exposure_us": 20000, "analogue_gain": 2, "red_gain": 2, "blue_gain": 2, "lens_dioptres": 4}
    names, controls = picamera._controls_for({}, 50) | picamera._controls_for(locked, 50), libcamera.controls
    assert [name for name in names if not hasattr(controls, name)] == []
    for ours, theirs in (
        (picamera.AF_MODE_MANUAL, controls.AfModeEnum.Manual),
        (picamera.AF_MODE_AUTO, controls.AfModeEnum.Auto),
        (picamera.AF_RANGE_FULL, controls.AfRangeEnum.Full),
        (picamera.AF_TRIGGER_START, controls.AfTriggerEnum.Start),
        (picamera.AF_STATE_SCANNING, controls.AfStateEnum.Scanning),
        (picamera.AF_STATE_FAILED, controls.AfStateEnum.Failed),
        (picamera.FLICKER_MODE_MANUAL, controls.AeFlickerModeEnum.Manual),
    ):
        assert ours == theirs.value
