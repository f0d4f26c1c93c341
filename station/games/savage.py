"""Trait rolls. A trait die and a wild d6 are thrown together, each acing on its top face, and the higher counts."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from station.games import (
    Dice,
    Die,
    Flag,
    Game,
    Meaning,
    Modifier,
    Number,
    OneOf,
    Outcome,
    Play,
    Steps,
    Throw,
    values,
    words,
)
from station.games.dice.bonus import added_or_taken, both, with_bonus
from station.games.dice.odds import chances_by_total
from station.games.dice.parameters import Total

GAME = Game(
    "savage",
    "Savage",
    "",
    "An acing trait die beside a wild die, as in Savage Worlds and its settings, such as Deadlands. Dice Station has "
    "no connection with them or their publisher.",
    rulings=(
        "A critical failure is never a success and has no raises, although its total is still given.",
        "An extra die that is added aces, as Conviction's does. One that is taken away does not.",
    ),
    labels={"result=raise": "Success with a raise"},
)

TRAIT_DICE = {f"d{sides}": sides for sides in (4, 6, 8, 10, 12)}
DIE_NAMES = {str(sides): kind for kind, sides in TRAIT_DICE.items()}
RAISE = 4


@dataclass(frozen=True)
class TraitDie(OneOf):
    """Picked as d8, and given to the check as 8. Either spelling is read."""

    def read(self, name: str, value: object) -> Any:
        for kind, sides in TRAIT_DICE.items():
            if value == sides or (isinstance(value, str) and value.strip().lower() in (kind, str(sides))):
                return sides
        raise self._refusal(name, value)

    def _schema(self) -> dict[str, Any]:
        return {"type": "integer", "enum": list(TRAIT_DICE.values())}


def roll_with_aces(kinds: list[str]) -> Steps[list[list[Die]]]:
    """Each die with all that it aced into. Two d6 need not be told apart: while both ace, their sums are equal."""
    chains: list[list[Die]] = [[] for _ in kinds]
    going = list(zip(kinds, chains, strict=True))
    while going:
        due = [kind for kind, _ in going]
        aces = tuple(chain[-1] for _, chain in going if chain)
        dice = tuple(Dice(due.count(kind), kind) for kind in dict.fromkeys(due))
        purpose = f"for the {'ace' if len(aces) == 1 else 'aces'}" if aces else ""
        thrown = list((yield Throw(dice, purpose=purpose, again=aces)))
        for kind, chain in going:
            chain.append(next(die for die in thrown if die.kind == kind))
            thrown.remove(chain[-1])
        going = [(kind, chain) for kind, chain in going if chain[-1].value == TRAIT_DICE[kind]]
    return chains


@GAME.check(
    "Trait roll",
    {
        "die": TraitDie("Trait die", tuple(DIE_NAMES), DIE_NAMES),
        "modifier": Modifier("Modifier", default=0),
        "target": Number("Target number", default=4),
        "wild": Flag("Wild die", default=True),
        "bonus": Total("Bonus dice", examples=("1d6!",), default=""),
    },
    gives="total success raises critical_failure result",
    odds_of=("success", "result"),
)
def trait(die: int, modifier: int, target: int, wild: bool, bonus: str) -> Play:
    """Reach the target number; each full 4 over it is a raise. With a wild die, two 1s are a critical failure."""
    chains, extra = yield from with_bonus(roll_with_aces([f"d{die}", "d6"] if wild else [f"d{die}"]), bonus)
    best = max(chains, key=lambda chain: sum(values(chain)))
    rolled = sum(values(best))
    total = rolled + extra.total + modifier
    critical_failure = wild and rolled == 1
    success = total >= target and not critical_failure
    raises = (total - target) // RAISE if success else 0

    names = ("One d6", "The other d6") if wild and die == 6 else (f"Trait d{die}", "Wild die")
    working = [f"{name}: {words.added(values(chain))}" for name, chain in zip(names, chains, strict=False)]
    working += extra.working
    if critical_failure:
        result, summary = "critical-failure", "Critical failure"
        working.append("Two 1s fail, whatever the modifier")
    else:
        result = "raise" if raises else "success" if success else "failure"
        summary = words.verdict(success) + (f" with {words.amount(raises, 'raise')}" if raises else "")
        working.append(f"{words.added([rolled, *filter(None, [extra.total, modifier])])} against {target}")
    return Outcome(
        {"total": total, "success": success, "raises": raises, "critical_failure": critical_failure, "result": result},
        summary,
        working,
        None if critical_failure else [*best, *extra.counted],
    )


@trait.extra_dice
def _beside_the_trait_die(extra: Counter[str], params: dict[str, Any]) -> list[Meaning]:
    """A d6 may be the wild die, if none was asked for. Any other is added or taken away."""
    found = added_or_taken(extra, "bonus", params["bonus"], explode=True)
    if params["wild"] or not extra["d6"]:
        return found
    wild, others = [Meaning("wild", "Wild die", {"wild": True})], extra - Counter(["d6"])
    return (both(wild, added_or_taken(others, "bonus", params["bonus"], explode=True)) if others else wild) + found


@trait.odds
def _trait_odds(die: int, modifier: int, target: int, wild: bool, bonus: str) -> dict[Any, Fraction]:
    return chances_by_total(bonus, lambda extra: _chances(die, modifier + extra, target, wild))


def _chances(die: int, modifier: int, target: int, wild: bool) -> dict[tuple[bool, str], Fraction]:
    def falls_short(sides: int, least: int) -> Fraction:
        aces, rest = divmod(max(least, 1) - 1, sides)
        return 1 - Fraction(sides - rest, sides ** (aces + 1))

    def reaches(total: int) -> Fraction:
        """With a wild die, a best of 1 is two 1s, which reach nothing."""
        least = total - modifier
        return 1 - (
            falls_short(die, max(least, 2)) * falls_short(6, max(least, 2)) if wild else falls_short(die, least)
        )

    success, with_raise = reaches(target), reaches(target + RAISE)
    two_ones = Fraction(wild, 6 * die)
    return {
        (True, "raise"): with_raise,
        (True, "success"): success - with_raise,
        (False, "failure"): 1 - success - two_ones,
        (False, "critical-failure"): two_ones,
    }
