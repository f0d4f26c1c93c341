"""The history as files: CSV for a spreadsheet, JSON Lines for a program."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from pydantic_core import to_json

ROLLS_A_CHUNK = 200
COLUMNS = (
    *("id", "revision", "status", "time", "evening", "station", "player", "opponent", "game", "check"),
    *("summary", "total", "dice", "typed_dice", "params", "answers", "outcome"),
    *("label", "request", "creature", "secret"),
)
# Where the list separator is a semicolon, a spreadsheet starts a new cell there too.
FORMULA_START = re.compile(r"(^|;)(?=\s*[=+\-@＝＋－＠]|[\t\r\n])")

Json = dict[str, Any]


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a name like =HYPERLINK(...)."""
    plainly_text = ";" not in cell and (cell[:1].isalnum() or cell.startswith(("{", "[")))  # nearly every cell
    return cell if plainly_text else FORMULA_START.sub(r"\1'", cell)


def csv_chunks(rolls: Iterable[Json]) -> Iterator[bytes]:
    texts = chain([_csv([COLUMNS])], (_csv(map(_row, chunk)) for chunk in _chunks(rolls)))
    return codecs.iterencode(texts, "utf-8-sig")  # Excel misreads the accents in plain UTF-8


def json_lines_chunks(rolls: Iterable[Json]) -> Iterator[bytes]:
    for chunk in _chunks(rolls):
        yield b"".join(to_json(roll, ensure_ascii=True) + b"\n" for roll in chunk)


def _row(roll: Json) -> list[Any]:
    cells = {
        **roll,
        "total": (roll["outcome"] or {}).get("total"),
        "dice": " ".join(f"{die['kind']}:{die.get('face') or die['value']}" for die in roll["dice"]),
        "typed_dice": sum(die["source"] == "typed" for die in roll["dice"]),
    }
    return [_cell(cells.get(column)) for column in COLUMNS]


def _cell(value: Any) -> Any:
    if isinstance(value, (dict, list)):
        value = to_json(value).decode()
    return as_text(value) if isinstance(value, str) else value


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _chunks(rolls: Iterable[Json]) -> Iterator[list[Json]]:
    remaining = iter(rolls)
    while chunk := list(islice(remaining, ROLLS_A_CHUNK)):
        yield chunk
