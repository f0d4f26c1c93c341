"""`dicestation keep`: turn a stored throw into a test case."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from station.errors import StationError
from station.history.database import FILE_NAME, explain
from station.history.revisions import NEWEST
from station.recordings.cases import Reading, Recording, gist
from station.settings import load_settings
from station.tracking.events import Place
from vision.dice.values import FACES
from vision.spheres.values import BowlReading, SeenContact, Sphere, certainly


def keep(
    case: Annotated[Path, typer.Argument(metavar="FOLDER", help="The new case, such as tests/recordings/glare.")],
    roll: Annotated[int | None, typer.Option(metavar="ID", min=1, max=2**62, help="Unset: the latest roll.")] = None,
    throw: Annotated[int, typer.Option(metavar="N", min=1, help="Which of the roll's throws.")] = 1,
    dice: Annotated[str, typer.Option(metavar='"d6:4 d20:17"', help="The true dice, if the roll has others.")] = "",
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="The station's data folder.")] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The station's settings.")] = None,
) -> None:
    """Turn a stored throw into a test case. Its truth is the roll as it stands, with any corrections."""
    folder = load_settings(config, data=data).data
    stored = _stored_roll(folder / FILE_NAME, roll)
    photos = [photo["name"] for photo in stored["photos"]]
    if throw > len(photos):
        raise StationError(f"roll {stored['id']} has {len(photos)} photographed throws; choose with --roll and --throw")
    name = photos[throw - 1]
    if not Recording.is_at(folder / "recordings" / name):
        raise StationError(f"the recording of roll {stored['id']} has been deleted to make room; keep a later roll")
    recording = Recording.load(folder / "recordings" / name)
    if recording.place is Place.BOWL:
        truth = _true_bowl(stored, name, dice)
    else:
        truth = _typed_dice(dice) if dice else _true_dice(stored, name, recording.notes["reading"])
    checked = bool(dice) or stored["revision"] > 1
    recording.keep_as_case(case, [truth], "a person, correcting the station" if checked else "the station")
    print(f"Kept roll {stored['id']} in {case}, with the truth {json.dumps(truth)}")


def _stored_roll(path: Path, roll_id: int | None) -> dict[str, Any]:
    """Only reads, so the station may be running."""
    if not path.is_file():
        raise StationError(f"there is no history in {path.parent}; name the station's folder with --data")
    query = f"{NEWEST} WHERE id = ?1 OR (?1 IS NULL AND status != 'void') ORDER BY id DESC LIMIT 1"
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            row = database.execute(query, (roll_id,)).fetchone()
    except sqlite3.Error as error:
        raise explain(error, path) from error
    if row is None:
        raise StationError(f"{path.parent} has no roll {roll_id or 'yet'}; the history page shows each roll's number")
    return dict(json.loads(row[0]))


def _true_dice(stored: dict[str, Any], photo: str, reading: Reading) -> Reading:
    """Dice of the throw that went to no roll, or to another player's, stand as they were read."""
    in_roll = [die for die in stored["dice"] if die["photo"] == photo]
    boxes = [die["box"] for die in in_roll]
    return gist({"dice": in_roll + [die for die in reading["dice"] if die["box"] not in boxes]})


def _typed_dice(text: str) -> Reading:
    dice = []
    for word in text.lower().replace(",", " ").split():
        found = re.fullmatch(r"(d[0-9%]+):([0-9]{1,3})", word)
        if not found or int(found[2]) not in FACES.get(found[1], ()):
            raise StationError(f'{word[:20]!r} is no face of a die; write each as kind:value, as in "d6:4 d20:17"')
        dice.append({"kind": found[1], "value": int(found[2])})
    return gist({"dice": dice})


def _true_bowl(stored: dict[str, Any], photo: str, dice: str) -> Reading:
    bowl = stored["bowl"]
    if dice or not bowl or bowl["photo"] != photo:
        raise StationError(
            "only a roll's last bowl can be kept, and without --dice; correct its contacts on the screen"
        )
    spheres = tuple(Sphere(each["owner"], tuple(each["centre"]), each["radius"], (0, 0, 0)) for each in bowl["spheres"])
    contacts = tuple(
        SeenContact(each["a"], each["b"], certainly(each["a_colour"]), certainly(each["b_colour"]), (0, 0), 1.0)
        for each in bowl["contacts"]
    )
    return gist(BowlReading(spheres, contacts).to_json())
