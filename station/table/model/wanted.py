"""Rolls that are awaited, the dice that have been thrown for them, and dice that are nobody's yet."""

from typing import Any, Literal

from pydantic import Field

from station.table.model.audience import Audience, Record
from station.table.records import Box, Frozen, Photo, RolledBowl, RolledDie, Side
from vision.spheres.values import BowlReading

RequestId = str | int
Rank = tuple[tuple[float, ...], float]  # on a board, where the highest goes first: a score, and what breaks a tie
Doubt = Literal["unexplained", "moved", "owner", "sides", "misfit", "claim", "back"]


class Landed(RolledDie):
    """A die on its way to a roll."""

    picture: Photo | None = None
    tray_id: int | None = None  # the watcher's
    throw: int = 0  # dice that came together share this number
    audience: Audience = Audience.PUBLIC
    question: int | None = None  # set while it is in doubt
    guesses: tuple[tuple[str, int] | tuple[str, int, str], ...] = ()  # a kind, a value and perhaps a name
    emblem: Box | None = None  # shared by the dice of its throw that one answer settles
    typed: Any = None  # as a person gave it, if the camera never saw it
    role: str | None = None  # what it was thrown for, if it comes from before a correction

    @property
    def entry(self) -> Any:
        """The die as the rules take it."""
        if self.typed is not None:
            return self.typed
        known = {"colour": self.colour, "face": self.face}
        return {"value": self.value, "kind": self.kind} | {name: said for name, said in known.items() if said}

    def plainly(self) -> RolledDie:
        return RolledDie(**{name: getattr(self, name) for name in RolledDie.model_fields})


Pile = tuple[Landed, ...]


class Rethrow(Frozen):
    """Dice of a finished roll that are thrown again, or that may yet be."""

    roll: int
    places: tuple[int, ...] = ()  # in its dice; none until some are picked up
    dice: Pile = ()  # all of them, where the camera last saw them
    seen_in: Literal["tray", "photo"] | None = None  # unless a person named the places
    notes: tuple[str, ...] = ()


class Purpose(Record):
    """Which check, for whom and why. It passes from a wanted roll to its play, and on to the Roll."""

    game: str
    check: str
    params: dict[str, Any]
    inherited: tuple[str, ...] = ()  # those of them that are read from counters
    by: int | None = None  # None: anyone
    against: int | None = None
    thrower: int | None = None  # the player whose dice a creature uses
    label: str | None = None
    request: RequestId | None = None
    follows: int | None = None  # the roll that called for it
    optional: bool = False  # it is taken if its dice are thrown, and nobody is kept waiting
    throws_left: int = 0  # after the first
    rethrow: Rethrow | None = None  # its dice go into that roll, and make none of their own

    def purpose(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Purpose.model_fields if name != "id"}

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self.params.items() if name not in self.inherited}


class Result(Frozen):
    """What a board shows of a roll."""

    summary: str
    by: int | None = None
    score: int | None = None
    passed: bool | None = None
    order: tuple[float, ...] = ()
    secret: bool = False


class Wanted(Purpose):
    """A roll that was started, requested or called for. A request's are the rows of its board."""

    kind = "wanted"

    repeats: bool = False  # it gives a new roll for each throw, until it is replaced or cancelled
    fresh: bool = True  # it has given no roll yet, so someone is waiting for it
    last_against: int | None = None  # who took side b last time, if it is against anyone
    sides: dict[str, Side] = Field(default={})  # which owner or colour played which side last time
    stand_ins: dict[str, str] = Field(default={})  # colours that play the part of those that the rules name
    coloured: bool = False  # it stands in for a secret roll whose rules name all its dice's colours
    roll: int | None = None  # that answered it, if it does not repeat
    result: Result | None = None  # None while that roll is reopened
    moved: Rank | None = None  # where a person has put it on its board

    @property
    def owed(self) -> bool:
        return self.roll is None and self.result is None

    @property
    def rank(self) -> Rank:
        """Ties stay in the order asked, and those who have yet to roll come last."""
        return self.moved or (self.result.order if self.result else (), -self.id)


