"""JSON Schemas of the MQTT payloads, by topic. `python -m station.feed.schemas DIR` writes them as files."""

import json
import sys
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from station.feed.home_assistant import Brief
from station.feed.state import State
from station.table.commands import COMMAND
from station.table.records import Roll, RolledBowl, RolledContact, RolledSphere
from station.views.table import QuestionView

DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
PUBLISHED_NAMES = {
    model.__name__: model.model_config["title"] for model in (RolledBowl, RolledContact, RolledSphere, QuestionView)
}


class _PublishedNames(GenerateJsonSchema):
    """Programs generate types from the names under `$defs`, so those do not follow the classes' names."""

    def normalize_name(self, name: str) -> str:
        return super().normalize_name(PUBLISHED_NAMES.get(name) or name)


SCHEMAS: dict[str, dict[str, Any]] = {
    "roll": DIALECT | Roll.model_json_schema(mode="serialization", schema_generator=_PublishedNames),
    "state": DIALECT | State.model_json_schema(mode="serialization", schema_generator=_PublishedNames),
    "event": DIALECT | Brief.model_json_schema(mode="serialization", schema_generator=_PublishedNames),
    "command": DIALECT | {"title": "Command"} | COMMAND.json_schema(),
}

if __name__ == "__main__":
    for topic, schema in SCHEMAS.items():
        Path(sys.argv[1], f"{topic}.json").write_text(json.dumps(schema, indent=1) + "\n", encoding="utf-8")
