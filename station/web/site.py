"""What a station's site and a hall's have in common: the guard, static files and the event stream."""

import contextlib
import mimetypes
from collections.abc import AsyncIterator, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, Header, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import Response, StreamingResponse
from fastapi.sse import EventSourceResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from station.web.access import Codes, holds_key, role_of
from station.web.game_master import GameMaster
from station.web.guard import Guard
from station.web.hub import Hub
from station.web.replies import Error, JsonReply, first_problem, refusal, too_large

FOLDER = Path(__file__).parent
STREAM_LIMIT = 256
BODY_LIMIT_BYTES = 256 * 1024  # a route sets another with `max_body_size`


def new_site(
    title: str,
    hub: Hub,
    codes: Codes | None,
    host_names: Iterable[str],
    game_master: GameMaster | None = None,
    origins: Sequence[str] = (),
) -> FastAPI:
    """With no codes, anyone may watch and nobody can change anything."""
    mimetypes.add_type("text/javascript", ".js")  # some Windows registries say text/plain, and modules then fail
    site = FastAPI(
        title=title,
        version=version("dicestation"),
        docs_url=None,  # FastAPI's own docs pages load their scripts from the internet
        redoc_url=None,
        default_response_class=JsonReply,
        responses={"4XX": {"model": Error, "description": "Refused; nothing has changed."}},
    )
    site.state.codes = codes
    site.add_middleware(RequestBodyLimitMiddleware, max_body_size=BODY_LIMIT_BYTES)
    site.add_middleware(Guard, host_names=tuple(host_names), origins=origins)
    if origins:  # outside the guard, so that such a page can read why it was refused
        site.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=("GET", "POST"),
            allow_headers=("Authorization", "Last-Event-ID"),
            allow_private_network=True,
        )
    site.mount("/static", StaticFiles(directory=FOLDER / "static"))

    @site.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        if error.detail == "Content Too Large":
            return too_large(request.scope)
        message = f"there is nothing at {request.scope['path'][:80]}" if error.detail == "Not Found" else error.detail
        return refusal(error.status_code, message, error.headers)

    @site.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        return refusal(400, first_problem(error))

    @site.exception_handler(Exception)
    async def failed(_: Request, error: Exception) -> Response:
        """The traceback is still logged."""
        return refusal(500, f"the station failed ({type(error).__name__}); its log says more")

    @site.get("/api/events", tags=["Play"], response_class=StreamingResponse, summary="Server-sent events")
    async def events(request: Request, last_event_id: Annotated[str, Header()] = "") -> Response:
        """How things stand, then each change and each `roll` as it happens, with a `ping` in every idle second."""
        source = game_master.hub if game_master and holds_key(request) else hub
        if source.streams >= STREAM_LIMIT:
            return refusal(503, f"{STREAM_LIMIT} pages are already connected; close some", {"Retry-After": "5"})
        # Not a generator route: FastAPI would format each event once a stream, and fails when a stalled client leaves.
        stream = _while_admitted(request, source, last_event_id)
        return EventSourceResponse(stream, headers={"X-Accel-Buffering": "no"})

    return site


async def _while_admitted(request: Request, source: Hub, last_event_id: str) -> AsyncIterator[bytes]:
    """A stream ends with the code that opened it."""
    opened_as = role_of(request), holds_key(request)
    async with contextlib.aclosing(source.stream(last_event_id)) as stream:
        async for events in stream:
            if (role_of(request), holds_key(request)) != opened_as:
                return
            yield events
