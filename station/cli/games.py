"""`dicestation games`: the games, their checks and their parameters."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from station.games import Check, Game, all_games, find_game
from station.games.engine import manual


def games(
    game: Annotated[str | None, typer.Argument(help="Describe this game.")] = None,
    check: Annotated[str | None, typer.Argument(help="Describe only this check of it.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a game.")] = False,
    markdown: Annotated[Path | None, typer.Option(metavar="DIR", help="Write every game's reference page.")] = None,
) -> None:
    """List the games and their checks, or describe one game's parameters and rulings."""
    if markdown:
        markdown.mkdir(parents=True, exist_ok=True)
        for name, page in manual.pages(all_games()).items():
            (markdown / name).write_text(page, encoding="utf-8")
    elif game and check:
        found = find_game(game).find(check)
        print(json.dumps(found.to_json()) if as_json else "\n".join(_check_lines(found)))
    elif game and not as_json:
        print("\n".join(_game_lines(find_game(game))))
    else:
        for listed in [find_game(game)] if game else all_games():
            signatures = [f"    {manual.signature(check)}" for check in listed.listed_checks]
            print(json.dumps(listed.to_json()) if as_json else "\n".join([_heading(listed), *signatures]))


def _heading(game: Game) -> str:
    return f"{game.name}: {game.title}" + (f", by {game.author}" if game.author else "")


def _game_lines(game: Game) -> Iterator[str]:
    yield from (_heading(game), game.about, *(f"Ruling: {ruling}" for ruling in game.rulings))
    for check in game.listed_checks:
        yield from ("", *_check_lines(check))


def _check_lines(check: Check) -> Iterator[str]:
    yield f"{check.name}: {check.about or check.title}"
    rows = list(manual.parameter_rows(check.parameters))
    width = max((len(name) for name, *_ in rows), default=0)
    for name, label, allowed, default in rows:
        yield f"    {name:<{width}}  {label}: {allowed} [{default}]"
    if check.gives:
        yield f"    gives {', '.join(check.gives)}"
