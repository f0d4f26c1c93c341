"""The listening socket, the addresses it can be reached at, and uvicorn in a thread of its own."""

import asyncio
import contextlib
import errno
import os
import socket
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from station.errors import StationError
from station.web.access import is_loopback

START_TIMEOUT_S = 60.0
STOP_TIMEOUT_S = 2  # for a client that has stopped reading; the others' streams end at once
EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # each with its loopback address
SIOCGIFADDR = 0x8915  # asks Linux for an interface's address


def listen(host: str, port: int, flag: str = "--port") -> socket.socket:
    """Take the port now, so that a clash is reported before anything else has started. Port 0 is any free one."""
    try:
        family, _, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        # asyncio turns off Nagle's algorithm only on sockets that name their protocol; with it on, replies lag 40 ms.
        listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    except (OSError, UnicodeError, OverflowError) as error:
        raise StationError(f"cannot listen on {host!r} port {port}: {error}; check --host and {flag}") from error
    try:
        if os.name == "posix":  # on Windows this would let two stations share the port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen(512)
    except OSError as error:
        listener.close()
        raise StationError(_cannot_listen(host, port, flag, error)) from error
    return listener


def with_loopback(listener: socket.socket) -> list[socket.socket]:
    """A station given one network address listens on loopback too, or no screen could show the QR code."""
    host, port = listener.getsockname()[:2]
    return [listener] if host in EVERYWHERE or is_loopback(host) else [listen("127.0.0.1", port), listener]


def _cannot_listen(host: str, port: int, flag: str, error: OSError) -> str:
    if error.errno == errno.EADDRINUSE:
        return f"port {port} is already in use on {host}; stop the other program or choose another with {flag}"
    if error.errno == errno.EACCES:
        return f"this user may not listen on port {port}; choose one above 1023 with {flag}"
    return f"cannot listen on {host}: {error.strerror}; give --host an address of this machine, or 0.0.0.0"


def local_url(listener: socket.socket) -> str:
    """Where a browser on this machine finds the pages."""
    host, port = listener.getsockname()[:2]
    return _url(EVERYWHERE.get(host, host), port)


def network_url(host: str, port: int, scheme: str = "http") -> str | None:
    """Where a phone finds the pages, or None if it cannot. Ask each time: an address can come late, or change."""
    if host in EVERYWHERE:
        host = _own_address()
    return None if is_loopback(host) else _url(host, port, scheme)


def _own_address() -> str:
    """The address is likelier to work than the name, which some phones and guest networks cannot resolve."""
    addresses = _linux_addresses() if sys.platform == "linux" else _addresses_by_name()
    reachable = (address for address in addresses if not is_loopback(address))
    return next(reachable, local_name())


def local_name() -> str:
    return socket.gethostname().partition(".")[0] + ".local"


def _linux_addresses() -> Iterator[str]:
    """Of each interface that has a route; the default route's first."""
    import fcntl

    try:
        routes = [line.split() for line in Path("/proc/net/route").read_text().splitlines()[1:]]
    except OSError:
        return
    for interface, *_ in sorted(routes, key=lambda route: route[1] != "00000000"):
        with contextlib.suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
            yield socket.inet_ntoa(fcntl.ioctl(handle, SIOCGIFADDR, interface.encode().ljust(256, b"\0"))[20:24])


def _addresses_by_name() -> Iterator[str]:
    with contextlib.suppress(OSError):
        yield from socket.gethostbyname_ex(socket.gethostname())[2]


def _url(host: str, port: int, scheme: str = "http") -> str:
    return f"{scheme}://[{host}]:{port}/" if ":" in host else f"{scheme}://{host}:{port}/"


class ServerThread:
    """Serves an app without taking over the process's signals."""

    def __init__(self, app: ASGIApp, *listeners: socket.socket) -> None:
        self._app = app
        self._servers: dict[uvicorn.Server, list[socket.socket]] = {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._serve, name="web", daemon=True)
        self.add(listeners)

    def add(self, listeners: Iterable[socket.socket], certificate: Path | None = None) -> None:
        """Before the start. With a file that holds a certificate and its key, these listeners speak HTTPS."""
        config = uvicorn.Config(
            self._app,
            ssl_certfile=certificate,
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,  # the join link carries the token
            proxy_headers=False,  # or a header could claim that a request came from loopback
            server_header=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=2 * STOP_TIMEOUT_S,
        )
        self._servers[uvicorn.Server(config)] = list(listeners)

    def call(self, function: Callable[..., object], *arguments: object) -> None:
        """Run a function on the server's thread, from any other. After the stop it does nothing."""
        try:
            self._loop.call_soon_threadsafe(function, *arguments)
        except RuntimeError:
            if not self._loop.is_closed():
                raise

    def start(self) -> None:
        self._thread.start()
        for _ in range(int(START_TIMEOUT_S / 0.01)):
            self._thread.join(0.01)
            if all(server.started for server in self._servers):
                return
            if not self._thread.is_alive():
                break
        raise StationError("the web server did not start; the lines above say why")

    def stop(self) -> None:
        for server in self._servers:
            server.should_exit = True
        if self._thread.is_alive():
            self._thread.join(STOP_TIMEOUT_S)
            self.call(self._hang_up)
            self._thread.join(STOP_TIMEOUT_S + 3)
        elif not self._loop.is_closed():
            self._loop.close()
        for listener in chain.from_iterable(self._servers.values()):
            listener.close()

    def _hang_up(self) -> None:
        """Their requests then end as if the clients had left. Uvicorn would cancel them, with a traceback each."""
        for server in self._servers:
            for connection in list(server.server_state.connections):
                connection.transport.abort()

    def _serve(self) -> None:
        async def serve_all() -> None:
            await asyncio.gather(*(server.serve(listeners) for server, listeners in self._servers.items()))

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(serve_all())
