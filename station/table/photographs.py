"""A photo that a player took of their dice or of the bowl. It goes where their typed answer would.

Colours say nothing of whose the dice are, since the photo is in another light; and the tray's last throw, its claims
and its secret dice are left as they are.
"""

from collections.abc import Sequence
from dataclasses import replace

from station.games import Bowl, Choice, Throw
from station.table import bowl, discards, players, plays, routing, throws
from station.table.records import Photo
from station.table.refusal import BAD, UNTIMELY, Refusal
from station.table.state import Landed, TableState
from station.table.transaction import Transaction
from station.table.turns import Turn, Turns
from vision.dice.values import DiceReading
from vision.spheres.values import BowlReading, Problem

NO_DICE = "no dice are to be seen in that photo; take it from straight above, closer, and in good light"
NOT_THE_SECRET_ROLLS = "that photo does not fit the secret roll; ask the game master what to throw"


def turn_of(state: TableState, name: str | None) -> Turn:
    """What this player's next photo is read for."""
    player = state.player(name)
    turns = Turns(state).of(player.name if player else name)
    return next(turn for turn in turns if turn.firm or isinstance(turn.need, Throw))


def land(tx: Transaction, name: str | None, reading: DiceReading, photo: Photo) -> None:
    """Every die in the photo is one throw. Raises Refusal."""
    state = tx.state
    player, number = players.seated_name(state, name), state.number()
    dice = [throws.landed(state, die, photo, number) for die in reading.dice]
    turn = Turns(state).for_dice(player, dice)
    _begin(tx, turn, player, photo)
    if not dice:
        raise _misfit(tx, turn, NO_DICE)
    if not isinstance(turn.need, Throw):
        raise _misfit(tx, turn, "the roll is no longer waiting for dice; see what the table awaits now", UNTIMELY)
    _drop_replaced_dice(tx, turn, turn.need, dice, player)
    if reading.unexplained:
        routing.hold(tx, "unexplained", dice, [photo], spots=list(reading.unexplained), player=player)
    else:
        routing.give_to(tx, player, dice, [photo])


def rest(tx: Transaction, name: str | None, reading: BowlReading, photo: Photo) -> None:
    """Raises Refusal."""
    player = players.seated_name(tx.state, name)
    turn = turn_of(tx.state, player)
    play, need = turn.play, turn.need
    _begin(tx, turn, player, photo)
    if not isinstance(need, Bowl):
        raise _misfit(tx, turn, "the roll is no longer waiting for the bowl; see what the table awaits now", UNTIMELY)
    # Only the game master would be asked about a secret roll's bowl, and the player could not send a better photo.
    if play.secret and tx.public and not bowl.fits(tx.state, play, need, reading):
        raise Refusal(NOT_THE_SECRET_ROLLS)
    bowl.open_with(tx, play, need, replace(reading, problems=_shown(reading, play.secret)), photo)


def _shown(reading: BowlReading, secret: bool) -> tuple[Problem, ...]:
    return tuple(problem for problem in reading.problems if problem.blocking or not secret)


def _begin(tx: Transaction, turn: Turn, player: str | None, photo: Photo) -> None:
    state, play = tx.state, turn.play
    # What a secret roll needs after its first throw would tell how those dice fell.
    tx.guard(play.secret and (play.begun or play.creature is not None), "photograph the dice of this secret roll")
    if isinstance(turn.need, Choice):
        raise _misfit(tx, turn, "the roll is waiting for a choice; make it, and then take the photo", UNTIMELY)
    if isinstance(turn.need, Throw) and turn.side == "b" and play.opponent and player and player == play.player:
        raise _misfit(tx, turn, f"it is {play.opponent}'s turn to throw", UNTIMELY)
    state.newest_photo = max(state.newest_photo, int(photo.name))
    # Another photo answers the questions about this player's last one, and none about the tray.
    discards.drop_held(state, [held for held in state.held if held.photographed and held.player == player])


def _drop_replaced_dice(tx: Transaction, turn: Turn, need: Throw, dice: Sequence[Landed], player: str | None) -> None:
    """A photo of the whole throw takes the place of any part of it, as when a blurred one is taken again."""
    play, pile = turn.play, turn.pile
    whole = len(dice) > len(pile) - len(plays.sure(pile)) if need.count is None else len(dice) == need.count
    if pile and whole:
        discards.keep(tx.state, "replaced dice", player, roll=play.roll, plays=[play.model_copy(deep=True)])
        pile.clear()
        if not play.begun:
            tx.state.plays = [other for other in tx.state.plays if other is not play]


def _misfit(tx: Transaction, turn: Turn, problem: str, status: int = BAD) -> Refusal:
    return Refusal(NOT_THE_SECRET_ROLLS) if turn.play.secret and tx.public else Refusal(problem, status)
