"""Every game's rules, as a library: values in, values out, with no camera, clock or broker.

    >>> resolve("fivefold", "action", {"dice": 3, "difficulty": 1}, [[6, 5, 2]]).needs.prompt()
    'Throw one d6 for the sixes'

`__all__` is the whole public interface. Everything refused raises `RuleError`, a `ValueError`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from station.games.engine import chances, words
from station.games.engine.checks import Check, Game, Meaning, Offer, Outcome, Play, Steps, higher, in_turn
from station.games.engine.counters import Change, ChangeOffer, Counter, offer_loss
from station.games.engine.errors import RuleError, shown
from station.games.engine.meanings import meanings, with_advantage
from station.games.engine.needs import Bowl, Choice, Need, Spheres
from station.games.engine.odds import Shares, odds_to_json
from station.games.engine.parameters import MAX_POOL, Factor, Flag, ListOf, Modifier, Number, OneOf, Pool, Record, Text
from station.games.engine.registry import all_games, find_game
from station.games.engine.running import Resolution, play, replay
from station.games.engine.throws import ANY_DICE, Dice, Die, Stage, Throw, percentile, throw, values
from vision.pieces import PAINTS

__all__ = [  # noqa: RUF022 (grouped by who uses them)
    # Playing
    "ANY_DICE",
    "Resolution",
    "RuleError",
    "all_games",
    "catalogue",
    "correct",
    "find_check",
    "find_game",
    "meanings",
    "odds",
    "resolve",
    "with_advantage",
    # What a check needs
    "PAINTS",
    "Bowl",
    "Choice",
    "Dice",
    "Die",
    "Need",
    "Spheres",
    "Stage",
    "Throw",
    # Writing a game
    "MAX_POOL",
    "Change",
    "ChangeOffer",
    "Check",
    "Counter",
    "Factor",
    "Flag",
    "Game",
    "ListOf",
    "Meaning",
    "Modifier",
    "Number",
    "Offer",
    "OneOf",
    "Outcome",
    "Play",
    "Pool",
    "Record",
    "Shares",
    "Steps",
    "Text",
    "chances",
    "higher",
    "in_turn",
    "offer_loss",
    "percentile",
    "shown",
    "throw",
    "values",
    "words",
]


def find_check(game: str, check: str) -> Check:
    return find_game(game).find(check)


def resolve(game: str, check: str, params: Mapping[str, Any] | None = None, answers: Sequence[Any] = ()) -> Resolution:
    """Run a check over the answers so far, given in the order asked."""
    return play(find_check(game, check), params, answers)


def correct(
    game: str, check: str, params: Mapping[str, Any] | None, answers: Sequence[Any], previous: Sequence[Any]
) -> Resolution:
    """Run a roll again with `answers` in place of `previous`.

    An answer that was changed must fit. An unchanged one that no longer fits is dropped, so the roll may reopen.
    """
    return replay(find_check(game, check), params, answers, previous)


def odds(
    game: str, check: str, params: Mapping[str, Any] | None = None, shares: Shares | None = None
) -> dict[str, Any]:
    """A check's exact odds as JSON, however long they take; `station.odds` puts a limit on that.

    `shares` is for the bowl: how much of each side's spheres is red, black and neutral.
    """
    return odds_to_json(find_check(game, check), params, shares)


def catalogue() -> dict[str, Any]:
    """Every game, check and parameter as JSON: enough to draw a form for each check."""
    return {"games": [game.to_json() for game in all_games()]}
