import csv
import io
import json
import re
import socket
from pathlib import Path

import jsonschema
import pytest

from station.web.export import as_text
from station.web.relay import Relay
from tests.support.events import EventStream
from tests.support.mosquitto import Subscriber, wait_until
from tests.support.sites import serving
from tests.support.stations import last_id
from vision.images import decode_image

ACTION = {"game": "fivefold", "check": "action", "params": {"dice": 3, "difficulty": 1}}


def test_resolving_gives_an_outcome_a_need_or_an_error_and_leaves_the_table_alone(site):
    def resolve(answers):
        reply = site.http.post("/api/resolve", json=ACTION | {"answers": answers})
        return reply.status_code, reply.json()

    status, resolved = resolve([[6, 5, 2], [3]])
    assert (status, resolved["status"], resolved["outcome"]["successes"]) == (200, "resolved", 2)
    assert resolve([[6, 5, 2]])[1]["needs"].items() >= {"type": "throw", "side": "a", "count": 1, "kind": "d6"}.items()
    assert resolve([[7, 5, 2]]) == (400, {"status": "error", "error": "a d6 cannot show 7"})
    assert site.rolls() == []


def test_bad_requests_get_one_line_and_never_a_server_error(site):
    bodies = [
        b"",
        b"\xff",
        b"[]",
        b"{}",
        b"1" * 5000,
        b'{"game": "\\ud800", "check": []}',
        b'{"game": {}, "check": NaN}',
    ]
    bodies += [json.dumps(ACTION | {key: 5}).encode() for key in ("params", "check")]
    replies = [
        site.http.post(f"/api/{path}", content=body) for path in ("commands", "resolve", "odds") for body in bodies
    ]
    paths = ["rolls?limit=1001", "rolls?limit=0", "rolls?limit=x", f"rolls?before={10**30}", "rolls?evening=today"]
    paths += ["rolls/7", f"rolls/{10**30}", "photos/7.jpg", "photos/a.b.jpg", "lessons/x.jpg", "export.pdf", "nothing"]
    replies += [site.http.get(f"/api/{path}") for path in paths]
    for reply in replies:
        assert 400 <= reply.status_code < 500, reply.request.url
        assert len(reply.json()["error"].splitlines()) == 1


def test_a_fault_of_the_station_is_one_line_too(site, monkeypatch):
    monkeypatch.setattr(site.station.public, "lessons", lambda: 1 / 0)
    reply = site.http.get("/api/lessons")
    assert (reply.status_code, reply.json()["error"]) == (
        500,
        "the station failed (ZeroDivisionError); its log says more",
    )


def test_a_preview_says_a_notation_back_and_the_odds_are_exact(site):
    case = {"game": "dice", "check": "roll", "params": {"notation": "2d20kh + 5"}}
    assert "keeping the highest" in site.http.post("/api/preview", json=case).json()["needs"]["prompt"]
    chances = site.http.post("/api/odds", json=case).json()["chances"]
    assert sum(row["chance"] for row in chances if row["value"] >= 15) == pytest.approx(319 / 400)


def test_rolls_are_paged_newest_first_and_selected(site):
    for player in ("Ann", "Bo"):
        site.send("add-player", player=player)
    for number in range(6):
        site.send("answer", answer=[number + 1], player=("Ann", "Bo")[number % 2])

    def page(**query):
        reply = site.http.get("/api/rolls", params=query).json()
        return [roll["id"] for roll in reply["rolls"]], reply["next"]

    assert page(limit=3) == ([6, 5, 4], 4)
    assert page(limit=3, before=4) == ([3, 2, 1], None)
    assert page(player="Ann", game="dice", evening=site.rolls()[0]["evening"]) == ([5, 3, 1], None)
    assert page(evening="1999-01-01") == page(game="' OR 1=1 --") == ([], None)


