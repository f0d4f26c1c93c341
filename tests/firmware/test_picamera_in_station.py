"""The whole station on the Pi camera's code."""

from calibration.profile import Profile, save_profile
from firmware import picamera
from tests.support.fake_picamera import World
from tests.support.mosquitto import wait_until
from tests.support.stations import running_station, warning, watching

LOCKED = {"exposure_us": 20000.0, "analogue_gain": 2.0, "red_gain": 2.0, "blue_gain": 1.6, "lens_dioptres": 4.0}


def test_absent_at_start_then_stalled_the_camera_comes_back_locked(tmp_path, monkeypatch):
    monkeypatch.setitem(picamera.MODES, "imx708", picamera.Mode("small", (640, 360), 10))
    world = World(frame_s=1 / 30).plug_in(monkeypatch)
    ids, world.ids = world.ids, []
    save_profile(tmp_path / "rig", Profile(camera=LOCKED))
    with running_station(tmp_path, source="picamera", profile=tmp_path / "rig") as station:
        assert "No Pi camera found" in wait_until(lambda: warning(station, "camera"))
        world.ids = ids
        watching(station)
        world.frozen = True
        assert "Camera stopped" in wait_until(lambda: warning(station, "camera"))
        world.frozen = False
        assert warning(watching(station), "camera") is None
        assert len(world.cameras) > 1 and world.cameras[-1].controls["ExposureTime"] == 20000
    assert not any(camera.is_open or camera.held for camera in world.cameras)
