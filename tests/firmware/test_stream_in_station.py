"""A running station, and doctor, on a stream with a password."""

import subprocess
import sys

import numpy as np

from tests.support.mosquitto import wait_until
from tests.support.processes import ENVIRONMENT, StationProcess
from tests.support.streams import NetworkCamera
from vision.scenes.dice.tray import Tray


def test_a_station_watches_a_stream_gets_it_back_and_never_shows_its_password(tmp_path):
    def camera(status):
        return wait_until(lambda: (state := station.state())["camera"]["status"] == status and state)

    tray = Tray(0, (640, 360))
    with NetworkCamera("http", tray.floor) as phone:
        with StationProcess(tmp_path, "--source", phone.address) as station:
            assert camera("watching")["camera"]["source"] == phone.shown
            phone.fault = "off"
            stopped = camera("stopped")
            phone.show(tray.draw(tray.scatter(np.random.default_rng(0), [("d6", "red")])).image)
            phone.fault = None
            assert "camera" not in [each["code"] for each in camera("watching")["warnings"]]
        doctor = [sys.executable, "-m", "station", "doctor", "--source", phone.address, "--data", station.data]
        report = subprocess.run(doctor, capture_output=True, text=True, env=ENVIRONMENT)
    assert f"Stream from {phone.shown}, 640x360" in report.stdout
    assert "s3same" not in f"{stopped} {station.log.read_text()} {report.stdout} {report.stderr}"
