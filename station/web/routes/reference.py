"""The parts of the OpenAPI description that FastAPI cannot see, because the routes take and give plain JSON."""

from typing import Any

from fastapi import FastAPI

from station.feed.state import State
from station.games import catalogue
from station.table.commands import COMMAND

REFERENCE = "#/components/schemas/{model}"

Json = dict[str, Any]


def describe_api(site: FastAPI) -> None:
    generate = site.openapi

    def openapi() -> Json:
        if site.openapi_schema is None:
            _complete(generate())
        return generate()

    site.openapi = openapi  # type: ignore[method-assign]


def _complete(api: Json) -> None:
    schemas = _schemas()
    api["components"] = {
        "schemas": schemas,
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer", "description": "Not needed from loopback."}},
    }
    for methods in api["paths"].values():
        for operation in methods.values():
            operation["responses"].pop("422", None)
            operation["responses"]["4XX"] = {"description": "Refused; nothing has changed.", **_body(_named("Error"))}

    rolls = {"type": "array", "items": _named("Roll")}
    done = _object(ok={"const": True}, repeat={"type": "boolean"}, rolls=rolls)
    page = _object(rolls=rolls, next={"type": ["integer", "null"]})
    for path, method, takes, gives in (
        ("/api/commands", "post", _named("Command"), done),
        ("/api/resolve", "post", _named("Case"), _named("Resolution")),
        ("/api/preview", "post", _named("Case"), _named("Resolution")),
        ("/api/odds", "post", _named("Case"), _object(status={"type": "string"}, summary={"type": "string"})),
        ("/api/state", "get", None, _named("State")),
        ("/api/rolls", "get", None, page),
        ("/api/rolls/{roll}", "get", None, {"allOf": [_named("Roll"), _object(revisions=rolls)]}),
    ):
        operation = api["paths"][path][method]
        operation["responses"]["200"] |= _body(gives)
        if takes:
            operation["requestBody"] = {"required": True, **_body(takes)}
    for path, method in (("/api/commands", "post"), ("/api/live.jpg", "get")):
        api["paths"][path][method]["security"] = [{"token": []}, {}]


def _schemas() -> Json:
    command = COMMAND.json_schema(ref_template=REFERENCE)
    state = State.model_json_schema(ref_template=REFERENCE, mode="serialization")
    cases = [
        {
            "title": f"{game['title']}: {check['title']}",
            "properties": {
                "game": {"const": game["name"]},
                "check": {"const": check["name"]},
                "params": check["schema"],
            },
        }
        for game in catalogue()["games"]
        for check in game["checks"]
    ]
    answers = {"type": "array", "description": "Throws, choices and bowls, in the order asked."}
    return {
        **command.pop("$defs"),
        **state.pop("$defs"),
        "Command": command,
        "State": state,
        "Case": {"type": "object", "required": ["game", "check"], "properties": {"answers": answers}, "oneOf": cases},
        "Resolution": {
            "oneOf": [
                _object(status={"const": "resolved"}, outcome={"type": "object"}, summary={"type": "string"}),
                _object(status={"const": "waiting"}, needs={"type": "object"}),
                _object(status={"const": "error"}, error={"type": "string"}),
            ]
        },
        "Error": _object(error={"type": "string", "description": "One line: the cause and the remedy."}),
    }


def _named(model: str) -> Json:
    return {"$ref": REFERENCE.format(model=model)}


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _body(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}
