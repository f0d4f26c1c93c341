"""A player's own photo: of their dice, or of a sphere that is being taught."""

import asyncio
import contextlib
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool

from station.table.commands import Name
from station.table.refusal import Refusal
from station.web.access import is_own_screen
from station.web.guard import Rate, RateLimiter
from station.web.replies import JsonReply, refusal
from station.web.routes.context import NEEDS_TOKEN, View
from station.web.routes.play import Obeyed
from station.web.uploads import received

MAX_PHOTO_BYTES = 25_000_000
MOST_UNDER_WAY = 16  # each waits on disk until it has been read
UPLOAD_TIMEOUT_S = 120
LOOPBACK_RATE = Rate(burst=500, per_second=5)
NETWORK_RATE = Rate(burst=30, per_second=0.5)
IMAGE_BODY = {"required": True, "content": {"image/*": {"schema": {"type": "string", "format": "binary"}}}}

router = APIRouter(prefix="/api", tags=["Play"], max_body_size=MAX_PHOTO_BYTES)


class PhotoQueue:
    """For the web server's thread. Photos wait here, and not on the worker threads that commands need."""

    def __init__(self) -> None:
        self.reading = asyncio.Lock()
        self._limiter, self._under_way = RateLimiter(), 0

    @contextlib.contextmanager
    def place(self, request: Request) -> Iterator[None]:
        own = is_own_screen(request)
        client = f"{request.client.host if request.client else ''} {own}"
        full = self._under_way >= MOST_UNDER_WAY
        if wait_s := 1 if full else math.ceil(self._limiter.wait_s(client, LOOPBACK_RATE if own else NETWORK_RATE)):
            raise HTTPException(429, f"too many photos; send it again in {wait_s} s", {"Retry-After": str(wait_s)})
        self._under_way += 1
        try:
            yield
        finally:
            self._under_way -= 1


@router.post(
    "/photos",
    summary="Send a photo of a throw",
    response_model=Obeyed,
    dependencies=[NEEDS_TOKEN],
    openapi_extra={"requestBody": IMAGE_BODY},
)
async def send_photo(view: View, request: Request, player: Annotated[Name | None, Query()] = None) -> JsonReply:
    """The body is the image. Every die in it is one throw of that player's, unless their roll awaits the bowl."""
    return await _read(request, partial(view.submit_photo, player=player))


@router.post(
    "/sphere-photos",
    summary="Send a photo of the sphere that is being taught",
    dependencies=[NEEDS_TOKEN],
    openapi_extra={"requestBody": IMAGE_BODY},
)
async def send_sphere_photo(view: View, request: Request) -> JsonReply:
    """The body is the image, of the sphere alone in a bowl. It counts as one roll, after `teach-sphere` has started."""
    return await _read(request, view.submit_sphere_photo)


async def _read(request: Request, read: Callable[[IO[bytes]], dict[str, Any]]) -> JsonReply:
    queue: PhotoQueue = request.app.state.photo_queue
    with queue.place(request):
        async with received(request, "the photo", UPLOAD_TIMEOUT_S) as file, queue.reading:
            try:
                return JsonReply(await run_in_threadpool(read, file))
            except Refusal as error:
                return refusal(error.status, str(error))
