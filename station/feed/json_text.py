"""Messages as compact JSON in ASCII."""

import json
from typing import Any

from pydantic_core import to_json


def json_text(message: Any) -> str:
    """It can quote whatever a request held, even half of a surrogate pair."""
    return json.dumps(message, separators=(",", ":"))


def state_text(state: dict[str, Any]) -> str:
    """Several times as fast, for what is large, sent often, and known to be sound text."""
    return to_json(state, ensure_ascii=True).decode()
