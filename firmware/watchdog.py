"""Tell systemd that the station is alive, so that it restarts one that has hung. Elsewhere this does nothing."""

import contextlib
import os
import socket
import time
from collections.abc import Callable, Mapping

PING_INTERVAL_S = 1.0


class Watchdog:
    def __init__(self, environment: Mapping[str, str] = os.environ, clock: Callable[[], float] = time.monotonic):
        address = environment.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._clock = clock
        self._next_ping_s = clock()

    def ready(self) -> None:
        """The station is serving. systemd starts watching from here."""
        self._send(b"READY=1")

    def ping(self) -> None:
        """Call this as often as the capture loop turns, camera or no camera."""
        now_s = self._clock()
        if now_s >= self._next_ping_s:
            self._next_ping_s = now_s + PING_INTERVAL_S
            self._send(b"WATCHDOG=1")

    def stopping(self) -> None:
        self._send(b"STOPPING=1")

    def _send(self, message: bytes) -> None:
        if not self._address:
            return
        # A busy or absent listener must never hold up play.
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.setblocking(False)
            sender.sendto(message, self._address)
