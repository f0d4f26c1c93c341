"""A play goes on or becomes a roll, and the queue follows: what the roll answers, and what it calls for."""

from typing import Any

from station.games import Offer, words
from station.table.model import names
from station.table.model.audience import Audience
from station.table.model.characters import TABLE, Precedence
from station.table.model.counters import ANY_GAME
from station.table.model.state import TableState
from station.table.model.transaction import Transaction
from station.table.model.wanted import Play, Request, Result, Rethrow, Wanted
from station.table.records import Roll
from station.table.refusal import UNTIMELY, Refusal
from station.table.rolls import plays, recording, rethrowing
from station.table.wanted.turns import first_throw

MAX_PLAYS = 64
ANSWERED_KEPT = 20  # one-off rolls that are on no board, each of which is wanted again if its roll is undone
SCORES = ("total", "successes", "hits", "mib")  # the outcome's keys that a board can show, best first
VERDICTS = ("success", "hit")


def settle(tx: Transaction, play: Play, change: str | None = None) -> None:
    """Record a play that has resolved, and keep one that has not. A `change` revises its roll either way."""
    state, play = tx.state, plays.plainly_advantaged(tx.state, plays.filled(play))
    outcome = plays.run(play).outcome
    tx.remove(*(each for each in state.plays.values() if each.id == play.id or (play.roll and each.roll == play.roll)))
    if not change and (outcome or not play.secret):
        _has_thrown(tx, play, finished=bool(outcome))
    if outcome and play.shared:
        _deal(tx, play)
    elif outcome and play.rethrow:
        tx.remove(*rethrows_of(state, play.rethrow.roll))
        settle(tx, rethrowing.rethrown(tx.roll(play.rethrow.roll), play.rethrow, play.dice), "rethrown")
    elif outcome or (change and play.roll):
        _record(tx, play, change)
    if play.begun and not outcome:
        if len(state.plays) >= MAX_PLAYS:
            raise Refusal(f"{MAX_PLAYS} rolls are waiting already; finish or cancel them first", UNTIMELY)
        tx.put(play.but(id=play.id or tx.number(), touched=tx.number()))


def _record(tx: Transaction, play: Play, change: str | None) -> None:
    before, outcome = tx.newest(play.roll) if play.roll else None, plays.run(play).outcome
    if play.set_aside and outcome and (play.secret or not outcome.then):
        unused = (
            f"Thrown with it, and not used: {words.listed(f'{die.value} on a {die.kind}' for die in play.set_aside)}."
        )
        play = play.but(set_aside=(), notes=(*play.notes, unused))
    follow(tx, roll := recording.record(tx, play, change), before, play)
    if outcome and roll.throws_left and (change == "rethrown" or (not change and roll.id == tx.next_id() - 1)):
        stop_keeping(tx, play.audience)
        tx.put(rethrowing.wanted(roll, Rethrow(roll=roll.id, dice=play.dice), tx.number()))
    due = (
        next((each for each in tx.state.wanted.values() if each.follows == roll.id and each.owed), None)
        if play.set_aside
        else None
    )
    if due and (follower := plays.opened(tx.state, due)):
        settle(tx, follower.but(gathered=play.set_aside))


def rethrows_of(state: TableState, roll_id: int) -> list[Wanted]:
    return [each for each in state.wanted.values() if each.rethrow and each.rethrow.roll == roll_id]


def stop_keeping(tx: Transaction, audience: Audience, whose: int | None = None) -> None:
    """End the roll that has throws left, or only if it is theirs. A public step must not touch a secret one."""
    if tx.state.keeping:
        kept = [each for each in tx.state.wanted.values() if each.rethrow and not each.owed]
        tx.remove(
            *(each for each in kept if audience.sees(each.audience) and (whose is None or each.by in (None, whose)))
        )


