"""A request's board: its rows in order, the marker that goes down them, and moving or removing a row."""

from station.table import commands
from station.table.counters.editing import has_fallen
from station.table.model.state import TableState
from station.table.model.transaction import Transaction
from station.table.model.wanted import Request, Wanted
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.wanted import requests


def ranked(state: TableState, request: Request) -> list[Wanted]:
    """Less those that a player who has left will never roll."""
    rows = [row for row in state.rows(request) if row.roll or not row.by or state.characters[row.by].seated]
    return sorted(rows, key=lambda row: row.rank, reverse=True)


def next_turn(tx: Transaction, command: commands.NextTurn) -> None:
    """It goes by rank and not by place, so it goes on rightly from a row that has since been undone or removed."""
    state, request = tx.state, requests.require(tx, command.request)
    if "row" in command.model_fields_set and command.row != request.marker:
        raise Refusal("the marker has moved on already", UNTIMELY)
    rows = [row for row in ranked(state, request) if (row.result or row.moved) and tx.sees(row)]
    if not rows:
        raise Refusal("nobody has rolled for that request yet", UNTIMELY)
    now = next((row.rank for row in rows if row.id == request.marker), request.marked_rank)
    rows = [row for row in rows if state.is_present(row.by) and not has_fallen(state, row.by)] or rows
    ahead = [row for row in rows[:: command.by] if now and (row.rank < now if command.by > 0 else row.rank > now)]
    row, number = (ahead[0], request.round) if ahead else (rows[:: command.by][0], request.round + command.by)
    tx.describe("move of the marker")
    marked = {"marker": row.id, "marked_rank": row.rank} if number > 0 else {"marker": None, "marked_rank": None}
    tx.put(request.but(round=max(number, 0), **marked))


def move_row(tx: Transaction, command: commands.MoveRow) -> None:
    request = requests.require(tx, command.request)
    row, rows = _row(tx, request, command.row), ranked(tx.state, request)
    rows = [each for each in rows if each.id != row.id]
    if not rows or command.before == row.id:
        return
    if command.before is None:
        score, tie = rows[-1].rank[0], rows[-1].rank[1] - 1
    else:
        below = _row(tx, request, command.before)
        above = [each.rank[1] for each in rows if each.rank > below.rank and each.rank[0] == below.rank[0]]
        score, tie = below.rank[0], (below.rank[1] + min(above, default=below.rank[1] + 2)) / 2
    tx.describe(f"move of {tx.state.name(row.by) or 'a row'}")
    tx.put(row.but(moved=(score, tie)))


def remove_row(tx: Transaction, command: commands.RemoveRow) -> None:
    request = requests.require(tx, command.request)
    row = _row(tx, request, command.row)
    tx.describe(f"removal of {tx.state.name(row.by) or 'a row'} from {request.label or 'a board'}")
    with tx.losing(f"place on {request.label or 'a board'}", row.by):
        requests.remove_rows(tx, [row])


def _row(tx: Transaction, request: Request, row_id: int) -> Wanted:
    found = next((row for row in tx.state.rows(request) if row.id == row_id), None)
    if found is None:
        raise Refusal(f"that row ({row_id}) is no longer on the board", UNKNOWN)
    tx.guard(found.audience)
    return found
