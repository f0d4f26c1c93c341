"""Which pictures show secret dice: the photo of their own throw, and every later one for as long as they lie there."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from station.table import bowl, throws
from station.table.inputs import ThrownDice
from station.table.records import Photo, Roll, RolledDie
from station.table.state import Held, PendingRoll, SecretThrow, TableState
from station.table.transaction import Transaction
from vision.spheres.values import BowlReading

KEPT = 2000  # past this many throws that were never revealed, the oldest are hidden with every photo before them
UNKNOWN_DIE = 0  # in place of an id, for one that the watcher cannot follow: only an empty tray proves that it has gone
NOT_READ_AGAIN = "Secret dice lie there, so nothing was read again. Correct the roll instead, or take them out."


def lie_in_view(state: TableState, known_ids: Collection[int]) -> bool:
    """`known_ids` are the dice that the watcher has in the tray now. One reported taken may only have been hidden."""
    return any(
        each.lying or each.in_bowl or any(die in known_ids for die in each.taken) for each in state.secret_throws
    )


def land(
    tx: Transaction, throw: ThrownDice, photo: Photo | None, gone: Collection[int], known_ids: Collection[int]
) -> None:
    """A throw under the station's own camera, with the ids of the dice taken out before it."""
    state = tx.state
    empty_before = not (throw.lying or throw.unexplained or throw.again)
    _note_taken(state, gone, known_ids, empty_before, for_good=not throw.again)
    _note_picture(state, photo)
    secret_ids = {die for each in state.secret_throws for die in each.lying}
    if throw.again and secret_ids & {UNKNOWN_DIE, *throw.ids}:
        tx.say(NOT_READ_AGAIN)
        return
    knocked = tuple(knock for knock in throw.knocked if knock.id not in secret_ids)
    throws.land(tx, replace(throw, knocked=knocked) if knocked != throw.knocked else throw, photo)
    name, boxes = photo.name if photo else None, {die.box for die in throw.dice}
    if any(die.photo == name and die.box in boxes for holder in _secret_holders(tx) for die in _dice_of(holder)):
        unfollowed = throw.unexplained or throw.rival or not throw.ids
        lying = (*throw.ids, *([UNKNOWN_DIE] if unfollowed else []))
        state.secret_throws = (*state.secret_throws, SecretThrow(photo=name, lying=lying))


def rest(tx: Transaction, reading: BowlReading, photo: Photo | None, again: bool = False) -> None:
    """The bowl at rest."""
    state = tx.state
    # Spheres that were never made out may still lie there when none is seen.
    if not again and (reading.playable or (state.spheres_in_bowl and not reading.spheres)):
        state.secret_throws = tuple(_changed(each, in_bowl=False) for each in state.secret_throws)
    _note_picture(state, photo)
    if again and any(each.in_bowl for each in state.secret_throws):
        tx.say(NOT_READ_AGAIN)
        return
    found = bowl.awaiting(state)
    bowl.rest(tx, reading, photo, again)
    if found and found[0].secret and (reading.spheres or photo):
        state.secret_throws = (*state.secret_throws, SecretThrow(photo=photo.name if photo else None, in_bowl=True))


def take_out(tx: Transaction, gone: Collection[int], known_ids: Collection[int]) -> None:
    _note_taken(tx.state, gone, known_ids, not known_ids, for_good=False)


def declare_clear(tx: Transaction, _: object) -> None:
    """For when the camera cannot tell, as after a restart."""
    tx.guard(True, "say that the secret dice are gone")
    tx.state.secret_throws = tuple(_changed(each, lying=(), taken=(), in_bowl=False) for each in tx.state.secret_throws)


def after_restart(state: TableState) -> None:
    """The watcher numbers its dice afresh."""
    state.secret_throws = tuple(
        _changed(each, lying=(UNKNOWN_DIE,) if each.lying else (), taken=()) for each in state.secret_throws
    )


def update(tx: Transaction) -> None:
    """Hide the photos of secret dice, wherever they came from, and free those whose every roll is now public."""
    state = tx.state
    if state.last_throw and state.last_throw.photo:
        state.newest_photo = max(state.newest_photo, int(state.last_throw.photo))
    in_use = {name for holder in _secret_holders(tx) for name in _photos_of(holder)}
    if not (in_use or state.secret_throws):
        return
    new = in_use - {each.photo for each in state.secret_throws}
    state.secret_throws = (*state.secret_throws, *(SecretThrow(photo=name) for name in sorted(new)))
    in_use |= {name for item in state.discarded if item.secret for each in item.holders for name in _photos_of(each)}
    for roll in {roll.id: roll for roll in tx.rolls}.values():
        state.secret_throws = tuple(filter(None, (_after(each, roll, in_use) for each in state.secret_throws)))
    kept = [each for each in state.secret_throws if each.photo or each.lying or each.in_bowl or each.also_in]
    for each in kept[:-KEPT]:
        state.photos_hidden_through = max(state.photos_hidden_through, *map(int, each.photos), 0)
    state.secret_throws = tuple(kept[-KEPT:])
    if tx.confirmed:  # a lesson's picture and value are public
        hidden = {name for each in kept for name in each.photos}
        tx.confirmed = [face for face in tx.confirmed if face.photo not in hidden]


def _after(throw: SecretThrow, roll: Roll, in_use: Collection[str]) -> SecretThrow | None:
    if throw.photo not in _photos_of(roll) and roll.id not in throw.rolls:
        return throw
    others = tuple(each for each in throw.rolls if each != roll.id)
    if roll.secret:
        return _changed(throw, rolls=(*others, roll.id))
    return _changed(throw, rolls=others) if others or throw.photo in in_use else None


def _note_taken(state: TableState, gone: Collection[int], known: Collection[int], empty: bool, for_good: bool) -> None:
    def after(throw: SecretThrow) -> SecretThrow:
        dice = (*throw.lying, *throw.taken)
        lying = tuple(die for die in dice if die in known or not (empty or die in gone or die in throw.taken))
        return _changed(throw, lying=lying, taken=() if for_good else tuple(die for die in dice if die not in lying))

    state.secret_throws = tuple(after(each) if each.lying or each.taken else each for each in state.secret_throws)


def _note_picture(state: TableState, photo: Photo | None) -> None:
    if photo:
        state.newest_photo = max(state.newest_photo, int(photo.name))
        state.secret_throws = tuple(
            _changed(each, also_in=(*each.also_in, photo.name)) if each.lying or each.in_bowl else each
            for each in state.secret_throws
        )


def _changed(throw: SecretThrow, **fields: object) -> SecretThrow:
    same = all(getattr(throw, name) == value for name, value in fields.items())
    return throw if same else throw.model_copy(update=fields)


def _secret_holders(tx: Transaction) -> Iterator[Roll | PendingRoll | Held]:
    holders: list[Roll | PendingRoll | Held] = [*{roll.id: roll for roll in tx.rolls}.values()]
    holders += [*tx.state.plays, *tx.state.held]
    return (each for each in holders if each.secret)


def _dice_of(holder: Roll | PendingRoll | Held) -> Iterable[RolledDie]:
    return [*holder.dice, *holder.gathered, *holder.early] if isinstance(holder, PendingRoll) else holder.dice


def _photos_of(holder: Roll | PendingRoll | Held) -> set[str]:
    open_bowl = holder.open_bowl if isinstance(holder, PendingRoll) else None
    return {photo.name for photo in (*holder.photos, open_bowl.photo if open_bowl else None) if photo}
