"""Vesuvius! Dice only set the starting Ranks. The higher Level wins, then the higher Rank, and Ranks move on."""

from collections.abc import Callable
from typing import Any

from station.games import (
    Dice,
    Game,
    ListOf,
    Number,
    OneOf,
    Outcome,
    Play,
    Pool,
    Record,
    RuleError,
    Text,
    Throw,
    chances,
    shown,
    values,
    words,
)

GAME = Game(
    "vesuvius",
    "Vesuvius!",
    'Tom ("bluegargantua")',
    "The last days of Pompeii. Contests compare Levels and Ranks with no dice, and rivals then trade their Ranks.",
    rulings=(
        "The book's Purple Level is `white`.",
        "In the book's race, the tie is between Bob and NPC3, and Cindy runs at blue 5 against blue 2.",
    ),
)

LEVELS = ("black", "blue", "green", "red", "white")
SKILL = {"level": OneOf("Level", LEVELS), "rank": Number("Rank")}
ENTRANT = {
    "name": Text("Name"),
    **SKILL,
    "capacity_level": OneOf("Capacity Level", LEVELS),
    "capacity_rank": Number("Capacity Rank"),
}
Entrant = dict[str, Any]


@GAME.check(
    "Starting Ranks",
    {"dice": Pool("Skills and Capacities")},
    gives="ranks",
    odds_of="ranks",
    policy="For each one Rank.",
)
def ranks(dice: int) -> Play:
    """One d10 for each skill or Capacity, in the order listed."""
    thrown = yield Throw((Dice(dice, "d10"),), ordered=dice > 1)
    summary = f"Ranks {words.faces(thrown)}" if thrown else "No Ranks"
    return Outcome({"ranks": values(thrown)}, summary, ["Each d10 is one Rank, and a 0 is 10"])


@ranks.odds
def _ranks_odds(dice: int) -> chances.Chances:
    return chances.die("d10")


def standing(entrant: Entrant) -> tuple[int, int, int, int]:
    level, capacity_level = LEVELS.index(entrant["level"]), LEVELS.index(entrant["capacity_level"])
    return level, entrant["rank"], capacity_level, entrant["capacity_rank"]


def passed_on(entrants: list[Entrant], rank: str, circle: Callable[[Entrant], object]) -> dict[str, int]:
    """Within each circle, everyone's `rank` goes to the next in seating order, and the last one's to the first."""
    circles: dict[object, list[Entrant]] = {}
    for entrant in entrants:
        circles.setdefault(circle(entrant), []).append(entrant)
    received = {e["name"]: seated[at - 1][rank] for seated in circles.values() for at, e in enumerate(seated)}
    return {entrant["name"]: received[entrant["name"]] for entrant in entrants}


@GAME.check(
    "Contest",
    {"entrants": ListOf("Entrants, in seating order", Record("Entrant", ENTRANT), fewest=1)},
    gives="places ranks capacity_ranks",
)
def contest(entrants: list[Entrant]) -> Outcome:
    """Place by Level, Rank, Capacity Level and Capacity Rank. Entrants of one Level then pass their Ranks along."""
    standings: dict[str, tuple[int, ...]] = {}
    for entrant in entrants:
        if entrant["name"] in standings:
            raise RuleError(f"two entrants are named {shown(entrant['name'])}; give each a name of its own")
        standings[entrant["name"]] = standing(entrant)
    best_first = sorted(standings.values(), reverse=True)
    places = {name: 1 + best_first.index(own) for name, own in standings.items()}
    new_ranks = passed_on(entrants, "rank", lambda entrant: entrant["level"])
    capacity_ranks = passed_on(entrants, "capacity_rank", lambda entrant: standings[entrant["name"]][:3])
    first = [name for name, place in places.items() if place == 1]
    return Outcome(
        {"places": places, "ranks": new_ranks, "capacity_ranks": capacity_ranks},
        f"{words.listed(first)} {'wins' if len(first) == 1 else 'share first place'}",
        [
            f"{places[e['name']]}. {e['name']}, {e['level']} {e['rank']}; now Rank {new_ranks[e['name']]}, "
            f"Capacity Rank {capacity_ranks[e['name']]}"
            for e in sorted(entrants, key=lambda entrant: places[entrant["name"]])
        ],
    )


@GAME.check("Teamwork", {"members": ListOf("Members", Record("Member", SKILL), fewest=1)}, gives="level rank")
def team(members: list[Entrant]) -> Outcome:
    """The best leads. A lower helper adds 1 Rank; an equal one adds 5, or if first and below red, a Level."""
    leader, *helpers = sorted(members, key=lambda m: (LEVELS.index(m["level"]), m["rank"]), reverse=True)
    level, rank = LEVELS.index(leader["level"]), leader["rank"]
    equals = sum(helper["level"] == leader["level"] for helper in helpers)
    lower = len(helpers) - equals
    working = [f"The leader is {leader['level']} {rank}"]
    if equals and level < LEVELS.index("red"):
        level, equals = level + 1, equals - 1
        working.append("The first equal helper adds a Level")
    if equals:
        working.append(f"+{5 * equals} Rank for {words.amount(equals, 'equal helper')}")
    if lower:
        working.append(f"+{lower} Rank for {words.amount(lower, 'lower helper')}")
    rank += 5 * equals + lower
    return Outcome({"level": LEVELS[level], "rank": rank}, f"The team is {LEVELS[level]} {rank}", working)
