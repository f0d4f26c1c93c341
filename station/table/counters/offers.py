"""Taking what a result offers to do to the counters, for one character or for several."""

from station.table import commands
from station.table.characters import seats
from station.table.counters import effects, log
from station.table.model.characters import TABLE
from station.table.model.counters import HALF, Edit, OpenOffer, declared
from station.table.model.transaction import Transaction
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal


def take(tx: Transaction, command: commands.TakeOffer) -> None:
    state, roll = tx.state, tx.roll(command.roll)
    offer = next((each for each in state.offers.get(roll.id, ()) if each.name == command.offer), None)
    result = effects.counted(roll)
    if offer is None or not result or not result.outcome:
        raise Refusal(f"roll {roll.id} has no offer {command.offer!r}", UNKNOWN)
    named = (
        [(command.player, False)] if command.targets is None else [(each.player, each.half) for each in command.targets]
    )
    names = {_chosen(tx, offer, who): offer.name + HALF * half for who, half in named}
    if len(names) < len(named) or (offer.amount is None and any(half for _, half in named)):
        raise Refusal("name each target once, and halve only a loss")
    taken = log.taken_offers(tx, roll.id)
    # With `targets`, everyone is meant whom the sender can see.
    same = [each for each in taken if each.offer_name == offer.name]
    if offer.holder is None:
        same = [
            each
            for each in same
            if each.holder in names or (command.targets is not None and tx.sees(state.characters[each.holder or TABLE]))
        ]
    holders = [offer.holder or each or TABLE for each in (*names, *(each.holder for each in same))]
    for holder in holders:
        tx.guard(state.characters[holder].audience)
    tx.describe(f"{'taking' if command.take else 'taking back'} of “{offer.label}”", *holders, roll.by)
    wanted = list(names.items()) if command.take else []
    new = [each for each in wanted if each not in [(old.holder, old.offer) for old in same]]
    groups = {each.name: each.group for each in result.outcome.change_offers}
    rivals = {
        name for name, group in groups.items() if new and name != offer.name and group and group == groups[offer.name]
    }
    for old in taken:
        if old.offer_name in rivals or (old in same and (old.holder, old.offer) not in wanted):
            log.apply(tx, old, made=False)
    for chosen, name in new:
        _require_counter(tx, offer, offer.holder or chosen or TABLE)
        log.apply(tx, Edit(position=log.now(tx), holder=chosen, roll=roll.id, offer=name), made=True)


def _chosen(tx: Transaction, offer: OpenOffer, who: str | int | None) -> int | None:
    """None where the roll itself says whom it is for."""
    named = seats.id_of(tx, who)
    if offer.holder is not None and named not in (None, offer.holder):
        raise Refusal(f"that offer is not for {who}; change whose roll it is, or adjust the counter")
    if offer.holder is None and named is None and offer.side != "a":
        raise Refusal("that offer is for whichever player you choose; name one")
    return named if offer.holder is None else None


def _require_counter(tx: Transaction, offer: OpenOffer, holder: int) -> None:
    counter = declared(offer.game, offer.counter)
    if (
        counter.start is None
        and tx.state.sheet(TABLE if counter.shared else holder).get(offer.game, offer.counter) is None
    ):
        name = tx.state.name(holder) or "the table"
        raise Refusal(f"{name} has no {counter.label} yet; set that counter first", UNTIMELY)
