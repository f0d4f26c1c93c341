"""Writing to a disk that may be full. Photos give way before rolls do."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar

from station.errors import describe
from station.history.database import DiskFullError
from station.recordings.store import Recordings
from station.runtime.status import StatusService
from station.table.records import Photo
from station.tracking.events import BowlRest, TrayThrow

ROOM_TO_MAKE_BYTES = 8 * 2**20
ATTEMPTS_TO_STORE = 6

Result = TypeVar("Result")


class Storage:
    def __init__(self, recordings: Recordings, status: StatusService) -> None:
        self._recordings, self._status = recordings, status

    def with_room(self, write: Callable[[], Result]) -> Result:
        """Write to the history, deleting the oldest recordings if that is what it takes."""
        for _ in range(ATTEMPTS_TO_STORE - 1):
            try:
                return write()
            except DiskFullError:
                if not self._recordings.make_room(ROOM_TO_MAKE_BYTES):
                    raise
                self._status.warn("photos", "The disk is nearly full, so the oldest photos are being deleted.")
        return write()

    def record(
        self, event: TrayThrow | BowlRest, reading_json: dict[str, Any] | None = None, photographed: bool = False
    ) -> Photo | None:
        """None if the disk will not take the recording, and the roll goes on without its photo."""
        name, fault = None, None
        try:
            name = self._recordings.save(event, reading_json, photographed)
        except OSError as error:
            cause = error.strerror or describe(error)
            fault = f"Photos are short of room ({cause}); free some space. Rolls come first."
            with contextlib.suppress(OSError):
                name = (
                    self._recordings.save(event, reading_json, photographed) if self._recordings.make_room() else None
                )
        self._status.warn("photos", fault)
        height, width = event.image.shape[:2]
        return Photo(name=name, width=width, height=height) if name else None
