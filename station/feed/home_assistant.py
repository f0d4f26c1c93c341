"""Home Assistant's MQTT discovery: one device, with an event for each roll, sensors and three buttons."""

import hashlib
import json
from functools import lru_cache
from importlib.metadata import version
from typing import Any, Literal

from cachetools import LRUCache
from pydantic import Field

from station.feed.topics import Topics
from station.table.records import Frozen

LONGEST_STATE = 255  # Home Assistant turns a longer one into "unknown"
MOST_DICE = 200  # it records no attributes of over 16 kB
MOST_COUNTERS = 200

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
    resolved = "roll" if roll["revision"] == 1 or roll.get("change") in ("revealed", "rethrown") else "correction"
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


class Device:
    """The retained messages that Home Assistant reads. It is given the public's state, and so knows no secret."""

    def __init__(self, topics: Topics, prefix: str) -> None:
        self._topics, self._id = topics, f"dicestation_{topics.station}"
        self._config_topic, self._version = f"{prefix}/device/{self._id}/config", version("dicestation")
        self._announced = LRUCache[str, None](2 * MOST_COUNTERS)  # the counters of this run, gone or not
        self._config: tuple[dict[str, str] | None, str] = None, ""  # with the counters' names that it was made for

    def retained(self, state: Json) -> dict[str, str]:
        shown = state["counters"][:MOST_COUNTERS]
        counters = {_key(each["character"], each["game"], each["name"]): each for each in shown}
        names = {key: " ".join(filter(None, (each["player"], each["label"]))) for key, each in counters.items()}
        if names != self._config[0]:
            self._announced.update(dict.fromkeys(names))
            self._config = names, json.dumps(self._discovery(names))
        table = {"turn": _turn(state), "counters": {key: _reading(each) for key, each in counters.items()}}
        return {
            self._config_topic: self._config[1],
            self._topics["last"]: brief(state["last"]) if state["last"] else "{}",
            self._topics["table"]: json.dumps(table),
        }

    def _discovery(self, counter_names: dict[str, str]) -> Json:
        topics = self._topics

        def button(name: str, command: str) -> Json:
            press = json.dumps({"type": command})
            return {"platform": "button", "name": name, "command_topic": topics["command"], "payload_press": press}

        def sensor(name: str, topic: str, value: str, attributes: str | None = None) -> Json:
            parts = {"platform": "sensor", "name": name, "state_topic": topics[topic], "value_template": _jinja(value)}
            if attributes is None:
                return parts
            template = _jinja(f"{attributes} | tojson")
            return parts | {"json_attributes_topic": topics[topic], "json_attributes_template": template}

        events = list(Brief.model_json_schema()["properties"]["event_type"]["enum"])
        components: dict[str, Json] = {
            "roll": {"platform": "event", "name": "Roll", "state_topic": topics["event"], "event_types": events},
            "result": sensor("Last result", "last", "value_json.summary | default('None')", "value_json"),
            "prompt": sensor("Awaiting", "state", f"value_json.prompt[:{LONGEST_STATE}]"),
            "turn": sensor("Turn", "table", "value_json.turn.name", "value_json.turn"),
            "undo": button("Undo", "undo"),
            "cancel": button("Cancel", "cancel"),
            "read_again": button("Read again", "read-again"),
        }
        for key, name in counter_names.items():
            reading = f"value_json.counters.get('{key}', {{}})"
            components[key] = sensor(name, "table", f"{reading}.get('value')", reading)
        removed = {key: {"platform": "sensor"} for key in self._announced}  # it keeps one that is merely left out
        return {
            "device": {"identifiers": [self._id], "name": f"Dice Station {topics.station}", "model": "Dice Station"},
            "origin": {"name": "dicestation", "sw_version": self._version},
            "availability_topic": topics["status"],
            "qos": 1,
            "components": removed
            | {key: {**each, "unique_id": f"{self._id}_{key}"} for key, each in components.items()},
        }


def _jinja(expression: str) -> str:
    return f"{{{{ {expression} }}}}"


@lru_cache(MOST_COUNTERS)
def _key(character: int | None, game: str, name: str) -> str:
    """It outlasts a player's change of name, and keeps what people type out of the templates."""
    identity = json.dumps([character, game, name])
    return f"counter_{hashlib.sha256(identity.encode()).hexdigest()[:12]}"


def _reading(counter: Json) -> Json:
    value = counter["value"] if isinstance(counter["value"], int) else counter["text"][:LONGEST_STATE]
    return {"value": value, **{name: counter[name] for name in ("player", "game", "label", "minimum", "maximum")}}


def _turn(state: Json) -> Json:
    """Whom the turn order's marker is on, or with no marker, who throws next."""
    for board in state["boards"]:
        for row in board["rows"]:
            if row["turn"]:
                return {"name": row["name"], "creature": row["creature"], "round": board["round"]}
    return {"name": state["next"], "creature": False, "round": None}
