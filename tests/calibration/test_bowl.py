"""The empty bowl and the taught spheres, as a profile stores them."""

import io
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration import bowl
from calibration.bowl import BowlError, bowl_hints, calibrate_bowl, forget_sphere, save_sphere
from calibration.errors import DamagedFileError, NewerFileError
from tests.support.bowls import BOWL, files_in, rolled, spheres_of, with_die
from vision.scenes.bowls.bowl import DrawnBowl
from vision.scenes.bowls.demo import taught_as_drawn

SPHERES = spheres_of("yellow", "blue")


def saved(folder, owner="Ada"):
    return save_sphere(folder, replace(taught_as_drawn(SPHERES[0]), owner=owner))


def test_the_rim_is_found_wherever_the_bowl_stands(tmp_path):
    aside = DrawnBowl(1, (1280, 720), centre_px=(900, 360))
    calibrate_bowl(tmp_path, aside.draw())
    outline = np.array(bowl_hints(tmp_path).empty.outline_px)
    assert np.linalg.norm(outline - (900, 360), axis=1) == pytest.approx(aside.rim_radius_mm * aside.scale, rel=0.06)


@pytest.mark.parametrize(
    ("picture", "complaint"),
    [
        (lambda: rolled(SPHERES[:1])[0], "not empty"),
        (lambda: rolled(SPHERES)[0], "not empty"),
        (lambda: with_die(BOWL.draw(), (350, 370)), "not empty"),
        (lambda: BOWL.draw() // 20, "too dark"),
        (lambda: BOWL.draw()[:40, :40], "too small"),
    ],
    ids=["a sphere", "a roll", "a die", "dark", "small"],
)
def test_a_refused_calibration_leaves_the_last_one(tmp_path, picture, complaint):
    calibrate_bowl(tmp_path, BOWL.draw())
    before = files_in(tmp_path)
    with pytest.raises(BowlError, match=complaint):
        calibrate_bowl(tmp_path, picture())
    assert files_in(tmp_path) == before


def test_spheres_are_numbered_by_owner_and_outlive_a_new_calibration(tmp_path):
    assert [saved(tmp_path, owner).name for owner in ("Ada", "Ben", "Ada")] == ["Ada-1", "Ben-1", "Ada-2"]
    forget_sphere(tmp_path, "Ada-1")
    calibrate_bowl(tmp_path, BOWL.draw())
    taught = bowl_hints(tmp_path).taught
    assert [sphere.name for sphere in taught] == ["Ada-2", "Ben-1"]
    assert np.array_equal(taught[0].paint, taught_as_drawn(SPHERES[0]).paint)
    assert taught[0].shares == pytest.approx(SPHERES[0].shares, abs=0.005)
    with pytest.raises(BowlError, match="those taught are: Ada-2, Ben-1"):
        forget_sphere(tmp_path, "Ada-1")


def test_an_owners_name_is_never_a_path(tmp_path):
    owners = ["../Ada", "李", "明", "CON"]
    for owner in owners:
        saved(tmp_path / "rig", owner)
    assert {path.parent for path in files_in(tmp_path)} == {tmp_path / "rig" / "spheres"}
    assert {sphere.owner for sphere in bowl_hints(tmp_path / "rig").taught} == set(owners)


def test_a_full_profile_takes_no_more(tmp_path, monkeypatch):
    monkeypatch.setattr(bowl, "MAX_TAUGHT", 1)
    saved(tmp_path)
    with pytest.raises(BowlError, match="forget one first"):
        saved(tmp_path)


@pytest.mark.parametrize("name", ["bowl.npz", "spheres/sphere-ada-1.npz"])
def test_a_newer_file_is_named_and_left_alone(tmp_path, name):
    calibrate_bowl(tmp_path, BOWL.draw())
    saved(tmp_path)
    path, newer = tmp_path / name, io.BytesIO()
    with np.load(path) as archive:
        arrays = dict(archive)
    fields = json.loads(arrays.pop("_json").tobytes())
    assert fields["version"] == 1
    np.savez(newer, _json=np.frombuffer(json.dumps(fields | {"version": 2}).encode(), np.uint8), **arrays)
    path.write_bytes(newer.getvalue())
    with pytest.raises(NewerFileError, match=path.name):
        bowl_hints(tmp_path)
    assert path.read_bytes() == newer.getvalue()


def test_a_damaged_bowl_is_named_and_left_alone(tmp_path):
    calibrate_bowl(tmp_path, BOWL.draw())
    path = tmp_path / "bowl.npz"
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(DamagedFileError, match=path.name):
        bowl_hints(tmp_path)
    assert path.stat().st_size == 300


def test_a_truncated_sphere_loses_only_itself(tmp_path):
    for owner in ("Ada", "Ben"):
        saved(tmp_path, owner)
    path, warnings = tmp_path / "spheres/sphere-ada-1.npz", []
    path.write_bytes(path.read_bytes()[:300])
    assert [sphere.name for sphere in bowl_hints(tmp_path, warnings.append).taught] == ["Ben-1"]
    assert len(warnings) == 1 and path.name in warnings[0]
    assert saved(tmp_path, "Ada").name == "Ada-1" and path.stat().st_size == 300
    forget_sphere(tmp_path, "all")
    assert not files_in(tmp_path)


def test_a_patterned_bowl_is_not_taken_for_a_full_one(tmp_path):
    picture = cv2.rectangle(BOWL.draw(), (325, 325), (395, 395), (150, 70, 30), -1)
    assert calibrate_bowl(tmp_path, cv2.circle(picture, (360, 360), 22, (40, 200, 230), -1)).outline_px
