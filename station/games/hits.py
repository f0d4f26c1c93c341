"""Pools of d6. Each 5 or 6 is a hit, and a throw that is more than half 1s is a glitch."""

from collections import Counter
from math import comb

from station.games import Game, Number, Outcome, Play, Pool, throw, values, words

GAME = Game(
    "hits",
    "d6 pool hits",
    "",
    "A pool of d6 that counts hits and glitches, as in the fifth and sixth editions of Shadowrun. Dice Station has no "
    "connection with that game or its publishers.",
)


def judge(dice: int, hits: int, ones: int, threshold: int) -> tuple[bool, bool, bool]:
    """Success, glitch and critical glitch."""
    glitch = 2 * ones > dice
    return hits >= threshold, glitch, glitch and not hits


@GAME.check(
    "Test",
    {"dice": Pool("Dice pool"), "threshold": Number("Threshold", default=1)},
    gives="hits success glitch critical_glitch",
    odds_of=("success", "glitch", "critical_glitch"),
)
def test(dice: int, threshold: int) -> Play:
    """The hits must reach the threshold. A glitch may come with a success, and is critical with no hits at all."""
    thrown = yield throw(dice)
    hits, ones = [die for die in thrown if die.value >= 5], values(thrown).count(1)
    success, glitch, critical = judge(dice, len(hits), ones, threshold)
    scored = words.amount(len(hits), "hit")
    working = [f"Fives and sixes: {scored}, against a threshold of {threshold}"]
    if glitch:
        working.append(f"Ones: {ones} of {words.dice(dice)}, which is more than half")
    return Outcome(
        {"hits": len(hits), "success": success, "glitch": glitch, "critical_glitch": critical},
        "Critical glitch" if critical else f"{words.verdict(success)}{' with a glitch' * glitch}: {scored}",
        working,
        [die for die in thrown if die.value >= 5 or (glitch and die.value == 1)],
    )


@test.odds
def _test_odds(dice: int, threshold: int) -> Counter[tuple[bool, bool, bool]]:
    throws: Counter[tuple[bool, bool, bool]] = Counter()
    for hits in range(dice + 1):
        for ones in range(dice - hits + 1):
            faces = 2**hits * 3 ** (dice - hits - ones)  # two faces hit, and three do nothing
            throws[judge(dice, hits, ones, threshold)] += comb(dice, hits) * comb(dice - hits, ones) * faces
    return throws
