"""JSON replies, and refusals in one shape: {"error": "one line"}."""

import json
from collections.abc import Mapping
from typing import Any

from starlette.responses import JSONResponse


class JsonReply(JSONResponse):
    def render(self, content: Any) -> bytes:
        """Escaped to ASCII, because a refusal may quote half a surrogate pair, which UTF-8 cannot carry."""
        return json.dumps(content, separators=(",", ":")).encode()


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> JsonReply:
    return JsonReply({"error": message}, status, headers)
