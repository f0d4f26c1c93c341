"""What the station's own camera has seen: a claim, a second look, the answer to a doubt, or simply new dice."""

from collections.abc import Collection, Sequence
from itertools import zip_longest

from station.table.answers import rethrows, routing, second_looks, secret_dice
from station.table.characters import colours
from station.table.inputs import Knock, ThrownDice
from station.table.model.transaction import Transaction
from station.table.model.tray import UNFOLLOWED, UNSEEN, LastThrow
from station.table.model.wanted import Landed
from station.table.records import Photo
from station.table.rolls import plays
from station.table.wanted.turns import Turn, turns_at
from vision.dice.values import Die, Guess

MAX_NOTES = 20


def land(
    tx: Transaction,
    throw: ThrownDice,
    photo: Photo | None,
    gone: Collection[int] = (),
    known_ids: Collection[int] = (),
    time_s: float = 0.0,
) -> None:
    """`photo` is None if it could not be kept. `gone` were taken out before it, and `known_ids` lie there now."""
    state, number = tx.state, tx.number()
    empty_before = not (throw.lying or throw.unexplained or throw.again)
    secret_dice.note_taken(tx, gone, known_ids, empty_before, for_good=not throw.again)
    secret_dice.note_picture(tx, photo)
    if empty_before:
        rethrows.give_up_cleared(tx, ())
    secret_ids = secret_dice.lying_ids(state)
    if throw.again and secret_ids & {UNFOLLOWED, UNSEEN, *throw.ids}:
        tx.say(secret_dice.NOT_READ_AGAIN)
        return
    ids: Sequence[int | None] = throw.ids or [None] * len(throw.dice)
    dice = [landed(tx, die, photo, number).but(tray_id=key) for die, key in zip(throw.dice, ids, strict=True)]
    if throw.again and (last := state.tray.last_throw) and last.places.keys() & set(throw.ids):
        dice = second_looks.read_again(tx, last, dice, doubted=bool(throw.unexplained))
    else:
        state.tray = state.tray.but(
            last_throw=LastThrow(places={die.tray_id: (die.photo, die.box) for die in dice if die.tray_id and die.box})
        )
    if dice:
        _note_knocks(tx, [knock for knock in throw.knocked if knock.id not in secret_ids])
        lying = (
            [landed(tx, die, photo, number).but(tray_id=key) for die, key in zip_longest(throw.lying, throw.lying_ids)]
            if state.keeping
            else []
        )
        _take(tx, throw, dice, lying, [landed(tx, die, photo, number) for die in throw.rival or ()], time_s)
        secret_dice.note_throw(tx, dice, time_s, followed=not throw.unexplained and throw.rival is None)


def _take(
    tx: Transaction, throw: ThrownDice, dice: list[Landed], lying: list[Landed], rival: list[Landed], time_s: float
) -> None:
    state, in_secret = tx.state, _goes_to_a_secret_roll(tx, dice)
    back = secret_dice.may_be_back(state, dice, time_s, throw.tumbled)
    if throw.placed:
        back = back or not secret_dice.lying_ids(state).isdisjoint(throw.ids)
        if not (in_secret or back):
            tx.say("Dice that were set down by hand were counted, as someone asked.")
    may_keep = state.keeping and (state.keeping.secret or not (in_secret or back or state.claiming))
    again = rethrows.in_tray(tx, throw, dice, lying) if may_keep else None
    if back and not (in_secret or again):
        routing.hold(tx, "back", dice)
    elif claimant := state.claiming:
        claim(tx, claimant.id, dice)
    else:
        _give_up_plain_doubts(tx, throw, dice)
        dice = _with_held_dice(tx, throw, dice)
        if throw.unexplained:
            routing.hold(tx, "unexplained", dice, spots=throw.unexplained, left_tray=throw.left_tray)
        elif throw.rival is not None and not (again and rethrows.same_either_way(again, throw)):
            routing.hold(tx, "moved", dice, rival=tuple(rival))
        elif again:
            routing.give(tx, Turn(again, "a", again.by), dice)
        else:
            routing.route(tx, dice)


def _goes_to_a_secret_roll(tx: Transaction, dice: Sequence[Landed]) -> bool:
    turns = turns_at(tx.state)
    if not turns.untold or not turns.untold[0].play.secret:
        return False
    own = all(turns.first(player).play.secret for player in colours.throwers(tx.state, dice) if player)
    return own or turns.takes_any_throw(turns.untold[0])


