"""Reading server-sent events."""

import contextlib
import http.client
import json
import socket
import threading
import time
from urllib.parse import urlsplit

from tests.support.mosquitto import wait_until


def parse_events(text: bytes):
    """(name, data) for each event in a piece of a stream, heartbeats left out."""
    blocks = [dict(line.split(": ", 1) for line in block.splitlines()) for block in text.decode().split("\n\n")]
    return [(block["event"], json.loads(block["data"])) for block in blocks if block.get("event", "ping") != "ping"]


class EventStream:
    """Use in a `with`. It keeps what a site's stream sends, as (name, data, time of arrival)."""

    def __init__(self, url, headers=None):
        self.events = []
        connection = http.client.HTTPConnection(urlsplit(url).netloc)
        connection.request("GET", "/api/events", headers=headers or {})
        self._socket = connection.sock
        self._response = connection.getresponse()
        self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()
        wait_until(lambda: self.events)

    def _read(self):
        block = b""
        with contextlib.suppress(OSError, http.client.HTTPException):
            for line in self._response:
                block += line
                if line == b"\n":
                    self.events += [(*event, time.time()) for event in parse_events(block)]
                    block = b""

    @property
    def ended(self):
        return not self._thread.is_alive()

    def named(self, wanted):
        return [data for name, data, _ in list(self.events) if name == wanted]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._response.close()
        self._socket.close()
