"""How the game master gets the key: from the station's own screen, and only on request."""

from fastapi import APIRouter, Depends, HTTPException, Request, Response

from station.web.access import is_own_screen
from station.web.listening import network_url
from station.web.replies import JsonReply
from station.web.routes.context import Context, SiteContext
from station.web.routes.joining import PRIVATE, qr_reply


async def _own_screen_only(request: Request) -> None:
    own_page = request.headers.get("origin") in (None, f"http://{request.headers.get('host')}")
    if not (is_own_screen(request) and own_page):
        raise HTTPException(403, "only the station's own screen may see or renew the game master's key")


router = APIRouter(prefix="/api/access/gm", tags=["Access"], dependencies=[Depends(_own_screen_only)])


@router.get("", summary="The game master's key")
def key(context: SiteContext) -> JsonReply:
    """Send `gm_token` as a bearer token. `url` opens the game master's page, and is null if phones cannot connect."""
    return JsonReply({"gm_token": context.game_master.key.value, "url": _url(context)}, headers=PRIVATE)


@router.post("/renew", summary="Renew the game master's key")
async def renew(context: SiteContext) -> Response:
    """The old key stops working at once. The players' token is left as it is."""
    context.game_master.renew()
    return JsonReply({"gm_token": context.game_master.key.value}, headers=PRIVATE)


@router.get("/qr.svg", summary="The QR code of the game master's page", response_class=Response)
def qr_code(context: SiteContext) -> Response:
    return qr_reply(_url(context))


def _url(context: Context) -> str | None:
    """After a # the key is sent to no server, and so gets into no log."""
    address = network_url(context.host, context.port)
    return address and f"{address}gm#key={context.game_master.key.value}"
