"""Text and JSON Lines files as people really save them: UTF-8 or UTF-16, any line ends, blank lines."""

import io
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from station.errors import StationError, describe

MAX_TEXT_CHARACTERS = 10_000_000
MAX_LINE_CHARACTERS = 1_000_000
STANDARD_INPUT = "-"

_INVISIBLE = "\N{ZERO WIDTH NO-BREAK SPACE}\x1a"  # left where files were joined, and where some Windows tools end one
_NOT_UTF_8 = "has letters that are not UTF-8; save the file again as UTF-8"


class TextFileError(StationError):
    """A file cannot be read as text."""


class JsonLine(NamedTuple):
    """One line that is not blank: either `value`, a JSON object, or `error`, which says what is wrong with it."""

    number: int
    value: dict[str, Any]
    error: str | None = None


def read_text(path: Path | str) -> str:
    """A whole file (`-` is standard input), with `\\n` line ends."""
    text = io.StringIO()
    for number, line, problem in _lines(path):
        if problem:
            raise TextFileError(f"line {number} of {_name(path)} {problem}")
        text.write(line)
        if text.tell() > MAX_TEXT_CHARACTERS:
            raise TextFileError(f"{_name(path)} is over {MAX_TEXT_CHARACTERS:,} characters long; is it the right file?")
    return text.getvalue()


def read_json_lines(path: Path | str) -> Iterator[JsonLine]:
    """Each object of a JSON Lines file (`-` is standard input), as it arrives. A bad line does not stop the rest."""
    for number, line, problem in _lines(path):
        if (line := line.strip()) and not line.startswith(("#", "//")):
            yield JsonLine(number, {}, f"line {number} {problem}") if problem else _parsed(number, line)


def lower_keys(record: dict[str, Any]) -> dict[str, Any]:
    """The same object with its own keys trimmed and in lower case, so `"Game"` reads as `"game"`."""
    return {key.strip().lower(): value for key, value in record.items()}


def _lines(path: Path | str) -> Iterator[tuple[int, str, str | None]]:
    """Each line's number, its text, and what is wrong with it. This is the one place where files are decoded."""
    try:
        raw = _Input(sys.stdin.fileno(), closefd=False) if str(path) == STANDARD_INPUT else _Input(path)
        with io.BufferedReader(raw) as binary:
            stream = io.TextIOWrapper(binary, json.detect_encoding(binary.peek(4)), errors="replace")
            for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
                problem = _NOT_UTF_8 if "\N{REPLACEMENT CHARACTER}" in line else None
                if number <= 3 and "\0" in line:
                    raise TextFileError(f"{_name(path)} is not a text file; save it as plain UTF-8 text")
                if len(line) > MAX_LINE_CHARACTERS:
                    problem = f"is over {MAX_LINE_CHARACTERS:,} characters long"
                yield number, line.strip(_INVISIBLE), problem
                while len(line) > MAX_LINE_CHARACTERS and not line.endswith("\n"):
                    line = stream.readline(MAX_LINE_CHARACTERS + 1)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise TextFileError(f"cannot read {_name(path)}: {error.strerror or describe(error)}") from error


class _Input(io.FileIO):
    def readinto(self, buffer: Any) -> int | None:
        sys.stdout.flush()  # a program at the other end of a pipe may need our replies before it writes more
        return super().readinto(buffer)


def _parsed(number: int, line: str) -> JsonLine:
    try:
        value = json.loads(line)
    except json.JSONDecodeError as error:
        problem = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        remedy = 'use straight quotes (")' if "“" in line or "”" in line else "write one whole object on each line"
        return JsonLine(number, {}, f"line {number} is not JSON ({problem}); {remedy}")
    except (ValueError, RecursionError):
        return JsonLine(number, {}, f"line {number} is nested too deeply or holds a number that is too long")
    if not isinstance(value, dict):
        return JsonLine(number, {}, f"line {number} is not a JSON object; write one {{...}} on each line")
    return JsonLine(number, value)


def _name(path: Path | str) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)
