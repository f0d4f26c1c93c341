"""Any other game's dice, written in dice notation: `2d20kh1 + 5`. The station asks for real dice and rolls none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from station.games.dice import notation as grammar
from station.games.dice.bonus import added_or_taken, both
from station.games.dice.odds import formula_chances
from station.games.dice.parameters import Notation as Notation
from station.games.dice.rolling import roll_formula
from station.games.dice.terms import dice_terms
from station.games.engine import words
from station.games.engine.checks import Game, Meaning, Outcome, Play
from station.games.engine.needs import Choice
from station.games.engine.odds import Margins
from station.games.engine.parameters import ListOf, OneOf
from station.games.engine.running import MAX_DICE
from station.games.engine.throws import ANY_DICE, Dice, Die, Throw, percentile
from vision.pieces import FACES

GAME = Game(
    "dice",
    "Any dice",
    "",
    "Dice notation, for every other game.",
    rulings=(
        "A d10 showing 0 is 10. In a percentile pair it is 0, and 00 with 0 is 100.",
        "A d6 may stand in for a Fate die: 1 or 2 is minus, 3 or 4 is blank, 5 or 6 is plus.",
        "Every division rounds down, except inside `floor( )` and `ceil( )`, where it is exact.",
    ),
)

EXAMPLES = ("d20+5", "2d20kh+5", "d20+5 vs 15", "4d6dl", "3d6!", "5d10cs>=7", "d100", "4dF", ANY_DICE)


@GAME.check(
    "Roll",
    {"notation": Notation("Notation", examples=EXAMPLES)},
    gives="total",
    odds_of="total",
    modifier="notation",
    pass_mark="notation",
)
def roll(notation: str) -> Play:
    """Total the dice as the notation says: `vs` adds `success`, and `crit` adds `critical`. The notation `any` totals
    whatever is thrown."""
    if notation == ANY_DICE:
        return plain_total((yield Throw(())))
    return (yield from roll_formula(grammar.parse_formula(notation)))


@roll.odds
def _roll_odds(notation: str) -> Margins:
    return formula_chances(grammar.parse_formula(notation))


@roll.extra_dice
def _beside_a_d20(extra: Counter[str], params: dict[str, Any]) -> list[Meaning]:
    """Only a d20 roll has customs about extra dice. In any other notation, they are a miscount."""
    notation = params["notation"]
    if all(term.kind != "d20" for term in dice_terms(grammar.parse(notation))):
        return []
    if not extra["d20"]:
        return added_or_taken(extra, "notation", notation)
    found, others = [], extra - Counter(["d20"])
    for name, keep in (("advantage", "kh"), ("disadvantage", "kl")):
        if two := grammar.with_second_d20(notation, keep):
            mode = [Meaning(name, name.capitalize(), {"notation": two})]
            found += both(mode, added_or_taken(others, "notation", two)) if others else mode
    return found


@GAME.check("Percentile with extra tens", gives="total")
def extra_tens() -> Play:
    """Total any dice, but of several d% with one d10, ask whether the extra ones are bonus dice, penalty dice or part
    of a sum. The table uses it for such a throw when no check is started."""
    thrown = yield Throw(())
    summed = plain_total(thrown)
    if not has_extra_tens([die.kind for die in thrown]):
        return summed
    tens, (units,) = ([die for die in thrown if die.kind == kind] for kind in ("d%", "d10"))
    others = [die for die in thrown if die.kind not in ("d%", "d10")]
    made = sorted(tens, key=lambda die: percentile(die.value, units.value))
    extra = "die" if len(tens) == 2 else "dice"
    readings = {
        "bonus": plain_total([made[0], units, *others]),
        "penalty": plain_total([made[-1], units, *others]),
        "sum": summed,
    }
    names = {"bonus": f"Bonus {extra}", "penalty": f"Penalty {extra}", "sum": "A sum"}
    labels = {reading: f"{names[reading]}: {outcome.values['total']}" for reading, outcome in readings.items()}
    question = f"{words.sentence(words.number(len(tens)))} d% with one d10: bonus {extra}, penalty {extra}, or a sum?"
    chosen = yield Choice(question, tuple(readings), labels=labels)
    if chosen == "sum":
        return summed
    taken, end = (made[0], "lowest") if chosen == "bonus" else (made[-1], "highest")
    numbers = words.listed(percentile(die.value, units.value) for die in tens)
    working = [f"{names[chosen]}: the {end} of {numbers}", *readings[chosen].working]
    return replace(readings[chosen], working=working, counted=[taken, units, *others])


@GAME.check("Throw again", {"kinds": ListOf("Dice", OneOf("Kind", tuple(FACES)), 1, MAX_DICE)})
def again(kinds: list[str]) -> Play:
    """The table gathers the new faces of a roll's re-thrown dice with this. It is never recorded as a roll."""
    yield Throw(tuple(Dice(count, kind) for kind, count in Counter(kinds).items()), purpose="again")
    return Outcome({}, "Thrown again")


again.listed = False


def has_extra_tens(kinds: Sequence[str]) -> bool:
    """Whether dice of these kinds could be a percentile roll with bonus or penalty dice."""
    return kinds.count("d%") > 1 and kinds.count("d10") == 1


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
