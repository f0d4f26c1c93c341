"""What a check can wait for besides dice: a player's choice, or the bowl."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from station.games.engine import words
from station.games.engine.errors import RuleError, shown
from station.games.engine.parameters import whole_number
from station.games.engine.throws import Throw
from vision.pieces import PAINTS


@dataclass(frozen=True)
class Choice:
    """A question for one side. The answer is one of `options`, words or numbers; `labels` name them on buttons."""

    question: str
    options: Sequence[str | int]
    side: str = "a"
    labels: Mapping[Any, str] = field(default_factory=dict)

    def prompt(self) -> str:
        return self.question

    def accept(self, answer: object, index: int = 0) -> str | int:
        number = whole_number(answer)
        word = answer.strip().lower() if isinstance(answer, str) else None
        for option in self.options:
            if option == number or str(option).lower() == word:
                return option
        raise RuleError(f"the choice must be {words.listed(self.options, 'or')}, not {shown(answer)}")

    def to_json(self) -> dict[str, Any]:
        return {
            "type": "choice",
            "side": self.side,
            "options": list(self.options),
            "labels": [self.labels.get(option, words.sentence(str(option))) for option in self.options],
            "prompt": self.question,
        }


class Contact(NamedTuple):
    """Where two spheres touch, and the paint that each shows there. `a` and `b` index the spheres."""

    a: int
    b: int
    a_colour: str
    b_colour: str


class Spheres(NamedTuple):
    """The bowl at rest: the side that owns each sphere, and every contact."""

    owners: tuple[str, ...]
    contacts: tuple[Contact, ...]


@dataclass(frozen=True)
class Bowl:
    """The whole bowl is to be read, holding so many spheres of each side. `added` names the sides that just raised."""

    spheres_a: int
    spheres_b: int
    added: tuple[str, ...] = ()
    side: str = "a"

    def prompt(self) -> str:
        if self.added:
            return f"Roll one more sphere into the bowl for side {words.listed(side.upper() for side in self.added)}"
        return f"Roll {self._describe()} into the bowl"

    def accept(self, answer: object, index: int = 0) -> Spheres:
        spheres = answer.get("spheres") if isinstance(answer, dict) else None
        contacts = answer.get("contacts") if isinstance(answer, dict) else None
        if not isinstance(spheres, list | tuple) or not isinstance(contacts, list | tuple):
            raise RuleError('a bowl is an object with the lists "spheres" and "contacts"')
        owners = tuple([_owner(sphere) for sphere in spheres])
        if (found := (owners.count("a"), owners.count("b"))) != (self.spheres_a, self.spheres_b):
            raise RuleError(f"the bowl should hold {self._describe()}, not {found[0]} and {found[1]}")
        touching = tuple([_contact(contact, len(owners)) for contact in contacts])
        for pair, times in Counter(frozenset(contact[:2]) for contact in touching).items():
            if times > 1:
                raise RuleError(f"spheres {words.listed(sorted(pair))} can touch only once; list their contact once")
        return Spheres(owners, touching)

    def to_json(self) -> dict[str, Any]:
        return {
            "type": "bowl",
            "side": self.side,
            "count": self.spheres_a + self.spheres_b,
            "spheres": {"a": self.spheres_a, "b": self.spheres_b},
            "added": list(self.added),
            "prompt": self.prompt(),
        }

    def _describe(self) -> str:
        return f"{words.amount(self.spheres_a, 'sphere')} for side A and {words.number(self.spheres_b)} for side B"


Need = Throw | Choice | Bowl


def _owner(sphere: object) -> str:
    owner = sphere.get("owner") if isinstance(sphere, dict) else sphere
    if not isinstance(owner, str) or owner.lower() not in ("a", "b"):
        raise RuleError(f"a sphere's owner must be a or b, not {shown(owner)}")
    return owner.lower()


def _contact(contact: object, spheres: int) -> Contact:
    if not isinstance(contact, dict):
        raise RuleError(f"a contact is an object with a, b, a_colour and b_colour, not {shown(contact)}")
    first, second = whole_number(contact.get("a")), whole_number(contact.get("b"))
    if first is None or second is None or first == second or not (0 <= first < spheres and 0 <= second < spheres):
        raise RuleError(f"a contact's a and b must be two different spheres from 0 to {spheres - 1}")
    return Contact(first, second, _paint(contact.get("a_colour")), _paint(contact.get("b_colour")))


def _paint(colour: object) -> str:
    if not isinstance(colour, str) or colour.lower() not in PAINTS:
        raise RuleError(f"a contact's colour must be {words.listed(PAINTS, 'or')}, not {shown(colour)}")
    return colour.lower()
