"""Blood Songs of the Volcanic Sphere. Both sides throw d6, each even die is a success, and more successes win."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from station.games import (
    MAX_POOL,
    Change,
    ChangeOffer,
    Counter,
    Die,
    Flag,
    Game,
    Number,
    Offer,
    OneOf,
    Outcome,
    Play,
    Pool,
    Steps,
    chances,
    higher,
    in_turn,
    throw,
    words,
)

GAME = Game(
    "blood-songs",
    "Blood Songs of the Volcanic Sphere",
    "Ethan Greer",
    "Wandering singers work magic with their own blood, on an island in a sea of lava. Each even die is a success.",
    rulings=(
        "A tied spell neither spends its blood points nor harms the caster.",
        "A spell's duration costs one die per ten seconds, rounded up.",
        "Damage lowers Sphere or Spirit for attacks and actions. The Blood Pool's maximum stays as it was.",
    ),
    counters={
        "blood_pool": Counter("Blood Pool"),
        "actions": Counter("Actions left"),
        "sphere_loss": Counter("Sphere lost", start=0),
        "spirit_loss": Counter("Spirit lost", start=0),
        "periods": Counter("Periods of this light", listed=False),
    },
    labels={"blood_spent": "Blood points spent", "caster_damage": "Damage to the singer", "blood_pool": "Blood Pool"},
)

EVEN = (2, 4, 6)
DIFFICULTIES = {"Easy": 1, "A little difficult": 2, "Downright hard": 4, "Extremely difficult": 8}
AGAINST = Pool("Opponent's dice, or the difficulty", presets=DIFFICULTIES)
SPHERE = Number("Sphere", 1, 6)
SPIRIT = Number("Spirit", 1, 6)
BLOOD = Number("Blood", 1, 3)
SPHERE_LOSS = Number("Sphere lost", default=0, counter="sphere_loss")
REACH = {"touch": 0, "seen": 1, "unseen": 2}
COMPEL = {"none": 0, "act": 1, "harm": 2, "kill": 4}
LIGHT_TURNS_AT = 7


class Contest(NamedTuple):
    values: dict[str, Any]
    summary: str
    working: list[str]
    counted: list[Die]


def evens(thrown: Sequence[Die]) -> list[Die]:
    return [die for die in thrown if die.value in EVEN]


def explain(even: list[Die]) -> str:
    return f"Even dice {words.faces(even)}: {words.successes(len(even))}" if even else "No even die: no successes"


def contest(dice: int, against: int) -> Steps[Contest]:
    even_a, even_b = map(evens, (yield from in_turn(throw(dice), throw(against))))
    winner = higher(len(even_a), len(even_b))
    return Contest(
        {"successes_a": len(even_a), "successes_b": len(even_b), "winner": winner},
        words.victory(winner, len(even_a), len(even_b)),
        [words.by_side("a", explain(even_a)), words.by_side("b", explain(even_b))],
        even_a + even_b,
    )


def contest_chances(dice: int, against: int) -> dict[str | None, Fraction]:
    return chances.winner(chances.hits(dice, EVEN), chances.hits(against, EVEN))


@GAME.check(
    "Task",
    {"dice": Pool("Sphere or Spirit, plus Talent"), "against": AGAINST, "break_tie": Flag("Play a tie out")},
    gives="successes_a successes_b winner",
    odds_of="winner",
)
def task(dice: int, against: int, break_tie: bool) -> Play:
    """Against an opponent or a difficulty. A tie may be played out one die each, until only one of them is even."""
    values, summary, working, counted = yield from contest(dice, against)
    one_die = throw(1, purpose="to break the tie")
    while break_tie and values["winner"] is None:
        thrown_a, thrown_b = yield from in_turn(one_die, one_die)
        working.append(f"Tie-break: {thrown_a[0].value} against {thrown_b[0].value}")
        if winner := higher(len(evens(thrown_a)), len(evens(thrown_b))):
            values["winner"], summary = winner, f"{words.victory(winner)} the tie-break"
            counted += evens(thrown_a + thrown_b)
    return Outcome(values, summary, working, counted)


@task.odds
def _task_odds(dice: int, against: int, break_tie: bool) -> chances.Chances:
    winners = contest_chances(dice, against)
    return {side: winners.get(side, 0) + winners[None] / 2 for side in "ab"} if break_tie else winners


@GAME.check(
    "Attack",
    {
        "sphere": SPHERE,
        "against": AGAINST,
        "talent": Flag("A fitting Talent"),
        "weapon": Number("Weapon grade", 0, 3, {"Bare hands or knife": 1, "Club or spear": 2, "Big": 3}, default=1),
        "defends": Flag("The defender spends an action to defend"),
        "sphere_loss": SPHERE_LOSS,
    },
    gives="successes_a successes_b winner damage",
    odds_of="winner",
)
def attack(sphere: int, against: int, talent: bool, weapon: int, defends: bool, sphere_loss: int) -> Play:
    """Throw Sphere, Talent and weapon grade. The attacker's lead is the damage, which lowers the defender's Sphere."""
    values, summary, working, counted = yield from contest(max(sphere - sphere_loss, 0) + talent + weapon, against)
    damage = max(values["successes_a"] - values["successes_b"], 0)
    return Outcome(
        values | {"damage": damage},
        f"{summary}: {damage or 'no'} damage",
        working,
        counted,
        changes=[Change("actions", -1, side) for side in ("ab" if defends else "a")],
        change_offers=[offer_damage("sphere", damage, "b")] if damage else (),
    )


def offer_damage(stat: str, damage: int, side: str) -> ChangeOffer:
    label = f"{damage} {stat.capitalize()} damage"
    return ChangeOffer(stat, label, [Change(f"{stat}_loss", damage, side)], "damage")


@attack.odds
def _attack_odds(
    sphere: int, against: int, talent: bool, weapon: int, defends: bool, sphere_loss: int
) -> chances.Chances:
    return contest_chances(max(sphere - sphere_loss, 0) + talent + weapon, against)


@GAME.check(
    "Spell",
    {
        "blood": BLOOD,
        "song": Number("Song", 1, 3),
        "against": Pool("The spell's cost in dice"),
        "affinity": Flag("The light suits the singer's affinity"),
        "blood_points": Pool("Blood points", default=0),
    },
    gives="successes_a successes_b winner blood_spent caster_damage actions",
    odds_of="winner",
)
def spell(blood: int, song: int, against: int, affinity: bool, blood_points: int) -> Play:
    """Sing against the spell's cost. A win spends the blood points, and a loss does the singer 1 damage."""
    values, _, working, counted = yield from contest(blood + song + affinity + blood_points, against)
    spent, damage = blood_points if values["winner"] == "a" else 0, int(values["winner"] == "b")
    summary = {
        "a": f"The spell works, for {words.amount(spent, 'blood point')}",
        "b": "The spell fails: 1 damage to the singer",
        None: "A tie: no blood is spent and no harm done",
    }[values["winner"]]
    working.append(f"The song takes {words.amount(1 + blood_points, 'action')}")
    costs = {"blood_spent": spent, "caster_damage": damage, "actions": 1 + blood_points}
    offers = [offer_damage(stat, damage, "a") for stat in ("sphere", "spirit") if damage]
    if spent:
        offers.append(
            ChangeOffer("blood", f"spend {words.amount(spent, 'blood point')}", [Change("blood_pool", -spent)])
        )
    changes = [Change("actions", -1 - blood_points)]
    return Outcome(values | costs, summary, working, counted, changes=changes, change_offers=offers)


