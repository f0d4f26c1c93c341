"""Foul Blood. Throw a red and a white d6 together: red must match or beat white for Blood, white red for Psyche."""

from station.games import Dice, Flag, Game, Number, Outcome, Play, Steps, Throw

GAME = Game(
    "foul-blood",
    "Foul Blood",
    'Joe ("DragonGrace")',
    "Patients and doctors at an institute. One red and one white die, told apart by colour, raise or lower a score.",
    rulings=("Scores stop at 10, as the character sheet does.",),
)

TOP_SCORE = 10
OUTBURSTS, ERUPTION = (3, 6), 7
RED_AND_WHITE = Throw((Dice(1, colour="red"), Dice(1, colour="white")))


def roll(score: int, name: str, wanted: str, other: str) -> Steps[tuple[bool, int, bool, list[str]]]:
    """Whether `wanted` was at least `other`, the new score, whether a clue is owed, and the working."""
    shows = {die.colour: die.value for die in (yield RED_AND_WHITE)}
    success, clue = shows[wanted] >= shows[other], shows[wanted] == shows[other]
    after = min(score + 1, TOP_SCORE) if success else max(score - 1, 0)
    comparison = "equals" if clue else "beats" if success else "is under"
    working = [
        f"{wanted.capitalize()} {shows[wanted]} {comparison} {other} {shows[other]}",
        f"{name} stays at {score}" if after == score else f"{name} goes from {score} to {after}",
    ]
    if clue:
        working.append("Equal dice: give someone a clue to your constellation")
    return success, after, clue, working


@GAME.check(
    "Blood roll",
    {"blood": Number("Blood", 0, TOP_SCORE, default=10, carried=True)},
    gives="success blood clue comatose",
    odds_of="success",
)
def blood(blood: int) -> Play:
    """Red at or above white gains a point of Blood; otherwise one is lost. At 0 the patient is comatose."""
    success, blood, clue, working = yield from roll(blood, "Blood", "red", "white")
    summary = (
        f"{'Success' if success else 'Failure'}: Blood {blood}" + ", and a clue" * clue + ", comatose" * (not blood)
    )
    return Outcome({"success": success, "blood": blood, "clue": clue, "comatose": blood == 0}, summary, working)


@GAME.check(
    "Psyche roll",
    {
        "psyche": Number("Psyche", 0, TOP_SCORE, default=10, carried=True),
        "volcano": Number("Volcano", 0, ERUPTION - 1, default=0, carried=True),
        "builds": Flag("A failure builds the volcano", default=True),
    },
    gives="success psyche clue volcano event unreachable",
    odds_of="success",
)
def psyche(psyche: int, volcano: int, builds: bool) -> Play:
    """White at or above red gains a point of Psyche. A failure loses one and may build the volcano."""
    success, psyche, clue, working = yield from roll(psyche, "Psyche", "white", "red")
    event = None
    if builds and not success:
        volcano += 1
        working.append(f"The volcano rises to {volcano}")
        if volcano in OUTBURSTS:
            event = "outburst"
        elif volcano == ERUPTION:
            event, volcano = "eruption", 0
            working.append("It erupts, and starts again from 0")
    notes = ", and a clue" * clue + (f", and an {event}" if event else "") + ", unreachable" * (not psyche)
    return Outcome(
        {
            "success": success,
            "psyche": psyche,
            "clue": clue,
            "volcano": volcano,
            "event": event,
            "unreachable": psyche == 0,
        },
        f"{'Success' if success else 'Failure'}: Psyche {psyche}{notes}",
        working,
    )
