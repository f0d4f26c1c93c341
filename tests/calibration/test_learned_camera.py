from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.errors import DamagedFileError
from calibration.learned_camera import LearnedCamera, load_learned_camera, save_learned_camera
from vision.dice.values import Die
from vision.scenes.dice.tray import Tray

TRAY = Tray(size_px=(640, 360), width_mm=240)


def throw(seed, *, rim=True, shift_px=0):
    scene = TRAY.draw(TRAY.scatter(np.random.default_rng(seed), [("d6", "white")] * 3))
    if rim:
        cv2.rectangle(scene.image, (30 + shift_px, 14), (590 + shift_px, 345), (60, 110, 170), 9)
    dice = [Die("d6", 1, "white", die.box, 1.0, leans=((0.1, 0.0, 0.9),)) for die in scene.dice]
    return scene.image, dice, [die.box for die in dice]


def learned(**view):
    camera = LearnedCamera()
    for seed in range(4):
        camera = camera.after(*throw(seed, **view))
    return camera


@pytest.mark.parametrize("rim", [True, False])
def test_dice_that_come_and_go_are_no_sign_of_a_moved_camera(rim):
    assert len(learned(rim=rim).past_throws) == 4


def test_a_moved_camera_is_learned_afresh():
    camera, (image, dice, boxes) = learned(), throw(9, shift_px=25)
    assert camera.has_moved(image)
    assert len(camera.after(image, dice, boxes).past_throws) == 1
    assert camera.throws_for((1280, 720)) == camera.past_throws
    assert camera.throws_for((640, 480)) == ()


def test_typed_dice_teach_nothing():
    camera, (image, dice, boxes) = learned(), throw(9)
    assert camera.after(image, [replace(die, leans=()) for die in dice], boxes) == camera


def test_it_is_stored_whole_and_a_damaged_file_is_named_and_then_set_aside(tmp_path):
    camera = learned()
    save_learned_camera(tmp_path, camera)
    assert load_learned_camera(tmp_path) == camera
    (tmp_path / "camera.json").write_text("{")
    with pytest.raises(DamagedFileError, match=r"camera\.json"):
        load_learned_camera(tmp_path)
    save_learned_camera(tmp_path, camera)
    assert (tmp_path / "camera.json.damaged-1").read_text() == "{"
