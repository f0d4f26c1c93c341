"""Fifth-edition fantasy. A d20 plus a modifier must reach a target; advantage takes the higher of two d20."""

from dataclasses import dataclass, replace
from typing import Any

from station.games import (
    ANY_DICE,
    Counter,
    Die,
    Flag,
    Game,
    Modifier,
    Number,
    Offer,
    OneOf,
    Outcome,
    Play,
    RuleError,
    Steps,
    Throw,
    chances,
    offer_loss,
    throw,
    words,
)
from station.games.dice import Notation, plain_total
from station.games.dice.notation import MAX_CHARACTERS, parse_formula, refuse_too_many_dice
from station.games.dice.odds import expression_chances
from station.games.dice.rolling import roll_formula
from station.games.dice.terms import Formula, dice_terms, doubled

GAME = Game(
    "d20",
    "d20 fantasy",
    "",
    "A d20 plus a modifier against a target, as in the fifth edition of Dungeons & Dragons (D&D or DnD 5e) and games "
    "built on it. Dice Station has no connection with them or their publishers.",
    rulings=(
        "A natural 20 or 1 is marked on a test, but only the total decides it.",
        "A critical doubles the dice thrown and no other number, so `2d8kh1+3` becomes `4d8kh1+3`.",
    ),
    counters={"hit_points": Counter("Hit points")},
    labels={"natural": "Natural roll", "critical": "Critical hit"},
)


@dataclass(frozen=True)
class Damage(Notation):
    """A notation that gives only a total. It may be left blank if that is its default."""

    def read(self, name: str, value: object) -> str:
        if self.default == "" and (value is None or (isinstance(value, str) and not value.strip())):
            return ""
        text = super().read(name, value)
        if text != ANY_DICE:
            formula = parse_formula(text)
            if formula.target is not None or any(term.critical for term in dice_terms(formula.expression)):
                raise RuleError(f"{name} is only a total, so it takes no vs or crit; the attack decides those")
        return text

    def allowed(self) -> str:
        return "dice notation" + (", or blank" if self.default == "" else "")

    def _schema(self) -> dict[str, Any]:
        return super()._schema() | ({"minLength": 0} if self.default == "" else {})


DIFFICULTIES = {"Very easy": 5, "Easy": 10, "Medium": 15, "Hard": 20, "Very hard": 25}
DAMAGE_EXAMPLES = ("1d8+3", "2d6+4", "1d6+3+2d6[sneak attack]")
MODIFIER = Modifier("Modifier", default=0)
MODE = OneOf("Roll", ("normal", "advantage", "disadvantage"), default="normal")


def roll_d20(mode: str) -> Steps[tuple[Die, list[str]]]:
    """The d20 that counts, and how it was picked."""
    if mode == "normal":
        return (yield throw(1, "d20"))[0], []
    thrown = yield throw(2, "d20", purpose=f"with {mode}")
    die, end = (max(thrown), "higher") if mode == "advantage" else (min(thrown), "lower")
    return die, [f"{mode.capitalize()}: the {end} of {thrown[0].value} and {thrown[1].value}"]


def natural_chances(mode: str) -> chances.Chances:
    d20 = chances.die("d20")
    return d20 if mode == "normal" else d20.highest(2) if mode == "advantage" else d20.lowest(2)


def add_up(die: Die, modifier: int, target: str) -> str:
    return f"{words.added([die.value, modifier] if modifier else [die.value])} against {target}"


@GAME.check(
    "Test",
    {"modifier": MODIFIER, "target": Number("Difficulty class", presets=DIFFICULTIES, default=10), "mode": MODE},
    gives="total natural success",
    odds_of="success",
)
def test(modifier: int, target: int, mode: str) -> Play:
    """An ability check or a saving throw: the total must reach the difficulty class."""
    die, picked = yield from roll_d20(mode)
    total = die.value + modifier
    success = total >= target
    return Outcome(
        {"total": total, "natural": die.value, "success": success},
        f"{words.verdict(success)}: {total} against DC {target}",
        [*picked, add_up(die, modifier, f"DC {target}")],
        [die],
        natural=die,
    )


@test.odds
def _test_odds(modifier: int, target: int, mode: str) -> chances.Chances:
    return natural_chances(mode).map(lambda natural: natural + modifier >= target)


def hit_and_critical(natural: int, modifier: int, target: int, crit_on: int) -> tuple[bool, bool]:
    critical = natural >= crit_on
    return critical or (natural != 1 and natural + modifier >= target), critical


