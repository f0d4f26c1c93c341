"""The guided steps, on the real Pi camera code over a fake picamera2 that answers its controls late."""

import json
from contextlib import closing

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from calibration.bowl import bowl_hints, calibrate_bowl
from calibration.controls import PAPER_LEVEL
from calibration.errors import ProfileError
from calibration.profile import Profile, load_profile
from calibration.session import CalibrationSession
from firmware import picamera
from firmware.cameras import open_camera
from station.runtime.readers import Readers
from tests.support.drawn_rig import Rig, relit
from tests.support.fake_picamera import World
from vision.dice.values import DiceReading, Die, Doubt

RIG = Rig()
CARD, EMPTY, THROWN = RIG.view(card=True), RIG.view(), RIG.view(dice=2)
TRAY = (np.array(RIG.tray_px) / RIG.size_px).tolist()
LEFT_HALF, ROUND_ON_THE_RIGHT = [[0, 0], [0.5, 1], [0.5, 0], [0, 1]], [[0.6, 0.5], [0.9, 0.5]]


class Person:
    """Sits at a session, with a camera or with pictures handed straight in."""

    def __init__(self, folder, world=None, camera=None):
        self.world, self.camera, self.hints, self.bowls = world, camera, [], []
        self.dice = (Die("d6", 4, "white", (576, 324, 60, 60), 0.99),)
        self.session = CalibrationSession(folder, read_dice=self._read, camera=camera, calibrate_bowl=self.find_bowl)

    def _read(self, _image, hints):
        self.hints.append(hints)
        return DiceReading(self.dice)

    def find_bowl(self, _folder, _image, outline_px):
        self.bowls.append(outline_px)

    def show(self, picture, looks=2):
        for _ in range(looks):
            if self.camera:
                self.world.picture = picture
                frame = [self.camera.read() for _ in range(8)][-1]
            self.session.offer(frame.full if self.camera else picture)
        return self.session.state()

    def wait(self, picture):
        return next(state for _ in range(60) if (state := self.show(picture, 1))["busy"] is None)

    def do(self, action, **more):
        return self.session.act({"action": action, **more})

    def finish(self, picture, **marks):
        self.show(picture)
        if self.session.step == "sheet":
            self.do("skip")
        for region, points in marks.items():
            self.do("mark", region=region, points=points)
        self.wait(picture)
        self.do("next")
        return self.do("save")


@pytest.fixture
def world(monkeypatch):
    monkeypatch.setitem(picamera.MODES, "imx708", picamera.Mode("small", RIG.size_px, 10, RIG.view_deg))
    return World(automatic_error=(2.2, 1.3, 0.8)).plug_in(monkeypatch)


@pytest.fixture
def camera(world):
    with closing(open_camera("picamera")) as camera:
        yield camera


def test_the_whole_way_from_automatic_to_a_saved_profile(tmp_path, world, camera):
    person = Person(tmp_path, world, camera)
    assert person.session.state()["actions"] == ["cancel"] and person.session.live_jpeg() is None
    assert person.show(EMPTY)["busy"] == "Looking for the card."

    state = person.wait(CARD)
    assert {finding["name"]: finding["ok"] for finding in state["findings"]} == dict.fromkeys(
        ("focus", "size", "tilt", "height", "light", "white"), True
    )
    paper = camera.read().full[324, 576].astype(int)
    assert abs(paper[1] - PAPER_LEVEL) <= 12 and np.ptp(paper) <= 5
    person.do("next")

    assert person.show(CARD)["busy"] == "Take the card out."
    person.do("mark", region="tray", points=TRAY)
    person.wait(EMPTY)
    person.do("next")

    state = person.show(THROWN, looks=5)
    assert state["dice"] == [{"kind": "d6", "value": 4, "sure": True, "box": [0.5, 0.5, 0.0521, 0.0926]}]
    assert json.loads(json.dumps(state)) == state and list(tmp_path.iterdir()) == []
    assert cv2.imdecode(np.frombuffer(person.session.live_jpeg(), np.uint8), cv2.IMREAD_COLOR).shape == (540, 960, 3)
    assert person.do("save")["saved"]

    profile = load_profile(tmp_path)
    assert person.hints == [profile.hints(RIG.size_px)]  # one throw is read once
    assert profile.hints(RIG.size_px).lens_height_px == pytest.approx(RIG.focal_px, rel=0.01)
    assert np.allclose(sorted(profile.tray_px), sorted(RIG.tray_px), atol=0.1)
    assert profile.camera == camera.locked_settings()
    assert profile.camera["lens_dioptres"] == 4 and profile.camera["exposure_us"] % 10_000 == 0


def test_without_the_card_an_old_lock_stays_until_the_light_changes(tmp_path, world, camera):
    def calibrate(picture):
        Person(tmp_path, world, camera).finish(picture)
        assert load_profile(tmp_path).camera == camera.locked_settings()
        return camera.locked_settings()

    first = calibrate(EMPTY)
    world.automatic_error = (1.0, 1.0, 1.0)
    assert first["red_gain"] == 2.6 and calibrate(EMPTY) == first
    assert calibrate(relit(EMPTY, 0.3, 0.3, 0.3))["red_gain"] == 2.0


def test_after_a_move_the_camera_focuses_afresh_but_not_for_a_bowl_in_the_trays_place(tmp_path, world, camera):
    Person(tmp_path, world, camera).finish(EMPTY, tray=TRAY)
    world.right_dioptres = 4.4
    Person(tmp_path, world, camera).finish(Rig(round_tray=True).view(), bowl=[[0.3, 0.5], [0.7, 0.5]])
    assert load_profile(tmp_path).camera["lens_dioptres"] == 4.0
    Person(tmp_path, world, camera).finish(Rig(height_mm=210).view(), tray=TRAY)
    assert load_profile(tmp_path).camera["lens_dioptres"] == 4.4


