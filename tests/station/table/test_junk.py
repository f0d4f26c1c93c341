"""A command is obeyed or refused in one line, whatever is in it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from station.table.command_parsing import parse_command
from station.table.commands import TYPES, RigCommand
from station.table.refusal import Refusal
from station.table.table import obey
from tests.support.tables import Table

WORDS = st.sampled_from(["dice", "roll", "notation", "value", "kind", "colour", "d6", "a", "Ann", "", "\0", "\ud800"])
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 8) | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
FIELDS = st.sampled_from(["id", "game", "check", "params", "answer", "answers", "roll", "player", "values", "reply"])


@settings(max_examples=250, derandomize=True, deadline=None)
@given(st.sampled_from([*TYPES, *["answer", "correct"] * 8]), st.dictionaries(FIELDS, JUNK, max_size=3))
def test_junk_is_obeyed_or_refused_in_one_line(type_, junk):
    table = Table()
    table.roll("2d6")
    table.throw(1, 2)
    sound = {"game": "dice", "check": "roll", "roll": 1, "player": "Ann", "question": 1}
    try:
        command = parse_command({"type": type_, **sound, **junk})
        if not isinstance(command, RigCommand):
            table.turn(lambda turn: obey(turn, command))
    except Refusal as refusal:
        assert "\n" not in str(refusal)
        assert 400 <= refusal.status < 500
    assert table.view.model_dump_json()


@pytest.mark.parametrize(
    ("type_", "fields", "said"),
    [
        ("add-player", {"player": " "}, "“player” must be one line of text, and not blank"),
        ("add-player", {"player": "x" * 101}, "“player” may have at most 100 characters"),
        ("start", {"game": "d20"}, "give either a game and a check, or a preset"),
        ("rethrow", {"roll": 1, "dice": []}, "“dice” must not be empty"),
        ("rethrow", {"roll": 2**60, "dice": [0]}, "“roll” is too large"),
        ("request", {"game": "d20", "check": "test", "players": [{}]}, "“name” in “players” is missing"),
        ("set-bowl", {"spheres": [{"side": "c"}], "contacts": []}, "“side” in “spheres” must be 'a' or 'b'"),
        ("set-counter", {"counter": "HP", "value": 10**7}, "“value” must be at most 1,000,000"),
    ],
)
def test_a_bad_field_is_named_in_plain_words(type_, fields, said):
    with pytest.raises(Refusal) as refusal:
        parse_command({"type": type_, **fields})
    assert str(refusal.value) == said
