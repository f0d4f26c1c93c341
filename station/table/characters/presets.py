"""The checks that a character has saved under names."""

from station.table import commands
from station.table.characters import seats
from station.table.model.characters import Preset
from station.table.model.transaction import Transaction
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.rolls import plays

MAX_PRESETS = 100


def save(tx: Transaction, command: commands.SavePreset) -> None:
    owner, against = seats.seat(tx, command.player) or 0, seats.seat(tx, command.opponent)
    seats.show(tx, tx.state.characters[owner].audience, against)
    play = plays.new(tx.state.sheet, command.game, command.check, command.params or {}, owner, against)
    preset = Preset(name=command.name, game=play.game, check=play.check, params=play.given, against=against)
    presets, name = tx.state.presets_of(owner), tx.state.name(owner)
    old = presets.called(command.name)
    if old and not command.replace:
        raise Refusal(f"{name} has a preset {old.name!r} already", UNTIMELY)
    others = tuple(each for each in presets.saved if each is not old)
    if len(others) >= MAX_PRESETS:
        raise Refusal(f"a player may keep {MAX_PRESETS} presets; delete one first", UNTIMELY)
    tx.describe(f"saving of {preset.name}", owner)
    if old is None:
        tx.put(presets.but(saved=(*others, preset)))
    elif old != preset:
        tx.say(f"{name}'s preset {old.name} was replaced.")
        with tx.losing(f"earlier preset {old.name}", owner):
            tx.put(presets.but(saved=(*others, preset)))


def delete(tx: Transaction, command: commands.DeletePreset) -> None:
    owner = seats.find(tx, command.player)
    presets = tx.state.presets_of(owner.id)
    old = presets.called(command.name)
    if old is None:
        raise Refusal(f"{owner.name} has no preset {command.name!r}", UNKNOWN)
    tx.describe(f"deleting of {old.name}", owner.id)
    with tx.losing(f"preset {old.name}", owner.id):
        tx.put(presets.but(saved=tuple(each for each in presets.saved if each is not old)))
