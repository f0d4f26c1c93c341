"""A hall of tables: one page that shows every station on a broker. It sends no commands."""

import asyncio
import socket
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from fastapi.responses import HTMLResponse

from station.feed.connection import Broker, Connection
from station.feed.topics import Topics
from station.web.hub import Hub
from station.web.listening import ServerThread, local_url
from station.web.relay import parse_message
from station.web.replies import JsonReply
from station.web.site import new_site
from station.web.templating import page

TOPICS = [f"dicestation/+/{kind}" for kind in ("status", "state", "roll", "ping")]
ANSWER_S = 4.0  # for a station to answer a ping
STATION_LIMIT = 1000
REPEATS_REMEMBERED = 64  # for each station; a repeat is of a message that was in flight
GATHER_S = 0.08  # a busy hall changes in every frame, and a small computer cannot paint that often
ON_A_CARD = (
    *("id", "revision", "status", "time", "player", "opponent"),
    *("game", "check", "title", "params", "outcome", "summary"),
)

Json = dict[str, Any]
RollKey = tuple[int, int, str]


@dataclass
class _Table:
    card: Json
    seen: deque[RollKey] = field(default_factory=lambda: deque(maxlen=REPEATS_REMEMBERED))
    in_doubt: object = None  # a token, while only a retained message says that it is online


class Hall:
    """What each station last said. Use it from the event loop's thread only.

    A broker that crashes sends no wills, and comes back with `online` retained for a station that has stopped
    meanwhile. So a retained `online` is checked with a ping.
    """

    def __init__(self, hub: Hub, ping: Callable[[str], None] = lambda station: None) -> None:
        self._hub, self._ping = hub, ping
        self._tables: dict[str, _Table] = {}
        self.broker: Json = {"connected": False, "fault": None}
        hub.retain("broker", self.broker)

    def cards(self) -> list[Json]:
        return [table.card for _, table in sorted(self._tables.items()) if table.card["status"] != "removed"]

    def broker_changed(self, connected: bool, fault: str | None) -> None:
        self.broker = {"connected": connected, "fault": fault}
        self._hub.retain("broker", self.broker)

    def receive(self, topic: str, payload: bytes, retained: bool) -> None:
        levels = topic.split("/")
        if len(levels) != 3 or len(levels[1]) > 64:
            return
        _, name, kind = levels
        if name not in self._tables and len(self._tables) >= STATION_LIMIT:
            return
        blank = {"station": name, "status": "online", "prompt": "", "demo": False, "warning": None, "last": None}
        table = self._tables.get(name) or _Table(blank)
        if kind == "ping":  # the broker has passed it on, which it does not for a login that may only read
            if table.in_doubt:
                asyncio.get_running_loop().call_later(ANSWER_S, self._unanswered, table, table.in_doubt)
            return
        change = self._read(table, kind, payload, retained)
        if kind == "status":
            table.in_doubt = object() if retained and change == {"status": "online"} else None
            if table.in_doubt:
                self._ping(name)
        if change is not None and (name not in self._tables or table.card | change != table.card):
            table.card = table.card | change
            self._tables[name] = table
            self._hub.retain("table", table.card, key=name)

    def _unanswered(self, table: _Table, doubt: object) -> None:
        if table.in_doubt is doubt and self.broker["connected"]:
            table.card = table.card | {"status": "offline"}
            self._hub.retain("table", table.card, key=table.card["station"])

    def _read(self, table: _Table, kind: str, payload: bytes, retained: bool) -> Json | None:
        if kind == "status":
            status = {b"online": "online", b"offline": "offline", b"": "removed"}.get(payload)
            return {"status": status} if status else None
        message = parse_message(payload)
        if message is None:
            return None
        if kind == "state":
            return _from_state(message)
        key = _roll_key(message)
        if kind != "roll" or retained or key is None or key in table.seen:
            return None
        table.seen.append(key)
        self._hub.announce("roll", message | {"station": table.card["station"]})
        last = table.card["last"]
        replaces = last is None or key[0] == last["id"] or key[1] == 1  # a correction of an older roll does not
        return {"last": _in_brief(message)} if replaces else None


def _roll_key(roll: Any) -> RollKey | None:
    """What a repeat has in common with its original, or None if this is no roll."""
    if isinstance(roll, dict) and isinstance(roll.get("id"), int) and isinstance(roll.get("revision"), int):
        return roll["id"], roll["revision"], str(roll.get("time"))
    return None


def _in_brief(roll: Json) -> Json:
    return {field: roll.get(field) for field in ON_A_CARD}


def _from_state(state: Json) -> Json:
    warnings = state.get("warnings")
    warning = warnings[0] if isinstance(warnings, list) and warnings else None
    change: Json = {
        "prompt": str(state.get("prompt") or ""),
        "demo": state.get("demo") is True,
        "warning": str(warning.get("text")) if isinstance(warning, dict) else None,
    }
    if "last" in state:
        change["last"] = _in_brief(state["last"]) if _roll_key(state["last"]) else None
    return change


class HallServer:
    def __init__(self, broker: Broker, listener: socket.socket, host_names: Iterable[str] = ()) -> None:
        self.url = local_url(listener)
        self._hub = Hub(gather_s=GATHER_S)
        hall = Hall(self._hub, self._ping)
        site = new_site("Dice Station hall", self._hub, None, host_names)

        @site.get("/", include_in_schema=False)
        async def show() -> HTMLResponse:
            return page("hall.html", name="hall", broker=broker.url)

        @site.get("/api/state", summary="Every station, with its last roll")
        async def state() -> JsonReply:
            return JsonReply({"broker": hall.broker, "stations": hall.cards()})

        self._thread = thread = ServerThread(site, listener)
        # On a connection of their own, since some brokers hang up on a login that may only read.
        self._unpinged: deque[str] = deque(maxlen=STATION_LIMIT)
        self._pinger = Connection(broker, on_change=lambda _: thread.call(self._ping))
        self._connection: Connection = Connection(
            broker,
            topics=TOPICS,
            on_message=lambda topic, payload, retained: thread.call(hall.receive, topic, payload, retained),
            on_change=lambda connected: thread.call(hall.broker_changed, connected, self._connection.fault),
        )

    def start(self) -> None:
        self._thread.start()
        self._pinger.start()
        self._connection.start()

    def stop(self) -> None:
        self._connection.stop()
        self._pinger.stop()
        self._thread.call(self._hub.close)
        self._thread.stop()

    def _ping(self, *stations: str) -> None:
        self._unpinged += stations
        while self._unpinged and self._pinger.connected:
            self._pinger.send(Topics(self._unpinged.popleft())["ping"], "?")
