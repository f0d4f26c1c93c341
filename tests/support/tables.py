"""The table by itself, with its history in memory: commands and throws in, rolls and the view out."""

import itertools
from datetime import UTC, datetime

import numpy as np

from station.table import bowl, stored, table, throws, view
from station.table.command_parsing import parse_command
from station.table.records import Photo
from station.table.state import TableState
from station.table.transaction import Stamp, Transaction
from station.tracking.events import TrayThrow
from vision.dice.values import FACES, Die, Doubt, Guess
from vision.spheres.values import BowlReading, Contact, Sphere, certainly

RGB = {
    "white": (235, 235, 230),
    "red": (190, 30, 35),
    "crimson": (175, 25, 45),
    "black": (25, 25, 28),
    "blue": (35, 70, 190),
    "green": (30, 140, 60),
    "yellow": (230, 200, 40),
    "orange": (235, 125, 25),
    "purple": (115, 50, 160),
}
RED, BLACK, NEUTRAL = map(certainly, ("red", "black", "neutral"))
_ids = itertools.count(1)


def as_die(kind, value, colour="white", doubt=None, box=(0, 0, 40, 40)):
    other = next(face for face in FACES[kind] if face != value)
    guesses = (Guess(kind, value, 0.5), Guess(kind, other, 0.3)) if doubt else ()
    word = "red" if colour == "crimson" else colour
    return Die(kind, value, word, tuple(box), 0.5 if doubt else 0.99, doubt and Doubt(doubt), guesses, RGB[colour])


def as_throw(dice, image=None, boxes=None, lying=(), **more):
    """A die is (kind, value), then perhaps a colour and a doubt; a bare number is a white d6."""
    dice = [("d6", die) if isinstance(die, int) else die for die in dice]
    boxes = boxes or [(50 * at, 0, 40, 40) for at in range(len(dice))]
    seen = tuple(as_die(*die, box=box) for die, box in zip(dice, boxes, strict=True))
    old = tuple(as_die("d6", value, box=(50 * at, 300, 40, 40)) for at, value in enumerate(lying))
    image = np.zeros((8, 8, 3), np.uint8) if image is None else image
    return TrayThrow(0, 0.0, image, dice=seen, **{"ids": tuple(next(_ids) for _ in seen), "lying": old, **more})


def reading(owners, *contacts, problems=()):
    spheres = tuple(Sphere(owner, (100.0 + 80 * at, 200.0), 40.0) for at, owner in enumerate(owners.split()))
    return BowlReading(spheres, tuple(Contact(*contact, (140.0, 200.0)) for contact in contacts), problems)


class Table:
    """Every turn starts from the stored JSON, as it would after a restart."""

    def __init__(self):
        self.stored = TableState().model_dump_json()
        self.revisions = []
        self.lessons = []
        self.entries = {}
        self.now = datetime(2026, 12, 24, 20, 15, tzinfo=UTC)
        self._photos = itertools.count(1)

    # The ledger

    @property
    def rolls(self):
        """Each roll's newest revision, oldest roll first."""
        return list({roll.id: roll for roll in self.revisions}.values())

    def next_id(self):
        return len(self.rolls) + 1

    def find(self, roll_id, revision=None):
        if revision is not None:
            return next((roll for roll in self.revisions if (roll.id, roll.revision) == (roll_id, revision)), None)
        return next((roll for roll in self.rolls if roll.id == roll_id), None)

    def latest(self):
        return next((roll for roll in reversed(self.rolls) if roll.status != "void"), None)

    def latest_of(self, player, names):
        standing = [names.on(roll) for roll in reversed(self.rolls) if roll.status != "void"]
        return next((roll for roll in standing if player in (roll.player, roll.opponent or roll.player)), None)

    def next_entry(self, holder, start):
        places = [place for place in self.entries if place[0] == holder and place[1] >= start]
        return self.entries[min(places)] if places else None

    def entries_of(self, roll_id):
        return [entry for entry in self.entries.values() if entry.roll == roll_id]

    # Playing

    @property
    def state(self):
        return TableState.model_validate_json(self.stored)

    @property
    def view(self):
        return view.view(self.state, self.latest(), lambda play: None)

    @property
    def question(self):
        (only,) = self.view.questions
        return only

    def turn(self, act):
        before = self.state
        as_it_was = before.model_dump_json()
        turn = Transaction(stored.working_copy(before), self, Stamp("table", self.now))
        act(turn)
        table.finish(turn)
        self.entries |= {(entry.holder, entry.position): entry for entry in turn.counter_log.written}
        assert before.model_dump_json() == as_it_was, "a snapshot that other threads read was changed"
        self.stored = turn.state.model_dump_json()
        self.revisions += turn.rolls
        self.lessons += turn.confirmed
        return turn.rolls

    def send(self, type_, /, **fields):
        command = parse_command({"type": type_, **fields})
        return self.turn(lambda turn: table.obey(turn, command))

    def start(self, game, check, player=None, opponent=None, **params):
        return self.send("start", game=game, check=check, params=params, player=player, opponent=opponent)

    def roll(self, notation, player=None):
        return self.start("dice", "roll", player, notation=notation)

    def answer(self, answer, **fields):
        return self.send("answer", answer=answer, **fields)

    def throw(self, *dice, **more):
        return self.turn(lambda turn: throws.land(turn, as_throw(dice, **more), self._photo()))

    def bowl(self, reading, again=False):
        return self.turn(lambda turn: bowl.rest(turn, reading, self._photo(), again))

    def tap(self, label, question=None):
        question = question or self.question
        (command,) = [button.command for button in [*question.options, *question.more] if button.label == label]
        return self.send("reply", question=command["question"], reply=command["reply"])

    def counters(self, player):
        """Those shown beside the player's name, by label: "7/10"."""
        shown = [each for each in self.view.counters if each.player == player and each.in_play]
        return {each.label: each.text + ("" if each.maximum is None else f"/{each.maximum}") for each in shown}

    def take(self, label, **fields):
        """Tap the newest offer so labelled."""
        command = [offer.command for offer in self.view.change_offers if offer.label == label][-1]
        return self.send("take-offer", roll=command["roll"], offer=command["offer"], **fields)

    def play(self, name, player, *answers, opponent=None, **params):
        """Start a check, given as "GAME CHECK", type its answers and return the last roll."""
        self.start(*name.split(), player, opponent, **params)
        for answer in answers:
            self.answer(answer)
        return self.rolls[-1]

    def press(self, button):
        return self.send(
            button.command["type"], **{key: value for key, value in button.command.items() if key != "type"}
        )

    def turn_of(self, player):
        return next(turn for turn in self.view.turns if turn.player == player)

    def claim(self, **colours):
        for player, colour in colours.items():
            self.send("claim", player=player)
            self.throw(("d6", 1, colour))

    def _photo(self):
        return Photo(name=f"{next(self._photos):06}", width=1280, height=720)
