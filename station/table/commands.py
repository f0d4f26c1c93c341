"""Everything that a person or another tool can tell the station, by HTTP or by MQTT."""

import unicodedata
import uuid
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    StrictInt,
    TypeAdapter,
    model_validator,
)
from pydantic_core import CoreSchema

from station.games.presets import MAX_THROWS


def _one_line(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if not name or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise ValueError("must be one line of text, and not blank")
    return name


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a roll's id")
    return value


Name = Annotated[str, Field(max_length=100), AfterValidator(_one_line)]
Who = Annotated[Name | StrictInt, Field(description="A player's or a creature's name, or their id.")]
Number = Annotated[int, Field(ge=0, lt=2**53)]
RollId = Annotated[Number, BeforeValidator(_not_a_flag)]
Amount = Annotated[StrictInt, Field(ge=-1_000_000, le=1_000_000)]
Pixels = Annotated[float, Field(ge=-100_000, le=100_000)]
Params = Annotated[dict[str, Any], Field(description="By name, as `GET /api/games` declares them.")]
RequestId = Annotated[str, Field(min_length=1, max_length=200)] | StrictInt
Label = Annotated[Name | None, BeforeValidator(lambda text: text or None), Field(description="What to call the roll.")]
Secret = Annotated[
    bool, BeforeValidator(lambda flag: flag or False), Field(description="It needs the game master's key.")
]
Throws = Annotated[StrictInt, Field(ge=1, le=MAX_THROWS, description="Dice that are left lying between them are kept.")]
OwnScope = Annotated[
    Literal["own"] | None, Field(description="Touch only what is the player's, or with none nobody's.")
]


class BaseCommand(BaseModel):
    """Fields that a later release adds are ignored, so that newer tools can talk to an older station."""

    model_config = ConfigDict(frozen=True, extra="allow")

    id: Annotated[str, Field(max_length=200)] | StrictInt | None = Field(
        default=None, description="Its repeat does nothing."
    )

    @property
    def ignored(self) -> list[str]:
        return list(self.model_extra or ())


class Start(BaseCommand):
    """Start a check, in place of any running one. Parameters left out take the counters' values, then the defaults."""

    type: Literal["start"]
    game: Name | None = None
    check: Name | None = None
    preset: Name | None = Field(default=None, description="Its name, in place of the game and check.")
    throws: Throws | None = None
    params: Params | None = None
    player: Who | None = None
    opponent: Who | None = None
    scope: OwnScope = None
    label: Label = None
    secret: Secret = False

    @model_validator(mode="after")
    def _names_one_check(self) -> Self:
        if bool(self.preset) == bool(self.game or self.check) or bool(self.game) != bool(self.check):
            raise ValueError("give either a game and a check, or a preset")
        return self


class FollowUp(BaseCommand):
    """Want one roll of a check that a result offers. Each of the state's `offers` carries its command."""

    type: Literal["follow-up"]
    roll: RollId
    offer: Name
    player: Who | None = None
    players: Annotated[list[Who], Field(max_length=100)] = []


class AskedPlayer(BaseModel):
    name: Name
    params: Params | None = None
    score: Amount | None = Field(default=None, description="It puts them on the board with no roll.")

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, entry: Any) -> Any:
        return {"name": entry} if isinstance(entry, str) else entry

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {"anyOf": [{"type": "string"}, handler(schema)]}


class AskedCreature(AskedPlayer):
    count: Annotated[StrictInt, Field(ge=1, le=100)] = Field(default=1, description="Several are numbered.")
    modifier: Annotated[StrictInt, Field(ge=-10_000, le=10_000)] = 0
    hit_points: Annotated[Amount, Field(ge=0)] | None = None
    armour_class: Annotated[Amount, Field(ge=0)] | None = None


