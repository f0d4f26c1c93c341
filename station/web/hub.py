"""Passes events to browsers as server-sent events.

Every stream reads one shared log at its own pace, so a stalled browser costs no memory and delays nobody. One that
falls off the log's end is disconnected, and catches up from the history when it returns.
"""

import asyncio
import contextlib
import secrets
from collections import deque
from collections.abc import AsyncGenerator
from itertools import takewhile
from typing import Any, NamedTuple

from fastapi.sse import format_sse_event

from station.feed.json_text import json_text, state_text

LOG_LENGTH = 2000
HEARTBEAT_S = 1.0  # pages take three missed beats as a lost connection
RETRY = format_sse_event(retry=500)
HEARTBEAT = format_sse_event(event="ping", data_str="{}")


class _Event(NamedTuple):
    number: int
    text: bytes


class Hub:
    """Use it from the event loop's thread only."""

    def __init__(self, log_length: int = LOG_LENGTH, gather_s: float = 0.0) -> None:
        """After each sending, a stream gathers events for `gather_s` before the next."""
        self._gather_s = gather_s
        self._run = secrets.token_hex(4)  # an event id from before a restart must not be resumed from
        self._newest = 0
        self._dropped = 0
        self._log: deque[_Event] = deque(maxlen=log_length)
        self._latest: dict[str, _Event] = {}
        self._waiting: set[asyncio.Event] = set()
        self._closed = False

    @property
    def streams(self) -> int:
        return len(self._waiting)

    def announce(self, name: str, data: Any) -> None:
        """Send something that happened, once, to those connected."""
        if len(self._log) == self._log.maxlen:
            self._dropped = self._log[0].number
        self._log.append(self._event(name, data))

    def retain(self, name: str, data: Any, key: str = "") -> None:
        """Send how something stands. It replaces the last of that name and key, and later streams start with it."""
        self._latest[f"{name}/{key}"] = self._event(name, data)

    def close(self) -> None:
        self._closed = True
        self._wake()

    async def stream(self, last_event_id: str = "") -> AsyncGenerator[bytes, None]:
        wake = asyncio.Event()
        self._waiting.add(wake)
        try:
            opening = [*self._announced_after(self._resume_from(last_event_id)), *self._latest.values()]
            cursor = self._newest
            yield RETRY + self._join(opening)
            while not self._closed and cursor >= self._dropped:
                if cursor == self._newest:
                    wake.clear()
                    with contextlib.suppress(TimeoutError):
                        await asyncio.wait_for(wake.wait(), HEARTBEAT_S)
                if cursor < self._dropped:
                    return
                events = self._announced_after(cursor) + [e for e in self._latest.values() if e.number > cursor]
                cursor = self._newest
                yield self._join(events) or HEARTBEAT
                if events and self._gather_s:
                    await asyncio.sleep(self._gather_s)
        finally:
            self._waiting.discard(wake)

    def _resume_from(self, last_event_id: str) -> int:
        run, _, number = last_event_id.partition("-")
        return int(number) if run == self._run and number.isdecimal() and len(number) < 16 else self._newest

    def _announced_after(self, cursor: int) -> list[_Event]:
        return list(takewhile(lambda event: event.number > cursor, reversed(self._log)))

    def _event(self, name: str, data: Any) -> _Event:
        self._newest += 1
        self._wake()
        text = state_text(data) if name == "state" else json_text(data)
        return _Event(self._newest, format_sse_event(id=f"{self._run}-{self._newest}", event=name, data_str=text))

    def _wake(self) -> None:
        for wake in self._waiting:
            wake.set()

    @staticmethod
    def _join(events: list[_Event]) -> bytes:
        return b"".join(event.text for event in sorted(events))
