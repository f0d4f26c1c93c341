"""Claiming colours by throwing them. Players take turns at it, and nobody's colour is taken without a question."""

from collections.abc import Sequence

from station.table import discards, owners, routing
from station.table.records import Photo
from station.table.state import Landed, Player
from station.table.transaction import Transaction


def throw(tx: Transaction, claimant: Player, dice: Sequence[Landed], photos: Sequence[Photo]) -> None:
    """The first throw after a claim."""
    state = tx.state
    anothers = [die for die in dice if owners.claimed_by(state, [die], but=claimant)]
    free = [die for die in dice if die not in anothers]
    if free:
        finish(tx, claimant, free)
    if anothers:
        routing.hold(tx, "claim", anothers, photos, player=claimant.name)


def finish(tx: Transaction, claimant: Player, dice: Sequence[Landed]) -> None:
    tx.state.claimants = [name for name in tx.state.claimants if name != claimant.name]
    owners.claim(tx, claimant, dice)


def take_over(tx: Transaction, claimant: Player, dice: Sequence[Landed]) -> None:
    for other in owners.claimed_by(tx.state, dice, but=claimant):
        lost = owners.sets_like(other, dice)
        other.colours = [each for each in other.colours if each not in lost]
        discards.keep(tx.state, "dice colours", other.name, colours=lost)
    finish(tx, claimant, dice)
