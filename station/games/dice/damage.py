"""Damage in notation: what a critical does to it, and its labelled types."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from station.games.dice import terms
from station.games.dice.terms import Bracketed, DiceTerm, Expression, Group, Keep, Labelled, Negated, Operation


def doubled(expression: Expression, one_pool: bool = False) -> Expression:
    """Each term of dice twice, each with its own keeping unless they are `one_pool`; every other number as it was."""
    if isinstance(expression, int):
        return expression
    if isinstance(expression, DiceTerm):
        if one_pool or not any(isinstance(step, Keep) for step in expression.steps):
            return replace(expression, count=2 * expression.count)
        return Bracketed(Operation("+", expression, replace(expression)))
    twice = [doubled(part, one_pool) for part in terms.parts(expression)]
    if isinstance(expression, Operation):
        return Operation(expression.sign, *twice)
    return (
        Group(tuple(twice), expression.keeps) if isinstance(expression, Group) else replace(expression, inner=twice[0])
    )


def totals_by_type(expression: Expression, totals: Sequence[int]) -> dict[str, int]:
    """What each label comes to, given the totals of the terms of dice. What has no label is under ""."""
    sums: dict[str, int] = {}
    each_total = iter(totals)
    for label, part in _addends(expression):
        sums[label] = sums.get(label, 0) + terms.evaluate(part, each_total)
    return sums


def with_no_type_under_zero(expression: Expression) -> Expression:
    """The same sum with each type held at 0 or more. Its dice are in another order, so it serves only for the odds."""
    sums: dict[str, Expression] = {}
    for label, part in _addends(expression):
        sums[label] = Operation("+", sums[label], part) if label in sums else part
    held = [Group((part, 0), (Keep("kh", 1),)) if label else part for label, part in sums.items()]
    return reduce(lambda left, right: Operation("+", left, right), held)


def _addends(expression: Expression, negative: bool = False) -> Iterator[tuple[str, Expression]]:
    """The parts of a sum from left to right, each with its sign and its type. `2*1d6[fire]` is of one type."""
    if isinstance(expression, Operation) and expression.sign in "+-":
        yield from _addends(expression.left, negative)
        yield from _addends(expression.right, negative != (expression.sign == "-"))
    elif isinstance(expression, Negated) or (isinstance(expression, Bracketed) and not expression.rounding):
        yield from _addends(expression.inner, negative != isinstance(expression, Negated))
    else:
        labels = _labels(expression)
        yield labels.pop() if len(labels) == 1 else "", Negated(expression) if negative else expression


def _labels(expression: Expression) -> set[str]:
    if isinstance(expression, Labelled):
        return {expression.label.casefold()}
    return {label for part in terms.parts(expression) for label in _labels(part)}