def claim(tx: Transaction, claimant: int, dice: Sequence[Landed]) -> None:
    """Nobody's colour is taken without a question."""
    anothers = [die for die in dice if colours.claimed_by(tx.state, [die], but=claimant)]
    if free := [die for die in dice if die not in anothers]:
        colours.claim(tx, claimant, free)
    if anothers:
        routing.hold(tx, "claim", anothers, by=claimant)


def take_out(tx: Transaction, gone: Collection[int], known_ids: Collection[int]) -> None:
    secret_dice.note_taken(tx, gone, known_ids, not known_ids, for_good=False)
    rethrows.note_taken(tx, known_ids)


def _guessed(guess: Guess) -> tuple[str, int] | tuple[str, int, str]:
    return (guess.kind, guess.value, guess.face) if guess.face else (guess.kind, guess.value)


def landed(tx: Transaction, die: Die, photo: Photo | None, throw: int) -> Landed:
    return Landed(
        kind=die.kind,
        value=die.value,
        face=die.face,
        emblem=die.emblem,
        colour=die.colour,
        source="read",
        photo=photo.name if photo else None,
        picture=photo,
        box=die.box,
        confidence=round(die.confidence, 4),
        rgb=die.rgb,
        doubt=die.doubt.value if die.doubt else None,
        throw=throw,
        question=None if die.sure else tx.number(),
        guesses=() if die.sure else tuple(map(_guessed, die.guesses)),
    )


def follow(tx: Transaction) -> None:
    """Note the rolls that have the last throw's dice, for a second look to find."""
    if last := tx.state.tray.last_throw:
        places = set(last.places.values())
        theirs = [roll.id for roll in tx.rolls if any((die.photo, die.box) in places for die in roll.dice)]
        tx.state.tray = tx.state.tray.but(last_throw=last.but(rolls=tuple(dict.fromkeys([*last.rolls, *theirs]))))


def _note_knocks(tx: Transaction, knocks: Sequence[Knock]) -> None:
    for knock in knocks:
        was = knock.was
        for play in tx.state.plays.values():
            seen = [(die.kind, die.was or die.value, die.colour) for die in plays.sure(play.all_dice) if die.box]
            if (was.kind, was.value, was.colour) in seen and len(play.notes) < MAX_NOTES and not play.secret:
                tx.put(play.but(notes=(*play.notes, knock.note)))
                break


def _give_up_plain_doubts(tx: Transaction, throw: ThrownDice, dice: Sequence[Landed]) -> None:
    """With no check to say how many dice there are, a throw ends an unsure one unless it replaces its unsure dice."""
    thrown_by = colours.throwers(tx.state, dice)
    for play in tx.state.plays.values():
        theirs = play.by in thrown_by or (not play.photographed and (play.by is None or None in thrown_by))
        if play.params == plays.ANY and play.gathered and theirs:
            doubtful = [die for die in play.gathered if die.question is not None]
            picked_up = not all(_still_lies(die, throw) for die in doubtful)
            alike = {die.kind for die in dice} <= {die.kind for die in doubtful}
            rest_lie = len(throw.lying) >= len(plays.sure(play.gathered))
            if not (len(dice) <= len(doubtful) and rest_lie and (picked_up or alike)):
                tx.drop("unsure throw", play.by, play)
                tx.say("The throw before this one was never sure, so it was not counted.")


def _still_lies(die: Landed, throw: ThrownDice) -> bool:
    left, top, width, height = die.box or (0, 0, 0, 0)
    return any(left < x < left + width and top < y < top + height for x, y in (each.centre for each in throw.lying))


def _with_held_dice(tx: Transaction, throw: ThrownDice, dice: list[Landed]) -> list[Landed]:
    """Throwing again answers a question, unless it is plainly another player who threw."""
    state = tx.state
    thrown_by, secret = colours.throwers(state, dice), _goes_to_a_secret_roll(tx, dice)
    for held in state.held.values():
        others = {held.by, *colours.throwers(state, held.dice)} - {None}
        anothers = held.reason != "sides" and others and not thrown_by & {None, *others}
        if held.lasts or held.photographed or anothers or held.secret != secret:
            continue
        if held.reason == "unexplained" and len(dice) <= len(held.spots) and len(throw.lying) >= len(held.dice):
            tx.remove(held)
            dice = [*(die.but(throw=dice[0].throw) for die in held.dice), *dice]
        else:
            routing.drop_held(tx, [held])
            tx.say("The throw before this one was left unanswered, so it was not counted.")
    return dice
