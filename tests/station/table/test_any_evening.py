"""Whatever people throw, type, photograph and tap, in any order, the table keeps its four rules.

1. Dice go where that player's page said, and two pages never both say "throw" if the dice cannot say whose they are.
2. A roll has one verdict.
3. Any step and then undo gives the state before, and putting it back the state after. A restart changes nothing.
4. The public's outputs are the same whatever the secret dice show.

Set EVENINGS to play more than six.
"""

import os
import random
from collections import Counter
from copy import copy

import pytest

from station.games import resolve
from station.table.refusal import Refusal
from station.views import awaiting, public
from tests.support.tables import Table, as_throw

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
    ("d20", "attack", {"modifier": 2, "target": 6, "damage": "1d6"}),
    ("d20", "attack", {"damage": "1d6"}),
    ("d20", "death-save", {}),
]
# How many throws these take does not depend on their faces. That much, anyone at the table can see.
SECRET_CHECKS = [CHECKS[at] for at in (1, 7, 15, 17)]
NAMES = ["Ann", "Bo", "Cy", "Di"]
COLOURS = ["red", "white", "blue", "green"]
PASSING = {"notices": True, "undoable": True, "recoverable": True, "secret_dice_in_view": True}


def content(roll):
    return roll.model_dump(exclude={"revision", "change", "inherited", "params"})


def standing(table):
    """All that undo must give back."""
    shown = table.view.model_dump(exclude=PASSING | {"last": True})
    shown["counters"].sort(key=str)
    return shown | {f"roll {roll.id}": content(roll) for roll in table.rolls if roll.status != "void"}


def published(table):
    rolls = [public.roll(table.snapshot, roll).model_dump() for roll in table.revisions]
    return table.public.model_dump() | {
        "rolls": rolls,
        "hidden": [table.snapshot.hides_photo(f"{n:06}") for n in range(1, 99)],
    }


def twin_of(table):
    twin = copy(table)
    twin.revisions, twin.lessons = list(table.revisions), []
    return twin


