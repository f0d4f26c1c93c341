"""All that the table remembers between one throw or command and the next. `stored` says how it is kept."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, model_validator

from station.table.names import Names
from station.table.records import Box, Frozen, Photo, Roll, RolledBowl, RolledDie, Side
from vision.spheres.values import BowlReading

FORMAT = 2
TABLE_ID = 0  # holds the counters that are no player's

Carried = dict[str, dict[str, Any]]  # by game, then by name
Maxima = dict[str, dict[str, int]]  # likewise
RequestId = str | int


class Landed(RolledDie):
    """A die that is not yet part of a whole answer."""

    throw: int = 0  # dice that came together share this number
    question: int | None = None  # set while it is in doubt
    guesses: tuple[tuple[str, int], ...] = ()
    typed: Any = None  # as a person gave it, if the camera never saw it
    role: str | None = None  # what it was thrown for, if it comes from before a correction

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
    """Each field is replaced whole and never changed in place, since successive states share their values."""

    id: int = 0  # stays through a rename, and is never reused
    name: str
    former_names: list[str] = []  # which still mean this player, until someone else takes one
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


class Result(Frozen):
    """What a board shows of a roll."""

    player: str | None = None
    summary: str
    score: int | None = None
    passed: bool | None = None
    order: tuple[float, ...] = ()  # the highest goes first
    secret: bool = False


class AskedRoll(Frozen):
    """One of a request's rolls: a player's, a creature's, or with neither anyone's."""

    player: int | None = None
    creature: str | None = None
    game: str
    check: str
    params: dict[str, Any]
    roll: int | None = None
    result: Result | None = None  # None while that roll is reopened

    def filled(self, roll: int | None, result: Result | None) -> "AskedRoll":
        return self.model_copy(update={"roll": roll, "result": result})


class Request(Frozen):
    id: RequestId
    number: int
    first_roll: int  # earlier rolls with its id answered an earlier request
    label: str | None = None
    secret: bool = False
    asked: tuple[AskedRoll, ...]
    thrower: int | None = None  # the player whose dice the creatures use
    difficulty: int | None = None
    keep: bool = True
    turn: int | None = None  # a place in `asked`
    round: int = 0


class SecretThrow(Frozen):
    """A throw that has secret dice in it, and the pictures that show them."""

    photo: str | None
    also_in: tuple[str, ...] = ()
    rolls: tuple[int, ...] = ()  # those that have yet to be revealed
    lying: tuple[int, ...] = ()  # the watcher's ids of its dice
    taken: tuple[int, ...] = ()  # reported as taken out, which the next throw will confirm
    in_bowl: bool = False

    @property
    def photos(self) -> tuple[str, ...]:
        return (self.photo, *self.also_in) if self.photo else self.also_in


class Purpose(BaseModel):
    """What a roll is for. It passes from the armed check to the roll in progress, and on to the Roll."""

    label: str | None = None
    secret: bool = False
    request: RequestId | None = None
    creature: str | None = None
    thrower: str | None = None  # the player whose dice that creature uses

    def purpose(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Purpose.model_fields}


class Armed(Purpose):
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
    last_opponent: str | None = None  # who took side b last time, if it is against anyone
    asked_at: int = 0  # its request's number; it then gives only one roll
    places: tuple[int, ...] = ()  # in that request's `asked`; several for creatures that throw together

    @property
    def is_own_check(self) -> bool:
        """A player has one at most."""
        return self.follows is None and self.request is None


class OpenBowl(BaseModel):
    """A bowl that has been read, and waits for a question to be answered."""

    question: int
    photo: Photo | None
    reading: BowlReading


class PendingRoll(Purpose):
    """A roll in progress."""

    game: str
    check: str
    params: dict[str, Any]
    inherited: tuple[str, ...] = ()
    player: str | None = None
    opponent: str | None = None
    armed: int | None = None  # the number of the armed check that it came from
    roll: int | None = None  # the roll that it reopens
    revision: int | None = None  # the revision of that roll that it goes on from
    kept: int = 0  # how many answers that roll had when it was reopened
    plain: bool = False
    touched: int = 0
    answers: list[Any] = []
    dice: list[RolledDie] = []  # of those answers, and so locked
    gathered: list[Landed] = []  # towards the next answer
    early: list[Landed] = []  # side b's, thrown before its turn
    spare: dict[str, Landed | str | int] = {}  # by role: dice and choices from before a correction, to use if due
    bowl: RolledBowl | None = None
    earlier_bowls: tuple[RolledBowl, ...] = ()
    open_bowl: OpenBowl | None = None
    sides: dict[str, Side] = {}
    photos: list[Photo] = []
    notes: list[str] = []

    @property
    def begun(self) -> bool:
        return bool(self.answers or self.gathered or self.early or self.open_bowl or self.roll)

    @property
    def photographed(self) -> bool:
        return any(photo.photographed for photo in self.photos)

    @property
    def has_a_step(self) -> bool:
        """Whether it has anything that no stored revision has."""
        thrown = any(die.throw for die in [*self.gathered, *self.early])
        return bool(self.open_bowl or len(self.answers) > self.kept or thrown)

    @property
    def key(self) -> str:
        """Tells it from the other rolls that its player could answer, from before its first die until its last."""
        return f"roll-{self.roll}" if self.roll else f"check-{self.armed}" if self.armed else "plain"


class Held(BaseModel):
    """Dice that belong to no roll until a question is answered."""

    question: int
    reason: Literal["unexplained", "moved", "owner", "sides", "misfit", "claim"]
    dice: list[Landed]
    photos: list[Photo] = []
    spots: list[Box] = []  # where something lies that was not read
    rival: list[Landed] = []  # the other account of which dice were thrown
    player: str | None = None
    problem: str = ""
    secret: bool = False  # they may be a secret roll's, so only the game master is asked

    @property
    def lasts(self) -> bool:
        """Throwing or typing again answers every question but whose dice these are."""
        return self.reason in ("owner", "claim")

    @property
    def photographed(self) -> bool:
        """Then they are `player`'s whatever their colours, and no throw in the tray answers for them."""
        return any(photo.photographed for photo in self.photos)


