"""JSON replies, and refusals in one shape: {"error": "one line"}."""

from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.responses import JSONResponse
from starlette.types import Scope

from station.feed.json_text import json_text

NOT_JSON = "that is not JSON, or not a JSON object; /docs says what to send"


class Error(BaseModel):
    error: str = Field(description="One line: the cause and the remedy.")


class JsonReply(JSONResponse):
    def render(self, content: Any) -> bytes:
        """In ASCII, which can quote whatever a refused request held."""
        return json_text(content).encode()


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> JsonReply:
    return JsonReply({"error": message}, status, headers)


def too_large(scope: Scope) -> JsonReply:
    limit = scope[MAX_BODY_SIZE_SCOPE_KEY]
    size = f"{limit // 10**6} MB" if limit % 10**6 == 0 else f"{limit // 1024} KiB"
    return refusal(413, f"the request is larger than {size}; send less")


def first_problem(error: RequestValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "value_error":
        return str(first["ctx"]["error"])
    if first["type"] == "json_invalid" or first["loc"] == ("body",):
        return NOT_JSON
    if first["type"] == "string_pattern_mismatch":  # whose own message quotes the regular expression
        return f"there is no {first['loc'][1]} {first['input']!r:.40}; /openapi.json says how one is written"
    return f"{first['loc'][1]}: {first['msg']}"
