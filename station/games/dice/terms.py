"""What a piece of dice notation means, and how to say it in words."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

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
    on: Condition

    def __str__(self) -> str:
        return f"exploding on {self.on}"


@dataclass(frozen=True)
class Rethrow:
    on: Condition
    once: bool

    def __str__(self) -> str:
        return f"re-throwing {self.on} {'once' if self.once else 'until it is gone'}"


Step = Keep | Explode | Rethrow


@dataclass(frozen=True)
class DiceTerm:
    """`count` dice of a `kind` (d4 to d20, d100 or dF), its steps from left to right, then a sum or a count."""

    count: int
    kind: str
    steps: tuple[Step, ...] = ()
    successes: Condition | None = None

    @property
    def faces(self) -> range:
        return range(-1, 2) if self.kind == "dF" else range(1, int(self.kind[1:]) + 1)

    @property
    def real_dice(self) -> tuple[str, ...]:
        """What is thrown for each one."""
        return {"d100": ("d%", "d10"), "dF": ("d6",)}.get(self.kind, (self.kind,))

    @property
    def name(self) -> str:
        return f"{self.count}{self.kind}"

    def __str__(self) -> str:
        dice = {
            "d100": words.amount(self.count, "percentile pair"),
            "dF": f"{words.amount(self.count, 'Fate die', 'Fate dice')} (d6)",
        }.get(self.kind, f"{words.number(self.count)} {self.kind}")
        counting = [f"counting each {self.successes} as a success"] if self.successes else []
        return ", ".join([dice, *map(str, self.steps), *counting])


@dataclass(frozen=True)
class Negated:
    inner: "Expression"


@dataclass(frozen=True)
class Bracketed:
    inner: "Expression"


@dataclass(frozen=True)
class Operation:
    sign: str
    left: "Expression"
    right: "Expression"


Expression = int | DiceTerm | Negated | Bracketed | Operation


def dice_terms(expression: Expression) -> Iterator[DiceTerm]:
    """From left to right, which is the order that `evaluate` and `written` take their values in."""
    if isinstance(expression, DiceTerm):
        yield expression
    elif isinstance(expression, Operation):
        yield from dice_terms(expression.left)
        yield from dice_terms(expression.right)
    elif not isinstance(expression, int):
        yield from dice_terms(expression.inner)


def evaluate(expression: Expression, totals: Iterator[int]) -> int:
    if isinstance(expression, int):
        return expression
    if isinstance(expression, DiceTerm):
        return next(totals)
    if isinstance(expression, Operation):
        return operate(expression.sign, evaluate(expression.left, totals), evaluate(expression.right, totals))
    inner = evaluate(expression.inner, totals)
    return -inner if isinstance(expression, Negated) else inner


def operate(sign: str, left: int, right: int) -> int:
    if sign == "/" and right == 0:
        raise RuleError("the notation divides by zero; change what follows the /")
    result: int = OPERATIONS[sign][0](left, right)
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
    if isinstance(expression, Operation):
        sign = {"*": "×", "/": "÷"}.get(expression.sign, expression.sign)
        return f"{written(expression.left, totals)} {sign} {written(expression.right, totals)}"
    inner = written(expression.inner, totals)
    return f"-{inner}" if isinstance(expression, Negated) else f"({inner})"


def in_words(expression: Expression) -> str:
    if isinstance(expression, int | DiceTerm):
        return str(expression)
    if isinstance(expression, Operation):
        left = in_words(expression.left)
        pause = "," if "," in left and not left.endswith(")") else ""
        return f"{left}{pause} {OPERATIONS[expression.sign][1]} {in_words(expression.right)}"
    inner = in_words(expression.inner)
    return f"minus {inner}" if isinstance(expression, Negated) else f"({inner})"
