"""A person's word on a bowl: one that could not be read, a tie that is on screen, or any bowl of a finished roll."""

from typing import Any

from station import games
from station.table import bowl, commands, corrections, plays, rolls
from station.table.records import RolledBowl, RolledSphere
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.state import PendingRoll
from station.table.transaction import Transaction

GONE = "that bowl is no longer on the table; see what it awaits now"


def correct_contact(tx: Transaction, command: commands.CorrectContact) -> None:
    play = _roll_of(tx, command)
    seen = _bowl_of(play, command)
    if command.contact >= len(seen.contacts):
        raise Refusal(f"{_called(play)} has no contact {command.contact}", UNKNOWN)
    answer = bowl.as_answer(seen)
    answer["contacts"][command.contact][f"{command.end}_colour"] = command.colour
    _replace(tx, command, play, seen, answer)


def set_bowl(tx: Transaction, command: commands.SetBowl) -> None:
    play = _roll_of(tx, command)
    spheres = tuple(
        RolledSphere(owner=each.owner or each.side, side=each.side, centre=each.centre, radius=each.radius)
        for each in command.spheres
    )
    answer = {"spheres": [{"owner": each.side} for each in spheres], "contacts": command.contacts}
    need = plays.run(play).needs
    if not (play.open_bowl and isinstance(need, games.Bowl) and command.answer in (None, len(play.answers))):
        _replace(tx, command, play, _bowl_of(play, command).model_copy(update={"spheres": spheres}), answer)
        return
    photo = play.open_bowl.photo.name if play.open_bowl.photo else None
    _require_photo(command, photo)
    given = bowl.typed(play, need, answer, len(play.answers), RolledBowl(photo=photo, spheres=spheres, contacts=()))
    if photo == tx.state.bowl_photo:
        tx.state.spheres_in_bowl = len(spheres)
    bowl.accept(tx.state, play, given.model_copy(update={"by_hand": True}))
    rolls.settle(tx, play)


def _roll_of(tx: Transaction, command: commands.BowlCommand) -> PendingRoll:
    if command.to is None:
        if command.roll is None:
            raise Refusal("give the id of the bowl's roll as roll, or its key as to if it is still in progress")
        return plays.from_roll(tx.roll(command.roll))
    # A refusal of its own would tell the public that a secret roll had tied.
    found = [play for play in tx.state.plays if play.key == command.to and not (play.secret and tx.public)]
    player = tx.state.player(command.player)
    found = [play for play in found if player is None or player.name in (play.player, play.opponent)]
    if not found:
        raise Refusal(GONE, UNTIMELY)
    return found[-1]


def _bowl_of(play: PendingRoll, command: commands.BowlCommand) -> RolledBowl:
    found = [each for each in bowl.all_of(play) if command.answer in (None, each.answer)]
    if not found:
        place = "" if command.answer is None else f" as its answer {command.answer}"
        raise Refusal(GONE, UNTIMELY) if command.to else Refusal(f"{_called(play)} has no bowl{place}", UNKNOWN)
    _require_photo(command, found[-1].photo)
    return found[-1]


def _require_photo(command: commands.BowlCommand, photo: str | None) -> None:
    if command.photo not in (None, photo):
        raise Refusal("the spheres have been rolled again since that photo; look at the bowl as it is now", UNTIMELY)


def _called(play: PendingRoll) -> str:
    return f"roll {play.roll}" if play.roll else "that roll"


def _replace(tx: Transaction, command: commands.BowlCommand, play: PendingRoll, seen: RolledBowl, answer: Any) -> None:
    index, before = seen.answer, play.answers
    need = plays.run(play).asked[index]
    assert isinstance(need, games.Bowl)
    changed = bowl.typed(play, need, answer, index, seen).model_copy(update={"by_hand": True})
    answers = [*before[:index], bowl.as_answer(changed), *before[index + 1 :]]
    bowls = [changed if each.answer == index else each for each in bowl.all_of(play)]
    if command.to is None:
        corrections.rerun(tx, tx.roll(command.roll), answers, bowls)
        return
    kept = games.correct(play.game, play.check, play.params, answers, before).answers
    play.answers = answers
    plays.keep_bowls(play, bowls)
    while len(play.answers) > len(kept):
        plays.unlock(play)
        play.open_bowl = None
    if play.roll:
        play.kept = len(play.answers)
    rolls.settle(tx, play, "corrected" if play.roll else None)
