"""Which of a roll's dice are thrown again: those that are named, that left the tray, or that a new photo changes."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from station.games import RuleError, throw, words
from station.table import commands
from station.table.answers import secret_dice
from station.table.characters import colours
from station.table.inputs import ThrownDice
from station.table.model.transaction import Transaction
from station.table.model.wanted import Landed, Play, Rethrow, Wanted
from station.table.records import Roll
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.rolls import plays, rethrowing
from station.table.wanted import queue
from station.table.wanted.turns import turns_at


def rethrow(tx: Transaction, command: commands.Rethrow) -> None:
    roll, places = tx.roll(command.roll), tuple(command.dice)
    if roll.status != "resolved":
        raise Refusal(f"roll {roll.id} is not finished; throw the dice that it still needs first", UNTIMELY)
    for place, times in Counter(places).items():
        if not 0 <= place < len(roll.dice):
            raise Refusal(
                f"roll {roll.id} has {words.dice(len(roll.dice))}, numbered from 0, so no die {place}", UNKNOWN
            )
        if times > 1:
            raise Refusal(f"die {place} is named twice; name each die once")
    earlier = next((each.rethrow for each in queue.rethrows_of(tx.state, roll.id)), None)
    tx.describe(f"call to throw dice of roll {roll.id} again", roll.by)
    wanted = _want(tx, roll, Rethrow(roll=roll.id, dice=earlier.dice if earlier else (), places=places))
    if command.answer is not None:
        if len(command.answer) != len(places):
            raise Refusal(
                f"that is {words.amount(len(command.answer), 'face')} for {words.dice(len(places))}; give one each"
            )
        dice = tuple(_typed(roll, place, entry) for place, entry in zip(places, command.answer, strict=True))
        queue.settle(tx, Play(**wanted.purpose(), wanted=wanted.id, gathered=dice))
        secret_dice.note_throw(tx, dice)


def _typed(roll: Roll, place: int, entry: Any) -> Landed:
    kind = roll.dice[place].kind
    try:
        (die,) = throw(1, kind).accept([entry])
    except RuleError as error:
        raise Refusal(f"die {place} of roll {roll.id} is a {kind}: {error}") from error
    return Landed(kind=kind, value=die.value, face=die.face)


def keep(tx: Transaction, command: commands.Keep) -> None:
    roll = tx.roll(command.roll)
    tx.describe(f"keeping of roll {roll.id}", roll.by)
    queue.withdraw(tx, queue.rethrows_of(tx.state, roll.id), "dice that were thrown again")


def _want(tx: Transaction, roll: Roll, rethrow: Rethrow) -> Wanted:
    queue.withdraw(tx, queue.rethrows_of(tx.state, roll.id), "dice that were thrown again")
    wanted = rethrowing.wanted(roll, rethrow, tx.number())
    return tx.put(wanted if tx.state.is_present(wanted.by) else wanted.but(by=None))


def _open_roll(tx: Transaction) -> tuple[Roll, Rethrow] | None:
    keeping = tx.state.keeping
    roll = tx.newest(keeping.roll or 0) if keeping else None
    if not (keeping and keeping.rethrow and roll and roll.status == "resolved"):
        return None
    if roll.secret and roll.id != tx.next_id() - 1:  # a public roll since has ended it
        return None
    dice = plays.from_roll(roll).dice  # which may have been corrected since
    if len(dice) == len(keeping.rethrow.dice):
        dice = tuple(map(rethrowing.moved, dice, keeping.rethrow.dice))
    return roll, keeping.rethrow.but(dice=dice)


def in_tray(tx: Transaction, thrown: ThrownDice, dice: Sequence[Landed], lying: Sequence[Landed]) -> Play | None:
    """The play that these dice go to, if they are some of the open roll's, thrown beside the rest of it."""
    if not (found := _open_roll(tx)):
        return None
    (roll, keeping), knocks = found, {knock.id: knock for knock in thrown.knocked}
    now = _as_they_lie(keeping.dice, lying, knocks, by_face=not roll.secret)
    last = [place for place, die in enumerate(keeping.dice) if die.answer == keeping.dice[-1].answer]
    gone = tuple(place for place in last if place not in now)
    anothers = colours.throwers(tx.state, dice) - {None, roll.by, *colours.throwers(tx.state, keeping.dice)}
    if len(gone) == len(last) or anothers or not {die.kind for die in dice} & {roll.dice[place].kind for place in gone}:
        return None
    placed = tuple(now.get(place, die.but(tray_id=None)) for place, die in enumerate(keeping.dice))
    notes = tuple(knocks[die.tray_id].note for die in now.values() if die.tray_id in knocks)
    return plays.opened(
        tx.state, _want(tx, roll, Rethrow(roll=roll.id, dice=placed, places=gone, seen_in="tray", notes=notes))
    )


