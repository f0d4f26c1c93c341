"""What a piece of dice notation means, and how to say it in words."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from station.games.engine import words
from station.games.engine.errors import RuleError

LARGEST_TOTAL = 10**15  # beyond this, JSON readers lose digits

COMPARISONS: dict[str, tuple[Callable[[int, int], bool], str]] = {
    "=": (operator.eq, "{}"),
    ">=": (operator.ge, "{} or more"),
    "<=": (operator.le, "{} or less"),
    ">": (operator.gt, "more than {}"),
    "<": (operator.lt, "less than {}"),
}
OPERATIONS: dict[str, tuple[Callable[[Any, Any], Any], str]] = {
    "+": (operator.add, "plus"),
    "-": (operator.sub, "minus"),
    "*": (operator.mul, "times"),
    "/": (operator.floordiv, "divided (rounding down) by"),
}
ROUNDINGS: dict[str, tuple[Callable[[Any], int], str]] = {
    "floor": (math.floor, "rounded down"),
    "ceil": (math.ceil, "rounded up"),
}

# The kinds that the tray does not hold, and what is thrown for each one.
THROWN_AS = {
    "d1": (),
    "d2": ("d6",),
    "d3": ("d6",),
    "d5": ("d10",),
    "d66": ("d6", "d6"),
    "d100": ("d%", "d10"),
    "dF": ("d6",),
}
_D66_FACES = tuple(10 * tens + units for tens in range(1, 7) for units in range(1, 7))


@dataclass(frozen=True)
class Condition:
    sign: str
    number: int

    def holds(self, value: int) -> bool:
        return COMPARISONS[self.sign][0](value, self.number)

    def __str__(self) -> str:
        return COMPARISONS[self.sign][1].format(self.number)


@dataclass(frozen=True)
class Keep:
    """`kh`, `kl`, `dh` or `dl`."""

    code: str
    count: int

    def kept(self, dice: int) -> slice:
        """Which of so many dice stay, when they are sorted lowest first."""
        count = min(self.count, dice)
        return {
            "kh": slice(dice - count, dice),
            "kl": slice(0, count),
            "dh": slice(0, dice - count),
            "dl": slice(count, dice),
        }[self.code]

    def __str__(self) -> str:
        verb, end = "keeping" if self.code[0] == "k" else "dropping", "highest" if self.code[1] == "h" else "lowest"
        return f"{verb} the {end}" + (f" {words.number(self.count)}" if self.count != 1 else "")


@dataclass(frozen=True)
class Explode:
    """The extra die is a die of its own, or with `compounds` it is added to the one that exploded."""

    on: Condition
    compounds: bool = False

    def __str__(self) -> str:
        return f"exploding on {self.on}" + (" into the same die" if self.compounds else "")


@dataclass(frozen=True)
class Rethrow:
    on: Condition
    once: bool

    def __str__(self) -> str:
        return f"re-throwing {self.on} {'once' if self.once else 'until it is gone'}"


@dataclass(frozen=True)
class Clamp:
    """`min` or `max`."""

    code: str
    limit: int

    def applied(self, value: int) -> int:
        return max(value, self.limit) if self.code == "min" else min(value, self.limit)

    def __str__(self) -> str:
        return f"each counting as at {'least' if self.code == 'min' else 'most'} {self.limit}"


Step = Keep | Explode | Rethrow | Clamp


@dataclass(frozen=True)
class DiceTerm:
    """`count` dice of a `kind` (d4 to d20, or one of THROWN_AS), its steps in order, then a sum or a count."""

    count: int
    kind: str
    steps: tuple[Step, ...] = ()
    successes: Condition | None = None
    failures: Condition | None = None
    critical: Condition | None = None

    @property
    def faces(self) -> Sequence[int]:
        if self.kind == "d66":
            return _D66_FACES
        return range(-1, 2) if self.kind == "dF" else range(1, int(self.kind[1:]) + 1)

    @property
    def real_dice(self) -> tuple[str, ...]:
        """What is thrown for each one."""
        return THROWN_AS.get(self.kind, (self.kind,))

    @property
    def name(self) -> str:
        return f"{self.count}{self.kind}"

    def score(self, value: int) -> int:
        """What one kept die adds to the total."""
        if self.successes is None:
            return value
        return self.successes.holds(value) - (self.failures is not None and self.failures.holds(value))

    def __str__(self) -> str:
        if self.kind == "d100":
            parts = [words.amount(self.count, "percentile pair")]
        elif self.kind == "dF":
            parts = [words.amount(self.count, "Fate die", "Fate dice")]
        else:
            parts = [f"{words.number(self.count)} {self.kind}"]
        parts += map(str, self.steps)
        if self.successes:
            parts.append(f"counting each {self.successes} as a success")
        if self.failures:
            parts.append(f"taking one away for each {self.failures}")
        if self.critical:
            parts.append(f"critical on {self.critical}")
        return ", ".join(parts)


@dataclass(frozen=True)
class Negated:
    inner: "Expression"


@dataclass(frozen=True)
class Bracketed:
    """With a `rounding`, `floor` or `ceil`, the divisions inside are exact."""

    inner: "Expression"
    rounding: str = ""


@dataclass(frozen=True)
class Labelled:
    inner: "Expression"
    label: str


@dataclass(frozen=True)
class Operation:
    sign: str
    left: "Expression"
    right: "Expression"


@dataclass(frozen=True)
class Group:
    """Whole sums, of which some are kept and added up."""

    members: tuple["Expression", ...]
    keeps: tuple[Keep, ...] = ()


Expression = int | DiceTerm | Negated | Bracketed | Labelled | Operation | Group


class Formula(NamedTuple):
    """A whole notation. `target` is the number after `vs`; `advice` is for one that is often meant otherwise."""

    expression: Expression
    target: int | None = None
    label: str = ""
    advice: str = ""


def kept_places(keeps: Sequence[Keep], count: int) -> range:
    """Which of so many dice or sums stay after each of `keeps` in turn, when they are sorted lowest first."""
    places = range(count)
    for keep in keeps:
        places = places[keep.kept(len(places))]
    return places


def parts(expression: Expression) -> Sequence[Expression]:
    if isinstance(expression, int | DiceTerm):
        return ()
    if isinstance(expression, Operation):
        return expression.left, expression.right
    return expression.members if isinstance(expression, Group) else (expression.inner,)


def dice_terms(expression: Expression) -> Iterator[DiceTerm]:
    """From left to right, which is the order that `evaluate` and `written` take their values in."""
    if isinstance(expression, DiceTerm):
        yield expression
    else:
        for part in parts(expression):
            yield from dice_terms(part)


def divides_exactly(expression: Expression, exact: bool) -> bool:
    """Whether divisions are exact inside this, given whether they are around it."""
    return exact or (isinstance(expression, Bracketed) and bool(expression.rounding))


def evaluate(
    expression: Expression, totals: Iterator[int], exact: bool = False, dropped: list[Expression] | None = None
) -> Any:
    """A whole number, or with `exact` perhaps a Fraction. The members that groups drop are added to `dropped`."""
    if isinstance(expression, int):
        return expression
    if isinstance(expression, DiceTerm):
        return next(totals)
    values = [evaluate(part, totals, divides_exactly(expression, exact), dropped) for part in parts(expression)]
    if isinstance(expression, Operation):
        return operate(expression.sign, values[0], values[1], exact)
    if isinstance(expression, Group):
        lowest_first = sorted(range(len(values)), key=values.__getitem__)
        kept = [lowest_first[place] for place in kept_places(expression.keeps, len(values))]
        if dropped is not None:
            dropped += [member for at, member in enumerate(expression.members) if at not in kept]
        return _not_too_large(sum(values[at] for at in kept))
    return around(expression, values[0])


def around(expression: Negated | Bracketed | Labelled, inner: Any) -> Any:
    """What it makes of the value inside it."""
    if isinstance(expression, Bracketed) and expression.rounding:
        return ROUNDINGS[expression.rounding][0](inner)
    return -inner if isinstance(expression, Negated) else inner


def operate(sign: str, left: Any, right: Any, exact: bool = False) -> Any:
    if sign == "/" and right == 0:
        raise RuleError("the notation divides by zero; change what follows the /")
    return _not_too_large(Fraction(left, right) if exact and sign == "/" else OPERATIONS[sign][0](left, right))


def _not_too_large(result: Any) -> Any:
    if abs(result) > LARGEST_TOTAL:
        raise RuleError(f"the notation comes to over {LARGEST_TOTAL:,}; use smaller numbers")
    return result


def written(expression: Expression, totals: Iterator[int]) -> str:
    """The arithmetic, with each group of dice replaced by what it came to."""
    if isinstance(expression, int):
        return str(expression)
    if isinstance(expression, DiceTerm):
        total = next(totals)
        return f"({total})" if total < 0 else str(total)
    texts = [written(part, totals) for part in parts(expression)]
    if isinstance(expression, Operation):
        sign = {"*": "×", "/": "÷"}.get(expression.sign, expression.sign)
        return f"{texts[0]} {sign} {texts[1]}"
    return f"-{texts[0]}" if isinstance(expression, Negated) else _enclosed(expression, texts)


def in_words(expression: Expression, exact: bool = False) -> str:
    if isinstance(expression, int | DiceTerm):
        return str(expression)
    texts = [in_words(part, divides_exactly(expression, exact)) for part in parts(expression)]
    if isinstance(expression, Operation):
        pause = "," if "," in texts[0] and not texts[0].endswith(")") else ""
        verb = "divided by" if exact and expression.sign == "/" else OPERATIONS[expression.sign][1]
        return f"{texts[0]}{pause} {verb} {texts[1]}"
    return f"minus {texts[0]}" if isinstance(expression, Negated) else _enclosed(expression, texts)


def _enclosed(expression: Bracketed | Labelled | Group, texts: list[str]) -> str:
    if isinstance(expression, Labelled):
        return f"{texts[0]} [{expression.label}]"
    if isinstance(expression, Bracketed):
        return f"({texts[0]}, {ROUNDINGS[expression.rounding][1]})" if expression.rounding else f"({texts[0]})"
    members = words.listed(f"({text})" if "," in text else text for text in texts)
    return f"({', '.join([members, *map(str, expression.keeps or ['added up'])])})"
