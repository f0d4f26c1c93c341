"""Feeds a station's pages from MQTT, as any other tool is fed, and from the station itself when MQTT does not deliver.

A broker can be down, or up and silent, so no flag says which to trust. Each local event waits a moment for its copy to
come through the broker, and goes out by itself if that does not. Either way a browser gets it once, and in order. A
message that is a copy of nothing, such as the roll of another station with the same id, is never shown.
"""

import asyncio
import json
from collections import deque
from typing import Any

from station.web.hub import Hub

BROKER_GRACE_S = 0.12  # a broker answers in a few milliseconds; this much is not noticed at the table
MESSAGE_LIMIT_BYTES = 512 * 1024

Json = dict[str, Any]


def parse_message(payload: bytes) -> Json | None:
    """The JSON object in an MQTT message, or None for junk, which anyone on the broker can publish."""
    try:
        message = json.loads(payload, parse_constant=lambda _: None) if len(payload) <= MESSAGE_LIMIT_BYTES else None
    except (ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) else None


class Relay:
    """Use it from the event loop's thread only."""

    def __init__(self, hub: Hub, state: Json) -> None:
        self._hub = hub
        self._connected = False
        self._serial_shown = state["serial"]
        self._held: dict[str, deque[Json]] = {"state": deque(), "roll": deque()}
        hub.retain("state", state)

    def broker_changed(self, connected: bool) -> None:
        self._connected = connected

    def from_station(self, kind: str, event: Json) -> None:
        self._held[kind].append(event)
        if self._connected:
            asyncio.get_running_loop().call_later(BROKER_GRACE_S, self._release, kind, event)
        else:
            self._release(kind, event)

    def from_broker(self, kind: str, payload: bytes) -> None:
        if self._held[kind] and (message := parse_message(payload)):
            self._release(kind, message)

    def _release(self, kind: str, event: Json) -> None:
        """If it is held, show it. Rolls held before it go first, and states before it are passed over."""
        held = self._held[kind]
        if event not in held:
            return
        due = [held.popleft() for _ in range(held.index(event) + 1)]
        if kind == "roll":
            for roll in due:
                self._hub.announce("roll", roll)
        elif event["serial"] > self._serial_shown:
            self._serial_shown = event["serial"]
            self._hub.retain("state", due[-1])  # our own copy, whose presets are encoded already
