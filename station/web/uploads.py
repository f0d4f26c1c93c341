"""Large request bodies, which wait on disk and not in memory."""

import asyncio
import contextlib
import tempfile
from collections.abc import AsyncIterator
from typing import IO

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from station.errors import describe

IN_MEMORY_BYTES = 2**20  # what a phone's page sends is smaller, so that it needs no room on a full disk


@contextlib.asynccontextmanager
async def received(request: Request, what: str, timeout_s: float) -> AsyncIterator[IO[bytes]]:
    """The body, as a file with no name in the data folder: a Pi keeps its temporary folder in memory."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(400, f"send {what} itself as the body, not a form; with curl, use --data-binary @FILE")
    with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES, dir=request.app.state.station.settings.data) as file:
        try:
            async with asyncio.timeout(timeout_s):
                async for piece in request.stream():
                    await run_in_threadpool(file.write, piece)
            file.seek(0)
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, f"{what} did not arrive whole; check the connection, and send it again") from None
        except OSError as error:
            raise HTTPException(507, f"there is no room for {what} ({describe(error)}); free some space") from error
        yield file
