"""The feed, against a real Mosquitto."""

import json
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import jinja2
import jsonschema
import pytest

from station.feed.schemas import SCHEMAS
from station.table.model.audience import Audience
from tests.support.mosquitto import PATIENCE_S, Mosquitto, Subscriber, program, wait_until
from tests.support.stations import land, last_id, running_station, warning

DOCS = Path(__file__).parents[3] / "docs"
COMMAND = "dicestation/table/command"
TWENTY = [("d20", 20, "red")]


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path, persistent=True) as running:
        yield running


def connected(station):
    wait_until(lambda: station.state()["broker"]["connected"])
    return station


def marks(heard):
    """Each revision, in the order in which it was first heard."""
    return list(dict.fromkeys((roll["id"], roll["revision"]) for roll in heard.rolls()))


def complaint(station):
    return wait_until(lambda: warning(station, "broker"))


def test_commands_come_in_and_every_revision_goes_out(tmp_path, broker):
    with Subscriber(broker.port) as heard, running_station(tmp_path, broker.url) as station:
        connected(station)
        commands = [
            {"type": "start", "game": "dice", "check": "roll", "params": {"notation": "2d10+3"}},
            {"type": "answer", "answer": [6, 2]},
            {"type": "correct", "roll": 1, "answers": [[11, 2]]},
            {"type": "correct", "roll": 1, "answers": [[9, 2]]},
            {"type": "undo", "roll": 1},
        ]
        for number, command in enumerate(commands):
            jsonschema.validate(command, SCHEMAS["command"])
            for _ in range(2):
                heard.publish(COMMAND, command | {"id": f"c{number}"})
        land(station, [("d10", 4, "red"), ("d10", 6, "red", "unclear")])
        heard.wait_for(lambda message: message.topic.endswith("/photo"))
        wait_until(lambda: len(heard.on("event")) == 3 and heard.on("refused"))

        made = [(roll["revision"], roll["status"], roll["outcome"]["total"]) for roll in heard.rolls()]
        assert made == [(1, "resolved", 11), (2, "resolved", 14), (3, "void", 14)]
        assert heard.on("refused")[0].json() == {"id": "c2", "error": "a d10 cannot show 11"}
        assert [message.json()["event_type"] for message in heard.on("event")] == ["roll", "correction", "undo"]
        assert {message.qos for message in heard.messages} == {1}
        for topic in ("roll", "state", "event"):
            for message in heard.on(topic):
                jsonschema.validate(message.json(), SCHEMAS[topic])

        with Subscriber(broker.port, "dicestation/#") as late:
            wait_until(lambda: late.on("state") and late.on("state")[-1].json() == station.state())
            wait_until(lambda: late.on("status") and late.on("last") and late.on("table"))
            retained = {each.topic.split("/")[2] for each in late.messages if each.retained}
            assert retained == {"status", "state", "last", "table"}


def test_restarts_and_a_retained_command_repeat_nothing(tmp_path, broker):
    with Subscriber(broker.port, session="listener") as first, running_station(tmp_path, broker.url) as station:
        land(connected(station), TWENTY)
        wait_until(first.rolls)
    with Subscriber(broker.port, "nothing") as sender:
        sender.publish(COMMAND, {"type": "undo"}, retain=True)

    with running_station(tmp_path, broker.url) as station:
        connected(station)
        broker.stop()
        assert "Play goes on" in complaint(station)
        broker.start()
        with Subscriber(broker.port, session="listener") as second:
            land(connected(station), TWENTY)
            second.wait_for(lambda message: message.topic.endswith("/state") and last_id(message.json()) == 2)
            assert marks(first) + marks(second) == [(1, 1), (2, 1)]
            assert second.on("status")[-1].payload == b"online"


def test_rolls_made_while_the_broker_is_down_all_arrive_in_order(tmp_path, broker):
    Subscriber(broker.port, "dicestation/table/+", session="listener").close()
    broker.stop()
    with running_station(tmp_path, broker.url) as station:
        for _ in range(500):
            station.submit({"type": "answer", "answer": [1]})
    with running_station(tmp_path, broker.url) as station:
        for _ in range(500):
            station.submit({"type": "answer", "answer": [2]})
        station.submit({"type": "correct", "roll": 7, "answers": [[3]]})
        broker.start()
        with Subscriber(broker.port, "dicestation/table/+", session="listener") as heard:
            wait_until(lambda: len(heard.on("roll")) >= 1001)
            assert marks(heard) == [*((number, 1) for number in range(1, 1001)), (7, 2)]
            connected(station).submit({"type": "answer", "answer": [3]})
            assert [event.json()["id"] for event in wait_until(lambda: heard.on("event"))] == [1001]


