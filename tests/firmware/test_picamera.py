import sys
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware.cameras import CameraError, is_camera, open_camera
from firmware.lockable import LONGEST_EXPOSURE_US, flicker_period_us, split_exposure
from tests.support.fake_picamera import CONTROL_DELAY_FRAMES, EXPOSURE_CONTROLS, SCAN_FRAMES, World

LOCKED = {"exposure_us": 20000.0, "analogue_gain": 2.0, "red_gain": 2.0, "blue_gain": 1.6, "lens_dioptres": 4.0}


@pytest.fixture
def world(monkeypatch):
    return World().plug_in(monkeypatch)


def frames_until_settled(camera):
    return next(count for count in range(1000) if camera.settled() or not camera.read())


@pytest.mark.parametrize(
    ("model", "size", "bits"),
    [
        ("imx219", (1640, 1232), 10),
        ("imx708", (2304, 1296), 10),
        ("imx708_wide", (2304, 1296), 10),
        ("imx708_wide_noir", (2304, 1296), 10),
        ("imx477", (2028, 1520), 12),
    ],
)
def test_each_module_gets_its_full_view_mode(world, model, size, bits):
    world.model = model
    with closing(open_camera("picamera", LOCKED)) as camera:
        frame = camera.read()
        assert world.cameras[0].configuration["sensor"] == {"output_size": size, "bit_depth": bits}
        assert frame.full.shape == (size[1], size[0], 3)
        assert tuple(frame.full[5, 5]) == (200, 100, 50)
        assert frame.grey.shape[0] / frame.grey.shape[1] == pytest.approx(size[1] / size[0], abs=0.005)


def test_another_sensor_gets_its_least_cropped_mode_that_is_fast_enough(world):
    world.model = "ov5647"
    world.sensor_modes = [
        {"size": (640, 480), "fps": 58, "bit_depth": 10, "crop_limits": (16, 0, 2560, 1920)},
        {"size": (1296, 972), "fps": 43, "bit_depth": 10, "crop_limits": (0, 0, 2592, 1944)},
        {"size": (1920, 1080), "fps": 30, "bit_depth": 10, "crop_limits": (348, 434, 1928, 1080)},
        {"size": (2592, 1944), "fps": 15, "bit_depth": 10, "crop_limits": (0, 0, 2592, 1944)},
    ]
    with closing(open_camera("picamera")) as camera:
        assert camera.description == "ov5647, 1296x972"


def test_padding_is_cut_from_both_streams(world):
    world.model, world.main_format, world.small_size = "imx219", "YUV420", (300, 226)
    with closing(open_camera("picamera", LOCKED)) as camera:
        frame = camera.read()
        assert frame.grey.shape == (226, 300) and np.ptp(frame.grey) == 0
        assert frame.full.shape == (1232, 1640, 3)
        assert np.abs(frame.full[:, -1].astype(int) - (200, 100, 50)).max() <= 3


def test_watching_copies_no_full_frame_and_gives_every_buffer_back(world):
    with closing(open_camera("picamera")) as camera:
        frames = [(frame := camera.read(), frame.grey)[0] for _ in range(20)]
        assert [frame.index for frame in frames] == list(range(20))
        with pytest.raises(CameraError, match="gone back"):
            _ = frames[0].full
    camera.close()
    (fake,) = world.cameras
    assert (fake.copies_of_main, fake.held, fake.is_open) == (0, 0, False)


def test_the_profile_locks_the_very_first_frame(world):
    with closing(open_camera("picamera", LOCKED, mains_hz=60)) as camera:
        camera.read()
    assert world.cameras[0].controls == {
        "AeEnable": False,
        "ExposureTime": 20000,
        "AnalogueGain": 2.0,
        "AeFlickerMode": 1,
        "AeFlickerPeriod": 8333,
        "AwbEnable": False,
        "ColourGains": (2.0, 1.6),
        "AfMode": 0,
        "LensPosition": 4.0,
    }


def test_controls_that_a_camera_lacks_are_left_out(world):
    world.controls = EXPOSURE_CONTROLS
    with closing(open_camera("picamera", LOCKED)) as camera:
        camera.read()
    assert world.cameras[0].controls.keys() == EXPOSURE_CONTROLS


def test_a_webcams_settings_are_not_forced_on_it(world):
    with closing(open_camera("picamera", {"exposure_us": 100.0, "digital_gain": 1.0, "red_gain": 1.0})) as camera:
        camera.read()
    assert world.cameras[0].controls["AeEnable"] and world.cameras[0].controls["AwbEnable"]


