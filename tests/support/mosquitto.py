"""A real Mosquitto on a free loopback port, and a subscriber that keeps what it hears."""

import contextlib
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import paho.mqtt.client as paho
import pytest

PATIENCE_S = 30


def free_port():
    """One from below the range that the system hands out, or any connection could take it before it is used."""
    while True:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port := 20_000 + secrets.randbelow(12_000)))
            return port


def wait_until(condition, timeout_s=PATIENCE_S):
    """The first true value of `condition()`."""
    deadline_s = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, f"still waiting after {timeout_s} s"
        time.sleep(0.02)
    return value


def program(name):
    """The path of one of Mosquitto's programs; without it the test is skipped."""
    path = shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/usr/local/sbin"]))
    if path is None:
        pytest.skip(f"{name} is not installed")
    return path


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Mosquitto:
    """Use in a `with`. `settings` are further lines of its configuration; `persistent` keeps state over a restart."""

    def __init__(self, folder, settings="allow_anonymous true", persistent=False):
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self._program = program("mosquitto")
        self._process = None
        folder = Path(folder) / f"mosquitto-{self.port}"
        folder.mkdir(parents=True)
        self._configuration = folder / "mosquitto.conf"
        lines = [f"listener {self.port} 127.0.0.1", "set_tcp_nodelay true", "max_queued_messages 0", settings]
        if persistent:
            lines += ["persistence true", f"persistence_location {folder}/"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            lines.append("user root")  # or it becomes a user who cannot read the test's folder
        self._configuration.write_text("\n".join(lines) + "\n")

    def start(self):
        self._process = subprocess.Popen(
            [self._program, "-c", self._configuration], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        wait_until(lambda: _answers(self.port) or self._process.poll() is not None)
        assert self._process.poll() is None, f"Mosquitto refused {self._configuration}"

    def stop(self):
        if self._process:
            self._process.terminate()
            self._process.wait(PATIENCE_S)
            self._process = None

    def crash(self):
        """It saves nothing more, and sends no wills."""
        self._process.kill()
        self.stop()

    def reload(self):
        """It reads its passwords and its ACL again."""
        self._process.send_signal(signal.SIGHUP)

    @contextlib.contextmanager
    def paused(self):
        """It keeps its connections, and answers none."""
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


@dataclass(frozen=True)
class Message:
    topic: str
    payload: bytes
    retained: bool
    qos: int

    def json(self):
        return json.loads(self.payload)


class Subscriber:
    """Use in a `with`. With a `session` name, the broker keeps its messages while it is away."""

    def __init__(self, port, topic="#", session=None, login=None, ca_file=None):
        self.messages = []
        self._subscribed = threading.Event()
        self._client = paho.Client(paho.CallbackAPIVersion.VERSION2, session or "", clean_session=session is None)
        if login:
            self._client.username_pw_set(*login)
        if ca_file:
            self._client.tls_set(str(ca_file))
        self._client.reconnect_delay_set(1, 1)
        self._client.on_connect = lambda client, *_: client.subscribe(topic, qos=1)
        self._client.on_subscribe = lambda *_: self._subscribed.set()
        self._client.on_message = lambda _client, _userdata, message: self.messages.append(
            Message(message.topic, message.payload, bool(message.retain), message.qos)
        )
        self._client.connect("127.0.0.1", port)
        self._client.loop_start()
        assert self._subscribed.wait(PATIENCE_S), "the broker did not confirm the subscription"

    def on(self, suffix):
        """The messages so far whose topic ends in `/suffix`."""
        return [message for message in list(self.messages) if message.topic.endswith(f"/{suffix}")]

    def rolls(self):
        return [message.json() for message in self.on("roll")]

    def wait_for(self, wanted):
        """The first message, past or to come, for which `wanted(message)` holds."""
        return wait_until(lambda: next(filter(wanted, list(self.messages)), None))

    def publish(self, topic, payload, retain=False):
        payload = payload if isinstance(payload, bytes | str) else json.dumps(payload)
        self._client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(PATIENCE_S)

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