@spell.odds
def _spell_odds(blood: int, song: int, against: int, affinity: bool, blood_points: int) -> chances.Chances:
    return contest_chances(blood + song + affinity + blood_points, against)


@GAME.check(
    "Spell cost",
    {
        "sphere_damage": Number("Sphere damage dealt or healed (+1 each)", default=0),
        "spirit_damage": Number("Spirit damage dealt or healed (+2 each)", default=0),
        "targets": Number("Living targets or cubic yards (+1 each)", default=0),
        "reach": OneOf("Reach", tuple(REACH), {"seen": "In view (+1)", "unseen": "Out of view (+2)"}, default="touch"),
        "miles": Number("Miles away, if out of view (+1 each, when over 1)", default=0),
        "compel": OneOf(
            "Compels others",
            tuple(COMPEL),
            {"none": "No", "act": "To act (+1)", "harm": "To harm their own (+2)", "kill": "To kill their own (+4)"},
            default="none",
        ),
        "visuals": Flag("Impressive visuals (+1)"),
        "audio": Flag("Impressive audio (+1)"),
        "seconds": Number("Seconds that it lasts (+1 per ten)", high=86_400, default=0),
    },
    gives="dice",
    checklist=True,
)
def spell_cost(
    sphere_damage: int,
    spirit_damage: int,
    targets: int,
    reach: str,
    miles: int,
    compel: str,
    visuals: bool,
    audio: bool,
    seconds: int,
) -> Outcome:
    """How many dice a spell is sung against. Nothing is thrown."""
    costs = {
        "Any spell": 3,
        "Sphere damage": sphere_damage,
        "Spirit damage": 2 * spirit_damage,
        "Targets": targets,
        "Reach": REACH[reach] + (miles if reach == "unseen" and miles > 1 else 0),
        "Compulsion": COMPEL[compel],
        "Visuals": int(visuals),
        "Audio": int(audio),
        "Duration": (seconds + 9) // 10,
    }
    dice = sum(costs.values())
    return Outcome(
        {"dice": dice},
        f"The spell costs {words.dice(dice)}",
        [f"{item}: {cost}" for item, cost in costs.items() if cost],
        offers=[Offer("Sing it", "spell", {"against": dice})] if dice <= MAX_POOL else (),
    )


