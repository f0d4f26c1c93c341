"""Undo takes back the newest step in its scope, and putting back does it again. Both replay what the step changed.

A step may lie under others' steps. Then only what it changed goes back, and theirs stands.
"""

from collections.abc import Iterable
from typing import Any

from station.table import commands
from station.table.characters import seats
from station.table.counters import log
from station.table.model.audience import Audience, Record
from station.table.model.characters import Character, Precedence, Presets
from station.table.model.state import TableState
from station.table.model.steps import Change, Step, called
from station.table.model.transaction import Transaction
from station.table.model.wanted import Play, Request, Wanted
from station.table.records import Roll
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.rolls import plays, recording
from station.table.wanted import queue, starting

GONE_ON = "that roll has gone on since, so the later throw must be undone first"


def done(state: TableState, viewer: Audience) -> Iterable[Step]:
    """The public knows of a secret step only if it made or changed a roll."""
    return (step for step in state.steps.values() if not step.undone and (step.rolls or viewer.sees(step.audience)))


def undone(state: TableState) -> list[Step]:
    """Newest first. What a step dropped is back already while that step is undone."""
    steps = [step for step in state.steps.values() if step.undone]
    ids = {step.id for step in steps}
    return sorted((step for step in steps if step.cause not in ids), key=lambda step: -step.at)


def newest(steps: Iterable[Step], last: Roll | None) -> Step | None:
    """Further back than the log reaches, there are only the rolls, of which `last` is the newest."""
    return max(steps, key=lambda step: step.at, default=None) or (_making_of(last) if last else None)


def _making_of(roll: Roll) -> Step:
    whose, audience = tuple(filter(None, (roll.by, roll.opponent_id))), Audience.of(roll.secret)
    revisions = {roll.id: (0, roll.revision)}
    return Step(id=-roll.id, what=called(roll), whose=whose, time=roll.time, audience=audience, rolls=revisions)


def undo(tx: Transaction, command: commands.Undo) -> None:
    if command.roll is not None:
        _take_roll_back(tx, tx.roll(command.roll), None)
        return
    own, by = command.scope == "own", seats.id_of(tx, command.player) if command.scope == "own" else None
    steps = [step for step in done(tx.state, tx.actor) if not own or (by in step.whose if by else not step.whose)]
    step = newest(steps, None if steps else tx.history.latest_of(by) if own else tx.history.latest())
    if step is None:
        raise Refusal(f"{tx.state.name(by)} has nothing to undo" if by else "there is nothing to undo", UNTIMELY)
    tx.guard(step.audience, "undo a secret roll")
    if command.only not in (None, f"step-{step.id}"):
        raise Refusal("the table has changed since, so nothing was undone; look again", UNTIMELY)
    if step.id < 0:
        _take_roll_back(tx, tx.roll(-step.id), None)
        return
    tx.replay(step, undone=True)
    # A player's own undo leaves them their seat.
    changes = tuple(
        each for each in step.changes if not (own and (each.kind, each.id, each.before) == ("characters", by, None))
    )
    _do(tx, step.but(changes=changes).inverted(), undoing=True)


def restore(tx: Transaction, command: commands.Restore) -> None:
    steps = undone(tx.state)
    if command.roll is not None:
        roll = tx.roll(command.roll, or_void=True)
        step = next((step for step in steps if roll.id in step.rolls and _left_it_so(tx, step, roll)), None)
        if step is None and roll.status == "void" and (before := next(tx.earlier(roll), None)):
            _give_content(tx, roll, before, "restored")
            return
        if step is None:
            raise Refusal(f"roll {roll.id} has not been undone", UNTIMELY)
    elif not (step := next((each for each in steps if tx.sees(each) and command.item in (None, each.id)), None)):
        gone = "that has been put back already, or is no longer kept"
        raise Refusal("there is nothing to put back" if command.item is None else gone, UNTIMELY)
    _put_back(tx, step)


def _left_it_so(tx: Transaction, undone_step: Step, roll: Roll) -> bool:
    """By content, since taking back other changes and making them again gives new revisions."""
    left = tx.history.find(roll.id, undone_step.rolls[roll.id][0])
    return left is not None and left.but(revision=roll.revision, change=roll.change) == roll


