"""The checks that a character has saved under names."""

from contextlib import nullcontext

from station.games import find_check, words
from station.games import presets as as_text
from station.games.engine.errors import unknown
from station.games.presets import MAX_PRESETS
from station.table import commands
from station.table.characters import seats
from station.table.model.characters import Preset
from station.table.model.transaction import Transaction
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.rolls import plays


def save(tx: Transaction, command: commands.SavePreset) -> None:
    owner, against = seats.seat(tx, command.player) or 0, seats.seat(tx, command.opponent)
    seats.show(tx, tx.state.characters[owner].audience, against)
    play = plays.new(tx.state.sheet, command.game, command.check, command.params or {}, owner, against)
    preset = Preset(
        name=command.name,
        game=play.game,
        check=play.check,
        params=play.given,
        against=against,
        throws=command.throws or 1,
    )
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


def set_all(tx: Transaction, command: commands.SetPresets) -> None:
    """The text has no place for an opponent, so a preset of the same name and check keeps its own."""
    lines, owner = as_text.read(command.text), seats.seat(tx, command.player) or 0
    presets, saved = tx.state.presets_of(owner), []
    for line in lines:
        old = presets.called(line.name)
        against = old.against if old and (old.game, old.check) == (line.game, line.check) else None
        saved.append(Preset(**line._asdict(), against=against))
    tx.describe("editing of presets", owner)
    with tx.losing("earlier presets", owner) if any(each not in saved for each in presets.saved) else nullcontext():
        tx.put(presets.but(saved=tuple(saved)))


def spelled_out(tx: Transaction, command: commands.Start) -> commands.Start:
    """A start by a preset's name, as one by its check. What the command gives itself overrides the preset."""
    if command.preset is None:
        return command
    state = tx.state
    owners = state.players if command.player is None else [seats.find(tx, command.player)]
    found = [(owner, preset) for owner in owners if (preset := state.presets_of(owner.id).called(command.preset))]
    if not found:
        names = [each.name for owner in owners for each in state.presets_of(owner.id).saved]
        whose = "there is" if command.player is None else f"{owners[0].name} has"
        problem = unknown("preset", command.preset, names, whose) if names else f"{whose} no preset yet; save one first"
        raise Refusal(str(problem), UNKNOWN)
    if len(found) > 1:
        raise Refusal(
            f"{words.listed(owner.name for owner, _ in found)} have a preset {command.preset!r}; name the player"
        )
    ((owner, preset),) = found
    params = preset.params | find_check(preset.game, preset.check).read_given(command.params or {})
    against = preset.against if state.called(preset.against, tx.actor) else None
    own = {
        "opponent": command.opponent or against,
        "label": command.label or preset.name,
        "throws": command.throws or preset.throws,
    }
    return command.model_copy(
        update=own | {"player": owner.id, "game": preset.game, "check": preset.check, "params": params}
    )


def delete(tx: Transaction, command: commands.DeletePreset) -> None:
    owner = seats.find(tx, command.player)
    presets = tx.state.presets_of(owner.id)
    old = presets.called(command.name)
    if old is None:
        raise Refusal(f"{owner.name} has no preset {command.name!r}", UNKNOWN)
    tx.describe(f"deleting of {old.name}", owner.id)
    with tx.losing(f"preset {old.name}", owner.id):
        tx.put(presets.but(saved=tuple(each for each in presets.saved if each is not old)))
