"""Changing counters by hand, and taking a result's offers."""

from typing import Any

from station.games import Number, RuleError, find_game
from station.games.engine.parameters import slug
from station.table import commands, counters, discards, players
from station.table.counter_values import ANY_GAME, LIMIT, Operation, applied, declared, sheet_of
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.state import TABLE_ID, RemovedCounter, TableState
from station.table.transaction import Transaction

MAX_OWN_COUNTERS = 50

Place = tuple[int, str, str]  # holder, game and counter


def adjust(tx: Transaction, command: commands.Adjust) -> None:
    holder, game, name = _require(tx.state, command, or_starting=True)
    sheet, counter = sheet_of(tx.state, holder), declared(game, name)
    before = counter.start if sheet.get(game, name) is None else sheet.get(game, name)
    if type(before) is not int:
        raise Refusal(f"{counter.label} is not a number, so it cannot be adjusted; set it instead")
    after = applied(sheet, [Operation(kind="add", game=game, counter=name, value=command.by)]).get(game, name)
    if after - before != command.by:
        tx.say(f"{counter.label} stops at {after}.")
    # Only what moved is logged: a tap that did nothing must not take effect after some later correction.
    _edit(tx, (holder, game, name), [("start", before), ("add", after - before)])


def set_counter(tx: Transaction, command: commands.SetCounter) -> None:
    holder, game, name = _find(tx.state, command, or_declared=True) or _new_own(tx.state, command)
    sheet, counter = sheet_of(tx.state, holder), declared(game, name)
    current = sheet.get(game, name)
    if type(current) is not int and (current is not None or not _is_number(game, name)):
        raise Refusal(f"{counter.label} is not a number; change it with set-carried")
    highest = LIMIT if counter.maximum is None else counter.maximum
    steps: list[tuple[Any, Any]] = []
    maximum = sheet.maximum(game, name)
    if "maximum" in command.model_fields_set:
        maximum = command.maximum
        _require_within(f"the maximum of {counter.label}", maximum, counter.low, highest)
        steps.append(("maximum", maximum))
    if command.value is not None:
        _require_within(counter.label, command.value, counter.low, highest if maximum is None else maximum)
        steps.append(("set", command.value))
    elif current is None:
        steps.insert(0, ("start", next(each for each in (counter.start, maximum, 0) if each is not None)))
    _edit(tx, (holder, game, name), steps)


def remove_counter(tx: Transaction, command: commands.RemoveCounter) -> None:
    holder, game, name = _require(tx.state, command)
    sheet, player = sheet_of(tx.state, holder), tx.state.player_by_id(holder)
    value, maximum = sheet.values[game][name], sheet.maxima.get(game, {}).get(name)
    removed = RemovedCounter(holder=holder, game=game, name=name, value=value, maximum=maximum)
    discards.keep(tx.state, f"counter {declared(game, name).label}", player.name if player else None, counter=removed)
    _edit(tx, (holder, game, name), [("remove", None)])


def put_back(tx: Transaction, removed: RemovedCounter) -> None:
    if removed.holder != TABLE_ID and tx.state.player_by_id(removed.holder) is None:
        raise Refusal("that counter's player has left; put the player back first", UNTIMELY)
    _edit(tx, (removed.holder, removed.game, removed.name), [("maximum", removed.maximum), ("set", removed.value)])


def set_carried(tx: Transaction, command: commands.SetCarried) -> None:
    game = find_game(command.game)
    checks = game.checks.values()
    parameters = {name: p for check in checks for name, p in check.parameters.items() if p.carried and p.of != "b"}
    player = players.seat(tx.state, command.player).id if command.player else TABLE_ID
    for name, value in command.values.items():
        if name not in parameters and (value is not None or name not in game.counters):
            raise RuleError(f"{game.name} carries {', '.join(parameters) or 'nothing'}, not {name!r:.40}")
        step = ("remove", None) if value is None else ("set", parameters[name].read(name, value))
        _edit(tx, (TABLE_ID if declared(game.name, name).shared else player, game.name, name), [step])


def take_offer(tx: Transaction, command: commands.TakeOffer) -> None:
    state, roll = tx.state, tx.roll(command.roll)
    listed = {each.name: each for each in state.change_offers if each.roll == roll.id}
    result = counters.result_of(roll)
    if command.offer not in listed or not result or not result.outcome:
        raise Refusal(f"roll {roll.id} has no offer {command.offer!r}", UNKNOWN)
    offer, groups = listed[command.offer], {each.name: each.group for each in result.outcome.change_offers}
    named = players.find(state, command.player).id if command.player else None
    if offer.holder is not None and named not in (None, offer.holder):
        raise Refusal(f"that offer is not for {command.player}; change whose roll it is, or adjust the counter")
    if offer.holder is None and named is None and offer.side != "a":
        raise Refusal("that offer is for whichever player you choose; name one")
    chosen = named if offer.holder is None else None

    def gives_way(name: str, to: int | None) -> bool:
        same = name == offer.name and (to == chosen or offer.holder is not None)
        return same or (command.take and name != offer.name and groups.get(name, "") == (groups[offer.name] or None))

    before = counters.taken_offers(tx.counter_log.entries_of(roll.id))
    if command.take and (offer.name, chosen) in before.values():
        return
    derivation = counters.Derivation(tx)
    taken = {position: each for position, each in before.items() if not gives_way(*each)}
    if command.take:
        _require_started(state, offer.holder or chosen or TABLE_ID, offer.game, offer.counter)
        taken[derivation.now()] = (offer.name, chosen)
    derivation.rewrite(roll, taken)
    derivation.finish()


