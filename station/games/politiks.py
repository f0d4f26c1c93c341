"""Politiks. Before each debate, a d20 under a candidate's VOLCANO rating exposes them."""

from station.games import Counter, Game, Number, Outcome, Play, throw

GAME = Game(
    "politiks",
    "Politiks",
    "Gwen",
    "Candidates campaign to rule the world while hiding their ties to VOLCANO.",
    counters={"volcano": Counter("VOLCANO", start=0)},
)


@GAME.check("Exposure", {"volcano": Number("VOLCANO rating", carried=True)}, gives="exposed", odds_of="exposed")
def exposure(volcano: int) -> Play:
    """A d20 strictly under the rating puts the candidate out of the debates."""
    (die,) = yield throw(1, "d20")
    exposed = die.value < volcano
    return Outcome(
        {"exposed": exposed},
        "Exposed as a Nihilist" if exposed else "Still in the debates",
        [f"{die.value} is {'' if exposed else 'not '}under VOLCANO {volcano}"],
    )
