"""Write a data folder with a release's own code, and note what that release offers and answers.

Run it in a checkout of the release, with a new folder to fill: `PYTHONPATH=. python PATH/TO/record.py FOLDER`.
Every picture is drawn. What it wrote is never written again: a later release gets a folder of its own.
"""

import json
import sys
import tempfile
from pathlib import Path

import cv2
import surface
from vision.scenes.bowl import Bowl
from vision.scenes.bowl_paint import PaintedSphere
from vision.scenes.film import Film
from vision.scenes.tray import DrawnDie, Tray

from station.cli.main import main
from station.settings import Settings
from tests.support.bowls import alone, rolled
from tests.support.mosquitto import free_port, wait_until
from tests.support.sites import serving
from tests.support.videos import calibrate_as_drawn, pictures_of, write_video

SIZE_PX = (960, 540)


def photo(path, image):
    cv2.imwrite(str(path), image)
    return str(path)


def teach_dice(profile, scratch):
    calibrate_as_drawn(profile, Tray(0, SIZE_PX))
    dice = [DrawnDie("d6", 3, -20), DrawnDie("d10", 7, 20, 0, "blue")]
    labels = [{"kind": die.kind, "value": die.value} for die in dice]
    line = {"image": photo(scratch / "dice.png", Tray(0, SIZE_PX).draw(dice).image), "dice": labels}
    (scratch / "labels.jsonl").write_text(json.dumps(line))
    assert main(["teach", "dice", "--profile", str(profile), str(scratch / "labels.jsonl")]) == 0


def teach_sphere(profile, scratch, folder):
    bowl, sphere = Bowl(size_px=SIZE_PX), PaintedSphere("yellow", 1)
    assert main(["calibrate", "bowl", "--profile", str(profile), photo(scratch / "bowl.jpg", bowl.draw())]) == 0
    rolls = [photo(scratch / f"{number}.jpg", image) for number, image in enumerate(alone(sphere, 12, bowl))]
    assert main(["teach", "sphere", "--profile", str(profile), "--owner", "Zoë", *rolls]) == 0
    photo(folder / "bowl.jpg", rolled([sphere, PaintedSphere("blue", 2)], 1, bowl)[0])


def play_with_the_broker(site):
    wait_until(lambda: site.station.state()["camera"]["status"] == "finished" and site.rolls())  # 1, from the film
    site.claim(Ann="red", Zoë="blue")
    site.send("save-preset", player="Ann", name="Sword", game="dice", check="roll", params={"notation": "2d20kh+5"})
    site.send("answer", answer=[3, 3], player="Zoë", id="typed-once")  # 2
    site.send("correct", roll=2, answers=[[3, 5]])
    site.send("answer", answer=[1], player="Ann")  # 3
    site.send("undo")
    site.start("fivefold", "opposed", "Ann", "Zoë", dice=2, against=1)
    site.land(("d6", 5, "red"), ("d6", 5, "red"), ("d6", 2, "blue"))  # 4
    site.send("cancel")
    wait_until(lambda: not site.station.history.unpublished(1))


def play_without_the_broker(site):
    site.send("set-carried", player="Zoë", game="daemons", values={"wounds": 3})
    site.start("daemons", "heal", "Zoë", ability=9)
    site.send("answer", answer=[2, 3, 4], player="Zoë")  # 5
    site.start("fivefold", "action", "Ann", dice=3, difficulty=1)
    site.send("answer", answer=[6, 5, 2], player="Ann")  # its six is still to be thrown again


def record(folder, scratch):
    profile = folder / "data" / "profile"
    teach_dice(profile, scratch)
    film = Film(Tray(0, SIZE_PX)).rest(0.3).throw(DrawnDie("d6", 4, -30, 5), DrawnDie("d6", 2, 25, -10)).rest(1)
    with serving(folder, source=str(write_video(scratch / "film.mp4", pictures_of(film)))) as site:
        play_with_the_broker(site)
    teach_sphere(profile, scratch, folder)
    with serving(folder, f"mqtt://127.0.0.1:{free_port()}") as site:
        play_without_the_broker(site)
        paths = ["state", "history", "lessons", *(f"rolls/{roll['id']}" for roll in site.rolls())]
        served = {f"/api/{path}": site.http.get(f"/api/{path}").json() for path in paths}
    with serving(scratch) as site:
        offered = {"routes": surface.routes(site.http), "replies": surface.replies(site.http)}
    offered |= {"flags": surface.flags(), "commands": surface.commands(), "settings": list(Settings.model_fields)}
    offered["python"] = {name: surface.parameters(name) for name in surface.public_names()}
    for name, content in (("served", served), ("surface", offered)):
        (folder / f"{name}.json").write_text(json.dumps(content, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(sys.argv[1]), Path(scratch))
