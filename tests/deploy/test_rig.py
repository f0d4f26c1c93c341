"""The rig as OpenSCAD builds it, measured against the camera as the station drives it."""

import math
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from firmware.picamera import MODES

pytestmark = pytest.mark.skipif(not shutil.which("openscad"), reason="OpenSCAD is not installed")

ROOT = Path(__file__).parents[2]


def openscad(output, **parameters):
    defined = [f"-D{name}={value!r}".replace("'", '"') for name, value in {"$fn": 16, **parameters}.items()]
    command = ["openscad", "-o", output, *defined, ROOT / "deploy/rig/rig.scad"]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


@pytest.fixture
def corners(tmp_path):
    def of(part, **parameters):
        done = openscad(tmp_path / "part.stl", part=part, **parameters)
        assert done.returncode == 0 and "WARNING" not in done.stderr, done.stderr
        return np.array(re.findall(r"vertex (\S+) (\S+) (\S+)", (tmp_path / "part.stl").read_text()), float)

    return of


def on_picture(points_mm, lens_mm, mode):
    """From the middle, in halves of the picture's width and height: what is within 1 is seen."""
    width, height = mode.size_px
    spread = math.tan(math.radians(mode.field_of_view_deg / 2)) * np.array([1, height / width])
    return np.abs(points_mm[:, :2] - lens_mm[:2]) / (lens_mm[2] - points_mm[:, 2:]) / spread


@pytest.mark.parametrize(
    ("sensor", "parameters", "width_mm"),
    [
        ("imx708", {"layout": "tray"}, 200),
        ("imx708", {"layout": "tray-and-bowl"}, 310),
        ("imx219", {"view_angle": 62, "picture": [1640, 1232], "tray_inside": [250, 190], "lens_height": 260}, 250),
    ],
)
def test_the_camera_sees_all_of_the_tray_and_the_bowl_and_none_of_the_post(corners, sensor, parameters, width_mm):
    camera, play, stand = (corners(part, **parameters) for part in ("camera", "play-area", "stand"))
    glass = camera[camera[:, 2] == camera[:, 2].min()]
    lens = (glass.min(axis=0) + glass.max(axis=0)) / 2
    assert np.ptp(play[:, 0]) == pytest.approx(width_mm, abs=2)
    assert 0.8 < on_picture(play, lens, MODES[sensor]).max() < 0.97  # with room to spare, and few pixels wasted
    post = stand[(stand[:, 1] > 0) & (stand[:, 2] > lens[2])] * (1, 1, 0)  # where it passes the tray's floor
    assert on_picture(post, lens, MODES[sensor])[:, 1].min() > 1


def test_a_height_that_would_not_show_it_all_is_refused_with_one_that_would(tmp_path):
    least = int(re.search(r"at least (\d+)", openscad(tmp_path / "low.stl", part="stand", lens_height=200).stderr)[1])
    for height, status in ((least - 1, 1), (least, 0)):
        assert openscad(tmp_path / "part.stl", part="stand", lens_height=height).returncode == status


def test_the_brackets_holes_are_the_cameras(corners):
    bracket = corners("bracket")
    tops = np.unique(bracket[bracket[:, 2] == bracket[:, 2].max()], axis=0)
    posts = [tops[(side * tops[:, 0] > 0) & (end * (tops[:, 1] - 6) > 0)] for side in (-1, 1) for end in (-1, 1)]
    centres = [tuple(post.mean(axis=0)[:2].round(2)) for post in posts]
    assert centres == [(-10.5, -0.1), (-10.5, 12.4), (10.5, -0.1), (10.5, 12.4)]  # from the lens


@pytest.mark.parametrize("layout", ["tray", "tray-and-bowl"])
def test_the_guide_gives_the_models_cut_list(tmp_path, layout):
    openscad(tmp_path / "list.echo", layout=layout)
    listed = re.findall(r'ECHO: "(.+): (.+) mm"', (tmp_path / "list.echo").read_text(encoding="utf-8"))
    guide = (ROOT / "docs/guide/build-guide.md").read_text(encoding="utf-8")
    column = 2 if layout == "tray" else 3
    rows = {cells[1].strip(): cells for line in guide.splitlines() if len(cells := line.split("|")) > 4}
    assert len(listed) == 4 and [(name, rows[name][column].strip()) for name, _ in listed] == listed
