"""The table now, and commands to it."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field, RootModel, model_validator

from station.feed.state import State
from station.table import commands
from station.table.command_parsing import MAX_COMMAND_BYTES, parse_command
from station.table.records import Roll
from station.table.refusal import Refusal
from station.web.replies import NOT_JSON, JsonReply, refusal
from station.web.routes.context import NEEDS_TOKEN, View
from station.web.routes.json_route import JsonRoute

router = APIRouter(prefix="/api", tags=["Play"], route_class=JsonRoute, max_body_size=MAX_COMMAND_BYTES)


class Command(RootModel[commands.Command]):
    @model_validator(mode="before")
    @classmethod
    def _checked_as_on_mqtt(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            raise ValueError(NOT_JSON)
        return parse_command(fields)


class Obeyed(BaseModel):
    ok: Literal[True]
    repeat: bool = Field(description="A command with this id had been obeyed before.")
    rolls: list[Roll] = Field(description="The revisions that it made.")
    request: str | int | None = Field(default=None, description="The id of the request that it made.")
    ignored: list[str] = Field(default=[], description="Its fields that were not understood, if there were any.")


@router.get("/state", summary="How the table stands", response_model=State)
def state(view: View) -> JsonReply:
    """What it awaits, its questions, players and warnings, and the last roll: the same as the MQTT topic `state`."""
    return JsonReply(view.state())


@router.post("/commands", summary="Send a command", response_model=Obeyed, dependencies=[NEEDS_TOKEN])
def send_command(view: View, command: Command) -> JsonReply:
    """A refused command changes nothing. One with an `id` does nothing when it is repeated."""
    try:
        return JsonReply(view.submit(command.root))
    except Refusal as error:
        return refusal(error.status, str(error))
