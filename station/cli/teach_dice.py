"""`dicestation teach dice`: learn a user's own dice from labelled photos, and list or forget what was learned."""

import sys
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import track

from calibration.profile import load_profile
from calibration.taught_dice import TaughtDice
from station.errors import StationError
from station.settings import load_settings
from station.textfiles import JsonLine, lower_keys, read_json_lines
from vision.dice.examples import LabelError, cut_examples
from vision.dice.reader import DiceReader, size_of
from vision.dice.values import FACES, Label, kind_named
from vision.images import ImageError, load_image
from vision.pieces import face_named

MOST_LABELS = 100  # in one photo
_FATE_WORDS = {"-": "-1", "minus": "-1", "blank": "0", "+": "1", "+1": "1", "plus": "1"}
_EXAMPLE = '{"image": "a.jpg", "dice": [{"kind": "d20", "value": 17}]}'


def dice(
    labels: Annotated[Path | None, typer.Argument(metavar="LABELS.jsonl", help=f"Lines such as {_EXAMPLE}")] = None,
    profile: Annotated[Path | None, typer.Option(metavar="DIR", help="Unset: the station's own.")] = None,
    show: Annotated[bool, typer.Option("--list", help="List the lessons.")] = False,
    forget: Annotated[list[str] | None, typer.Option(metavar="ID", help="Forget a lesson, or `all`.")] = None,
) -> None:
    """Learn your own dice from photos: two a face is enough."""
    if bool(labels) == bool(show or forget):
        raise StationError("give a labels file to teach from, or else --list or --forget ID")
    folder = profile or load_settings(None).profile_folder
    taught = TaughtDice(folder)
    if labels:
        _teach(taught, folder, labels)
    if forget and "all" in forget:
        print(f"Lessons forgotten: {taught.forget_all()}.")
    elif forget:
        for lesson_id in dict.fromkeys(forget):
            taught.forget(lesson_id)
        print(f"Lessons forgotten: {len(set(forget))}.")
    for warning in taught.warnings:
        print(warning, file=sys.stderr)
    if show:
        rows = (
            f"{one.id}  {one.face.kind:<3} {one.face.value:>2}  {one.time:.10}  from a {one.source}"
            + (f"  {one.face.name}" if one.face.name else "")
            for one in taught.lessons()
        )
        print("\n".join(rows) or "No die has been taught.")


def _teach(taught: TaughtDice, folder: Path, labels_file: Path) -> None:
    lines, rig, reader = list(read_json_lines(labels_file)), load_profile(folder), DiceReader()
    faces, photos, quiet = [], 0, not sys.stderr.isatty()
    for line in track(lines, "Learning", console=Console(stderr=True), transient=True, disable=quiet):
        try:
            path, labels = _entry(line, labels_file.parent)
            if not labels:
                continue
            image = load_image(path)
            examples = cut_examples(reader, image, labels, rig.hints(size_of(image)))
        except (LabelError, ImageError) as error:
            print(f"Skipped line {line.number}: {error}", file=sys.stderr)
            continue
        if len(examples) < len(labels):
            print(
                f"Line {line.number}: matched only {len(examples)} of {len(labels)} dice; add boxes.", file=sys.stderr
            )
        faces += [taught.add(reader, example, "photo").face for example in examples]
        photos += 1
    if not faces:
        raise StationError(f"nothing was learned from {labels_file}; it needs lines such as {_EXAMPLE}")
    different = {(face.kind, face.value, face.name) for face in faces}
    print(f"Lessons learned: {len(faces)}, of {len(different)} faces, from {photos} photos.")


def _entry(line: JsonLine, folder: Path) -> tuple[Path, list[Label]]:
    if line.error:
        raise LabelError(line.error.removeprefix(f"line {line.number} ").replace("is ", "it is ", 1))
    fields = lower_keys(line.value)
    name, dice = fields.get("image"), fields.get("dice")
    if not isinstance(name, str) or not isinstance(dice, list) or not all(isinstance(die, dict) for die in dice):
        raise LabelError(f"it must name an image and its dice, as in {_EXAMPLE}")
    if len(dice) > MOST_LABELS:
        raise LabelError(f"it names {len(dice)} dice, and the limit is {MOST_LABELS} a photo")
    path = folder / name.strip()
    if "\\" in name and not path.exists():  # written on Windows
        path = folder / PureWindowsPath(name.strip()).as_posix()
    return path, [_label(lower_keys(die)) for die in dice]


def _label(fields: dict[str, Any]) -> Label:
    kind, box = kind_named(str(fields.get("kind", ""))), fields.get("box")
    if kind not in FACES:
        raise LabelError(f"there is no kind of die {kind[:20]!r}; the kinds are {', '.join(FACES)}")
    try:
        name = None if fields.get("face") is None else face_named(str(fields["face"]))
    except ValueError as error:
        raise LabelError(str(error)) from None
    written = str(0 if name and fields.get("value") is None else fields.get("value")).strip().removesuffix(".0")
    written = _FATE_WORDS.get(written.lower(), written) if kind == "dF" else written
    value = int(written) if written.removeprefix("-").isdecimal() and len(written) < 4 else None
    value = 10 if (kind, value, name) == ("d10", 0, None) else value
    if value is None or not (value in FACES[kind] or (name and value == 0)):
        raise LabelError(f"a {kind} cannot show {written[:20]}; give the value on its top face, or a name as `face`")
    if box is None:
        return Label(kind, value, name=name)
    if not (isinstance(box, list) and len(box) == 4 and all(isinstance(n, int | float) and abs(n) < 1e5 for n in box)):
        raise LabelError("a box must be four numbers: [left, top, width, height] in pixels")
    left, top, width, height = map(round, box)
    return Label(kind, value, (left, top, width, height), name)
