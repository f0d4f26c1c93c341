import json
import re
import signal
import subprocess
import sys

import httpx

from station.cli.main import main
from station.web.hall import Hall
from station.web.hub import Hub
from tests.support.events import EventStream
from tests.support.mosquitto import wait_until
from tests.support.sites import serving


def test_the_display_command_shows_every_station_and_changes_nothing(tmp_path, broker):
    command = [sys.executable, "-m", "station", "display", "--mqtt", broker.url, "--port", "0"]
    with serving(tmp_path / "north", broker.url, id="north") as north:
        north.send("answer", answer=[3])
        display = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        try:
            url = re.search(r"http://\S+", display.stderr.readline())[0]

            def cards():
                stations = httpx.get(f"{url}api/state", trust_env=False).json()["stations"]
                return [(c["station"], c["status"], c["last"] and c["last"]["outcome"]["total"]) for c in stations]

            wait_until(lambda: cards() == [("north", "online", 3)])
            with EventStream(url) as stream:
                with serving(tmp_path / "south", broker.url, id="south") as south:
                    south.send("answer", answer=[6, 6])
                    wait_until(lambda: cards()[-1] == ("south", "online", 12) and stream.named("roll"))
                wait_until(lambda: cards()[-1] == ("south", "offline", 12))
                assert [(roll["station"], roll["id"]) for roll in stream.named("roll")] == [("south", 1)]
                assert httpx.post(f"{url}api/commands", json={"type": "undo"}, trust_env=False).status_code == 403

                display.send_signal(signal.SIGTERM)
                assert display.wait(30) == 0
                assert display.stderr.read() == ""
        finally:
            display.kill()
            display.communicate()


def test_a_bad_address_is_one_line(capsys):
    assert main(["display", "--mqtt", "http://broker"]) == 1
    assert capsys.readouterr().err.count("\n") == 1


def test_repeats_junk_and_corrections_of_older_rolls_leave_the_card_alone():
    hall = Hall(Hub())

    def receive(kind, message, retained=False):
        payload = message if isinstance(message, bytes) else json.dumps(message).encode()
        hall.receive(f"dicestation/north/{kind}", payload, retained)
        return [card["last"] and (card["last"]["id"], card["last"]["revision"]) for card in hall.cards()]

    for kind in ("roll", "state", "status", "roll/more"):
        assert receive(kind, b"junk") == []
    assert receive("roll", {"id": 1, "revision": 1}) == [(1, 1)]
    assert receive("roll", {"id": 2, "revision": 1}) == [(2, 1)]
    assert receive("roll", {"id": 1, "revision": 1}) == [(2, 1)]
    assert receive("roll", {"id": 1, "revision": 2}) == [(2, 1)]
    assert receive("roll", {"id": 3, "revision": 1}, retained=True) == [(2, 1)]
    assert receive("state", {"warnings": 5, "prompt": {}}) == [(2, 1)]
    assert receive("roll", {"id": 2, "revision": 2}) == [(2, 2)]
    assert receive("status", b"") == []
