"""A stand-in for nmcli and iw, written from their manuals, and the real nmcli for what it can do with no daemon."""

import codecs
import configparser
import os
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest

from firmware.wifi import Wifi, WifiError

UNPACKED = Path(__file__).parents[2] / ".tools" / "nmcli"  # by .ci/system-packages


def offline_profile(arguments):
    """The file that NetworkManager would keep for them. `--offline` talks to no daemon, and changes nothing."""
    nmcli = shutil.which("nmcli") or shutil.which("nmcli", path=UNPACKED / "usr" / "bin")
    if nmcli is None:
        pytest.skip("nmcli is not installed")
    libraries = {"LD_LIBRARY_PATH": os.pathsep.join(map(str, UNPACKED.glob("usr/lib/*-linux-*")))}
    command = [nmcli, "--offline", "connection", "add", *arguments]
    profile = configparser.ConfigParser(interpolation=None)
    profile.read_string(subprocess.check_output(command, env=libraries, text=True))
    return profile


class FakeNetworkManager:
    """One radio and one socket. A known network is joined only at `autoconnect`, or at a scan if `quick`."""

    def __init__(self, in_reach=None, known=None):
        self.in_reach = dict(in_reach or {})  # each network's password
        self.profiles = {}
        for ssid, password in (known or {}).items():
            self.profiles[str(uuid.uuid4())] = {"con-name": ssid, "ssid": ssid, "wifi-sec.psk": password}
        self.active, self.connecting, self.cable = None, False, "unavailable"
        self.radio_on, self.quick, self.guests, self.refusal = True, False, 0, None
        self.commands = []
        self.wifi = Wifi(self.run)

    @property
    def on(self):
        """The name of the network that the radio is on."""
        return self.active and self.profiles[self.active]["ssid"]

    @property
    def hosting(self):
        return self.active is not None and self.profiles[self.active].get("wifi.mode") == "ap"

    def autoconnect(self):
        for key, profile in self.profiles.items():
            if self.active is None and self.in_reach.get(profile["ssid"]) == profile.get("wifi-sec.psk", ""):
                self.active = key

    def run(self, program, *words):
        self.commands.append((program, *words))
        if program == "iw":
            assert words == ("dev", "wlan0", "station", "dump")
            return "Station 12:34:56:78:9a:bc (on wlan0)\n\tinactive time:\t10 ms\n" * self.guests
        assert (program, words[0]) == ("nmcli", "--wait")
        if words[2:4] == ("--terse", "--fields"):
            rows = [[row[field] for field in words[4].split(",")] for row in self._rows(words[5:])]
            escaped = [[cell.replace("\\", "\\\\").replace(":", "\\:") for cell in row] for row in rows]
            return "".join(":".join(row) + "\n" for row in escaped)
        if self.refusal:
            raise WifiError(self.refusal)
        assert words[2] == "connection"
        getattr(self, f"_{words[3]}")(dict(zip(words[4::2], words[5::2], strict=True)))
        return ""

    def _rows(self, words):
        if words == ("connection", "show"):
            return [
                {"NAME": profile["con-name"], "UUID": key, "TYPE": "802-11-wireless"}
                for key, profile in self.profiles.items()
            ] + [{"NAME": "Wired connection 1", "UUID": "wired", "TYPE": "802-3-ethernet"}]
        if words == ("device", "wifi", "list"):
            if self.quick:
                self.autoconnect()
            return [
                {"SSID": ssid, "SIGNAL": str(signal), "SECURITY": "WPA2" if password else ""}
                for ssid, password in ({} if self.hosting else {**self.in_reach, "": "hidden"}).items()
                for signal in (20, 40 + len(ssid))
            ]
        assert words == ("device", "status")
        state = "connected" if self.active else "connecting (configuring)" if self.connecting else "disconnected"
        name = self.profiles[self.active]["con-name"] if self.active else ""
        devices = [
            ("wlan0", "wifi", state if self.radio_on else "unavailable", name, self.active or ""),
            ("eth0", "ethernet", self.cable, "", ""),
            ("lo", "loopback", "connected (externally)", "lo", "loop"),
            ("p2p-dev-wlan0", "wifi-p2p", "disconnected", "", ""),
        ]
        return [dict(zip(("DEVICE", "TYPE", "STATE", "CONNECTION", "CON-UUID"), row, strict=True)) for row in devices]

    def _add(self, settings):
        self.profiles[settings.get("connection.uuid", str(uuid.uuid4()))] = settings

    def _delete(self, settings):
        del self.profiles[settings["uuid"]]
        self.active = None if self.active == settings["uuid"] else self.active

    def _up(self, settings):
        key = settings.get("uuid") or next(key for key, p in self.profiles.items() if p["con-name"] == settings["id"])
        profile, self.active = self.profiles[key], None
        if "passwd-file" in settings:
            name, _, escaped = Path(settings["passwd-file"]).read_text().partition(":")
            assert name == "802-11-wireless-security.psk"
            profile["wifi-sec.psk"] = codecs.decode(escaped.strip(), "unicode_escape")
        if profile.get("wifi.mode") != "ap":
            if profile["ssid"] not in self.in_reach:
                raise WifiError("Connection activation failed: The Wi-Fi network could not be found")
            if profile["wifi-sec.psk"] != self.in_reach[profile["ssid"]]:
                raise WifiError("Connection activation failed: Secrets were required, but not provided")
        self.active = key
