"""Checks each request before a route sees it. Whatever is not listed as open needs a code, even to be read."""

import ipaddress
import math
import socket
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from cachetools import LRUCache
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from station.web.access import Role, holds_key, host_name, is_from_another_site, is_own_screen, role_of
from station.web.replies import JsonReply, refusal, too_large
from station.web.templating import page

READING_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})
CALCULATIONS = frozenset({"/api/resolve", "/api/preview", "/api/odds"})  # posted, but they change nothing
# The ways in, and what is the same on every station. The game master's page is an empty frame until it sends the key.
OPEN_PATHS = frozenset(
    {"/join", "/gm", "/api/access", "/api/games", "/api/resolve", "/api/preview", "/docs", "/openapi.json"}
)
OPEN_FOLDERS = ("/static/", "/foundry/")
OWN_ALLOWANCE = frozenset({"/api/frames"})  # counted by the route, so that the camera can still send commands
CLIENTS_REMEMBERED = 1024

# Pages call nobody else and run no handler written in markup. Styles stay open, because OBS injects its own.
CONTENT_POLICY = (
    "connect-src 'self'; img-src 'self' blob:; font-src 'self'; form-action 'self'; "
    "script-src-attr 'none'; object-src 'none'; base-uri 'none'"
)
SAFETY_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


@dataclass(frozen=True)
class Rate:
    burst: int
    per_second: float


LOOPBACK_RATE = Rate(burst=3000, per_second=100)
NETWORK_RATE = Rate(burst=200, per_second=20)


class RateLimiter:
    """A token bucket for each client."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._buckets: LRUCache[str, tuple[float, float]] = LRUCache(CLIENTS_REMEMBERED)

    def wait_s(self, client: str, rate: Rate) -> float:
        """Count one request and return 0, or return how long the client must wait."""
        now = self._clock()
        left, then = self._buckets.get(client, (rate.burst, now))
        left = min(rate.burst, left + (now - then) * rate.per_second)
        self._buckets[client] = (left - 1 if left >= 1 else left, now)
        return 0.0 if left >= 1 else (1 - left) / rate.per_second


class Guard:
    """ASGI middleware that checks Host, Origin, role and rate."""

    def __init__(self, app: ASGIApp, host_names: Iterable[str] = (), origins: Iterable[str] = ()) -> None:
        self._app = app
        self._origins = set(origins)
        self._limiter = RateLimiter()
        machine = socket.gethostname()
        names = ("localhost", machine, machine.partition(".")[0] + ".local", *host_names)
        self._names = {name.lower().rstrip(".") for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        send = _with_safety_headers(send, framed=scope["path"] == "/overlay", private=holds_key(request))
        answer: ASGIApp | None = self._check_host(request)
        if scope["method"] in READING_METHODS:
            answer = answer or _check_role(request)
        else:
            answer = answer or self._check_origin(request) or _check_role(request) or self._check_rate(request)
        await (answer or self._app)(scope, receive, _with_json_413(scope, receive, send))

    def _check_host(self, request: HTTPConnection) -> JsonReply | None:
        """A stranger's site can point its own name at this address, and would then pass for one of our pages."""
        host, name = request.headers.get("host", ""), host_name(request)
        try:
            if name not in self._names:
                ipaddress.ip_address(name)
        except ValueError:
            return refusal(403, f"the station does not answer to {host[:80]!r}; use its address, or set host_names")
        return None

    def _check_origin(self, request: HTTPConnection) -> JsonReply | None:
        if is_from_another_site(request) and (origin := request.headers["origin"]) not in self._origins:
            remedy = "use the station's own pages, or add it to the setting allowed_origins"
            return refusal(403, f"a page from {origin[:80]!r} may not command the station; {remedy}")
        return None

    def _check_rate(self, request: HTTPConnection) -> JsonReply | None:
        own = is_own_screen(request)
        calculation = request.scope["path"] in CALCULATIONS
        if (own and calculation) or request.scope["path"] in OWN_ALLOWANCE:
            return None
        client = f"{request.client.host if request.client else ''} {own} {calculation}"
        wait_s = self._limiter.wait_s(client, LOOPBACK_RATE if own else NETWORK_RATE)
        if wait_s:
            return refusal(429, "too many requests; wait a moment", {"Retry-After": str(math.ceil(wait_s))})
        return None


def _check_role(request: HTTPConnection) -> Response | None:
    path = request.scope["path"]
    if path in OPEN_PATHS or path.startswith(OPEN_FOLDERS):
        return None
    only_reads, role = request.scope["method"] in READING_METHODS or path in CALCULATIONS, role_of(request)
    if role >= (Role.WATCHER if only_reads else Role.PLAYER):
        return None
    if request.app.state.codes is None:
        return refusal(403, "this display only watches; send commands to the table's own station")
    if only_reads and not path.startswith("/api/"):
        had_a_code = any(request.app.state.codes.in_cookies(request)) or {"old-code", "watch"} & {*request.query_params}
        return page("visitor.html", name="overlay" if path == "/overlay" else "visitor", renewed=bool(had_a_code))
    if is_from_another_site(request):
        message = "the token is missing or out of date; copy it from the station's Setup page"
    elif role is Role.WATCHER:
        message = "you are only watching; scan the QR code on the table's screen to join in"
    else:
        message = "you have not joined; scan the QR code on the table's screen, or send the token from its Setup page"
    return refusal(401, message, {"WWW-Authenticate": "Bearer"})


def _with_json_413(scope: Scope, receive: Receive, send: Send) -> Send:
    """Starlette's body limit refuses in plain text, past any exception handler."""
    replaced = False

    async def send_json(message: Message) -> None:
        nonlocal replaced
        if message.get("status") == 413 and "json" not in Headers(scope=message)["content-type"]:
            replaced = True
            await too_large(scope)(scope, receive, send)
        elif not replaced:
            await send(message)

    return send_json


def _with_safety_headers(send: Send, framed: bool, private: bool) -> Send:
    policy = CONTENT_POLICY if framed else f"{CONTENT_POLICY}; frame-ancestors 'self'"

    async def send_safely(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = [*message.get("headers", ()), *SAFETY_HEADERS, (b"content-security-policy", policy.encode())]
            if private:  # or the browser's cache would hand it to a public page
                headers = [*(each for each in headers if each[0] != b"cache-control"), (b"cache-control", b"no-store")]
            elif not any(name == b"cache-control" for name, _ in headers):
                headers.append((b"cache-control", b"no-cache"))  # after an upgrade, no page keeps an old module
            message = {**message, "headers": headers}
        await send(message)

    return send_safely
