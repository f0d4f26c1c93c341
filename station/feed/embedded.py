"""The broker that the station runs for itself, on loopback only, when none is named."""

import asyncio
import concurrent.futures
import contextlib
import logging
import socket
import threading

from station.errors import StationError, describe
from station.feed.broker import DEFAULT_PORTS, Broker

LOOPBACK = "127.0.0.1"
START_TIMEOUT_S = 60
SHUTDOWN_TIMEOUT_S = 1.0  # amqtt waits for ever on a subscriber that has stalled


class EmbeddedBroker:
    def __init__(self, port: int | None = None) -> None:
        """With no port it takes MQTT's usual one, or any free one if that is taken, as by a second station."""
        self._port = port
        self._loop = asyncio.new_event_loop()
        self._stopping = asyncio.Event()
        self._started: concurrent.futures.Future[Broker] = concurrent.futures.Future()
        self._thread = threading.Thread(target=self._run, name="embedded-broker", daemon=True)

    def start(self) -> Broker:
        for name in ("amqtt", "transitions"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._thread.start()
        return self._started.result(START_TIMEOUT_S)

    def stop(self) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed already
            self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join(timeout=2 * SHUTDOWN_TIMEOUT_S)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            self._loop.set_exception_handler(lambda loop, context: None)  # amqtt's tasks complain as they are dropped
            try:
                runner.run(self._serve())
            except Exception as error:
                if not self._started.done():
                    self._started.set_exception(error)

    async def _serve(self) -> None:
        from amqtt.errors import BrokerError  # amqtt is slow to import

        from station.feed.bounded_broker import BoundedBroker

        for wanted in (DEFAULT_PORTS["mqtt"], 0, 0) if self._port is None else (self._port,):
            port = wanted or _free_port()
            server = BoundedBroker(
                {
                    "listeners": {"default": {"type": "tcp", "bind": f"{LOOPBACK}:{port}"}},
                    "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
                }
            )
            try:
                await server.start()
                break
            except BrokerError as error:
                reason = "it is taken" if isinstance(error.__cause__, OSError) else describe(error)
        else:
            raise StationError(f"the built-in broker cannot use port {port}: {reason}; change broker_port")
        self._started.set_result(Broker(LOOPBACK, port))
        await self._stopping.wait()
        await asyncio.wait_for(server.shutdown(), SHUTDOWN_TIMEOUT_S)


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])
