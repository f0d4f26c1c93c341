"""How a device gets in: the links and the QR code, which only the station's owner is shown."""

import io
import re

import segno
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from station.web.access import Role, holds_key, is_own_screen, is_owner, role_of
from station.web.listening import network_url
from station.web.replies import JsonReply
from station.web.routes.context import OWNER_ONLY, Context, SiteContext

PRIVATE = {"Cache-Control": "no-store", "Cross-Origin-Resource-Policy": "same-origin"}
FIRST_PAGE = {Role.WATCHER: "/", Role.PLAYER: "/phone", Role.OWNER: "/setup"}

router = APIRouter(tags=["Access"])


@router.get("/api/access", summary="What this client may do")
def access(context: SiteContext, request: Request) -> JsonReply:
    """A `visitor` may not even watch. Only the `owner` is told the codes, and links that are null if no other machine
    can connect.
    """
    codes, role = context.codes, role_of(request)
    fields: dict[str, object] = {"may_change": role >= Role.PLAYER, "own_screen": is_own_screen(request)}
    if role is Role.VISITOR:
        fields["visitor"] = True
    if holds_key(request):
        fields["game_master"] = True
    appliance = request.app.state.station.appliance
    if role >= Role.PLAYER and appliance.machine.clock.wants_time and not is_own_screen(request):
        fields["wants_time"] = True
    if is_owner(request):
        if appliance.wifi and appliance.wifi.hosting:
            fields["hotspot"] = appliance.wifi.hotspot.model_dump(include={"name", "password"})
        address = network_url(context.host, context.port)
        fields |= {
            "owner": True,
            "address": address,
            "join_url": link(context, Role.PLAYER),
            "token": codes[Role.PLAYER].value,
            "watch_url": address and f"{address}?watch={codes[Role.WATCHER].value}",
            "overlay_url": address and f"{address}overlay?watch={codes[Role.WATCHER].value}",
            "watch_token": codes[Role.WATCHER].value,
        }
    reply = JsonReply(fields, headers=PRIVATE)
    if holds_key(request):
        codes.remember(codes.key_holders_pass, reply)
    return reply


@router.post("/api/access/renew", summary="Renew the token", dependencies=[OWNER_ONLY])
async def renew(context: SiteContext, request: Request) -> JsonReply:
    """Every phone must then scan the code again."""
    return await _renew(Role.PLAYER, context, request)


@router.post("/api/access/watch/renew", summary="Renew the link that may only watch", dependencies=[OWNER_ONLY])
async def renew_watching(context: SiteContext, request: Request) -> JsonReply:
    """Every television and overlay on another machine then needs the new link."""
    return await _renew(Role.WATCHER, context, request)


@router.post("/api/access/owner/renew", summary="Renew the owner's code", dependencies=[OWNER_ONLY])
async def renew_owners(context: SiteContext) -> JsonReply:
    """The browser that asks stays the owner's. An installed Pi writes the new link on its card."""
    context.codes[Role.OWNER].renew()
    context.hub.announce("access", {})
    reply = JsonReply({"owner_url": await run_in_threadpool(link, context, Role.OWNER)}, headers=PRIVATE)
    context.codes.remember(context.codes[Role.OWNER].value, reply)
    return reply


async def _renew(role: Role, context: Context, request: Request) -> JsonReply:
    context.codes[role].renew()
    context.hub.announce("access", {})
    return await run_in_threadpool(access, context, request)


@router.get(
    "/api/access/qr.svg", summary="The QR code that phones join by", response_class=Response, dependencies=[OWNER_ONLY]
)
def qr_code(context: SiteContext) -> Response:
    return qr_reply(link(context, Role.PLAYER))


def qr_reply(url: str | None) -> Response:
    if url is None:
        raise HTTPException(404, "phones cannot reach this station; start it with --host 0.0.0.0")
    drawing = io.BytesIO()
    segno.make_qr(url, error="l").save(drawing, kind="svg", scale=8, border=4, dark="#000", light="#e9e6de")
    return Response(drawing.getvalue(), media_type="image/svg+xml", headers=PRIVATE)


@router.get("/join", include_in_schema=False)
async def join(context: SiteContext, token: str = "", to: str = "") -> Response:
    """Move a code from the address, where it would be shared by accident, into a cookie. `to` is one of our pages."""
    role = context.codes.role_for(token)
    target = to if re.fullmatch(r"(/[a-z-]+)+", to) else FIRST_PAGE.get(role, "/phone")
    response = RedirectResponse(f"{target}?old-code" if token and not role else target, 303, PRIVATE)
    context.codes.remember(token, response)
    return response


def link(context: Context, role: Role) -> str | None:
    """Whoever opens it has that role from then on. None if no other machine can connect."""
    address = network_url(context.host, context.port)
    return address and f"{address}join?token={context.codes[role].value}"
