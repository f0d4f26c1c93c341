"""More dice than a roll's first throw asked for. Its check says what they can mean."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from station.games import Meaning, RuleError, Throw
from station.table.model.wanted import Landed, Play
from station.table.wanted.turns import Turn


def meanings(turn: Turn, dice: Sequence[Landed]) -> list[Meaning]:
    return turn.meanings([die.kind for die in dice])


def taken_as(meaning: Meaning, turn: Turn, dice: Sequence[Landed]) -> Play:
    """Of like dice, those that are kept for the follow-up are the rightmost."""
    own = sorted([*turn.pile, *dice], key=lambda die: (die.throw, die.box[0] if die.box else 0))
    kept: list[Landed] = []
    for kind in meaning.kept:
        kept.insert(0, own.pop(max(at for at, die in enumerate(own) if die.kind == kind)))
    pile = tuple(die.but(typed=None) for die in own)  # a bare number's kind would depend on its place
    return turn.play.but(params={**turn.play.params, **meaning.params}, gathered=pile, set_aside=tuple(kept))


def typed(turn: Turn, given: Sequence[Any], number: int) -> list[Landed]:
    """Typed dice that have a meaning as extra ones, or else none. A bare number fills the throw first."""
    if not isinstance(turn.need, Throw) or not turn.need.dice or turn.pile:
        return []
    named = [entry.get("kind") if isinstance(entry, dict) else None for entry in given]
    known = Counter(str(kind).lower() for kind in named if kind)
    due = list((turn.need.by_kind - known).elements())
    due[:0] = [turn.need.dice[0].kind] * (named.count(None) - len(due))
    kinds = [kind or (due.pop(0) if due else None) for kind in named]
    entries = [
        (entry if isinstance(entry, dict) else {"value": entry}) | {"kind": kind}
        for entry, kind in zip(given, kinds, strict=True)
    ]
    try:
        faces = Throw(()).accept(entries)
    except RuleError:
        return []
    dice = [Landed(kind=die.kind, value=die.value, face=die.face, colour=die.colour, throw=number) for die in faces]
    return dice if meanings(turn, dice) else []
