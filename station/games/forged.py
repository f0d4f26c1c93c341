"""Heist games. Throw a pool of d6 and take the highest; with no dice, throw two and take the lower."""

from typing import NamedTuple

from station.games import Change, ChangeOffer, Counter, Die, Game, Outcome, Play, Pool, Steps, chances, throw, words

RESULTS = {
    "critical": "Critical success",
    "success": "Full success",
    "partial": "Partial success",
    "failure": "Failure",
}

GAME = Game(
    "forged",
    "Forged heists",
    "",
    "The highest of a pool of d6, as in Blades in the Dark, Scum and Villainy and other Forged in the Dark games. Dice "
    "Station has no connection with them or their publishers.",
    counters={"stress": Counter("Stress", start=0)},
    labels={f"result={result}": name for result, name in RESULTS.items()},
)


class TakenDie(NamedTuple):
    value: int
    critical: bool
    dice: list[Die]
    working: str


def take_die(dice: int) -> Steps[TakenDie]:
    if not dice:
        thrown = yield throw(2, purpose="and take the lower")
        lower = min(thrown)
        return TakenDie(lower.value, False, [lower], f"No dice, so the lower of {words.faces(thrown)}: {lower.value}")
    thrown = yield throw(dice)
    sixes = [die for die in thrown if die.value == 6]
    if len(sixes) > 1:
        return TakenDie(6, True, sixes, f"{words.sentence(words.number(len(sixes)))} sixes: a critical")
    highest = max(thrown)
    return TakenDie(highest.value, False, [highest], f"Highest die: {highest.value}")


def taken_chances(dice: int) -> chances.Chances:
    """Of the die taken, and whether it is a critical."""
    if not dice:
        return chances.die().lowest(2).map(lambda lower: (lower, False))
    best_two = chances.die().pool(dice).highest(2).expand()
    return best_two.map(lambda best: (max(best), best == (6, 6)), star=False)


def result_of(value: int, critical: bool) -> str:
    return "critical" if critical else "success" if value == 6 else "partial" if value >= 4 else "failure"


def stress_of(value: int, critical: bool) -> int:
    return -1 if critical else 6 - value


@GAME.check("Action", {"dice": Pool("Dice")}, gives="result", odds_of="result")
def action(dice: int) -> Play:
    """A 6 succeeds, and two are a critical. A 4 or a 5 succeeds at a cost."""
    taken = yield from take_die(dice)
    result = result_of(taken.value, taken.critical)
    return Outcome({"result": result}, RESULTS[result], [taken.working], taken.dice)


@action.odds
def _action_odds(dice: int) -> chances.Chances:
    return taken_chances(dice).map(result_of)


@GAME.check("Resist", {"dice": Pool("Attribute dice")}, gives="stress", odds_of="stress")
def resist(dice: int) -> Play:
    """Resisting costs 6 stress, less the die taken. A critical clears 1 instead."""
    taken = yield from take_die(dice)
    stress = stress_of(taken.value, taken.critical)
    cost = "clear 1 stress" if taken.critical else f"take {stress or 'no'} stress"
    return Outcome(
        {"stress": stress},
        words.sentence(cost),
        [taken.working, "A critical clears 1 stress" if taken.critical else f"6 - {taken.value} = {stress} stress"],
        taken.dice,
        change_offers=[ChangeOffer("stress", cost, [Change("stress", stress)])] if stress else [],
    )


@resist.odds
def _resist_odds(dice: int) -> chances.Chances:
    return taken_chances(dice).map(stress_of)
