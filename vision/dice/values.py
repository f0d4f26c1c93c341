"""What goes into the dice reader and what comes out. Importing this loads no OpenCV."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from vision.pieces import FACES as FACES
from vision.pixels import Array, Box, Point, Rgb

MIRRORED = "The camera gives a mirror image, and the dice are read through it. Switch its mirroring off if you can."
COLOURS = ("white", "red", "black", "blue", "green", "yellow", "orange", "purple", "pink", "other")
STEADY_PHOTOS = 3

FaceLean = tuple[float, float, float]  # the x and y of a face's direction, as the lens sees it, and how clear it was
PastDie = tuple[Point, tuple[FaceLean, ...]]  # its place, in long sides from the picture's middle, and its faces
PastThrows = tuple[tuple[PastDie, ...], ...]  # oldest first


def kind_named(word: str) -> str:
    """The kind as FACES spells it, for a word as people type it."""
    word = word.strip().lower()
    return {"d100": "d%", "df": "dF"}.get(word, word)


class Doubt(StrEnum):
    """Why a die is not sure."""

    COCKED = "cocked"
    STACKED = "stacked"
    AT_EDGE = "at the edge"
    BLURRED = "blurred"
    LOGO = "logo"
    OTHER_KIND = "another kind"
    UNCLEAR = "unclear"


@dataclass(frozen=True)
class Guess:
    kind: str
    value: int
    confidence: float
    face: str | None = None

    def to_json(self) -> dict[str, Any]:
        return _face_json(self.kind, self.value, self.face) | {"confidence": round(self.confidence, 4)}


def _face_json(kind: str, value: int, face: str | None) -> dict[str, Any]:
    return {"kind": kind, "value": value} | ({"face": face} if face else {})


@dataclass(frozen=True)
class KnownFace:
    """A face that was read surely, with no help from other such faces."""

    kind: str
    value: int
    colour: str
    rgb: Rgb
    size: float  # in long sides of the picture
    features: bytes  # what the face reader saw, as signed bytes


@dataclass(frozen=True)
class KnownDice:
    """What the throws so far have shown of one table's, or one player's, dice. `known_dice.with_dice` adds to it."""

    faces: tuple[KnownFace, ...] = ()  # oldest first
    backwards: float = 0.0  # the log odds, by the numerals alone, that the pictures are mirrored
    counts: tuple[int, ...] = ()  # of the dice in the last few photos, oldest first

    @property
    def usual_count(self) -> int | None:
        """If the last photos all held as many dice, as those of one game do."""
        return self.counts[0] if len(self.counts) == STEADY_PHOTOS and len(set(self.counts)) == 1 else None

    @property
    def mirror_odds(self) -> float:
        """In logs, and allowing for how few cameras mirror."""
        return self.backwards - 3.0

    @property
    def mirrored(self) -> bool:
        return self.mirror_odds > 0


@dataclass(frozen=True)
class Die:
    """One die as read. An unsure die still carries its best guess."""

    kind: str
    value: int
    colour: str
    box: Box
    confidence: float
    doubt: Doubt | None = None
    guesses: tuple[Guess, ...] = ()  # the likeliest faces, best first
    rgb: Rgb = (128, 128, 128)  # the body's colour, for telling two players' sets apart
    leans: tuple[FaceLean, ...] = field(default=(), repr=False, compare=False)  # for learning where the camera is
    face: str | None = None  # the name that was taught for it, such as "skull"
    emblem: Box | None = None  # of dice in one picture that show the same untaught emblem, the first one's box
    proof: KnownFace | None = field(default=None, repr=False, compare=False)  # for learning the table's dice
    backwards: float = field(default=0.0, repr=False, compare=False)  # its numeral's log odds of a mirrored picture

    @property
    def sure(self) -> bool:
        return self.doubt is None

    @property
    def centre(self) -> Point:
        left, top, width, height = self.box
        return left + width / 2, top + height / 2

    def to_json(self) -> dict[str, Any]:
        return {
            **_face_json(self.kind, self.value, self.face),
            "colour": self.colour,
            "box": list(self.box),
            "confidence": round(self.confidence, 4),
            "sure": self.sure,
            "doubt": self.doubt.value if self.doubt else None,
            "guesses": [guess.to_json() for guess in self.guesses],
            "rgb": list(self.rgb),
        }


@dataclass(frozen=True)
class DiceReading:
    """Everything seen in one frame."""

    dice: tuple[Die, ...]
    unexplained: tuple[Box, ...] = ()  # places that may hold a die which was not read
    ms: float = 0.0
    mirrored: bool = False  # the picture is a mirror image, and was read as one

    @property
    def sure(self) -> bool:
        return not self.unexplained and all(die.sure for die in self.dice)

    def to_json(self) -> dict[str, Any]:
        return {
            "sure": self.sure,
            "ms": round(self.ms, 2),
            **({"mirrored": True} if self.mirrored else {}),
            "dice": [die.to_json() for die in self.dice],
            "unexplained": [list(box) for box in self.unexplained],
        }


@dataclass(frozen=True)
class Label:
    """What a person says that a die in a picture shows."""

    kind: str
    value: int
    box: Box | None = None
    name: str | None = None  # with a name, the value may be 0


@dataclass(frozen=True, eq=False)
class TaughtFace:
    """One sight of one face of a user's own die."""

    kind: str
    value: int
    features: Array  # what the face reader saw; only valid for the models that made it
    rgb: Rgb
    neighbours: tuple[int, ...] = ()  # the values read on the faces that adjoin it
    name: str | None = None  # with a name, the value may be 0


@dataclass(frozen=True)
class DiceHints:
    """What the rig and the running check know. All of it is optional."""

    kinds: frozenset[str] = frozenset()  # the kinds awaited; empty for any
    count: int | None = None  # how many dice should lie in the tray: with fewer found, the reader looks harder
    nadir_px: Point | None = None  # the point beneath the lens; the frame's centre if unknown
    lens_height_px: float | None = None  # the lens's height above the floor, in the floor's pixels (its focal length)
    tray_px: tuple[Point, ...] = ()  # the tray's outline; dice outside it are ignored
    die_size_px: float | None = None  # the edge of a 16 mm cube lying in the tray
    changed: tuple[Box, ...] = ()  # where the tray differs from before the throw; each should hold a die
    taught: tuple[TaughtFace, ...] = ()
    past_throws: PastThrows = ()  # earlier throws under this camera, from `vision.dice.cameras.with_throw`
    known: KnownDice = KnownDice()

    @property
    def calibrated(self) -> bool:
        """Whether the camera's place is known, and with it the way that a flat die leans."""
        return self.nadir_px is not None and self.lens_height_px is not None
