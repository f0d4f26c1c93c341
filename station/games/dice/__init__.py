"""Any other game's dice, written in dice notation: `2d20kh1 + 5`. The station asks for real dice and rolls none."""

from collections.abc import Sequence
from dataclasses import dataclass

from station.games.dice import notation as grammar
from station.games.dice.odds import total_chances
from station.games.dice.rolling import roll_expression
from station.games.engine import words
from station.games.engine.checks import Game, Outcome, Play
from station.games.engine.parameters import Text
from station.games.engine.throws import Die, Throw, percentile

GAME = Game(
    "dice",
    "Any dice",
    "",
    "Dice notation, for every other game.",
    rulings=(
        "A d10 showing 0 is 10. In a percentile pair it is 0, and 00 with 0 is 100.",
        "A Fate die is a d6: 1 or 2 is minus, 3 or 4 is blank, 5 or 6 is plus.",
        "Every division rounds down.",
    ),
)

ANY_DICE = "any"
EXAMPLES = ("d20+5", "2d20kh+5", "4d6dl", "3d6!", "5d10cs>=7", "d100", "4dF", ANY_DICE)


@dataclass(frozen=True)
class Notation(Text):
    def read(self, name: str, value: object) -> str:
        text = super().read(name, value)
        if text.strip().lower() == ANY_DICE:
            return ANY_DICE
        grammar.parse(text)
        return text


@GAME.check(
    "Roll", {"notation": Notation("Notation", grammar.MAX_CHARACTERS, EXAMPLES)}, gives="total", odds_of="total"
)
def roll(notation: str) -> Play:
    """Total the dice as the notation says. The notation `any` totals whatever is thrown."""
    if notation == ANY_DICE:
        return plain_total((yield Throw(())))
    return (yield from roll_expression(grammar.parse(notation)))


roll.odds(total_chances)


def plain_total(thrown: Sequence[Die]) -> Outcome:
    """Add up a throw that no check asked for. A d% takes a d10 as its units."""
    pairs = list(zip((d for d in thrown if d.kind == "d%"), (d for d in thrown if d.kind == "d10"), strict=False))
    paired = {die for pair in pairs for die in pair}
    hundreds = [percentile(tens.value, units.value) for tens, units in pairs]
    terms = hundreds + [die.value for die in thrown if die not in paired]
    working = [f"{t.value:02} and {u.value % 10} make {made}" for (t, u), made in zip(pairs, hundreds, strict=True)]
    if len(terms) > 1 or not pairs:
        working.append(words.added(terms) if len(terms) > 1 else f"One {thrown[0].kind} showing {terms[0]}")
    return Outcome({"total": sum(terms)}, f"Total {sum(terms)}", working)
