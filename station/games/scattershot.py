"""Scattershot. The rating less 2d10 is the MIb: how much you made it by, or missed it by. Experience dice move it."""

from collections.abc import Sequence
from dataclasses import replace

from station.games import (
    Change,
    Counter,
    Die,
    Game,
    Modifier,
    Number,
    Offer,
    OneOf,
    Outcome,
    Play,
    Pool,
    chances,
    in_turn,
    throw,
    values,
    words,
)

GAME = Game(
    "scattershot",
    "Scattershot",
    "Fang Langford",
    "A game for any genre. The rating less 2d10 is the MIb, and the epic threshold marks the great results.",
    rulings=("The UE chart is missing from the text, so no check depends on it.",),
    counters={
        "mib": Counter("MIb of the last result", low=-1000, shared=True, listed=False),
        "epic_threshold": Counter("Epic threshold", start=5, shared=True, listed=False),
        "experience_dice": Counter("Experience dice"),
    },
    labels={"mib": "MIb", "complications_to_succeed": "Complications that would buy success"},
)

RATING = Number("Rating")
MODIFIER = Modifier("Modifier", default=0)
LAST_MIB = Modifier("MIb of the last result", default=0, carried=True)
THRESHOLD = Number("Epic threshold (15 less the milieu's Rank)", default=5, carried=True)
RESULTS = {"telling-blow": "A telling blow", "success": "Success", "failure": "Failure", "catastrophe": "A catastrophe"}


def result_of(mib: int, epic_threshold: int) -> str:
    if mib >= 0:
        return "telling-blow" if mib >= epic_threshold else "success"
    return "catastrophe" if mib <= -epic_threshold else "failure"


def mib_of(thrown: Sequence[Die], rating: int, modifier: int) -> tuple[int, str]:
    mib = rating + modifier - sum(values(thrown))
    modified = f" {'+' if modifier > 0 else '-'} {abs(modifier)}" if modifier else ""
    return mib, f"Rating {rating}{modified} - ({thrown[0].value} + {thrown[1].value}) = MIb {mib}"


def settled(mib: int, epic_threshold: int, working: list[str], **more: int | None) -> Outcome:
    result = result_of(mib, epic_threshold)
    so_far = {"mib": mib, "epic_threshold": epic_threshold}
    offers = [
        Offer("Add an experience die", "experience", so_far | {"dice": 1, "direction": "add"}, "anyone"),
        Offer("Subtract an experience die", "experience", so_far | {"dice": 1, "direction": "subtract"}, "anyone"),
    ]
    if -epic_threshold <= mib < 0:
        label = f"Buy success with {words.amount(-mib, 'complication')}"
        offers.append(Offer(label, "buy", so_far | {"complications": -mib}))
    elif mib > 0:
        offers.append(Offer("Spend a point on a benefit", "buy", so_far | {"benefits": 1}))
    return Outcome(
        {**more, "mib": mib, "result": result, "success": mib >= 0},
        f"{RESULTS[result]}: MIb {mib}",
        working,
        offers=offers,
    )


def result_chances(mib: chances.Chances, epic_threshold: int) -> chances.Chances:
    return chances.combined(lambda made_by: (made_by >= 0, result_of(made_by, epic_threshold)), mib)


@GAME.check(
    "Action",
    {"rating": RATING, "modifier": MODIFIER, "epic_threshold": THRESHOLD},
    gives="complications_to_succeed mib result success",
    odds_of=("success", "result"),
    carries=("mib",),
)
def action(rating: int, modifier: int, epic_threshold: int) -> Play:
    """A MIb of 0 or more succeeds. A miss within the epic threshold can be bought off, a complication a point."""
    mib, line = mib_of((yield throw(2, "d10")), rating, modifier)
    complications = -mib if -epic_threshold <= mib < 0 else None
    bought = (
        [f"{words.sentence(words.amount(complications, 'complication'))} would buy success"] if complications else []
    )
    return settled(mib, epic_threshold, [line, *bought], complications_to_succeed=complications)


@action.odds
def _action_odds(rating: int, modifier: int, epic_threshold: int) -> chances.Chances:
    return result_chances(rating + modifier - chances.total(2, "d10"), epic_threshold)


@GAME.check(
    "Contested action",
    {
        "rating": RATING,
        "against_rating": Number("Opponent's rating"),
        "modifier": MODIFIER,
        "against_modifier": Modifier("Opponent's modifier", default=0),
        "epic_threshold": THRESHOLD,
    },
    gives="mib_a mib_b mib result success",
    odds_of=("success", "result"),
    carries=("mib",),
)
def contest(rating: int, against_rating: int, modifier: int, against_modifier: int, epic_threshold: int) -> Play:
    """Both roll, and the opponent's MIb comes off the speaker's."""
    thrown_a, thrown_b = yield from in_turn(throw(2, "d10"), throw(2, "d10"))
    mib_a, line_a = mib_of(thrown_a, rating, modifier)
    mib_b, line_b = mib_of(thrown_b, against_rating, against_modifier)
    working = [words.by_side("a", line_a), words.by_side("b", line_b), f"{mib_a} less {mib_b} is {mib_a - mib_b}"]
    return settled(mib_a - mib_b, epic_threshold, working, mib_a=mib_a, mib_b=mib_b)


@contest.odds
def _contest_odds(
    rating: int, against_rating: int, modifier: int, against_modifier: int, epic_threshold: int
) -> chances.Chances:
    luck = chances.total(2, "d10") - chances.total(2, "d10")
    return result_chances(rating + modifier - against_rating - against_modifier + luck, epic_threshold)


@GAME.check(
    "Experience dice",
    {
        "mib": LAST_MIB,
        "dice": Pool("Experience dice", default=1),
        "direction": OneOf("Direction", ("add", "subtract"), default="add"),
        "epic_threshold": THRESHOLD,
    },
    gives="mib result success",
    odds_of=("success", "result"),
)
def experience(mib: int, dice: int, direction: str, epic_threshold: int) -> Play:
    """Add a sum of d6 to the last result, whoever rolled it, or take it off, any number of times."""
    change = [value if direction == "add" else -value for value in values((yield throw(dice)))]
    outcome = settled(mib + sum(change), epic_threshold, [f"MIb {words.added([mib, *change])}"])
    return replace(outcome, changes=[Change("experience_dice", -dice)])


@experience.odds
def _experience_odds(mib: int, dice: int, direction: str, epic_threshold: int) -> chances.Chances:
    return result_chances(mib + chances.total(dice) * (1 if direction == "add" else -1), epic_threshold)


@GAME.check(
    "Buy or spend MIb",
    {
        "mib": LAST_MIB,
        "complications": Number("Complications taken (+1 each)", default=0),
        "benefits": Number("Benefits taken (-1 each)", default=0),
        "epic_threshold": THRESHOLD,
    },
    gives="mib result success",
)
def buy(mib: int, complications: int, benefits: int, epic_threshold: int) -> Outcome:
    """Complications buy a miss up towards 0, as many as the epic threshold. Benefits spend a success down towards 0."""
    bought, spent = min(complications, max(-mib, 0), epic_threshold), min(benefits, max(mib, 0))
    working = [f"MIb {mib}, with {words.amount(bought, 'complication')} and {words.amount(spent, 'benefit')}"]
    if (bought, spent) != (complications, benefits):
        working.append("No more can be taken: the MIb stops at 0, and complications at the epic threshold")
    return settled(mib + bought - spent, epic_threshold, working)