def resume(tx: Transaction, command: commands.Resume) -> None:
    roll = tx.roll(command.roll)
    if roll.status != "waiting":
        raise Refusal(f"roll {roll.id} is finished; correct it to change it", UNTIMELY)
    dropped = (each.after for step in undone(tx.state) if step.cause for each in step.changes)
    known = [play for play in (*tx.state.plays.values(), *dropped) if isinstance(play, Play) and play.roll == roll.id]
    tx.describe(f"resuming of roll {roll.id}", roll.by)
    queue.settle(
        tx, next((play for play in known if play.answers[: len(roll.answers)] == roll.answers), plays.from_roll(roll))
    )


def revert(tx: Transaction, command: commands.Revert) -> None:
    roll = tx.roll(command.roll)
    if command.revision is not None:
        wanted = tx.history.find(roll.id, command.revision)
        if wanted is None:
            raise Refusal(f"roll {roll.id} has no revision {command.revision}", UNKNOWN)
        if wanted.status != "resolved":
            raise Refusal(f"revision {wanted.revision} of roll {roll.id} has no result; name one that has", UNTIMELY)
        _give_content(tx, roll, wanted, "reverted")
        return
    steps = sorted(_steps_of(tx, roll), key=lambda step: -step.at)
    logged = filter(None, (tx.history.find(roll.id, step.rolls[roll.id][0]) for step in steps))
    changed = not steps and (roll.status == "waiting" or roll.change in ("corrected", "applied", "completed"))
    earlier = (each for each in (tx.earlier(roll) if changed else logged) if each.secret == roll.secret)
    if (before := next((each for each in earlier if each.status == "resolved"), None)) is None:
        raise Refusal(f"roll {roll.id} has no correction to take back; name a revision", UNTIMELY)
    _take_roll_back(tx, roll, before)
    tx.say(f"Roll {roll.id} is back as it was.")


def _steps_of(tx: Transaction, roll: Roll) -> list[Step]:
    return [step for step in done(tx.state, Audience.GAME_MASTER) if roll.id in step.rolls]


def _take_roll_back(tx: Transaction, roll: Roll, to: Roll | None) -> None:
    """To an earlier revision, or altogether. The steps that led on from there become one, which is undone."""
    later = [
        step
        for step in _steps_of(tx, roll)
        if len(step.rolls) == 1 and step.rolls[roll.id][0] >= (to.revision if to else 0)
    ]
    its_plays = {each.id for step in later for each in step.changes if each.kind == "plays"}
    for step in done(tx.state, Audience.GAME_MASTER):
        if step in later or (
            not step.rolls and any(each.kind == "plays" and each.id in its_plays for each in step.changes)
        ):
            tx.store("steps", step.id, None)
    tx.replay(_making_of(roll).but(id=tx.step.id, what=f"{'change to ' if to else ''}{called(roll)}"), undone=True)
    _give_content(tx, roll, to, "reverted")


def _give_content(tx: Transaction, roll: Roll, earlier: Roll | None, change: str) -> None:
    tx.remove(*(play for play in tx.state.plays.values() if play.roll == roll.id))
    again = _revised(tx, roll, earlier, change)
    queue.follow(tx, again, roll)
    if again.status == "waiting":
        queue.settle(tx, plays.from_roll(again))


def _revised(tx: Transaction, roll: Roll, earlier: Roll | None, change: str, **more: Any) -> Roll:
    if earlier is None or earlier.status == "void":
        return recording.revise(tx, roll, "undone", status="void")
    return recording.reinstate(tx, roll, earlier, change, **more)


def _put_back(tx: Transaction, step: Step) -> None:
    tx.replay(step, undone=False)
    tx.relearned += filter(None, [step.taught])
    coming = [each.after for each in step.changes if each.after]
    own = {(each.kind, each.id): each.before for each in step.changes}
    running: list[Wanted | Play] = [*tx.state.wanted.values(), *tx.state.plays.values()]
    in_the_way = [
        each for each in running if own.get((each.kind, each.id)) != each and any(_clash(each, new) for new in coming)
    ]
    starting.drop(tx, [each for each in in_the_way if isinstance(each, Wanted) or not each.roll])
    tx.remove(*in_the_way)
    _do(tx, step, undoing=False)


