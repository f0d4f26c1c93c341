"""The games' rules, with no effect on the table."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, RootModel, model_validator

from station.games import RuleError, catalogue, find_check, resolve
from station.table.command_parsing import MAX_DEPTH
from station.table.refusal import Refusal
from station.web.replies import JsonReply, refusal
from station.web.routes.context import View
from station.web.routes.json_route import JsonRoute

Json = dict[str, Any]


def _with_each_checks_parameters(schema: Json) -> None:
    schema["oneOf"] = [
        {
            "title": f"{game['title']}: {check['title']}",
            "properties": {
                "game": {"const": game["name"]},
                "check": {"const": check["name"]},
                "params": check["schema"],
            },
        }
        for game in catalogue()["games"]
        for check in game["checks"]
    ]


class NamedCheck(BaseModel):
    game: str
    check: str
    params: Json | None = Field(default=None, description="By name, as `GET /api/games` declares them.")

    @model_validator(mode="before")
    @classmethod
    def _is_shallow(cls, body: Any) -> Any:
        level = [body]
        for _ in range(MAX_DEPTH + 1):
            lists = (
                each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)
            )
            level = [item for items in lists for item in items]
        if level:
            raise ValueError(f"a case may be nested at most {MAX_DEPTH} deep")
        return body


class Case(NamedCheck):
    model_config = ConfigDict(json_schema_extra=_with_each_checks_parameters)

    answers: list[Any] | None = Field(default=None, description="Throws, choices and bowls, in the order asked.")


class OddsCase(NamedCheck):
    params: Annotated[Json | None, BeforeValidator(lambda params: params or None)] = None  # PHP and Lua send [] for {}
    player: str | None = None


class Resolved(BaseModel):
    status: Literal["resolved"]
    outcome: Json
    summary: str


class Unfinished(BaseModel):
    status: Literal["waiting"]
    needs: Json


class Failed(BaseModel):
    status: Literal["error"]
    error: str


class Resolution(RootModel[Annotated[Resolved | Unfinished | Failed, Field(discriminator="status")]]):
    pass


class OddsReply(BaseModel):
    status: str
    summary: str


def _failed(problem: str, status: int) -> JsonReply:
    return JsonReply({"status": "error", "error": problem}, status)


class _ResolveRoute(JsonRoute):
    def refuse(self, problem: str) -> Response:
        return _failed(problem, 200 if self.endpoint is preview else 400)


router = APIRouter(prefix="/api", tags=["Rules"], route_class=JsonRoute)
_resolving = APIRouter(route_class=_ResolveRoute)
router.include_router(_resolving)


@router.get("/games", summary="Every game, check and parameter")
def games() -> JsonReply:
    """Enough to draw a form for each check."""
    return JsonReply(catalogue())


@_resolving.post("/resolve", summary="Run a check over given answers", response_model=Resolution)
def resolve_case(case: Case) -> JsonReply:
    """The outcome, or what the check needs next. Nothing is stored or published."""
    try:
        return JsonReply(resolve(case.game, case.check, case.params, case.answers or ()).to_json())
    except RuleError as error:
        return _failed(str(error), 400)


@_resolving.post("/preview", summary="What a check would ask for first", response_model=Resolution)
def preview(case: NamedCheck) -> JsonReply:
    """For a form being filled in, so a refusal has status 200. The prompt says a dice notation back in words."""
    try:
        return JsonReply(resolve(case.game, case.check, case.params).to_json())
    except RuleError as error:
        return _failed(str(error), 200)


@router.post("/odds", summary="The odds of a check", response_model=OddsReply)
def odds(view: View, case: OddsCase) -> JsonReply:
    """With a `player`, their carried values and taught spheres are used. A pool too large to work out says so."""
    try:
        check = find_check(case.game, case.check)
        return JsonReply(view.odds(check.game, check.name, case.params, case.player))
    except (RuleError, Refusal) as error:
        return refusal(400, str(error))
