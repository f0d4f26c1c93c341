"""What it can mean when more dice are thrown than a check asked for, such as a second d20."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from station.games.engine.checks import Check, Meaning
from station.games.engine.errors import RuleError
from station.games.engine.running import play
from station.games.engine.throws import Throw

ADVANTAGES = ("advantage", "disadvantage")


def meanings(check: Check, params: Mapping[str, Any], kinds: Sequence[str]) -> list[Meaning]:
    """The ways to take dice of these kinds as the check's first throw. There are none if no die is extra."""
    thrown, asked = Counter(kinds), _first_throw(check, params)
    if not thrown - asked or not asked or asked.keys() - thrown.keys():
        return []
    return [each for each in _proposed(check, params, thrown - asked) if _uses_all(check, params, each, thrown)]


def with_advantage(check: Check, params: Mapping[str, Any], which: str) -> dict[str, Any] | None:
    """The parameters with one of ADVANTAGES, which may cancel its opposite; or None if the check has no such thing."""
    for kind in _first_throw(check, params):
        for meaning in _proposed(check, params, Counter([kind])):
            if meaning.name == which:
                return {**params, **meaning.params}
    return None


def _proposed(check: Check, params: Mapping[str, Any], extra: Counter[str]) -> Iterator[Meaning]:
    if check.meanings:
        yield from check.meanings(extra, check.read(params))


def _uses_all(check: Check, params: Mapping[str, Any], meaning: Meaning, thrown: Counter[str]) -> bool:
    try:
        return thrown - Counter(meaning.kept) <= _first_throw(check, {**params, **meaning.params})
    except RuleError:  # it would pass a limit, such as a notation's length
        return False


def _first_throw(check: Check, params: Mapping[str, Any]) -> Counter[str]:
    need = play(check, params, ()).needs
    return need.by_kind if isinstance(need, Throw) else Counter()
