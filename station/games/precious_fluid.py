"""Precious Fluid. Each side rolls painted spheres into a bowl, and the colours where they touch decide.

Red (Focus) beats neutral (Force), black (Finesse) beats red, and neutral beats black. A sphere that wins any of its
contacts is one success for its owner.
"""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from itertools import combinations

from station.games import (
    PAINTS,
    Bowl,
    Choice,
    Dice,
    Factor,
    Game,
    Modifier,
    Number,
    Outcome,
    Play,
    RuleError,
    Shares,
    Spheres,
    Throw,
    chances,
    higher,
    percentile,
    words,
)

GAME = Game(
    "precious-fluid",
    "Precious Fluid",
    "Walt Freitag",
    "Human Hunters in a world of vampires. Painted spheres are rolled into a bowl, and their points of contact decide.",
    rulings=(
        "In the book's example, sphere B's winning contact is with C, not A.",
        "If one side has no spheres, the other wins with no roll and no successes; none against none is a tie.",
    ),
    labels={"offends": "An Offense", "roll": "Percentile roll"},
)

BEATS = {"red": "neutral", "black": "red", "neutral": "black"}
SPHERES_EACH = 4
FIRST_CHECK_AT = 6


def winning_spheres(bowl: Spheres) -> dict[int, str]:
    """Each sphere that is a success, with the first contact that it won."""
    won: dict[int, str] = {}
    for a, b, a_colour, b_colour in bowl.contacts:
        for sphere, mine, theirs in ((a, a_colour, b_colour), (b, b_colour, a_colour)):
            if BEATS[mine] == theirs:
                won.setdefault(sphere, f"{mine} beats {theirs}")
    return won


@GAME.check(
    "Conflict",
    {"skill": Number("Skill", 0, SPHERES_EACH), "against": Number("Opposing skill or difficulty", 0, SPHERES_EACH)},
    gives="successes_a successes_b winner raises_a raises_b",
    odds_of="winner",
    policy="Nobody raises. The spheres settle into the tightest flat cluster, in any order, and show each colour at a "
    "contact as often as its share of their paint (a third each, unless they were taught).",
)
def conflict(skill: int, against: int) -> Play:
    """The side with more winning spheres wins. On a tie, either may raise the stakes and roll in one more sphere."""
    raises, successes = {"a": 0, "b": 0}, {"a": 0, "b": 0}
    spheres = {"a": skill, "b": against}
    winner = higher(skill, against)
    working = [] if skill and against else ["A side with no skill rolls nothing"]
    raised: list[str] = []
    while skill and against:
        bowl = yield Bowl(spheres["a"], spheres["b"], tuple(raised))
        won = winning_spheres(bowl)
        for side in "ab":
            wins = [how for sphere, how in won.items() if bowl.owners[sphere] == side]
            successes[side] = len(wins)
            working.append(words.by_side(side, words.successes(len(wins)) + f" ({'; '.join(wins)})" * bool(wins)))
        if winner := higher(successes["a"], successes["b"]):
            break
        raised = []
        for side in "ab":
            if spheres[side] < SPHERES_EACH and (yield raise_or_pass(side, successes[side])) == "raise":
                raised.append(side)
                spheres[side] += 1
                raises[side] += 1
                working.append(f"Side {side.upper()} raises the stakes")
        if not raised:
            working.append("Nobody raises, so the tie stands")
            break
    return Outcome(
        {
            "successes_a": successes["a"],
            "successes_b": successes["b"],
            "winner": winner,
            "raises_a": raises["a"],
            "raises_b": raises["b"],
        },
        words.victory(winner, *successes.values()) if skill and against else f"{words.victory(winner)}, with no roll",
        working,
    )


def raise_or_pass(side: str, successes: int | None = None) -> Choice:
    tie = "A tie" if successes is None else words.victory(None, successes, successes)
    question = f"{tie}. Does side {side.upper()} raise the stakes and roll in one more sphere?"
    return Choice(question, ("raise", "pass"), side, {"raise": "Raise the stakes", "pass": "Pass"})


# The tightest flat cluster of n equal spheres is the first n of: a centre, its ring of six, one more outside.
CLUSTER_CONTACTS = (
    *((0, ring) for ring in range(1, 7)),
    *((ring, ring + 1) for ring in range(1, 6)),
    (1, 6),
    (1, 7),
    (2, 7),
)


