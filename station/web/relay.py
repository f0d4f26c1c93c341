"""Feeds a station's pages from MQTT, as any other tool is fed, and from the station itself when MQTT does not deliver.

A broker can be down, or up and silent, so no flag says which to trust. Each local event waits a moment for its twin to
come through the broker, and goes out by itself if that does not. Either way a browser gets it once, and in order.
"""

import asyncio
import json
from collections import deque
from typing import Any

from station.web.hub import Hub

BROKER_GRACE_S = 0.12  # a broker answers in a few milliseconds; this much is not noticed at the table
ROLLS_REMEMBERED = 5000
MESSAGE_LIMIT_BYTES = 512 * 1024

Json = dict[str, Any]
RollKey = tuple[int, int, str]


def parse_message(payload: bytes) -> Json | None:
    """The JSON object in an MQTT message, or None for junk, which anyone on the broker can publish."""
    try:
        message = json.loads(payload, parse_constant=lambda _: None) if len(payload) <= MESSAGE_LIMIT_BYTES else None
    except (ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) else None


def roll_key(roll: Any) -> RollKey | None:
    """What a repeat has in common with its original, or None if this is no roll."""
    if isinstance(roll, dict) and isinstance(roll.get("id"), int) and isinstance(roll.get("revision"), int):
        return roll["id"], roll["revision"], str(roll.get("time"))
    return None


class Relay:
    """Use it from the event loop's thread only."""

    def __init__(self, hub: Hub, state: Json, grace_s: float = BROKER_GRACE_S) -> None:
        self._hub = hub
        self._grace_s = grace_s
        self._connected = False
        self._boot = state["boot"]
        self._serial_made = self._serial_shown = state["serial"]
        self._old_up_to_id = state.get("last_id") or 0  # the outbox may still hold these from before the start
        self._shown: dict[RollKey, None] = {}
        self._held: deque[Json] = deque()
        hub.retain("state", state)

    def broker_changed(self, connected: bool) -> None:
        self._connected = connected

    def from_station(self, kind: str, payload: Json) -> None:
        if kind == "state":
            self._serial_made = max(self._serial_made, payload["serial"])
        elif roll_key(payload) not in self._shown:
            self._held.append(payload)
        show = self._show_state if kind == "state" else self._release
        if self._connected:
            asyncio.get_running_loop().call_later(self._grace_s, show, payload)
        else:
            show(payload)

    def from_broker(self, kind: str, payload: bytes, retained: bool) -> None:
        message = parse_message(payload)
        if message is None:
            return
        if kind == "state":
            serial = message.get("serial")
            if message.get("boot") == self._boot and isinstance(serial, int) and serial <= self._serial_made:
                self._show_state(message)
        elif kind == "roll" and not retained and (key := roll_key(message)):
            self._release(message)
            if key[0] > self._old_up_to_id:
                self._show_roll(message)

    def _release(self, roll: Json) -> None:
        """If this roll is held, show it, after all that were held before it."""
        key = roll_key(roll)
        if any(roll_key(held) == key for held in self._held):
            while roll_key(self._held[0]) != key:
                self._show_roll(self._held.popleft())
            self._held.popleft()
            self._show_roll(roll)

    def _show_roll(self, roll: Json) -> None:
        key = roll_key(roll)
        if key is None or key in self._shown:
            return
        self._shown[key] = None
        if len(self._shown) > ROLLS_REMEMBERED:
            oldest = next(iter(self._shown))
            del self._shown[oldest]
            self._old_up_to_id = max(self._old_up_to_id, oldest[0])
        self._hub.announce("roll", roll)

    def _show_state(self, state: Json) -> None:
        if state["serial"] > self._serial_shown:
            self._serial_shown = state["serial"]
            self._hub.retain("state", state)
