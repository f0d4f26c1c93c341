"""Read again: a new reading of the last throw takes the place of the old one, but not of what a person has said."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from station.games import RuleError
from station.table.answers import routing
from station.table.model.transaction import Transaction
from station.table.model.tray import LastThrow
from station.table.model.wanted import Landed, Pile, Play
from station.table.records import Box
from station.table.rolls import correcting, plays
from station.table.wanted import queue

Place = tuple[str | None, Box | None]  # a die's photo and box


def read_again(tx: Transaction, last: LastThrow, dice: Sequence[Landed], doubted: bool) -> list[Landed]:
    """Revise whatever has the last throw's dice. Returns those that are to be taken as newly thrown."""
    state = tx.state
    now: dict[Place, Landed | None] = dict.fromkeys(last.places.values())
    now |= {last.places[die.tray_id]: die for die in dice if die.tray_id in last.places}
    found = [die for die in dice if die.tray_id not in last.places]
    holders = [play for play in state.plays.values() if any(_place(die) in now for die in play.all_dice)]
    rolls = [roll for roll in map(tx.newest, last.rolls) if roll and roll.status == "resolved"]
    holders += map(plays.from_roll, rolls)
    held = [each for each in state.held.values() if any(_place(die) in now for die in each.dice)]
    tx.describe("second look")
    tx.remove(*held)
    fresh = [die for each in held for old in each.dice if (die := now.get(_place(old), old))]
    if not (holders or held):
        fresh = [die for die in now.values() if die]
    changed, overruled = False, False
    for play in holders:
        whole = play.params == plays.ANY and len(holders) == 1 and bool(play.answers)  # so it takes any dice
        revised = _revised(play, now, plays.sure(found) if whole else ())
        found = [] if whole else found
        overruled |= any(_differs(die, now.get(_place(die))) for die in play.dice if die.source == "typed")
        overruled |= whole and not any(_place(die) in now for die in play.dice)
        if changed_now := revised != play:
            queue.settle(tx, revised, "corrected") if play.roll else routing.proceed(tx, revised)
        changed |= changed_now
    in_use = {_place(die) for play in state.plays.values() for die in play.all_dice}
    in_use |= {(die.photo, die.box) for roll in tx.rolls for die in roll.dice} | set(map(_place, [*fresh, *found]))
    places = {die.tray_id: (die.photo, die.box) for die in dice if die.tray_id and die.box and _place(die) in in_use}
    state.tray = state.tray.but(last_throw=last.but(places=last.places | places))
    if (found or doubted) and rolls and not fresh:
        tx.say("Read again: more lies there than the roll has. Correct it if that is wrong.")
        return []
    if overruled:
        tx.say("Read again: what was corrected by hand stands.")
    elif not (changed or fresh or found):
        tx.say("Read again: the dice are as they were.")
    return [*fresh, *found]


def _place(die: Landed) -> Place:
    return die.photo, die.box


def _differs(old: Landed, new: Landed | None) -> bool:
    return new is not None and new.question is None and old.shown != new.shown


def _revised(play: Play, now: Mapping[Place, Landed | None], found: Pile) -> Play:
    """A die that was sure is not put in doubt again."""

    def pile(dice: Pile) -> Pile:
        looks = [(old, now.get(_place(old), old) if old.source == "read" else old) for old in dice]
        return tuple(
            new.but(side=old.side, earlier=old.earlier) if old.question or _differs(old, new) else old
            for old, new in looks
            if new
        )

    if play.params == plays.ANY and len(play.answers) == 1 and any(_place(die) in now for die in play.dice):
        dice = (*pile(play.dice), *found)
        return play if dice == play.dice or not dice else play.emptied().but(gathered=dice)
    answers, readings = list(play.answers), dict[Place, Landed]()
    for at, die in enumerate(play.dice):
        if die.source == "read" and (new := now.get(_place(die))) and _differs(die, new):
            answers = correcting.with_face(play, answers, at, *new.shown)
            readings[_place(die)] = new.but(earlier=die.earlier)
    if readings:
        with suppress(RuleError):  # a die now looks like a kind that the roll cannot have, so it stands as it was
            return correcting.corrected(play, answers, readings=readings)
    return play.but(gathered=pile(play.gathered), early=pile(play.early))
