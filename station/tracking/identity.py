"""Which dice at a rest were thrown, which were set down by hand, and which are old ones, lying or moved.

A die that has not moved keeps its place, turn and face, and a thrown one almost never does, so most are settled by the
two pictures alone. For each of the others, a small fitted model gives the chance of every account of it, and the
likeliest assignment uses no old die twice. `station.tracking.fitting` fits the model.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

import lap
import numpy as np

from station.tracking.evidence import EarlierDie, SeenDie, same_face
from station.tracking.signs import Change
from vision.dice.values import Doubt
from vision.network import SHIPPED_MODELS, Network
from vision.pixels import Array

THROWN, SET_DOWN, LYING = range(3)  # the accounts of a die that is none of the known ones
NEW_ACCOUNTS = 3
DOUBT = 0.25  # a die is asked about if its other account, as thrown or not, has this chance


@dataclass(frozen=True)
class Explanation:
    """A die that is in none of these was there before, but had not been read."""

    pairs: dict[SeenDie, EarlierDie] = field(default_factory=dict)
    thrown: frozenset[SeenDie] = frozenset()
    set_down: frozenset[SeenDie] = frozenset()
    disputed: frozenset[SeenDie] = frozenset()  # those that may as well be thrown as not


def find_unmoved(seen: Sequence[SeenDie], earlier: Sequence[EarlierDie]) -> dict[SeenDie, EarlierDie]:
    pairs: dict[SeenDie, EarlierDie] = {}
    for die in seen:  # those in view come before those hidden
        if old := next((old for old in earlier if old not in pairs.values() and old.is_unmoved(die)), None):
            pairs[die] = old
    return pairs


def fitted_chances(change: Change) -> Array:
    """For each die seen, the chances of the new accounts, and then of its being each missing die."""
    (chances,) = _network()(change.signs())
    return chances


def explain(change: Change) -> Explanation:
    """If it may be a throw, it is given as one."""
    seen, missing = change.seen, change.missing
    if not seen:
        return Explanation()
    chances = fitted_chances(change).astype(float) + 1e-9
    for column, old in enumerate(missing, NEW_ACCOUNTS):
        if old.die.doubt in (Doubt.COCKED, Doubt.STACKED):  # it had no value yet, so a face that it falls to is new
            fell = np.array([not same_face(die.die, old.die) for die in seen])
            chances[fell, THROWN] += chances[fell, column]
            chances[fell, column] = 1e-9
    # Any number of dice can be new, so each has a column of its own for that.
    as_new = np.diag(chances[:, :NEW_ACCOUNTS].sum(axis=1)) + 1e-30
    columns = lap.lapjv(-np.log(np.hstack([chances[:, NEW_ACCOUNTS:], as_new])), extend_cost=True)[1]
    pairs = {die: missing[column] for die, column in zip(seen, columns, strict=True) if column < len(missing)}
    new = {die: row[:NEW_ACCOUNTS].argmax() for die, row in zip(seen, chances, strict=True) if die not in pairs}
    thrown, set_down = (frozenset(die for die in new if new[die] == account) for account in (THROWN, SET_DOWN))
    doubts = {die: abs((die in thrown) - chance) for die, chance in zip(seen, chances[:, THROWN], strict=True)}
    disputed = frozenset(die for die in seen if doubts[die] > DOUBT)
    if _faces(thrown) == _faces(thrown ^ disputed):
        disputed = frozenset()
    if not thrown:
        thrown = disputed
    return Explanation({die: pairs[die] for die in pairs if die not in thrown}, thrown, set_down - thrown, disputed)


def _faces(dice: Iterable[SeenDie]) -> Counter[tuple[str, int, str]]:
    return Counter((seen.die.kind, seen.die.value, seen.die.colour) for seen in dice)


@cache
def _network() -> Network:
    return Network(SHIPPED_MODELS / "identity.onnx", ("chances",))
