"""Writes the parts of the reference that the code knows: `python -m station.cli.manual docs/reference`."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from station.cli.main import COMMANDS, load_command
from station.settings import Settings

GENERATED = "<!-- Written by `python -m station.cli.manual docs/reference`. Change the code, not this. -->"
SETTINGS_TABLE = re.compile(r"(<!--.*-->\n\n)?\| Setting \| Default .*\n(\|.*\n)+")


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _command(name: str, command: Any) -> Iterator[str]:
    if group := getattr(command, "commands", None):
        for word, member in group.items():
            yield from _command(f"{name} {word}", member)
        return
    yield from ("", f"## {name}", "", " ".join(command.help.split("\n\n")[0].split()), "")
    yield from (_row("Argument or option", "Meaning"), "|---|---|")
    for parameter in command.params:
        flag = parameter.opts[0] if parameter.param_type_name == "option" else None
        value = "" if getattr(parameter, "is_flag", False) else parameter.metavar or parameter.name.upper()
        yield _row(f"`{' '.join(filter(None, [flag, value]))}`", parameter.help or "")


def command_line() -> str:
    lines = ["# The command line", "", GENERATED, ""]
    lines += ["Each of these follows `dicestation`. Bad input gives one line on standard error, and a non-zero exit."]
    for name in COMMANDS:
        command, words = load_command(name)
        lines += _command(name, command.commands[name] if words else command)
    return "\n".join(lines) + "\n"


def settings_table() -> str:
    lines = [GENERATED, "", _row("Setting", "Default", "Meaning"), "|---|---|---|"]
    for name, field in Settings.model_fields.items():
        unset = field.default_factory or field.default in (None, ())
        lines.append(_row(f"`{name}`", "" if unset else f"`{json.dumps(field.default)}`", field.description or ""))
    return "\n".join(lines) + "\n"


def pages(folder: Path) -> dict[Path, str]:
    settings = folder / "settings.md"
    return {
        folder / "command-line.md": command_line(),
        settings: SETTINGS_TABLE.sub(lambda _: settings_table(), settings.read_text(encoding="utf-8")),
    }


if __name__ == "__main__":
    for path, text in pages(Path(sys.argv[1])).items():
        path.write_text(text, encoding="utf-8")