def test_a_lamp_added_during_the_first_step_is_followed(tmp_path, world, camera):
    person = Person(tmp_path, world, camera)
    person.wait(CARD)
    person.show(CARD)
    world.right_light_us /= 1.5
    assert person.show(CARD)["busy"] == "Setting focus, exposure and white balance."
    person.wait(CARD)
    assert abs(int(camera.read().full[324, 576, 1]) - PAPER_LEVEL) <= 12


def test_cancelling_puts_the_camera_back_and_writes_nothing(tmp_path, world, camera):
    Person(tmp_path, world, camera).finish(EMPTY)
    before = load_profile(tmp_path)
    person = Person(tmp_path, world, camera)
    person.wait(CARD)
    assert camera.locked_settings() != before.camera
    assert person.do("cancel")["finished"]
    assert camera.locked_settings() == before.camera and load_profile(tmp_path) == before


def test_side_by_side_both_are_learned_at_once(tmp_path):
    person = Person(tmp_path)
    person.finish(EMPTY, tray=LEFT_HALF, bowl=ROUND_ON_THE_RIGHT)
    profile = load_profile(tmp_path)
    assert sorted(profile.empty_jpegs) == ["bowl", "tray"] and person.bowls == [profile.bowl_px]
    assert np.linalg.norm(np.array(profile.bowl_px) - (864, 324), axis=1) == pytest.approx(172.8, abs=0.1)


def test_a_cleared_outline_is_no_longer_used_by_the_bowls_reader(tmp_path):
    Person(tmp_path).finish(EMPTY, tray=LEFT_HALF, bowl=ROUND_ON_THE_RIGHT)
    calibrate_bowl(tmp_path, EMPTY, load_profile(tmp_path).bowl_px)
    assert Readers(tmp_path).bowl_outline(RIG.size_px)
    Person(tmp_path).finish(EMPTY, bowl=[])
    assert Readers(tmp_path).bowl_outline(RIG.size_px) == bowl_hints(tmp_path).empty.outline_px == ()
    assert load_profile(tmp_path).tray_px


def test_a_bowl_in_the_trays_place_leaves_the_tray_as_it_was(tmp_path):
    person = Person(tmp_path)
    person.wait(CARD)
    person.do("next")
    person.finish(EMPTY, tray=TRAY)
    tray = load_profile(tmp_path)
    Person(tmp_path).finish(Rig(round_tray=True).view(), bowl=[[0.3, 0.5], [0.7, 0.5]])
    both = load_profile(tmp_path)
    assert both.hints(RIG.size_px) == tray.hints(RIG.size_px) and tray.px_per_mm
    assert both.empty_jpegs["tray"] == tray.empty_jpegs["tray"] != both.empty_jpegs["bowl"]


def test_a_refused_bowl_leaves_the_profile_as_it_was(tmp_path):
    class Unlucky(Person):
        def find_bowl(self, *_):
            raise ProfileError("there are spheres in the bowl")

    person = Unlucky(tmp_path)
    with pytest.raises(ProfileError, match="spheres"):
        person.finish(EMPTY, tray=LEFT_HALF, bowl=ROUND_ON_THE_RIGHT)
    assert load_profile(tmp_path) == Profile() and person.do("back")["step"] == "mark"


def test_a_scale_from_before_the_camera_moved_is_dropped(tmp_path):
    person = Person(tmp_path)
    person.wait(CARD)
    person.do("next")
    person.finish(EMPTY)
    Person(tmp_path).finish(EMPTY)
    assert load_profile(tmp_path).px_per_mm
    Person(tmp_path).finish(Rig(height_mm=320).view())
    assert load_profile(tmp_path).px_per_mm is None


def test_the_test_throw_says_what_to_change(tmp_path):
    person = Person(tmp_path)
    person.dice = (Die("d20", 7, "red", (10, 10, 30, 32), 0.4, Doubt.BLURRED),)
    person.show(EMPTY)
    person.do("skip")
    person.do("next")
    advice = {finding["name"]: finding["advice"] for finding in person.show(THROWN)["findings"]}
    assert "focus" in advice["throw"] and "Lower the camera" in advice["size"]


def test_a_damaged_profile_is_replaced_and_kept(tmp_path):
    (tmp_path / "profile.json").write_text("{")
    assert "profile.json.damaged-1" in Person(tmp_path).finish(EMPTY)["instruction"]
    assert (tmp_path / "profile.json.damaged-1").read_text() == "{"


NUMBERS = st.floats(-0.1, 1.1) | st.floats() | st.integers() | st.just("x") | st.none()
ACTIONS = st.fixed_dictionaries(
    {"action": st.sampled_from(["next", "skip", "back", "save", "mark", "mark", "height", "junk", None, ["next"]])},
    optional={
        "region": st.sampled_from(["tray", "bowl", "table", 3]),
        "points": st.lists(st.lists(NUMBERS, max_size=3), max_size=4) | st.just(TRAY) | NUMBERS,
        "mm": NUMBERS,
    },
)


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(ACTIONS, max_size=10))
def test_any_action_is_done_or_refused_with_nothing_changed(tmp_path_factory, actions):
    person = Person(tmp_path_factory.mktemp("profile"))
    person.show(EMPTY[::8, ::8].copy())
    for action in [{"action": "skip"}, *actions]:
        before = person.session.state()
        try:
            json.dumps(person.session.act(action), allow_nan=False)
        except ProfileError:
            assert person.session.state() == before
