"""The manual's examples run as printed, and its plug-in is installed with pip and played."""

import doctest
import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from station.cli.main import main

ROOT = Path(__file__).parents[3]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def commands(page):
    """Each `$ dicestation` line's words, and what is printed under it."""
    examples = "".join(blocks(page, "console")).split("$ dicestation ")[1:]
    return [(shlex.split(line), printed) for line, printed in (example.split("\n", 1) for example in examples)]


@pytest.mark.parametrize(
    ("words", "printed"),
    [c for p in ("reference/rules.md", "reference/notation.md", "reference/odds.md") for c in commands(p)],
)
def test_a_command_prints_what_the_manual_shows(words, printed, capsys):
    main(words)
    assert "".join(capsys.readouterr()) == printed


def test_the_python_example():
    result = doctest.testfile(str(ROOT / "docs" / "reference/rules.md"), module_relative=False, encoding="utf-8")
    assert result.attempted and not result.failed


def install(folder, modules, entry_points):
    """Pack a wheel by hand, which needs no build tools or network, and have pip install it."""
    info = "plug_in-1.0.dist-info"
    files = modules | {
        f"{info}/METADATA": "Metadata-Version: 2.1\nName: plug-in\nVersion: 1.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
        f"{info}/entry_points.txt": "".join(
            f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in entries.items())
            for group, entries in entry_points.items()
        ),
    }
    with zipfile.ZipFile(wheel := folder / "plug_in-1.0-py3-none-any.whl", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--disable-pip-version-check"]
    subprocess.run([*pip, "--target", folder / "site", wheel], check=True, capture_output=True)

    def dicestation(*words):
        environment = os.environ | {"PYTHONPATH": str(folder / "site")}
        command = [sys.executable, "-m", "station", *words]
        return subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)

    return dicestation


FAULTY = """
from station.games import Game, throw

GAME, CLASH = Game("faulty", "Faulty", ""), Game("fivefold", "Another", "")

@GAME.check("Divide")
def divide():
    return (yield throw(1))[0].value / 0
"""


@pytest.fixture(scope="module")
def dicestation(tmp_path_factory):
    game, odds = blocks("develop/plug-ins.md", "python")
    entry_points = tomllib.loads(blocks("develop/plug-ins.md", "toml")[0])["project"]["entry-points"]
    modules = {
        "cliffhanger.py": game,
        "declared.py": game.replace("cliffhanger", "declared") + odds,
        "faulty.py": FAULTY,
    }
    others = {"declared": "declared:GAME", "faulty": "faulty:GAME", "clash": "faulty:CLASH", "lost": "absent:GAME"}
    entry_points["dicestation.games"] |= others
    return install(tmp_path_factory.mktemp("plug-in"), modules, entry_points)


def test_the_manuals_plug_in_is_listed_and_plays(dicestation):
    ((words, printed),) = commands("develop/plug-ins.md")
    assert dicestation(*words).stdout == printed
    assert "cliffhanger: Cliffhanger, by you\n    leap(dice, luck=3)" in dicestation("games").stdout


def test_a_plug_in_has_odds_whether_or_not_it_declares_them(dicestation):
    played, declared = (
        json.loads(dicestation("odds", game, "leap", "dice=2", "--json").stdout) for game in ("cliffhanger", "declared")
    )
    assert played["chances"][0]["fraction"] == declared["chances"][0]["fraction"] == "5/9"
    assert "first option" in played["policy"]


def test_a_faulty_plug_in_is_named_and_harms_nothing_else(dicestation):
    done = dicestation("resolve", "faulty", "divide", "--dice", "3")
    assert "absent:GAME was skipped" in done.stderr and "already a game fivefold" in done.stderr
    assert "the plug-in game faulty failed in divide: ZeroDivisionError" in done.stderr
    assert "Traceback" not in done.stderr
