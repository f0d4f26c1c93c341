"""How a phone joins: the QR code, shown only on the station's own screen, and the token in it."""

import io

import segno
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from station.web.access import cookie_name, holds_key, is_own_screen, may_change
from station.web.listening import network_url
from station.web.replies import JsonReply
from station.web.routes.context import Context, SiteContext

COOKIE_LIFE_S = 365 * 24 * 3600
PRIVATE = {"Cache-Control": "no-store", "Cross-Origin-Resource-Policy": "same-origin"}

router = APIRouter(tags=["Access"])


@router.get("/api/access", summary="What this client may do")
def access(context: SiteContext, request: Request) -> JsonReply:
    """Only the station's own screen is told the `token` and the `join_url`, which is null if phones cannot connect."""
    reply: dict[str, object] = {"may_change": may_change(request, context.token), "own_screen": is_own_screen(request)}
    if holds_key(request):
        reply["game_master"] = True
    if is_own_screen(request):
        reply |= {
            "address": network_url(context.host, context.port),
            "join_url": join_url(context),
            "token": context.token.value,
        }
    return JsonReply(reply, headers=PRIVATE)


@router.post("/api/access/renew", summary="Renew the token")
async def renew(context: SiteContext, request: Request) -> JsonReply:
    """Every phone must then scan the code again. Only from the station's own screen."""
    _require_own_screen(request)
    context.token.renew()
    context.hub.announce("access", {})
    return await run_in_threadpool(access, context, request)


@router.get("/api/access/qr.svg", summary="The QR code that phones join by", response_class=Response)
def qr_code(context: SiteContext, request: Request) -> Response:
    _require_own_screen(request)
    return qr_reply(join_url(context))


def qr_reply(url: str | None) -> Response:
    if url is None:
        raise HTTPException(404, "phones cannot reach this station; start it with --host 0.0.0.0")
    drawing = io.BytesIO()
    segno.make_qr(url, error="l").save(drawing, kind="svg", scale=8, border=4, dark="#000", light="#e9e6de")
    return Response(drawing.getvalue(), media_type="image/svg+xml", headers=PRIVATE)


@router.get("/join", include_in_schema=False)
async def join(context: SiteContext, request: Request, token: str = "") -> Response:
    """Move the token from the address, where it would be shared by accident, into a cookie."""
    admitted = context.token.admits(token)
    response = RedirectResponse("/phone?old-code" if token and not admitted else "/phone", 303, PRIVATE)
    if admitted:
        response.set_cookie(cookie_name(request), token, max_age=COOKIE_LIFE_S, httponly=True, samesite="lax")
    return response


def join_url(context: Context) -> str | None:
    address = network_url(context.host, context.port)
    return address and f"{address}join?token={context.token.value}"


def _require_own_screen(request: Request) -> None:
    if not is_own_screen(request):
        raise HTTPException(403, "only the station's own screen may see or renew the code")
