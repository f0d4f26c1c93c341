"""Fifth-edition fantasy. A d20 plus a modifier must reach a target; advantage takes the higher of two d20."""

from collections import Counter as Kinds
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from station.games import (
    ANY_DICE,
    Change,
    Counter,
    Die,
    Flag,
    Game,
    Meaning,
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
from station.games.dice import plain_total
from station.games.dice.bonus import added_or_taken, both, with_bonus
from station.games.dice.damage import doubled, totals_by_type, with_no_type_under_zero
from station.games.dice.notation import parse_formula, refuse_too_many_dice
from station.games.dice.odds import chances_by_total, expression_chances
from station.games.dice.parameters import Total
from station.games.dice.rolling import roll_terms
from station.games.dice.terms import Formula, dice_terms
from station.games.engine.odds import Margins

GAME = Game(
    "d20",
    "d20 fantasy",
    "",
    "A d20 plus a modifier against a target, as in the fifth edition of Dungeons & Dragons (D&D or DnD 5e) and games "
    "built on it. Dice Station has no connection with them or their publishers.",
    rulings=(
        "A natural 20 or 1 is marked on a test, but only the total decides it.",
        "With no target there is no verdict, except that an attack's natural 1 misses and its critical hits.",
        "A critical throws each term of dice twice, each with its own keeping, and adds every other number once: "
        "`2d8kh1+3` with 8 7 and 6 5 is 17.",
        "Each labelled type of damage, and the whole, is never under 0: `1d4[fire]-5[fire]+1d6[cold]` on 1 and 5 is 5.",
        "Healing resets the death saves. The dead have no more saves until someone heals them or sets the count.",
    ),
    counters={
        "hit_points": Counter("Hit points", aliases=("HP", "Hitpoints", "Health"), resets=("successes", "failures")),
        "armour_class": Counter("Armour class", aliases=("AC", "Armor class", "Armour", "Armor")),
    },
    labels={"natural": "Natural roll", "critical": "Critical hit"},
)

DIFFICULTIES = {"Very easy": 5, "Easy": 10, "Medium": 15, "Hard": 20, "Very hard": 25}
DAMAGE_EXAMPLES = ("1d8+3", "2d6+4", "1d6+3+2d6[sneak attack]")
MODIFIER = Modifier("Modifier", default=0)
ARMOUR_CLASS = Number("Armour class", default=None, counter="armour_class", of="b", quoted_as=" against AC {}")
MODE = OneOf("Roll", ("normal", "advantage", "disadvantage"), default="normal")
BONUS = Total("Bonus dice", examples=("1d4", "-1d4"), default="")


class Rolled(NamedTuple):
    die: Die
    total: int
    working: list[str]
    counted: list[Die]


def take_d20(mode: str) -> Steps[tuple[Die, list[str]]]:
    """The d20 that counts, and how it was picked."""
    if mode == "normal":
        return (yield throw(1, "d20"))[0], []
    thrown = yield throw(2, "d20", purpose=f"with {mode}")
    die, end = (max(thrown), "higher") if mode == "advantage" else (min(thrown), "lower")
    return die, [f"{mode.capitalize()}: the {end} of {thrown[0].value} and {thrown[1].value}"]


def roll_d20(modifier: int, mode: str, bonus: str, against: str) -> Steps[Rolled]:
    (die, picked), extra = yield from with_bonus(take_d20(mode), bonus)
    numbers = [die.value, *filter(None, [extra.total, modifier])]
    summed = [words.added(numbers) + against] if len(numbers) > 1 or against else []
    return Rolled(die, sum(numbers), [*picked, *extra.working, *summed], [die, *extra.counted])


def d20_chances(modifier: int, mode: str, bonus: str, result: Any) -> dict[Any, Fraction]:
    """Of `result(natural, total)`."""
    d20 = chances.die("d20")
    natural = d20 if mode == "normal" else d20.highest(2) if mode == "advantage" else d20.lowest(2)
    return chances_by_total(
        bonus, lambda extra: chances.combined(lambda face: result(face, face + modifier + extra), natural)
    )


def beside_the_d20(extra: Kinds[str], params: dict[str, Any]) -> list[Meaning]:
    """A second d20 is advantage or disadvantage, which cancel each other. Smaller dice are added or taken away."""
    if not extra["d20"]:
        return added_or_taken(extra, "bonus", params["bonus"])
    modes = [
        Meaning(mode, mode.capitalize(), {"mode": mode if params["mode"] in (mode, "normal") else "normal"})
        for mode in ("advantage", "disadvantage")
    ]
    others = extra - Kinds(["d20"])
    return both(modes, added_or_taken(others, "bonus", params["bonus"])) if others else modes


@GAME.check(
    "Test",
    {
        "modifier": MODIFIER,
        "target": Number("Difficulty class", presets=DIFFICULTIES, default=None),
        "mode": MODE,
        "bonus": BONUS,
    },
    gives="total natural success",
    odds_of="success",
)
def test(modifier: int, target: int | None, mode: str, bonus: str) -> Play:
    """An ability check, a saving throw or initiative. The total must reach the difficulty class, if there is one."""
    against = "" if target is None else f" against DC {target}"
    die, total, working, counted = yield from roll_d20(modifier, mode, bonus, against)
    success = None if target is None else total >= target
    summary = f"Total {total}" if success is None else f"{words.verdict(success)}: {total}{against}"
    return Outcome({"total": total, "natural": die.value, "success": success}, summary, working, counted, natural=die)


test.extra_dice(beside_the_d20)


@test.odds
def _test_odds(modifier: int, target: int | None, mode: str, bonus: str) -> Margins:
    if target is None:
        return Margins(total=d20_chances(modifier, mode, bonus, lambda _, total: total))
    return Margins(success=d20_chances(modifier, mode, bonus, lambda _, total: total >= target))


def hits(natural: int, total: int, target: int | None, crit_on: int) -> bool | None:
    if natural >= crit_on or natural == 1:
        return natural != 1
    return None if target is None else total >= target


@GAME.check(
    "Attack",
    {
        "modifier": MODIFIER,
        "target": ARMOUR_CLASS,
        "mode": MODE,
        "bonus": BONUS,
        "crit_on": Number("Critical from", 2, 20, default=20),
        "damage": Total("Damage on a hit", examples=DAMAGE_EXAMPLES, takes_any=True, default=""),
    },
    gives="total natural hit critical",
    odds_of=("hit", "critical"),
    target="Target",
)
def attack(modifier: int, target: int | None, mode: str, bonus: str, crit_on: int, damage: str) -> Play:
    """Reach the armour class, if there is one. A natural 1 misses and a critical hits, whatever the total. The damage
    dice may be thrown with the d20, or after it."""
    if damage not in ("", ANY_DICE):
        damage_formula(damage, critical=True)  # better refused now than after a 20
    against = ARMOUR_CLASS.quoted(target)
    die, total, working, counted = yield from roll_d20(modifier, mode, bonus, against)
    hit, critical = hits(die.value, total, target, crit_on), die.value >= crit_on
    if critical or die.value == 1:
        working.append(f"A natural {die.value} {'is a critical hit' if critical else 'always misses'}")
    verdict = "Critical hit" if critical else "Hit" if hit else "Miss"
    follows = Offer("Damage", "damage", {"notation": damage, "critical": critical}, optional=hit is None)
    return Outcome(
        {"total": total, "natural": die.value, "hit": hit, "critical": critical},
        f"Total {total}" if hit is None else f"{verdict}: {total}{against}",
        working,
        counted,
        natural=die,
        then=follows if damage and hit is not False else None,
    )


@attack.extra_dice
def _beside_the_attack(extra: Kinds[str], params: dict[str, Any]) -> list[Meaning]:
    """The attack's own damage dice are kept for the hit. Only some of them could as well be a bonus."""
    own = extra.copy() if params["damage"] == ANY_DICE else damage_dice(params["damage"])
    del own["d20"]
    if not own & extra:
        return beside_the_d20(extra, params)
    kept = Meaning("damage", "Damage dice", {}, tuple((own & extra).elements()))
    rest = extra - own
    readings = [*beside_the_d20(rest, params), *_as_more_damage(rest, params)] if rest else [kept._replace(kept=())]
    readings = [each._replace(kept=kept.kept + each.kept) for each in readings]
    return readings if own <= extra else [*readings, *beside_the_d20(extra, params)]


def _as_more_damage(extra: Kinds[str], params: dict[str, Any]) -> list[Meaning]:
    """Dice that are thrown with the weapon's own, as for a sneak attack."""
    d20 = Kinds(d20=extra["d20"])
    more = [
        Meaning("more-damage", "Extra damage", added.params, tuple((extra - d20).elements()))
        for added in added_or_taken(extra - d20, "damage", params["damage"])[:1]
    ]
    return both(beside_the_d20(d20, params), more) if extra["d20"] else more


@attack.odds
def _attack_odds(modifier: int, target: int | None, mode: str, bonus: str, crit_on: int, damage: str) -> Margins:
    def result(natural: int, total: int) -> Any:
        return total if target is None else hits(natural, total, target, crit_on)

    margins = Margins({"total" if target is None else "hit": d20_chances(modifier, mode, bonus, result)})
    margins["critical"] = d20_chances(0, mode, "", lambda natural, _: natural >= crit_on)
    return margins


def damage_formula(notation: str, critical: bool, one_pool: bool = False) -> Formula:
    formula = parse_formula(notation)
    if critical:
        formula = formula._replace(expression=doubled(formula.expression, one_pool))
        refuse_too_many_dice(formula.expression, "on a critical, the damage")
    return formula


def damage_dice(notation: str) -> Kinds[str]:
    terms = dice_terms(parse_formula(notation).expression) if notation else ()
    return Kinds(kind for term in terms for kind in term.real_dice * term.count)


@GAME.check(
    "Damage",
    {
        "notation": Total("Damage dice", examples=DAMAGE_EXAMPLES, takes_any=True),
        "critical": Flag("Critical hit"),
        "one_pool": Flag("Keep among all of a critical's dice, and let a type go under 0", listed=False),
    },
    gives="total",
    odds_of="total",
    modifier="notation",
)
def damage(notation: str, critical: bool, one_pool: bool) -> Play:
    """A critical hit throws the dice twice, and adds the modifier once. Damage is never under 0."""
    label, below = "", {}
    if notation == ANY_DICE:
        rolled = plain_total((yield Throw(())))
    else:
        formula = damage_formula(notation, critical, one_pool)
        rolled, totals = yield from roll_terms(formula, "critical damage" if critical else "damage")
        by_type = {} if one_pool else totals_by_type(formula.expression, totals)
        label, below = formula.label, {name: total for name, total in by_type.items() if name and total < 0}
    total = rolled.values["total"] - sum(below.values())
    working = [*["A critical hit doubles the dice"] * critical, *rolled.working]
    working += [f"{words.sentence(name)} comes to {short}, which counts as 0" for name, short in below.items()]
    if total < 0:
        total = 0
        working.append("Damage is never under 0")
    summary = f"{label}: {total} damage" if label else f"Damage {total}"
    offers = offer_loss("hit_points", total, "damage", "anyone")
    return replace(rolled, values={"total": total}, summary=summary, working=working, change_offers=offers)


@damage.extra_dice
def _beside_the_damage(extra: Kinds[str], params: dict[str, Any]) -> list[Meaning]:
    notation = params["notation"]
    if params["critical"]:  # which doubles the added dice too
        return added_or_taken(Kinds({kind: (count + 1) // 2 for kind, count in extra.items()}), "notation", notation)
    critical = [Meaning("critical", "Critical hit", {"critical": True})] if extra == damage_dice(notation) else []
    return critical + added_or_taken(extra, "notation", notation)


@damage.odds
def _damage_odds(notation: str, critical: bool, one_pool: bool) -> chances.Chances:
    expression = damage_formula(notation, critical, one_pool).expression
    return expression_chances(expression if one_pool else with_no_type_under_zero(expression), lambda n: max(n, 0))


STATES = {
    "awake": "Awake, with 1 hit point",
    "stable": "Stable: three successes",
    "dead": "Dead: three failures",
}


@GAME.check(
    "Death save",
    {
        "successes": Number("Death save successes", 0, 2, default=0, carried=True),
        "failures": Number("Death save failures", 0, 3, default=0, carried=True),
        "mode": MODE,
        "bonus": BONUS,
    },
    gives="successes failures state",
    odds_of="state",
)
def death_save(successes: int, failures: int, mode: str, bonus: str) -> Play:
    """10 or more succeeds, and a 1 fails twice. Three successes are stable, three failures dead, and a 20 wakes."""
    if failures == 3:
        raise RuleError("this character is dead, with three failed death saves; heal them or set that counter first")
    die, total, working, counted = yield from roll_d20(0, mode, bonus, "")
    if die.value == 20:
        line = "A natural 20 wakes you"
    elif die.value == 1:
        failures, line = min(failures + 2, 3), "A natural 1 is two failures"
    elif total >= 10:
        successes, line = successes + 1, f"{total} is 10 or more: a success"
    else:
        failures, line = failures + 1, f"{total} is under 10: a failure"
    state = "awake" if die.value == 20 else "stable" if successes == 3 else "dead" if failures == 3 else "dying"
    if state in ("awake", "stable"):
        successes = failures = 0
    summary = STATES.get(state) or f"Dying: {words.successes(successes)}, {words.amount(failures, 'failure')}"
    wakes = [Change("hit_points", to=1)] if state == "awake" else []
    values = {"successes": successes, "failures": failures, "state": state}
    return Outcome(values, summary, [*working, line], counted, changes=wakes, natural=die)


death_save.extra_dice(beside_the_d20)
