"""Play a parsed notation with real dice. All its groups of dice go along together, so each round is one throw."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass

from station.games.dice import terms
from station.games.dice.terms import DiceTerm, Explode, Expression, Keep
from station.games.engine import words
from station.games.engine.checks import Outcome, Play, Steps
from station.games.engine.throws import Dice, Die, Throw, percentile


@dataclass(eq=False)
class Face:
    """One result of a term: a die, or a percentile pair. `fate` says why it no longer counts."""

    value: int
    dice: tuple[Die, ...]
    fate: str = ""
    exploded: bool = False

    def __str__(self) -> str:
        return f"{self.value}{'!' if self.exploded else ''}" + (f" ({self.fate})" if self.fate else "")


@dataclass(frozen=True)
class Wanted:
    count: int
    why: str = ""
    again: Sequence[Face] = ()


TermPlay = Generator[Wanted, list[Face], list[Face]]


def roll_expression(expression: Expression) -> Play:
    dice_terms = list(terms.dice_terms(expression))
    meaning = terms.in_words(expression)
    results = yield from _in_rounds(expression, dice_terms, _first_purpose(dice_terms, meaning))

    working, totals, counted = [words.sentence(meaning)], [], []
    for term, faces in zip(dice_terms, results, strict=True):
        scoring = [face for face in faces if not face.fate and (not term.successes or term.successes.holds(face.value))]
        totals.append(len(scoring) if term.successes else sum(face.value for face in scoring))
        counted += [die for face in scoring for die in face.dice]
        comes_to = words.successes(totals[-1]) if term.successes else totals[-1]
        working.append(f"{term.name}: {', '.join(map(str, faces)) or 'no dice'} → {comes_to}")
    total = terms.evaluate(expression, iter(totals))
    if not isinstance(expression, DiceTerm | int):
        working.append(f"{terms.written(expression, iter(totals))} = {total}")
    counts = isinstance(expression, DiceTerm) and expression.successes
    summary = words.sentence(words.successes(total)) if counts else f"Total {total}"
    return Outcome({"total": total}, summary, working, counted)


def _first_purpose(dice_terms: list[DiceTerm], meaning: str) -> str:
    """The meaning, worded to follow "Throw two d20" without naming the dice twice."""
    if len(dice_terms) == 1 and dice_terms[0].real_dice == (dice_terms[0].kind,):
        dice = Dice(dice_terms[0].count, dice_terms[0].kind).describe()
        if meaning.startswith(dice):
            rest = meaning.removeprefix(dice).lstrip(", ")
            return f"({rest})" if rest else ""
    return f"for {meaning}"


def _play_term(term: DiceTerm) -> TermPlay:
    faces = (yield Wanted(term.count)) if term.count else []
    for step in term.steps:
        live = [face for face in faces if not face.fate]
        if isinstance(step, Keep):
            kept = sorted(live, key=lambda face: face.value)[step.kept(len(live))]
            for face in live:
                face.fate = "" if face in kept else "dropped"
            continue
        while due := [face for face in live if step.on.holds(face.value) and not face.exploded]:
            for face in due:
                face.exploded, face.fate = (True, "") if isinstance(step, Explode) else (False, "re-thrown")
            live = yield Wanted(len(due), "explosion" if isinstance(step, Explode) else "re-throw", due)
            faces = faces + live
            if not isinstance(step, Explode) and step.once:
                break
    return faces


def _in_rounds(expression: Expression, dice_terms: list[DiceTerm], purpose: str) -> Steps[list[list[Face]]]:
    plays = dict(enumerate(map(_play_term, dice_terms)))
    replies: dict[int, list[Face]] = {}
    results: list[list[Face]] = [[] for _ in dice_terms]
    roles = list(_roles(expression, 1))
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
        thrown = yield _one_throw([(dice_terms[i], roles[i], want) for i, want in wanted.items()], purpose)
        by_kind = {kind: iter([die for die in thrown if die.kind == kind]) for kind in {die.kind for die in thrown}}
        replies = {i: [_face(dice_terms[i], by_kind) for _ in range(want.count)] for i, want in wanted.items()}


def _one_throw(wanted: list[tuple[DiceTerm, object, Wanted]], purpose: str) -> Throw:
    counts: dict[str, int] = {}
    roles: dict[str, set[object]] = {}
    for term, role, want in wanted:
        for kind in term.real_dice:
            counts[kind] = counts.get(kind, 0) + want.count
            roles.setdefault(kind, set()).add(role)
    if reasons := sorted({want.why for _, _, want in wanted if want.why}):
        purpose = f"for the {words.listed(reasons)}"
    return Throw(
        tuple(Dice(count, kind) for kind, count in counts.items()),
        purpose=purpose,
        again=tuple(die for _, _, want in wanted for face in want.again for die in face.dice),
        ordered=counts.get("d%", 0) > 1 or any(len(shared) > 1 for shared in roles.values()),
    )


def _roles(expression: Expression, sign: int | None) -> Iterator[object]:
    """A token for each term, equal for terms whose dice could be swapped without changing the total."""
    if isinstance(expression, DiceTerm):
        interchangeable = sign is not None and not expression.steps
        yield (sign, expression.kind, expression.successes) if interchangeable else object()
    elif isinstance(expression, terms.Operation):
        added = sign if expression.sign in "+-" else None
        yield from _roles(expression.left, added)
        yield from _roles(expression.right, -added if added and expression.sign == "-" else added)
    elif not isinstance(expression, int):
        yield from _roles(expression.inner, -sign if sign and isinstance(expression, terms.Negated) else sign)


def _face(term: DiceTerm, by_kind: dict[str, Iterator[Die]]) -> Face:
    dice = tuple([next(by_kind[kind]) for kind in term.real_dice])
    if term.kind == "d100":
        return Face(percentile(dice[0].value, dice[1].value), dice)
    return Face((dice[0].value - 1) // 2 - 1 if term.kind == "dF" else dice[0].value, dice)
