"""Parameters and answers as they are typed on a command line."""

import json
import re
from collections.abc import Sequence
from typing import Any

from station.errors import StationError
from station.games import Choice, Need


def params_from_text(pairs: Sequence[str]) -> dict[str, str]:
    """NAME=VALUE words. The values stay text, which every kind of parameter reads for itself."""
    params: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not re.fullmatch(r"[^\W\d][\w-]*", name):
            raise StationError(f"{pair!r} is not NAME=VALUE; write, for example, dice=3 or notation=2d6+1")
        if name in params:
            raise StationError(f"{name} is given twice; give it once")
        params[name] = value
    return params


def answer_from_text(text: str, need: Need | None) -> Any:
    """JSON, a choice's option, or dice such as `1 2 4`, `red:4 white:2` and `d%:30 d10:7`."""
    if text.lstrip().startswith(("[", "{")):
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            raise StationError(f"the answer {text[:40]!r} is not whole JSON; check its brackets and quotes") from error
    if isinstance(need, Choice):
        return text
    return [_die(word) for word in text.replace(",", " ").split()]


def _die(word: str) -> dict[str, str]:
    *labels, value = word.split(":")
    return {"value": value} | {
        "kind" if re.fullmatch(r"[dD]([\d%]+|[fF])", label) else "colour": label for label in labels
    }
