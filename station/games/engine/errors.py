"""The engine's one error, and help in wording it."""

import json
from collections.abc import Collection
from difflib import get_close_matches

_LONGEST_QUOTE = 40


class RuleError(ValueError):
    """A game, check, parameter or answer was refused. The message is one line that names it."""


def shown(value: object) -> str:
    """A user's value, short enough to quote in an error."""
    if isinstance(value, list | tuple):
        return "a list"
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, int) and abs(value) > 10**_LONGEST_QUOTE:
        return "a huge number"
    text = json.dumps(value) if value is None or isinstance(value, bool) else repr(value)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."


def unknown(what: str, name: object, known: Collection[str], owner: str = "there is") -> RuleError:
    """The error for a name that is not among `known`, with the nearest one suggested."""
    nearest = get_close_matches(str(name)[:100].lower(), known, n=1) if isinstance(name, str) else []
    if nearest:
        remedy = f"did you mean '{nearest[0]}'?"
    else:
        remedy = f"choose from {', '.join(known)}" if known else "it takes none"
    return RuleError(f"{owner} no {what} {shown(name)}; {remedy}")
