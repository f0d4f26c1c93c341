"""Foul Blood. Throw a red and a white d6 together: red must match or beat white for Blood, white red for Psyche."""

from station.games import Choice, Dice, Flag, Game, Number, Offer, OneOf, Outcome, Play, Steps, Throw

GAME = Game(
    "foul-blood",
    "Foul Blood",
    'Joe ("DragonGrace")',
    "Patients and doctors at an institute. One red and one white die, told apart by colour, raise or lower a score.",
    rulings=(
        "Scores stop at 10, as the character sheet does.",
        "Psyche lost to an outburst or an eruption does not build the volcano.",
    ),
    labels={"clue": "A clue given away", "event": "The volcano's event"},
)

TOP_SCORE = 10
OUTBURSTS, ERUPTION = (3, 6), 7
RED_AND_WHITE = Throw((Dice(1, colour="red"), Dice(1, colour="white")))
BLOOD = Number("Blood", 0, TOP_SCORE, default=10, carried=True)
PSYCHE = Number("Psyche", 0, TOP_SCORE, default=10, carried=True)
VOLCANO = Number("Volcano", 0, ERUPTION - 1, default=0, carried=True)
AFTERMATH = {
    "outburst": [Offer("Aim the outburst", "outburst", {}, "another")],
    "eruption": [Offer("Everyone rolls for the eruption", "eruption", {}, "everyone")],
}


def roll(score: int, name: str, wanted: str, other: str, purpose: str = "") -> Steps[tuple[bool, int, bool, list[str]]]:
    """Whether `wanted` was at least `other`, the new score, whether a clue is owed, and the working."""
    shows = {die.colour: die.value for die in (yield Throw(RED_AND_WHITE.dice, purpose=purpose))}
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


def rise(volcano: int) -> tuple[int, str | None, list[str]]:
    """The volcano one step on, the event that this sets off, and the working."""
    working = [f"The volcano rises to {volcano + 1}"]
    if volcano + 1 == ERUPTION:
        return 0, "eruption", [*working, "It erupts, and starts again from 0"]
    return volcano + 1, "outburst" if volcano + 1 in OUTBURSTS else None, working


@GAME.check(
    "Blood roll",
    {"blood": BLOOD},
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
        "psyche": PSYCHE,
        "volcano": VOLCANO,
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
        volcano, event, lines = rise(volcano)
        working += lines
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
        offers=AFTERMATH.get(event or "", ()),
    )


@GAME.check(
    "Move the volcano",
    {
        "volcano": VOLCANO,
        "direction": OneOf(
            "It goes",
            ("up", "down"),
            {"up": "Up: a word of the song was said", "down": "Down: a restful night"},
            default="up",
        ),
    },
    gives="volcano event",
)
def volcano(volcano: int, direction: str) -> Outcome:
    """One step, with no roll. Only a step up can bring an outburst or an eruption."""
    event = None
    if direction == "up":
        volcano, event, working = rise(volcano)
    else:
        volcano, working = max(volcano - 1, 0), ["A step down sets nothing off"]
    summary = f"Volcano {volcano}" + (f", and an {event}" if event else "")
    return Outcome({"volcano": volcano, "event": event}, summary, working, offers=AFTERMATH.get(event or "", ()))


def aftermath(blood: int, psyche: int, clue: bool, working: list[str]) -> Outcome:
    notes = ", and a clue" * clue + ", comatose" * (not blood) + ", unreachable" * (not psyche)
    return Outcome({"blood": blood, "psyche": psyche, "clue": clue}, f"Blood {blood}, Psyche {psyche}{notes}", working)


@GAME.check(
    "Struck by an outburst",
    {"blood": BLOOD, "psyche": PSYCHE},
    gives="blood psyche clue",
    odds_of="blood",
    policy="The patient chooses the Blood roll.",
)
def outburst(blood: int, psyche: int) -> Play:
    """The patient at whom an outburst is aimed chooses between a Blood roll and a Psyche roll."""
    if (yield Choice("A Blood roll, or a Psyche roll?", ("blood", "psyche"))) == "blood":
        _, blood, clue, working = yield from roll(blood, "Blood", "red", "white", "for Blood")
    else:
        _, psyche, clue, working = yield from roll(psyche, "Psyche", "white", "red", "for Psyche")
    return aftermath(blood, psyche, clue, working)


@GAME.check(
    "Caught in an eruption", {"blood": BLOOD, "psyche": PSYCHE}, gives="blood psyche clue", odds_of=("blood", "psyche")
)
def eruption(blood: int, psyche: int) -> Play:
    """When a volcano erupts, every patient makes a Psyche roll and then a Blood roll."""
    _, psyche, first_clue, first = yield from roll(psyche, "Psyche", "white", "red", "for Psyche")
    _, blood, second_clue, second = yield from roll(blood, "Blood", "red", "white", "for Blood")
    return aftermath(blood, psyche, first_clue or second_clue, first + second)
