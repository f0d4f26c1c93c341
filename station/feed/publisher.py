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

from station.feed import delivery, home_assistant
from station.feed.connection import Broker, Connection, Message
from station.feed.json_text import state_text
from station.feed.namesakes import Namesakes
from station.feed.state import BrokerView
from station.feed.topics import OFFLINE, ONLINE, Topics
from station.history.database import HistoryError
from station.table.command_parsing import MAX_COMMAND_BYTES, id_of
from station.table.model.caching import by_identity
from station.table.refusal import Refusal

ROLLS_AT_ONCE = 50
REFUSALS_KEPT = 10_000  # while the broker is away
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
        self._device = home_assistant.Device(self._topics, discovery_prefix) if discovery_prefix else None
        self._state_messages = by_identity(1)(self._encode)  # each roll takes two rounds of sending
        self._wake = threading.Event()
        self._stopping = False
        self._greet, self._pinged = threading.Event(), threading.Event()
        self._retained: dict[str, str] = {}  # as the broker has them
        self._photos: deque[Callable[[], bytes]] = deque(maxlen=1)
        self._refusals: deque[str] = deque(maxlen=REFUSALS_KEPT)
        self._backlog_end: float = math.inf  # revisions up to this sequence were made while the broker was away
        self._commands: queue.Queue[bytes] = queue.Queue(COMMANDS_WAITING)
        self._reporting = threading.Lock()
        self._namesakes = Namesakes(public.state()["boot"])
        self._essential = [self._topics[name] for name in ("roll", "state", "status")]
        heard = [self._topics["command"], self._topics["ping"], *self._essential]
        self._connection = Connection(
            broker,
            [*heard, *([f"{discovery_prefix}/status"] if discovery_prefix else [])],
            self._heard,
            self._changed,
            will=(self._topics["status"], OFFLINE, True),
            client_id=_client_id(outbox.identity, self._topics.station),
        )
        self._delivery = delivery.CheckedDelivery(self._connection, self._essential)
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
            self._wake.wait(delivery.RETRY_S if self._barred_from() else None)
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
        denied_before = self._delivery.denied
        if topics["roll"] in denied_before:
            self._backlog_end = self._outbox.newest_sequence
        due = self._public.unpublished(ROLLS_AT_ONCE)
        retained = {} if topics["status"] in self._retained else {topics["status"]: ONLINE}
        messages = self._unsent(retained)
        if self._pinged.is_set():
            self._pinged.clear()
            messages += [] if retained else [(topics["status"], ONLINE, True)]
        for sequence, roll in due:
            messages.append((topics["roll"], to_json(roll), False))
            if self._prefix and sequence > self._backlog_end:  # an old event would set off automations hours late
                messages.append((topics["event"], home_assistant.brief(roll), False))
        if len(due) < ROLLS_AT_ONCE:
            latest = self._state_messages(state)
            messages += self._unsent(latest)
            retained |= latest
        refusals = [self._refusals.popleft() for _ in range(len(self._refusals))]
        messages += [(topics["refused"], refusal, False) for refusal in refusals]
        dropped = self._delivery.deliver(messages)
        if self._delivery.denied != denied_before:
            for topic in self._delivery.denied.keys() - {*denied_before, *self._essential}:
                log.warning("The broker does not let this login write %s, so that is left out.", topic)
            self._report()
        if dropped is None:
            self._refusals.extendleft(reversed(refusals))
            self._wake.set()
            return False
        self._retained |= {topic: payload for topic, payload in retained.items() if topic not in dropped}
        if topics["roll"] in dropped:
            return False
        self.ever_connected.set()
        self._namesakes.published()
        if due:
            self._outbox.mark_published(due[-1][0])
        elif self._photos:
            self._delivery.deliver([(topics["photo"], self._photos.pop()(), False)])
        return bool(due)

    def _encode(self, state: Json) -> dict[str, str]:
        return {self._topics["state"]: state_text(state)} | (self._device.retained(state) if self._device else {})

    def _barred_from(self) -> list[tuple[str, str]]:
        """The topics that the feed is no use without, and that the broker drops, each with the reason."""
        denied = self._delivery.denied
        return [(topic, denied[topic]) for topic in self._essential if topic in denied]

    def _report(self) -> None:
        with self._reporting:
            url, fault, text = self._connection.broker.url, self._connection.fault, None
            if not self._connection.connected:
                text = f"No broker at {url}: {fault}. Play goes on, and rolls are sent when it is back."
            elif barred_from := self._barred_from():
                topic, why = barred_from[0]
                text = (
                    f"The broker at {url} drops what is sent to {topic} ({why}). Let this login read and write "
                    f"{self._topics['#']}. Play goes on, and rolls are kept until it may."
                )
            self._status.warn("broker", text)
            self._status.update(broker=BrokerView(connected=text is None))

    def _unsent(self, retained: dict[str, str]) -> list[Message]:
        return [(topic, payload, True) for topic, payload in retained.items() if self._retained.get(topic) != payload]

    def _changed(self, connected: bool) -> None:
        self._delivery.interrupt()
        if self._stopping:
            return
        self._backlog_end = self._outbox.newest_sequence if connected else math.inf
        self._greet.set()
        self._report()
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
        if not retained:
            self._delivery.hear(topic, payload)
        if topic == self._topics["command"] and payload and not retained:
            self._commands.put(payload[: MAX_COMMAND_BYTES + 1])
        elif topic == self._topics["state"]:
            self._heard_state(payload, retained)
        elif retained or self._stopping:
            return
        elif topic == self._topics["ping"]:
            self._pinged.set()
            self._wake.set()
        elif (topic, payload) == (self._topics["status"], OFFLINE.encode()):  # a namesake has left, and spoken for us
            self._namesakes.present = False
            self._status.warn("id", None)
            self._greet_again()
        elif (topic, payload) == (f"{self._prefix}/status", ONLINE.encode()):  # Home Assistant has restarted
            self._greet_again()

    def _heard_state(self, payload: bytes, retained: bool) -> None:
        if self._namesakes.hear_state(payload, retained):
            self._connection.change_client_id()  # copies of one card share theirs, and would throw each other off
        if self._namesakes.present:
            # This changes our state, so the other hears us and warns as well.
            self._status.warn(
                "id",
                f"Another station on this broker is also called {self._topics.station}, so their rolls and commands "
                "are mixed. Give each its own name, with --id or the setting id.",
            )

    def _greet_again(self) -> None:
        self._greet.set()
        self._wake.set()


def _client_id(history: str, station: str) -> str:
    """The same after a restart, so that the broker drops a dead connection, and sends its will, before ours.

    Stations on copies of one card share a history, and with one client id would keep throwing each other off.
    """
    return "dicestation-" + hashlib.sha256(f"{history}/{station}".encode()).hexdigest()[:11]
