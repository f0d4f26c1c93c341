"""Preparing a card, and its first boot with stand-ins for apt, systemd and the install script."""

import configparser
import importlib.util
import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import yaml

from station.cli.main import main
from tests.support.sites import FROM_ELSEWHERE, serving

CARD = Path(__file__).parents[2] / "deploy" / "card"
FROM_IMAGER = """#cloud-config
hostname: den
user:
  name: ann
  passwd: "$y$j9T$a:b#c"
  sudo: null
keyboard: {layout: "no"}
runcmd:
  - [ systemctl, enable, --now, ssh ]
"""

specification = importlib.util.spec_from_file_location("prepare", CARD / "prepare.py")
prepare = importlib.util.module_from_spec(specification)
specification.loader.exec_module(prepare)


@pytest.fixture
def card(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(prepare, "PROGRAM", ("deploy",))  # the models would take most of the time
    (tmp_path / "bootfs").mkdir()
    (tmp_path / "bootfs/user-data").write_text(FROM_IMAGER)
    return tmp_path / "bootfs"


@pytest.mark.parametrize("saved", [FROM_IMAGER, "\ufeff" + FROM_IMAGER.replace("\n", "\r\n")])
def test_what_imager_wrote_stays_and_preparing_twice_changes_nothing(card, saved):
    (card / "user-data").write_bytes(saved.encode())
    results = []
    for _ in range(2):
        prepare.main([str(card), "--hotspot", "--country", "gb"])
        results.append([(card / name).read_text() for name in ("user-data", "dicestation/codes.html")])
    assert results[0] == results[1] and results[0][0].startswith("#cloud-config\n")
    before, after = yaml.safe_load(FROM_IMAGER), yaml.safe_load(results[0][0])
    assert after == before | {"runcmd": before["runcmd"] + prepare.COMMANDS}
    assert (card / after["runcmd"][1][1].removeprefix("/boot/firmware/")).is_file()
    assert (card / "dicestation/install-options.txt").read_text().split() == ["--hotspot", "--country", "gb"]
    with tarfile.open(card / "dicestation/program.tar.gz") as program:
        assert program.getmember("deploy/install.sh").mode == 0o755


@pytest.mark.parametrize(
    ("text", "words"), [(None, "has no user-data"), ("a: [", "write the card again"), ("runcmd: 3", "write the card")]
)
def test_a_wrong_drive_is_one_line_and_is_left_alone(card, text, words):
    (card / "user-data").write_text(text) if text else (card / "user-data").unlink()
    with pytest.raises(SystemExit, match=words):
        prepare.main([str(card)])
    assert not (card / "dicestation").exists()


def test_the_page_that_stays_on_the_laptop_opens_the_station_that_the_card_installs(card, tmp_path, capsys):
    prepare.main([str(card), "--hotspot"])
    page = (tmp_path / "dicestation-codes-den.html").read_text()
    set_up, join = re.findall(r'href="http://den.local:8080(/[^"]+)"', page)
    shutil.copytree(card / "dicestation/codes", tmp_path / "data")
    with serving(tmp_path) as site:
        for link, is_owner in ((join, None), (set_up, True)):
            site.http.get(link, headers=FROM_ELSEWHERE)
            access = site.http.get("/api/access", headers=FROM_ELSEWHERE).json()
            assert (access["may_change"], access.get("owner")) == (True, is_owner)
        renewed = site.http.post("/api/access/renew").json()["token"]
    (tmp_path / "config.toml").write_text('data = "data"\nhotspot = true')
    assert main(["codes", "--config", str(tmp_path / "config.toml"), "--html"]) == 0
    rewritten = capsys.readouterr().out
    assert set_up in rewritten and renewed in rewritten and join not in rewritten
    assert re.search(r"DiceStation-\w+, with the password \w+", page)[0] in rewritten


@pytest.mark.skipif(sys.platform != "linux", reason="the first boot is a Pi's")
def test_the_first_boot_logs_why_it_failed_and_tries_until_it_is_installed(card, tmp_path):
    prepare.main([str(card), "--id", "den"])
    folder, programs = card / "dicestation", tmp_path / "bin"
    (folder / "install-options.txt").write_bytes(b"--hotspot\r\n--id den\r\n")  # mended in Notepad
    with tarfile.open(folder / "program.tar.gz", "w:gz") as program:
        script, member = b'#!/bin/sh\necho "install.sh $*"; exit "$INSTALL"\n', tarfile.TarInfo("deploy/install.sh")
        member.size, member.mode = len(script), 0o755
        program.addfile(member, io.BytesIO(script))
    programs.mkdir()
    for name, body in (("apt-get", 'exit "$APT"'), ("dpkg", ""), ("sync", ""), ("systemctl", 'echo "systemctl $*"')):
        (programs / name).write_text(f"#!/bin/sh\n{body}\n")
        (programs / name).chmod(0o755)

    def attempt(apt, install):
        environment = {"PATH": f"{programs}:{os.defpath}", "DICESTATION_SOURCE_DIR": str(tmp_path / "src")}
        environment |= {"APT": str(apt), "INSTALL": str(install)}
        status = subprocess.run(["bash", folder / "first-boot.sh"], env=environment).returncode
        return status, (folder / "install-log.txt").read_text()

    status, log = attempt(apt=100, install=0)
    assert status and "cannot reach the internet" in log and "install.sh" not in log
    status, log = attempt(apt=0, install=1)
    assert status and "NOT INSTALLED YET" in log and "disable" not in log and (folder / "codes").is_dir()
    status, log = attempt(apt=0, install=0)
    assert status == 0 and f"install.sh --hotspot --id den --codes-from {folder}/codes\n" in log
    assert "systemctl disable --quiet dicestation-first-boot\nINSTALLED" in log and not (folder / "codes").exists()
    with pytest.raises(SystemExit, match="has its station already"):
        prepare.main([str(card)])

    unit = configparser.ConfigParser()
    unit.read(folder / prepare.UNIT)
    assert (unit["Service"]["Restart"], unit["Unit"]["StartLimitIntervalSec"]) == ("on-failure", "0")