class Ask(BaseCommand):
    """Ask each of some players and creatures for one roll, or with none anyone for one. It replaces nothing."""

    type: Literal["request"]
    request: RequestId = Field(default_factory=lambda: uuid.uuid4().hex[:12], description="Its rolls carry this id.")
    game: Name
    check: Name
    params: Params | None = None
    label: Label = None
    secret: Secret = False
    players: Annotated[list[AskedPlayer], Field(max_length=100)] | Literal["everyone"] | None = None
    creatures: Annotated[list[AskedCreature], Field(max_length=100)] = []
    thrower: Name | None = Field(default=None, description="The player whose claimed dice the creatures use.")
    difficulty: Amount | None = Field(default=None, description="The pass mark, which becomes the check's target.")
    throws: Throws | None = None
    join: bool = Field(default=False, description="Add them to the open request of that id.")
    presets: bool = Field(default=True, description="A player's preset with the label's name gives their own values.")
    keep: bool = Field(default=True, description="If false, it closes once it is answered.")


class NextTurn(BaseCommand):
    """Move the marker down a request's board, into the next round after the last row."""

    type: Literal["next-turn"]
    request: RequestId
    by: Literal[1, -1] = 1
    row: Number | None = Field(default=None, description="If given, it is refused unless the marker is there.")


class MoveRow(BaseCommand):
    """Put a row of a board before another, or with none last."""

    type: Literal["move-row"]
    request: RequestId
    row: Number
    before: Number | None = None


class RemoveRow(BaseCommand):
    """Take a row off a board. Its roll stays in the history."""

    type: Literal["remove-row"]
    request: RequestId
    row: Number


class Reveal(BaseCommand):
    """Make a secret roll public, or all of a request's. It needs the game master's key."""

    type: Literal["reveal"]
    roll: RollId | None = None
    request: RequestId | None = None


class TrayIsClear(BaseCommand):
    """Say that no secret dice lie in view, where the camera cannot tell. It needs the game master's key."""

    type: Literal["tray-is-clear"]


class Answer(BaseCommand):
    """Type dice, a choice's option or a bowl. With no check running, typed dice are a plain roll."""

    type: Literal["answer"]
    answer: Any
    player: Who | None = None
    side: Literal["a", "b"] | None = Field(default=None, description="For a side that throws before its turn.")
    to: Name | None = Field(
        default=None, description="The `key` of the roll that it is for. It is refused if that is no longer awaited."
    )
    part: bool = Field(
        default=False, description="More dice of this throw will follow. Without it, too few are refused."
    )
    secret: Secret = False


class Rethrow(BaseCommand):
    """Throw some of a roll's dice again. With no `answer`, its player's next throw gives the faces."""

    type: Literal["rethrow"]
    roll: RollId
    dice: Annotated[list[StrictInt], Field(min_length=1, max_length=1000, description="Places in the roll's `dice`.")]
    answer: list[Any] | None = Field(default=None, description="A face for each place.")


class Keep(BaseCommand):
    """End a roll that has throws left."""

    type: Literal["keep"]
    roll: RollId


class Correct(BaseCommand):
    """Replace a roll's answers. Later ones that no longer fit are dropped."""

    type: Literal["correct"]
    roll: RollId
    answers: list[Any]


class CorrectDie(BaseCommand):
    """Change one die, given by its place in the roll's `dice`."""

    type: Literal["correct-die"]
    roll: RollId
    die: Number
    value: StrictInt
    kind: Name | None = None
    face: Name | None = Field(default=None, description="The name of a symbol; `value` may then be 0.")


class BowlCommand(BaseCommand):
    roll: RollId | None = None
    to: Name | None = Field(default=None, description="In place of `roll`, the `key` of a roll in progress.")
    player: Who | None = Field(default=None, description="Whose that is, if several have begun the same check.")
    answer: Number | None = Field(default=None, description="The bowl's own `answer`; by default the newest bowl.")
    photo: Name | None = Field(default=None, description="It is refused if the bowl's photo is now another.")


