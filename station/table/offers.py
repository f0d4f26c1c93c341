"""The checks that a result offers next, as buttons: for its own players, or as a request to others."""

from typing import Any

from pydantic import Field

from station.games import Offer, RuleError, find_check
from station.table import plays
from station.table.records import Frozen, Roll


class OfferButton(Frozen):
    label: str
    command: dict[str, Any] = Field(description="Send it as it is.")
    who: str = Field(
        default="a",
        description="Whose roll it is: a, b or everyone. For `anyone` the command's `player` may be changed, "
        "and for `another` its `players` may be given.",
    )


def buttons(roll: Roll, has_players: bool) -> list[OfferButton]:
    try:
        outcome = plays.resolved(roll.game, roll.check, roll.params, roll.answers).outcome
        if outcome is None:
            return []
        unarmed = [outcome.then] if outcome.then and (roll.secret or roll.creature) else []
        offers = (*unarmed, *outcome.offers)
        return [
            OfferButton(label=offer.label, command=_command(roll, offer, has_players), who=offer.who)
            for offer in offers
        ]
    except RuleError:  # its game is no longer installed
        return []


def _command(roll: Roll, offer: Offer, has_players: bool) -> dict[str, Any]:
    command: dict[str, Any] = {"game": roll.game, "check": offer.check, "params": dict(offer.params)}
    player = roll.opponent if offer.who == "b" else roll.player
    # A request takes the place of nobody's check, and its id keeps a second tap from asking twice.
    request = {"type": "request", "request": f"{offer.check} of roll {roll.id}", "keep": False, "presets": False}
    if roll.secret:  # everyone sees the id
        request |= {"secret": True, "request": f"after roll {roll.id}"}
    if offer.who not in ("another", "everyone"):
        if not (roll.secret or roll.creature):
            return {"type": "start", "player": player} | command
        # For one roll only: a check left armed would take the players' next throws.
        request |= {"players": [player]} if player else {"creatures": [roll.creature or "Game master"]}
    everyone = {"players": "everyone"} if offer.who == "everyone" and has_players else {}
    return request | command | {"label": find_check(roll.game, offer.check).title} | everyone
