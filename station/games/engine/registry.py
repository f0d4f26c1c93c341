"""Find games by name: those that ship here, and those that other packages add through an entry point."""

import importlib
import logging
from functools import cache

from station.games.engine.checks import Game
from station.games.engine.errors import unknown
from station.games.engine.parameters import slug

ENTRY_POINT_GROUP = "dicestation.games"
BUILT_IN = (
    "dice",
    "d20",
    "forged",
    "hits",
    "pbta",
    "percentile",
    "savage",
    "wargame",
    "blood-songs",
    "daemons",
    "distant-spheres",
    "elfworld",
    "excelsior",
    "fivefold",
    "foul-blood",
    "in-your-element",
    "politiks",
    "precious-fluid",
    "scattershot",
    "sign-in-stranger",
    "supercity",
    "tooth-and-claw",
    "ubel-they",
    "vesuvius",
    "volcanoes-and-glaciers",
    "vulcans-forge",
)
# Importing a module named percentile would hide the function `station.games.percentile`.
_MODULES = {"percentile": "percentile_skill"}

_log = logging.getLogger(__name__)


def find_game(name: object) -> Game:
    """The game of that name, in any letter case."""
    if isinstance(name, str):
        if name in BUILT_IN:
            return _built_in(name)
        key = slug(name)
        if key in BUILT_IN:
            return _built_in(key)
        if key in _plug_ins():
            return _plug_ins()[key]
    raise unknown("game", name, [*BUILT_IN, *_plug_ins()])


def all_games() -> list[Game]:
    return [*map(_built_in, BUILT_IN), *_plug_ins().values()]


@cache
def _built_in(name: str) -> Game:
    module = _MODULES.get(name, name.replace("-", "_"))
    game: Game = importlib.import_module(f"station.games.{module}").GAME
    return game


@cache
def _plug_ins() -> dict[str, Game]:
    from importlib.metadata import entry_points  # slow to load, and most commands never get here

    games: dict[str, Game] = {}
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            game = entry.load()
        except Exception as error:  # a stranger's broken package must not stop the evening
            _log.warning("the game plug-in %s was skipped, as it failed to load: %r", entry.value, error)
            continue
        if not isinstance(game, Game):
            _log.warning("the game plug-in %s was skipped: it must name a station.games.Game", entry.value)
        elif slug(game.name) in BUILT_IN or slug(game.name) in games:
            _log.warning("the game plug-in %s was skipped: there is already a game %s", entry.value, game.name)
        else:
            games[slug(game.name)] = game
    return games
