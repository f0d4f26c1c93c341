"""The settings, the passwords and the ACL that the install script gives Mosquitto, against a real one."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.mosquitto import Mosquitto, Subscriber, program, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the install script is for Debian")

SHIPPED = Path(__file__).parents[2] / "deploy" / "mosquitto"


def make_logins(folder):
    program("mosquitto_passwd")
    command = [SHIPPED / "make-logins.sh", folder / "logins", folder / "dicestation.passwd"]
    subprocess.run(command, check=True, capture_output=True, text=True)
    lines = (folder / "logins").read_text().splitlines()
    return dict(line.split(":", 1) for line in lines if not line.startswith("#"))


def as_shipped(folder):
    shutil.copy(SHIPPED / "dicestation.acl", folder)
    settings = (SHIPPED / "dicestation.conf").read_text().replace("/etc/mosquitto", str(folder))
    return Mosquitto(folder, settings.replace("listener 1883\n", ""), persistent=True)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The broker's port, and the passwords by login."""
    folder = tmp_path_factory.mktemp("installed")
    (folder / "logins").write_bytes(b"\xef\xbb\xbf# added by hand\r\n\r\nguest:two words $HOME")
    passwords = make_logins(folder)
    with as_shipped(folder) as broker:
        yield broker.port, passwords


def test_passwords_are_random_private_hashed_and_kept(tmp_path, installed):
    passwords = make_logins(tmp_path)
    assert sorted(passwords) == ["commander", "station", "viewer"]
    assert len({*passwords.values(), *installed[1].values()}) == 7
    assert all(
        len(word) == 32 and word not in (tmp_path / "dicestation.passwd").read_text() for word in passwords.values()
    )
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600] * 2
    assert make_logins(tmp_path) == passwords


def test_a_mistyped_login_is_named_and_nothing_changes(tmp_path):
    (tmp_path / "logins").write_text("guest secret\n")
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        make_logins(tmp_path)
    assert "entry 1 of" in refusal.value.stderr and "secret" not in refusal.value.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["guest secret\n"]


@pytest.mark.parametrize("login", [[], ["-u", "viewer", "-P", "mistyped"]])
def test_without_the_right_password_nobody_gets_in(installed, login):
    command = [program("mosquitto_sub"), "-h", "127.0.0.1", "-p", str(installed[0]), "-t", "#", "-W", "30", *login]
    assert "not authorised" in subprocess.run(command, capture_output=True, text=True).stderr


@pytest.mark.parametrize(
    ("login", "may_write"),
    [
        ("viewer", []),
        ("guest", []),
        ("commander", ["dicestation/table/command"]),
        ("station", ["dicestation/table/command", "dicestation/table/roll", "homeassistant/sensor/dice/config"]),
    ],
)
def test_every_login_reads_and_writes_only_what_is_its_own(installed, login, may_write):
    port, passwords = installed
    with (
        Subscriber(port, login=(login, passwords[login])) as client,
        Subscriber(port, login=("station", passwords["station"])) as station,
    ):
        client.publish("dicestation/table/ping", "hello")
        for topic in ("dicestation/table/command", "dicestation/table/roll", "homeassistant/sensor/dice/config", "x"):
            client.publish(topic, "hello")
        station.publish("dicestation/table/state", "last")
        for listener in (client, station):
            listener.wait_for(lambda message: message.payload == b"last")
            assert [message.topic for message in listener.messages] == [
                "dicestation/table/ping",
                *may_write,
                "dicestation/table/state",
            ]


def test_rolls_that_wait_for_a_subscriber_outlast_a_power_cut(tmp_path):
    login = "station", make_logins(tmp_path)["station"]
    with as_shipped(tmp_path) as broker:
        Subscriber(broker.port, "dicestation/+/roll", "logger", login).close()
        with Subscriber(broker.port, "dicestation/none", login=login) as station:
            for number in range(1, 6):
                station.publish("dicestation/table/roll", {"id": number})
            station.publish("dicestation/none", "the broker saves just after it answers")
        broker.crash()
        broker.start()
        with Subscriber(broker.port, "dicestation/+/roll", "logger", login) as logger:
            wait_until(lambda: len(logger.rolls()) == 5)
            assert [roll["id"] for roll in logger.rolls()] == [1, 2, 3, 4, 5]
