"""Elfworld. Throw d10 and add up the highest, as many as you have Life and Skill dice. Each kept 10 adds another die.

In a contest a 10 may instead be spent to cancel the opponent's best die.
"""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from station.games import (
    Change,
    Choice,
    Counter,
    Die,
    Flag,
    Game,
    Number,
    Outcome,
    Play,
    Pool,
    Steps,
    chances,
    higher,
    in_turn,
    throw,
    values,
    words,
)

GAME = Game(
    "elfworld",
    "Elfworld",
    "an author whom the text does not name",
    "Elves spend their own Life, and borrow Hosts' bodies. The highest d10 are added up, and a 10 explodes.",
    rulings=(
        "Life dice and Skill dice are kept; Trait and advantage dice are unkept.",
        "In a contest both sides choose from their 10s as thrown, before any is cancelled.",
        "A Large Host's 1d5 is a d10, halved and rounded up. It is thrown last, and does not explode.",
        "An elf begins with 100 Life, until another number is given.",
    ),
    counters={"life": Counter("Life", start=100)},
    labels={"life": "Life left", "life_spent": "Life spent", "trait_points": "Trait points"},
)

TARGETS = {"Easy": 5, "Routine": 10, "Standard": 15, "Hard": 20, "Very Hard": 25, "Difficult": 30}


def highest(thrown: Sequence[Die], keep: int) -> list[Die]:
    return sorted(thrown, key=lambda die: -die.value)[:keep]


def tens_in(dice: Sequence[Die]) -> list[Die]:
    return [die for die in dice if die.value == 10]


def explode(kept: list[Die], side: str = "a") -> Steps[list[Die]]:
    """The kept dice, and every die that their 10s add."""
    counted, latest = list(kept), kept
    while tens := tens_in(latest):
        latest = yield throw(len(tens), "d10", side, "for the 10s", again=tens)
        counted += latest
    return counted


def explain(kept: list[Die], counted: list[Die]) -> str:
    extra = f", and the 10s add {words.faces(counted[len(kept) :])}" if len(counted) > len(kept) else ""
    return f"Kept {words.faces(kept)}{extra}: {sum(values(counted))}"


