"""Messages as compact JSON in ASCII. A full table's presets are most of its state, so each list is encoded once."""

import json
import threading
from typing import Any

from cachetools import LRUCache, cached

_LISTS_KEPT = 100  # two for each player of a full table, and some to spare


def json_text(message: Any) -> str:
    return json.dumps(message, separators=(",", ":"))


def state_text(state: dict[str, Any]) -> str:
    if not state.get("players"):
        return json_text(state)
    players = (_with(player, "presets", _presets_text(player["presets"])[1]) for player in state["players"])
    return _with(state, "players", f"[{','.join(players)}]")


def _with(fields: dict[str, Any], name: str, text: str) -> str:
    """The object, with one field given as JSON already."""
    others = json_text({key: value for key, value in fields.items() if key != name})
    return f'{others[:-1]},"{name}":{text}}}'


@cached(LRUCache(_LISTS_KEPT), key=id, lock=threading.Lock())
def _presets_text(presets: list[Any]) -> tuple[list[Any], str]:
    """Successive states share a list until it is replaced. It is kept beside its text, so that its id is not reused."""
    return presets, json_text(presets)
