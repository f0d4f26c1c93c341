"""What routes are handed. Rolls, state and photos come only from `View`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Security
from fastapi.security import HTTPBearer

from station.runtime.projection import Projection
from station.table.model.audience import Audience
from station.web.access import Codes, holds_key, is_owner
from station.web.game_master import GameMaster
from station.web.hub import Hub
from station.web.kept import KeptStore

# For the API's description; `station.web.guard` does the checking.
NEEDS_TOKEN = Security(HTTPBearer(scheme_name="token", description="Not needed from loopback.", auto_error=False))


async def _owner_only(request: Request) -> None:
    if not is_owner(request):
        raise HTTPException(403, "only the station's owner may do that; use the station's own screen")


OWNER_ONLY = Depends(_owner_only)


@dataclass(frozen=True)
class Context:
    seen_by: Callable[[Audience], Projection]
    codes: Codes
    hub: Hub
    host: str
    port: int
    game_master: GameMaster
    kept: KeptStore


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


SiteContext = Annotated[Context, Depends(_context)]


async def _view(context: SiteContext, request: Request) -> Projection:
    """The one place that decides who is looking."""
    return context.seen_by(Audience.GAME_MASTER if holds_key(request) else Audience.PUBLIC)


View = Annotated[Projection, Depends(_view)]
