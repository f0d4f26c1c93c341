"""SuperCity. Throw a power's or an attribute's d6 and add them up, against an opponent's sum or a difficulty."""

from station.games import Flag, Game, Number, Outcome, Play, Pool, chances, higher, in_turn, throw, values, words

GAME = Game(
    "supercity",
    "SuperCity",
    "Simon Washbourne",
    "Two teams, heroes and villains, fight over a city. Dice are added up, and the higher sum wins.",
    rulings=(
        "The difficulty table says to exceed and the example says to equal or exceed. Exceeding is the default, and "
        "`meet` gives the other.",
    ),
)

POWERS = {"Primary Power": 4, "Secondary Power": 3, "Tertiary Power": 2}
DIFFICULTIES = {"Straightforward": 5, "Moderate": 10, "Hard": 15, "Daunting": 20, "Formidable": 25, "Monumental": 30}
DICE = Pool("Dice", presets=POWERS)
WEAKNESS_DICE = 2


@GAME.check(
    "Opposed roll",
    {"dice": DICE, "against": Pool("Defender's dice", presets=POWERS), "weakness": Flag("The defender's weakness")},
    gives="total_a total_b winner margin damage",
    odds_of="winner",
)
def opposed(dice: int, against: int, weakness: bool) -> Play:
    """Any lead for the attacker is 1 damage. It also settles who goes first when Actions are equal."""
    thrown_a, thrown_b = map(values, (yield from in_turn(throw(dice), throw(against - WEAKNESS_DICE * weakness))))
    total_a, total_b = sum(thrown_a), sum(thrown_b)
    winner, damage = higher(total_a, total_b), int(total_a > total_b)
    return Outcome(
        {"total_a": total_a, "total_b": total_b, "winner": winner, "margin": total_a - total_b, "damage": damage},
        f"{words.victory(winner, total_a, total_b)}: {damage or 'no'} damage",
        [
            words.by_side("a", words.added(thrown_a)),
            words.by_side("b", words.added(thrown_b)) + ", with two dice lost to a weakness" * weakness,
        ],
    )


@opposed.odds
def _opposed_odds(dice: int, against: int, weakness: bool) -> chances.Chances:
    return chances.winner(chances.total(dice), chances.total(against - WEAKNESS_DICE * weakness))


@GAME.check(
    "Unopposed roll",
    {
        "dice": DICE,
        "difficulty": Number("Difficulty", 5, 30, DIFFICULTIES),
        "meet": Flag("Equalling the difficulty is enough"),
    },
    gives="total success",
    odds_of="success",
)
def unopposed(dice: int, difficulty: int, meet: bool) -> Play:
    """The sum must exceed the difficulty."""
    thrown = values((yield throw(dice)))
    total, needed = sum(thrown), difficulty if meet else difficulty + 1
    return Outcome(
        {"total": total, "success": total >= needed},
        f"{words.verdict(total >= needed)}: {total} against {difficulty}",
        [f"Threw {words.added(thrown)}", f"It takes {needed} or more"],
    )


@unopposed.odds
def _unopposed_odds(dice: int, difficulty: int, meet: bool) -> chances.Chances:
    return chances.total(dice) >= (difficulty if meet else difficulty + 1)


@GAME.check("Spot", {"mind": Number("Mind")}, gives="success", odds_of="success")
def spot(mind: int) -> Play:
    """One die strictly under Mind spots the other team in passing."""
    (die,) = yield throw(1)
    success = die.value < mind
    line = f"{die.value} is {'' if success else 'not '}under Mind {mind}"
    return Outcome({"success": success}, "Spotted" if success else "Nothing is spotted", [line])
