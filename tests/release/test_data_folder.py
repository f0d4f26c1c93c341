"""A data folder that the first release wrote opens whole and plays on. Only commands, HTTP and MQTT are used."""

import json
import shutil
from pathlib import Path

import pytest

from station.cli.main import main
from tests.support.mosquitto import Mosquitto, Subscriber, wait_until
from tests.support.processes import StationProcess

RELEASE = Path(__file__).parent / "1950edc"
SERVED = json.loads((RELEASE / "served.json").read_text())
OF_ONE_RUN = ("needs", "boot", "serial", "warnings", "broker")
WORDING = ("prompt", "understood", "odds")  # or worked out in the background
REMOVED = ("last_id", "carried", "carried_before", "maxima", "answers_ping")  # as the changelog says


@pytest.fixture
def data(tmp_path):
    return shutil.copytree(RELEASE / "data", tmp_path / "data")


def lost(then, now, where=""):
    """The places where `now` differs from `then`. It may have more fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        pairs = [(key, value, now.get(key, "(missing)")) for key, value in then.items() if key not in WORDING + REMOVED]
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        pairs = list(zip(range(len(then)), then, now, strict=True))
    else:
        return [] if then == now else [f"{where}: {then!r} is now {now!r}"]
    return [each for key, old, new in pairs for each in lost(old, new, f"{where}/{key}")]


def test_the_station_serves_all_that_was_stored_and_plays_on(tmp_path, data):
    def obey(type_, **fields):
        reply = station.send(type_, **fields)
        assert reply.status_code == 200, reply.text
        return reply.json()

    with (
        Mosquitto(tmp_path) as broker,
        Subscriber(broker.port) as tool,
        StationProcess(tmp_path, "--mqtt", broker.url) as station,
    ):
        for path, then in SERVED.items():
            then = {key: value for key, value in then.items() if key not in OF_ONE_RUN}
            if path == "/api/rolls/4":  # the opposed roll, whose sides now have their names
                then = json.loads(json.dumps(then).replace("Side A", "Ann").replace("Side B", "Zoë"))
            assert lost(then, station.http.get(path).json(), path) == []
        assert {each["code"] for each in station.state()["warnings"]} <= {"broker"}
        assert station.http.get("/api/photos/000001.jpg").content == (data / "recordings/000001/after.jpg").read_bytes()
        for lesson in SERVED["/api/lessons"]["lessons"]:
            assert station.http.get(f"/api/lessons/{lesson['id']}.jpg").content.startswith(b"\xff\xd8")

        token = json.loads((RELEASE / "data/access.json").read_text())["token"]
        station.http.headers["X-Forwarded-For"] = "192.0.2.7"  # a phone, from here on
        assert station.send("undo").status_code == 401
        station.http.headers["Authorization"] = f"Bearer {token}"

        assert obey("answer", answer=[3, 3], player="Zoë", id="typed-once")["repeat"]
        (finished,) = obey("answer", answer=[3], player="Ann")["rolls"]
        assert lost({"player": "Ann", "answers": [[6, 5, 2], [3]], "outcome": {"successes": 2}}, finished) == []
        (healed,) = obey("answer", answer=[4, 5], player="Zoë")["rolls"]
        assert healed["params"] == {"ability": 9, "wounds": 2}
        assert 5 < finished["id"] < healed["id"]
        assert (
            lost([{"revision": 3, "outcome": {"total": 2}}], obey("correct", roll=2, answers=[[1, 1]])["rolls"]) == []
        )
        (opposed,) = obey("correct", roll=4, answers=[[1, 1], [5]])["rolls"]
        assert lost({"player": "Ann", "opponent": "Zoë", "outcome": {"winner": "b"}}, opposed) == []

        def rolls_of(name):
            return [
                (roll["id"], roll["player"]) for roll in station.http.get(f"/api/rolls?player={name}").json()["rolls"]
            ]

        hers = rolls_of("Zoë")
        assert (4, "Ann") in hers and (healed["id"], "Zoë") in hers
        obey("rename-player", player="Zoë", name="Zed")
        assert rolls_of("zed") == rolls_of("Zoë") == [(roll, name.replace("Zoë", "Zed")) for roll, name in hers]
        table = station.http.get("/api/export.csv?player=Zed").text
        assert "Zed wins" in table and "Zoë" not in table and "Side " not in table

        # Roll 5 was made while the broker was away, and is still owed to it.
        wanted = [(5, 1), (finished["id"], 1), (healed["id"], 1), (2, 3), (4, 2)]
        wait_until(lambda: len(tool.rolls()) >= len(wanted))
        assert [(roll["id"], roll["revision"]) for roll in tool.rolls()] == wanted

        tool.publish("dicestation/table/command", {"type": "dance", "id": "x"})
        assert wait_until(lambda: tool.on("refused"))[0].json()["id"] == "x"
        wait_until(lambda: all(map(tool.on, ("status", "state", "event", "last", "dicestation_table/config"))))
        with Subscriber(broker.port) as late:
            wait_until(lambda: all(map(late.on, ("status", "state", "last"))))
            assert (late.on("status")[0].payload, late.rolls()) == (b"online", [])


def test_the_recording_and_the_profile_are_still_read(data, capsys):
    def run(*words):
        status, (out, err) = main([str(word) for word in words]), capsys.readouterr()
        assert (status, err) == (0, "")
        return out

    reading = json.loads(run("replay", "--json", data / "recordings" / "000001"))
    assert sorted((die["kind"], die["value"]) for die in reading["dice"]) == [("d6", 2), ("d6", 4)]
    profile = ("--profile", data / "profile")
    assert all(lesson["id"] in run("teach", "dice", "--list", *profile) for lesson in SERVED["/api/lessons"]["lessons"])
    assert run("teach", "sphere", "--list", *profile).startswith("Zoë-1")
    bowl = json.loads(run("read", "--json", "--bowl", *profile, RELEASE / "bowl.jpg"))
    assert set(bowl["successes"]) == {"Zoë", "blue"}
