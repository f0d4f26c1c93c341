import json

import cv2
import numpy as np

from station.cli.main import main
from vision.scenes.dice.tray import DrawnDie, Tray


def test_a_slanted_rig_is_learned_from_the_photos_and_nothing_is_saved(tmp_path, capsys):
    """The photos are cut from far out in a wide view, where a d20 shows a side face more squarely than its top."""
    tray, rng, paths = Tray(size_px=(2600, 320), width_mm=400), np.random.default_rng(1), []
    values = rng.integers(1, 21, 16).tolist()
    for number, value in enumerate(values):
        die = DrawnDie("d20", value, rng.uniform(150, 165), rng.uniform(-6, 6), "blue", rng.uniform(0, 360))
        paths.append(str(tmp_path / f"{number}.jpg"))
        cv2.imwrite(paths[-1], tray.draw([die]).image[:, 2140:])
    (tmp_path / "profile").mkdir()

    def sure_and_right(*options):
        assert main(["read", "--json", "--profile", str(tmp_path / "profile"), *options, *paths]) == 0
        readings = map(json.loads, capsys.readouterr().out.splitlines())
        return [r["sure"] and [die["value"] for die in r["dice"]] == [v] for r, v in zip(readings, values, strict=True)]

    assert sum(sure_and_right()[8:]) <= 3
    assert sum(sure_and_right("--same-camera")[8:]) >= 7
    assert list((tmp_path / "profile").iterdir()) == []
