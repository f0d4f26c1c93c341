"""The table now, and commands to it."""

from fastapi import APIRouter

from station.table.refusal import Refusal
from station.web.replies import JsonReply, refusal
from station.web.routes.context import Here, RawBody

router = APIRouter(prefix="/api", tags=["Play"])


@router.get("/state", summary="How the table stands")
def state(here: Here) -> JsonReply:
    """What it awaits, its questions, players and warnings, and the last roll: the same as the MQTT topic `state`."""
    return JsonReply(here.station.state())


@router.post("/commands", summary="Send a command")
def commands(here: Here, body: RawBody) -> JsonReply:
    """A refused command changes nothing. One with an `id` does nothing when it is repeated."""
    try:
        return JsonReply(here.station.submit(body))
    except Refusal as error:
        return refusal(error.status, str(error))
