"""Making a backup and restoring one, as the Setup page does."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from station.errors import describe
from station.runtime.facade import Station
from station.web.replies import JsonReply
from station.web.routes.context import NEEDS_TOKEN, OWNER_ONLY, View
from station.web.routes.joining import PRIVATE
from station.web.uploads import received

LARGEST_BACKUP_BYTES = 20_000_000_000
UPLOAD_TIMEOUT_S = 3600
ZIP_BODY = {"required": True, "content": {"application/zip": {"schema": {"type": "string", "format": "binary"}}}}
NEEDS_KEY = (
    "a backup holds secret rolls, so it needs the game master's key; download it on the station's own screen, or "
    "run `dicestation backup`"
)

router = APIRouter(prefix="/api", tags=["History"], dependencies=[NEEDS_TOKEN])
_uploads = APIRouter(max_body_size=LARGEST_BACKUP_BYTES)
_restoring = asyncio.Lock()


@router.get("/backup", summary="The history, photos, profile and settings", response_class=StreamingResponse)
def backup(
    view: View, photos: Annotated[bool, Query(description="They are most of its size.")] = True
) -> StreamingResponse:
    """A zip file to restore. It needs the game master's key, and holds no password, token or key."""
    if not view.may_back_up():
        raise HTTPException(403, NEEDS_KEY)
    try:
        name, pieces = view.back_up(photos)
    except (OSError, ValueError) as error:
        raise HTTPException(507, f"the backup could not be made: {describe(error)}") from error
    headers = PRIVATE | {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(pieces, media_type="application/zip", headers=headers)


@_uploads.post(
    "/restore", summary="Restore a backup", dependencies=[OWNER_ONLY], openapi_extra={"requestBody": ZIP_BODY}
)
async def restore(request: Request) -> JsonReply:
    """The body is the zip file. Once it has been checked, the station restarts with it. Only for the owner."""
    station: Station = request.app.state.station
    if _restoring.locked():
        raise HTTPException(409, "another backup is being restored; wait until the station has started again")
    async with _restoring, received(request, "the backup", UPLOAD_TIMEOUT_S) as file:
        try:
            restored = await run_in_threadpool(station.restore, file)
        except (OSError, ValueError) as error:
            raise HTTPException(507 if isinstance(error, OSError) else 400, describe(error)) from error
    return JsonReply({"rolls": restored.rolls, "photos": restored.photos, "kept_in": str(restored.kept_in)})


@router.post("/history/dismiss", summary="Dismiss the news of a restore or a rescue")
def dismiss(request: Request) -> JsonReply:
    """Takes the warning whose `code` is `history` off every page."""
    request.app.state.station.dismiss_announcement()
    return JsonReply({"ok": True})


router.include_router(_uploads)
