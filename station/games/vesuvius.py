"""Vesuvius! Dice only set the starting Ranks. The higher Level wins, then the higher Rank, and Ranks move on."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from station.games import (
    Change,
    Dice,
    Game,
    ListOf,
    Number,
    Offer,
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
    labels={"ranks": "Ranks", "capacity_ranks": "Capacity Ranks"},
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

_SKILL = rf"({'|'.join(LEVELS)})[\s-]*([0-9]{{1,3}})"
_TYPED_ENTRANT = re.compile(
    rf"([^()]{{1,100}}?) ?(?:\(([^()]{{1,40}})\))? {_SKILL}(?: ?/ ?{_SKILL})?", re.IGNORECASE | re.ASCII
)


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
    outcome = placed(entrants)
    again = Offer("Again, with the new Ranks", "contest", {"entrants": moved_on(entrants, outcome)})
    return replace(outcome, offers=[again])


def placed(entrants: list[Entrant]) -> Outcome:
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
            f"{places[e['name']]}. {e['name']}, {e['level']} {e['rank']}; now Rank {new_ranks[e['name']]}"
            + f", Capacity Rank {capacity_ranks[e['name']]}" * e.get("has_capacity", True)
            for e in sorted(entrants, key=lambda entrant: places[entrant["name"]])
        ],
        changes=[
            Change(counter, to=after[e["name"]], player=e["name"])
            for e in entrants
            for counter, after in ((e.get("skill") or "Rank", new_ranks), ("Capacity Rank", capacity_ranks))
            if after is new_ranks or after[e["name"]] != e["capacity_rank"]
        ],
    )


def moved_on(entrants: list[Entrant], outcome: Outcome) -> list[Entrant]:
    after, capacities = outcome.values["ranks"], outcome.values["capacity_ranks"]
    return [e | {"rank": after[e["name"]], "capacity_rank": capacities[e["name"]]} for e in entrants]


def read_entrant(text: str) -> Entrant:
    found = _TYPED_ENTRANT.fullmatch(" ".join(text.split()))
    if not found:
        raise RuleError(f"{shown(text.strip())} is not an entrant; give a name, a Level and a Rank, as in Bob green 8")
    name, skill, level, rank, capacity_level, capacity_rank = found.groups()
    return {
        "name": name,
        "skill": skill and skill.strip(),
        "level": level.casefold(),
        "rank": int(rank),
        "has_capacity": capacity_level is not None,
        "capacity_level": (capacity_level or LEVELS[0]).casefold(),
        "capacity_rank": int(capacity_rank or 0),
    }


def write_entrant(entrant: Entrant) -> str:
    skill = f" ({entrant['skill']})" if entrant["skill"] else ""
    capacity = f" / {entrant['capacity_level']} {entrant['capacity_rank']}" if entrant["has_capacity"] else ""
    return f"{entrant['name']}{skill} {entrant['level']} {entrant['rank']}{capacity}"


@GAME.check(
    "Contest, typed in one line",
    {
        "entrants": Text(
            "Entrants, in seating order",
            2000,
            ("Bob (Sailor) green 8, The sea green 5", "Bob green 8 / green 3, Gaius green 8 / red 2, Cindy blue 5"),
        )
    },
    gives="places ranks",
)
def race(entrants: str) -> Outcome:
    """Give each entrant's name, Level and Rank, with commas between entrants. A skill in brackets names the counter
    that keeps a player's new Rank. Only those who tie need a Capacity, after a slash.
    """
    field = [read_entrant(text) for text in re.split("[,;\n]", entrants) if text.strip()] or [read_entrant(entrants)]
    for entrant in field:
        tied = [other["name"] for other in field if standing(other)[:2] == standing(entrant)[:2]]
        if len(set(tied)) > 1 and not entrant["has_capacity"]:
            raise RuleError(
                f"{shown(entrant['name'])} is tied, so add a Capacity after the Rank, as in green 8 / red 2"
            )
    outcome = placed(field)
    again = {"entrants": ", ".join(map(write_entrant, moved_on(field, outcome)))}
    values = {key: outcome.values[key] for key in ("places", "ranks")}
    return replace(outcome, values=values, offers=[Offer("Again, with the new Ranks", "race", again)])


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
