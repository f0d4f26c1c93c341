"""Text and JSON Lines files as people really save them: any byte-order mark, any line ends, blank lines."""

import io
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from station.errors import StationError, describe

MAX_TEXT_CHARACTERS = 10_000_000
MAX_LINE_CHARACTERS = 1_000_000
STANDARD_INPUT = "-"

_UNDECODED = "\ufffd"
_NOT_UTF_8 = "has letters that are not UTF-8; save the file again as UTF-8"
_PADDING = " \t\r\n\ufeff\u00a0\x1a"  # joined files repeat the mark; some Windows tools end a file with Ctrl-Z


class TextFileError(StationError):
    """A file cannot be read as text."""


class JsonLine(NamedTuple):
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
    if (at := text.find(_UNDECODED)) >= 0:
        number = text.count("\n", 0, at) + 1
        raise TextFileError(f"line {number} of {_name(path)} {_NOT_UTF_8}")
    return text.rstrip("\x1a")


def read_json_lines(path: Path | str, before_waiting: Callable[[], None] = lambda: None) -> Iterator[JsonLine]:
    """Each object of a JSON Lines file (`-` is standard input), as it arrives. A bad line does not stop the rest.

    `before_waiting` is called whenever the lines that have arrived run out.
    """
    with _opened(path, before_waiting) as stream:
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
    if _UNDECODED in line:
        return JsonLine(number, {}, f"line {number} {_NOT_UTF_8}")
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


class _Source(io.RawIOBase):
    """A file's bytes, or standard input's, as they arrive."""

    def __init__(self, path: Path | str, before_waiting: Callable[[], None]) -> None:
        self._path, self._before_waiting = path, before_waiting
        self._file: Any = None
        if str(path) != STANDARD_INPUT:
            with self._naming_faults():
                self._file = Path(path).open("rb")  # noqa: SIM115 (closed with this one)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._before_waiting()
        with self._naming_faults():
            stream: Any = self._file or sys.stdin.buffer
            return int(stream.readinto1(buffer))

    def close(self) -> None:
        if self._file:  # standard input is not ours to close
            self._file.close()
        super().close()

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise TextFileError(f"cannot read {_name(self._path)}: {error.strerror or describe(error)}") from error


@contextmanager
def _opened(path: Path | str, before_waiting: Callable[[], None] = lambda: None) -> Iterator[IO[str]]:
    with io.BufferedReader(_Source(path, before_waiting)) as binary:
        yield io.TextIOWrapper(binary, json.detect_encoding(binary.peek(4)[:4]), errors="replace")


def _require_text(text: str, path: Path | str) -> None:
    if "\0" in text or text.startswith(f"{_UNDECODED}PNG"):
        raise TextFileError(f"{_name(path)} is not a text file; save it as plain UTF-8 text")


def _name(path: Path | str) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)
