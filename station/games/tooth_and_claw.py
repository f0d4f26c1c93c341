"""Tooth & Claw. Throw a pool of d6 and look for a run that starts on 1: each die in it is a success.

An Evolutionary Advantage (a target bonus) lets the run start higher.
"""

from collections.abc import Sequence

from station.games import Die, Flag, Game, Number, OneOf, Outcome, Play, Pool, chances, higher, in_turn, throw, words

GAME = Game(
    "tooth-and-claw",
    "Tooth & Claw",
    "Jared A. Sorensen",
    "Dinosaurs in a savage land. Successes are the length of a run of consecutive values that starts at 1.",
    rulings=(
        "When a target bonus allows several runs, the longest counts.",
        "1, 1, 2, 3 is three successes, as the rule has it, though the hiding example scores it as two.",
        "Feeding regains one Survival Die per success, plus the Advantage if there was any success.",
    ),
)

DICE = Pool("Behavior dice")
AGAINST = Pool("Opponent's dice")
BONUSES = {
    "target_bonus": Number("Target number bonus", default=0),
    "against_bonus": Number("Opponent's target number bonus", default=0),
}


def longest_run(thrown: Sequence[Die], target_bonus: int) -> list[Die]:
    showing = {die.value: die for die in reversed(thrown)}
    best: list[Die] = []
    for start in range(1, min(1 + target_bonus, 6) + 1):
        run: list[Die] = []
        while start + len(run) in showing:
            run.append(showing[start + len(run)])
        best = max(best, run, key=len)
    return best


def explain(thrown: Sequence[Die], run: list[Die], target_bonus: int) -> str:
    if not run:
        return f"No {words.listed(range(1, min(1 + target_bonus, 6) + 1), 'or')} to start a run: no successes"
    line = f"Run {'-'.join([str(die.value) for die in run])}: {words.successes(len(run))}"
    repeats = sorted(die.value for die in thrown if run[0].value <= die.value <= run[-1].value and die not in run)
    if len(repeats) == 1:
        return f"{line}; the second {repeats[0]} does not count"
    return f"{line}; the repeated {words.listed(repeats)} do not count" if repeats else line


def run_chances(dice: int, target_bonus: int) -> chances.Chances:
    def step(state: tuple[int, int], face: int, count: int) -> tuple[int, int]:
        run, best = state
        run = run + 1 if count and (run or face <= 1 + target_bonus) else 0
        return run, max(run, best)

    return chances.folded(step, (0, 0), lambda state: state[1], dice)


@GAME.check(
    "Challenge", {"dice": DICE, "target_bonus": BONUSES["target_bonus"]}, gives="successes success", odds_of="success"
)
def challenge(dice: int, target_bonus: int) -> Play:
    """An unopposed challenge. One success is enough."""
    thrown = yield throw(dice)
    run = longest_run(thrown, target_bonus)
    return Outcome(
        {"successes": len(run), "success": bool(run)},
        words.sentence(words.successes(len(run))),
        [explain(thrown, run, target_bonus)],
        run,
    )


@challenge.odds
def _challenge_odds(dice: int, target_bonus: int) -> chances.Chances:
    return run_chances(dice, target_bonus) > 0


@GAME.check(
    "Opposed challenge",
    {"dice": DICE, "against": AGAINST, **BONUSES},
    gives="successes_a successes_b winner bonus_dice",
    odds_of="winner",
)
def opposed(dice: int, against: int, target_bonus: int, against_bonus: int) -> Play:
    """The longer run wins, and its lead becomes bonus dice, as in an ambush or a display.

    An escaper, or the survivor of a hazard, carries all their successes instead.
    """
    thrown_a, thrown_b = yield from in_turn(throw(dice), throw(against))
    run_a, run_b = longest_run(thrown_a, target_bonus), longest_run(thrown_b, against_bonus)
    winner, lead = higher(len(run_a), len(run_b)), abs(len(run_a) - len(run_b))
    bonus = f": {words.amount(lead, 'bonus die', 'bonus dice')}" if winner else ""
    return Outcome(
        {"successes_a": len(run_a), "successes_b": len(run_b), "winner": winner, "bonus_dice": lead},
        words.victory(winner, len(run_a), len(run_b)) + bonus,
        [
            words.by_side("a", explain(thrown_a, run_a, target_bonus)),
            words.by_side("b", explain(thrown_b, run_b, against_bonus)),
        ],
        run_a + run_b,
    )