def same_either_way(play: Play, thrown: ThrownDice) -> bool:
    """Whether the dice that may have been kept or thrown show the faces that they had, so that nobody need be asked."""
    if not (play.rethrow and thrown.rival) or len(thrown.rival) >= len(thrown.dice) + len(thrown.lying):
        return False
    had = {(play.rethrow.dice[place].kind, play.rethrow.dice[place].value) for place in play.rethrow.places}
    maybe_kept = {(die.kind, die.value) for die in thrown.dice if die not in thrown.rival}
    return maybe_kept <= had and all(die in (*thrown.dice, *thrown.lying) for die in thrown.rival)


def _as_they_lie(
    dice: Sequence[Landed], lying: Sequence[Landed], knocked: Collection[int], by_face: bool
) -> dict[int, Landed]:
    """By place. A die that the watcher does not know, as after a restart, may be known `by_face`."""
    by_id = {die.tray_id: die for die in lying}
    strangers = [die for die in lying if by_face and die.tray_id not in {each.tray_id for each in dice}]
    found = {}
    for place, die in enumerate(dice):
        if die.tray_id is None and (same := [each for each in strangers if each.shown == die.shown]):
            strangers.remove(same[0])
            found[place] = rethrowing.moved(die, same[0])
        elif die.tray_id is not None and die.tray_id in (*by_id, *knocked):
            found[place] = rethrowing.moved(die, by_id.get(die.tray_id, die))
    return found


def note_taken(tx: Transaction, known_ids: Collection[int]) -> None:
    """Once none of its dice lies in the tray, a roll is over. No undo puts them back there."""
    for wanted in _cleared(tx, known_ids):
        if not wanted.owed:
            tx.store(wanted.kind, wanted.id, None)
    give_up_cleared(tx, known_ids)


def give_up_cleared(tx: Transaction, known_ids: Collection[int]) -> None:
    """Stop waiting for the rest of a re-throw whose kept dice have gone."""
    for wanted in _cleared(tx, known_ids):
        if wanted.rethrow and wanted.rethrow.seen_in == "tray":
            queue.withdraw(tx, [wanted], "dice that were thrown again")
            tx.say(f"The tray was cleared before all its dice were thrown again, so roll {wanted.rethrow.roll} stands.")
            tx.end_step()


def _cleared(tx: Transaction, known_ids: Collection[int]) -> Iterator[Wanted]:
    for wanted in tx.state.wanted.values():
        ids = {die.tray_id for die in wanted.rethrow.dice if die.tray_id} if wanted.rethrow else None
        if ids and ids.isdisjoint(known_ids):
            yield wanted


def in_photo(tx: Transaction, character: int | None, dice: Sequence[Landed], unread: int) -> None:
    """Make a photo of all of a roll's dice its sender's next throw, if it is open or they are to throw some again."""
    due = turns_at(tx.state).first(character).play
    if due.rethrow and not due.secret:
        roll = tx.roll(due.rethrow.roll)
        if len(dice) + unread == len(roll.dice) > len(due.rethrow.places) and due.by == roll.by:
            _want(tx, roll, Rethrow(roll=roll.id, places=tuple(range(len(roll.dice))), seen_in="photo"))
        return
    if not (found := _open_roll(tx)) or found[0].by != character:
        return
    roll, whole = found[0], len(found[0].dice)
    if due.secret != roll.secret and tx.state.insists(due):
        return
    with tx.blind(roll.secret):
        if len(dice) + unread == whole:
            _want(tx, roll, Rethrow(roll=roll.id, places=tuple(range(whole)), seen_in="photo"))
        elif dice and Counter(die.kind for die in dice) < Counter(die.kind for die in roll.dice):
            raise Refusal(
                f"photograph all {words.dice(whole)}, with those that you keep; or tap “Keep these” to end the roll"
            )
