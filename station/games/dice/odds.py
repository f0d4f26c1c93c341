"""The chance of each total of a notation, and of its being a success or a critical."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import partial
from math import prod
from typing import Any

from station.games.dice import terms
from station.games.dice.notation import parse
from station.games.dice.terms import Clamp, DiceTerm, Explode, Expression, Formula, Group, Keep, Rethrow, Step
from station.games.engine import chances
from station.games.engine.odds import LEFT_OUT, NEGLIGIBLE, Margins

# While they are worked out, chances may sum to less than 1: the rest is explosions too long to follow.
Totals = dict[Any, Fraction]
Results = dict[tuple[Any, bool], Fraction]  # by total, and whether it is a critical
Hand = tuple[tuple[int, bool], ...]  # the dice still counting, sorted: (value, whether it has exploded)
Score = Callable[[int], int]

# A critical die scores this much more, so that one sum holds both the total and the number of criticals.
_CRITICAL = 10**30


def expression_chances(expression: Expression, counts_as: Callable[[int], Any] = int) -> Totals:
    return _margin(_of_expression(expression, exact=False), lambda total, _: counts_as(total))


def chances_by_total(notation: str, chances_at: Callable[[int], Mapping[Any, Fraction]]) -> Totals:
    """The chances of a result, given what they are for each total of a notation, which may be blank."""
    totals = expression_chances(parse(notation)) if notation else {0: Fraction(1)}
    mixed: Totals = defaultdict(Fraction, {LEFT_OUT: totals.pop(LEFT_OUT, Fraction(0))})
    for total, chance in totals.items():
        for result, share in chances_at(total).items():
            mixed[result] += chance * share
    return mixed


def formula_chances(formula: Formula) -> Margins:
    results, target = _of_expression(formula.expression, exact=False), formula.target
    margins = Margins()
    if target is not None:
        margins["success"] = _margin(results, lambda total, _: total >= target)
    margins["total"] = _margin(results, lambda total, _: total)
    if any(term.critical for term in terms.dice_terms(formula.expression)):
        margins["critical"] = _margin(results, lambda _, critical: critical)
    return margins


def _margin(results: Results, value: Callable[[Any, bool], Any]) -> Totals:
    margin = _gathered((value(*result), chance) for result, chance in results.items())
    return margin | {LEFT_OUT: 1 - _followed(margin)}


def _of_expression(expression: Expression, exact: bool) -> Results:
    if isinstance(expression, int):
        return {(expression, False): Fraction(1)}
    if isinstance(expression, DiceTerm):
        return _gathered((_unpacked(score), chance) for score, chance in _of_term(expression).items())
    parts = [_of_expression(part, terms.divides_exactly(expression, exact)) for part in terms.parts(expression)]
    if isinstance(expression, terms.Operation):
        return _combined(lambda x, y: (terms.operate(expression.sign, x[0], y[0], exact), x[1] or y[1]), *parts)
    if isinstance(expression, Group):
        return _of_group(expression, parts)
    return _gathered(((terms.around(expression, total), crit), chance) for (total, crit), chance in parts[0].items())


def _unpacked(score: int) -> tuple[int, bool]:
    criticals, total = divmod(score + _CRITICAL // 2, _CRITICAL)
    return total - _CRITICAL // 2, criticals > 0


def _combined(rule: Callable[..., Any], *independent: Totals) -> Totals:
    return _scaled(chances.combined(rule, *map(chances.weighted, independent)), prod(map(_followed, independent)))


def _of_group(group: Group, members: list[Results]) -> Results:
    """Take the members one at a time, forgetting those that can no longer be kept."""
    places = terms.kept_places(group.keeps, len(members))
    from_top = places.stop == len(members) and len(places) > 0
    still_in = slice(-len(places), None) if from_top else slice(places.stop)
    held: Totals = {(): Fraction(1)}
    for member in members:
        held = _gathered(
            (tuple(sorted((*results, result), key=lambda each: each[0]))[still_in], chance * share)
            for results, chance in held.items()
            for result, share in member.items()
        )
    kept = ((results[len(results) - len(places) :], chance) for results, chance in held.items())
    return _gathered(((sum(t for t, _ in results), any(c for _, c in results)), chance) for results, chance in kept)


def _of_term(term: DiceTerm) -> Totals:
    fresh = dict.fromkeys(term.faces, Fraction(1, len(term.faces)))
    steps, last_clamps = _without_last_clamps(term.steps)
    score = partial(_score, term, last_clamps)
    first, rest = _of_one_die(steps, fresh)
    keeps = [step for step in rest if isinstance(step, Keep)]
    if len(keeps) == len(rest):
        return _scaled(_of_kept(term, score, first, keeps), _followed(first) ** term.count)
    if isinstance(step := rest[0], Explode) and not any(isinstance(s, Explode) for s in steps[: -len(rest)]):
        if len(rest) == 1:
            each = _of_chain(first, step, fresh, score)
            return _scaled(chances.fractions(term.count @ chances.weighted(each)), _followed(each) ** term.count)
        if steps[1:] == keeps and [face for face in fresh if step.on.holds(face)] == [term.faces[-1]]:
            return _of_exploded_then_kept(term, score, keeps)
    return _of_any_steps(term.count, steps, score, fresh)


def _without_last_clamps(steps: tuple[Step, ...]) -> tuple[list[Step], list[Clamp]]:
    """A clamp keeps dice in their order, so one that only keeps follow may as well be applied in scoring."""
    end = max((at + 1 for at, step in enumerate(steps) if isinstance(step, Explode | Rethrow)), default=0)
    keeps = [step for step in steps[end:] if isinstance(step, Keep)]
    return [*steps[:end], *keeps], [step for step in steps[end:] if isinstance(step, Clamp)]


def _score(term: DiceTerm, clamps: list[Clamp], value: int) -> int:
    for clamp in clamps:
        value = clamp.applied(value)
    return term.score(value) + (_CRITICAL if term.critical and term.critical.holds(value) else 0)


def _of_one_die(steps: list[Step], fresh: Totals) -> tuple[Totals, list[Step]]:
    """How a die falls after the first steps, which leave it one die whatever the others do; and the other steps."""
    each = fresh
    for at, step in enumerate(steps):
        if isinstance(step, Rethrow):
            each = _gathered(pair for value, share in each.items() for pair in _rethrown(value, share, step, fresh))
        elif isinstance(step, Clamp):
            each = _gathered((step.applied(value), share) for value, share in each.items())
        elif isinstance(step, Explode) and step.compounds:
            return _of_chain(each, step, fresh, int), steps[at + 1 :]
        else:
            return each, steps[at:]
    return each, []


def _rethrown(value: int, share: Fraction, step: Rethrow, fresh: Totals) -> list[tuple[int, Fraction]]:
    if not step.on.holds(value):
        return [(value, share)]
    ends = [face for face in fresh if step.once or not step.on.holds(face)]
    return [(face, share / len(ends)) for face in ends]


def _of_kept(term: DiceTerm, score: Score, each: Totals, keeps: list[Keep], top_faces: int = 0) -> Totals:
    """The term's dice, falling as `each`, with so many more that are known to show the top face."""
    places = terms.kept_places(keeps, term.count + top_faces)
    thrown = range(term.count)[places.start : places.stop]
    certain = (len(places) - len(thrown)) * score(term.faces[-1])
    die = chances.weighted(each)
    if len(thrown) in (0, term.count):
        return chances.fractions(certain + len(thrown) @ die.map(lambda value: score(value)))
    kept = die.pool(term.count)[thrown.start : thrown.stop]
    return chances.fractions(certain + kept.sum({value: score(value) for value in each}))


