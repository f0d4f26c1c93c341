"""Parameters that are written in dice notation."""

from dataclasses import dataclass
from typing import Any

from station.games.dice import notation as grammar
from station.games.dice.terms import dice_terms
from station.games.engine.errors import RuleError
from station.games.engine.parameters import Text
from station.games.engine.throws import ANY_DICE


@dataclass(frozen=True)
class Notation(Text):
    longest: int = grammar.MAX_CHARACTERS

    def read(self, name: str, value: object) -> str:
        text = super().read(name, value)
        if text.strip().lower() == ANY_DICE:
            return ANY_DICE
        grammar.parse(text)
        return text

    def plus(self, value: Any, modifier: int) -> str:
        return grammar.with_modifier(_spelled_out(value, "a modifier"), modifier)

    def to_reach(self, value: Any, mark: int) -> str:
        return grammar.with_target(_spelled_out(value, "a pass mark"), mark)


def _spelled_out(notation: str, what: str) -> str:
    if notation == ANY_DICE:
        raise RuleError(f"{what} needs the dice to be named; write them, as in 1d20")
    return notation


@dataclass(frozen=True)
class Total(Notation):
    """A notation that gives only a total. It may be left blank if that is its default."""

    takes_any: bool = False

    def read(self, name: str, value: object) -> str:
        if self.default == "" and (value is None or (isinstance(value, str) and not value.strip())):
            return ""
        text = super().read(name, value)
        if text != ANY_DICE or not self.takes_any:
            formula = grammar.parse_formula(_spelled_out(text, name))
            if formula.target is not None or any(term.critical for term in dice_terms(formula.expression)):
                raise RuleError(f"{name} is only a total, so it takes no vs or crit")
        return text

    def allowed(self) -> str:
        return "dice notation" + (", or blank" if self.default == "" else "")

    def _schema(self) -> dict[str, Any]:
        return super()._schema() | ({"minLength": 0} if self.default == "" else {})
