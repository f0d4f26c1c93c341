"""Installed away from the checkout, the package holds its models and pages and does its main job."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import cv2
import httpx
import pytest

from tests.support.mosquitto import free_port, wait_until
from vision.scenes.dice.tray import DrawnDie, Tray

CHECKOUT = Path(__file__).parents[1]
PACKAGES = ("station", "vision", "firmware", "calibration")


def run(*words, **options):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def source_copy(folder):
    for name in PACKAGES:
        shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    return folder


def as_wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", "--wheel", source)
    return next((source / "dist").glob("*.whl"))


def as_git_url(source):
    git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for words in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "--message", "test")):
        run(*git, *words)
    return f"git+{source.as_uri()}"


def shipped_files(folder):
    paths = (path for name in PACKAGES for path in (folder / name).rglob("*"))
    return {path.relative_to(folder) for path in paths if path.is_file() and path.suffix != ".pyc"}


def serves(address):
    try:
        return httpx.get(address, trust_env=False).is_success
    except httpx.TransportError:
        return False


@pytest.mark.parametrize("packed", [as_wheel, as_git_url])
def test_an_installed_copy_reads_a_photo_and_serves_its_screen(packed, tmp_path):
    source, site = source_copy(tmp_path / "source"), tmp_path / "site"
    expected = shipped_files(source)
    pip = (sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-compile")
    run(*pip, "--target", site, packed(source))
    shutil.rmtree(source)
    assert shipped_files(site) == expected

    # -S leaves out the hook that points at the checkout; the dependencies are still found, by their folder.
    command = [sys.executable, "-S", str(site / "bin/dicestation")]
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": path, "DICESTATION_BROKER_PORT": "0"}}
    cv2.imwrite(str(tmp_path / "die.png"), Tray(size_px=(640, 360), width_mm=120).draw([DrawnDie("d6", 5)]).image)
    assert [die["value"] for die in json.loads(run(*command, "read", "--json", "die.png", **away))["dice"]] == [5]

    port = free_port()
    with subprocess.Popen([*command, "run", "--demo", "--port", str(port), "--data", "data"], **away) as station:
        try:
            wait_until(lambda: serves(f"http://127.0.0.1:{port}/"), 90)
        finally:
            station.kill()