def _has_thrown(tx: Transaction, play: Play, finished: bool) -> None:
    state = tx.state
    stop_keeping(tx, play.audience)
    if finished and play.advantaged and (advantaged := state.character(play.by)):
        tx.put(advantaged.but(advantage=None))
    if finished and not play.rethrow:  # damage that was not thrown after its attack is not wanted any more
        tx.remove(
            *(each for each in _optional(state, play.by) if each.id != play.wanted and each.audience is play.audience)
        )
    sharing = [state.wanted[each].by for each in play.shared if each in state.wanted]
    for character in filter(None, {play.by, play.against, play.thrower, *sharing}):
        known = state.precedence.get(character) or Precedence(id=character)
        if finished or known.next_at:
            tx.put(known.but(next_at=0, rolled_at=tx.step.id if finished else known.rolled_at))
    wanted = state.wanted.get(play.wanted or 0)
    if finished and wanted and wanted.repeats:
        # A carried value that was typed is for the first roll, and the counter goes on from there.
        carried = [name for name in plays.run(play).check.carries if name in wanted.given]
        memory = {"sides": wanted.sides | play.sides, "last_against": play.against}
        tx.put(wanted.but(fresh=False, inherited=(*wanted.inherited, *(() if play.secret else carried)), **memory))
    if finished and play.game != ANY_GAME and not play.secret:
        tx.put(state.characters[TABLE].but(game=play.game))


def _optional(state: TableState, by: int | None) -> list[Wanted]:
    begun = {play.wanted for play in state.plays.values()}
    return [
        each for each in state.wanted.values() if each.optional and each.by == by and each.owed and each.id not in begun
    ]


def _deal(tx: Transaction, pool: Play) -> None:
    """Creatures' shared throw is dealt out from left to right."""
    dice = sorted(pool.dice, key=lambda die: (die.photo or "", die.box[0]) if die.box else ("typed", 0))
    for wanted in [tx.state.wanted[each] for each in pool.shared]:
        share = []
        for kind, count in (first_throw(tx.state, wanted) or {}).items():
            share += [die.but(typed=None) for die in dice if die.kind == kind][:count]
            dice = [die for die in dice if die.kind != kind] + [die for die in dice if die.kind == kind][count:]
        if play := plays.opened(tx.state, wanted):
            settle(tx, play.but(gathered=tuple(share), audience=pool.audience))


def follow(tx: Transaction, roll: Roll, before: Roll | None, play: Play | None = None) -> None:
    """Call it for each revision."""
    place(tx, roll, play.wanted if play else None)
    due, state = _due(roll), tx.state
    if before and _kinds(before) != _kinds(roll):
        withdraw(tx, rethrows_of(state, roll.id), "dice that were thrown again")
    if due == _due(before) and (before is None or before.by == roll.by) and roll.status != "void":
        return
    called_for = [each for each in state.wanted.values() if each.follows == roll.id] if before else []
    withdraw(tx, [each for each in called_for if each.owed], f"dice that followed roll {roll.id}")
    if made := next((each.roll for each in called_for if each.roll), None):
        tx.say(f"Roll {made} followed from roll {roll.id}, and stands. Undo it if it is now wrong.")
    elif due and (roll.change != "revealed" or roll.id == tx.next_id() - 1):
        follow_up(tx, roll, due, roll.by, thrower=play.thrower if play else None)


def _kinds(roll: Roll) -> tuple[int | None, list[str]]:
    """What a re-throw of its dice rests on."""
    return roll.by, [die.kind for die in roll.dice if roll.status == "resolved"]


def _due(roll: Roll | None) -> Offer | None:
    """A secret roll calls for nothing by itself, since everyone would see from that how it fell."""
    result = plays.result_of(roll) if roll and not roll.secret else None
    return result.outcome.then if result and result.outcome else None


