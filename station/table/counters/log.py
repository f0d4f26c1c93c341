"""Keeping the counters true to the rolls and edits: the log's entries are changed, and each difference is carried on.

One transaction carries them only so far, and leaves the rest in the state's `behind` for the next.
"""

from collections.abc import Collection, Iterable
from functools import partial
from typing import Any

from station.games import ChangeOffer, words
from station.table.counters import effects
from station.table.model.characters import TABLE
from station.table.model.counters import ANY_GAME, Edit, Entry, OpenOffer, Operation, Position, Sheet
from station.table.model.transaction import Transaction
from station.table.records import Roll
from station.table.rolls import plays, recording

ENTRIES_AT_ONCE = 40  # about 0.04 s on a PC, if each is a roll to run again
ROLLS_WITH_OFFERS = 12


def sheet_at(tx: Transaction, position: Position, holder: int) -> Sheet:
    """A holder's counters just before that position."""
    entry = tx.counter_log.next_entry(holder, position)
    return entry.before if entry else tx.state.sheet(holder)


def now(tx: Transaction) -> Position:
    return tx.next_id() - 1, tx.number()


def edit(tx: Transaction, holder: int, operations: Iterable[Operation]) -> None:
    """One that changes nothing is not logged, or it could take effect after some later correction."""
    sheet, operations = tx.state.sheet(holder), tuple(operations)
    if sheet.after(operations) != sheet:
        apply(tx, Edit(position=now(tx), holder=holder, operations=operations), made=True)


def apply(tx: Transaction, edit: Edit, made: bool) -> None:
    """Make an edit, or withdraw it."""
    tx.edited(edit, made)
    if edit.roll is None:
        _put(tx, edit.holder or TABLE, edit.position, edit.operations if made else ())
    elif roll := tx.newest(edit.roll):
        others = [each for each in taken_offers(tx, roll.id) if each.position != edit.position]
        _rewrite(tx, roll, [*others, edit] if made else others)


def taken_offers(tx: Transaction, roll_id: int) -> list[Edit]:
    taken = {entry.position: entry for entry in tx.counter_log.entries_of(roll_id) if entry.offer}
    return [Edit(position=at, holder=taken[at].chosen, roll=roll_id, offer=taken[at].offer) for at in sorted(taken)]


def follow(tx: Transaction, backlog: Collection[tuple[Position, int]] = ()) -> list[Roll]:
    """Call it once, after the throw or command. Returns the rolls that it has run again.

    The `backlog` is left for later, so that a new roll's counters do not wait behind an old correction.
    """
    for roll in {roll.id: roll for roll in tx.rolls}.values():
        old = tx.history.find(roll.id) if roll.revision > 1 else None
        if old and any(effects.of_roll(tx.state, old).values()) and not tx.counter_log.entries_of(roll.id):
            tx.say(f"The counters cannot follow roll {roll.id}, which is older than their log. Check them by hand.")
        elif roll.game != ANY_GAME or (old and old.game != ANY_GAME):
            _rewrite(tx, roll, taken_offers(tx, roll.id) if old else [])
    state, own = tx.state, {roll.id: roll for roll in tx.rolls}
    for _ in range(ENTRIES_AT_ONCE):
        if not (todo := set(state.behind).difference(backlog)):
            break
        position = min(todo)[0]
        if position[1] == 0:
            _run_again(tx, position, quietly=position[0] in own)
        due = [holder for at, holder in state.behind if at == position]
        state.behind = tuple(each for each in state.behind if each[0] != position)
        for holder in due:
            _hand_on(tx, holder, position)
    return [roll for key, roll in {roll.id: roll for roll in tx.rolls}.items() if own.get(key) is not roll]


