"""Presets as text."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from station.games import RuleError, presets
from station.games.presets import Line
from tests.support.rolls import ALL_CHECKS, some_params

CLEAN = """Stealth: 1d20-1
Spell: Fireball: 8d6[fire] # Level 3: big
Longsword: d20 attack modifier=-1 damage="1d8 + 3"
Five dice: 5d6 throws=3
"""


def test_both_forms_of_line():
    assert presets.read(CLEAN) == [
        Line("Stealth", "dice", "roll", {"notation": "1d20-1"}),
        Line("Spell: Fireball", "dice", "roll", {"notation": "8d6[fire] # Level 3: big"}),
        Line("Longsword", "d20", "attack", {"modifier": -1, "damage": "1d8 + 3"}),
        Line("Five dice", "dice", "roll", {"notation": "5d6"}, 3),
    ]
    assert presets.write(presets.read(CLEAN)) == CLEAN


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff\n" + CLEAN.replace("\n", " \t\n\n\u00a0\n\t"),
        CLEAN.replace("-", "−"),
        CLEAN.replace("-", "–").replace('="', "=“").replace('3"', "3”"),
        CLEAN.replace("d20 attack ", "d20\tattack\u00a0").replace("Stealth: ", "Stealth:\t"),
        CLEAN.replace("Stealth: ", "Stealth\t").replace("Longsword:", "Longsword："),
        CLEAN.replace('"', ""),
        CLEAN.replace('"', "'"),
        CLEAN.replace('damage="', '"damage='),
        CLEAN.replace("d20 attack modifier", "D20 Attack Modifier"),
        CLEAN.replace("modifier=", "modifier = "),
    ],
)
def test_a_text_as_people_save_it_reads_like_a_clean_one(saved):
    assert presets.read(saved) == presets.read(CLEAN)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("Stealth 1d20", "has no colon"),
        ("Stealth:", "no roll after its colon"),
        (": 1d20", "name is 1 to 100"),
        ("Bow: 1d7", "no d7"),
        ("Bow: d20 atack", "did you mean 'attack'"),
        ("Bow: savge trait die=8", "did you mean 'savage'"),
        ("Bow: savage", "name a check of savage: trait"),
        ("Bow: savage trait", "needs die"),
        ("Bow: d20 attack 5", "not NAME=VALUE"),
        ("Bow: d20 attack modifer=5", "did you mean 'modifier'"),
        ("Bow: d20 attack damage=60d6", "on a critical"),
        ("Bow: 5d6 throws=21", "from 1 to 20"),
        ("hunter’s  MARK: 1d6", "is on line 1 too"),
    ],
)
def test_a_bad_line_is_named(line, complaint):
    with pytest.raises(RuleError, match=f"^line 3: .*{complaint}"):
        presets.read(f"Hunter's mark: 1d6\r\n\r\n{line}\r\nLast: 1d4")


def test_several_bad_lines_are_named_at_once_and_too_many_lines_are_refused():
    with pytest.raises(RuleError, match=r"line 1: .*line 3: "):
        presets.read("a\nb: 1d6\nc")
    with pytest.raises(RuleError, match="line 101: a player may keep 100"):
        presets.read("".join(f"Roll {number}: 1d6\n" for number in range(5000)))


def test_a_required_value_may_be_left_to_a_counter():
    assert presets.read("Trait: ubel-they trait")[0].params == {}


def test_any_preset_of_any_check_is_read_back_as_it_was():
    random = Random(2)
    names = ("Axe", "Level 2: 3 rays", '"Quoted": yes', "Hunter’s mark – ½", "a: 1d6 # b", "back\\slash")
    for check in ALL_CHECKS * 4:
        params = check.read_given(some_params(check, random))
        preset = Line(random.choice(names), check.game, check.name, params, random.choice((1, 3)))
        assert presets.read(presets.write([preset])) == [preset]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"\"'[]#:=\\\t\n –", "d20", "test", "1d6", "a", "bonus=", "throws=2", "\ud800"])))
def test_any_text_is_refused_or_survives_being_written(pieces):
    try:
        read = presets.read("A: " + "".join(pieces))
    except RuleError:
        return
    assert presets.read(presets.write(read)) == read
