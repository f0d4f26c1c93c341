"""A person's word on a bowl: one that could not be read, a tie that is on screen, or any bowl of a finished roll."""

from typing import Any

from station import games
from station.table import commands
from station.table.answers import bowl
from station.table.model.names import naming_sides
from station.table.model.transaction import Transaction
from station.table.model.wanted import Play
from station.table.records import RolledBowl, RolledSphere
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.rolls import bowls, correcting, plays
from station.table.steps import corrections
from station.table.wanted import queue

GONE = "that bowl is no longer on the table; see what it awaits now"


def correct_contact(tx: Transaction, command: commands.CorrectContact) -> None:
    play = _roll_of(tx, command)
    seen = _bowl_of(play, command)
    if command.contact >= len(seen.contacts):
        raise Refusal(f"{_called(play)} has no contact {command.contact}", UNKNOWN)
    answer = bowls.as_answer(seen)
    answer["contacts"][command.contact][f"{command.end}_colour"] = command.colour
    _replace(tx, command, play, seen, answer)


def set_bowl(tx: Transaction, command: commands.SetBowl) -> None:
    state, play = tx.state, _roll_of(tx, command)
    spheres = tuple(
        RolledSphere(owner=each.owner or each.side, side=each.side, centre=each.centre, radius=each.radius)
        for each in command.spheres
    )
    answer = {"spheres": [{"owner": each.side} for each in spheres], "contacts": command.contacts}
    need = plays.run(play).needs
    if not (play.open_bowl and isinstance(need, games.Bowl) and command.answer in (None, len(play.answers))):
        _replace(tx, command, play, _bowl_of(play, command).but(spheres=spheres), answer)
        return
    photo = play.open_bowl.photo
    seen = RolledBowl(photo=photo.name if photo else None, spheres=spheres, contacts=(), by_hand=True)
    _require_photo(command, seen.photo)
    with naming_sides(state, play):
        given = bowls.typed(need, answer, len(play.answers), seen)
    if seen.photo == state.tray.bowl_photo:
        state.tray = state.tray.but(spheres_in_bowl=len(spheres))
    queue.settle(tx, bowl.accepted(state, play, given, photo))


def _roll_of(tx: Transaction, command: commands.BowlCommand) -> Play:
    if command.to is None:
        if command.roll is None:
            raise Refusal("give the id of the bowl's roll as roll, or its key as to if it is still in progress")
        return plays.from_roll(tx.roll(command.roll))
    # A refusal of its own would tell the public that a secret roll had tied.
    found = [play for play in tx.state.plays.values() if play.key == command.to and tx.sees(play)]
    player = tx.state.called(command.player, tx.actor)
    found = [play for play in found if player is None or player.id in (play.by, play.against)]
    if not found:
        raise Refusal(GONE, UNTIMELY)
    tx.describe("change to the bowl", found[-1].by, found[-1].against)
    return found[-1]


def _bowl_of(play: Play, command: commands.BowlCommand) -> RolledBowl:
    found = [each for each in bowls.all_of(play) if command.answer in (None, each.answer)]
    if not found:
        place = "" if command.answer is None else f" as its answer {command.answer}"
        raise Refusal(GONE, UNTIMELY) if command.to else Refusal(f"{_called(play)} has no bowl{place}", UNKNOWN)
    _require_photo(command, found[-1].photo)
    return found[-1]


def _require_photo(command: commands.BowlCommand, photo: str | None) -> None:
    if command.photo not in (None, photo):
        raise Refusal("the spheres have been rolled again since that photo; look at the bowl as it is now", UNTIMELY)


def _called(play: Play) -> str:
    return f"roll {play.roll}" if play.roll else "that roll"


def _replace(tx: Transaction, command: commands.BowlCommand, play: Play, seen: RolledBowl, answer: Any) -> None:
    index, need = seen.answer, plays.run(play).asked[seen.answer]
    assert isinstance(need, games.Bowl)
    with naming_sides(tx.state, play):
        changed = bowls.typed(need, answer, index, seen.but(by_hand=True))
    answers = [*play.answers[:index], bowls.as_answer(changed), *play.answers[index + 1 :]]
    placed = [changed if each.answer == index else each for each in bowls.all_of(play)]
    if command.to is None:
        corrections.rerun(tx, tx.roll(command.roll), answers, placed)
        return
    new = correcting.corrected(play, answers, placed=placed)
    asked_about = play.open_bowl if len(new.answers) == len(play.answers) else None
    queue.settle(tx, new.but(open_bowl=asked_about), "corrected" if play.roll else None)
