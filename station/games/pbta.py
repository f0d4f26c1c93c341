"""Moves. Two d6 plus a stat: 10 or more is a strong hit, 7 to 9 a weak hit, and less a miss."""

from station.games import Game, Modifier, Outcome, Play, throw, values, words

RESULTS = {"strong": ("Strong hit", "10 or more"), "weak": ("Weak hit", "7 to 9"), "miss": ("Miss", "6 or less")}

GAME = Game(
    "pbta",
    "PbtA",
    "",
    "Two d6 plus a stat, as in Apocalypse World, Dungeon World, Monster of the Week, Masks and other games that are "
    "Powered by the Apocalypse. Dice Station has no connection with them or their publishers.",
    labels={f"result={result}": name for result, (name, _) in RESULTS.items()},
)


@GAME.check("Move", {"modifier": Modifier("Stat and modifiers", default=0)}, gives="total result", odds_of="result")
def move(modifier: int) -> Play:
    """10 or more is a strong hit, 7 to 9 a weak hit, and 6 or less a miss."""
    numbers = values((yield throw(2))) + ([modifier] if modifier else [])
    total = sum(numbers)
    result = "strong" if total >= 10 else "weak" if total >= 7 else "miss"
    name, band = RESULTS[result]
    return Outcome({"total": total, "result": result}, name, [f"{words.added(numbers)}, which is {band}"])
