"""Requests as screens and other tools see them: who is still to roll, and the results in order."""

from pydantic import Field

from station.table import plays, requests, rolls
from station.table.records import Frozen
from station.table.state import AskedRoll, PendingRoll, Request, RequestId, TableState

BOARDS_SHOWN = 4


class RequestView(Frozen):
    request: RequestId
    label: str | None
    secret: bool
    waiting: list[str | None] = Field(description="The players and creatures who have yet to roll; null is anyone.")
    rolls: list[int] = Field(description="The ids of the rolls that have answered it, oldest first.")


class BoardRow(Frozen):
    name: str | None
    creature: bool
    roll: int | None = Field(description="Null until it has been made.")
    secret: bool
    summary: str | None = Field(description="Null while there is no result to show.")
    score: int | None
    passed: bool | None
    turn: bool = Field(description="`next-turn` has come to this row.")


class Board(Frozen):
    request: RequestId
    title: str
    secret: bool
    difficulty: int | None
    round: int = Field(description="0 until the first `next-turn`.")
    rows: list[BoardRow] = Field(description="The best result first, and last those who have yet to roll.")


def ranked(state: TableState, request: Request) -> list[tuple[int, AskedRoll]]:
    """Ties stay in the order in which they were asked."""

    def rank(asked: AskedRoll) -> tuple[bool, tuple[float, ...]]:
        return (True, asked.result.order) if asked.result else (False, ())

    return sorted(requests.present(state, request), key=lambda each: rank(each[1]), reverse=True)


def listed(state: TableState) -> list[RequestView]:
    names = {player.id: player.name for player in state.players}
    return [
        RequestView(
            request=request.id,
            label=request.label,
            secret=request.secret,
            waiting=[
                asked.creature or names.get(asked.player or 0)
                for asked in request.asked
                if asked.result is None and (asked.player is None or asked.player in names)
            ],
            rolls=sorted(asked.roll for asked in request.asked if asked.roll),
        )
        for request in state.requests
    ]


def boards(state: TableState) -> list[Board]:
    """Of the newest requests for several rolls. They push off no turn order, nor the one being answered."""
    several = [request for request in state.requests if len(request.asked) > 1]
    due = next((request for request in several if not requests.is_answered(state, request)), None)
    shown = sorted(several, key=lambda request: (request.round > 0, request is due, request.number))[-BOARDS_SHOWN:]
    return [_board(state, request) for request in reversed(shown)]


def _board(state: TableState, request: Request) -> Board:
    return Board(
        request=request.id,
        title=request.label or _title(request.asked[0]),
        secret=request.secret,
        difficulty=request.difficulty,
        round=request.round,
        rows=[_row(state, asked, at == request.turn) for at, asked in ranked(state, request)],
    )


def _title(asked: AskedRoll) -> str:
    try:
        play = PendingRoll(game=asked.game, check=asked.check, params=asked.params)
        return rolls.title(play, plays.run(play))
    except ValueError:  # it needs a carried value, or its game is no longer installed
        return asked.check.replace("-", " ").capitalize()


def _row(state: TableState, asked: AskedRoll, turn: bool) -> BoardRow:
    player, result = state.player_by_id(asked.player), asked.result
    return BoardRow(
        name=asked.creature or (player.name if player else result.player if result else None),
        creature=asked.creature is not None,
        roll=asked.roll,
        secret=bool(result and result.secret),
        summary=result.summary if result else None,
        score=result.score if result else None,
        passed=result.passed if result else None,
        turn=turn,
    )
