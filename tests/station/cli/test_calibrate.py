import os
import sys
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from calibration.bowl import bowl_hints
from calibration.profile import load_profile
from firmware import picamera
from station.cli.main import main
from tests.support.drawn_rig import Rig
from tests.support.fake_picamera import World
from vision.scenes.bowls.bowl import DrawnBowl
from vision.scenes.bowls.paint import PaintedSphere
from vision.scenes.dice.tray import DrawnDie, Tray

RIG = Rig()
CORNERS = "200,60 950,60 950,590 200,590"


@pytest.fixture(autouse=True)
def calibrate(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, away from the user's settings. Pictures among its arguments become files."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("DICESTATION_")]:
        monkeypatch.delenv(name)
    (tmp_path / "settings.toml").touch()
    monkeypatch.setenv("DICESTATION_CONFIG", "settings.toml")

    def run(region, *arguments, status=0):
        words = [f"photo {n}.png" if isinstance(each, np.ndarray) else each for n, each in enumerate(arguments)]
        for word, each in zip(words, arguments, strict=True):
            if word is not each:
                cv2.imwrite(word, each)
        result, (out, err) = main(["calibrate", region, "--profile", "rig", *words]), capsys.readouterr()
        assert result == status, err
        assert not status or err.count("\n") == 1
        return out + err

    return run


def test_a_plain_empty_photo_is_enough(tmp_path, calibrate):
    assert "scale stays unknown" in calibrate("tray", RIG.view())
    profile = load_profile(tmp_path / "rig")
    assert (profile.frame_size_px, profile.tray_px, list(profile.empty_jpegs)) == (RIG.size_px, (), ["tray"])


def test_every_step_runs_from_photos(tmp_path, calibrate):
    sheet = RIG.view(card=True, blur_mm=0.5)
    said = calibrate("tray", RIG.view(), "--sheet", sheet, "--corners", CORNERS, "--height-mm", "250")
    assert "CHANGE  Focus" in said and said.count("CHANGE") == 1
    hints = load_profile(tmp_path / "rig").hints(RIG.size_px)
    assert hints.lens_height_px == pytest.approx(RIG.focal_px, rel=0.01) and len(hints.tray_px) == 4


def test_the_height_that_was_given_outlasts_later_calibrations(tmp_path, calibrate):
    calibrate("tray", RIG.view(), "--sheet", RIG.view(card=True), "--height-mm", "250")
    calibrate("tray", RIG.view(), "--sheet", RIG.view(card=True))
    assert load_profile(tmp_path / "rig").camera_height_mm == 250
    raised = Rig(height_mm=300)
    calibrate("tray", raised.view(), "--sheet", raised.view(card=True))
    calibrate("tray", Rig(height_mm=300, over_mm=(30, 0)).view())
    assert load_profile(tmp_path / "rig").camera_height_mm == pytest.approx(300, rel=0.01)


def test_the_test_throw_goes_through_the_real_reader(calibrate):
    tray = Tray()
    assert "Test throw: d6 5" in calibrate("tray", tray.floor, "--test-throw", tray.draw([DrawnDie("d6", 5)]).image)


def test_a_card_in_the_only_photo_gives_the_scale_but_is_not_kept_as_the_empty_tray(tmp_path, calibrate):
    calibrate("tray", RIG.view(card=True))
    profile = load_profile(tmp_path / "rig")
    assert profile.px_per_mm == pytest.approx(RIG.focal_px / 250, rel=0.01) and not profile.empty_jpegs


def test_old_corners_stay_until_the_view_moves(tmp_path, calibrate):
    calibrate("tray", RIG.view(), "--corners", CORNERS)
    calibrate("tray", RIG.view())
    assert len(load_profile(tmp_path / "rig").tray_px) == 4
    assert "whole picture now counts" in calibrate("tray", Rig(over_mm=(30, 0)).view())
    assert load_profile(tmp_path / "rig").tray_px == ()


def test_the_bowl_is_added_beside_the_tray_and_one_in_use_is_refused(tmp_path, calibrate):
    bowl = DrawnBowl(size_px=RIG.size_px)
    calibrate("tray", RIG.view(), "--corners", CORNERS)
    tray = load_profile(tmp_path / "rig")
    full = bowl.draw(bowl.roll([PaintedSphere("yellow", seed=1), PaintedSphere("blue", seed=2)], seed=1))
    assert "not empty" in calibrate("bowl", full, status=1)
    assert "another shape" in calibrate("bowl", bowl.draw()[:, 200:900], status=1)
    assert load_profile(tmp_path / "rig") == tray and bowl_hints(tmp_path / "rig").empty is None
    calibrate("bowl", bowl.draw())
    assert bowl_hints(tmp_path / "rig").empty.frame_size == RIG.size_px
    assert load_profile(tmp_path / "rig").hints(RIG.size_px) == tray.hints(RIG.size_px)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["absent.jpg"], "absent.jpg"),
        ([RIG.view(), "--corners", "left,top"], "cannot read the points"),
        ([RIG.view(), "--corners", "0,0 5000,0 5000,5000"], "outside the picture, which is 1152x648"),
        ([RIG.view(), "--corners", "0,0 9,0 9,9"], "too small"),
        ([RIG.view(), "--sheet", RIG.view()], "no marker sheet"),
        ([RIG.view(), "--sheet", RIG.view(card=True)[:600]], "not the size"),
        (["--sheet", RIG.view(card=True)], "leave them out for the camera"),
        (["--source", "film.mp4"], "not a camera"),
        (["--source", "usb:/absent/camera"], "USB camera"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(tmp_path, calibrate, arguments, complaint):
    assert complaint in calibrate("tray", *arguments, status=1)
    assert not (tmp_path / "rig").exists()


def test_a_damaged_profile_is_kept(tmp_path, calibrate):
    (tmp_path / "rig").mkdir()
    (tmp_path / "rig" / "profile.json").write_bytes(b"\0\0")
    assert "profile.json.damaged-1" in calibrate("tray", RIG.view())
    assert (tmp_path / "rig" / "profile.json.damaged-1").read_bytes() == b"\0\0"


def test_the_sheet_is_written_but_over_no_other_file(tmp_path):
    assert [main(["calibrate", "sheet"]) for _ in range(2)] == [0, 1]
    assert (tmp_path / "marker-sheet.pdf").read_bytes().startswith(b"%PDF")


@pytest.fixture
def world(monkeypatch):
    monkeypatch.setitem(picamera.MODES, "imx708", picamera.Mode("small", RIG.size_px, 10, RIG.view_deg))
    return World(picture=Tray(size_px=RIG.size_px).floor).plug_in(monkeypatch)


def test_with_no_photo_the_camera_is_used_and_locked(tmp_path, calibrate, world, monkeypatch):
    tray = Tray(size_px=RIG.size_px)
    throws = [tray.draw([DrawnDie("d6", value, x_mm=20 * value - 60)]).image for value in (5, 2)]
    script = iter([(RIG.view(card=True), ""), (tray.floor, ""), (throws[0], ""), (throws[1], "Again"), (throws[1], "")])

    def answer():
        world.picture, words = next(script)
        return words + "\n"

    monkeypatch.setattr(sys, "stdin", SimpleNamespace(readline=answer))
    said = calibrate("tray", "--corners", CORNERS)
    assert "ok      Focus" in said and "Test throw: d6 5" in said and "Test throw: d6 2" in said
    profile = load_profile(tmp_path / "rig")
    assert profile.camera["lens_dioptres"] == world.right_dioptres and len(profile.tray_px) == 4
    assert profile.camera_height_mm == pytest.approx(250, rel=0.01) and not world.cameras[0].is_open


def test_with_no_terminal_and_no_card_it_still_ends(tmp_path, calibrate, world, monkeypatch):
    world.picture = DrawnBowl(size_px=RIG.size_px).draw()
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(readline=lambda: ""))
    assert "No card is to be seen" in calibrate("bowl")
    assert load_profile(tmp_path / "rig").camera and bowl_hints(tmp_path / "rig").empty
