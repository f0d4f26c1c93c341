"""Whatever people throw and tap, in any order, the table refuses cleanly or stays consistent, and loses nothing.

Set EVENINGS to play more than six.
"""

import os
import random
import re
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from station.errors import StationError
from station.games import resolve
from station.table import awaiting
from station.table.command_parsing import parse_command
from station.table.commands import TYPES, RigCommand
from station.table.refusal import Refusal
from station.table.stored import Writer
from station.table.table import obey, reopen
from station.table.view import view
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


NAMES = ["Ann", "Bo", "Cy", "Di"]
COLOURS = ["red", "white", "blue", "green"]


def content(roll):
    return {name: getattr(roll, name) for name in ("status", "game", "check", "params", "answers", "dice", "outcome")}


def read_dice(plays=(), held=(), rolls=()):
    """The camera's dice, other than those in doubt, each known by its place in its photo."""
    piles = [pile for play in plays for pile in (play.dice, play.gathered, play.early)]
    piles += [each.dice for each in (*held, *rolls)]
    return {(die.photo, die.box) for pile in piles for die in pile if die.photo and not die.doubt}


class Evening:
    """Each `do_` method is one thing that someone does, and checks what that thing promises."""

    def __init__(self, seed):
        self.table, self.rng, self.checked = Table(), random.Random(seed), Counter()
        self.table.claim(Ann="red", Bo="blue")
        for name in ("Cy", "Ed"):
            self.table.send("add-player", player=name)

    def step(self):
        weights = {"throw": 6, "tap": 3, "anything": 9, "follow_the_screen": 5, "own_tap": 3}
        weights |= {"undo_and_restore": 1, "correct_and_back": 1, "rename": 0.3}
        (name,) = self.rng.choices(list(weights), list(weights.values()))
        before, self.may_drop = self.table.state, False
        with suppress(Refusal):
            getattr(self, f"do_{name}")()
        after = self.table.state
        kept = read_dice(after.plays, after.held, self.table.revisions)
        for item in after.discarded:
            kept |= read_dice(item.plays, item.held)
        assert self.may_drop or read_dice(before.plays, before.held) <= kept, f"{name} lost dice"
        awaiting.awaited(after)
        again = reopen(*Writer().notes(after))
        unseen = {"notices", "last_throw", "changed_from"}
        assert again.model_dump(exclude=unseen) == after.model_dump(exclude=unseen)

    def someone(self, nobody=2):
        return self.rng.choice([None] * nobody + [player.name for player in self.table.state.players])

    def values(self):
        return [self.rng.choice([1, 2, 3, 5, 6, 6]) for _ in range(self.rng.randint(1, 3))]

    def recent_roll(self):
        return self.rng.randint(max(0, self.table.next_id() - 3), self.table.next_id())

    def do_throw(self):
        rng, doubts = self.rng, [None] * 8 + ["cocked", "unclear"]
        dice = [(rng.choice(["d6"] * 9 + ["d20"]), v, rng.choice(COLOURS), rng.choice(doubts)) for v in self.values()]
        spots = ((400, 400, 40, 40),) * (rng.random() < 0.1)
        self.may_drop = again = rng.random() < 0.15  # a new reading takes the old one's place
        self.table.throw(*dice, unexplained=spots, lying=self.values(), again=again, ids=tuple(range(len(dice))))

    def do_tap(self):
        shown = self.table.view
        buttons = [button for each in [*shown.questions, *shown.awaiting, *shown.turns] for button in each.options]
        buttons += [self.rng.choice(question.more) for question in shown.questions if question.more]
        if button := self.rng.choice(buttons or [shown.undoable]):
            self.may_drop = button.command.get("reply") in ("take", "share")  # a claiming throw is no roll
            try:
                self.table.press(button)
            except Refusal as refusal:
                pytest.fail(f"{button} was offered, and refused: {refusal}")

    def do_anything(self):
        table, rng, player, roll = self.table, self.rng, self.someone(), self.recent_roll()
        game, check, params = rng.choice(CHECKS)
        start = {"game": game, "check": check, "params": params, "player": player}
        kept = [each.id for each in table.view.recoverable]
        answer = {"answer": self.values(), "part": rng.random() < 0.3, "side": rng.choice([None, None, "b"])}
        type_, fields = rng.choice(
            [
                ("start", start),
                ("start", start | {"opponent": self.someone(), "scope": rng.choice([None, "own"])}),
                ("answer", answer | {"player": player}),
                ("correct", {"roll": roll, "answers": [self.values() for _ in range(rng.randint(0, 2))]}),
                ("correct-die", {"roll": roll, "die": rng.randint(0, 3), "value": rng.randint(1, 7)}),
                ("request", start | {"players": rng.choice([None, "everyone", [player or "Ann"]]), "keep": False}),
                ("apply", start | {"roll": roll}),
                ("apply", {"modifier": 1, "player": player}),
                (rng.choice(["undo", "undo", "cancel"]), {}),
                (rng.choice(["restore", "revert", "resume"]), {"roll": roll}),
                ("restore", {"item": rng.choice(kept[:5] or [0])}),
                (rng.choice(["claim", "add-player", "release", "remove-player"]), {"player": rng.choice(NAMES)}),
            ]
        )
        table.send(type_, **fields)

    def do_follow_the_screen(self):
        """A player types, or throws in their own colour, just what their phone asks for."""
        table, name, shown = self.table, self.someone(nobody=1), self.table.view
        turn, state = table.turn_of(name), table.state
        alone = [each for each in state.players if each.name == name]
        if not any(play.opponent for play in [*state.armed, *state.plays]):  # whose counters it might read
            assert turn in view(state.model_copy(update={"players": alone}), None, lambda play: None).turns
        if not (name and turn.yours and turn.missing) or shown.questions or shown.claiming:
            return
        wanted = shown.awaiting[turn.awaiting]
        own = next((each.colour for each in state.player(name).colours), None)
        claims = [each.colour for player in state.players for each in player.colours]
        by_colour = any(group["colour"] for each in shown.awaiting for group in each.needs.get("dice", ()))
        dice = [
            (group["kind"], 4, (group["colour"] or own or "green").replace("not white", "green"))
            for group in turn.missing
            for _ in range(group["count"])
        ]
        if own and claims.count(own) == 1 and not by_colour and self.rng.random() < 0.5:
            rolls = table.throw(*dice)
        else:
            rolls = table.answer(
                [dict(zip(("kind", "value", "colour"), die, strict=True)) for die in dice], player=name
            )
        (got,) = [roll for roll in rolls if roll.change != "followed"] or [
            max(table.state.plays, key=lambda play: play.touched)
        ]
        assert (got.game, got.check) == (wanted.game, wanted.check)
        assert (got.player if turn.side == "a" else got.opponent) == name or got.player is None
        self.checked["followed"] += 1

    def do_own_tap(self):
        table, name = self.table, self.someone(nobody=1)

        def the_others():
            state = table.state
            rolls = [state.names.on(roll) for roll in table.rolls]
            rolls = [roll for roll in rolls if name not in (roll.player, roll.opponent or roll.player)]
            things = [
                each for each in (*state.armed, *state.plays) if name not in (each.player, each.opponent or each.player)
            ]
            return {roll.id: (roll.status, roll.answers) for roll in rolls}, things

        (rolls, things), was_theirs = the_others(), {each.roll for each in table.state.corrections}
        game, check, params = self.rng.choice(CHECKS)
        type_ = self.rng.choice(["start", "start", "cancel", "undo"])
        table.send(type_, game=game, check=check, params=params, player=name, scope="own")
        rolls_after, things_after = the_others()
        assert all(rolls_after.get(roll) == rolls[roll] for roll in rolls.keys() - was_theirs)
        assert [
            each for each in things if each not in things_after and getattr(each, "roll", 0) not in was_theirs
        ] == []
        self.checked["own"] += bool(things)

    def do_undo_and_restore(self):
        # One that reads counters would follow them as they now are.
        standing = [roll for roll in self.table.rolls if roll.status != "void" and not (roll.inherited or roll.carried)]
        for roll in self.rng.sample(standing, min(1, len(standing))):
            self.table.send("undo", roll=roll.id)
            assert content(self.table.send("restore", roll=roll.id)[0]) == content(roll)
            self.checked["restored"] += 1

    def do_correct_and_back(self):
        resolved = [roll for roll in self.table.rolls if roll.status == "resolved" and roll.dice]
        if roll := max(resolved[-5:], key=lambda roll: len(roll.answers), default=None):
            at = self.rng.randrange(len(roll.dice))
            self.table.send("correct-die", roll=roll.id, die=at, value=self.rng.choice([1, 5, 6]))
            back = self.table.send("correct-die", roll=roll.id, die=at, value=roll.dice[at].value)[0]
            assert [(die.kind, die.value, die.box) for die in back.dice] == [
                (d.kind, d.value, d.box) for d in roll.dice
            ]
            assert back.outcome == roll.outcome
            self.checked["corrected back"] += 1

    def do_rename(self):
        self.table.send("rename-player", player=self.rng.choice(NAMES), name=self.rng.choice(NAMES))
        state = self.table.state
        for roll in map(state.names.shown, self.table.rolls):
            for name, player_id in ((roll.player, roll.player_id), (roll.opponent, roll.opponent_id)):
                assert name == getattr(state.player_by_id(player_id), "name", name)
            assert not (roll.player and re.search("[Ss]ide [AB]", " ".join([roll.summary, *roll.working])))


@pytest.mark.parametrize("seed", range(int(os.environ.get("EVENINGS", "6"))))
def test_nothing_is_lost_and_every_roll_is_its_own_rerun(seed):
    evening = Evening(seed)
    for _ in range(200):
        evening.step()
    table = evening.table
    assert len(table.revisions) > 10 and len(+evening.checked) >= 3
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
