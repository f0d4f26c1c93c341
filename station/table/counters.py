"""Keeping the counters true to the rolls: whatever a transaction did to a roll is followed through from here."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from station.games import ChangeOffer, Resolution, RuleError, words
from station.table import counter_effects as effects
from station.table import plays, rolls
from station.table.counter_effects import Holders, Operations
from station.table.counter_log import Entry, Position
from station.table.counter_values import ANY_GAME, Operation, Sheet, applied, sheet_of, store
from station.table.records import Roll
from station.table.state import TABLE_ID, OpenOffer
from station.table.transaction import Transaction

MAX_FOLLOWED = 200  # later rolls that one correction may run again
MAX_ADOPTED = 5000  # rolls from before the log began, that one correction may bring into it
ROLLS_WITH_OFFERS = 12


def follow_through(tx: Transaction) -> None:
    """Call it once, after everything else in a transaction."""
    derivation = Derivation(tx)
    for roll in {roll.id: roll for roll in tx.rolls}.values():
        derivation.revised(roll)
    derivation.finish()


def sheet_at(tx: Transaction, position: Position, holder: int) -> Sheet:
    """A holder's counters just before that position."""
    entry = tx.counter_log.next_entry(holder, position)
    return entry.before if entry else sheet_of(tx.state, holder)


def sheets_before(tx: Transaction, roll: Roll) -> Callable[[int], Sheet]:
    adopt(tx, roll.id)
    return partial(sheet_at, tx, (roll.id, 0))


def counts(roll: Roll) -> bool:
    """A secret roll waits until it is revealed, since everyone can see the counters."""
    return roll.status == "resolved" and not roll.secret


def result_of(roll: Roll) -> Resolution | None:
    """None for a roll that does not count, or whose game is no longer installed."""
    try:
        return plays.resolved(roll.game, roll.check, roll.params, roll.answers) if counts(roll) else None
    except RuleError:
        return None


def adopt(tx: Transaction, roll_id: int) -> None:
    """Extend the log back to a roll made before it began, working backwards from the values that were stored."""
    state = tx.state
    first = tx.history.next_id() if state.counters_from is None else state.counters_from
    state.counters_from = first if first - roll_id > MAX_ADOPTED else min(first, roll_id)
    for roll in filter(None, map(tx.history.find, reversed(range(state.counters_from, first)))):
        result = result_of(roll) if roll.carried else None
        carried = effects.carried_operations(roll, result, effects.holders_of(state, roll)) if result else {}
        for holder, operations in carried.items():
            later = sheet_at(tx, (roll.id, 0), holder)
            found = {each.counter: each.value for each in operations if each.kind in ("start", "typed")}
            before = applied(later, _setting(roll.game, found))
            after = applied(before, operations)
            by_hand = {name: later.get(roll.game, name) for name in found}
            by_hand = {name: value for name, value in by_hand.items() if value != after.get(roll.game, name)}
            own = Entry(holder=holder, position=(roll.id, 0), before=before, operations=tuple(operations), roll=roll.id)
            tx.counter_log.write(own, new=True)
            if by_hand:
                edit = Entry(
                    holder=holder, position=(roll.id, 1), before=after, operations=_setting(roll.game, by_hand)
                )
                tx.counter_log.write(edit, new=True)


def _setting(game: str, values: dict[str, Any]) -> tuple[Operation, ...]:
    return tuple(Operation(kind="set", game=game, counter=name, value=value) for name, value in values.items())


