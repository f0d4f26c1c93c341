"""Reads a command as it was sent, or says what is wrong with it."""

import json
import re
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails, PydanticSerializationError, to_json

from station.table.commands import COMMAND, TYPES, BaseCommand, RigCommand, TableCommand
from station.table.refusal import TOO_LARGE, Refusal

MAX_COMMAND_BYTES = 65_536
MAX_DEPTH = 12
FORMS = ("int", "str")  # of a field that may be either, which pydantic lists among the fields
PROBLEMS = {  # by pydantic's type of error, or its first word
    "missing": "is missing",
    "value_error": "{error}",
    "literal_error": "must be {expected}",
    "greater_than": "must be over {gt:,}",
    "greater_than_equal": "must be at least {ge:,}",
    "less": "is too large",
    "less_than_equal": "must be at most {le:,}",
    "string_too_long": "may have at most {max_length:,} characters",
    "string_too_short": "must not be empty",
    "too_long": "may have at most {max_length:,} entries",
    "too_short": "must not be empty",
    "string": "must be text",
    "int": "must be a whole number",
    "float": "must be a number",
    "bool": "must be true or false",
    "list": "must be a list",
    "dict": "must be an object, of names and values",
    "model": "must list names or objects",
}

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
        raise Refusal(_in_words(error.errors())) from None


def _in_words(errors: list[ErrorDetails]) -> str:
    """Where a field may take several forms, the one that got furthest says most."""
    error = max((each for each in errors if each["loc"][:2] == errors[0]["loc"][:2]), key=lambda each: len(each["loc"]))
    fields = [
        part
        for part in error["loc"][1:]
        if isinstance(part, str) and re.fullmatch("[a-z_]+", part) and part not in FORMS
    ]
    known = PROBLEMS.get(error["type"]) or PROBLEMS.get(error["type"].partition("_")[0])
    problem = known.format(**error.get("ctx", {})) if known else "is not valid"
    return " in ".join(f"“{field}”" for field in reversed(fields)) + f" {problem}" if fields else problem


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
