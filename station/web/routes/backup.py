"""The backup that the Setup page offers."""

import tempfile
import threading
from collections.abc import Iterator
from typing import IO

from fastapi import APIRouter, HTTPException
from fastapi.responses import StreamingResponse

from station.errors import describe
from station.web.routes.context import NEEDS_TOKEN, View
from station.web.routes.joining import PRIVATE

CHUNK_BYTES = 2**18
NEEDS_KEY = (
    "a backup holds secret rolls, so it needs the game master's key; download it on the station's own screen, or "
    "run `dicestation backup`"
)

router = APIRouter(prefix="/api", tags=["History"])
_one_at_a_time = threading.Lock()


@router.get(
    "/backup", summary="The history, profile and settings", response_class=StreamingResponse, dependencies=[NEEDS_TOKEN]
)
def backup(view: View) -> StreamingResponse:
    """A zip file for `dicestation restore`. It needs the game master's key, and holds no password, token or key."""
    if not view.may_back_up():
        raise HTTPException(403, NEEDS_KEY)
    if not _one_at_a_time.acquire(blocking=False):
        raise HTTPException(429, "a backup is being made already; try again in a moment")
    try:
        file = tempfile.TemporaryFile()  # noqa: SIM115 - closed once it has been sent, or dropped
        name = view.back_up(file)
    except (OSError, ValueError) as error:
        raise HTTPException(507, f"the backup could not be made: {describe(error)}") from error
    finally:
        _one_at_a_time.release()
    headers = PRIVATE | {"Content-Disposition": f'attachment; filename="{name}"', "Content-Length": str(file.tell())}
    return StreamingResponse(_chunks(file), media_type="application/zip", headers=headers)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
