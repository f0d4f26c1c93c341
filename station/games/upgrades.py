"""Rolls that an earlier release stored, put in today's terms, so that each gives the same result when run again."""

from collections.abc import Mapping
from typing import Any

OLD_D20_TARGET = 10


def params_of_old_roll(game: str, check: str, params: Mapping[str, Any]) -> dict[str, Any]:
    """For a roll in a history or a table note of version 1 or 2."""
    if game == "d20" and check in ("test", "attack") and "target" not in params:
        return {**params, "target": OLD_D20_TARGET}
    if game == "d20" and check == "damage" and (params.get("critical") or "[" in str(params.get("notation"))):
        return {**params, "one_pool": True}
    return dict(params)
