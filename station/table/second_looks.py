"""Read again: a new reading of the last throw takes the place of the old one, but not of what a person has said."""

from collections.abc import Iterator, Sequence

from station.table import plays, spares
from station.table.inputs import ThrownDice
from station.table.records import Roll, RolledDie
from station.table.state import Landed, LastThrow, PendingRoll
from station.table.transaction import Transaction

ROLLS_SEARCHED = 200


def keeping_corrections(tx: Transaction, last: LastThrow, throw: ThrownDice, dice: Sequence[Landed]) -> list[Landed]:
    """The new reading, less its doubts about settled dice and its word against a person's. Empty if nothing is new."""
    state = tx.state
    piles: list[Sequence[RolledDie]] = [held.dice for held in state.held]
    piles += [pile for play in state.plays for pile in (play.dice, play.gathered, play.early)]
    piles += [roll.dice for roll in _rolls_of(tx, last) if roll.status == "resolved"]
    counted = {die.box: die for pile in piles for die in pile if _is_from(last, die)}
    replaced = tx.history.find(state.corrections[-1].roll, state.corrections[-1].before) if state.corrections else None
    if not counted and not (replaced and any(_is_from(last, die) for die in replaced.dice)):
        return list(dice)
    boxes = dict(zip(last.ids, last.boxes, strict=False))
    merged, news, overruled = [], bool(throw.unexplained or set(last.ids) - set(throw.ids)), False
    for die_id, die in zip(throw.ids, dice, strict=True):
        old = counted.get(boxes[die_id]) if die_id in boxes else None
        differs = old is None or (old.kind, old.value) != (die.kind, die.value)
        if old is None and die_id in boxes:  # a person has taken it out, or typed another in its place
            overruled = True
        elif old and old.doubt is None and (old.source == "typed" or die.question is not None):
            overruled |= differs and old.source == "typed"
            said = {name: getattr(old, name) for name in ("kind", "value", "source", "was", "doubt")}
            merged.append(die.but(**said, question=None, guesses=()))
        else:
            news |= differs or bool(old and old.doubt) or bool(state.held)
            merged.append(die)
    if news and sum(roll.creature is not None for roll in _rolls_of(tx, last)) > 1:
        tx.say(
            "Read again: the dice look different now, but have been dealt to the creatures. Correct any that is wrong."
        )
        return []
    if overruled:
        tx.say("Read again: what was corrected by hand stands.")
    elif not news:
        tx.say("Read again: the dice are as they were.")
    return merged if news else []


def take_back(tx: Transaction, last: LastThrow) -> list[PendingRoll]:
    """Remove the last throw from wherever it went, so that its new reading takes its place."""
    state = tx.state
    reopened = [plays.from_roll(roll) for roll in _rolls_of(tx, last) if roll.status == "resolved"]
    for play in reopened:
        play.touched = state.number()
    state.plays += reopened
    state.held = [held for held in state.held if not any(_is_from(last, die) for die in held.dice)]
    for play in state.plays:
        if any(_is_from(last, die) for die in play.dice):  # what was typed or chosen after it may still apply
            given = spares.of(play, plays.run(play)).items()
            later = {role: each for role, each in given if not (isinstance(each, Landed) and _is_from(last, each))}
            play.spare |= later
        while any(_is_from(last, die) for die in play.dice):
            play.gathered = plays.unlock(play)
        play.kept = min(play.kept, len(play.answers))
        play.gathered = [die for die in play.gathered if not _is_from(last, die)]
        play.early = [die for die in play.early if not _is_from(last, die)]
    state.plays = [play for play in state.plays if play.begun]
    return reopened


def was_given_by_hand(tx: Transaction, play: PendingRoll) -> bool:
    """A person has said whose roll it is, or what for, so its dice are not shared out again by their colours."""
    roll, need = tx.roll(play.roll), plays.awaited_throw(play)
    return bool(need and need.then is None and any(each.change == "applied" for each in (roll, *tx.earlier(roll))))


def _rolls_of(tx: Transaction, last: LastThrow) -> Iterator[Roll]:
    """Those that have its dice. Others may have been typed since."""
    newer = range(max(last.next_roll, tx.next_id() - ROLLS_SEARCHED), tx.next_id())
    for roll in map(tx.newest, reversed([*last.reopened, *newer])):
        if roll and any(_is_from(last, die) for die in roll.dice):
            yield roll


def _is_from(last: LastThrow, die: RolledDie) -> bool:
    return die.photo == last.photo if last.photo else getattr(die, "throw", None) == last.number
