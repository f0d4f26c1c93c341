"""Excelsior! Throw white Action dice with coloured Mag dice, and look for matched sets.

A set's Style is its size, its Magnitude the Mag dice in it, and its Force its face plus its Magnitude. Spare sets can
be banked as Momentum for a later roll, merged into the best, or spent on more actions.
"""

import collections
from collections.abc import Sequence
from dataclasses import replace
from math import comb
from typing import NamedTuple

from station.games import (
    Change,
    ChangeOffer,
    Choice,
    Counter,
    Dice,
    Die,
    Flag,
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
        "One choice covers all the spare sets, except that the best may be banked and the rest merged or acted on.",
        "Edge dice cannot be banked, so a banked set first loses up to that many of its Mag dice. If nothing is left "
        "of it, the Momentum pool stays as it was.",
    ),
    counters={"edge_dice": Counter("Edge"), "narrator_edge": Counter("Narrator's Edge", start=0, shared=True)},
    labels={
        "notation": "Result",
        "edge_cost": "Edge spent",
        "pool": "Momentum pool",
        "against_pool": "Momentum pool of side B",
    },
)

Momentum = dict[str, int] | None
SPARE_SET_OPTIONS = {
    "ignore": "Ignore them",
    "bank": "Bank the best as Momentum",
    "merge": "Merge for Style (1 Edge)",
    "act": "Act again (1 Edge each)",
}
BANK_AND_MORE = {
    "bank-merge": "Bank the best, merge the rest (1 Edge)",
    "bank-act": "Bank the best, act with the rest (1 Edge each)",
}
ACTION_DICE = Pool("Action dice (white)")
MAG_DICE = Pool("Mag dice (any other colour)", default=0)
EDGE_DICE = Pool("Edge dice, thrown as Mag dice", default=0)
POOL = Record(
    "Momentum pool",
    {"face": Number("Face", 1, 6), "count": Pool("Dice", 1), "mag": Pool("Mag dice among them", default=0)},
    default=None,
    carried=True,
)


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


def draw_momentum(pool: Momentum, free: int, side: str = "a") -> Steps[tuple[list[Die], Momentum]]:
    """The dice drawn, Mag dice first, and what is left of the pool."""
    if pool is None:
        return [], None
    question = f"Draw how many {pool['face']}s from the Momentum pool? Each beyond {free} costs 1 Edge."
    count = yield Choice(question, tuple(range(pool["count"] + 1)), side, {0: "None"})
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
        runs = collections.Counter(face - place for place, face in enumerate(faces)).values()
        return best_by_magnitude([(1, length, length) for length in runs if length > 1], dice + mag, mag)

    return chances.folded(step, (1, ()), lambda state: state, dice + mag).map(best, star=True)


def best_by_magnitude(rivals: list[tuple[int, int, int]], thrown: int, mag: int) -> chances.Chances:
    """The best of these (style, face, number of dice), when any `mag` of all the dice thrown are the Mag dice."""
    ways = collections.Counter({(mag, Match()[:3]): 1})
    for style, face, size in rivals:
        dealt, ways = ways, collections.Counter()
        for magnitude in range(min(size, mag) + 1):
            rival, choices = match(style, face, magnitude)[:3], comb(size, magnitude)
            for (left, best), count in dealt.items():
                if magnitude <= left:
                    ways[left - magnitude, max(best, rival)] += count * choices
        thrown -= size
    bests = collections.Counter[tuple[int, ...]]()
    for (left, best), count in ways.items():
        bests[best] += count * comb(thrown, left)
    return chances.weighted(bests)


class Deed(NamedTuple):
    """What one side made of its throw."""

    best: Match
    counted: list[Die]
    working: list[str]
    actions: int
    edge_cost: int
    pool: Momentum


