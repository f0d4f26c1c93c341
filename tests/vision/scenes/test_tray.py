"""The renderer's truth must be true, since the networks and most tests rest on it."""

import cv2
import numpy as np
import pytest

from vision.dice.values import FACES
from vision.scenes.dice.solids import solid_of
from vision.scenes.dice.tray import DrawnDie, Tray

TRAY = Tray(size_px=(320, 240), width_mm=60)


@pytest.mark.parametrize("value", FACES["d6"])
def test_a_pipped_die_shows_as_many_pips_as_its_value(value):
    scene = TRAY.draw([DrawnDie("d6", value, yaw_deg=17 * value)])
    white = (scene.image.min(axis=2) > 130).astype(np.uint8)
    contours, hierarchy = cv2.findContours(white, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = [c for c, links in zip(contours, hierarchy[0], strict=True) if links[3] >= 0 and cv2.contourArea(c) > 60]
    assert len(holes) == scene.dice[0].value == value


@pytest.mark.parametrize(("kind", "degrees"), [("d4", 109.5), ("d6", 90), ("d8", 70.5), ("d12", 63.4), ("d20", 41.8)])
def test_neighbouring_results_lie_at_the_regular_solids_angles(kind, degrees):
    ups = solid_of(kind, "numerals", 0).ups
    assert len(ups) == len(FACES[kind])
    assert np.degrees(np.arccos(np.sort(ups @ ups.T, axis=1)[:, -2])) == pytest.approx(degrees, abs=0.1)


def test_the_true_box_holds_the_die():
    scene = TRAY.draw([DrawnDie("d20", 17, 12, -5, "white", 40)])
    bright = (scene.image[..., 2] > 90).astype(np.uint8)
    assert cv2.boundingRect(bright) == pytest.approx(scene.dice[0].box, abs=3)


def test_a_die_tipped_past_its_edge_shows_another_value():
    leaning, tipped = (TRAY.draw([DrawnDie("d6", 1, tilt_deg=tilt)]).dice[0] for tilt in (20, 80))
    assert (leaning.value, round(leaning.tilt_deg)) == (1, 20)
    assert tipped.value in (2, 3, 4, 5)
    assert round(tipped.tilt_deg) == 10
