"""The table by itself, with its history in memory: commands and throws in, rolls and the view out."""

import itertools
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from station.history.table import notes
from station.history.table.opening import open_table
from station.table import table
from station.table.answers import bowl, photos, tray
from station.table.command_parsing import parse_command
from station.table.inputs import Knock
from station.table.model.audience import Audience
from station.table.model.state import TableSnapshot, TableState
from station.table.model.transaction import Stamp, Transaction
from station.table.records import Photo
from station.tracking.events import TrayThrow
from station.views import public
from station.views.table import view
from vision.dice.values import FACES, DiceReading, Die, Doubt, Guess
from vision.spheres.values import BowlReading, SeenContact, Sphere, certainly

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
    usual = {"time_s": 10.0 * next(_ids), "ids": tuple(next(_ids) for _ in seen), "lying": old, "tumbled": True}
    return TrayThrow(frame=0, image=image, dice=seen, **usual | more)


def reading(owners, *contacts, problems=()):
    spheres = tuple(Sphere(owner, (100.0 + 80 * at, 200.0), 40.0) for at, owner in enumerate(owners.split()))
    return BowlReading(spheres, tuple(SeenContact(*contact, (140.0, 200.0)) for contact in contacts), problems)


class Table:
    """It goes in by the running station's own entries, and checks that each change is stored whole."""

    def __init__(self):
        self.state = TableState()
        self.note, self.parts = None, {}
        self.revisions = []
        self.lessons = []
        self.entries = {}
        self.now = datetime(2026, 12, 24, 20, 15, tzinfo=UTC)
        self._photos = 0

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

    def next_revision(self, roll):
        return roll.revision + 1

    def before(self, roll):
        return self.find(roll.id, roll.revision - 1)

    def latest_of(self, character):
        standing = [roll for roll in reversed(self.rolls) if roll.status != "void"]
        return next((roll for roll in standing if character in (roll.by, roll.opponent_id or roll.by)), None)

    def table_json(self):
        return self.note

    def table_parts(self):
        return self.parts

    def signers(self):
        return []

    def next_entry(self, holder, start):
        places = [place for place in self.entries if place[0] == holder and place[1] >= start]
        return self.entries[min(places)] if places else None

    def entries_of(self, roll_id):
        return [entry for entry in self.entries.values() if entry.roll == roll_id]

    # Playing

    @property
    def snapshot(self):
        return TableSnapshot(self.state, self.latest())

    @property
    def view(self):
        return view(self.snapshot, lambda play: None)

    @property
    def public(self):
        return view(public.table(self.snapshot), lambda play: None, self.state)

    @property
    def question(self):
        (only,) = self.view.questions
        return only

    def turn(self, act, keyed=True):
        def whole(tx):
            act(tx)
            table.finish(tx)

        rolls = self._commit(whole, keyed)
        while self.state.behind:
            rolls += self._commit(lambda tx: table.catch_up(tx, self.state))
        return rolls

    def _commit(self, act, keyed=True):
        act(tx := Transaction(self.state, self, Stamp("table", self.now), actor=Audience.of(keyed)))
        self.entries = self.entries | {(entry.holder, entry.position): entry for entry in tx.counter_log.written}
        self.parts = {name: text for name, text in (self.parts | notes.parts(tx.state, tx.written)).items() if text}
        self.state, self.note = tx.state, notes.head(tx.state)
        self.revisions += tx.rolls
        self.lessons += tx.confirmed
        return tx.rolls

    def restart(self):
        tx, parts = open_table(self, Stamp("table", self.now))
        self.state, self.parts = tx.state, {name: text for name, text in (self.parts | parts()).items() if text}

    def send(self, type_, /, keyed=None, **fields):
        """As a player, unless it is `keyed` or makes something secret."""
        command = parse_command({"type": type_, **fields})
        keyed = fields.get("secret", type_ in ("reveal", "tray-is-clear")) if keyed is None else keyed
        return self.turn(lambda turn: table.obey(turn, command), keyed)

    def master(self, type_, /, **fields):
        return self.send(type_, keyed=True, **fields)

    def start(self, game, check, player=None, opponent=None, **params):
        return self.send("start", game=game, check=check, params=params, player=player, opponent=opponent)

    def roll(self, notation, player=None):
        return self.start("dice", "roll", player, notation=notation)

    def answer(self, answer, **fields):
        return self.send("answer", answer=answer, **fields)

    def throw(self, *dice, gone=(), **more):
        return self.land(as_throw(dice, **more), self._photo(), gone)

    def land(self, throw, photo=None, gone=()):
        return self.turn(lambda turn: tray.land(turn, throw, photo, gone, time_s=throw.time_s))

    def photograph(self, player, *dice, unexplained=(), keyed=False):
        seen, photo = DiceReading(as_throw(dice).dice, unexplained), self._photo().but(photographed=True)
        return self.turn(lambda turn: photos.land(turn, player, seen, photo), keyed)

    def bowl(self, reading, again=False):
        return self.turn(lambda turn: bowl.rest(turn, reading, self._photo(), again))

    def tap(self, label, question=None):
        question = question or self.question
        (command,) = [button.command for button in [*question.options, *question.more] if button.label == label]
        return self.send("reply", keyed=question.secret, question=command["question"], reply=command["reply"])

    def value(self, player, name):
        return next((each.value for each in self.view.counters if (each.player, each.name) == (player, name)), None)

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

    def press(self, button, keyed=None):
        fields = {key: value for key, value in button.command.items() if key != "type"}
        return self.send(button.command["type"], keyed=keyed, **fields)

    def turn_of(self, player):
        return next(turn for turn in self.view.turns if turn.player == player)

    def claim(self, **colours):
        for player, colour in colours.items():
            self.send("claim", player=player)
            self.throw(("d6", 1, colour))

    def _photo(self):
        self._photos += 1
        return Photo(name=f"{self._photos:06}", width=1280, height=720)


class LyingDice:
    """Dice that stay where they fell. `table` is a Table, or a function that takes each throw."""

    def __init__(self, table):
        self.table, self.lying = table, {}

    def throw(self, *dice, picked_up=(), knocked=None, **more):
        """Those `picked_up` first, and those `knocked` to another face, are named by their faces."""
        for value in picked_up:
            del self.lying[self._showing(value)]
        knocks = []
        for was, now in (knocked or {}).items():
            die = self.lying.pop(key := self._showing(was))
            knocks.append(Knock(key, die, replace(die, value=now)))
        boxes = [(50 * (len(self.lying) + at), next(_ids) % 400, 40, 40) for at in range(len(dice))]
        throw = as_throw(dice, boxes=boxes, knocked=tuple(knocks), **more)
        throw = replace(throw, lying=tuple(self.lying.values()), lying_ids=tuple(self.lying))
        self.lying |= dict(zip(throw.ids, throw.dice, strict=True)) | {knock.id: knock.now for knock in knocks}
        return self.table.land(throw, self.table._photo()) if isinstance(self.table, Table) else self.table(throw)

    def renumber(self):
        self.lying = {next(_ids): die for die in self.lying.values()}

    def _showing(self, value):
        return next(key for key, die in self.lying.items() if die.value == value)
