"""What a station's site and a hall's have in common: the guard, static files, templates and the event stream."""

import mimetypes
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, Response, StreamingResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.exceptions import HTTPException

from station.web.access import Guard
from station.web.access_token import AccessToken
from station.web.hub import Hub
from station.web.replies import JsonReply, refusal

FOLDER = Path(__file__).parent
STREAM_LIMIT = 256

_templates = Environment(
    loader=FileSystemLoader(FOLDER / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def page(template: str, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(template).render(values))


def new_site(title: str, hub: Hub, token: AccessToken | None, host_names: Iterable[str]) -> FastAPI:
    """With no token, nobody can change anything."""
    mimetypes.add_type("text/javascript", ".js")  # some Windows registries say text/plain, and modules then fail
    # FastAPI's own docs pages load their scripts from the internet.
    site = FastAPI(
        title=title, version=version("dicestation"), docs_url=None, redoc_url=None, default_response_class=JsonReply
    )
    site.add_middleware(Guard, token=token, host_names=tuple(host_names))
    site.mount("/static", StaticFiles(directory=FOLDER / "static"))

    @site.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        message = f"there is nothing at {request.scope['path'][:80]}" if error.detail == "Not Found" else error.detail
        return refusal(error.status_code, message, error.headers)

    @site.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return refusal(400, f"{first['loc'][-1]}: {first['msg']}")

    @site.exception_handler(Exception)
    async def failed(_: Request, error: Exception) -> Response:
        """The traceback is still logged."""
        return refusal(500, f"the station failed ({type(error).__name__}); its log says more")

    @site.get("/api/events", tags=["Play"], response_class=StreamingResponse, summary="Server-sent events")
    async def events(request: Request) -> Response:
        """How things stand, then each change and each `roll` as it happens, with a `ping` in every idle second."""
        if hub.streams >= STREAM_LIMIT:
            return refusal(503, f"{STREAM_LIMIT} pages are already connected; close some", {"Retry-After": "5"})
        stream = hub.stream(request.headers.get("last-event-id", ""))
        return StreamingResponse(stream, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})

    return site