class Derivation:
    """Changes entries of the log, and then carries each difference forward, in order, until it ends or is current."""

    def __init__(self, tx: Transaction) -> None:
        self._tx, self._log = tx, tx.counter_log
        self._stale: dict[Position, set[int]] = {}  # the entries whose results have yet to be handed on
        self._found_other_values: set[Position] = set()
        self._followed = 0

    def revised(self, roll: Roll) -> None:
        tx, state = self._tx, self._tx.state
        old = tx.history.find(roll.id) if roll.revision > 1 else None
        if roll.game == ANY_GAME and (old is None or old.game == ANY_GAME):
            return
        adopt(tx, roll.id)
        if old is None and counts(roll):
            state.game_in_play = roll.game
        if old and not self._log.entries_of(roll.id) and any(_own_operations(tx, old).values()):
            tx.say(f"The counters cannot follow roll {roll.id}, which is older than their log. Check them by hand.")
        else:
            self.rewrite(roll)

    def edit(self, holder: int, operations: Iterable[Operation]) -> None:
        self._put(holder, self.now(), tuple(operations))

    def now(self) -> Position:
        adopt(self._tx, self._tx.next_id())
        return self._tx.next_id() - 1, 1 + self._tx.state.number()  # step 1 is `adopt`'s

    def rewrite(self, roll: Roll, taken: dict[Position, tuple[str, int | None]] | None = None) -> None:
        """Make a roll's entries say what it does now. `taken`, if given, replaces its taken offers."""
        state = self._tx.state
        old = self._log.entries_of(roll.id)
        taken = taken_offers(old) if taken is None else taken
        result, holders = result_of(roll), effects.holders_of(state, roll)
        outcome = result.outcome if result else None
        offers = {offer.name: offer for offer in outcome.change_offers} if outcome else {}
        new = {(roll.id, 0): _own_operations(self._tx, roll)}
        for position, (name, chosen) in taken.items():
            if name in offers and (holder := _receiver(offers[name], holders, chosen)) is not None:
                changes = [change._replace(who="a") for change in offers[name].changes]
                new[position] = effects.add_changes({}, state, roll.game, changes, Holders(holder, None))
        for entry in old:
            made = new.setdefault(entry.position, {}).setdefault(entry.holder, [])
            made[:0] = _outlasting(entry, made, holders)
        for position, by_holder in new.items():
            offer, chosen = taken.get(position, (None, None))
            for holder, operations in by_holder.items():
                self._put(holder, position, tuple(operations), roll=roll.id, offer=offer, chosen=chosen)
        self._list_offers(roll, offers.values(), holders, list(taken.values()))

    def finish(self) -> None:
        while self._stale:
            position = min(self._stale)
            if position[1] == 0:
                self._run_again(position)
            for holder in self._stale.pop(position):
                self._hand_on(holder, position)

    def _put(self, holder: int, position: Position, operations: tuple[Operation, ...], **source: Any) -> None:
        there = self._log.next_entry(holder, position)
        before = there.before if there else sheet_of(self._tx.state, holder)
        entry = Entry(holder=holder, position=position, before=before, operations=operations, **source)
        if entry != there:
            self._log.write(entry, new=there is None or there.position != position)
            self._stale.setdefault(position, set()).add(holder)

    def _hand_on(self, holder: int, position: Position) -> None:
        entry = self._log.next_entry(holder, position)
        assert entry is not None
        after = applied(entry.before, entry.operations)
        later = self._log.next_entry(holder, (position[0], position[1] + 1))
        if later is None:
            store(self._tx.state, holder, after)
        elif later.before != after:
            self._log.write(later.model_copy(update={"before": after}))
            self._stale.setdefault(later.position, set()).add(holder)
            self._found_other_values.add(later.position)

    def _run_again(self, position: Position) -> None:
        """A roll takes the values that its counters now had at the time. If that needs other dice, it stands."""
        tx = self._tx
        roll = tx.newest(position[0])
        result = result_of(roll) if roll else None
        if roll is None or result is None or roll.creature:
            return
        check, holders = result.check, effects.holders_of(tx.state, roll)
        typed = {name: value for name, value in roll.params.items() if name not in roll.inherited}
        found = effects.remembered(check, typed, holders, partial(sheet_at, tx, position))
        changed = {
            name: value
            for name, value in found.items()
            if effects.follows_counter(roll, name) and value != result.params[name]
        }
        if not changed:
            return
        self._followed += 1
        if self._followed > MAX_FOLLOWED:
            tx.say(f"Only {MAX_FOLLOWED} later rolls were worked out again. The others count as they were.")
        elif again := rolls.run_again(tx, roll, changed):
            self.rewrite(again)
        elif position in self._found_other_values:
            names = words.listed(check.parameters[name].label.partition(" (")[0] for name in changed)
            tx.say(f"Roll {roll.id} would have needed other dice with this change to {names}, so it stands.")

    def _list_offers(
        self, roll: Roll, offers: Iterable[ChangeOffer], holders: Holders, taken: list[tuple[str, int | None]]
    ) -> None:
        listed = [each for each in self._tx.state.change_offers if each.roll != roll.id]
        listed += [
            OpenOffer(
                roll=roll.id,
                name=offer.name,
                label=offer.label,
                game=roll.game,
                counter=offer.changes[0].counter,
                side=offer.who,
                holder=_named_by(offer, holders),
                taken=tuple(chosen for name, chosen in taken if name == offer.name),
            )
            for offer in offers
        ]
        newest = sorted({each.roll for each in listed})[-ROLLS_WITH_OFFERS:]
        self._tx.state.change_offers = [each for roll_id in newest for each in listed if each.roll == roll_id]


def taken_offers(entries: Iterable[Entry]) -> dict[Position, tuple[str, int | None]]:
    return {entry.position: (entry.offer, entry.chosen) for entry in entries if entry.offer}


def _named_by(offer: ChangeOffer, holders: Holders) -> int | None:
    """The player whom an offer is for, if the roll says."""
    holder = {"a": holders.a, "b": holders.b}.get(offer.who)
    return None if holder == TABLE_ID else holder


def _receiver(offer: ChangeOffer, holders: Holders, chosen: int | None) -> int | None:
    return _named_by(offer, holders) or chosen or (holders.a if offer.who == "a" else None)


def _own_operations(tx: Transaction, roll: Roll) -> Operations:
    """What a roll does with no tap."""
    result, holders = result_of(roll), effects.holders_of(tx.state, roll)
    if result is None or result.outcome is None or roll.creature:
        return {}
    carried = effects.carried_operations(roll, result, holders)
    return effects.add_changes(carried, tx.state, roll.game, result.outcome.changes, holders)


def _outlasting(entry: Entry, made: list[Operation], holders: Holders) -> list[Operation]:
    """Undoing a roll, or changing its check, keeps the value that its player began from or typed for it."""
    still_set = {(each.game, each.counter) for each in made if each.kind in ("start", "typed")}
    return [
        each if entry.holder in holders else each.model_copy(update={"kind": "start"})
        for each in entry.operations
        if each.kind in ("start", "typed") and (each.game, each.counter) not in still_set
    ]
