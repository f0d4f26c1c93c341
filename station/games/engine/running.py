"""Run a check over its answers. A roll is only ever game, check, parameters and answers, so this is all its state."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from station.games.engine.checks import Check, Outcome
from station.games.engine.errors import RuleError, shown
from station.games.engine.lineage import Lineage
from station.games.engine.needs import Need
from station.games.engine.symbols import require_numbers, with_tally
from station.games.engine.throws import LISTS, Die, Throw
from station.games.engine.words import amount

# The longest real rolls, a wargame's hundred attacks or a run of tie-breaks, need 300 dice or some 20 answers.
MAX_ANSWERS = 200
MAX_DICE = 1000


@dataclass(frozen=True, slots=True)
class Resolution:
    """How far a check has got: it has either an `outcome`, or something that it `needs`.

    `asked[i]` is the need that `answers[i]` met. `dropped` holds what a correction left over, as (need, answer).
    """

    check: Check
    params: dict[str, Any]
    answers: tuple[Any, ...]
    asked: tuple[Need, ...]
    dice: tuple[Die, ...]
    needs: Need | None
    outcome: Outcome | None
    dropped: tuple[tuple[Need, Any], ...] = ()

    @property
    def status(self) -> str:
        return "waiting" if self.outcome is None else "resolved"

    @property
    def carried(self) -> dict[str, Any]:
        """What to remember, for this player and this game, once the roll has resolved."""
        if self.outcome is None or not self.check.carries:
            return {}
        known = self.params | self.outcome.values
        return {name: known[name] for name in self.check.carries if name in known}

    @property
    def natural(self) -> int | None:
        """20 or 1, if the roll's only d20, or the only one that it kept, shows that."""
        if self.outcome is None:
            return None
        d20 = [self.outcome.natural] if self.outcome.natural else [die for die in self.dice if die.kind == "d20"]
        if len(d20) != 1 or d20[0].value not in (1, 20):
            return None
        counted = self.outcome.counted
        return d20[0].value if self.outcome.natural or counted is None or d20[0] in counted else None

    def dice_to_json(self) -> list[dict[str, Any]]:
        """Every die so far, in the order of the answers, with its side and whether it counted (null while waiting)."""
        chosen = None if self.outcome is None else self.outcome.counted
        counted = None if chosen is None else set(chosen)
        return [
            {
                "answer": die.answer,
                "position": die.position,
                "side": self.asked[die.answer].side,
                "kind": die.kind,
                "value": die.value,
                "colour": None if die.colour and die.colour.startswith("not ") else die.colour,
                "counted": None if self.outcome is None else counted is None or die in counted,
            }
            | ({"face": die.face} if die.face else {})
            | self._stage_of(die)
            for die in self.dice
        ]

    def _stage_of(self, die: Die) -> dict[str, Any]:
        """In a chain, each throw's hits are known before the roll ends."""
        need = self.asked[die.answer]
        stage = need.stage if isinstance(need, Throw) else None
        return {"stage": stage.name, "counted": die.value >= stage.hits_from} if stage else {}

    def to_json(self) -> dict[str, Any]:
        if self.outcome is None:
            return {"status": "waiting", "needs": self.needs.to_json() if self.needs else None}
        reply: dict[str, Any] = {
            "status": "resolved",
            "outcome": self.outcome.values,
            "summary": self.outcome.summary,
            "working": list(self.outcome.working),
            "dice": self.dice_to_json(),
            "carried": self.carried,
            "offers": [
                {"label": o.label, "game": self.check.game, "check": o.check, "params": dict(o.params), "who": o.who}
                for o in self.outcome.offers
            ],
        }
        if natural := self.natural:
            reply["natural"] = natural
        if then := self.outcome.then:
            reply["then"] = {"game": self.check.game, "check": then.check, "params": dict(then.params)}
            reply["then"] |= {"optional": True} if then.optional else {}
        if self.outcome.changes:
            reply["changes"] = [change.to_json() for change in self.outcome.changes]
        if self.outcome.change_offers:
            reply["change_offers"] = [offer.to_json() for offer in self.outcome.change_offers]
        return reply


class Run:
    """A check under way. An answer that does not fit raises RuleError and leaves it as it was."""

    def __init__(self, check: Check, params: dict[str, Any]) -> None:
        self.needs: Need | None = None
        self.outcome: Outcome | None = None
        self._check, self._params = check, params
        self._answers: list[Any] = []
        self._asked: list[Need] = []
        self._dice: list[Die] = []
        self._steps: Any = None
        self._has_symbols = False
        self._advance(None)

    def answer(self, answer: object) -> None:
        need = self.needs
        if need is None:
            raise RuleError(f"too many answers: this check was settled after {amount(len(self._answers), 'answer')}")
        accepted = need.accept(answer, len(self._answers))
        dice: Sequence[Die] = accepted if isinstance(need, Throw) else ()  # type: ignore[assignment]
        if named := [die for die in dice if die.face]:
            require_numbers(self._check, named)
            self._has_symbols = True
        self._answers.append(answer)
        self._asked.append(need)
        self._dice += dice
        self._advance(accepted)

    def resolution(self) -> Resolution:
        answers, asked, dice = tuple(self._answers), tuple(self._asked), tuple(self._dice)
        return Resolution(self._check, self._params, answers, asked, dice, self.needs, self.outcome)

    def _advance(self, reply: object) -> None:
        try:
            self._step(reply)
        except Exception as error:
            if isinstance(error, RuleError) or self._check.rules.__module__.startswith("station.games."):
                raise
            raise RuleError(f"the plug-in game {self._check.game} failed in {self._check.name}: {error!r}") from error

    def _step(self, reply: object) -> None:
        if self._steps is None:
            self._steps = self._check.rules(**self._params)
            if isinstance(self._steps, Outcome):
                self.outcome = self._steps
                return
        try:
            need = self._steps.send(reply)
            while isinstance(need, Throw) and need.count == 0:
                need = self._steps.send(())
        except StopIteration as finished:
            if not isinstance(finished.value, Outcome):
                raise TypeError("a check must return an Outcome") from None
            self.needs = None
            self.outcome = with_tally(finished.value, self._dice) if self._has_symbols else finished.value
        else:
            if not isinstance(need, Need):
                raise TypeError("a check must yield a Throw, a Choice or a Bowl")
            self.needs = need


