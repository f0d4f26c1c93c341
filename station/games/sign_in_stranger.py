"""Sign in Stranger. Any 1 on a pool of d6 does a task; one d6 at or under Song keeps you calm among the aliens."""

from fractions import Fraction
from typing import NamedTuple

from station.games import Counter, Die, Flag, Game, Number, Outcome, Play, Pool, Steps, chances, throw, words

GAME = Game(
    "sign-in-stranger",
    "Sign in Stranger",
    "Emily Care",
    "Settlers learn to live on an alien world. Any 1 does a task, and Song says how well they bear the aliens.",
    rulings=(
        "After a failed Insight roll, the number of 1s replaces the dice carried; it is not added to them.",
        "Insight stops at 6, the last point on the sheet.",
        "Song and Insight are one score, so a player's Insight counter is their Song.",
    ),
    counters={"carried": Counter("Insight dice", start=0)},
    labels={"carried": "Dice carried to the next try", "state": "State of mind"},
)

TOP_SONG = 6
SONG = Number("Song", 0, TOP_SONG, counter="insight")
TASK = {"skill": Pool("Skill", default=0), "bonus": Flag("The Overseer's bonus die")}
STATES = {"calm": "Calm", "shaken": "Shaken: no skills", "panic": "Panic"}


class Step(NamedTuple):
    passed: bool
    line: str
    counted: list[Die]


def attempt(dice: int) -> Steps[Step]:
    thrown = yield throw(dice, purpose="for the task")
    ones = [die for die in thrown if die.value == 1]
    return Step(bool(ones), f"Task: {'a' if ones else 'no'} 1 among {words.faces(thrown)}", ones)


def under_song(song: int, roll: str) -> Steps[Step]:
    (die,) = yield throw(1, purpose=f"for the {roll} roll")
    passed = die.value <= song
    return Step(passed, f"{roll} roll: {die.value} is {'within' if passed else 'above'} Song {song}", [die])


def sniff(song: int) -> Steps[tuple[str, Step]]:
    if song == 0:
        return "panic", Step(False, "With no Song, panic needs no roll", [])
    step = yield from under_song(song, "Smell")
    return "calm" if step.passed else "shaken", step


def chance_of_a_one(dice: int) -> Fraction:
    chance: Fraction = chances.hits(dice, (1,)).probability(">", 0)
    return chance


@GAME.check("Task", TASK, gives="success", odds_of="success")
def task(skill: int, bonus: bool) -> Play:
    """One die, plus the skill and any bonus die. Any 1 succeeds."""
    step = yield from attempt(1 + skill + bonus)
    return Outcome({"success": step.passed}, words.verdict(step.passed), [step.line], step.counted)


@task.odds
def _task_odds(skill: int, bonus: bool) -> chances.Chances:
    return chances.hits(1 + skill + bonus, (1,)) > 0


@GAME.check("Smell roll", {"song": SONG}, gives="state", odds_of="state")
def smell(song: int) -> Play:
    """Meeting something alien: calm at or under Song, shaken above it, and panic with no Song at all."""
    state, step = yield from sniff(song)
    return Outcome({"state": state}, STATES[state], [step.line])


@GAME.check("Interpretive roll", {"song": SONG}, gives="solved", odds_of="solved")
def interpret(song: int) -> Play:
    """One die at or under Song solves an Alien World Element."""
    step = yield from under_song(song, "Interpretive")
    return Outcome({"solved": step.passed}, "Solved" if step.passed else "That explanation is wrong", [step.line])


@GAME.check("Encounter", {"song": SONG, **TASK}, gives="state success solved", odds_of=("success", "solved", "state"))
def encounter(song: int, skill: int, bonus: bool) -> Play:
    """Smell; then the task, without the skill if shaken; then, if calm and successful, interpret."""
    state, step = yield from sniff(song)
    steps = [step]
    success = solved = False
    if state != "panic":
        steps.append((yield from attempt(1 + (skill if state == "calm" else 0) + bonus)))
        success = steps[-1].passed
    if state == "calm" and success:
        steps.append((yield from under_song(song, "Interpretive")))
        solved = steps[-1].passed
    ending = "the task is done and the element solved" if solved else f"the task {'is done' if success else 'fails'}"
    return Outcome(
        {"state": state, "success": success, "solved": solved},
        "Panic: no task is tried" if state == "panic" else f"{state.capitalize()}: {ending}",
        [step.line for step in steps],
        [die for step in steps for die in step.counted],
    )


@encounter.odds
def _encounter_odds(song: int, skill: int, bonus: bool) -> chances.Chances:
    if song == 0:
        return {(False, False, "panic"): 1}
    within, skilled, unskilled = Fraction(song, 6), chance_of_a_one(1 + skill + bonus), chance_of_a_one(1 + bonus)
    return {
        (True, True, "calm"): within * skilled * within,
        (True, False, "calm"): within * skilled * (1 - within),
        (False, False, "calm"): within * (1 - skilled),
        (True, False, "shaken"): (1 - within) * unskilled,
        (False, False, "shaken"): (1 - within) * (1 - unskilled),
    }


@GAME.check(
    "Insight",
    {
        "insight": Number("Insight", 0, TOP_SONG, carried=True),
        "traits": Pool("Personality Traits in the memory"),
        "carried": Pool("Dice carried from the last try", default=0, carried=True),
    },
    gives="success insight carried",
    odds_of="success",
)
def insight(insight: int, traits: int, carried: int) -> Play:
    """As many 1s as the Insight raise it by one. Too few are carried, as extra dice, to the next try."""
    ones = [die for die in (yield throw(traits + carried)) if die.value == 1]
    success = len(ones) >= insight
    after = min(insight + success, TOP_SONG)
    return Outcome(
        {"success": success, "insight": after, "carried": 0 if success else len(ones)},
        f"Insight is now {after}" if success else f"No new Insight: {words.dice(len(ones))} carried",
        [f"{words.sentence(words.amount(len(ones), '1'))} thrown, {insight} needed"],
        ones,
    )


@insight.odds
def _insight_odds(insight: int, traits: int, carried: int) -> chances.Chances:
    return chances.hits(traits + carried, (1,)) >= insight
