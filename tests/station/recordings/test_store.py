"""The folder in which the station keeps each throw's recording."""

import numpy as np
import pytest

from calibration.profile import Profile, load_profile, save_profile
from station.recordings.cases import Recording
from station.recordings.store import Recordings
from station.tracking.events import TrayThrow
from vision.dice.values import DiceHints, Die
from vision.images import decode_image

IMAGE = np.random.default_rng(0).integers(0, 255, (90, 160, 3), np.uint8)
HINTS = DiceHints(
    frozenset({"d6"}), 2, (80.0, 45.0), 300.0, ((0.0, 0.0), (9.0, 0.0), (0.0, 9.0)), 20.0, ((1, 2, 3, 4),)
)
DIE = Die("d6", 4, "red", (10, 10, 20, 20), 0.99)
THROW = TrayThrow(
    7, 0.2, IMAGE, dice=(DIE,), lying=(Die("d6", 1, "red", (50, 10, 20, 20), 0.99),), hints=HINTS, before=IMAGE
)


def bytes_in(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_a_recording_holds_all_that_the_reader_was_given(tmp_path):
    recordings = Recordings(tmp_path)
    name = recordings.save(THROW)
    recording = Recording.load(tmp_path / name)
    assert (recording.hints, recording.old_boxes) == (HINTS, ((50, 10, 20, 20),))
    assert decode_image(recordings.photo(name)).shape == IMAGE.shape
    assert (tmp_path / name / "before.jpg").is_file()


def test_the_oldest_go_at_the_cap_and_no_name_is_used_again_after_a_restart(tmp_path):
    names = [Recordings(tmp_path, cap_bytes=100_000).save(THROW) for _ in range(8)]
    recordings = Recordings(tmp_path)
    assert 60_000 < bytes_in(tmp_path) <= 100_000
    assert recordings.photo(names[0]) is None and recordings.photo(names[-1])
    assert recordings.make_room(10**9) and not recordings.make_room() and bytes_in(tmp_path) == 0
    assert [*names, Recordings(tmp_path).save(THROW)] == [f"{number:06}" for number in range(1, 10)]


def test_each_recording_keeps_the_profile_of_its_time_and_shares_the_copy(tmp_path):
    recordings, names = Recordings(tmp_path / "kept", profile_dir=tmp_path / "profile"), []
    for height_mm in (250, 300):
        save_profile(tmp_path / "profile", Profile(camera_height_mm=height_mm))
        names += [recordings.save(THROW), recordings.save(THROW)]
    profiles = [load_profile(Recording.load(tmp_path / "kept" / name).profile_dir) for name in names]
    assert [profile.camera_height_mm for profile in profiles] == [250, 250, 300, 300]
    assert len(list((tmp_path / "kept" / "profiles").iterdir())) == 2


@pytest.mark.parametrize("name", ["", "000002", "../kept/000001", "profiles"])
def test_only_a_recording_s_own_name_gives_a_photo(tmp_path, name):
    recordings = Recordings(tmp_path / "kept")
    recordings.save(THROW)
    assert recordings.photo(name) is None
