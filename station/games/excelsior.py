"""Excelsior! Throw white Action dice with coloured Mag dice, and look for matched sets.

A set's Style is its size, its Magnitude the Mag dice in it, and its Force its face plus its Magnitude. Spare sets can
be banked as Momentum for a later roll, merged into the best, or spent on more actions.
"""

from collections import Counter
from collections.abc import Sequence
from math import comb
from typing import NamedTuple

from station.games import (
    Choice,
    Dice,
    Die,
    Game,
    Number,
    Outcome,
    Play,
    Pool,
    Record,
    RuleError,
    Steps,
    Throw,
    chances,
    higher,
    in_turn,
    words,
)

GAME = Game(
    "excelsior",
    "Excelsior!",
    "bigsimon.com",
    "Superheroes. White Action dice and Mag dice of any other colour are thrown together, and matched sets count.",
    rulings=(
        "Sets rank by Style, then Force, Magnitude and face.",
        "The run example prints 3(1|3) for a roll with one Mag die; it is 1(1|3).",
        "One choice covers all the spare sets.",
        "Edge dice cannot be banked, so a banked set first loses up to that many of its Mag dice. If nothing is left "
        "of it, the Momentum pool stays as it was.",
    ),
)

Momentum = dict[str, int] | None
SPARE_SET_OPTIONS = {
    "ignore": "Ignore them",
    "bank": "Bank the best as Momentum",
    "merge": "Merge for Style (1 Edge)",
    "act": "Act again (1 Edge each)",
}


class Match(NamedTuple):
    """A set, or a run (Style 1, with its length for a face). The fields are in the order that ranks them."""

    style: int = 0
    force: int = 0
    magnitude: int = 0
    face: int = 0

    def __str__(self) -> str:
        return f"{self.magnitude}({self.style}|{self.face})"


def match(style: int, face: int, magnitude: int) -> Match:
    return Match(style, face + magnitude, magnitude, face)


def action_and_mag(dice: int, mag: int) -> Throw:
    groups = (Dice(dice, colour="white"), Dice(mag, colour="not white"))
    return Throw(tuple(group for group in groups if group.count) or groups[:1])


def matches(dice: Sequence[Die]) -> list[tuple[Match, list[Die]]]:
    """Every set, best first. Failing that, only the best run; failing that, nothing, with Style 0."""
    by_face: dict[int, list[Die]] = {}
    for die in dice:
        by_face.setdefault(die.value, []).append(die)
    sets = [(match(len(same), face, magnitude_of(same)), same) for face, same in by_face.items() if len(same) > 1]
    if sets:
        return sorted(sets, key=lambda found: found[0], reverse=True)
    best: tuple[Match, list[Die]] = (Match(), [])
    run: list[Die] = []
    for face in range(1, 7):
        run = run + by_face[face] if face in by_face else []
        if len(run) > 1 and (found := match(1, len(run), magnitude_of(run))) > best[0]:
            best = (found, run)
    return [best]


def magnitude_of(dice: Sequence[Die]) -> int:
    return sum(die.colour != "white" for die in dice)


def explain(best: Match, dice: list[Die]) -> str:
    if not dice:
        return "No set and no run"
    found = f"{words.number(best.style)} {best.face}s" if best.style > 1 else f"no set, but the run {words.faces(dice)}"
    mag = words.amount(best.magnitude, "Mag die", "Mag dice")
    return f"{words.sentence(found)}, with {mag}: Style {best.style}, Force {best.force}"


def draw_momentum(pool: Momentum, free: int) -> Steps[tuple[list[Die], Momentum]]:
    """The dice drawn, Mag dice first, and what is left of the pool."""
    if pool is None:
        return [], None
    question = f"Draw how many {pool['face']}s from the Momentum pool? Each beyond {free} costs 1 Edge."
    count = yield Choice(question, tuple(range(pool["count"] + 1)), labels={0: "None"})
    mag = min(count, pool["mag"])
    drawn = [Die(pool["face"], colour="not white" if at < mag else "white", answer=-1) for at in range(count)]
    left = {"face": pool["face"], "count": pool["count"] - count, "mag": pool["mag"] - mag}
    return drawn, left if left["count"] else None


def bank(spare: Match, pool: Momentum, edge: int) -> Momentum:
    edge_dice = min(edge, spare.magnitude)
    count, mag = spare.style - edge_dice, spare.magnitude - edge_dice
    if not count:
        return pool
    if pool and pool["face"] == spare.face:
        count, mag = count + pool["count"], mag + pool["mag"]
    return {"face": spare.face, "count": count, "mag": mag}


def best_chances(dice: int, mag: int) -> chances.Chances:
    """The best match's (style, force, magnitude). Colour has no say in how dice fall, so it is dealt out afterwards."""

    def step(state: tuple[int, tuple[int, ...]], face: int, count: int) -> tuple[int, tuple[int, ...]]:
        most, faces = state
        return state if count < most else (count, (*faces, face) if count == most else (face,))

    def best(style: int, faces: tuple[int, ...]) -> chances.Chances:
        if style > 1:
            return best_by_magnitude([(style, face, style) for face in faces], dice + mag, mag)
        runs = Counter(face - place for place, face in enumerate(faces)).values()
        return best_by_magnitude([(1, length, length) for length in runs if length > 1], dice + mag, mag)

    return chances.folded(step, (1, ()), lambda state: state, dice + mag).map(best, star=True)


