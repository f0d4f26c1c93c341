"""Changing a roll after the fact. Each change is a re-run and a new revision; the old ones stay in the history."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from station import games
from station.games import RuleError, words
from station.table import commands
from station.table.answers import sides
from station.table.characters import colours, seats
from station.table.counters import log
from station.table.model import names
from station.table.model.audience import Audience
from station.table.model.transaction import Transaction
from station.table.model.wanted import Landed, Play
from station.table.records import Roll, RolledBowl
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.rolls import bowls, correcting, plays, recording
from station.table.wanted import queue

REVISIONS_RECALLED = 20  # whose dice a correction may bring back


def correct(tx: Transaction, command: commands.Correct) -> None:
    rerun(tx, tx.roll(command.roll), command.answers)


def correct_die(tx: Transaction, command: commands.CorrectDie) -> None:
    roll = tx.roll(command.roll)
    if command.die >= len(roll.dice):
        raise Refusal(f"roll {roll.id} has {len(roll.dice)} dice, numbered from 0, so no die {command.die}", UNKNOWN)
    if roll.dice[command.die].answer == len(roll.answers):
        raise Refusal(f"that die's throw is not complete; finish roll {roll.id} first, or put it back", UNTIMELY)
    shown = command.kind, command.value, command.face
    rerun(tx, roll, correcting.with_face(plays.from_roll(roll), roll.answers, command.die, *shown))


def rerun(tx: Transaction, roll: Roll, answers: Sequence[Any], placed: Sequence[RolledBowl] = ()) -> None:
    if roll.plain and not answers:
        raise Refusal("a plain roll needs its dice; undo it instead")
    stored, live = plays.from_roll(roll), _as_it_stands(tx, roll)
    earlier = [live, *map(plays.from_roll, islice(tx.earlier(roll), REVISIONS_RECALLED))]
    earlier = [each for each in earlier if (each.game, each.check) == (roll.game, roll.check)]
    with names.naming_sides(tx.state, stored):
        play = correcting.corrected(stored, answers, earlier, placed)
    _finish(
        tx, roll, live, play.but(pictures=tuple(each for version in earlier for each in version.pictures)), "corrected"
    )
    recording.teach(tx, roll, tx.roll(roll.id))


def _as_it_stands(tx: Transaction, roll: Roll) -> Play:
    """With any dice that were thrown for it after it was reopened."""
    return next((play for play in tx.state.plays.values() if play.roll == roll.id), None) or plays.from_roll(roll)


def _finish(tx: Transaction, roll: Roll, old: Play, play: Play, change: str) -> None:
    if (fewer := len(old.all_dice) - len(play.all_dice)) > 0:
        tx.say(f"Roll {roll.id} no longer uses {words.dice(fewer)}. Taking the change back restores them.")
    if len(play.bowls) < len(old.bowls):
        tx.say(f"Roll {roll.id} no longer uses its later bowls. Taking the change back restores them.")
    queue.settle(tx, play, change)


def apply(tx: Transaction, command: commands.Apply) -> None:
    roll, state = tx.roll(command.roll), tx.state
    old = _as_it_stands(tx, roll)
    by = seats.seat(tx, command.player) or old.by
    seats.show(tx, old.audience, by)
    if old.bowls and by and by == old.against:
        old = bowls.swapped(old)
    check = games.find_check(command.game or old.game, command.check or old.check)
    same_check = (check.game, check.name) == (old.game, old.check)
    given = old.given if same_check else {}
    request = state.request(roll.request)
    for row in state.rows(request) if request and same_check and by != old.by and roll.id >= request.first_roll else ():
        if (row.by, row.game, row.check) == (by, old.game, old.check):  # what was asked of the one who really threw it
            given = row.given
    given = given | (command.params or {})
    if command.modifier:
        any_dice = check.read_given(given).get("notation") == games.ANY_DICE
        given = check.with_modifier(given | {"notation": _spelled_out(roll)} if any_dice else given, command.modifier)
    against = old.by if old.against == by else old.against  # the two change places
    play = plays.new(partial(log.sheet_at, tx, (roll.id, 0)), check.game, check.name, given, by, against).but(
        **{name: getattr(old, name) for name in ("audience", "request", "follows", "roll", "pictures", "throws_left")},
        label=command.label or (old.label if same_check or old.request is not None else None),
        notes=() if old.plain else old.notes,
    )
    with names.naming_sides(state, play):
        play = _poured(tx, old, play.but(plain=old.plain and same_check and play.params == old.params))
    _finish(tx, roll, old, play, "applied")


def _spelled_out(roll: Roll) -> str:
    """A plain roll's dice in notation, each d% with a d10 as one percentile die."""
    kinds = [die.kind for die in roll.dice]
    for _ in range(min(kinds.count("d%"), kinds.count("d10"))):
        kinds[kinds.index("d%")] = "d100"
        kinds.remove("d10")
    if "d%" in kinds:
        raise Refusal("a tens die without its d10 cannot take a modifier; throw the pair")
    return "+".join(f"{kinds.count(kind)}{kind}" for kind in dict.fromkeys(kinds))