def test_a_roll_has_its_photo_and_keeps_its_original(site):
    site.land(("d6", 4, "red"))
    site.send("correct-die", roll=1, die=0, value=5)
    roll = site.http.get("/api/rolls/1").json()
    assert [each["outcome"]["total"] for each in (roll, *roll["revisions"])] == [5, 4, 5]
    (photo,) = roll["photos"]
    image = decode_image(site.http.get(f"/api/photos/{photo['name']}.jpg").content, "photo")
    assert image.shape[:2] == (photo["height"], photo["width"])


def test_exports_hold_every_roll_and_names_stay_text_in_a_spreadsheet(site):
    name = '=HYPERLINK("x","Zoë"), <b>'
    site.send("add-player", player=name)
    site.start("dice", "roll", name, notation="d6-9")
    site.send("answer", answer=[4], player=name)
    site.send("cancel")
    site.land(("d20", 17, "red"))

    lines = site.http.get("/api/export.jsonl").text.splitlines()
    assert [json.loads(line) for line in lines] == site.rolls()[::-1]
    rows = list(csv.DictReader(io.StringIO(site.http.get("/api/export.csv").content.decode("utf-8-sig"))))
    assert [(row["player"], row["total"], row["dice"], row["typed_dice"]) for row in rows[:1]] == [
        (f"'{name}", "-5", "d6:4", "1")
    ]
    assert len(rows) == len(lines)
    assert len(site.http.get("/api/export.jsonl", params={"game": "fivefold"}).text) == 0


@pytest.mark.parametrize("cell", ["=1", "+1", "-1+1", "@A1", "\t=1", "\r=1", "  =1", "＝1"])
def test_a_cell_cannot_start_a_formula(cell):
    assert as_text(cell) == f"'{cell}"
    assert as_text(f"Ann;{cell}") == f"Ann;'{cell}"
    assert as_text(f"Ann{cell}") == f"Ann{cell}"


def test_fairness_counts_only_dice_that_were_read_and_stand(site):
    site.land(("d6", 1, "red"), ("d6", 2, "red"), ("d6", 2, "blue"), ("d20", 9, "red"))
    site.send("correct-die", roll=1, die=[die["value"] for die in site.rolls()[0]["dice"]].index(1), value=3)
    site.send("answer", answer=[6, 6])
    site.land(("d6", 5, "red"))
    site.send("undo")

    def counts(**query):
        dice = site.http.get("/api/fairness", params=query).json()["dice"]
        assert {die["verdict"] for die in dice} == {"too few"}
        return [
            (die["kind"], die["colour"], {f["value"]: f["count"] for f in die["faces"] if f["count"]}) for die in dice
        ]

    assert counts() == [("d6", None, {2: 2}), ("d20", None, {9: 1})]
    assert counts(by_colour=True) == [("d6", "blue", {2: 1}), ("d6", "red", {2: 1}), ("d20", "red", {9: 1})]


def test_real_requests_and_replies_fit_the_openapi_description(site):
    api = site.http.get("/openapi.json").json()

    def fits(part, value):
        schema = part["content"]["application/json"]["schema"] | {"components": api["components"]}
        return jsonschema.Draft202012Validator(schema).is_valid(value)

    for path, body in (
        ("/api/commands", {"type": "start", **ACTION}),
        ("/api/commands", {"type": "answer", "answer": [5, 5, 1]}),
        ("/api/resolve", ACTION),
    ):
        operation = api["paths"][path]["post"]
        assert fits(operation["requestBody"], body)
        assert not fits(operation["requestBody"], body | {"type": "dance", "params": {"dice": "many"}})
        assert fits(operation["responses"]["200"], site.http.post(path, json=body).json())
    for path in ("/api/state", "/api/rolls"):
        assert fits(api["paths"][path]["get"]["responses"]["200"], site.http.get(path).json())
        assert not fits(api["paths"][path]["get"]["responses"]["200"], {})


