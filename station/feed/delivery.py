"""Publishing, and finding out whether the broker really took each message.

In MQTT 3.1.1 a broker acknowledges even what its ACL makes it drop; Debian's Mosquitto 2.0.11 then hangs up as well.
So the feed listens for its own messages. If one does not come back, or the broker hangs up, it is published again over
a short MQTT 5 connection, whose acknowledgement gives a reason. The feed itself cannot use MQTT 5, since the built-in
broker never answers it.
"""

import contextlib
import threading
import time
from collections.abc import Sequence
from typing import Any

import paho.mqtt.client as paho

from station.feed.connection import KEEPALIVE_S, QOS, Broker, Connection, Message, new_client

ECHO_S = 2.0
ANSWER_S = 3.0
RETRY_S = 3.0
UNEXPLAINED = "it does not come back"


class CheckedDelivery:
    """`hear` and `interrupt` are for any thread, and `deliver` for the feed's."""

    def __init__(self, connection: Connection, echoed: Sequence[str]) -> None:
        """`echoed` are topics that the connection subscribes to."""
        self.denied: dict[str, str] = {}  # the topics that the broker drops, and why; replaced, never changed
        self._connection, self._echoed = connection, set(echoed)
        self._unreadable: set[str] = set()  # topics that this login may write, but does not hear
        self._asked_s: dict[str, float] = {}
        self._awaited: list[Message] = []
        self._interrupted = False
        self._changed = threading.Condition()

    def hear(self, topic: str, payload: bytes) -> None:
        with self._changed:
            self._unreadable.discard(topic)
            self._awaited = [each for each in self._awaited if (each[0], _as_bytes(each[1])) != (topic, payload)]
            self._changed.notify()

    def interrupt(self) -> None:
        """The connection has been lost or made."""
        with self._changed:
            self._interrupted = True
            self._changed.notify()

    def deliver(self, messages: Sequence[Message]) -> set[str] | None:
        """The topics that were not taken. None if it is not known what was, and all should be sent again."""
        for topic, message in _first_of_each(messages).items():
            if self._is_barred(topic) and time.monotonic() - self._asked_s[topic] >= RETRY_S:
                self._note(topic, _why_dropped(self._connection.broker, message))
        sending = [each for each in messages if not self._is_barred(each[0])]
        with self._changed:
            self._awaited = [each for each in sending if each[0] in self._echoed - self._unreadable]
            self._interrupted = False
        acknowledged = self._connection.deliver(sending)
        with self._changed:
            self._changed.wait_for(lambda: not (acknowledged and self._awaited) or self._interrupted, ECHO_S)
            missing, hung_up = _first_of_each(self._awaited), self._interrupted or not acknowledged
        if hung_up and (missing or not acknowledged):
            for topic, message in _first_of_each(sending).items():
                if (why := _why_dropped(self._connection.broker, message)) == UNEXPLAINED:
                    break  # the broker has simply gone
                self._note(topic, why)
            return None
        for topic in _first_of_each(sending):
            self._note(topic, _why_dropped(self._connection.broker, missing[topic]) if topic in missing else None)
        if write_only := missing.keys() - self.denied.keys():
            with self._changed:
                self._unreadable |= write_only
            return None
        return {topic for topic, _, _ in messages if topic in self.denied}

    def _is_barred(self, topic: str) -> bool:
        """Then it is kept off the connection, which would not survive it."""
        return self.denied.get(topic, UNEXPLAINED) != UNEXPLAINED

    def _note(self, topic: str, why: str | None) -> None:
        self._asked_s[topic] = time.monotonic()
        self.denied = {name: reason for name, reason in (self.denied | {topic: why}).items() if reason}


def _why_dropped(broker: Broker, message: Message) -> str | None:
    """Publish it again over MQTT 5. None if the broker takes it."""
    client, answers = new_client(broker, "", paho.MQTTv5), []

    def publish(*_: Any) -> None:
        client.publish(message[0], message[1], QOS, message[2])

    client.on_connect = publish
    client.on_publish = lambda _client, _userdata, _id, reason, _properties: answers.append(reason)
    with contextlib.suppress(OSError, ValueError):
        client.connect(broker.host, broker.port, KEEPALIVE_S)
        deadline_s = time.monotonic() + ANSWER_S
        while not answers and time.monotonic() < deadline_s and client.loop(0.1) == paho.MQTT_ERR_SUCCESS:
            pass
        client.disconnect()
    if not answers:
        return UNEXPLAINED
    return str(answers[0]).lower() if answers[0].is_failure else None


def _first_of_each(messages: Sequence[Message]) -> dict[str, Message]:
    first: dict[str, Message] = {}
    for message in messages:
        first.setdefault(message[0], message)
    return first


def _as_bytes(payload: bytes | str) -> bytes:
    return payload.encode() if isinstance(payload, str) else payload