def kept_chances(keep: int, unkept: int) -> dict[int, tuple[Fraction, chances.Chances]]:
    """By the number of 10s kept: how likely it is, and the total but for any further 10s that they set off."""
    marked_ten = 10 * keep + 1  # more than the other dice can add up to, so that one sum carries both facts
    die = chances.die("d10").map({10: max(marked_ten, 10)})
    sums = chances.fractions(die.pool(keep + unkept).highest(keep).sum()) if keep else {0: Fraction(1)}
    by_tens: dict[int, dict[int, Fraction]] = defaultdict(dict)
    for marked, chance in sums.items():
        by_tens[marked // marked_ten][marked % marked_ten] = chance
    last_die = chances.weighted(dict.fromkeys(range(1, 10), 1))
    return {
        tens: (sum(rest.values(), Fraction(0)), chances.weighted(rest) + 10 * tens + tens @ last_die)
        for tens, rest in by_tens.items()
    }


@GAME.check(
    "Action",
    {
        "target": Number("Target Number", presets=TARGETS),
        "life": Pool("Life spent", default=0),
        "skill": Pool("Skill dice", default=0),
        "unkept": Pool("Unkept dice (Trait and advantages)", default=0),
        "large": Flag("Damage dealt by a Large Host (+1d5)"),
    },
    gives="total success life_spent",
    odds_of="success",
)
def action(target: int, life: int, skill: int, unkept: int, large: bool) -> Play:
    """Throw Life, Skill and unkept dice together, and meet the Target Number."""
    kept = highest((yield throw(life + skill + unkept, "d10")), life + skill)
    counted = yield from explode(kept)
    total, working = sum(values(counted)), [explain(kept, counted)]
    if large:
        (die,) = yield throw(1, "d10", purpose="for the Large Host's 1d5")
        total, counted = total + d5(die.value), [*counted, die]
        working.append(f"The Large Host adds {d5(die.value)}, for a {die.value} on the d10")
    return Outcome(
        {"total": total, "success": total >= target, "life_spent": life},
        f"{words.verdict(total >= target)}: {total} against {target}",
        [*working, *([f"{life} Life spent"] if life else [])],
        counted,
        changes=[Change("life", -life)] if life else (),
    )


def d5(face: int) -> int:
    return (face + 1) // 2


@action.odds
def _action_odds(target: int, life: int, skill: int, unkept: int, large: bool) -> chances.Chances:
    success, extra = Fraction(0), chances.die("d10").map(d5) if large else 0
    for tens, (chance, total) in kept_chances(life + skill, unkept).items():
        further = chances.extra_throws(tens, 10, cap=target // 10 + 1)
        success += chance * (total + 10 * further + extra).probability(">=", target)
    return {True: success, False: 1 - success}


def tens_to_spend(kept: list[Die], side: str) -> Steps[int]:
    tens = len(tens_in(kept))
    if not tens:
        return 0
    question = f"How many 10s does side {side.upper()} spend to cancel dice, instead of exploding them?"
    spent: int = yield Choice(question, tuple(range(tens + 1)), side, {0: "None: explode them"})
    return spent


@GAME.check(
    "Contest",
    {
        "keep": Pool("Kept dice (Life and Skill)"),
        "against_keep": Pool("Opponent's kept dice"),
        "unkept": Pool("Unkept dice", default=0),
        "against_unkept": Pool("Opponent's unkept dice", default=0),
        "life": Pool("Life spent, among the kept dice", default=0),
        "against_life": Pool("Life spent by the opponent", default=0),
    },
    gives="total_a total_b winner",
    odds_of="winner",
    policy="Both sides let every 10 explode, and cancel nothing.",
)
def contest(keep: int, against_keep: int, unkept: int, against_unkept: int, life: int, against_life: int) -> Play:
    """The higher total wins. A kept 10 may leave its owner's total to cancel the opponent's highest remaining die."""
    thrown_a, thrown_b = yield from in_turn(throw(keep + unkept, "d10"), throw(against_keep + against_unkept, "d10"))
    kept = {"a": highest(thrown_a, keep), "b": highest(thrown_b, against_keep)}
    spent = {"a": (yield from tens_to_spend(kept["a"], "a")), "b": (yield from tens_to_spend(kept["b"], "b"))}
    working, counted, totals = [], [], []
    for side, opponent in ("ab", "ba"):
        if spent[side]:
            cancelled = kept[opponent][spent[opponent] :][: spent[side]]
            spending = f"spends {words.amount(spent[side], '10')} to cancel {words.faces(cancelled)}"
            working.append(f"Side {side.upper()} {spending}")
    for side in "ab":
        # Highest first, so the spent 10s go from the front, and the cancelled dice right after them.
        surviving = kept[side][spent["a"] + spent["b"] :]
        scoring = yield from explode(surviving, side)
        working.append(words.by_side(side, explain(surviving, scoring)))
        counted += scoring
        totals.append(sum(values(scoring)))
    winner = higher(*totals)
    return Outcome(
        {"total_a": totals[0], "total_b": totals[1], "winner": winner},
        words.victory(winner, *totals),
        working,
        counted,
        changes=[Change("life", -cost, side) for side, cost in (("a", life), ("b", against_life)) if cost],
    )


@contest.odds
def _contest_odds(keep: int, against_keep: int, unkept: int, against_unkept: int, **_: int) -> chances.Chances:
    winners: dict[str | None, Fraction] = defaultdict(Fraction)
    side_b = kept_chances(against_keep, against_unkept)
    for tens_a, (chance_a, total_a) in kept_chances(keep, unkept).items():
        for tens_b, (chance_b, total_b) in side_b.items():
            lead = total_a - total_b
            further = chances.lead_in_extra_throws(tens_a, tens_b, 10, cap=abs(lead).max_outcome() // 10 + 1)
            for winner, chance in chances.winner(lead, -10 * further).items():
                winners[winner] += chance_a * chance_b * chance
    return winners


@GAME.check("New Host", gives="trait_points", odds_of="trait_points")
def host() -> Play:
    """A d10 + 4 points to share among a Host's Traits."""
    (die,) = yield throw(1, "d10")
    return Outcome({"trait_points": die.value + 4}, f"{die.value + 4} Trait points", [words.added([die.value, 4])])


@GAME.check("Spy", {"questions": Number("Questions asked")}, gives="captured", odds_of="captured")
def spy(questions: int) -> Play:
    """A spy is captured on a d10 at or under the number of questions asked."""
    (die,) = yield throw(1, "d10")
    captured = die.value <= questions
    line = f"{die.value} is {'within' if captured else 'above'} the {questions} asked"
    return Outcome({"captured": captured}, "The spy is captured" if captured else "The spy gets away", [line])


@GAME.check("Without a Host", {"life": Number("Life", carried=True)}, gives="life", odds_of="life")
def hostless(life: int) -> Play:
    """Each round outside a Host costs a d10 of Life."""
    (die,) = yield throw(1, "d10")
    left = max(life - die.value, 0)
    return Outcome({"life": left}, f"{left or 'No'} Life left", [f"{life} Life, less {die.value}"])
