"""The game master's key, and the event stream that only its holder gets."""

from pathlib import Path
from typing import Any

from station.web.access_token import AccessToken
from station.web.hub import Hub


class GameMaster:
    """Use it from the event loop's thread only, but for reading `key`."""

    def __init__(self, path: Path) -> None:
        self.key = AccessToken(path)
        self.hub = Hub()
        self._state: dict[str, Any] = {"serial": 0}

    def hear(self, kind: str, payload: dict[str, Any]) -> None:
        """These never pass through the broker, which is public."""
        if kind == "roll":
            self.hub.announce(kind, payload)
        elif payload["serial"] > self._state["serial"]:
            self._state = payload
            self.hub.retain(kind, payload)

    def renew(self) -> None:
        """The streams that the old key opened end with it."""
        self.key.renew()
        self.hub.close()
        self.hub = Hub()
        self.hub.retain("state", self._state)
