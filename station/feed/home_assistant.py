"""Home Assistant's MQTT discovery: one device, with an event for each roll, two sensors and three buttons."""

import json
from importlib.metadata import version
from typing import Any, Literal

from pydantic import Field

from station.feed.topics import Topics
from station.table.records import Frozen

LONGEST_STATE = 255  # Home Assistant turns a longer one into "unknown"
MOST_DICE = 200  # it records no attributes of over 16 kB

Json = dict[str, Any]


class BriefDie(Frozen):
    kind: str
    value: int
    counted: bool


class Brief(Frozen):
    """A roll without its photos, odds and boxes, which would swell Home Assistant's database."""

    event_type: Literal["roll", "correction", "reopened", "undo"]
    id: int
    revision: int
    player: str | None
    game: str
    check: str
    label: str | None = None
    secret: bool = False
    summary: str = Field(max_length=LONGEST_STATE)
    total: int | None = Field(description="The outcome's total, if it has one.")
    outcome: Json | None
    natural: Literal[1, 20] | None = Field(default=None, description="Set if its lone or kept d20 shows 20 or 1.")
    dice: list[BriefDie] = Field(default=[], max_length=MOST_DICE, description=f"Its first {MOST_DICE} dice.")


def brief(roll: Json) -> str:
    resolved = "roll" if roll["revision"] == 1 or roll.get("change") == "revealed" else "correction"
    total = (roll["outcome"] or {}).get("total")
    return Brief.model_validate(
        {
            **roll,
            "event_type": {"void": "undo", "waiting": "reopened"}.get(roll["status"], resolved),
            "summary": roll["summary"][:LONGEST_STATE],
            "total": total if isinstance(total, int) else None,
            "dice": roll.get("dice", [])[:MOST_DICE],
        }
    ).model_dump_json()


def discovery(topics: Topics) -> Json:
    def button(name: str, command: str) -> Json:
        press = json.dumps({"type": command})
        return {"platform": "button", "name": name, "command_topic": topics["command"], "payload_press": press}

    events = list(Brief.model_json_schema()["properties"]["event_type"]["enum"])
    components: dict[str, Json] = {
        "roll": {"platform": "event", "name": "Roll", "state_topic": topics["event"], "event_types": events},
        "result": {
            "platform": "sensor",
            "name": "Last result",
            "state_topic": topics["last"],
            "value_template": "{{ value_json.summary | default('None') }}",
            "json_attributes_topic": topics["last"],
        },
        "prompt": {
            "platform": "sensor",
            "name": "Awaiting",
            "state_topic": topics["state"],
            "value_template": f"{{{{ value_json.prompt[:{LONGEST_STATE}] }}}}",
        },
        "undo": button("Undo", "undo"),
        "cancel": button("Cancel", "cancel"),
        "read_again": button("Read again", "read-again"),
    }
    device = f"dicestation_{topics.station}"
    return {
        "device": {"identifiers": [device], "name": f"Dice Station {topics.station}", "model": "Dice Station"},
        "origin": {"name": "dicestation", "sw_version": version("dicestation")},
        "availability_topic": topics["status"],
        "qos": 1,
        "components": {key: {**parts, "unique_id": f"{device}_{key}"} for key, parts in components.items()},
    }
