"""Read dice notation.

    sum     = product {("+" | "-") product}
    product = signed {("*" | "/") signed}
    signed  = {"+" | "-"} (number | dice | "(" sum ")")
    dice    = [number] "d" (number | "%" | "f") {keep | explode | re-throw} ["cs" condition]

A form that Roll20, Foundry and Avrae read differently is refused, with the spellings that mean only one thing.
"""

import re
from functools import lru_cache

from station.games.dice.terms import (
    Bracketed,
    Condition,
    DiceTerm,
    Explode,
    Expression,
    Keep,
    Negated,
    Operation,
    Rethrow,
    Step,
    dice_terms,
    evaluate,
)
from station.games.engine.errors import RuleError, shown

MAX_CHARACTERS = 200
MAX_DEPTH = 20
MAX_DICE = 100
MAX_NUMBER = 10**9

_KINDS = {str(sides): f"d{sides}" for sides in (4, 6, 8, 10, 12, 20, 100)} | {"%": "d100", "f": "dF"}
_TYPESET = str.maketrans({"×": "*", "÷": "/", "−": "-", "–": "-", "≥": ">=", "≤": "<="})
_NUMBER = re.compile(r"[0-9]+")
_CONDITION = re.compile(r"(>=|<=|>|<|=)(-?[0-9]+)|()([0-9]+)")
_DIFFERS = "means different things in Roll20, Foundry and Avrae"


@lru_cache(maxsize=256)
def parse(notation: str) -> Expression:
    """Raises RuleError for anything that is not one whole, clear expression within the limits."""
    if len(notation) > MAX_CHARACTERS:
        raise RuleError(f"the notation is {len(notation)} characters long; the limit is {MAX_CHARACTERS}")
    if apart := re.search(r"[0-9]+\s+[0-9]+", notation):
        raise RuleError(f"the notation has two numbers side by side ({shown(apart[0])}); put + - * or / between them")
    reader = _Reader("".join(notation.lower().translate(_TYPESET).split()))
    expression = reader.sum()
    if reader.rest:
        raise reader.expected("+ - * or /")
    dice = sum(term.count * len(term.real_dice) for term in dice_terms(expression))
    if dice > MAX_DICE:
        raise RuleError(f"the notation needs {dice} dice; the limit is {MAX_DICE}")
    return expression


