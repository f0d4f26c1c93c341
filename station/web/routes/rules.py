"""The games' rules, with no effect on the table."""

import json
from typing import Any

from fastapi import APIRouter

from station.games import RuleError, catalogue, find_check, resolve
from station.table.commands import MAX_DEPTH
from station.table.refusal import Refusal
from station.web.replies import JsonReply, refusal
from station.web.routes.context import Here, RawBody

router = APIRouter(prefix="/api", tags=["Rules"])


@router.get("/games", summary="Every game, check and parameter")
def games() -> JsonReply:
    """Enough to draw a form for each check."""
    return JsonReply(catalogue())


@router.post("/resolve", summary="Run a check over given answers")
def resolve_case(body: RawBody) -> JsonReply:
    """The outcome, or what the check needs next. Nothing is stored or published."""
    try:
        case = _case(body)
        return JsonReply(resolve(case["game"], case["check"], case.get("params"), case.get("answers", ())).to_json())
    except RuleError as error:
        return JsonReply({"status": "error", "error": str(error)}, 400)


@router.post("/preview", summary="What a check would ask for first")
def preview(body: RawBody) -> JsonReply:
    """For a form being filled in, so a refusal has status 200. The prompt says a dice notation back in words."""
    try:
        case = _case(body)
        run = resolve(case["game"], case["check"], case.get("params"))
    except RuleError as error:
        return JsonReply({"status": "error", "error": str(error)})
    return JsonReply(run.to_json())


@router.post("/odds", summary="The odds of a check")
def odds(here: Here, body: RawBody) -> JsonReply:
    """With a `player`, their carried values and taught spheres are used. A pool too large to work out says so."""
    try:
        case = _case(body)
        check = find_check(case["game"], case["check"])
        params, player = case.get("params") or {}, case.get("player")
        if not isinstance(params, dict) or not isinstance(player, str | None):
            raise RuleError("params must be an object of names and values, and player a name")
        return JsonReply(here.station.odds(check.game, check.name, params, player))
    except (RuleError, Refusal) as error:
        return refusal(400, str(error))


def _case(body: bytes) -> dict[str, Any]:
    try:
        case = json.loads(body)
    except (ValueError, RecursionError):
        raise RuleError("that is not JSON; send an object with game, check, params and answers") from None
    if not isinstance(case, dict) or "game" not in case or "check" not in case:
        raise RuleError("a case is an object with a game and a check, and perhaps params and answers")
    level = [case]
    for _ in range(MAX_DEPTH + 1):
        level = [item for each in level for item in _items(each)]
    if level:
        raise RuleError(f"a case may be nested at most {MAX_DEPTH} deep")
    return case


def _items(value: Any) -> Any:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
