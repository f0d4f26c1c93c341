"""What `read` and `replay` share: their options, a reading in words, and the progress bar."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from station.errors import StationError
from vision.dice.values import FACES, kind_named

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
InBowl = Annotated[bool, typer.Option("--bowl", help="Read painted spheres in a bowl, not dice.")]
Kinds = Annotated[str, typer.Option(metavar="d6,d10", show_default=False, help="The kinds of dice to expect.")]
ProfileDir = Annotated[Path | None, typer.Option(metavar="DIR", help="A rig's profile: its tray, bowl and teaching.")]


def parse_kinds(text: str, bowl: bool) -> frozenset[str]:
    kinds = frozenset(map(kind_named, text.replace(",", " ").split()))
    if unknown := sorted(kinds - FACES.keys()):
        raise StationError(f"there is no kind of die {unknown[0][:20]!r}; the kinds are {', '.join(FACES)}")
    if kinds and bowl:
        raise StationError("--kinds names dice, and --bowl reads spheres; drop one of the two")
    return kinds


def show(heading: str, reading: dict[str, Any], as_json: bool) -> None:
    print(json.dumps(reading) if as_json else f"{heading}: {in_words(reading)}", flush=True)


def warn(text: str) -> None:
    print(f"dicestation: {text}", file=sys.stderr)


def in_words(reading: dict[str, Any]) -> str:
    if "spheres" in reading:
        return _bowl_in_words(reading)
    words = [
        f"{die['colour']} {die['kind']} {die.get('face', die['value'])}"
        + ("" if die["sure"] else f"? ({die['doubt']})")
        for die in reading["dice"]
    ]
    if unread := len(reading["unexplained"]):
        words.append(f"{unread} more that cannot be read")
    return ", ".join(words) or "no dice"


def _bowl_in_words(reading: dict[str, Any]) -> str:
    score = ", ".join(f"{owner} {count}" for owner, count in reading["successes"].items())
    verdict = f"{reading['winner']} wins" if reading["winner"] else "a tie"
    words = [f"{verdict}{'' if reading['sure'] else '?'} ({score})"] if reading["spheres"] else []
    return ". ".join([*words, *(problem["message"] for problem in reading["problems"])]) or "no spheres"


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[], None]]:
    """Gives the function that counts one step. The bar shows only on a terminal, and on standard error."""
    if total < 2 or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(title, total=total)
        yield lambda: bar.advance(task)
