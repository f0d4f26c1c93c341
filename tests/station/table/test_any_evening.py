"""Whatever people throw and tap, in any order, the table refuses cleanly or stays consistent."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from station.errors import StationError
from station.games import resolve
from station.table import awaiting
from station.table.commands import TYPES, RigCommand, parse_command
from station.table.refusal import Refusal
from station.table.table import obey, reopen
from tests.support.counters import assert_counters_are_derived, touch_a_counter
from tests.support.tables import Table

CHECKS = [
    ("dice", "roll", {"notation": "2d6!"}),
    ("dice", "roll", {"notation": "d20+d6"}),
    ("fivefold", "action", {"dice": 2, "difficulty": 1}),
    ("fivefold", "opposed", {"dice": 2, "against": 2}),
    ("supercity", "opposed", {"dice": 1, "against": 2}),
    ("blood-songs", "task", {"dice": 1, "against": 1, "break_tie": True}),
    ("blood-songs", "light", {"periods": 1}),
    ("foul-blood", "psyche", {}),
    ("daemons", "opposed", {"ability": 7, "dice": 1, "against_ability": 7, "against": 1, "chase": True}),
    ("tooth-and-claw", "opposed", {"dice": 2, "against": 1, "target_bonus": 3}),
    ("daemons", "damage", {"blood": 5, "dice": 2}),
    ("excelsior", "action", {"dice": 2, "mag": 1}),
    ("excelsior", "opposed", {"dice": 1, "against": 2, "mag": 1}),
    ("precious-fluid", "conflict", {"skill": 1, "against": 1}),
    ("volcanoes-and-glaciers", "effect", {"successes": 1}),
]


def act(table, rng):
    player = rng.choice([None, None, "Ann", "Bo"])
    game, check, params = rng.choice(CHECKS)
    roll = rng.randint(max(0, table.next_id() - 3), table.next_id())
    shown = table.view
    buttons = [button for each in [*shown.questions, *shown.awaiting] for button in each.options]
    buttons += [rng.choice(question.more) for question in shown.questions if question.more]

    def values():
        return [rng.randint(1, 6) for _ in range(rng.randint(1, 3))]

    def throw():
        colours, doubts = ["red", "white", "blue", "green"], [None] * 8 + ["cocked", "unclear"]
        dice = [(rng.choice(["d6"] * 9 + ["d20"]), v, rng.choice(colours), rng.choice(doubts)) for v in values()]
        spots = ((400, 400, 40, 40),) * (rng.random() < 0.1)
        ids = tuple(range(len(dice)))
        return table.throw(*dice, unexplained=spots, lying=values(), again=rng.random() < 0.15, ids=ids)

    def tap():
        command = dict(rng.choice(buttons).command) if buttons else {"type": "undo"}
        try:
            table.send(command.pop("type"), **command)
        except Refusal:
            assert not buttons, "a button that the table offered was refused"

    rng.choice(
        [
            *[throw] * 7,
            *[tap] * 3,
            *[lambda: touch_a_counter(table, rng)] * 2,
            lambda: table.send("start", game=game, check=check, params=params, player=player),
            lambda: table.send("start", game=game, check=check, params=params, player=player, opponent="Cy"),
            lambda: table.answer(values(), player=player, part=rng.random() < 0.3, side=rng.choice([None, None, "b"])),
            lambda: table.send("correct", roll=roll, answers=[values() for _ in range(rng.randint(0, 2))]),
            lambda: table.send("correct-die", roll=roll, die=rng.randint(0, 3), value=rng.randint(1, 7)),
            lambda: table.send("apply", roll=roll, game=game, check=check, params=params, player=player),
            lambda: table.send("apply", modifier=1, player=player),
            lambda: table.send(rng.choice(["undo", "undo", "cancel"])),
            lambda: table.send(rng.choice(["claim", "release", "remove-player"]), player=player or "Cy"),
        ]
    )()


@pytest.mark.parametrize("seed", range(12))
def test_every_roll_is_its_own_rerun(seed):
    table, rng = Table(), random.Random(seed)
    for _ in range(150):
        try:
            act(table, rng)
        except Refusal:
            continue
        awaiting.awaited(table.state)
        assert reopen(table.stored).plays == table.state.plays
    assert_counters_are_derived(table)
    assert len(table.revisions) > 10
    seen = {}
    for roll in table.revisions:
        assert roll.revision == seen.get(roll.id, 0) + 1
        seen[roll.id] = roll.revision
        again = resolve(roll.game, roll.check, roll.params, roll.answers)
        assert (again.outcome.values if again.outcome else None) == roll.outcome
        assert [(die.kind, die.value, die.answer) for die in roll.dice if die.answer < len(roll.answers)] == [
            (die.kind, die.value, die.answer) for die in again.dice
        ]
        assert not any(die.doubt for die in roll.dice)
    assert list(seen) == list(range(1, len(seen) + 1))


def test_a_restart_drops_a_check_that_is_gone_and_refuses_a_newer_format():
    table = Table()
    table.start("fivefold", "action", "Ann", dice=2, difficulty=1)
    table.throw(6, 1)
    state = reopen(table.stored.replace("fivefold", "uninstalled"))
    assert (state.armed, state.plays, state.players[0].name) == ([], [], "Ann")
    assert "uninstalled" in state.notices[0]
    with pytest.raises(StationError, match="newer release"):
        reopen('{"format": 3}')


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
