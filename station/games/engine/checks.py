"""Games, their checks, and what a check returns.

A check is a generator: it yields what it needs, is sent the answer, and returns an Outcome. It never rolls a die.
A check that needs nothing is a plain function.
"""

import inspect
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from station.games.engine.errors import RuleError, shown, unknown
from station.games.engine.needs import Need
from station.games.engine.parameters import Parameter, object_schema, read_all, slug
from station.games.engine.throws import Die, Throw

T = TypeVar("T")
Steps = Generator[Need, Any, T]


@dataclass(frozen=True)
class Offer:
    """A check of the same game that the screen offers on a result, with some of its parameters filled in."""

    label: str
    check: str
    params: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Outcome:
    """`values` are the outcome's keys. `counted` holds the dice that made the result; None means all of them."""

    values: dict[str, Any]
    summary: str
    working: Sequence[str] = ()
    counted: Iterable[Die] | None = None
    offers: Sequence[Offer] = ()


Play = Steps[Outcome]


@dataclass(eq=False)
class Check:
    """One kind of roll. Made by `Game.check`."""

    game: str
    name: str
    title: str
    rules: Callable[..., Any]
    parameters: Mapping[str, Parameter]
    gives: tuple[str, ...]
    odds_of: tuple[str, ...]
    policy: str | None
    carries: tuple[str, ...]
    checklist: bool
    chances: Callable[..., Any] | None = None

    @property
    def about(self) -> str:
        return " ".join((inspect.getdoc(self.rules) or "").split())

    @property
    def opposed(self) -> bool:
        """Whether side b takes part."""
        return any(name.startswith("against") for name in self.parameters)

    def odds(self, chances: Callable[..., T]) -> Callable[..., T]:
        """Decorate a function of the parameters that gives `odds_of` as an icepool die, or as `{value: chance}`.

        For several keys its values are tuples. Without one, the odds come from playing the check on every possible
        throw, which suits only a few dice.
        """
        self.chances = chances
        return chances

    def read(self, params: object) -> dict[str, Any]:
        """The parameters, checked, with their defaults."""
        if params is None:
            params = {}
        if not isinstance(params, dict | Mapping):
            raise RuleError(f"params must be an object of names and values, not {shown(params)}")
        return read_all(self.parameters, params, f"{self.game} {self.name}")

    def remembered(self, carried: Mapping[str, Any]) -> dict[str, Any]:
        """Those of a player's carried values in this game that are parameters of this check, and still in range."""
        usable = {}
        for name, parameter in self.parameters.items():
            if parameter.carried and name in carried:
                with suppress(RuleError):
                    usable[name] = parameter.read(name, carried[name])
        return usable

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.title,
            "about": self.about,
            "params": [parameter.to_json(name) for name, parameter in self.parameters.items()],
            "schema": object_schema(self.parameters),
            "gives": list(self.gives),
            "checklist": self.checklist,
            "carries": list(self.carries),
            "opposed": self.opposed,
            "odds_of": list(self.odds_of),
            "policy": self.policy,
        }


@dataclass(eq=False)
class Game:
    """`name` is what commands call it; `rulings` settle what its text leaves open."""

    name: str
    title: str
    author: str
    about: str = ""
    rulings: Sequence[str] = ()
    checks: dict[str, Check] = field(default_factory=dict)

    def check(
        self,
        title: str,
        parameters: Mapping[str, Parameter] | None = None,
        *,
        gives: str = "",
        odds_of: str | Sequence[str] = (),
        policy: str | None = None,
        carries: Sequence[str] = (),
        checklist: bool = False,
    ) -> Callable[[Callable[..., Any]], Check]:
        """Decorate a check's rules. It takes the function's name, with hyphens, and its docstring.

        `gives` lists the outcome's keys for the docs, with spaces between. `odds_of` is the key, or keys, that the odds
        are about, and `policy` says what they assume. The keys of carried parameters carry on to the next roll;
        `carries` names more. With `checklist`, the form is a list to tick. Side b's parameters begin with `against`.
        """
        declared = dict(parameters or {})
        keys = (odds_of,) if isinstance(odds_of, str) else tuple(odds_of)
        carried = tuple(dict.fromkeys([*(name for name, p in declared.items() if p.carried), *carries]))

        def declare(rules: Callable[..., Any]) -> Check:
            name = slug(rules.__name__)
            check = Check(
                self.name, name, title, rules, declared, tuple(gives.split()), keys, policy, carried, checklist
            )
            self.checks[name] = check
            return check

        return declare

    def find(self, check: object) -> Check:
        if isinstance(check, str) and (found := self.checks.get(check) or self.checks.get(slug(check))):
            return found
        raise unknown("check", check, self.checks, f"{self.name} has")

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.title,
            "author": self.author,
            "about": self.about,
            "rulings": list(self.rulings),
            "checks": [check.to_json() for check in self.checks.values()],
        }


def in_turn(first: Throw, second: Throw) -> Steps[tuple[tuple[Die, ...], tuple[Die, ...]]]:
    """Ask for side a's throw and then side b's, letting the table know that they may be thrown together."""
    second = Throw(second.dice, "b", second.purpose)
    thrown_a = yield Throw(first.dice, "a", first.purpose, then=second if second.count else None)
    thrown_b = yield second
    return thrown_a, thrown_b


def higher(score_a: Any, score_b: Any) -> str | None:
    """The side with the higher score, or None for a tie."""
    return "a" if score_a > score_b else "b" if score_b > score_a else None
