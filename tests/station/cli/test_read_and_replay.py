"""`read` and `replay`, with the real readers, on the drawn recordings' files."""

import io
import json
import shutil
import sys
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pytest

from calibration.profile import Profile, save_profile
from station.cli.main import main
from station.recordings.cases import gist
from tests.support.videos import write_frames
from vision.images import load_image

RECORDINGS = Path(__file__).parents[2] / "recordings"
PHOTO = RECORDINGS / "drawn-three-colours-on-wood" / "after.jpg"
SCOOP = RECORDINGS / "drawn-film-of-a-throw-and-a-scoop"
BOWL, ROCKING = RECORDINGS / "drawn-bowl-of-four", RECORDINGS / "drawn-film-of-a-bowl-that-rocks"


@pytest.fixture
def command(capfd):
    def command(*words, status=0):
        got = main([str(word) for word in words])
        out, command.error = capfd.readouterr()
        assert got == status, command.error
        return [json.loads(line) if "--json" in words else line for line in out.splitlines()]

    return command


def truth(case):
    return json.loads((case / "recording.json").read_text())["truth"]


def test_a_reading_has_the_contract_s_fields(command):
    (reading,) = command("read", "--json", PHOTO)
    assert reading["image"] == str(PHOTO) and reading["sure"] is True and reading["ms"] > 0
    seen = [(die["kind"], die["value"], die["colour"], die["sure"]) for die in reading["dice"]]
    assert seen == [("d6", 5, "red", True), ("d6", 2, "black", True), ("d6", 4, "blue", True)]
    left, top, width, height = reading["dice"][1]["box"]
    assert left < 400 < left + width and top < 140 < top + height and 0.5 < reading["dice"][1]["confidence"] <= 1
    assert command.error == ""


def test_a_bad_file_gets_its_own_line_and_the_other_formats_read_alike(command, tmp_path):
    upright, exif = PIL.Image.open(PHOTO), PIL.Image.Exif()
    exif[0x0112] = 6
    upright.rotate(90, expand=True).save(tmp_path / "turned photo.jpg", exif=exif, quality=92)
    upright.convert("RGBA").save(tmp_path / "dés.png")
    upright.save(tmp_path / "a.webp")
    (tmp_path / "cut.jpg").write_bytes(PHOTO.read_bytes()[:9000])
    names = [tmp_path / name for name in ("turned photo.jpg", "cut.jpg", "dés.png", "gone.jpg", "a.webp")]
    lines = command("read", "--json", *names, status=1)
    assert [line["image"] for line in lines] == list(map(str, names))
    assert [gist(line) for line in lines[::2]] == truth(PHOTO.parent) * 3
    assert "truncated" in lines[1]["error"] and "does not exist" in lines[3]["error"]
    assert command.error.count("\n") == 2


def test_a_die_of_another_kind_is_not_forced_to_fit(command):
    (reading,) = command("read", "--json", "--kinds", "D20, d100", PHOTO)
    assert [(die["kind"], die["doubt"]) for die in reading["dice"]] == [("d6", "another kind")] * 3


def test_a_profile_s_tray_leaves_out_dice_beside_it_unless_the_picture_has_another_shape(command, tmp_path):
    save_profile(tmp_path, Profile((800, 450), ((310, 0), (800, 0), (800, 450), (310, 450))))
    assert command("read", "--profile", tmp_path, PHOTO) == [f"{PHOTO}: black d6 2, blue d6 4"]
    cv2.imwrite(str(tmp_path / "cropped.png"), load_image(PHOTO)[:, :700])
    (reading,) = command("read", "--json", "--profile", tmp_path, tmp_path / "cropped.png")
    assert len(reading["dice"]) == 3 and "another shape" in command.error


def test_marked_pictures_never_replace_a_photo(command, tmp_path):
    photo = Path(shutil.copy(PHOTO, tmp_path))
    command("read", "--annotate", tmp_path, photo)
    assert photo.read_bytes() == PHOTO.read_bytes()
    changed = cv2.absdiff(load_image(tmp_path / "after-2.jpg"), load_image(photo)).max(axis=2) > 50
    assert changed[80:200, 340:460].sum() > 200 and not changed[360:].any()