@GAME.check(
    "Attack",
    {
        "modifier": MODIFIER,
        "target": Number("Armour class", default=10),
        "mode": MODE,
        "crit_on": Number("Critical from", 2, 20, default=20),
        "damage": Damage("Damage on a hit", MAX_CHARACTERS, DAMAGE_EXAMPLES, default=""),
    },
    gives="total natural hit critical",
    odds_of=("hit", "critical"),
)
def attack(modifier: int, target: int, mode: str, crit_on: int, damage: str) -> Play:
    """Reach the armour class. A natural 1 misses and a critical hits, whatever the total. After a hit, the table asks
    for the damage dice."""
    if damage not in ("", ANY_DICE):
        damage_formula(damage, critical=True)  # better refused now than after a 20
    die, picked = yield from roll_d20(mode)
    total = die.value + modifier
    hit, critical = hit_and_critical(die.value, modifier, target, crit_on)
    working = [*picked, add_up(die, modifier, f"AC {target}")]
    if critical or die.value == 1:
        working.append(f"A natural {die.value} {'is a critical hit' if critical else 'always misses'}")
    return Outcome(
        {"total": total, "natural": die.value, "hit": hit, "critical": critical},
        f"{'Critical hit' if critical else 'Hit' if hit else 'Miss'}: {total} against AC {target}",
        working,
        [die],
        natural=die,
        then=Offer("Damage", "damage", {"notation": damage, "critical": critical}) if hit and damage else None,
    )


@attack.odds
def _attack_odds(modifier: int, target: int, mode: str, crit_on: int, damage: str) -> chances.Chances:
    return natural_chances(mode).map(lambda natural: hit_and_critical(natural, modifier, target, crit_on))


def damage_formula(notation: str, critical: bool) -> Formula:
    formula = parse_formula(notation)
    if critical:
        formula = formula._replace(expression=doubled(formula.expression))
        refuse_too_many_dice(formula.expression, "on a critical, the damage")
    return formula


@GAME.check(
    "Damage",
    {"notation": Damage("Damage dice", MAX_CHARACTERS, DAMAGE_EXAMPLES), "critical": Flag("Critical hit")},
    gives="total",
    odds_of="total",
)
def damage(notation: str, critical: bool) -> Play:
    """A critical hit doubles the dice, but not the modifier. Damage is never under 0."""
    label = ""
    if notation == ANY_DICE:
        rolled = plain_total((yield Throw(())))
    else:
        formula = damage_formula(notation, critical)
        rolled, label = (yield from roll_formula(formula, "critical damage" if critical else "damage")), formula.label
    total = max(rolled.values["total"], 0)
    working = [*["A critical hit doubles the dice"] * critical, *rolled.working]
    if rolled.values["total"] < 0:
        working.append("Damage is never under 0")
    summary = f"{label}: {total} damage" if label else f"Damage {total}"
    offers = offer_loss("hit_points", total, "damage", "anyone")
    return replace(rolled, values={"total": total}, summary=summary, working=working, change_offers=offers)


@damage.odds
def _damage_odds(notation: str, critical: bool) -> chances.Chances:
    return expression_chances(damage_formula(notation, critical).expression, lambda total: max(total, 0))


STATES = {
    "awake": "Awake, with 1 hit point",
    "stable": "Stable: three successes",
    "dead": "Dead: three failures",
}


@GAME.check(
    "Death save",
    {
        "successes": Number("Death save successes", 0, 2, default=0, carried=True),
        "failures": Number("Death save failures", 0, 2, default=0, carried=True),
    },
    gives="successes failures state",
    odds_of="state",
)
def death_save(successes: int, failures: int) -> Play:
    """10 or more succeeds, and a 1 fails twice. Three successes are stable, three failures dead, and a 20 wakes."""
    (die,) = yield throw(1, "d20")
    if die.value == 20:
        line = "A natural 20 wakes you"
    elif die.value >= 10:
        successes, line = successes + 1, f"{die.value} is 10 or more: a success"
    elif die.value > 1:
        failures, line = failures + 1, f"{die.value} is under 10: a failure"
    else:
        failures, line = min(failures + 2, 3), "A natural 1 is two failures"
    state = "awake" if die.value == 20 else "stable" if successes == 3 else "dead" if failures == 3 else "dying"
    if state in ("awake", "stable"):
        successes = failures = 0
    summary = STATES.get(state) or f"Dying: {words.successes(successes)}, {words.amount(failures, 'failure')}"
    return Outcome({"successes": successes, "failures": failures, "state": state}, summary, [line])
