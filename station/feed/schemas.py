"""JSON Schemas of the MQTT payloads, by topic. `python -m station.feed.schemas DIR` writes them as files."""

import json
import sys
from pathlib import Path
from typing import Any

from station.feed.home_assistant import Brief
from station.runtime.status import State
from station.table.commands import COMMAND
from station.table.records import Roll

DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}

SCHEMAS: dict[str, dict[str, Any]] = {
    "roll": DIALECT | Roll.model_json_schema(mode="serialization"),
    "state": DIALECT | State.model_json_schema(mode="serialization"),
    "event": DIALECT | Brief.model_json_schema(mode="serialization"),
    "command": DIALECT | {"title": "Command"} | COMMAND.json_schema(),
}

if __name__ == "__main__":
    for topic, schema in SCHEMAS.items():
        Path(sys.argv[1], f"{topic}.json").write_text(json.dumps(schema, indent=1) + "\n", encoding="utf-8")
