"""The Roll, as it is stored, listed and published."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

Box = tuple[int, int, int, int]
Side = Literal["a", "b"]


class Frozen(BaseModel):
    """Never changed in place: a changed copy takes its place, so a refused command leaves nothing behind."""

    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Photo(Frozen):
    name: str
    width: int
    height: int
    photographed: bool = Field(default=False, description="A player sent it; it is not from the station's camera.")


class EarlierFace(Frozen):
    value: int
    face: str | None = None
    colour: str | None = None
    source: Literal["read", "typed"] = "typed"


class RolledDie(Frozen):
    kind: str
    value: int
    face: str | None = Field(default=None, description="The name of a symbol. Its `value` is then 0 unless given one.")
    colour: str | None = None
    source: Literal["read", "typed"] = Field(
        default="typed", description="`typed` also covers a die that was corrected."
    )
    side: Side = "a"
    answer: int = Field(default=0, description="Which of the roll's answers holds it.")
    counted: bool = True
    photo: str | None = None
    box: Box | None = Field(default=None, description="Left, top, width and height in that photo's pixels.")
    confidence: float | None = None
    rgb: tuple[int, int, int] | None = None
    was: int | None = Field(default=None, description="The value that it had before a person changed it.")
    earlier: tuple[EarlierFace, ...] = Field(default=(), description="Before it was thrown again, oldest first.")
    stage: str | None = Field(default=None, description="Its throw in a chain, whose hits are those `counted`.")
    doubt: str | None = Field(default=None, description="Why it is unsure. Only in a roll that is still in progress.")

    @property
    def shown(self) -> tuple[str, int, str | None]:
        return self.kind, self.value, self.face

    @property
    def faces(self) -> tuple[EarlierFace, ...]:
        """Every one that it has fallen on, this one last."""
        return (*self.earlier, EarlierFace(value=self.value, face=self.face, colour=self.colour, source=self.source))


class RolledSphere(Frozen, title="Sphere"):
    owner: str
    side: Side = "a"
    centre: tuple[float, float] | None = None
    radius: float | None = None


class RolledContact(Frozen, title="Contact"):
    a: int
    b: int
    a_colour: str
    b_colour: str
    sure: bool = True
    won_by: int | None = Field(default=None, description="The sphere that wins here; null for equal colours.")


class RolledBowl(Frozen, title="Bowl"):
    photo: str | None = None
    answer: int = Field(default=0, description="Which of the roll's answers it is.")
    spheres: tuple[RolledSphere, ...]
    contacts: tuple[RolledContact, ...]
    by_hand: bool = Field(default=False, description="A person set or corrected it, so it is not read again.")


class BowlDraft(Frozen):
    """The best guess at a bowl that is asked about. A `set-bowl` command answers with it, changed as need be."""

    to: str
    player: str | None
    opponent: str | None
    wanted: dict[Side, int] = Field(description="How many spheres each side must have.")
    bowl: RolledBowl
    near_misses: tuple[RolledContact, ...] = Field(description="The paints of spheres that nearly touch.")


class Roll(Frozen):
    id: int = Field(description="Grows, and is never reused.")
    revision: int = Field(
        description="Starts at 1, and grows. A message with an id and a revision seen before is a repeat."
    )
    status: Literal["resolved", "waiting", "void"]
    change: Literal[
        "rolled",
        "corrected",
        "applied",
        "completed",
        "followed",
        "undone",
        "restored",
        "reverted",
        "revealed",
        "rethrown",
    ] = "rolled"
    time: str = Field(description="When it first resolved, in ISO 8601. Order rolls by id, not by this.")
    clock_synced: bool | None = Field(
        default=None, description="Whether the clock had been set by then; null if unknown."
    )
    evening: str = Field(description="The local date on which the evening began; a day turns at 06:00.")
    station: str
    player: str | None = None
    opponent: str | None = None
    player_id: int | None = Field(default=None, description="Unlike the name, it stays through a rename.")
    opponent_id: int | None = None
    game: str
    check: str
    title: str = Field(default="", description="Its label if it has one, and otherwise its check's title.")
    label: str | None = Field(default=None, description="A preset's name, or the label of its `start` or request.")
    request: str | int | None = Field(default=None, description="The id of the request that it answers.")
    creature: str | None = Field(default=None, description="Whom the game master made it for.")
    creature_id: int | None = None
    secret: bool = Field(default=False, description="If so, only the game master gets its check, dice and outcome.")
    plain: bool = Field(default=False, description="No check was started for it.")
    params: dict[str, Any]
    answers: tuple[Any, ...]
    dice: tuple[RolledDie, ...] = Field(
        default=(), description="While it is `waiting`, also those of a throw that is not yet a whole answer."
    )
    outcome: dict[str, Any] | None
    natural: Literal[1, 20] | None = Field(default=None, description="Set if its lone or kept d20 shows 20 or 1.")
    throws_left: int = Field(default=0, description="They can be taken while it is the state's `keeping`.")
    follows: int | None = Field(default=None, description="The roll that called for it, as a hit does for damage.")
    summary: str
    working: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    odds: dict[str, Any] | None = Field(
        default=None, description="The odds before the throw, if they were known in time."
    )
    photos: tuple[Photo, ...] = ()
    photographed: bool = Field(default=False, description="Some of it was read from a photo that a player sent.")
    bowl: RolledBowl | None = None
    earlier_bowls: tuple[RolledBowl, ...] = Field(default=(), description="The ties that were raised, oldest first.")
    inherited: tuple[str, ...] = Field(default=(), description="The parameters that were read from counters.")
    carried: dict[str, Any] = Field(default={}, description="The values that it hands on to the player's next roll.")

    @property
    def by(self) -> int | None:
        """The character whose roll it is."""
        return self.player_id or self.creature_id

    @property
    def lacks_odds(self) -> bool:
        """It resolved before its odds were known, so the state shows them once they are."""
        return self.odds is None and self.outcome is not None and self.status == "resolved"