def _require_started(state: TableState, holder: int, game: str, name: str) -> None:
    counter = declared(game, name)
    if counter.start is None and sheet_of(state, TABLE_ID if counter.shared else holder).get(game, name) is None:
        raise Refusal(f"{_name_of(state, holder)} has no {counter.label} yet; set that counter first", UNTIMELY)


def _edit(tx: Transaction, place: Place, steps: list[tuple[Any, Any]]) -> None:
    holder, game, name = place
    derivation = counters.Derivation(tx)
    derivation.edit(holder, [Operation(kind=kind, game=game, counter=name, value=value) for kind, value in steps])
    derivation.finish()
    if game != ANY_GAME and tx.state.game_in_play is None:
        tx.state.game_in_play = game


def _require_within(what: str, value: int | None, low: int, high: int) -> None:
    if value is not None and not low <= value <= high:
        raise Refusal(f"{what} must be from {low:,} to {high:,}, not {value:,}")


def _is_number(game: str, name: str) -> bool:
    parameter = None if game == ANY_GAME else find_game(game).parameter_kept_in(name)
    return parameter is None or isinstance(parameter, Number)


def _name_of(state: TableState, holder: int) -> str:
    player = state.player_by_id(holder)
    return player.name if player else "the table"


def _holder(state: TableState, command: commands.CounterCommand) -> int:
    return players.find(state, command.player).id if command.player else TABLE_ID


def _require(state: TableState, command: commands.CounterCommand, or_starting: bool = False) -> Place:
    """With `or_starting`, a counter that nobody has used yet will do, if its game gives it a start."""
    place = _find(state, command, or_declared=False)
    if place is None and or_starting and (unused := _find(state, command, or_declared=True)):
        place = unused if declared(*unused[1:]).start is not None else None
    if place is None:
        holder = _holder(state, command)
        sheet = sheet_of(state, holder)
        has = ", ".join(declared(game, name).label for game, values in sheet.values.items() for name in values)
        remedy = f"there are {has:.200}" if has else "make it with set-counter"
        raise Refusal(f"{_name_of(state, holder)} has no counter {command.counter!r}; {remedy}", UNKNOWN)
    return place


def _find(state: TableState, command: commands.CounterCommand, or_declared: bool) -> Place | None:
    """By its name or its label. Where several games have one so called, that of a game being played is meant."""
    holder, wanted = _holder(state, command), slug(command.counter)
    only = find_game(command.game).name if command.game else None
    armed = [
        each.game
        for each in reversed(state.armed)
        if each.player is None or holder == TABLE_ID or _is(state, each.player, holder)
    ]
    playing = [only] if only else [*armed, *filter(None, [state.game_in_play])]

    def called(game: str, name: str) -> bool:
        return wanted in (slug(name), slug(declared(game, name).label))

    kept = [
        (owner, game, name)
        for owner in dict.fromkeys((holder, TABLE_ID))
        for game, values in sheet_of(state, owner).values.items()
        for name in values
        if only in (None, game) and called(game, name) and (owner == holder or declared(game, name).shared)
    ]
    if len({game for _, game, _ in kept}) > 1:
        game = next((game for game in (*playing, ANY_GAME) if any(place[1] == game for place in kept)), None)
        if game is None:
            games = " and ".join(game for _, game, _ in kept)
            raise Refusal(f"there is a counter {command.counter!r} in {games}; say which game's")
        kept = [place for place in kept if place[1] == game]
    if kept or not or_declared:
        return kept[-1] if kept else None
    for game in playing:
        for name, counter in find_game(game).counters.items():
            if called(game, name):
                return TABLE_ID if counter.shared else holder, game, name
    return None


def _is(state: TableState, name: str, holder: int) -> bool:
    return state.player(name) is state.player_by_id(holder)


def _new_own(state: TableState, command: commands.SetCounter) -> Place:
    holder = _holder(state, command)
    if command.game and find_game(command.game).name != ANY_GAME:
        game, limit = find_game(command.game).name, "counters in one game"
    else:
        game, limit = ANY_GAME, "counters of their own"
    if len(sheet_of(state, holder).values.get(game, {})) >= MAX_OWN_COUNTERS:
        raise Refusal(f"a player may have {MAX_OWN_COUNTERS} {limit}; remove one first", UNTIMELY)
    return holder, game, command.counter