@pytest.mark.parametrize(("mains_hz", "exposure_us"), [(50, 30000), (60, 24999)])
def test_freezing_waits_for_focus_and_keeps_the_brightness_in_whole_flickers(world, mains_hz, exposure_us):
    with closing(open_camera("picamera", mains_hz=mains_hz)) as camera:
        assert frames_until_settled(camera) > SCAN_FRAMES
        camera.freeze()
        assert frames_until_settled(camera) > CONTROL_DELAY_FRAMES
        expected = LOCKED | {"exposure_us": exposure_us, "analogue_gain": 40000 / exposure_us}
        assert camera.locked_settings() == pytest.approx(expected)


def test_focus_that_fails_on_plain_felt_is_not_kept_and_is_sought_again_once_dice_lie_there(world):
    world.needs_detail = True
    with closing(open_camera("picamera")) as camera:
        (fake,) = world.cameras
        frames_until_settled(camera)
        camera.freeze()
        assert "lens_dioptres" not in camera.locked_settings()
        frames_until_settled(camera)
        scans, felt = fake.scans, world.picture
        for place in [None] * 10 + list(range(4, 40, 4)):
            world.picture = felt.copy()
            if place:
                world.picture[10:14, place : place + 4] = 255
            camera.read()
        assert (fake.scans, fake.dioptres) == (scans, 1.0)
        lens_at_each_frame = [(camera.read(), fake.dioptres)[1] for _ in range(12)]
        assert (fake.scans, lens_at_each_frame) == (scans + 1, [1.0] * 2 + [world.right_dioptres] * 10)


def test_settling_goes_by_the_metadata_not_by_a_count(world, monkeypatch):
    monkeypatch.setattr("tests.support.fake_picamera.CONTROL_DELAY_FRAMES", 40)
    with closing(open_camera("picamera", LOCKED)) as camera:
        camera.read()
        camera.trim(0.5, 1.0, 1.0)
        assert frames_until_settled(camera) == 41


@pytest.mark.parametrize("timeout_s", [2.0, 0])
def test_a_loose_cable_times_out_and_the_camera_recovers(world, timeout_s):
    camera = open_camera("picamera")
    camera.read(timeout_s)
    world.frozen = True
    with pytest.raises(CameraError, match="ribbon cable"):
        camera.read(timeout_s)
    world.frozen = False
    assert camera.read(timeout_s).index == 1
    world.frozen = True
    with pytest.raises(CameraError):
        camera.read(timeout_s)
    camera.close()
    world.frozen = False
    with closing(open_camera("picamera")) as again:
        assert again.read().index == 0


@pytest.mark.parametrize("ids", [[], ["/base/axi/usb@200000-1:1.0-046d:0825"]])
def test_no_camera_is_one_line(world, ids):
    world.ids = ids
    with pytest.raises(CameraError, match=r"^No Pi camera found\. .*ribbon cable.*usb:0\.$"):
        open_camera("picamera")


def test_a_busy_camera_names_the_service(world):
    with closing(open_camera("picamera")), pytest.raises(CameraError, match=r"in use.*systemctl stop"):
        open_camera("picamera")


def test_a_camera_that_fails_to_start_is_given_back(world, monkeypatch):
    def refuse(*_):
        raise OSError("Cannot allocate memory")

    monkeypatch.setattr("tests.support.fake_picamera.FakePicamera2.configure", refuse)
    with pytest.raises(CameraError, match="Cannot allocate memory"):
        open_camera("picamera")
    assert not world.cameras[0].is_open


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("raise ValueError('numpy.dtype size changed')", "keeps the system's numpy"),
        ("import absent_libcamera", "absent_libcamera is not installed"),
    ],
)
def test_a_picamera2_that_does_not_load_is_one_line(tmp_path, monkeypatch, source, complaint):
    (tmp_path / "picamera2.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "picamera2", raising=False)
    with pytest.raises(CameraError, match=complaint):
        open_camera("picamera")


@pytest.mark.parametrize("name", ["usb:", "usb:front", "usb:-1", "picamera:x", "picamera:"])
def test_a_misspelt_camera_lists_the_spellings(name):
    assert is_camera(name)
    with pytest.raises(CameraError, match="use picamera, usb:0"):
        open_camera(name)


def test_files_are_not_cameras():
    assert [is_camera(name) for name in (" PiCamera", "USB:1", "usb", "picamera.mp4")] == [True, True, False, False]


@settings(derandomize=True, max_examples=100)
@given(st.floats(200, 350_000), st.sampled_from([50, 60]))
def test_any_light_splits_into_a_flicker_free_time_and_a_gain(light_us, mains_hz):
    exposure_us, gain = split_exposure(light_us, mains_hz, (1.12, 16))
    period_us = flicker_period_us(mains_hz)
    assert exposure_us * gain == pytest.approx(light_us, rel=0.01)
    assert exposure_us <= LONGEST_EXPOSURE_US and (exposure_us < period_us or exposure_us % period_us == 0)
