"""Until a secret roll is revealed, its dice and outcome get out by no route, stream, topic or pin."""

import itertools
import json
import re
from functools import partial

import pytest

from firmware.outputs import Tune, Unwired
from station.tracking.events import Taken
from tests.support.cameras import FaultyCamera
from tests.support.events import EventStream
from tests.support.films import TRAY, d6, d20
from tests.support.mosquitto import Subscriber, wait_until
from tests.support.sites import FROM_ELSEWHERE, serving
from tests.support.stations import land, last_id, watching
from vision.scenes.films.film import Film

LABEL = "Assassin"
D20 = {"game": "dice", "check": "roll", "params": {"notation": "1d20"}}
# What differs between two stations whatever is thrown, and the game master's own way in
VOLATILE = re.compile(
    r'"(boot|time|token|join_url|gm_token|station)":\s*"[^"]*"|"serial":\s*\d+|\d{4}-\d\d-\d\dT[\d:.+-]+'
)


class Scene:
    def __init__(self, site):
        self.site = site
        self.key = {"Authorization": f"Bearer {site.http.get('/api/access/gm').json()['gm_token']}"}
        self.token = FROM_ELSEWHERE | {"Authorization": f"Bearer {site.http.get('/api/access').json()['token']}"}

    def master(self, type_, /, **fields):
        reply = self.site.http.post("/api/commands", json={"type": type_, **fields}, headers=self.key)
        assert reply.status_code == 200, reply.text
        return reply.json()["rolls"]

    def player(self, type_, /, **fields):
        return self.site.http.post("/api/commands", json={"type": type_, **fields}, headers=self.token)

    def seen(self, path):
        return self.site.http.get(path, headers=self.key).json()

    def walk(self):
        """What a joined phone gets from every route that can be read."""
        http = self.site.http
        routes = http.get("/openapi.json").json()["paths"]
        paths = [path for path in routes if "get" in routes[path] and path not in ("/api/events", "/api/games")]
        fill = {"{roll}": "123", "{name}": [f"{n:06}" for n in (1, 2, 3)], "{extension}": ["csv", "jsonl"]}
        for blank, values in (fill | {"{lesson}": ["1"]}).items():
            paths = list(dict.fromkeys(path.replace(blank, value) for path in paths for value in values))
        assert [path for path in paths if "{" in path] == []
        replies = {path: http.get(path, headers=self.token) for path in paths if not path.endswith(".pdf")}
        return {path: (reply.status_code, VOLATILE.sub("", reply.text)) for path, reply in replies.items()}

    def meddle(self):
        """Every command by which a player might pry, with its reply."""
        tries = [
            ("correct", {"roll": 1, "answers": [[]]}),
            ("correct-die", {"roll": 1, "die": 1, "value": 99}),
            ("correct-contact", {"roll": 1, "contact": 0, "end": "a", "colour": "red"}),
            ("apply", {"game": "dice", "check": "roll", "params": {"notation": "9d4"}}),
            ("take-offer", {"roll": 1, "offer": "damage"}),
            ("undo", {}),
            ("undo", {"scope": "table"}),
            *((name, {"roll": 1}) for name in ("undo", "restore", "revert", "resume", "reveal")),
        ]
        replies = [self.player(name, **fields) for name, fields in tries]
        assert {reply.status_code for reply in replies} == {403}, [reply.text for reply in replies]
        return [reply.text for reply in replies]


