"""Judging a camera's aim, on drawn dice with the real reader."""

import numpy as np
import pytest

from firmware.frames import small_grey
from vision import aim
from vision.dice.reader import DiceReader
from vision.dice.values import DiceHints
from vision.scenes.dice.tray import DrawnDie, Tray
from vision.stillness.change import Glimpse

TRAY = Tray(0, (640, 360), width_mm=160)


def dice(**pose):
    return [DrawnDie("d6", value, 45 * (value - 4), yaw_deg=12 * value, **pose) for value in (3, 4, 5)]


@pytest.mark.parametrize(("tilt_deg", "flaws"), [(0, []), (42, [aim.Flaw.SLANTED])])
def test_dice_that_all_lean_one_way_show_a_slanted_camera(tilt_deg, flaws):
    image = TRAY.draw(dice(tilt_deg=tilt_deg, tilt_towards_deg=90)).image
    assert aim.dice_flaws(DiceReader().read(image, DiceHints()).dice, TRAY.size_px) == flaws


def test_a_black_cloth_is_dark_only_without_light():
    grey = small_grey(Tray(0, (640, 360), width_mm=160, cloth=(22, 22, 24)).draw(dice()).image)
    assert (aim.is_dark(grey), aim.is_dark(grey // 6)) == (False, True)


def test_dice_that_move_are_no_shake_of_the_camera():
    image = TRAY.draw(dice()).image
    others = TRAY.draw(dice(y_mm=3)).image, np.roll(image, 6, axis=0)
    assert [aim.camera_moved(Glimpse(small_grey(image)), Glimpse(small_grey(each))) for each in others] == [False, True]
