"""Counters, and the offers that change them, as screens and other tools see them."""

from contextlib import suppress
from typing import Any

from pydantic import Field

from station.games import OneOf, Record, RuleError, find_game, words
from station.table.counters.editing import role_of
from station.table.model.caching import by_identity
from station.table.model.characters import TABLE, Character
from station.table.model.counters import ANY_GAME, LIMIT, OpenOffer, Sheet, declared
from station.table.model.state import TableState
from station.table.records import Frozen
from station.table.wanted.turns import turns_at


class CounterView(Frozen):
    player: str | None = Field(description="Its player or creature. Null for the table's own.")
    character: int | None
    creature: bool = Field(description="If so, only the game master is shown it.")
    game: str = Field(description="`dice` for one that a person made.")
    name: str
    label: str
    role: str | None = Field(description="`hit_points` or `armour_class`, if it is called by any of their names.")
    value: Any
    text: str = Field(description="The value in words.")
    minimum: int | None
    maximum: int | None
    in_play: bool = Field(description="Whether it is shown beside the character's name: its game is being played.")


class ChangeOfferView(Frozen):
    roll: int
    label: str = Field(description="What it does, without the player's name.")
    player: str | None = Field(description="Whom it is for. If null, add a `player` to the command.")
    needs_player: bool = Field(description="Whether the command is refused without one.")
    counter: dict[str, Any] = Field(
        description="The `game`, `name`, `label`, `start` and `aliases` of the counter that it changes."
    )
    taken_by: list[str | None] = Field(description="The characters for whom it has been taken.")
    halved_for: list[str | None] = Field(description="Those of them who take half.")
    amount: int | None = Field(description="How much it takes off, if that is all it does.")
    command: dict[str, Any] = Field(description='Add `"take": false` to take it back.')


def counters(state: TableState) -> list[CounterView]:
    table = state.characters[TABLE]
    playing = sorted({ANY_GAME, table.game or ANY_GAME, *(play.game for play in turns_at(state).waiting)})
    holders = [each for each in (*state.players, *state.creatures, table) if each.id in state.sheets]
    return [view for each in holders for view in _of_holder(each, state.sheets[each.id], *playing)]


@by_identity(512)
def _of_holder(holder: Character, sheet: Sheet, *playing: str) -> list[CounterView]:
    return [
        _counter(holder, sheet, game, name, game in playing) for game in sheet.values for name in sheet.values[game]
    ]


def _counter(holder: Character, sheet: Sheet, game: str, name: str, playing: bool) -> CounterView:
    counter, value = declared(game, name), sheet.values[game][name]
    number = type(value) is int
    return CounterView(
        player=holder.name if holder.id else None,
        character=holder.id or None,
        creature=holder.creature,
        game=game,
        name=name,
        label=counter.label,
        role=role_of(name),
        value=value,
        text=str(value) if number else _in_words(value, game, name),
        minimum=counter.low if number and counter.low > -LIMIT else None,
        maximum=sheet.maximum(game, name) if number else None,
        in_play=(playing or holder.creature) and counter.listed and value is not None,
    )


def _in_words(value: Any, game: str, name: str) -> str:
    parameter = None
    with suppress(RuleError):  # its game may be no longer installed
        parameter = find_game(game).parameter_kept_in(name)
    if value is None or isinstance(value, bool):
        return {None: "none", True: "yes", False: "no"}[value]
    if isinstance(value, dict):
        fields = parameter.fields if isinstance(parameter, Record) else {}
        return ", ".join(f"{fields[key].label if key in fields else key} {each}" for key, each in value.items() if each)
    if isinstance(value, list):
        return words.listed(value)
    return (parameter.labels if isinstance(parameter, OneOf) else {}).get(value, str(value).replace("-", " "))


def change_offers(state: TableState) -> list[ChangeOfferView]:
    """Those of the latest rolls, oldest first. With nobody seated, only what a roll does to its roller can be kept."""
    anyone = bool(state.players or state.creatures)
    return [
        _offer(roll, offer, state.characters)
        for roll, offers in state.offers.items()
        for offer in offers
        if (state.called(offer.holder) if offer.holder else anyone or offer.side == "a")
    ]


@by_identity(256)
def _offer(roll: int, offer: OpenOffer, characters: Any) -> ChangeOfferView:
    counter, name = declared(offer.game, offer.counter), TableState(characters).name
    return ChangeOfferView(
        roll=roll,
        label=offer.label,
        player=name(offer.holder),
        needs_player=offer.holder is None and offer.side != "a",
        counter={
            "game": offer.game,
            "name": offer.counter,
            "label": counter.label,
            "start": counter.start,
            "aliases": counter.aliases,
        },
        taken_by=[name(offer.holder or each) for each in offer.taken if not each or each in characters],
        halved_for=[name(offer.holder or each) for each in offer.halved if not each or each in characters],
        amount=offer.amount,
        command={"type": "take-offer", "roll": roll, "offer": offer.name},
    )
