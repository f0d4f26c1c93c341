"""Asking players and creatures for one roll each, adding more to an open request, and closing it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice
from typing import Any

from station.games import Check, RuleError, find_check
from station.games.dice.notation import with_target_of
from station.table import commands
from station.table.characters import seats
from station.table.counters import editing, effects, log
from station.table.model.audience import Audience
from station.table.model.characters import Character
from station.table.model.counters import ANY_GAME
from station.table.model.state import TableState
from station.table.model.transaction import Transaction
from station.table.model.wanted import Request, RequestId, Result, Wanted
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.rolls import plays
from station.table.wanted import queue

MAX_OPEN = 200
MAX_ANSWERED = 200  # that nobody has closed
MAX_CREATURES = 20  # at one asking
# What a roll must beat is for the one who asks to say, whatever a preset has. So is any parameter `against_...`.
THE_ASKERS = ("target", "difficulty", "threshold", "defence", "against")

Asked = tuple[Character | None, commands.AskedPlayer]


def is_answered(state: TableState, request: Request) -> bool:
    return all(row.result or not state.is_present(row.by) for row in state.rows(request))


def is_open(state: TableState, request: Request) -> bool:
    """One that is not kept only lingers once it is answered, in case a roll of it is undone."""
    return request.keep or not is_answered(state, request)


def require(tx: Transaction, name: RequestId) -> Request:
    request = tx.state.request(name)
    if request is None or not is_open(tx.state, request):
        raise Refusal(f"there is no open request {name!r}", UNKNOWN)
    tx.guard(request.audience, "change a secret request")
    return request


def ask(tx: Transaction, command: commands.Ask) -> None:
    request = require(tx, command.request) if command.join else _new(tx, command)
    audience = Audience.of(command.secret or request.secret)
    thrower = seats.id_of(tx, command.thrower)
    listed = {row.by for row in tx.state.rows(request) if tx.sees(row)}
    asked = [*_players(tx, command, thrower), *_creatures(tx, command, audience, listed)]
    if command.join and not (asked := [each for each in asked if each[0] and each[0].id not in listed]):
        raise Refusal("everyone whom you name is on that board already", UNTIMELY)
    tx.describe(f"{'addition to' if command.join else 'request for'} {request.label or 'rolls'}")
    mark = request.difficulty if command.difficulty is None else command.difficulty
    for character, entry in asked or [(None, commands.AskedPlayer(name="anyone"))]:
        queue.stop_keeping(tx, audience, character.id if character else None)
        why: dict[str, Any] = {"label": request.label, "request": request.name, "audience": audience}
        why["thrower"] = thrower if character and character.creature else None
        result = (
            None if entry.score is None else Result(summary=str(entry.score), score=entry.score, order=(entry.score,))
        )
        tx.put(Wanted(**_purpose(tx, command, request, character, entry, mark) | why, id=tx.number(), result=result))


def _new(tx: Transaction, command: commands.Ask) -> Request:
    state = tx.state
    if (same := state.request(command.request)) and is_open(state, same):
        raise Refusal(f"request {command.request!r} is open already; cancel it, or use another id", UNTIMELY)
    answered = [each for each in state.requests.values() if is_answered(state, each)]
    if len(state.requests) - len(answered) >= MAX_OPEN:
        raise Refusal(f"a table holds {MAX_OPEN} open requests; cancel some first", UNTIMELY)
    lingering, kept = ([each for each in answered if each.keep is keep] for keep in (False, True))
    for old in {
        each.id: each for each in [*filter(None, [same]), *lingering[: -queue.ANSWERED_KEPT], *kept[: 1 - MAX_ANSWERED]]
    }.values():
        for record in (*state.rows(old), old):
            tx.store(record.kind, record.id, None)
        if old.keep:
            tx.say("The oldest answered request was closed to make room. Its rolls are in the history.")
    _dismiss_creatures(tx)
    about: dict[str, Any] = {"label": command.label, "difficulty": command.difficulty, "keep": command.keep}
    audience = Audience.of(command.secret)
    return tx.put(Request(id=tx.number(), name=command.request, first_roll=tx.next_id(), audience=audience, **about))


def close(tx: Transaction, request: Request) -> None:
    tx.describe(f"closing of {request.label or 'a request'}")
    with tx.losing(f"request for {request.label or 'rolls'}", None):
        remove_rows(tx, tx.state.rows(request))
        tx.remove(request)


def remove_rows(tx: Transaction, rows: list[Wanted]) -> None:
    queue.withdraw(tx, rows, "dice for a request")
    _dismiss_creatures(tx)


def _dismiss_creatures(tx: Transaction) -> None:
    """Those that came with a request leave with their last board."""
    state = tx.state
    if passing := [each for each in state.creatures if each.passing and tx.sees(each)]:
        needed = {each.by for each in state.wanted.values() if each.request is not None or each.owed}
        for creature in passing:
            tx.put(creature.but(seated=creature.id in needed))


def _players(tx: Transaction, command: commands.Ask, thrower: int | None) -> list[Asked]:
    if command.players == "everyone":
        present = [each for each in tx.state.players if each.present and each.id != thrower]  # who is the game master
        if not present and not command.creatures:
            raise Refusal("nobody is at this table to roll; add the players first", UNTIMELY)
        return [(each, commands.AskedPlayer(name=each.name)) for each in present]
    asked: dict[int, Asked] = {}
    for entry in command.players or ():
        player = seats.find(tx, entry.name)
        if player.id in asked:
            raise Refusal(f"{player.name} is named twice; a request asks each player for one roll")
        seats.show(tx, Audience.of(command.secret), player.id)
        asked[player.id] = player, entry
    return list(asked.values())


def _creatures(tx: Transaction, command: commands.Ask, audience: Audience, listed: set[int | None]) -> Iterator[Asked]:
    """Several of a kind are numbered, on from those that are on the board."""
    if sum(entry.count for entry in command.creatures) > MAX_CREATURES:
        raise Refusal(f"a request may have {MAX_CREATURES} creatures; add the rest to it afterwards")
    on_board, named = {str(tx.state.name(each)).casefold() for each in listed}, set()
    for entry in command.creatures:
        numbered = (f"{entry.name} {number}" for number in count(1))
        free = (name for name in numbered if name.casefold() not in on_board)
        several = entry.count > 1 or f"{entry.name} 1".casefold() in on_board
        for name in islice(free, entry.count) if several else [entry.name]:
            if name.casefold() in named:
                raise Refusal(f"{name} is named twice; give each creature its own name, or a count")
            named.add(name.casefold())
            creature = seats.creature(tx, name, audience)
            _give_counters(tx, creature, entry)
            yield creature, entry


def _give_counters(tx: Transaction, creature: Character, entry: commands.AskedCreature) -> None:
    steps = {
        editing.HIT_POINTS: [(kind, entry.hit_points) for kind in ("maximum", "set") if entry.hit_points is not None],
        editing.ARMOUR_CLASS: [("set", entry.armour_class)] if entry.armour_class is not None else [],
    }
    log.edit(tx, creature.id, [each for name in steps for each in effects.made(editing.FIGHT_GAME, name, steps[name])])


def _purpose(
    tx: Transaction,
    command: commands.Ask,
    request: Request,
    by: Character | None,
    entry: commands.AskedPlayer,
    mark: int | None,
) -> dict[str, Any]:
    check = find_check(command.game, command.check)
    params = check.read_given(command.params or {})
    try:
        if by and command.presets and request.label:
            with suppress(RuleError):  # its game is no longer installed, or it cannot take the pass mark
                check, params = _with_preset(tx.state, by, request.label, check, params, mark, whole=not entry.params)
        params |= check.read_given(entry.params or {})
        if isinstance(entry, commands.AskedCreature) and entry.modifier:
            params = check.with_modifier(params, entry.modifier)
        params = params if mark is None else check.with_pass_mark(params, mark)
        play = plays.new(tx.state.sheet, check.game, check.name, params, by.id if by else None)
    except RuleError as error:
        raise Refusal(f"for {by.name}: {error}" if by else str(error)) from error
    if plays.run(play).needs is None:
        raise Refusal(f"“{check.title}” takes no dice, so there is nothing to ask for; start it instead")
    preset = tx.state.presets_of(by.id).called(request.label) if by and command.presets and request.label else None
    return play.but(throws_left=(command.throws or (preset.throws if preset else 1)) - 1).purpose()


def _with_preset(
    state: TableState, by: Character, label: str, check: Check, asked: dict[str, Any], mark: int | None, whole: bool
) -> tuple[Check, dict[str, Any]]:
    """A preset of another check is used `whole`, against the same target, or else not at all."""
    preset = state.presets_of(by.id).called(label)
    theirs = find_check(preset.game, preset.check) if preset else None
    if preset is None or theirs is None or not (theirs is check or whole):
        return check, asked
    if theirs is not check:
        targets = {name: asked[name] for name in asked if name.startswith(THE_ASKERS) and name in theirs.parameters}
        if mark is None and check.game != ANY_GAME and theirs.pass_mark:
            mark = asked.get(check.pass_mark or "")
        return theirs, preset.params | targets if mark is None else theirs.with_pass_mark(preset.params | targets, mark)

    def says_more(name: str) -> bool:
        """A form saves every field, so a value that is merely the default says nothing."""
        default = check.parameters[name].default if name in check.parameters else None
        return not name.startswith(THE_ASKERS) and (name == check.modifier or preset.params[name] != default)

    params = asked | {name: value for name, value in preset.params.items() if name not in asked or says_more(name)}
    if isinstance(asked.get("notation"), str):
        params["notation"] = with_target_of(params["notation"], asked["notation"])
    return check, params
