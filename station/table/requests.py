"""Open requests: who still owes a roll, and what came of those that were made.

Each player's first owed roll is armed, as an ordinary check that gives one roll. So are the first that anyone may
make, and the first for the game master's creatures.
"""

from collections.abc import Hashable, Iterator
from typing import Any

from station.games import RuleError
from station.table import creatures, discards, plays
from station.table.records import Roll
from station.table.state import Armed, AskedRoll, Request, RequestId, Result, TableState
from station.table.transaction import Transaction

SCORES = ("total", "successes", "hits", "mib")  # the outcome's keys that a board can show, best first
VERDICTS = ("success", "hit")


def find(state: TableState, request_id: RequestId | None) -> Request | None:
    return next((each for each in state.requests if each.id == request_id), None)


def replace(state: TableState, old: Request, new: Request | None) -> None:
    state.requests = tuple(filter(None, (new if each is old else each for each in state.requests)))


def present(state: TableState, request: Request) -> Iterator[tuple[int, AskedRoll]]:
    """Its rolls, each with its place, less those that a player who has left will never make."""
    seated = {player.id for player in state.players}
    return ((at, each) for at, each in enumerate(request.asked) if each.roll or each.player in (None, *seated))


def is_answered(state: TableState, request: Request) -> bool:
    return all(asked.result for _, asked in present(state, request))


def params_of(state: TableState, roll: Roll, player: str | None) -> dict[str, Any] | None:
    """What this roll's request asked of another player, who turns out to have thrown it."""
    request, other = find(state, roll.request), state.player(player)
    for asked in request.asked if request and other and roll.id >= request.first_roll else ():
        if other and asked.player == other.id and (asked.game, asked.check) == (roll.game, roll.check):
            return asked.params
    return None


def update(tx: Transaction) -> None:
    """Note the revisions made so far, and arm what is owed next. Doing it again changes nothing."""
    state = tx.state
    for roll in {roll.id: roll for roll in tx.rolls}.values():
        request = find(state, roll.request) if roll.request is not None else None
        if request and roll.id >= request.first_roll:
            noted = _with_roll(request, state.names.shown(roll))
            replace(state, request, noted if noted.keep or not is_answered(state, noted) else None)
    if state.requests or any(armed.request is not None for armed in state.armed):
        _arm(tx)


def _with_roll(request: Request, roll: Roll) -> Request:
    """A roll that was undone, or has changed hands, is owed again."""
    asked = [each.filled(None, None) if each.roll == roll.id else each for each in request.asked]
    for at, each in enumerate(asked if roll.status != "void" else ()):
        if each.roll is None and each.creature == roll.creature and each.player in (None, roll.player_id):
            asked[at] = each.filled(roll.id, _result(request, roll))
            break
    return request.model_copy(update={"asked": tuple(asked)})


def _result(request: Request, roll: Roll) -> Result | None:
    if roll.outcome is None:
        return None
    score = next((value for key in SCORES if type(value := roll.outcome.get(key)) is int), None)
    passed = next((value for key in VERDICTS if type(value := roll.outcome.get(key)) is bool), None)
    if request.difficulty is not None and score is not None:
        passed = score >= request.difficulty
    order = roll.outcome.get("order")
    return Result(
        player=roll.player,
        summary=roll.summary[:200],
        score=score,
        passed=passed,
        order=tuple(order) if isinstance(order, list) else (int(bool(passed)) if score is None else score,),
        secret=roll.secret,
    )


def _arm(tx: Transaction) -> None:
    state = tx.state
    begun = {play.armed for play in state.plays}
    standing = [armed for armed in state.armed if armed.request is not None]
    # One that has dice in it stays, and holds up its queue, for as long as it is owed.
    kept = [armed for armed in standing if armed.number in begun and _is_owed(state, armed)]
    served = {_queue(state, armed) for armed in kept}
    for queue, (request, places) in _first_owed(state).items():
        if queue not in served:
            wanted = _armed(state, request, places)
            same = (each for each in standing if (each.asked_at, each.places) == (wanted.asked_at, wanted.places))
            if armed := next(same, None) or _numbered(tx, request, wanted):
                kept.append(armed)
    ended = {armed.number for armed in standing} - {armed.number for armed in kept}
    for play in [play for play in state.plays if play.armed in ended]:
        state.plays.remove(play)
        discards.keep(state, "dice for a request", play.player, plays=[play])
    state.armed = [*(armed for armed in state.armed if armed.request is None), *kept]


def _is_owed(state: TableState, armed: Armed) -> bool:
    request = find(state, armed.request)
    if request is None or request.number != armed.asked_at:
        return False
    return all(request.asked[at].roll is None for at in armed.places)


def _queue(state: TableState, armed: Armed) -> Hashable:
    player = state.player(armed.player)
    return ("creatures", armed.secret) if armed.creature else player.id if player else None


def _first_owed(state: TableState) -> dict[Hashable, tuple[Request, list[int]]]:
    """A secret roll for a creature does not wait behind a public one, which would take its dice."""
    first: dict[Hashable, tuple[Request, list[int]]] = {}
    seated = {None, *(player.id for player in state.players)}
    for request in state.requests:
        for at, asked in enumerate(request.asked):
            if asked.roll is None and asked.player in seated:
                queue = ("creatures", request.secret) if asked.creature else asked.player
                if first.setdefault(queue, (request, []))[0] is request:
                    first[queue][1].append(at)
    return first


def _armed(state: TableState, request: Request, places: list[int]) -> Armed:
    asked = request.asked[places[0]]
    player, thrower = state.player_by_id(asked.player), state.player_by_id(request.thrower)
    armed = Armed(
        number=0,
        game=asked.game,
        check=asked.check,
        params=asked.params,
        player=player.name if player else None,
        label=request.label,
        secret=request.secret,
        request=request.id,
        creature=asked.creature,
        thrower=thrower.name if thrower and asked.creature else None,
        asked_at=request.number,
        places=(places[0],),
    )
    return creatures.together(armed, request, places) if len(places) > 1 else armed


def _numbered(tx: Transaction, request: Request, armed: Armed) -> Armed | None:
    try:
        plays.run(plays.from_armed(tx.state, armed))
    except RuleError as error:  # its game is no longer installed
        tx.say("A request was closed." if request.secret else f"A request was closed: {error}.")
        replace(tx.state, request, None)
        return None
    armed.number = tx.state.number()
    return armed
