"""What each die was thrown for, so that it can be used again, for the same thing, after a correction.

A die's *role* is a short text. A re-throw's is derived from the role of the die that called for it; any other die's,
from its side, its throw's purpose and its place. A choice or a bowl has one role.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from station.games.engine.needs import Need
from station.games.engine.throws import Die, Throw


class Lineage:
    """Give it each of a roll's answers in turn. `roles[answer][position]` is then that die's role."""

    def __init__(self, asked: Iterable[Need] = (), dice: Sequence[Die] = ()) -> None:
        self.roles: list[list[str]] = []
        self._times = Counter[str]()
        kinds = {index: [die.kind for die in same] for index, same in groupby(dice, lambda die: die.answer)}
        for index, need in enumerate(asked):
            self.add(need, kinds.get(index, ()))

    def add(self, need: Need, kinds: Sequence[str]) -> None:
        """`kinds` are those of the answer's dice, in order."""
        self.roles.append(self.roles_for(need, kinds) if isinstance(need, Throw) else self.wanted(need))
        self._times.update(set(self._stems(need)))

    def wanted(self, need: Need) -> list[str]:
        """The roles of what would answer this need next."""
        return [f"{stem}#{self._times[stem]}" for stem in self._stems(need)]

    def one_more(self, need: Throw) -> str | None:
        """The role that a further die would have had, if this throw had been larger. Re-throws have none."""
        stem = f"{need.side}:{need.purpose}:{need.count}"
        return None if _is_rethrow(need) else f"{stem}#{self._times[stem]}"

    def roles_for(self, need: Throw, kinds: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
        """Those of dice listed in this order. Like re-throws follow the order of the dice that called for them."""
        wanted, left_out = self.wanted(need), set(taken)
        if need.count is None:
            return [f"any:{position}#{len(self.roles)}" for position in range(len(kinds))]
        parents = [_thrown_as(die.kind) for die in need.again] if _is_rethrow(need) else [None] * len(wanted)
        free = [(role, kind) for role, kind in zip(wanted, parents, strict=True) if role not in left_out]
        roles = []
        for kind in kinds[: len(free)]:
            place = next((at for at, (_, parent) in enumerate(free) if parent in (None, _thrown_as(kind))), 0)
            roles.append(free.pop(place)[0])
        return roles

    def _stems(self, need: Need) -> list[str]:
        if not isinstance(need, Throw):
            return [f"{need.side}:{need.prompt()}"]
        if _is_rethrow(need):
            stage = need.stage.name if need.stage else ""
            return [f"{self.roles[die.answer][die.position]}>{need.side}{stage}" for die in need.again]
        return [f"{need.side}:{need.purpose}:{position}" for position in range(need.count or 0)]


def _is_rethrow(need: Throw) -> bool:
    """One new die for each earlier one."""
    return len({die[3:] for die in need.again if die.answer >= 0}) == len(need.again) == need.count


def _thrown_as(kind: str) -> str:
    return "d6" if kind == "dF" else kind
