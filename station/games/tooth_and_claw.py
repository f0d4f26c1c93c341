"""Tooth & Claw. Throw a pool of d6 and look for a run that starts on 1: each die in it is a success.

An Evolutionary Advantage (a target bonus) lets the run start higher.
"""

from collections.abc import Sequence

from station.games import (
    Change,
    ChangeOffer,
    Choice,
    Counter,
    Die,
    Flag,
    Game,
    ListOf,
    Number,
    OneOf,
    Outcome,
    Play,
    Pool,
    chances,
    higher,
    in_turn,
    throw,
    words,
)

GAME = Game(
    "tooth-and-claw",
    "Tooth & Claw",
    "Jared A. Sorensen",
    "Dinosaurs in a savage land. Successes are the length of a run of consecutive values that starts at 1.",
    rulings=(
        "When a target bonus allows several runs, the longest counts.",
        "1, 1, 2, 3 is three successes, as the rule has it, though the hiding example scores it as two.",
        "Feeding regains one Survival Die per success, plus the Advantage if there was any success.",
        "Bonus dice that are kept go into the keeper's next challenge, combat or Display, and are then gone.",
        "A Display is split after its own throw, and before the attackers throw.",
    ),
    counters={
        "stamina_dice": Counter("Stamina dice"),
        "speed_dice": Counter("Speed dice"),
        "skill_dice": Counter("Skill dice"),
        "stamina": Counter("Stamina"),
        "bonus_dice": Counter("Bonus dice", start=0),
    },
    labels={"wounds_a": "Wounds to side A", "wounds_b": "Wounds to side B", "regained": "Survival Dice regained"},
)

DICE = Pool("Behavior dice")
AGAINST = Pool("Opponent's dice")
BONUSES = {
    "target_bonus": Number("Target number bonus", default=0),
    "against_bonus": Number("Opponent's target number bonus", default=0),
}
RESERVES = {"stamina": "Survival Dice (Stamina)", "speed": "Survival Dice (Speed)", "skill": "Skill Dice"}
EXTRAS = {
    "spend": Pool("Survival or Skill Dice spent", default=0),
    "spend_from": OneOf("Spent from", tuple(RESERVES), RESERVES, default="stamina"),
    "kept": Pool("Bonus dice kept", default=0, counter="bonus_dice"),
}
AGAINST_KEPT = Pool("Opponent's bonus dice kept", default=0, counter="bonus_dice", of="b")
SIZES = ("tiny", "small", "medium", "large", "huge", "gigantic", "immense")
AGES = ("baby", "young", "adolescent", "adult", "mature", "old", "ancient")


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


def used_up(spend: int, spend_from: str, kept: int, against_kept: int = 0) -> list[Change]:
    costs = ((f"{spend_from}_dice", spend, "a"), ("bonus_dice", kept, "a"), ("bonus_dice", against_kept, "b"))
    return [Change(counter, -dice, side) for counter, dice, side in costs if dice]


def offer_to_keep(dice: int, side: str, name: str = "lead", why: str = "") -> list[ChangeOffer]:
    label = f"keep {words.amount(dice, 'bonus die', 'bonus dice')}{why}"
    return [ChangeOffer(name, label, [Change("bonus_dice", dice, side)], "bonus")] if dice else []


def offer_wounds(count: int, side: str) -> list[ChangeOffer]:
    """Wounds take Survival Dice of the victim's choice, then those of the other kind, then Stamina."""
    return [
        ChangeOffer(
            f"{first}-{side}",
            f"{words.amount(count, 'wound')}, {first.capitalize()} dice first",
            [Change(f"{first}_dice", -count, side, then=(f"{second}_dice", "stamina"))],
            side,
        )
        for first, second in (("stamina", "speed"), ("speed", "stamina"))
        if count
    ]


