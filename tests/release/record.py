"""Write a data folder and a backup with a release's own code, and note what that release serves from them.

Run it in a checkout of the release, with a new folder to fill: `PYTHONPATH=. python PATH/TO/record.py FOLDER`.
Every picture is drawn. What it wrote is never written again: a later release gets a folder of its own.
"""

import json
import sys
from pathlib import Path

from tests.support.mosquitto import wait_until
from tests.support.sites import serving
from tests.support.stations import land

D20 = {"game": "dice", "check": "roll", "params": {"notation": "1d20"}}
FAIL = [{"value": 1, "colour": "red"}, {"value": 2, "colour": "white"}]


def play(site, key):
    def master(type_, **fields):
        reply = site.http.post("/api/commands", json={"type": type_, **fields}, headers=key)
        assert reply.status_code == 200, reply.text

    def own(type_, player, **fields):
        site.send(type_, player=player, scope="own", **fields)

    site.claim(Ann="red", Zoë="blue")
    site.send("add-player", player="Cyril")
    site.send("add-player", player="Di")
    site.send("set-counter", player="Zoë", counter="Hit points", maximum=20)
    for name, notation in (("Sword", "2d20kh+5"), ("Bow", "d20+3")):
        site.send("save-preset", player="Ann", name=name, game="dice", check="roll", params={"notation": notation})

    site.start("foul-blood", "blood", "Cyril")
    site.send("answer", answer=FAIL, player="Cyril")  # 1
    site.send("adjust", player="Cyril", counter="Blood", by=-2)
    site.send("answer", answer=FAIL, player="Cyril")  # 2
    own("cancel", "Cyril")
    site.send("rename-player", player="Cyril", name="Cy")

    own("start", "Ann", game="d20", check="attack", params={"modifier": 5, "target": 12, "damage": "1d8+3"})
    site.land(("d20", 15, "red"))  # 3
    site.land(("d8", 4, "red"))  # 4
    site.send("take-offer", roll=4, offer="hit_points-anyone", player="Zoë")
    own("cancel", "Ann")

    goblins = [{"name": "Goblin", "count": 2, "modifier": 2}]
    site.send("request", request="order", label="Initiative", players=["Ann", "Zoë", "Cy"], creatures=goblins, **D20)
    site.land(("d20", 11, "red"), ("d20", 19, "blue"))  # 5 and 6
    site.send("answer", answer=[4], player="Cy")  # 7
    site.send("answer", answer=[14, 6])  # 8 and 9
    site.send("next-turn", request="order")
    site.send("next-turn", request="order")
    site.send("correct", roll=7, answers=[[5]])

    master("request", request="trap", label="Trap", creatures=["Trap"], secret=True, keep=False, **D20)
    land(site.station, [("d20", 17, "black")], ids=(901,))  # 10
    master("tray-is-clear")

    site.send("answer", answer=[2], player="Di")  # 11
    site.send("undo", roll=11)
    site.send("remove-player", player="Di")
    site.send("delete-preset", player="Ann", name="Bow")

    own("start", "Zoë", game="d20", check="attack", params={"modifier": 2, "target": 10, "damage": "1d6"})
    site.land(("d20", 13, "blue"))  # 12, whose damage is due
    site.send("request", request="save", label="Dodge", players=["Cy"], creatures=["Rat", "Bat"], difficulty=10, **D20)
    site.send("answer", answer=[12], player="Cy")  # 13
    site.send("answer", answer=[3], part=True)  # the first of the creatures' two dice
    own("start", "Ann", game="fivefold", check="action", params={"dice": 3, "difficulty": 1})
    site.land(("d6", 6, "red"), ("d6", 5, "red"), ("d6", 2, "red"))  # its six is still to be thrown again
    site.land(("d20", 7, "green"), ("d20", 8, "green"))  # which do not fit, and are asked about


def record(folder):
    with serving(folder) as site:
        key = {"Authorization": f"Bearer {site.http.get('/api/access/gm').json()['gm_token']}"}
        play(site, key)
        wait_until(lambda: not site.station.history.unpublished(1))
        paths = [f"/api/{path}" for path in ("state", "history", *(f"rolls/{roll['id']}" for roll in site.rolls()))]
        viewers = {"public": {}, "game master": key}
        served = {who: {path: site.http.get(path, headers=viewers[who]).json() for path in paths} for who in viewers}
        (folder / "backup.zip").write_bytes(site.http.get("/api/backup", headers=key).content)
    (folder / "served.json").write_text(json.dumps(served) + "\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
