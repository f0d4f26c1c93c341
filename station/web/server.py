"""A station's web server: its routes, and the feed behind its pages."""

import socket
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from firmware.cameras import is_browser
from station.feed.connection import Broker, Connection
from station.runtime.facade import Station
from station.table.model.audience import Audience
from station.web.access import Codes, Role
from station.web.game_master import GameMaster
from station.web.hub import Hub
from station.web.kept import KeptStore
from station.web.listening import ServerThread, listen, local_url, with_loopback
from station.web.relay import Relay
from station.web.routes import (
    appliance,
    backup,
    camera,
    foundry,
    game_master,
    history,
    joining,
    kept,
    pages,
    photos,
    pictures,
    play,
    presets,
    rules,
)
from station.web.routes.context import Context
from station.web.site import new_site

__all__ = ["WebServer", "listen"]


class WebServer:
    def __init__(
        self,
        station: Station,
        listener: socket.socket,
        data_dir: Path,
        broker: Broker | None = None,
        host_names: Iterable[str] = (),
    ) -> None:
        listeners = with_loopback(listener)
        self.url = local_url(listeners[0])
        host, self.port = listener.getsockname()[:2]
        self._station = station
        self._broker = broker
        self._hub = Hub()
        self._stops: list[Callable[[], object]] = []

        codes = Codes(data_dir, self.port)
        self._game_master = GameMaster(data_dir)
        origins = station.settings.allowed_origins
        site = new_site("Dice Station", self._hub, codes, host_names, self._game_master, origins)
        site.state.context = self._context = Context(
            station.seen_by, codes, self._hub, host, self.port, self._game_master, KeptStore(data_dir)
        )
        site.state.station = station
        site.state.photo_queue = photos.PhotoQueue()
        for routes in (play, photos, rules, history, backup, pictures, joining, kept, game_master, foundry, pages):
            site.include_router(routes.router)
        site.include_router(presets.router)
        site.include_router(appliance.router)
        self._thread = ServerThread(site, *listeners)
        self.https_port = None
        if is_browser(station.settings.source):
            from station.web.https import add_https  # its cryptography is slow to import

            self.https_port = add_https(self._thread, host, station.settings.https_port, data_dir, host_names)
        site.state.camera = camera.CameraSite(self.https_port)
        site.include_router(camera.router)

    @property
    def join_url(self) -> str | None:
        """With the token in it. None if phones cannot reach the station."""
        return joining.link(self._context, Role.PLAYER)

    def start(self) -> None:
        """Return once the pages are served."""
        call = self._thread.call
        public = self._station.public
        relay = Relay(self._hub, public.state())
        self._stops.append(public.listen(lambda kind, payload: call(relay.from_station, kind, payload)))
        call(relay.from_station, "state", public.state())  # it may have changed before we listened
        private = self._station.seen_by(Audience.GAME_MASTER)
        self._stops.append(private.listen(lambda kind, payload: call(self._game_master.hear, kind, payload)))
        call(self._game_master.hear, "state", private.state())
        for projection, hub in ((public, self._hub), (private, self._game_master.hub)):
            hub.retain("tray", {"settling": [], "set_down": 0})
            self._stops.append(projection.follow_tray(partial(call, hub.retain, "tray")))
        if wifi := self._station.appliance.wifi:  # the codes to join then change
            wifi.on_change = lambda: call(self._hub.announce, "access", {})
        if self._broker is not None:
            kinds = {f"dicestation/{self._station.id}/{kind}": kind for kind in ("state", "roll")}
            connection = Connection(
                self._broker,
                topics=list(kinds),
                on_message=lambda topic, payload, _: call(relay.from_broker, kinds[topic], payload),
                on_change=lambda connected: call(relay.broker_changed, connected),
            )
            connection.start()
            self._stops.append(connection.stop)
        self._thread.start()

    def stop(self) -> None:
        self._thread.call(self._hub.close)
        self._thread.call(self._game_master.hub.close)
        self._thread.stop()
        while self._stops:
            self._stops.pop()()
