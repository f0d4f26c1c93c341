"""Who is asking: the station's codes, and the role that a request has by them. `guard.py` holds requests to it."""

import hmac
import ipaddress
import re
from enum import IntEnum
from pathlib import Path
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import Response

from station.web.access_token import AccessToken, code_to_type

COOKIE_LIFE_S = 365 * 24 * 3600
# The standard ones, and the families that nginx, Caddy, Cloudflare, Tailscale and their like add.
FORWARDING_HEADER = re.compile(
    r"forward|proxy|^via$|^cdn-loop$|-?(client|real)-?ip$|^(cf|tailscale|x-envoy|x-original)-"
)


class Role(IntEnum):
    """Each may do all that those before it may. Seeing secrets is apart from these, and takes the game master's key."""

    VISITOR = 0
    WATCHER = 1
    PLAYER = 2
    OWNER = 3


class Codes:
    """The code that gives each role, and the game master's key."""

    def __init__(self, folder: Path, port: int) -> None:
        self.key = AccessToken(folder / "gm-key.json")
        self._by_role = {
            Role.OWNER: AccessToken(folder / "owner-key.json"),
            Role.PLAYER: AccessToken(folder / "access.json"),
            Role.WATCHER: AccessToken(folder / "watch-link.json", code_to_type),
        }
        self.cookie = f"dicestation-{port}"  # cookies ignore the port, and two stations may share a machine

    def __getitem__(self, role: Role) -> AccessToken:
        return self._by_role[role]

    def role_for(self, code: str) -> Role:
        role = next((role for role, each in self._by_role.items() if each.admits(code)), Role.VISITOR)
        return Role.PLAYER if not role and hmac.compare_digest(code.encode(), self.key_holders_pass.encode()) else role

    @property
    def key_holders_pass(self) -> str:
        """Opens the public pages in the game master's browser. It does not give the key away, and ends with it."""
        return hmac.digest(self.key.value.encode(), b"public pages", "sha256").hex()

    def remember(self, code: str, response: Response) -> None:
        """Each role has a cookie of its own, so that opening a watching link takes nothing from a player."""
        role = self.role_for(code)
        suffix = "-gm" if code == self.key_holders_pass else "" if role is Role.PLAYER else f"-{role.name.lower()}"
        if role:
            set_cookie(response, self.cookie + suffix, code)

    def in_cookies(self, request: HTTPConnection) -> list[str]:
        return [request.cookies.get(self.cookie + suffix, "") for suffix in ("", "-watcher", "-owner", "-gm")]


def set_cookie(response: Response, name: str, value: str) -> None:
    """Safari clears what a script has stored after a week with no visit, but keeps a cookie that the server set."""
    response.set_cookie(name, value, max_age=COOKIE_LIFE_S, httponly=True, samesite="lax")


def role_of(request: HTTPConnection) -> Role:
    codes: Codes | None = request.app.state.codes
    if codes is None:  # a hall's display
        return Role.WATCHER
    if is_own_screen(request):
        return Role.OWNER
    # A browser also sends cookies for a page on another port of the station's machine.
    offered = [_bearer(request), *([] if is_from_another_site(request) else codes.in_cookies(request))]
    watches = _is_on_this_machine(request) or codes[Role.WATCHER].admits(request.query_params.get("watch", ""))
    least = Role.PLAYER if holds_key(request) else Role.WATCHER if watches else Role.VISITOR
    return max([least, *(codes.role_for(code) for code in offered if code)])


def may_change(request: HTTPConnection) -> bool:
    return role_of(request) >= Role.PLAYER


def is_owner(request: HTTPConnection) -> bool:
    """Another site's page is never told a code, whatever it holds."""
    return role_of(request) is Role.OWNER and not is_from_another_site(request)


def holds_key(request: HTTPConnection) -> bool:
    """The key is never a cookie, which would also make the table's screen in that browser the game master's."""
    codes: Codes | None = request.app.state.codes
    return codes is not None and codes.key.admits(_bearer(request))


def is_own_screen(request: HTTPConnection) -> bool:
    return _is_on_this_machine(request) and not is_from_another_site(request)


def is_from_another_site(request: HTTPConnection) -> bool:
    host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
    return origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")


def is_loopback(address: str) -> bool:
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return False
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback


def host_name(request: HTTPConnection) -> str:
    """In the Host header, without its port. Empty if that is malformed."""
    try:
        return (urlsplit(f"//{request.headers.get('host', '')}").hostname or "").rstrip(".")
    except ValueError:
        return ""


def _is_on_this_machine(request: HTTPConnection) -> bool:
    """A proxy on this machine connects from loopback too, but for someone else."""
    if request.client is None or not is_loopback(request.client.host):
        return False
    name = host_name(request)
    return (name == "localhost" or is_loopback(name)) and not any(map(FORWARDING_HEADER.search, request.headers))


def _bearer(request: HTTPConnection) -> str:
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    return bearer.strip() if scheme.lower() == "bearer" else ""