@GAME.check(
    "Challenge",
    {"dice": DICE, "target_bonus": BONUSES["target_bonus"], **EXTRAS},
    gives="successes success",
    odds_of="success",
)
def challenge(dice: int, target_bonus: int, spend: int, spend_from: str, kept: int) -> Play:
    """An unopposed challenge. One success is enough, and successes may be kept as bonus dice for the next roll."""
    thrown = yield throw(dice + spend + kept)
    run = longest_run(thrown, target_bonus)
    return Outcome(
        {"successes": len(run), "success": bool(run)},
        words.sentence(words.successes(len(run))),
        [explain(thrown, run, target_bonus)],
        run,
        changes=used_up(spend, spend_from, kept),
        change_offers=offer_to_keep(len(run), "a"),
    )


@challenge.odds
def _challenge_odds(dice: int, target_bonus: int, spend: int, spend_from: str, kept: int) -> chances.Chances:
    return run_chances(dice + spend + kept, target_bonus) > 0


@GAME.check(
    "Opposed challenge",
    {"dice": DICE, "against": AGAINST, **BONUSES, **EXTRAS, "against_kept": AGAINST_KEPT},
    gives="successes_a successes_b winner bonus_dice",
    odds_of="winner",
)
def opposed(
    dice: int,
    against: int,
    target_bonus: int,
    against_bonus: int,
    spend: int,
    spend_from: str,
    kept: int,
    against_kept: int,
) -> Play:
    """The longer run wins, and its lead becomes bonus dice, as in an ambush or a display.

    An escaper, or the survivor of a hazard, carries all their successes instead.
    """
    thrown_a, thrown_b = yield from in_turn(throw(dice + spend + kept), throw(against + against_kept))
    run_a, run_b = longest_run(thrown_a, target_bonus), longest_run(thrown_b, against_bonus)
    winner, lead = higher(len(run_a), len(run_b)), abs(len(run_a) - len(run_b))
    bonus = f": {words.amount(lead, 'bonus die', 'bonus dice')}" if winner else ""
    offers = offer_to_keep(lead, winner or "a")
    if winner and run_a and run_b:
        offers += offer_to_keep(max(len(run_a), len(run_b)), winner, "all", ", having escaped or survived")
    return Outcome(
        {"successes_a": len(run_a), "successes_b": len(run_b), "winner": winner, "bonus_dice": lead},
        words.victory(winner, len(run_a), len(run_b)) + bonus,
        [
            words.by_side("a", explain(thrown_a, run_a, target_bonus)),
            words.by_side("b", explain(thrown_b, run_b, against_bonus)),
        ],
        run_a + run_b,
        changes=used_up(spend, spend_from, kept, against_kept),
        change_offers=offers,
    )


@opposed.odds
def _opposed_odds(
    dice: int,
    against: int,
    target_bonus: int,
    against_bonus: int,
    spend: int,
    spend_from: str,
    kept: int,
    against_kept: int,
) -> chances.Chances:
    return chances.winner(
        run_chances(dice + spend + kept, target_bonus), run_chances(against + against_kept, against_bonus)
    )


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
        **EXTRAS,
        "against_kept": AGAINST_KEPT,
    },
    gives="wounds_a wounds_b successes_a successes_b",
    odds_of=("wounds_b", "wounds_a"),
)
def combat(
    dice: int,
    against: int,
    defence: str,
    target_bonus: int,
    against_bonus: int,
    learn_dice: int,
    spend: int,
    spend_from: str,
    kept: int,
    against_kept: int,
) -> Play:
    """Against Fight, each suffers the other's successes. Against Survive, only the attacker's lead wounds."""
    thrown_a, thrown_b = yield from in_turn(throw(dice + spend + kept), throw(against + against_kept))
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
        changes=used_up(spend, spend_from, kept, against_kept),
        change_offers=offer_wounds(wounds_b, "b") + offer_wounds(wounds_a, "a"),
    )


@combat.odds
def _combat_odds(
    dice: int,
    against: int,
    defence: str,
    target_bonus: int,
    against_bonus: int,
    learn_dice: int,
    spend: int,
    spend_from: str,
    kept: int,
    against_kept: int,
) -> chances.Chances:
    runs = run_chances(dice + spend + kept, target_bonus), run_chances(against + against_kept, against_bonus)
    return chances.combined(lambda a, b: wounds(a, b, defence, learn_dice), *runs)


