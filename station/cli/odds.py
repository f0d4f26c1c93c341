"""`dicestation odds`: a check's exact odds, as a bar chart."""

import json
import sys
from contextlib import closing
from fractions import Fraction
from typing import Annotated, Any

import typer

from station.cli.arguments import params_from_text
from station.errors import StationError
from station.games.engine.odds import percent
from station.odds import OddsDesk

BAR_WIDTH = 40
MAX_ROWS = 60
RARE = 0.0005
LONGEST_FRACTION = 25


def odds(
    game: Annotated[str, typer.Argument(help="The game, as `dicestation games` lists it.")],
    check: Annotated[str, typer.Argument(help="One of its checks.")],
    params: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="Its parameters.")] = None,
    shares: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RED,BLACK,NEUTRAL", help="For the bowl: how a side's spheres are painted. Side a, then b."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every chance, as one JSON object.")] = False,
) -> None:
    """Show the exact odds of a check.

    For example: dicestation odds fivefold action dice=4 difficulty=1
    """
    with closing(OddsDesk()) as desk:
        answer = desk.get(game, check, params_from_text(params or []), _shares(shares or []))
    if answer["status"] == "error":
        raise StationError(answer["summary"])
    if as_json:
        print(json.dumps(answer))
    elif answer["status"] == "ok":
        print("\n\n".join(filter(None, [*map(_chart, [answer, *answer["also"]]), _notes(answer)])))
    elif answer["status"] == "none":
        print(answer["summary"])
    if answer["status"] == "too-large":
        raise StationError("too large: these odds would take over a second to work out; try fewer dice")


def _shares(sides: list[str]) -> dict[str, dict[str, float]]:
    try:
        paints = [dict(zip(("red", "black", "neutral"), map(float, side.split(",")), strict=True)) for side in sides]
        return dict(zip("ab"[: len(sides)], paints, strict=True))
    except ValueError as error:
        raise StationError("--shares takes three numbers, such as 50,25,25, at most once for each side") from error


def _chart(table: dict[str, Any]) -> str:
    rows = table["chances"]
    numbers = all(type(row["value"]) is int for row in rows)
    rows = _fewer(rows) if numbers else rows
    block = "█" if (sys.stdout.encoding or "").lower().startswith("utf") else "#"
    tallest = max(row["chance"] for row in rows) if numbers else 1.0
    width = max(len(row["label"]) for row in rows)
    lines, at_least = [table["summary"]], 1.0
    for row in rows:
        fraction = row.get("fraction") or ""
        note = fraction if len(fraction) <= LONGEST_FRACTION else ""
        if numbers:
            note = f"{percent(Fraction(max(at_least, row['chance']))):>10} for this or more"
            at_least = min(at_least - row["chance"], 1 - 1e-9)
        bar = block * round(BAR_WIDTH * row["chance"] / tallest)
        lines.append(
            f"{row['label']:>{width}} {percent(Fraction(row['chance'])):>10} {bar:<{BAR_WIDTH}} {note}".rstrip()
        )
    return "\n".join(lines)


def _fewer(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A chart that fits a terminal: long thin tails become a row each, and then neighbours share rows."""
    if len(rows) <= MAX_ROWS // 2:
        return rows
    low, high = _tail(rows), len(rows) - _tail(rows[::-1])
    size = -(-(high - low) // MAX_ROWS)
    groups = [rows[:low], *(rows[at : min(at + size, high)] for at in range(low, high, size)), rows[high:]]
    return [
        {
            "label": group[0]["label"] if len(group) == 1 else f"{group[0]['label']} to {group[-1]['label']}",
            "chance": sum(row["chance"] for row in group),
        }
        for group in groups
        if group
    ]


def _tail(rows: list[dict[str, Any]]) -> int:
    together = 0.0
    for count, row in enumerate(rows):
        together += row["chance"]
        if together > RARE:
            return count
    return 0


def _notes(answer: dict[str, Any]) -> str:
    notes = [f"Assuming: {answer['policy']}"] if answer["policy"] else []
    if not answer["exact"]:
        notes.append(f"Left out: the longest chains of extra dice, with a chance of {answer['left_out']:.0e} in all.")
    return "\n".join(notes)
