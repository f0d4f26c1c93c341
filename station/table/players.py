"""Who sits at the table, and what each has saved."""

from station.table import commands, discards, plays
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.state import Armed, Held, PendingRoll, Player, Preset, TableState
from station.table.transaction import Transaction

MAX_PLAYERS = 40
MAX_PRESETS = 100
MAX_FORMER_NAMES = 20
ROLES = ("player", "opponent", "last_opponent", "thrower")


def seat(state: TableState, name: str) -> Player:
    """The player of that name, in any letter case, or who had it last. A new name joins the table."""
    return state.player(name) or bring_back(state, Player(id=state.number(), name=name))


def bring_back(state: TableState, player: Player) -> Player:
    if len(state.players) >= MAX_PLAYERS:
        raise Refusal(f"a table seats {MAX_PLAYERS} players; remove one first", UNTIMELY)
    _take_name(state, player, player.name)
    player.former_names = [name for name in player.former_names if state.player(name) is None]
    state.players.append(player)
    return player


def seat_those_in(state: TableState, holders: list[Armed | PendingRoll | Held]) -> None:
    """For those that were dropped, and name players who may have left since."""
    for holder in holders:
        for role in ("player", "opponent"):
            if name := getattr(holder, role, None):
                setattr(holder, role, seat(state, name).name)


def seated_name(state: TableState, name: str | None) -> str | None:
    return None if name is None else seat(state, name).name


def find(state: TableState, name: str) -> Player:
    player = state.player(name)
    if player is None:
        raise Refusal(f"there is no player {name!r} at this table", UNKNOWN)
    return player


def change_seat(tx: Transaction, command: commands.Seat) -> None:
    state = tx.state
    if command.type == "add-player":
        if _called(state, command.player) is None:
            bring_back(state, Player(id=state.number(), name=command.player))
    elif command.type == "claim":
        _queue_claim(tx, seat(state, command.player).name)
    elif command.type == "release":
        player = find(state, command.player)
        if player.colours:
            discards.keep(state, "dice colours", player.name, colours=player.colours)
        player.colours = []
    else:
        _remove(state, find(state, command.player))
    if not any(player.colours for player in state.players):
        state.shared_colours = []


def _queue_claim(tx: Transaction, name: str) -> None:
    claimants = tx.state.claimants
    if name not in claimants:
        claimants.append(name)
    if name != claimants[0]:
        tx.say(f"{claimants[0]} is claiming dice first. {name}, wait until you are asked.")


def _remove(state: TableState, player: Player) -> None:
    armed = [each for each in state.armed if each.player == player.name]
    begun = [play for play in state.plays if play.player == player.name]
    state.players.remove(player)
    state.armed = [each for each in state.armed if each not in armed]
    state.plays = [play for play in state.plays if play not in begun]
    held = [each for each in state.held if (each.reason, each.player) == ("claim", player.name)]
    state.held = [each for each in state.held if each not in held]
    _replace_name([*state.armed, *state.plays, *state.held], player.name, None)
    state.claimants = [name for name in state.claimants if name != player.name]
    armed = [each for each in armed if each.request is None]  # a request is armed afresh
    what = "seat, with their presets and counters"
    discards.keep(state, what, player.name, seat=player, armed=armed, plays=begun, held=held)


def rename(tx: Transaction, command: commands.RenamePlayer) -> None:
    state = tx.state
    player, new = find(state, command.player), command.name
    old = player.name
    _take_name(state, player, new)
    if old.casefold() != new.casefold():
        player.former_names = [*player.former_names, old][-MAX_FORMER_NAMES:]
    state.names = state.names.renamed(player.id, old, new)
    state.claimants = [new if name == old else name for name in state.claimants]
    _replace_name([*state.armed, *state.plays, *state.held], old, new)
    kept = [item.model_copy(deep=True) for item in state.discarded]
    for at, item in enumerate(kept):
        if not (item.seat and item.player == old):  # else it is an earlier player of that name
            _replace_name([*item.armed, *item.plays, *item.held], old, new)
            kept[at] = item.model_copy(update={"player": new}) if item.player == old else item
    state.discarded = tuple(kept)


def _called(state: TableState, name: str) -> Player | None:
    """By today's name only."""
    player = state.player(name)
    return player if player and player.name.casefold() == name.casefold() else None


def _take_name(state: TableState, player: Player, name: str) -> None:
    if (other := _called(state, name)) and other is not player:
        raise Refusal(f"there is already a player {other.name!r}", UNTIMELY)
    if last_bearer := state.player(name):
        last_bearer.former_names = [each for each in last_bearer.former_names if each.casefold() != name.casefold()]
    player.name = name


def _replace_name(holders: list[Armed | PendingRoll | Held], old: str, new: str | None) -> None:
    for holder in holders:
        for role in ROLES:
            if getattr(holder, role, None) == old:
                setattr(holder, role, new)
        if new and not isinstance(holder, Held) and old in holder.sides:
            holder.sides[new] = holder.sides[old]


def save_preset(tx: Transaction, command: commands.SavePreset) -> None:
    player = seat(tx.state, command.player)
    given = command.params or {}
    play = plays.new_play(tx.state, command.game, command.check, given, player.name)
    plays.run(play)
    # A carried value that was not asked for must not be frozen into the preset.
    params = {name: value for name, value in play.params.items() if name not in play.inherited}
    if not command.replace and (old := _preset(player, command.name)):
        raise Refusal(f"{player.name} has a preset {old.name!r} already", UNTIMELY)
    put_preset(tx, player, Preset(name=command.name, game=play.game, check=play.check, params=params))


def put_preset(tx: Transaction, player: Player, preset: Preset) -> None:
    old = _preset(player, preset.name)
    others = [each for each in player.presets if each is not old]
    if len(others) >= MAX_PRESETS:
        raise Refusal(f"a player may keep {MAX_PRESETS} presets; delete one first", UNTIMELY)
    if old and old != preset:
        discards.keep(tx.state, f"earlier preset {old.name}", player.name, preset=old)
        tx.say(f"{player.name}'s preset {old.name} was replaced.")
    player.presets = [*others, preset]


def delete_preset(tx: Transaction, command: commands.DeletePreset) -> None:
    player = find(tx.state, command.player)
    old = _preset(player, command.name)
    if old is None:
        raise Refusal(f"{player.name} has no preset {command.name!r}", UNKNOWN)
    discards.keep(tx.state, f"preset {old.name}", player.name, preset=old)
    player.presets = [each for each in player.presets if each is not old]


def _preset(player: Player, name: str) -> Preset | None:
    return next((each for each in player.presets if each.name.casefold() == name.casefold()), None)
