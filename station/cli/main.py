"""The `dicestation` command: find the subcommand, load only that one, and turn every fault into one line.

A subcommand is a Typer function, or a `typer.Typer` for a group. To refuse its input, it or anything beneath it
raises a subclass of `ValueError` or `OSError` whose message names the cause and the remedy; that is how `vision`,
`calibration` and `firmware` report errors without importing the station. Any other exception is our own mistake,
and is labelled so.
"""

import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import Any

from station.errors import describe

# Name: (where it lives, its line in the help). Loaded on use, so `resolve` never pays for OpenCV or the web server.
COMMANDS: dict[str, tuple[str, str]] = {
    "play": ("station.cli.play:play", "Start with a phone or this computer as the camera, and open the screen."),
    "run": ("station.cli.run:run", "Watch the tray, apply the rules, and show and publish each roll."),
    "read": ("station.cli.read:read", "Read the dice, or the bowl, in photos."),
    "replay": ("station.cli.replay:replay", "Find and read the throws in a video or a folder of frames."),
    "keep": ("station.cli.keep:keep", "Turn a stored throw into a test case."),
    "resolve": ("station.cli.resolve:resolve", "Apply a game's rules to dice that you type."),
    "odds": ("station.cli.odds:odds", "Show the exact odds of a check."),
    "games": ("station.cli.games:games", "List the games, their checks and their parameters."),
    "calibrate": ("station.cli.calibrate:calibrate", "Learn the tray or the bowl of this rig."),
    "teach": ("station.cli.teach:teach", "Teach the station your own dice or spheres."),
    "backup": ("station.cli.backup:backup", "Save the history, profile and settings as one file."),
    "restore": ("station.cli.backup:restore", "Put a backup in place."),
    "display": ("station.cli.display:display", "Show every station on a broker."),
    "codes": ("station.cli.codes:codes", "Print the links to set a station up and to join it."),
    "doctor": ("station.cli.doctor:doctor", "Check the camera, pins, broker, models, profile and disk."),
}

FAILED, MISUSED, INTERRUPTED = 1, 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line and return its exit status. Set DICESTATION_TRACEBACK=1 to see where an error arose."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as on standard error: a name may not fit the terminal
    try:
        status = _dispatch(words)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # `| head` has seen enough; keep the flush at exit from complaining too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except Exception as error:
        if os.environ.get("DICESTATION_TRACEBACK"):
            raise
        return _report(error, words)
    return status


def _dispatch(words: list[str]) -> int:
    if not words or words[0] in ("--help", "-h", "help"):
        print(_overview())
        return 0
    if words[0] == "--version":
        from importlib.metadata import version

        print(f"dicestation {version('dicestation')}")
        return 0
    if words[0] not in COMMANDS:
        from difflib import get_close_matches

        nearest = get_close_matches(words[0].lower(), COMMANDS, n=1)
        remedy = f"did you mean '{nearest[0]}'?" if nearest else f"the commands are {', '.join(COMMANDS)}"
        return _say(f"there is no command {words[0]!r}; {remedy}", MISUSED)
    if words[:2] == ["resolve", "--batch"] and len(words) == 3 and not words[2].startswith("--"):
        from station.cli.batch import resolve_batch  # other programs call this; loading Typer would double its start

        return 0 if resolve_batch(words[2]) else FAILED
    return _run(words[0], words[1:])


def load_command(name: str) -> tuple[Any, list[str]]:
    """Typer's command, and the words that lead to this one inside it."""
    import typer

    module, _, attribute = COMMANDS[name][0].partition(":")
    target = getattr(importlib.import_module(module), attribute)
    app = typer.Typer(add_completion=False, context_settings={"help_option_names": ["--help", "-h"]})
    if isinstance(target, typer.Typer):
        app.add_typer(target, name=name)
        return typer.main.get_command(app), [name]
    app.command(name)(target)
    return typer.main.get_command(app), []


def _run(name: str, words: list[str]) -> int:
    import typer

    command, leading = load_command(name)
    program = "dicestation" if leading else f"dicestation {name}"
    try:
        status = command.main([*leading, *words], prog_name=program, standalone_mode=False)
    except typer.Abort:
        return INTERRUPTED
    return status if isinstance(status, int) else 0


def _overview() -> str:
    width = max(map(len, COMMANDS))
    lines = [f"  {name:<{width}}  {purpose}" for name, (_, purpose) in COMMANDS.items()]
    return "\n".join(
        [
            "Usage: dicestation COMMAND [OPTIONS]",
            "",
            "Dice Station reads real dice with a camera, applies your game's rules, and shows the result.",
            "",
            *lines,
            "",
            "Try `dicestation play`, or `dicestation run --demo`. `dicestation COMMAND --help` describes a command.",
        ]
    )


def _report(error: Exception, words: list[str]) -> int:
    # Typer's usage errors have moved between modules over its releases, but have always had this method.
    if format_message := getattr(error, "format_message", None):
        complaint = str(format_message()).strip().rstrip(".")
        if type(error).__name__ == "NoArgsIsHelpError":
            print(complaint)
            return MISUSED
        return _say(f"{complaint} (see `dicestation {words[0]} --help`)", MISUSED)
    if isinstance(error, ValueError | OSError):
        return _say(describe(error), FAILED)
    advice = "set DICESTATION_TRACEBACK=1 for details"
    return _say(f"unexpected {type(error).__name__}: {describe(error)} ({advice})", FAILED)


def _say(complaint: str, status: int) -> int:
    print("dicestation:", " ".join(complaint.splitlines()), file=sys.stderr)
    return status
