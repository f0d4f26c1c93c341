import json
from pathlib import Path

import cv2
import pytest

from calibration.bowl import save_sphere
from station.cli.main import main
from tests.support.bowls import BOWL, alone, files_in, rolled
from vision.scenes.bowls.demo import taught_as_drawn
from vision.scenes.bowls.paint import PaintedSphere

YELLOW = PaintedSphere("yellow", 1)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        result, (out, err) = main([*words, "--profile", "rig"]), capsys.readouterr()
        assert result == status, err
        return out, err

    return run


def photos(stem, images):
    names = [f"{stem} {number}.jpg" for number in range(len(images))]
    for name, image in zip(names, images, strict=True):
        cv2.imwrite(name, image)
    return names


def test_a_sphere_is_taught_past_bad_photos_then_read_listed_and_forgotten(run):
    Path("notes.jpg").write_text("not a photo")
    bad = ["notes.jpg", "absent.jpg", *photos("empty", [BOWL.draw()])]
    out, err = run("teach", "sphere", "--owner", "Zoë", *bad, *photos("roll", alone(YELLOW, 11)))
    assert [name in line and "Skipped" in line for name, line in zip(bad, err.splitlines(), strict=True)] == [True] * 3
    assert out.startswith("Taught Zoë-1: Force ") and "in 11 rolls" in out
    out, _ = run("read", "--json", "--bowl", *photos("conflict", [rolled([YELLOW, PaintedSphere("blue", 2)], 1)[0]]))
    assert set(json.loads(out)["successes"]) == {"Zoë", "blue"}
    assert run("teach", "sphere", "--list")[0].startswith("Zoë-1: Force ")
    run("teach", "sphere", "--forget", "Zoë-1")
    assert run("teach", "sphere", "--list")[0] == "No sphere has been taught.\n"


def test_it_fails_if_it_learned_nothing(run, tmp_path):
    _, err = run("teach", "sphere", "--owner", "Ada", *photos("empty", [BOWL.draw()]), status=1)
    assert "nothing was learned; no sphere is to be seen" in err.splitlines()[-1] and not files_in(tmp_path / "rig")


def test_a_truncated_sphere_is_warned_of_and_can_be_forgotten_with_the_rest(run, tmp_path):
    for sphere in (YELLOW, PaintedSphere("blue", 2)):
        save_sphere(tmp_path / "rig", taught_as_drawn(sphere))
    (tmp_path / "rig/spheres/sphere-blue-1.npz").write_bytes(b"PK")
    out, err = run("teach", "sphere", "--list")
    assert out.startswith("yellow-1") and err.startswith("Warning: ") and "sphere-blue-1.npz" in err
    run("teach", "sphere", "--forget", "all")
    assert not files_in(tmp_path / "rig")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["a.jpg"], "give --owner"),
        (["--owner", "Ada"], "give --owner"),
        (["--list", "a.jpg"], "take no images"),
        (["--forget", "Ada-1"], "no sphere is called"),
    ],
)
def test_a_mistaken_command_is_one_line(run, words, complaint):
    _, err = run("teach", "sphere", *words, status=1)
    assert complaint in err and err.count("\n") == 1
