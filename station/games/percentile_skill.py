"""Investigative horror. A d% and a d10 must come to the skill or less, and the lower the better."""

from collections import Counter
from fractions import Fraction
from typing import Any

from station.games import Dice, Game, Meaning, Number, Outcome, Play, Throw, chances, percentile, words

LEVELS = {
    "critical": "Critical success",
    "extreme": "Extreme success",
    "hard": "Hard success",
    "regular": "Regular success",
    "failure": "Failure",
    "fumble": "Fumble",
}

GAME = Game(
    "percentile",
    "Percentile horror",
    "",
    "A d100 at or under a skill, with levels of success, as in the seventh edition of Call of Cthulhu (CoC). Dice "
    "Station has no connection with that game or its publisher.",
    rulings=("A half and a fifth of the skill round down.",),
    labels={"level": "Result"} | {f"level={level}": name for level, name in LEVELS.items()},
)

MOST_EXTRA_DICE = 2
EXTRA_DICE = {"Two penalty": -2, "Penalty": -1, "None": 0, "Bonus": 1, "Two bonus": 2}


def level_of(roll: int, skill: int) -> tuple[str, str]:
    """The level, and the reason for it."""
    if roll == 1:
        return "critical", "a 1 is always a critical success"
    if roll == 100:
        return "fumble", "100 is always a fumble"
    if roll >= 96 and skill < 50:
        return "fumble", "96 or more is a fumble with a skill under 50"
    if roll <= skill // 5:
        return "extreme", f"{roll} is within a fifth of the skill, {skill // 5}"
    if roll <= skill // 2:
        return "hard", f"{roll} is within half the skill, {skill // 2}"
    if roll <= skill:
        return "regular", f"{roll} is within the skill, {skill}"
    return "failure", f"{roll} is over the skill, {skill}"


def succeeds(level: str) -> bool:
    return level not in ("failure", "fumble")


@GAME.check(
    "Skill roll",
    {"skill": Number("Skill"), "bonus": Number("Bonus or penalty dice", -2, 2, EXTRA_DICE, default=0)},
    gives="roll level success",
    odds_of=("success", "level"),
)
def skill(skill: int, bonus: int) -> Play:
    """Each bonus or penalty die is one more d%, read with the same d10. A bonus takes the lowest number, and a penalty
    the highest."""
    name = "bonus" if bonus > 0 else "penalty"
    extra = words.amount(abs(bonus), f"{name} die", f"{name} dice")
    thrown = yield Throw((Dice(1 + abs(bonus), "d%"), Dice(1, "d10")), purpose=f"for {extra}" if bonus else "")
    units = next(die for die in thrown if die.kind == "d10")
    made = {die: percentile(die.value, units.value) for die in thrown if die.kind == "d%"}
    tens = (min if bonus > 0 else max)(made, key=made.__getitem__)
    roll = made[tens]
    level, reason = level_of(roll, skill)
    working = [f"{tens.value:02} and {units.value % 10} make {roll}", words.sentence(reason)]
    if bonus:
        end = "lowest" if bonus > 0 else "highest"
        working.insert(0, f"{words.sentence(extra)}: the {end} of {words.listed(made.values())}")
    return Outcome(
        {"roll": roll, "level": level, "success": succeeds(level)},
        f"{LEVELS[level]}: {roll} against {skill}",
        working,
        [tens, units],
    )


@skill.extra_dice
def _more_tens(extra: Counter[str], params: dict[str, Any]) -> list[Meaning]:
    """Bonus and penalty dice cancel, one for one."""
    given, tens = params["bonus"], extra["d%"]
    return [
        Meaning(name, f"{word.capitalize()} die" if abs(dice) == 1 else f"Two {word} dice", {"bonus": dice})
        for name, word, dice in (("advantage", "bonus", given + tens), ("disadvantage", "penalty", given - tens))
        if tens and abs(dice) <= MOST_EXTRA_DICE
    ]


@skill.odds
def _skill_odds(skill: int, bonus: int) -> dict[tuple[bool, str], Fraction]:
    def result(units: int, tens: tuple[int, ...]) -> tuple[bool, str]:
        level, _ = level_of((min if bonus > 0 else max)(percentile(each, units) for each in tens), skill)
        return succeeds(level), level

    return chances.combined(result, chances.die("d10"), chances.die("d%").pool(1 + abs(bonus)).expand())
