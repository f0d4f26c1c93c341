"""The built-in broker, with subscribers that do not keep up."""

import contextlib
import socket

import pytest

from station.feed.connection import Connection
from station.feed.embedded import EmbeddedBroker
from tests.support.mosquitto import PATIENCE_S, wait_until

KEEPS_ITS_SESSION = b"\x10\x10\0\x04MQTT\x04\x80\0\0\0\x01c\0\x01u"  # client c, user u


@pytest.fixture
def broker():
    embedded = EmbeddedBroker(0)
    yield embedded.start()
    embedded.stop()


@contextlib.contextmanager
def connected(broker, **options):
    connection = Connection(broker, **options)
    connection.start()
    wait_until(lambda: connection.connected)
    yield connection
    connection.stop()


def subscribed(broker, qos):
    client = socket.create_connection((broker.host, broker.port), PATIENCE_S)
    client.sendall(KEEPS_ITS_SESSION)
    assert client.recv(4, socket.MSG_WAITALL)[0] == 0x20
    client.sendall(b"\x82\x06\0\x01\0\x01t" + bytes([qos]))
    return client


@pytest.mark.parametrize("qos", [0, 1])
def test_a_stalled_subscriber_is_hung_up_on_and_others_get_everything(broker, qos):
    heard, photo = [], bytes(500_000)
    with (
        subscribed(broker, qos) as stalled,
        connected(broker, topics=["t"], on_message=lambda _, payload, __: heard.append(len(payload))) as connection,
    ):
        for count in range(1, 61):
            assert connection.deliver([("t", photo, False)])
            wait_until(lambda count=count: len(heard) == count)
        arrived = 0
        with contextlib.suppress(ConnectionResetError):
            while piece := stalled.recv(2**20):
                arrived += len(piece)
    assert 0 < arrived < 30 * len(photo) and heard == [len(photo)] * 60