@opposed.odds
def _opposed_odds(dice: int, against: int, target_bonus: int, against_bonus: int) -> chances.Chances:
    return chances.winner(run_chances(dice, target_bonus), run_chances(against, against_bonus))


def wounds(successes_a: int, successes_b: int, defence: str, learn_dice: int) -> tuple[int, int]:
    """The wounds that b suffers, and that a suffers."""
    if defence == "fight":
        return max(successes_a - learn_dice, 0), successes_b
    return max(successes_a - successes_b - learn_dice, 0), 0


@GAME.check(
    "Combat",
    {
        "dice": Pool("Fight dice"),
        "against": AGAINST,
        "defence": OneOf("The opponent rolls", ("fight", "survive")),
        **BONUSES,
        "learn_dice": Pool("Dice from Learn, among the Fight dice", default=0),
    },
    gives="wounds_a wounds_b successes_a successes_b",
    odds_of=("wounds_b", "wounds_a"),
)
def combat(dice: int, against: int, defence: str, target_bonus: int, against_bonus: int, learn_dice: int) -> Play:
    """Against Fight, each suffers the other's successes. Against Survive, only the attacker's lead wounds."""
    thrown_a, thrown_b = yield from in_turn(throw(dice), throw(against))
    run_a, run_b = longest_run(thrown_a, target_bonus), longest_run(thrown_b, against_bonus)
    wounds_b, wounds_a = wounds(len(run_a), len(run_b), defence, learn_dice)
    working = [
        words.by_side("a", explain(thrown_a, run_a, target_bonus)),
        words.by_side("b", explain(thrown_b, run_b, against_bonus)),
        "Fight against Fight: every success wounds" if defence == "fight" else "Survive cancels success for success",
    ]
    if learn_dice:
        working.append(f"Learn adds no wounds: up to {words.number(learn_dice)} come off side B's")
    return Outcome(
        {"wounds_a": wounds_a, "wounds_b": wounds_b, "successes_a": len(run_a), "successes_b": len(run_b)},
        f"Side B takes {words.amount(wounds_b, 'wound')}, side A {words.amount(wounds_a, 'wound')}",
        working,
        run_a + run_b,
    )


@combat.odds
def _combat_odds(
    dice: int, against: int, defence: str, target_bonus: int, against_bonus: int, learn_dice: int
) -> chances.Chances:
    runs = run_chances(dice, target_bonus), run_chances(against, against_bonus)
    return chances.combined(lambda a, b: wounds(a, b, defence, learn_dice), *runs)


@GAME.check(
    "Feeding",
    {"dice": Pool("Feeding dice"), "carrion": Flag("Carrion"), "advantage": Number("Survival Advantage", default=0)},
    gives="regained",
    odds_of="regained",
)
def feeding(dice: int, carrion: bool, advantage: int) -> Play:
    """Eat to regain Survival Dice. For carrion, a first die says how many feeding dice have spoiled."""
    freshness = yield throw(1 if carrion else 0, purpose="for the carcass's freshness")
    spoiled = freshness[0].value if carrion else 0
    thrown = yield throw(dice - spoiled, purpose="to feed")
    run = longest_run(thrown, 0)
    regained = len(run) + advantage if run else 0
    working = [f"Carrion: {spoiled} off the pool leaves {words.dice(len(thrown))}"] if carrion else []
    working.append(explain(thrown, run, 0))
    if run and advantage:
        working.append(f"The Advantage adds {advantage}")
    summary = f"Regains {words.amount(regained, 'Survival Die', 'Survival Dice')}"
    return Outcome({"regained": regained}, summary, working, [*freshness, *run])


@feeding.odds
def _feeding_odds(dice: int, carrion: bool, advantage: int) -> chances.Chances:
    runs = chances.total(int(carrion)).map(lambda spoiled: run_chances(max(dice - spoiled, 0), 0))
    return runs.map(lambda run: run + advantage if run else 0)
