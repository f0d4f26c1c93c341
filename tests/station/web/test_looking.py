"""Who may look from another machine, and what a device finds again after its browser has forgotten it."""

import re
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from station.web.access import Codes, Role
from station.web.kept import SEATS_KEPT, Kept, KeptStore
from tests.support.browser import PHONE, SCREEN, tap
from tests.support.sites import FROM_ELSEWHERE, serving

SAME_EVERYWHERE = {"/api/access", "/api/games", "/api/resolve", "/api/preview"}
EXAMPLES = {"roll": "1", "name": "000001", "extension": "csv"}


@pytest.fixture
def site(tmp_path):
    with serving(tmp_path, host="0.0.0.0") as running:
        yield running


def elsewhere(site, code=None):
    headers = FROM_ELSEWHERE | ({"Authorization": f"Bearer {code}"} if code else {})
    return httpx.Client(base_url=site.url, headers=headers, trust_env=False, follow_redirects=True)


def told(site, field):
    return site.http.get("/api/access").json()[field]


def path_of(url):
    return urlsplit(url)._replace(scheme="", netloc="").geturl()


def test_every_route_but_the_rules_refuses_a_visitor(site):
    site.land(("d20", 17, "red"))
    routes = site.http.get("/openapi.json").json()["paths"]
    assert {"/api/events", "/api/photos/{name}.jpg"} < set(routes)
    with elsewhere(site) as visitor:
        for route in set(routes) - SAME_EVERYWHERE:
            path = re.sub(r"\{(\w+)\}", lambda found: EXAMPLES.get(found[1], "1"), route)
            for method in routes[route]:
                reply = visitor.request(method, path, params={"watch": "wrong"})
                assert (path, reply.status_code) == (path, 401)
                assert "scan the QR code" in reply.json()["error"]


def test_the_token_the_key_and_the_watching_link_each_let_one_look(site):
    site.land(("d20", 17, "red"))
    paths = ("/api/state", "/api/rolls", "/api/export.csv", "/api/photos/000001.jpg")
    for code in (told(site, "token"), told(site, "watch_token"), site.http.get("/api/access/gm").json()["gm_token"]):
        with elsewhere(site, code) as client:
            assert [client.get(path).status_code for path in paths] == [200] * 4
    with elsewhere(site) as television:
        television.get(path_of(told(site, "watch_url")))
        assert [television.get(path).status_code for path in paths] == [200] * 4
        assert television.post("/api/commands", json={"type": "undo"}).status_code == 401
        assert television.post("/api/kept", json={"asks": []}).status_code == 401
        assert television.get("/api/live.jpg").status_code == 401
        assert television.get("/api/access").json() == {"may_change": False, "own_screen": False}


def test_a_player_who_opens_the_watching_link_stays_a_player(site):
    with elsewhere(site) as phone:
        phone.get(path_of(told(site, "join_url")))
        phone.get(path_of(told(site, "watch_url")))
        assert phone.get("/api/access").json()["may_change"]


@pytest.mark.parametrize(("field", "renewal"), [("token", "renew"), ("watch_token", "watch/renew")])
def test_renewing_a_code_ends_its_streams_and_no_other_code(site, field, renewal):
    other = told(site, "watch_token" if field == "token" else "token")
    with elsewhere(site, told(site, field)) as old, old.stream("GET", "/api/events") as stream:
        lines = stream.iter_lines()
        assert "event: state" in lines
        site.http.post(f"/api/access/{renewal}").raise_for_status()
        site.send("answer", answer=[5])
        assert "event: roll" not in list(lines)
        assert old.get("/api/rolls").status_code == 401
    for code in (other, told(site, field)):
        with elsewhere(site, code) as client:
            assert client.get("/api/rolls").status_code == 200


def test_the_owners_code_gives_another_machine_what_the_own_screen_has(site):
    code = Codes(site.station.settings.data, 0)[Role.OWNER].value
    assert code not in site.http.get("/api/access").text
    with elsewhere(site) as laptop:
        assert laptop.get("/join", params={"token": code}).url.path == "/setup"
        assert laptop.get("/api/access").json()["token"] == told(site, "token")
        assert "token" not in laptop.get("/api/access", headers={"Origin": "http://other.example"}).json()


@pytest.mark.parametrize(("to", "path"), [("/history", "/history"), ("//other.example", "/phone"), ("x", "/phone")])
def test_joining_leads_only_to_the_stations_own_pages(site, to, path):
    assert site.http.get("/join", params={"token": told(site, "token"), "to": to}).headers["location"] == path


