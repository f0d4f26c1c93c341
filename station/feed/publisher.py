"""The feed's thread: the history's outbox, the state and the photo go out, and commands come in."""

import contextlib
import hashlib
import json
import logging
import math
import queue
import threading
from collections import deque
from collections.abc import Callable
from typing import Any, Protocol

from pydantic_core import to_json

from station.feed import home_assistant
from station.feed.connection import Broker, Connection, Message
from station.feed.state import BrokerView
from station.feed.topics import OFFLINE, ONLINE, Topics
from station.history.database import HistoryError
from station.table.commands import MAX_COMMAND_BYTES, id_of
from station.table.refusal import Refusal

ROLLS_AT_ONCE = 50
REFUSALS_KEPT = 50
COMMANDS_WAITING = 1000  # beyond which the broker is made to wait
FAREWELL_S = 1.0

Json = dict[str, Any]

log = logging.getLogger(__name__)


class PublicView(Protocol):
    """The station as the public sees it, which is all that the feed publishes."""

    def state(self) -> Json: ...

    def unpublished(self, limit: int) -> list[tuple[int, Json]]: ...

    def submit(self, sent: bytes) -> object: ...


class Outbox(Protocol):
    """How far the history has been published."""

    identity: str
    newest_sequence: int

    def mark_published(self, sequence: int) -> None: ...


class StatusSink(Protocol):
    def warn(self, code: str, text: str | None) -> None: ...

    def update(self, *, broker: BrokerView) -> None: ...


class Feed:
    def __init__(
        self,
        broker: Broker,
        station_id: str,
        public: PublicView,
        outbox: Outbox,
        status: StatusSink,
        discovery_prefix: str | None,
    ) -> None:
        self.ever_connected = threading.Event()
        self._public, self._outbox, self._status, self._prefix = public, outbox, status, discovery_prefix
        self._topics = Topics(station_id)
        self._wake = threading.Event()
        self._stopping = False
        self._greet = threading.Event()
        self._retained: dict[str, str] = {}  # as the broker has them
        self._photos: deque[Callable[[], bytes]] = deque(maxlen=1)
        self._refusals: deque[str] = deque(maxlen=REFUSALS_KEPT)
        self._backlog_end: float = math.inf  # revisions up to this sequence were made while the broker was away
        self._commands: queue.Queue[bytes] = queue.Queue(COMMANDS_WAITING)
        self._connection = Connection(
            broker,
            [self._topics["command"], *([f"{discovery_prefix}/status"] if discovery_prefix else [])],
            self._heard,
            self._changed,
            will=(self._topics["status"], OFFLINE, True),
            client_id=_client_id(outbox.identity, self._topics.station),
        )
        self._thread = threading.Thread(target=self._run, name="feed", daemon=True)
        self._obeying = threading.Thread(target=self._obey, name="feed-commands", daemon=True)

    def start(self) -> None:
        self._thread.start()
        self._obeying.start()
        self._connection.start()

    def stop(self) -> None:
        self._stopping = True
        with contextlib.suppress(queue.Full):
            self._commands.put_nowait(b"")
        self._obeying.join(FAREWELL_S)
        self._wake.set()
        self._thread.join(FAREWELL_S)
        self._connection.deliver([(self._topics["status"], OFFLINE, True)], FAREWELL_S)  # a clean exit sends no will
        self._connection.stop()
        self._thread.join(FAREWELL_S)

    def wake(self) -> None:
        """There is a new state, and perhaps new rolls."""
        self._wake.set()

    def send_photo(self, encode: Callable[[], bytes]) -> None:
        """Only the newest is sent, after its roll, and only if the broker is there."""
        if self._connection.connected:
            self._photos.append(encode)
            self._wake.set()

    def _run(self) -> None:
        while True:
            self._wake.wait()
            self._wake.clear()
            last_round = self._stopping
            try:
                while self._connection.connected and self._send():
                    pass
            except HistoryError as error:
                self._status.warn("disk", str(error))
            except Exception:
                log.exception("publishing failed")
            if last_round:
                return

    def _send(self) -> bool:
        """Send what is due. True if there may be more."""
        topics = self._topics
        if self._greet.is_set():
            self._greet.clear()
            self._retained.clear()
        state = self._public.state()  # before the outbox is read, so that no state goes ahead of its roll
        due = self._public.unpublished(ROLLS_AT_ONCE)
        retained = self._greeting()
        messages = self._unsent(retained)
        for sequence, roll in due:
            messages.append((topics["roll"], to_json(roll), False))
            if self._prefix and sequence > self._backlog_end:  # an old event would set off automations hours late
                messages.append((topics["event"], home_assistant.brief(roll), False))
        if len(due) < ROLLS_AT_ONCE:
            latest = {topics["state"]: json.dumps(state, separators=(",", ":"))}
            if self._prefix:
                latest[topics["last"]] = home_assistant.brief(state["last"]) if state["last"] else "{}"
            messages += self._unsent(latest)
            retained |= latest
        while self._refusals:
            messages.append((topics["refused"], self._refusals.popleft(), False))
        if not self._connection.deliver(messages):
            return False
        self._retained |= retained
        self.ever_connected.set()
        if due:
            self._outbox.mark_published(due[-1][0])
        elif self._photos:
            self._connection.deliver([(topics["photo"], self._photos.pop()(), False)])
        return bool(due)

    def _greeting(self) -> dict[str, str]:
        if self._topics["status"] in self._retained:
            return {}
        greeting = {self._topics["status"]: ONLINE}
        if self._prefix:
            topic = f"{self._prefix}/device/dicestation_{self._topics.station}/config"
            greeting[topic] = json.dumps(home_assistant.discovery(self._topics))
        return greeting

    def _unsent(self, retained: dict[str, str]) -> list[Message]:
        return [(topic, payload, True) for topic, payload in retained.items() if self._retained.get(topic) != payload]

    def _changed(self, connected: bool) -> None:
        if self._stopping:
            return
        fault = self._connection.fault
        text = f"No broker at {self._connection.broker.url}: {fault}. Play goes on, and rolls are sent when it is back."
        self._backlog_end = self._outbox.newest_sequence if connected else math.inf
        self._greet.set()
        self._status.warn("broker", None if connected else text)
        self._status.update(broker=BrokerView(connected=connected))
        self._wake.set()

    def _obey(self) -> None:
        """On a thread of its own: a burst on a slow card must not keep the connection from answering the broker."""
        while (payload := self._commands.get()) and not self._stopping:
            try:
                self._public.submit(payload)
            except Refusal as refusal:
                self._refusals.append(json.dumps({"id": id_of(payload), "error": str(refusal)}))
                self._wake.set()
            except Exception:
                log.exception("a command failed")

    def _heard(self, topic: str, payload: bytes, retained: bool) -> None:
        if topic == self._topics["command"] and payload and not retained:
            self._commands.put(payload[: MAX_COMMAND_BYTES + 1])
        elif topic == f"{self._prefix}/status" and payload == ONLINE.encode() and not retained:
            self._greet.set()  # Home Assistant has restarted
            self._wake.set()


def _client_id(history: str, station: str) -> str:
    """The same after a restart, so that the broker drops a dead connection, and sends its will, before ours.

    Stations on copies of one card share a history, and with one client id would keep throwing each other off.
    """
    return "dicestation-" + hashlib.sha256(f"{history}/{station}".encode()).hexdigest()[:11]