def best_by_magnitude(rivals: list[tuple[int, int, int]], thrown: int, mag: int) -> chances.Chances:
    """The best of these (style, face, number of dice), when any `mag` of all the dice thrown are the Mag dice."""
    ways = Counter({(mag, Match()[:3]): 1})
    for style, face, size in rivals:
        dealt, ways = ways, Counter()
        for magnitude in range(min(size, mag) + 1):
            rival, choices = match(style, face, magnitude)[:3], comb(size, magnitude)
            for (left, best), count in dealt.items():
                if magnitude <= left:
                    ways[left - magnitude, max(best, rival)] += count * choices
        thrown -= size
    bests = Counter[tuple[int, ...]]()
    for (left, best), count in ways.items():
        bests[best] += count * comb(thrown, left)
    return chances.weighted(bests)


@GAME.check(
    "Action",
    {
        "dice": Pool("Action dice (white)"),
        "mag": Pool("Mag dice (any other colour)", default=0),
        "edge": Pool("Edge dice, thrown as Mag dice", default=0),
        "pool": Record(
            "Momentum pool",
            {"face": Number("Face", 1, 6), "count": Pool("Dice", 1), "mag": Pool("Mag dice among them", default=0)},
            default=None,
            carried=True,
        ),
    },
    gives="style force magnitude notation actions edge_cost pool",
    odds_of=("style", "force"),
    policy="Nothing is drawn from the Momentum pool, and spare sets are ignored.",
)
def action(dice: int, mag: int, edge: int, pool: Momentum) -> Play:
    """Throw, draw on any Momentum, take the best set, and decide what to do with the spare ones."""
    if pool and pool["mag"] > pool["count"]:
        raise RuleError(f"pool.mag must be a whole number from 0 to the pool's count, {pool['count']}")
    thrown = yield action_and_mag(dice, mag + edge)
    drawn, pool = yield from draw_momentum(pool, mag)
    (best, counted), *spares = matches([*thrown, *drawn])
    working = [f"Drew {words.faces(drawn)} from the Momentum pool"] if drawn else []
    working.append(explain(best, counted))
    edge_cost, actions = edge + max(len(drawn) - mag, 0), 1

    named = words.listed(f"{words.number(spare.style)} {spare.face}s" for spare, _ in spares)
    question = f"What about the spare sets ({named})?"
    use = (yield Choice(question, tuple(SPARE_SET_OPTIONS), labels=SPARE_SET_OPTIONS)) if spares else "ignore"
    if use == "bank":
        pool = bank(spares[0][0], pool, edge)
        working.append(
            f"Momentum pool: {words.amount(pool['count'], str(pool['face']))}" if pool else "Nothing to bank"
        )
    elif use == "merge":
        pairs = sum(spare.style // 2 for spare, _ in spares)
        best, edge_cost = best._replace(style=best.style + pairs), edge_cost + 1
        working.append(f"Merged {named}: +{pairs} Style")
    elif use == "act":
        actions, edge_cost = 1 + len(spares), edge_cost + len(spares)
        working.append(f"Acts again with {named}")
    if use in ("merge", "act"):
        counted = counted + [die for _, same in spares for die in same]
    if edge_cost:
        working.append(f"It costs {edge_cost} Edge")
    return Outcome(
        {
            "style": best.style,
            "force": best.force,
            "magnitude": best.magnitude,
            "notation": str(best),
            "actions": actions,
            "edge_cost": edge_cost,
            "pool": pool,
        },
        f"{best}: Style {best.style}, Force {best.force}" + (f", {actions} actions" if actions > 1 else ""),
        working,
        counted,
    )


@action.odds
def _action_odds(dice: int, mag: int, edge: int, pool: Momentum) -> chances.Chances:
    return chances.combined(lambda best: best[:2], best_chances(dice, mag + edge))


@GAME.check(
    "Opposed roll",
    {
        "dice": Pool("Action dice (white)"),
        "against": Pool("Opponent's Action dice"),
        "mag": Pool("Mag dice (any other colour)", default=0),
        "against_mag": Pool("Opponent's Mag dice", default=0),
    },
    gives="style_a force_a style_b force_b winner",
    odds_of="winner",
)
def opposed(dice: int, against: int, mag: int, against_mag: int) -> Play:
    """Each side's best set, compared by Style, then Force, then Magnitude."""
    thrown_a, thrown_b = yield from in_turn(action_and_mag(dice, mag), action_and_mag(against, against_mag))
    (a, counted_a), (b, counted_b) = matches(thrown_a)[0], matches(thrown_b)[0]
    winner = higher(a[:3], b[:3])
    return Outcome(
        {"style_a": a.style, "force_a": a.force, "style_b": b.style, "force_b": b.force, "winner": winner},
        words.victory(winner, a, b),
        [words.by_side("a", explain(a, counted_a)), words.by_side("b", explain(b, counted_b))],
        counted_a + counted_b,
    )


@opposed.odds
def _opposed_odds(dice: int, against: int, mag: int, against_mag: int) -> chances.Chances:
    return chances.winner(best_chances(dice, mag), best_chances(against, against_mag))
