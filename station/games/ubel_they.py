"""Ubel They: Song of the Blood Spheres. A sum of d6 must come out above the Difficulty Factor."""

from station.games import Counter, Game, Number, OneOf, Outcome, Play, Pool, chances, throw, values, words

GAME = Game(
    "ubel-they",
    "Ubel They: Song of the Blood Spheres",
    'Chris Morgan ("Kester Pelagius")',
    "Heroic fantasy. A sum of d6 must come out above the Difficulty Factor.",
    rulings=(
        "The margin is the total less the difficulty. The book's examples disagree with each other, and one shows 7 "
        "on a single die.",
    ),
    counters={
        "courage": Counter("Courage"),
        "will": Counter("Will"),
        "strength": Counter("Strength"),
        "score": Counter("Trait score"),
        "points": Counter("Hero Points", start=0),
    },
    labels={"score": "Trait score", "points": "Hero Points"},
)

HEROES = {
    2: "Knight",
    3: "Paladin",
    4: "Warrior Crusader",
    5: "Blade Dancer",
    6: "Sword Mistress",
    7: "Warrior",
    8: "Norseman Berserker",
    9: "Knight Templar",
    10: "Sword Dancer",
    11: "Amazon Archer",
    12: "Barbarian Warrior",
}


@GAME.check(
    "Action",
    {"dice": Pool("Action dice"), "difficulty": Number("Difficulty Factor")},
    gives="total success margin",
    odds_of="success",
)
def action(dice: int, difficulty: int) -> Play:
    """The sum must exceed the difficulty."""
    thrown = values((yield throw(dice)))
    margin = sum(thrown) - difficulty
    return Outcome(
        {"total": sum(thrown), "success": margin > 0, "margin": margin},
        f"{words.verdict(margin > 0)}: {sum(thrown)} against {difficulty}",
        [f"Threw {words.added(thrown)}", f"It must be above {difficulty}: a margin of {margin}"],
    )


@action.odds
def _action_odds(dice: int, difficulty: int) -> chances.Chances:
    return chances.total(dice) > difficulty


@GAME.check(
    "Trait check",
    {
        "trait": OneOf("Trait", ("courage", "will", "strength", "score"), {"score": "Not named"}, default="score"),
        "score": Number("Trait score", carried=True, counter="{trait}"),
    },
    gives="success score",
    odds_of="success",
)
def trait(trait: str, score: int) -> Play:
    """One die must exceed the Trait's current score, or the Trait loses a die."""
    (die,) = yield throw(1)
    success, name = die.value > score, "The Trait" if trait == "score" else trait.capitalize()
    return Outcome(
        {"success": success, "score": score if success else score - 1},
        f"{name} holds at {score}" if success else f"{name} drops to {score - 1}",
        [f"{die.value} is {'' if success else 'not '}above {score}"],
    )


@GAME.check("Which hero", gives="hero", odds_of="hero")
def hero() -> Play:
    """Two dice, summed, pick the hero to play."""
    thrown = values((yield throw(2)))
    return Outcome({"hero": HEROES[sum(thrown)]}, HEROES[sum(thrown)], [f"{words.added(thrown)} on the hero chart"])


@GAME.check(
    "Hero Points",
    {"points": Number("Hero Points so far", high=1_000_000, default=0, carried=True)},
    gives="points",
    odds_of="points",
)
def hero_points(points: int) -> Play:
    """A heroic deed earns one fortune die of Hero Points."""
    (die,) = yield throw(1)
    after = points + die.value
    return Outcome({"points": after}, f"Hero Points: {after}", [f"{points} + {die.value} on the fortune die"])
