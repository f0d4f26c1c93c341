"""Volcanoes and Glaciers. Only the errata survive: what a number of successes does at each Scale."""

from station.games import Game, Number, OneOf, Outcome, words

GAME = Game(
    "volcanoes-and-glaciers",
    "Volcanoes and Glaciers",
    "Palaskar",
    "Norse heroes among the Spheres. Only the errata survive, and the game has no dice.",
)

FEET_PER_SUCCESS = {"ordinary": 1, "heroic": 10, "epic": 100, "godly": 1000}
BLOWS = ("miss", "grazed", "wounded", "dead")


@GAME.check(
    "Effect",
    {"successes": Number("Successes"), "scale": OneOf("Scale", tuple(FEET_PER_SUCCESS), default="ordinary")},
    gives="feet blow",
)
def effect(successes: int, scale: str) -> Outcome:
    """How far an effect reaches, and what the same successes do as a blow."""
    feet, blow = successes * FEET_PER_SUCCESS[scale], BLOWS[min(successes, len(BLOWS) - 1)]
    return Outcome(
        {"feet": feet, "blow": blow},
        f"A {feet}-foot sphere; as a blow: {blow}",
        [f"{words.sentence(words.successes(successes))} × {FEET_PER_SUCCESS[scale]} at {scale.capitalize()} Scale"],
    )
