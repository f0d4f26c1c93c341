"""Vulcan's Forge. Only character creation survives: a Make puts 9 in one Sphere, and the other two are 7 and 6."""

from station.games import Game, ListOf, Modifier, OneOf, Outcome, Record, words

GAME = Game(
    "vulcans-forge",
    "Vulcan's Forge",
    'Jason ("deadpanbob")',
    "Built heroes guard what is left of humanity. Only character creation survives.",
)

PRIMARY_SPHERE = {"wyld": "blood", "pale": "mind", "brood": "soul"}
SPHERES = tuple(PRIMARY_SPHERE.values())


# The ranges are wide on purpose: an illegal character is an outcome, not an error.
@GAME.check(
    "Check a character",
    {
        "make": OneOf("Make", tuple(PRIMARY_SPHERE)),
        "spheres": Record("Spheres", {name: Modifier(name.capitalize(), default=0) for name in SPHERES}),
        "traits": Record(
            "Trait levels", {name: ListOf(name.capitalize(), Modifier("Level"), default=()) for name in SPHERES}
        ),
    },
    gives="legal reasons",
)
def character(make: str, spheres: dict[str, int], traits: dict[str, list[int]]) -> Outcome:
    """Whether a Vulcan is legal. Each Trait is 1 to 10, and a Sphere's Traits add up to at most twice the Sphere."""
    primary = PRIMARY_SPHERE[make]
    others = [name for name in SPHERES if name != primary]
    reasons = []
    if spheres[primary] != 9:
        reasons.append(f"A {make.capitalize()} Vulcan has {primary.capitalize()} 9, not {spheres[primary]}")
    if sorted(given := [spheres[name] for name in others]) != [6, 7]:
        reasons.append(f"{words.listed(map(str.capitalize, others))} must be 7 and 6, not {words.listed(given)}")
    for name in SPHERES:
        if strays := [level for level in traits[name] if not 1 <= level <= 10]:
            reasons.append(f"{name.capitalize()} Traits must be 1 to 10, not {words.listed(strays)}")
        if sum(traits[name]) > 2 * spheres[name]:
            reasons.append(f"{name.capitalize()} Traits add up to {sum(traits[name])}, over {2 * spheres[name]}")
    return Outcome(
        {"legal": not reasons, "reasons": reasons},
        f"Not legal: {words.amount(len(reasons), 'fault')}" if reasons else f"A legal {make.capitalize()} Vulcan",
        reasons or ["The Spheres fit the Make, and the Traits fit the Spheres"],
    )
