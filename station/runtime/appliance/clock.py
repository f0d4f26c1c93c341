"""The time for a roll. A Pi has no battery for its clock, so with no network time it takes a browser's."""

import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

TIME_SYNC = Path("/run/systemd/timesync")
# A Pi resumes from the time at which it was switched off, so the true one is no earlier.
MOST_BEHIND, MOST_AHEAD = timedelta(hours=1), timedelta(days=3650)


class Clock:
    """It never sets the machine's own clock."""

    def __init__(self, time_sync: Path = TIME_SYNC) -> None:
        self._time_sync = time_sync
        self._offset_s: float | None = None  # from the monotonic clock to a browser's

    @property
    def synced(self) -> bool | None:
        """Whether the machine has had network time, or None if it does not say."""
        return (self._time_sync / "synchronized").exists() if self._time_sync.is_dir() else None

    @property
    def wants_time(self) -> bool:
        return self._offset_s is None and self.synced is False

    def now(self) -> datetime:
        if self._offset_s is None or self.synced:
            return datetime.now().astimezone()
        return datetime.fromtimestamp(time.monotonic() + self._offset_s, UTC).astimezone()

    def hear(self, epoch_s: float) -> bool:
        """Take a browser's time, if it is the first that is needed and believable."""
        believable = -MOST_BEHIND.total_seconds() <= epoch_s - time.time() <= MOST_AHEAD.total_seconds()
        taken = believable and self.wants_time
        if taken:
            self._offset_s = epoch_s - time.monotonic()
        return taken
