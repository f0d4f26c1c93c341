"""Changing counters by hand."""

from functools import lru_cache
from typing import Any

from station.games import Number, RuleError, find_game
from station.table import commands
from station.table.characters import seats
from station.table.counters import effects, log
from station.table.model.audience import Audience
from station.table.model.characters import TABLE
from station.table.model.counters import ANY_GAME, LIMIT, Edit, declared
from station.table.model.state import TableState
from station.table.model.transaction import Transaction
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal

MAX_OWN_COUNTERS = 50
# The counters that a fight shows beside each character. A person's own "HP" or "AC" stands in for them.
FIGHT_GAME, HIT_POINTS, ARMOUR_CLASS = "d20", "hit_points", "armour_class"

Place = tuple[int, str, str]  # holder, game and counter


@lru_cache(1024)
def role_of(name: str) -> str | None:
    roles = (HIT_POINTS, ARMOUR_CLASS)
    return next((role for role in roles if declared(FIGHT_GAME, role).is_called(role, name)), None)


def has_fallen(state: TableState, character_id: int | None) -> bool:
    values = state.sheet(character_id).values if character_id else {}
    left = [value for game in values for name, value in values[game].items() if role_of(name) == HIT_POINTS]
    return bool(left) and all(type(value) is int and value <= 0 for value in left)


def adjust(tx: Transaction, command: commands.Adjust) -> None:
    holder, game, name = _require(tx, command, or_starting=True)
    sheet, counter = tx.state.sheet(holder), declared(game, name)
    before = counter.start if sheet.get(game, name) is None else sheet.get(game, name)
    if type(before) is not int:
        raise Refusal(f"{counter.label} is not a number, so it cannot be adjusted; set it instead")
    after = sheet.after(effects.made(game, name, [("add", command.by)])).get(game, name)
    if after - before != command.by:
        tx.say(f"{counter.label} cannot go {'above' if command.by > 0 else 'below'} {after}.")
    edit(tx, (holder, game, name), [("start", before), ("add", after - before)])


def set_counter(tx: Transaction, command: commands.SetCounter) -> None:
    holder, game, name = _find(tx, command, or_declared=True) or _new_own(tx, command)
    sheet, counter = tx.state.sheet(holder), declared(game, name)
    current, parameter = sheet.get(game, name), find_game(game).parameter_kept_in(name)
    if type(current) is not int and (current is not None or not isinstance(parameter, Number | None)):
        raise Refusal(f"{counter.label} is not a number; change it in a check's form, or with set-carried")
    highest = LIMIT if counter.maximum is None else counter.maximum
    steps: list[tuple[Any, Any]] = []
    maximum = sheet.maximum(game, name)
    if "maximum" in command.model_fields_set:
        _require_within(f"the maximum of {counter.label}", maximum := command.maximum, counter.low, highest)
        steps.append(("maximum", maximum))
    if command.value is not None:
        _require_within(counter.label, command.value, counter.low, highest if maximum is None else maximum)
        steps.append(("set", command.value))
    elif current is None:
        steps.insert(0, ("start", next(each for each in (counter.start, maximum, 0) if each is not None)))
    edit(tx, (holder, game, name), steps, even_if_same=True)


def remove_counter(tx: Transaction, command: commands.RemoveCounter) -> None:
    holder, game, name = _require(tx, command)
    with tx.losing(f"counter {declared(game, name).label}", holder, tx.step.audience):
        edit(tx, (holder, game, name), [("remove", None)])


def set_carried(tx: Transaction, command: commands.SetCarried) -> None:
    game = find_game(command.game)
    checks = game.checks.values()
    parameters = {name: p for check in checks for name, p in check.parameters.items() if p.carried and p.of != "b"}
    holder = _guarded(tx, seats.seat(tx, command.player))
    for name, value in command.values.items():
        if name not in parameters and (value is not None or name not in game.counters):
            raise RuleError(f"{game.title} carries {', '.join(parameters) or 'nothing'}, not {name!r:.40}")
        step = ("remove", None) if value is None else ("set", parameters[name].read(name, value))
        edit(tx, (TABLE if declared(game.name, name).shared else holder, game.name, name), [step], even_if_same=True)


def edit(tx: Transaction, place: Place, steps: list[tuple[Any, Any]], even_if_same: bool = False) -> None:
    """A value that is set holds against later corrections, even if it is the one that the counter has."""
    holder, game, name = place
    operations = tuple(effects.made(game, name, steps))
    if even_if_same:
        log.apply(tx, Edit(position=log.now(tx), holder=holder, operations=operations), made=True)
    else:
        log.edit(tx, holder, operations)
    tx.describe(f"change to {declared(game, name).label}", holder)
    table = tx.state.characters[TABLE]
    if game != ANY_GAME and table.game is None and not tx.state.is_creature(holder):
        tx.put(table.but(game=game))


def _require_within(what: str, value: int | None, low: int, high: int) -> None:
    if value is not None and not low <= value <= high:
        raise Refusal(f"{what} must be from {low:,} to {high:,}, not {value:,}")


def _name_of(state: TableState, holder: int) -> str:
    return state.name(holder) or "the table"


def _guarded(tx: Transaction, holder: int | None) -> int:
    tx.guard(Audience.of(tx.state.is_creature(holder)), "see or change a creature's counters")
    return holder or TABLE


def _holder(tx: Transaction, command: commands.CounterCommand) -> int:
    return _guarded(tx, seats.id_of(tx, command.player))


def _require(tx: Transaction, command: commands.CounterCommand, or_starting: bool = False) -> Place:
    """With `or_starting`, a counter that nobody has used yet will do, if its game gives it a start."""
    place = _find(tx, command, or_declared=False)
    if place is None and or_starting and (unused := _find(tx, command, or_declared=True)):
        place = unused if declared(*unused[1:]).start is not None else None
    if place is None:
        holder = _holder(tx, command)
        values = tx.state.sheet(holder).values
        has = ", ".join(declared(game, name).label for game in values for name in values[game])
        remedy = f"there are {has:.200}" if has else "make it with set-counter"
        raise Refusal(f"{_name_of(tx.state, holder)} has no counter {command.counter!r}; {remedy}", UNKNOWN)
    return place


def _find(tx: Transaction, command: commands.CounterCommand, or_declared: bool) -> Place | None:
    """By any of its names. Where several games have one so called, that of a game being played is meant."""
    state, holder = tx.state, _holder(tx, command)
    only = find_game(command.game).name if command.game else None
    wanted = [each for each in state.wanted.values() if each.owed and not each.secret]
    theirs = [each.game for each in reversed(wanted) if holder in (TABLE, each.by or holder)]
    playing = [only] if only else [*theirs, *filter(None, [state.characters[TABLE].game])]
    kept = [
        (owner, game, name)
        for owner in dict.fromkeys((holder, TABLE))
        for game, values in state.sheet(owner).values.items()
        for name in values
        if only in (None, game) and declared(game, name).is_called(name, command.counter)
        if owner == holder or declared(game, name).shared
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
            if counter.is_called(name, command.counter):
                return TABLE if counter.shared else holder, game, name
    return None


def _new_own(tx: Transaction, command: commands.SetCounter) -> Place:
    holder, game = _holder(tx, command), find_game(command.game or ANY_GAME).name
    if len(tx.state.sheet(holder).values.get(game, {})) >= MAX_OWN_COUNTERS:
        limit = "counters of their own" if game == ANY_GAME else "counters in one game"
        raise Refusal(f"a player may have {MAX_OWN_COUNTERS} {limit}; remove one first", UNTIMELY)
    return holder, game, command.counter
