"""Stored rolls: pages of them, exports, and the fairness of the dice."""

import re
from collections import Counter, defaultdict
from typing import Annotated, Literal, TypedDict
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Path, Query
from fastapi.responses import StreamingResponse
from pydantic import AfterValidator, BaseModel

from station.table.records import Roll
from station.web.export import csv_chunks, json_lines_chunks
from station.web.fairness import judge
from station.web.replies import JsonReply
from station.web.routes.context import View
from vision.dice.values import FACES

PAGE_LIMIT = 1000
LARGEST_ID = 2**63 - 1

router = APIRouter(prefix="/api", tags=["History"])


class RollPage(BaseModel):
    rolls: list[Roll]
    next: int | None


class RollWithRevisions(Roll):
    revisions: list[Roll]


class _Labels(TypedDict):
    evening: str | None
    player: str | None
    game: str | None


def _a_date(evening: str | None) -> str | None:
    if evening and not re.fullmatch(r"\d{4}-\d\d-\d\d", evening):
        raise ValueError(f"an evening is a date such as 2026-12-24, not {evening!r:.40}")
    return evening


async def _selection(
    evening: Annotated[str | None, AfterValidator(_a_date), Query(description="Such as 2026-12-24")] = None,
    player: Annotated[str | None, Query(max_length=200)] = None,
    game: Annotated[str | None, Query(max_length=200)] = None,
) -> _Labels:
    return {"evening": evening or None, "player": player or None, "game": game or None}


Selection = Annotated[_Labels, Depends(_selection)]


@router.get("/rolls", summary="Rolls, newest first", response_model=RollPage)
def rolls(
    view: View,
    selection: Selection,
    limit: Annotated[int, Query(ge=1, le=PAGE_LIMIT)] = 50,
    before: Annotated[int | None, Query(ge=0, le=LARGEST_ID, description="Only rolls with a lower id")] = None,
) -> JsonReply:
    """Each in its latest revision. For the next page, pass the reply's `next` as `before`; it is null on the last."""
    found = view.rolls(limit=limit, before=before, **selection)
    last_id = found[-1]["id"] if len(found) == limit else None
    more = last_id is not None and view.rolls(limit=1, before=last_id, **selection)
    return JsonReply({"rolls": found, "next": last_id if more else None})


@router.get("/rolls/{roll}", summary="One roll, with every revision", response_model=RollWithRevisions)
def revisions(view: View, roll: Annotated[int, Path(ge=0, le=LARGEST_ID)]) -> JsonReply:
    """The latest revision, with `revisions` added: all of them, the original first."""
    found = view.revisions(roll)
    if not found:
        raise HTTPException(404, f"there is no roll {roll}")
    return JsonReply({**found[-1], "revisions": found})


@router.get("/history", summary="The evenings, players and games that have rolls")
def index(view: View) -> JsonReply:
    return JsonReply(view.index())


@router.get("/export.{extension}", summary="Every selected roll as a file", response_class=StreamingResponse)
def export(view: View, selection: Selection, extension: Literal["csv", "jsonl"]) -> StreamingResponse:
    """Oldest first. The CSV is safe to open in a spreadsheet."""
    write, media_type = (csv_chunks, "text/csv") if extension == "csv" else (json_lines_chunks, "application/jsonl")
    name = f"rolls-{selection['evening'] or 'all'}.{extension}"
    return StreamingResponse(
        write(view.each_roll(**selection)),
        media_type=media_type,
        headers={"Content-Disposition": f'attachment; filename="{quote(name)}"'},
    )


@router.get("/fairness", summary="Face counts and a chi-squared test")
def fairness(view: View, selection: Selection, by_colour: bool = False) -> JsonReply:
    """For each kind of die, or each kind and colour. Typed dice and undone rolls are left out."""
    counts: defaultdict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for row in view.face_counts(**selection):
        counts[row["kind"], (row["colour"] or "") if by_colour else ""][row["value"]] += row["count"]
    groups = [(kind, colour) for kind in FACES for each, colour in sorted(counts) if each == kind]
    return JsonReply({"dice": [{**judge(k, counts[k, colour]), "colour": colour or None} for k, colour in groups]})
