import os

import pytest

from firmware import power
from firmware.wifi import Network, WifiError, client_profile, hotspot_profile, run_program
from tests.support.network_manager import FakeNetworkManager, offline_profile

UUID = "7c8b5a86-0b0e-4b8f-8d0c-3f0f6c1b2a11"


def test_the_real_nmcli_takes_the_hotspots_profile():
    profile = offline_profile(["save", "no", *hotspot_profile("wlan0", "DiceStation-wxyz", "ghjkmnpqrstu")])
    assert (profile["connection"]["autoconnect"], profile["connection"]["interface-name"]) == ("false", "wlan0")
    assert dict(profile["wifi"]) == {"band": "bg", "mode": "ap", "ssid": "DiceStation-wxyz"}
    assert dict(profile["wifi-security"]) == {
        **{"key-mgmt": "wpa-psk", "proto": "rsn;", "pairwise": "ccmp;", "group": "ccmp;"},
        **{"pmf": "1", "psk": "ghjkmnpqrstu"},
    }
    assert dict(profile["ipv4"]) == {"address1": "10.42.0.1/24", "method": "shared"}


@pytest.mark.parametrize(("security", "management"), [("WPA2 WPA3", "wpa-psk"), ("WPA3", "sae"), ("", None)])
def test_the_real_nmcli_takes_a_networks_name_as_text(security, management):
    ssid = "--help; Zoë's"
    profile = offline_profile(client_profile(UUID, ssid, bool(security), Network(ssid, 50, security)))
    assert bytes(map(int, profile["wifi"]["ssid"].split(";")[:-1])).decode() == ssid
    assert profile.get("wifi-security", "key-mgmt", fallback=None) == management
    assert profile["connection"]["uuid"] == UUID and "autoconnect" not in profile["connection"]


def test_a_scan_gives_each_named_network_once_with_the_strongest_first():
    manager = FakeNetworkManager({"Pub": "", "a:b\\c:": "password"})
    assert manager.wifi.scan() == [Network("a:b\\c:", 46, "WPA2"), Network("Pub", 43, "")]


def test_a_password_reaches_nmcli_whole_and_on_no_command_line():
    password = " pass:\\101 word "
    manager = FakeNetworkManager({"Club": password})
    for _ in range(2):
        manager.wifi.join("wlan0", "Club", password, None)
    assert manager.on == "Club" and len(manager.profiles) == 1
    assert "word" not in str(manager.commands).replace("passwd", "")


@pytest.fixture
def program(tmp_path, monkeypatch):
    """The only programs on the PATH are those that a test writes."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def write(name, body):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)

    return write if os.name == "posix" else pytest.skip("the stand-ins are shell scripts")


def test_a_refusal_or_a_missing_program_is_one_line(program):
    with pytest.raises(WifiError, match="nmcli is not installed"):
        run_program("nmcli")
    program("nmcli", 'echo "Error: Not authorized to control networking.\nHint: use journalctl" >&2; exit 4')
    with pytest.raises(WifiError, match=r"^Not authorized to control networking$"):
        run_program("nmcli")


def test_a_refused_shutdown_says_why(program):
    program("systemctl", 'echo "$2: Access denied." >&2; exit 1')
    with pytest.raises(OSError, match=r"refused \(poweroff: Access denied\)"):
        power.switch("poweroff")
