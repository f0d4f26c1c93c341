"""A connection to a broker that mends itself.

Each attempt uses a new paho client. An old client would replay its unsent backlog after whatever we publish on
connecting, so a stale retained state could overwrite a fresh one. Nothing waits in memory: the history is the queue.
"""

import contextlib
import logging
import socket
import ssl
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from typing import Any

import paho.mqtt.client as paho
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion

from station.errors import describe
from station.feed.broker import Broker
from station.retrying import back_off

__all__ = ["Broker", "Connection", "Message", "new_client"]

KEEPALIVE_S = 10
FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 2.0
QOS = 1

Message = tuple[str, bytes | str, bool]  # topic, payload, retain

log = logging.getLogger(__name__)


class Connection:
    def __init__(
        self,
        broker: Broker,
        topics: Sequence[str] = (),
        on_message: Callable[[str, bytes, bool], None] = lambda topic, payload, retained: None,
        on_change: Callable[[bool], None] = lambda connected: None,
        will: Message | None = None,
        client_id: str | None = None,
    ) -> None:
        """`on_message(topic, payload, retained)` and `on_change(connected)` run on the connection's own threads."""
        self.broker = broker
        self.fault: str | None = None  # why it is not connected, once an attempt has failed
        self._refusal: str | None = None
        self._topics = topics
        self._on_message = on_message
        self._on_change = on_change
        self._will = will
        self._client_id = client_id or _any_client_id()
        self._client: paho.Client | None = None
        self._stopping = threading.Event()
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._keep_connected, name="mqtt-connection", daemon=True)

    @property
    def connected(self) -> bool:
        """True once the broker has also confirmed the subscriptions."""
        return self._client is not None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._ended.set()
        if self._thread.is_alive():
            self._thread.join(timeout=2)

    def change_client_id(self) -> None:
        """From the next attempt on, use one that nobody else has."""
        self._client_id = _any_client_id()

    def send(self, topic: str, payload: str) -> None:
        """Publish without waiting, if there is a connection."""
        if client := self._client:
            client.publish(topic, payload, QOS)

    def deliver(self, messages: Sequence[Message], timeout_s: float = 2 * KEEPALIVE_S) -> bool:
        """Publish in order and wait for the broker's word. After False, any of them may or may not have arrived."""
        client = self._client
        if client is None:
            return False
        deadline_s = time.monotonic() + timeout_s
        try:
            receipts = [client.publish(topic, payload, QOS, retain) for topic, payload, retain in messages]
            for receipt in receipts:
                while not receipt.is_published():
                    if self._client is not client:
                        return False
                    if time.monotonic() > deadline_s:
                        self._ended.set()  # a broker that has stalled is dialled afresh
                        return False
                    receipt.wait_for_publish(0.1)
        except (RuntimeError, ValueError):  # paho's way of saying that the connection has just gone
            return False
        return True

    def _keep_connected(self) -> None:
        while not self._stopping.is_set():
            back_off(self._attempt, FIRST_RETRY_S, LONGEST_RETRY_S, self._stopping)
            self._stopping.wait(FIRST_RETRY_S)

    def _attempt(self) -> bool:
        """Lasts as long as the connection. Returns whether there was one."""
        self._ended.clear()
        if self._stopping.is_set():
            return False
        try:
            was_connected = self._converse()
        except ssl.SSLCertVerificationError as error:
            was_connected, self.fault = False, f"its certificate is not trusted ({error.verify_message})"
        except (OSError, ValueError) as error:
            was_connected, self.fault = False, describe(error)
        _guarded(self._on_change, False)
        return was_connected

    def _converse(self) -> bool:
        client = self._new_client()
        client.connect(self.broker.host, self.broker.port, KEEPALIVE_S)
        client.loop_start()
        self._ended.wait()
        was_connected, self._client = self.connected, None
        client.on_connect = client.on_subscribe = None
        client.disconnect()
        client.loop_stop()
        self._client = None
        return was_connected

    def _new_client(self) -> paho.Client:
        client = new_client(self.broker, self._client_id, paho.MQTTv311)
        if self._will:
            topic, payload, retain = self._will
            client.will_set(topic, payload, QOS, retain)
        client.on_socket_open = _send_at_once
        client.on_connect = self._answered
        client.on_subscribe = self._ready
        client.on_disconnect = self._lost
        client.on_message = self._received
        self._refusal = None
        return client

    def _answered(self, client: paho.Client, _userdata: Any, _flags: Any, reason: Any, _properties: Any) -> None:
        if reason.is_failure:
            self._refusal = self.fault = f"it refused the login ({reason}); check the user name and password"
            self._ended.set()
        elif self._topics:
            client.subscribe([(topic, QOS) for topic in self._topics])
        else:
            self._ready(client)

    def _ready(self, client: paho.Client, *_: Any) -> None:
        self._client, self.fault = client, None
        _guarded(self._on_change, True)

    def _lost(self, *_: Any) -> None:
        self.fault = self._refusal or "the connection was lost"
        self._ended.set()

    def _received(self, _client: paho.Client, _userdata: Any, message: paho.MQTTMessage) -> None:
        # The built-in broker also sends a new client what is retained on the topics of others' subscriptions.
        if any(paho.topic_matches_sub(wanted, message.topic) for wanted in self._topics):
            _guarded(lambda: self._on_message(message.topic, bytes(message.payload), bool(message.retain)))


def new_client(broker: Broker, client_id: str, version: MQTTProtocolVersion) -> paho.Client:
    """With the broker's login and TLS, and not yet connected."""
    client = paho.Client(CallbackAPIVersion.VERSION2, client_id, protocol=version, reconnect_on_failure=False)
    if broker.user:
        client.username_pw_set(broker.user, broker.password)
    if broker.tls:
        client.tls_set_context(broker.tls_context())
    return client


def _any_client_id() -> str:
    return f"dicestation-{uuid.uuid4().hex[:11]}"


def _send_at_once(_client: paho.Client, _userdata: Any, stream: Any) -> None:
    with contextlib.suppress(OSError):  # Nagle's algorithm would hold a roll back for 40 ms
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _guarded(callback: Callable[..., None], *arguments: Any) -> None:
    """An exception would end paho's thread while the client still claimed to be connected."""
    try:
        callback(*arguments)
    except Exception:
        log.exception("an MQTT callback failed")
