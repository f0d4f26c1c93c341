"""The table's state as notes in the history, in parts, so that a roll copies and writes only what it touches.

The note `table` has what changes all the time. Each player, each player's presets and each field in `APART` is a part.
A part's values are replaced and never changed in place, so successive states share them.
"""

import json
from collections.abc import Mapping
from typing import Any

from pydantic_core import to_json

from station.errors import StationError
from station.table.state import FORMAT, TableState

APART = ("names", "discarded", "corrections", "requests", "secret_throws")
IN_PARTS = {"players", *APART}


def working_copy(state: TableState) -> TableState:
    """For a transaction to change."""
    copy = TableState.model_validate_json(state.model_dump_json(exclude=IN_PARTS))
    shared = {name: getattr(state, name) for name in APART}
    return copy.model_copy(
        update=shared | {"players": [player.model_copy() for player in state.players], "notices": []}
    )


class Writer:
    """Remembers each part's JSON, and makes it again only when the part has changed."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[object, str]] = {}

    def notes(self, state: TableState) -> tuple[str, dict[str, str]]:
        """The note `table`, and every part."""
        values: dict[str, Any] = {name: getattr(state, name) for name in APART}
        values["seats"] = [player.id for player in state.players]
        for player in state.players:
            values[f"player {player.id}"] = own = dict(vars(player))
            values[f"presets {player.id}"] = own.pop("presets")
        self._known = {name: (value, self._json(name, value)) for name, value in values.items()}
        return state.model_dump_json(exclude=IN_PARTS), {name: text for name, (_, text) in self._known.items()}

    def _json(self, name: str, value: object) -> str:
        known = self._known.get(name)
        return known[1] if known and (known[0] is value or known[0] == value) else to_json(value).decode()


def read(note: str, parts: Mapping[str, str]) -> TableState:
    """Format 1 had no parts. Raises ValueError, LookupError or TypeError if the note itself cannot be read."""
    fields = json.loads(note)
    if fields["format"] > FORMAT:
        raise StationError("the history was written by a newer release of Dice Station; upgrade this one")
    lost = []

    def part(name: str, otherwise: Any) -> Any:
        try:
            return json.loads(parts[name])
        except (KeyError, ValueError):
            lost.append(name)
            return otherwise

    if "players" not in fields:
        seats = part("seats", [name.split()[1] for name in parts if name.startswith("player ")])
        seated = [(seat, part(f"player {seat}", None)) for seat in seats]
        fields["players"] = [player | {"presets": part(f"presets {seat}", [])} for seat, player in seated if player]
        fields |= {name: value for name in APART if (value := part(name, None)) is not None}
    if fields.get("claiming"):  # format 1 had room for one
        fields["claimants"] = [fields["claiming"]]
    fields["notices"] = ["Some of the players' details could not be restored."] if lost else []
    return TableState.model_validate_json(json.dumps(fields | {"format": FORMAT}))
