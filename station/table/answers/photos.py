"""A photo that a player took of their dice or of the bowl. It goes where their typed answer would.

Colours say nothing of whose the dice are, since the photo is in another light; and the tray's last throw, its claims
and its secret dice are left as they are.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from station.games import Bowl, Choice, Throw
from station.table.answers import bowl, rethrows, routing, secret_dice, tray, typed
from station.table.characters import seats
from station.table.model.audience import Audience
from station.table.model.state import TableState
from station.table.model.transaction import Transaction
from station.table.records import Photo
from station.table.refusal import UNTIMELY, Refusal
from station.table.rolls import plays
from station.table.wanted.turns import Turn, turns_at
from vision.dice.values import DiceReading
from vision.spheres.values import BowlReading

NO_DICE = "no dice are to be seen in that photo; take it from straight above, closer, and in good light"
GONE = "the roll is no longer waiting for {}; see what the table awaits now"
A_STRANGER = -2  # no character has this id, so its turns are those of a new player


def turn_of(state: TableState, name: str | None, actor: Audience) -> Turn:
    """What this player's next photo is read for."""
    turns, known = turns_at(state), state.called(name, actor)
    character = typed.sender(turns, known.id if known else A_STRANGER if name else None, actor)
    return next(turn for turn in turns.of(character) if turn.firm or isinstance(turn.need, Throw))


def land(tx: Transaction, name: str | None, reading: DiceReading, photo: Photo) -> None:
    """Every die in the photo is one throw. Raises Refusal."""
    character, number = seats.seat(tx, name), tx.number()
    dice, turns = [tray.landed(tx, die, photo, number) for die in reading.dice], turns_at(tx.state)
    character = typed.sender(turns, character, tx.actor)
    rethrows.in_photo(tx, character, dice, len(reading.unexplained))
    turn = turns_at(tx.state).taking(character, plays.entries(plays.sure(dice)))
    with _taking(tx, turn, character, photo):
        need, doubtful = turn.need, len(turn.pile) - len(plays.sure(turn.pile))
        if not dice:
            raise Refusal(NO_DICE)
        if not isinstance(need, Throw):
            raise Refusal(GONE.format("dice"), UNTIMELY)
        # A photo of the whole throw takes the place of any part of it, as when a blurred one is taken again.
        if turn.pile and (len(dice) > doubtful if need.count is None else len(dice) == need.count):
            turn = typed.start_over(tx, turn, "replaced dice")
            if reading.unexplained and turn.play.begun:
                tx.put(turn.play)
        if reading.unexplained:
            routing.hold(tx, "unexplained", dice, by=character, spots=reading.unexplained)
        else:
            routing.give(tx, turn, dice)


def rest(tx: Transaction, name: str | None, reading: BowlReading, photo: Photo) -> None:
    """Raises Refusal."""
    character, keyed = seats.seat(tx, name), tx.actor is Audience.GAME_MASTER
    turn = turn_of(tx.state, name, tx.actor)
    with _taking(tx, turn, character, photo):
        if not isinstance(turn.need, Bowl):
            raise Refusal(GONE.format("the bowl"), UNTIMELY)
        # Only the game master would be asked about a secret roll's bowl, and the player could not send a better photo.
        if turn.play.secret and not keyed and not bowl.fits(tx.state, turn.play, turn.need, reading):
            raise Refusal("the bowl cannot be played")
        problems = tuple(problem for problem in reading.problems if problem.blocking or not turn.play.secret)
        bowl.open_with(tx, turn.play, turn.need, replace(reading, problems=problems), photo)


@contextmanager
def _taking(tx: Transaction, turn: Turn, character: int | None, photo: Photo) -> Iterator[None]:
    play = turn.play
    typed.guard_turn(tx, turn, "photograph")
    with tx.blind(play.secret):
        if isinstance(turn.need, Choice):
            raise Refusal("the roll is waiting for a choice; make it, and then take the photo", UNTIMELY)
        if isinstance(turn.need, Throw) and turn.side == "b" and play.against and character and character == play.by:
            raise Refusal(f"it is {tx.state.name(play.against)}'s turn to throw", UNTIMELY)
        secret_dice.note_picture(tx, photo)
        # Another photo answers the questions about this player's last one, and none about the tray.
        theirs = [held for held in tx.state.held.values() if held.photographed and held.by == character]
        routing.drop_held(tx, [held for held in theirs if tx.sees(held)])
        yield
