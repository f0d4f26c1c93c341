"""What can be checked of deploy/ without root. deploy/checks/install-in-chroot.sh runs the install itself."""

import configparser
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from station.settings import load_settings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the install script is for Debian")

DEPLOY = Path(__file__).parents[2] / "deploy"


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="shellcheck is not installed")
def test_shellcheck_finds_nothing():
    scripts = [*DEPLOY.rglob("*.sh"), DEPLOY / "dicestation"]
    result = subprocess.run(["shellcheck", "-x", *scripts], cwd=DEPLOY.parent, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["instal"], "unknown argument 'instal'"),
        (["--id", "my table"], "--id needs a name"),
        (["--kiosk", "nobody-of-that-name"], "--kiosk needs the name of a user"),
    ],
)
def test_a_wrong_argument_is_one_line(arguments, complaint):
    # Should the refusal ever be lost, --help still stops the script short of installing.
    result = subprocess.run([DEPLOY / "install.sh", *arguments, "--help"], capture_output=True, text=True)
    assert result.returncode == 1 and complaint in result.stderr and result.stderr.count("\n") == 1


def test_the_shipped_settings_load_with_every_pin_switched_on(tmp_path):
    text = (DEPLOY / "config.toml").read_text().replace("@ID@", "corner")
    (tmp_path / "config.toml").write_text(re.sub(r"(?m)^# (\w+ = )", r"\1", text))
    settings = load_settings(tmp_path / "config.toml", {})
    assert (settings.id, settings.data) == ("corner", Path("/var/lib/dicestation"))
    assert (settings.button_pin, settings.lamp_pin, settings.led_pin, settings.buzzer_pin) == (17, 18, 27, 22)


def test_the_unit_has_a_watchdog_and_hides_no_device():
    unit = configparser.ConfigParser()
    unit.read(DEPLOY / "dicestation.service")
    service = unit["Service"]
    assert (service["Type"], service["Restart"], unit["Unit"]["StartLimitIntervalSec"]) == ("notify", "always", "0")
    assert int(service["WatchdogSec"]) > 0
    assert service["WorkingDirectory"] == f"/var/lib/{service['StateDirectory']}"
    hiding = ("PrivateDevices", "DeviceAllow", "ProtectClock", "ProcSubset", "RestrictAddressFamilies")
    assert [name for name in hiding if name in service] == []


@pytest.mark.parametrize(("numpy", "opencv"), [("1.24.2", "==4.11."), ("2.2.4", "==5.")])
def test_the_systems_numpy_is_pinned_with_an_opencv_that_takes_it(numpy, opencv):
    pins = subprocess.run([DEPLOY / "constraints-for.sh", numpy], capture_output=True, text=True, check=True).stdout
    assert re.findall(r"(?m)^numpy.*", pins) == [f"numpy=={numpy}"]
    (pin,) = re.findall(r"(?m)^opencv.*", pins)
    assert opencv in pin and "paho-mqtt==" in pins


def test_the_kiosk_opens_the_screen_once_in_a_profile_of_its_own_and_ends_when_uninstalled(tmp_path):
    kiosk = shutil.copy(DEPLOY / "kiosk.sh", tmp_path)
    profile = tmp_path / ".local/state/dicestation-kiosk"
    profile.mkdir(parents=True)
    (profile / "SingletonLock").symlink_to("the-card-that-was-cloned-812")
    with socket.create_server(("127.0.0.1", 0)) as station:
        port, environment = station.getsockname()[1], {"PATH": f"{tmp_path}:{os.defpath}", "HOME": str(tmp_path)}
        browser = f'ls "{profile}"; echo "$@"; [ -n "$AGAIN" ] || AGAIN=1 "{kiosk}" {port}; rm "{kiosk}"'
        for name, body in (("chromium", browser), ("sleep", "")):
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)
        words = subprocess.check_output([kiosk, str(port)], env=environment, text=True, timeout=60).split()
    assert words.count("--kiosk") == 1 and words[-1] == f"http://127.0.0.1:{port}/"
    assert f"--user-data-dir={profile}" in words and "SingletonLock" not in words