def test_the_bowl_is_read_and_marked(command, tmp_path):
    words = "read", "--bowl", "--profile", BOWL / "profile", BOWL / "after.jpg"
    (reading,) = command(*words, "--json", "--annotate", tmp_path / "new folder")
    assert [gist(reading)] == truth(BOWL) and len(reading["spheres"]) == 4
    assert cv2.absdiff(load_image(tmp_path / "new folder" / "after.jpg"), load_image(BOWL / "after.jpg")).max() > 100
    (line,) = command(*words)
    assert f"yellow {truth(BOWL)[0]['successes']['yellow']}" in line


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_many_images_show_progress_on_a_terminal_and_not_among_the_results(command, monkeypatch, tmp_path):
    cv2.imwrite(str(tmp_path / "blank.png"), np.full((40, 40, 3), 90, np.uint8))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    assert [line["dice"] for line in command("read", "--json", *[tmp_path / "blank.png"] * 3)] == [[]] * 3
    assert "Reading" in terminal.getvalue() and "3/3" in terminal.getvalue()


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["read", "--kinds", "d7", PHOTO], "no kind of die 'd7'"),
        (["read", "--kinds", "d6", "--bowl", PHOTO], "drop one of the two"),
        (["read", "--profile", "nowhere", PHOTO], "no profile folder nowhere"),
        (["read", "--annotate", PHOTO, PHOTO], "cannot make the folder"),
        (["read", "nowhere.jpg"], "nowhere.jpg does not exist"),
        (["replay", "nowhere.mp4"], "nowhere.mp4 does not exist"),
        (["replay", PHOTO], "use `dicestation read`"),
    ],
)
def test_bad_input_is_one_line(command, words, complaint):
    assert command(*words, status=1) == []
    assert complaint in command.error and command.error.count("\n") == 1


def test_a_video_and_a_folder_of_its_frames_give_the_same_throw(command, tmp_path):
    video = cv2.VideoCapture(str(SCOOP / "film.mp4"))
    folder = write_frames(tmp_path / "frames", [video.read()[1] for _ in range(30)])
    (filmed,), (framed,) = (command("replay", "--json", source) for source in (SCOOP / "film.mp4", folder))
    assert [gist(filmed)] == [gist(framed)] == truth(SCOOP)
    assert 16 + 9 <= filmed["frame"] == framed["frame"] <= 16 + 12  # the dice stop in frame 16


def test_a_folder_of_photographs_gives_a_throw_each(command, tmp_path):
    cases = [PHOTO.parent, RECORDINGS / "drawn-touching-pips"]
    folder = write_frames(tmp_path / "photos", [load_image(case / "after.jpg") for case in cases])
    assert [[gist(line)] for line in command("replay", "--json", folder)] == list(map(truth, cases))


def test_dice_that_were_never_thrown_are_reported_only_when_asked_for(command, tmp_path):
    folder = write_frames(tmp_path / "still", [load_image(PHOTO)] * 8)
    assert command("replay", folder) == [] and "nothing was thrown" in command.error
    assert [gist(line) for line in command("replay", "--json", "--lying", folder)] == truth(PHOTO.parent)


def test_a_film_of_the_bowl(command):
    lines = command("replay", "--json", "--bowl", "--profile", ROCKING / "profile", ROCKING / "film.mp4")
    assert list(map(gist, lines)) == truth(ROCKING)


def test_a_recording_is_read_again(command):
    assert command("replay", RECORDINGS / "drawn-beside-dice-left-lying") == ["frame 0: white d6 5"]


@pytest.mark.parametrize(
    ("notes", "complaint"),
    [
        ("{", "is damaged"),
        ('{"format": "dicestation-recording", "version": 1}', "'place' is missing"),
        ('{"format": "dicestation-recording", "version": 2}', "upgrade Dice Station"),
        ('{"format": "dicestation-recording", "version": 1, "place": "tray"}', "after.jpg does not exist"),
    ],
)
def test_a_damaged_or_newer_recording_says_so(command, tmp_path, notes, complaint):
    (tmp_path / "recording.json").write_text(notes)
    assert command("replay", tmp_path, status=1) == []
    assert complaint in command.error


def test_replaying_a_missing_file_is_no_surprise(tmp_path, capsys):
    assert main(["replay", str(tmp_path / "gone.mp4")]) == 1
    assert capsys.readouterr().err.startswith(f"dicestation: {tmp_path / 'gone.mp4'} does not exist")
