"""`dicestation resolve`: apply a game's rules to typed dice, or to a file of cases."""

import json
from typing import Annotated

import typer

from station import games
from station.cli.arguments import answer_from_text, params_from_text
from station.cli.batch import resolve_batch
from station.errors import StationError


def resolve(
    game: Annotated[str | None, typer.Argument(help="The game, as `dicestation games` lists it.")] = None,
    check: Annotated[str | None, typer.Argument(help="One of its checks.")] = None,
    params: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="Its parameters.")] = None,
    dice: Annotated[
        list[str] | None,
        typer.Option(
            "--dice",
            "--answer",
            help='One throw, such as "1 2 4", "red:4 white:2" or "d%:30 d10:7"; or a choice; or a bowl as JSON. '
            "Repeat it for each answer, in the order asked.",
        ),
    ] = None,
    batch: Annotated[
        str | None, typer.Option(metavar="FILE", help="Resolve each JSON line of a file; - is standard input.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")] = False,
) -> None:
    """Apply a game's rules to dice that you type.

    For example: dicestation resolve fivefold action dice=3 difficulty=1 --dice "6 5 2" --dice 3
    """
    if batch is not None:
        if game or dice:
            raise StationError("--batch takes its games and dice from the file; give either it or GAME CHECK")
        raise typer.Exit(0 if resolve_batch(batch) else 1)
    if game is None:
        raise StationError("name a game and a check (`dicestation games` lists them), or give --batch FILE")
    if check is None:
        raise StationError(f"name a check of {game}: {games.find_game(game).check_names}")
    values = params_from_text(params or [])
    roll = games.resolve(game, check, values)
    for text in dice or []:
        roll = games.resolve(game, check, values, [*roll.answers, answer_from_text(text, roll.needs)])
    print(json.dumps(roll.to_json()) if as_json else _in_words(roll))


def _in_words(roll: games.Resolution) -> str:
    if roll.outcome:
        keys = ", ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in roll.outcome.values.items())
        return "\n".join([roll.outcome.summary, *(f"  {line}" for line in roll.outcome.working), f"  {keys}"])
    assert roll.needs is not None
    options = f" ({', '.join(map(str, roll.needs.options))})" if isinstance(roll.needs, games.Choice) else ""
    who = f" for side {roll.needs.side.upper()}" if roll.check.opposed and isinstance(roll.needs, games.Throw) else ""
    return f"Waiting{who}: {roll.needs.prompt()}{options}"