def play_out(thrown: Sequence[Die], mag: int, edge: int, pool: Momentum, side: str, use_spares: bool) -> Steps[Deed]:
    """Draw on any Momentum, take the best set, and decide what to do with the spare ones."""
    drawn, pool = yield from draw_momentum(pool, mag, side)
    (best, counted), *spares = matches([*thrown, *drawn])
    working = [f"Drew {words.faces(drawn)} from the Momentum pool"] if drawn else []
    working.append(explain(best, counted))
    edge_cost, actions, use = edge + max(len(drawn) - mag, 0), 1, "ignore"
    if spares and use_spares:
        labels = SPARE_SET_OPTIONS | (BANK_AND_MORE if len(spares) > 1 else {})
        use = yield Choice(f"What about the spare sets ({named(spares)})?", tuple(labels), side, labels)
    if use.startswith("bank"):
        pool = bank(spares.pop(0)[0], pool, edge)
        banked = f"Momentum pool: {words.amount(pool['count'], str(pool['face']))}" if pool else "Nothing to bank"
        working.append(banked)
    if use.endswith("merge"):
        pairs = sum(spare.style // 2 for spare, _ in spares)
        best, edge_cost = best._replace(style=best.style + pairs), edge_cost + 1
        working.append(f"Merged {named(spares)}: +{pairs} Style")
    elif use.endswith("act"):
        actions, edge_cost = 1 + len(spares), edge_cost + len(spares)
        working.append(f"Acts again with {named(spares)}")
    if use.endswith(("merge", "act")):
        counted = counted + [die for _, same in spares for die in same]
    if edge_cost:
        working.append(f"It costs {edge_cost} Edge")
    return Deed(best, counted, working, actions, edge_cost, pool)


def named(sets: list[tuple[Match, list[Die]]]) -> str:
    return words.listed(f"{words.number(found.style)} {found.face}s" for found, _ in sets)


def offer_edge(cost: int, side: str) -> list[ChangeOffer]:
    """Edge Dice that are spent pass to the Narrator."""
    changes = [Change("edge_dice", -cost, side), Change("narrator_edge", cost, side)]
    return [ChangeOffer(f"edge-{side}", f"spend {cost} Edge", changes)] if cost else []


def require_possible(name: str, pool: Momentum) -> None:
    if pool and pool["mag"] > pool["count"]:
        raise RuleError(f"{name}.mag must be a whole number from 0 to the pool's count, {pool['count']}")


@GAME.check(
    "Action",
    {"dice": ACTION_DICE, "mag": MAG_DICE, "edge": EDGE_DICE, "pool": POOL},
    gives="style force magnitude notation actions edge_cost pool",
    odds_of=("style", "force"),
    policy="Nothing is drawn from the Momentum pool, and spare sets are ignored.",
)
def action(dice: int, mag: int, edge: int, pool: Momentum) -> Play:
    """Throw, draw on any Momentum, take the best set, and decide what to do with the spare ones."""
    require_possible("pool", pool)
    thrown = yield action_and_mag(dice, mag + edge)
    best, counted, working, actions, edge_cost, pool = yield from play_out(thrown, mag, edge, pool, "a", True)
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
        change_offers=offer_edge(edge_cost, "a"),
    )


@action.odds
def _action_odds(dice: int, mag: int, edge: int, pool: Momentum) -> chances.Chances:
    return chances.combined(lambda best: best[:2], best_chances(dice, mag + edge))


@GAME.check(
    "Opposed roll",
    {
        "dice": ACTION_DICE,
        "against": Pool("Opponent's Action dice"),
        "mag": MAG_DICE,
        "against_mag": Pool("Opponent's Mag dice", default=0),
        "edge": EDGE_DICE,
        "against_edge": Pool("Opponent's Edge dice", default=0),
        "spare_sets": Flag("Ask what to do with spare sets"),
        "pool": POOL,
        "against_pool": replace(POOL, label="Opponent's Momentum pool", counter="pool", of="b"),
    },
    gives="style_a force_a style_b force_b winner pool against_pool",
    odds_of="winner",
    policy="Nothing is drawn from a Momentum pool, and spare sets are ignored.",
)
def opposed(
    dice: int,
    against: int,
    mag: int,
    against_mag: int,
    edge: int,
    against_edge: int,
    spare_sets: bool,
    pool: Momentum,
    against_pool: Momentum,
) -> Play:
    """Both throw, and each may draw on their Momentum. Best sets are compared by Style, then Force, then Magnitude."""
    require_possible("pool", pool)
    require_possible("against_pool", against_pool)
    throws = action_and_mag(dice, mag + edge), action_and_mag(against, against_mag + against_edge)
    thrown_a, thrown_b = yield from in_turn(*throws)
    a = yield from play_out(thrown_a, mag, edge, pool, "a", spare_sets)
    b = yield from play_out(thrown_b, against_mag, against_edge, against_pool, "b", spare_sets)
    winner = higher(a.best[:3], b.best[:3])
    return Outcome(
        {
            "style_a": a.best.style,
            "force_a": a.best.force,
            "style_b": b.best.style,
            "force_b": b.best.force,
            "winner": winner,
            "pool": a.pool,
            "against_pool": b.pool,
        },
        words.victory(winner, a.best, b.best),
        [words.by_side(side, line) for side, deed in (("a", a), ("b", b)) for line in deed.working],
        a.counted + b.counted,
        change_offers=offer_edge(a.edge_cost, "a") + offer_edge(b.edge_cost, "b"),
    )


@opposed.odds
def _opposed_odds(
    dice: int, against: int, mag: int, against_mag: int, edge: int, against_edge: int, **_: object
) -> chances.Chances:
    return chances.winner(best_chances(dice, mag + edge), best_chances(against, against_mag + against_edge))
