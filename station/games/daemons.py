"""Daemons of Strife and Love. The harder the deed, the more d6; their sum must stay at or under the ability.

Matching dice make a success or a failure special (two steps) or critical (three).
"""

from collections.abc import Sequence
from typing import NamedTuple

from station.games import (
    Change,
    Counter,
    Die,
    Flag,
    Game,
    Number,
    OneOf,
    Outcome,
    Play,
    Pool,
    chances,
    higher,
    in_turn,
    throw,
    values,
    words,
)

GAME = Game(
    "daemons",
    "Daemons of Strife and Love",
    "John Laviolette",
    "Philosophers of mythic Arcadia climb the Ladder of Life. A sum at or under the ability succeeds.",
    rulings=(
        "A single die is always ordinary.",
        "1, 1, 3, 1 is a special 6, though the chase example calls it a critical 8.",
        "Of two unequal failures, the milder wins.",
        "Off the bottom of the Ladder of Life is `lost`, and off the top is `godhood`.",
        "Wounds add their die to conflicts, and it earns experience. They add none to damage or healing rolls.",
        "In a chase, the degree that regaining the initiative adds cannot go beyond critical.",
    ),
    counters={
        "wounds": Counter("Wounds", start=0),
        "strife": Counter("Strife", start=10),
        "experience": Counter("Experience", start=0),
        "trailing": Counter("Trailing in the chase", listed=False),
    },
    labels={
        "strife_gained": "Strife gained",
        "rung": "Rung on the Ladder of Life",
        "trailing": "Trailing in the chase",
    },
)

DEGREES = {1: "ordinary", 2: "special", 3: "critical"}
LADDER = (
    "invertebrate",
    "cold-blooded",
    "bird",
    "small-animal",
    "herbivore",
    "carnivore",
    "half-beast",
    "human",
    "demigod",
    "aerial",
    "fiery",
)
DIFFICULTIES = {"Average": 3, "Difficult": 4, "Nearly impossible": 10}
ABILITY = Number("Blood or Breath")
DICE_LABEL = "Difficulty dice"
WOUNDS = Pool("Wounds (any add one die)", default=0, counter="wounds")
BOOST = Number("Strife added to the ability", default=0)
TRAILING = {"neither": "Neither", "a": "The roller", "b": "The opponent"}


class Result(NamedTuple):
    total: int
    success: bool
    steps: int
    line: str

    @property
    def rank(self) -> int:
        """From -3, a critical failure, to 3, a critical success."""
        return self.steps if self.success else -self.steps

    def __str__(self) -> str:
        return f"{DEGREES[self.steps].capitalize()} {words.verdict(self.success).lower()}"


def steps_of(matching: int, dice: int) -> int:
    if matching < 2:
        return 1
    return 3 if matching == dice else 2 if 2 * matching >= dice else 1


def judge(thrown: Sequence[Die], ability: int, name: str = "") -> Result:
    faces = values(thrown)
    matching = max(map(faces.count, set(faces)), default=0)
    total, steps = sum(faces), steps_of(matching, len(faces))
    line = f"{words.added(faces) if faces else 'No dice'}, {'within' if total <= ability else 'over'} {name}{ability}"
    if steps > 1:
        line += f"; {'all the' if steps == 3 else words.number(matching)} dice match, so it is {DEGREES[steps]}"
    return Result(total, total <= ability, steps, line)


def rank_chances(dice: int, ability: int) -> chances.Chances:
    def step(state: tuple[int, int], face: int, count: int) -> tuple[int, int]:
        total, steps = state
        return min(total + face * count, ability + 1), max(steps, steps_of(count, dice))

    return chances.folded(step, (0, 1), lambda state: state[1] if state[0] <= ability else -state[1], dice)


def earnings(dice: int, strife_boost: int, side: str = "a") -> list[Change]:
    """One experience for each die, and one Strife for a boost."""
    return [Change("experience", dice, side), *([Change("strife", 1, side)] if strife_boost else [])]


@GAME.check(
    "Conflict",
    {
        "ability": ABILITY,
        "dice": Pool(DICE_LABEL, presets=DIFFICULTIES, default=3),
        "strife_boost": BOOST,
        "wounds": WOUNDS,
    },
    gives="total success degree experience strife_gained",
    odds_of="success",
)
def conflict(ability: int, dice: int, strife_boost: int, wounds: int) -> Play:
    """Stay at or under the ability. Boosting it with Strife gains 1 Strife; each die earns 1 experience."""
    dice += wounds > 0
    result = judge((yield throw(dice)), ability + strife_boost)
    working = [result.line, f"{dice} experience" + (", and 1 Strife for the boost" if strife_boost else "")]
    if wounds:
        working.insert(0, "One more die for being Wounded")
    return Outcome(
        {
            "total": result.total,
            "success": result.success,
            "degree": DEGREES[result.steps],
            "experience": dice,
            "strife_gained": int(strife_boost > 0),
        },
        str(result),
        working,
        changes=earnings(dice, strife_boost),
    )