@GAME.check(
    "Actions this round",
    {
        "sphere": SPHERE,
        "spirit": SPIRIT,
        "sphere_loss": SPHERE_LOSS,
        "spirit_loss": Number("Spirit lost", default=0, counter="spirit_loss"),
    },
    gives="actions",
    odds_of="actions",
)
def actions(sphere: int, spirit: int, sphere_loss: int, spirit_loss: int) -> Play:
    """Throw the greater of Sphere and Spirit: one action, and one more per success."""
    even = evens((yield throw(max(sphere - sphere_loss, spirit - spirit_loss))))
    summary = words.sentence(words.amount(1 + len(even), "action"))
    working = [explain(even), "Everyone has one action besides"]
    return Outcome({"actions": 1 + len(even)}, summary, working, even, changes=[Change("actions", to=1 + len(even))])


@actions.odds
def _actions_odds(sphere: int, spirit: int, sphere_loss: int, spirit_loss: int) -> chances.Chances:
    return 1 + chances.hits(max(sphere - sphere_loss, spirit - spirit_loss, 0), EVEN)


@GAME.check("New singer", {"sphere": SPHERE, "spirit": SPIRIT, "blood": BLOOD}, gives="blood_pool")
def singer(sphere: int, spirit: int, blood: int) -> Outcome:
    """Fill the Blood Pool. One who spends it all bleeds to death, and one who loses all Sphere or Spirit falls."""
    pool = 5 * sphere + spirit + 2 * blood
    return Outcome(
        {"blood_pool": pool},
        f"A Blood Pool of {pool}",
        [f"5 × Sphere {sphere} + Spirit {spirit} + 2 × Blood {blood} = {pool}"],
        changes=[
            Change("blood_pool", to=pool, maximum=pool),
            Change("sphere_loss", to=0, maximum=sphere),
            Change("spirit_loss", to=0, maximum=spirit),
        ],
    )


@GAME.check(
    "Darkness and Light",
    {
        "periods": Number("Four-hour periods it has lasted", carried=True),
        "light": Flag("It is Light", default=True, carried=True),
    },
    gives="total light periods",
    odds_of="light",
)
def light(periods: int, light: bool) -> Play:
    """Every four hours, one die plus the periods so far: at 7 or more, Light and Darkness change places."""
    (die,) = yield throw(1)
    total = die.value + periods
    turns = total >= LIGHT_TURNS_AT
    light = light != turns
    return Outcome(
        {"total": total, "light": light, "periods": 1 if turns else periods + 1},
        f"It {'turns to' if turns else 'is still'} {'Light' if light else 'Darkness'}",
        [f"{die.value} + {periods} for the periods so far = {total}; the light turns at {LIGHT_TURNS_AT}"],
    )
