"""Keeps the station within reach: it joins the network that its owner names, or else makes one of its own."""

import logging
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from firmware.wifi import Link, Network, Wifi, WifiError
from station.errors import StationError
from station.runtime.appliance.hotspot import Hotspot

LOOK_EVERY_S = 5
ALONE_S = 45  # for which NetworkManager may look for a known network, before the hotspot starts
UNUSED_S = 180  # after which a hotspot with no guest makes way for another look
REPLY_S = 1  # for the owner's page to be answered, before its connection goes
NO_RADIO = "there is no Wi-Fi, or it is off because no country is set"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Attempt:
    """The last attempt to join a network."""

    ssid: str
    status: Literal["joining", "joined", "failed"]
    reason: str = ""


class WifiService:
    def __init__(
        self,
        wifi: Wifi,
        hotspot: Hotspot | None,
        warn: Callable[[str | None], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.hotspot = hotspot
        self.hosting = False  # the hotspot is up
        self.attempt: Attempt | None = None
        self.on_change: Callable[[], object] = lambda: None  # the station's address may be another
        self._wifi, self._warn, self._clock = wifi, warn, clock
        self._radio_lock, self._attempt_lock = threading.Lock(), threading.Lock()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="wifi", daemon=True)
        self._in_use_s = clock()  # when a connection last worked, or the hotspot last had a guest
        self._connected: list[Link] = []
        self._nearby: list[Network] = []

    def start(self) -> None:
        if self.hotspot:
            self._thread.start()

    def close(self) -> None:
        """A hotspot stays up, so that phones keep their network while the station restarts."""
        self._stopping.set()

    def connections(self) -> list[Link]:
        return [link for link in self._wifi.links() if link.state == "connected"]

    def nearby(self) -> list[Network]:
        """While it is the hotspot the radio cannot scan, so these are then the ones that it saw last."""
        if not self.hosting:
            self._nearby = self._wifi.scan() or self._nearby
        return self._nearby

    def look(self) -> None:
        """One turn of the hotspot's loop."""
        with self._radio_lock:
            try:
                self._keep_in_reach()
            except WifiError as error:
                self._in_use_s = self._clock()
                self._warn(None if self._connected else f"The station cannot make its own Wi-Fi: {error}")

    def join(self, ssid: str, password: str) -> None:
        """Returns at once, since the page that asks may be about to lose its connection. `attempt` tells the end."""
        if not 1 <= len(ssid.encode(errors="replace")) <= 32 or re.search(r"[\x00-\x1f\ud800-\udfff]", ssid):
            raise StationError("a network's name has 1 to 32 characters; pick it from the list")
        if not re.fullmatch(r"|[ -~]{8,63}|[0-9a-fA-F]{64}", password):
            raise StationError("a Wi-Fi password has 8 to 63 plain letters, digits or signs; an open network has none")
        seen = next((network for network in self._nearby if network.ssid == ssid), None)
        if seen and re.search(r"802\.1X|WEP", seen.security):
            raise StationError(f"{ssid} wants a user name or a WEP key, which Setup cannot give; use another network")
        if seen and "WPA" in seen.security and not password:
            raise StationError(f"{ssid} needs its password")
        with self._attempt_lock:
            if self.attempt and self.attempt.status == "joining":
                raise StationError(f"the station is still joining {self.attempt.ssid}; wait a minute")
            self.attempt = Attempt(ssid, "joining")
        joining = threading.Timer(REPLY_S, self._join, (ssid, password, seen))
        joining.daemon = True
        joining.start()

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self.look()
            except Exception:  # without this thread, the station could stay out of reach for good
                log.exception("looking after the Wi-Fi failed")
            self._stopping.wait(LOOK_EVERY_S)

    def _keep_in_reach(self) -> None:
        links = self._observe()
        if self.hosting:
            self._make_way_if_unused(links)
        elif self._connected:
            self._in_use_s = self._clock()
        elif self._clock() - self._in_use_s >= ALONE_S and _all_idle(links):
            device = _radio(links).device
            self.nearby()
            if _all_idle(self._observe()):  # the scan takes seconds, and may have found a known network
                self._host(device)
        if self._connected:
            self._warn(None)

    def _make_way_if_unused(self, links: list[Link]) -> None:
        if self._wifi.has_guests(next(link.device for link in links if link.is_hotspot)):
            self._in_use_s = self._clock()
        elif self._clock() - self._in_use_s >= UNUSED_S and (len(self._connected) > 1 or self._wifi.knows_a_network()):
            self._wifi.stop_hotspot()
            self._in_use_s = self._clock()
            self._observe()

    def _host(self, device: str) -> None:
        if self.hotspot:
            self._wifi.start_hotspot(device, self.hotspot.name, self.hotspot.password)
        self._in_use_s = self._clock()
        self._observe()

    def _observe(self) -> list[Link]:
        links = self._wifi.links()
        connected = [link for link in links if link.state == "connected"]
        if connected != self._connected:
            self._connected = connected
            self.hosting = self.hotspot is not None and any(link.is_hotspot for link in connected)
            self.on_change()
        return links

    def _join(self, ssid: str, password: str, seen: Network | None) -> None:
        with self._radio_lock:
            try:
                before = _radio(self._observe())
                try:
                    self._wifi.join(before.device, ssid, password, seen)
                except WifiError:
                    if before.state == "connected":
                        self._wifi.resume(before)
                    raise
                self.attempt = Attempt(ssid, "joined")
            except WifiError as error:
                wrong = "Secrets were required" in str(error)
                self.attempt = Attempt(ssid, "failed", "it did not take the password" if wrong else str(error))
            self._in_use_s = self._clock()
        self.on_change()


def _all_idle(links: list[Link]) -> bool:
    """A cable with no router on it is for ever connecting, so only the radio is waited for."""
    return not any(link.state == "connected" or (link.wireless and link.state == "connecting") for link in links)


def _radio(links: list[Link]) -> Link:
    for link in links:
        if link.wireless and link.state not in ("unavailable", "unmanaged"):
            return link
    raise WifiError(NO_RADIO)
