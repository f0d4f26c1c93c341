"""SuperCity. Throw a power's or an attribute's d6 and add them up, against an opponent's sum or a difficulty."""

from station.games import (
    Change,
    ChangeOffer,
    Counter,
    Flag,
    Game,
    Number,
    Outcome,
    Play,
    Pool,
    chances,
    higher,
    in_turn,
    throw,
    values,
    words,
)

GAME = Game(
    "supercity",
    "SuperCity",
    "Simon Washbourne",
    "Two teams, heroes and villains, fight over a city. Dice are added up, and the higher sum wins.",
    rulings=(
        "The difficulty table says to exceed and the example says to equal or exceed. Exceeding is the default, and "
        "`meet` gives the other.",
        "Everyone throws their Action dice for the countdown, though the dice only settle equal Actions.",
    ),
    counters={"body": Counter("Body"), "mind": Counter("Mind"), "attacks": Counter("Attack left", maximum=1)},
    labels={"order": "Place in the countdown"},
)

POWERS = {"Primary Power": 4, "Secondary Power": 3, "Tertiary Power": 2}
DIFFICULTIES = {"Straightforward": 5, "Moderate": 10, "Hard": 15, "Daunting": 20, "Formidable": 25, "Monumental": 30}
DICE = Pool("Dice", presets=POWERS)
WEAKNESS_DICE = 2


@GAME.check(
    "Opposed roll",
    {
        "dice": DICE,
        "against": Pool("Defender's dice", presets=POWERS),
        "weakness": Flag("The defender's weakness"),
        "mental": Flag("A mental attack, which harms Mind"),
    },
    gives="total_a total_b winner margin damage",
    odds_of="winner",
)
def opposed(dice: int, against: int, weakness: bool, mental: bool) -> Play:
    """Any lead for the attacker is 1 damage. One who loses Body also loses an attack not yet made in this round."""
    thrown_a, thrown_b = map(values, (yield from in_turn(throw(dice), throw(against - WEAKNESS_DICE * weakness))))
    total_a, total_b = sum(thrown_a), sum(thrown_b)
    winner, damage = higher(total_a, total_b), int(total_a > total_b)
    harm = [Change("mind", -1, "b")] if mental else [Change("body", -1, "b"), Change("attacks", -1, "b")]
    return Outcome(
        {"total_a": total_a, "total_b": total_b, "winner": winner, "margin": total_a - total_b, "damage": damage},
        f"{words.victory(winner, total_a, total_b)}: {damage or 'no'} damage",
        [
            words.by_side("a", words.added(thrown_a)),
            words.by_side("b", words.added(thrown_b)) + ", with two dice lost to a weakness" * weakness,
        ],
        changes=[Change("attacks", -1)],
        change_offers=[ChangeOffer("damage", f"lose 1 {'Mind' if mental else 'Body'}", harm)] if damage else (),
    )


@opposed.odds
def _opposed_odds(dice: int, against: int, weakness: bool, mental: bool) -> chances.Chances:
    return chances.winner(chances.total(dice), chances.total(against - WEAKNESS_DICE * weakness))


@GAME.check("Action countdown", {"action": Pool("Action", 1)}, gives="action total order", odds_of="total")
def countdown(action: int) -> Play:
    """Begin a round, with one attack to make. The highest Action goes first, and the dice settle equal Actions."""
    thrown = values((yield throw(action)))
    return Outcome(
        {"action": action, "total": sum(thrown), "order": [action, sum(thrown)]},
        f"Acts on {action}, with {sum(thrown)} against equals",
        [f"Threw {words.added(thrown)}"],
        changes=[Change("attacks", to=1)],
    )


@countdown.odds
def _countdown_odds(action: int) -> chances.Chances:
    return chances.total(action)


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
