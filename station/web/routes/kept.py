"""A device's seat, and the game master's saved requests."""

import secrets
import threading

from fastapi import APIRouter, Request

from station.web.access import may_change, set_cookie
from station.web.kept import Kept
from station.web.replies import JsonReply
from station.web.routes.context import NEEDS_TOKEN, SiteContext
from station.web.routes.joining import PRIVATE
from station.web.routes.json_route import JsonRoute

DEVICE_ID_LENGTH = 32

router = APIRouter(prefix="/api/kept", tags=["Access"], route_class=JsonRoute, dependencies=[NEEDS_TOKEN])
_one_at_a_time = threading.Lock()


@router.get("", summary="What this device keeps at the station", response_model=Kept)
def kept(context: SiteContext, request: Request) -> JsonReply:
    """A device is known by a cookie. One that may only watch keeps nothing."""
    return keep(context, request, Kept()) if may_change(request) else JsonReply({}, headers=PRIVATE)


@router.post("", summary="Change what this device keeps", response_model=Kept)
def keep(context: SiteContext, request: Request, changes: Kept) -> JsonReply:
    """Fields that are left out stay as they are."""
    cookie = f"{context.codes.cookie}-device"
    device = request.cookies.get(cookie, "")[:DEVICE_ID_LENGTH] or secrets.token_hex(DEVICE_ID_LENGTH // 2)
    with _one_at_a_time:
        context.kept.change(device, changes)
        reply = JsonReply(context.kept.of(device).model_dump(), headers=PRIVATE)
    set_cookie(reply, cookie, device)
    return reply