@conflict.odds
def _conflict_odds(ability: int, dice: int, strife_boost: int, wounds: int) -> chances.Chances:
    return chances.total(dice + (wounds > 0)) <= ability + strife_boost


@GAME.check(
    "Opposed conflict",
    {
        "ability": ABILITY,
        "dice": Pool(DICE_LABEL, presets=DIFFICULTIES),
        "against_ability": Number("Opponent's ability"),
        "against": Pool("Opponent's difficulty dice", presets=DIFFICULTIES),
        "strife_boost": BOOST,
        "against_strife_boost": Number("Strife added to the opponent's ability", default=0),
        "chase": Flag("A chase: regaining the initiative adds a degree"),
        "wounds": WOUNDS,
        "against_wounds": Pool("Opponent's Wounds", default=0, counter="wounds", of="b"),
        "trailing": OneOf(
            "Succeeded but lost the initiative last round", tuple(TRAILING), TRAILING, default="neither", carried=True
        ),
    },
    gives="initiative winner success_a success_b degree_a degree_b trailing",
    odds_of="winner",
)
def opposed(
    ability: int,
    dice: int,
    against_ability: int,
    against: int,
    strife_boost: int,
    against_strife_boost: int,
    chase: bool,
    wounds: int,
    against_wounds: int,
    trailing: str,
) -> Play:
    """The higher sum has the initiative. The better result, from critical failure up to critical success, wins.

    In a chase, one who succeeds without the initiative, and in the next round with it, does one degree better.
    """
    dice, against = dice + (wounds > 0), against + (against_wounds > 0)
    thrown_a, thrown_b = yield from in_turn(throw(dice), throw(against))
    a, b = judge(thrown_a, ability + strife_boost), judge(thrown_b, against_ability + against_strife_boost)
    initiative = higher(a.total, b.total)
    if chase and initiative == trailing:
        a, b = (surged(a), b) if initiative == "a" else (a, surged(b))
    winner = higher(a.rank, b.rank)
    goes_on = chase and winner is None and a.success
    return Outcome(
        {
            "initiative": initiative,
            "winner": winner,
            "success_a": a.success,
            "success_b": b.success,
            "degree_a": DEGREES[a.steps],
            "degree_b": DEGREES[b.steps],
            "trailing": {"a": "b", "b": "a", None: "neither"}[initiative if goes_on else None],
        },
        words.victory(winner, str(a).lower(), str(b).lower()),
        [
            words.by_side("a", a.line),
            words.by_side("b", b.line),
            f"Side {initiative.upper()} has the initiative" if initiative else "Neither has the initiative",
        ],
        changes=earnings(dice, strife_boost) + earnings(against, against_strife_boost, "b"),
    )


def surged(result: Result) -> Result:
    if not result.success or result.steps == max(DEGREES):
        return result
    return result._replace(steps=result.steps + 1, line=f"{result.line}; one degree more for regaining the initiative")


@opposed.odds
def _opposed_odds(
    ability: int,
    dice: int,
    against_ability: int,
    against: int,
    strife_boost: int,
    against_strife_boost: int,
    chase: bool,
    wounds: int,
    against_wounds: int,
    trailing: str,
) -> chances.Chances:
    sides = (
        (dice + (wounds > 0), ability + strife_boost),
        (against + (against_wounds > 0), against_ability + against_strife_boost),
    )
    if not chase or trailing == "neither":
        return chances.winner(*(rank_chances(*side) for side in sides))

    def winner(a: Result, b: Result) -> str | None:
        if higher(a.total, b.total) == trailing:
            a, b = (surged(a), b) if trailing == "a" else (a, surged(b))
        return higher(a.rank, b.rank)

    return chances.combined(lambda a, b: winner(Result(*a), Result(*b)), *(result_chances(*side) for side in sides))


def result_chances(dice: int, ability: int) -> chances.Chances:
    """The fields of a Result. Unlike `rank_chances`, it keeps totals above the ability apart."""

    def step(state: tuple[int, int], face: int, count: int) -> tuple[int, int]:
        return state[0] + face * count, max(state[1], steps_of(count, dice))

    return chances.folded(step, (0, 1), lambda state: (state[0], state[0] <= ability, state[1], ""), dice)


