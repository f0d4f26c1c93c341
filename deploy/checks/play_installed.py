"""Start the installed Mosquitto and station as their units would, and play one typed roll over MQTT.

The argument is how many rolls the history should hold afterwards. Run by install-steps.sh.
"""

import configparser
import json
import os
import socket
import subprocess
import sys
import urllib.request
import zipfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

PATIENCE_S = 120
LOGINS = dict(line.split(":") for line in Path("/etc/dicestation/mqtt-logins").read_text().split())
TOPIC = "dicestation/corner"


def client(program: str, login: str, *arguments: str) -> list[str]:
    return [program, "-h", "127.0.0.1", "-u", login, "-P", LOGINS[login], "-q", "1", *arguments]


def ask(path: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    with urllib.request.urlopen(f"http://127.0.0.1:8080/api/{path}", data, PATIENCE_S) as response:
        return json.load(response)


def start_station(running: ExitStack) -> subprocess.Popen[bytes]:
    unit = configparser.ConfigParser()
    unit.read("/etc/systemd/system/dicestation.service")
    service = unit["Service"]
    systemd = running.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    systemd.bind("\0notify")
    systemd.settimeout(PATIENCE_S)
    station = subprocess.Popen(
        service["ExecStart"].split(),
        cwd=service["WorkingDirectory"],
        user=service["User"],
        group=service["User"],
        extra_groups=service["SupplementaryGroups"].split(),
        env={"NOTIFY_SOCKET": "@notify", "HOME": service["WorkingDirectory"], "PATH": os.defpath}
        | dict([service["Environment"].split("=")]),
    )
    running.callback(station.kill)
    for word in (b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"):  # with no camera, which must not stop the pings
        while systemd.recv(100) != word:
            pass
    return station


def main(rolls_wanted: int) -> None:
    with ExitStack() as running:
        broker = subprocess.Popen(["mosquitto", "-c", "/etc/mosquitto/mosquitto.conf"])
        running.callback(broker.terminate)
        station = start_station(running)
        topics = ("-t", f"{TOPIC}/status", "-t", f"{TOPIC}/roll", "-W", str(PATIENCE_S))
        viewer = subprocess.Popen(client("mosquitto_sub", "viewer", *topics), stdout=subprocess.PIPE, text=True)
        running.callback(viewer.terminate)
        assert viewer.stdout and "online\n" in viewer.stdout
        for command in (
            {"type": "start", "game": "dice", "check": "roll", "params": {"notation": "2d6"}},
            {"type": "answer", "answer": [3, 4]},
        ):
            publish = client("mosquitto_pub", "commander", "-t", f"{TOPIC}/command", "-m", json.dumps(command))
            subprocess.run(publish, check=True)
        assert json.loads(viewer.stdout.readline())["outcome"]["total"] == 7
        assert ask("setup")["own_machine"]
        hertz = 110 - ask("setup")["settings"]["mains_hz"]["value"]
        ask("setup/settings", {"settings": {"mains_hz": hertz}})
        assert "offline\n" in viewer.stdout and "online\n" in viewer.stdout
        assert ask("setup")["settings"]["mains_hz"]["value"] == hertz
        assert len(ask("rolls")["rolls"]) == rolls_wanted

        doctor = subprocess.run(
            ["dicestation", "doctor", "--json", "--report"], stdout=subprocess.PIPE, text=True, check=False
        )
        print(doctor.stdout, end="")
        health = {check["name"]: check["status"] for check in map(json.loads, doctor.stdout.splitlines())}
        assert (health["camera"], health["broker"]) == ("fault", "ok")
        assert "fault" not in (health["models"], health["disk"])  # on a busy machine, the models get a note
        with zipfile.ZipFile(max(Path("/var/lib/dicestation").glob("dicestation-report-*.zip"))) as report:
            assert json.loads(report.read("report.json"))["missing"] == {}

        station.terminate()
        assert station.wait(PATIENCE_S) == 0


main(int(sys.argv[1]))
