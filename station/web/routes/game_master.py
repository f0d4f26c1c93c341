"""How the game master gets the key: from the station's owner, only on request, and never unnoticed."""

from fastapi import APIRouter, Depends, Request, Response

from station.web.access import holds_key
from station.web.listening import network_url
from station.web.replies import JsonReply
from station.web.routes.context import OWNER_ONLY, Context, SiteContext
from station.web.routes.joining import PRIVATE, qr_reply

router = APIRouter(prefix="/api/access/gm", tags=["Access"], dependencies=[OWNER_ONLY])


async def _announce(context: SiteContext, request: Request) -> None:
    if not holds_key(request):
        context.game_master.tell_that_the_key_was_shown()


@router.get("", summary="The game master's key", dependencies=[Depends(_announce)])
def key(context: SiteContext) -> JsonReply:
    """Send `gm_token` as a bearer token. `url` opens the game master's page, and is null if phones cannot connect.

    The game master's page is told each time that this is asked for.
    """
    return JsonReply({"gm_token": context.codes.key.value, "url": _url(context)}, headers=PRIVATE)


@router.post("/renew", summary="Renew the game master's key")
async def renew(context: SiteContext) -> Response:
    """The old key stops working at once. The players' token is left as it is."""
    context.codes.key.renew()
    return JsonReply({"gm_token": context.codes.key.value}, headers=PRIVATE)


@router.get(
    "/qr.svg",
    summary="The QR code of the game master's page",
    response_class=Response,
    dependencies=[Depends(_announce)],
)
def qr_code(context: SiteContext) -> Response:
    return qr_reply(_url(context))


def _url(context: Context) -> str | None:
    """After a # the key is sent to no server, and so gets into no log."""
    address = network_url(context.host, context.port)
    return address and f"{address}gm#key={context.codes.key.value}"