def play_in_secret(folder, monkeypatch, face, other_face):
    """A secret attack with a doubtful die, a correction and a second look. Returns all that the public learned."""
    tunes = []
    monkeypatch.setattr("tests.support.stations._seeds", itertools.count())  # so that the dice lie in the same places
    monkeypatch.setattr(Unwired, "play", lambda _, tune: tunes.append(tune))
    with (
        serving(folder, home_assistant=True) as site,
        Subscriber(site.station.broker.port) as heard,
        EventStream(site.url) as stream,
    ):
        wait_until(lambda: site.station.state()["broker"]["connected"])
        scene, throw = Scene(site), partial(land, site.station)
        learned = []
        scene.master("add-player", player="Ann")
        scene.master("set-counter", player="Ann", counter="Hit points", value=10)
        attack = {"modifier": 3, "target": 12, "damage": "2d6"}
        scene.master("start", game="d20", check="attack", params=attack, label=LABEL, secret=True)
        before = scene.walk()
        throw([("d20", face, "red", "unclear")], ids=(901,))
        learned.append(scene.walk())
        was, now = (each["/api/state"][1] for each in (before, learned[0]))
        assert now == was.replace('"secret_dice_in_view":false', '"secret_dice_in_view":true')
        (question,) = scene.seen("/api/state")["questions"]
        learned.append(scene.player("reply", question=question["id"], reply="?").text)
        learned.append(scene.player("answer", answer=[1, 2]).text)
        (roll,) = scene.master("reply", question=question["id"], reply=f"d20:{face}")
        assert (roll["outcome"]["total"], roll["secret"], roll["label"]) == (face + 3, True, LABEL)
        learned += [scene.walk(), scene.meddle()]
        scene.master("correct-die", roll=1, die=0, value=other_face)
        scene.master("cancel")
        throw([("d20", face, "red")], ids=(901,), again=True)
        throw([("d6", 4, "blue")], lying=(face % 6 + 1,))
        learned.append(scene.walk())
        assert [(each["id"], each["photos"]) for each in site.rolls()] == [(2, []), (1, [])]
        assert scene.seen("/api/rolls/2")["photos"]

        wait_until(lambda: len(heard.rolls()) == len(stream.named("roll")) == 3)
        heard.wait_for(lambda message: message.topic.endswith("/state") and last_id(message.json()) == 2)
        assert (heard.on("photo"), Tune.QUESTION in tunes) == ([], False)
        sent = [str(message.payload) for message in heard.messages] + [str(stream.events), str(learned)]
        assert not [text for text in sent if LABEL in text or "attack" in text or roll["summary"] in text]
        states = [*stream.named("state"), *(message.json() for message in heard.on("state"))]
        assert not [each for each in states if each["questions"] or any(one["dice"] for one in each["awaiting"])]
        topics = [[message.json() for message in heard.on(topic)] for topic in ("roll", "event")]
        return [*learned, tunes, VOLATILE.sub("", json.dumps([topics, stream.named("roll")]))]


def test_the_public_learns_exactly_the_same_from_a_critical_hit_as_from_a_miss(tmp_path, monkeypatch):
    hit = play_in_secret(tmp_path / "hit", monkeypatch, 20, 19)
    miss = play_in_secret(tmp_path / "miss", monkeypatch, 2, 3)
    for one, other in zip(hit, miss, strict=True):
        assert one == other
    assert [status for path, (status, _) in hit[-3].items() if path.startswith("/api/photos/")] == [404] * 3


@pytest.fixture
def scene(tmp_path):
    with serving(tmp_path) as site:
        yield Scene(site)


def photo_statuses(site, count):
    return [site.http.get(f"/api/photos/{number + 1:06}.jpg").status_code for number in range(count)]


def test_only_the_key_makes_a_secret_roll_and_a_reveal_frees_all_of_it(scene):
    site = scene.site
    for command, fields in (("start", D20), ("request", D20), ("answer", {"answer": [3]})):
        assert scene.player(command, secret=True, **fields).status_code == 403
        assert site.http.post("/api/commands", json={"type": command, "secret": True, **fields}).status_code == 403
    assert (site.rolls(), site.station.state()["awaiting"]) == ([], [])
    assert scene.player("cancel", secret=True).json()["ignored"] == ["secret"]

    with EventStream(site.url, scene.key) as stream:
        scene.master("request", request="trap", creatures=["Trap"], label=LABEL, secret=True, **D20)
        land(site.station, [("d20", 17, "red")], ids=(901,))
        wait_until(lambda: stream.named("roll"))
        assert stream.named("roll")[0]["outcome"] == {"total": 17}
    land(site.station, [("d6", 4, "blue")], lying=(1,), ids=(902,))
    site.station.pipeline.handle(Taken((901,)))
    land(site.station, [("d6", 5, "blue")], lying=(4,))
    assert photo_statuses(site, 3) == [404, 404, 200]
    assert [each["kind"] for each in site.http.get("/api/fairness").json()["dice"]] == ["d6"]
    assert [(each["label"], each["waiting"]) for each in site.station.state()["requests"]] == [("Secret roll", [])]

    scene.master("reveal", roll=1)
    roll = site.rolls()[-1]
    assert (roll["revision"], roll["change"], roll["title"], roll["outcome"]) == (
        2,
        "revealed",
        "Trap: Assassin",
        {"total": 17},
    )
    assert photo_statuses(site, 3) == [200, 200, 200]
    assert [each["kind"] for each in site.http.get("/api/fairness").json()["dice"]] == ["d6", "d20"]
    assert site.station.state()["requests"][0]["rolls"] == [1]
    assert scene.player("revert", roll=1, revision=1).json()["rolls"][0]["secret"] is False


