"""Every call that the camera makes must fit the real picamera2, which loads here once its Pi-only imports are mocks."""

import importlib.util
import sys
from unittest.mock import MagicMock, create_autospec

import numpy as np
import psutil
import pytest

from firmware.cameras import CameraError, open_camera

PI_ONLY = "libcamera kms videodev2 prctl simplejpeg piexif pidng pidng.camdefs pidng.core av"


@pytest.fixture
def picamera2(monkeypatch):
    if importlib.util.find_spec("picamera2") is None:
        pytest.skip("picamera2 is not installed (pip install --no-deps picamera2)")
    for name in PI_ONLY.split():
        monkeypatch.setitem(sys.modules, name, MagicMock())
    yield importlib.import_module("picamera2")
    for name in [name for name in sys.modules if name.partition(".")[0] == "picamera2"]:
        del sys.modules[name]


@pytest.mark.parametrize("model", ["imx708", "unknown"])
def test_a_whole_life_fits_the_real_signatures(picamera2, monkeypatch, caplog, model):
    real_class, spec = picamera2.Picamera2, create_autospec(picamera2.Picamera2)
    monkeypatch.setattr(picamera2, "Picamera2", spec)
    spec.global_camera_info.return_value = [{"Id": "/base/i2c", "Model": model, "Num": 0}]
    fake = spec.return_value
    fake.camera_controls = dict.fromkeys(["ExposureTime", "AnalogueGain"], (1, 16, 1))
    fake.sensor_modes = [{"size": (1280, 720), "fps": 30, "bit_depth": 10, "crop_limits": (0, 0, 1280, 720)}]
    fake.camera_configuration.return_value = {
        "main": {"size": (64, 36), "format": "RGB888"},
        "lores": {"size": (64, 36), "format": "YUV420"},
    }
    request = fake.capture_request.return_value = create_autospec(picamera2.CompletedRequest, instance=True)
    request.get_metadata.return_value = {"ExposureTime": 10000, "AnalogueGain": 2.0}
    request.make_array.side_effect = {
        "main": np.zeros((36, 64, 3), np.uint8),
        "lores": np.zeros((54, 128), np.uint8),
    }.get

    camera = open_camera("picamera")
    frame = camera.read()
    assert (frame.full.shape, frame.grey.shape) == ((36, 64, 3), (36, 64))
    fake.capture_request.side_effect = TimeoutError
    with pytest.raises(CameraError) as stopped:
        camera.read()
    camera.close()

    assert isinstance(stopped.value.__cause__, TimeoutError) and "While closing" not in caplog.text
    assert [name for name, _, _ in fake.method_calls if name != "camera_configuration"] == [
        *("create_video_configuration", "configure", "set_controls", "start", "capture_request", "capture_request"),
        *("cancel_all_and_flush", "cancel_all_and_flush", "stop", "close"),
    ]
    request.release.assert_called_once_with()
    assert all(isinstance(getattr(real_class, name), property) for name in ("camera_controls", "sensor_modes"))


def test_retrying_a_busy_camera_leaks_no_pipe(picamera2, monkeypatch):
    def busy(_):
        raise RuntimeError("Failed to acquire camera: Device or resource busy")

    monkeypatch.setattr(picamera2.Picamera2, "global_camera_info", lambda *_: [{"Id": "/base/i2c", "Num": 0}])
    monkeypatch.setattr(picamera2.Picamera2, "_open_camera", busy)
    before = psutil.Process().num_fds()
    for _ in range(20):
        with pytest.raises(CameraError, match="in use"):
            open_camera("picamera")
    assert psutil.Process().num_fds() - before < 10
