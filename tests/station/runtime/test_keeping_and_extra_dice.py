"""Kept dice and extra ones, through the running station with its real watcher and reader."""

import json
from contextlib import closing
from pathlib import Path

import cv2
import pytest

from firmware.files import open_unpaced
from firmware.frames import Frame
from tests.support.sites import serving
from tests.support.stations import running_station
from vision.images import load_image
from vision.scenes.dice.tray import DrawnDie, Tray
from vision.scenes.films.film import Film, draw_shot

FILMS = Path(__file__).parents[4] / "shared/films/rethrow"
TRAY = Tray(size_px=(800, 450), width_mm=180)
ATTACK = {"type": "start", "game": "d20", "check": "attack", "params": {"modifier": 5, "damage": "1d8+3"}}


def watch(station, frames):
    pipeline = station.pipeline
    for frame in frames:
        for task in pipeline.see(frame):
            pipeline.complete(task)
    for task in pipeline.finish():
        pipeline.complete(task)


@pytest.mark.skipif(not FILMS.exists(), reason="the simulated films are not in the repository")
@pytest.mark.parametrize("number", range(4))
def test_each_film_is_one_roll_whose_revisions_are_the_dice_as_they_lie(tmp_path, number):
    film = json.loads((FILMS / "details.jsonl").read_text("utf-8").splitlines()[number])
    with running_station(tmp_path) as station, closing(open_unpaced(FILMS / film["video"], load_image)) as video:
        station.submit({"type": "start", "game": "dice", "check": "roll", "params": {"notation": "any"}, "throws": 4})
        watch(station, iter(video.read, None))
        assert [(roll["id"], roll["revision"]) for roll in station.history.rolls()] == [(1, 4)]
        for revision, rest in enumerate(film["rolls"], 1):
            dice = sorted((die.kind, die.value) for die in station.history.find(1, revision).dice)
            assert dice == sorted((die["kind"], die["value"]) for die in rest["tray"])


def test_damage_dice_beside_an_awaited_d20_are_read_with_no_question(tmp_path):
    dice = [DrawnDie("d20", 12, -30, yaw_deg=20), DrawnDie("d8", 5, 30, yaw_deg=70)]
    with serving(tmp_path) as site:
        site.station.submit(ATTACK)
        shots, images = Film(TRAY).rest().throw(*dice).rest(1.5).shots, []
        for shot in shots:
            images.append(images[-1] if images and shot == shots[len(images) - 1] else draw_shot(TRAY, shot).image)
        watch(site.station, (Frame.of(image, at, at / 30) for at, image in enumerate(images)))
        site.station.submit(ATTACK | {"player": "Ann"})
        site.http.post("/api/photos?player=Ann", content=cv2.imencode(".jpg", TRAY.draw(dice).image)[1].tobytes())
        assert [roll["outcome"]["total"] for roll in site.rolls()] == [8, 17, 8, 17]
