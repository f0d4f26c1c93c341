"""Brokers that refuse, crash or are shared, against a real Mosquitto."""

import json
import shutil
import subprocess
from contextlib import ExitStack

import httpx
import pytest

from station.feed.broker import Broker
from station.web.hall import HallServer
from station.web.listening import listen
from tests.support.mosquitto import PATIENCE_S, Mosquitto, Subscriber, program, wait_until
from tests.support.stations import last_id, running_station, warning

FOUR = {"type": "answer", "answer": [4]}


def connected(station):
    wait_until(lambda: station.state()["broker"]["connected"])
    return station


def cards(hall):
    return httpx.get(f"{hall.url}api/state", trust_env=False).json()["stations"]


def test_a_login_that_may_not_write_is_noticed_and_its_rolls_are_kept_until_it_may(tmp_path, monkeypatch):
    monkeypatch.setattr("station.feed.delivery.ECHO_S", 0.3)
    monkeypatch.setattr("station.feed.delivery.RETRY_S", 0.3)
    acl = tmp_path / "acl"
    acl.write_text("topic read #\n")
    with Mosquitto(tmp_path, f"allow_anonymous true\nacl_file {acl}") as broker, Subscriber(broker.port) as heard:
        with running_station(tmp_path, broker.url) as station:
            wait_until(lambda: "(not authorized)" in (warning(station, "broker") or ""))
            station.submit(FOUR)
            wait_until(lambda: "table/roll (not authorized)" in (warning(station, "broker") or ""))
            assert not station.state()["broker"]["connected"]
        with running_station(tmp_path, broker.url) as station:
            wait_until(lambda: warning(station, "broker"))
            station.submit(FOUR)
            acl.write_text("topic read #\ntopic write dicestation/#\n")
            broker.reload()
            wait_until(lambda: heard.on("state") and last_id(heard.on("state")[-1].json()) == 2)
            wait_until(lambda: heard.on("status") and not station.state()["warnings"])
            assert list(dict.fromkeys(roll["id"] for roll in heard.rolls())) == [1, 2]


def test_a_login_that_may_write_but_not_read_back_delivers_every_roll(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("station.feed.delivery.ECHO_S", 0.3)
    (tmp_path / "acl").write_text("topic write dicestation/#\nuser reader\ntopic read #\n")
    with (
        Mosquitto(tmp_path, f"allow_anonymous true\nacl_file {tmp_path}/acl") as broker,
        Subscriber(broker.port, login=("reader", "any")) as heard,
        running_station(tmp_path, broker.url) as station,
    ):
        for _ in range(3):
            station.submit(FOUR)
            wait_until(lambda: not station.history.unpublished(1))
        wait_until(lambda: list(dict.fromkeys(roll["id"] for roll in heard.rolls())) == [1, 2, 3])
        assert "write homeassistant/device/dicestation_table/config, so that is left out" in caplog.text
        assert station.state()["broker"]["connected"] and not station.state()["warnings"]


def test_every_refused_command_of_a_burst_is_answered(tmp_path):
    burst = "".join(json.dumps({"type": "undo", "id": f"c{n}"}) + "\n" for n in range(300))
    with (
        Mosquitto(tmp_path) as broker,
        Subscriber(broker.port, "dicestation/table/refused") as heard,
        running_station(tmp_path, broker.url) as station,
    ):
        connected(station)
        sender = [program("mosquitto_pub"), "-h", "127.0.0.1", "-p", str(broker.port), "-l", "-t"]
        subprocess.run([*sender, "dicestation/table/command"], input=burst.encode(), check=True, timeout=PATIENCE_S)
        wait_until(lambda: len(heard.messages) >= 300)
        assert [message.json()["id"] for message in heard.messages] == [f"c{n}" for n in range(300)]


@pytest.mark.parametrize("cloned", [False, True])
def test_two_stations_with_one_id_both_warn_until_one_leaves(tmp_path, cloned):
    with Mosquitto(tmp_path) as broker, Subscriber(broker.port) as heard:
        with running_station(tmp_path / "a", broker.url):
            wait_until(lambda: heard.on("state"))
        if cloned:
            shutil.copytree(tmp_path / "a", tmp_path / "b")
        with running_station(tmp_path / "a", broker.url) as first:
            connected(first).submit(FOUR)
            wait_until(heard.rolls)
            assert warning(first, "id") is None  # the state that its last run left is no other station's
            with running_station(tmp_path / "b", broker.url) as second:
                wait_until(lambda: warning(first, "id") and warning(second, "id"))
                assert "also called table" in warning(first, "id")
            wait_until(lambda: warning(first, "id") is None and heard.on("status")[-1].payload == b"online")


def test_after_a_broker_crash_the_hall_shows_only_the_tables_that_still_run_as_live(tmp_path, monkeypatch):
    monkeypatch.setattr("station.web.hall.ANSWER_S", 1.0)
    saving = "allow_anonymous true\nautosave_on_changes true\nautosave_interval 1"
    with Mosquitto(tmp_path, saving, persistent=True) as broker, ExitStack() as stack:

        def open_hall():
            hall = HallServer(Broker.parse(broker.url), listen("127.0.0.1", 0))
            hall.start()
            stack.callback(hall.stop)
            return lambda: {card["station"]: card["status"] for card in cards(hall)}

        stack.enter_context(running_station(tmp_path / "north", broker.url, id="north"))
        statuses = open_hall()
        with running_station(tmp_path / "south", broker.url, id="south") as south:
            with Subscriber(broker.port, "dicestation/south/state") as heard:
                connected(south)
                heard.wait_for(lambda message: message.json()["broker"]["connected"])
            wait_until(lambda: statuses() == {"north": "online", "south": "online"})
            broker.crash()
        broker.start()
        expected = {"north": "online", "south": "offline"}
        wait_until(lambda: statuses() == expected)
        opened_later = open_hall()
        wait_until(lambda: opened_later() == expected)


def test_a_hall_whose_login_may_only_read_keeps_its_connection_and_believes_what_is_retained(tmp_path, monkeypatch):
    monkeypatch.setattr("station.web.hall.ANSWER_S", 0)
    (tmp_path / "acl").write_text("topic readwrite #\nuser viewer\ntopic read #\n")
    settings = f"allow_anonymous true\nacl_file {tmp_path}/acl\nlog_type all\nlog_dest file {tmp_path}/log"
    with Mosquitto(tmp_path, settings) as broker, Subscriber(broker.port, "nothing") as north:
        north.publish("dicestation/north/state", {"prompt": "Throw any dice"}, retain=True)
        north.publish("dicestation/north/status", "online", retain=True)
        hall = HallServer(Broker.parse(broker.url, "viewer", "any"), listen("127.0.0.1", 0))
        hall.start()
        try:
            wait_until(lambda: "Denied PUBLISH" in (tmp_path / "log").read_text())
            north.publish("dicestation/north/roll", {"id": 1, "revision": 1})
            card = wait_until(lambda: next((card for card in cards(hall) if card["last"]), None))
            assert card["status"] == "online" and (tmp_path / "log").read_text().count("Denied PUBLISH") == 1
        finally:
            hall.stop()
