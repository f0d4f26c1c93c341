"""Games, their checks, and what a check returns.

A check is a generator: it yields what it needs, is sent the answer, and returns an Outcome. It never rolls a die.
A check that needs nothing is a plain function.
"""

import collections
import inspect
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from station.games.engine import words
from station.games.engine.counters import Change, ChangeOffer, Counter
from station.games.engine.errors import RuleError, shown, unknown
from station.games.engine.needs import Need
from station.games.engine.parameters import (
    MAX_POOL,
    MAX_SCORE,
    REQUIRED,
    Number,
    Parameter,
    object_schema,
    read_all,
    read_some,
    slug,
)
from station.games.engine.throws import Die, Throw

PASS_MARKS = ("target", "difficulty", "threshold")
T = TypeVar("T")
Steps = Generator[Need, Any, T]


@dataclass(frozen=True)
class Offer:
    """A check of the same game that the screen offers on a result, with some of its parameters filled in.

    `who` is to roll it: side "a", side "b", "anyone" who likes, "another" player picked on the screen, or "everyone".
    As an outcome's `then`, an `optional` one is taken if its dice are thrown, and is not waited for.
    """

    label: str
    check: str
    params: Mapping[str, Any]
    who: str = "a"
    optional: bool = False


class Meaning(NamedTuple):
    """One way to take extra dice: by changing some `params`, or as dice of these kinds `kept` for the outcome's `then`.

    One that changes no parameter needs no question. Those named "advantage" and "disadvantage" can be set beforehand.
    """

    name: str
    label: str
    params: Mapping[str, Any]
    kept: tuple[str, ...] = ()


Meanings = Callable[[collections.Counter[str], dict[str, Any]], Iterable[Meaning]]


