"""The event stream that only the holder of the game master's key gets."""

import contextlib
from datetime import datetime
from pathlib import Path
from typing import Any

from calibration.storage import write_atomically
from station.web.hub import Hub


class GameMaster:
    """Use it from the event loop's thread only."""

    def __init__(self, folder: Path) -> None:
        self.hub = Hub()
        self._serial = 0
        self._shown_path = folder / "gm-key.shown"  # so that a restart does not hush it up
        shown = None
        with contextlib.suppress(OSError, ValueError):
            shown = datetime.fromisoformat(self._shown_path.read_text()).isoformat()
        self.hub.retain("key-shown", {"time": shown})

    def hear(self, kind: str, payload: dict[str, Any]) -> None:
        """These never pass through the broker, which is public."""
        if kind == "roll":
            self.hub.announce(kind, payload)
        elif payload["serial"] > self._serial:
            self._serial = payload["serial"]
            self.hub.retain(kind, payload)

    def tell_that_the_key_was_shown(self) -> None:
        now = datetime.now().astimezone().isoformat()
        self.hub.retain("key-shown", {"time": now})
        with contextlib.suppress(ValueError):  # on a full disk it is still told until the next start
            write_atomically(self._shown_path, now.encode())