def test_a_visitor_is_told_how_to_join_and_a_television_watches_until_its_link_is_renewed(site, visit):
    with visit(site.url, SCREEN, FROM_ELSEWHERE) as television, visit(site.url, SCREEN) as screen:
        for path in ("/", "/history", "/gm"):
            television.page.goto(path)
            expect(television.page.get_by_text("scan the QR code on the table's screen")).to_be_visible()
        television.audit()
        screen.open("/setup").get_by_text("The link for a television").click()
        link = screen.page.locator("#watching-links code").first.inner_text()
        screen.audit()
        television.open(path_of(link))
        site.land(("d20", 17, "red"))
        expect(television.page.locator("#result")).to_contain_text("17")
        tap(screen, "Renew the link", "Renew")
        expect(television.page.get_by_text("The table's code was renewed")).to_be_visible()
        television.forgive("401")


def test_the_overlays_link_needs_no_cookie(site, visit):
    with visit(site.url, SCREEN, FROM_ELSEWHERE) as obs:
        obs.page.goto("/overlay")
        expect(obs.page.get_by_text("This overlay needs its link")).to_be_visible()
        obs.open(path_of(told(site, "overlay_url")))
        obs.context.clear_cookies()
        with obs.page.expect_response("**/api/rolls*") as catching_up:
            obs.page.evaluate("dispatchEvent(new Event('online'))")
        assert catching_up.value.ok
        site.land(("d20", 17, "red"))
        expect(obs.page.locator("#cards")).to_contain_text("17")


def test_the_game_master_is_told_when_the_code_is_shown_even_after_a_restart(tmp_path, visit):
    with serving(tmp_path, host="0.0.0.0") as site:
        key, port = site.http.get("/api/access/gm").json()["gm_token"], site.server.port
        with visit(site.url, PHONE, FROM_ELSEWHERE) as master, visit(site.url, SCREEN) as screen:
            banner = master.open(f"/gm#key={key}").locator("#key-shown")
            screen.open("/setup")
            expect(banner).to_be_empty()  # the showing that they scanned is no news
            tap(screen, "Show the game master's code")
            expect(screen.page.get_by_alt_text("scan it with the game master's phone")).to_be_visible()
            expect(banner).to_contain_text("code was shown in Setup")
            master.audit()
            tap(master, "Dismiss")
            master.open("/history")  # the key also opens the public pages
            expect(master.open("/gm").locator("#key-shown")).to_be_empty()
            storage = master.context.storage_state()
        site.http.get("/api/access/gm/qr.svg").raise_for_status()
    with serving(tmp_path, port=port) as site, visit(site.url, PHONE, FROM_ELSEWHERE, storage_state=storage) as master:
        expect(master.open("/gm").locator("#key-shown")).to_contain_text("code was shown in Setup")
        site.http.post("/api/access/gm/renew")
        expect(master.page.get_by_role("heading", name="Join the table")).to_be_visible()
        master.forgive("401")


def test_a_fortnight_later_a_phone_has_its_seat_and_any_game_master_the_saved_requests(tmp_path, visit):
    with serving(tmp_path, host="0.0.0.0") as site, visit(site.url, PHONE, FROM_ELSEWHERE) as phone:
        site.send("add-player", player="Ana")
        with phone.open(path_of(told(site, "join_url"))).expect_response("**/api/kept"):
            phone.page.get_by_label("Who are you?").select_option("Ana")
        phone.open("/gm")
        tap(phone, "Ask for rolls…")
        phone.page.get_by_label("What for").fill("Stealth")
        with phone.page.expect_response("**/api/kept"):
            tap(phone, "Ask")
        cookies, port = {"cookies": phone.context.cookies(), "origins": []}, site.server.port
    with serving(tmp_path, port=port) as site:
        with visit(site.url, PHONE, FROM_ELSEWHERE, storage_state=cookies) as phone:
            expect(phone.open("/phone").get_by_label("Who are you?")).to_have_value("Ana")
        with visit(site.url, PHONE) as other:
            expect(other.open("/gm").get_by_role("button", name="Everyone rolls Stealth")).to_be_visible()
            expect(other.open("/phone").get_by_label("Who are you?")).to_have_value("")


def test_what_only_a_browser_had_is_given_to_the_station(site, visit):
    asks = [{"label": "Stealth", "game": "dice", "check": "roll", "params": {"notation": "1d20"}}]
    with visit(site.url, PHONE) as phone:
        phone.open("/gm").evaluate("(asks) => localStorage.setItem('dicestation.asks', JSON.stringify(asks))", asks)
        with phone.page.expect_response(lambda reply: reply.request.method == "POST"):
            phone.page.reload()
    assert site.http.get("/api/kept").json()["asks"] == asks


def test_seats_are_limited_and_a_damaged_file_is_set_aside(tmp_path, monkeypatch):
    (tmp_path / "kept.json").write_text("{")
    store = KeptStore(tmp_path)
    assert (tmp_path / "kept.json.damaged-1").read_text() == "{"
    monkeypatch.setattr("os.fsync", lambda _: None)
    for device in range(SEATS_KEPT + 1):
        store.change(str(device), Kept(player="Ana"))
    assert [KeptStore(tmp_path).of(device).player for device in ("0", "1")] == [None, "Ana"]
