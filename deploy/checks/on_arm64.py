"""Reads the same pictures here and on ARM, and compares. The arguments are the command that starts ARM's Python.

It reads every still recording of the tests, one film, and any further pictures that PHOTOS names.
"""

import json
import os
import platform
import shlex
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import station.runtime.assembly
import station.web.server  # noqa: F401 - with these two, every compiled package is loaded
from station.recordings.cases import Recording, cases_in
from station.runtime.readers import Readers
from vision.dice.reader import DiceReader
from vision.images import load_image

RECORDINGS = Path(__file__).parents[2] / "tests" / "recordings"
FILM = "drawn-film-of-a-throw-and-a-scoop"
BOX_PX, CONFIDENCE = 3, 0.05  # by which rounding may move a die


def read_all():
    readings = {}
    for folder in cases_in(RECORDINGS):
        recording = Recording.load(folder)
        if folder.name == FILM or "film" not in recording.notes:
            readings[folder.name] = recording.read_again(Readers(recording.profile_dir))
    reader = DiceReader()
    for photo in shlex.split(os.environ.get("PHOTOS", "")):
        readings[photo] = [reader.read(load_image(Path(photo))).to_json()]
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "opencv-python-headless", "onnxruntime"))
    return {"machine": f"{platform.machine()}, Python {platform.python_version()}, {packages}", "readings": readings}


def verdict(reading):
    """All that a player would be told."""
    dice = sorted((die["kind"], die["value"], die["colour"], die["sure"]) for die in reading.get("dice", ()))
    contacts = sorted(sorted((each["a_colour"], each["b_colour"])) for each in reading.get("contacts", ()))
    return reading["sure"], dice, contacts, reading.get("successes"), reading.get("winner")


def drifts(here, there):
    """Of each die, how far its box and its confidence lie from those of the nearest on the other machine."""
    for die in here.get("dice", ()):
        yield min(
            (
                max(abs(a - b) for a, b in zip(die["box"], other["box"], strict=True)),
                abs(die["confidence"] - other["confidence"]),
            )
            for other in there["dice"]
        )


def compare(arm_python):
    here = read_all()
    there = json.loads(subprocess.check_output([*arm_python, __file__]))
    print(f"{here['machine']}\nagainst {there['machine']}")
    assert there["machine"].startswith("aarch64"), "the other Python is not ARM's"
    differing, moved = [], []
    for name, ours in here["readings"].items():
        theirs = there["readings"][name]
        told_here, told_there = list(map(verdict, ours)), list(map(verdict, theirs))
        if ours and told_here == told_there:
            print(f"same     {name}")
            moved += [drift for pair in zip(ours, theirs, strict=True) for drift in drifts(*pair)]
        else:
            print(f"DIFFERS  {name}\n    here: {told_here}\n    ARM:  {told_there}")
            differing.append(name)
    box_px, confidence = map(max, zip((0, 0), *moved, strict=True))
    print(f"{len(moved)} dice: boxes differ by at most {box_px} px, and confidences by {confidence:.3f}")
    if differing or box_px > BOX_PX or confidence > CONFIDENCE:
        sys.exit("ARM does not read as this machine does")


if __name__ == "__main__":
    if sys.argv[1:]:
        compare(sys.argv[1:])
    else:
        print(json.dumps(read_all()))