def _rewrite(tx: Transaction, roll: Roll, taken: list[Edit]) -> None:
    """Make a roll's entries say what it does now, with these of its offers taken."""
    result = effects.counted(roll)
    offers = {offer.name: offer for offer in result.outcome.change_offers} if result and result.outcome else {}
    new = {(roll.id, 0): effects.of_roll(tx.state, roll)}
    for each in taken:
        # It stays taken while the roll is undone, or offers no such thing.
        new[each.position] = {each.holder or TABLE: []}
        if offer := offers.get(each.offer_name):
            offer = offer.halved() if each.half else offer
            holder = _named_by(offer, roll) or each.holder or (TABLE if offer.who == "a" else None)
            holders = dict.fromkeys((change.who for change in offer.changes), holder)
            effects.add_changes(new[each.position], tx.state, roll.game, offer.changes, holders)
    for entry in tx.counter_log.entries_of(roll.id):
        made = new.setdefault(entry.position, {}).setdefault(entry.holder, [])
        made += [] if made else _built_on(tx, entry)
    sources = {each.position: {"offer": each.offer, "chosen": each.holder} for each in taken}
    for position, by_holder in new.items():
        for holder, operations in by_holder.items():
            _put(tx, holder, position, tuple(operations), roll=roll.id, **sources.get(position, {}))
    _list_offers(tx, roll, offers.values(), taken)


def _built_on(tx: Transaction, entry: Entry) -> list[Operation]:
    """The values that a roll began from outlast it, if later entries go on from them."""
    later = tx.counter_log.next_entry(entry.holder, (entry.position[0], entry.position[1] + 1))
    return [each for each in entry.operations if each.kind == "start"] if later and later.operations else []


def _put(tx: Transaction, holder: int, position: Position, operations: tuple[Operation, ...], **source: Any) -> None:
    there = tx.counter_log.next_entry(holder, position)
    before = there.before if there else tx.state.sheet(holder)
    entry = Entry(holder=holder, position=position, before=before, operations=operations, **source)
    if entry != there:
        tx.counter_log.write(entry, new=there is None or there.position != position)
        _fall_behind(tx, position, holder)
        if there is None and position[1]:  # the newest edit, whose result the rest of the transaction may read
            tx.store("sheets", holder, before.after(operations))


def _fall_behind(tx: Transaction, position: Position, holder: int) -> None:
    tx.state.behind = tuple({*tx.state.behind, (position, holder)})


def _hand_on(tx: Transaction, holder: int, position: Position) -> None:
    entry = tx.counter_log.next_entry(holder, position)
    if entry is None:  # lost in a rescue
        return
    after = entry.before.after(entry.operations)
    later = tx.counter_log.next_entry(holder, (position[0], position[1] + 1))
    if later is None and after != tx.state.sheet(holder):
        tx.store("sheets", holder, after)
    elif later and later.before != after:
        tx.counter_log.write(later.but(before=after))
        _fall_behind(tx, later.position, holder)


def _run_again(tx: Transaction, position: Position, quietly: bool) -> None:
    """A roll takes the values that its counters now had at the time. If that needs other dice, it stands."""
    roll = tx.newest(position[0])
    result = effects.counted(roll) if roll else None
    if roll is None or result is None:
        return
    check = result.check
    found = plays.from_counters(check, result.params, roll.by, roll.opponent_id, partial(sheet_at, tx, position))
    changed = {
        name: value
        for name, value in found.items()
        if effects.follows_counter(roll, name) and value != result.params[name]
    }
    if changed and (again := recording.run_again(tx, roll, changed)):
        _rewrite(tx, again, taken_offers(tx, roll.id))
    elif changed and not quietly:
        names = words.listed(check.parameters[name].label.partition(" (")[0] for name in changed)
        tx.say(f"Roll {roll.id} would have needed other dice with this change to {names}, so it stands.")


def _named_by(offer: ChangeOffer, roll: Roll) -> int | None:
    return {"a": roll.by, "b": roll.opponent_id}.get(offer.who)


def _list_offers(tx: Transaction, roll: Roll, offers: Iterable[ChangeOffer], taken: list[Edit]) -> None:
    listed = tuple(
        OpenOffer(
            name=offer.name,
            label=offer.label,
            game=roll.game,
            counter=offer.changes[0].counter,
            side=offer.who,
            holder=_named_by(offer, roll),
            taken=tuple(each.holder for each in taken if each.offer_name == offer.name),
            halved=tuple(each.holder for each in taken if each.offer_name == offer.name and each.half),
            amount=offer.loss,
        )
        for offer in offers
    )
    if listed != tx.state.offers.get(roll.id, ()):
        tx.store("offers", roll.id, listed or None)
        for old in list(tx.state.offers)[:-ROLLS_WITH_OFFERS]:
            tx.store("offers", old, None)
