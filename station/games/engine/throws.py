"""A check's need for dice, and how an answer is matched to it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

from station.games.engine import words
from station.games.engine.errors import RuleError, shown
from station.games.engine.parameters import MAX_POOL, whole_number
from vision.pieces import FACES, face_named

LISTS = (list, tuple)  # `list | tuple` would be built anew for every answer
ANY_DICE = "any"  # the notation for whatever is thrown


class Die(NamedTuple):
    """A die as it fell. It is `answers[answer][position]` of its roll."""

    value: int
    kind: str = "d6"
    colour: str | None = None
    answer: int = 0
    position: int = 0
    face: str | None = None  # its name, if it has one; its value may then be 0


_die = partial(tuple.__new__, Die)  # from all its fields, at half the cost of calling the class


@dataclass(frozen=True, slots=True)
class Dice:
    """So many dice of one kind. `colour` is None for any, a word such as "red", or a word refused: "not white".

    Up to `fate` of them only stand in for Fate dice, so a real one, of kind dF, may be thrown instead.
    """

    count: int
    kind: str = "d6"
    colour: str | None = None
    fate: int = 0

    def takes(self, kind: str | None, colour: str | None) -> bool:
        """Whether a die may be one of these. What is not known of it, None, rules nothing out."""
        if kind is not None and kind != self.kind and not (kind == "dF" and self.fate):
            return False
        if colour is None or self.colour is None or colour == self.colour:
            return True
        return self.colour.startswith("not ") and colour != self.colour[4:]

    def describe(self, more: bool = False) -> str:
        colour = self.colour and self.colour.replace("not ", "non-")
        kind = self.kind
        if self.fate and self.fate == self.count:
            kind = f"Fate {'die' if self.count == 1 else 'dice'} or {kind}"
        return " ".join(filter(None, (words.number(self.count), "more" if more else None, colour, kind)))

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "colour": self.colour, "count": self.count} | (
            {"fate": self.fate} if self.fate else {}
        )


class Stage(NamedTuple):
    """One throw of a chain, such as "To wound", and the least face that passes it."""

    name: str
    hits_from: int


class _Listed(NamedTuple):
    value: int
    kind: str | None
    colour: str | None
    face: str | None


@dataclass(frozen=True, slots=True)
class Throw:
    """Dice to be thrown together. With no groups in `dice`, any dice will do.

    `purpose` tells a player what the throw is for. `again` holds the earlier dice that call for this throw (re-thrown
    or exploding), which may be picked up. `then` is the other side's first throw, certain to be asked for later, so a
    table may gather it now. With `ordered`, the order of like dice matters; a camera lists them from left to right.
    """

    dice: tuple[Dice, ...]
    side: str = "a"
    purpose: str = ""
    again: tuple[Die, ...] = ()
    then: "Throw | None" = None
    ordered: bool = False
    stage: Stage | None = None

    @property
    def count(self) -> int | None:
        """How many dice in all, or None if any number will do."""
        if len(self.dice) == 1:
            return self.dice[0].count
        return sum([group.count for group in self.dice]) if self.dice else None

    @property
    def kinds(self) -> frozenset[str]:
        """Every kind that may be in it."""
        kinds = [group.kind for group in self.dice if group.count]
        return frozenset([*kinds, "dF"] if any(group.fate for group in self.dice) else kinds)

    @property
    def by_kind(self) -> Counter[str]:
        """How many of each kind."""
        return sum((Counter({group.kind: group.count}) for group in self.dice), Counter())

    @property
    def by_colour(self) -> bool:
        """Whether the rules give the colours a meaning, so that they cannot also say whose dice these are."""
        return any(group.colour for group in self.dice)

    def takes(self, kind: str | None, colour: str | None = None) -> bool:
        """Whether such a die can be part of this throw at all."""
        return not self.dice or any(group.count and group.takes(kind, colour) for group in self.dice)

    def lacking(self, part: Sequence[object]) -> tuple[Dice, ...]:
        """The dice still to come after `part` of the throw. Raises RuleError if `part` cannot be part of it."""
        if not self.dice:
            self.accept(part)
            return ()
        _, room, fate_room = self._seat(_listed(part), 0)
        return tuple(
            Dice(left, group.kind, group.colour, min(left, fate))
            for group, left, fate in zip(self.dice, room, fate_room, strict=True)
            if left
        )

    def prompt(self, part: Sequence[object] = ()) -> str:
        """What the screen says it awaits: "Throw three d6", or after part of them, "Two more d6"."""
        if not self.dice:
            return "Throw any dice"
        if part:
            return words.sentence(words.listed(group.describe(more=True) for group in self.lacking(part)))
        purpose = f" {self.purpose}" if self.purpose else ""
        return f"Throw {self._describe()}{purpose}" + (" (read from left to right)" if self.ordered else "")

    def accept(self, answer: object, index: int = 0) -> tuple[Die, ...]:
        """The dice of a whole answer, in the order listed. Raises RuleError if it is not this throw."""
        if not isinstance(answer, LISTS):
            raise RuleError(f"a throw is a list of dice ({self._describe()}), not {shown(answer)}")
        if not self.dice:
            return _any_dice(answer, index)
        if len(answer) != self.count:
            problem = "too few" if len(answer) < (self.count or 0) else "too many"
            raise RuleError(f"{problem} dice: this throw is {self._describe()}, not {words.dice(len(answer))}")
        kind, colour = self.dice[0].kind, self.dice[0].colour
        if len(self.dice) == 1:  # plain numbers for one kind of die: nearly every typed throw
            faces = FACES[kind]
            dice = [
                _die((v, kind, colour, index, n, None)) for n, v in enumerate(answer) if type(v) is int and v in faces
            ]
            if len(dice) == len(answer):
                return tuple(dice)
        return self._seat(_listed(answer), index)[0]

    def to_json(self) -> dict[str, Any]:
        kinds = {group.kind for group in self.dice if group.count}
        return {
            "type": "throw",
            "side": self.side,
            "count": self.count,
            "kind": next(iter(kinds)) if len(kinds) == 1 else None,
            "dice": [group.to_json() for group in self.dice if group.count],
            "prompt": self.prompt(),
            "ordered": self.ordered,
            "again": [{"answer": die.answer, "position": die.position} for die in self.again],
            "then": self.then.to_json() if self.then else None,
        }

    def _describe(self) -> str:
        return words.listed(group.describe() for group in self.dice if group.count) or "any dice"

    def _seat(self, dice: list[_Listed], index: int) -> tuple[tuple[Die, ...], list[int], list[int]]:
        """Give each die a place in a group. Dice that say what they are go first; the rest fill up in order."""
        room, fate_room = [group.count for group in self.dice], [group.fate for group in self.dice]
        seated: dict[int, Die] = {}
        by_colour = self.by_colour
        vagueness = [
            (kind is None and len(self.dice) > 1) + 2 * (by_colour and not colour) for _, kind, colour, _ in dice
        ]
        last, places = None, [0]
        for position in sorted(range(len(dice)), key=vagueness.__getitem__):
            value, kind, colour, face = dice[position]
            if (kind, colour) != last or not room[places[0]]:  # else it goes where the die before it went
                places = [at for at, group in enumerate(self.dice) if room[at] and group.takes(kind, colour)]
                last = kind, colour
            if kind == "dF":
                places = [at for at in places if fate_room[at] or self.dice[at].kind == kind]
            if not places:
                raise self._no_room_for(kind, colour)
            group = self.dice[places[0]]
            if colour is None and any(self.dice[at].colour != group.colour for at in places):
                raise RuleError(f"this throw is {self._describe()}, told apart by colour; give each die's colour")
            room[places[0]] -= 1
            if kind is None and group.fate and value in (-1, 0):
                raise RuleError(f"a {group.kind} cannot show {value}; for a Fate die, give its kind, dF")
            kind = kind or group.kind
            fate_room[places[0]] -= kind != group.kind
            seated[position] = _die((_face(value, kind, face), kind, colour or group.colour, index, position, face))
        return tuple([seated[position] for position in range(len(dice))]), room, fate_room

    def _no_room_for(self, kind: str | None, colour: str | None) -> RuleError:
        if not self.takes(kind):
            return RuleError(f"wrong kind of die: this throw is {self._describe()}, with no {kind}")
        if self.by_colour and colour:
            surplus = f"one {colour} die too many" if self.takes(kind, colour) else f"no place for a {colour} die"
            return RuleError(f"wrong colours: this throw is {self._describe()}, so there is {surplus}")
        return RuleError(f"too many {kind or 'dice'}: this throw is {self._describe()}")


def throw(
    count: int,
    kind: str = "d6",
    side: str = "a",
    purpose: str = "",
    again: Iterable[Die] = (),
    then: Throw | None = None,
) -> Throw:
    """A throw of one kind of die. A throw of none is never asked for: the check gets no dice back at once."""
    if not again and then is None:
        return _first_throw(count, kind, side, purpose)
    return Throw((Dice(max(count, 0), kind),), side, purpose, tuple(again), then if then and then.count else None)


@lru_cache(maxsize=1024, typed=True)
def _first_throw(count: int, kind: str, side: str, purpose: str) -> Throw:
    """The same few are asked for again and again, and a frozen value is slow to build."""
    return Throw((Dice(max(count, 0), kind),), side, purpose)


def values(dice: Iterable[Die]) -> list[int]:
    return [die.value for die in dice]


def percentile(tens: int, units: int) -> int:
    """The d% plus the d10's printed digit; 00 with 0 is 100."""
    return tens + units % 10 or 100