def test_the_stream_is_fed_from_mqtt_and_goes_on_while_the_broker_is_down(tmp_path, broker, monkeypatch):
    def ids():
        return [roll["id"] for roll in stream.named("roll")]

    def heard(relay, connected):
        changed(relay, connected)
        connections.append(connected)

    connections, changed = [], Relay.broker_changed
    monkeypatch.setattr(Relay, "broker_changed", heard)
    monkeypatch.setattr("station.web.relay.BROKER_GRACE_S", 3600)  # while it is connected, only the broker delivers
    with serving(tmp_path, broker.url) as site, EventStream(site.url) as stream:
        wait_until(lambda: connections[-1:] == [True])
        (first,) = site.send("answer", answer=[1])
        wait_until(lambda: ids() == [1] and last_id(stream.named("state")[-1]) == 1)

        with Subscriber(broker.port) as namesake:  # another station with the same id
            namesake.publish("dicestation/table/roll", first | {"id": 2, "summary": "Not ours"})
        site.send("answer", answer=[2])
        wait_until(lambda: 2 in ids())

        broker.stop()
        wait_until(lambda: connections[-1:] == [False])
        site.send("answer", answer=[3])
        wait_until(lambda: 3 in ids() and last_id(stream.named("state")[-1]) == 3)

        broker.start()
        wait_until(lambda: connections[-1:] == [True])
        site.send("answer", answer=[4])
        wait_until(lambda: 4 in ids())
        assert stream.named("roll") == site.rolls()[::-1]

        site.server.stop()
        wait_until(lambda: stream.ended)


def test_stopping_with_clients_that_have_stalled_logs_nothing(site, caplog):
    with socket.socket() as watcher, socket.socket() as sender:
        watcher.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        for client, request in (
            (watcher, b"GET /api/events HTTP/1.1\r\nHost: localhost\r\n\r\n"),
            (sender, b"POST /api/commands HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"),
        ):
            client.connect(("127.0.0.1", site.server.port))
            client.sendall(request)
        hub, thread = site.server._hub, site.server._thread
        wait_until(lambda: hub.streams)
        for _ in range(20):
            thread.call(hub.announce, "roll", "x" * 2**20)
        (server,) = thread._servers
        wait_until(lambda: any(each.flow.write_paused for each in list(server.server_state.connections)))
        site.server.stop()
        assert not thread._thread.is_alive()
    assert caplog.text == ""


def test_every_address_that_the_docs_name_is_served(site):
    site.land(("d6", 4, "red"))
    root = Path(__file__).parents[3]
    pages = [root / "README.md", *root.glob("docs/**/*.md"), *root.glob("station/doctor/*.py")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    named = set(re.findall(r"(?:`|`GET |`POST |:8080)(/[\w./-]*\w|/)(?=[`?'\s>)])", text))
    named = {path for path in named if not re.match(r"/(etc|var|opt|usr|dev|boot|run|home|tmp|sys|proc)\b", path)}
    assert {"/", "/calibrate", "/overlay", "/api/commands"} <= named
    named.remove("/api/events")  # it never ends, and has tests of its own
    photo = site.rolls()[0]["photos"][0]["name"]
    replies = {
        path: site.http.get(path.replace("NAME", photo).replace("ID", "1"), follow_redirects=True) for path in named
    }
    assert {path for path, reply in replies.items() if "there is nothing at" in reply.text[:40]} == set()
    assert [path for path, reply in replies.items() if reply.status_code >= 500] == []
    assert replies["/calibrate"].content == site.http.get("/setup/camera").content


def test_the_manual_names_every_route_and_its_example_rolls_21(site):
    manual = (Path(__file__).parents[3] / "docs" / "reference/http.md").read_text(encoding="utf-8")
    for path in site.http.get("/openapi.json").json()["paths"]:
        assert re.search(re.sub(r"\{\w+\}", r"\\w+", path) + "`", manual), path
    for body in re.findall(r"curl -d '(.*)'", manual):
        site.http.post("/api/commands", content=body, headers={"Content-Type": "application/x-www-form-urlencoded"})
    assert site.rolls()[0]["outcome"]["total"] == 21
