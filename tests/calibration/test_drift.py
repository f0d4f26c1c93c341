import cv2
import numpy as np
import pytest

from calibration.drift import MOVED, Drift, check_drift, view_jpeg
from calibration.profile import Profile
from tests.support.drawn_rig import Rig, grainy, relit

RIG = Rig()


def calibrated(rig=RIG):
    return Profile(rig.size_px, rig.tray_px, empty_jpegs={"tray": view_jpeg(grainy(rig.view()))})


def with_sleeve(image):
    return cv2.rectangle(image, (450, 300), (680, 648), (235, 235, 235), -1)


@pytest.mark.parametrize(
    "picture",
    [
        lambda: RIG.view(dice=30),
        lambda: with_sleeve(RIG.view(dice=3)),
        lambda: relit(RIG.view(), 0.85, 0.85, 0.85),
        lambda: Rig(over_mm=(1.5, -1)).view(dice=5),
        lambda: cv2.resize(RIG.view(dice=5), (640, 360), interpolation=cv2.INTER_AREA),
    ],
)
def test_ordinary_play_raises_no_warning(picture):
    assert check_drift(calibrated(), grainy(picture(), seed=1)) == Drift()


@pytest.mark.parametrize("round_tray", [False, True])
@pytest.mark.parametrize(
    "change",
    [{"over_mm": (8, 0)}, {"over_mm": (0, 70)}, {"turn_deg": 10}, {"height_mm": 290}, {"tilt_deg": (3, 0)}],
    ids=str,
)
def test_a_moved_camera_is_noticed(change, round_tray):
    moved = Rig(round_tray=round_tray, **change).view(dice=5)
    if round_tray and "turn_deg" in change:  # the tray is where it was, so its outline still holds
        assert not check_drift(calibrated(Rig(round_tray=True)), moved).moved
    else:
        assert check_drift(calibrated(Rig(round_tray=round_tray)), moved) == Drift(moved=True, warnings=(MOVED,))


@pytest.mark.parametrize(
    ("light", "words"),
    [((0.5, 0.5, 0.5), "dimmer"), ((0.001,) * 3, "dimmer"), ((2, 2, 2), "brighter"), ((1.5, 0.7, 0.7), "colour")],
)
def test_changed_light_is_named_and_not_taken_for_movement(light, words):
    drift = check_drift(calibrated(), relit(RIG.view(dice=5), *light))
    assert (drift.moved, drift.light_changed) == (False, True) and words in drift.warnings[0]


def test_tray_and_bowl_may_take_turns():
    bowl = Rig(round_tray=True).view()
    profile = calibrated()
    assert check_drift(profile, bowl).moved
    both = Profile(RIG.size_px, RIG.tray_px, RIG.tray_px, empty_jpegs={**profile.empty_jpegs, "bowl": view_jpeg(bowl)})
    assert check_drift(both, bowl) == check_drift(both, RIG.view()) == Drift()


def test_with_nothing_to_compare_there_is_no_warning():
    cloth = np.full((360, 640, 3), 70, np.uint8)
    for profile in (
        Profile(),
        Profile((640, 360), empty_jpegs={"tray": b"no picture"}),
        Profile((640, 360), empty_jpegs={"tray": view_jpeg(grainy(cloth))}),
    ):
        assert check_drift(profile, grainy(cloth, seed=1)) == Drift()


def test_another_camera_counts_as_moved():
    drift = check_drift(calibrated(), np.zeros((480, 640, 3), np.uint8))
    assert drift.moved and "640x480" in drift.warnings[0]
