"""A data folder and a backup that release f9a1f3b wrote open whole, and play on."""

import json
import shutil
from pathlib import Path

import pytest

from station.cli.main import main
from tests.release.test_data_folder import lost
from tests.support.sites import serving

RELEASE = Path(__file__).parent / "f9a1f3b"
SERVED = json.loads((RELEASE / "served.json").read_text())
KEPT = ("players", "counters", "change_offers", "requests", "boards", "questions", "last")


@pytest.fixture(params=["data folder", "backup"])
def folder(request, tmp_path):
    if request.param == "backup":
        assert main(["restore", str(RELEASE / "backup.zip"), "--data", str(tmp_path / "data")]) == 0
    else:
        shutil.copytree(RELEASE / "data", tmp_path / "data")
    return tmp_path


def key_of(site):
    return {"Authorization": f"Bearer {site.http.get('/api/access/gm').json()['gm_token']}"}


def summaries(state):
    awaited = sorted(
        (each["player"] or each["creature"], each["check"], len(each["dice"])) for each in state["awaiting"]
    )
    return {name: state[name] for name in KEPT} | {
        "awaited": awaited,
        "lost": [each["label"] for each in state["recoverable"]],
    }


def test_all_that_was_stored_is_served_at_the_first_start_and_the_next(folder):
    for _ in range(2):
        with serving(folder) as site:
            for viewer, headers in (("public", {}), ("game master", key_of(site))):
                for path, then in SERVED[viewer].items():
                    now = site.http.get(path, headers=headers).json()
                    assert lost(*(map(summaries, (then, now)) if path == "/api/state" else (then, now)), path) == []
            assert site.http.get("/api/photos/000006.jpg").status_code == 404  # the secret roll's


def test_it_plays_on(folder):
    shown = {}

    def look():
        state = site.station.state()
        shown.update({(each["player"], each["label"]): each["value"] for each in state["counters"]})
        return state

    def board(name):
        return next(each for each in look()["boards"] if each["request"] == name)

    with serving(folder) as site:
        (action,) = site.send("answer", answer=[3], player="Ann")
        assert (action["answers"], action["dice"][0]["photo"]) == ([[6, 5, 2], [3]], "000008")
        rat, bat = site.send("answer", answer=[15], player="Rat")
        assert [(row["name"], row["passed"]) for row in board("save")["rows"]] == [
            ("Bat", True),
            ("Cy", True),
            ("Rat", False),
        ]
        assert (rat["creature"], bat["request"]) == ("Rat", "save")
        assert site.send("answer", answer=[4], player="Zoë")[0]["follows"] == 12

        site.send("next-turn", request="order")
        site.send("correct", roll=9, answers=[[20]])
        rows = board("order")["rows"]
        assert (rows[0]["name"], rows[0]["roll"], [row["name"] for row in rows if row["turn"]]) == (
            "Goblin 2",
            9,
            ["Ann"],
        )

        site.send("correct", roll=4, answers=[[8]])  # whose damage was taken
        site.send("undo", roll=1)
        look()
        assert (shown["Zoë", "Hit points"], shown["Cy", "Blood"]) == (20 - 11, 10 - 2 - 1)

        for item in [each for each in look()["recoverable"] if not each["label"].startswith("Cy's roll 1 ")]:
            site.send("restore", item=item["id"])
        players = {each["name"]: [preset["name"] for preset in each["presets"]] for each in look()["players"]}
        assert players == {"Ann": ["Sword", "Bow"], "Zoë": [], "Cy": [], "Di": []}
        assert next(roll for roll in site.rolls() if roll["id"] == 11)["status"] == "resolved"

        reply = site.http.post("/api/commands", json={"type": "reveal", "roll": 10}, headers=key_of(site))
        assert (reply.json()["rolls"][0]["title"], reply.json()["rolls"][0]["outcome"]) == ("Trap: Trap", {"total": 17})
