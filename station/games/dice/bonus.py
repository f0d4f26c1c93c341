"""Bonus dice: a notation that is thrown together with a check's own dice, and added."""

from collections import Counter
from collections.abc import Iterable
from itertools import product
from typing import Any, NamedTuple, TypeVar

from station.games.dice.notation import parse_formula, with_term
from station.games.dice.rolling import roll_formula
from station.games.engine import words
from station.games.engine.checks import Meaning, Steps
from station.games.engine.throws import Dice, Die, Throw

T = TypeVar("T")
BONUS_KINDS = ("d4", "d6", "d8", "d10", "d12")
MOST_KINDS_SIGNED_APART = 2  # beyond it, the answers would not fit a phone


class Bonus(NamedTuple):
    total: int = 0
    working: tuple[str, ...] = ()
    counted: tuple[Die, ...] = ()


def with_bonus(own: Steps[T], notation: str) -> Steps[tuple[T, Bonus]]:
    """Play a check's own throws and the bonus side by side, each round as one throw. Of like dice, its own go first."""
    if not notation:
        return (yield from own), Bonus()
    plays: dict[int, Any] = {0: own, 1: roll_formula(parse_formula(notation))}
    replies: dict[int, Any] = dict.fromkeys(plays)
    results: dict[int, Any] = {}
    while True:
        needs: dict[int, Throw] = {}
        for part, reply in replies.items():
            try:
                needs[part] = plays[part].send(reply)
            except StopIteration as finished:
                results[part] = finished.value
        if not needs:
            total = results[1].values["total"]
            return results[0], Bonus(total, (f"Bonus {notation}: {total}",), tuple(results[1].counted))
        if len(needs) == 1:
            ((part, need),) = needs.items()
            replies = {part: (yield need)}
        else:
            replies = dict(enumerate(_shared_out((yield _merged(needs[0], needs[1], notation)), needs[0])))


def _merged(own: Throw, bonus: Throw, notation: str) -> Throw:
    fate = sum(group.fate for group in bonus.dice)
    counts = own.by_kind + bonus.by_kind
    return Throw(
        tuple(Dice(count, kind, fate=fate if kind == "d6" else 0) for kind, count in counts.items()),
        purpose=own.purpose if own.again else f"{own.purpose} (bonus {notation})".strip(),
        again=own.again + bonus.again,
        ordered=own.ordered or bonus.ordered or bool(own.kinds & bonus.kinds),
    )


def _shared_out(thrown: Iterable[Die], own: Throw) -> tuple[list[Die], list[Die]]:
    room = own.by_kind
    shares: tuple[list[Die], list[Die]] = ([], [])
    for die in thrown:
        room[die.kind] -= 1
        shares[room[die.kind] < 0].append(die)
    return shares


def added_or_taken(extra: Counter[str], name: str, notation: str, explode: bool = False) -> list[Meaning]:
    """Extra dice as further terms of the notation in the parameter `name`. With `explode`, added ones do."""
    if not extra or extra.keys() - BONUS_KINDS:
        return []
    kinds = [kind for kind in BONUS_KINDS if extra[kind]]
    signings = product("+-", repeat=len(kinds)) if len(kinds) <= MOST_KINDS_SIGNED_APART else ["+" * len(kinds)]
    found = []
    for signs in signings:
        terms = [f"{sign}{extra[kind]}{kind}" for sign, kind in zip(signs, kinds, strict=True)]
        said = [
            f"{'add' if sign == '+' else 'take away'} the {_named(kind, extra[kind])}"
            for sign, kind in zip(signs, kinds, strict=True)
        ]
        written = "".join(f"{term}!" if explode and term[0] == "+" else term for term in terms)
        value = with_term(notation, written) if notation else written.removeprefix("+")
        found.append(Meaning("".join(terms), words.sentence(", ".join(said)), {name: value}))
    return found


def _named(kind: str, count: int) -> str:
    return kind if count == 1 else f"{words.number(count)} {kind}"


def both(firsts: Iterable[Meaning], seconds: Iterable[Meaning]) -> list[Meaning]:
    """Each way to read some of the extra dice, with each way to read the others."""
    return [
        Meaning(
            f"{first.name} {second.name}",
            f"{first.label}, {second.label[0].lower()}{second.label[1:]}",
            {**first.params, **second.params},
            first.kept + second.kept,
        )
        for first, second in product(firsts, seconds)
    ]
