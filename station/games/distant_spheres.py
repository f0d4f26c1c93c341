"""Songs of Distant Spheres. A test is a d20, plus the level and any modifier, against 15."""

from station.games import Counter, Die, Game, Modifier, Number, OneOf, Outcome, Play, offer_loss, throw, words

GAME = Game(
    "distant-spheres",
    "Songs of Distant Spheres",
    'Sean ("ADGBoss")',
    "The Gifted sing against the Malganorn in the far future. A d20 plus a level must reach 15.",
    rulings=(
        "The chapter on resolution is missing. From the system's name and its table of levels, a test is d20 + level "
        "+ modifier, and succeeds on 15 or more.",
        "Initiative's half is rounded down.",
    ),
    counters={"sanity": Counter("Sanity")},
    labels={"hours_lost": "Hours without the Song"},
)

LEVELS = {"untrained": -2, "trained": 0, "expert": 3, "teacher": 6, "master": 12}
LABELS = {level: f"{level.capitalize()} ({bonus:+})" for level, bonus in LEVELS.items()}
TEST = {"modifier": Modifier("Modifier", default=0), "target": Number("Target", default=15)}


def add_up(die: Die, level: str, modifier: int) -> tuple[int, str]:
    total = die.value + LEVELS[level] + modifier
    return total, f"{die.value} on the die, {LEVELS[level]:+} for {level.capitalize()}, {modifier:+} modifier: {total}"


@GAME.check("Skill", {"level": OneOf("Level", tuple(LEVELS), LABELS), **TEST}, gives="total success", odds_of="success")
def skill(level: str, modifier: int, target: int) -> Play:
    """A d20, the level and the modifier must reach the target."""
    (die,) = yield throw(1, "d20")
    total, line = add_up(die, level, modifier)
    success = total >= target
    return Outcome({"total": total, "success": success}, f"{words.verdict(success)}: {total} against {target}", [line])


@GAME.check(
    "Song",
    {"level": OneOf("Level", tuple(LEVELS)[1:], LABELS), **TEST},
    gives="total success sanity_lost hours_lost",
    odds_of="success",
)
def song(level: str, modifier: int, target: int) -> Play:
    """As a skill, but never untrained. A natural 1 fails, costs 1 Sanity, and silences the Song for a d6 of hours."""
    (die,) = yield throw(1, "d20")
    total, line = add_up(die, level, modifier)
    if die.value == 1:
        (hours,) = yield throw(1, purpose="for the hours without the Song")
        return Outcome(
            {"total": total, "success": False, "sanity_lost": 1, "hours_lost": hours.value},
            f"A natural 1: 1 Sanity lost, and the Song for {words.amount(hours.value, 'hour')}",
            [line, "A natural 1 fails whatever the total"],
            change_offers=offer_loss("sanity", 1, "Sanity lost"),
        )
    success = total >= target
    return Outcome(
        {"total": total, "success": success, "sanity_lost": 0, "hours_lost": 0},
        f"{words.verdict(success)}: {total} against {target}",
        [line],
    )


@GAME.check(
    "Initiative",
    {"physique": Number("Physique", 1, 6), "intellect": Number("Intellect", 1, 6)},
    gives="total",
    odds_of="total",
)
def initiative(physique: int, intellect: int) -> Play:
    """A d20 plus half of Physique and Intellect together."""
    (die,) = yield throw(1, "d20")
    half = (physique + intellect) // 2
    total = die.value + half
    return Outcome({"total": total}, f"Initiative {total}", [f"{die.value} + {half} for Physique and Intellect"])
