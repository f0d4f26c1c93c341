"""Read dice notation.

    formula = sum ["vs" sum] ["#" label]
    sum     = product {("+" | "-") product}
    product = signed {("*" | "/") signed}
    signed  = {"+" | "-"} (amount | [amount] dice) ["[" label "]"]
    amount  = number | ["floor" | "ceil"] "(" sum ")" | ("max" | "min") "(" sums ")" | "{" sums "}" {keep}
    dice    = "d" (number | "%" | "f") {keep | explode | re-throw | min | max | crit} {cs | df | crit}

A form that Roll20, Foundry and Avrae read differently is refused, with the spellings that mean only one thing.
"""

import re
from dataclasses import replace
from functools import lru_cache

from station.games.dice import respelling, terms
from station.games.dice.terms import (
    Bracketed,
    Clamp,
    Condition,
    DiceTerm,
    Explode,
    Expression,
    Formula,
    Group,
    Keep,
    Labelled,
    Negated,
    Operation,
    Rethrow,
    Step,
    dice_terms,
    evaluate,
)
from station.games.engine.errors import RuleError, shown
from station.games.engine.throws import ANY_DICE

MAX_CHARACTERS = 200
MAX_DEPTH = 20
MAX_DICE = 100
MAX_NUMBER = 10**9

_KINDS = {str(sides): f"d{sides}" for sides in (1, 2, 3, 4, 5, 6, 8, 10, 12, 20, 66, 100)} | {"%": "d100", "f": "dF"}
_TYPESET = str.maketrans({"×": "*", "÷": "/", "−": "-", "–": "-", "≥": ">=", "≤": "<="})
_END_OF_DICE = r"#|[vV]\s*[sS]"
_LONE_D20 = r"(?<![0-9)])1?[dD]20((?:r[or][<>=0-9]*)?)"  # with its re-throw, which comes before any keeping
_NUMBER = re.compile(r"[0-9]+")
_CONDITION = re.compile(r"(>=|<=|>|<|=)(-?[0-9]+)|()([0-9]+)")


def parse(notation: str) -> Expression:
    """The dice and arithmetic of a notation, without its target and its label."""
    return parse_formula(notation).expression


@lru_cache(maxsize=256)
def parse_formula(notation: str) -> Formula:
    """Raises RuleError for anything that is not one whole, clear formula within the limits."""
    if len(notation) > MAX_CHARACTERS:
        raise RuleError(f"the notation is {len(notation)} characters long; the limit is {MAX_CHARACTERS}")
    text, label = _apart(notation)
    try:
        formula = _Reader(_squeezed(text)).formula()
    except RuleError as error:
        raise respelling.of_whole(text, _is_readable) or error from None
    _refuse_zero_divisors(formula.expression, exact=False)
    refuse_too_many_dice(formula.expression)
    return formula._replace(label=label)


def refuse_too_many_dice(expression: Expression, whose: str = "the notation") -> None:
    dice = sum(term.count * max(len(term.real_dice), 1) for term in dice_terms(expression))
    if dice > MAX_DICE:
        raise RuleError(f"{whose} needs {dice} dice; the limit is {MAX_DICE}")


def with_term(notation: str, term: str) -> str:
    """A signed term, such as +2 or -1d4, goes on the total, so before any target or label."""
    dice = notation[: _start_of(_END_OF_DICE, notation)].rstrip()
    return f"{dice}{term}{notation[len(dice) :]}"


def with_modifier(notation: str, modifier: int) -> str:
    return with_term(notation, f"{modifier:+}")


def with_target(notation: str, target: int) -> str:
    """In place of any that it had."""
    dice = notation[: _start_of(_END_OF_DICE, notation)].rstrip()
    return f"{dice} vs {target} {notation[_start_of('#', notation) :]}".rstrip()


def with_target_of(notation: str, other: str) -> str:
    """This notation's dice against the other's target, if that has one."""
    target = parse_formula(other).target if other.strip().lower() != ANY_DICE else None
    return notation if target is None else with_target(notation, target)