def _clash(old: Record, new: Record) -> bool:
    """A character has one check that repeats, and one roll in progress of each check."""
    if isinstance(old, Wanted) and isinstance(new, Wanted):
        return old.id != new.id and old.repeats and new.repeats and (old.by, old.audience) == (new.by, new.audience)
    return (
        isinstance(old, Play) and isinstance(new, Play) and (old.id == new.id or (old.key, old.by) == (new.key, new.by))
    )


def _do(tx: Transaction, step: Step, undoing: bool) -> None:
    state = tx.state
    for change in step.changes:
        _replay(tx, change, undoing)
    for roll_id, revisions in step.rolls.items():
        roll, (was, wanted) = tx.newest(roll_id), (tx.history.find(roll_id, each) for each in revisions)
        if roll and (roll.status != "void" or (wanted and not undoing)):
            revealed = {"secret": wanted.secret} if was and wanted and was.secret != wanted.secret else {}
            queue.place(tx, _revised(tx, roll, wanted, "reverted" if undoing else "restored", **revealed))
    for made, edits in ((False, step.edits_withdrawn), (True, step.edits_made)):
        for edit in edits:
            log.apply(tx, edit, made)
    for play in state.plays.values():
        if (play.roll and getattr(tx.newest(play.roll), "status", "") != "waiting") or not all(
            each in state.wanted for each in play.shared
        ):
            if not undoing:
                raise Refusal("that roll has changed since, so its dice cannot be put back", UNTIMELY)
            tx.remove(play)
    for row in (each.after for each in step.changes if isinstance(each.after, Wanted)):
        if row.request is not None and state.request(row.request) is None:  # which has been closed since
            tx.remove(row)
        elif row.roll and (roll := tx.newest(row.roll)) and row.id in state.wanted:
            queue.place(tx, roll)


def _replay(tx: Transaction, change: Change, undoing: bool) -> None:
    now, old, new = getattr(tx.state, change.kind).get(change.id), change.before, change.after
    if now is None and isinstance(old, Character | Presets | Precedence):
        now = _blank(old)
    if now is None or (old is None and isinstance(new, Play)):
        merged = new if old is None or (isinstance(new, Play) and not undoing) else None
    elif new is None:
        merged = _merged(now, old, blank) if old and (blank := _blank(old)) else None
    else:
        merged = new if now == old else _merged(now, old or _blank(new) or now, new)
    if isinstance(merged, Request) and (other := tx.state.request(merged.name)) and other.id != merged.id:
        raise Refusal(f"another request {merged.name!r} has been made since; close it first", UNTIMELY)
    if isinstance(merged, Character) and merged.seated:
        (seats.put_named if now and now.seated else seats.join)(tx, merged)
    elif isinstance(merged, Presets):
        tx.put(merged.but(saved=tuple(each for each in merged.saved if merged.called(each.name) is each)))
    elif merged and not (isinstance(merged, Play) and not merged.begun):
        tx.put(merged)
    elif now:
        tx.remove(now)


def _blank(record: Record) -> Record | None:
    """What there was before it was made, for a record that later steps may have built on."""
    if isinstance(record, Character):
        return record.but(seated=False, claiming=0)
    if isinstance(record, Play):
        return record.emptied().but(roll=None)
    return type(record)(id=record.id) if isinstance(record, Presets | Precedence) else None


def _merged(now: Record, old: Record, new: Record) -> Record:
    """`now`, changed in whatever `old` and `new` differ in, unless a later step has changed that too."""
    fields = {}
    for name in type(now).model_fields:
        was, wanted, current = (getattr(each, name) for each in (old, new, now))
        if isinstance(now, Play) and name == "answers" and current != was:
            raise Refusal(GONE_ON, UNTIMELY)
        if current == was:
            fields[name] = wanted
        elif name in now.sets:
            kept = [each for each in current if each in wanted or each not in was]
            fields[name] = (*kept, *(each for each in wanted if each not in was and each not in kept))
    return now.but(**fields)
