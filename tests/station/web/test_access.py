import json
import socket
import stat
import sys
from urllib.parse import urlsplit

import pytest
from starlette.requests import HTTPConnection

from station.errors import StationError
from station.web import guard
from station.web.access import is_own_screen
from station.web.access_token import AccessToken
from station.web.guard import Rate, RateLimiter
from station.web.listening import listen, network_url
from station.web.site import BODY_LIMIT_BYTES
from tests.support.sites import FROM_ELSEWHERE, serving
from tests.support.stations import last_id

THROW = {"type": "answer", "answer": [4]}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("access")) as running:
        yield running


def throw(site, **headers):
    """The status of a typed throw, having checked that it made a roll only if it was accepted."""
    before = last_id(site.station.state())
    reply = site.http.post("/api/commands", json=THROW, headers=headers)
    assert (last_id(site.station.state()) != before) == (reply.status_code == 200)
    assert reply.status_code == 200 or reply.json()["error"]
    return reply.status_code


def bearer(site):
    return {"Authorization": f"Bearer {site.http.get('/api/access').json()['token']}"}


def test_loopback_needs_no_token_and_no_origin(site):
    assert throw(site) == 200


def test_anyone_may_work_out_rules_but_only_the_token_changes_anything(site):
    assert site.http.get("/api/games", headers=FROM_ELSEWHERE).status_code == 200
    case = {"game": "dice", "check": "roll", "params": {"notation": "d6"}}
    assert site.http.post("/api/resolve", json=case, headers=FROM_ELSEWHERE).status_code == 200
    assert site.http.get("/api/live.jpg", headers=FROM_ELSEWHERE).status_code == 401
    assert throw(site, **FROM_ELSEWHERE) == 401
    assert throw(site, **FROM_ELSEWHERE, Authorization="Bearer wrong") == 401
    assert throw(site, **FROM_ELSEWHERE, Authorization="Bearer é".encode()) == 401
    assert throw(site, **FROM_ELSEWHERE, **bearer(site)) == 200


def test_the_token_is_told_only_to_the_stations_own_screen(site):
    token = site.http.get("/api/access").json()["token"]
    joined = FROM_ELSEWHERE | bearer(site)
    assert site.http.get("/api/access", headers=joined).json() == {"may_change": True, "own_screen": False}
    assert site.http.get("/api/access/qr.svg", headers=joined).status_code == 403
    assert site.http.post("/api/access/renew", headers=joined).status_code == 403
    for path in ("/", "/setup", "/api/state", "/openapi.json"):
        assert token not in site.http.get(path).text


def test_renewing_shuts_out_the_old_token(site):
    old = bearer(site)
    assert site.http.post("/api/access/renew").status_code == 200
    assert throw(site, **FROM_ELSEWHERE, **old) == 401
    assert throw(site, **FROM_ELSEWHERE, **bearer(site)) == 200


@pytest.mark.parametrize(
    ("address", "own"),
    [("127.0.0.1", True), ("::1", True), ("::ffff:127.0.0.1", True), ("192.168.1.20", False), ("fe80::1", False)],
)
def test_only_loopback_is_the_stations_own_screen_whatever_a_header_claims(address, own):
    def request(*headers):
        return HTTPConnection({"type": "http", "client": (address, 1), "headers": list(headers)})

    assert is_own_screen(request((b"host", b"127.0.0.1"))) == own
    assert is_own_screen(request((b"host", b"LocalHost:8080"), (b"user-agent", b"curl"))) == own
    assert not is_own_screen(request((b"host", b"127.0.0.1"), (b"x-forwarded-for", b"127.0.0.1")))


@pytest.mark.parametrize(
    "header",
    [
        *("Forwarded", "Via", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "X-Client-IP"),
        *("CF-Connecting-IP", "True-Client-IP", "Tailscale-User-Login", "Host"),
    ],
)
def test_a_visitor_through_a_local_proxy_is_not_the_stations_own_screen(site, header):
    proxied = {header: "dice.example"}
    assert site.http.get("/api/access", headers=proxied).json() == {
        "may_change": False,
        "own_screen": False,
        "visitor": True,
    }
    assert site.http.get("/api/access/gm", headers=proxied).status_code == 401
    assert throw(site, **proxied) == 401


@pytest.mark.parametrize("host", ["localhost:1", "LOCALHOST", "[::1]:8080", "192.168.1.5", "dice.example:443"])
def test_it_answers_to_addresses_and_its_own_names(site, host):
    assert throw(site, Host=host, Origin=f"http://{host}", **bearer(site)) == 200


