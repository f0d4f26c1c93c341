"""Text and JSON Lines files as people really save them: any byte-order mark, any line ends, blank lines."""

import codecs
import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from station.errors import StationError, describe

MAX_TEXT_CHARACTERS = 10_000_000
MAX_LINE_CHARACTERS = 1_000_000
STANDARD_INPUT = "-"

_MARKS = (  # UTF-32's little-endian mark begins with UTF-16's, so it goes first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_PADDING = " \t\r\n\ufeff\u00a0\x1a"  # joined files repeat the mark; some Windows tools end a file with Ctrl-Z


class TextFileError(StationError):
    """A file cannot be read as text."""


@dataclass(frozen=True)
class JsonLine:
    """One line that is not blank: either `value`, a JSON object, or `error`, which says what is wrong with it."""

    number: int
    value: dict[str, Any]
    error: str | None = None


def read_text(path: Path | str) -> str:
    """A whole file (`-` is standard input), with `\\n` line ends and no byte-order mark."""
    with _opened(path) as stream:
        text = stream.read(MAX_TEXT_CHARACTERS + 1)
    if len(text) > MAX_TEXT_CHARACTERS:
        raise TextFileError(f"{_name(path)} is over {MAX_TEXT_CHARACTERS:,} characters long; is it the right file?")
    _require_text(text, path)
    return text.rstrip("\x1a")


def read_json_lines(path: Path | str) -> Iterator[JsonLine]:
    """Each object of a JSON Lines file (`-` is standard input), as it arrives. A bad line does not stop the rest."""
    with _opened(path) as stream:
        number = 0
        while line := stream.readline(MAX_LINE_CHARACTERS + 1):
            number += 1
            if number == 1:
                _require_text(line, path)
            if len(line) > MAX_LINE_CHARACTERS:
                while line and not line.endswith("\n"):
                    line = stream.readline(MAX_LINE_CHARACTERS)
                yield JsonLine(number, {}, f"line {number} is over {MAX_LINE_CHARACTERS:,} characters long")
            elif (line := line.strip(_PADDING)) and not line.startswith(("#", "//")):
                yield _parsed(number, line)


def lower_keys(record: dict[str, Any]) -> dict[str, Any]:
    """The same object with its own keys trimmed and in lower case, so `"Game"` reads as `"game"`."""
    return {key.strip().lower(): value for key, value in record.items()}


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


@contextmanager
def _opened(path: Path | str) -> Iterator[IO[str]]:
    try:
        with _binary(path) as binary:
            stream = io.TextIOWrapper(binary, _encoding(binary.peek(4)[:4]), errors="dicestation-windows")
            try:
                yield stream
            finally:
                stream.detach()  # standard input is not ours to close
    except UnicodeError as error:
        raise TextFileError(f"{_name(path)} is damaged or is not text; save it again as UTF-8") from error
    except OSError as error:
        raise TextFileError(f"cannot read {_name(path)}: {error.strerror or describe(error)}") from error


@contextmanager
def _binary(path: Path | str) -> Iterator[Any]:
    if str(path) != STANDARD_INPUT:
        with Path(path).open("rb") as file:
            yield file
    elif hasattr(sys.stdin.buffer, "peek"):
        yield sys.stdin.buffer
    else:
        yield io.BufferedReader(io.BytesIO(sys.stdin.buffer.read()))


def _encoding(start: bytes) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    zeros = [byte == 0 for byte in start]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    return "utf-16-be" if zeros == [True, False, True, False] else "utf-8-sig"


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 are nearly always accents saved in Windows' own Western encoding."""
    if not isinstance(error, UnicodeDecodeError) or error.encoding != "utf-8":
        raise error
    return error.object[error.start : error.end].decode("cp1252", errors="replace"), error.end


def _require_text(text: str, path: Path | str) -> None:
    if "\0" in text or text.startswith("‰PNG"):
        raise TextFileError(f"{_name(path)} is not a text file; save it as plain UTF-8 text")


def _name(path: Path | str) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


codecs.register_error("dicestation-windows", _as_windows_text)
