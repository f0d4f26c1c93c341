"""The machine's Wi-Fi, through NetworkManager's nmcli: what is connected, joining a network, and being one."""

import os
import re
import subprocess
import tempfile
import uuid
from collections.abc import Callable
from dataclasses import dataclass

HOTSPOT_ADDRESS = "10.42.0.1"
HOTSPOT_PROFILE = "dicestation-hotspot"
JOINED_PROFILE = "dicestation: {ssid}"
ACTIVATION_S = 45


class WifiError(OSError):
    """NetworkManager is absent, or refused."""


@dataclass(frozen=True)
class Link:
    """A Wi-Fi or Ethernet device."""

    device: str
    wireless: bool
    state: str  # nmcli's first word: connected, connecting, disconnected, unavailable...
    profile: str
    profile_uuid: str

    @property
    def is_hotspot(self) -> bool:
        return self.profile == HOTSPOT_PROFILE


@dataclass(frozen=True)
class Network:
    ssid: str
    signal: int  # 0 to 100
    security: str  # such as "WPA2 WPA3"; empty if it is open


def hotspot_profile(device: str, ssid: str, password: str) -> list[str]:
    """What follows `nmcli connection add`."""
    return _arguments(
        {
            "type": "wifi",
            "con-name": HOTSPOT_PROFILE,
            "ifname": device,
            "autoconnect": "no",
            "ssid": ssid,
            "wifi.mode": "ap",
            "wifi.band": "bg",
            "wifi-sec.key-mgmt": "wpa-psk",
            "wifi-sec.proto": "rsn",
            "wifi-sec.pairwise": "ccmp",
            "wifi-sec.group": "ccmp",
            "wifi-sec.pmf": "disable",  # protected management frames have broken Pi hotspots
            "wifi-sec.psk": password,
            "ipv4.method": "shared",
            "ipv4.addresses": f"{HOTSPOT_ADDRESS}/24",
            "ipv6.method": "disabled",
        }
    )


def client_profile(profile_uuid: str, ssid: str, has_password: bool, seen: Network | None) -> list[str]:
    """What follows `nmcli connection add`. The password is given later, so that no command line shows it."""
    settings = {
        "type": "wifi",
        "con-name": JOINED_PROFILE.format(ssid=ssid),
        "connection.uuid": profile_uuid,
        "ssid": ssid,
        "wifi.hidden": "no" if seen else "yes",
    }
    if has_password:
        settings["wifi-sec.key-mgmt"] = "sae" if seen and seen.security == "WPA3" else "wpa-psk"
    return _arguments(settings)


def _arguments(settings: dict[str, str]) -> list[str]:
    return [word for pair in settings.items() for word in pair]


def run_program(program: str, *arguments: str) -> str:
    try:
        done = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=os.environ | {"LC_ALL": "C.UTF-8"},  # its states are otherwise translated
            timeout=ACTIVATION_S + 15,
        )
    except FileNotFoundError:
        raise WifiError(f"{program} is not installed; run deploy/install.sh --hotspot") from None
    except subprocess.TimeoutExpired:  # whose own message would quote the hotspot's password
        raise WifiError(f"{program} did not answer") from None
    if done.returncode:
        errors = re.findall(r"(?m)^Error: (.*?)\.?$", done.stderr)
        raise WifiError(errors[0] if errors else done.stderr.strip() or f"{program} failed")
    return done.stdout


class Wifi:
    """Every method raises WifiError."""

    def __init__(self, run: Callable[..., str] = run_program) -> None:
        self._run = run

    def links(self) -> list[Link]:
        rows = self._table("DEVICE,TYPE,STATE,CONNECTION,CON-UUID", "device", "status")
        return [
            Link(device, kind == "wifi", state.partition(" ")[0], profile, profile_uuid)
            for device, kind, state, profile, profile_uuid in rows
            if kind in ("wifi", "ethernet")
        ]

    def scan(self) -> list[Network]:
        """The strongest first. A radio that is being a hotspot sees nothing else."""
        rows = self._table("SSID,SIGNAL,SECURITY", "device", "wifi", "list")
        strongest: dict[str, Network] = {}  # of a network's access points
        for ssid, signal, security in sorted(rows, key=lambda row: -int(row[1])):
            strongest.setdefault(ssid, Network(ssid, int(signal), security))
        return [network for network in strongest.values() if network.ssid]

    def knows_a_network(self) -> bool:
        return any(name != HOTSPOT_PROFILE for name, _ in self._profiles())

    def has_guests(self, device: str) -> bool:
        """Whether any phone is attached to the hotspot."""
        return "Station " in self._run("iw", "dev", device, "station", "dump")

    def start_hotspot(self, device: str, ssid: str, password: str) -> None:
        self._forget(HOTSPOT_PROFILE)
        self._nmcli("connection", "add", "save", "no", *hotspot_profile(device, ssid, password))  # spares the card
        self._nmcli("connection", "up", "id", HOTSPOT_PROFILE)

    def stop_hotspot(self) -> None:
        """NetworkManager then looks for the networks that it knows."""
        self._forget(HOTSPOT_PROFILE)

    def resume(self, link: Link) -> None:
        self._nmcli("connection", "up", "uuid", link.profile_uuid)

    def join(self, device: str, ssid: str, password: str, seen: Network | None) -> None:
        """The network is kept only if this succeeds."""
        new = str(uuid.uuid4())
        self._nmcli("connection", "add", *client_profile(new, ssid, bool(password), seen))
        try:
            with tempfile.NamedTemporaryFile() as secrets:
                # nmcli reads escapes in this file, and strips each line.
                escaped = re.sub(r"\\|^ | $", lambda found: f"\\{ord(found[0]):03o}", password)
                secrets.write(f"802-11-wireless-security.psk:{escaped}\n".encode())
                secrets.flush()
                self._nmcli("connection", "up", "uuid", new, "ifname", device, "passwd-file", secrets.name)
        except WifiError:
            self._nmcli("connection", "delete", "uuid", new)
            raise
        self._forget(JOINED_PROFILE.format(ssid=ssid), but=new)

    def _profiles(self) -> list[tuple[str, str]]:
        rows = self._table("NAME,UUID,TYPE", "connection", "show")
        return [(name, profile_uuid) for name, profile_uuid, kind in rows if kind == "802-11-wireless"]

    def _forget(self, profile: str, but: str = "") -> None:
        for name, profile_uuid in self._profiles():
            if name == profile and profile_uuid != but:
                self._nmcli("connection", "delete", "uuid", profile_uuid)

    def _table(self, fields: str, *arguments: str) -> list[list[str]]:
        """A colon ends each field, and a backslash goes before any that is part of one."""
        lines = self._nmcli("--terse", "--fields", fields, *arguments).split("\n")
        rows = [re.findall(r"((?:\\.|[^:\\])*):", f"{line}:") for line in lines]
        return [[re.sub(r"\\(.)", r"\1", cell) for cell in row] for row in rows if len(row) == fields.count(",") + 1]

    def _nmcli(self, *arguments: str) -> str:
        return self._run("nmcli", "--wait", str(ACTIVATION_S), *arguments)
