"""Counters, and the offers that change them, as screens and other tools see them."""

from threading import Lock
from typing import Any

from cachetools import LRUCache, cached
from pydantic import Field

from station.games import OneOf, Record, RuleError, find_game, words
from station.games.engine.parameters import Parameter
from station.table.counter_values import ANY_GAME, LIMIT, Sheet, declared, sheet_of
from station.table.records import Frozen
from station.table.state import TABLE_ID, OpenOffer, TableState


class CounterView(Frozen):
    player: str | None = Field(description="Null for the table's own, and for those of rolls that are nobody's.")
    game: str = Field(description="`dice` for one that a person made.")
    name: str
    label: str
    value: Any
    text: str = Field(description="The value in words.")
    minimum: int | None
    maximum: int | None
    in_play: bool = Field(description="Whether it is shown beside the player's name: its game is being played.")


class ChangeOfferView(Frozen):
    roll: int
    label: str = Field(description="What it does, without the player's name.")
    player: str | None = Field(description="Whom it is for. If null, add a `player` to the command.")
    needs_player: bool = Field(description="Whether the command is refused without one.")
    counter: dict[str, Any] = Field(
        description="The `game`, `name`, `label` and `start` of the counter that it changes."
    )
    taken_by: list[str | None] = Field(description="The players for whom it has been taken.")
    command: dict[str, Any] = Field(description='Add `"take": false` to take it back.')


def counters(state: TableState) -> list[CounterView]:
    playing = frozenset({ANY_GAME, state.game_in_play, *(armed.game for armed in state.armed)})
    holders = [*((player.id, player.name) for player in state.players), (TABLE_ID, None)]
    return [each for holder, player in holders for each in _of_holder(player, sheet_of(state, holder), playing)]


@cached(LRUCache(256), key=lambda player, sheet, playing: (player, sheet.model_dump_json(), playing), lock=Lock())
def _of_holder(player: str | None, sheet: Sheet, playing: frozenset[str | None]) -> list[CounterView]:
    """A roll changes few players' counters, so the others' are not worked out again."""
    return [
        _counter(player, sheet, game, name, game in playing) for game in sheet.values for name in sheet.values[game]
    ]


def _counter(player: str | None, sheet: Sheet, game: str, name: str, playing: bool) -> CounterView:
    counter, value = declared(game, name), sheet.values[game][name]
    number = type(value) is int
    return CounterView(
        player=player,
        game=game,
        name=name,
        label=counter.label,
        value=value,
        text=str(value) if number else _in_words(value, _parameter(game, name)),
        minimum=counter.low if number and counter.low > -LIMIT else None,
        maximum=sheet.maximum(game, name) if number else None,
        in_play=playing and counter.listed and value is not None,
    )


def _parameter(game: str, name: str) -> Parameter | None:
    try:
        return find_game(game).parameter_kept_in(name)
    except RuleError:
        return None


def _in_words(value: Any, parameter: Parameter | None) -> str:
    if value is None or isinstance(value, bool):
        return {None: "none", True: "yes", False: "no"}[value]
    if isinstance(value, dict):
        fields = parameter.fields if isinstance(parameter, Record) else {}
        return ", ".join(f"{fields[key].label if key in fields else key} {each}" for key, each in value.items() if each)
    if isinstance(value, list):
        return words.listed(value)
    labels = parameter.labels if isinstance(parameter, OneOf) else {}
    return labels.get(value, str(value).replace("-", " "))


def change_offers(state: TableState) -> list[ChangeOfferView]:
    """Those of the latest rolls, oldest first. With no players, only what a roll does to its roller can be kept."""
    return [
        _offer(state, offer)
        for offer in state.change_offers
        if (state.player_by_id(offer.holder) if offer.holder else state.players or offer.side == "a")
    ]


def _offer(state: TableState, offer: OpenOffer) -> ChangeOfferView:
    def name_of(holder: int | None) -> str | None:
        player = state.player_by_id(offer.holder or holder)
        return player.name if player else None

    counter = declared(offer.game, offer.counter)
    return ChangeOfferView(
        roll=offer.roll,
        label=offer.label,
        player=name_of(None),
        needs_player=offer.holder is None and offer.side != "a",
        counter={"game": offer.game, "name": offer.counter, "label": counter.label, "start": counter.start},
        taken_by=[name_of(holder) for holder in offer.taken],
        command={"type": "take-offer", "roll": offer.roll, "offer": offer.name},
    )
