"""`dicestation play`, in its own process."""

import shlex
import sys

import pytest

from station.cli import run
from station.cli.main import main
from tests.support import processes
from tests.support.mosquitto import free_port, wait_until
from tests.support.phone_camera import over_https


def test_it_opens_its_screen_and_serves_the_camera_page_over_https(tmp_path, monkeypatch):
    opened, port = tmp_path / "opened", free_port()
    note = f"import sys; open({str(opened)!r}, 'w').write(sys.argv[1])"
    monkeypatch.setitem(processes.ENVIRONMENT, "BROWSER", shlex.join([sys.executable, "-c", note, "%s"]))
    station = processes.StationProcess(tmp_path)
    station.arguments = f"play --host 127.0.0.1 --port {station.port} --https-port {port} --data".split()
    station.arguments.append(str(station.data))
    with station, over_https(port, station.data) as phone:
        assert wait_until(lambda: opened.exists() and opened.read_text()) == f"http://127.0.0.1:{station.port}/"
        assert station.state()["camera"] == {"status": "none", "source": "browser"}
        assert phone.get("/camera").is_success
        assert station.stop() == 0
    assert station.log.read_text().count("\n") == 1


@pytest.mark.parametrize(("settings", "host"), [("", "0.0.0.0"), ('host = "127.0.0.1"\nsource = "usb:0"', "127.0.0.1")])
def test_it_listens_everywhere_unless_the_settings_say_otherwise(tmp_path, monkeypatch, settings, host):
    started = []
    monkeypatch.setattr(
        run, "run_station", lambda read, announce: started.append((read().host, read().source, announce))
    )
    (tmp_path / "config.toml").write_text(settings)
    assert main(["play", "--no-open", "--config", str(tmp_path / "config.toml")]) == 0
    assert started == [(host, "browser", None)]
