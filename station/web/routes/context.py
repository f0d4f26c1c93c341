"""What every route is handed."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from station.runtime.facade import Station
from station.web.access_token import AccessToken
from station.web.hub import Hub


@dataclass(frozen=True)
class Context:
    station: Station
    token: AccessToken
    hub: Hub
    host: str
    port: int


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def _body(request: Request) -> bytes:
    return await request.body()


Here = Annotated[Context, Depends(_context)]
RawBody = Annotated[bytes, Depends(_body)]  # whatever its Content-Type, so that `curl -d` works as it is