class OpenBowl(Frozen):
    """A bowl that has been read, and waits for a question to be answered."""

    question: int
    photo: Photo | None
    reading: BowlReading


class Play(Purpose):
    """A roll with its counters read, and the dice that it has so far. It is stored once it has any."""

    kind = "plays"
    sets = ("gathered", "early", "pictures", "notes")

    id: int = 0
    wanted: int | None = None
    shared: tuple[int, ...] = ()  # the wanted rolls of the creatures whose one throw it is
    roll: int | None = None  # that it reopens
    plain: bool = False
    touched: int = 0
    answers: tuple[Any, ...] = ()
    dice: Pile = ()  # of those answers, and so locked
    gathered: Pile = ()  # towards the next answer
    early: Pile = ()  # side b's, thrown before its turn
    set_aside: Pile = ()  # thrown with it, for the roll that it calls for
    advantaged: bool = False  # it uses up what its character set beforehand
    spare: dict[str, Landed | str | int] = Field(default={})  # by role, from before a correction
    bowls: tuple[RolledBowl, ...] = ()
    open_bowl: OpenBowl | None = None
    sides: dict[str, Side] = Field(default={})
    pictures: tuple[Photo, ...] = ()  # of its bowls
    notes: tuple[str, ...] = ()

    @property
    def begun(self) -> bool:
        return bool(self.answers or self.gathered or self.early or self.open_bowl or self.roll)

    @property
    def all_dice(self) -> Pile:
        return (*self.dice, *self.gathered, *self.early)

    @property
    def photos(self) -> tuple[Photo, ...]:
        shown = {bowl.photo for bowl in self.bowls}
        pictures = [*(die.picture for die in self.all_dice), *(each for each in self.pictures if each.name in shown)]
        return tuple({each.name: each for each in pictures if each}.values())

    @property
    def photographed(self) -> bool:
        return any(photo.photographed for photo in self.photos)

    @property
    def key(self) -> str:
        """Tells it from the other rolls that its player could answer, from before its first die until its last."""
        return f"roll-{self.roll}" if self.roll else f"check-{self.wanted}" if self.wanted else "plain"

    def emptied(self) -> "Play":
        return self.but(answers=(), dice=(), gathered=(), early=(), set_aside=(), bowls=(), open_bowl=None)


class Held(Record):
    """Dice that belong to no roll until a question is answered. Its id is the question's."""

    kind = "held"

    reason: Doubt
    dice: Pile
    by: int | None = None
    spots: tuple[Box, ...] = ()  # where something lies that was not read
    left_tray: int = 0  # how many of the last spots are where a die rolled out
    rival: Pile = ()  # the other account of which dice were thrown
    problem: str = ""

    @property
    def lasts(self) -> bool:
        """Throwing or typing again answers every question but whose dice these are."""
        return self.reason in ("owner", "claim", "back")

    @property
    def photos(self) -> tuple[Photo, ...]:
        return tuple({die.picture.name: die.picture for die in self.dice if die.picture}.values())

    @property
    def photographed(self) -> bool:
        """Then they are their sender's whatever their colours, and no throw in the tray answers for them."""
        return any(photo.photographed for photo in self.photos)


class Request(Record):
    """The wanted rolls whose `request` is its `name` are its rows."""

    kind = "requests"
    sets = ("strays",)

    name: RequestId
    first_roll: int  # earlier rolls of that name answered an earlier request
    label: str | None = None
    difficulty: int | None = None
    keep: bool = True
    marker: int | None = None  # the row whose turn it is
    marked_rank: Rank | None = None  # where that row then stood, in case it has gone since
    round: int = 0
    strays: tuple[int, ...] = ()  # rolls that were given to someone whose row had one already
