"""The whole station, in its own process, through its fixed contracts."""

import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from station.cli.main import main
from tests.support.mosquitto import Mosquitto, Subscriber, wait_until
from tests.support.processes import StationProcess

REAL_THROW = Path(__file__).parents[4] / "shared" / "videos" / "tuia" / "tirada_1.mp4"
FIVEFOLD = {"game": "fivefold", "check": "action", "params": {"dice": 3, "difficulty": 1}}


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as running:
        yield running


@pytest.mark.skipif(not REAL_THROW.exists(), reason="the reference videos are not in the repository")
def test_a_real_throw_is_read_stored_published_and_shown(tmp_path, broker):
    with (
        Subscriber(broker.port) as heard,
        StationProcess(tmp_path, "--source", REAL_THROW, "--mqtt", broker.url) as station,
    ):
        wait_until(lambda: station.state()["camera"]["status"] == "finished", 120)
        (roll,) = station.rolls()
        assert sorted(die["value"] for die in roll["dice"]) == [1, 1, 2, 3, 4]
        assert (roll["game"], roll["outcome"], station.state()["last"]) == ("dice", {"total": 11}, roll)
        assert heard.wait_for(lambda message: message.topic.endswith("/photo")).payload.startswith(b"\xff\xd8")
        assert heard.rolls() == [roll]
        assert station.http.get(f"/api/photos/{roll['photos'][0]['name']}.jpg").is_success


def test_a_burst_a_kill_and_a_clean_stop(tmp_path, broker):
    def statuses():
        return [message.payload for message in heard.on("status")]

    with (
        Subscriber(broker.port, "dicestation/den/#") as heard,
        StationProcess(tmp_path, "--mqtt", broker.url, "--id", "den") as station,
    ):
        assert {station.send("answer", answer=[n % 6 + 1], id=n).status_code for n in range(500)} == {200}
        station.send("start", **FIVEFOLD)
        station.send("answer", answer=[6, 5, 2], id="first")
        assert station.send("answer", answer=[7]).status_code == 400
        wait_until(lambda: heard.on("status"))
        station.kill()
        wait_until(lambda: statuses() == [b"online", b"offline"])
        with closing(sqlite3.connect(station.data / "history.sqlite3")) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]

        station.start()
        assert station.send("answer", answer=[6, 5, 2], id="first").json()["repeat"]
        station.send("answer", answer=[3])
        rolls = station.rolls()
        assert [roll["id"] for roll in rolls] == list(range(501, 0, -1))
        assert (rolls[0]["answers"], rolls[0]["outcome"]["successes"]) == ([[6, 5, 2], [3]], 2)
        wait_until(lambda: rolls[0] in heard.rolls())
        assert list({roll["id"]: roll for roll in heard.rolls()}.values()) == rolls[::-1]

        assert station.stop() == 0
        wait_until(lambda: statuses() == [b"online", b"offline"] * 2)
        assert "Traceback" not in station.log.read_text()


def test_with_no_camera_it_says_so_once_and_takes_typed_dice(tmp_path):
    with StationProcess(tmp_path, "--source", f"usb:{tmp_path}/absent") as station:
        wait_until(lambda: station.state()["camera"]["status"] == "stopped")
        assert station.send("answer", answer=[4]).json()["rolls"][0]["outcome"] == {"total": 4}
        assert station.stop() == 0
    address, complaint = station.log.read_text().splitlines()
    assert address.startswith("Dice Station is at") and complaint.startswith("dicestation: No USB camera")


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--source", "no such film.mp4"], "no such film.mp4 does not exist"),
        (["--source", "empty.mp4"], "empty.mp4 is empty"),
        (["--source", "usb:first"], "names no camera"),
        (["--config", "odd.toml"], "unknown setting 'colour'"),
        (["--mqtt", "http://localhost"], "mqtt://HOST:PORT"),
        (["--id", "a/b"], "id cannot be 'a/b' (--id)"),
        (["--data", "empty.mp4"], "it is a file"),
        (["--port", "TAKEN"], "TAKEN"),
    ],
)
def test_bad_input_is_one_line(tmp_path, monkeypatch, capfd, flags, complaint):
    monkeypatch.chdir(tmp_path)
    Path("empty.mp4").touch()
    Path("odd.toml").write_text('colour = "red"')
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert main(["run", "--port", "0", "--data", "data", *(flag.replace("TAKEN", port) for flag in flags)]) == 1
    out, error = capfd.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert complaint.replace("TAKEN", port) in error
