"""Requests as screens and other tools see them: who is still to roll, and the results in order."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from station.table.counters.editing import has_fallen
from station.table.model.caching import by_identity
from station.table.model.characters import Character
from station.table.model.state import TableState, rows_by_request
from station.table.model.wanted import Request, RequestId, Wanted
from station.table.records import Frozen
from station.table.rolls import plays
from station.table.wanted import boards

BOARDS_SHOWN = 4


class RequestView(Frozen):
    request: RequestId
    label: str | None
    secret: bool
    waiting: list[str | None] = Field(description="The players and creatures who have yet to roll; null is anyone.")
    rolls: list[int] = Field(description="The ids of the rolls that have answered it, oldest first.")


class BoardRow(Frozen):
    row: int
    character: int | None
    name: str | None
    creature: bool
    away: bool
    fallen: bool = Field(description="Their hit points are gone, so `next-turn` passes them by.")
    roll: int | None = Field(description="Null until it has been made.")
    secret: bool
    summary: str | None = Field(description="Null while there is no result to show.")
    score: int | None
    passed: bool | None = Field(description="The roll's own verdict, if it has one.")
    turn: bool = Field(description="`next-turn` has come to this row.")


class Board(Frozen):
    request: RequestId
    title: str
    secret: bool
    difficulty: int | None
    round: int = Field(description="0 until the first `next-turn`.")
    rows: list[BoardRow] = Field(description="The best result first, and last those who have yet to roll.")


def listed(state: TableState) -> list[RequestView]:
    return [view for _, view in _open(state.requests, state.wanted, state.characters)]


def creatures_in_play(state: TableState) -> list[Character]:
    """One that came with a request is left out once that has closed, although an undo may need it again."""
    passing = {each.id for each in state.creatures if each.passing}
    asked = (
        {each.by for each in state.wanted.values() if each.by in passing and _is_open(state, each)} if passing else ()
    )
    return [each for each in state.creatures if each.id in asked or (each.id > 0 and not each.passing)]


def _is_open(state: TableState, row: Wanted) -> bool:
    still_open = _open(state.requests, state.wanted, state.characters)
    return row.owed or any(request.name == row.request for request, _ in still_open)


@by_identity(4)
def _open(requests: Mapping[int, Request], wanted: Any, characters: Any) -> list[tuple[Request, RequestView]]:
    rows = rows_by_request(wanted)
    views = ((each, _request(each, characters, *rows.get(each.name, ()))) for each in requests.values())
    return [(request, view) for request, view in views if request.keep or view.waiting]


@by_identity(2000)
def _request(request: Request, characters: Mapping[int, Character], *rows: Wanted) -> RequestView:
    owing = [characters.get(row.by or 0) if row.by else None for row in rows if row.result is None]
    return RequestView(
        request=request.name,
        label=request.label,
        secret=request.secret,
        waiting=[each.name if each else None for each in owing if each is None or each.present],
        rolls=sorted(row.roll for row in rows if row.roll),
    )


def shown(state: TableState, whole: TableState) -> list[Board]:
    """Of the newest requests for several rolls. They push off no turn order, nor the one being answered.

    Who has fallen is for all to see, though a creature's counters are only in the `whole` table.
    """
    requests = _open(state.requests, state.wanted, state.characters)
    rows = rows_by_request(state.wanted)
    several = [each for each in requests if each[0].round or len(rows.get(each[0].name, ())) > 1]
    due = next((request for request, view in several if view.waiting), None)
    likely = [request for request, _ in several[:-BOARDS_SHOWN] if request.round or request is due]
    likely += [request for request, _ in several[-BOARDS_SHOWN:]]
    chosen = sorted(likely, key=lambda each: (each.round > 0, each is due, each.id))
    return [_board(state, request, whole) for request in reversed(chosen[-BOARDS_SHOWN:])]


def _board(state: TableState, request: Request, whole: TableState) -> Board:
    rows = boards.ranked(state, request)
    return Board(
        request=request.name,
        title=request.label or (plays.title(state.rows(request)[0]) if rows else "Rolls"),
        secret=request.secret,
        difficulty=request.difficulty,
        round=request.round,
        rows=[
            _row(
                row,
                state.character(row.by or getattr(row.result, "by", None)),
                row.id == request.marker,
                has_fallen(whole, row.by),
            )
            for row in rows
        ],
    )


@by_identity(1000)
def _row(row: Wanted, character: Character | None, turn: bool, fallen: bool) -> BoardRow:
    return BoardRow(
        row=row.id,
        character=character.id if character else None,
        name=character.name if character else None,
        creature=bool(character and character.creature),
        away=bool(character and character.away),
        fallen=fallen,
        roll=row.roll,
        secret=bool(row.result and row.result.secret),
        turn=turn,
        **{name: getattr(row.result, name, None) for name in ("summary", "score", "passed")},
    )
