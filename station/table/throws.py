"""A throw as the camera saw it: a claim, a second look, the answer to a doubt, or simply new dice."""

from collections.abc import Sequence

from station.table import claims, discards, owners, plays, rolls, routing, second_looks
from station.table.inputs import Knock, ThrownDice
from station.table.records import Photo
from station.table.state import Landed, LastThrow, TableState
from station.table.transaction import Transaction
from vision.dice.values import Die

MAX_NOTES = 20


def land(tx: Transaction, throw: ThrownDice, photo: Photo | None) -> None:
    """`photo` is None if the picture could not be kept."""
    state = tx.state
    previous = state.last_throw
    faces = tuple(sorted((die.kind, die.value) for die in throw.dice)) if throw.sure else None
    second_look = throw.again and previous is not None and bool(set(previous.ids) & set(throw.ids))
    if second_look and previous and faces and faces == previous.faces:
        tx.say("Read again: the dice are as they were.")
        return
    number = state.number()
    dice = [landed(state, die, photo, number) for die in throw.dice]
    photos = [photo] if photo else []
    if second_look and previous:
        dice = second_looks.keeping_corrections(tx, previous, throw, dice)
        if not dice:
            return
    awaiting = tuple(play.roll for play in state.plays if play.roll)
    first = previous if second_look and previous else None  # whose rolls this one revises
    state.last_throw = LastThrow(
        photo=photo.name if photo else None,
        number=number,
        ids=throw.ids,
        boxes=tuple(die.box for die in throw.dice),
        faces=faces,
        next_roll=first.next_roll if first else tx.next_id(),
        reopened=first.reopened if first else awaiting,
    )
    if claimant := state.player(state.claiming):
        discards.drop_held(state, [held for held in state.held if held.reason == "claim" and second_look])
        claims.throw(tx, claimant, dice, photos)
        return

    reopened = second_looks.take_back(tx, previous) if second_look and previous else []
    _note_knocks(state, throw.knocked)
    _give_up_plain_doubts(tx, throw)
    dice, photos = _with_held_dice(tx, throw, dice, photos)
    if throw.rival is not None and not throw.unexplained:
        routing.hold(tx, "moved", dice, photos, rival=[landed(state, die, photo, number) for die in throw.rival])
    elif throw.unexplained:
        routing.hold(tx, "unexplained", dice, photos, spots=list(throw.unexplained))
    elif len(reopened) == 1 and second_looks.was_given_by_hand(tx, reopened[0]):
        routing.give(tx, reopened[0], dice, photos)
    else:
        routing.route(tx, dice, photos)
    for play in reopened:
        if any(play is waiting for waiting in state.plays):
            rolls.settle(tx, play, "corrected")


def landed(state: TableState, die: Die, photo: Photo | None, throw: int) -> Landed:
    return Landed(
        kind=die.kind,
        value=die.value,
        colour=die.colour,
        source="read",
        photo=photo.name if photo else None,
        box=die.box,
        confidence=round(die.confidence, 4),
        rgb=die.rgb,
        doubt=die.doubt.value if die.doubt else None,
        throw=throw,
        question=None if die.sure else state.number(),
        guesses=() if die.sure else tuple((guess.kind, guess.value) for guess in die.guesses),
    )


def _note_knocks(state: TableState, knocks: Sequence[Knock]) -> None:
    for knock in knocks:
        was = knock.was
        for play in state.plays:
            locked = [*play.dice, *plays.sure(play.gathered), *plays.sure(play.early)]
            seen = [(die.kind, die.was or die.value, die.colour) for die in locked if die.box]
            if (was.kind, was.value, was.colour) in seen and len(play.notes) < MAX_NOTES:
                now = f" to {knock.now.value}" if knock.now.sure else ""
                play.notes.append(f"A {was.kind} was knocked from {was.value}{now}. It counts as it first fell.")
                break


def _give_up_plain_doubts(tx: Transaction, throw: ThrownDice) -> None:
    """With no check to say how many dice there are, a throw ends an unsure one unless it replaces its unsure dice."""
    thrown_by = _throwers(tx.state, throw)
    for play in list(tx.state.plays):
        if play.photographed and play.player not in thrown_by:
            continue
        if play.params == plays.ANY and play.gathered and (play.player is None or thrown_by & {play.player, None}):
            good = plays.sure(play.gathered)
            doubtful = [die for die in play.gathered if die.question is not None]
            picked_up = not all(_still_lies(die, throw) for die in doubtful)
            alike = {die.kind for die in throw.dice} <= {die.kind for die in doubtful}
            if not (len(throw.dice) <= len(doubtful) and len(throw.lying) >= len(good) and (picked_up or alike)):
                tx.state.plays.remove(play)
                discards.keep(tx.state, "unsure throw", play.player, roll=play.roll, plays=[play])
                tx.say("The throw before this one was never sure, so it was not counted.")


def _throwers(state: TableState, throw: ThrownDice) -> set[str | None]:
    dice = [Landed(kind=die.kind, value=die.value, colour=die.colour, rgb=die.rgb) for die in throw.dice]
    return {owner.player for owner in owners.by_owner(state, dice)}


def _still_lies(die: Landed, throw: ThrownDice) -> bool:
    left, top, width, height = die.box or (0, 0, 0, 0)
    return any(left < x < left + width and top < y < top + height for x, y in (each.centre for each in throw.lying))


def _with_held_dice(
    tx: Transaction, throw: ThrownDice, dice: list[Landed], photos: list[Photo]
) -> tuple[list[Landed], list[Photo]]:
    """Throwing again answers a question, unless it is plainly another player who threw."""
    thrown_by = _throwers(tx.state, throw)
    for held in [held for held in tx.state.held if not (held.lasts or held.photographed)]:
        others = {held.player, *(owner.player for owner in owners.by_owner(tx.state, held.dice))} - {None}
        if held.reason != "sides" and others and not thrown_by & {None, *others}:
            continue
        if held.reason == "unexplained" and len(throw.dice) <= len(held.spots) and len(throw.lying) >= len(held.dice):
            tx.state.held.remove(held)
            tx.secret_dice |= held.secret
            dice, photos = [*(die.but(throw=dice[0].throw) for die in held.dice), *dice], [*held.photos, *photos]
        else:
            discards.drop_held(tx.state, [held])
            tx.say("The throw before this one was left unanswered, so it was not counted.")
    return dice, photos
