"""Fivefold Fantasy Heartbreaker. Throw a trait's worth of d6: a 5 or a 6 is a success, and every 6 is thrown again."""

from fractions import Fraction
from typing import NamedTuple

from station.games import (
    Change,
    Counter,
    Die,
    Flag,
    Game,
    Number,
    Outcome,
    Play,
    Pool,
    Steps,
    Throw,
    chances,
    offer_loss,
    throw,
    words,
)

GAME = Game(
    "fivefold",
    "Fivefold Fantasy Heartbreaker",
    "bigsimon.com",
    "Five races, five classes, five traits. A 5 or a 6 is a success, and every 6 is thrown again, without end.",
    rulings=(
        "To beat a difficulty is to exceed it; `meet` lets an equal count do.",
        "Against a Mook, a success does its successes less the difficulty, plus the weapon.",
        "A won opposed roll does its lead plus the weapon.",
        "Damage that a successful resistance halves is rounded up.",
    ),
    counters={"hit_points": Counter("Hit Points")},
    labels={"rounds_out": "Rounds out of action", "hit_points": "Hit Points"},
)

DICE = Pool("Trait dice")
BONUS = Number("Bonus successes", default=0)
MEET = Flag("Equalling the difficulty is enough")
BRUISER = Flag("A Bruiser in melee (+1 damage)")
WEAPON = Number("Weapon damage", presets={"Unarmed": 0, "Small": 1, "Medium": 2, "Large": 3}, default=0)


class Fives(NamedTuple):
    successes: int
    counted: list[Die]
    working: list[str]


def roll_fives(dice: int, bonus: int, side: str = "a", then: Throw | None = None) -> Steps[Fives]:
    counted: list[Die] = []
    working = []
    thrown = yield throw(dice, side=side, then=then)
    while thrown:
        fives = [die for die in thrown if die.value >= 5]
        working.append(f"{'Sixes again' if counted else 'Threw'} {words.faces(thrown)}: {words.successes(len(fives))}")
        counted += fives
        sixes = [die for die in fives if die.value == 6]
        thrown = (yield throw(len(sixes), side=side, purpose="for the sixes", again=sixes, then=then)) if sixes else ()
    if bonus:
        working.append(f"Bonus: {words.successes(bonus)}")
    return Fives(len(counted) + bonus, counted, working or ["No dice: no successes"])


def beats(successes: int, difficulty: int, meet: bool) -> bool:
    return successes > difficulty or (meet and successes == difficulty)


def against_difficulty(successes: int, difficulty: int, meet: bool) -> str:
    verb = "meets" if meet else "beats"
    verb = verb if beats(successes, difficulty, meet) else f"does not {verb[:-1]}"
    return f"{successes} {verb} difficulty {difficulty}"


def last_fives(dice: int) -> chances.Chances:
    """Each die ends on a face from 1 to 5, so beside its sixes it gives a success one time in five."""
    return dice @ chances.weighted({1: Fraction(1, 5), 0: Fraction(4, 5)})


def success_chances(dice: int, bonus: int, difficulty: int, meet: bool) -> chances.Chances:
    sixes = chances.extra_throws(dice, 6, cap=difficulty + 1)
    return (sixes + last_fives(dice) + bonus).map(lambda successes: beats(successes, difficulty, meet))


@GAME.check(
    "Action",
    {
        "dice": DICE,
        "difficulty": Number("Difficulty", presets={"Weak Mook": 1, "Tough Mook": 2}),
        "bonus": BONUS,
        "meet": MEET,
        "weapon": WEAPON,
        "bruiser": BRUISER,
    },
    gives="successes success damage",
    modifier="bonus",
    odds_of="success",
)
def action(dice: int, difficulty: int, bonus: int, meet: bool, weapon: int, bruiser: bool) -> Play:
    """Beat a difficulty, such as a Mook's rank."""
    fives = yield from roll_fives(dice, bonus)
    success = beats(fives.successes, difficulty, meet)
    damage = fives.successes - difficulty + weapon + bruiser if success else 0
    working = [*fives.working, against_difficulty(fives.successes, difficulty, meet)]
    if success:
        extras = f"{weapon} for the weapon" + " + 1 for the Bruiser" * bruiser
        working.append(f"Damage to a Mook: {fives.successes} - {difficulty} + {extras} = {damage}")
    return Outcome(
        {"successes": fives.successes, "success": success, "damage": damage},
        f"{words.verdict(success)}: {words.successes(fives.successes)} against {difficulty}",
        working,
        fives.counted,
    )


@action.odds
def _action_odds(dice: int, difficulty: int, bonus: int, meet: bool, weapon: int, bruiser: bool) -> chances.Chances:
    return success_chances(dice, bonus, difficulty, meet)