class RemovedCounter(Frozen):
    holder: int
    game: str
    name: str
    value: Any
    maximum: int | None


class Discarded(Frozen):
    """What one command or throw dropped."""

    id: int
    what: str
    player: str | None = None
    roll: int | None = None
    revision: int | None = None  # of that roll, to be reinstated
    armed: tuple[Armed, ...] = ()
    plays: tuple[PendingRoll, ...] = ()
    held: tuple[Held, ...] = ()
    preset: Preset | None = None
    colours: tuple[DiceSet, ...] = ()
    seat: Player | None = None
    counter: RemovedCounter | None = None
    taught: str | None = None  # a forgotten file of the profile, which the teaching service holds until a restart

    @property
    def holders(self) -> tuple[PendingRoll | Held, ...]:
        return (*self.plays, *self.held)

    @property
    def secret(self) -> bool:
        return any(each.secret for each in self.armed) or any(each.secret for each in self.holders)


class Correction(Frozen):
    """A person's change to a finished roll."""

    roll: int
    before: int  # the revision that it replaced
    after_roll: int  # the newest roll when it was made
    players: tuple[int, ...]  # the ids of those whose roll it was or became


class LastThrow(Frozen):
    photo: str | None
    number: int
    ids: tuple[int, ...]
    boxes: tuple[Box, ...] = ()  # one for each id
    next_roll: int = 0  # the id that the next new roll had
    reopened: tuple[int, ...] = ()  # the earlier rolls that were awaiting dice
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
    claimants: list[str] = []  # the next throws claim their colours, in this order
    armed: list[Armed] = []
    plays: list[PendingRoll] = []
    held: list[Held] = []
    notices: list[str] = []
    rolled_at: int = 0
    last_throw: LastThrow | None = None
    spheres_in_bowl: int = 0
    bowl_photo: str | None = None  # of the spheres as they lie now
    names: Names = Names()
    discarded: tuple[Discarded, ...] = ()  # oldest first
    corrections: tuple[Correction, ...] = ()  # oldest first
    changed_from: int = 0  # the counter before the last throw or command
    requests: tuple[Request, ...] = ()  # oldest first
    notices_are_secret: bool = False
    secret_throws: tuple[SecretThrow, ...] = ()
    newest_photo: int = 0  # that the table has been told of
    photos_hidden_through: int = 0

    @model_validator(mode="after")
    def _give_players_ids(self) -> "TableState":
        """The first release stored none."""
        for player in self.players:
            player.id = player.id or self.number()
        return self

    def number(self) -> int:
        self.counter += 1
        return self.counter

    @property
    def claiming(self) -> str | None:
        """A claim waits while the game master is about to throw in secret."""
        waits = self.claimants and any(each.secret and each.player is None and each.fresh for each in self.armed)
        return None if waits else next(iter(self.claimants), None)

    def player(self, name: str | None) -> Player | None:
        """In any letter case, and by a former name too."""
        if not name:
            return None
        name = name.casefold()
        return next((each for each in self.players if each.name.casefold() == name), None) or next(
            (each for each in self.players if name in map(str.casefold, each.former_names)), None
        )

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
        return play.begun or (armed is not None and (armed.fresh or armed.secret))

    @property
    def has_secret_dice_lying(self) -> bool:
        return any(each.lying or each.in_bowl for each in self.secret_throws)

    @property
    def awaits_a_secret(self) -> bool:
        return any(each.secret for holders in (self.armed, self.plays, self.held) for each in holders)


@dataclass(frozen=True)
class TableSnapshot:
    """The table after a change. Its state is never changed again, so any thread may read it."""

    state: TableState
    last: Roll | None  # the newest roll that has not been undone

    def hides_photo(self, name: str) -> bool:
        """From the public. A photo is on disk a moment before the table knows whether it shows secret dice."""
        state = self.state
        if name.isdecimal() and int(name) > state.newest_photo:
            return state.awaits_a_secret or state.has_secret_dice_lying
        return name in self._hidden_photos or (name.isdecimal() and int(name) <= state.photos_hidden_through)

    @cached_property
    def _hidden_photos(self) -> frozenset[str]:
        return frozenset(name for each in self.state.secret_throws for name in each.photos)
