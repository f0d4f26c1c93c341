"""`dicestation resolve --batch`: one JSON case a line in, one JSON reply a line out."""

import io
import json
import sys
from typing import Any

from station import games
from station.errors import StationError
from station.textfiles import STANDARD_INPUT, JsonLine, lower_keys, read_json_lines

_encode = json.JSONEncoder(check_circular=False).encode


def resolve_batch(path: str) -> bool:
    """Print one reply for each case, and say whether none was refused."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(write_through=False)  # many replies to a write; reading more flushes them
    statuses = set()
    for line in read_json_lines(path):
        reply = _reply_to(line)
        statuses.add(reply["status"])
        sys.stdout.write(_encode(reply) + "\n")
    if not statuses and path != STANDARD_INPUT:
        raise StationError(f"{path} holds no cases; write one JSON object on each line")
    return "error" not in statuses


def _reply_to(line: JsonLine) -> dict[str, Any]:
    if line.error:
        return {"status": "error", "error": line.error}
    case = lower_keys(line.value)
    if missing := [key for key in ("game", "check") if key not in case]:
        return {"status": "error", "error": f"line {line.number} names no {' and no '.join(missing)}"}
    try:
        return games.resolve(case["game"], case["check"], case.get("params"), case.get("answers", ())).to_json()
    except games.RuleError as error:
        return {"status": "error", "error": str(error)}
