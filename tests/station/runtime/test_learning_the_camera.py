"""Fate dice and the learned camera, through the running station and the real reader."""

import json
from dataclasses import replace

import cv2
import numpy as np

from calibration.learned_camera import load_learned_camera
from station.games.engine import throws
from station.recordings.cases import Recording
from station.views.awaiting import awaited
from tests.support.cameras import FaultyCamera
from tests.support.mosquitto import wait_until
from tests.support.stations import running_station
from tests.support.tables import as_throw
from vision.dice.values import FACES
from vision.scenes.dice.tray import DrawnDie, Tray

TRAY = Tray(size_px=(800, 450), width_mm=180)


def view(dice=(), shift_px=0):
    return cv2.rectangle(TRAY.draw(dice).image, (40 + shift_px, 20), (730 + shift_px, 430), (60, 110, 170), 10)


def throw(station, dice, kinds=()):
    readers, image = station.pipeline.readers, view(dice)
    hints = replace(readers.hints(TRAY.size_px), kinds=frozenset(kinds))
    read = readers.read_dice(image, hints).dice
    blank = as_throw([(die.kind, die.value, die.colour) for die in read], image=image, boxes=[die.box for die in read])
    station.pipeline.handle(replace(blank, dice=read, hints=hints))


def test_the_camera_is_learned_in_play_kept_recorded_and_dropped_when_it_moves(tmp_path):
    rng = np.random.default_rng(0)
    with running_station(tmp_path) as station:
        folder = station.settings.profile_folder
        for _ in range(3):
            throw(station, TRAY.scatter(rng, [("d6", "white")] * 2))
    learned = load_learned_camera(folder).past_throws
    assert [len(dice) for dice in learned] == [2, 2, 2]
    last = sorted((tmp_path / "data/recordings").glob("*/recording.json"))[-1]
    assert Recording.load(last.parent).hints.past_throws == learned[:2]

    with running_station(tmp_path) as station:
        assert station.pipeline.readers.hints(TRAY.size_px).past_throws == learned

    camera = FaultyCamera()
    camera.picture = view(shift_px=30)
    with running_station(tmp_path, parts=camera.parts()):
        wait_until(lambda: not json.loads((folder / "camera.json").read_text())["past_throws"])


def test_fate_dice_answer_4df(tmp_path):
    with running_station(tmp_path) as station:
        station.submit({"type": "start", "game": "dice", "check": "roll", "params": {"notation": "4dF+3"}})
        dice = [DrawnDie("dF", value, 36 * n - 54, yaw_deg=25 * n) for n, value in enumerate((-1, 0, 1, -1))]
        throw(station, dice, awaited(station.pipeline.table.snapshot.state).kinds)
        assert [roll["outcome"]["total"] for roll in station.history.rolls()] == [2]


def test_the_rules_and_the_reader_agree_on_every_face():
    """Each keeps its own table, since neither may import the other."""
    assert {kind: tuple(faces) for kind, faces in throws.FACES.items()} == FACES
