"""The Foundry module, installed from a running station into a stand-in for Foundry, on another origin."""

import contextlib
import io
import json
import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode

import pytest

from station.settings import Settings
from tests.support.browser import PATIENCE_MS
from tests.support.sites import serving

STAND_IN = Path(__file__).parents[2] / "foundry" / "stand_in.js"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """The folder that the stand-in is served from, and its origin."""
    folder = tmp_path_factory.mktemp("foundry")
    shutil.copy(STAND_IN, folder)
    (folder / "index.html").write_text('<body><script type="module" src="stand_in.js"></script>')
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def site(tmp_path, host):
    with serving(tmp_path, allowed_origins=[host[1]]) as running:
        running.token = running.http.get("/api/access").json()["token"]
        running.key = running.http.get("/api/access/gm").json()["gm_token"]
        running.send("add-player", player="Ann")
        yield running


class Foundry:
    def __init__(self, page, site):
        self.page, self.site = page, site

    def roll(self, formula, options=None, message=None):
        script = "([formula, options, message]) => void (globalThis.last = new Roll(formula, {}, options)).toMessage({}, message)"  # noqa: E501
        self.page.evaluate(script, [formula, options or {}, message or {}])

    def until(self, look):
        for _ in range(PATIENCE_MS // 25):
            if found := look():
                return found
            self.page.wait_for_timeout(25)
        raise AssertionError(f"never happened; Foundry saw {self.seen}")

    def requests(self):
        reply = self.site.http.get("/api/state", headers={"Authorization": f"Bearer {self.site.key}"})
        return reply.json()["requests"]

    def asked(self, *labels):
        self.until(lambda: [each["label"] for each in self.requests()] == list(labels))
        return self.requests()

    def throw(self, *dice):
        self.site.land(*((kind, value, "white") for kind, value in dice))

    def chat(self, count):
        self.until(lambda: len(self.seen["chat"]) >= count)
        return self.seen["chat"]

    def warned(self, words):
        return self.until(lambda: [each for each in self.seen["warnings"] if words in each])

    @property
    def seen(self):
        return self.page.evaluate("seen")


@pytest.fixture
def foundry(browser, site, host):
    folder, origin = host
    manifest = site.http.get("/foundry/module.json").json()
    zipfile.ZipFile(io.BytesIO(site.http.get(manifest["download"]).content)).extractall(folder)

    @contextlib.contextmanager
    def opened(generation=13, manual=(), is_game_master=False, **settings):
        given = {
            "generation": generation,
            "user": "ann",
            "manual": manual,
            "isGM": is_game_master,
            "settings": {"token": site.token} | settings,
        }
        with browser.new_context() as context:
            page, faults = context.new_page(), []
            page.on("pageerror", lambda error: faults.append(error))
            page.goto(f"{origin}/?{urlencode({'given': json.dumps(given)})}")
            page.wait_for_function("document.title === 'ready'")
            yield Foundry(page, site)
            assert faults == []

    return opened


@pytest.mark.parametrize("generation", [13, 14])
def test_a_roll_is_a_labelled_request_whose_faces_and_explosions_go_to_its_dialog(foundry, site, generation):
    with foundry(generation) as vtt:
        vtt.roll("1d10+1d100+2d6x", {"flavor": "<b>Fire</b>\n bolt", "later": "1d20"})
        assert vtt.asked("Fire bolt")[0]["waiting"] == ["Ann"]
        site.send("answer", player="Ann", answer=[{"kind": "d%", "value": 0}, 10, 7, 6, 2])
        vtt.asked("Fire bolt (explodes)")
        vtt.throw(("d6", 3))
        vtt.asked("Fire bolt")
        vtt.throw(("d20", 17))
        assert vtt.chat(1) == [["1d10+1d100+2d6x", 7, 100, 6, 2, 3, 17]]
        vtt.asked()
        assert (vtt.seen["blanks"], vtt.seen["warnings"]) == (0, [])
        site.send("undo")
        vtt.warned("keeps the first faces")


def test_two_dialogs_get_their_own_dice_and_a_closed_one_cancels_its_request(foundry, site):
    with foundry(player="Ann") as vtt:
        for label in ("First", "Second", "Third"):
            vtt.roll("1d20", {"flavor": label})
        first, *_ = vtt.asked("First", "Second", "Third")
        vtt.page.evaluate("last.resolver.close()")
        vtt.asked("First", "Second")
        site.send("cancel", request=first["request"])
        vtt.warned("cancelled at the station")
        vtt.throw(("d20", 4))
        assert vtt.chat(2) == [["1d20", "random"], ["1d20", 4]]
        assert vtt.page.locator("form input").input_value() == ""  # the first dialog is still open, and empty

        vtt.roll("2df+1d3+1d100")
        vtt.asked("2df+1d3+1d100")
        site.send("answer", player="Ann", answer=[{"kind": "d%", "value": 40}, 10, 1, 4, 5])
        assert vtt.chat(3)[2] == ["2df+1d3+1d100", -1, 0, 3, 40]

        vtt.roll("1d4")
        vtt.asked("1d4")
        vtt.page.goto("about:blank")
        vtt.asked()


def test_faces_go_at_once_into_a_dialog_that_waits_for_a_typed_die(foundry, site):
    with foundry(manual=["d4"], player="Ann", unprompted=True) as vtt:
        vtt.roll("1d20+1d4")
        vtt.asked("1d20+1d4")
        vtt.throw(("d20", 12))
        site.send("answer", player="Ann", answer=[{"kind": kind, "value": 10} for kind in ("d%", "d10", "d12")])
        assert vtt.chat(1) == [["1d100 + 1d12", 10, 10]]  # unprompted, and told after the d20
        assert vtt.page.locator("[name=dice-station]").input_value() == "12"
        vtt.page.evaluate("last.resolver.submit()")  # with the d4 left to Foundry
        assert vtt.chat(2)[1] == ["1d20+1d4", 12, "random"]


@pytest.mark.parametrize(("d6", "face"), [(3, 0), (1, -1)])
def test_dice_that_foundry_does_not_list_arrive_and_no_fate_face_is_replaced(foundry, site, d6, face):
    with foundry(player="Ann") as vtt:
        vtt.roll("1d5+1d2+1dfx")
        vtt.asked("1d5+1d2+1dfx")
        site.send("answer", player="Ann", answer=[{"kind": "d10", "value": 7}, 4, 6])
        vtt.asked("1d5+1d2+1dfx (explodes)")
        site.send("answer", player="Ann", answer=[d6])
        assert (vtt.chat(1), vtt.seen["blanks"]) == ([["1d5+1d2+1dfx", 4, 2, 1, face]], 0)


@pytest.mark.parametrize(
    ("who", "rolls"),
    [
        ({}, [("dnd5e", "gmroll", True), ("dnd5e initiative", "blindroll", True), ("other", "publicroll", False)]),
        (
            {"is_game_master": True},
            [
                ("dnd5e", "selfroll", True),
                ("dnd5e", "publicroll", False),
                ("dnd5e", None, False),
                ("other", "gmroll", True),
            ],
        ),
        ({"is_game_master": True, "openRolls": True}, [("other", "publicroll", False), ("dnd5e", "gmroll", True)]),
    ],
    ids=["player", "game master", "game master in the open"],
)
def test_a_mode_chosen_in_a_systems_dialog_is_heard_or_else_the_game_master_rolls_in_secret(foundry, site, who, rolls):
    with foundry(key=site.key, **who) as vtt:
        for count, (system, mode, secret) in enumerate(rolls, 1):
            vtt.page.evaluate("([mode, system]) => void systemRoll('1d20', mode ?? undefined, system)", [mode, system])
            vtt.asked("1d20")
            site.http.post("/api/commands", json=typed(count), headers={"Authorization": f"Bearer {site.key}"})
            assert vtt.chat(count)[-1] == ["1d20", count]
            assert (site.rolls()[0]["secret"], bool(site.rolls()[0]["dice"])) == (secret, not secret)


def typed(face):
    return {"type": "answer", "player": "Ann", "answer": [face]}


def test_a_game_master_with_no_key_sends_only_rolls_known_to_be_public_and_core_rolls_blind_ones_itself(foundry):
    with foundry(is_game_master=True) as vtt:
        vtt.page.evaluate("Hooks.call('chatMessage', null, '/r 1d8'); void systemRoll('1d8')")
        vtt.page.evaluate("void systemRoll('1d6')")
        vtt.warned("may be private")
        vtt.roll("1d4", message={"rollMode": "blindroll"})
        assert vtt.chat(1) == [["1d4", "random"]]
        vtt.asked("1d8")


@pytest.mark.parametrize(
    ("generation", "setting", "private"), [(13, "rollMode", "gmroll"), (14, "messageMode", "self")]
)
def test_a_private_roll_is_secret_or_is_not_sent(foundry, site, generation, setting, private):
    with foundry(generation) as vtt:
        vtt.roll("1d4", message={setting: private})
        vtt.roll("1d6", {setting: private})
        vtt.page.evaluate("Hooks.call('chatMessage', null, '/gmr 1d8')")
        vtt.roll("1d8")
        vtt.page.evaluate("Hooks.call('preCreateChatMessage')")
        vtt.roll("1d10")
        vtt.page.evaluate("([name, mode]) => game.settings.set('core', name, mode)", [setting, private])
        vtt.roll("1d12")
        [request] = vtt.asked("1d10")
        assert len(vtt.warned("private roll is not sent")) == 4
        site.send("cancel", request=request["request"])

    with foundry(generation, key=site.key) as vtt:
        vtt.roll("1d20", {"flavor": "Ambush"}, {setting: private})
        vtt.asked("Ambush")
        vtt.throw(("d20", 19))
        assert vtt.chat(1) == [["1d20", 19]]
        assert [(roll["secret"], roll["dice"], roll["label"]) for roll in site.rolls()] == [(True, [], None)]


def test_a_roll_made_while_the_link_is_down_still_arrives(foundry, site):
    with foundry(player="Ann") as vtt:
        vtt.page.route("**/api/**", lambda route: route.abort())
        vtt.roll("1d8")
        site.server._thread.call(site.server._thread._hang_up)
        vtt.warned("does not answer")
        vtt.page.unroute("**/api/**")
        vtt.page.route("**/api/events", lambda route: route.abort())
        vtt.asked("1d8")
        vtt.throw(("d8", 5))
        vtt.page.unroute("**/api/events")
        assert vtt.chat(1) == [["1d8", 5]]


def test_refusals_say_why_and_leave_the_dialog_open(foundry, site):
    with foundry(token="old") as vtt:
        vtt.roll("1d6")
        vtt.warned("token is missing or out of date")
    with foundry(player="<i>Zed</i>") as vtt:
        vtt.roll("1d7")
        vtt.roll("1d6")
        assert vtt.warned("has no d7")
        assert vtt.warned("&lt;i&gt;Zed")
        assert (vtt.page.locator("form").count(), vtt.seen["blanks"], vtt.requests()) == (2, 0, [])


def test_only_allowed_origins_get_cors_and_they_need_the_token_even_from_loopback(site, host):
    allowed, other = {"Origin": host[1]}, {"Origin": "http://other.example"}
    bearer, command = {"Authorization": f"Bearer {site.token}"}, {"type": "add-player", "player": "Bo"}
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,content-type"}

    def granted(reply):
        return reply.status_code, reply.headers.get("access-control-allow-origin")

    post = partial(site.http.post, "/api/commands", json=command)
    assert granted(site.http.options("/api/commands", headers=allowed | asking)) == (200, host[1])
    assert granted(site.http.options("/api/commands", headers=other | asking)) == (400, None)
    assert granted(site.http.get("/api/state", headers=other)) == (200, None)
    assert granted(post(headers=other | bearer)) == (403, None)
    site.http.get("/join", params={"token": site.token})  # the cookie does not count
    assert granted(post(headers=allowed)) == (401, host[1])
    assert granted(post(headers=allowed | bearer)) == (200, host[1])
    assert "token" not in site.http.get("/api/access", headers=allowed).json()
    assert site.http.get("/api/access/gm", headers=allowed | bearer).status_code == 403
    assert site.http.post("/api/access/renew", headers=allowed | bearer).status_code == 403


def test_origins_are_read_as_people_paste_them():
    pasted = "HTTP://Localhost:30000/game, https://vtt.example:443/"
    assert Settings(allowed_origins=pasted).allowed_origins == ("http://localhost:30000", "https://vtt.example")
    for wrong in ("*", "null", "vtt.example", "https://*.example"):
        with pytest.raises(ValueError, match="one site's address"):
            Settings(allowed_origins=[wrong])
