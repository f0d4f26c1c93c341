"""Noticing another station that publishes under this one's id."""

import json


class Namesakes:
    """Hears the station's own `state` topic, where a state of any other boot is another station's."""

    def __init__(self, boot: str) -> None:
        self.present = False
        self._boot = boot
        self._has_published = False

    def published(self) -> None:
        self._has_published = True

    def hear_state(self, payload: bytes, retained: bool) -> bool:
        """Whether it may be another's. A retained one may also be an old one of ours, so only a live one is proof."""
        if self._boot.encode() in payload or not _has_boot(payload):
            return False
        self.present |= not retained
        return self._has_published or not retained


def _has_boot(payload: bytes) -> bool:
    try:
        return isinstance(json.loads(payload)["boot"], str)
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
