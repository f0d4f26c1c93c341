import socket
import sys
import uuid

import pytest

from firmware.watchdog import Watchdog

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="systemd's socket is Linux's")


@pytest.mark.parametrize("abstract", [False, True])
def test_systemd_hears_ready_then_one_ping_a_second(tmp_path, monkeypatch, abstract):
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    name, now_s = uuid.uuid4().hex, 0.0
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("\0" + name if abstract else name)
        watchdog = Watchdog({"NOTIFY_SOCKET": "@" + name if abstract else name}, lambda: now_s)
        watchdog.ready()
        for frame in range(90):
            now_s = frame / 30
            watchdog.ping()
        watchdog.stopping()
        assert [systemd.recv(99) for _ in range(5)] == [b"READY=1", *[b"WATCHDOG=1"] * 3, b"STOPPING=1"]


def test_a_listener_that_is_gone_or_full_holds_nothing_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    watchdog = Watchdog({"NOTIFY_SOCKET": "notify"})
    watchdog.stopping()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("notify")
        for _ in range(2000):
            watchdog.ready()
        assert systemd.recv(99) == b"READY=1"