@pytest.mark.parametrize("built_in", [False, True])
def test_junk_commands_and_a_stalled_subscriber_change_nothing(tmp_path, broker, built_in):
    junk = [b"", b"\xff\xfe\x00", b"[]", b"null", b"{", b"[" * 50_000, b'{"type": ["undo"]}']
    junk += [b'{"type": "answer", "answer": [NaN]}', b'{"type": "correct", "roll": 1e999}', b'{"id": {}}']
    junk.append(b" " * 2_000_000)  # six of these are more than the stalled subscriber's socket holds
    connect, subscribe_to_all = b"\x10\x0d\x00\x04MQTT\x04\x02\x00\x00\x00\x01s", b"\x82\x06\x00\x01\x00\x01#\x00"
    with (
        running_station(tmp_path, None if built_in else broker.url) as station,
        Subscriber(station.broker.port, "dicestation/table/roll") as heard,
        socket.create_connection(("127.0.0.1", station.broker.port), PATIENCE_S) as stalled,
    ):
        stalled.sendall(connect)
        assert stalled.recv(4) == b"\x20\x02\x00\x00"
        stalled.sendall(subscribe_to_all)
        assert stalled.recv(1)  # and it never reads again
        connected(station).submit({"type": "start", "game": "dice", "check": "roll", "params": {"notation": "d6+1"}})
        for value in range(1, 7):
            for payload in junk:
                heard.publish(COMMAND, payload)
            heard.publish(COMMAND, {"type": "answer", "answer": [value]})
        wait_until(lambda: len(heard.rolls()) == 6)
        assert [roll["outcome"]["total"] for roll in heard.rolls()] == [2, 3, 4, 5, 6, 7]


def test_play_goes_on_while_the_broker_hangs(tmp_path, broker):
    with Subscriber(broker.port) as heard, running_station(tmp_path, broker.url) as station:
        connected(station)
        with broker.paused():
            for _ in range(60):
                station.submit({"type": "answer", "answer": [1]})
            assert (last_id(station.state()), heard.rolls()) == (60, [])
        wait_until(lambda: len(marks(heard)) == 60)
        assert marks(heard) == [(number, 1) for number in range(1, 61)]


def test_a_burst_of_500_commands_is_obeyed_in_order(tmp_path, broker):
    burst = "".join(json.dumps({"type": "answer", "answer": [n % 6 + 1]}) + "\n" for n in range(500))
    with running_station(tmp_path, broker.url, home_assistant=False) as station:
        connected(station)
        sender = [program("mosquitto_pub"), "-h", "127.0.0.1", "-p", str(broker.port), "-q", "1", "-t", COMMAND, "-l"]
        subprocess.run(sender, input=burst.encode(), check=True, timeout=4 * PATIENCE_S)
        wait_until(lambda: last_id(station.state()) == 500, 4 * PATIENCE_S)
        assert [roll["answers"] for roll in station.history.each_roll()] == [[[n % 6 + 1]] for n in range(500)]


def test_two_stations_run_on_their_built_in_brokers_at_once(tmp_path):
    with (
        running_station(tmp_path / "a", broker_port=None) as one,
        running_station(tmp_path / "b", broker_port=None, id="other") as other,
        Subscriber(connected(other).broker.port, "dicestation/other/roll") as heard,
    ):
        assert one.broker.port != other.broker.port
        heard.publish("dicestation/other/command", {"type": "answer", "answer": [4]})
        assert wait_until(heard.rolls)[0]["station"] == "other"
        assert one.history.rolls() == []


def test_stations_on_copies_of_one_card_share_a_broker(tmp_path, broker):
    with running_station(tmp_path / "a", broker.url):
        pass
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    with (
        running_station(tmp_path / "a", broker.url, id="one") as one,
        Subscriber(connected(one).broker.port, "dicestation/one/#") as heard,
        running_station(tmp_path / "b", broker.url, id="other") as other,
    ):
        connected(other)
        one.submit({"type": "answer", "answer": [4]})
        wait_until(heard.rolls)
        assert {message.payload for message in heard.on("status")} == {b"online"}