def _poured(tx: Transaction, old: Play, play: Play) -> Play:
    """Give a roll's answers to another check. The first must fit; later ones go in as far as they do."""
    loose = plays.sure((*old.gathered, *old.early))
    opposed, seen = any(die.side == "b" for die in old.all_dice), {each.answer: each for each in old.bowls}
    given = [(answer, [die for die in old.dice if die.answer == at]) for at, answer in enumerate(old.answers)]
    given += [(None, part) for side in "ab" if (part := [die for die in loose if die.side == side])]
    for at, (answer, dice) in enumerate(given):
        need = plays.run(play).needs
        dice = (
            [die.but(typed=None if die.photo else entry) for die, entry in zip(dice, answer, strict=True)]
            if answer and dice
            else dice
        )
        try:
            if need is None:
                raise RuleError("that check takes no dice; start it instead")
            if isinstance(need, games.Throw) and dice:
                play = plays.filled(_with_dice(tx, play, need, dice, dice[0].side if opposed else None))
            elif isinstance(need, games.Bowl):
                play = bowls.answered(play, bowls.typed(need, answer, len(play.answers), seen.get(at)))
            else:
                need.accept(answer)
                play = play.but(answers=(*play.answers, answer))
        except RuleError:
            if at == 0:
                raise
            break
    with suppress(RuleError):
        play = plays.filled(play)
    return play


def _with_dice(tx: Transaction, play: Play, need: games.Throw, dice: list[Landed], side: str | None) -> Play:
    groups = colours.by_owner(tx.state, dice)
    if side is None and need.then and len(groups) > 1:
        split, *others = sides.possible_splits(tx.state, play, groups)
        if others:
            raise Refusal("either colour could be side A; name the player whose check it is")
        a, b = (tuple(die.but(side=to) for each in groups if split[each] == to for die in groups[each]) for to in "ab")
        return sides.seated(tx.state, play, split).but(gathered=a, early=b)
    if side == "b" and need.then and not play.early:
        need.then.lacking(plays.entries(dice))
        return play.but(early=tuple(dice))
    if side not in (None, need.side):
        raise RuleError("those dice were the other side's")
    return play.but(gathered=(*play.gathered, *dice))


def reveal(tx: Transaction, command: commands.Reveal) -> None:
    """The only way by which anything secret becomes public."""
    tx.guard(Audience.GAME_MASTER, "reveal a roll")
    state = tx.state
    if command.request is not None:
        if (request := state.request(command.request)) is None:
            raise Refusal(f"there is no open request {command.request!r}", UNKNOWN)
        hidden = [roll for row in state.rows(request) if row.roll and (roll := tx.roll(row.roll)).secret]
        if not hidden:
            raise Refusal(f"request {command.request!r} has no secret roll", UNTIMELY)
    elif command.roll is None:
        raise Refusal("say which roll or request to reveal")
    elif not (hidden := [tx.roll(command.roll)])[0].secret:
        raise Refusal(f"roll {command.roll} is not secret", UNTIMELY)
    for roll in sorted(hidden, key=lambda roll: roll.id):
        seats.show(tx, Audience.PUBLIC, roll.by, roll.opponent_id)
        for play in (play for play in state.plays.values() if play.roll == roll.id):
            tx.put(play.but(audience=Audience.PUBLIC))
        queue.follow(tx, recording.revise(tx, roll, "revealed", secret=False), roll)
    if command.request is None and (roll := names.shown(state, hidden[0])).id < tx.next_id() - 1:  # no screen shows it
        tx.end_step()
        tx.say(f"Revealed, roll {roll.id}: {', '.join(filter(None, [roll.player, roll.title]))}: {roll.summary}")