def test_a_player_may_throw_blind_and_the_board_gives_no_order_away(scene):
    site = scene.site
    for name in ("Ann", "Bo"):
        site.send("add-player", player=name)
    asked = D20 | {"params": {"notation": "1d20!+31"}, "difficulty": 40}
    scene.master("request", request=1, players="everyone", creatures=["Spy"], label=LABEL, secret=True, **asked)
    owed = site.station.state()
    assert owed["turns"][1]["own_prompt"] == "Bo: Secret roll. Throw one d20"
    assert scene.player("answer", answer=[7]).status_code == 403
    assert scene.player("answer", answer=[20], player="Bo").json()["rolls"] == []
    assert site.station.state() | {"serial": 0} == owed | {
        "serial": 0,
        "secret_dice_in_view": True,
        "broker": site.station.state()["broker"],
    }
    assert scene.player("answer", answer=[3], player="Bo").status_code == 403
    scene.master("answer", answer=[3], player="Bo")
    assert scene.player("answer", answer=[2], player="Ann").json()["rolls"][0]["outcome"] is None
    scene.master("next-turn", request=1)

    def board(state):
        return [(row["name"], row["score"], row["passed"], row["turn"]) for row in state["boards"][0]["rows"]]

    assert board(site.station.state()) == [("Ann", None, None, False), ("Bo", None, None, False)]
    assert board(scene.seen("/api/state")) == [
        ("Bo", 54, True, True),
        ("Ann", 33, False, False),
        ("Spy", None, None, False),
    ]
    assert scene.player("cancel", request=1).status_code == 403
    scene.master("reveal", request=1)
    assert [row[:3] for row in board(site.station.state())] == [("Bo", 54, True), ("Ann", 33, False)]


def test_a_secret_roll_changes_no_counter_until_it_is_revealed(scene):
    scene.master("set-carried", player="Ann", game="foul-blood", values={"blood": 5})
    scene.master("start", game="foul-blood", check="blood", player="Ann", secret=True)
    dice = [{"value": 6, "colour": colour} for colour in ("red", "white")]
    (roll,) = scene.master("answer", answer=dice, player="Ann")

    def blood():
        return scene.site.station.state()["counters"][0]["value"]

    assert blood() == 5 != roll["outcome"]["blood"]
    scene.master("reveal", roll=roll["id"])
    assert blood() == roll["outcome"]["blood"]


def test_secret_dice_are_taken_to_lie_there_through_a_restart(tmp_path):
    with serving(tmp_path) as site:
        Scene(site).master("request", secret=True, keep=False, **D20)
        land(site.station, [("d20", 17, "red")], ids=(1,))
    with serving(tmp_path) as site:
        land(site.station, [("d20", 17, "red")], ids=(7,), again=True)
        land(site.station, [("d6", 4, "blue")], lying=(1,), gone=(1,))
        land(site.station, [("d6", 5, "blue")])
        assert [roll["summary"] == "Secret roll" for roll in site.rolls()] == [False, False, True]
        assert photo_statuses(site, 4) == [404, 404, 404, 200]


def test_the_live_view_and_photos_are_withheld_until_the_watcher_sees_the_secret_die_go(tmp_path):
    camera, film = FaultyCamera(), Film(TRAY)
    with serving(tmp_path, parts=camera.parts()) as site:
        scene = Scene(site)
        watching(site.station)

        def live(headers):
            return site.http.get("/api/live.jpg", headers=headers).status_code == 200

        def play(rolls):
            camera.play(film.rest())
            wait_until(lambda: len(site.rolls()) == rolls)

        wait_until(lambda: live(scene.token))
        scene.master("request", creatures=["Spy"], secret=True, **D20)
        assert not live(scene.token)
        film.rest().throw(secret := d20(17, -40))
        play(1)
        site.send("read-again")
        play(1)
        wait_until(lambda: "nothing was read again" in str(site.station.state()["notices"]))
        film.throw(d6(4, 40))
        play(2)
        wait_until(lambda: live(scene.key))
        assert (live(scene.token), scene.player("calibrate", action="start").status_code) == (False, 409)

        film.pick_up(secret)
        play(2)
        wait_until(lambda: live(scene.token))
        film.throw(d6(2, -10, 30))
        play(3)
        assert photo_statuses(site, 4) == [404, 404, 404, 200]
