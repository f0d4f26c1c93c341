"""What a program can rely on, as plain data: `record.py` takes it from a release, and the tests from today's code."""

import ast
import contextlib
import importlib
import inspect
import io
import json
import os
import pkgutil
import re
import subprocess
import sys
from unittest import mock

MODULES = (
    *("station.feed.schemas", "vision.dice.reader", "vision.dice.values"),
    *("vision.spheres.reader", "vision.spheres.values", "vision.images"),
)
COMMAND_LINES = (
    *("run", "read", "replay", "keep", "resolve", "odds", "games", "display", "doctor"),
    *("calibrate tray", "calibrate bowl", "calibrate sheet", "teach dice", "teach sphere"),
)
PAGES = (
    *("/", "/phone", "/players", "/history", "/fairness", "/overlay", "/docs", "/openapi.json", "/join"),
    *("/setup", "/setup/camera", "/setup/dice", "/setup/spheres"),
)

JSON = "application/json"
CASE = {"game": "fivefold", "check": "action", "params": {"dice": 3, "difficulty": 1}}
GOOD = json.dumps(CASE | {"type": "cancel"})  # a case and a command at once
BODIES = {
    "json": (JSON, GOOD.encode()),
    "no content type": (None, GOOD.encode()),
    "curl's content type": ("application/x-www-form-urlencoded", GOOD.encode()),
    "text": ("text/plain;charset=UTF-8", GOOD.encode()),
    "multipart": ("multipart/form-data", GOOD.encode()),
    "byte-order mark": (JSON, GOOD.encode("utf-8-sig")),
    "utf-16": (None, GOOD.encode("utf-16")),
    "nulls": (JSON, json.dumps({"type": "cancel", "game": "dice", "check": "roll", "params": None, "player": None})),
    "null answers": (JSON, json.dumps(CASE | {"answers": None})),
    "answers as text": (JSON, json.dumps(CASE | {"answers": "6 5 2"})),
    "answers as a number": (JSON, json.dumps(CASE | {"answers": 5})),
    "params as an empty list": (JSON, json.dumps({"game": "dice", "check": "roll", "params": []})),
    "params as a number": (JSON, json.dumps(CASE | {"params": 5})),
    "player as a number": (JSON, json.dumps(CASE | {"player": 5})),
    "impossible die": (JSON, json.dumps(CASE | {"answers": [[7, 1, 1]]})),
    "unknown game": (JSON, json.dumps(CASE | {"type": "start", "game": "chess"})),
    "half a surrogate pair": (JSON, b'{"type": "add-player", "player": "\\ud800", "game": "\\ud800", "check": "x"}'),
    "unknown type": (JSON, b'{"type": "dance"}'),
    "no such roll": (JSON, b'{"type": "correct", "roll": 999, "answers": [[1]]}'),
    "true for a roll": (JSON, b'{"type": "undo", "roll": true}'),
    "not a number": (JSON, b'{"type": "answer", "answer": [NaN], "game": {}, "check": NaN}'),
    "empty": (JSON, b""),
    "null": (JSON, b"null"),
    "a list": (JSON, b"[]"),
    "a command inside a string": (JSON, json.dumps(GOOD)),
    "broken": (JSON, b'{"type": '),
    "not text": (JSON, b"\xff"),
    "deep": (JSON, GOOD[:-1] + ', "answers": ' + "[" * 20 + "]" * 20 + "}"),
    "bottomless": (JSON, b"[" * 50_000),
    "70 kB": (JSON, GOOD + " " * 70_000),
    "300 kB": (JSON, GOOD + " " * 300_000),
}


def replies(http):
    """The status and the keys of the reply to each of the bodies, from each route that takes one."""
    found = {}
    for route in ("commands", "resolve", "preview", "odds"):
        for name, (media_type, body) in BODIES.items():
            reply = http.post(f"/api/{route}", content=body, headers={"Content-Type": media_type} if media_type else {})
            found[f"{route}: {name}"] = [reply.status_code, *sorted(reply.json())]
    return found


def routes(http):
    """Each route with its query parameters."""
    found = {
        f"{method.upper()} " + re.sub(r"\{\w+\}", "{}", path): [
            each["name"] for each in route.get("parameters", ()) if each["in"] == "query"
        ]
        for path, methods in http.get("/openapi.json").json()["paths"].items()
        for method, route in methods.items()
    }
    return found | {f"GET {page}": [] for page in PAGES if http.get(page).status_code < 400}


def flags():
    from station.cli.main import main

    helps = {}
    for line in COMMAND_LINES:
        with mock.patch.dict(os.environ, COLUMNS="250"), contextlib.redirect_stdout(io.StringIO()) as out:
            assert main([*line.split(), "--help"]) == 0, line
        helps[line] = re.sub(r"\x1b\[[\d;]*m", "", out.getvalue())
    training = subprocess.run([sys.executable, "-m", "vision.training", "--help"], capture_output=True, check=True)
    helps["python -m vision.training"] = training.stdout.decode()
    return {line: sorted(set(re.findall(r"--[a-z][a-z-]*", text))) for line, text in helps.items()}


def commands():
    """Each type's fields. One that may be left out ends in a question mark."""
    from station.feed.schemas import SCHEMAS

    schema, found = SCHEMAS["command"], {}
    for kind, reference in schema["discriminator"]["mapping"].items():
        model = schema["$defs"][reference.rpartition("/")[2]]
        found[kind] = [field + "?" * (field not in model["required"]) for field in model["properties"]]
    return found


def public_names():
    """`module:name` for all that the stable modules define, and `module:Class.name` for their classes' members."""
    import station.games

    games = [each.name for each in pkgutil.walk_packages(station.games.__path__, "station.games.")]
    names = ["station.odds:OddsDesk", *(f"station.games:{name}" for name in station.games.__all__)]
    for module in (*MODULES, *games):
        for node in ast.parse(inspect.getsource(importlib.import_module(module))).body:
            targets = getattr(node, "targets", [getattr(node, "target", node)])
            for target in (each for one in targets for each in getattr(one, "elts", [one])):
                name = getattr(target, "id", None) or getattr(target, "name", "_")
                names += [] if name.startswith("_") else [f"{module}:{name}"]
    classes = {find(name): name for name in names if inspect.isclass(find(name))}
    for value, name in classes.items():
        own = [base for base in value.__mro__ if base.__module__.startswith(("station", "vision"))]
        members = {member for base in own for member in (*vars(base), *inspect.get_annotations(base))}
        names += [f"{name}.{member}" for member in sorted(members) if not member.startswith("_")]
    return names


def find(name):
    module, _, path = name.partition(":")
    value = importlib.import_module(module)
    for part in path.split("."):
        if inspect.isclass(value) and not hasattr(value, part) and _declares(value, part):
            return None  # a field with no default
        value = getattr(value, part)
    return value


def _declares(cls, member):
    return any(member in inspect.get_annotations(base) for base in cls.__mro__)


def parameters(name):
    """As they would be written, with `=` after one that has a default; nothing for what cannot be called."""
    value = find(name)
    ours = str(getattr(value, "__module__", "")).startswith(("station", "vision"))
    if not ours or not (inspect.isroutine(inspect.unwrap(value)) or inspect.isclass(value)):
        return ""
    try:
        signature = inspect.signature(value)
    except (ValueError, TypeError):
        return ""
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else ...)
        for each in signature.parameters.values()
    ]
    return str(inspect.Signature(bare)).replace("Ellipsis", "")