class CorrectContact(BowlCommand):
    """Change the colour at one end of a contact in a bowl."""

    type: Literal["correct-contact"]
    contact: Number
    end: Literal["a", "b"]
    colour: Literal["red", "black", "neutral"]


class PlacedSphere(BaseModel):
    side: Literal["a", "b"]
    owner: Name | None = None
    centre: tuple[Pixels, Pixels] | None = None
    radius: Annotated[float, Field(gt=0, le=100_000)] | None = None


class SetBowl(BowlCommand):
    """Give a bowl's spheres and contacts, to correct it or to answer any question about it. It keeps its photo."""

    type: Literal["set-bowl"]
    spheres: Annotated[list[PlacedSphere], Field(max_length=100)]
    contacts: list[Any]


class Apply(BaseCommand):
    """Put a check, other parameters, a modifier or an owner on dice that have landed: by default the last roll's."""

    type: Literal["apply"]
    roll: RollId | None = None
    game: Name | None = None
    check: Name | None = None
    params: Params | None = None
    modifier: Annotated[StrictInt, Field(ge=-10_000, le=10_000)] | None = None
    player: Who | None = None
    label: Label = None


class Undo(BaseCommand):
    """Take back the newest step, whatever it was; or, with a `roll`, make that roll void."""

    type: Literal["undo"]
    roll: RollId | None = None
    scope: Literal["own", "table"] | None = Field(default=None, description="`own` looks only at the player's steps.")
    player: Who | None = None
    only: Name | None = Field(default=None, description="From the state's `undoable`: refuse if that has changed.")


class Restore(BaseCommand):
    """Take back the undo of a roll, or bring back an item of the state's `recoverable`: by default the newest."""

    type: Literal["restore"]
    roll: RollId | None = None
    item: Number | None = None


class Revert(BaseCommand):
    """Put a roll back as it was before its last correction, or as it was in one of its revisions."""

    type: Literal["revert"]
    roll: RollId
    revision: Number | None = None


class Resume(BaseCommand):
    """Make a reopened roll await its dice again."""

    type: Literal["resume"]
    roll: RollId


class Cancel(BaseCommand):
    """Stop waiting: drop the running checks and the open questions, or only one player's. Requests stay."""

    type: Literal["cancel"]
    request: RequestId | None = Field(default=None, description="Close this request, and drop nothing else.")
    player: Who | None = None
    scope: OwnScope = None


class Reply(BaseCommand):
    """Answer a question. Each of its options in the state carries this command, ready to send."""

    type: Literal["reply"]
    question: Number
    reply: Any


class Seat(BaseCommand):
    """Add or remove one; make the next throw claim its colours for one; forget theirs; or say that they are next."""

    type: Literal["add-player", "remove-player", "claim", "release", "throw-next"]
    player: Who


class AddCreature(BaseCommand):
    """Add a creature, which stays until it is removed. Only the game master sees its counters."""

    type: Literal["add-creature"]
    name: Name
    secret: Secret = False


class SetAway(BaseCommand):
    """One who is away is not awaited, and is not one of everyone."""

    type: Literal["set-away"]
    player: Who
    away: bool = True


class RenamePlayer(BaseCommand):
    """Change a player's name. Their earlier rolls follow, and the old name still means them."""

    type: Literal["rename-player"]
    player: Who
    name: Name


class SavePreset(BaseCommand):
    """Save a check under a name, in place of any of that name."""

    type: Literal["save-preset"]
    player: Who
    name: Name
    game: Name
    check: Name
    params: Params | None = None
    opponent: Who | None = None
    throws: Throws | None = None
    replace: bool = Field(default=True, description="If false, it is refused if there is a preset of that name.")


class SetPresets(BaseCommand):
    """Replace all of a player's presets, or none if a line is bad."""

    type: Literal["set-presets"]
    player: Who
    text: str = Field(description="One a line: `Name: NOTATION`, or `Name: GAME CHECK NAME=VALUE...`.")


