"""Whole commands, from the start of the process to its end."""

import json
import shutil
import subprocess
import sys

import cv2
import numpy as np

from tests.benchmarks.interfaces.timing import timed
from tests.support.bowls import rolled, spheres_of
from tests.support.processes import ENVIRONMENT
from tests.support.videos import pictures_of, write_video
from vision.scenes.dice.tray import Tray
from vision.scenes.films.film import Film

REPEATS = 3


def command(feature, input_, *words, before=lambda: None):
    line = [sys.executable, "-m", "station", *map(str, words)]
    return timed(
        feature, input_, lambda: subprocess.run(line, env=ENVIRONMENT, capture_output=True, check=True), REPEATS, before
    )


def film_of(path, throws):
    tray, rng = Tray(0, (1280, 720)), np.random.default_rng(3)
    film = Film(tray, seed=3).rest(0.5).throw(*tray.scatter(rng, [("d6", "red")] * 5)).rest(1.5)
    pictures = list(pictures_of(film))
    return write_video(path, pictures * throws)


def times(table):
    folder = table.folder
    cases = table.pick(1, 10_000)
    case = {"game": "fivefold", "check": "action", "params": {"dice": 3, "difficulty": 1}}
    lines = (json.dumps(case | {"answers": [[1 + n % 5, 1 + n // 5 % 5, 2]]}) for n in range(cases))
    (folder / "cases.jsonl").write_text("\n".join(lines))
    yield command("resolve", f"{cases:,} in a batch", "resolve", "--batch", folder / "cases.jsonl")

    notation = table.pick("2d6", "30d6kh10")
    yield command("odds", notation, "odds", "dice", "roll", f"notation={notation}")

    shown, jpeg = table.photo()
    (folder / "dice.jpg").write_bytes(jpeg)
    yield command("read", shown, "read", "--json", folder / "dice.jpg")

    each = table.pick(1, 4)
    cv2.imwrite(str(folder / "bowl.jpg"), rolled(spheres_of("yellow", "blue", each=each))[0])
    yield command("read --bowl", f"{2 * each} spheres", "read", "--json", "--bowl", folder / "bowl.jpg")

    throws = table.pick(1, 10)
    yield command("replay", f"{throws} × 5 dice", "replay", "--json", film_of(folder / "film.mp4", throws))

    history, backup, restored = f"{table.rolls:,} stored", folder / "backup.zip", folder / "restored"
    yield command(
        "backup", history, "backup", backup, "--data", table.station.data, before=lambda: backup.unlink(missing_ok=True)
    )
    yield command(
        "restore",
        history,
        "restore",
        backup,
        "--data",
        restored,
        before=lambda: shutil.rmtree(restored, ignore_errors=True),
    )
