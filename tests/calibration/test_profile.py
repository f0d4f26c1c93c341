import errno
import json
import os
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from calibration.errors import DamagedFileError, NewerFileError, ProfileError
from calibration.profile import Profile, load_profile, save_profile
from calibration.storage import ArrayFile
from vision.dice.values import DiceHints

PROFILE = Profile(
    frame_size_px=(1280, 720),
    tray_px=((100.0, 100.0), (700.0, 100.0), (700.0, 600.0)),
    bowl_px=((800.0, 200.0), (1200.0, 200.0), (1000.0, 600.0)),
    px_per_mm=4.0,
    nadir_px=(600.0, 380.0),
    camera_height_mm=250.0,
    camera={"exposure_us": 20000.0, "analogue_gain": 1.5},
    empty_jpegs={"tray": b"\xff\xd8"},
)
# As the first release wrote it. Every later one must open this.
VERSION_1 = """{"format": "dicestation-profile", "version": 1, "frame_size_px": [1280, 720],
 "tray_px": [[100, 100], [700, 100], [700, 600]], "bowl_px": [[800, 200], [1200, 200], [1000, 600]],
 "px_per_mm": 4, "nadir_px": [600, 380], "camera_height_mm": 250,
 "camera": {"exposure_us": 20000, "analogue_gain": 1.5}, "empty_jpegs": {"tray": "/9g="}}"""


def test_no_folder_or_an_empty_one_knows_nothing(tmp_path):
    assert [load_profile(folder) for folder in (None, tmp_path, tmp_path / "later")] == [Profile()] * 3
    assert Profile().hints((640, 480)) == DiceHints()
    assert list(tmp_path.iterdir()) == []


def test_what_is_saved_comes_back(tmp_path):
    folder = tmp_path / "new" / "rig é"
    save_profile(folder, PROFILE)
    assert load_profile(folder) == PROFILE
    assert [path.name for path in folder.iterdir()] == ["profile.json"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_opens_however_an_editor_saved_it(tmp_path, encoding):
    (tmp_path / "profile.json").write_text(f"\n{VERSION_1}\n\n", encoding, newline="\r\n")
    assert load_profile(tmp_path) == PROFILE


def test_hints_scale_to_a_picture_of_the_same_shape():
    assert PROFILE.mismatch((640, 360)) is None
    assert PROFILE.hints((640, 360)) == DiceHints(
        nadir_px=(300, 190), tray_px=((50, 50), (350, 50), (350, 300)), die_size_px=32, lens_height_px=500
    )


def test_a_picture_of_another_shape_gets_no_geometry_and_a_warning():
    assert PROFILE.hints((640, 480)) == DiceHints()
    assert "made at 1280x720 but this picture is 640x480" in PROFILE.mismatch((640, 480))


@pytest.mark.parametrize(
    "content",
    [
        "",
        "\0" * 500,
        VERSION_1[:90],
        "[]",
        "[" * 100_000,
        VERSION_1.replace('"px_per_mm": 4', '"px_per_mm": NaN'),
        VERSION_1.replace('"px_per_mm": 4', '"px_per_mm": -4'),
        VERSION_1.replace("[1280, 720]", "null"),
        VERSION_1.replace("dicestation-profile", "something-else"),
    ],
    ids=lambda content: str(len(content)),
)
def test_a_damaged_file_is_reported_and_kept_through_every_save(tmp_path, content):
    path = tmp_path / "profile.json"
    for time in (1, 2):
        path.write_text(content)
        with pytest.raises(DamagedFileError, match=r"^[^\n]*profile\.json is damaged .*calibrate again$"):
            load_profile(tmp_path)
        assert save_profile(tmp_path, PROFILE) == tmp_path / f"profile.json.damaged-{time}"
    assert [kept.read_text() for kept in tmp_path.glob("*.damaged-*")] == [content] * 2
    assert load_profile(tmp_path) == PROFILE


def test_a_newer_file_is_neither_read_nor_replaced(tmp_path):
    newer = '{"format": "dicestation-profile", "version": 2}'
    (tmp_path / "profile.json").write_text(newer)
    for attempt in (lambda: load_profile(tmp_path), lambda: save_profile(tmp_path, PROFILE)):
        with pytest.raises(NewerFileError, match="upgrade"):
            attempt()
    assert [path.read_text() for path in tmp_path.iterdir()] == [newer]


def test_a_full_disk_leaves_the_old_profile_and_no_litter(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    save_profile(tmp_path, PROFILE)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ProfileError, match="No space left"):
        save_profile(tmp_path, replace(PROFILE, px_per_mm=9.0))
    assert load_profile(tmp_path) == PROFILE and len(list(tmp_path.iterdir())) == 1


def test_a_file_named_as_the_folder_is_refused(tmp_path):
    save_profile(tmp_path, PROFILE)
    with pytest.raises(ProfileError, match="is not a folder"):
        load_profile(tmp_path / "profile.json")


JUNK = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner, max_size=2),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(sorted(json.loads(VERSION_1))), JUNK)
def test_any_field_loads_into_usable_hints_or_is_refused(tmp_path, name, junk):
    (tmp_path / "profile.json").write_text(json.dumps(json.loads(VERSION_1) | {name: junk}))
    try:
        hints = load_profile(tmp_path).hints((640, 360))
    except ProfileError as error:
        assert "\n" not in str(error)
    else:
        assert np.isfinite(hints.tray_px).all() and (hints.die_size_px is None or hints.die_size_px >= 0)


def test_arrays_come_back_and_any_cut_is_damage(tmp_path):
    kind, path = ArrayFile("maps", 1, lambda fields: (fields["owner"], fields["map"].tolist())), tmp_path / "maps.npz"
    kind.write(path, {"owner": "Zoë", "map": np.arange(3)})
    assert kind.read(path) == ("Zoë", [0, 1, 2])
    whole = path.read_bytes()
    for length in range(0, len(whole), 17):
        path.write_bytes(whole[:length])
        with pytest.raises(DamagedFileError):
            kind.read(path)