@GAME.check(
    "Damage",
    {"blood": Number("Blood"), "dice": Pool("The blow's dice"), "wounds": Pool("Wounds", default=0, carried=True)},
    gives="wounds dead",
    odds_of=("wounds", "dead"),
)
def damage(blood: int, dice: int, wounds: int) -> Play:
    """A failure against Blood adds its steps in Wounds. One already Wounded then throws the Wounds, or dies."""
    blow = judge((yield throw(dice)), blood, "Blood ")
    if blow.success:
        return Outcome({"wounds": wounds, "dead": False}, "No new Wound", [blow.line])
    after, working, dead = wounds + blow.steps, [blow.line], False
    if wounds:
        survival = judge((yield throw(after, purpose="to survive the Wounds")), blood, "Blood ")
        working.append(f"To survive: {survival.line}")
        dead = not survival.success
    summary = f"Dies of {words.amount(after, 'Wound')}" if dead else f"Wounds rise to {after}"
    return Outcome({"wounds": after, "dead": dead}, summary, working)


@damage.odds
def _damage_odds(blood: int, dice: int, wounds: int) -> chances.Chances:
    def aftermath(rank: int) -> chances.Chances:
        after = wounds + max(-rank, 0)
        return (chances.total(after if wounds and rank < 0 else 0) > blood).map(lambda dead: (after, dead))

    return rank_chances(dice, blood).map(aftermath)


@GAME.check(
    "Healing",
    {
        "ability": ABILITY,
        "wounds": Pool("The patient's Wounds", carried=True, of="target"),
        "patient_strife": Number("Another patient's Strife", default=0, counter="strife", of="b"),
    },
    gives="wounds",
    odds_of="wounds",
    target="Patient",
)
def heal(ability: int, wounds: int, patient_strife: int) -> Play:
    """Throw the patient's Wounds; a success removes its steps. Healing another earns their Strife in experience."""
    result = judge((yield throw(wounds)), ability)
    after = max(wounds - result.steps, 0) if result.success else wounds
    summary = f"Wounds {'stay at' if after == wounds else 'fall to'} {after}"
    earned = wounds + (patient_strife if after < wounds else 0)
    working = [result.line, f"{earned} experience"] if wounds else ["There is nothing to heal"]
    return Outcome({"wounds": after}, summary, working, changes=[Change("experience", earned)])


@heal.odds
def _heal_odds(ability: int, wounds: int, patient_strife: int) -> chances.Chances:
    return rank_chances(wounds, ability).map(lambda rank: max(wounds - max(rank, 0), 0))


@GAME.check(
    "Strife",
    {"victim_strife": Number("The victim's Strife", counter="strife", of="b")},
    gives="strife_gained",
    odds_of="strife_gained",
    target="Victim",
)
def strife(victim_strife: int) -> Play:
    """After causing fear, anger or bloodshed: three dice within the victim's Strife gain their steps in Strife."""
    result = judge((yield throw(3)), victim_strife, "Strife ")
    gained = max(result.rank, 0)
    summary = f"Gains {gained or 'no'} Strife"
    return Outcome({"strife_gained": gained}, summary, [result.line], changes=[Change("strife", gained)])


@GAME.check("Life event", {"score": Number("Elemental score")}, gives="success", odds_of="success")
def life_event(score: int) -> Play:
    """After rebirth, two dice at or under an elemental score teach a trait."""
    faces = values((yield throw(2)))
    success = sum(faces) <= score
    line = f"{words.added(faces)}, {'within' if success else 'over'} {score}"
    return Outcome({"success": success}, "A trait is learned" if success else "Nothing is learned", [line])


@GAME.check(
    "Rebirth",
    {
        "strife": Number("Strife", counter="strife"),
        "rung": OneOf("Rung on the Ladder of Life", LADDER, default="human", carried=True),
    },
    gives="rung",
    odds_of="rung",
)
def rebirth(strife: int, rung: str) -> Play:
    """Four dice. Within Strife, the daemon sinks by the steps; above it, it rises by the steps less one."""
    result = judge((yield throw(4)), strife, "Strife ")
    move = -result.steps if result.success else result.steps - 1
    place = LADDER.index(rung) + move
    after = "lost" if place < 0 else "godhood" if place >= len(LADDER) else LADDER[place]
    summary = {"lost": "The daemon is lost", "godhood": "Godhood"}.get(
        after, f"Reborn: {after.replace('small-', 'small ')}"
    )
    moved = f"{'Up' if move > 0 else 'Down'} {words.amount(abs(move), 'rung')} from {rung}" if move else "The same rung"
    return Outcome({"rung": after}, summary, [result.line, moved], changes=[Change("wounds", to=0)])