def _any_dice(answer: Sequence[object], index: int) -> tuple[Die, ...]:
    if not 1 <= len(answer) <= MAX_POOL:
        raise RuleError(f"a throw has 1 to {MAX_POOL} dice, not {len(answer)}")
    dice = []
    for position, (value, kind, colour, face) in enumerate(_listed(answer)):
        if kind is None and not face and value not in FACES["d6"]:
            raise RuleError(f"a d6 cannot show {shown(value)}; for any other die, give its kind")
        dice.append(Die(_face(value, kind or "d6", face), kind or "d6", colour, index, position, face))
    return tuple(dice)


def _face(value: int, kind: str, name: str | None) -> int:
    if name and value == 0:
        return 0
    if kind == "d10" and value == 0:
        return 10
    if value not in FACES[kind]:
        raise RuleError(f"a {kind} cannot show {shown(value)}")
    return value


def _listed(answer: Sequence[object]) -> list[_Listed]:
    return [_one_listed(entry) for entry in answer]


def _named(name: object) -> str:
    try:
        return face_named(name if isinstance(name, str) else "")
    except ValueError as error:
        raise RuleError(str(error)) from None


def _one_listed(entry: object) -> _Listed:
    given, kind, colour, face = entry, None, None, None
    if isinstance(entry, dict):
        face = None if entry.get("face") is None else _named(entry["face"])
        given, kind = entry.get("value", 0 if face else None), entry.get("kind")
        colour = entry["colour"] if "colour" in entry else entry.get("color")
    value = given if type(given) is int else whole_number(given)
    if value is None:
        raise RuleError(f"a die's value must be a whole number, not {shown(given)}")
    if kind is not None and not (type(kind) is str and kind in FACES):
        kind = kind.strip().lower().replace("df", "dF") if isinstance(kind, str) else kind
        if not isinstance(kind, str) or kind not in FACES:
            raise RuleError(f"there is no kind of die {shown(kind)}; choose from {', '.join(FACES)}")
    if colour is not None:
        if not isinstance(colour, str) or len(colour) > 40 or not colour.isprintable():
            raise RuleError(f"a die's colour must be a word such as red, not {shown(colour)}")
        colour = colour.strip().lower() or None
    return _Listed(value, kind, colour, face)
