"""Exact distributions that the games build their odds from. icepool is loaded on first use, not with the rules."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from math import comb, lcm
from typing import Any

from station.games.engine.checks import higher
from vision.pieces import FACES

Chances = Any  # an icepool.Die: outcomes with whole-number weights


def weighted(chances: Mapping[Any, Fraction | int]) -> Chances:
    import icepool

    scale = lcm(*(chance.denominator for chance in chances.values()))
    return icepool.Die({outcome: int(chance * scale) for outcome, chance in chances.items() if chance})


def fractions(chances: Chances | Mapping[Any, Fraction]) -> dict[Any, Fraction]:
    whole = sum(chances.values())
    return {outcome: Fraction(weight) / whole for outcome, weight in chances.items() if weight}


def die(kind: str = "d6") -> Chances:
    return weighted(dict.fromkeys(FACES[kind], 1))


def total(count: int, kind: str = "d6") -> Chances:
    return max(count, 0) @ die(kind)


def hits(count: int, faces: tuple[int, ...]) -> Chances:
    """How many of `count` d6 show one of `faces`."""
    return count @ die().map(lambda face: int(face in faces))


def combined(rule: Callable[..., Hashable], *independent: Chances) -> dict[Any, Fraction]:
    """The chances of `rule(x, y, ...)`. Unlike a die's outcomes, its results may be None or unorderable."""
    import icepool

    weights: dict[Any, int] = defaultdict(int)
    for outcomes, weight in icepool.iter_cartesian_product(*independent):
        weights[rule(*outcomes)] += weight
    return fractions(weights)


def winner(score_a: Chances, score_b: Chances) -> dict[str | None, Fraction]:
    return combined(higher, score_a, score_b)


def folded(step: Callable[..., Any], start: Any, finish: Callable[[Any], Any], dice: int) -> Chances:
    """For rules about sets and runs in a pool of d6: `step(state, face, how many show it)` for faces 1 to 6."""
    import icepool

    class Fold(icepool.MultisetEvaluator):  # type: ignore[misc]  # icepool ships no types
        def initial_state(self, order: Any, *_: Any, **__: Any) -> Any:
            if order != icepool.Order.Ascending:
                raise icepool.UnsupportedOrder
            return start

        def next_state(self, state: Any, order: Any, face: Any, /, *counts: Any) -> Any:
            return step(state, face, *counts)

        def final_outcome(self, state: Any, *_: Any, **__: Any) -> Any:
            return finish(state)

    return Fold().evaluate(die().pool(dice))


def extra_throws(dice: int, sides: int, cap: int) -> Chances:
    """How often `dice` dice show their top face, if each is thrown again until it does not. `cap` means that or more.

    Lumping the endless tail together keeps the odds exact, where following explosions to some depth would not.
    """
    again = Fraction(1, sides)
    exact = {k: comb(dice + k - 1, k) * again**k * (1 - again) ** dice for k in range(cap)} if dice else {0: 1}
    return weighted({max(cap, 0): 1 - sum(exact.values())} | exact)


def lead_in_extra_throws(dice_a: int, dice_b: int, sides: int, cap: int) -> Chances:
    """Side a's `extra_throws` less side b's, exactly, held within plus and minus `cap`.

    Set one die of each side against the other. Chains of top faces have no memory, so either b's stops no later than
    a's, which leaves a's as good as new, or a's stops first, which leaves b's as good as new and one ahead. Repeat
    until one side has no dice left; the other's are then a plain `extra_throws`.
    """
    a_stops, b_stops = Fraction(1, sides + 1), Fraction(sides, sides + 1)
    if not dice_a or not dice_b:
        return extra_throws(dice_a, sides, cap) - extra_throws(dice_b, sides, cap)
    lead: dict[int, Fraction] = defaultdict(Fraction)
    for lost in range(dice_a):
        chance = comb(dice_b - 1 + lost, lost) * b_stops**dice_b * a_stops**lost
        for extra, share in fractions(extra_throws(dice_a - lost, sides, cap + lost)).items():
            lead[max(extra - lost, -cap)] += chance * share
    for lost in range(dice_b):
        chance = comb(dice_a - 1 + lost, lost) * a_stops**dice_a * b_stops**lost
        for extra, share in fractions(extra_throws(dice_b - lost, sides, max(cap - dice_a, 0))).items():
            lead[max(-dice_a - extra, -cap)] += chance * share
    return weighted(lead)