def play(check: Check, params: object, answers: object) -> Resolution:
    run = Run(check, check.read(params))
    for answer in _as_list(answers):
        run.answer(answer)
    return run.resolution()


def replay(check: Check, params: object, answers: object, previous: Sequence[Any]) -> Resolution:
    """Run corrected answers. What was changed must fit; what was not is dropped where it no longer does.

    An old answer is only reused for the need that it was given for: a re-throw that is no longer due must not be
    taken for the opponent's throw just because it has as many dice. Each re-throw stays with its own die.
    """
    before = _as_far_as_it_fits(check, params, previous)
    corrected = [_with_old_kinds(answer, index, before) for index, answer in enumerate(_as_list(answers))]
    try:
        if (whole := play(check, params, corrected)).outcome and not _changes_stage(whole, before):
            return whole
    except RuleError:
        pass  # found again below, unless the misfit is an old answer

    run, lineage = Run(check, check.read(params)), Lineage()
    old_roles = Lineage(before.asked, before.dice).roles
    unchanged = [index for index, answer in enumerate(corrected) if _unchanged(answer, index, before)]
    spare: dict[str, tuple[int, int]] = {}  # by role: the answer and the position

    def give(answer: object) -> None:
        need = run.needs
        run.answer(answer)
        assert need is not None
        lineage.add(need, [die.kind for die in need.accept(answer)] if isinstance(need, Throw) else ())

    def use_spares() -> None:
        while run.needs and (roles := lineage.wanted(run.needs)) and all(role in spare for role in roles):
            answer = _put_together(before, [spare[role] for role in roles])
            if not _fits(run.needs, answer) or (isinstance(run.needs, Throw) and lineage.one_more(run.needs) in spare):
                return
            give(answer)
            for role in roles:
                del spare[role]

    for index, answer in enumerate(corrected):
        if index not in unchanged or (isinstance(run.needs, Throw) and run.needs.count is None):
            give(answer)
        else:
            spare |= {role: (index, position) for position, role in enumerate(old_roles[index])}
            use_spares()
    use_spares()
    dropped = [index for index in unchanged if all(role in spare for role in old_roles[index])]
    return replace(run.resolution(), dropped=tuple((before.asked[index], corrected[index]) for index in dropped))


def _changes_stage(now: Resolution, before: Resolution) -> bool:
    """Whether a throw that was left as it was would now be taken for another stage of a chain."""
    return any(
        isinstance(new, Throw) and isinstance(old, Throw) and new.stage != old.stage and _unchanged(answer, at, before)
        for at, (new, old, answer) in enumerate(zip(now.asked, before.asked, now.answers, strict=False))
    )


def _put_together(before: Resolution, places: Sequence[tuple[int, int]]) -> Any:
    """An answer made of earlier ones' dice, each given by its answer and position."""
    first = places[0][0]
    need, answer = before.asked[first], before.answers[first]
    if not isinstance(need, Throw) or sorted(places) == [(first, position) for position in range(len(answer))]:
        return answer
    dice = {(die.answer, die.position): die for die in before.dice}
    entries = [(before.answers[index][position], dice[index, position].kind) for index, position in places]
    mixed = len({kind for _, kind in entries}) > 1
    return [
        {"value": entry, "kind": kind} if mixed and not isinstance(entry, dict) else entry for entry, kind in entries
    ]


def _as_list(answers: object) -> Sequence[Any]:
    if answers is None:
        return ()
    if not isinstance(answers, LISTS):
        raise RuleError(f"answers must be a list, with one entry for each throw or choice, not {shown(answers)}")
    if len(answers) > MAX_ANSWERS:
        raise RuleError(f"a roll takes at most {MAX_ANSWERS} answers, not {len(answers)}")
    if (dice := sum([len(answer) for answer in answers if isinstance(answer, LISTS)])) > MAX_DICE:
        raise RuleError(f"a roll takes at most {MAX_DICE} dice in all, not {dice}")
    return answers


def _as_far_as_it_fits(check: Check, params: object, answers: Sequence[Any]) -> Resolution:
    run = Run(check, check.read(params))
    for answer in answers:
        if not run.needs or not _fits(run.needs, answer):
            break
        run.answer(answer)
    return run.resolution()


def _fits(need: Need, answer: object) -> bool:
    try:
        need.accept(answer)
    except RuleError:
        return False
    return True


def _unchanged(answer: object, index: int, before: Resolution) -> bool:
    if index >= len(before.answers) or not _fits(need := before.asked[index], answer):
        return False
    return need.accept(answer) == need.accept(before.answers[index])


def _with_old_kinds(answer: object, index: int, before: Resolution) -> object:
    """A bare number that corrects a die is still that die: it keeps its kind and colour."""
    old = before.answers[index] if index < len(before.answers) else None
    if not isinstance(answer, LISTS) or not isinstance(old, LISTS) or len(old) != len(answer):
        return answer
    return [
        {key: was[key] for key in ("kind", "colour") if key in was} | {"value": now}
        if isinstance(was, dict) and not isinstance(now, dict)
        else now
        for was, now in zip(old, answer, strict=True)
    ]
