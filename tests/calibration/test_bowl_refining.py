from dataclasses import replace

import numpy as np

from calibration.bowl import bowl_hints, forget_sphere, rename_owner, replace_sphere, save_sphere
from calibration.bowl_refining import MapRefiner
from tests.support.bowls import calibrated, rolled, with_a_gap
from vision.scenes.bowls.demo import taught_as_drawn
from vision.scenes.bowls.paint import PaintedSphere
from vision.spheres.maps.globe import Globe
from vision.spheres.reader import BowlReader

YELLOW, BLUE = PaintedSphere("yellow", 1, patches=6), PaintedSphere("blue", 2, patches=6)


def test_sure_rolls_fill_a_gap_in_a_map(tmp_path):
    for sphere in (with_a_gap(taught_as_drawn(YELLOW)), taught_as_drawn(BLUE)):
        save_sphere(tmp_path, sphere)
    reader, refiner = BowlReader(), MapRefiner()
    for seed in range(8):
        image, hints = rolled([YELLOW, BLUE], seed)[0], replace(calibrated(), taught=bowl_hints(tmp_path).taught)
        for old, new in refiner.learn(image, reader.read(image, hints), hints):
            replace_sphere(tmp_path, old, new)
    for sphere, drawn in zip(bowl_hints(tmp_path).taught, (BLUE, YELLOW), strict=True):
        assert Globe.unpacked(sphere.paint).coverage > 0.97
        assert np.mean(sphere.paint[..., :3].argmax(2) == taught_as_drawn(drawn).paint[..., :3].argmax(2)) > 0.97


def test_a_roll_in_doubt_changes_no_map():
    image, hints = rolled([YELLOW, BLUE])[0], replace(calibrated(), taught=(with_a_gap(taught_as_drawn(YELLOW)),))
    reading = BowlReader().read(image, replace(hints, count=3))
    assert "yellow-1" in {sphere.taught for sphere in reading.spheres}
    assert MapRefiner().learn(image, reading, hints) == []


def test_a_forgotten_sphere_is_not_written_back(tmp_path):
    sphere = save_sphere(tmp_path, taught_as_drawn(YELLOW))
    forget_sphere(tmp_path, sphere.name)
    replace_sphere(tmp_path, sphere, with_a_gap(sphere))
    assert bowl_hints(tmp_path).taught == ()


def test_spheres_follow_a_rename_and_keep_their_numbers_where_they_can(tmp_path):
    for owner in ("Ada", "Ada", "Ada", "Bea", "Cy"):
        save_sphere(tmp_path, replace(taught_as_drawn(YELLOW), owner=owner))
    forget_sphere(tmp_path, "Ada-2")
    rename_owner(tmp_path, "ada", "Bea")
    names = {(sphere.owner, sphere.name) for sphere in bowl_hints(tmp_path).taught}
    assert names == {("Bea", "Bea-1"), ("Bea", "Bea-2"), ("Bea", "Bea-3"), ("Cy", "Cy-1")}