def _of_exploded_then_kept(term: DiceTerm, score: Score, keeps: list[Keep]) -> Totals:
    """Each die ends on a face below the top, whatever the number of top faces that came before."""
    sides = len(term.faces)
    endings = dict.fromkeys(term.faces[:-1], Fraction(1, sides - 1))
    deepest = 1
    while (tops := chances.fractions(chances.extra_throws(term.count, sides, deepest))).pop(deepest, 0) >= NEGLIGIBLE:
        deepest += 1
    return _gathered(
        (total, chance * share)
        for top_faces, chance in tops.items()
        for total, share in _of_kept(term, score, endings, keeps, top_faces).items()
    )


def _of_chain(first: Totals, step: Explode, fresh: Totals, score: Score) -> Totals:
    """What one die scores together with all that it explodes into."""
    ended: Totals = defaultdict(Fraction)
    going, throw = {0: Fraction(1)}, first
    while sum(going.values()) >= NEGLIGIBLE:
        after: Totals = defaultdict(Fraction)
        for so_far, chance in going.items():
            for value, share in throw.items():
                (after if step.on.holds(value) else ended)[so_far + score(value)] += chance * share
        going, throw = after, fresh
    return ended


def _of_any_steps(count: int, steps: list[Step], score: Score, fresh: Totals) -> Totals:
    """Follow every hand of dice through the steps. Slow, but it takes them in any order."""
    thrown = chances.fractions(chances.weighted(fresh).pool(count).expand())
    hands = {tuple((value, False) for value in values): chance for values, chance in thrown.items()}
    for step in steps:
        hands = _gathered(pair for hand, chance in hands.items() for pair in _after(step, hand, chance, fresh).items())
    return _gathered((sum(score(value) for value, _ in hand), chance) for hand, chance in hands.items())


def _after(step: Step, hand: Hand, chance: Fraction, fresh: Totals) -> Totals:
    if isinstance(step, Keep):
        return {hand[step.kept(len(hand))]: chance}
    if isinstance(step, Clamp):
        return {tuple(sorted((step.applied(value), exploded) for value, exploded in hand)): chance}
    hands: Totals = {(): chance}
    for value, exploded in hand:
        if exploded or not step.on.holds(value):
            becomes: Totals = {((value, exploded),): Fraction(1)}
        elif isinstance(step, Rethrow):
            becomes = {((face, False),): share for face, share in _rethrown(value, Fraction(1), step, fresh)}
        elif step.compounds:
            sums = _of_chain({value: Fraction(1)}, step, fresh, int)
            becomes = {((total, True),): share for total, share in sums.items()}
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
    gathered: Totals = {}
    for outcome, chance in pairs:
        gathered[outcome] = gathered[outcome] + chance if outcome in gathered else chance
    return gathered


def _followed(totals: Totals) -> Fraction:
    return sum(totals.values(), Fraction(0))


def _scaled(totals: Totals, share: Fraction | int) -> Totals:
    return totals if share == 1 else {total: chance * share for total, chance in totals.items()}