@GAME.check(
    "Display against several",
    {
        "dice": Pool("Display dice"),
        "attackers": ListOf("Each attacker's Display dice", Pool("Attacker"), fewest=1, most=10),
        "target_bonus": BONUSES["target_bonus"],
        **EXTRAS,
    },
    gives="successes shares cowed bonus_dice",
    odds_of="successes",
    opposed=True,
)
def display(dice: int, attackers: list[int], target_bonus: int, spend: int, spend_from: str, kept: int) -> Play:
    """Split one Display's successes among the attackers. Each who loses to their share withdraws or gives the lead."""
    thrown = yield throw(dice + spend + kept)
    run = longest_run(thrown, target_bonus)
    shares: list[int] = []
    for number in range(1, len(attackers)):
        left = len(run) - sum(shares)
        question = f"How many of the {words.successes(left)} left go against attacker {number}?"
        shares.append((yield Choice(question, tuple(range(left + 1)), labels={0: "None"})) if left else 0)
    shares.append(len(run) - sum(shares))

    working, counted, leads = [explain(thrown, run, target_bonus)], list(run), []
    for number, (pool, share) in enumerate(zip(attackers, shares, strict=True), 1):
        theirs = longest_run((yield throw(pool if share else 0, side="b", purpose=f"for attacker {number}")), 0)
        leads.append(max(share - len(theirs), 0))
        ending = f"withdraws, or gives {words.amount(leads[-1], 'bonus die', 'bonus dice')}" if leads[-1] else "stands"
        working.append(f"Attacker {number}: {share} against {len(theirs)}, and {ending}")
        counted += theirs
    cowed = [number for number, lead in enumerate(leads, 1) if lead]
    return Outcome(
        {"successes": len(run), "shares": shares, "cowed": cowed, "bonus_dice": leads},
        f"{words.sentence(words.amount(len(cowed), 'attacker'))} cowed, of {words.number(len(attackers))}",
        working,
        counted,
        changes=used_up(spend, spend_from, kept),
        change_offers=[
            offer._replace(group=None)
            for number in cowed
            for offer in offer_to_keep(leads[number - 1], "a", f"attacker-{number}", f" from attacker {number}")
        ],
    )


@display.odds
def _display_odds(dice: int, target_bonus: int, spend: int, kept: int, **_: object) -> chances.Chances:
    return run_chances(dice + spend + kept, target_bonus)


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
    offers = [
        ChangeOffer(kind, f"regain {regained} for {kind.capitalize()}", [Change(f"{kind}_dice", regained)], "regain")
        for kind in ("stamina", "speed")
        if regained
    ]
    return Outcome({"regained": regained}, summary, working, [*freshness, *run], change_offers=offers)


@feeding.odds
def _feeding_odds(dice: int, carrion: bool, advantage: int) -> chances.Chances:
    runs = chances.total(int(carrion)).map(lambda spoiled: run_chances(max(dice - spoiled, 0), 0))
    return runs.map(lambda run: run + advantage if run else 0)


@GAME.check(
    "New dinosaur",
    {"size": OneOf("Size", SIZES, default="medium"), "age": OneOf("Age", AGES, default="adult")},
    gives="stamina speed skill",
)
def dinosaur(size: str, age: str) -> Outcome:
    """Size gives Stamina and Speed, and age gives Skill. Each has 8 less itself in Survival or Skill Dice."""
    bulk, skill = SIZES.index(size) + 1, AGES.index(age) + 1
    decline = {"old": 1, "ancient": 2}.get(age, 0)
    stamina, speed = max(bulk - decline, 1), max(8 - bulk - decline, 1)
    full = {"stamina": stamina, "stamina_dice": 8 - stamina, "speed_dice": 8 - speed, "skill_dice": 8 - skill}
    return Outcome(
        {"stamina": stamina, "speed": speed, "skill": skill},
        f"Stamina {stamina}, Speed {speed}, Skill {skill}",
        [f"{GAME.counters[name].label}: {value}" for name, value in full.items()],
        changes=[Change(name, to=value, maximum=value) for name, value in full.items()],
    )
