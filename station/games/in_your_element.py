"""In Your Element, Out of this World. Elementals duel with no dice: each of five elements is strong against two."""

from station.games import Counter, Game, Modifier, Number, OneOf, Outcome, offer_loss

GAME = Game(
    "in-your-element",
    "In Your Element, Out of this World",
    "Fang Langford",
    "Masters duel with their Elementals. Nothing is thrown: each element is strong against two others.",
    rulings=("Damage is strength less defence, at least 0, times the factor, rounded down.",),
    counters={"standing": Counter("Standing", low=-1000), "hit": Counter("HIT")},
)

STRONG_AGAINST = {
    "sphere": ("volcano", "self"),
    "blood": ("sphere", "song"),
    "volcano": ("blood", "self"),
    "song": ("volcano", "sphere"),
    "self": ("song", "blood"),
}
ELEMENTS = tuple(STRONG_AGAINST)
EVEN_MATCH = 10


@GAME.check(
    "Strike",
    {
        "strength": Number("Strength"),
        "defence": Number("Defence"),
        "attacker": OneOf("The attacker's element", ELEMENTS),
        "ability": OneOf("The ability's element", ELEMENTS),
        "defender": OneOf("The defender's element", ELEMENTS),
    },
    gives="factor damage",
    target="Defender",
)
def strike(strength: int, defence: int, attacker: str, ability: str, defender: str) -> Outcome:
    """Damage doubles if the ability is strong against the defender, halves if weak, and doubles in its own element."""
    halves, working = 2, []
    if defender in STRONG_AGAINST[ability]:
        halves *= 2
        working.append(f"{ability.capitalize()} is strong against {defender.capitalize()}: doubled")
    elif ability in STRONG_AGAINST[defender]:
        halves //= 2
        working.append(f"{ability.capitalize()} is weak against {defender.capitalize()}: halved")
    if ability == attacker:
        halves *= 2
        working.append("The attacker's own element: doubled")
    factor = halves / 2 if halves % 2 else halves // 2
    through = max(strength - defence, 0)
    damage = through * halves // 2
    working.append(f"Strength {strength} past defence {defence} leaves {through}, × {factor}")
    offers = offer_loss("hit", damage, "damage", "b")
    return Outcome({"factor": factor, "damage": damage}, f"{damage or 'No'} damage", working, change_offers=offers)


@GAME.check(
    "Standing",
    {
        "standing": Modifier("The winner's Standing", carried=True),
        "power": Number("The winner's Power", high=100_000),
        "loser_power": Number("The loser's Power", high=100_000),
    },
    gives="standing",
)
def standing(standing: int, power: int, loser_power: int) -> Outcome:
    """What winning a Duel does for one's Standing: more for a stronger foe, and nothing good for a weak one."""
    lead = loser_power - power
    if lead > EVEN_MATCH:
        change, why = -(-lead // EVEN_MATCH), f"The loser had {lead} more Power: a point for each ten, or part of ten"
    elif lead >= -EVEN_MATCH:
        change, why = 1, "An even match: one point"
    elif standing < 0:
        change, why = -1, "Picking on the weak makes a bad name worse"
    else:
        change, why = 0, "Beating a much weaker foe earns nothing"
    return Outcome({"standing": standing + change}, f"Standing {standing + change} ({change:+})", [why])