def with_second_d20(notation: str, keep: str) -> str | None:
    """Its lone d20 as two, of which `keep` (kh or kl) takes one. None if it has no such die."""
    d20 = [term for term in dice_terms(parse(notation)) if term.kind == "d20"]
    if [term.count for term in d20] != [1] or any(isinstance(step, Keep | Explode) for step in d20[0].steps):
        return None
    start = _start_of(_LONE_D20, notation)
    written = re.match(_LONE_D20, notation[start:])
    return written and f"{notation[:start]}2d20{written[1]}{keep}1{notation[start + written.end() :]}"


def _start_of(pattern: str, notation: str) -> int:
    """Where it first occurs outside the labels of parts, or else the end."""
    found = re.finditer(rf"\[[^\[\]]*\]|({pattern})", notation)
    return next((each.start() for each in found if each[1]), len(notation))


def _apart(notation: str) -> tuple[str, str]:
    """The formula and its label."""
    start = _start_of("#", notation)
    return notation[:start], " ".join(notation[start + 1 :].split())


def _squeezed(text: str) -> str:
    """In lower case and with no spaces, except in labels."""
    pieces = re.split(r"(\[[^\[\]]*\])", text)
    for piece in pieces[::2]:
        if apart := re.search(r"[0-9]+\s+[0-9]+", piece):
            raise RuleError(
                f"the notation has two numbers side by side ({shown(apart[0])}); put + - * or / between them"
            )
    pieces[::2] = ["".join(piece.lower().translate(_TYPESET).split()) for piece in pieces[::2]]
    pieces[1::2] = [" ".join(piece.split()) for piece in pieces[1::2]]
    return "".join(pieces)


def _is_readable(text: str) -> bool:
    try:
        _Reader(_squeezed(_apart(text)[0])).formula()
    except RuleError:
        return False
    return True


def _refuse_zero_divisors(expression: Expression, exact: bool) -> None:
    if isinstance(expression, Operation) and expression.sign == "/" and not any(dice_terms(expression.right)):
        terms.operate("/", 0, evaluate(expression.right, iter(()), exact))
    for part in terms.parts(expression):
        _refuse_zero_divisors(part, terms.divides_exactly(expression, exact))


