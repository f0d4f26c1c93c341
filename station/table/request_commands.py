"""Making a request, closing it, and stepping through its board."""

from typing import Any

from station.games import Check, RuleError, find_check
from station.games.dice.notation import with_modifier, with_target_of
from station.games.engine.parameters import slug
from station.table import boards, commands, players, plays, requests
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.state import AskedRoll, Player, Request, RequestId, TableState
from station.table.transaction import Transaction

MAX_OPEN = 200
MAX_ANSWERED = 200  # that nobody has closed
MAX_CREATURES = 20
# What a roll must beat is for the one who asks to say, whatever a preset has. So is any parameter `against_...`.
THE_ASKERS = ("target", "difficulty", "threshold", "defence", "against")
MODIFIERS = ("modifier", "bonus")


def request(tx: Transaction, command: commands.Ask) -> None:
    state = tx.state
    if requests.find(state, command.request):
        raise Refusal(f"request {command.request!r} is open already; cancel it, or use another id", UNTIMELY)
    answered = [each for each in state.requests if requests.is_answered(state, each)]
    if len(state.requests) - len(answered) >= MAX_OPEN:
        raise Refusal(f"a table holds {MAX_OPEN} open requests; cancel some first", UNTIMELY)
    asked = [*_players(state, command), *_creatures(state, command)]
    made = Request(
        id=command.request,
        number=state.number(),
        first_roll=tx.next_id(),
        asked=tuple(asked or [_asked(state, command.game, command.check, command.params or {})]),
        thrower=players.find(state, command.thrower).id if command.thrower else None,
        **{name: getattr(command, name) for name in ("label", "secret", "difficulty", "keep")},
    )
    if len(answered) >= MAX_ANSWERED:
        requests.replace(state, answered[0], None)
        tx.say("The oldest answered request was closed to make room. Its rolls are in the history.")
    state.requests = (*state.requests, made)


def close(tx: Transaction, request_id: RequestId) -> None:
    requests.replace(tx.state, require(tx, request_id), None)


def next_turn(tx: Transaction, command: commands.NextTurn) -> None:
    request = require(tx, command.request)
    order = [at for at, asked in boards.ranked(tx.state, request) if asked.result]
    if not order:
        raise Refusal("nobody has rolled for that request yet", UNTIMELY)
    now = order.index(request.turn) if request.turn in order else -1
    step = max(request.round - 1, 0) * len(order) + now + command.by
    rounds, at = divmod(step, len(order))
    turn = {"turn": order[at], "round": rounds + 1} if step >= 0 else {"turn": None, "round": 0}
    requests.replace(tx.state, request, request.model_copy(update=turn))


def require(tx: Transaction, request_id: RequestId) -> Request:
    request = requests.find(tx.state, request_id)
    if request is None:
        raise Refusal(f"there is no open request {request_id!r}", UNKNOWN)
    tx.guard(request.secret, "change a secret request")
    return request


def _players(state: TableState, command: commands.Ask) -> list[AskedRoll]:
    if command.players == "everyone":
        if not state.players and not command.creatures:
            raise Refusal("nobody sits at this table yet; add the players first", UNTIMELY)
        thrower = state.player(command.thrower)  # who is the game master
        return [_of_player(state, command, each, {}) for each in state.players if each is not thrower]
    asked: dict[int, AskedRoll] = {}
    for entry in command.players or ():
        player = players.find(state, entry.name)
        if player.id in asked:
            raise Refusal(f"{player.name} is named twice; a request asks each player for one roll")
        asked[player.id] = _of_player(state, command, player, entry.params or {})
    return list(asked.values())


def _of_player(state: TableState, command: commands.Ask, player: Player, own: dict[str, Any]) -> AskedRoll:
    """A preset of another check is used whole, unless the player's own parameters were given for this one."""
    check, params = find_check(command.game, command.check), _by_name(command.params)
    label = (command.label or "").casefold() if command.presets else ""
    preset = next((each for each in player.presets if each.name.casefold() == label), None)
    try:
        theirs = find_check(preset.game, preset.check) if preset else None
    except RuleError:  # its game is no longer installed
        theirs = None
    if preset and theirs is check:
        params = _with_preset(check, params, preset.params)
    elif preset and theirs and not own:
        targets = {name: params[name] for name in params if name.startswith(THE_ASKERS) and name in theirs.parameters}
        check, params = theirs, preset.params | targets
    return _asked(state, check.game, check.name, params | _by_name(own), player)


def _with_preset(check: Check, asked: dict[str, Any], saved: dict[str, Any]) -> dict[str, Any]:
    def says_more(name: str) -> bool:
        """A form saves every field, so a value that is merely the default says nothing."""
        default = check.parameters[name].default if name in check.parameters else None
        return not name.startswith(THE_ASKERS) and (name in MODIFIERS or saved[name] != default)

    params = asked | {name: value for name, value in saved.items() if name not in asked or says_more(name)}
    if isinstance(asked.get("notation"), str):
        params["notation"] = with_target_of(params["notation"], asked["notation"])
    return params


def _with_modifier(check: Check, params: dict[str, Any], modifier: int) -> dict[str, Any]:
    name = next((name for name in ("notation", *MODIFIERS) if name in check.parameters), None)
    if name is None:
        raise Refusal(f"{check.game} {check.name} has no modifier; give the creature its own params instead")
    value = check.read(params)[name]
    return params | {name: with_modifier(value, modifier) if name == "notation" else value + modifier}


def _creatures(state: TableState, command: commands.Ask) -> list[AskedRoll]:
    if sum(entry.count for entry in command.creatures) > MAX_CREATURES:
        raise Refusal(f"a request may have {MAX_CREATURES} creatures; make another for the rest")
    asked: dict[str, AskedRoll] = {}
    for entry in command.creatures:
        params = _by_name(command.params) | _by_name(entry.params)
        if entry.modifier:
            params = _with_modifier(find_check(command.game, command.check), params, entry.modifier)
        for name in [f"{entry.name} {at + 1}" for at in range(entry.count)] if entry.count > 1 else [entry.name]:
            if name in asked:
                raise Refusal(f"{name} is named twice; give each creature its own name, or a count")
            asked[name] = _asked(state, command.game, command.check, params, creature=name)
    return list(asked.values())


def _asked(
    state: TableState,
    game: str,
    check: str,
    given: dict[str, Any],
    player: Player | None = None,
    creature: str | None = None,
) -> AskedRoll:
    name = player.name if player else None
    try:
        play = plays.new_play(state, game, check, given, name, creature=creature)
        if plays.run(play).needs is None:
            raise Refusal(f"{play.game} {play.check} takes no dice, so there is nothing to ask for; start it instead")
    except RuleError as error:
        raise Refusal(f"for {name or creature}: {error}" if name or creature else str(error)) from error
    # Carried values are taken when the roll's turn comes.
    params = {key: value for key, value in play.params.items() if key not in play.inherited}
    return AskedRoll(
        player=player.id if player else None, creature=creature, game=play.game, check=play.check, params=params
    )


def _by_name(params: dict[str, Any] | None) -> dict[str, Any]:
    return {slug(name).replace("-", "_"): value for name, value in (params or {}).items()}
