"""Who sits at the table, and what each has saved."""

from typing import Any

from station.table import commands, plays
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.state import Player, Preset, TableState
from station.table.transaction import Transaction

MAX_PLAYERS = 40
MAX_PRESETS = 100


def seat(state: TableState, name: str) -> Player:
    """The player of that name, in any letter case. A new name joins the table."""
    player = state.player(name)
    if player is None:
        if len(state.players) >= MAX_PLAYERS:
            raise Refusal(f"a table seats {MAX_PLAYERS} players; remove one first", UNTIMELY)
        state.players.append(player := Player(id=state.number(), name=name))
    return player


def seated_name(state: TableState, name: str | None) -> str | None:
    return None if name is None else seat(state, name).name


def find(state: TableState, name: str) -> Player:
    player = state.player(name)
    if player is None:
        raise Refusal(f"there is no player {name!r} at this table", UNKNOWN)
    return player


def drop_checks(state: TableState, name: str | None) -> None:
    """Drop the running checks and open questions: all of them, or one player's and those of nobody in particular."""

    def stays(player: str | None) -> bool:
        return name is not None and player not in (name, None)

    state.armed = [armed for armed in state.armed if stays(armed.player)]
    state.plays = [play for play in state.plays if stays(play.player)]
    state.held = [held for held in state.held if stays(held.player) or (name and held.reason == "owner")]
    state.claiming = state.claiming if stays(state.claiming) else None


def change_seat(tx: Transaction, command: commands.Seat) -> None:
    state = tx.state
    if command.type == "add-player":
        seat(state, command.player)
    elif command.type == "claim":
        state.claiming = seat(state, command.player).name
    elif command.type == "release":
        find(state, command.player).colours = []
    else:
        player = find(state, command.player)
        state.players.remove(player)
        state.armed = [armed for armed in state.armed if armed.player != player.name]
        state.plays = [play for play in state.plays if play.player != player.name]
        _replace_name(state, player.name, None)
    if not any(player.colours for player in state.players):
        state.shared_colours = []


def rename(tx: Transaction, command: commands.RenamePlayer) -> None:
    player = find(tx.state, command.player)
    if (other := tx.state.player(command.name)) and other is not player:
        raise Refusal(f"there is already a player {other.name!r}", UNTIMELY)
    _replace_name(tx.state, player.name, command.name)
    player.name = command.name


def _replace_name(state: TableState, old: str, new: str | None) -> None:
    holders: list[Any] = [state, *state.armed, *state.plays, *state.held]
    for holder in holders:
        for role in ("claiming", "player", "opponent"):
            if getattr(holder, role, None) == old:
                setattr(holder, role, new)


def save_preset(tx: Transaction, command: commands.SavePreset) -> None:
    player = seat(tx.state, command.player)
    given = command.params or {}
    play = plays.new_play(tx.state, command.game, command.check, given, player.name)
    plays.run(play)
    # A carried value that was not asked for must not be frozen into the preset.
    params = {name: value for name, value in play.params.items() if name not in play.inherited}
    others = [preset for preset in player.presets if preset.name.casefold() != command.name.casefold()]
    if len(others) >= MAX_PRESETS:
        raise Refusal(f"a player may keep {MAX_PRESETS} presets; delete one first", UNTIMELY)
    player.presets = [*others, Preset(name=command.name, game=play.game, check=play.check, params=params)]


def delete_preset(tx: Transaction, command: commands.DeletePreset) -> None:
    player = find(tx.state, command.player)
    others = [preset for preset in player.presets if preset.name.casefold() != command.name.casefold()]
    if len(others) == len(player.presets):
        raise Refusal(f"{player.name} has no preset {command.name!r}", UNKNOWN)
    player.presets = others
