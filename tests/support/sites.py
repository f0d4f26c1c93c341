"""A real station with its web server, in the test's own process."""

import contextlib
import time

import httpx

from firmware.frames import Frame
from station.runtime.capture import Source
from station.web.server import WebServer, listen
from tests.support.stations import land, running_station

# With this header the station takes a request from loopback for another machine's, as it does behind a proxy.
FROM_ELSEWHERE = {"X-Forwarded-For": "192.0.2.7"}


class Site:
    def __init__(self, station, server):
        self.station, self.server, self.url = station, server, server.url
        self.http = httpx.Client(base_url=server.url, timeout=30, trust_env=False)

    def send(self, type_, /, **fields):
        """A command that must be obeyed; returns the rolls that it made."""
        reply = self.http.post("/api/commands", json={"type": type_, **fields})
        assert reply.status_code == 200, reply.text
        return reply.json()["rolls"]

    def start(self, game, check, player=None, opponent=None, **params):
        return self.send("start", game=game, check=check, params=params, player=player, opponent=opponent)

    def land(self, *dice):
        land(self.station, dice)

    def claim(self, **colours):
        for player, colour in colours.items():
            self.send("claim", player=player)
            self.land(("d6", 1, colour))

    def rolls(self):
        return self.http.get("/api/rolls?limit=1000").json()["rolls"]


@contextlib.contextmanager
def serving(folder, mqtt=None, parts=None, host="127.0.0.1", port=0, **settings):
    with running_station(folder, mqtt, parts, **settings) as station:
        server = WebServer(station, listen(host, port), station.settings.data, station.broker, ("dice.example",))
        server.start()
        site = Site(station, server)
        try:
            yield site
        finally:
            site.http.close()
            server.stop()


class Easel:
    """A camera that sees whatever picture is put on it."""

    def __init__(self, image, fps=10):
        self.image, self._fps, self._index = image, fps, 0
        self.source = Source("easel", lambda: self, noisy=False)

    def read(self, timeout_s=2.0):
        time.sleep(1 / self._fps)
        self._index += 1
        return Frame.of(self.image, self._index, self._index / self._fps)

    def close(self):
        pass
