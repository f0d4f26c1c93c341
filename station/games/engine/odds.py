"""A check's odds: from the function that it declares, or else by playing it on every possible throw."""

import inspect
from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from station.games.engine import chances, words
from station.games.engine.checks import Check
from station.games.engine.errors import RuleError
from station.games.engine.needs import Choice
from station.games.engine.running import play
from station.games.engine.throws import Dice, Throw

Shares = Mapping[str, Mapping[str, float]]

# An endless chain of re-throws is followed until it is this unlikely; the odds then say how much was left out.
NEGLIGIBLE = Fraction(1, 10**9)
LEFT_OUT: Any = object()
_LONGEST_FRACTION_BITS = 4000
_FIRST_OPTION = "Every choice takes its first option."
_VERDICTS = {"success": ("succeed", "Success", "Failure"), "hit": ("hit", "Hit", "Miss")}


class Margins(dict[str, Mapping[Any, Fraction]]):
    """The chances of each outcome key, the main one first, from a check whose keys depend on its parameters."""


def odds_to_json(check: Check, params: object, shares: Shares | None = None) -> dict[str, Any]:
    values = check.read(params)
    start = play(check, values, ())
    keys = check.odds_of or _likely_key(check, values)
    if not keys or (isinstance(start.needs, Throw) and start.needs.count is None):
        reason = "Nothing is thrown" if start.outcome else "No odds are known"
        return {"status": "none", "summary": reason}
    if check.chances is None:
        found = by_playing(check, values, keys)
    elif shares and "shares" in inspect.signature(check.chances).parameters:
        found = check.chances(**values, shares=shares)
    else:
        found = check.chances(**values)
    if isinstance(found, Margins):
        margins = {key: chances.fractions(margin) for key, margin in found.items()}
    else:
        joint = chances.fractions(found)
        margins = {key: _margin(joint, index, len(keys)) for index, key in enumerate(keys)}
    left_out = max([margin.pop(LEFT_OUT, Fraction(0)) for margin in margins.values()])
    tables = [_table(check, key, margin) for key, margin in margins.items()]
    policy = check.policy
    if policy is None and check.chances is None and _has_choice(check, values):
        policy = _FIRST_OPTION
    whole = {"status": "ok", **tables[0], "also": tables[1:], "policy": policy}
    return whole | {"exact": not left_out, "left_out": float(left_out)}


def by_playing(check: Check, params: dict[str, Any], keys: tuple[str, ...]) -> dict[Any, Fraction]:
    """Play the check on every throw, taking the first option of every choice."""
    joint: dict[Any, Fraction] = defaultdict(Fraction)
    for state, chance in _endings(check, params):
        if state.outcome is None:
            joint[LEFT_OUT] += chance
        else:
            found = tuple(_hashable(state.outcome.values[key]) for key in keys)
            joint[found if len(keys) > 1 else found[0]] += chance
    return dict(joint)


def _endings(check: Check, params: dict[str, Any]) -> Iterator[tuple[Any, Fraction]]:
    pending: list[tuple[tuple[Any, ...], Fraction]] = [((), Fraction(1))]
    while pending:
        answers, chance = pending.pop()
        state = play(check, params, answers)
        need = state.needs
        if need is None or (isinstance(need, Throw) and chance < NEGLIGIBLE):
            yield state, chance
        elif isinstance(need, Choice):
            pending.append(((*answers, need.options[0]), chance))
        elif isinstance(need, Throw) and need.dice:
            pending += [((*answers, dice), chance * share) for dice, share in _every_throw(need)]
        else:
            raise RuleError(f"{check.game} {check.name} declares no odds, and they cannot be counted out")


def _every_throw(need: Throw) -> Iterator[tuple[list[dict[str, Any]], Fraction]]:
    groups = [group for group in need.dice if group.count]
    if need.ordered:
        groups = [Dice(1, group.kind, group.colour) for group in groups for _ in range(group.count)]
    falls = [chances.fractions(chances.die(group.kind).pool(group.count).expand()).items() for group in groups]
    for fall in product(*falls):
        dice = [
            {"value": value, "kind": group.kind, "colour": group.colour}
            for group, (faces, _) in zip(groups, fall, strict=True)
            for value in faces
        ]
        yield dice, prod((share for _, share in fall), start=Fraction(1))


def _likely_key(check: Check, params: dict[str, Any]) -> tuple[str, ...]:
    """For a plug-in that names none: its winner, its success or its total."""
    for state, _ in _endings(check, params):
        if state.outcome and state.answers:
            return tuple(key for key in ("winner", "success", "total") if key in state.outcome.values)[:1]
    return ()


def _has_choice(check: Check, params: dict[str, Any]) -> bool:
    return any(isinstance(need, Choice) for state, _ in _endings(check, params) for need in state.asked)


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


def _margin(joint: Mapping[Any, Fraction], index: int, keys: int) -> dict[Any, Fraction]:
    margin: dict[Any, Fraction] = defaultdict(Fraction)
    for value, chance in joint.items():
        margin[value[index] if keys > 1 and value is not LEFT_OUT else value] += chance
    return margin


def _table(check: Check, key: str, margin: dict[Any, Fraction]) -> dict[str, Any]:
    name = check.label(key)
    if key == "winner":
        order: list[Any] = ["a", None, "b"]
        labels = {side: words.victory(side) for side in order}
        summary = ", ".join(
            f"{f'side {side.upper()} wins' if side else 'tie'} {percent(margin[side])}"
            for side in order
            if margin.get(side)
        )
    elif all(isinstance(value, bool) for value in margin):
        order = [True, False]
        chance = percent(margin.get(True, Fraction(0)))
        if key in _VERDICTS:
            verb, yes, no = _VERDICTS[key]
            labels, summary = {True: yes, False: no}, f"{chance} to {verb}"
        else:
            labels, summary = {True: f"{name}: yes", False: f"{name}: no"}, f"{name}: {chance}"
    elif all(isinstance(value, int) for value in margin):
        order = sorted(margin)
        labels = {value: str(value) for value in order}
        mean = round(float(sum(value * chance for value, chance in margin.items())), 2)
        summary = f"{name}: {mean:.15g} on average"
    else:
        order = sorted(margin, key=margin.__getitem__, reverse=True)
        spelled = {value: words.sentence(str(value).replace("-", " ")) for value in order}
        labels = {value: check.labels.get(f"{key}={value}", spelled[value]) for value in order}
        summary = f"Likeliest {name[:1].lower()}{name[1:]}: {labels[order[0]]}, {percent(margin[order[0]])}"
    rows = [_row(value, labels[value], margin.get(value, Fraction(0))) for value in order]
    return {"of": key, "name": name, "summary": words.sentence(summary), "chances": rows}


def _row(value: Any, label: str, chance: Fraction) -> dict[str, Any]:
    fraction = str(chance) if chance.denominator.bit_length() < _LONGEST_FRACTION_BITS else None
    return {"value": value, "label": label, "chance": float(chance), "fraction": fraction}


def percent(chance: Fraction) -> str:
    """Rounded for reading, but never to a certainty that it is not."""
    if 0 < chance < Fraction(1, 1000):
        return "under 0.1%"
    if Fraction(999, 1000) < chance < 1:
        return "over 99.9%"
    return f"{round(float(chance) * 100, 1):g}%"
