"""What goes into the bowl reader and what comes out. Importing this loads no OpenCV."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Literal

from vision.pieces import PAINTS as PAINTS
from vision.pixels import Array, Box, Image, Point, Rgb
from vision.spheres.chances import BEATS, Trials

NEUTRAL, RED, BLACK = range(3)
METHODS = {"neutral": "Force", "red": "Focus", "black": "Finesse"}
MAX_SPHERES = 12
SURE_CHANCE = 0.89  # a winner, or a contact, less likely than this is asked about

Chances = tuple[float, float, float]


def certainly(paint: str) -> Chances:
    if paint not in PAINTS:
        raise ValueError(f"a contact is neutral, red or black, not {paint!r}")
    return float(paint == "neutral"), float(paint == "red"), float(paint == "black")


class Trouble(StrEnum):
    """Something wrong with the bowl as a whole."""

    EMPTY = "no spheres"
    MISSING = "missing sphere"
    EXTRA = "extra sphere"
    FOREIGN = "not a sphere"
    UNEQUAL = "unequal spheres"
    APART = "not touching"
    BLURRED = "blurred"
    LIGHT = "light changed"
    MOVED = "bowl moved"
    UNTAUGHT = "untaught sphere"
    CLEAR = "see-through sphere"


@dataclass(frozen=True)
class Problem:
    trouble: Trouble
    message: str  # one sentence for the players, with the remedy
    box: Box | None = None

    @property
    def blocking(self) -> bool:
        """Whether the reading must not be played. The others are notices beside a usable reading."""
        return self.trouble not in (Trouble.MOVED, Trouble.UNTAUGHT, Trouble.CLEAR)

    def to_json(self) -> dict[str, Any]:
        box = list(self.box) if self.box else None
        return {"trouble": self.trouble.value, "message": self.message, "blocking": self.blocking, "box": box}


@dataclass(frozen=True)
class Sphere:
    owner: str  # as taught, or the name of the base colour
    centre: Point
    radius: float
    rgb: Rgb = (128, 128, 128)  # the base colour
    taught: str | None = None  # which taught sphere it is
    other_owners: tuple[tuple[str, float], ...] = ()  # whose else it might be, with the chances

    @property
    def owner_chances(self) -> dict[str, float]:
        return {self.owner: 1 - sum(chance for _, chance in self.other_owners), **dict(self.other_owners)}

    def to_json(self) -> dict[str, Any]:
        return {
            "owner": self.owner,
            "centre": [round(value, 2) for value in self.centre],
            "radius": round(self.radius, 2),
            "confidence": round(self.owner_chances[self.owner], 4),
            "rgb": list(self.rgb),
            "taught": self.taught,
        }


@dataclass(frozen=True)
class SeenContact:
    """Two spheres that touch or nearly do, and the paint of each at that point."""

    a: int
    b: int
    a_chances: Chances
    b_chances: Chances
    point: Point
    touching: float = 1.0  # the chance that it is a contact and no near miss

    @property
    def a_colour(self) -> str:
        return PAINTS[self.a_chances.index(max(self.a_chances))]

    @property
    def b_colour(self) -> str:
        return PAINTS[self.b_chances.index(max(self.b_chances))]

    @property
    def won_by(self) -> int | None:
        """The index of the sphere that wins here, or None for equal colours."""
        a, b = PAINTS.index(self.a_colour), PAINTS.index(self.b_colour)
        return self.a if BEATS[a, b] else self.b if BEATS[b, a] else None

    @property
    def confidence(self) -> float:
        return max(self.a_chances) * max(self.b_chances) * self.touching

    @property
    def sure(self) -> bool:
        return self.confidence >= SURE_CHANCE

    def to_json(self) -> dict[str, Any]:
        return {
            "a": self.a,
            "b": self.b,
            "a_colour": self.a_colour,
            "b_colour": self.b_colour,
            "sure": self.sure,
            "confidence": round(self.confidence, 4),
            "won_by": self.won_by,
            "point": [round(value, 1) for value in self.point],
        }


@dataclass(frozen=True)
class Question:
    """One doubt that could change the winner, settled by one tap on an option."""

    about: Literal["colour", "touching", "owner"]
    sphere: int  # whose colour or owner is asked
    other: int | None  # the sphere that it touches
    options: tuple[str, ...]  # likeliest first
    box: Box  # the part of the frame to zoom in on

    def to_json(self) -> dict[str, Any]:
        return {
            "about": self.about,
            "sphere": self.sphere,
            "other": self.other,
            "options": list(self.options),
            "box": list(self.box),
        }


@dataclass(frozen=True)
class Verdict:
    successes: Mapping[str, int]
    winner: str | None  # None for a tie
    confidence: float  # the chance that this winner, or tie, is right
    questions: tuple[Question, ...]  # most telling first; empty when no doubt is worth a tap


@dataclass(frozen=True)
class BowlReading:
    """Everything seen in the bowl in one frame."""

    spheres: tuple[Sphere, ...] = ()
    pairs: tuple[SeenContact, ...] = ()  # contacts and near misses
    problems: tuple[Problem, ...] = ()
    ms: float = 0.0

    @property
    def contacts(self) -> tuple[SeenContact, ...]:
        return tuple(pair for pair in self.pairs if pair.touching >= 0.5)

    @property
    def playable(self) -> bool:
        return not any(problem.blocking for problem in self.problems)

    @property
    def sure(self) -> bool:
        return self.playable and not self.verdict().questions

    def verdict(self, sides: Mapping[str, str] | None = None) -> Verdict:
        """Count the successes. `sides` maps owners to sides; an owner that it leaves out is a side alone."""
        side_of = dict(sides or {})
        won = {contact.won_by for contact in self.contacts}
        successes = dict.fromkeys((side_of.get(sphere.owner, sphere.owner) for sphere in self.spheres), 0)
        for index, sphere in enumerate(self.spheres):
            successes[side_of.get(sphere.owner, sphere.owner)] += index in won
        leaders = [side for side, count in successes.items() if count == max(successes.values()) and count]
        winner = leaders[0] if len(leaders) == 1 else None
        if not self.spheres:
            return Verdict(successes, None, 1.0, ())
        trials = Trials(
            [(pair.a, pair.b, pair.a_chances, pair.b_chances, pair.touching) for pair in self.pairs],
            [sphere.owner_chances for sphere in self.spheres],
            side_of,
        )
        confidence = trials.chance_of(winner)
        doubts = trials.telling_doubts() if confidence < SURE_CHANCE else []
        return Verdict(successes, winner, confidence, tuple(self._question(*doubt) for doubt in doubts))

    def answered(self, question: Question, answer: str) -> "BowlReading":
        """The reading with one doubt settled. Ask its `verdict` whether any other still matters."""
        if question.about == "owner":
            spheres = list(self.spheres)
            spheres[question.sphere] = replace(spheres[question.sphere], owner=answer, other_owners=())
            return replace(self, spheres=tuple(spheres))
        if answer not in question.options:
            raise ValueError(f"answer {' or '.join(question.options)}, not {answer!r}")

        def settled(pair: SeenContact) -> SeenContact:
            if {pair.a, pair.b} != {question.sphere, question.other}:
                return pair
            if question.about == "touching":
                return replace(pair, touching=float(answer == "touching"))
            if pair.a == question.sphere:
                return replace(pair, a_chances=certainly(answer))
            return replace(pair, b_chances=certainly(answer))

        return replace(self, pairs=tuple(map(settled, self.pairs)))

    def _question(self, about: str, index: int) -> Question:
        if about == "owner":
            sphere = self.spheres[index]
            return Question("owner", index, None, tuple(sphere.owner_chances), _around(sphere.centre, sphere.radius))
        pair = self.pairs[index]
        box = _around(pair.point, self.spheres[pair.a].radius)
        if about == "touching":
            options = ("touching", "apart") if pair.touching >= 0.5 else ("apart", "touching")
            return Question("touching", pair.a, pair.b, options, box)
        own, other, chances = (pair.a, pair.b, pair.a_chances) if about == "a" else (pair.b, pair.a, pair.b_chances)
        return Question("colour", own, other, tuple(sorted(PAINTS, key=lambda p: -chances[PAINTS.index(p)])), box)

    def to_json(self) -> dict[str, Any]:
        verdict = self.verdict()
        return {
            "sure": self.playable and not verdict.questions,
            "ms": round(self.ms, 2),
            "successes": dict(verdict.successes),
            "winner": verdict.winner,
            "confidence": round(verdict.confidence, 4),
            "spheres": [sphere.to_json() for sphere in self.spheres],
            "contacts": [contact.to_json() for contact in self.contacts],
            "questions": [question.to_json() for question in verdict.questions],
            "problems": [problem.to_json() for problem in self.problems],
        }


def _around(point: Point, radius: float) -> Box:
    reach = round(1.3 * radius)
    return max(0, round(point[0]) - reach), max(0, round(point[1]) - reach), 2 * reach, 2 * reach


@dataclass(frozen=True, eq=False)
class TaughtSphere:
    """One sphere's whole paint, as stitched from rolls alone."""

    name: str  # unique in the profile, such as "Ada-2"
    owner: str
    paint: Array  # the atlas of `globe`: the chance of each paint, then how well the place was seen; uint8
    colours: Array  # 3 x 3: each paint's linear blue, green and red, in the light of the empty bowl's picture
    rgb: Rgb  # the base colour
    radius_px: float
    shares: Chances  # of the surface, by paint


@dataclass(frozen=True, eq=False)
class EmptyBowl:
    """The bowl with nothing in it, as calibrated."""

    picture: Image  # the whole frame, reduced
    frame_size: tuple[int, int]  # width and height of the frame that it was reduced from
    outline_px: tuple[Point, ...] = ()  # the rim; empty if the bowl fills the view


@dataclass(frozen=True)
class BowlHints:
    """What the rig and the running check know. All of it is optional."""

    empty: EmptyBowl | None = None
    outline_px: tuple[Point, ...] = ()  # where to look; overrides the empty bowl's own outline
    focal_px: float | None = None  # the lens's height times the pixels per millimetre; estimated if unknown
    taught: tuple[TaughtSphere, ...] = ()
    count: int | None = None  # how many spheres should lie in the bowl