@pytest.mark.parametrize("host", ["other.example", "127.0.0.1.other.example", "localhost.other.example", "[", ""])
def test_it_answers_to_no_other_name(site, host):
    assert throw(site, Host=host) == 403
    assert site.http.get("/api/access", headers={"Host": host}).status_code == 403


@pytest.mark.parametrize("origin", ["http://other.example", "null", "http://127.0.0.1:1"])
def test_another_sites_page_cannot_command_even_from_loopback_or_with_the_token(site, origin):
    assert throw(site, Origin=origin) == 403
    assert throw(site, Origin=origin, **bearer(site)) == 403


@pytest.mark.parametrize(("path", "kib"), [("/api/commands", 64), ("/api/resolve", 256)])
def test_size_and_nesting_are_limited(site, path, kib):
    padded = json.dumps(THROW).encode() + b" " * BODY_LIMIT_BYTES
    for content in (padded, iter([padded])):  # the second has no declared length
        reply = site.http.post(path, content=content)
        assert (reply.status_code, reply.json()) == (413, {"error": f"the request is larger than {kib} KiB; send less"})
    for depth in (30, 20_000):
        nested = '{"type": "answer", "game": "dice", "check": "roll", "answer": ' + "[" * depth + "]" * depth + "}"
        reply = site.http.post(path, content=nested)
        assert reply.status_code == 400
        assert "nested" in reply.text or "not JSON" in reply.text


def test_a_burst_of_500_from_loopback_is_accepted(site):
    replies = [site.http.post("/api/commands", json={"type": "cancel", "id": "same"}) for _ in range(500)]
    assert {reply.status_code for reply in replies} == {200}


def test_a_flood_is_refused_and_costs_nobody_else_anything(tmp_path, monkeypatch):
    monkeypatch.setattr(guard, "NETWORK_RATE", Rate(burst=3, per_second=0.001))
    with serving(tmp_path) as site:
        assert [throw(site, **FROM_ELSEWHERE) for _ in range(5)] == [401] * 5
        assert [throw(site, **FROM_ELSEWHERE, **bearer(site)) for _ in range(5)] == [200] * 3 + [429] * 2
        assert throw(site) == 200


def test_the_allowance_comes_back_with_time():
    now = [0.0]
    limiter, rate = RateLimiter(lambda: now[0]), Rate(burst=2, per_second=4)
    assert [limiter.wait_s("a", rate) for _ in range(3)] == [0, 0, 0.25]
    now[0] = 100
    assert [limiter.wait_s("a", rate) for _ in range(3)] == [0, 0, 0.25]


def test_the_token_outlives_a_restart_and_is_private(tmp_path):
    path = tmp_path / "access.json"
    assert AccessToken(path).value == AccessToken(path).value
    assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1, "token": ""}', '{"format": "x"}'])
def test_a_damaged_token_file_admits_nobody_by_accident(tmp_path, text):
    (path := tmp_path / "access.json").write_text(text)
    token = AccessToken(path)
    assert not token.admits("")
    assert token.admits(AccessToken(path).value)


def test_a_newer_token_file_is_left_alone(tmp_path, caplog):
    (path := tmp_path / "access.json").write_text('{"format": 2}')
    assert not AccessToken(path).admits("")
    assert path.read_text() == '{"format": 2}'
    assert "newer" in caplog.text


def test_a_taken_port_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(StationError, match=r"already in use.*--port"):
        listen("127.0.0.1", taken.getsockname()[1])


def test_a_station_on_one_network_address_asks_for_the_token_there_and_keeps_its_own_screen(tmp_path):
    address = urlsplit(network_url("0.0.0.0", 1)).hostname
    if address.endswith(".local"):
        pytest.skip("this machine has no network address")
    with serving(tmp_path, host=address) as site:
        assert throw(site) == 200
        rights = site.http.get("/api/access").json()
        site.http.base_url = rights["address"]
        assert site.http.base_url.host == address
        assert throw(site) == 401
        site.http.get(rights["join_url"])
        assert throw(site) == 200


def test_phones_are_given_an_address_only_when_they_can_reach_it(site):
    assert site.http.get("/api/access").json()["join_url"] is None
    assert network_url("192.168.1.5", 8080) == "http://192.168.1.5:8080/"
    assert not network_url("0.0.0.0", 8080).startswith(("http://0.0.0.0", "http://127."))
