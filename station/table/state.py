"""All that the table remembers between one throw or command and the next. It is stored whole, as JSON."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, model_validator

from station.table.records import Box, Frozen, Photo, Roll, RolledBowl, RolledDie, Side
from vision.spheres.values import BowlReading

FORMAT = 1
TABLE_ID = 0  # holds the counters that are no player's

Carried = dict[str, dict[str, Any]]  # by game, then by name
Maxima = dict[str, dict[str, int]]  # likewise


class Landed(RolledDie):
    """A die that is not yet part of a whole answer."""

    throw: int = 0  # dice that came together share this number
    question: int | None = None  # set while it is in doubt
    guesses: tuple[tuple[str, int], ...] = ()
    typed: Any = None  # as a person gave it, if the camera never saw it

    @property
    def entry(self) -> Any:
        """The die as the rules take it."""
        if self.typed is not None:
            return self.typed
        return {"value": self.value, "kind": self.kind} | ({"colour": self.colour} if self.colour else {})

    def but(self, **changes: Any) -> "Landed":
        return self.model_copy(update=changes)

    def plainly(self) -> RolledDie:
        return RolledDie(**{name: getattr(self, name) for name in RolledDie.model_fields})


class DiceSet(Frozen):
    colour: str
    rgb: tuple[int, int, int]


class Preset(Frozen):
    name: str
    game: str
    check: str
    params: dict[str, Any]


class Player(BaseModel):
    id: int = 0  # stays through a rename, and is never reused
    name: str
    colours: list[DiceSet] = []
    presets: list[Preset] = []
    carried: Carried = {}
    maxima: Maxima = {}


class OpenOffer(Frozen):
    """What a recent roll offers to do to a counter."""

    roll: int
    name: str
    label: str
    game: str
    counter: str
    side: str
    holder: int | None  # None if the roll does not say who that side is
    taken: tuple[int | None, ...]  # each time, with the holder who was picked for it


class Armed(BaseModel):
    """A check that was started. It stays, and gives a new roll for each throw, until it is replaced or cancelled."""

    number: int
    game: str
    check: str
    params: dict[str, Any]
    inherited: tuple[str, ...] = ()  # those of them that merely repeat the starter's carried values
    player: str | None = None  # None: it is anyone's
    opponent: str | None = None
    fresh: bool = True  # it has not finished yet, so someone is waiting for it
    follows: int | None = None  # the roll that called for it; it then gives only one roll
    sides: dict[str, Side] = {}  # which owner or colour played which side last time
    stand_ins: dict[str, str] = {}  # colours that play the part of those that the rules name


class OpenBowl(BaseModel):
    """A bowl that has been read, and waits for a question to be answered."""

    question: int
    photo: Photo | None
    reading: BowlReading


class PendingRoll(BaseModel):
    """A roll in progress."""

    game: str
    check: str
    params: dict[str, Any]
    inherited: tuple[str, ...] = ()
    player: str | None = None
    opponent: str | None = None
    armed: int | None = None  # the number of the armed check that it came from
    roll: int | None = None  # the roll that it reopens
    kept: int = 0  # how many answers that roll had when it was reopened
    plain: bool = False
    touched: int = 0
    answers: list[Any] = []
    dice: list[RolledDie] = []  # of those answers, and so locked
    gathered: list[Landed] = []  # towards the next answer
    early: list[Landed] = []  # side b's, thrown before its turn
    bowl: RolledBowl | None = None
    open_bowl: OpenBowl | None = None
    sides: dict[str, Side] = {}
    photos: list[Photo] = []
    notes: list[str] = []

    @property
    def begun(self) -> bool:
        return bool(self.answers or self.gathered or self.early or self.open_bowl or self.roll)


class Held(BaseModel):
    """Dice that belong to no roll until a question is answered."""

    question: int
    reason: Literal["unexplained", "moved", "owner", "sides", "misfit"]
    dice: list[Landed]
    photos: list[Photo] = []
    spots: list[Box] = []  # where something lies that was not read
    rival: list[Landed] = []  # the other account of which dice were thrown
    player: str | None = None
    problem: str = ""


class LastThrow(Frozen):
    photo: str | None
    number: int
    ids: tuple[int, ...]
    faces: tuple[tuple[str, int], ...] | None  # None if it was not sure


class TableState(BaseModel):
    format: int = FORMAT
    counter: int = 0  # numbers questions, throws and checks, and so also orders them
    players: list[Player] = []
    shared_colours: list[DiceSet] = []  # dice that are nobody's, and need no question
    carried: Carried = {}  # of rolls that are nobody's
    maxima: Maxima = {}
    counters_from: int | None = None  # the first roll that the counters' log covers
    game_in_play: str | None = None  # whose counters are shown
    change_offers: list[OpenOffer] = []
    claiming: str | None = None
    armed: list[Armed] = []
    plays: list[PendingRoll] = []
    held: list[Held] = []
    notices: list[str] = []
    rolled_at: int = 0
    last_throw: LastThrow | None = None
    spheres_in_bowl: int = 0
    bowl_photo: str | None = None  # of the spheres as they lie now

    @model_validator(mode="after")
    def _give_players_ids(self) -> "TableState":
        """The first release stored none."""
        for player in self.players:
            player.id = player.id or self.number()
        return self

    def number(self) -> int:
        self.counter += 1
        return self.counter

    def player(self, name: str | None) -> Player | None:
        return next((each for each in self.players if name and each.name.casefold() == name.casefold()), None)

    def player_by_id(self, player_id: int | None) -> Player | None:
        return next((each for each in self.players if each.id == player_id), None)

    def carried_by(self, name: str | None) -> Carried:
        if name is None:
            return self.carried
        player = self.player(name)
        return player.carried if player else {}  # one who has left keeps nothing

    def armed_for(self, play: PendingRoll) -> Armed | None:
        return next((armed for armed in self.armed if armed.number == play.armed), None)

    def insists(self, play: PendingRoll) -> bool:
        """Whether someone is waiting for this roll, rather than its check merely being left armed."""
        armed = self.armed_for(play)
        return play.begun or (armed is not None and armed.fresh)


@dataclass(frozen=True)
class TableSnapshot:
    """The table after a change. Its state is never changed again, so any thread may read it."""

    state: TableState
    last: Roll | None  # the newest roll that has not been undone