@conflict.odds
def _conflict_odds(skill: int, against: int, shares: Shares | None = None) -> chances.Chances:
    if not skill or not against:
        return {higher(skill, against): 1}
    paint = {side: _paint((shares or {}).get(side)) for side in "ab"}
    duels = {(one, other): chances.weighted(_duel(paint[one], paint[other])) for one in "ab" for other in "ab"}
    spheres = skill + against
    winners: dict[str | None, Fraction] = defaultdict(Fraction)
    for places_of_a in combinations(range(spheres), skill):
        owners = ["a" if place in places_of_a else "b" for place in range(spheres)]
        weights = {0: 1}  # by the set of spheres, as bits, that have won a contact so far
        for one, other in (contact for contact in CLUSTER_CONTACTS if contact[1] < spheres):
            duel = duels[owners[one], owners[other]]
            after: dict[int, int] = defaultdict(int)
            for result, weight in duel.items():
                bit = {1: 1 << one, 0: 0, -1: 1 << other}[result]
                for won, so_far in weights.items():
                    after[won | bit] += so_far * weight
            weights = after
        of_a = sum(1 << place for place in places_of_a)
        by_winner: dict[str | None, int] = defaultdict(int)
        for won, weight in weights.items():
            by_winner[higher((won & of_a).bit_count(), (won & ~of_a).bit_count())] += weight
        for winner, chance in chances.fractions(by_winner).items():
            winners[winner] += chance
    return winners


def _paint(shares: Mapping[str, float] | None) -> chances.Chances:
    parts = {colour: shares.get(colour, 0) for colour in PAINTS} if shares else dict.fromkeys(PAINTS, 1.0)
    if not all(isinstance(part, int | float) and 0 <= part <= 100 for part in parts.values()) or not any(
        parts.values()
    ):
        raise RuleError("a side's shares are three numbers from 0 to 100, for red, black and neutral, not all 0")
    whole = sum(parts.values())
    return chances.weighted({colour: round(3000 * part / whole) for colour, part in parts.items()}).simplify()


def _duel(mine: chances.Chances, theirs: chances.Chances) -> dict[int, Fraction]:
    return chances.combined(lambda one, other: (BEATS[one] == other) - (BEATS[other] == one), mine, theirs)


def _graded(label: str, points: range) -> list[Factor]:
    return [Factor(f"{label}: {abs(amount)}", amount, label) for amount in points]


TEMPTATIONS = (
    Factor("The only vampire there, with a human", 3, "Company"),
    *(Factor(f"Only accomplices are there: {count}", count, "Company") for count in range(1, 6)),
    *(Factor(f"Other vampires are watching: {count}", -count, "Company") for count in range(1, 6)),
    *_graded("Earlier Offenses", range(1, 6)),
    Factor("A local Offense is unpunished after a day", 1, "Unpunished Offense"),
    Factor("A local Offense is unpunished after three days", 2, "Unpunished Offense"),
    Factor("A local Offense is unpunished after a week", 3, "Unpunished Offense"),
    *_graded("Taunted or dared", range(1, 4)),
    Factor("Fresh human blood in sight or smell", 2),
    *_graded("Times Fed on this human", range(1, 6)),
    Factor("Humans are bidding Songs for it", 2),
    Factor("Asked something beneath its status", 1),
    Factor("Offered Songs for the impossible", 1),
    Factor("Just won a fight", 1),
    Factor("Fed lately", -1, "Feeding"),
    Factor("Never Fed", -1, "Feeding"),
    *(Factor(f"Fond of this human: {degree}", -degree, "Feeling") for degree in range(1, 4)),
    *(Factor(f"Hates this human: {degree}", degree, "Feeling") for degree in range(1, 4)),
    *(Factor(f"Self-Control {stat:+}", stat, "Self-Control") for stat in (-2, -1, 1, 2)),
)


@GAME.check(
    "Self-Control",
    {"temptation": Modifier("Temptation", checklist=TEMPTATIONS)},
    gives="roll offends",
    odds_of="offends",
)
def self_control(temptation: int) -> Play:
    """At a temptation of 6 or more, a vampire Offends on a percentile roll at or under the temptation less 5."""
    if temptation < FIRST_CHECK_AT:
        working = [f"Temptation {temptation} is under {FIRST_CHECK_AT}: no check"]
        return Outcome({"roll": None, "offends": False}, "The vampire is not tempted", working)
    shows = {die.kind: die.value for die in (yield Throw((Dice(1, "d%"), Dice(1, "d10"))))}
    roll, limit = percentile(shows["d%"], shows["d10"]), temptation - 5
    offends = roll <= limit
    return Outcome(
        {"roll": roll, "offends": offends},
        f"{roll}: the vampire {'Offends' if offends else 'holds back'}",
        [
            f"{shows['d%']:02} and {shows['d10'] % 10} make {roll}",
            f"Temptation {temptation} less 5 Offends on {limit} or under",
        ],
    )