class _Reader:
    def __init__(self, text: str) -> None:
        self._text, self._at, self._depth = text, 0, 0
        self._advice = ""

    @property
    def rest(self) -> str:
        return self._text[self._at :]

    def expected(self, what: str) -> RuleError:
        where = f"after {shown(self._text[: self._at][-20:])}" if self._at else "at its start"
        found = f"not {shown(self.rest)}" if self.rest else "but it ends there"
        return RuleError(f"the notation needs {what} {where}, {found}")

    def formula(self) -> Formula:
        expression, target = self.sum(), None
        if self._take("vs.", "vs"):
            self._take("dc", "ac")
            target = self._plain_number(self.sum(), "the target after vs")
        if self.rest:
            raise respelling.after_sum(self.rest) or self.expected("+ - * or /")
        return Formula(expression, target, advice=self._advice if isinstance(expression, Operation) else "")

    def sum(self) -> Expression:
        expression = self._product()
        while sign := self._take("+", "-"):
            expression = Operation(sign, expression, self._product())
        return expression

    def _product(self) -> Expression:
        expression = self._signed()
        while sign := self._take("*", "/"):
            expression = Operation(sign, expression, self._signed())
        return expression

    def _signed(self) -> Expression:
        negative = False
        while sign := self._take("+", "-"):
            negative ^= sign == "-"
        operand = self._amount()
        if not self.rest.startswith(("dl", "dh")) and self._take("d"):
            operand = self._dice(self._count(operand))
        elif operand is None:
            raise respelling.of_function(self.rest) or self.expected("a number or dice such as 2d6")
        while self._take("["):
            label, closed, _ = self.rest.partition("]")
            if not closed or "[" in label:
                raise RuleError(f"the label {shown('[' + label)} is never closed; end it with ], as in 2d6[fire]")
            self._at += len(label) + 1
            operand = Labelled(operand, label.strip()) if label.strip() else operand
        return Negated(operand) if negative else operand

    def _amount(self) -> Expression | None:
        if opening := self._take("(", "floor(", "ceil("):
            return Bracketed(self._sums(")", several=False)[0], rounding=opening[:-1])
        if opening := self._take("max(", "min("):
            return Group(self._sums(")"), (Keep("kh" if opening == "max(" else "kl", 1),))
        if self._take("{"):
            group = Group(self._sums("}"), tuple(iter(self._keep, None)))
            if unclear := respelling.after_group(self.rest):
                raise unclear
            return group
        return self._number()

    def _sums(self, closing: str, several: bool = True) -> tuple[Expression, ...]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise RuleError(f"the notation's brackets are over {MAX_DEPTH} deep, which is the limit")
        sums = [self.sum()]
        while several and self._take(","):
            sums.append(self.sum())
        if not self._take(closing):
            raise self.expected(f"a closing bracket {closing}")
        self._depth -= 1
        return tuple(sums)

    def _count(self, amount: Expression | None) -> int:
        count = 1 if amount is None else self._plain_number(amount, "a count of dice")
        if count < 0:
            raise RuleError(f"a count of dice comes to {count}; it must be 0 or more, which max(0, ...) makes it")
        return count

    def _plain_number(self, expression: Expression, what: str) -> int:
        if dice := next(dice_terms(expression), None):
            raise RuleError(f"{what} must come from numbers alone; throw the {dice.name} first, and write its total")
        number: int = evaluate(expression, iter(()))
        return number

    def _dice(self, count: int) -> DiceTerm:
        sides = self._take("%", "f") or self._number()
        if sides is None:
            raise self.expected("a number of sides, % or F")
        if str(sides) not in _KINDS:
            raise respelling.of_sides(int(sides), self.rest)
        term = DiceTerm(count, _KINDS[str(sides)])
        while more := self._with_step(term) or self._with_counting(term):
            term = more
        if term.failures and not term.successes:
            raise RuleError("'df' takes successes away, but none are counted; add cs, as in 6d10cs>=8df=1")
        if unclear := respelling.after_dice(self.rest, counted=term.successes is not None):
            raise unclear
        return term

    def _with_step(self, term: DiceTerm) -> DiceTerm | None:
        step = None if term.successes or term.failures else self._step(term)
        return None if step is None else replace(term, steps=(*term.steps, step))

    def _step(self, dice: DiceTerm) -> Step | None:
        if keep := self._keep():
            return keep
        if unsupported := respelling.of_explosion(self.rest):
            raise unsupported
        if code := self._take("!!", "!", "x"):
            return Explode(self._trigger(code, dice, dice.faces[-1]), compounds=code == "!!")
        if code := self._take("ro", "rr"):
            return Rethrow(self._trigger(code, dice, dice.faces[0]), once=code == "ro")
        if code := self._take("min", "max"):
            if (limit := self._number()) is None:
                raise self.expected(f"a number, as in 2d6{code}3,")
            return Clamp(code, limit)
        return None

    def _keep(self) -> Keep | None:
        if not (code := self._take("kh", "kl", "dh", "dl")):
            return None
        count = self._number()
        return Keep(code, 1 if count is None else count)

    def _trigger(self, code: str, dice: DiceTerm, usual_face: int) -> Condition:
        condition = self._condition() or Condition("=", usual_face)
        sign, number = condition.sign, condition.number
        if code in ("!", "!!", "ro") and sign in ("<", ">"):  # Roll20 has these too, and there < and > include equality
            raise respelling.of_comparison(code, condition)
        faces = sum(map(condition.holds, dice.faces))
        if not faces:
            remedy = f"to multiply, write *{number}" if code == "x" and sign == "=" else "name a face that it has"
            raise RuleError(f"a {dice.kind} never shows {condition}, so {code!r} would do nothing; {remedy}")
        if faces == len(dice.faces) and code != "ro":
            raise RuleError(f"a {dice.kind} always shows {condition}, so {code!r} would never end; leave out a face")
        return condition

    def _with_counting(self, term: DiceTerm) -> DiceTerm | None:
        start = self._at
        if not term.critical and self._take("crit"):
            return replace(term, critical=self._condition() or Condition("=", term.faces[-1]))
        if not term.failures and self._take("df"):
            return replace(term, failures=self._comparison("=1"))
        if not term.successes and self._take("cs"):
            term = replace(term, successes=self._comparison(">=7"))
            self._advice = self._advice or respelling.critical_range(term, self._text[:start], self.rest)
            return term
        return None

    def _comparison(self, example: str) -> Condition:
        if condition := self._condition():
            return condition
        raise self.expected(f"a comparison such as {example}")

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
