"""Play a parsed notation with real dice. All its groups of dice go along together, so each round is one throw."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from station.games.dice import terms
from station.games.dice.terms import Clamp, DiceTerm, Explode, Expression, Formula, Keep, Rethrow
from station.games.engine import words
from station.games.engine.checks import Outcome, Play, Steps
from station.games.engine.throws import Dice, Die, Throw, percentile

_BRACKETS = str.maketrans("", "", "[]")
_SIDES_PER_FACE = {"d2": 3, "d3": 2, "d5": 2}


@dataclass(eq=False)
class Face:
    """One result of a term, from a die or several. `fate` says why it no longer counts, `origin` how it came about."""

    value: int
    dice: tuple[Die, ...]
    fate: str = ""
    exploded: bool = False
    origin: str = ""

    def __str__(self) -> str:
        if not (self.origin or self.fate or self.exploded):
            return str(self.value)
        notes = f"{self.origin}, {self.fate}" if self.origin and self.fate else self.origin or self.fate
        return f"{self.value}{'!' if self.exploded else ''}" + (f" ({notes})" if notes else "")


@dataclass(frozen=True)
class Wanted:
    count: int
    why: str = ""
    again: Sequence[Face] = ()
    ordered: bool = False


TermPlay = Generator[Wanted, list[Face], list[Face]]


class _Plan(NamedTuple):
    """All that can be said of a formula before any die falls."""

    expression: Expression
    terms: list[DiceTerm]
    roles: list[object]
    meaning: str
    purpose: str


@lru_cache(maxsize=256)
def _plan(formula: Formula, aim: str) -> _Plan:
    expression = formula.expression
    dice_terms = list(terms.dice_terms(expression))
    meaning = terms.in_words(expression) + ("" if formula.target is None else f", against {formula.target}")
    purpose = _first_purpose(dice_terms, meaning + (f"; {formula.advice}" if formula.advice else ""), aim)
    return _Plan(expression, dice_terms, list(_roles(expression, 1)), words.sentence(meaning), purpose)


def roll_formula(formula: Formula, aim: str = "") -> Play:
    """`aim` tells the player what the first throw is for: "damage"."""
    return (yield from roll_terms(formula, aim))[0]


def roll_terms(formula: Formula, aim: str) -> Steps[tuple[Outcome, list[int]]]:
    """The outcome, and what each term of dice came to."""
    expression, dice_terms, roles, meaning, purpose = _plan(formula, aim)
    results = yield from _in_rounds(dice_terms, roles, purpose)

    working, totals, kept = [meaning], [], []
    for term, faces in zip(dice_terms, results, strict=True):
        live = [face for face in faces if not face.fate]
        kept.append((term, live))
        totals.append(sum([term.score(face.value) if term.successes else face.value for face in live]))
        comes_to = words.successes(totals[-1]) if term.successes else totals[-1]
        working.append(f"{term.name}: {', '.join(map(str, faces)) or 'no dice'} → {comes_to}")
    dropped: list[Expression] = []
    total = terms.evaluate(expression, iter(totals), dropped=dropped)
    whole = expression.inner if isinstance(expression, terms.Labelled) else expression
    if not isinstance(whole, DiceTerm | int):
        working.append(f"{terms.written(expression, iter(totals))} = {total}")
    if formula.advice:
        working.append(f"Note: {formula.advice}")

    for member in dropped:
        kept = [(term, live) for term, live in kept if all(term is not out for out in terms.dice_terms(member))]
    values: dict[str, Any] = {"total": total}
    if formula.target is not None:
        values["success"] = total >= formula.target
    if any(term.critical for term in dice_terms):
        values["critical"] = any(t.critical and t.critical.holds(face.value) for t, faces in kept for face in faces)
    summary = _summary(formula, values, counts=isinstance(whole, DiceTerm) and whole.successes is not None)
    counted = [die for t, faces in kept for f in faces if not t.successes or t.score(f.value) for die in f.dice]
    return Outcome(values, summary, working, counted, natural=_natural(kept)), totals


def _summary(formula: Formula, values: dict[str, Any], counts: bool) -> str:
    total = values["total"]
    if formula.target is None:
        summary = words.successes(total) if counts else f"total {total}"
    else:
        summary = f"{words.verdict(values['success']).lower()}, {total} against {formula.target}"
    if values.get("critical"):
        summary += ", critical"
    return f"{formula.label}: {summary}" if formula.label else words.sentence(summary)


def _natural(kept: list[tuple[DiceTerm, list[Face]]]) -> Die | None:
    """The d20 that was thrown alone, whatever it exploded into, or the only one to be kept."""
    d20 = [face for term, faces in kept if term.kind == "d20" for face in (faces[:1] if term.count == 1 else faces)]
    return d20[0].dice[0] if len(d20) == 1 else None


def _first_purpose(dice_terms: list[DiceTerm], meaning: str, aim: str) -> str:
    """The meaning, worded to follow "Throw two d20" without naming the dice twice."""
    if len(dice_terms) == 1 and (dice_terms[0].kind == "dF" or dice_terms[0].kind not in terms.THROWN_AS):
        dice = str(DiceTerm(dice_terms[0].count, dice_terms[0].kind))
        if meaning.startswith(dice):
            rest = meaning.removeprefix(dice).lstrip(", ").translate(_BRACKETS)
            return " ".join(filter(None, [aim and f"for {aim}", rest and f"({rest})"]))
    return f"for {aim} ({meaning})" if aim else f"for {meaning}"


def _play_term(term: DiceTerm) -> TermPlay:
    faces = (yield Wanted(term.count)) if term.count else []
    for step in term.steps:
        live = [face for face in faces if not face.fate]
        if isinstance(step, Keep):
            kept = sorted(live, key=lambda face: face.value)[step.kept(len(live))]
            for face in live:
                face.fate = "" if face in kept else "dropped"
        elif isinstance(step, Clamp):
            for face in live:
                if (value := step.applied(face.value)) != face.value:
                    face.value, face.origin = value, f"was {face.value}"
        elif isinstance(step, Explode) and step.compounds:
            yield from _compound(live, step)
        else:
            faces = faces + (yield from _more_dice(live, step))
    return faces


def _more_dice(live: list[Face], step: Explode | Rethrow) -> TermPlay:
    more: list[Face] = []
    while due := [face for face in live if step.on.holds(face.value) and not face.exploded]:
        for face in due:
            face.exploded, face.fate = (True, "") if isinstance(step, Explode) else (False, "re-thrown")
        live = yield Wanted(len(due), "explosion" if isinstance(step, Explode) else "re-throw", due)
        more += live
        if isinstance(step, Rethrow) and step.once:
            break
    return more


def _compound(live: list[Face], step: Explode) -> Generator[Wanted, list[Face], None]:
    """The extra dice go to those that exploded, in order, which matters only if those have come to different sums."""
    going = [(face, face) for face in live if step.on.holds(face.value) and not face.exploded]
    for face, _ in going:
        face.exploded, face.origin = True, str(face.value)
    while going:
        unequal = len({face.value for face, _ in going}) > 1
        extras = yield Wanted(len(going), "explosion", [latest for _, latest in going], unequal)
        going = [(face, extra) for (face, _), extra in zip(going, extras, strict=True)]
        for face, extra in going:
            face.value += extra.value
            face.dice += extra.dice
            face.origin += f" + {extra.value}"
        going = [(face, extra) for face, extra in going if step.on.holds(extra.value)]


def _in_rounds(dice_terms: list[DiceTerm], roles: list[object], purpose: str) -> Steps[list[list[Face]]]:
    plays = dict(enumerate(map(_play_term, dice_terms)))
    replies: dict[int, list[Face]] = {}
    results: list[list[Face]] = [[] for _ in dice_terms]
    while True:
        wanted = {}
        for index, play in plays.items():
            try:
                wanted[index] = play.send(replies[index]) if index in replies else next(play)
            except StopIteration as finished:
                results[index] = finished.value
        if not wanted:
            return results
        plays = {index: plays[index] for index in wanted}
        need = _one_throw([(dice_terms[i], roles[i], want) for i, want in wanted.items()], purpose)
        pile = _Pile((yield need) if need.dice else (), sum([group.fate for group in need.dice]))
        replies = {i: [pile.face(dice_terms[i]) for _ in range(want.count)] for i, want in wanted.items()}


def _one_throw(wanted: list[tuple[DiceTerm, object, Wanted]], purpose: str) -> Throw:
    counts: dict[str, int] = {}
    roles: dict[str, set[object]] = {}
    fate, ordered = 0, False
    for term, role, want in wanted:
        for kind in term.real_dice:
            counts[kind] = counts.get(kind, 0) + want.count
            roles.setdefault(kind, set()).add(role)
        fate += want.count if term.kind == "dF" else 0
        ordered = ordered or want.ordered or term.kind == "d66"
    if reasons := sorted({want.why for _, _, want in wanted if want.why}):
        purpose = f"for the {words.listed(reasons)}"
    return Throw(
        tuple(Dice(count, kind, fate=fate if kind == "d6" else 0) for kind, count in counts.items()),
        purpose=purpose,
        again=tuple(die for _, _, want in wanted for face in want.again for die in face.dice),
        ordered=ordered or counts.get("d%", 0) > 1 or any(len(shared) > 1 for shared in roles.values()),
    )


def _roles(expression: Expression, sign: int | None) -> Iterator[object]:
    """A token for each term, equal for terms whose dice could be swapped without changing the result."""
    if isinstance(expression, DiceTerm):
        counting = (expression.successes, expression.failures, expression.critical)
        yield (sign, expression.kind, counting) if sign is not None and not expression.steps else object()
    elif isinstance(expression, terms.Operation):
        added = sign if expression.sign in "+-" else None
        yield from _roles(expression.left, added)
        yield from _roles(expression.right, -added if added and expression.sign == "-" else added)
    elif isinstance(expression, terms.Group):
        for member in expression.members:
            yield from _roles(member, None)
    elif isinstance(expression, terms.Labelled):  # each label's share is shown, so it must get its own dice
        yield from ((role, expression.label) for role in _roles(expression.inner, sign))
    elif not isinstance(expression, int):
        yield from _roles(expression.inner, -sign if sign and isinstance(expression, terms.Negated) else sign)


class _Pile:
    """One throw, shared out among the terms in the order listed."""

    def __init__(self, thrown: Sequence[Die], fate: int) -> None:
        self._left = list(thrown)
        self._d6_for_fate = fate and fate - sum([die.kind == "dF" for die in thrown])

    def face(self, term: DiceTerm) -> Face:
        if term.kind not in terms.THROWN_AS:
            die = self._take((term.kind,))
            return Face(die.value, (die,))
        if term.kind == "dF":
            die = self._take(("dF", "d6") if self._d6_for_fate else ("dF",))
            self._d6_for_fate -= die.kind == "d6"
            return Face(die.value if die.kind == "dF" else (die.value - 1) // 2 - 1, (die,))
        dice = tuple([self._take((kind,)) for kind in term.real_dice])
        if term.kind == "d100":
            return Face(percentile(dice[0].value, dice[1].value), dice)
        if term.kind == "d66":
            return Face(10 * dice[0].value + dice[1].value, dice)
        if share := _SIDES_PER_FACE.get(term.kind):
            return Face((dice[0].value - 1) // share + 1, dice, origin=f"from {dice[0].value}")
        return Face(1, ())  # a d1

    def _take(self, kinds: tuple[str, ...]) -> Die:
        at = 0
        while self._left[at].kind not in kinds:
            at += 1
        return self._left.pop(at)