def follow_up(tx: Transaction, roll: Roll, offer: Offer, by: int | None, thrower: int | None = None) -> Wanted:
    """Want one roll that comes of another, and has its audience."""
    against = roll.opponent_id if by == roll.by else None
    play = plays.new(tx.state.sheet, roll.game, offer.check, offer.params, by, against)
    label = roll.label and f"{roll.label} ({offer.label[:1].lower()}{offer.label[1:]})"
    why: dict[str, Any] = {
        "follows": roll.id,
        "label": label,
        "thrower": thrower,
        "optional": offer.optional and not roll.secret,
    }
    wanted = tx.put(Wanted(**play.purpose() | why, id=tx.number()).but(audience=Audience.of(roll.secret)))
    for old in [each for each in tx.state.wanted.values() if each.request is None and each.roll][:-ANSWERED_KEPT]:
        tx.store("wanted", old.id, None)
    return wanted


def withdraw(tx: Transaction, wanted: list[Wanted], what: str) -> None:
    """They are wanted no longer. Any dice that were thrown for them can be put back."""
    _drop_dice(tx, wanted, what)
    tx.remove(*wanted)


def _drop_dice(tx: Transaction, wanted: list[Wanted], what: str) -> None:
    ids = {each.id for each in wanted}
    for play in tx.state.plays.values():
        if ids & {play.wanted, *play.shared}:
            tx.drop(what, play.by, play)


def place(tx: Transaction, roll: Roll, thrown_for: int | None = None) -> None:
    """Put a roll with the one-off roll that it answers. One that was undone, or has changed hands, is owed again."""
    state = tx.state
    if roll.request is None and roll.follows is None:
        return
    request = state.request(roll.request)
    request = request if request and roll.id >= request.first_roll else None
    kin = (
        state.rows(request)
        if request
        else [each for each in state.wanted.values() if each.follows and each.follows == roll.follows]
    )
    fitting = [each for each in kin if roll.status != "void" and (each.by in (None, roll.by) or not request)]
    old = next((each for each in kin if each.roll == roll.id), None)
    free = [each for each in fitting if each.owed and (request or each.check == roll.check)]
    free.sort(key=lambda each: (each.id != thrown_for, each.by != roll.by))
    new = old if any(each is old for each in fitting) else next(iter(free), None)
    if new:
        result = _result(tx, roll)
        moved = new.moved if not new.result or (result and new.result.order == result.order) else None
        _drop_dice(tx, [new] if new.owed else [], "dice for a request")
        tx.put(
            new.but(roll=roll.id, result=result, moved=moved, audience=new.audience if roll.secret else Audience.PUBLIC)
        )
    if request:
        stray = [roll.id] if new is None and roll.status != "void" else []
        tx.put(request := request.but(strays=(*(each for each in request.strays if each != roll.id), *stray)))
    if old and old is not new:
        _owe_again(tx, old, request)


def _owe_again(tx: Transaction, wanted: Wanted, request: Request | None) -> None:
    audience = request.audience if request and request.secret else wanted.audience
    with tx.blind(audience is Audience.GAME_MASTER):  # anyone may undo a roll that has been revealed
        tx.put(wanted.but(roll=None, result=None, moved=None, audience=audience))
    cause = tx.newest(wanted.follows) if wanted.follows else None
    if cause and (cause.status == "void" or ((due := _due(cause)) and due.check == wanted.check)):
        tx.remove(wanted)  # its cause may have been corrected since
        if due := _due(cause):
            follow_up(tx, cause, due, cause.by, wanted.thrower)
    for stray in filter(None, map(tx.newest, request.strays if request else ())):
        place(tx, stray)


def _result(tx: Transaction, roll: Roll) -> Result | None:
    """A board's verdict is only ever the roll's own."""
    if roll.outcome is None:
        return None
    score = next((value for key in SCORES if type(value := roll.outcome.get(key)) is int), None)
    passed = next((value for key in VERDICTS if type(value := roll.outcome.get(key)) is bool), None)
    order = roll.outcome.get("order")
    return Result(
        by=roll.by,
        summary=names.shown(tx.state, roll).summary[:200],
        score=score,
        passed=passed,
        order=tuple(order) if isinstance(order, list) else (int(bool(passed)) if score is None else score,),
        secret=roll.secret,
    )
