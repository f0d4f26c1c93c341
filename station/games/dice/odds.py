"""The chance of each total of a notation."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from station.games.dice import terms
from station.games.dice.notation import parse
from station.games.dice.terms import DiceTerm, Explode, Expression, Keep, Rethrow, Step
from station.games.engine import chances
from station.games.engine.odds import LEFT_OUT, NEGLIGIBLE

# While they are worked out, chances may sum to less than 1: the rest is explosions too long to follow.
Totals = dict[Any, Fraction]
Hand = tuple[tuple[int, bool], ...]  # the dice still counting, sorted: (value, whether it has exploded)


def total_chances(notation: str) -> Totals:
    totals = _of_expression(parse(notation))
    return totals | {LEFT_OUT: 1 - sum(totals.values(), Fraction(0))}


def _of_expression(expression: Expression) -> Totals:
    if isinstance(expression, int):
        return {expression: Fraction(1)}
    if isinstance(expression, DiceTerm):
        return _of_term(expression)
    if isinstance(expression, terms.Operation):
        left, right = _of_expression(expression.left), _of_expression(expression.right)
        pairs = chances.weighted(left), chances.weighted(right)
        both = chances.combined(lambda x, y: terms.operate(expression.sign, x, y), *pairs)
        return _scaled(both, sum(left.values(), Fraction(0)) * sum(right.values(), Fraction(0)))
    inner = _of_expression(expression.inner)
    return {-total: chance for total, chance in inner.items()} if isinstance(expression, terms.Negated) else inner


def _of_term(term: DiceTerm) -> Totals:
    fresh = dict.fromkeys(term.faces, Fraction(1, len(term.faces)))
    first, steps = fresh, list(term.steps)
    while steps and isinstance(step := steps[0], Rethrow):
        first = _gathered(pair for value, share in first.items() for pair in _rethrown(value, share, step, fresh))
        del steps[0]
    keeps = [step for step in steps if isinstance(step, Keep)]
    if len(keeps) == len(steps):
        return _of_kept(term, first, keeps)
    if len(steps) == 1 and isinstance(step := steps[0], Explode):
        return _of_exploding(term, first, step, fresh)
    if list(term.steps[1:]) == keeps and isinstance(step := steps[0], Explode):
        ending = [face for face in fresh if not step.on.holds(face)]
        if ending == list(term.faces[:-1]):
            return _of_exploded_then_kept(term, keeps)
    return _of_any_steps(term, fresh)


def _score(term: DiceTerm, value: int) -> int:
    return int(term.successes.holds(value)) if term.successes else value


def _rethrown(value: int, share: Fraction, step: Rethrow, fresh: Totals) -> list[tuple[int, Fraction]]:
    if not step.on.holds(value):
        return [(value, share)]
    ends = [face for face in fresh if step.once or not step.on.holds(face)]
    return [(face, share / len(ends)) for face in ends]


def _of_kept(term: DiceTerm, each: Totals, keeps: list[Keep], top_faces: int = 0) -> Totals:
    """The term's dice, falling as `each`, with so many more that are known to show the top face."""
    places = range(term.count + top_faces)
    for keep in keeps:
        places = places[keep.kept(len(places))]
    thrown = range(term.count)[places.start : places.stop]
    certain = (len(places) - len(thrown)) * _score(term, term.faces[-1])
    die = chances.weighted(each)
    if len(thrown) in (0, term.count):
        return chances.fractions(certain + len(thrown) @ die.map(lambda value: _score(term, value)))
    kept = die.pool(term.count)[thrown.start : thrown.stop]
    total = kept.keep_outcomes(term.successes.holds).size() if term.successes else kept.sum()
    return chances.fractions(certain + total)


def _of_exploded_then_kept(term: DiceTerm, keeps: list[Keep]) -> Totals:
    """Each die ends on a face below the top, whatever the number of top faces that came before."""
    sides = len(term.faces)
    endings = dict.fromkeys(term.faces[:-1], Fraction(1, sides - 1))
    deepest = 1
    while (tops := chances.fractions(chances.extra_throws(term.count, sides, deepest))).pop(deepest, 0) >= NEGLIGIBLE:
        deepest += 1
    return _gathered(
        (total, chance * share)
        for top_faces, chance in tops.items()
        for total, share in _of_kept(term, endings, keeps, top_faces).items()
    )


def _of_exploding(term: DiceTerm, first: Totals, step: Explode, fresh: Totals) -> Totals:
    ended: Totals = defaultdict(Fraction)
    going, throw = {0: Fraction(1)}, first
    while sum(going.values()) >= NEGLIGIBLE:
        after: Totals = defaultdict(Fraction)
        for so_far, chance in going.items():
            for value, share in throw.items():
                (after if step.on.holds(value) else ended)[so_far + _score(term, value)] += chance * share
        going, throw = after, fresh
    followed = sum(ended.values(), Fraction(0)) ** term.count
    return _scaled(chances.fractions(term.count @ chances.weighted(ended)), followed)


def _of_any_steps(term: DiceTerm, fresh: Totals) -> Totals:
    """Follow every hand of dice through the steps. Slow, but it takes them in any order."""
    thrown = chances.fractions(chances.weighted(fresh).pool(term.count).expand())
    hands = {tuple((value, False) for value in values): chance for values, chance in thrown.items()}
    for step in term.steps:
        hands = _gathered(pair for hand, chance in hands.items() for pair in _after(step, hand, chance, fresh).items())
    return _gathered((sum(_score(term, value) for value, _ in hand), chance) for hand, chance in hands.items())


def _after(step: Step, hand: Hand, chance: Fraction, fresh: Totals) -> Totals:
    if isinstance(step, Keep):
        return {hand[step.kept(len(hand))]: chance}
    hands: Totals = {(): chance}
    for value, exploded in hand:
        if exploded or not step.on.holds(value):
            becomes: Totals = {((value, exploded),): Fraction(1)}
        elif isinstance(step, Rethrow):
            becomes = {((face, False),): share for face, share in _rethrown(value, Fraction(1), step, fresh)}
        else:
            becomes = _chains(value, step, fresh, chance)
        hands = _gathered(
            (tuple(sorted(held + more)), so_far * share)
            for held, so_far in hands.items()
            for more, share in becomes.items()
        )
    return hands


def _chains(value: int, step: Explode, fresh: Totals, chance_of_hand: Fraction) -> Totals:
    ended: Totals = {}
    going: Totals = {((value, True),): Fraction(1)}
    while sum(going.values()) * chance_of_hand >= NEGLIGIBLE:
        after = _gathered(
            (tuple(sorted((*chain, (face, step.on.holds(face))))), chance * share)
            for chain, chance in going.items()
            for face, share in fresh.items()
        )
        going = {chain: chance for chain, chance in after.items() if all(exploded for _, exploded in chain)}
        ended |= {chain: chance for chain, chance in after.items() if chain not in going}
    return ended


def _gathered(pairs: Iterable[tuple[Any, Fraction]]) -> Totals:
    gathered: Totals = defaultdict(Fraction)
    for outcome, chance in pairs:
        gathered[outcome] += chance
    return gathered


def _scaled(totals: Totals, share: Fraction) -> Totals:
    return totals if share == 1 else {total: chance * share for total, chance in totals.items()}