class SetAdvantage(BaseCommand):
    """Give a character's next roll that can have it advantage or disadvantage, or with null neither."""

    type: Literal["set-advantage"]
    player: Who
    advantage: Literal["advantage", "disadvantage"] | None = "advantage"


class DeletePreset(BaseCommand):
    """Remove a saved check."""

    type: Literal["delete-preset"]
    player: Who
    name: Name


class SetCarried(BaseCommand):
    """Set values that carry on from roll to roll; null forgets one."""

    type: Literal["set-carried"]
    player: Who | None = None
    game: Name
    values: Params


class CounterCommand(BaseCommand):
    player: Who | None = Field(default=None, description="Without one, the table's own counter is meant.")
    counter: Name = Field(description="Its name or its label, in any letter case.")
    game: Name | None = Field(default=None, description="Needed only where two games have a counter so called.")


class Adjust(CounterCommand):
    """Move a counter up or down. It stops at its bounds."""

    type: Literal["adjust"]
    by: Amount


class SetCounter(CounterCommand):
    """Set a counter's value, its maximum or both, making it if there is none. A null maximum removes the maximum."""

    type: Literal["set-counter"]
    value: Amount | None = None
    maximum: Amount | None = None


class RemoveCounter(CounterCommand):
    """Remove a counter."""

    type: Literal["remove-counter"]


class Target(BaseModel):
    player: Who
    half: bool = False


class TakeOffer(BaseCommand):
    """Make the change to a counter that a recent roll offers, or take it back."""

    type: Literal["take-offer"]
    roll: RollId
    offer: Name
    player: Who | None = Field(default=None, description="Whom it is for, if the roll does not say.")
    take: bool = True
    targets: Annotated[list[Target], Field(max_length=200)] | None = Field(
        default=None, description="In place of `player`: everyone whom it is for, instead of any before."
    )


class Nudge(BaseCommand):
    """Read the tray again, as a tap on the button does; count dice that were set down; or make the demo throw now."""

    type: Literal["read-again", "count-it", "demo-throw"]


class ForgetLesson(BaseCommand):
    """Forget one thing that was taught about the table's dice."""

    type: Literal["forget-lesson"]
    lesson: Name | StrictInt


class ForgetSphere(BaseCommand):
    """Forget one taught sphere."""

    type: Literal["forget-sphere"]
    name: Name


class TeachSphere(BaseCommand):
    """Start, save or cancel the teaching of one sphere. No rolls are read meanwhile."""

    type: Literal["teach-sphere"]
    action: Literal["start", "save", "cancel"]
    owner: Name | None = None


class Calibrate(BaseCommand):
    """Start the guided calibration, or take one of its steps. No rolls are read meanwhile."""

    type: Literal["calibrate"]
    action: Name

    @property
    def ignored(self) -> list[str]:
        """Its other fields are the step's to read."""
        return []


TableCommand = (
    Start
    | FollowUp
    | Ask
    | NextTurn
    | MoveRow
    | RemoveRow
    | Reveal
    | TrayIsClear
    | Answer
    | Rethrow
    | Keep
    | Correct
    | CorrectDie
    | CorrectContact
    | SetBowl
    | Apply
    | Undo
    | Restore
    | Revert
    | Resume
    | Cancel
    | Reply
    | Seat
    | AddCreature
    | SetAway
    | RenamePlayer
    | SavePreset
    | SetPresets
    | SetAdvantage
    | DeletePreset
    | SetCarried
    | Adjust
    | SetCounter
    | RemoveCounter
    | TakeOffer
)
RigCommand = Nudge | ForgetLesson | ForgetSphere | TeachSphere | Calibrate
Command = Annotated[TableCommand | RigCommand, Field(discriminator="type")]

COMMAND: TypeAdapter[TableCommand | RigCommand] = TypeAdapter(Command)
TYPES: tuple[str, ...] = tuple(
    name for model in get_args(TableCommand | RigCommand) for name in get_args(model.model_fields["type"].annotation)
)
