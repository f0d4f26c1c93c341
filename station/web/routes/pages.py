"""The pages. Each is a frame that its own module fills from the API."""

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from station.web.access import Role
from station.web.templating import page

router = APIRouter(include_in_schema=False)

PAGES = {
    "/": "screen",
    "/phone": "phone",
    "/gm": "gm",
    "/players": "players",
    "/history": "history",
    "/fairness": "fairness",
    "/setup": "setup",
    "/setup/station": "station",
    "/setup/camera": "calibration",
    "/setup/dice": "lessons",
    "/setup/spheres": "spheres",
    "/setup/overlay": "overlay-options",
    "/overlay": "overlay",
}


async def show(request: Request) -> HTMLResponse:
    name = PAGES[request.scope["path"]]
    response = page(f"{name}.html", name=name)
    codes, watch = request.app.state.codes, request.query_params.get("watch", "")
    if codes[Role.WATCHER].admits(watch):  # it stays in the address, for a television's bookmark
        codes.remember(watch, response)
    return response


for path in PAGES:
    router.add_api_route(path, show, methods=["GET", "HEAD"])


@router.get("/calibrate")
async def calibrate() -> RedirectResponse:
    return RedirectResponse("/setup/camera")


@router.get("/docs")
async def api_reference(request: Request) -> HTMLResponse:
    return page("reference.html", name="reference", api=request.app.openapi())