def test_a_login_over_tls(tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    key, certificate, logins = tmp_path / "key.pem", tmp_path / "certificate.pem", tmp_path / "logins"
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=test -days 2"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    subprocess.run([program("mosquitto_passwd"), "-b", "-c", logins, "ann", "sesame"], check=True)
    with Mosquitto(tmp_path, f"certfile {certificate}\nkeyfile {key}\npassword_file {logins}") as broker:
        url = broker.url.replace("mqtt:", "mqtts:")
        login = {"mqtt_username": "ann", "mqtt_password": "sesame", "mqtt_ca_file": certificate}
        with running_station(tmp_path, url, **login | {"mqtt_ca_file": None}) as station:
            assert "certificate is not trusted" in complaint(station)
        with running_station(tmp_path, url, **login | {"mqtt_password": "wrong"}) as station:
            assert "refused the login" in complaint(station)
            station.submit({"type": "answer", "answer": [4]})
        with (
            Subscriber(broker.port, login=("ann", "sesame"), ca_file=certificate) as heard,
            running_station(tmp_path, url, **login) as station,
        ):
            assert wait_until(heard.rolls)[0]["outcome"] == {"total": 4}
            assert "sesame" not in json.dumps(station.state())


def test_home_assistant_discovers_the_station_and_its_buttons_work(tmp_path, broker):
    with Subscriber(broker.port) as heard, running_station(tmp_path, broker.url) as station:
        announced = wait_until(lambda: heard.on("config"))[0]
        config = announced.json()
        assert announced.topic == "homeassistant/device/dicestation_table/config"
        assert set(config) == {"device", "origin", "availability_topic", "qos", "components"}
        assert len({component["unique_id"] for component in config["components"].values()}) == 7

        station.submit({"type": "answer", "answer": [4]})
        undo, roll = config["components"]["undo"], config["components"]["roll"]
        heard.publish(undo["command_topic"], undo["payload_press"])
        wait_until(lambda: len(heard.on("event")) == 2)
        assert {message.topic for message in heard.on("event")} == {roll["state_topic"]}
        assert {message.json()["event_type"] for message in heard.on("event")} <= set(roll["event_types"])

        heard.publish("homeassistant/status", "online")
        wait_until(lambda: len(heard.on("config")) == 2)
        assert len(heard.on("event")) == 2


def test_home_assistant_gets_the_public_counters_and_the_turn(tmp_path, broker):
    def sensors():
        """Each by its name, as Home Assistant would render it."""
        table, components = heard.on("table")[-1], heard.on("config")[-1].json()["components"]
        return {
            each["name"]: jinja2.Template(each["value_template"]).render(value_json=table.json())
            for each in components.values()
            if each.get("state_topic") == table.topic
        }

    def obey(shown, *commands):
        for command in commands:
            station.seen_by(Audience.GAME_MASTER).submit(command)
        wait_until(lambda: heard.on("table") and sensors() == shown)
        return heard.on("config")[-1].json()["components"]

    with Subscriber(broker.port) as heard, running_station(tmp_path, broker.url) as station:
        obey({"Turn": "None"}, {"type": "add-player", "player": "Ann"}, {"type": "add-creature", "name": "Goblin"})
        gold = {"type": "set-counter", "counter": "{{ Gold }}", "value": 7}
        first = obey({"Turn": "None", "Ann {{ Gold }}": "7"}, gold | {"player": "Goblin"}, gold | {"player": "Ann"})
        renamed = obey(
            {"Turn": "None", "Anna {{ Gold }}": "5"},
            {"type": "rename-player", "player": "Ann", "name": "Anna"},
            {"type": "adjust", "player": "Anna", "counter": "{{ Gold }}", "by": -2},
        )
        assert renamed.keys() == first.keys() and "Goblin" not in str([each.payload for each in heard.on("config")])
        removed = obey({"Turn": "None"}, {"type": "remove-counter", "player": "Anna", "counter": "{{ Gold }}"})
        assert removed.keys() == first.keys() and {"platform": "sensor"} in removed.values()

        initiative = {"type": "request", "request": 1, "game": "dice", "check": "roll", "params": {"notation": "d20"}}
        obey({"Turn": "Anna"}, {"type": "add-player", "player": "Bo"}, initiative | {"players": ["Anna", "Bo"]})
        obey({"Turn": "Bo"}, {"type": "answer", "player": "Anna", "answer": [3]})
        obey({"Turn": "None"}, {"type": "answer", "player": "Bo", "answer": [18]})
        for name in ("Bo", "Anna", "Bo"):
            obey({"Turn": name}, {"type": "next-turn", "request": 1})
        assert heard.on("table")[-1].json()["turn"]["round"] == 2


def test_the_published_schemas_are_current():
    for topic, schema in SCHEMAS.items():
        jsonschema.Draft202012Validator.check_schema(schema)
        kept = json.loads((DOCS / "schemas" / f"{topic}.json").read_text(encoding="utf-8"))
        assert kept == schema, "run: python -m station.feed.schemas docs/schemas"


@pytest.mark.parametrize(("language", "printed"), [("sh", '"summary":"Total 4"'), ("python", "someone: Total 4")])
def test_the_subscribers_in_the_docs_hear_a_roll(tmp_path, broker, language, printed):
    code = re.search(rf"```{language}\n(.*?)```", (DOCS / "reference/mqtt.md").read_text(encoding="utf-8"), re.DOTALL)[
        1
    ]
    assert len(code.splitlines()) <= 10
    code = code.replace("1883", str(broker.port))
    program("mosquitto_sub")
    command = ["sh", "-c", f"exec {code}"] if language == "sh" else [sys.executable, "-u", "-c", code]
    output = tmp_path / "output"
    with running_station(tmp_path, broker.url) as station, output.open("wb") as file:
        subscriber = subprocess.Popen(command, stdout=file)

        def hears_a_roll():
            station.submit({"type": "answer", "answer": [4]})
            time.sleep(0.1)
            return printed in output.read_text()

        try:
            assert wait_until(hears_a_roll)
        finally:
            subscriber.kill()
            subscriber.wait(PATIENCE_S)
