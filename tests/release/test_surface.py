"""All that the last release offered is still there. More may be added."""

import json
from pathlib import Path

import pytest

from station.settings import Settings
from tests.release import surface
from tests.support.processes import StationProcess

RELEASED = json.loads((Path(__file__).parent / "1950edc" / "surface.json").read_text())


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    with StationProcess(tmp_path_factory.mktemp("release")) as station:
        yield station.http


def missing(then, now):
    return [
        *(then.keys() - now.keys()),
        *((name, part) for name in now for part in {*then.get(name, ())} - {*now[name]}),
    ]


def test_flags():
    assert missing(RELEASED["flags"], surface.flags()) == []


def test_routes(http):
    assert missing(RELEASED["routes"], surface.routes(http)) == []


def test_odd_requests_get_the_same_status_and_shape_of_reply(http):
    now = surface.replies(http)
    assert {name: now[name] for name, then in RELEASED["replies"].items() if not set(then) <= set(now[name])} == {}


def test_commands_keep_their_fields_and_require_no_more():
    now = surface.commands()
    for kind, then in RELEASED["commands"].items():
        assert {field.rstrip("?") for field in then} <= {field.rstrip("?") for field in now[kind]}, kind
        assert {field for field in now[kind] if not field.endswith("?")} <= set(then), kind


def test_settings():
    assert set(RELEASED["settings"]) <= set(Settings.model_fields)


def accepts_every_call(then, now):
    """Positional parameters keep their places, all keep their names, and none becomes or arrives required."""
    (places, keywords), (new_places, new_keywords) = (
        ([word for word in part.split(", ") if word.strip()] for part in text.strip("()").partition("*, ")[::2])
        for text in (then, now)
    )
    old, new = places + keywords, new_places + new_keywords
    return (
        [word.rstrip("=") for word in places] == [word.rstrip("=") for word in new_places[: len(places)]]
        and all(word in new or f"{word}=" in new for word in old)
        and all(word in old or word.endswith("=") or word.startswith("*") for word in new)
    )


def test_what_counts_as_the_same_signature():
    for now in ("(a, b=, *, c=)", "(a=, b=, c=)", "(a, b=, d=, *, c=, e=)"):
        assert accepts_every_call("(a, b=, *, c=)", now)
    for now in ("(b=, a=, *, c=)", "(a, b, *, c=)", "(a, *, b=, c=)", "(a, b=)", "(a, b=, *, c=, d)"):
        assert not accepts_every_call("(a, b=, *, c=)", now)


def test_importable_names_and_their_signatures():
    broken = {}
    for name, then in RELEASED["python"].items():
        try:
            now = surface.parameters(name)
        except (ImportError, AttributeError):
            broken[name] = "is gone"
        else:
            broken |= {} if not then or accepts_every_call(then, now) else {name: f"{then} is now {now}"}
    assert broken == {}
