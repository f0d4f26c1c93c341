"""A browser as the camera: its page, its frames, and the code that leads a phone to it."""

import asyncio
import math
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from firmware.browser import BadFrameError, BrowserCamera, CameraTakenError, Shot, Take
from station.runtime.aiming_service import Aim
from station.runtime.projection import Projection
from station.web.access import Role
from station.web.guard import Rate, RateLimiter
from station.web.listening import network_url
from station.web.replies import JsonReply, refusal
from station.web.routes.context import NEEDS_TOKEN, OWNER_ONLY, SiteContext, View
from station.web.routes.joining import qr_reply
from station.web.templating import page

MAX_FRAME_BYTES = 4_000_000
FRAME_RATE = Rate(burst=120, per_second=60)
UPLOAD_TIMEOUT_S = 5
JPEG_BODY = {"required": True, "content": {"image/jpeg": {"schema": {"type": "string", "format": "binary"}}}}

router = APIRouter(tags=["Camera"], max_body_size=MAX_FRAME_BYTES)

Word = Annotated[str, Query(max_length=64)]


@dataclass(frozen=True)
class CameraSite:
    """What these routes keep, as `app.state.camera`."""

    https_port: int | None
    limiter: RateLimiter = field(default_factory=RateLimiter)


class FrameReply(BaseModel):
    ok: bool
    used: bool = Field(description="False if it was dropped, because a later frame had come first.")
    aim: Aim | None = Field(description="Null while secret dice are awaited, or lie in view.")


@router.post(
    "/api/frames",
    summary="Send a frame from a browser's camera",
    response_model=FrameReply,
    dependencies=[NEEDS_TOKEN],
    openapi_extra={"requestBody": JPEG_BODY},
)
async def send_frame(
    seen: View,
    request: Request,
    ms: Annotated[float, Query(ge=-1e15, le=1e15, description="When it was captured, by any steady clock.")],
    camera: Word = "",
    view: Word = "",
    take: Take = Take.FREE,
) -> JsonReply:
    """The body is one JPEG. `camera` names the sender, who changes `view` whenever the picture jumps. `take` says when
    it replaces another sender: `never`, when the camera is `free`, or `always`.
    """
    client = request.client.host if request.client else ""
    if wait_s := request.app.state.camera.limiter.wait_s(client, FRAME_RATE):
        message = f"too many frames; send at most {FRAME_RATE.per_second} a second, and 15 are enough"
        return refusal(429, message, {"Retry-After": str(math.ceil(wait_s))})
    try:
        async with asyncio.timeout(UPLOAD_TIMEOUT_S):
            jpeg = await request.body()
    except (TimeoutError, ClientDisconnect):
        return refusal(408, "the frame did not arrive whole; check the connection")
    try:
        used = _camera(seen).offer(Shot(jpeg, ms / 1000, camera or client, view), take)
    except BadFrameError as error:
        return refusal(400, str(error))
    except CameraTakenError as error:
        return refusal(409, str(error))
    return JsonReply(FrameReply(ok=True, used=used, aim=seen.aim()).model_dump(mode="json"))


@router.post("/api/camera/stop", summary="Play on without the browser's camera", dependencies=[NEEDS_TOKEN])
async def stop_camera(seen: View, camera: Word = "") -> JsonReply:
    """Its absence is then no fault. While a camera is sending, only that `camera` can stop it."""
    _camera(seen).dismiss(camera)
    return JsonReply({"ok": True})


@router.get(
    "/api/camera/qr.svg",
    summary="The QR code that makes a phone the camera",
    response_class=Response,
    dependencies=[OWNER_ONLY],
)
def camera_code(context: SiteContext, request: Request) -> Response:
    if (port := request.app.state.camera.https_port) is None:
        raise HTTPException(404, "this station serves no HTTPS; start it with `dicestation play`")
    address = network_url(context.host, port, "https")
    return qr_reply(address and f"{address}join?token={context.codes[Role.PLAYER].value}&to=/camera")


@router.get("/camera", include_in_schema=False)
async def camera_page(request: Request) -> HTMLResponse:
    return page("camera.html", name="camera", https_port=request.app.state.camera.https_port)


def _camera(seen: Projection) -> BrowserCamera:
    if seen.browser_camera is None:
        raise HTTPException(404, "this station takes no browser's frames; start it with `dicestation play`")
    return seen.browser_camera
