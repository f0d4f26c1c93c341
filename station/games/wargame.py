"""Miniatures battles. Throw the attacks to hit, the hits to wound, and then the defender throws the wounds to save."""

from fractions import Fraction

from station.games import Counter, Game, Number, Outcome, Play, Pool, chances, offer_loss, throw, words

GAME = Game(
    "wargame",
    "Wargame",
    "",
    "Rolls of d6 to hit, to wound and to save, as in Warhammer 40,000 (40k) and Warhammer Age of Sigmar. Dice Station "
    "has no connection with them or their publisher.",
    counters={"wounds": Counter("Wounds left")},
    labels={"unsaved": "Unsaved wounds"},
)

NO_SAVE = 7


@GAME.check(
    "Attack",
    {
        "attacks": Pool("Attacks"),
        "hit": Number("Hits on", 2, 6),
        "wound": Number("Wounds on", 2, 6),
        "save": Number("Saves on", 2, NO_SAVE, {"No save": NO_SAVE}, default=NO_SAVE),
    },
    gives="hits wounds unsaved",
    odds_of="unsaved",
    opposed=True,
)
def attack(attacks: int, hit: int, wound: int, save: int) -> Play:
    """Each die at or over its number passes. Side B throws the saves, unless there is no save."""
    to_hit = yield throw(attacks, purpose=f"to hit on {hit}+")
    hits = [die for die in to_hit if die.value >= hit]
    to_wound = yield throw(len(hits), purpose=f"to wound on {wound}+", again=hits)
    wounds = [die for die in to_wound if die.value >= wound]
    to_save = yield throw(0 if save == NO_SAVE else len(wounds), side="b", purpose=f"to save on {save}+")
    saves = [die for die in to_save if die.value >= save]
    unsaved = len(wounds) - len(saves)

    working = [f"Hits on {hit}+: {len(hits)} of {attacks}"]
    if hits:
        working.append(f"Wounds on {wound}+: {len(wounds)} of {len(hits)}")
    if wounds:
        working.append(f"Saves on {save}+: {len(saves)} of {len(wounds)}" if to_save else "No save")
    return Outcome(
        {"hits": len(hits), "wounds": len(wounds), "unsaved": unsaved},
        words.sentence(words.amount(unsaved, "unsaved wound")),
        working,
        hits + wounds + saves,
        change_offers=offer_loss("wounds", unsaved, "wound" if unsaved == 1 else "wounds", "b"),
    )


@attack.odds
def _attack_odds(attacks: int, hit: int, wound: int, save: int) -> chances.Chances:
    unsaved = Fraction(7 - hit, 6) * Fraction(7 - wound, 6) * Fraction(save - 1, 6)
    return attacks @ chances.weighted({1: unsaved, 0: 1 - unsaved})