class _Reader:
    def __init__(self, text: str) -> None:
        self._text, self._at, self._depth = text, 0, 0

    @property
    def rest(self) -> str:
        return self._text[self._at :]

    def expected(self, what: str) -> RuleError:
        where = f"after {shown(self._text[: self._at][-20:])}" if self._at else "at its start"
        found = f"not {shown(self.rest)}" if self.rest else "but it ends there"
        return RuleError(f"the notation needs {what} {where}, {found}")

    def sum(self) -> Expression:
        expression = self._product()
        while sign := self._take("+", "-"):
            expression = Operation(sign, expression, self._product())
        return expression

    def _product(self) -> Expression:
        expression = self._signed()
        while sign := self._take("*", "/"):
            right = self._signed()
            if sign == "/" and not any(dice_terms(right)) and evaluate(right, iter(())) == 0:
                raise RuleError("the notation divides by zero; change what follows the /")
            expression = Operation(sign, expression, right)
        return expression

    def _signed(self) -> Expression:
        negative = False
        while sign := self._take("+", "-"):
            negative ^= sign == "-"
        operand = self._bracketed() if self._take("(") else self._number_or_dice()
        return Negated(operand) if negative else operand

    def _bracketed(self) -> Expression:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise RuleError(f"the notation's brackets are over {MAX_DEPTH} deep, which is the limit")
        inner = self.sum()
        if not self._take(")"):
            raise self.expected("a closing bracket")
        self._depth -= 1
        return Bracketed(inner)

    def _number_or_dice(self) -> Expression:
        count = self._number()
        if not self._take("d"):
            if count is None:
                raise self.expected("a number or dice such as 2d6")
            return count
        sides = self._take("%", "f") or self._number()
        if sides is None:
            raise self.expected("a number of sides, % or F")
        if str(sides) not in _KINDS:
            raise RuleError(f"the station reads no d{sides}; use d4, d6, d8, d10, d12, d20, d100 or dF")
        plain = DiceTerm(1 if count is None else count, _KINDS[str(sides)])
        steps = []
        while step := self._step(plain):
            steps.append(step)
        successes = self._successes()
        self._refuse_unclear()
        return DiceTerm(plain.count, plain.kind, tuple(steps), successes)

    def _step(self, dice: DiceTerm) -> Step | None:
        if code := self._take("kh", "kl", "dh", "dl"):
            count = self._number()
            return Keep(code, 1 if count is None else count)
        if unsupported := self._take("!!", "!p", "xo"):
            raise RuleError(f"{unsupported!r} is not supported; write ! or x to explode, with each extra die added")
        if code := self._take("!", "x"):
            return Explode(self._trigger(code, dice, dice.faces[-1]))
        if code := self._take("ro", "rr"):
            return Rethrow(self._trigger(code, dice, dice.faces[0]), once=code == "ro")
        return None

    def _trigger(self, code: str, dice: DiceTerm, usual_face: int) -> Condition:
        condition = self._condition() or Condition("=", usual_face)
        sign, number = condition.sign, condition.number
        if code in ("!", "ro") and sign in ("<", ">"):  # Roll20 has these two too, and there < and > include equality
            strict = f"{code}{sign}={number + (1 if sign == '>' else -1)}"
            raise RuleError(f"'{code}{sign}{number}' {_DIFFERS}; write {code}{sign}={number} or {strict}")
        faces = sum(map(condition.holds, dice.faces))
        if not faces:
            remedy = f"to multiply, write *{number}" if code == "x" and sign == "=" else "name a face that it has"
            raise RuleError(f"a {dice.kind} never shows {condition}, so {code!r} would do nothing; {remedy}")
        if faces == len(dice.faces) and code != "ro":
            raise RuleError(f"a {dice.kind} always shows {condition}, so {code!r} would never end; leave out a face")
        return condition

    def _successes(self) -> Condition | None:
        if not self._take("cs"):
            return None
        if condition := self._condition():
            return condition
        raise self.expected("a comparison such as >=7")

    def _refuse_unclear(self) -> None:
        if form := re.match(r"r(?![or])(?:(>=|<=|>|<|=)?([0-9]+))?", self.rest):
            on = f"{form[1] + '=' if form[1] in ('<', '>') else form[1] or ''}{form[2] or 1}"
            raise RuleError(f"{form[0]!r} {_DIFFERS}; write ro{on} to re-throw once, or rr{on} to keep re-throwing")
        if form := re.match(r"(>=|<=|>|<|=)([0-9]+)", self.rest):
            clear = f"cs{form[1]}={form[2]} or cs{form[0]}" if form[1] in ("<", ">") else f"cs{form[0]}"
            raise RuleError(f"a bare {form[0]!r} {_DIFFERS}; to count successes write {clear}")
        if form := re.match(r"k(?![hl])([0-9]*)", self.rest):
            raise RuleError(f"{form[0]!r} {_DIFFERS}; write kh{form[1]} or kl{form[1]} to keep the highest or lowest")
        if form := re.match(r"d([0-9]+)", self.rest):
            raise RuleError(
                f"{form[0]!r} is unclear there; write dl{form[1]} to drop the lowest, or +{form[0]} for a die"
            )

    def _condition(self) -> Condition | None:
        form = _CONDITION.match(self._text, self._at)
        if not form:
            return None
        self._at = form.end()
        return Condition(form[1] or "=", _within_limit(form[2] or form[4]))

    def _number(self) -> int | None:
        digits = _NUMBER.match(self._text, self._at)
        if not digits:
            return None
        self._at = digits.end()
        return _within_limit(digits[0])

    def _take(self, *words: str) -> str | None:
        for word in words:
            if self._text.startswith(word, self._at):
                self._at += len(word)
                return word
        return None


def _within_limit(digits: str) -> int:
    if abs(int(digits)) > MAX_NUMBER:
        raise RuleError(f"the notation has a number over {MAX_NUMBER:,}, which is the limit")
    return int(digits)