@dataclass(frozen=True, slots=True)
class Outcome:
    """`values` are the outcome's keys. `counted` holds the dice that made the result; None means all of them.

    At a table, `changes` are made to the players' counters at once, and each of `change_offers` waits for a tap.
    `natural` is the d20 that was kept, where several were thrown. `then` is a check that the table arms at once, for
    one roll by the same player, such as a hit's damage.
    """

    values: dict[str, Any]
    summary: str
    working: Sequence[str] = ()
    counted: Iterable[Die] | None = None
    offers: Sequence[Offer] = ()
    changes: Sequence[Change] = ()
    change_offers: Sequence[ChangeOffer] = ()
    natural: Die | None = None
    then: Offer | None = None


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
    labels: Mapping[str, str] = field(default_factory=dict)
    target: str | None = None
    side_b_throws: bool = False
    modifier: str | None = None
    pass_mark: str | None = None
    meanings: Meanings | None = None
    listed: bool = True  # or else it is the table's own, and is in no catalogue

    @property
    def about(self) -> str:
        return " ".join((inspect.getdoc(self.rules) or "").split())

    @property
    def opposed(self) -> bool:
        """Whether side b takes part."""
        return self.side_b_throws or any(name.startswith("against") for name in self.parameters)

    @cached_property
    def from_counters(self) -> tuple[str, ...]:
        """The parameters that a player's counters fill in."""
        return tuple(name for name, parameter in self.parameters.items() if parameter.carried or parameter.counter)

    def label(self, key: str) -> str:
        """What a player calls one of the outcome's keys."""
        if key in self.labels:
            return self.labels[key]
        stem, _, side = key.rpartition("_")
        if stem and side in ("a", "b"):
            return f"{self.label(stem)} of side {side.upper()}"
        return words.sentence(key.replace("_", " "))

    def odds(self, chances: Callable[..., T]) -> Callable[..., T]:
        """Decorate a function of the parameters that gives `odds_of` as an icepool die, or as `{value: chance}`.

        For several keys its values are tuples. Without one, the odds come from playing the check on every possible
        throw, which suits only a few dice.
        """
        self.chances = chances
        return chances

    def extra_dice(self, meanings: Meanings) -> Meanings:
        """Decorate a function that says what extra dice can mean, given their count by kind and the parameters."""
        self.meanings = meanings
        return meanings

    def with_modifier(self, params: Mapping[str, Any], modifier: int) -> dict[str, Any]:
        if self.modifier is None:
            raise RuleError(f"“{self.title}” takes no modifier; change one of its own settings instead")
        parameter, given = self.parameters[self.modifier], self.read_given(params)
        return given | {self.modifier: parameter.plus(self._value(self.modifier, given), modifier)}

    def with_pass_mark(self, params: Mapping[str, Any], mark: int) -> dict[str, Any]:
        """The mark becomes the check's own target, so that a roll has one verdict."""
        if self.pass_mark is None:
            raise RuleError(f"“{self.title}” takes no pass mark, since its own rules give the result; leave it out")
        parameter, given = self.parameters[self.pass_mark], self.read_given(params)
        value = None if isinstance(parameter, Number) else self._value(self.pass_mark, given)
        return self.read_given(given | {self.pass_mark: parameter.to_reach(value, mark)})

    def _value(self, name: str, given: Mapping[str, Any]) -> Any:
        value = given.get(name, self.parameters[name].default)
        return self.read(given)[name] if value is REQUIRED else value

    def read_given(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """Only the parameters that are given, checked. The rest are left to the counters and the defaults."""
        return read_some(self.parameters, params, f"{self.game} {self.name}")

    def read(self, params: object) -> dict[str, Any]:
        """The parameters, checked, with their defaults."""
        if params is None:
            params = {}
        if type(params) is not dict and not isinstance(params, Mapping):
            raise RuleError(f"params must be an object of names and values, not {shown(params)}")
        return read_all(self.parameters, params, f"{self.game} {self.name}")

    def remembered(
        self,
        carried: Mapping[str, Any],
        given: Mapping[str, Any] | None = None,
        carried_b: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Those of a player's carried values in this game that are parameters of this check, and still in range.

        `given` holds the other parameters, which may say which counter is meant. `carried_b` is side b's values.
        """
        usable = {}
        for name in self.from_counters:
            counter, side = self.kept_in(name, given or {}, carried_b is not None)
            values = carried if side == "a" else carried_b or {}
            if counter in values:
                with suppress(RuleError):
                    usable[name] = self.parameters[name].read(name, values[counter])
        return usable

    def kept_in(self, name: str, given: Mapping[str, Any], has_side_b: bool) -> tuple[str, str]:
        """The counter that a parameter, or one of `carries`, is kept in, and the side whose counter it is."""
        parameter = self.parameters.get(name)
        if parameter is None:
            return name, "a"
        counter = parameter.counter or name
        for other, declared in self.parameters.items() if "{" in counter else ():
            if f"{{{other}}}" in counter and (value := given.get(other, declared.default)) is not REQUIRED:
                counter = counter.replace(f"{{{other}}}", str(declared.read(other, value)))
        return counter, "b" if parameter.of == "b" or (parameter.of == "target" and has_side_b) else "a"

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.title,
            "about": self.about,
            "params": [parameter.to_json(name) for name, parameter in self.parameters.items()],
            "schema": object_schema(self.parameters),
            "gives": list(self.gives),
            "labels": {key: self.label(key) for key in self.gives},
            "target": self.target,
            "modifier": self.modifier,
            "pass_mark": self.pass_mark,
            "extra_dice": self.meanings is not None,
            "checklist": self.checklist,
            "carries": list(self.carries),
            "opposed": self.opposed,
            "odds_of": list(self.odds_of),
            "policy": self.policy,
        }


@dataclass(eq=False)
class Game:
    """`name` is what commands call it; `rulings` settle what its text leaves open.

    `counters` are the numbers that it keeps for each player. `labels` name outcome keys whose own spelling will not do.
    """

    name: str
    title: str
    author: str
    about: str = ""
    rulings: Sequence[str] = ()
    checks: dict[str, Check] = field(default_factory=dict)
    counters: dict[str, Counter] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)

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
        target: str | None = None,
        opposed: bool = False,
        modifier: str = "modifier",
        pass_mark: str | None = None,
    ) -> Callable[[Callable[..., Any]], Check]:
        """Decorate a check's rules. It takes the function's name, with hyphens, and its docstring.

        `gives` lists the outcome's keys for the docs, with spaces between. `odds_of` is the key, or keys, that the odds
        are about, and `policy` says what they assume. The keys of carried parameters carry on to the next roll;
        `carries` names more. With `checklist`, the form is a list to tick. Side b's parameters begin with `against`;
        if it throws but has none, say `opposed`. `target` is the word for a player who throws nothing: "Patient".
        `modifier` and `pass_mark` name the parameters that take those, if they have none of the usual names.
        """
        declared = dict(parameters or {})
        keys = (odds_of,) if isinstance(odds_of, str) else tuple(odds_of)
        carried = tuple(dict.fromkeys([*(name for name, p in declared.items() if p.carried), *carries]))
        for name, parameter in declared.items():
            if parameter.carried and "{" not in (counter := parameter.counter or name):
                self.counters.setdefault(counter, _counter_for(parameter))

        def declare(rules: Callable[..., Any]) -> Check:
            name = slug(rules.__name__)
            check = Check(
                self.name, name, title, rules, declared, tuple(gives.split()), keys, policy, carried, checklist
            )
            check.labels, check.target, check.side_b_throws = self.labels, target, opposed
            check.modifier = modifier if modifier in declared else None
            check.pass_mark = pass_mark or next((name for name in PASS_MARKS if name in declared), None)
            self.checks[name] = check
            return check

        return declare

    @property
    def listed_checks(self) -> list[Check]:
        return [check for check in self.checks.values() if check.listed]

    @property
    def check_names(self) -> str:
        return ", ".join(check.name for check in self.listed_checks)

    def parameter_kept_in(self, counter: str) -> Parameter | None:
        """The carried parameter that says what a counter may hold. Without one, it holds a whole number."""
        every = ((name, each) for check in self.checks.values() for name, each in check.parameters.items())
        return next((each for name, each in every if each.carried and (each.counter or name) == counter), None)

    def find(self, check: object) -> Check:
        if isinstance(check, str) and (found := self.checks.get(check) or self.checks.get(slug(check))):
            return found
        raise unknown("check", check, [each.name for each in self.listed_checks], f"{self.name} has")

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.title,
            "author": self.author,
            "about": self.about,
            "rulings": list(self.rulings),
            "counters": [counter.to_json(name) for name, counter in self.counters.items()],
            "checks": [check.to_json() for check in self.listed_checks],
        }


def _counter_for(parameter: Parameter) -> Counter:
    """The counter of a carried parameter, where the game declares none. A limit of the station's is no maximum."""
    if not isinstance(parameter, Number):
        return Counter(parameter.label)
    start = None if parameter.default is REQUIRED else parameter.default
    maximum = None if parameter.high == MAX_POOL or parameter.high >= MAX_SCORE else parameter.high
    return Counter(parameter.label, start=start, low=min(parameter.low, 0), maximum=maximum)


def in_turn(first: Throw, second: Throw) -> Steps[tuple[tuple[Die, ...], tuple[Die, ...]]]:
    """Ask for side a's throw and then side b's, letting the table know that they may be thrown together."""
    second = Throw(second.dice, "b", second.purpose)
    thrown_a = yield Throw(first.dice, "a", first.purpose, then=second if second.count else None)
    thrown_b = yield second
    return thrown_a, thrown_b


def higher(score_a: Any, score_b: Any) -> str | None:
    """The side with the higher score, or None for a tie."""
    return "a" if score_a > score_b else "b" if score_b > score_a else None