@GAME.check(
    "Opposed roll",
    {
        "dice": DICE,
        "against": Pool("Defender's dice"),
        "bonus": BONUS,
        "against_bonus": Number("Defender's bonus successes", default=0),
        "weapon": WEAPON,
        "bruiser": BRUISER,
        "against_bruiser": Flag("The defender is a Bruiser in melee (-1 damage)"),
    },
    gives="successes_a successes_b winner damage",
    modifier="bonus",
    odds_of="winner",
)
def opposed(
    dice: int, against: int, bonus: int, against_bonus: int, weapon: int, bruiser: bool, against_bruiser: bool
) -> Play:
    """Against a Bad or another character. The attacker finishes re-throwing first, and the defender wins a tie."""
    attack = yield from roll_fives(dice, bonus, then=throw(against, side="b"))
    defence = yield from roll_fives(against, against_bonus, side="b")
    lead = attack.successes - defence.successes
    winner, damage = ("a", lead + weapon + bruiser - against_bruiser) if lead > 0 else ("b", 0)
    working = [words.by_side("a", line) for line in attack.working]
    working += [words.by_side("b", line) for line in defence.working]
    if lead >= 0:
        extras = f"{weapon} for the weapon" + " + 1 for the Bruiser" * bruiser + " - 1 to a Bruiser" * against_bruiser
        working.append(f"Damage: a lead of {lead} + {extras}" if lead else "The defender wins a tie")
    return Outcome(
        {"successes_a": attack.successes, "successes_b": defence.successes, "winner": winner, "damage": damage},
        words.victory(winner, attack.successes, defence.successes) + (f": {damage} damage" if damage else ""),
        working,
        attack.counted + defence.counted,
        change_offers=offer_loss("hit_points", damage, "damage", "b"),
    )


@opposed.odds
def _opposed_odds(dice: int, against: int, bonus: int, against_bonus: int, **_: int) -> chances.Chances:
    rest = last_fives(dice) - last_fives(against) + bonus - against_bonus
    sixes = chances.lead_in_extra_throws(dice, against, 6, cap=abs(rest).max_outcome() + 1)
    return (sixes + rest).map(lambda lead: "a" if lead > 0 else "b")


@GAME.check(
    "Spell",
    {
        "dice": Pool("Think dice"),
        "base": Number("Base difficulty", presets={"Terribly easy": 1, "Really hard": 5}),
        "damage": Number("Damage, over all targets", default=0),
        "bonus": BONUS,
        "meet": MEET,
    },
    gives="successes success difficulty blowback rounds_out",
    modifier="bonus",
    odds_of="success",
)
def spell(dice: int, base: int, damage: int, bonus: int, meet: bool) -> Play:
    """Every two points of damage make a spell one harder. A Wizzer who fails takes blowback."""
    difficulty = base + damage // 2
    fives = yield from roll_fives(dice, bonus)
    success = beats(fives.successes, difficulty, meet)
    blowback = 0 if success else half(damage)
    rounds_out = 0 if success or damage else difficulty
    cost = f"{blowback} blowback" if damage else f"out for {words.amount(rounds_out, 'round')}"
    return Outcome(
        {
            "successes": fives.successes,
            "success": success,
            "difficulty": difficulty,
            "blowback": blowback,
            "rounds_out": rounds_out,
        },
        "The spell works" if success else f"The spell fails: {cost}",
        [
            f"Difficulty: {base} + {damage // 2} for the damage = {difficulty}",
            *fives.working,
            against_difficulty(fives.successes, difficulty, meet),
        ],
        fives.counted,
        change_offers=offer_loss("hit_points", blowback, "blowback"),
    )


@spell.odds
def _spell_odds(dice: int, base: int, damage: int, bonus: int, meet: bool) -> chances.Chances:
    return success_chances(dice, bonus, base + damage // 2, meet)


@GAME.check(
    "Resist a spell",
    {
        "dice": Pool("Survive or Duck dice"),
        "damage": Number("The spell's damage"),
        "sneakthief": Flag("Sneakthief"),
        "meet": MEET,
    },
    gives="success damage successes",
    odds_of="success",
)
def resist(dice: int, damage: int, sneakthief: bool, meet: bool) -> Play:
    """Beat the damage to halve it. A Sneakthief takes half on a failure and none on a success."""
    fives = yield from roll_fives(dice, 0)
    success = beats(fives.successes, damage, meet)
    taken = (damage, half(damage), 0)[success + sneakthief]
    share = ("The full damage", "Half the damage, rounded up", "No damage")[success + sneakthief]
    return Outcome(
        {"success": success, "damage": taken, "successes": fives.successes},
        f"{'Resisted' if success else 'Not resisted'}: takes {taken} damage",
        [*fives.working, against_difficulty(fives.successes, damage, meet), share + " for a Sneakthief" * sneakthief],
        fives.counted,
        change_offers=offer_loss("hit_points", taken, "damage"),
    )


@resist.odds
def _resist_odds(dice: int, damage: int, sneakthief: bool, meet: bool) -> chances.Chances:
    return success_chances(dice, 0, damage, meet)


@GAME.check("New character", {"survive": Number("Survive")}, gives="hit_points")
def character(survive: int) -> Outcome:
    """A character, or a Bad, has twice their Survive in Hit Points."""
    points = 2 * survive
    changes = [Change("hit_points", to=points, maximum=points)]
    return Outcome({"hit_points": points}, f"{points} Hit Points", [f"2 × Survive {survive}"], changes=changes)


def half(damage: int) -> int:
    return (damage + 1) // 2