class Evening:
    """Two tables play alike, but for the faces of their secret dice. Each `do_` method is one thing that is done."""

    def __init__(self, seed):
        self.table, self.other, self.rng, self.checked = Table(), Table(), random.Random(seed), Counter()
        self.revealing = seed % 3 == 0  # and then the two have the same faces
        for table in (self.table, self.other):
            table.claim(**({"Ann": "red", "Bo": "blue"} if seed % 2 else {}))
            for name in NAMES[:3]:
                table.send("add-player", player=name)

    def step(self):
        weights = {
            "throw": 4,
            "tap": 4,
            "anything": 10,
            "follow_the_page": 8,
            "secret": 1.2,
            "counter": 1.5,
            "board": 1.5,
        }
        (name,) = self.rng.choices(list(weights), list(weights.values()))
        getattr(self, f"do_{name}")()
        self.check_the_table()

    def both(self, act, other_act=None):
        """Returns the revisions made, or None for a refusal."""
        table, before = self.table, twin_of(self.table)
        results = [self.attempt(act, table)]
        made = [step for step in table.state.steps.values() if not step.undone and step.id not in before.state.steps]
        unasked = not any(question.secret for question in table.view.questions)
        in_secret = other_act and made and all(step.secret for step in made) and unasked and not self.revealing
        results.append(self.attempt(other_act if in_secret else act, self.other))
        self.checked["secret faces"] += bool(in_secret)
        refusals = [result if isinstance(result, str) else None for result in results]
        assert refusals[0] == refusals[1]
        assert published(table) == published(self.other)
        if made and all(step.at > table.state.changed_from for step in made):
            self.check_undo(before, len(made))
        return None if refusals[0] else results[0]

    @staticmethod
    def attempt(act, table):
        try:
            return act(table)
        except Refusal as refusal:
            return f"{refusal.status} {refusal}"

    def send(self, type_, **fields):
        return self.both(lambda table: table.send(type_, **fields))

    def check_undo(self, before, steps):
        twin, undone = twin_of(self.table), []
        for _ in range(steps):
            undone.append(int(twin.view.undoable.command["only"].removeprefix("step-")))
            twin.press(twin.view.undoable, keyed=True)
        assert standing(twin) == standing(before)
        for item in reversed(undone):
            twin.master("restore", item=item)
        assert standing(twin) == standing(self.table)
        self.checked["undone"] += 1

    def check_the_table(self):
        table, shown = self.table, self.table.view
        awaiting.awaited(table.state)
        for row in (row for board in shown.boards for row in board.rows if row.roll and row.summary):
            outcome = table.find(row.roll).outcome
            assert row.passed == outcome.get("success", outcome.get("hit"))
        colourless = {player.name for player in shown.players if not player.colours}
        for page in (shown, table.public):
            throwing = [turn for turn in page.turns if turn.player in colourless and turn.yours and turn.missing]
            assert len({(turn.key, turn.side, str(turn.missing)) for turn in throwing}) <= 1
            assert {turn.after for turn in page.turns} <= {None, page.next or "Anyone"}
        assert table.public.next == shown.next
        if self.rng.random() < 0.1:
            twin = twin_of(table)
            twin.restart()
            kept = [
                each.view.model_dump(exclude={"notices": True, "recoverable": {"__all__": {"recent"}}})
                for each in (twin, table)
            ]
            assert kept[0] == kept[1]

    def someone(self, nobody=2):
        return self.rng.choice([None] * nobody + [player.name for player in self.table.state.players])

    def values(self):
        return [self.rng.choice([1, 2, 3, 5, 6, 6]) for _ in range(self.rng.randint(1, 3))]

    def recent_roll(self):
        return self.rng.randint(max(1, self.table.next_id() - 3), self.table.next_id())

    def give(self, way, player, dice, keyed=False, **more):
        """Throw, type or photograph them."""
        throw = as_throw(dice, **more)

        def act(table, faces):
            if way == "typed":
                answer = [{"kind": kind, "value": value, "colour": colour} for kind, value, colour, *_ in faces]
                return table.answer(answer, player=player, keyed=keyed)
            if way == "photographed":
                return table.photograph(player, *faces, keyed=keyed)
            return table.throw(*faces, **{"ids": throw.ids, "time_s": throw.time_s} | more)

        others = [(kind, value % 6 + 1 if kind != "d20" else 21 - value, *rest) for kind, value, *rest in dice]
        return self.both(lambda table: act(table, dice), lambda table: act(table, others))

    def do_throw(self):
        rng, doubts = self.rng, [None] * 12 + ["cocked", "unclear"]
        dice = [(rng.choice(["d6"] * 9 + ["d20"]), v, rng.choice(COLOURS), rng.choice(doubts)) for v in self.values()]
        more = {"unexplained": ((400, 400, 40, 40),) * (rng.random() < 0.1), "lying": self.values()[1:]}
        more |= {"again": rng.random() < 0.15, "ids": tuple(range(1, len(dice) + 1)), "tumbled": rng.random() < 0.7}
        self.give(rng.choice(["thrown", "thrown", "photographed"]), self.someone(), dice, **more)

    def do_tap(self):
        shown, rng = self.table.view, self.rng
        buttons = [(button, each.secret) for each in shown.questions for button in [*each.options, *each.more[:1]]]
        shown = self.table.public
        buttons += [
            (button, False) for turn in shown.turns for button in [*turn.options, *filter(None, [turn.me_next])]
        ]
        if buttons := buttons + [(offer, False) for offer in shown.offers]:
            button, keyed = rng.choice(buttons)
            done = self.both(lambda table: table.press(button, keyed))
            assert done is not None or self.table.state.awaits_a_secret or button in shown.offers, button

    def do_anything(self):
        rng, player, roll = self.rng, self.someone(), self.recent_roll()
        game, check, params = rng.choice(CHECKS)
        start = {"game": game, "check": check, "params": params, "player": player, "throws": rng.choice([1, 1, 3])}
        asked = {
            "players": rng.choice([None, "everyone", [player or "Ann"]]),
            "creatures": ["Rat", "Bat"][: rng.randint(-2, 2)],
        }
        answer = {"answer": self.values(), "part": rng.random() < 0.3, "side": rng.choice([None, None, "b"])}
        kept = [each.id for each in self.table.public.recoverable]
        type_, fields = rng.choice(
            [
                ("start", start),
                ("start", start | {"opponent": self.someone(), "scope": rng.choice([None, "own"])}),
                ("answer", answer | {"player": player}),
                ("correct", {"roll": roll, "answers": [self.values() for _ in range(rng.randint(0, 2))]}),
                ("correct-die", {"roll": roll, "die": rng.randint(0, 3), "value": rng.randint(1, 7)}),
                (
                    "request",
                    start
                    | asked
                    | {"request": rng.randint(1, 3), "keep": rng.random() < 0.5, "difficulty": rng.choice([None, 4])},
                ),
                ("apply", start | {"roll": roll}),
                rng.choice(
                    [
                        (
                            "rethrow",
                            {"roll": roll, "dice": [rng.randint(0, 1)], "answer": rng.choice([None, [6], [2]])},
                        ),
                        ("rethrow", {"roll": roll, "dice": [0, 1]}),
                        ("keep", {"roll": roll}),
                        ("set-advantage", {"player": player or "Ann"}),
                    ]
                ),
                ("apply", {"modifier": rng.randint(0, 1), "player": player}),
                (rng.choice(["undo", "undo", "cancel"]), {"scope": rng.choice([None, "own"]), "player": player}),
                (rng.choice(["undo", "restore", "revert", "resume"]), {"roll": roll}),
                ("restore", {"item": rng.choice(kept[:5] or [0])}),
                (
                    rng.choice(["claim", "add-player", "add-player", "release", "remove-player"]),
                    {"player": rng.choice(NAMES)},
                ),
                rng.choice(
                    [
                        ("rename-player", {"player": rng.choice(NAMES), "name": rng.choice(NAMES)}),
                        ("set-away", {"player": rng.choice(NAMES), "away": rng.random() < 0.4}),
                        ("save-preset", start | {"player": player or "Ann", "name": "Sword"}),
                        ("set-presets", {"player": player or "Ann", "text": "Sword: 1d8\nBow: 1d6 throws=2"}),
                        ("delete-preset", {"player": player or "Ann", "name": "Sword"}),
                    ]
                ),
            ]
        )
        self.send(type_, **fields)

    def do_secret(self):
        rng, (game, check, params) = self.rng, self.rng.choice(SECRET_CHECKS)
        roll = {"game": game, "check": check, "params": params, "label": "Assassin", "secret": True}
        roll["throws"] = rng.choice([1, 2])
        asked = rng.choice([{"creatures": ["Spy"]}, {"players": [self.someone(0)]}])
        choices = [("request", roll | asked | {"request": f"s{rng.randint(1, 2)}", "keep": False})] * 3
        choices += [("start", roll | {"player": self.someone()}), ("cancel", {}), ("cancel", {}), ("tray-is-clear", {})]
        type_, fields = rng.choice(choices + [("reveal", {"roll": self.recent_roll()})] * 3 * self.revealing)
        self.send(type_, keyed=True, **fields)
        assert self.revealing or "Assassin" not in str(published(self.table))

    def do_counter(self):
        rng, shown, player = self.rng, self.table.public, self.someone()
        if shown.change_offers and rng.random() < 0.5:
            offer = rng.choice(shown.change_offers)
            player, counter = offer.player or player, offer.counter
            self.send("set-counter", player=player, game=counter["game"], counter=counter["name"], maximum=9)
            self.send(
                "take-offer", roll=offer.roll, offer=offer.command["offer"], player=player, take=rng.random() < 0.8
            )
        elif shown.counters:
            counter, type_ = (
                rng.choice(shown.counters),
                rng.choice(["adjust", "adjust", "set-counter", "remove-counter"]),
            )
            numbers = {"by": rng.randint(-2, 2), "value": rng.randint(0, 2)}
            self.send(type_, player=counter.player, game=counter.game, counter=counter.name, **numbers)

    def do_board(self):
        for board in self.table.public.boards[:1]:
            rows = [row.row for row in board.rows] or [0]
            type_ = self.rng.choice(["next-turn", "next-turn", "move-row", "remove-row", "cancel"])
            places = {"row": self.rng.choice(rows), "before": self.rng.choice([None, *rows])} if "row" in type_ else {}
            self.send(type_, request=board.request, **places)

    def do_follow_the_page(self):
        """A player throws, types or photographs just what their phone asks for."""
        table, rng, name, shown = (
            self.table,
            self.rng,
            self.someone(nobody=0 if self.table.state.players else 1),
            self.table.view,
        )
        turn, way = table.turn_of(name), rng.choice(["thrown", "thrown", "typed", "photographed"])
        if way == "thrown" and turn.after and turn.me_next:
            self.both(lambda each: each.press(turn.me_next))
            turn, shown = table.turn_of(name), table.view
            assert turn.yours
        if (
            not (name and (turn.yours or (turn.after and way != "thrown")) and turn.missing)
            or shown.questions
            or shown.claiming
        ):
            return
        own = [each.colour for player in shown.players for each in player.colours if player.name == name]
        others = [each.colour for player in shown.players for each in player.colours if player.name != name]
        usable = [each for each in own if each not in others and each not in ("red", "white")] or own[:1] or ["purple"]
        if way == "thrown" and usable[0] in others:
            return
        dice = [
            (group["kind"], rng.randint(1, 5), group["colour"] if group["colour"] in COLOURS else usable[0])
            for group in turn.missing
            for _ in range(group["count"])
        ]
        if usable == ["white"] and any(group["colour"] == "not white" for group in turn.missing):
            return
        begun, wanted = table.state.plays, turn.awaiting
        rolls = self.give(way, name, dice, keyed=True)
        if rolls is None or (
            way == "thrown" and any(question.type in ("back", "owner") for question in table.view.questions)
        ):
            return
        plays = [play for play in table.state.plays.values() if play is not begun.get(play.id)]
        got = [
            ("again" if roll.change == "rethrown" else roll.check, roll.player, roll.opponent, roll.creature)
            for roll in rolls
            if roll.change != "followed"
        ]
        got += [
            (play.check, table.state.name(play.by), table.state.name(play.against), table.state.is_creature(play.by))
            for play in plays
        ]
        assert got, (turn, dice, table.view.questions)
        check, player, opponent, creature = got[0]
        assert wanted is None or check == shown.awaiting[wanted].check or creature
        assert (player if turn.side == "a" else opponent) in (name, None)
        self.checked["followed"] += 1


@pytest.mark.parametrize("seed", range(int(os.environ.get("EVENINGS", "6"))))
def test_the_four_rules_hold_and_every_roll_is_its_own_rerun(seed):
    evening = Evening(seed)
    for _ in range(150):
        evening.step()
    table, seen = evening.table, {}
    assert len(table.revisions) > 5 and evening.checked["undone"] > 30 and evening.checked["followed"]
    for roll in table.revisions:
        assert roll.revision == seen.get(roll.id, 0) + 1
        seen[roll.id] = roll.revision
        again = resolve(roll.game, roll.check, roll.params, roll.answers)
        assert (again.outcome.values if again.outcome else None) == roll.outcome
        assert [(die.kind, die.value, die.answer) for die in roll.dice if die.answer < len(roll.answers)] == [
            (die.kind, die.value, die.answer) for die in again.dice
        ]
        assert not any(die.doubt for die in roll.dice)
