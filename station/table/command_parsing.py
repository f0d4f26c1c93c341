"""Reads a command as it was sent, or says what is wrong with it."""

import json
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError, to_json

from station.table.commands import COMMAND, TYPES, BaseCommand, RigCommand, TableCommand
from station.table.refusal import TOO_LARGE, Refusal

MAX_COMMAND_BYTES = 65_536
MAX_DEPTH = 12

Sent = bytes | str | dict[str, Any] | BaseCommand  # a command in any of the forms in which it may arrive


def parse_command(sent: Sent) -> TableCommand | RigCommand:
    if isinstance(sent, TableCommand | RigCommand):
        return sent
    fields = _decode(sent) if isinstance(sent, bytes | str) else dict(sent)
    if not isinstance(fields, dict):
        raise Refusal('a command is a JSON object, such as {"type": "undo"}')
    _require_plain(fields)
    try:
        to_json(fields)
    except PydanticSerializationError:
        raise Refusal("some text in the command is not valid Unicode") from None
    kind = fields.get("type")
    if kind not in TYPES:
        nearest = get_close_matches(str(kind)[:40].lower(), TYPES, n=1)
        remedy = f"did you mean {nearest[0]!r}?" if nearest else f"the types are {', '.join(TYPES)}"
        problem = "a command needs a type" if kind is None else f"there is no command of type {kind!r:.40}"
        raise Refusal(f"{problem}; {remedy}")
    try:
        return COMMAND.validate_python(fields)
    except ValidationError as error:
        first = error.errors()[0]
        field = first["loc"][1] if len(first["loc"]) > 1 else None
        problem = first["msg"].removeprefix("Value error, ").removeprefix("Input ").removeprefix("String ")
        problem = "is missing" if first["type"] == "missing" else problem
        raise Refusal(f"“{field}” {problem}" if field else f"that command {problem}") from None


def id_of(sent: bytes) -> str | int | None:
    """The id of a command that may be bad in any other way."""
    try:
        return BaseCommand.model_validate(_decode(sent)).id
    except ValueError:
        return None


def _decode(sent: bytes | str) -> Any:
    if len(sent) > MAX_COMMAND_BYTES:
        raise Refusal(f"a command may have at most {MAX_COMMAND_BYTES:,} bytes", TOO_LARGE)
    try:
        return json.loads(sent)
    except (ValueError, RecursionError):
        raise Refusal('that is not JSON; send an object such as {"type": "undo"}') from None


def _require_plain(value: Any, depth: int = 0) -> None:
    """Only what can be stored and published again as JSON."""
    if depth > MAX_DEPTH:
        raise Refusal(f"a command may be nested at most {MAX_DEPTH} deep")
    if isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _require_plain(item, depth + 1)
    elif isinstance(value, int | float) and not abs(value) < 2**63:
        raise Refusal("a number in the command is too large, or is not a number")
